//! One model in one setting, under the optimal policies and the uniform one.

use anyhow::{Context, Result};
use envs::{Dag, PaperDraws};
use mdp_core::{Discount, Evaluation, Mdp, Policy, Progress, Solution, Start, StateId};
use rewardspan_report::page::identity_figures;
use rewardspan_report::plot::Figure;
use rewardspan_report::text::Table;
use rewardspan_report::wording::fixed;
use sparse_rewards::{
    Audit, DesignAudit, DesignName, IdentityGaps, Model, PolicyAudit, Settings, StartSource, audit,
};

use crate::reproduce::Finding;

pub const PAIRS: [[&DesignName; 2]; 3] = [[SURVIVAL, DEATH], [SURVIVAL, MIXED], [DEATH, MIXED]];
pub const DESIGNS: [&DesignName; 3] = [SURVIVAL, DEATH, MIXED];
pub const SURVIVAL: &DesignName = &DesignName::Survival;
pub const DEATH: &DesignName = &DesignName::Death;
pub const MIXED: &DesignName = &DesignName::Mixed;

/// Conflicts, set differences and last-action mismatches.
pub type Counts = (usize, usize, usize);

/// The model of Figures 3, 4 and 6.
pub fn paper_dag() -> Result<Mdp> {
    Ok(Dag::PAPER.draw(&mut PaperDraws::new(28))?)
}

pub fn discounted(gamma: f64) -> Result<Settings> {
    Ok(Settings {
        discount: Discount::new(gamma)?,
        ..Settings::default()
    })
}

pub fn starting_in(mdp: Mdp, start: &str) -> Result<Model> {
    let state = mdp.find_state(start).context("no such start")?;
    Ok(Model {
        start: Start::at(&mdp, state)?,
        start_source: StartSource::State(start.to_owned()),
        ..Model::new(mdp)
    })
}

pub struct Study {
    pub model: Model,
    pub audit: Audit,
    pub uniform: PolicyAudit,
}

impl Study {
    pub fn new(mdp: Mdp, start: &str, settings: &Settings) -> Result<Self> {
        let (model, progress) = (starting_in(mdp, start)?, Progress::default());
        let uniform = Policy::uniform(&model.mdp);
        Ok(Self {
            audit: audit(&model, settings, &progress)?,
            uniform: PolicyAudit::new(&model, settings, "uniform", &uniform, &progress)?,
            model,
        })
    }

    /// With γ = 1 and no other reward, from `s0`.
    pub fn plain(mdp: Mdp) -> Result<Self> {
        Self::new(mdp, "s0", &Settings::default())
    }

    pub fn design(&self, name: &DesignName) -> &DesignAudit {
        self.audit.design(name).expect("the study has the design")
    }

    pub fn solution(&self, design: &DesignName) -> &Solution {
        &self.design(design).solution
    }

    /// The uniform policy's value from the start, and its V and Q.
    pub fn under_uniform(&self, design: &DesignName) -> (f64, &Evaluation) {
        self.uniform
            .under(design)
            .expect("the study has the design")
    }

    pub fn optimal_values(&self) -> [&[f64]; 3] {
        DESIGNS.map(|design| &self.solution(design).values[..])
    }

    pub fn optimal_q(&self) -> [&[f64]; 3] {
        DESIGNS.map(|design| &self.solution(design).q[..])
    }

    pub fn uniform_q(&self) -> [&[f64]; 3] {
        DESIGNS.map(|design| &self.under_uniform(design).1.q[..])
    }

    /// The gaps of the uniform policy's V and Q, and of the optimal V and Q.
    pub fn gaps(&self) -> [IdentityGaps; 4] {
        let others = [self.uniform_q(), self.optimal_values(), self.optimal_q()];
        let [a, b, c] = others.map(IdentityGaps::new);
        [self.uniform.gaps, a, b, c]
    }

    /// The largest of [`Self::gaps`], for the sum and for the difference.
    pub fn largest_gaps(&self) -> [f64; 2] {
        let widen = |[sum, difference]: [f64; 2], gaps: IdentityGaps| {
            [sum.max(gaps.sum_gap), difference.max(gaps.difference_gap)]
        };
        self.gaps().into_iter().fold([0.0; 2], widen)
    }

    /// Requires both identities to hold, for V and Q, under the uniform and the optimal policies.
    pub fn check_identities(&self, finding: &mut Finding) {
        let [sum, difference] = self.largest_gaps();
        finding.near("sum gap", sum, 0.0);
        finding.near("difference gap", difference, 0.0);
    }

    pub fn optimal_actions(&self, design: &DesignName, state: StateId) -> Vec<&str> {
        let (mdp, optimal) = (&self.model.mdp, &self.solution(design).optimal);
        let pairs = mdp.pairs(state).filter(|pair| optimal[pair.index()]);
        pairs.map(|pair| mdp.action(pair)).collect()
    }

    /// The third count is the paper's. It depends on the order of actions, so audits leave it out.
    pub fn counts(&self, designs: [&DesignName; 2]) -> Counts {
        let names = designs.map(Clone::clone);
        let pair = self.audit.pairs.iter().find(|pair| pair.designs == names);
        let pair = pair.expect("an audit compares each design with every later one");
        let differs = |&state: &StateId| {
            let [a, b] = designs.map(|design| self.optimal_actions(design, state).pop());
            a != b
        };
        let mismatches = self.model.mdp.live_states().filter(differs).count();
        (pair.conflicts, pair.set_differences, mismatches)
    }

    /// Both plots for the uniform policy, then both for the optimal ones.
    pub fn figures(&self, setting: &str) -> Vec<Figure> {
        let uniform = identity_figures(&format!("uniform policy{setting}"), self.uniform_q());
        let optimal = identity_figures(&format!("optimal policies{setting}"), self.optimal_q());
        [uniform, optimal].concat()
    }

    pub fn designs_table(&self) -> Table {
        let mut table = Table::new(["design", "optimal value", "survival", "worst tie"]);
        for design in &self.audit.designs {
            let figures = [design.value, design.p_survival, design.p_survival_worst_tie];
            table.row(row(&design.name, figures));
        }
        table
    }

    pub fn gaps_table(&self) -> Table {
        let mut table = Table::new(["values", "sum gap", "difference gap"]);
        let names = [
            "V, uniform policy",
            "Q, uniform policy",
            "V, optimal",
            "Q, optimal",
        ];
        for (name, gaps) in names.into_iter().zip(self.gaps()) {
            table.row(row(name, [gaps.sum_gap, gaps.difference_gap]));
        }
        table
    }
}

pub const GAPS_CAPTION: &str =
    "The largest distance from V₊ + V₋ = V± (sum gap) and from V₊ − V₋ = 1 (difference gap):";

/// A name, and figures rounded for a snapshot.
pub fn row(name: impl ToString, figures: impl IntoIterator<Item = f64>) -> Vec<String> {
    let figures = figures.into_iter().map(|figure| fixed(figure, 6));
    [name.to_string()].into_iter().chain(figures).collect()
}
