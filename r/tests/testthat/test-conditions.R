test_that("a refusal names R's arguments", {
  expect_refusal(fit_trial(bootstrap = -1), "`bootstrap = -1`")
  expect_refusal(fit_tradeoffs(simulated_trial(), c("-pain", "sleep")), "`action")
  expect_refusal(fit_trial(mising = "drop"), "Did you mean `missing`?")
  expect_refusal(fit_trial(seed = NA), "`seed`")
  expect_refusal(fit_trial(1:3), "`data` must be a data frame or a path")
  expect_refusal(coef(fit_trial(), rat = 2), "Did you mean `rate`?")
  expect_refusal(coef(audit_rewards(ward), gamma = 0.9), "`gamma` has no use here")
})

test_that("a refusal has its remedies as arguments, which can be given as they are", {
  trial <- simulated_trial()
  trial$age[1] <- NA
  remedies <- tryCatch(fit_trial(trial), rewardspan_input_error = function(error) error$remedies)
  dropping <- Find(function(remedy) identical(remedy$missing, "drop"), remedies)
  expect_equal(coef(do.call(fit_trial, c(list(trial), dropping))), coef(fit_trial(trial[-1, ])))
  expect_equal(tryCatch(fit_trial(1:3), error = function(error) error$remedies), list())
})

test_that("a cell that looks like a flag is quoted as it is", {
  trial <- simulated_trial()
  trial$sleep[1] <- "--seed 1"
  expect_refusal(fit_trial(trial), "`--seed 1`")
})

test_that("a summary names R's arguments too", {
  trial <- simulated_trial()
  trial$age[1] <- NA
  printed <- paste(capture.output(fit_trial(trial, missing = "drop")), collapse = " ")
  expect_match(printed, "missing = \"weight\"", fixed = TRUE)
  expect_no_match(printed, "--[a-z]")
})

test_that("a formula that would be misread is refused", {
  expect_refusal(fit_trial(formula = pain ~ age), "no left side")
  expect_refusal(fit_trial(formula = ~ age - 1), "intercept")
  expect_refusal(fit_trial(formula = ~ offset(age)), "offset")
  expect_refusal(fit_trial(formula = ~ I(weight^2)), "'weight' not found")
  expect_refusal(fit_trial(formula = ~ I(mean(age))), "a value for each of the 300 rows")
  expect_refusal(fit_trial(formula = ~ I(pain > 5)), "`pain` is not known before the decision")
  expect_refusal(fit_trial(formula = ~ I(arm == "low")), "`arm` is not known before the decision")
})

test_that("a file that cannot be written is an error of its own class", {
  blocked <- tempfile()
  file.create(blocked)
  expect_error(save_model(fit_trial(), file.path(blocked, "model")), class = "rewardspan_error")
})

test_that("a long call stops on an interrupt, and the session goes on", {
  printed <- in_new_session(quote({
    n <- 50000
    trial <- data.frame(id = rep(1:n, each = 3), stage = 1:3, x = rnorm(3 * n), r0 = rnorm(3 * n),
                        action = sample(3, 3 * n, TRUE), r1 = rnorm(3 * n))
    fit <- function(...) fit_tradeoffs(trial, c("r0", "r1"), formula = ~x, randomised = TRUE, ...)
    system(sprintf("(sleep 2; kill -INT %d)", Sys.getpid()), wait = FALSE)
    writeLines(tryCatch(class(fit(bootstrap = 10000)), interrupt = function(signal) "interrupted"))
    writeLines(format(fit(bootstrap = 0)$patients))
  }))
  expect_equal(printed, c("interrupted", "50000"))
})

test_that("no export masks a name of the packages that R attaches", {
  attached <- c("base", "stats", "graphics", "grDevices", "utils", "methods")
  taken <- unlist(lapply(attached, getNamespaceExports))
  expect_length(intersect(getNamespaceExports("rewardspan"), taken), 0)
})
