test_that("each arm's Q is its Kaplan-Meier restricted mean, and its chance of no event", {
  skip_if_not_installed("survival")
  # The colon cancer trial of Moertel and others (1990), as the package survival has it.
  deaths <- subset(survival::colon, etype == 2)
  model <- fit_tradeoffs(deaths, c("time_free", "event_free"), "rx", time = "time",
                         status = "status", censored = 0, until = 2500)
  curves <- survival::survfit(survival::Surv(time, status) ~ rx, deaths)
  q <- function(delta) {
    unlist(predict(model, data.frame(id = 1), "q", delta = delta)[levels(deaths$rx)], FALSE, FALSE)
  }
  restricted <- summary(curves, rmean = 2500)$table
  expect_equal(q(0), unname(restricted[, "rmean"]), tolerance = 1e-9)
  expect_equal(q(1), summary(curves, times = 2500)$surv, tolerance = 1e-9)

  errors <- unname(restricted[, "se(rmean)"])
  expect_equal(as.data.frame(model, delta = 0)$standard_error, sqrt(errors[1]^2 + errors[-1]^2),
               tolerance = 0.05)
})
