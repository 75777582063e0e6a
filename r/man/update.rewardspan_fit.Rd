\name{update.rewardspan_fit}
\alias{update.rewardspan_fit}
\alias{formula.rewardspan_fit}
\alias{getCall.rewardspan_fit}
\alias{nobs.rewardspan_fit}
\alias{df.residual.rewardspan_fit}
\title{A fit as one of R's models}
\description{
  These work as for \code{\link{lm}}. So do the \code{tidy} and \code{glance} of \pkg{broom}, and the
  \code{pool} of \pkg{mice}, which pools each effect apart and an odds ratio as its logarithm.
}
\usage{
\method{update}{rewardspan_fit}(object, formula., ..., evaluate = TRUE)
\method{formula}{rewardspan_fit}(x, ...)
\method{getCall}{rewardspan_fit}(x, ...)
\method{nobs}{rewardspan_fit}(object, ...)
\method{df.residual}{rewardspan_fit}(object, ...)
}
\arguments{
  \item{object, x}{A result of \code{\link{fit_tradeoffs}}.}
  \item{formula.}{Changes to the formula of every stage, or a list of them by stage.}
  \item{\dots}{For \code{update}, the arguments to change. \code{NULL} takes one away.}
  \item{evaluate}{With \code{FALSE}, the call is returned.}
}
\value{
  \code{update} gives a new fit. \code{nobs} counts the patients who were analysed, and not their rows.
  \code{df.residual} is the last stage's patients less its coefficients or, with clusters, the clusters
  less the arms.
}
\examples{
# A simulated trial. The drug relieves pain, above all in the old, and costs sleep.
set.seed(1)
trial <- data.frame(age = runif(300, 30, 80), arm = gl(2, 150, labels = c("placebo", "drug")))
treated <- trial$arm == "drug"
trial$pain <- 6 - treated * trial$age / 25 + rnorm(300)
trial$sleep <- 7 - treated + rnorm(300)
model <- fit_tradeoffs(trial, cbind(-pain, sleep) ~ age, "arm")
curved <- update(model, . ~ . + I(age^2))
c(nobs(curved), df.residual(curved))
}
