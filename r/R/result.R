# What every result is: the fields of the command's JSON, with its summary and its tables. Like a
# result of `lm`, it keeps its data, from which another rate or a report can be computed. It holds
# no pointer, so `saveRDS` stores all of it.

# All that is needed to run a command, now or in another session.
recipe <- function(command, caller, inputs, options) {
  full <- isTRUE(options[["full"]])
  options[["full"]] <- NULL
  is_file <- vapply(parameters_of(command)[names(options)], `[[`, TRUE, "is_file")
  inputs <- c(inputs, options[is_file])
  options <- options[!is_file]
  call <- call_text(caller, inputs, options)
  # A word such as `uniform` may stand where a path does, and is left as it is.
  on_disk <- vapply(inputs, function(input) is_path(input) && file.exists(input), TRUE)
  inputs[on_disk] <- lapply(inputs[on_disk], absolute_path)
  list(command = command, call = call, inputs = inputs, options = options, full = full,
       paths = unlist(inputs[on_disk]), checksums = checksums(unlist(inputs[on_disk])))
}

checksums <- function(paths) {
  paths <- as.character(paths)
  tools::md5sum(c(paths[!dir.exists(paths)], list.files(paths, full.names = TRUE)))
}

compute <- function(recipe, ..., policy = needs_policy(recipe)) {
  reply <- run_command(recipe$command, recipe$inputs, recipe$options, call = recipe$call,
                       policy = policy, ...)
  fields <- from_json(reply$json)
  # The first table is the one that `as.data.frame` gives.
  tables <- switch(recipe$command,
    audit = c(list(survival = survival_table(fields)), reply$tables),
    sweep = sweep_tables(fields, reply$tables),
    reply$tables
  )
  kinds <- c(recipe$command, "result", if (recipe$command == "fit") "model")
  structure(fields, class = paste0("rewardspan_", kinds), recipe = recipe, text = reply$text,
            full_text = reply$full_text, tables = tables, stored = reply$stored,
            columns = reply$names$column, counted = reply$names$counted,
            correlations = if (length(reply$correlations) > 0) reply$correlations)
}

# Only an audit's stored policy can tell which state a new row's features belong to.
needs_policy <- function(recipe) {
  given <- names(recipe$options)
  recipe$command == "audit" && "features" %in% given && !any(c("state", "horizon") %in% given)
}

# The result again, with some options changed. NULL takes one away.
recompute <- function(x, changes = list(), ...) {
  recipe <- attr(x, "recipe")
  if (!identical(checksums(recipe$paths), recipe$checksums)) {
    refuse("this needs the result's input again, but ", paste(recipe$paths, collapse = " or "),
           " has changed or is gone. Compute the result anew")
  }
  if (any(c("delta", "rate") %in% names(changes))) {
    recipe$options[c("delta", "rate")] <- NULL
  }
  recipe$options[names(changes)] <- changes
  recipe$options <- checked_options(recipe$command, recipe$options)
  compute(recipe, ...)
}

summary_text <- function(x, full) {
  (if (isTRUE(full %||% attr(x, "recipe")$full)) attr(x, "full_text")) %||% attr(x, "text")
}

print.rewardspan_result <- function(x, ..., full = NULL) {
  cat(summary_text(x, full))
  invisible(x)
}

summary.rewardspan_result <- function(object, ..., full = NULL) {
  changes <- checked_options(attr(object, "recipe")$command, list(...))
  if (length(changes) > 0) {
    object <- recompute(object, changes)
  }
  structure(attr(object, "tables"), text = summary_text(object, full),
            full_text = attr(object, "full_text"), class = "summary.rewardspan_result")
}

as.data.frame.rewardspan_result <- function(x, row.names = NULL, # nolint: object_name_linter.
                                            optional = FALSE, ..., table = NULL, level = NULL) {
  no_further_arguments(...)
  if (!is.null(level)) {
    x <- recompute(x, list(level = level))
  }
  tables <- attr(x, "tables")
  table <- table %||% names(tables)[1]
  if (!table %in% names(tables) && inherits(x, "rewardspan_audit")) {
    tables <- attr(recompute(x, further_tables = TRUE), "tables")
  }
  if (!table %in% names(tables)) {
    refuse("this result has no table `", table, "`. It has ", toString(names(tables)))
  }
  tables[[table]]
}

tidy_result <- function(x, ..., conf.int = TRUE, conf.level = NULL) { # nolint: object_name_linter.
  table <- as.data.frame(x, ..., level = conf.level)
  broom <- c(standard_error = "std.error", low = "conf.low", high = "conf.high")
  renamed <- names(table) %in% names(broom)
  names(table)[renamed] <- broom[names(table)[renamed]]
  if (conf.int) table else table[setdiff(names(table), c("conf.low", "conf.high"))]
}

# A misspelt `rate` must not pass in silence. `data.frame` gives its methods `stringsAsFactors`.
no_further_arguments <- function(...) {
  given <- without_nulls(list(...))
  for (name in setdiff(names(given) %||% rep("", length(given)), "stringsAsFactors")) {
    refuse(if (nzchar(name)) paste0("`", name, "`") else "an unnamed argument", " has no use here")
  }
}

# A table's intervals, in the form that `confint` has for `lm`.
interval_matrix <- function(table, names, parm, level) {
  ends <- paste(format(50 * c(1 - level, 1 + level), trim = TRUE, digits = 3), "%")
  intervals <- matrix(c(table$low, table$high), ncol = 2, dimnames = list(names, ends))
  if (missing(parm)) intervals else intervals[parm, , drop = FALSE]
}
