\name{write_report}
\alias{write_report}
\alias{write_aid}
\alias{save_model}
\alias{load_model}
\alias{print.rewardspan_model}
\title{Reports, decision aids and stored models}
\description{
  \code{write_report} writes a result as one page that works offline. \code{write_aid} writes a page
  on which to type a patient's features and see the advice. It lists the names that a patient would
  see as the table has them. \code{save_model} stores a trial's model or a log's policy, without any
  patient's row, in the file that the command and Python read too.
  It warns if some group of patients is so small that the file should not be shared.
}
\usage{
write_report(x, file)
write_aid(x, file, ...)
save_model(x, file)
load_model(file)
}
\arguments{
  \item{x}{A fit. A report may also be of an audit or a sweep, and an aid of a loaded model. The
    audit or the sweep of a log has a policy to save.}
  \item{file}{A path.}
  \item{\dots}{The aid's title and labels, as in \link{rewardspan_options}.}
}
\value{\code{load_model} gives a \code{rewardspan_model}, for \code{predict}. The others return \code{x} invisibly.}
\examples{
# A simulated trial. The drug relieves pain, above all in the old, and costs sleep.
set.seed(1)
trial <- data.frame(age = runif(300, 30, 80), arm = gl(2, 150, labels = c("placebo", "drug")))
treated <- trial$arm == "drug"
trial$pain <- 6 - treated * trial$age / 25 + rnorm(300)
trial$sleep <- 7 - treated + rnorm(300)
model <- fit_tradeoffs(trial, c("-pain", "sleep"), action = "arm", formula = ~age)
write_report(model, tempfile(fileext = ".html"))
write_aid(model, tempfile(fileext = ".html"))
file <- tempfile(fileext = ".model")
save_model(model, file)
predict(load_model(file), data.frame(age = 60))
}
