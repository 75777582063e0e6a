//! Audits beside the truth, and the limits that every kind of log is held to.

use anyhow::Result;
use episode_logs::{CLINICIANS, HeldOutPolicy, Log};

use super::audited::Audited;
use crate::bench::study::{Answer, Answers, Figure, Limit, Study, mean};
use crate::bench::true_model::TrueModel;

/// The usual designs, in the audit's order.
pub const DESIGNS: [&str; 3] = ["survival", "death", "mixed"];

pub const COVERAGE: Limit = Limit::at_least(0.9);
/// The gain's mean standard error over the spread of its errors.
pub const WIDTH: Limit = Limit::at_most(1.6);

/// What one log showed, in points.
pub struct Run {
    pub designs: Vec<DesignRun>,
    pub clinicians: Answer,
    pub fails_the_markov_test: bool,
    pub has_trap: bool,
}

/// One design's survival by each estimator, and its gain over the clinicians.
pub struct DesignRun {
    pub in_sample: Answer,
    pub held_out: Answer,
    fitted_q: Answer,
    importance_sampling: Answer,
    gain: Answer,
}

impl Run {
    /// A design's true survival is the mean over its folds' policies.
    pub fn against(audited: &Audited, log: &Log, truth: &TrueModel) -> Result<Self> {
        let of_design = |design: &HeldOutPolicy| {
            let of_fold = |actions: &Vec<Option<u32>>| {
                let choices = log.states().iter().zip(actions);
                let choices = choices.filter_map(|(state, action)| {
                    Some((state, &log.actions()[(*action)? as usize]))
                });
                truth.survival(choices, design.survival.within)
            };
            let folds = design.fold_policies.iter().map(of_fold);
            Ok(mean(folds.collect::<Result<Vec<_>>>()?))
        };
        let designs = audited.found.held_out.designs.iter().map(of_design);
        Self::new(audited, &designs.collect::<Result<Vec<_>>>()?, |within| {
            truth.survival_under(&truth.clinicians, within)
        })
    }

    /// Logs in which no action does anything, so that every policy's truth is the clinicians'
    /// survival over all of them.
    pub fn of_placebos(audits: &[Audited]) -> Result<Vec<Self>> {
        let clinicians = |audited: &Audited| audited.found.held_out.clinicians.estimate.estimate;
        let truth = mean(audits.iter().filter_map(clinicians));
        let run = |audited| Self::new(audited, &[truth; DESIGNS.len()], |_| Ok(truth));
        audits.iter().map(run).collect()
    }

    /// It takes each design's true survival, and the clinicians' eventually or within some steps.
    pub fn new(
        audited: &Audited,
        truths: &[f64],
        clinicians: impl Fn(Option<usize>) -> Result<f64>,
    ) -> Result<Self> {
        let Audited { audit, found } = audited;
        let held_out = &found.held_out;
        let design = |(place, &truth): (usize, &f64)| {
            let design = &held_out.designs[place];
            let point = |estimate: Option<f64>| Answer::point(estimate, truth).in_points();
            let mut differences = held_out.differences.iter();
            let gain = differences.find(|gain| gain.policies == [&design.name, CLINICIANS]);
            let true_gain = truth - clinicians(gain.and_then(|gain| gain.within))?;
            let gain = gain.map_or(Answer::point(None, true_gain), |gain| {
                Answer::new(&gain.estimate, true_gain)
            });
            Ok(DesignRun {
                in_sample: point(Some(audit.designs[place].p_survival)),
                held_out: Answer::new(&design.survival.estimate, truth).in_points(),
                fitted_q: point(design.survival.others.fqe.p_survival),
                importance_sampling: point(design.survival.others.wis.p_survival),
                gain: gain.in_points(),
            })
        };
        let observed = &held_out.clinicians;
        Ok(Self {
            designs: (truths.iter().enumerate().map(design)).collect::<Result<_>>()?,
            clinicians: Answer::new(&observed.estimate, clinicians(observed.within)?).in_points(),
            fails_the_markov_test: found.markov_test.fails(),
            has_trap: !audit.assumptions.trap.is_empty(),
        })
    }
}

/// The limits on each design's figures.
#[derive(Clone, Copy)]
pub struct Limits {
    /// On the mean error of the held-out survival, in points.
    pub bias: Option<Limit>,
    pub coverage: [Limit; 3],
    pub width: [Limit; 3],
}

impl Limits {
    pub const USUAL: Self = Self {
        bias: None,
        coverage: [COVERAGE; 3],
        width: [WIDTH; 3],
    };

    pub const fn with_bias_within(self, points: f64) -> Self {
        let bias = Some(Limit::within(points));
        Self { bias, ..self }
    }

    /// Shows every estimator of each design's survival, and judges the held-out one and its gain.
    pub fn judge(self, study: &mut Study, case: &str, runs: &[Run]) {
        for (place, design) in DESIGNS.into_iter().enumerate() {
            let of = |answer: fn(&DesignRun) -> Answer| {
                Answers::from_iter(runs.iter().map(|run| answer(&run.designs[place])))
            };
            let (case, held_out, gain) = (
                &format!("{case}, {design}"),
                of(|run| run.held_out),
                of(|run| run.gain),
            );
            study.describe(case, &held_out);
            study.describe("· its gain", &gain);
            study.describe("· in sample", &of(|run| run.in_sample));
            study.describe("· fitted-Q", &of(|run| run.fitted_q));
            study.describe("· by weights", &of(|run| run.importance_sampling));
            if let Some(bias) = self.bias {
                study.require(case, held_out.mean_error(), bias);
            }
            study.require(case, held_out.coverage(), self.coverage[place]);
            let case = &format!("{case}: gain");
            study.require(case, gain.coverage(), self.coverage[place]);
            study.require(case, gain.standard_error_over_spread(), self.width[place]);
        }
    }
}

/// The share of logs in which some design's interval against the clinicians lies above 0.
pub fn claims(runs: &[Run]) -> Figure {
    let claims = |run: &Run| run.designs.iter().any(|design| design.gain.claims_a_gain());
    Figure::share("gain claimed", runs.iter().map(claims))
}

pub fn traps(runs: &[Run]) -> Figure {
    Figure::share("trap shown", runs.iter().map(|run| run.has_trap))
}

pub fn failed_markov_tests(runs: &[Run]) -> Figure {
    let facts = runs.iter().map(|run| run.fails_the_markov_test);
    Figure::share("states fail", facts)
}
