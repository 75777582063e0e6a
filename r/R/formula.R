# Formulas, as the terms that `fit` takes.

# The terms of a formula, and the columns that it wraps in `factor()`.
read_formula <- function(formula, argument) {
  if (!inherits(formula, "formula")) {
    return(list(terms = formula))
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
  variables <- lapply(as.list(attr(model, "variables"))[-1], read_variable, formula, argument)
  written <- vapply(variables, `[[`, "", "term")
  term <- function(k) paste(written[attr(model, "factors")[, k] > 0], collapse = ":")
  list(terms = vapply(seq_along(labels(model)), term, ""),
       factors = unlist(lapply(variables, `[[`, "factor")))
}

read_variable <- function(variable, formula, argument) {
  if (is.name(variable)) {
    return(list(term = as.character(variable)))
  }
  name <- sub("^(splines|base)::", "", deparse1(variable[[1]]))
  parts <- as.list(variable)[-1]
  if (length(parts) > 0 && is.name(parts[[1]])) {
    column <- as.character(parts[[1]])
    further <- (names(parts) %||% rep("", length(parts)))[-1]
    form <- paste(c(name, sub("^$", "_", further)), collapse = " ")
    spline <- function() sprintf("ns(%s,%s)", column, eval(parts[[2]], environment(formula)))
    read <- switch(form,
      log = , sqrt = list(term = sprintf("%s(%s)", name, column)),
      factor = , as.factor = list(term = column, factor = column),
      "ns _" = , "ns df" = list(term = spline())
    )
    if (!is.null(read)) {
      return(read)
    }
  }
  refuse("`", argument, "` cannot have `", deparse1(variable), "`. A term may use columns, ",
         "`log(x)`, `sqrt(x)`, `ns(x, 3)` and `factor(x)`. Add a column for anything else")
}

# Turns each formula among `arguments`, or each list of them by stage, into terms. The columns that
# they make factors are added to the argument called `factors`.
with_terms <- function(arguments, factors, spelling = character()) {
  is_formula <- function(value) inherits(value, "formula")
  for (name in names(arguments)) {
    value <- arguments[[name]]
    argument <- if (name %in% names(spelling)) spelling[[name]] else name
    by_stage <- is.list(value) && any(vapply(value, is_formula, TRUE))
    if (by_stage || is_formula(value)) {
      read <- lapply(if (by_stage) value else list(value), read_formula, argument)
      terms <- lapply(read, `[[`, "terms")
      names(terms) <- names(terms) %||% seq_along(terms)
      arguments[[name]] <- if (by_stage) without_nulls(terms) else terms[[1]]
      arguments[[factors]] <- unique(c(arguments[[factors]], unlist(lapply(read, `[[`, "factors"))))
    }
  }
  arguments
}
