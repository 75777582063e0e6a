//! An audit as JSON. What a log adds stands beside the figure that it qualifies.

use std::num::NonZeroUsize;

use episode_logs::{Difference, HeldOut, Support, Survival, Validation};
use mdp_core::Discount;
use serde::{Serialize, Serializer};
use sparse_rewards::{
    Assumptions, Audit, Conflict, DesignAudit, Disagreement, EveryGamma, PolicyAudit, StartSource,
    SurvivalGap,
};

#[derive(Serialize)]
pub(super) struct AuditView<'a> {
    gamma: Discount,
    horizon: Option<NonZeroUsize>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    alive_at_horizon: bool,
    states: usize,
    forbidden_pairs: usize,
    start: &'a StartSource,
    agree: bool,
    assumptions: AssumptionsView<'a>,
    best_p_survival: f64,
    dead_ends: usize,
    dead_end_states: &'a [String],
    designs: DesignsView<'a>,
    pairs: &'a [Disagreement],
    conflict_states: usize,
    differing_states: usize,
    top_conflicts: &'a [Conflict],
    survival_gaps: &'a [SurvivalGap],
    #[serde(skip_serializing_if = "Option::is_none")]
    policy: Option<PolicyView<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    by_gamma: Vec<DiscountView<'a>>,
    #[serde(flatten)]
    every_gamma: Option<&'a EveryGamma>,
    #[serde(flatten)]
    validation: Option<&'a Validation>,
}

#[derive(Serialize)]
struct AssumptionsView<'a> {
    #[serde(flatten)]
    of_the_model: &'a Assumptions,
    /// Whether a log's states pass the test of the Markov property, if there is a past to test.
    markov: Option<bool>,
}

/// An object by name.
struct DesignsView<'a>(Vec<DesignView<'a>>);

#[derive(Serialize)]
struct DesignView<'a> {
    #[serde(flatten)]
    in_sample: &'a DesignAudit,
    /// The steps that the chances are within, if the eventual ones would rest on very long stays.
    #[serde(skip_serializing_if = "Option::is_none")]
    within: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    held_out: Option<&'a Survival>,
}

#[derive(Serialize)]
struct PolicyView<'a> {
    /// Its name, if there are no figures in the model to give it.
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<&'a str>,
    #[serde(flatten)]
    in_sample: Option<&'a PolicyAudit>,
    #[serde(flatten)]
    support: Option<Support>,
    #[serde(skip_serializing_if = "Option::is_none")]
    held_out: Option<&'a Survival>,
}

#[derive(Serialize)]
struct DiscountView<'a> {
    gamma: Discount,
    designs: DesignsView<'a>,
    pairs: &'a [Disagreement],
    #[serde(skip_serializing_if = "Option::is_none")]
    differences: Option<&'a [Difference]>,
}

impl Serialize for DesignsView<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(
            self.0
                .iter()
                .map(|design| (&*design.in_sample.name, design)),
        )
    }
}

impl<'a> AuditView<'a> {
    pub fn new(audit: &'a Audit, validation: Option<&'a Validation>) -> Self {
        let designs = |gamma, designs: &'a [DesignAudit], held_out: Option<&'a HeldOut>| {
            let view = |in_sample: &'a DesignAudit| DesignView {
                in_sample,
                within: validation
                    .and_then(|found| found.extrapolations.within(gamma, &in_sample.name)),
                held_out: held_out
                    .and_then(|held_out| Some(&held_out.policy(&in_sample.name)?.survival)),
            };
            DesignsView(designs.iter().map(view).collect())
        };
        let by_gamma = audit.by_gamma.iter().map(|at| {
            let mut listed = validation.iter().flat_map(|found| &found.by_gamma);
            let held_out =
                listed.find_map(|(gamma, held_out)| (*gamma == at.gamma).then_some(held_out));
            DiscountView {
                gamma: at.gamma,
                designs: designs(at.gamma, &at.designs, held_out),
                pairs: &at.pairs,
                differences: held_out.map(|held_out| &held_out.differences[..]),
            }
        });
        let (in_sample, target) = (
            audit.policy.as_ref(),
            validation.and_then(|found| found.held_out.target.as_ref()),
        );
        Self {
            gamma: audit.gamma,
            horizon: audit.horizon,
            alive_at_horizon: audit.alive_at_horizon,
            states: audit.states,
            forbidden_pairs: audit.forbidden_pairs,
            start: &audit.start,
            agree: audit.agree,
            assumptions: AssumptionsView {
                of_the_model: &audit.assumptions,
                markov: validation.and_then(|found| found.markov_test.verdict()),
            },
            best_p_survival: audit.best_p_survival,
            dead_ends: audit.dead_ends,
            dead_end_states: &audit.dead_end_states,
            designs: designs(
                audit.gamma,
                &audit.designs,
                validation.map(|found| &found.held_out),
            ),
            pairs: &audit.pairs,
            conflict_states: audit.conflict_states,
            differing_states: audit.differing_states,
            top_conflicts: &audit.top_conflicts,
            survival_gaps: &audit.survival_gaps,
            policy: (in_sample.is_some() || target.is_some()).then(|| PolicyView {
                name: target
                    .filter(|_| in_sample.is_none())
                    .map(|target| target.name.as_str()),
                in_sample,
                support: target.and_then(|target| target.support),
                held_out: target.map(|target| &target.survival),
            }),
            by_gamma: by_gamma.collect(),
            every_gamma: audit.every_gamma.as_ref(),
            validation,
        }
    }
}

#[cfg(test)]
mod tests {
    use mdp_core::{Discount, Policy, Progress};
    use serde_json::json;
    use sparse_rewards::{Beside, MdpBuilder, Model, Outcome, RowSums, Settings, audit_with};

    use super::AuditView;

    #[test]
    fn the_view_of_a_model_has_every_field_of_its_audit() {
        let mut builder = MdpBuilder::new();
        let (ill, home) = (
            builder.state("ill"),
            builder.outcome("home", Outcome::Survival),
        );
        for action in ["wait", "treat"].map(|name| builder.action(name)) {
            builder.transition(ill, action, home, 1.0);
        }
        let mut model = Model::new(builder.build(RowSums::Check).unwrap());
        let policy = Policy::uniform(&model.mdp);
        model.allow_only(|pair| pair.index() == 0).unwrap();
        let beside = Beside {
            policy: Some(("uniform", &policy)),
            discounts: &[Discount::NONE],
        };
        let audit =
            audit_with(&model, &Settings::default(), &beside, &Progress::default()).unwrap();
        let mut expected = json!(audit);
        expected["assumptions"]["markov"] = json!(null);
        assert_eq!(json!(AuditView::new(&audit, None)), expected);
    }
}
