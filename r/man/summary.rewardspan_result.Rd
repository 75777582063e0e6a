\name{summary.rewardspan_result}
\alias{summary.rewardspan_result}
\alias{print.rewardspan_result}
\alias{print.summary.rewardspan_result}
\alias{as.data.frame.rewardspan_result}
\title{Any result's summary and tables}
\description{
  A result prints as the command's summary. \code{summary} also takes changes to the arguments that
  made it, such as a fit's \code{rate}.
}
\usage{
\method{print}{rewardspan_result}(x, ..., full = NULL)
\method{summary}{rewardspan_result}(object, ..., full = NULL)
\method{as.data.frame}{rewardspan_result}(x, row.names = NULL, optional = FALSE, ...,
              table = NULL, level = NULL)
}
\arguments{
  \item{x, object}{A fit, an audit, a sweep or an estimated model.}
  \item{\dots}{For \code{summary}, any of \link{rewardspan_options}.}
  \item{full}{\code{TRUE} prints every table, and not only the finding and what it rests on. The
    function that made a fit, an audit or a sweep takes it too, and sets the default.}
  \item{row.names, optional}{Not used.}
  \item{table}{The name of a table. The default is the first.}
  \item{level}{Another level for the intervals of a log.}
}
\value{\code{summary} gives a list of the tables, which prints as the summary.}
\examples{
# A made-up ward. Rest saves more patients, and an operation ends the stay sooner.
ward <- data.frame(
  state = "ill",
  action = c("rest", "rest", "rest", "operate", "operate"),
  next_state = c("ill", "survival", "death", "survival", "death"),
  probability = c(0.9, 0.095, 0.005, 0.8, 0.2)
)
audit <- audit_rewards(ward, gamma = 0.9)
summary(audit, gamma = 1)
as.data.frame(audit, table = "actions")
}
