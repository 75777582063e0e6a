trial <- simulated_trial()
effects <- function(data, ...) as.data.frame(fit_trial(data, ..., bootstrap = 0, delta = 0.5))

test_that("the first level of a factor is the reference, of an arm and of a feature", {
  trial$arm <- relevel(trial$arm, "low")
  trial$site <- factor(trial$site, c("west", "unused", "north", "east"))
  plain <- coef(lm((sleep - pain) / 2 ~ arm * site, trial))
  found <- effects(trial, ~site)
  expect_equal(unique(found$versus), "low")
  expect_equal(found$estimate[found$action == "high"],
               unname(plain[c("armhigh", "armhigh:sitenorth", "armhigh:siteeast")]))
})

test_that("a tibble, a file and a data frame give one result", {
  skip_if_not_installed("tibble")
  expect_identical(effects(tibble::as_tibble(trial)), effects(trial))
  file <- tempfile(fileext = ".csv")
  write.csv(trial, file)
  read <- effects(file, reference = "placebo")
  expect_equal(sort(read$estimate), sort(effects(trial)$estimate))
})

test_that("value labels make a factor, in the order of their codes", {
  skip_if_not_installed("haven")
  trial$site <- factor(trial$site, c("west", "north", "east"))
  labelled <- trial
  labelled$site <- haven::labelled(as.integer(trial$site) * 10, c(east = 30, west = 10, north = 20))
  labelled$arm <- haven::labelled(letters[trial$arm], c(low = "b", placebo = "a", high = "c"))
  expect_identical(effects(labelled, ~site), effects(trial, ~site))
})

test_that("a labelled value answers to its label and to its code", {
  skip_if_not_installed("haven")
  expected <- effects(trial, reference = "low")
  labels <- c("placebo", "low", "high")
  for (codes in list(c(0, 10, 20), c("a", "b", "c"))) {
    labelled <- trial
    labelled$arm <- haven::labelled(codes[trial$arm], setNames(codes, labels))
    expect_identical(effects(labelled, reference = codes[2]), expected)
    expect_identical(effects(labelled, reference = "low"), expected)
  }

  trial$nyha <- haven::labelled(rep(1:3, 100), c(I = 1L, II = 2L, III = 3L))
  file <- tempfile()
  save_model(fit_trial(trial, ~nyha), file)
  q <- function(nyha) predict(load_model(file), list(nyha = nyha), "q", delta = 0)$low
  second <- mean(-trial$pain[trial$arm == "low" & unclass(trial$nyha) == 2])
  expect_equal(c(q(2), q("II"), q(trial$nyha[2])), rep(second, 3))
})

test_that("a labelled yes is 1 and a no is 0, and a label that is no answer is not averaged", {
  skip_if_not_installed("haven")
  effect <- function(data, ...) {
    unname(coef(fit_tradeoffs(data, c("better", "sleep"), "arm", bootstrap = 0, ...), delta = 0))
  }
  is_better <- trial$pain < 5
  trial$better <- haven::labelled(2 - is_better, c(Yes = 1, No = 2))
  expect_equal(effect(trial), unname(coef(lm(is_better ~ arm, trial))[-1]))

  score <- rep(1:5, 60)
  trial$better <- haven::labelled(replace(score, 1:30, 7), c("Not asked" = 7))
  expect_refusal(effect(trial), "Not asked")
  expect_equal(effect(trial, na = "Not asked", missing = "drop"),
               unname(coef(lm(score ~ arm, trial, -(1:30)))[-1]))
})

test_that("every kind of NA is missing", {
  skip_if_not_installed("haven")
  holes <- transform(trial, count = rpois(300, 3), smoker = runif(300) < 0.5, group = gl(2, 1, 300))
  formula <- ~ age + site + count + smoker + group
  complete <- effects(holes[-(1:9), ], formula)
  holes$age[1:3] <- c(NA, NaN, haven::tagged_na("a"))
  holes$site[4] <- NA
  holes$count[5] <- NA
  holes$smoker[6] <- NA
  holes$group[7] <- NA
  holes$group <- addNA(holes$group)
  holes$pain <- haven::labelled_spss(replace(holes$pain, 8:9, c(-50, 77)), c(refused = 77),
                                     na_values = 77, na_range = c(-Inf, -40))
  expect_equal(effects(holes, formula, missing = "drop"), complete)
  expect_refusal(effects(holes, formula), "`missing = \"drop\"`")
})

test_that("factor() in a formula makes a factor of codes", {
  trial$centre <- rep(c(1, 2, 7), 100)
  expect_equal(effects(trial, ~ factor(centre)),
               effects(transform(trial, centre = factor(centre)), ~centre))
})

test_that("odd names and columns that no term uses do no harm", {
  odd <- trial
  names(odd)[1] <- "\u00e2ge, years"
  odd$notes <- I(as.list(1:300))
  odd$scores <- matrix(0, 300, 2)
  odd$seen <- as.Date("2020-01-01") + 1:300
  odd$bytes <- "caf\xe9"
  expect_equal(effects(odd, names(odd)[1])$estimate, effects(trial)$estimate)
  expect_refusal(effects(odd, ~scores), "`scores` was left out")
})
