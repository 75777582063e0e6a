//! A patient's arms at the one rate that was asked about: which is best, and which are clearly worse.

use mdp_core::Delta;
use pwl_fqi::{Advice, Contrast, Estimate, PatientAdvice, Role};

use crate::text::{Summary, Table};
use crate::wording::{
    ArmNames, Shown, Tradeoff, list, mixture, significant, unit_of_gains, with_interval,
};

/// What the figures in every answer mean.
pub(crate) fn key(advice: &Advice) -> Summary {
    let (mut summary, outcomes) = (Summary::default(), &advice.outcomes);
    let mut sentences = Vec::new();
    let has_figures = advice.delta.is_some() || outcomes.len() > 2;
    if has_figures && advice.patients().any(|answer| answer.stage.index() > 0) {
        sentences.push(
            "An outcome that is added up over the stages is counted from the decision on."
                .to_owned(),
        );
    }
    if let Some(delta) = advice.delta.filter(|_| outcomes[0].role != Role::Only) {
        let (unit, _) = unit_of_gains(outcomes, delta);
        sentences.push(format!("A net benefit weighs the outcomes together, in {unit}. Below 0, the arm is the worse choice."));
    }
    if !sentences.is_empty() {
        summary.paragraph(sentences.join(" "));
    }
    if let Some(delta) = advice.delta {
        let q = format!("Q is the expected total of {}.", mixture(outcomes, delta));
        summary.detail(Summary::default().paragraph(q).clone());
    }
    summary
}

pub(super) fn at_rate(advice: &Advice, answer: &PatientAdvice) -> Summary {
    let mut summary = Summary::default();
    let values = answer
        .q
        .iter()
        .flatten()
        .filter_map(|(&arm, q)| Some((arm, (*q)?)));
    let mut ranked = Vec::from_iter(values.clone());
    ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
    let Some(delta) = advice.delta.filter(|_| !ranked.is_empty()) else {
        if let Some(predictions) = answer.predictions.as_ref().filter(|all| !all.is_empty()) {
            let mut table = Table::new(titles(advice, answer));
            for arm in predictions.keys() {
                table.row(cells(advice, answer, arm, f64::NAN));
            }
            summary.table(table);
        }
        return summary;
    };
    let (best, most) = ranked[0];
    let behind = |&(arm, q): &(&str, f64)| {
        let point = || Estimate::without_interval(q - most, "", advice.level);
        contrast(answer, [arm, best]).unwrap_or_else(point)
    };
    let gaps = Vec::from_iter(ranked[1..].iter().map(|own| (own.0, behind(own))));
    summary.bullet(verdict(advice, answer, delta, best, &gaps));
    let is_alone = advice.outcomes[0].role == Role::Only;
    let names = ArmNames::in_advice(advice, answer.stage);
    let leader = names.of(best);
    let title = match is_alone {
        true if Shown::new(&advice.outcomes[0]).is_chance => format!("% points against {leader}"),
        true => format!("difference from {leader}"),
        false => format!("net benefit against {leader}"),
    };
    let mut table = Table::new(titles(advice, answer).into_iter().chain([title]));
    table.row(cells(advice, answer, best, most));
    for ((arm, gap), &(_, q)) in gaps.iter().zip(&ranked[1..]) {
        let gap = match is_alone {
            true => Shown::new(&advice.outcomes[0]).difference(gap),
            false => with_interval(&gap.times(unit_of_gains(&advice.outcomes, delta).1)),
        };
        table.row(cells(advice, answer, arm, q).into_iter().chain([gap]));
    }
    let mut figures = Summary::default();
    let values = values.map(|(arm, q)| format!("{} for {}", significant(q, 4), names.of(arm)));
    figures.bullet(format!("Q is {}.", list(values, "and")));
    for contrast in answer.contrasts.iter().flatten() {
        figures.bullet(difference(contrast, names));
    }
    summary.detail(figures).table(table);
    summary
}

