\name{simulate_log}
\alias{simulate_log}
\alias{estimate_mdp}
\title{From a model to a patient log, and back}
\description{
  \code{simulate_log} draws stays from a model. \code{estimate_mdp} gives the model that the audit of
  a log solves.
}
\usage{
simulate_log(model, episodes = NULL, ...)
estimate_mdp(log, ...)
}
\arguments{
  \item{model}{Anything that \code{\link{audit_rewards}} takes.}
  \item{episodes}{The number of stays, 1000 by default.}
  \item{log}{A data frame or a path, with a row for each step of each stay.}
  \item{\dots}{Any of \link{rewardspan_options}, such as \code{seed} or \code{min_count}.}
}
\value{
  A log, as a data frame. A \code{rewardspan_estimate}, whose \code{as.data.frame} is an edge list.
}
\examples{
# A made-up ward. Rest saves more patients, and an operation ends the stay sooner.
ward <- data.frame(
  state = "ill",
  action = c("rest", "rest", "rest", "operate", "operate"),
  next_state = c("ill", "survival", "death", "survival", "death"),
  probability = c(0.9, 0.095, 0.005, 0.8, 0.2)
)
log <- simulate_log(ward, 2000)
as.data.frame(estimate_mdp(log))
confint(audit_rewards(log, gamma = 0.9))
}
