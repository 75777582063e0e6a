trial <- simulated_trial()
trial$cost <- as.integer(trial$arm) * 10 + rnorm(300)
trial$weight <- rnorm(300, 70)
patients <- data.frame(age = c(40, 70))
effects_on <- function(outcome) unname(coef(lm(outcome ~ arm * age, trial))[c(2, 5, 3, 6)])

expect_every_view <- function(model) {
  pdf(NULL)
  on.exit(dev.off())
  for (type in c("shares", "effects", "values")) {
    testthat::expect_identical(plot(model, type), as.data.frame(model, table = type))
  }
  file <- tempfile()
  for (write in c(write_report, write_aid, save_model)) suppressMessages(write(model, file))
  testthat::expect_identical(predict(load_model(file), patients), predict(model, patients))
  testthat::expect_gt(length(capture.output(print(model, full = TRUE))),
                      length(capture.output(model)))
}

test_that("one outcome needs no trade-off", {
  model <- fit_tradeoffs(trial, -pain ~ age, "arm")
  expect_equal(unname(coef(model)), effects_on(-trial$pain))
  expect_equal(names(coef(model))[1], "low - placebo: (intercept)")
  expect_equal(dim(vcov(model)), c(4, 4))
  expect_equal(predict(model, patients, "q")$low,
               unname(predict(lm(-pain ~ age, trial, arm == "low"), patients)))
  expect_every_view(model)
})

test_that("a third outcome joins the first at its worth, and a reported one changes nothing", {
  model <- fit_tradeoffs(trial, c("-pain", "sleep", "-cost"), "arm", ~age, worth = c(cost = 0.1),
                         also = "weight")
  expect_equal(unname(coef(model, delta = 0.25)),
               effects_on(0.75 * (-trial$pain - 0.1 * trial$cost) + 0.25 * trial$sleep))
  expect_equal(unname(coef(model, delta = 0, worth = c(cost = 2))),
               effects_on(-trial$pain - 2 * trial$cost))
  expect_equal(predict(model, patients, "q", delta = 0, worth = c(cost = 2))$low,
               unname(predict(lm(-pain - 2 * cost ~ age, trial, arm == "low"), patients)))
  each <- predict(model, patients, "predictions")
  expect_equal(each$value[each$action == "high" & each$outcome == "weight"],
               unname(predict(lm(weight ~ age, trial, arm == "high"), patients)))
  expect_setequal(as.data.frame(model, table = "benefit_risk")$outcome,
                  c("pain", "sleep", "cost", "weight"))
  expect_every_view(model)
})

test_that("eight outcomes serve several stages", {
  trial[paste0("y", 1:8)] <- lapply(1:8, function(k) rnorm(300, k * (trial$arm == "low")))
  trial$second <- gl(2, 1, 300)
  fit <- function(...) coef(fit_tradeoffs(trial, ..., c("arm", "second"), bootstrap = 0), rate = 1)
  worths <- setNames(3:8 / 10, paste0("y", 3:8))
  trial$all <- trial$y1 + c(as.matrix(trial[names(worths)]) %*% worths)
  expect_equal(fit(paste0("y", 1:8), worth = worths), fit(c("all", "y2")))
})

test_that("patients who lack a feature are kept, as lm keeps them with an indicator", {
  trial$age[1:45] <- NA
  model <- fit_trial(trial, fill_features = TRUE)
  expect_equal(nobs(model), 300)
  filled <- function(data) transform(data, lacks = is.na(age), age = replace(age, is.na(age), 0))
  patients <- data.frame(age = c(NA, 50))
  plain <- lm(sleep ~ age + lacks, filled(trial), arm == "low")
  expect_equal(predict(model, patients, "q", delta = 1)$low,
               unname(predict(plain, filled(patients))))
  expect_false(anyNA(predict(model, list(age = NA), "q", delta = 1)))
})
