# Formulas, as the terms that `fit` takes.

read_formula <- function(formula, argument) {
  if (!inherits(formula, "formula")) {
    return(formula)
  }
  if (length(formula) != 2) {
    refuse("`", argument, "` must have no left side, as in `~ age + sex`. ",
           "Name the two outcomes in `rewards`")
  }
  if ("." %in% all.vars(formula)) {
    refuse("`", argument, "` cannot use `.`, which would take in the outcomes. Name the columns")
  }
  model <- stats::terms(formula)
  if (attr(model, "intercept") == 0) {
    refuse("`", argument, "` cannot leave out the intercept, since each arm needs its own")
  }
  written <- vapply(as.list(attr(model, "variables"))[-1], read_variable, "", formula, argument)
  term <- function(k) paste(written[attr(model, "factors")[, k] > 0], collapse = ":")
  vapply(seq_along(labels(model)), term, "")
}

read_variable <- function(variable, formula, argument) {
  if (is.name(variable)) {
    return(as.character(variable))
  }
  name <- sub("^(splines|base)::", "", deparse1(variable[[1]]))
  parts <- as.list(variable)[-1]
  if (length(parts) > 0 && is.name(parts[[1]])) {
    column <- as.character(parts[[1]])
    further <- (names(parts) %||% rep("", length(parts)))[-1]
    form <- paste(c(name, sub("^$", "_", further)), collapse = " ")
    spline <- function() sprintf("ns(%s,%s)", column, eval(parts[[2]], environment(formula)))
    read <- switch(form,
      log = , sqrt = sprintf("%s(%s)", name, column),
      factor = , as.factor = factor_term(column),
      "ns _" = , "ns df" = spline()
    )
    if (!is.null(read)) {
      return(read)
    }
  }
  refuse("`", argument, "` cannot have `", deparse1(variable), "`. A term may use columns, ",
         "`log(x)`, `sqrt(x)`, `ns(x, 3)` and `factor(x)`. Add a column for anything else")
}

# Turns each formula among `arguments`, or each list of them by stage, into terms.
with_terms <- function(arguments) {
  is_formula <- function(value) inherits(value, "formula")
  for (name in names(arguments)) {
    value <- arguments[[name]]
    argument <- if (name == "features") "formula" else name
    if (is_formula(value)) {
      arguments[[name]] <- read_formula(value, argument)
    } else if (is.list(value) && any(vapply(value, is_formula, TRUE))) {
      terms <- lapply(value, read_formula, argument)
      names(terms) <- names(terms) %||% seq_along(terms)
      arguments[[name]] <- without_nulls(terms)
    }
  }
  arguments
}

# Applies `change` to each vector of terms among a fit's options, and in the stages of its spec.
map_terms <- function(options, change) {
  holders <- c("features", "shared", "main", "contrast", "propensity", "weight_on")
  held <- intersect(holders, names(options))
  options[held] <- rapply(options[held], change, "character", how = "replace")
  for (k in seq_along(stages_in(options))) {
    options$spec$stage[[k]] <- map_terms(options$spec$stage[[k]], change)
  }
  options
}

term_lists <- function(options) {
  found <- list()
  map_terms(options, function(terms) found[[length(found) + 1]] <<- terms)
  found
}

stages_in <- function(options) {
  if (inherits(options[["spec"]], "rewardspan_spec")) options$spec$stage
}

factor_term <- function(column) sprintf("factor(%s)", column)

wrapped_in_factor <- function(terms) {
  terms <- as.character(terms)
  found <- regmatches(terms, gregexpr("(^|[:*])factor\\(\\K.+?(?=\\)($|[:*]))", terms, perl = TRUE))
  unique(unlist(found))
}

# Whether `column` stands in any of `terms`: alone, negated, in a product or in a function.
is_named_in <- function(column, terms, ...) {
  literal <- gsub("([[:punct:]])", "\\\\\\1", column)
  any(grepl(paste0("(^|[:*(=])\\s*-?", literal, "\\s*($|[:*,)=])"), terms, perl = TRUE, ...))
}

# The names of those `columns` that stand in `terms` and are of a kind. As in the table reader,
# letter case counts only where it tells two columns apart.
named_in <- function(columns, terms, is_of_kind = function(x) TRUE) {
  names <- as.character(names(columns))
  folded <- tolower(as_text(names))
  has_twin <- folded %in% folded[duplicated(folded)]
  is_wanted <- function(k) {
    is_of_kind(columns[[k]]) && is_named_in(as_text(names[k]), terms, ignore.case = !has_twin[k])
  }
  names[Filter(is_wanted, which(nzchar(names)))]
}
