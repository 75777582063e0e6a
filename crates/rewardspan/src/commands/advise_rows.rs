//! Advice for new rows, from the stored policies of a log.

use episode_logs::{
    Clustering, Difference, Feature, FeatureValues, LearnedPolicy, NoAdvice, Scale,
};
use mdp_core::{NameIndex, Progress};
use rewardspan_io::log::{NewRows, StoredPolicy, read_new_rows};
use rewardspan_io::{Labels, Source};
use rewardspan_message::{Remedy, message};
use rewardspan_report::text::{self, AdvisedRow, Summary};
use serde::{Serialize, Serializer};

use super::advise::AdviseOptions;
use crate::Error;
use crate::tables::{ResultTable, StateAdvice, row_advice_table};

/// How many rows a summary shows.
const ROWS_SHOWN: usize = 10;

/// Each new row's state, and what each design does there.
#[derive(Debug, Clone)]
pub struct RowAdvice {
    policy: LearnedPolicy,
    ids: Labels,
    steps: Option<Labels>,
    features: Vec<Feature>,
    /// By row: its position among the policy's states, if it has one.
    states: Vec<Option<u32>>,
    /// Each level of a factor that the policy lacks, after the factor's name.
    unknown_levels: Vec<String>,
}

/// Gives each row its state, each design's action and its risk flag, or the reason that it has none.
///
/// # Errors
/// When the table is wrong or lacks the states or the features, or an option is for a trial's model.
pub fn advise_rows(
    stored: &StoredPolicy,
    rows: &Source,
    options: &AdviseOptions,
    progress: &Progress,
) -> Result<RowAdvice, Error> {
    if options.stage.is_some()
        || options.delta.is_some()
        || options.rate.is_some()
        || !options.worth.is_empty()
    {
        let message = message!(
            "this is a log's policy and not a trial's model, so leave out {}, {}, {} and {}",
            Remedy::option("stage"),
            Remedy::option("worth"),
            Remedy::option("delta"),
            Remedy::option("rate")
        );
        return Err(Error::options(message));
    }
    options.table.check(rows)?;
    let NewRows {
        ids,
        steps,
        states,
        features,
    } = read_new_rows(rows, stored, &options.table, progress)?;
    let policy = stored.policy.clone();
    let (states, unknown_levels) = match &policy.discretisation.clustering {
        Some(clustering) => (
            clustering.states(&features).into_iter().map(Some).collect(),
            unknown_levels(clustering, &features),
        ),
        None => {
            let known: NameIndex = policy
                .states
                .iter()
                .map(|state| state.name.as_str())
                .collect();
            let state = |row| known.find(states.as_ref()?.get(row)?);
            ((0..ids.codes.len()).map(state).collect(), Vec::new())
        }
    };
    Ok(RowAdvice {
        policy,
        ids,
        steps,
        features,
        states,
        unknown_levels,
    })
}

fn unknown_levels(clustering: &Clustering, features: &[Feature]) -> Vec<String> {
    let mut unknown = Vec::new();
    for ((name, scale), feature) in clustering.scales.iter().zip(features) {
        if let (Scale::Levels(known), FeatureValues::Levels { names, .. }) =
            (scale, &feature.values)
        {
            let new = names
                .iter()
                .filter(|&level| !known.iter().any(|known| known == level));
            unknown.extend(new.map(|level| format!("{name} {level}")));
        }
    }
    unknown
}

impl RowAdvice {
    /// The rows, in their table's order.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = AdvisedRow<'_>> + Clone {
        let clustering = self.policy.discretisation.clustering.as_ref();
        self.states
            .iter()
            .enumerate()
            .map(move |(row, state)| AdvisedRow {
                id: self.ids.get(row).unwrap_or_default(),
                step: self.steps.as_ref().and_then(|steps| steps.get(row)),
                state: match clustering.and_then(|found| found.objection(&self.features, row)) {
                    Some(reason) => Err(reason),
                    None => state
                        .map(|state| &self.policy.states[state as usize])
                        .ok_or(NoAdvice::UnknownState),
                },
            })
    }

    /// The readable form.
    pub fn summary(&self) -> Summary {
        text::policy_advice(&self.policy, self.rows(), &self.unknown_levels, ROWS_SHOWN)
    }

    /// The same without any row.
    pub fn overview(&self) -> Summary {
        text::policy_advice(&self.policy, self.rows(), &self.unknown_levels, 0)
    }

    /// One row for each new row and design.
    pub fn table(&self) -> ResultTable<'_> {
        row_advice_table(&self.policy, self.rows())
    }
}

impl Serialize for RowAdvice {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Row<'a> {
            id: &'a str,
            step: Option<&'a str>,
            state: Option<&'a str>,
            designs: Option<StateAdvice<'a>>,
            withheld: Option<String>,
        }
        #[derive(Serialize)]
        struct Whole<'a> {
            gamma: f64,
            markov: Option<bool>,
            gains: Option<&'a [Difference]>,
            unknown_levels: &'a [String],
            rows: Vec<Row<'a>>,
        }
        let policy = &self.policy;
        let rows = self.rows().map(|row| Row {
            id: row.id,
            step: row.step,
            state: row.state.ok().map(|state| state.name.as_str()),
            designs: row.state.ok().map(|state| StateAdvice { policy, state }),
            withheld: row.withheld(),
        });
        let whole = Whole {
            gamma: policy.gamma.get(),
            markov: policy.verdict.is_markov,
            gains: policy.verdict.gains.as_deref(),
            unknown_levels: &self.unknown_levels,
            rows: rows.collect(),
        };
        whole.serialize(serializer)
    }
}
