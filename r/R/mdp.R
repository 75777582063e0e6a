# Audits and sweeps of a model or a log.

audit_rewards <- function(model, gamma = NULL, ...) {
  compute(mdp_recipe("audit", "audit_rewards", model, list(gamma = gamma, ...)))
}

sweep_rewards <- function(model, gamma = NULL, ...) {
  compute(mdp_recipe("sweep", "sweep_rewards", model, list(gamma = gamma, ...)))
}

estimate_mdp <- function(log, ...) {
  options <- checked_options("estimate", list(...))
  compute(recipe("estimate", "estimate_mdp", list(log = log), options))
}

simulate_log <- function(model, episodes = NULL, ...) {
  recipe <- mdp_recipe("simulate", "simulate_log", model, list(episodes = episodes, ...))
  run_command("simulate", recipe$inputs, recipe$options)$tables$log
}

mdp_recipe <- function(command, caller, model, options) {
  options <- checked_options(command, options)
  if (inherits(model, "rewardspan_estimate")) {
    if (is.null(options[["start"]]) && is.null(options[["initial"]])) {
      options$initial <- as.data.frame(model, table = "initial")
    }
    model <- as.data.frame(model)
  }
  if (!is_path(model) && !is.data.frame(model)) {
    model <- as_arrays(model)
  }
  labels <- function() {
    if (inherits(model, "rewardspan_arrays")) names_in_arrays(model, options[["layout"]])
  }
  for (name in intersect(c("initial", "policy", "allowed"), names(options))) {
    options[[name]] <- by_state(options[[name]], name, labels())
  }
  recipe(command, caller, list(model = model), options)
}

# Each policy's chance of survival: exact in a model, and held out in a log.
survival_table <- function(audit) {
  policies <- c(audit$designs, without_nulls(list(policy = audit[["policy"]])))
  is_log <- !is.null(audit[["coverage"]])
  if (is_log) {
    policies <- c(lapply(policies, `[[`, "held_out"), list(clinicians = audit$held_out$clinicians))
  }
  field <- function(get) unname(vapply(policies, function(x) as.double(get(x) %||% NA), 0))
  data.frame(
    policy = names(policies),
    method = if (is_log) "held out" else "exact",
    estimate = field(function(x) x$p_survival),
    standard_error = field(function(x) x$standard_error),
    low = field(function(x) x$interval$low),
    high = field(function(x) x$interval$high),
    within = field(function(x) x[["within"]] %||% audit[["horizon"]])
  )
}

coef.rewardspan_audit <- function(object, ...) {
  survival <- as.data.frame(object, ...)
  stats::setNames(survival$estimate, survival$policy)
}

confint.rewardspan_audit <- function(object, parm, level = NULL, ...) {
  survival <- as.data.frame(object, ...)
  if (survival$method[1] == "exact") {
    refuse("a model's figures are exact, and have no interval. The audit of a log has them")
  }
  interval_matrix(as.data.frame(object, level = level, ...), survival$policy, parm,
                  level %||% level_of(object))
}

level_of <- function(audit) audit$held_out$clinicians$level

predict.rewardspan_audit <- function(object, newdata, ...) {
  if (!missing(newdata) && !is.null(attr(object, "stored"))) {
    return(predict.rewardspan_model(object, newdata, ...))
  }
  in_states(as.data.frame(object, table = "states", ...), newdata)
}

# The front has a column for each reward. It comes first where there is no survival along a rate.
sweep_tables <- function(sweep, tables) {
  totals <- do.call(rbind, lapply(sweep$front, function(corner) unlist(corner$totals)))
  front <- data.frame(corner = seq_len(nrow(totals)), totals, check.names = FALSE)
  if (ncol(totals) == 2) {
    front$rate_from <- vapply(sweep$front, function(corner) as.double(corner$rate_from), 0)
    front$rate_to <- c(front$rate_from[-1], Inf)
  }
  tables$front <- front
  tables[union(if (is.null(sweep[["best"]])) "front" else "pieces", names(tables))]
}

coef.rewardspan_sweep <- function(object, ...) {
  no_further_arguments(...)
  as.double(object[["knots"]] %||% refuse("only a sweep of two rewards has knots"))
}

confint.rewardspan_sweep <- function(object, parm, level = 0.95, ...) {
  refuse("a sweep's knots are exact for its model, and have no interval")
}

predict.rewardspan_sweep <- function(object, newdata, delta = NULL, ...) {
  if (lacks_states(newdata)) {
    return(predict.rewardspan_model(object, newdata, delta = delta, ...))
  }
  if (is.null(delta) && has_exact_policy(object)) {
    return(in_states(as.data.frame(object, table = "policy", ...), newdata))
  }
  ranges <- in_states(as.data.frame(object, table = "ranges", ...), newdata)
  if (is.null(delta)) ranges else ranges_at(ranges, delta)
}

has_exact_policy <- function(sweep) is.null(sweep[["coverage"]]) && !is.null(sweep[["at_rate"]])

ranges_at <- function(ranges, delta) {
  if (!is.numeric(delta) || length(delta) != 1 || !isTRUE(delta >= 0 && delta <= 1)) {
    refuse("`delta` must be one number from 0 to 1")
  }
  ranges[ranges$from <= delta & delta <= ranges$to, ]
}

# Whether these are rows of a log's features, which only its stored policy can place in a state.
lacks_states <- function(rows) !missing(rows) && is.list(rows) && is.null(rows[["state"]])

# The rows of `table` for each of `states`, which may be the column `state` of a data frame.
in_states <- function(table, states) {
  if (missing(states)) {
    return(table)
  }
  states <- if (is.list(states)) states[["state"]] else states
  states <- states %||% refuse("`newdata` needs a column `state`")
  states <- if (is.numeric(states)) sprintf("%.15g", states) else as.character(states)
  for (state in setdiff(states, table$state)) {
    refuse("`newdata` has the state `", state, "`, in which the model has no decision")
  }
  rows <- split(seq_len(nrow(table)), table$state)[states]
  data.frame(table[unlist(rows), ], row.names = NULL)
}
