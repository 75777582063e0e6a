//! Held-out gains on logs in which every cause of treatment is a feature.

mod corners;
mod placebo_doses;
mod tables;

use std::num::NonZeroUsize;

use anyhow::Result;
use envs::Icu;
use episode_logs::{CLINICIANS, Validation};

use self::placebo_doses::placebo_doses;
use self::tables::{LONGEST_STAY, Setting, Ward};
use super::log_study::audited::Setup;
use super::log_study::features::{Stays, read_eicu, stays};
use super::log_study::reference_data;
use super::study::{Answer, Answers, Figure, Limit, Protocol, Study, simulate};

pub const STUDIES: &[Protocol] = &[
    Protocol {
        name: "confounded-placebos",
        title: "The gain of mixed in points, where a placebo is given to the sick",
        run: placebos,
    },
    Protocol {
        name: "eicu-placebo",
        title: "The gain of mixed in points, with 25 placebo actions on eICU's stays or, if quick, simulated ones",
        run: placebo_on_real_stays,
    },
    Protocol {
        name: "confounded-drugs",
        title: "The gain of mixed in points, where a drug that helps is given to the sick",
        run: drugs,
    },
    Protocol {
        name: "cut-and-confounded",
        title: "The gain of mixed in points, with censored stays or within a horizon",
        run: cut_short,
    },
    Protocol {
        name: "corner-totals",
        title: "Held-out totals at the corners of a sweep",
        run: corners::run,
    },
];

const DESIGN: &str = "mixed";
const BIAS: Limit = Limit::within(0.5);
const FALSE_CLAIMS: Limit = Limit::at_most(0.05);
const COVERAGE: Limit = Limit::at_least(0.9);
/// The new stays on which each of a table's 25 policies is followed, to find its true gain.
const NEW_STAYS: usize = 1000;

/// What one table showed.
struct Run {
    gain: Answer,
    by_states_alone: Answer,
    /// Whether any design's gain is claimed.
    claims: bool,
}

impl Run {
    fn new(found: &Validation, truth: f64) -> Self {
        let gains = || {
            found
                .held_out
                .differences
                .iter()
                .filter(|gain| gain.policies[1] == CLINICIANS)
        };
        let gain = gains()
            .find(|gain| gain.policies[0] == DESIGN)
            .map(|gain| &gain.estimate);
        let adjusted = found
            .held_out
            .adjustments
            .iter()
            .find(|found| found.policy == DESIGN);
        let [gain, by_states_alone] = [gain, adjusted.map(|found| &found.before)].map(|found| {
            found
                .map_or(Answer::point(None, truth), |found| {
                    Answer::new(found, truth)
                })
                .in_points()
        });
        Self {
            gain,
            by_states_alone,
            claims: gains().any(|gain| gain.estimate.low > Some(0.0)),
        }
    }
}

/// Some tables of one kind.
#[derive(Clone, Copy)]
struct Case {
    name: &'static str,
    setting: Setting,
    /// At the full size, and at the quick one.
    stays: [usize; 2],
    steps: usize,
    horizon: Option<NonZeroUsize>,
}

impl Case {
    fn new(name: &'static str, setting: Setting, stays: [usize; 2]) -> Self {
        Self {
            name,
            setting,
            stays,
            steps: LONGEST_STAY,
            horizon: None,
        }
    }

    fn ward(name: &'static str, ward: Ward, stays: usize) -> Self {
        Self::new(name, Setting::Ward(ward), [stays, 400])
    }

    fn run(self, study: &mut Study) -> Result<(Answers, Vec<bool>)> {
        let [full, quick] = self.stays;
        let (tables, stays, new_stays) = study.size((40, full, NEW_STAYS), (5, quick, 40));
        let generate = |seed| self.setting.table(stays, self.steps, seed);
        let runs = simulate(1..=tables, generate, |cohort, seed| {
            let setup = Setup {
                seed,
                horizon: self.horizon,
                ..Setup::at(0.99)
            };
            let found = setup.audit_cohort(&cohort)?.found;
            let truth = match self.setting.is_placebo() {
                true => 0.0,
                false => self.setting.true_gain(&found, DESIGN, new_stays, seed)?,
            };
            Ok(Run::new(&found, truth))
        })?;
        Ok(describe(study, self.name, &runs))
    }
}

