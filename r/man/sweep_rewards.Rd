\name{sweep_rewards}
\alias{sweep_rewards}
\alias{coef.rewardspan_sweep}
\alias{confint.rewardspan_sweep}
\alias{predict.rewardspan_sweep}
\alias{plot.rewardspan_sweep}
\title{The optimal policies for every mixture of two rewards}
\description{Solves a model for the reward \eqn{(1 - \delta) A + \delta B}, exactly, for every \eqn{\delta}.}
\usage{
sweep_rewards(model, gamma = NULL, ...)
\method{coef}{rewardspan_sweep}(object, ...)
\method{predict}{rewardspan_sweep}(object, newdata, delta = NULL, ...)
\method{plot}{rewardspan_sweep}(x, ...)
}
\arguments{
  \item{model}{Anything that \code{\link{audit_rewards}} takes.}
  \item{gamma}{The discount factor, 1 by default.}
  \item{\dots}{Any of \link{rewardspan_options}, such as \code{rewards = c("survival", "steps")}.}
  \item{object, x}{A result of \code{sweep_rewards}.}
  \item{newdata}{Some states. The default is every state. Rows with a log's features and no
    \code{state} get the policy that \code{\link{save_model}} stores: the one at the sweep's
    \code{rate}, or else at the \eqn{\delta} that saves the most.}
  \item{delta}{Give only the actions that are optimal here.}
}
\value{
  A \code{rewardspan_sweep}, with the tables \code{pieces} and \code{ranges}. \code{coef} gives the
  knots, at which the policy changes. They are exact for the model, so \code{confint} refuses.
  \code{predict} gives the range over which each action is optimal, and \code{plot} draws survival.
}
\examples{
# A made-up ward. Rest saves more patients, and an operation ends the stay sooner.
ward <- data.frame(
  state = "ill",
  action = c("rest", "rest", "rest", "operate", "operate"),
  next_state = c("ill", "survival", "death", "survival", "death"),
  probability = c(0.9, 0.095, 0.005, 0.8, 0.2)
)
swept <- sweep_rewards(ward, gamma = 0.9)
coef(swept)
predict(swept, delta = 0.5)
plot(swept)
}
