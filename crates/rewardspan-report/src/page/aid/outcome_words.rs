//! An outcome in the words that a patient reads. Its kind, direction and period decide them all.

use pwl_fqi::{Direction, FittedModel, Kind, Outcome, Period, Role};
use serde::Serialize;

use super::labels::AidLabels;
use crate::wording::{Measure, harmless, significant, unit_of_time};

/// One outcome in each of the forms that a sentence or a table needs.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct OutcomeWords {
    /// `relief`, or `the risk of stroke`.
    pub name: String,
    /// One unit: `one point of relief`, or `1 in 100`.
    pub one: String,
    /// What follows any other number: `points of relief`, or `in 100`.
    pub many: String,
    /// What makes an amount a change for the better: `lowering the risk of stroke by `.
    pub gain: String,
    /// What makes it a price: `give up `.
    pub loss: String,
    /// The title of its expected values.
    #[serde(skip)]
    pub heading: String,
    /// The time that it covers, such as `within 48 months`, where the model knows.
    #[serde(skip)]
    pub period: Option<String>,
    /// What its values are multiplied by, wherever the page shows or asks for one.
    pub per: f64,
    pub sign: f64,
    pub bounds: Option<[f64; 2]>,
    #[serde(flatten)]
    pub role: Role,
}

impl OutcomeWords {
    pub fn new(model: &FittedModel, outcome: &Outcome, labels: &AidLabels) -> Self {
        let (measured, is_harm) = (
            labels.outcome(outcome),
            outcome.direction == Direction::Lower,
        );
        let mut words = Self {
            name: measured.clone(),
            one: "1 in 100".to_owned(),
            many: "in 100".to_owned(),
            gain: if is_harm { "avoiding " } else { "" }.to_owned(),
            loss: if is_harm { "take on " } else { "give up " }.to_owned(),
            heading: String::new(),
            period: period(model, outcome, labels),
            per: 1.0,
            sign: outcome.direction.sign(),
            bounds: outcome.bounds,
            role: outcome.role,
        };
        if outcome.kind == Kind::YesOrNo {
            let (noun, better, worse) = match is_harm {
                true => ("risk", "lowering", "rise"),
                false => ("chance", "raising", "fall"),
            };
            words.heading = format!("{noun} of {measured}");
            words.name = format!("the {}", words.heading);
            words.gain = format!("{better} {} by ", words.name);
            words.loss = format!("let {} {worse} by ", words.name);
            words.per = 100.0;
            return words;
        }
        let unit = unit_of(model, outcome, labels);
        let measure = Measure {
            name: &measured,
            unit: unit.as_ref().map(|unit| unit.many.as_str()),
        };
        words.one = match unit.as_ref().and_then(|unit| unit.one.as_ref()) {
            Some(one) => format!("one {one} of {measured}"),
            None => measure.one(),
        };
        (words.many, words.heading) = (measure.many(), measure.to_string());
        words
    }

    /// So much of it: `2.5 points of relief`.
    pub fn amount(&self, number: &str) -> String {
        match number {
            "1" => self.one.clone(),
            _ => format!("{number} {}", self.many),
        }
    }

    /// Its name with the time that it covers.
    pub fn in_full(&self) -> String {
        match &self.period {
            Some(period) => format!("{} {period}", self.name),
            None => self.name.clone(),
        }
    }

    /// What follows the title of its expected values.
    pub fn reading(&self) -> String {
        let better = if self.sign < 0.0 { "lower" } else { "higher" };
        let period = self.period.iter().map(|period| format!("{period}; "));
        let role = match self.role.counts() {
            true => "",
            false => "; not counted in the advice",
        };
        format!("{}{better} is better{role}", String::from_iter(period))
    }
}

/// A unit's plural, and its singular if somebody gave it.
pub(super) struct Unit {
    one: Option<String>,
    pub many: String,
}

impl Unit {
    fn given(name: &str, labels: &AidLabels) -> Option<Self> {
        let [one, many] = labels.unit(name)?;
        let one = Some(one);
        Some(Self { one, many })
    }

    fn of_outcome(outcome: &Outcome, labels: &AidLabels) -> Option<Self> {
        let fitted = || Some(Self::plural(outcome.unit.as_deref()?));
        let mut names = AidLabels::outcome_names(outcome).into_iter();
        let given = names.find_map(|name| Self::given(name, labels));
        given.or_else(fitted)
    }

    /// The one that all times of follow-up share. It is that of one of their columns, or of an
    /// outcome that is a time, or else a column's name.
    pub fn of_time(model: &FittedModel, labels: &AidLabels) -> Option<Self> {
        let columns = || model.outcomes().iter().filter_map(time_column);
        let mut times = model.outcomes().iter().filter(|it| it.kind == Kind::Time);
        (columns().find_map(|column| Self::given(column, labels)))
            .or_else(|| times.find_map(|outcome| Self::of_outcome(outcome, labels)))
            .or_else(|| columns().find_map(unit_of_time).map(Self::plural))
    }

    fn plural(many: &str) -> Self {
        let many = harmless(many).into_owned();
        Self { one: None, many }
    }
}

/// The column of times in whose unit an outcome's horizon is.
pub(super) fn time_column(outcome: &Outcome) -> Option<&str> {
    match &outcome.period {
        Period::Horizon { time, .. } => Some(time),
        Period::EachStage | Period::Final => None,
    }
}

fn unit_of(model: &FittedModel, outcome: &Outcome, labels: &AidLabels) -> Option<Unit> {
    let of_time = || Unit::of_time(model, labels).filter(|_| outcome.kind == Kind::Time);
    // The fit's own unit may be only the plural of the time's.
    let with_singular = |own: Unit| match of_time() {
        Some(time) if own.one.is_none() && time.many == own.many => time,
        _ => own,
    };
    (Unit::of_outcome(outcome, labels).map(with_singular)).or_else(of_time)
}

fn period(model: &FittedModel, outcome: &Outcome, labels: &AidLabels) -> Option<String> {
    let has_stages = model.stages().len() > 1;
    let (time, until) = match &outcome.period {
        Period::Horizon { time, until, .. } => (time, significant(*until, 6)),
        Period::EachStage => return has_stages.then(|| "from this decision on".to_owned()),
        Period::Final => return has_stages.then(|| "at the end of the study".to_owned()),
    };
    let Some(Unit { one, many }) = Unit::of_time(model, labels) else {
        return Some(format!("until {} reaches {until}", labels.of(time)));
    };
    let unit = match until == "1" {
        true => one.unwrap_or_else(|| many.trim_end_matches('s').to_owned()),
        false => many,
    };
    let start = if has_stages {
        " of the first decision"
    } else {
        ""
    };
    Some(format!("within {until} {unit}{start}"))
}
