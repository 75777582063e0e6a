//! The search for corners, at the vertex with the largest possible improvement first.

use std::collections::BinaryHeap;

use mdp_core::{Optimum, SolveError};

use super::cells::{cells, middle};
use super::envelope::{Envelope, Vertex};
use super::{Corner, Floor, Front, Limit, Mixture, Objectives, Point, best_mixture};

/// The most vertices of the envelope, each of which may take a solve.
const MAX_VERTICES: usize = 1_000_000;

/// The most transitions that the solves of one search may cover. They take some minutes.
const MAX_WORK: usize = 5_000_000_000;

/// The weight that stands for 0, so that the other rewards break ties. Without it a policy can be
/// dominated, and at γ = 1 can have a total that is not finite.
const TIE_BREAK: f64 = 1e-9;

/// A policy's totals, and the weights that gave it, both in the rewards' own units.
struct Found {
    totals: Vec<f64>,
    at: Vec<f64>,
}

struct Search<'a> {
    objectives: &'a Objectives<'a>,
    sizes: Vec<f64>,
    envelope: Envelope,
    /// By plane.
    found: Vec<Found>,
    /// The possible improvement, whose bits are in its own order, with a vertex and its plane.
    waiting: BinaryHeap<(u64, u32, u32)>,
    /// The largest error of a solve.
    error: f64,
}

impl Objectives<'_> {
    /// The front, or as much of it as `most_corners` and the limits on work allow.
    ///
    /// At γ = 1, a policy that stays forever and has a total that is not finite is no part of it.
    ///
    /// # Errors
    /// When a reward alone has a value that is not finite, or a solve cannot be proved.
    pub fn front(&self, most_corners: usize) -> Result<Front, SolveError> {
        let _span = tracing::info_span!("front", rewards = self.rewards.len()).entered();
        let mut search = Search::new(self)?;
        let stopped_by = search.run(most_corners)?;
        Ok(search.finish(stopped_by))
    }

    /// [`best_mixture`] over all policies. A `front` that is not whole gains the corners that this
    /// takes, by column generation: the program's dual prices are the weights to solve at.
    ///
    /// # Errors
    /// When a solve cannot be proved.
    pub fn best_mixture(
        &self,
        front: &mut Front,
        objective: usize,
        floors: &[Floor],
    ) -> Result<Mixture, SolveError> {
        loop {
            let totals = Vec::from_iter(front.corners.iter().map(|corner| &corner.totals[..]));
            let mixture = best_mixture(&totals, objective, floors);
            if front.stopped_by.is_none() {
                return Ok(mixture);
            }
            self.progress.tick("searching within the limits")?;
            let found = self.breaking_ties(&mixture.prices, &front.sizes)?;
            let terms = |totals: &[f64]| {
                Vec::from_iter(totals.iter().zip(&mixture.prices).map(|(v, w)| v * w))
            };
            let worth = |totals: &[f64]| terms(totals).into_iter().sum::<f64>();
            let rounding = 1e-11 * terms(&found.totals).into_iter().map(f64::abs).sum::<f64>();
            if totals
                .iter()
                .any(|known| worth(known) + rounding >= worth(&found.totals))
            {
                return Ok(mixture);
            }
            let place = totals.partition_point(|known| known[0] >= found.totals[0]);
            front.corners.insert(place, found.into_corner(None));
        }
    }

    /// A policy that is best at these weights, when those that are 0 stand for [`TIE_BREAK`].
    fn breaking_ties(&self, weights: &[f64], sizes: &[f64]) -> Result<Found, SolveError> {
        let both = || weights.iter().zip(sizes);
        let least = TIE_BREAK * both().map(|(weight, size)| weight * size).sum::<f64>();
        let raised =
            |(&weight, size): (&f64, &f64)| if weight > 0.0 { weight } else { least / size };
        let at = Vec::from_iter(both().map(raised));
        let totals = self.totals(&self.policy(&at)?)?;
        Ok(Found { totals, at })
    }
}

impl Found {
    fn scaled(&self, sizes: &[f64]) -> Point {
        std::array::from_fn(|k| self.totals.get(k).map_or(0.0, |total| total / sizes[k]))
    }

    fn into_corner(self, middle: Option<Vec<f64>>) -> Corner {
        let weights = middle.as_ref().unwrap_or(&self.at);
        let sum: f64 = weights.iter().sum();
        Corner {
            weights: weights.iter().map(|weight| weight / sum).collect(),
            totals: self.totals,
            found_at: self.at,
        }
    }
}

