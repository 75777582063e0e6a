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

test_that("a Surv is the time free of its event, however it is written", {
  skip_if_not_installed("survival")
  deaths <- subset(survival::colon, etype == 2, c(rx, age, time, status))
  fit <- function(data, ...) coef(fit_tradeoffs(data, ..., action = "rx", until = 1826))
  expected <- fit(deaths, c("time_free", "event_free"), formula = ~age, time = "time",
                  status = "status", censored = 0)
  expect_equal(fit(deaths, cbind(Surv(time, status), event_free) ~ .), expected)
  expect_equal(fit(deaths, c(Surv(time, status), "event_free"), formula = ~age), expected)
  expect_equal(fit(deaths, c("Surv(time, status)", "event_free"), formula = ~age), expected)
  expect_equal(fit(deaths, list(Surv(time + 0, status == 1), "event_free"), formula = ~.), expected)
  for (codes in list(1:2, c(FALSE, TRUE), factor(c("alive", "died")))) {
    recoded <- transform(deaths, status = codes[status + 1])
    expect_equal(fit(recoded, cbind(Surv(time, status), event_free) ~ age), expected)
  }

  expect_refusal(fit(deaths, cbind(Surv(0 * time, time, status), age) ~ 1), "\"counting\"")
  expect_refusal(fit_tradeoffs(deaths, cbind(Surv(time, status), age) ~ 1, "rx"), "`until`")
  expect_refusal(fit(deaths, cbind(Surv(time, status), event_free) ~ I(time > 9)), "not known")
})

test_that("each of several Survs has its own Kaplan-Meier restricted mean", {
  skip_if_not_installed("survival")
  ends <- split(survival::colon, survival::colon$etype)
  trial <- data.frame(rx = ends[[1]]$rx, relapse_time = ends[[1]]$time, relapsed = ends[[1]]$status,
                      death_time = ends[[2]]$time, died = ends[[2]]$status)
  trial$alive <- survival::Surv(trial$death_time, trial$died)
  means <- sapply(ends, function(end) {
    curves <- survival::survfit(survival::Surv(time, status) ~ rx, end)
    summary(curves, rmean = 1826)$table[, "rmean"]
  })
  fit <- function(...) fit_tradeoffs(trial, ..., action = "rx", until = 1826, bootstrap = 0)
  models <- list(
    fit(cbind(Surv(relapse_time, relapsed), Surv(death_time, died)) ~ 1),
    fit(list(well = Surv(relapse_time, relapsed == 1), "alive")),
    fit(c("well_time", "alive_time"), censored = 0,
        follow_up = list(well = c("relapse_time", "relapsed"), alive = c("death_time", "died"))),
    fit_tradeoffs(trial, c(Surv(relapse_time, relapsed), "alive"), until = 1826,
                  stages = list(trial_stage("rx")))
  )
  for (model in models) {
    q <- predict(model, data.frame(id = 1), "q", delta = 0.3)[levels(trial$rx)]
    expect_equal(unlist(q, use.names = FALSE), c(means %*% c(0.7, 0.3)))
  }
  trial$died <- trial$died + 1
  expect_refusal(fit(cbind(Surv(relapse_time, relapsed), Surv(death_time, died)) ~ 1), "alike")
})
