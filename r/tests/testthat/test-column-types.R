trial <- simulated_trial()
trial$smoker <- runif(300) < 0.5
trial$grade <- sample(0:4, 300, TRUE)
trial$gain <- with(trial, (arm != "placebo") * age / 10 * (!smoker) + grade^2 + rnorm(300))

fit_gain <- function(data, formula, ...) {
  fit_tradeoffs(data, c("gain", "sleep"), "arm", formula, bootstrap = 0, ...)
}

expect_q_of_lm <- function(data, formula, newdata = data[1:20, ]) {
  q <- predict(fit_gain(data, formula), newdata, "q", delta = 0)
  for (arm in levels(data$arm)) {
    plain <- lm(update(formula, gain ~ .), data[data$arm == arm, ])
    testthat::expect_equal(q[[arm]], unname(predict(plain, newdata)), tolerance = 1e-7)
  }
}

# The effects of the last arm, which `lm` gives in the same order.
expect_effects_of_lm <- function(data, formula) {
  plain <- coef(lm(update(formula, gain ~ arm * (.)), data))
  found <- as.data.frame(fit_gain(data, formula), delta = 0)
  last <- rev(levels(factor(data$arm)))[1]
  testthat::expect_equal(found$estimate[found$action == last],
                         unname(plain[startsWith(names(plain), paste0("arm", last))]),
                         tolerance = 1e-7)
}

test_that("a logical has a slope for FALSE too, wherever lm gives it one", {
  for (formula in c(~ age:smoker, ~ smoker + age:smoker, ~ smoker / age, ~ age * smoker)) {
    expect_q_of_lm(trial, formula)
  }
  expect_identical(coef(fit_gain(trial, "age:smoker")), coef(fit_gain(trial, ~ age:smoker)))
  expect_true("low - placebo: smoker" %in% names(coef(fit_gain(trial, ~smoker), delta = 0)))
})

test_that("an ordered factor predicts as it does in lm, whatever its contrasts", {
  expect_q_of_lm(transform(trial, grade = ordered(grade)), ~ grade + age)
})

test_that("text is a factor, even if it spells numbers", {
  expect_effects_of_lm(transform(trial, grade = as.character(grade * 4)), ~grade)
})

test_that("the reference among words is the first in the locale's order", {
  skip_if_not(capabilities("ICU"))
  before <- Sys.getlocale("LC_COLLATE")
  on.exit(Sys.setlocale("LC_COLLATE", before))
  icuSetCollate(locale = "en")
  skip_if_not(identical(sort(c("B", "a")), c("a", "B")))
  words <- transform(trial, arm = c("placebo", "Tablet", "Tablet")[arm],
                     site = sub("west", "West", site))
  expect_effects_of_lm(words, ~site)
})

test_that("factor() changes only the term that it is in", {
  wide <- transform(trial, second = sample(c("C", "D"), 300, TRUE))
  model <- fit_tradeoffs(wide, c("gain", "sleep"), c("arm", "second"),
                         list(~grade, ~ factor(grade)), bootstrap = 0)
  last <- lm(gain ~ second * factor(grade), wide)
  q <- function(arm) unname(predict(last, replace(wide, "second", arm)))
  best <- pmax(q("C"), q("D"))
  first <- unname(predict(lm(best ~ arm * grade, wide), replace(wide, "arm", "low")))
  file <- tempfile()
  save_model(model, file)
  for (fitted in list(model, load_model(file))) {
    expect_equal(predict(fitted, wide, "q", delta = 0, stage = 2)$D, q("D"))
    expect_equal(predict(fitted, wide, "q", delta = 0, stage = 1)$low, first)
  }

  expect_equal(coef(fit_gain(trial, ~grade, propensity = ~ factor(grade))),
               coef(fit_gain(transform(trial, level = factor(grade)), ~grade, propensity = ~level)))
  write.csv(trial, file)
  expect_refusal(fit_gain(file, ~grade, propensity = ~ factor(grade)), "needs a data frame")
})

