//! What to fit: a trial's decisions, their rewards and their models, all by column name.

pub(crate) mod patients;

use serde::Serialize;

/// The analysis of one trial.
#[derive(Debug, Clone, PartialEq)]
pub struct Plan {
    /// The two outcomes. More is better in both, and δ is the weight of the second.
    pub outcomes: [Endpoint; 2],
    /// The decisions, in order.
    pub stages: Vec<Decision>,
    /// Columns of numbers that are codes. A column of labels, or an action, is a factor already.
    pub factors: Vec<String>,
    /// What it means when a patient's rows stop early.
    pub early_end: Option<EarlyEnd>,
    /// A column that says `finished` or `dropout` per patient, and overrides `early_end`.
    pub early_end_column: Option<String>,
    /// What to do about dropouts and empty cells.
    pub missing: Option<Missing>,
    /// The columns that predict who is observed, beside the actions. Default: the history.
    pub weight_on: Option<Vec<String>>,
}

impl Plan {
    /// A plan that refuses early ends and empty cells.
    pub fn new(outcomes: [&str; 2], stages: Vec<Decision>) -> Self {
        Self {
            outcomes: outcomes.map(|name| Endpoint {
                name: name.to_owned(),
                unit: None,
            }),
            stages,
            factors: Vec::new(),
            early_end: None,
            early_end_column: None,
            missing: None,
            weight_on: None,
        }
    }

    /// Whether `stage` reads a column of numbers as labels.
    pub(crate) fn is_coded(&self, stage: usize, column: &str) -> bool {
        matches!(&self.stages[stage].model, QModel::Discrete(state) if state == column)
            || self.factors.iter().any(|factor| factor == column)
            || self.stages.iter().any(|decision| decision.action == column)
    }
}

/// One of the two things that patients want more of.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Endpoint {
    /// Its name in results.
    pub name: String,
    /// What it is counted in, such as `weeks`.
    pub unit: Option<String>,
}

/// What it means when a patient's rows stop before the last stage.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum EarlyEnd {
    /// There is no further reward.
    Finished,
    /// The future is unknown.
    Dropout,
}

impl std::str::FromStr for EarlyEnd {
    type Err = &'static str;

    fn from_str(word: &str) -> Result<Self, Self::Err> {
        match word.to_lowercase().as_str() {
            "finished" => Ok(Self::Finished),
            "dropout" => Ok(Self::Dropout),
            _ => Err("expected `finished` or `dropout`"),
        }
    }
}

/// What to do about patients who drop out or have an empty cell.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Missing {
    /// Leave them out of every stage.
    Drop,
    /// Leave them out, and weight the rest by their inverse chance of being observed.
    Weight,
}

impl std::str::FromStr for Missing {
    type Err = &'static str;

    fn from_str(word: &str) -> Result<Self, Self::Err> {
        match word.to_lowercase().as_str() {
            "drop" => Ok(Self::Drop),
            "weight" => Ok(Self::Weight),
            _ => Err("expected `drop` or `weight`"),
        }
    }
}

/// One stage of a trial.
#[derive(Debug, Clone, PartialEq)]
pub struct Decision {
    /// The column that holds the arm received.
    pub action: String,
    /// How Q depends on the patient.
    pub model: QModel,
    /// What this stage adds to each outcome.
    pub rewards: [RewardColumn; 2],
    /// Who faces the decision.
    pub when: Condition,
    /// The rewards of those who do not. They go on to the next stage that they face.
    pub otherwise: Option<[RewardColumn; 2]>,
    /// Rules that close arms. A patient is held to every rule that applies to them.
    pub open: Vec<OpenRule>,
    /// A column with the randomisation chance of the arm received. Default: the arms' shares.
    pub chance: Option<String>,
}