impl<'a> Search<'a> {
    /// Solves each reward alone, which gives the sizes and the first ceilings.
    fn new(objectives: &'a Objectives<'a>) -> Result<Self, SolveError> {
        let or = |size: f64, other: f64| if size > 0.0 { size } else { other };
        let payments = Vec::from_iter(objectives.rewards.iter().map(|it| or(it.largest(), 1.0)));
        let (rewards, mut optima, mut extremes) = (0..payments.len(), Vec::new(), Vec::new());
        for k in rewards.clone() {
            let alone = Vec::from_iter(rewards.clone().map(|i| f64::from(i == k) / payments[k]));
            let optimum = objectives.optimum(&alone)?;
            let value = objectives.start.mean(&optimum.values);
            optima.push([value, optimum.error_bound].map(|figure| figure * payments[k]));
            extremes.push(objectives.breaking_ties(&alone, &payments)?);
        }
        let size = |k: usize| {
            let largest = extremes
                .iter()
                .map(|it| it.totals[k].abs())
                .fold(0.0, f64::max);
            // A total that is no larger than its error is 0.
            if largest > optima[k][1] {
                largest
            } else {
                payments[k]
            }
        };
        let sizes = Vec::from_iter(rewards.clone().map(size));
        let ceilings = Vec::from_iter(rewards.clone().map(|k| optima[k][0] / sizes[k]));
        let first = extremes.swap_remove(0);
        let mut search = Self {
            objectives,
            envelope: Envelope::new(first.scaled(&sizes), &ceilings),
            found: vec![first],
            waiting: BinaryHeap::new(),
            error: rewards
                .clone()
                .map(|k| optima[k][1] / sizes[k])
                .fold(0.0, f64::max),
            sizes,
        };
        search.enqueue(rewards.map(|k| k as u32));
        Ok(search)
    }

    fn enqueue(&mut self, numbers: impl IntoIterator<Item = u32>) {
        for number in numbers {
            let vertex = self.envelope.get_mut(number).expect("it is new");
            let room = vertex.ceiling - vertex.height;
            if !vertex.is_settled && room > vertex.resolution() {
                self.waiting.push((room.to_bits(), number, vertex.plane));
            }
        }
    }

    /// Once no corner may be added, it goes on lowering the ceilings until the largest gap is a true one.
    fn run(&mut self, most_corners: usize) -> Result<Option<Limit>, SolveError> {
        let (mut work, mut stopped_by, mut true_gap) = (0, None, 0.0);
        while let Some((room, number, plane)) = self.waiting.pop() {
            let vertex = self.envelope.get_mut(number).filter(|it| it.plane == plane);
            let Some(mut vertex) = vertex.cloned() else {
                continue;
            };
            work += self.objectives.mdp.stored_transitions();
            if work > MAX_WORK || f64::from_bits(room) <= true_gap {
                return Ok(stopped_by.or(Some(Limit::Work(MAX_WORK))));
            }
            self.objectives.progress.tick("searching for corners")?;
            let better = self.solve_at(&mut vertex, stopped_by.is_some())?;
            let gap = vertex.ceiling - vertex.height;
            *self.envelope.get_mut(number).expect("it was there") = vertex;
            match better {
                Some(_) if self.found.len() >= most_corners => {
                    stopped_by = Some(Limit::Corners(most_corners))
                }
                Some(_) if self.envelope.vertex_count() > MAX_VERTICES => {
                    stopped_by = Some(Limit::Vertices(MAX_VERTICES))
                }
                Some(better) => {
                    let added = self.envelope.add(better.scaled(&self.sizes), number);
                    self.found.push(better);
                    self.enqueue(added);
                }
                None => {}
            }
            if stopped_by.is_some() {
                true_gap = gap.max(true_gap);
            }
        }
        Ok(stopped_by)
    }

    /// Lowers a vertex's ceiling to the optimal value, and returns a policy that is above it, if any is and the
    /// search goes on.
    fn solve_at(
        &mut self,
        vertex: &mut Vertex,
        is_stopped: bool,
    ) -> Result<Option<Found>, SolveError> {
        let (objectives, sizes) = (self.objectives, &self.sizes);
        let at = Vec::from_iter(vertex.weights.iter().zip(sizes).map(|(w, size)| w / size));
        let Optimum {
            values,
            actions,
            error_bound,
            ..
        } = objectives.optimum(&at)?;
        self.error = self.error.max(error_bound);
        vertex.ceiling = objectives.start.mean(&values);
        let is_above = |found: &Found| vertex.excess(&found.scaled(sizes)) > 0.0;
        let mut better = None;
        if !is_stopped && vertex.ceiling - vertex.height > vertex.resolution() + error_bound {
            let is_on_a_side = at.contains(&0.0);
            if is_on_a_side {
                better = Some(objectives.breaking_ties(&at, sizes)?).filter(is_above);
            }
            if better.is_none() {
                match objectives.totals(&actions) {
                    Ok(totals) => better = Some(Found { totals, at }).filter(is_above),
                    Err(SolveError::NoWayOut(_)) if is_on_a_side => vertex.ceiling = vertex.height,
                    Err(refusal) => return Err(refusal),
                }
            }
        }
        vertex.is_settled = better.is_none();
        Ok(better)
    }

    fn finish(self, stopped_by: Option<Limit>) -> Front {
        let cells = cells(&self.envelope, self.error);
        let gaps = cells.iter().map(|cell| cell.gap(&self.envelope));
        let gap = gaps.fold(0.0, f64::max) + self.error;
        let mut found = Vec::from_iter(self.found.into_iter().map(Some));
        let mut corners = Vec::from_iter(cells.iter().map(|cell| {
            let middle = middle(&cell.vertices).into_iter().zip(&self.sizes);
            let found = found[cell.plane].take().expect("a plane has one cell");
            found.into_corner(Some(middle.map(|(weight, size)| weight / size).collect()))
        }));
        corners.sort_by(|a, b| b.totals.partial_cmp(&a.totals).expect("totals are finite"));
        Front {
            corners,
            sizes: self.sizes,
            gap,
            error: if stopped_by.is_none() {
                gap
            } else {
                self.error
            },
            stopped_by,
        }
    }
}
