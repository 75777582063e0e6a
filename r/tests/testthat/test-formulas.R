trial <- simulated_trial()
patients <- data.frame(age = c(35.5, 60, 78), site = c("west", "east", "north"))

expect_as_lm <- function(formula, data = trial, newdata = patients, plain = formula, ...) {
  model <- fit_tradeoffs(data, c("-pain", "sleep"), "arm", formula, bootstrap = 0, ...)
  q <- predict(model, newdata, "q", delta = 0.25)
  plain <- lm(update(plain, -0.75 * pain + 0.25 * sleep ~ arm * (.)), data)
  for (arm in levels(data$arm)) {
    testthat::expect_equal(q[[arm]], unname(predict(plain, cbind(newdata, arm))), tolerance = 1e-8)
  }
}

test_that("a term that R computes predicts for new patients as in lm", {
  breaks <- c(0, 50, 65, Inf)
  formulas <- c(
    ~ age + I(age^2), ~ poly(age, 3) * site, ~ cut(age, breaks), ~ cut(age, 0:2 * 50) + site,
    ~ scale(age), ~ log(age + 1), ~ log(age, 2), ~ splines::bs(age, 4),
    ~ splines::ns(age, knots = 50), ~ factor(age > 50), ~ age:I(site == "west"),
    ~ relevel(factor(site), "west"), ~ ifelse(site == "east", age, 0)
  )
  for (formula in formulas) {
    expect_as_lm(formula)
  }
  expect_as_lm(~ (age * 2 > 100), plain = ~ I(age > 50))
})

test_that("its effects are lm's, under lm's names", {
  plain <- coef(lm(sleep ~ arm * (poly(age, 2) + I(age^3)), trial))
  found <- coef(fit_trial(trial, ~ poly(age, 2) + I(age^3)), delta = 1)
  terms <- c("poly(age, 2)1", "poly(age, 2)2", "I(age^3)")
  expect_equal(unname(found[paste("low - placebo:", terms)]),
               unname(plain[paste0("armlow:", terms)]), tolerance = 1e-6)
})

test_that("a dot is every column that has no other part in the fit", {
  expect_as_lm(~., plain = ~ age + site)
  expect_as_lm(~ .^2, plain = ~ age * site)
  expect_as_lm(~ . - site + I(age^2), plain = ~ age + I(age^2))
  expect_as_lm(~., transform(trial, id = 300:1, ward = rep(1:30, 10)), plain = ~ age + site,
               cluster_column = "ward")
  expect_refusal(fit_tradeoffs(trial, c("-pain", "sleep"), c("arm", "site"), ~.),
                 "measured after the decision")
})

test_that("a variable that the data lack is found beside the formula", {
  years <- trial$age
  expect_equal(unname(coef(fit_trial(trial[-1], ~years))), unname(coef(fit_trial(trial))))
})

test_that("a term that depends on the other rows keeps the trial's meaning, or is refused", {
  edges <- quantile(range(trial$age), 1:2 / 3)
  q <- function(formula, newdata) predict(fit_trial(trial, formula), newdata, "q", delta = 0)
  expect_equal(q(~ cut(age, 3), patients), q(~ cut(age, c(0, edges, 100)), patients))
  expect_refusal(q(~ cut(age, 3), list(age = 95)), "depends on the other rows")
  expect_refusal(q(~ I(age - mean(age)), patients), "depends on the other rows")
})

test_that("a code that means missing does so within a term", {
  coded <- transform(trial, age = replace(age, 1:3, -99))
  expect_equal(coef(fit_trial(coded, ~ I(age^2), na = -99, missing = "drop")),
               coef(fit_trial(trial[-(1:3), ], ~ I(age^2))))
})

test_that("a code that means missing does so within an outcome", {
  coded <- transform(trial, sleep = replace(sleep, 1:3, -99))
  fit <- function(data, ...) fit_tradeoffs(data, cbind(-pain, sleep / 24) ~ age, "arm", ...)
  expect_equal(coef(fit(coded, na = -99, missing = "drop")), coef(fit(trial[-(1:3), ])))
})

test_that("a file that cannot carry a term says so, and a report needs none", {
  model <- fit_trial(trial, ~ log(age) + poly(age, 2))
  file <- tempfile()
  expect_refusal(save_model(model, file), "a stored model cannot carry `poly(age, 2)`,")
  expect_refusal(write_aid(model, file), "the decision aid cannot carry `poly(age, 2)`,")
  expect_false(file.exists(file))
  write_report(model, file)
  expect_match(paste(readLines(file, warn = FALSE), collapse = ""), "poly(age, 2)1", fixed = TRUE)
})

test_that("each stage, and a propensity, may have such terms", {
  set.seed(2)
  trial <- transform(trial, second = sample(c("C", "D"), 300, TRUE), later = rnorm(300))
  by_hand <- transform(trial, square = age^2, cube = later^3)
  fit <- function(data, ...) {
    unname(coef(fit_tradeoffs(data, c("-pain", "sleep"), ..., bootstrap = 0)))
  }
  expect_equal(fit(trial, c("arm", "second"), list(~ I(age^2), ~ I(later^3))),
               fit(by_hand, c("arm", "second"), list(~square, ~cube)))
  expect_equal(fit(trial, "second", propensity = ~ I(age^2)),
               fit(by_hand, "second", propensity = ~square))
})

test_that("the outcomes may be the left side of the formula", {
  expected <- coef(fit_trial(trial))
  expect_equal(coef(fit_tradeoffs(trial, cbind(-pain, sleep) ~ age, "arm")), expected)
  expect_equal(coef(fit_tradeoffs(cbind(-pain, sleep) ~ . - site, data = trial, action = "arm")),
               expected)
  logged <- fit_tradeoffs(trial, action = "arm", formula = cbind(-pain, log(sleep)) ~ 1)
  expect_equal(unname(coef(logged, delta = 1)), unname(coef(lm(log(sleep) ~ arm, trial))[-1]))
})
