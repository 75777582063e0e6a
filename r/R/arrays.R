# Arrays and matrices, as the array reader takes them: the entries that are not 0, with the
# `dimnames`. The reader settles the layout, and matches one array to another.

# Transitions, or `list(P = , R = )` with rewards.
as_arrays <- function(model) {
  arrays <- if (is.list(model) && "P" %in% names(model)) without_nulls(model) else list(P = model)
  for (name in setdiff(names(arrays), c("P", "R"))) {
    refuse("`model` has an array `", name, "`. It may have only `P` and `R`")
  }
  if (is.atomic(arrays$R) && is.vector(arrays$R) || is.data.frame(arrays$R)) {
    arrays$R <- as.matrix(arrays$R)
  }
  called <- c(P = "the transitions", R = "the rewards")[names(arrays)]
  structure(Map(entries, arrays, called), class = "rewardspan_arrays")
}

# Of an array, a sparse matrix, or a list of matrices by action.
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
  labels <- unname(dimnames(x)) %||% vector("list", length(dim(x)))
  list(shape = dim(x), labels = lapply(labels, as_text), index = index,
       values = as.double(x[index]))
}

stacked <- function(matrices, name) {
  part <- function(field) lapply(matrices, `[[`, field)
  if (length(unique(part("shape"))) != 1 || length(unique(part("labels"))) != 1) {
    refuse(name, " must be matrices of one shape, with the same dimnames")
  }
  first <- matrices[[1]]
  action <- rep(seq_along(matrices), lengths(part("values")))
  list(shape = c(first$shape, length(matrices)),
       labels = c(first$labels, list(as_text(names(matrices)))),
       index = cbind(do.call(rbind, part("index")), action),
       values = unlist(part("values"), use.names = FALSE), is_stacked = TRUE)
}

# What the reader calls each `state` and each `action`, in the arrays' order.
names_in_arrays <- function(arrays, layout) {
  run_command("names", list(model = arrays), without_nulls(list(layout = layout)))$names
}

# A start, a policy or the allowed actions, from a vector by state or a state x action matrix.
# `labels` is evaluated only if the value has no names of its own.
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
