# Fitting a trial.

fit_tradeoffs <- function(data, rewards = NULL, action = NULL, formula = NULL, ...,
                          id = NULL, stage = NULL, stages = NULL) {
  caller <- parent.frame()
  typed <- match.call()
  if (missing(data)) {
    data <- variables_in(caller, c(action, stages[[1]]$action, "action")[1])
  }
  outcomes <- if (calls_surv(substitute(rewards))) substitute(rewards) else rewards
  if (has_left_side(outcomes) && is.null(formula)) {
    formula <- outcomes
    outcomes <- NULL
    names(typed)[names(typed) == "rewards"] <- "formula"
  }
  written <- formula
  if (has_left_side(formula)) {
    if (!is.null(outcomes)) {
      refuse("`rewards` names the outcomes, so `formula` must have no left side")
    }
    outcomes <- formula[[2]]
    caller <- environment(formula)
    formula <- formula[-2]
  }
  trial <- with_outcomes(data, checked_options("fit", list(...)), outcomes, caller)
  trial$options <- layout_options(trial$options, action, formula, id, stage, stages)
  trial$options <- checked_options("fit", trial$options)
  written <- spelt_out(written, trial)
  trial <- as_lm_reads(with_terms(trial))
  compute(c(recipe("fit", "fit_tradeoffs", trial["data"], trial$options),
            trial[c("units", "computed")], list(typed = typed, formula = written)))
}

trial_stage <- function(action, formula = NULL, rewards = NULL, ...) {
  stage <- without_nulls(list(action = action, features = formula, rewards = rewards, ...))
  structure(stage, class = "rewardspan_stage")
}

# Within `with`, the columns are variables: those that are as long as the column of arms.
variables_in <- function(frame, action) {
  rows <- length(get0(action, frame, inherits = FALSE))
  if (rows == 0) {
    refuse("give the trial as `data`")
  }
  is_column <- function(x) is.atomic(x) && NROW(x) == rows
  structure(Filter(is_column, as.list(frame, sorted = TRUE)), class = "data.frame",
            row.names = seq_len(rows))
}

# Adds the options that say how the table is laid out, and what each stage's model is.
layout_options <- function(options, action, formula, id, stage, stages) {
  columns <- sub("^-", "", options[["rewards"]])
  for (name in intersect(c("logistic", "linear", "final"), names(options))) {
    if (is.logical(options[[name]])) {
      options[[name]] <- if (isTRUE(options[[name]])) columns
    }
  }
  if (length(action) > 1 && is.null(stages)) {
    stages <- stages_of_formulas(action, formula)
    options$final <- options[["final"]] %||% columns
    action <- formula <- NULL
  }
  long <- list(action_column = action, features = formula, stage_column = stage)
  if (is.null(stages)) {
    return(append(options, c(list(id_column = id), long), min(1, length(options))))
  }
  c(wide_options(stages, id, options), long)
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
wide_options <- function(stages, id, options) {
  if (!is.list(stages) || !all(vapply(stages, inherits, TRUE, "rewardspan_stage"))) {
    refuse("`stages` must be a list of `trial_stage()`")
  }
  if (length(options[["rewards"]]) == 0) {
    refuse("`rewards` must name the outcomes")
  }
  # The spec must know which outcomes are paid once, since no stage need name those.
  held <- intersect(c("rewards", "final", if (is.list(options[["follow_up"]])) "follow_up"),
                    names(options))
  spec <- c(list(id = id), options[held], list(stage = lapply(unname(stages), unclass)))
  c(list(spec = structure(without_nulls(spec), class = "rewardspan_spec")),
    options[setdiff(names(options), held)])
}
