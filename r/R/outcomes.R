# Outcomes, from names, the left side of a formula and `Surv`, as the rewards that `fit` takes.

calls_surv <- function(expression) {
  is.call(expression) && !is_call_to(expression, "~") && "Surv" %in% all.names(expression)
}

is_call_to <- function(expression, names) {
  is.call(expression) && sub(".*::", "", deparse1(expression[[1]])) %in% names
}

has_left_side <- function(formula) inherits(formula, "formula") && length(formula) == 3

# A trial whose options have `rewards`, with the columns and the follow-up that those need.
with_outcomes <- function(data, options, outcomes, frame) {
  if (inherits(outcomes, "formula")) {
    refuse("`rewards` must name the outcomes, or be the one formula, as in `cbind(a, -b) ~ age`")
  }
  trial <- list(data = data, options = options, outcome_columns = character())
  outcomes <- each_outcome(outcomes, data, frame, options[["na"]])
  given <- names(outcomes) %||% rep("", length(outcomes))
  is_lone <- sum(vapply(outcomes, function(x) inherits(x$value, "Surv"), TRUE)) == 1 &&
    is.null(options[["time"]])
  rewards <- character()
  for (k in seq_along(outcomes)) {
    outcome <- outcomes[[k]]
    name <- if (nzchar(given[k])) given[k] else outcome$column
    if (inherits(outcome$value, "Surv")) {
      parts <- surv_parts(outcome$call)
      name <- name %||% if (!is_lone) sub("[._]?time$", "", all.vars(parts$time)[1])
      name <- if (identical(name, "")) paste0("event", k) else name
      trial <- with_follow_up(trial, outcome$value, parts, name)
      name <- if (is.null(name)) "time_free" else paste0(name, "_time")
    } else if (is.null(outcome$value)) {
      name <- outcome$column
    } else {
      name <- column_name(outcome$call)
      trial$data[[name]] <- as.vector(outcome$value)
    }
    trial$outcome_columns <- c(trial$outcome_columns, all.vars(outcome$call), outcome$column)
    rewards[k] <- paste0(outcome$sign, name)
  }
  trial$options <- c(list(rewards = if (length(rewards) > 0) rewards), with_censoring(trial))
  trial
}

# Each outcome with its `sign`, and its `column` or else the `call` that gives it. A `Surv`, and
# whatever is no column, has a `value`.
each_outcome <- function(outcome, data, frame, na, sign = "") {
  each <- function(parts) do.call(c, lapply(parts, each_outcome, data, frame, na, sign)) %||% list()
  if (inherits(outcome, "Surv")) {
    list(list(sign = sign, value = outcome))
  } else if (is_call_to(outcome, c("c", "list", "cbind"))) {
    each(as.list(outcome)[-1])
  } else if (is_call_to(outcome, "-") && length(outcome) == 2) {
    each_outcome(outcome[[2]], data, frame, na, if (nzchar(sign)) "" else "-")
  } else if (is.call(outcome)) {
    list(list(sign = sign, call = outcome, value = outcome_value(outcome, data, frame, na)))
  } else if (is.list(outcome) || length(outcome) != 1) {
    each(as.list(outcome))
  } else if (is.name(outcome)) {
    name <- as.character(outcome)
    held <- if (!name %in% names(data)) get0(name, frame)
    is_outcome <- is.character(held) || inherits(held, "Surv")
    each_outcome(if (is_outcome) held else name, data, frame, na, sign)
  } else {
    named_outcome(as.character(outcome), data, frame, na, sign)
  }
}

named_outcome <- function(name, data, frame, na, sign) {
  if (is.na(name)) {
    refuse("`rewards` must be names, with no NA")
  }
  column <- sub("^-", "", name)
  if (grepl("^(survival::)?Surv\\(.*\\)$", column) && !column %in% names(data)) {
    return(each_outcome(str2lang(name), data, frame, na, sign))
  }
  if (column != name) {
    sign <- if (nzchar(sign)) "" else "-"
  }
  held <- if (is.data.frame(data)) data[[column]]
  list(list(sign = sign, column = column, value = if (inherits(held, "Surv")) held))
}