test_that("a date counts in days, and a timestamp in seconds", {
  trial$entered <- as.Date("2020-01-01") + round(trial$age * 10)
  trial$seen <- as.POSIXct("2020-01-01", "UTC") + trial$age * 1e6
  for (formula in c(~entered, ~seen)) {
    expect_effects_of_lm(trial, formula)
    expect_q_of_lm(trial, formula)
  }
  expect_refusal(fit_tradeoffs(trial, c("entered", "sleep"), "arm"), "entered")
})

test_that("a difftime counts in its own units, to which a new patient's is converted", {
  trial$ill <- as.difftime(trial$age, units = "weeks")
  expect_effects_of_lm(trial, ~ill)
  model <- fit_gain(trial, ~ill)
  q <- function(model, ill) predict(model, data.frame(ill), "q", delta = 0)
  expect_equal(q(model, as.difftime(350, units = "days")), q(model, 50))
  file <- tempfile()
  save_model(model, file)
  expect_refusal(q(load_model(file), trial$ill), "does not record its unit")
})

test_that("rewards in several units of time are added up as R adds them", {
  wide <- transform(trial, second = sample(c("C", "D"), 300, TRUE), later = rexp(300))
  stages <- list(trial_stage("arm", ~1, c("age", "0")),
                 trial_stage("second", ~1, c("later", "sleep")))
  effects <- function(data) coef(fit_tradeoffs(data, c("well", "rest"), stages = stages))
  timed <- transform(wide, age = as.difftime(age, units = "weeks"),
                     later = as.difftime(7 * later, units = "days"))
  expect_equal(effects(timed), effects(wide))
})

test_that("follow-up in weeks gives survfit's answer, whatever the class of the horizon", {
  skip_if_not_installed("survival")
  trial$time <- as.difftime(ceiling(rexp(300, 1 / 30)), units = "weeks")
  trial$died <- runif(300) < 0.7
  curves <- survival::survfit(survival::Surv(time, died) ~ arm, trial)
  fit <- function(data, until) {
    fit_tradeoffs(data, c("time_free", "event_free"), "arm", time = "time", status = "died",
                  censored = 0, until = until, bootstrap = 0)
  }
  for (until in list(26, as.difftime(26, units = "weeks"), as.difftime(182, units = "days"))) {
    q <- function(delta) {
      q <- predict(fit(trial, until), data.frame(id = 1), "q", delta = delta)
      unlist(q[levels(trial$arm)], use.names = FALSE)
    }
    expect_equal(q(0), unname(summary(curves, rmean = 26)$table[, "rmean"]))
    expect_equal(q(1), summary(curves, times = 26)$surv)
  }
  expect_refusal(fit(transform(trial, time = as.numeric(time)), until), "difftime")
})

test_that("an integer64 is its number, in a session that has not loaded bit64", {
  skip_if_not_installed("bit64")
  trial$gain <- round(1000 * trial$gain) - 5000
  expected <- coef(lm(gain ~ arm, trial[-1, ]))[-1]
  trial$gain <- bit64::as.integer64(replace(trial$gain, 1, NA))
  trial$id <- bit64::as.integer64("9007199254740992") + 1:300
  files <- c(tempfile(), tempfile())
  saveRDS(trial, files[1])
  in_new_session(bquote({
    trial <- readRDS(.(files[1]))
    fit <- function(data) fit_tradeoffs(data, c("gain", "sleep"), "arm", missing = "drop")
    saveRDS(list(effects = coef(fit(trial), delta = 0),
                 id = predict(fit(trial), trial, "q", rate = 1)$id,
                 subset = tryCatch(fit(trial[-1, ]), error = conditionMessage),
                 has_bit64 = isNamespaceLoaded("bit64")), .(files[2]))
  }))
  found <- readRDS(files[2])
  expect_false(found$has_bit64)
  expect_equal(unname(found$effects), unname(expected))
  expect_equal(found$id, as.character(trial$id))
  expect_match(found$subset, "library(bit64)", fixed = TRUE)
})

test_that("names that differ only in case are two columns", {
  trial$Age <- rnorm(300)
  expect_effects_of_lm(trial, ~ age + Age)
})
