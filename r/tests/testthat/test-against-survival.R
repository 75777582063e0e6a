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

test_that("the dead count for the value that they are given, and are never left out", {
  trial <- simulated_trial()
  trial$died <- runif(300) < 0.15 * as.integer(trial$arm)
  trial$walk <- ifelse(trial$died, NA, rnorm(300, 300, 50))
  fit <- function(...) fit_tradeoffs(trial, c("walk", "-died"), "arm", bootstrap = 0, ...)
  expect_refusal(fit(missing = "drop"), "if_dead = list(")
  composite <- lm(ifelse(died, 0, walk) ~ arm, trial)
  for (dead in list(list(died = TRUE), c(died = 1))) {
    expect_equal(unname(coef(fit(dead = dead, if_dead = c(walk = 0)), delta = 0)),
                 unname(coef(composite)[-1]))
  }
})

test_that("an empty weight_on, in any of its forms, leaves censoring as survfit has it", {
  skip_if_not_installed("survival")
  trial <- simulated_trial(600)
  event <- rexp(600, 1 / 30)
  leaves <- rexp(600, exp((trial$age - 55) / 10) / 60)
  trial <- transform(trial, time = pmin(event, leaves), status = as.numeric(event <= leaves))
  curves <- survival::survfit(survival::Surv(time, status) ~ arm, trial)
  fit <- function(...) {
    fit_tradeoffs(trial, c("time_free", "event_free"), "arm", ~age, time = "time",
                  status = "status", censored = 0, until = 10, bootstrap = 0, delta = 1, ...)
  }
  plain <- fit(weight_on = "")
  expect_equal(vapply(plain$follow_up$arms, `[[`, 0, "event_free"),
               summary(curves, times = 10)$surv)
  expect_identical(coef(fit(weight_on = character())), coef(plain))
  expect_identical(coef(fit(weight_on = ~1)), coef(plain))
  expect_false(identical(coef(fit()), coef(plain)))
})

test_that("a status that is named as an event has survfit's cumulative incidence", {
  skip_if_not_installed("survival")
  trial <- simulated_trial()
  ends <- c("alive", "relapse", "withdrawn")
  trial <- transform(trial, time = rexp(300, 1 / 30), status = factor(sample(ends, 300, TRUE)))
  fit <- function(...) {
    fit_tradeoffs(trial, c("event_free", "-relapsed"), "arm", time = "time", status = "status",
                  censored = "alive", until = 20, bootstrap = 0, ...)
  }
  expect_refusal(fit(event = c(relapsed = "relapse")), "withdrawn")
  model <- fit(event = c(relapsed = "relapse", left = "withdrawn"))
  curves <- summary(survival::survfit(survival::Surv(time, status) ~ arm, trial), times = 20)
  q <- predict(model, data.frame(id = 1), "q", delta = 1)[levels(trial$arm)]
  expect_equal(-unlist(q, use.names = FALSE), unname(curves$pstate[, 2]))
})
