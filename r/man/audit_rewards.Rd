\name{audit_rewards}
\alias{audit_rewards}
\alias{coef.rewardspan_audit}
\alias{confint.rewardspan_audit}
\alias{predict.rewardspan_audit}
\alias{plot.rewardspan_audit}
\title{Do the survival-only, death-only and mixed rewards give the same policy?}
\description{
  Solves a Markov decision process under each reward, and says where their policies differ, why, and
  at what cost in survival. For a patient log, survival is estimated on held-out stays.
}
\usage{
audit_rewards(model, gamma = NULL, ...)
\method{coef}{rewardspan_audit}(object, ...)
\method{confint}{rewardspan_audit}(object, parm, level = NULL, ...)
\method{predict}{rewardspan_audit}(object, newdata, ...)
\method{plot}{rewardspan_audit}(x, ...)
}
\arguments{
  \item{model}{An edge list or a patient log, as a data frame; the path of any model; an array of
    transitions; a list with a matrix for each action, dense or sparse; \code{list(P = , R = )}, with
    rewards; or a result of \code{\link{estimate_mdp}}.}
  \item{gamma}{The discount factor, 1 by default. Of several, the first is audited and all are
    compared. A range such as \code{"0.5..1"} finds every discount in it at which the optimal actions
    change, in the table \code{gamma_pieces}.}
  \item{\dots}{Any of \link{rewardspan_options}. \code{initial} and \code{policy} also take a vector
    by state, and \code{policy} and \code{allowed} a matrix by state and action.}
  \item{object, x}{A result of \code{audit_rewards}.}
  \item{parm}{The names or numbers of some policies.}
  \item{level}{The level of a log's intervals. The default is the audit's own, and another audits the
    log again.}
  \item{newdata}{Some states, or for a log new rows. The default is every state.}
}
\details{
  An array's states and actions are named by its \code{dimnames}, or else numbered from 1. Name the
  outcomes with \code{survival} and \code{death}, unless they are called so. The array's shape tells
  its \code{layout}, unless it has as many actions as states: then give
  \code{"state-state-action"}, \code{"state-action-state"} or \code{"action-state-state"}. Of the two
  states, the next one comes second.

  Rewards are by state, by state and action, or by transition. Where they and the transitions both
  have \code{dimnames} they are matched by name, and otherwise by position. A reward by state is paid
  on entering the state, unless \code{state_reward = "leaving"}.
}
\value{
  A \code{rewardspan_audit}. \code{coef}, \code{confint} and \code{plot} give each policy's chance of
  survival, and \code{predict} each design's action. \code{\link{as.data.frame.rewardspan_result}}
  has the tables \code{survival}, \code{states}, \code{actions} and \code{risk}. For new rows with a
  log's features, see \code{\link{predict.rewardspan_model}}.
}
\references{
  Shi Y, Lafrance M, Tang S. Between life and death: examining sparse reward designs in healthcare RL.
}
\examples{
# A made-up ward. Rest saves more patients, and an operation ends the stay sooner.
ward <- data.frame(
  state = "ill",
  action = c("rest", "rest", "rest", "operate", "operate"),
  next_state = c("ill", "survival", "death", "survival", "death"),
  probability = c(0.9, 0.095, 0.005, 0.8, 0.2)
)
audit <- audit_rewards(ward, gamma = 0.9)
audit
predict(audit, "ill")
plot(audit)
}
