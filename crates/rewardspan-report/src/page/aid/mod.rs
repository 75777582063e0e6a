//! The decision aid: the one page that computes, from the coefficients that it holds.

mod abridge;
mod body;
mod contents;
mod fields;
mod labels;
mod outcome_words;
mod scales;

use maud::{PreEscaped, html};
use pwl_fqi::{FittedModel, Level, SmallGroup, Spread, StageModel};
use rewardspan_message::{Remedy, message};
use serde::Serialize;

use self::abridge::{Knots, room_for_spreads};
use self::contents::Contents;
pub use self::labels::AidLabels;
use self::outcome_words::OutcomeWords;
use self::scales::Scales;
use super::shell::Page;
use crate::text::Summary;
use crate::wording::{count, list_some, significant, thousands};

const FEWEST_PATIENTS: usize = SmallGroup::FEWEST_PATIENTS;
const STYLE: &str = include_str!("../../../assets/aid/aid.css");

/// Each comes after those whose constants it reads while loading.
const MODULES: [&str; 16] = [
    include_str!("../../../assets/aid/model.js"),
    include_str!("../../../assets/aid/wording.js"),
    include_str!("../../../assets/aid/regressors.js"),
    include_str!("../../../assets/aid/predict.js"),
    include_str!("../../../assets/aid/advise.js"),
    include_str!("../../../assets/aid/intervals.js"),
    include_str!("../../../assets/aid/numbers.js"),
    include_str!("../../../assets/aid/form.js"),
    include_str!("../../../assets/aid/answer.js"),
    include_str!("../../../assets/aid/tables.js"),
    include_str!("../../../assets/aid/shapes.js"),
    include_str!("../../../assets/aid/plots.js"),
    include_str!("../../../assets/aid/triangle.js"),
    include_str!("../../../assets/aid/slider.js"),
    include_str!("../../../assets/aid/preference.js"),
    include_str!("../../../assets/aid/main.js"),
];

/// A decision aid, and how much of its model it holds.
#[derive(Debug, Serialize)]
pub struct Aid {
    /// The number of stages.
    pub stages: usize,
    /// The model's knots, summed over its stages and discrete states.
    pub knots: usize,
    /// Those that fit in the page.
    pub knots_kept: usize,
    /// How far leaving the rest out can move Q, as a share of the outcomes' size, for a patient
    /// whose features are a typical distance from the mean.
    pub tolerance: f64,
    /// Where there are splines, the most by which refitting them on rounded knots moves Q.
    pub spline_change: Option<f64>,
    /// The model's bootstrap replicates. The page holds none of them.
    pub replicates: usize,
    /// Those that the page's intervals sum up: all, or none if the intervals do not fit in it.
    pub replicates_kept: usize,
    /// The steps of the grid of δ on which their standard errors are given, or 0.
    pub grid_steps: usize,
    /// The level of the intervals.
    pub level: Level,
    /// The groups of patients that are too small to be in the page, such as `stage 1: site is
    /// north`. There is no list for a model of format 1, which holds no counts.
    pub suppressed: Option<Vec<String>>,
    /// What a patient would read as the analyst's table has it: the columns that have no label, and
    /// the arms and levels that are bare numbers.
    pub unlabelled: Vec<String>,
    /// The columns of times whose unit is not known, so that a horizon is a bare number.
    pub without_unit: Vec<String>,
    /// The page.
    #[serde(skip)]
    pub page: Page,
}

