# What R's modelling functions, broom and mice ask of a fit.

nobs.rewardspan_fit <- function(object, ...) {
  no_further_arguments(...)
  object$patients
}

# With clusters, it is they that are independent, and each arm's mean takes one.
df.residual.rewardspan_fit <- function(object, ...) {
  last <- object$stages[[length(object$stages)]]
  if (!is.null(object[["clusters"]])) {
    return(max(object$clusters$clusters - length(last$arms), 1L))
  }
  all <- attr(object, "tables")$coefficients
  own <- all[all$stage == last$stage & all$delta == 0 & !is.na(all$value), ]
  # The arms have one coefficient for a term that they share.
  max(last$patients - nrow(unique(own[c("state", "term", "value")])), 1L)
}

formula.rewardspan_fit <- function(x, ...) attr(x, "recipe")$formula %||% ~1

getCall.rewardspan_fit <- function(x, ...) attr(x, "recipe")$typed

# As for `lm`, but a list of formulas changes stage by stage.
update.rewardspan_fit <- function(object, formula., ..., # nolint: object_name_linter.
                                  evaluate = TRUE) {
  call <- stats::getCall(object)
  changes <- as.list(match.call(expand.dots = FALSE)$...)
  if (sum(nzchar(names(changes))) < length(changes)) {
    refuse("each further argument needs its name")
  }
  if (!missing(formula.)) {
    if (!is.null(call[["stages"]])) {
      refuse("each stage of this fit has its own formula, so give new `stages`")
    }
    call$formula <- updated_formula(stats::formula(object), formula., parent.frame())
  }
  arguments <- as.list(call)
  arguments[names(changes)] <- changes
  call <- as.call(without_nulls(arguments))
  if (evaluate) eval(call, parent.frame()) else call
}

updated_formula <- function(old, new, frame) {
  if (is.list(old) || is.list(new)) {
    each <- function(formulas) if (is.list(formulas)) formulas else list(formulas)
    return(Map(updated_formula, each(old), each(new), list(frame)))
  }
  if (is.character(old)) {
    refuse("this fit's terms were given as text, so give all of them as `formula = `")
  }
  new <- stats::as.formula(new)
  if (has_left_side(new) && !has_left_side(old) && identical(new[[2]], quote(.))) {
    new <- new[-2]
  }
  structure(stats::update(old %||% ~1, new), .Environment = frame)
}

# mice asks for the `"fixed"` effects, and pools the rows that have one `term`.
tidy_fit <- function(x, ..., effects = NULL, parametric = NULL) {
  table <- tidy_result(x, ...)
  if (is.null(effects)) {
    return(table)
  }
  figures <- intersect(c("estimate", "std.error", "conf.low", "conf.high"), names(table))
  data.frame(term = effect_names(table), table[figures])
}

glance_fit <- function(x, ...) {
  data.frame(nobs = x$patients, enrolled = x$enrolled,
             clusters = x[["clusters"]]$clusters %||% NA_integer_,
             stages = length(x$stages), outcomes = length(x$outcomes),
             df.residual = stats::df.residual(x))
}
