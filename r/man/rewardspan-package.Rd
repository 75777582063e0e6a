\name{rewardspan-package}
\alias{rewardspan-package}
\alias{rewardspan}
\title{Exact answers for every reward choice}
\description{
  \code{\link{fit_tradeoffs}} fits a trial for every trade-off between two outcomes.
  \code{\link{audit_rewards}} and \code{\link{sweep_rewards}} find where the choice of reward
  changes the optimal policy of a model or a patient log. \code{vignette("rewardspan")} goes from a
  trial to a table and a figure.
}
\section{Data frames}{
  A factor keeps its levels and their order, so the first is the reference. An ordered factor is
  treated as any other. Value labels from \pkg{haven} make a factor, but a reward uses their codes.
  Every kind of \code{NA} is missing, and so are the values that SPSS declares missing. A path may
  stand wherever a data frame does.
}
\section{Results}{
  A result is a list with the fields of the command's JSON. Like a result of \code{\link{lm}}, it
  keeps its data, so a file from \code{\link{saveRDS}} holds the patients' rows. A file from
  \code{\link{save_model}} holds none. A result that was read from a path reads it again for
  another trade-off or a report, and refuses if the file has changed.
}
\section{Conditions}{
  Bad input raises an error of class \code{rewardspan_input_error}, which names the place, the cause
  and the way out. A file that cannot be written raises \code{rewardspan_file_error}. Both inherit
  from \code{rewardspan_error}. A long call stops on an interrupt.
}
\examples{
# A made-up ward. Rest saves more patients, and an operation ends the stay sooner.
ward <- data.frame(
  state = "ill",
  action = c("rest", "rest", "rest", "operate", "operate"),
  next_state = c("ill", "survival", "death", "survival", "death"),
  probability = c(0.9, 0.095, 0.005, 0.8, 0.2)
)
coef(audit_rewards(ward, gamma = 0.9))
tryCatch(audit_rewards(ward, gamma = 2), rewardspan_input_error = conditionMessage)
}
\keyword{package}
