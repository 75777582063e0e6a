# The one call into Rust, and the conditions that it raises.

# Runs a command. `inputs` are paths, data frames or stored bytes: the first is the command's own,
# and each other is named for its option. `request` is the rest of the crate's `Request`.
run_command <- function(command, inputs, options = list(), ...) {
  request <- list(command = command, options = option_values(command, options), ...)
  inputs <- Map(as_input, inputs, names(inputs))
  reply <- .Call(C_run, to_json(request), inputs, poll)
  if (!is.null(reply$error)) {
    refuse(reply$error, left_out(inputs, reply$error), class = reply$class,
           remedies = from_json(reply$remedies))
  }
  reply$tables <- lapply(reply$tables, as_data_frame)
  reply
}

# `Sys.sleep` is where R attends to an interrupt.
poll <- function(forecast) {
  for (text in forecast) message(text)
  Sys.sleep(0)
}

refuse <- function(..., class = "rewardspan_input_error", remedies = list()) {
  stop(errorCondition(paste0(...), remedies = remedies, class = c(class, "rewardspan_error")))
}

to_json <- function(value) {
  as.character(jsonlite::toJSON(value, auto_unbox = TRUE, digits = I(17), null = "null"))
}

from_json <- function(json) {
  jsonlite::parse_json(json, simplifyVector = TRUE, simplifyDataFrame = FALSE,
                       simplifyMatrix = FALSE)
}

as_data_frame <- function(columns) {
  list2DF(lapply(columns, function(column) {
    cells <- replace(column$cells, is.nan(column$cells), NA)
    switch(column$type,
      Number = cells,
      Count = as.integer(cells),
      Truth = as.logical(cells),
      Text = column$labels[cells + 1]
    )
  }))
}

is_path <- function(value) is.character(value) && length(value) == 1 && !is.na(value)

absolute_path <- function(path, argument) {
  if (!is_path(path) || !nzchar(path)) {
    refuse("`", argument, "` must be a path")
  }
  path <- enc2utf8(path.expand(path))
  if (startsWith(path, "/")) path else file.path(getwd(), path)
}

without_nulls <- function(values) Filter(Negate(is.null), values)

`%||%` <- function(value, otherwise) if (is.null(value)) otherwise else value