outcome_value <- function(call, data, frame, na) {
  written <- deparse1(call)
  if (is_call_to(call, "Surv")) {
    call[[1]] <- quote(survival::Surv)
  }
  value <- computed_value(call, data, frame, na, written)$value
  if (!inherits(value, "Surv") && (NCOL(value) != 1 || !is.numeric(value) && !is.logical(value))) {
    refuse("the outcome `", written, "` must be one number for each row, or a `Surv`")
  }
  value
}

# The expressions for the time and the status, as far as they are known.
surv_parts <- function(call) {
  if (!is_call_to(call, "Surv")) {
    return(list(time = quote(time)))
  }
  parts <- as.list(match.call(survival::Surv, call))
  list(time = parts[["time"]], status = parts[["event"]] %||% parts[["time2"]],
       is_plain = is.null(parts[["origin"]]))
}

# Describes one `Surv` as follow-up. Its own columns serve where they can, so that `dead` and
# `event` can name their codes.
with_follow_up <- function(trial, surv, parts, name) {
  if (!attr(surv, "type") %in% c("right", "mright")) {
    refuse("a `Surv` must be `Surv(time, status)`, censored on the right and counted from the ",
           "first decision. This one is of type \"", attr(surv, "type"), "\"")
  }
  if (!is.data.frame(trial$data) || nrow(surv) != nrow(trial$data)) {
    refuse("a `Surv` needs a data frame with a row for each of its times")
  }
  own <- function(part) {
    if (isTRUE(parts$is_plain) && is.name(part)) intersect(as.character(part), names(trial$data))
  }
  cells <- unclass(surv)
  columns <- vapply(c("time", "status"), function(part) {
    c(own(parts[[part]]), trimws(paste(name, "Surv", part)))[1]
  }, "", USE.NAMES = FALSE)
  if (length(own(parts$time)) == 0) {
    trial$data[[columns[1]]] <- cells[, "time"]
  }
  if (length(own(parts$status)) == 0) {
    states <- c("censored", attr(surv, "states") %||% "event")
    trial$data[[columns[2]]] <- states[cells[, "status"] + 1]
  }
  codes <- as_text(without_missing_codes(trial$data[columns[2]], trial$options[["na"]])[[1]])
  if (any(is.na(cells[, "status"]) & nzchar(codes))) {
    refuse("`Surv` cannot read every value of `", columns[2], "`. Say which are events, as in ",
           "`Surv(time, ", columns[2], " == 1)`, or make it a factor whose first level is ",
           "censoring")
  }
  trial$censored <- union(trial$censored, codes[cells[, "status"] %in% 0])
  trial$events <- union(trial$events, codes[which(cells[, "status"] > 0)])
  if (is.null(name)) {
    trial$options[c("time", "status")] <- columns
  } else {
    trial$options$follow_up <- c(as.list(trial$options[["follow_up"]]),
                                 stats::setNames(list(columns), name))
  }
  trial
}

# The options, with the codes of censoring that the `Surv`s have. All times share those.
with_censoring <- function(trial) {
  options <- trial$options
  if (is.null(trial$censored)) {
    return(options)
  }
  if (is.null(options[["until"]])) {
    refuse("a `Surv` counts as the time free of its event up to a horizon. Give that as `until`")
  }
  censored <- union(options[["censored"]], trial$censored)
  for (code in intersect(censored, trial$events)) {
    refuse("`", code, "` would mean both censoring and an event. Code the statuses alike, or say ",
           "which values are events, as in `Surv(time, status == 2)`")
  }
  options$censored <- if (length(censored) == 0) "" else censored
  options
}

# The columns that are known only after stage `k` of a spec, or after the row's own decision.
later_columns <- function(trial, k = 1) {
  options <- c(trial$options, spec_in(trial$options))
  stages <- utils::tail(stages_in(options), length(stages_in(options)) + 1 - k)
  paid <- lapply(stages, `[`, c("action", "rewards", "otherwise"))
  roles <- c("final", "also", "time", "status", "follow_up", "early_end_column")
  long <- if (length(stages) == 0) c(options[["action_column"]] %||% "action", options[["rewards"]])
  once <- if (k == 1 || length(options[["final"]]) > 0) trial$outcome_columns
  named_in(trial$data, c(unlist(c(paid, options[roles], long)), once, names(options[["dead"]])))
}