/// It says "choose" only if the best arm is clearly ahead of every other open one. `gaps` has each
/// other estimable arm, less the best.
fn verdict(
    advice: &Advice,
    answer: &PatientAdvice,
    delta: Delta,
    best: &str,
    gaps: &[(&str, Estimate)],
) -> String {
    let those = |are_clear: bool| {
        let own = gaps
            .iter()
            .filter(|(_, gap)| gap.high.is_some_and(|high| high < 0.0) == are_clear);
        Vec::from_iter(own.map(|(arm, _)| *arm))
    };
    let (worse, alike) = (those(true), those(false));
    let names = ArmNames::in_advice(advice, answer.stage);
    let best = names.of(best);
    let is_clear = alike.is_empty() && answer.not_estimable.is_empty();
    let worth = Tradeoff::of(&advice.outcomes).map(|tradeoff| tradeoff.worth(delta));
    let mut text = match (worth, is_clear) {
        (Some(worth), true) => format!("If {worth}, choose {best}."),
        (Some(worth), false) => format!("If {worth}, the best estimate is {best}."),
        (None, true) => format!("Choose {best}."),
        (None, false) => format!("The best estimate is {best}."),
    };
    if !worse.is_empty() {
        let verb = if worse.len() == 1 { "is" } else { "are" };
        text += &format!(" {} {verb} clearly worse.", names.list(&worse, "and"));
    }
    if !alike.is_empty() && answer.contrasts.is_some() {
        text += &format!(
            " The data cannot tell {best} from {}.",
            names.list(&alike, "or")
        );
    }
    text
}

/// The first arm's Q minus the second's, from a bootstrapped model.
fn contrast(answer: &PatientAdvice, [a, b]: [&str; 2]) -> Option<Estimate> {
    answer
        .contrasts
        .iter()
        .flatten()
        .find_map(|known| match known.actions {
            arms if arms == [a, b] => Some(known.difference.clone()),
            arms if arms == [b, a] => Some(known.times(-1.0)),
            _ => None,
        })
}

/// The outcomes that can be given apart: all at the last stage, and before it one that alone counts.
fn apart<'a>(advice: &'a Advice, answer: &PatientAdvice) -> impl Iterator<Item = Shown<'a>> {
    let known = match answer.predictions {
        Some(_) => advice.outcomes.len(),
        None => usize::from(advice.outcomes[0].role == Role::Only),
    };
    advice.outcomes[..known].iter().map(Shown::new)
}

fn titles(advice: &Advice, answer: &PatientAdvice) -> Vec<String> {
    let titles = apart(advice, answer).map(|shown| shown.title());
    ["arm".to_owned()].into_iter().chain(titles).collect()
}

fn cells(advice: &Advice, answer: &PatientAdvice, arm: &str, q: f64) -> Vec<String> {
    let alone = [advice.outcomes[0].direction.sign() * q];
    let values = answer
        .predictions
        .as_ref()
        .map_or(&alone[..], |all| &all[arm]);
    let cells = apart(advice, answer)
        .zip(values)
        .map(|(shown, &value)| shown.prediction(value));
    let name = ArmNames::in_advice(advice, answer.stage).of(arm);
    [name].into_iter().chain(cells).collect()
}

fn difference(contrast: &Contrast, names: ArmNames) -> String {
    let [a, b] = contrast.actions.map(|arm| names.of(arm));
    let figure = |figure| significant(figure, 3);
    let estimate = contrast.estimate.map(figure).unwrap_or_default();
    match contrast.interval().map(|ends| ends.map(figure)) {
        Some([low, high]) => {
            format!("{a} minus {b}: {estimate}, with an interval from {low} to {high}.")
        }
        None => format!(
            "{a} minus {b}: {estimate}. Its interval is withheld, because {}.",
            contrast.withheld.as_deref().unwrap_or_default()
        ),
    }
}
