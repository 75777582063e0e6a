# At a discount of 0.9, survival-only operates and death-only rests.
expected <- c(survival = 0.8, death = 0.95)
survival <- function(...) coef(audit_rewards(..., gamma = 0.9))[names(expected)]

states <- c("ill", "survival", "death")
by_name <- array(0, c(3, 3, 2), list(states, states, c("rest", "operate")))
by_name[as.matrix(ward[c("state", "next_state", "action")])] <- ward$probability

test_that("an edge list and each form of array give the ward's closed form", {
  expect_equal(survival(ward), expected)
  expect_equal(survival(by_name), expected)
  expect_equal(survival(aperm(by_name, c(1, 3, 2))), expected)
  expect_equal(survival(aperm(by_name, c(3, 1, 2))), expected)
  expect_equal(survival(asplit(by_name, 3)), expected)
  skip_if_not_installed("Matrix")
  sparse <- lapply(1:2, function(action) Matrix::Matrix(by_name[, , action], sparse = TRUE))
  expect_equal(survival(sparse), expected)
})

test_that("an array with no names is numbered from 1", {
  audit <- audit_rewards(unname(by_name), 0.9, survival = 2, death = 3, policy = c(1, NA, NA))
  actions <- predict(audit, 1)
  expect_equal(actions$action[match(names(expected), actions$design)], c("2", "1"))
  expect_equal(coef(audit)[["policy"]], 0.95)
  expect_refusal(predict(audit, 0), "the state `0`")
})

test_that("an array whose shape does not tell its layout is refused", {
  cube <- by_name[, , c(1, 2, 2)]
  dimnames(cube)[[3]][3] <- "operate again"
  expect_refusal(survival(cube), "`layout = \"state-state-action\"`")
  expect_equal(survival(cube, layout = "state-state-action"), expected)
})

test_that("rewards by state and action, or by transition, are the model's own", {
  own <- function(rewards) audit_rewards(list(P = by_name, R = rewards), 0.9)$designs$own$value
  # Resting pays 1 at each step, and goes on with chance 0.9.
  expect_equal(own(rbind(c(1, 2), 0, 0)), 1 / (1 - 0.9 * 0.9))
  expect_equal(own(replace(by_name * 0, cbind(1, 2, 2), 10)), 8)
})

test_that("rewards are matched to the transitions by their dimnames", {
  own <- function(rewards, transitions = by_name) {
    audit_rewards(list(P = transitions, R = rewards), 0.9)$designs$own$value
  }
  by_pair <- matrix(c(1, 0, 0, 2, 0, 0), 3, dimnames = dimnames(by_name)[-2])
  resting <- 1 / (1 - 0.9 * 0.9)
  expect_equal(own(by_pair[3:1, 2:1]), resting)
  expect_equal(own(t(by_pair[, 2:1])), resting)
  expect_equal(own(by_pair, by_name[, 3:1, ]), resting)
  by_transition <- replace(by_name * 0, cbind(1, 2, 2), 10)
  expect_equal(own(by_transition[c(2, 3, 1), 3:1, 2:1]), 8)
  expect_equal(own(asplit(by_transition, 3)[2:1], aperm(by_name, c(3, 1, 2))), 8)
  expect_equal(own(c(death = -10, survival = 10, ill = 0)), 6)
  colnames(by_pair)[2] <- "operation"
  expect_refusal(own(by_pair), "the action `operation`")
})

test_that("a summary with other options has all of a result's tables, in their order", {
  for (result in list(audit_rewards(ward, 0.9), sweep_rewards(ward, 0.9))) {
    expect_named(summary(result, gamma = 1), names(summary(result)))
  }
  expect_equal(summary(audit_rewards(ward, 0.9), gamma = 1)$survival$estimate, rep(0.95, 3))
})

test_that("allowed actions and a start may be a matrix and a named vector", {
  only_rest <- rbind(c(TRUE, FALSE), FALSE, FALSE)
  expect_equal(unname(survival(by_name, allowed = only_rest, initial = c(ill = 1))), c(0.95, 0.95))
})

test_that("a sweep's knot is where resting and operating are worth the same", {
  # Each action's discounted chances of survival and of death.
  rest <- c(0.095, 0.005) / (1 - 0.9 * 0.9)
  gap <- c(0.8, 0.2) - rest
  swept <- sweep_rewards(ward, 0.9)
  expect_equal(setdiff(coef(swept), 0:1), gap[1] / sum(gap))
  expect_equal(predict(swept, delta = 0.9)$action, "rest")
})

test_that("a log gives held-out survival, whose intervals hold the truth", {
  log <- simulate_log(ward, 4000, seed = 1)
  audit <- audit_rewards(log, 0.9)
  expect_equal(unique(as.data.frame(audit)$method), "held out")
  interval <- confint(audit, "survival")
  expect_true(interval[1] < 0.8 && 0.8 < interval[2])
  expect_equal(coef(audit)[["clinicians"]], mean(na.omit(log$outcome) == "survival"))
  expect_equal(survival(estimate_mdp(log))[["survival"]], 0.8, tolerance = 0.05)
  expect_refusal(confint(audit_rewards(ward)), "exact")
})

test_that("a log's intervals may be at any level", {
  log <- simulate_log(ward, 2000, seed = 1)
  audit <- audit_rewards(log, 0.9)
  narrow <- confint(audit_rewards(log, 0.9, level = 0.8))
  expect_equal(colnames(narrow), c("10 %", "90 %"))
  expect_identical(confint(audit, level = 0.8), narrow)
  width <- function(interval) interval["clinicians", 2] - interval["clinicians", 1]
  expect_equal(width(narrow) / width(confint(audit)), qnorm(0.9) / qnorm(0.975), tolerance = 0.01)
})

test_that("a sweep of a log stores the policy at its rate", {
  log <- simulate_log(ward, 4000, seed = 1)
  # Resting saves 0.15 more of the patients, for 9 more steps.
  for (case in list(list(rate = 0.001, action = "rest"), list(rate = 1, action = "operate"))) {
    file <- tempfile()
    save_model(sweep_rewards(log, rewards = c("survival", "steps"), rate = case$rate), file)
    expect_message(advice <- predict(load_model(file), list(state = "ill")), "held-out")
    expect_equal(advice$action, case$action)
  }
})

test_that("a policy gives no advice far outside its log, and repeats its audit's verdict", {
  set.seed(1)
  log <- data.frame(id = 1:1000, step = 1, temp = rnorm(1000, 37.5), action = c("wait", "treat"),
                    outcome = sample(c("survival", "death"), 1000, TRUE))
  rows <- data.frame(id = 1:2, temp = c(37, 98.4))
  for (solve in c(audit_rewards, sweep_rewards)) {
    result <- solve(log, features = "temp", clusters = 3)
    expect_message(advice <- predict(result, rows), "no benefit")
    expect_equal(is.na(advice$withheld), advice$id == "1")
    expect_equal(is.na(advice$action), advice$id == "2")
  }
})

test_that("features beside a state are adjusted for, and the states stay", {
  log <- simulate_log(ward, 2000, seed = 1)
  audit <- audit_rewards(transform(log, bed = seq_along(id) %% 7), 0.9, state = "state",
                         features = "bed")
  expect_equal(audit$held_out$adjusted_for, "bed")
  expect_equal(unique(predict(audit, "ill")$state), "ill")
})
