# Fitting a trial.

fit_tradeoffs <- function(data, rewards = NULL, action = NULL, formula = NULL, ...,
                          id = NULL, stage = NULL, stages = NULL) {
  options <- list(...)
  for (name in intersect(c("logistic", "linear", "final"), names(options))) {
    if (is.logical(options[[name]])) {
      options[[name]] <- if (isTRUE(options[[name]])) sub("^-", "", rewards)
    }
  }
  if (length(action) > 1 && is.null(stages)) {
    stages <- stages_of_formulas(action, formula)
    options$final <- options$final %||% sub("^-", "", rewards)
    action <- formula <- NULL
  }
  long <- list(action_column = action, features = formula, stage_column = stage)
  if (is.null(stages)) {
    options <- c(list(rewards = rewards, id_column = id), long, options)
  } else {
    options <- c(wide_options(stages, rewards, id, options), long)
  }
  trial <- as_lm_reads(data, with_terms(checked_options("fit", options)))
  compute(c(recipe("fit", "fit_tradeoffs", trial["data"], trial$options), trial["units"]))
}

trial_stage <- function(action, formula = NULL, rewards = NULL, ...) {
  stage <- without_nulls(list(action = action, features = formula, rewards = rewards, ...))
  structure(with_terms(stage), class = "rewardspan_stage")
}

# A wide table with one column of arms for each stage, and outcomes that come at the end.
stages_of_formulas <- function(actions, formulas) {
  if (!is.list(formulas)) {
    formulas <- rep(list(formulas), length(actions))
  }
  if (length(formulas) != length(actions)) {
    refuse("`action` names ", length(actions), " stages, but `formula` has ", length(formulas))
  }
  Map(trial_stage, actions, formulas)
}

# The options of a wide trial: its spec, and those others that the spec does not hold.
wide_options <- function(stages, rewards, id, options) {
  if (!is.list(stages) || !all(vapply(stages, inherits, TRUE, "rewardspan_stage"))) {
    refuse("`stages` must be a list of `trial_stage()`")
  }
  if (length(rewards) != 2) {
    refuse("`rewards` must name the two outcomes")
  }
  spec <- list(id = id, rewards = rewards, final = options$final,
               stage = lapply(unname(stages), unclass))
  options$final <- NULL
  c(list(spec = structure(without_nulls(spec), class = "rewardspan_spec")), options)
}