/// Shows some runs. Returns their gains, and whether each claims one.
fn describe(study: &mut Study, case: &str, runs: &[Run]) -> (Answers, Vec<bool>) {
    let gains = Answers::from_iter(runs.iter().map(|run| run.gain));
    study.describe(case, &gains);
    study.describe(
        "· by states alone",
        &runs.iter().map(|run| run.by_states_alone).collect(),
    );
    (gains, runs.iter().map(|run| run.claims).collect())
}

fn require_no_gain(study: &mut Study, cases: &[Case]) -> Result<()> {
    let mut all = Vec::new();
    for case in cases {
        let (gains, claims) = case.run(study)?;
        study.require(case.name, gains.mean_error(), BIAS);
        study.require(case.name, gains.coverage(), COVERAGE);
        all.extend(claims);
    }
    study.require(
        "all placebos",
        Figure::share("any gain claimed", all),
        FALSE_CLAIMS,
    );
    Ok(())
}

fn placebos(study: &mut Study) -> Result<()> {
    let cases = [
        Case::new("hospitals", Setting::Hospitals, [10_000, 400]),
        Case::ward("placebo", Ward::PLACEBO, 2000),
        Case::ward("U-shaped", Ward::U_SHAPED, 2000),
        Case::ward("masked", Ward::MASKED, 2000),
    ];
    require_no_gain(study, &cases)
}

fn drugs(study: &mut Study) -> Result<()> {
    let one_decision = Case::new("one decision", Setting::OneDecision, [20_000, 1000]);
    for (case, power) in [
        (one_decision, None),
        (Case::ward("helpful", Ward::HELPFUL, 3000), Some(0.5)),
    ] {
        let (gains, _) = case.run(study)?;
        study.require(case.name, gains.coverage(), COVERAGE);
        let truths = Figure::mean("true gain", gains.0.iter().map(|gain| gain.truth));
        study.require(case.name, truths, Limit::clearly_above(0.0));
        // The quick tables are too small to show a gain.
        match power.filter(|_| !study.is_quick()) {
            Some(power) => study.require(case.name, gains.claims(), Limit::at_least(power)),
            None => study.note(case.name, gains.claims()),
        }
    }
    Ok(())
}

fn cut_short(study: &mut Study) -> Result<()> {
    let placebos = [
        Case {
            steps: 12,
            ..Case::ward("masked, cut at 12", Ward::MASKED, 2000)
        },
        Case {
            horizon: NonZeroUsize::new(10),
            ..Case::ward("placebo, within 10", Ward::PLACEBO, 2000)
        },
    ];
    require_no_gain(study, &placebos)?;
    let helpful = Case {
        steps: 12,
        ..Case::ward("helpful, cut at 12", Ward::HELPFUL, 3000)
    };
    let (gains, _) = helpful.run(study)?;
    study.require(helpful.name, gains.coverage(), COVERAGE);
    Ok(())
}

fn placebo_on_real_stays(study: &mut Study) -> Result<()> {
    // Each feature has 1 if it is worse when high, and −1 if when low.
    let (table, danger) = if study.is_quick() {
        (
            stays(&Icu::new()?.draw(500, 1)?)?,
            &[-1.0, 1.0, 1.0, -1.0][..],
        )
    } else if let Some(folder) = reference_data("eicu-demo") {
        (
            read_eicu(&folder)?,
            &[-1.0, -1.0, 1.0, -1.0, 1.0, 1.0, 1.0][..],
        )
    } else {
        return Ok(());
    };
    let known = table.clone().cohort(None)?;
    let generate = |seed| {
        let doses = placebo_doses(&table.log, known.features(), danger, seed);
        Stays {
            doses,
            ..table.clone()
        }
        .cohort(None)
    };
    let runs = simulate(1..=study.size(40, 5), generate, |cohort, seed| {
        let audited = Setup {
            seed,
            ..Setup::at(0.99)
        }
        .audit_cohort(&cohort)?;
        Ok(Run::new(&audited.found, 0.0))
    })?;
    let case = "25 placebo actions";
    let (gains, claims) = describe(study, case, &runs);
    study.require(case, gains.mean_error(), BIAS);
    study.require(
        case,
        Figure::share("any gain claimed", claims),
        FALSE_CLAIMS,
    );
    Ok(())
}
