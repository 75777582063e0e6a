\name{rewardspan_options}
\alias{rewardspan_options}
\encoding{UTF-8}
\title{The further arguments of each function}
\description{
  Each flag of the command is an argument, with \code{_} for \code{-}. One that takes several values
  takes a vector. One that takes names, such as \code{design} or \code{event}, takes a named list.
  One that takes terms takes a formula, or a list of them by stage.
}
\section{Of fit_tradeoffs}{\Sexpr[results=rd,stage=render]{rewardspan:::options_rd("fit")}}
\section{Of predict, for a model}{\Sexpr[results=rd,stage=render]{rewardspan:::options_rd("advise")}}
\section{Of write_aid}{\Sexpr[results=rd,stage=render]{rewardspan:::options_rd("aid")}}
\section{Of audit_rewards}{\Sexpr[results=rd,stage=render]{rewardspan:::options_rd("audit")}}
\section{Of sweep_rewards}{\Sexpr[results=rd,stage=render]{rewardspan:::options_rd("sweep")}}
\section{Of estimate_mdp}{\Sexpr[results=rd,stage=render]{rewardspan:::options_rd("estimate")}}
\section{Of simulate_log}{\Sexpr[results=rd,stage=render]{rewardspan:::options_rd("simulate")}}
\examples{
# A made-up ward. Rest saves more patients, and an operation ends the stay sooner.
ward <- data.frame(
  state = "ill",
  action = c("rest", "rest", "rest", "operate", "operate"),
  next_state = c("ill", "survival", "death", "survival", "death"),
  probability = c(0.9, 0.095, 0.005, 0.8, 0.2)
)
coef(audit_rewards(ward, gamma = 0.9, design = list(cautious = c(1, -5)), step_reward = -0.01))
}
