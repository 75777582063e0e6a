//! Each design's optimal actions and survival for every γ in a range.

use mdp_core::{Discount, Progress};
use mdp_parametric::{DiscountPiece, EveryDiscount, every_discount};
use rayon::prelude::*;
use serde::{Serialize, Serializer};

use super::{AtDiscount, SAME_SURVIVAL};
use crate::named_reward::{NamedReward, transitions};
use crate::problem::{Changes, Problem};
use crate::{DesignName, Error, Model, Settings};

/// Two designs' knots are one when they are this close.
const SAME_KNOT: f64 = 1e-9;

/// A range of γ over which a design's optimal actions stay the same.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct GammaPiece {
    /// Its lower end.
    pub from: f64,
    /// Its upper end.
    pub to: f64,
    /// The highest chance of survival among the optimal policies.
    pub p_survival: f64,
    /// How it differs from the piece before.
    #[serde(flatten)]
    pub changes: Changes,
}

/// What holds towards the top of a range of γ.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct GammaRange {
    /// The lowest γ.
    pub from: Discount,
    /// The highest.
    pub to: Discount,
    /// The γ from which on all designs have the same optimal actions, if they come to.
    pub agree_from: Option<f64>,
    /// The γ from which on all designs have the same survival, if they come to.
    pub same_survival_from: Option<f64>,
    /// The γ above which no design's optimal actions change again, unless they never do.
    pub last_change: Option<f64>,
    /// Whether the designs agree at γ = 1 itself, which need not be the limit of the γ below it. It is
    /// `None` if the range stops short of 1, or the designs have no solution there.
    pub agree_at_one: Option<bool>,
}

/// The designs at every γ in a range.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct EveryGamma {
    /// The range, and what holds in it.
    #[serde(rename = "gamma_range")]
    pub range: GammaRange,
    /// Each design's pieces, which cover the range.
    #[serde(rename = "gamma_pieces", serialize_with = "by_name")]
    pub designs: Vec<(DesignName, Vec<GammaPiece>)>,
}

fn by_name<S: Serializer>(
    designs: &[(DesignName, Vec<GammaPiece>)],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_map(designs.iter().map(|(name, pieces)| (name, pieces)))
}

impl EveryGamma {
    /// Solves each design from one γ to a higher one, in place of that of `settings`. Within a horizon,
    /// a change at any step counts.
    ///
    /// # Errors
    /// When the range does not ascend, the settings are not usable, or a value cannot be proved.
    pub fn new(
        model: &Model,
        settings: &Settings,
        [from, to]: [Discount; 2],
        progress: &Progress,
    ) -> Result<Self, Error> {
        if from >= to {
            return Err(Error::DiscountRange([from, to]));
        }
        model.require_an_outcome()?;
        let designs = NamedReward::designs(&model.mdp, model.own_kind, settings)?;
        let problem = Problem::new(model, designs, settings)?;
        let (mdp, all) = (problem.mdp(), 0..problem.named.len());
        // A model's own reward is often one of the usual designs.
        let are_same =
            |a, b| transitions(mdp).all(|(.., it)| problem.pays(a, it) == problem.pays(b, it));
        let firsts = Vec::from_iter(
            all.clone()
                .map(|k| (0..k).find(|&j| are_same(j, k)).unwrap_or(k)),
        );
        let walk = |k: usize| {
            let pay = |transition| problem.pays(k, transition);
            let walk = || every_discount(mdp, &pay, [from, to], problem.start(), progress);
            (firsts[k] == k)
                .then(walk)
                .transpose()
                .map_err(|cause| Error::EveryDiscount {
                    design: problem.named[k].design(),
                    cause,
                })
        };
        let walks = Vec::from_par_iter(all.into_par_iter().map(walk));
        let walks = walks.into_iter().collect::<Result<Vec<_>, _>>()?;
        let walks = Vec::from_iter(firsts.iter().flat_map(|&first| &walks[first]));

        let piece = |piece: &DiscountPiece| GammaPiece {
            from: piece.from,
            to: piece.to,
            p_survival: piece.p_survival,
            changes: problem.changes([&piece.lost, &piece.gained]),
        };
        let named = problem.named.iter().zip(&walks);
        let knots = walks
            .iter()
            .flat_map(|walk| &walk.pieces[1..])
            .map(|piece| piece.from);
        Ok(Self {
            range: GammaRange {
                from,
                to,
                agree_from: agree_from(&walks),
                same_survival_from: same_survival_from(&walks),
                last_change: knots.reduce(f64::max),
                agree_at_one: match to == Discount::NONE {
                    true => agree_at_one(model, settings, progress)?,
                    false => None,
                },
            },
            designs: named
                .map(|(it, walk)| (it.design(), walk.pieces.iter().map(piece).collect()))
                .collect(),
        })
    }
}

/// Goes back from the last piece, for as long as all designs make the same change at the same γ.
fn agree_from(walks: &[&EveryDiscount]) -> Option<f64> {
    if walks
        .iter()
        .any(|walk| walk.last_optimal != walks[0].last_optimal)
    {
        return None;
    }
    let from_the_end = |back: usize| {
        let pieces = Vec::from_iter(walks.iter().map(|it| &it.pieces[it.pieces.len() - back]));
        let first = pieces[0];
        let are_alike = pieces.iter().all(|it| {
            (it.from - first.from).abs() <= SAME_KNOT
                && (&it.lost, &it.gained) == (&first.lost, &first.gained)
        });
        let is_a_start = walks.iter().any(|it| it.pieces.len() == back);
        (is_a_start || !are_alike).then(|| pieces.iter().map(|it| it.from).fold(0.0, f64::max))
    };
    (1..=walks[0].pieces.len()).find_map(from_the_end)
}

/// Goes back from the last pieces, knot by knot, for as long as their survival is the same.
fn same_survival_from(walks: &[&EveryDiscount]) -> Option<f64> {
    let mut rests = Vec::from_iter(walks.iter().map(|walk| &walk.pieces[..]));
    let mut from = None;
    while let Some(pieces) = rests
        .iter()
        .map(|rest| rest.last())
        .collect::<Option<Vec<_>>>()
    {
        if pieces
            .iter()
            .any(|it| (it.p_survival - pieces[0].p_survival).abs() > SAME_SURVIVAL)
        {
            break;
        }
        let knot = pieces.iter().map(|it| it.from).fold(0.0, f64::max);
        for (rest, piece) in rests.iter_mut().zip(pieces) {
            if piece.from >= knot - SAME_KNOT {
                rest.split_off_last();
            }
        }
        from = Some(knot);
    }
    from
}

fn agree_at_one(
    model: &Model,
    settings: &Settings,
    progress: &Progress,
) -> Result<Option<bool>, Error> {
    match AtDiscount::new(model, settings, Discount::NONE, progress) {
        Ok(AtDiscount { designs, pairs, .. }) => {
            let mut survivals = designs
                .iter()
                .map(|it| it.p_survival - designs[0].p_survival);
            let are_same = pairs.iter().all(|pair| pair.set_differences == 0);
            Ok(Some(
                are_same && survivals.all(|gap| gap.abs() <= SAME_SURVIVAL),
            ))
        }
        Err(refusal) if refusal.is_stopped() => Err(refusal),
        Err(_) => Ok(None),
    }
}
