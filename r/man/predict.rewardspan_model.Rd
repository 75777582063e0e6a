\name{predict.rewardspan_model}
\alias{predict.rewardspan_model}
\title{Advice for new patients}
\description{For each patient and stage, the range of trade-offs over which each arm is best.}
\usage{
\method{predict}{rewardspan_model}(object, newdata,
        type = c("advice", "q", "contrasts", "predictions"), ...)
}
\arguments{
  \item{object}{A result of \code{\link{fit_tradeoffs}} or \code{\link{load_model}}.}
  \item{newdata}{A data frame or a path, in the trial's layout. It needs the features, and no
    rewards.}
  \item{type}{\code{"advice"} for the ranges; \code{"q"} for each arm's Q at one trade-off;
    \code{"contrasts"} for the differences between arms there, with their intervals; or
    \code{"predictions"} for what each arm of the last stage is expected to give of each outcome.}
  \item{\dots}{\code{rate} or \code{delta}, \code{worth}, \code{stage}, and the others in
    \link{rewardspan_options}.}
}
\value{
  A data frame. Advice has a row for each range, whose \code{status} says whether an arm is best,
  the data cannot decide, or the stage was skipped and why. Q has a row for each patient and stage,
  in the patients' order, and is \code{NA} where it is not known. Nothing is imputed, but a
  fit with \code{fill_features} fills a feature as it did in the trial.

  A log's policy gives a row for each new row and design. One that lies far outside the log, or lacks
  most features, gets no action, and \code{withheld} says why. A message repeats what the policy's
  audit found.
}
\examples{
# A simulated trial. The drug relieves pain, above all in the old, and costs sleep.
set.seed(1)
trial <- data.frame(age = runif(300, 30, 80), arm = gl(2, 150, labels = c("placebo", "drug")))
treated <- trial$arm == "drug"
trial$pain <- 6 - treated * trial$age / 25 + rnorm(300)
trial$sleep <- 7 - treated + rnorm(300)
model <- fit_tradeoffs(trial, c("-pain", "sleep"), action = "arm", formula = ~age)
patients <- data.frame(age = c(35, 75))
predict(model, patients)
predict(model, patients, type = "contrasts", rate = 2)
}
