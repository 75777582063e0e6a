trial <- simulated_trial()
model <- fit_trial(trial)
patients <- data.frame(age = c(70, NA, 40))

test_that("results survive saveRDS into a new session", {
  ask <- quote(list(capture.output(summary(model, rate = 2)), confint(model, rate = 2),
                    predict(model, patients), as.data.frame(audit, table = "risk"), coef(swept)))
  kept <- list(model = model, patients = patients, audit = audit_rewards(ward, 0.9),
               swept = sweep_rewards(ward, 0.9))
  files <- c(tempfile(), tempfile())
  saveRDS(kept, files[1])
  in_new_session(bquote(saveRDS(with(readRDS(.(files[1])), .(ask)), .(files[2]))))
  expect_identical(readRDS(files[2]), eval(ask, kept))
})

test_that("Q has a row for each patient, even one who cannot be advised", {
  q <- predict(model, patients, "q", rate = 1)
  expect_equal(is.na(q$placebo), c(FALSE, TRUE, FALSE))
  expect_true("skipped" %in% predict(model, patients)$status)
})

test_that("a stored model gives the fit's advice", {
  file <- tempfile()
  save_model(model, file)
  expect_identical(predict(load_model(file), patients), predict(model, patients))
  expect_output(print(load_model(file)), "placebo")
})

test_that("tidy gives broom's names", {
  skip_if_not_installed("generics")
  tidied <- generics::tidy(model, rate = 2, conf.level = 0.8)
  expect_equal(cbind(tidied$conf.low, tidied$conf.high),
               unname(confint(model, rate = 2, level = 0.8)))
  expect_equal(generics::tidy(audit_rewards(ward))$estimate, rep(0.95, 3))
})

test_that("pages are written, and record the call without its data", {
  page <- function(write, x) {
    file <- tempfile(fileext = ".html")
    write(x, file)
    paste(readLines(file, warn = FALSE), collapse = "\n")
  }
  by_value <- do.call(fit_tradeoffs, list(trial, c("-pain", "sleep"), "arm", ~age))
  report <- page(write_report, by_value)
  expect_match(report, "fit_tradeoffs(&lt;data&gt;, rewards = ", fixed = TRUE)
  expect_false(grepl(substr(format(trial$pain[1], digits = 15), 1, 9), report, fixed = TRUE))
  expect_match(page(write_aid, model), "placebo")
  expect_match(page(write_report, audit_rewards(ward, 0.9)), "operate")
  expect_match(page(write_report, sweep_rewards(ward, 0.9)), "operate")
})

test_that("a result neither replaces its input nor reads one that has changed", {
  file <- tempfile(fileext = ".csv")
  write.csv(trial, file)
  from_file <- fit_trial(file)
  expect_refusal(save_model(from_file, file), "is the input")
  write.csv(trial[-1, ], file)
  expect_refusal(coef(from_file, rate = 2), "has changed")
})

test_that("each plot draws its table, and leaves the device's settings as they were", {
  pdf(NULL)
  on.exit(dev.off())
  before <- par("mai", "mfrow")
  for (type in c("shares", "effects", "values")) {
    expect_identical(plot(model, type), as.data.frame(model, table = type))
  }
  for (result in list(audit_rewards(ward, 0.9), sweep_rewards(ward, 0.9))) {
    expect_identical(plot(result), as.data.frame(result))
  }
  expect_identical(par("mai", "mfrow"), before)
})

test_that("a stored model does not grow with its replicates, and warns of a small group", {
  file <- tempfile()
  size <- function(...) {
    expect_silent(save_model(fit_trial(trial, ...), file))
    file.size(file)
  }
  expect_lt(size(bootstrap = 2000), 1.1 * size(bootstrap = 200))
  trial$site[match(levels(trial$arm), trial$arm)] <- "island"
  expect_warning(save_model(fit_trial(trial, ~site), file), "Do not share")
})

test_that("the aid lists the names that a patient would see raw", {
  expect_message(write_aid(fit_trial(), tempfile()), "as your table has them")
})
