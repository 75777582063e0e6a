trial <- simulated_trial()

test_that("effects and their errors are those of lm with HC3", {
  # A rate of 2 weighs the outcomes by 1/3 and 2/3.
  plain <- lm((-pain + 2 * sleep) / 3 ~ arm * age, trial)
  x <- model.matrix(plain)
  bread <- solve(crossprod(x))
  hc3 <- bread %*% crossprod(x * resid(plain) / (1 - hatvalues(plain))) %*% bread
  terms <- c("armlow", "armlow:age", "armhigh", "armhigh:age")

  model <- fit_trial(trial)
  effects <- as.data.frame(model, rate = 2)
  expect_equal(effects$estimate, unname(coef(plain)[terms]), tolerance = 1e-10)
  expect_equal(effects$standard_error, unname(sqrt(diag(hc3))[terms]), tolerance = 1e-10)
  expect_named(coef(model, rate = 2), paste0(rep(c("low", "high"), each = 2), " - placebo: ",
                                             c("(intercept)", "age")))
  interval <- confint(model, "high - placebo: age", level = 0.9, rate = 2)
  expect_equal(colnames(interval), c("5 %", "95 %"))
  expect_equal(c(interval), effects$estimate[4] + qnorm(c(0.05, 0.95)) * effects$standard_error[4],
               tolerance = 0.01)
})

test_that("with no trade-off, effects are those on each outcome alone", {
  terms <- c("armlow", "armhigh")
  alone <- c(coef(lm(-pain ~ arm, trial))[terms], coef(lm(sleep ~ arm, trial))[terms])
  expect_equal(unname(coef(fit_trial(trial, NULL))), unname(alone), tolerance = 1e-10)
})

test_that("splines, logarithms and products predict as lm does", {
  degrees <- 3
  patients <- data.frame(age = c(35.5, 60, 78), site = c("west", "east", "north"))
  for (formula in c(~ splines::ns(age, degrees) + site, ~ log(age) * site, ~ sqrt(age))) {
    q <- predict(fit_trial(trial, formula, bootstrap = 0), patients, "q", delta = 0.25)
    for (arm in levels(trial$arm)) {
      plain <- lm(update(formula, -0.75 * pain + 0.25 * sleep ~ .), trial[trial$arm == arm, ])
      # A spline's knots are those of the whole trial, so its arms are fitted together.
      if ("degrees" %in% all.vars(formula)) {
        plain <- lm(update(formula, -0.75 * pain + 0.25 * sleep ~ arm * (.)), trial)
      }
      expect_equal(q[[arm]], unname(predict(plain, cbind(patients, arm))), tolerance = 1e-8)
    }
  }
})

test_that("two stages agree with Q-learning by lm, in every way to give them", {
  set.seed(2)
  n <- 400
  wide <- data.frame(id = 1:n, x1 = rnorm(n), a1 = sample(c("A", "B"), n, TRUE),
                     x2 = rnorm(n), a2 = sample(c("C", "D"), n, TRUE))
  wide$gain <- with(wide, (a1 == "B") * x1 + (a2 == "D") * x2 + rnorm(n))
  wide$ease <- with(wide, (a1 == "A") - (a2 == "D") + rnorm(n))
  second <- lm(0.7 * gain + 0.3 * ease ~ a2 * (x1 + x2), wide)
  q <- function(arm) predict(second, replace(wide, "a2", arm))
  best <- pmax(q("C"), q("D"))
  expected <- unname(predict(lm(best ~ a1 * x1, wide), replace(wide, "a1", "B")))

  long <- rbind(transform(wide, stage = 1, action = a1, gain = 0, ease = 0),
                transform(wide, stage = 2, action = a2))
  formulas <- list(~x1, ~ x1 + x2)
  rewards <- c("gain", "ease")
  stages <- list(trial_stage("a1", ~x1, c("0", "0")), trial_stage("a2", ~ x1 + x2, rewards))
  models <- list(fit_tradeoffs(long, rewards, formula = formulas),
                 fit_tradeoffs(wide, rewards, c("a1", "a2"), formulas, id = "id"),
                 fit_tradeoffs(wide, rewards, stages = stages, id = "id"))
  for (model in models) {
    expect_equal(predict(model, wide, "q", delta = 0.3, stage = 1)$B, expected, tolerance = 1e-9)
  }
})

test_that("with no features, Firth's odds ratio adds a half to each cell", {
  trial$nausea <- trial$pain > 6
  trial$insomnia <- trial$sleep < 6
  model <- fit_tradeoffs(trial, c("-nausea", "-insomnia"), "arm", logistic = TRUE)
  cells <- table(trial$arm, trial$insomnia) + 0.5
  odds <- cells[, "TRUE"] / cells[, "FALSE"]
  expect_equal(coef(model, rate = 2)[["insomnia, high / placebo: (intercept)"]],
               odds[["high"]] / odds[["placebo"]], tolerance = 1e-7)
})
