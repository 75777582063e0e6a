\name{coef.rewardspan_fit}
\alias{coef.rewardspan_fit}
\alias{confint.rewardspan_fit}
\alias{vcov.rewardspan_fit}
\alias{as.data.frame.rewardspan_fit}
\alias{plot.rewardspan_fit}
\title{A fit's effects, tables and figures}
\description{
  An effect is how a term changes an arm's advantage over the reference arm. The last stage takes
  HC3 standard errors, and earlier stages the m-out-of-n bootstrap. With \code{logistic}, effects
  are odds ratios for each outcome.
}
\usage{
\method{coef}{rewardspan_fit}(object, ...)
\method{confint}{rewardspan_fit}(object, parm, level = NULL, ...)
\method{vcov}{rewardspan_fit}(object, ..., exponentiate = TRUE)
\method{as.data.frame}{rewardspan_fit}(x, row.names = NULL, optional = FALSE, ...,
              table = "effects", exponentiate = TRUE)
\method{plot}{rewardspan_fit}(x, type = c("shares", "effects", "values"), ...)
}
\arguments{
  \item{object, x}{A result of \code{\link{fit_tradeoffs}}.}
  \item{\dots}{The trade-off, as \code{delta} or as \code{rate}: the units of the first reward that
    one of the second is worth. With neither, here or in the fit, effects are given at
    \code{delta = 0} and \code{delta = 1}: for the first outcome with the \code{worth} of any after
    the second, and for the second alone. Any other argument of the fit, such as \code{reference},
    may be changed too.}
  \item{parm}{The names or numbers of some effects.}
  \item{level}{The level of the intervals. The default is the fit's.}
  \item{row.names, optional}{Not used.}
  \item{table}{\code{"effects"}; \code{"benefit_risk"}, of each fixed regime against the reference;
    \code{"values"} or \code{"differences"}, of the regimes;
    \code{"shares"}, of the patients for whom each arm is best; or \code{"coefficients"}, of Q at
    every knot.}
  \item{exponentiate}{With \code{FALSE}, an odds ratio is given as its logarithm. The other methods
    take it too.}
  \item{type}{The table to draw.}
}
\value{
  A named vector, a matrix of intervals, or a data frame. \code{plot} returns its table invisibly.
  The \code{tidy} of \pkg{broom} takes the arguments of \code{as.data.frame}, and gives the table
  with that package's names.

  \code{vcov} gives the covariance of what \code{coef} gives, which for an odds ratio is by the delta
  method. It is \code{NA} between stages, and between the odds ratios of different outcomes. With
  clusters or weights it is also \code{NA} between states, and between the two ends of the trade-off,
  so give a \code{rate} there.
}
\examples{
# A simulated trial. The drug relieves pain, above all in the old, and costs sleep.
set.seed(1)
trial <- data.frame(age = runif(300, 30, 80), arm = gl(2, 150, labels = c("placebo", "drug")))
treated <- trial$arm == "drug"
trial$pain <- 6 - treated * trial$age / 25 + rnorm(300)
trial$sleep <- 7 - treated + rnorm(300)
model <- fit_tradeoffs(trial, c("-pain", "sleep"), action = "arm", formula = ~age)
coef(model, rate = 2)
confint(model, rate = 2, level = 0.9)
as.data.frame(model, table = "values")
plot(model)
plot(model, "effects", rate = 2)
}
