//! The decision aid: the one page that computes, from the coefficients that it holds.

mod abridge;
mod body;
mod contents;
mod labels;
mod scales;
mod suppression;

use maud::{PreEscaped, html};
use pwl_fqi::{FittedModel, Group, Level};
use rewardspan_message::{Remedy, message};
use serde::Serialize;

use self::abridge::{Knots, Replicates};
use self::contents::Contents;
pub use self::labels::AidLabels;
use self::scales::{Sizes, typical_rate};
use self::suppression::{FEWEST_PATIENTS, Published};
use super::shell::Page;
use crate::text::Summary;
use crate::wording::{count, list, list_some, significant, thousands};

const STYLE: &str = include_str!("../../../assets/aid/aid.css");

/// Each comes after those whose constants it reads while loading.
const MODULES: [&str; 10] = [
    include_str!("../../../assets/aid/model.js"),
    include_str!("../../../assets/aid/wording.js"),
    include_str!("../../../assets/aid/regressors.js"),
    include_str!("../../../assets/aid/advise.js"),
    include_str!("../../../assets/aid/intervals.js"),
    include_str!("../../../assets/aid/form.js"),
    include_str!("../../../assets/aid/answer.js"),
    include_str!("../../../assets/aid/tables.js"),
    include_str!("../../../assets/aid/plots.js"),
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
    /// The model's bootstrap replicates.
    pub replicates: usize,
    /// Those that fit in the page.
    pub replicates_kept: usize,
    /// The steps of the grid of δ that they were moved to, or 0 if they are as in the model.
    pub grid_steps: usize,
    /// The level of the intervals.
    pub level: Level,
    /// The groups of patients that are too small to be in the page, such as `stage 1: site is
    /// north`. There is no list for a model of format 1, which holds no counts.
    pub suppressed: Option<Vec<String>>,
    /// The page.
    #[serde(skip)]
    pub page: Page,
}

impl Aid {
    /// Builds the aid for a fitted model.
    pub fn new(model: &FittedModel, labels: &AidLabels) -> Self {
        let stages = Vec::from_iter(model.stages().iter().map(Published::new));
        let curves = Vec::from_iter(stages.iter().map(Published::curves));
        let sizes = Sizes::of(model, &curves);
        let typical_rate = typical_rate(model, &curves, sizes);
        let knots = Knots::choose(model, curves);
        let replicates = Replicates::choose(&stages, model.replicates(), knots.bytes());
        let suppressed = stages.iter().enumerate().flat_map(|(t, stage)| {
            let groups = stage.suppressed.iter();
            groups.map(move |group| format!("stage {}: {}", t + 1, describe(stage, group)))
        });
        let has_counts = model.stages().iter().all(|stage| stage.counts().is_some());
        let title = labels.title.as_ref();
        let mut aid = Self {
            stages: model.stages().len(),
            knots: knots.total,
            knots_kept: knots.kept(),
            tolerance: knots.tolerance,
            replicates: model.replicates(),
            replicates_kept: replicates.kept,
            grid_steps: replicates.steps,
            level: model.method().level,
            suppressed: has_counts.then(|| suppressed.collect()),
            page: Page::new(title.map_or("Decision aid".into(), |t| format!("Decision aid: {t}"))),
        };
        let contents = Contents {
            model,
            labels,
            stages: &stages,
            knots: &knots,
            replicates: &replicates,
            sizes,
            typical_rate,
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
                "The page gives no advice for {} with under {FEWEST_PATIENTS} patients in an arm, \
                 whose outcomes it would reveal: {}. To advise them, merge those levels or arms \
                 and fit again.",
                count(groups.len(), "group"),
                list_some(groups.iter().map(|group| format!("({group})")), 8),
            )),
        }
    }

    /// What the page holds, and what it leaves out.
    pub fn notes(&self) -> Summary {
        let mut notes = Summary::default();
        notes.bullet(
            "The page holds fitted coefficients and each feature's rounded range, and no patient \
             rows. What is typed into it is neither stored nor sent.",
        );
        if self.suppressed.is_some() {
            notes.bullet(format!(
                "It leaves out any group of which under {FEWEST_PATIENTS} patients received one of \
                 the treatments."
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
            (_, 0) => "The ranges are point estimates, since the bootstrap replicates do not fit \
                       in 5 MB. `rewardspan advise` gives their intervals."
                .into(),
            (all, kept) => format!(
                "The {} intervals come from {} of the model's {}.{}",
                self.level,
                if kept == all {
                    "all".to_owned()
                } else {
                    thousands(kept)
                },
                count(all, "bootstrap replicate"),
                match self.grid_steps {
                    0 => String::new(),
                    steps => format!(
                        " To fit in the page, they are interpolated between {} preferences.",
                        steps + 1
                    ),
                },
            )
            .into(),
        });
        notes
    }
}

/// The modules as one, since a page that is one file cannot import.
fn script() -> String {
    let lines = MODULES.iter().flat_map(|module| module.lines());
    let own: Vec<_> = lines.filter(|line| !line.starts_with("import ")).collect();
    own.join("\n")
}

fn describe(stage: &Published, group: &Group) -> String {
    let features = &stage.model.encoding().features;
    let tests = group.iter().map(|&(feature, level)| {
        let feature = &features[feature];
        format!("{} is {}", feature.name, feature.level_name(level))
    });
    match group.len() {
        0 => "everybody".to_owned(),
        _ => list(tests, "and"),
    }
}
