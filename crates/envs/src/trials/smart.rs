//! A two-stage trial that randomises non-responders again, whose true Q has a closed form.

use pwl_fqi::{
    Condition, Decision, Delta, EarlyEnd, Missing, OneOf, Patients, Plan, QModel, RewardSource,
};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use super::{check_size, measure};
use crate::Error;

/// A wide table. Patients get `drug` or `therapy`, and those who do not respond then get
/// `augment` or `switch`. The outcomes are points of relief, and days sick from side effects.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Smart {
    /// The number of patients.
    pub patients: usize,
    /// The chance that a non-responder with 10 points of relief leaves before the second
    /// decision. Its log odds fall by 0.3 with each further point.
    pub dropout: f64,
    /// How the second treatments differ.
    pub later_effect: LaterEffect,
}

/// What `augment` does, compared with `switch`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LaterEffect {
    /// More relief and more sick days, so that the best arm depends on δ.
    TradeOff,
    /// Clearly better on both outcomes: the regular case for intervals.
    Clear,
    /// Nothing: every patient is at a tie.
    None,
}

/// What the outcomes depend on.
#[derive(Clone, Copy)]
struct Profile {
    age: f64,
    male: bool,
    drug: bool,
}

/// One patient's cells. `earlier` and `later` are each stage's relief and sick days.
struct Row {
    age: f64,
    sex: &'static str,
    first: &'static str,
    earlier: [f64; 2],
    responder: bool,
    second: &'static str,
    later: [f64; 2],
}

/// Expected relief and sick days.
type Means = [f64; 2];

impl Profile {
    fn first(self) -> Means {
        let (years, male) = (self.age - 45.0, f64::from(self.male));
        if self.drug {
            [12.0 - 0.04 * years + male, 14.0 + 0.06 * years]
        } else {
            [8.5 + 0.02 * years, 10.0]
        }
    }

    fn response_chance(self) -> f64 {
        if self.drug { 0.4 } else { 0.3 }
    }

    /// The second stage of a responder, or else of a patient who switches.
    fn second(self, relief: f64, responder: bool) -> Means {
        [
            4.0 + 0.5 * relief + 4.0 * f64::from(responder),
            10.0 + 0.02 * (self.age - 45.0),
        ]
    }
}

impl LaterEffect {
    fn of_augmenting(self, male: bool, after_drug: bool) -> Means {
        match self {
            Self::TradeOff => [
                3.0 + 2.0 * f64::from(male),
                2.0 + 2.0 * f64::from(after_drug),
            ],
            Self::Clear => [6.0, -4.0],
            Self::None => [0.0, 0.0],
        }
    }
}

fn worth([relief, sick_days]: Means, delta: Delta) -> f64 {
    delta.mix(relief, -sick_days)
}

impl Smart {
    /// The trial that `rewardspan generate trial --wide` writes.
    pub const TUTORIAL: Self = Self {
        patients: 600,
        dropout: 0.15,
        later_effect: LaterEffect::TradeOff,
    };
    /// The columns, in the order of a file.
    pub const COLUMNS: [&str; 9] = [
        "age",
        "sex",
        "first",
        "relief1",
        "sick_days1",
        "responder",
        "second",
        "relief2",
        "sick_days2",
    ];
    /// [`Smart::plan`] as a spec file.
    pub const SPEC: &str = include_str!("smart.toml");

    /// An analysis whose models are all correct.
    pub fn plan() -> Plan {
        let first = Decision::new(
            "first",
            QModel::per_arm(&["age", "sex"]),
            ["relief1", "-sick_days1"],
        );
        let rewards = ["relief2", "-sick_days2"];
        let second = Decision {
            when: Condition(vec![OneOf {
                column: "responder".to_owned(),
                values: vec!["0".to_owned()],
            }]),
            otherwise: Some(RewardSource::list(rewards)),
            ..Decision::new(
                "second",
                QModel::shared(&["age", "relief1"], &["sex", "first"]),
                rewards,
            )
        };
        let mut plan = Plan::new(["relief", "comfort"], vec![first, second]);
        for (outcome, unit) in plan.outcomes.iter_mut().zip(["points", "days"]) {
            outcome.unit = Some(unit.to_owned());
        }
        Plan {
            early_end: Some(EarlyEnd::Dropout),
            missing: Some(Missing::Weight),
            ..plan
        }
    }

