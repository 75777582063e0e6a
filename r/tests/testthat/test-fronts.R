prices <- data.frame(state = "ill", action = c("wait", "pills", "surgery"), next_state = "done",
                     probability = 1, cost = c(0, 500, 800), qaly = c(1, 2, 5), falls = c(2, 0, 1))

test_that("costs and QALYs give their front, a policy and a mixture", {
  swept <- sweep_rewards(prices, end = "done", rewards = c("-cost", "qaly"), discount_rate = "3%",
                         rate = 300, at_most = c(cost = 200))
  expect_equal(swept$gamma, 1 / 1.03)
  expect_equal(as.data.frame(swept), data.frame(corner = 1:2, cost = c(0, 800), qaly = c(1, 5),
                                                rate_from = c(0, 200), rate_to = c(200, Inf)))
  expect_equal(predict(swept)$action, "surgery")
  expect_equal(swept$constrained$totals$qaly, 2)
  expect_equal(as.data.frame(swept, table = "mixture")$share, c(0.75, 0.25))
})

test_that("a third reward brings the pills onto the front", {
  swept <- sweep_rewards(prices, end = "done", rewards = c("-cost", "qaly", "-falls"))
  grDevices::pdf(NULL)
  on.exit(grDevices::dev.off())
  expect_equal(plot(swept)$falls, c(2, 0, 1))
  expect_refusal(coef(swept), "two rewards")
})

test_that("every discount has the one at which rest catches up with the operation", {
  # Rest is worth 0.095 / (1 - 0.9 gamma), and the operation 0.8.
  pieces <- as.data.frame(audit_rewards(ward, "0.5..1"), table = "gamma_pieces")
  expect_equal(pieces$to[pieces$design == "survival"], c((1 - 0.095 / 0.8) / 0.9, 1))
})
