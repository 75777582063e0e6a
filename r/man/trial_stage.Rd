\name{trial_stage}
\alias{trial_stage}
\title{One decision of a trial with a row for each patient}
\description{
  Describes a stage for \code{\link{fit_tradeoffs}}, such as the second randomisation of a
  sequential multiple assignment randomised trial (SMART), which only non-responders face.
}
\usage{
trial_stage(action, formula = NULL, rewards = NULL, ...)
}
\arguments{
  \item{action}{The column of the arm received.}
  \item{formula}{The features of a regression in each arm.}
  \item{rewards}{What the stage adds to each outcome: a column, a negated column, or \code{"0"}.
    Outcomes that are \code{final} need none.}
  \item{\dots}{The other keys of a stage in a spec. \code{main} and \code{contrast} are formulas,
    for effects that the arms share and effects that differ by arm. \code{when} is a named list that
    says who faces the decision, and \code{otherwise} gives the others' rewards. \code{open} is a
    list of rules, each a list of \code{when} and \code{arms}. \code{chance} is a column of
    randomisation chances, and \code{state} a column of discrete states.}
}
\value{A \code{rewardspan_stage}.}
\examples{
# A simulated SMART, in which those who do not respond are randomised again.
set.seed(1)
n <- 400
smart <- data.frame(severity = rnorm(n), first = sample(c("drug", "therapy"), n, TRUE),
                    responder = runif(n) < 0.4)
smart$second <- ifelse(smart$responder, NA, sample(c("augment", "switch"), n, TRUE))
augmented <- smart$second \%in\% "augment"
smart$relief <- 2 * smart$responder + augmented * (1 + smart$severity) + rnorm(n)
smart$sleep <- 7 - augmented - (smart$first == "drug") / 2 + rnorm(n)

model <- fit_tradeoffs(smart, c("relief", "sleep"), final = TRUE, stages = list(
  trial_stage("first", ~severity),
  trial_stage("second", ~severity, when = list(responder = FALSE))
))
coef(model, rate = 1)
}
