# R's arguments, as the options of a command.

parameters_of <- function(command) from_json(.Call(C_parameters, command))

# Checks that each of `arguments` is an option of `command`, under its whole name and only once.
checked_options <- function(command, arguments) {
  arguments <- without_nulls(arguments)
  given <- names(arguments) %||% rep("", length(arguments))
  known <- c(names(parameters_of(command)), if (command %in% c("fit", "audit", "sweep")) "full")
  if (!all(nzchar(given))) {
    refuse("each further argument needs its name")
  }
  for (name in setdiff(given, known)) {
    distance <- utils::adist(name, known)
    hint <- if (min(distance) <= 2) paste0(" Did you mean `", known[which.min(distance)], "`?")
    refuse("there is no argument `", name, "`.", hint, " ?rewardspan_options lists them")
  }
  for (name in given[duplicated(given)]) {
    refuse("`", name, "` is given twice")
  }
  arguments
}

option_values <- function(command, options) {
  parameters <- parameters_of(command)
  values <- Map(function(value, name) {
    option_value(value, name, grepl("=", parameters[[name]]$syntax, fixed = TRUE))
  }, options, as.character(names(options)))
  # An empty list with no names would be an array in JSON.
  stats::setNames(values, as.character(names(options)))
}

# A vector is always an array, so that a name with a comma in it stays whole.
option_value <- function(value, name, is_keyed) {
  if (is_keyed && !is.null(names(value))) {
    keys <- factor(names(value), unique(names(value)))
    return(lapply(split(value, keys), option_value, name, is_keyed = FALSE))
  }
  for (unread in c("difftime", "Date", "POSIXt", "integer64")) {
    if (any(vapply(if (is.list(value)) value else list(value), inherits, TRUE, unread))) {
      refuse("`", name, "` cannot be of class ", unread, " here. Give a plain number or text")
    }
  }
  value <- unlist(value, use.names = FALSE) %||% character()
  if (!is.atomic(value) || anyNA(value)) {
    refuse("`", name, "` must be names, numbers, TRUE or FALSE, with no NA")
  }
  I(if (is.factor(value)) as.character(value) else value)
}

# The call as a page records it. Data is named by its class alone, so that no page holds a row.
call_text <- function(name, inputs, options) {
  spell_input <- function(input) if (is_path(input)) deparse1(input) else "<data>"
  spelt <- c(vapply(inputs, spell_input, ""), vapply(options, deparse1, "", control = "niceNames"))
  named <- c(spelt[1], sprintf("%s = %s", names(spelt), spelt)[-1])
  paste0(name, "(", paste(named, collapse = ", "), ")")
}

# A command's options in Rd, which the help renders, so that it lists just what this build takes.
options_rd <- function(command) {
  escape <- function(text) gsub("([%{}\\\\])", "\\\\\\1", text)
  shown <- Filter(function(parameter) !is.null(parameter$help), parameters_of(command))
  help <- vapply(shown, function(parameter) escape(parameter$help), "")
  items <- sprintf("\\item{\\code{%s}}{%s}", names(shown), help)
  paste(c("\\describe{", items, "}"), collapse = "\n")
}
