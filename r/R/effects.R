# A fit's effects, at any trade-off.

as.data.frame.rewardspan_fit <- function(x, row.names = NULL, # nolint: object_name_linter.
                                         optional = FALSE, ..., table = "effects") {
  changes <- list(...)
  changes <- checked_options("fit", changes[names(changes) != "stringsAsFactors"])
  if (table == "effects") {
    return(effects_of(x, changes))
  }
  if (table %in% c("values", "differences") && is.null(x[["values"]])) {
    changes$values <- TRUE
  }
  if (length(changes) > 0) {
    x <- recompute(x, changes)
  }
  as.data.frame.rewardspan_result(x, table = table)
}

# With no trade-off, in the fit or among the changes, they are the effects on each outcome alone.
effects_of <- function(x, changes) {
  kept <- attr(x, "tables")$effects
  if (length(changes) == 0 && !is.null(kept)) {
    return(kept)
  }
  at <- function(...) attr(recompute(x, c(changes, list(...))), "tables")$effects
  if (!is.null(kept) || any(c("delta", "rate") %in% names(changes))) {
    return(at())
  }
  effects <- unique(rbind(at(delta = 0), at(delta = 1)))
  rownames(effects) <- NULL
  effects
}

# Such as "B - A: age", after whatever else tells the rows apart.
effect_names <- function(effects) {
  varies <- function(column) length(unique(column)) > 1
  labelled <- function(label, column) ifelse(is.na(column), NA, paste0(label, column))
  sign <- ifelse(effects$measure == "odds_ratio", " / ", " - ")
  parts <- cbind(
    if (varies(effects$stage)) labelled("stage ", effects$stage),
    if (varies(stats::na.omit(effects$delta))) labelled("delta ", effects$delta),
    effects$outcome,
    effects$state,
    paste0(effects$action, sign, effects$versus, ": ", effects$term)
  )
  apply(parts, 1, function(row) toString(row[!is.na(row)]))
}

coef.rewardspan_fit <- function(object, ...) {
  effects <- as.data.frame(object, ...)
  stats::setNames(effects$estimate, effect_names(effects))
}

confint.rewardspan_fit <- function(object, parm, level = NULL, ...) {
  effects <- as.data.frame(object, level = level, ...)
  level <- level %||% object$level
  interval_matrix(effects, effect_names(effects), parm, level)
}
