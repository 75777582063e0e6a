# The variables of a formula that R computes, such as `I(age^2)`. Each becomes columns of the trial.

# As `model.frame` gives it: its `value`, and the `call` that gives the same function of new rows.
computed_value <- function(call, data, frame, na = NULL, written = deparse1(call)) {
  if (!is.data.frame(data)) {
    refuse("`", written, "` needs a data frame. Read the file into one")
  }
  # A formula would take `a + b` apart.
  variable <- if (is_plain_call(call) || is.name(call)) call else bquote(I(.(call)))
  formula <- stats::as.formula(bquote(~ .(variable)), frame)
  inputs <- without_missing_codes(data[intersect(all.vars(call), names(data))], na)
  found <- tryCatch(
    stats::model.frame(formula, inputs, na.action = stats::na.pass),
    error = function(error) refuse("`", written, "` cannot be computed: ", conditionMessage(error))
  )
  if (NROW(found[[1]]) != nrow(data)) {
    refuse("`", written, "` must have a value for each of the ", nrow(data), " rows")
  }
  value <- found[[1]]
  oldClass(value) <- setdiff(oldClass(value), "AsIs")
  list(value = value, call = attr(attr(found, "terms"), "predvars")[[2]])
}

# The table reader knows the codes that mean missing, but would see only what was made of them.
without_missing_codes <- function(inputs, na) {
  for (name in names(inputs)) {
    x <- inputs[[name]]
    is_code <- function(words) words %in% unlist(na) | paste0(name, "=", words) %in% unlist(na)
    if (inherits(x, "haven_labelled")) {
      labels <- attr(x, "labels", exact = TRUE)
      x <- labelled_values(x)
      x[x %in% labels[is_code(names(labels))]] <- NA
    }
    if (length(na) > 0) {
      x[is_code(as_text(x))] <- NA
    }
    inputs[[name]] <- x
  }
  inputs
}

is_plain_call <- function(call) {
  is.call(call) && grepl("^([[:alnum:].]+::)?[[:alpha:].][[:alnum:]._]*$", deparse1(call[[1]])) &&
    !is_call_to(call, "if")
}

# As `lm` names it, but with no `:` or `*` outside brackets, which would make it a product.
column_name <- function(call) {
  text <- deparse1(call, width.cutoff = 500)
  if (is_plain_call(call)) sub("^[[:alnum:].]+::", "", text) else paste0("I(", text, ")")
}

# A vector is one column, and a matrix has several.
columns_of <- function(value, name) {
  if (!is.matrix(value)) {
    return(stats::setNames(list(value), name))
  }
  suffixes <- if (ncol(value) > 1) colnames(value) %||% seq_len(ncol(value))
  stats::setNames(lapply(seq_len(ncol(value)), function(j) value[, j]), paste0(name, suffixes))
}

# Adds the columns of one variable to a trial, and keeps the way to them for new patients.
with_computed <- function(trial, variable, frame) {
  name <- column_name(variable)
  found <- computed_value(variable, trial$data, frame, trial$options[["na"]])
  columns <- columns_of(found$value, name)
  trial$data[names(columns)] <- columns
  trial$computed[[name]] <- list(call = found$call, frame = frame, columns = names(columns))
  trial
}

# Adds them for new patients. They are computed together with the trial's, so that a term such as
# `cut(age, 3)` or `I(age - mean(age))` either means what it meant there, or is refused.
with_computed_as_fitted <- function(newdata, recipe, na) {
  trial <- recipe$inputs$data
  for (name in names(recipe$computed)) {
    variable <- recipe$computed[[name]]
    inputs <- intersect(all.vars(variable$call), names(trial))
    if (!is.data.frame(newdata)) {
      refuse("the model has the term `", name, "`, so `newdata` must be a data frame")
    }
    # Advice says which stages lack a column.
    if (!all(inputs %in% names(newdata))) next
    old <- without_missing_codes(as.data.frame(trial)[inputs], recipe$options[["na"]])
    new <- without_missing_codes(as.data.frame(newdata)[inputs], na)
    columns <- function(rows) {
      columns_of(computed_value(variable$call, rows, variable$frame, written = name)$value, name)
    }
    both <- columns(rbind(old, new))
    is_old <- seq_along(both[[1]]) <= nrow(old)
    before <- lapply(columns(old), as.vector)
    if (!isTRUE(all.equal(lapply(both, function(x) as.vector(x[is_old])), before, 1e-12))) {
      refuse("`", name, "` depends on the other rows, so it would not mean for new patients what ",
             "it meant in the trial. Write its numbers out, as in `I(age - 60)` or ",
             "`cut(age, c(0, 60, Inf))`, or use `scale`")
    }
    newdata[variable$columns] <- lapply(both, `[`, !is_old)
  }
  newdata
}

# A file is read by programs that cannot run R.
refuse_computed <- function(x, what) {
  names <- names(attr(x, "recipe")$computed)
  if (length(names) > 0) {
    refuse(what, " cannot carry ", toString(sprintf("`%s`", names)), ", which only R can compute. ",
           "It can carry columns, `log(x)`, `sqrt(x)`, `ns(x, 3)`, `factor(x)` and their ",
           "products. Use those, or put the term in a column of its own and fit again")
  }
}
