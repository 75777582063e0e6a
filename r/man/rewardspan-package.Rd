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
  A trial's columns mean what they mean to \code{\link{lm}} and \code{survfit}.
  \itemize{
    \item A factor keeps its levels and their order, so the first is the reference. An ordered factor
      is treated as any other. Text is a factor, with its levels in the order of the locale.
    \item A logical is 1 and 0. In \code{x:smoker} without \code{x}, it is a factor.
    \item A \code{difftime} counts in its own units, and \code{until} may be one. In a term, a
      \code{Date} counts the days since 1970, and a \code{POSIXct} the seconds. A model from
      \code{\link{load_model}} does not know these units, so give it plain numbers.
    \item An \code{integer64} is its number, whether or not \pkg{bit64} is loaded.
    \item A value that has a label from \pkg{haven} answers to its label and to its code. As a reward
      or a feature, yes and no are 1 and 0, however they are coded.
    \item Every kind of \code{NA} is missing, and so are the values that SPSS declares missing.
  }
  A path may stand wherever a data frame does.
}
\section{Results}{
  A result is a list with the fields of the command's JSON. Like a result of \code{\link{lm}}, it
  keeps its data, so a file from \code{\link{saveRDS}} holds the whole data frame. A file from
  \code{\link{save_model}} holds none. A result that was read from a path reads it again for
  another trade-off or a report, and refuses if the file has changed.
}
\section{Conditions}{
  Bad input raises an error of class \code{rewardspan_input_error}, which names the place, the cause
  and the way out. Its field \code{remedies} has a list of arguments for each set that the message
  names, with \code{NULL} for one that is named without a value. A file that cannot be written raises
  \code{rewardspan_file_error}. Both inherit from \code{rewardspan_error}.
  A long call stops on an interrupt.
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
