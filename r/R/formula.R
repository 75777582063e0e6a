# Formulas, as the terms that `fit` takes.

# Turns each formula among a trial's options, and in the stages of its spec, into terms.
with_terms <- function(trial) {
  trial$computed <- list()
  trial <- with_terms_at(trial, "options", 1)
  for (k in seq_along(stages_in(trial$options))) {
    stage <- match("stage", names(trial$options$spec))
    place <- c(match("options", names(trial)), match("spec", names(trial$options)), stage, k)
    trial <- with_terms_at(trial, place, k)
  }
  trial
}

# The same for the arguments in `trial[[place]]`, each of which may be a list of formulas by stage.
with_terms_at <- function(trial, place, stage) {
  is_formula <- function(value) inherits(value, "formula")
  for (name in names(trial[[place]])) {
    value <- trial[[place]][[name]]
    formulas <- if (is_formula(value)) list(value) else if (is.list(value)) unclass(value)
    if (!any(vapply(formulas, is_formula, TRUE))) next
    for (k in which(vapply(formulas, is_formula, TRUE))) {
      argument <- if (name == "features") "formula" else name
      trial <- read_formula(trial, formulas[[k]], argument, stage)
      formulas[[k]] <- trial$terms
    }
    names(formulas) <- names(formulas) %||% seq_along(formulas)
    trial[[place]][[name]] <- if (is_formula(value)) formulas[[1]] else without_nulls(formulas)
  }
  trial
}

# The trial with the formula's `terms`, and with the columns that they need.
read_formula <- function(trial, formula, argument, stage) {
  if (has_left_side(formula)) {
    refuse("`", argument, "` must have no left side here, as in `~ age + sex`. ",
           "Name the outcomes in `rewards`")
  }
  model <- stats::terms(without_dot(formula, trial))
  if (attr(model, "intercept") == 0) {
    refuse("`", argument, "` cannot leave out the intercept, since each arm needs its own")
  }
  if (!is.null(attr(model, "offset"))) {
    refuse("`", argument, "` cannot have an offset. Subtract it from the outcome")
  }
  variables <- as.list(attr(model, "variables"))[-1]
  uses <- matrix(attr(model, "factors") > 0, length(variables), length(labels(model)))
  columns <- list()
  for (k in which(rowSums(uses) > 0)) {
    trial <- with_outer_variables(trial, variables[[k]], environment(formula))
    written <- native_variable(variables[[k]], environment(formula))
    if (is.null(written)) {
      for (column in intersect(all.vars(variables[[k]]), later_columns(trial, stage))) {
        refuse("`", argument, "` has `", deparse1(variables[[k]]), "`, but `", column,
               "` is not known before the decision")
      }
      trial <- with_computed(trial, variables[[k]], environment(formula))
    }
    columns[[k]] <- written %||% trial$computed[[column_name(variables[[k]])]]$columns
  }
  product <- function(a, b) c(outer(a, b, paste, sep = ":"))
  terms <- lapply(seq_len(ncol(uses)), function(term) Reduce(product, columns[which(uses[, term])]))
  trial$terms <- as.character(unlist(terms))
  trial
}

# `.` is every column that has no other part in the fit.
without_dot <- function(formula, trial) {
  if (!"." %in% all.vars(formula[[length(formula)]])) {
    return(formula)
  }
  data <- trial$data
  options <- trial$options
  if (!is.data.frame(data)) {
    refuse("a formula with `.` needs a data frame. Read the file into one")
  }
  if (length(stages_in(options)) > 1) {
    refuse("a formula cannot use `.` in a table with several decisions in each row, since it ",
           "would take in what was measured after the decision. Name the columns")
  }
  id <- named_in(data, c(options[["id_column"]], spec_in(options)[["id"]], "id")[1])
  is_staged <- length(id) == 1 && anyDuplicated(data[[id]]) > 0
  keys <- c(id, options[["stage_column"]] %||% if (is_staged) "stage",
            unlist(options[c("cluster_column", "chance", "rule")]),
            unlist(lapply(stages_in(options), `[[`, "chance")))
  made <- unlist(lapply(trial$computed, `[[`, "columns"))
  others <- setdiff(names(data), c(named_in(data, keys), later_columns(trial), made))
  added <- Reduce(function(a, b) call("+", a, b), lapply(others, as.name)) %||% 1
  right <- length(formula)
  formula[[right]] <- do.call(substitute, list(formula[[right]], list(. = call("(", added))))
  formula
}

# A formula, or a list of them, as a result keeps it: with no `.`, and no tie to the caller's frame.
spelt_out <- function(formula, trial) {
  if (is.list(formula)) {
    return(lapply(formula, spelt_out, trial))
  }
  if (inherits(formula, "formula")) {
    formula <- without_dot(formula, trial)
    environment(formula) <- globalenv()
  }
  formula
}

# As in `lm`, a variable that the data lack may be found where the formula was written.
with_outer_variables <- function(trial, variable, frame) {
  for (name in if (is.data.frame(trial$data)) all.vars(variable)) {
    value <- get0(name, frame)
    is_column <- is.atomic(value) && NROW(value) == nrow(trial$data)
    if (is_column && length(named_in(trial$data, name)) == 0) {
      trial$data[[name]] <- value
    }
  }
  trial
}

# The variable as the command would write it, if the command knows it. A file can carry those.
native_variable <- function(variable, frame) {
  if (is.name(variable)) {
    return(as.character(variable))
  }
  name <- sub("^(splines|base)::", "", deparse1(variable[[1]]))
  parts <- as.list(variable)[-1]
  if (length(parts) == 0 || !is.name(parts[[1]])) {
    return(NULL)
  }
  column <- as.character(parts[[1]])
  further <- (names(parts) %||% rep("", length(parts)))[-1]
  switch(paste(c(name, sub("^$", "_", further)), collapse = " "),
    log = , sqrt = sprintf("%s(%s)", name, column),
    factor = , as.factor = factor_term(column),
    "ns _" = , "ns df" = sprintf("ns(%s,%s)", column, eval(parts[[2]], frame))
  )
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

# The spec that `stages` gave, and not the path of one.
spec_in <- function(options) {
  if (inherits(options[["spec"]], "rewardspan_spec")) unclass(options$spec)
}

stages_in <- function(options) spec_in(options)[["stage"]]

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
