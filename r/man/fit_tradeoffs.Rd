\name{fit_tradeoffs}
\alias{fit_tradeoffs}
\title{Fit a trial for every trade-off between its outcomes}
\description{
  Q-learning for the reward \eqn{(1 - \delta) r_0 + \delta r_1}, exactly and for every
  \eqn{\delta} from 0 to 1 at once, with one stage or several.
}
\usage{
fit_tradeoffs(data, rewards = NULL, action = NULL, formula = NULL, ...,
              id = NULL, stage = NULL, stages = NULL)
}
\arguments{
  \item{data}{A data frame or a path. It has a row for each patient, or for each patient and stage.
    Within \code{with}, it may be left out.}
  \item{rewards}{The columns of one to eight outcomes. More is better in each, and \code{"-pain"}
    negates one. One may be a \code{Surv(time, status)}, which counts as the time free of its event
    up to \code{until}.}
  \item{action}{The column of the arm received. The first level of a factor is the reference.
    Several columns are the stages of a table with a row for each patient, whose outcomes come at
    the end.}
  \item{formula}{The features of a regression in each arm, such as \code{~ ns(age, 3) + sex}, or a
    list of formulas by stage. Terms and \code{.} mean what they do in \code{\link{lm}}. A left side,
    such as \code{cbind(sleep, -pain)}, takes the place of \code{rewards}.}
  \item{\dots}{Any of \link{rewardspan_options}, such as \code{missing = "weight"},
    \code{propensity = ~ age}, \code{values = TRUE} or \code{seed}. An outcome that death leaves
    empty takes \code{dead = c(died = 1)} and \code{if_dead = c(walk = 0)}. \code{weight_on = ~1}
    weights for censoring by arm alone. For \code{logistic},
    \code{linear} and \code{final}, \code{TRUE} means every reward.}
  \item{id, stage}{The columns of the patient and the stage, if they are not called so.}
  \item{stages}{A list of \code{\link{trial_stage}}, in place of \code{action} and \code{formula}.}
}
\details{
  A lone \code{Surv} is the reward \code{time_free}, beside which \code{event_free} may be named. One
  with a name, as in \code{cbind(well = Surv(t1, s1), alive = Surv(t2, s2))}, is \code{well_time},
  beside which \code{well_free} may be named. Each is weighted for its own censoring.

  \code{\link{save_model}} and \code{\link{write_aid}} carry columns, \code{log(x)}, \code{sqrt(x)},
  \code{ns(x, 3)}, \code{factor(x)} and their products. They refuse a fit with any other term.
}
\value{
  A \code{rewardspan_fit}. See \code{\link{coef.rewardspan_fit}} for its effects and figures,
  \code{\link{predict.rewardspan_model}} for its advice, \code{\link{update.rewardspan_fit}} for other
  methods, and \code{\link{write_report}} for its files.
}
\references{
  Lizotte D, Bowling M, Murphy SA. Efficient RL with multiple reward functions for randomized
  clinical trial analysis.
}
\examples{
# A simulated trial. The drug relieves pain, above all in the old, and costs sleep.
set.seed(1)
trial <- data.frame(age = runif(300, 30, 80), arm = gl(2, 150, labels = c("placebo", "drug")))
treated <- trial$arm == "drug"
trial$pain <- 6 - treated * trial$age / 25 + rnorm(300)
trial$sleep <- 7 - treated + rnorm(300)
model <- fit_tradeoffs(trial, c("-pain", "sleep"), action = "arm", formula = ~age)
summary(model, rate = 2)
}
