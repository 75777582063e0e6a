# Results on R's own graphics devices.

plot.rewardspan_fit <- function(x, type = c("shares", "effects", "values"), ...) {
  type <- match.arg(type)
  table <- as.data.frame(x, table = type, ...)
  level <- list(...)[["level"]] %||% x$level
  has_one <- length(attr(x, "counted")) == 1
  switch(type,
    shares = in_panels(split(table, table$stage), if (has_one) plot_best else plot_shares, x),
    effects = plot_intervals(table, effect_names(table), "Effect against the reference arm",
                             ifelse(table$measure == "odds_ratio", 1, 0)),
    values = (if (has_one) plot_only_value else plot_values)(table, x, level)
  )
  invisible(table)
}

plot.rewardspan_audit <- function(x, ...) {
  table <- as.data.frame(x, ...)
  within <- ifelse(is.na(table$within), "", paste(" within", table$within, "steps"))
  label <- if (table$method[1] == "exact") {
    "Survival"
  } else {
    sprintf("Held-out survival, with %g%% intervals", 100 * (list(...)[["level"]] %||% level_of(x)))
  }
  plot_intervals(table, paste0(table$policy, within), label)
  if (isFALSE(x$assumptions$markov) && length(x$held_out$adjusted_for) == 0) {
    graphics::mtext("The log contradicts its states, so these show no benefit.", adj = 1,
                    line = 0.5, cex = graphics::par("cex"))
  }
  invisible(table)
}

plot.rewardspan_sweep <- function(x, type = NULL, ...) {
  type <- match.arg(type %||% if (is.null(x[["best"]])) "front" else "survival",
                    c("survival", "front"))
  if (type == "front") plot_front(x, ...) else plot_survival(x, ...)
}

arm_colours <- function(count) {
  rep_len(unname(grDevices::palette.colors())[c(6, 2, 4, 8, 3, 7, 5)], count)
}

delta_label <- function(names) {
  bquote(delta * .(sprintf(": from %s alone (0) to %s alone (1)", names[1], names[2])))
}

in_panels <- function(tables, draw, ...) {
  if (length(tables) > 1) {
    old <- graphics::par(mfrow = grDevices::n2mfrow(length(tables)))
    on.exit(graphics::par(old))
  }
  for (name in names(tables)) {
    draw(tables[[name]], ...)
    if (length(tables) > 1) graphics::title(paste("Stage", name))
  }
}

title_of <- function(outcome) outcome$label %||% outcome$measure

# With one outcome, nothing depends on a trade-off.
plot_best <- function(shares, fit) {
  shares <- shares[shares$delta == 0 & !is.na(shares$action), ]
  graphics::barplot(100 * shares$share, names.arg = shares$action, ylim = c(0, 100), las = 1,
                    col = arm_colours(nrow(shares)), ylab = "Patients for whom it is best, %")
  if (!is.na(shares$undecided[1])) {
    note <- sprintf("The data cannot decide for %.0f%% of them.", 100 * shares$undecided[1])
    graphics::mtext(note, adj = 1, cex = graphics::par("cex"))
  }
}

# Every rate from 0 to infinity has a place, and the outcomes are of one size at the middle.
plot_shares <- function(shares, fit) {
  spans <- vapply(fit$outcome_ranges[1:2], function(range) range$max - range$min, 0)
  middle <- if (all(spans > 0)) 10^round(log10(spans[1] / spans[2])) else 1
  place <- function(delta) delta / (delta + middle * (1 - delta))
  arms <- unique(stats::na.omit(shares$action))
  lines <- lapply(arms, function(arm) shares$share[shares$action %in% arm])
  first <- shares[shares$action %in% arms[1], ]
  styles <- data.frame(name = arms, colour = arm_colours(length(arms)), type = 1)
  if (!anyNA(first$undecided)) {
    lines <- c(lines, list(first$undecided))
    styles <- rbind(styles, list("the data cannot decide", "grey40", 2))
  }
  key <- function(...) {
    graphics::legend("top", legend = styles$name, col = styles$colour, lty = styles$type, lwd = 2,
                     ncol = 2, bty = "n", cex = 0.85, ...)
  }
  # The legend gets its own room above the lines.
  graphics::plot.new()
  room <- min(key(plot = FALSE)$rect$h, 0.5)
  graphics::plot.window(c(0, 1), c(0, 1 / (1 - room)))
  graphics::matlines(place(first$delta), do.call(cbind, lines), col = styles$colour,
                     lty = styles$type, lwd = 2)
  ticks <- c(0, 0.1, 0.3, 1, 3, 10)
  graphics::axis(1, at = c(ticks / (ticks + 1), 1), labels = c(as.character(middle * ticks), "Inf"))
  graphics::axis(2, at = 0:4 / 4, labels = paste0(0:4 * 25, "%"), las = 1)
  titles <- vapply(fit$outcomes[1:2], title_of, "")
  label <- sprintf("Rate: the units of %s that one of %s is worth", titles[1], titles[2])
  graphics::title(xlab = label, ylab = "Patients for whom it is best")
  key()
}

