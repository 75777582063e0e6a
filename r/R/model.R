# A stored model: its advice and its files.

predict.rewardspan_model <- function(object, newdata,
                                     type = c("advice", "q", "contrasts", "predictions"), ...) {
  type <- match.arg(type)
  if (missing(newdata)) {
    refuse("give the patients as `newdata`")
  }
  options <- checked_options("advise", list(...))
  has_tradeoff <- length(attr(object, "counted")) == 1 ||
    any(c("delta", "rate") %in% names(options))
  # They are the same at every trade-off, and come with any.
  if (type == "predictions" && !has_tradeoff) {
    options$delta <- 0
  } else if (type != "advice" && !has_tradeoff) {
    refuse("`type = \"", type, "\"` needs a trade-off. Give `rate` or `delta`")
  }
  if (is.list(newdata) && !is.data.frame(newdata)) {
    newdata <- list2DF(newdata)
  }
  newdata <- with_computed_as_fitted(newdata, attr(object, "recipe"), options[["na"]])
  if (is.data.frame(newdata)) {
    newdata <- as_model_reads(newdata, object)
  }
  reply <- run_command("advise", list(object = stored(object), newdata = newdata), options)
  # A log's policy repeats what its audit found.
  tell(reply)
  if (type == "q") q_by_arm(reply$tables$advice, reply$names$id) else reply$tables[[type]]
}

# A row for each patient and stage, in the patients' order, and a column for each arm.
q_by_arm <- function(advice, ids) {
  stages <- sort(unique(advice$stage))
  known <- advice[!is.na(advice$q), ]
  arms <- sort(unique(stats::na.omit(advice$action)), method = "radix")
  q <- matrix(NA_real_, length(ids) * length(stages), length(arms), dimnames = list(NULL, arms))
  row <- (match(known$id, ids) - 1) * length(stages) + match(known$stage, stages)
  q[cbind(row, match(known$action, arms))] <- known$q
  data.frame(id = rep(ids, each = length(stages)), stage = stages, q, check.names = FALSE)
}

stored <- function(x) {
  if (inherits(x, c("rewardspan_audit", "rewardspan_sweep")) && is.null(attr(x, "stored"))) {
    x <- recompute(x, policy = TRUE)
  }
  attr(x, "stored") %||%
    refuse("this needs a result of `fit_tradeoffs`, of `load_model`, or of a log's audit or sweep")
}

load_model <- function(file) {
  reply <- run_command("load", list(file = absolute_path(file, "file")))
  structure(list(), class = "rewardspan_model", text = reply$text, stored = reply$stored,
            columns = reply$names$column, counted = reply$names$counted)
}

save_model <- function(x, file) {
  refuse_computed(x, "a stored model")
  tell(run_command("save", list(x = stored(x)), file = output_path(x, file)))
  invisible(x)
}

write_aid <- function(x, file, ...) {
  refuse_computed(x, "the decision aid")
  options <- checked_options("aid", list(...))
  inputs <- list(x = stored(x))
  tell(run_command("aid", inputs, options, file = output_path(x, file),
                   call = call_text("write_aid", inputs, options)))
  invisible(x)
}

tell <- function(reply) {
  if (nzchar(reply$text)) {
    message(reply$text, appendLF = FALSE)
  }
  for (text in reply$warning) warning(text, call. = FALSE)
}

write_report <- function(x, file) {
  if (!inherits(x, c("rewardspan_fit", "rewardspan_audit", "rewardspan_sweep"))) {
    refuse("`x` must be a fit, an audit or a sweep")
  }
  changes <- if (inherits(x, "rewardspan_fit")) list(values = TRUE)
  recompute(x, as.list(changes), file = output_path(x, file))
  invisible(x)
}

output_path <- function(x, file) {
  file <- absolute_path(file, "file")
  inputs <- as.character(attr(x, "recipe")$paths)
  if (normalizePath(file, mustWork = FALSE) %in% normalizePath(inputs, mustWork = FALSE)) {
    refuse("`file` is the input of this result, ", file, ". Give another path")
  }
  file
}