    /// The true first-stage Q of `drug` and of `therapy`.
    pub fn true_q(&self, age: f64, male: bool, delta: Delta) -> [f64; 2] {
        [true, false].map(|drug| {
            let profile = Profile { age, male, drug };
            let later = |responder| worth(profile.second(profile.first()[0], responder), delta);
            let best_gain = self.true_gain(male, drug, delta).max(0.0);
            let response = profile.response_chance();
            worth(profile.first(), delta)
                + response * later(true)
                + (1.0 - response) * (later(false) + best_gain)
        })
    }

    /// The true second-stage Q of `augment` minus that of `switch`.
    pub fn true_gain(&self, male: bool, after_drug: bool, delta: Delta) -> f64 {
        worth(self.later_effect.of_augmenting(male, after_drug), delta)
    }

    /// Draws the patients.
    ///
    /// # Errors
    /// When a setting is out of its range.
    pub fn generate(&self, seed: u64) -> Result<Patients, Error> {
        Error::unless_chance("chance of dropout", self.dropout)?;
        check_size(self.patients, 3.0 * Self::COLUMNS.len() as f64)?;
        let draws = &mut Pcg64::seed_from_u64(seed);
        let rows: Vec<Row> = (0..self.patients).map(|_| self.patient(draws)).collect();
        let words = |cell: fn(&Row) -> &'static str| rows.iter().map(cell).collect::<Vec<_>>();
        let numbers = |cell: fn(&Row) -> f64| rows.iter().map(cell).collect::<Vec<_>>();
        Ok(Patients::numbered(self.patients)
            .with("age", numbers(|row| row.age))
            .with("sex", words(|row| row.sex))
            .with("first", words(|row| row.first))
            .with("relief1", numbers(|row| row.earlier[0]))
            .with("sick_days1", numbers(|row| row.earlier[1]))
            .with("responder", numbers(|row| row.responder.into()))
            .with("second", words(|row| row.second))
            .with("relief2", numbers(|row| row.later[0]))
            .with("sick_days2", numbers(|row| row.later[1])))
    }

    fn patient(&self, draws: &mut Pcg64) -> Row {
        let observe = |draws: &mut Pcg64, means: Means| {
            [
                measure(draws, means[0], 4.0, 1),
                measure(draws, means[1], 1.5, 0),
            ]
        };
        let profile = Profile {
            age: draws.random_range(20..=70).into(),
            male: draws.random(),
            drug: draws.random(),
        };
        let [relief, sick_days] = observe(draws, profile.first());
        let responder = draws.random_bool(profile.response_chance());
        let augment = !responder && draws.random();
        let (base, gain) = (
            profile.second(relief, responder),
            self.later_effect.of_augmenting(profile.male, profile.drug),
        );
        let later = observe(
            draws,
            [0, 1].map(|k| base[k] + f64::from(augment) * gain[k]),
        );
        let odds = self.dropout * (0.3 * (10.0 - relief)).exp();
        let leaves = draws.random::<f64>() < odds / (odds + 1.0 - self.dropout);
        let (second, later) = match (responder, leaves) {
            (true, _) => ("", later),
            (false, true) => ("", [f64::NAN; 2]),
            (false, false) => (if augment { "augment" } else { "switch" }, later),
        };
        Row {
            age: profile.age,
            sex: if profile.male { "M" } else { "F" },
            first: if profile.drug { "drug" } else { "therapy" },
            earlier: [relief, sick_days],
            responder,
            second,
            later,
        }
    }
}
