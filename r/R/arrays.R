# Arrays and matrices, as the tables that the readers take. States and actions are named by their
# dimnames, or else numbered from 1.

# Where each layout has the state, the action and the next state.
layouts <- list("state-action-state" = c(1, 2, 3), "action-state-state" = c(2, 1, 3),
                "state-state-action" = c(1, 3, 2))

# Transitions, or `list(P = , R = )` with rewards, as an edge list and the labels of its axes.
read_arrays <- function(model, layout) {
  arrays <- if (is.list(model) && "P" %in% names(model)) model else list(P = model)
  for (name in setdiff(names(arrays), c("P", "R"))) {
    refuse("`model` has an array `", name, "`. It may have only `P` and `R`")
  }
  layout <- if (is.list(arrays$P)) "state-state-action" else layout
  transitions <- entries(arrays$P, "the transitions")
  axes <- layout_axes(transitions$shape, layout)
  index <- transitions$index[, axes, drop = FALSE]
  labels <- axis_labels(transitions, axes)
  edges <- data.frame(state = labels$state[index[, 1]], action = labels$action[index[, 2]],
                      next_state = labels$state[index[, 3]], probability = transitions$values)
  if (!is.null(arrays$R)) {
    edges$reward <- edge_rewards(arrays$R, transitions, index, lengths(labels))
  }
  list(edges = edges[order(index[, 1], index[, 2], index[, 3]), ], labels = labels)
}

# The entries that are not 0 of an array, a sparse matrix, or a list of matrices by action.
entries <- function(x, name) {
  if (is.list(x)) {
    return(stacked(lapply(x, entries, name), name))
  }
  if (inherits(x, "Matrix")) {
    index <- Matrix::which(x != 0 | is.na(x), arr.ind = TRUE)
  } else if (is.array(x) && (is.numeric(x) || is.logical(x))) {
    index <- which(x != 0 | is.na(x), arr.ind = TRUE, useNames = FALSE)
  } else {
    refuse(name, " must be a data frame, a path, or an array of numbers, not ", class(x)[1])
  }
  list(shape = dim(x), names = dimnames(x), index = index, values = as.double(x[index]))
}

stacked <- function(matrices, name) {
  part <- function(field) lapply(matrices, `[[`, field)
  if (length(unique(part("shape"))) != 1 || length(unique(part("names"))) != 1) {
    refuse(name, " must be matrices of one shape, with the same dimnames")
  }
  first <- matrices[[1]]
  action <- rep(seq_along(matrices), lengths(part("values")))
  list(shape = c(first$shape, length(matrices)),
       names = c(first$names %||% list(NULL, NULL), list(names(matrices))),
       index = cbind(do.call(rbind, part("index")), action),
       values = unlist(part("values"), use.names = FALSE))
}

layout_axes <- function(shape, layout) {
  fits <- function(axes) length(shape) == 3 && shape[axes[1]] == shape[axes[3]]
  possible <- Filter(fits, if (is.null(layout)) layouts else layouts[names(layouts) == layout])
  if (length(possible) != 1) {
    cause <- if (length(possible) == 0) "which fits no layout asked for" else "which is ambiguous"
    refuse("the transitions have the shape ", paste(shape, collapse = " x "), ", ", cause,
           ". Give three dimensions, with `layout` as one of ",
           toString(dQuote(names(layouts), FALSE)))
  }
  possible[[1]]
}

axis_labels <- function(transitions, axes) {
  names <- (transitions$names %||% vector("list", 3))[axes]
  shape <- transitions$shape[axes]
  if (length(unique(without_nulls(unname(names[-2])))) > 1) {
    refuse("the transitions name their states and their next states differently")
  }
  labels <- list(state = names[[1]] %||% names[[3]] %||% seq_len(shape[1]),
                 action = names[[2]] %||% seq_len(shape[2]))
  if (any(vapply(labels, anyDuplicated, 0) > 0)) {
    refuse("the transitions give one name to two states or to two actions")
  }
  labels
}

# Rewards by state, by state and action, or in the shape of the transitions.
edge_rewards <- function(rewards, transitions, index, counts) {
  if (is.list(rewards) || length(dim(rewards)) == 3) {
    rewards <- entries(rewards, "the rewards")
    if (all(rewards$shape == transitions$shape)) {
      place <- function(index) drop(index %*% cumprod(c(1, rewards$shape[1:2])))
      found <- match(place(transitions$index), place(rewards$index))
      return(ifelse(is.na(found), 0, rewards$values[found]))
    }
  } else if (NROW(rewards) == counts[1] && NCOL(rewards) %in% c(1, counts[2])) {
    return(as.matrix(rewards)[cbind(index[, 1], pmin(index[, 2], NCOL(rewards)))])
  }
  refuse("the rewards must be by state, by state and action, or in the shape of the transitions")
}

# A start, a policy or the allowed actions, from a vector by state or a state x action matrix.
by_state <- function(value, argument, labels) {
  if (is.data.frame(value) || is_path(value) && is.null(names(value))) {
    return(value)
  }
  label <- function(given, axis, count) {
    found <- given %||% labels[[axis]]
    if (length(found) != count) {
      refuse("`", argument, "` needs the names of its ", axis, "s, ",
             "or an entry for each one of an array")
    }
    found
  }
  if (is.null(dim(value))) {
    table <- data.frame(state = label(names(value), "state", length(value)))
    table[[if (argument == "initial") "probability" else "action"]] <- unname(value)
    return(table[argument == "initial" | !is.na(value), ])
  }
  pairs <- entries(value, paste0("`", argument, "`"))
  data.frame(state = label(rownames(value), "state", nrow(value))[pairs$index[, 1]],
             action = label(colnames(value), "action", ncol(value))[pairs$index[, 2]],
             probability = pairs$values)
}
