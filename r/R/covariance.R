# The covariance of a fit's effects.

vcov.rewardspan_fit <- function(object, ..., exponentiate = TRUE) {
  changes <- checked_options("fit", list(...))
  at <- function(...) {
    fit <- recompute(object, utils::modifyList(changes, list(...)), correlations = TRUE)
    list(effects = attr(fit, "tables")$effects, covariance = covariance_of(fit), fit = fit)
  }
  found <- if (has_tradeoff(object, changes)) at() else at_both_ends(at)
  effects <- if (exponentiate) found$effects else as_logarithms(found$effects)
  # By the delta method, so that it is the covariance of what `coef` gives.
  slopes <- ifelse(effects$measure == "odds_ratio", effects$estimate, 1)
  names <- effect_names(effects)
  structure(found$covariance * outer(slopes, slopes), dimnames = list(names, names))
}

# Each stage, state and outcome is a regression of its own.
covariance_of <- function(fit) {
  effects <- attr(fit, "tables")$effects
  same <- function(...) {
    key <- do.call(paste, c(effects[c(...)], sep = "\r"))
    outer(key, key, "==")
  }
  correlations <- matrix(NA_real_, nrow(effects), nrow(effects))
  # The last stage's states have no patient in common.
  if (is.null(fit[["clusters"]]) && is.null(fit[["weights"]])) {
    correlations[same("stage", "outcome") & effects$stage == length(fit$stages)] <- 0
  }
  correlations[same("stage", "state", "outcome")] <- attr(fit, "correlations")
  covariance <- correlations * outer(effects$standard_error, effects$standard_error)
  replace(covariance, is.nan(covariance), NA)
}

# The effects at delta = 0 and at delta = 1, as `coef` lists them.
at_both_ends <- function(at) {
  ends <- list(at(delta = 0), at(delta = 1))
  effects <- rbind(ends[[1]]$effects, ends[[2]]$effects)
  between <- covariance_between(ends, at)
  covariance <- rbind(cbind(ends[[1]]$covariance, between), cbind(between, ends[[2]]$covariance))
  kept <- !duplicated(effects)
  list(effects = effects[kept, ], covariance = covariance[kept, kept, drop = FALSE])
}

# The last stage's covariance is quadratic in delta, so a third point gives the sum of the two
# blocks between the ends. They are equal where each patient stands alone, with one weight for both.
covariance_between <- function(ends, at) {
  fit <- ends[[1]]$fit
  effects <- ends[[1]]$effects
  between <- ends[[1]]$covariance * NA
  last <- effects$stage == length(fit$stages) & is.na(effects$outcome)
  sizes <- vapply(ends, function(end) stats::median(end$effects$standard_error[last], TRUE), 0)
  is_symmetric <- sum(last) == 1 || is.null(fit[["clusters"]]) && is.null(fit[["weights"]])
  if (is_symmetric && !anyNA(sizes)) {
    delta <- sizes[1] / sum(sizes)
    own <- (1 - delta)^2 * ends[[1]]$covariance + delta^2 * ends[[2]]$covariance
    both <- (at(delta = delta)$covariance - own) / (2 * delta * (1 - delta))
    between[last, last] <- both[last, last]
  }
  between
}
