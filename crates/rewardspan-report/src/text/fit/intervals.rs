//! How the intervals were found, or why there are none, and whether the model may be shared.

use pwl_fqi::{Analysis, Extras, NoReplicates, StageModel, StageSummary};
use rewardspan_message::{Message, Remedy, message};

use crate::text::Summary;
use crate::wording::{count, list, list_some, percent, thousands};

/// With fewer patients than this for each coefficient of an arm, resampling understates the noise.
const FEW_PATIENTS: usize = 5;

pub(crate) fn intervals(analysis: &Analysis) -> Summary {
    let mut summary = bootstrap(analysis);
    summary.append(sharing(analysis));
    summary
}

/// Whether a model that is stored from this fit gives some patients away.
pub(crate) fn sharing(analysis: &Analysis) -> Summary {
    let mut summary = Summary::default();
    if let Some(groups) = analysis
        .model
        .small_groups()
        .filter(|groups| !groups.is_empty())
    {
        summary.caution(format!(
            "Do not share a stored model, the coefficients or the report of this fit. They describe {} with so few patients, or clusters, in an arm that they reveal those patients' own values: {}. The decision aid leaves such groups out.",
            count(groups.len(), "group"),
            list_some(groups.iter().map(|group| format!("({group})")), 8),
        ));
    }
    summary
}

fn bootstrap(analysis: &Analysis) -> Summary {
    let mut summary = Summary::default();
    summary.heading("Bootstrap");
    let Some(how) = &analysis.bootstrap else {
        let why = match analysis.no_replicates {
            Some(NoReplicates::ManyPatients) => message!(
                ", since there are over {} patients. {} draws them",
                thousands(Extras::MOST_PATIENTS),
                Remedy::word("bootstrap", Extras::USUAL_REPLICATES)
            ),
            Some(NoReplicates::LargeModel) => message!(
                ", since {} would take over 1 GB. Ask for fewer with {}",
                thousands(Extras::USUAL_REPLICATES),
                Remedy::word("bootstrap", "B")
            ),
            _ => Message::default(),
        };
        summary.caution(message!("No replicates were drawn{}. Without them, the shares and the advice are point estimates, and may be chance.", why));
        return summary;
    };
    let mut text = format!(
        "{} of {}, with seed {}, for {} intervals.",
        count(how.replicates, "replicate"),
        how.clusters
            .map_or(count(how.patients, "patient"), |all| count(all, "cluster")),
        how.seed,
        analysis.level,
    );
    if how.resampled < how.clusters.unwrap_or(how.patients) {
        let (resampled, ties) = (thousands(how.resampled), percent(how.near_ties, 0));
        text += &format!(
            " Before the last stage they resample {resampled}, because up to {ties} of later decisions are near a tie."
        );
    }
    summary.paragraph(text);
    let is_small = |(stage, model): &(&StageSummary, &StageModel)| {
        let own = model.own_terms() * model.strata();
        stage
            .arms
            .iter()
            .any(|arm| (1..FEW_PATIENTS * own).contains(&arm.patients))
    };
    let small = analysis
        .stages
        .iter()
        .zip(analysis.model.stages())
        .filter(is_small);
    let small = list(small.map(|(stage, _)| stage.stage), "and");
    if !small.is_empty() {
        summary.caution(format!("At stage {small}, an arm has under {FEW_PATIENTS} patients for each of its coefficients, so the intervals may be too narrow."));
    }
    summary
}
