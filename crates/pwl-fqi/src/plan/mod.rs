//! What to fit: a trial's decisions, their rewards and their models, all by column name.

mod follow_up;
pub(crate) mod patients;
mod term;

use serde::Serialize;

pub use self::follow_up::{Event, FollowUp};
pub use self::term::{Function, Term, Variable, split_outside_brackets};
use crate::Error;

/// The analysis of one trial.
#[derive(Debug, Clone, PartialEq)]
pub struct Plan {
    /// The outcomes that count, and then those that are only reported. More is better in each. δ is
    /// the weight of the second.
    pub outcomes: Vec<Endpoint>,
    /// What a unit of an outcome after the second is worth in units of the first, by its name or that
    /// of one of its columns. Default: 0.
    pub worths: Vec<(String, f64)>,
    /// Limits on all the outcomes that count but one. They choose the policy that is best in that one.
    pub limits: Vec<crate::Limit>,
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
    /// Keep the patients who lack a baseline feature, with a fill that ignores their arm.
    pub fill_features: bool,
    /// The columns that predict who is observed, beside the actions. Default: the history, and for
    /// censoring the first propensity's terms with each feature that clearly predicts it.
    pub weight_on: Option<Vec<String>>,
    /// The arms are known to have been randomised, so that their balance is not checked.
    pub randomised: bool,
    /// A column whose values are clusters: patients who share one are not independent.
    pub cluster: Option<String>,
    /// The patients are known to have been assigned singly, though some column looks like a cluster.
    pub independent: bool,
    /// Reward columns that are paid once, at a patient's last row, whichever stages name them.
    pub final_rewards: Vec<String>,
    /// Reward columns that are paid at every stage that names them, even if they never change.
    pub recurring_rewards: Vec<String>,
    /// Times to an event, which define further rewards.
    pub follow_ups: Vec<FollowUp>,
    /// Bounded rewards that the last stage fits by a logistic regression, even where least squares
    /// would keep within their bounds.
    pub logistic: Vec<String>,
    /// Bounded rewards that it fits by least squares, even where that breaks their bounds.
    pub linear: Vec<String>,
    /// Who died, and what the outcomes that death leaves undefined count for them.
    pub death: Option<Death>,
    /// What readers call an outcome, by its name or that of one of its columns, or anything else
    /// that a [`Glossary`](crate::Glossary) can name.
    pub labels: Vec<(String, String)>,
    /// The unit of an outcome, a feature or the time of follow-up, in the singular and the plural.
    pub units: Vec<(String, [String; 2])>,
    /// Treatment rules whose values are to be estimated.
    pub rules: Vec<TreatmentRule>,
}

impl Plan {
    /// A plan that refuses early ends and empty cells.
    pub fn new(outcomes: impl IntoIterator<Item: AsRef<str>>, stages: Vec<Decision>) -> Self {
        let counted = |name: &str| Endpoint {
            name: name.to_owned(),
            unit: None,
            counts: true,
        };
        Self {
            outcomes: Vec::from_iter(outcomes.into_iter().map(|name| counted(name.as_ref()))),
            worths: Vec::new(),
            limits: Vec::new(),
            stages,
            factors: Vec::new(),
            early_end: None,
            early_end_column: None,
            missing: None,
            fill_features: false,
            weight_on: None,
            randomised: false,
            cluster: None,
            independent: false,
            final_rewards: Vec::new(),
            recurring_rewards: Vec::new(),
            follow_ups: Vec::new(),
            logistic: Vec::new(),
            linear: Vec::new(),
            death: None,
            labels: Vec::new(),
            units: Vec::new(),
            rules: Vec::new(),
        }
    }

    /// Adds an outcome that is reported and does not count. It is this `reward` at every stage.
    pub fn also_report(&mut self, reward: &str) {
        self.outcomes.push(Endpoint {
            name: reward.to_owned(),
            unit: None,
            counts: false,
        });
        for decision in &mut self.stages {
            let lists = [&mut decision.rewards]
                .into_iter()
                .chain(&mut decision.otherwise);
            lists.for_each(|rewards| rewards.push(reward.into()));
        }
    }

    /// The same for a column that has one value for each patient, as in a wide table.
    pub fn also_report_once(&mut self, reward: &str) {
        self.final_rewards
            .extend(RewardSource::from(reward).column().map(str::to_owned));
        self.also_report(reward);
    }