impl Decision {
    /// A decision that everybody faces, with every arm open.
    pub fn new(action: &str, model: QModel, rewards: [&str; 2]) -> Self {
        Self {
            action: action.to_owned(),
            model,
            rewards: rewards.map(RewardColumn::from),
            when: Condition::default(),
            otherwise: None,
            open: Vec::new(),
            chance: None,
        }
    }
}

/// How one stage's Q depends on the patient.
#[derive(Debug, Clone, PartialEq)]
pub enum QModel {
    /// Least squares. Each arm has its own intercept.
    Regression {
        /// Effects that are the same in every arm, unless `contrast` has them too.
        main: Vec<Term>,
        /// Effects that each arm has its own coefficients for.
        contrast: Vec<Term>,
    },
    /// A sample average for each arm and each value of this column.
    Discrete(String),
}

impl QModel {
    /// A separate regression in each arm, on terms such as `age` or `age:sex`.
    pub fn per_arm(terms: &[&str]) -> Self {
        Self::shared(&[], terms)
    }

    /// One regression, with `main` effects that the arms share and a `contrast` part.
    pub fn shared(main: &[&str], contrast: &[&str]) -> Self {
        let terms = |names: &[&str]| names.iter().copied().map(Term::from).collect();
        Self::Regression {
            main: terms(main),
            contrast: terms(contrast),
        }
    }

    /// The distinct columns that the model reads.
    pub fn columns(&self) -> Vec<&str> {
        match self {
            Self::Discrete(state) => vec![state],
            Self::Regression { main, contrast } => {
                distinct(main.iter().chain(contrast).flat_map(|term| &term.0))
            }
        }
    }
}

/// The product of some columns, most often of one.
#[derive(Debug, Clone, PartialEq)]
pub struct Term(pub Vec<String>);

impl From<&str> for Term {
    /// Reads `age` or `age:sex`.
    fn from(text: &str) -> Self {
        Self(text.split(':').map(|name| name.trim().to_owned()).collect())
    }
}

/// Where one stage's share of an outcome comes from.
#[derive(Debug, Clone, PartialEq)]
pub enum RewardColumn {
    /// The stage adds nothing.
    Zero,
    /// A column in which more is better.
    Column(String),
    /// A column in which less is better.
    Negated(String),
}

impl RewardColumn {
    /// The column that is read, if any.
    pub fn column(&self) -> Option<&str> {
        match self {
            Self::Zero => None,
            Self::Column(name) | Self::Negated(name) => Some(name),
        }
    }
}

impl From<&str> for RewardColumn {
    /// Reads `0`, `column` or `-column`.
    fn from(text: &str) -> Self {
        let text = text.trim();
        match text.strip_prefix(['-', '−']) {
            Some(name) => Self::Negated(name.trim_start().to_owned()),
            None if text == "0" => Self::Zero,
            None => Self::Column(text.to_owned()),
        }
    }
}

/// Tests that must all pass. With none, the condition holds for everybody.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Condition(pub Vec<OneOf>);

/// The test that a column has one of some values.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct OneOf {
    /// The column.
    pub column: String,
    /// The labels that pass. A number is written in its shortest form, such as `0`.
    pub values: Vec<String>,
}

impl std::fmt::Display for Condition {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let describe = |test: &OneOf| format!("{} is {}", test.column, test.values.join(" or "));
        f.write_str(
            &self
                .0
                .iter()
                .map(describe)
                .collect::<Vec<_>>()
                .join(" and "),
        )
    }
}

/// The only arms that some patients may be given.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct OpenRule {
    /// Who the rule applies to.
    pub when: Condition,
    /// Their arms.
    pub arms: Vec<String>,
}

/// The names, each once, in order of first appearance.
pub(crate) fn distinct<'a>(names: impl IntoIterator<Item = &'a String>) -> Vec<&'a str> {
    let mut seen = std::collections::HashSet::new();
    let names = names.into_iter().map(String::as_str);
    names.filter(|name| seen.insert(*name)).collect()
}
