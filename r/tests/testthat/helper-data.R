# Simulated data, which every test shares.

simulated_trial <- function(n = 300) {
  set.seed(1)
  trial <- data.frame(age = runif(n, 30, 80), site = sample(c("north", "east", "west"), n, TRUE),
                      arm = factor(sample(c("placebo", "low", "high"), n, TRUE),
                                   c("placebo", "low", "high")))
  dose <- as.integer(trial$arm) - 1
  trial$pain <- 6 - dose * trial$age / 50 + rnorm(n, sd = 1 + dose)
  trial$sleep <- 7 - dose / 2 + rnorm(n)
  trial
}

fit_trial <- function(trial = simulated_trial(), formula = ~age, ...) {
  fit_tradeoffs(trial, c("-pain", "sleep"), "arm", formula, ...)
}

# Resting saves 0.095 / 0.1 of the patients, and an operation 0.8.
ward <- data.frame(
  state = "ill",
  action = c("rest", "rest", "rest", "operate", "operate"),
  next_state = c("ill", "survival", "death", "survival", "death"),
  probability = c(0.9, 0.095, 0.005, 0.8, 0.2)
)

expect_refusal <- function(call, message) {
  testthat::expect_error(call, message, fixed = TRUE, class = "rewardspan_input_error")
}

# What `code` prints in a new R process, with the package attached.
in_new_session <- function(code, ...) {
  script <- tempfile(fileext = ".R")
  writeLines(c("library(rewardspan)", deparse(code)), script)
  system2(file.path(R.home("bin"), "Rscript"), shQuote(c(script, ...)), stdout = TRUE)
}