    /// Gives the outcomes these units in order, unless there are none. An empty one stands for no unit.
    ///
    /// # Errors
    /// When they are fewer than the outcomes that count, or more than all.
    pub fn set_units(&mut self, units: &[String]) -> Result<(), Error> {
        if !units.is_empty() && !(self.counted()..=self.outcomes.len()).contains(&units.len()) {
            return Err(Error::UnitCount {
                found: units.len(),
                outcomes: self.counted(),
            });
        }
        for (outcome, unit) in self.outcomes.iter_mut().zip(units) {
            outcome.unit = Some(unit.trim().to_owned()).filter(|unit| !unit.is_empty());
        }
        Ok(())
    }

    /// How many outcomes count.
    pub fn counted(&self) -> usize {
        self.outcomes.iter().take_while(|it| it.counts).count()
    }

    /// Whether the arms of some stage were not randomised, so that the fit is by dynamic weighted
    /// least squares.
    pub fn is_observational(&self) -> bool {
        self.stages
            .iter()
            .any(|decision| decision.propensity.is_some())
    }

    /// Whether follow-up defines a reward of this name, which is then not read from a column.
    pub fn follow_up_defines(&self, name: &str) -> bool {
        self.follow_up_of(name).is_some()
    }

    /// The place of the follow-up that defines a reward.
    pub(crate) fn follow_up_of(&self, name: &str) -> Option<usize> {
        let defines = |follow_up: &FollowUp| follow_up.rewards().any(|reward| reward == name);
        self.follow_ups.iter().position(defines)
    }

    /// Whether a reward is paid once, and not at each stage.
    pub fn is_final(&self, name: &str) -> bool {
        self.final_rewards.iter().any(|column| column == name) || self.follow_up_defines(name)
    }

    /// What each stage adds to an outcome, for those who face it and for those who do not.
    pub fn rewards_of(&self, outcome: usize) -> impl Iterator<Item = &RewardSource> {
        let lists = self.stages.iter().flat_map(Decision::reward_lists);
        lists.filter_map(move |rewards| rewards.get(outcome))
    }

    /// Every column that some outcome reads, once for each time that it does.
    pub(crate) fn reward_columns(&self) -> impl Iterator<Item = &str> {
        let lists = self.stages.iter().flat_map(Decision::reward_lists);
        lists.flatten().filter_map(RewardSource::column)
    }

    /// Whether any reward is paid stage by stage, so that a patient who finishes early forgoes it.
    pub(crate) fn pays_by_stage(&self) -> bool {
        self.reward_columns().any(|name| !self.is_final(name))
    }

    /// The columns that a stage reads as quantities, if they hold numbers.
    pub(crate) fn measurements(&self, stage: usize) -> Vec<&str> {
        let decision = &self.stages[stage];
        let rewards = decision
            .reward_lists()
            .flatten()
            .filter_map(RewardSource::column);
        let others = (self.follow_ups.iter().map(|follow_up| &follow_up.time))
            .chain(&decision.chance)
            .chain(self.weight_on.iter().flatten());
        let all = (rewards.filter(|name| !self.follow_up_defines(name)))
            .chain(decision.columns())
            .chain(others.map(String::as_str));
        all.filter(|name| !self.is_coded(stage, name)).collect()
    }

    /// Whether `stage` reads a column of numbers as labels.
    pub(crate) fn is_coded(&self, stage: usize, column: &str) -> bool {
        matches!(&self.stages[stage].model, QModel::Discrete(state) if state == column)
            || self.factors.iter().any(|factor| factor == column)
            || self.stages.iter().any(|decision| decision.action == column)
    }
}

/// An outcome as a plan names it. The trial makes an [`Outcome`](crate::Outcome) of it.
#[derive(Debug, Clone, PartialEq)]
pub struct Endpoint {
    /// Its name in results.
    pub name: String,
    /// What it is counted in, such as `weeks`.
    pub unit: Option<String>,
    /// Whether it is part of the reward, and not only reported.
    pub counts: bool,
}

/// Who died, and what each outcome counts for them: the composite strategy of ICH E9(R1).
#[derive(Debug, Clone, PartialEq)]
pub struct Death {
    /// The test that a patient died. If its column is the follow-up's status, only deaths by the
    /// horizon count.
    pub when: OneOf,
    /// By an outcome's name, what its empty cells hold for the dead: a number, `yes` or `no`.
    pub values: Vec<(String, String)>,
}