impl Aid {
    /// Builds the aid for a fitted model.
    pub fn new(model: &FittedModel, labels: &AidLabels) -> Self {
        let stages = Vec::from_iter(model.stages().iter().map(StageModel::published));
        let curves = Vec::from_iter(stages.iter().map(|stage| stage.curves.clone()));
        let scales = Scales::of(model, &curves);
        let used = room_for_spreads(&stages).filter(|_| model.replicates() > 0);
        let (knots, has_intervals) = (
            Knots::choose(model, curves, used.unwrap_or(0)),
            used.is_some(),
        );
        let has_counts = model.stages().iter().all(|stage| stage.counts().is_some());
        let title = labels.title.as_ref();
        let mut aid = Self {
            stages: model.stages().len(),
            knots: knots.total,
            knots_kept: knots.kept(),
            tolerance: knots.tolerance,
            replicates: model.replicates(),
            replicates_kept: if has_intervals { model.replicates() } else { 0 },
            grid_steps: if has_intervals { Spread::STEPS } else { 0 },
            spline_change: stages
                .iter()
                .filter_map(|stage| stage.spline_change)
                .reduce(f64::max),
            level: model.method().level,
            suppressed: model.small_groups(),
            unlabelled: labels.lacking(model, &stages),
            without_unit: labels.lacking_units(model),
            page: Page::new(title.map_or("Decision aid".into(), |t| format!("Decision aid: {t}"))),
        };
        let words = |outcome| OutcomeWords::new(model, outcome, labels);
        let contents = Contents {
            model,
            labels,
            outcomes: model.outcomes().iter().map(words).collect(),
            stages: &stages,
            knots: &knots,
            has_intervals,
            scales,
        };
        // In JSON a `<` can only be inside a string, where this means the same and ends no script.
        let json = contents.json().to_string().replace('<', "\\u003c");
        let notes = aid.notes();
        if let Some(warning) = aid.warning().filter(|_| !has_counts) {
            aid.page.add(html! { p.caution.on-screen { (warning) } });
        }
        aid.page
            .add(body::body(&contents))
            .add(html! { div.on-screen { h2 { "About this page" } (notes) } })
            .add(html! { script #model type="application/json" { (PreEscaped(json)) } })
            .program(STYLE, script());
        aid.page.fold_footer();
        if stages.iter().any(|stage| !stage.suppressed.is_empty()) {
            // A checksum would confirm a guess at what was suppressed.
            aid.page.omit_checksums();
        }
        aid
    }

    /// What the analyst must know before handing the page out.
    pub fn warning(&self) -> Option<String> {
        match &self.suppressed {
            None => Some(format!(
                "This model was stored without its counts of patients, so a state or level with \
                 under {FEWEST_PATIENTS} in an arm stays in the page and may reveal their outcomes. \
                 Fit again before you hand the page out."
            )),
            Some(groups) if groups.is_empty() => None,
            Some(groups) => Some(format!(
                "The page gives no advice for {} with so few patients, or clusters, in an arm that it would reveal \
                 their own values: {}. To advise them, merge those levels or arms, or use fewer \
                 features, and fit again.",
                count(groups.len(), "group"),
                list_some(groups.iter().map(|group| format!("({group})")), 8),
            )),
        }
    }

    /// What the analyst could still put into a patient's words.
    pub fn raw_names(&self) -> Summary {
        let mut summary = Summary::default();
        let quoted = |names: &[String]| list_some(names.iter().map(|name| format!("`{name}`")), 30);
        if let Some(first) = self.unlabelled.first() {
            summary.bullet(message!(
                "A patient would see these as your table has them: {}. Put each into words with {}.",
                quoted(&self.unlabelled),
                Remedy::keyed("label", first, ["TEXT"])
            ));
        }
        if let Some(first) = self.without_unit.first() {
            summary.bullet(message!(
                "The page states the horizon without the unit of {}. Give it, as in {}.",
                quoted(&self.without_unit),
                Remedy::keyed("unit", first, ["month", "months"])
            ));
        }
        summary
    }

    /// What the page holds, and what it leaves out.
    pub fn notes(&self) -> Summary {
        let mut notes = Summary::default();
        notes.bullet(
            "The page holds fitted coefficients, their rounded standard errors and each feature's \
             rounded range. It holds no patient's row and no bootstrap replicate. What is typed into it is neither stored nor sent.",
        );
        if self.suppressed.is_some() {
            notes.bullet(format!(
                "It leaves out any group of which under {FEWEST_PATIENTS} patients received one of \
                 the treatments."
            ));
        }
        if let Some(change) = self.spline_change {
            notes.bullet(format!(
                "Its splines are refitted on rounded knots, since the model's are patients' own \
                 values. Within the study's ranges the largest change in Q is {} or less, so its \
                 ranges and intervals differ a little from those of `rewardspan advise`.",
                significant(change, 2),
            ));
        }
        if self.knots_kept < self.knots {
            notes.bullet(format!(
                "To stay under 5 MB it keeps {} of the model's {}. That moves Q by about {} of the \
                 outcomes' size at most, so a range may end apart from that of \
                 `rewardspan advise`.",
                thousands(self.knots_kept),
                count(self.knots, "knot"),
                significant(self.tolerance, 1),
            ));
        }
        notes.bullet(match (self.replicates, self.replicates_kept) {
            (0, _) => message!(
                "The ranges are point estimates, and may be noise. Fit with {} to see where the \
                 data can tell the treatments apart.",
                Remedy::word("bootstrap", 200)
            ),
            (_, 0) => "The ranges are point estimates, since their standard errors do not fit \
                       in 5 MB. `rewardspan advise` gives the intervals."
                .into(),
            (all, _) => format!(
                "The {} intervals come from {}.",
                self.level,
                count(all, "bootstrap replicate")
            )
            .into(),
        });
        notes
    }
}

/// The modules as one, since a page that is one file cannot import.
fn script() -> String {
    // A module's imports come first, and each ends at its only semicolon.
    let own = |module: &'static str| match module.rsplit_once("\nimport ") {
        Some((_, rest)) => rest.split_once(';').map_or(rest, |(_, code)| code),
        None => module,
    };
    MODULES.map(own).concat()
}
