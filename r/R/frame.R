# A trial's columns, as `lm` and `survfit` read them. Each step takes and gives a `trial`: its
# `data`, the `options` of its fit, the variables that were `computed`, and the `units` in which its
# times are counted.

as_lm_reads <- function(trial) {
  trial$units <- character()
  trial <- with_factor_terms(trial)
  if (!is.data.frame(trial$data)) {
    return(trial)
  }
  refuse_bare_integer64(trial$data, rapply(trial$options, identity, "character"))
  with_counted_times(with_collated_levels(with_logical_factors(trial)))
}

# New patients' columns, as `model` read those of its trial.
as_model_reads <- function(newdata, model) {
  columns <- attr(model, "columns")
  for (column in intersect(wrapped_in_factor(columns), names(newdata))) {
    newdata[[factor_term(column)]] <- newdata[[column]]
  }
  counted <- attr(model, "recipe")$units
  for (column in named_in(newdata, columns, is_time)) {
    x <- newdata[[column]]
    known <- named_in(counted, column)
    if (length(known) == 1) {
      newdata[[column]] <- counted_in(x, counted[[known]])
    } else if (inherits(x, "difftime") && units(x) != "days") {
      refuse("`", column, "` is in ", units(x), ", and the model does not record its unit. Give ",
             "`as.numeric(", column, ", units = )`, with the unit that the trial had")
    }
  }
  newdata
}

# `factor(k)` makes `k` a factor. Where another term uses `k` as a number, it is a second column.
with_factor_terms <- function(trial) {
  terms <- unlist(term_lists(trial$options))
  for (column in wrapped_in_factor(terms)) {
    wrapped <- factor_term(column)
    if (wrapped %in% names(trial$computed)) next
    is_bare_too <- is_named_in(column, gsub(wrapped, "", terms, fixed = TRUE))
    if (is_bare_too && is_path(trial$data)) {
      refuse("the terms have both `", column, "` and `", wrapped, "`, which needs a data frame. ",
             "Read the file into one")
    }
    numbers <- named_in(trial$data, column, function(x) !is.factor(x) && !is.character(x))
    if (is_bare_too && length(numbers) == 1) {
      trial$data[[wrapped]] <- trial$data[[numbers]]
      column <- wrapped
    }
    trial$options <- map_terms(trial$options, function(x) gsub(wrapped, column, x, fixed = TRUE))
    trial$options$factor <- union(trial$options[["factor"]], column)
  }
  trial
}

# To `lm` a logical is a factor. That differs from 0 and 1 only in a product whose other parts are
# no term by themselves, where FALSE has a slope too.
with_logical_factors <- function(trial) {
  lacking_margins <- function(terms) {
    products <- Filter(length, lapply(parts_of(terms), trimws))
    is_term <- function(parts) length(parts) == 0 || any(vapply(products, setequal, TRUE, parts))
    lapply(products, function(parts) Filter(function(x) !is_term(setdiff(parts, x)), parts))
  }
  parts <- unlist(lapply(term_lists(trial$options), lacking_margins))
  for (column in named_in(trial$data, parts, is.logical)) {
    trial$options$factor <- union(trial$options[["factor"]], column)
  }
  trial
}

# Each term's parts, between the colons that are outside brackets.
parts_of <- function(terms) {
  terms <- as.character(terms)
  regmatches(terms, gregexpr("(?:[^:()]|(\\((?:[^()]|(?1))*\\)))+", terms, perl = TRUE))
}

# Text is a factor, even if it spells numbers, and its levels are in the order of the locale.
with_collated_levels <- function(trial) {
  options <- trial$options
  arms <- c(options$action_column %||% "action", lapply(stages_in(options), `[[`, "action"))
  is_text <- function(x) is.character(x) && is.null(dim(x)) && !inherits(x, "haven_labelled")
  for (column in named_in(trial$data, unlist(c(arms, term_lists(options))), is_text)) {
    trial$data[[column]] <- factor(as_text(trial$data[[column]]), exclude = "")
  }
  trial
}

# A `difftime` counts in its own units, and a date in a term counts from 1970.
with_counted_times <- function(trial) {
  data <- trial$data
  options <- trial$options
  units <- vapply(Filter(function(x) inherits(x, "difftime"), as.list(data)), units, "")
  # The stages' rewards are added up, so each outcome keeps one unit.
  for (k in seq_len(max(0, lengths(lapply(stages_in(options), `[[`, "rewards"))))) {
    paid <- lapply(stages_in(options), function(stage) c(stage$rewards[k], stage$otherwise[k]))
    added <- intersect(named_in(data, unlist(paid)), names(units))
    units[added] <- units[added[1]]
  }
  # So do the times to events, which share a horizon.
  times <- unlist(c(options[["time"]], options[["follow_up"]], spec_in(options)[["follow_up"]]))
  times <- intersect(named_in(data, times), names(units))
  units[times] <- units[times[1]]
  dates <- named_in(data, unlist(term_lists(options)), is_time)
  for (column in setdiff(dates, c(names(units), named_in(data, options[["factor"]])))) {
    units[column] <- if (inherits(data[[column]], "Date")) "days" else "secs"
  }
  for (column in names(units)) {
    trial$data[[column]] <- counted_in(data[[column]], units[[column]])
  }
  if (inherits(options[["until"]], "difftime") && length(times) > 0) {
    trial$options$until <- counted_in(options[["until"]], units[[times[1]]])
  }
  trial$units <- units
  trial
}

is_time <- function(x) inherits(x, c("difftime", "Date", "POSIXt"))

counted_in <- function(x, units) {
  if (inherits(x, "difftime")) {
    return(as.double(x, units = units))
  }
  as.double(difftime(x, .POSIXct(0, "UTC"), units = units))
}

# Without bit64 loaded, `[` drops the class of an `integer64`, whose bits then read as 1e-320.
refuse_bare_integer64 <- function(data, words) {
  for (column in named_in(data, words, function(x) is.double(x) && !is.object(x))) {
    largest <- max(abs(data[[column]]), 0, na.rm = TRUE)
    if (largest > 0 && largest < .Machine$double.xmin) {
      refuse("every value of `", column, "` is below 1e-308. It may be an `integer64` that has ",
             "lost its class. Call `library(bit64)` before you subset the data")
    }
  }
}