# A forest plot. `none` is each row's value of no effect.
plot_intervals <- function(table, names, label, none = NULL) {
  is_ratio <- length(none) > 0 && all(none == 1)
  rows <- rev(seq_along(names))
  margins <- graphics::par("mai")
  width <- max(graphics::strwidth(names, "inches")) + 0.3
  shrink <- min(1, 0.6 * graphics::par("fin")[1] / width,
                graphics::par("pin")[2] / (length(names) * graphics::par("csi")))
  old <- graphics::par(mai = replace(margins, 2, 0.2 + width * shrink))
  on.exit(graphics::par(old))
  plot(table$estimate, rows, pch = 19, col = arm_colours(1), yaxt = "n", ylab = "",
       xlim = range(table$estimate, table$low, table$high, none, finite = TRUE),
       ylim = c(0.5, length(rows) + 0.5), log = if (is_ratio) "x" else "",
       xlab = if (is_ratio) "Odds ratio" else label)
  graphics::segments(table$low, rows, table$high, col = arm_colours(1), lwd = 2)
  graphics::segments(none %||% NA_real_, rows - 0.5, y1 = rows + 0.5, lty = 3)
  names <- paste0(names, ifelse(is.na(table$estimate), " (withheld)", ""))
  graphics::mtext(names, side = 2, line = 0.5, at = rows, las = 1,
                  cex = shrink * graphics::par("cex"))
}

# The regimes' values of an outcome. One of which less is better is shown as itself, and not as its
# reward.
values_of <- function(outcome, values, fit) {
  rows <- values[values$outcome == outcome$name, ]
  figures <- rows[c("value", "low", "high")]
  if (outcome$direction == "lower") {
    figures[] <- -rows[c("value", "high", "low")]
  }
  is_observational <- any(vapply(fit$assignment, function(it) !is.null(it$propensity), TRUE))
  observed <- if (is_observational) "usual care" else "as randomised"
  data.frame(figures, policy = rows$policy, label = title_of(outcome),
             name = ifelse(is.na(rows$actions), sub("^observed$", observed, rows$policy),
                           rows$actions))
}

plot_only_value <- function(values, fit, level) {
  rows <- values_of(fit$outcomes[[1]], values, fit)
  rows <- rows[!duplicated(rows[c("policy", "name")]), ]
  rows$estimate <- rows$value
  plot_intervals(rows, rows$name, sprintf("%s, with %g%% intervals", rows$label[1], 100 * level))
}

# The first two outcomes, which are those that the rate trades.
plot_values <- function(values, fit, level) {
  axes <- lapply(fit$outcomes[1:2], values_of, values, fit)
  limits <- lapply(axes, function(axis) range(axis$low, axis$high, finite = TRUE))
  plot(limits[[1]], limits[[2]], type = "n", xlab = axes[[1]]$label[1], ylab = axes[[2]]$label[1])
  is_fitted <- axes[[1]]$policy == "fitted"
  x <- axes[[1]][!is_fitted, ]
  y <- axes[[2]][!is_fitted, ]
  graphics::segments(c(x$low, x$value), c(y$value, y$low), c(x$high, x$value), c(y$value, y$high),
                     col = "grey80")
  graphics::lines(axes[[1]]$value[is_fitted], axes[[2]]$value[is_fitted], lwd = 2,
                  col = arm_colours(1))
  graphics::points(x$value, y$value, pch = 15)
  graphics::text(x$value, y$value, x$name, pos = 3, cex = 0.8)
  graphics::legend("bottom", c("fitted policies", sprintf("%g%% intervals", 100 * level)),
                   col = c(arm_colours(1), "grey80"), lwd = 2:1, bty = "n", horiz = TRUE,
                   inset = 1, xpd = TRUE, cex = 0.85)
}
