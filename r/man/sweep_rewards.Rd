\name{sweep_rewards}
\alias{sweep_rewards}
\alias{coef.rewardspan_sweep}
\alias{confint.rewardspan_sweep}
\alias{predict.rewardspan_sweep}
\alias{plot.rewardspan_sweep}
\title{The best policy for every trade-off between two to eight rewards}
\description{
  Finds the convex Pareto front of a model's rewards, such as costs and QALYs. With two rewards it
  solves every state at every exchange rate.
}
\usage{
sweep_rewards(model, gamma = NULL, ...)
\method{coef}{rewardspan_sweep}(object, ...)
\method{predict}{rewardspan_sweep}(object, newdata, delta = NULL, ...)
\method{plot}{rewardspan_sweep}(x, type = NULL, ...)
}
\arguments{
  \item{model}{Anything that \code{\link{audit_rewards}} takes.}
  \item{gamma}{The discount factor, 1 by default. Of several, the first leads and all are in
    \code{by_gamma}.}
  \item{\dots}{Any of \link{rewardspan_options}, such as \code{rewards = c("-cost", "qaly")},
    \code{rate = 50000} or \code{at_most = c(cost = 9000)}.}
  \item{type}{\code{"survival"} along the rate, or the \code{"front"}, which is the default for a model
    without survival and for more than two rewards.}
  \item{object, x}{A result of \code{sweep_rewards}.}
  \item{newdata}{Some states. The default is every state. Rows with a log's features and no
    \code{state} get the policy that \code{\link{save_model}} stores: the one at the sweep's
    \code{rate}, or else at the rate that saves the most.}
  \item{delta}{Give only the actions that are optimal here.}
}
\value{
  A \code{rewardspan_sweep}, with the table \code{front}. Two rewards add \code{pieces} and
  \code{ranges}, a \code{rate} adds \code{policy}, and limits add \code{mixture}. \code{coef} gives the
  knots, which are the \eqn{\delta} at which the policy changes. They are exact for the model, so
  \code{confint} refuses. \code{predict} gives the range over which each action is optimal, or for a
  model with a \code{rate} the action at that rate.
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

# The same ward, with a cost for each day and for the operation.
ward$cost <- c(100, 100, 100, 600, 600)
priced <- sweep_rewards(ward, rewards = c("-cost", "survival"), at_most = c(cost = 800))
as.data.frame(priced, table = "front")
plot(priced, type = "front")
}
