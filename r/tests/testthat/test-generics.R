trial <- simulated_trial()
model <- fit_tradeoffs(trial, c("-pain", "sleep"), "arm", ~age, bootstrap = 0)

test_that("nobs, df.residual and glance count as lm does", {
  skip_if_not_installed("generics")
  trial$age[1:4] <- NA
  plain <- lm(sleep ~ arm * age + site, trial)
  fit <- fit_trial(trial, shared = ~site, missing = "drop")
  expect_equal(c(nobs(fit), df.residual(fit)), c(nobs(plain), df.residual(plain)))
  expect_equal(generics::glance(fit)[c("nobs", "enrolled", "df.residual")],
               data.frame(nobs = 296, enrolled = 300, df.residual = df.residual(plain)))
})

test_that("update changes the formula, the data or any argument", {
  same <- function(updated, ...) expect_equal(coef(updated), coef(fit_trial(..., bootstrap = 0)))
  same(update(model, ~ . + site), trial, ~ age + site)
  same(update(model, . ~ . - age + I(age^2)), trial, ~ I(age^2))
  same(update(model, data = trial[1:200, ], reference = "low"), trial[1:200, ], reference = "low")
  same(update(update(model, reference = "low"), reference = NULL), trial)
  dotted <- fit_tradeoffs(trial, cbind(-pain, sleep) ~ ., "arm", bootstrap = 0)
  same(update(dotted, ~ . - site), trial)

  trial$second <- gl(2, 1, 300)
  staged <- fit_tradeoffs(trial, c("-pain", "sleep"), c("arm", "second"), list(~1, ~age))
  expect_equal(coef(update(staged, ~ . + site)),
               coef(update(staged, list(~site, ~ age + site))))
})

test_that("mice pools imputed copies by Rubin's rules, each effect apart", {
  skip_if_not_installed("mice")
  trial$site <- NULL
  trial$pain[1:40] <- NA
  imputed <- mice::mice(trial, m = 4, maxit = 2, seed = 1, printFlag = FALSE)
  fits <- lapply(mice::complete(imputed, "all"), fit_trial, rate = 2)
  estimates <- sapply(fits, coef)
  within <- rowMeans(sapply(fits, function(fit) as.data.frame(fit)$standard_error^2))
  pooled <- summary(mice::pool(fits))
  expect_equal(as.character(pooled$term), rownames(estimates))
  expect_equal(pooled$estimate, unname(rowMeans(estimates)))
  expect_equal(pooled$std.error^2, unname(within + (1 + 1 / 4) * apply(estimates, 1, var)))

  inside <- with(imputed, fit_tradeoffs(formula = cbind(-pain, sleep) ~ age, action = "arm",
                                        rate = 2))
  expect_equal(summary(mice::pool(inside)), pooled)
})

test_that("odds ratios are pooled as logarithms", {
  skip_if_not_installed("mice")
  fits <- lapply(c(5.8, 6, 6.2), function(least) {
    fit_tradeoffs(transform(trial, sore = pain > least, awake = sleep < least),
                  c("-sore", "-awake"), "arm", logistic = TRUE)
  })
  expect_equal(mice::pool(fits)$pooled$estimate, unname(rowMeans(log(sapply(fits, coef)))))
})

test_that("with clusters, the errors are those of leaving out each cluster in turn", {
  trial$ward <- as.integer(trial$arm) * 100 + rep(1:10, 30)
  trial$sleep <- trial$sleep + rnorm(400)[trial$ward]
  effects <- function(data) coef(lm(sleep ~ arm * age, data))[c(2, 5, 3, 6)]
  changes <- sapply(unique(trial$ward), function(ward) {
    effects(trial[trial$ward != ward, ]) - effects(trial)
  })
  expect_refusal(fit_trial(trial), "cluster_column = \"ward\"")
  fit <- fit_trial(trial, cluster_column = "ward", delta = 1)
  expect_equal(as.data.frame(fit)$standard_error, unname(sqrt(rowSums(changes^2))))
  expect_equal(df.residual(fit), 27)
})

# The sandwich of the arms' effects on `outcomes`, from each patient's change when left out.
hc3 <- function(outcomes) {
  plain <- lm(outcomes ~ arm * age, trial)
  bread <- model.matrix(plain) %*% solve(crossprod(model.matrix(plain)))
  left_out <- as.matrix(resid(plain)) / (1 - hatvalues(plain))
  changes <- lapply(seq_len(NCOL(outcomes)), function(k) bread[, c(2, 5, 3, 6)] * left_out[, k])
  unname(crossprod(do.call(cbind, changes)))
}

test_that("vcov is HC3, within an outcome and between the two", {
  expect_equal(unname(vcov(model, rate = 2)), hc3((2 * trial$sleep - trial$pain) / 3))
  expect_equal(unname(vcov(model)), hc3(cbind(-trial$pain, trial$sleep)))
  expect_equal(dimnames(vcov(model)), rep(list(names(coef(model))), 2))
})

test_that("vcov has each stage's errors, and nothing between stages", {
  trial$second <- gl(2, 1, 300)
  staged <- fit_tradeoffs(trial, c("-pain", "sleep"), c("arm", "second"), ~age, rate = 1)
  effects <- as.data.frame(staged)
  covariance <- unname(vcov(staged))
  expect_equal(diag(covariance), effects$standard_error^2)
  expect_equal(is.na(covariance), outer(effects$stage, effects$stage, "!="))
  # Ages lie far from 0, so an intercept and its slope err in opposite directions.
  expect_lt(cov2cor(covariance[1:2, 1:2])[1, 2], -0.9)
})

test_that("vcov of log odds ratios is that of glm, for many patients", {
  many <- transform(simulated_trial(6000), sore = pain > 5)
  fit <- fit_tradeoffs(many, "-sore", "arm", logistic = TRUE, bootstrap = 0)
  plain <- unname(vcov(glm(sore ~ arm, binomial, many))[-1, -1])
  expect_equal(unname(vcov(fit, exponentiate = FALSE)), plain, tolerance = 0.01)
  expect_equal(unname(vcov(fit)), plain * unname(outer(coef(fit), coef(fit))), tolerance = 0.01)
})
