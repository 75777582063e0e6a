# A fit's effects, at any trade-off.

as.data.frame.rewardspan_fit <- function(x, row.names = NULL, # nolint: object_name_linter.
                                         optional = FALSE, ..., table = "effects",
                                         exponentiate = TRUE) {
  changes <- list(...)
  changes <- checked_options("fit", changes[names(changes) != "stringsAsFactors"])
  if (table == "effects") {
    effects <- effects_of(x, changes)
    return(if (exponentiate) effects else as_logarithms(effects))
  }
  if (table %in% c("values", "differences") && is.null(x[["values"]])) {
    changes$values <- TRUE
  }
  if (length(changes) > 0) {
    x <- recompute(x, changes)
  }
  as.data.frame.rewardspan_result(x, table = table)
}

# A fit of one outcome needs none.
has_tradeoff <- function(x, changes) {
  !is.null(attr(x, "tables")$effects) || any(c("delta", "rate") %in% names(changes))
}

# With no trade-off, they are the effects at its two ends.
effects_of <- function(x, changes) {
  kept <- attr(x, "tables")$effects
  if (length(changes) == 0 && !is.null(kept)) {
    return(kept)
  }
  at <- function(...) attr(recompute(x, c(changes, list(...))), "tables")$effects
  if (has_tradeoff(x, changes)) {
    return(at())
  }
  effects <- unique(rbind(at(delta = 0), at(delta = 1)))
  rownames(effects) <- NULL
  effects
}

# An odds ratio's standard error is that of its logarithm already.
as_logarithms <- function(effects) {
  is_ratio <- effects$measure == "odds_ratio"
  figures <- c("estimate", "low", "high")
  effects[is_ratio, figures] <- log(effects[is_ratio, figures])
  effects$measure[is_ratio] <- "log_odds_ratio"
  effects
}

# Such as "B - A: age", after whatever else tells the rows apart.
effect_names <- function(effects) {
  varies <- function(column) length(unique(column)) > 1
  labelled <- function(label, column) ifelse(is.na(column), NA, paste0(label, column))
  forms <- c(difference = "%s - %s", odds_ratio = "%s / %s", log_odds_ratio = "log(%s / %s)")
  parts <- cbind(
    if (varies(effects$stage)) labelled("stage ", effects$stage),
    if (varies(stats::na.omit(effects$delta))) labelled("delta ", effects$delta),
    effects$outcome,
    effects$state,
    paste0(sprintf(forms[effects$measure], effects$action, effects$versus), ": ", effects$term)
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