impl Death {
    /// Adds what a front end was told, as pairs of a column and a code of death, and of an outcome
    /// and its value. Any codes take the place of those that were `known`.
    ///
    /// # Errors
    /// When the codes are of several columns, or there are values and nothing says who died.
    pub fn amend(
        known: Option<Self>,
        dead: Vec<(String, String)>,
        if_dead: Vec<(String, String)>,
    ) -> Result<Option<Self>, Error> {
        let (known, mut values) = known.map_or((None, Vec::new()), |it| (Some(it.when), it.values));
        values.extend(if_dead);
        let (mut columns, codes): (Vec<_>, Vec<_>) = dead.into_iter().unzip();
        columns.dedup();
        let when = match &columns[..] {
            [] => known,
            [column] => Some(OneOf {
                column: column.clone(),
                values: codes,
            }),
            [one, other, ..] => return Err(Error::TwoColumnsOfDeath([one.clone(), other.clone()])),
        };
        match when {
            None if !values.is_empty() => Err(Error::NobodyDead),
            when => Ok(when.map(|when| Self { when, values })),
        }
    }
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
    pub rewards: Vec<RewardSource>,
    /// Who faces the decision.
    pub when: Condition,
    /// The rewards of those who do not. They go on to the next stage that they face.
    pub otherwise: Option<Vec<RewardSource>>,
    /// Rules that close arms. A patient is held to every rule that applies to them.
    pub open: Vec<OpenRule>,
    /// Columns that close arms: a patient has only those that somebody with their values received.
    pub open_by: Vec<String>,
    /// A column with the randomisation chance of the arm received, whose inverse weights this stage's
    /// regression. Default: the arms' shares.
    pub chance: Option<String>,
    /// Where the arms were not randomised, the terms of a logistic model of the arm received.
    pub propensity: Option<Vec<Term>>,
}

impl Decision {
    /// A decision that everybody faces, with every arm open.
    pub fn new(action: &str, model: QModel, rewards: impl IntoIterator<Item: AsRef<str>>) -> Self {
        Self {
            action: action.to_owned(),
            model,
            rewards: RewardSource::list(rewards),
            when: Condition::default(),
            otherwise: None,
            open: Vec::new(),
            open_by: Vec::new(),
            chance: None,
            propensity: None,
        }
    }

    /// The distinct columns that its regressions read: those of Q, then those of the propensity.
    pub fn columns(&self) -> Vec<&str> {
        let confounders = self.propensity.iter().flatten().flat_map(Term::columns);
        distinct(
            self.model
                .columns()
                .into_iter()
                .chain(confounders.map(String::as_str)),
        )
    }

    pub(crate) fn reward_lists(&self) -> impl Iterator<Item = &Vec<RewardSource>> {
        std::iter::once(&self.rewards).chain(&self.otherwise)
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
    /// A separate regression in each arm, on terms such as `age`, `age*sex` or `ns(age,3)`.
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
            Self::Regression { main, contrast } => distinct(
                main.iter()
                    .chain(contrast)
                    .flat_map(Term::columns)
                    .map(String::as_str),
            ),
        }
    }
}

/// A way to treat that the user has worked out for each patient.
#[derive(Debug, Clone, PartialEq)]
pub struct TreatmentRule {
    /// Its name in results.
    pub name: String,
    /// The column with its arm at each stage, or one column that every stage reads. Where a cell
    /// holds none of the stage's arms, the patient gets usual care.
    pub columns: Vec<String>,
}

impl TreatmentRule {
    pub(crate) fn column(&self, stage: usize) -> &str {
        &self.columns[stage.min(self.columns.len() - 1)]
    }
}

/// Where one stage's share of an outcome comes from.
#[derive(Debug, Clone, PartialEq)]
pub enum RewardSource {
    /// The stage adds nothing.
    Zero,
    /// A column in which more is better.
    Column(String),
    /// A column in which less is better.
    Negated(String),
}

impl RewardSource {
    /// One for each outcome, from texts such as `0`, `relief` and `-pain`.
    pub fn list(texts: impl IntoIterator<Item: AsRef<str>>) -> Vec<Self> {
        Vec::from_iter(texts.into_iter().map(|text| text.as_ref().into()))
    }

    /// The column that is read, if any.
    pub fn column(&self) -> Option<&str> {
        match self {
            Self::Zero => None,
            Self::Column(name) | Self::Negated(name) => Some(name),
        }
    }

    pub(crate) fn sign(&self) -> f64 {
        if matches!(self, Self::Negated(_)) {
            -1.0
        } else {
            1.0
        }
    }
}

impl From<&str> for RewardSource {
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
pub(crate) fn distinct<'a, Name: AsRef<str> + ?Sized + 'a>(
    names: impl IntoIterator<Item = &'a Name>,
) -> Vec<&'a str> {
    let mut seen = std::collections::HashSet::new();
    names
        .into_iter()
        .map(Name::as_ref)
        .filter(|name| seen.insert(*name))
        .collect()
}
