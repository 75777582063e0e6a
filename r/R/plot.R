# Results on R's own graphics devices.

plot.rewardspan_fit <- function(x, type = c("shares", "effects", "values"), ...) {
  type <- match.arg(type)
  table <- as.data.frame(x, table = type, ...)
  outcomes <- vapply(x$outcomes, `[[`, "", "name")
  switch(type,
    shares = in_panels(split(table, table$stage), plot_shares, outcomes),
    effects = plot_intervals(table, effect_names(table), "Effect against the reference arm",
                             ifelse(table$measure == "odds_ratio", 1, 0)),
    values = plot_values(table)
  )
  invisible(table)
}

plot.rewardspan_audit <- function(x, ...) {
  table <- as.data.frame(x, ...)
  within <- ifelse(is.na(table$within), "", paste(" within", table$within, "steps"))
  label <- if (table$method[1] == "exact") "Survival" else "Held-out survival, with 95% intervals"
  plot_intervals(table, paste0(table$policy, within), label)
  invisible(table)
}

plot.rewardspan_sweep <- function(x, ...) {
  table <- as.data.frame(x, ...)
  sample <- if (!is.null(x[["coverage"]])) ", in sample"
  plot(c(rbind(table$from, table$to)), rep(table$p_survival, each = 2), type = "l", lwd = 2,
       col = arm_colours(1), las = 1, xlab = delta_label(x$rewards),
       ylab = paste0("Survival under the optimal policy", sample))
  invisible(table)
}

# Okabe and Ito's colours, which colour-blind readers can tell apart.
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

plot_shares <- function(shares, outcomes) {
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
  graphics::matlines(first$delta, do.call(cbind, lines), col = styles$colour, lty = styles$type,
                     lwd = 2)
  graphics::axis(1)
  graphics::axis(2, at = 0:4 / 4, labels = paste0(0:4 * 25, "%"), las = 1)
  graphics::title(xlab = delta_label(outcomes), ylab = "Patients for whom it is best")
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
  graphics::mtext(names, side = 2, line = 0.5, at = rows, las = 1, cex = shrink)
}

plot_values <- function(values) {
  outcomes <- unique(values$outcome)
  first <- values[values$outcome == outcomes[1], ]
  second <- values[values$outcome == outcomes[2], ]
  is_fitted <- first$policy == "fitted"
  plot(grDevices::extendrange(first$value, f = 0.2), grDevices::extendrange(second$value, f = 0.2),
       type = "n", las = 1, xlab = outcomes[1], ylab = outcomes[2])
  graphics::lines(first$value[is_fitted], second$value[is_fitted], type = "o", pch = 20,
                  col = arm_colours(1))
  names <- ifelse(is.na(first$actions), first$policy, first$actions)[!is_fitted]
  graphics::points(first$value[!is_fitted], second$value[!is_fitted], pch = 15)
  graphics::text(first$value[!is_fitted], second$value[!is_fitted], names, pos = 3, cex = 0.8)
  graphics::legend("bottomleft", c("fitted policies", "other regimes"), bty = "n",
                   col = c(arm_colours(1), "black"), pch = c(20, 15), cex = 0.85)
}
