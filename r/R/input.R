# Paths and data frames, as the table reader takes them.

as_input <- function(input, argument) {
  name <- paste0("`", argument, "`")
  if (is_path(input)) {
    list(type = "path", path = enc2utf8(path.expand(input)))
  } else if (is.raw(input)) {
    list(type = "bytes", name = name, bytes = input)
  } else if (inherits(input, "rewardspan_spec")) {
    list(type = "spec", json = to_json(unclass(input)))
  } else if (inherits(input, "rewardspan_arrays")) {
    c(list(type = "arrays", name = name), unclass(input))
  } else if (is.data.frame(input)) {
    columns <- as.list(input)
    is_flat <- vapply(columns, function(x) NCOL(x) == 1 && is.atomic(x), TRUE) |
      vapply(columns, inherits, TRUE, "POSIXlt")
    list(type = "frame", name = name, names = as_text(names(columns)[is_flat]),
         columns = lapply(unname(columns[is_flat]), as_column), nested = names(columns)[!is_flat])
  } else {
    refuse(name, " must be a data frame or a path, not ", class(input)[1])
  }
}

# Why a column that `message` misses did not reach the reader.
left_out <- function(inputs, message) {
  nested <- sprintf("`%s`", unlist(lapply(inputs, `[[`, "nested")))
  missed <- Filter(function(name) grepl(name, message, fixed = TRUE), nested)
  paste(sprintf("\n%s was left out, since it is a list or a matrix.", missed), collapse = "")
}

as_column <- function(x) {
  if (inherits(x, "haven_labelled")) {
    return(labelled_column(x))
  }
  if (inherits(x, c("Date", "POSIXt"))) {
    return(list(type = "times", numbers = as.double(as.POSIXct(x))))
  }
  if (inherits(x, "difftime")) {
    return(list(type = "durations", numbers = as.double(x, units = "secs")))
  }
  if (is.factor(x)) {
    # `addNA` makes a level of what is missing.
    x <- factor(x, levels(x)[!is.na(levels(x))])
    return(list(type = "factor", levels = as_text(levels(x)), codes = as.integer(x)))
  }
  if (inherits(x, "integer64")) {
    # Its methods may not be loaded, so it goes as its bits.
    return(list(type = "integer64", numbers = as.double(unclass(x))))
  }
  if (is.numeric(x)) {
    return(list(type = "numbers", numbers = as.double(x)))
  }
  list(type = "text", texts = as_text(x))
}

# Whether SPSS declares each of `values` missing in the column `x`, or it is NA.
is_declared_missing <- function(values, x) {
  range <- attr(x, "na_range")
  in_range <- if (is.null(range)) FALSE else values >= range[1] & values <= range[2]
  is.na(values) | values %in% attr(x, "na_values") | in_range
}

labelled_values <- function(x) {
  values <- as.vector(unclass(x))
  replace(values, is_declared_missing(values, x), NA)
}

# haven's value labels.
labelled_column <- function(x) {
  labels <- attr(x, "labels", exact = TRUE)
  labels <- labels[!is_declared_missing(labels, x)]
  labels <- labels[order(labels %||% integer(), method = "radix")]
  values <- labelled_values(x)
  column <- if (is.character(values)) {
    list(type = "labelled_text", texts = as_text(values), codes = as_text(labels))
  } else {
    list(type = "labelled", numbers = as.double(values), codes = as.double(labels))
  }
  c(column, list(labels = as_text(names(labels))))
}

# Valid UTF-8, which is empty where it is missing.
as_text <- function(x) {
  text <- iconv(enc2utf8(as.character(x)), "UTF-8", "UTF-8", sub = "byte")
  replace(text, is.na(text), "")
}
