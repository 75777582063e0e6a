# A sweep on R's own graphics devices.

# Each rate lies at `rate / (rate + middle)`, so that all of them fit.
plot_survival <- function(sweep, ...) {
  if (is.null(sweep[["best"]])) {
    refuse("only a sweep of two rewards, in a model with survival, has survival along a rate")
  }
  pieces <- as.data.frame(sweep, table = "pieces", ...)
  knots <- pieces$from[-1]
  middle <- if (length(knots) > 0) 10^round(log10(stats::median(knots / (1 - knots)))) else 1
  ends <- c(pieces$from, 1)
  names <- sub("^-", "", unlist(sweep$rewards))
  survival <- c(pieces$p_survival, utils::tail(pieces$p_survival, 1))
  plot(ends / (ends + (1 - ends) * middle), survival,
       type = "s", lwd = 2, col = arm_colours(1), xaxt = "n", las = 1,
       ylab = paste0("Survival under the optimal policy", in_sample(sweep)),
       xlab = sprintf("Units of %s for one unit of %s", names[1], names[2]))
  ticks <- c(0, 0.2, 0.5, 1, 2, 5)
  graphics::axis(1, at = c(ticks / (ticks + 1), 1),
                 labels = c(format(ticks * middle, drop0trailing = TRUE, trim = TRUE), "Inf"))
  invisible(pieces)
}

# The first reward against each other one, as in a cost-effectiveness plane.
plot_front <- function(sweep, ...) {
  front <- as.data.frame(sweep, table = "front", ...)
  count <- length(sweep$rewards)
  points <- sweep[["strategies"]] %||% sweep$front
  totals <- do.call(rbind, lapply(points, function(point) unlist(point$totals)))
  labels <- unlist(lapply(points, `[[`, "action")) %||% front$corner
  if (count > 2) {
    old <- graphics::par(mfrow = grDevices::n2mfrow(count - 1))
    on.exit(graphics::par(old))
  }
  for (across in 2:count) {
    plot(totals[, across], totals[, 1], pch = 19, col = arm_colours(1),
         xlab = colnames(totals)[across], ylab = paste0(colnames(totals)[1], in_sample(sweep)))
    if (count == 2) {
      graphics::lines(front[[3]], front[[2]])
    }
    if (length(labels) <= 20) {
      graphics::text(totals[, across], totals[, 1], labels, pos = 3, cex = 0.8, xpd = TRUE)
    }
    best <- unlist(sweep[["constrained"]]$totals)
    graphics::points(best[across], best[1], pch = 5, cex = 1.5)
  }
  invisible(front)
}

in_sample <- function(sweep) if (!is.null(sweep[["coverage"]])) ", in sample"
