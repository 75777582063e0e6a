//! The stays of one held-out fold, scored under policies from the other folds.

use mdp_core::{Mdp, PairId, Progress, Start};

use super::adjusted::Regressions;
use super::gain::{Behaviour, Ratios};
use super::paths::{Move, PARTS, Path, Paths, Place};
use super::scores::{Scores, StayScore};
use super::weights::{Weights, chance_of_being_observed};
use crate::Error;
use crate::estimate::Fit;
use crate::rule::{Chances, EXTRAPOLATION_LIMIT, Occupancy, Rule, Values, mix};
use crate::sample::Sample;
use crate::target::Followed;

/// The pseudo-rows of each pair in the models that give `V` and the weights, and in that of fitted-Q
/// evaluation.
const PSEUDO_ROWS_FOR_V: f64 = 10.0;
const PSEUDO_ROWS_FOR_FITTED_Q: f64 = 1.0;

/// Under a horizon, the most steps times rows and transitions that one fold may go through.
const MOST_WORK: usize = 20_000_000_000;

pub(super) struct Scorer<'a> {
    fit: &'a Fit,
    paths: Paths<'a>,
    /// For each part, the model of the other parts.
    without_part: Vec<Mdp>,
    whole_fold: Mdp,
    /// Under a small prior, the model that gives the weights. A policy that was maximised on raw
    /// counts follows their lucky transitions, so its visits there are far from its true ones.
    smoothed: Option<Mdp>,
    given_start: Option<Start>,
    stays: &'a [(usize, usize)],
    /// What adjusts for the features, if the log has any.
    adjusted: Option<(&'a Regressions, Behaviour<'a>)>,
    /// Under a horizon, the chance of not being censored before each step.
    observed: Option<Vec<f64>>,
    progress: &'a Progress,
}

/// One policy in the model that scores one part.
struct Evaluated<'a> {
    rule: &'a Rule,
    weights: &'a Weights,
    mdp: &'a Mdp,
    values: Values,
    /// The mean of `V` at the start.
    at_start: Chances,
}

impl<'a> Scorer<'a> {
    /// Prepares to score `stays`, each with its part, under any of `rules`.
    pub fn new<'r>(
        training: &Sample<'a>,
        stays: &'a [(usize, usize)],
        rules: impl Iterator<Item = &'r Rule> + Clone,
        regressions: Option<&'a Regressions>,
        horizon: Option<usize>,
        progress: &'a Progress,
    ) -> Result<Self, Error> {
        let (log, fit) = (training.log, training.fit);
        let mdp = &fit.model.mdp;
        let wanted = mdp.live_states().flat_map(|state| {
            let rules = rules.clone();
            mdp.pairs(state)
                .map(move |pair| rules.clone().any(|rule| rule.takes(state, pair)))
        });
        let paths = Paths::new(log, fit, stays);
        let counts = paths.count(&wanted.collect::<Vec<_>>());
        let without_part = (0..PARTS).map(|part| counts.model(Some(part), PSEUDO_ROWS_FOR_V));
        Ok(Self {
            fit,
            without_part: without_part.collect::<Result<_, _>>()?,
            whole_fold: counts.model(None, PSEUDO_ROWS_FOR_FITTED_Q)?,
            smoothed: counts.smoothed_training(PSEUDO_ROWS_FOR_V)?,
            paths,
            given_start: training.given_start()?,
            stays,
            adjusted: regressions.map(|found| {
                (
                    found,
                    Behaviour::new(training, found.choices.as_ref(), rules),
                )
            }),
            observed: horizon.map(|horizon| chance_of_being_observed(log, horizon)),
            progress,
        })
    }

    /// `target` is what else is known of `rule`, if the user brought it. With features, the scores are
    /// gains over the clinicians.
    pub fn score(&self, rule: &Rule, target: Option<&Followed>) -> Result<Scores, Error> {
        let (mut scores, occupancy) = self.by_states(rule, target)?;
        if let Some((regressions, behaviour)) = &self.adjusted {
            let ratios = match &self.observed {
                Some(observed) => Ratios::by_step(self.fit, &occupancy.visits, observed),
                None => Ratios::stationary(self.fit, &occupancy.visits[0]),
            };
            let stays = self.stays.iter().map(|&(stay, _)| stay);
            regressions.adjust(
                &mut scores,
                stays,
                behaviour,
                (rule, &ratios, &occupancy.trapped),
            );
            if let Some(sums) = scores
                .adjusted
                .as_ref()
                .filter(|sums| target.is_some() && sums.steps > 0.0)
            {
                scores.unsupported += sums.deferred / sums.steps * self.stays.len() as f64;
            }
        }
        Ok(scores)
    }

    /// The doubly robust scores in the states alone, and where the policy takes its patients.
    pub fn by_states(
        &self,
        rule: &Rule,
        target: Option<&Followed>,
    ) -> Result<(Scores, Occupancy), Error> {
        let (fit, progress) = (self.fit, self.progress);
        let start = self.given_start.as_ref().unwrap_or(&fit.model.start);
        let horizon = self.observed.as_ref().map(Vec::len);
        let training = self.smoothed.as_ref().unwrap_or(&fit.model.mdp);
        let occupancy = rule.occupancy(training, start, horizon, fit.longest_stay, progress)?;
        let weights = Weights::new(
            fit,
            &occupancy.visits,
            self.observed.as_deref().unwrap_or_default(),
        );
        let rows: usize = self
            .paths
            .paths
            .iter()
            .map(|path| self.paths.moves(path).len())
            .sum();
        if weights.stages() * (rows + PARTS * self.whole_fold.stored_transitions()) > MOST_WORK {
            return Err(Error::HorizonTooLong(weights.stages()));
        }
        let evaluate = |mdp| -> Result<Evaluated, Error> {
            let values = rule.values(mdp, horizon.map(|_| weights.stages()), progress)?;
            Ok(Evaluated {
                rule,
                weights: &weights,
                mdp,
                at_start: values.from(start),
                values,
            })
        };

        let stays = self.paths.paths.len();
        let mut scores = Scores {
            by_stay: vec![StayScore::default(); stays],
            extrapolates: occupancy.extrapolates,
            escapes: stays as f64 * self.escapes(rule, &occupancy),
            actions: vec![self.first_actions(rule)],
            ..Scores::default()
        };
        for (part, mdp) in self.without_part.iter().enumerate() {
            let evaluated = evaluate(mdp)?;
            for (place, path) in self
                .paths
                .paths
                .iter()
                .enumerate()
                .filter(|(_, path)| path.part == part)
            {
                let (mut stay, death) = self.doubly_robust(&evaluated, path);
                let (ratio, survival) = self.importance_sample(&evaluated, path);
                stay.importance_ratio = ratio;
                scores.by_stay[place] = stay;
                scores.death += death;
                scores.weighted_survival += ratio * survival;
            }
        }
        let fitted_q = evaluate(&self.whole_fold)?;
        scores.fitted_q = self
            .paths
            .paths
            .iter()
            .map(|path| self.first_value(&fitted_q, path)[0])
            .sum();
        if let Some(target) = target {
            let over_steps = |chance: &dyn Fn(usize) -> f64| -> f64 {
                let by_state = occupancy
                    .visits
                    .iter()
                    .flat_map(|visits| visits.iter().enumerate());
                by_state.map(|(state, visits)| visits * chance(state)).sum()
            };
            let per_step = stays as f64 / over_steps(&|_| 1.0).max(f64::MIN_POSITIVE.sqrt());
            scores.unsupported = per_step * over_steps(&|state| target.unsupported[state]);
            scores.silent = per_step * over_steps(&|state| target.silent[state]);
        }
        for (step, visits) in occupancy.visits.iter().enumerate() {
            for (state, visits) in training
                .live_states()
                .zip(visits)
                .filter(|(_, visits)| **visits > 0.0)
            {
                let untaken = |pair: PairId| {
                    rule.chance(step, state, pair)
                        * (1.0 - fit.rows_per_stay[pair.index()] / fit.rows_in(state))
                };
                let exposed = training
                    .pairs(state)
                    .filter(|pair| fit.actions[pair.index()].is_some())
                    .map(untaken);
                scores.exposure.add(
                    fitted_q.values.at(step, state)[0],
                    stays as f64 * visits * exposed.sum::<f64>(),
                );
            }
        }
        Ok((scores, occupancy))
    }

    /// The chance of being parked in a trap and leaving it after all, in the longest stay that a figure
    /// may rest on. If `n` rows show no exit, the rule of succession gives one in the next `t` a chance
    /// of `t / (n + t)`.
    fn escapes(&self, rule: &Rule, occupancy: &Occupancy) -> f64 {
        let (fit, mdp) = (self.fit, &self.fit.model.mdp);
        let steps = (EXTRAPOLATION_LIMIT * fit.longest_stay) as f64;
        let parked = mdp
            .live_states()
            .zip(&occupancy.trapped)
            .filter(|(_, chance)| **chance > 0.0);
        let escaping = parked.map(|(state, chance)| {
            let rows = mdp
                .pairs(state)
                .map(|pair| rule.chance(0, state, pair) * fit.rows_per_stay[pair.index()]);
            chance * steps / (fit.stays * rows.sum::<f64>() + steps)
        });
        escaping.sum()
    }

    /// `V(s₁)`, or its mean over the start where the stay's own does not count or is not known.
    fn first_value(&self, evaluated: &Evaluated, path: &Path) -> Chances {
        match path.start.filter(|_| self.given_start.is_none()) {
            Some(start) => evaluated.values.at(start.step as usize, start.state),
            None => evaluated.at_start,
        }
    }

    /// Whether a state with these chances lies in a trap, where a stay stops scoring.
    fn is_trapped(&self, chances: Chances) -> bool {
        self.observed.is_none() && chances == [0.0; 2]
    }

    /// The stay's score for survival, and that for death.
    fn doubly_robust(&self, evaluated: &Evaluated, path: &Path) -> (StayScore, f64) {
        let (mut stay, mut score) = (StayScore::default(), self.first_value(evaluated, path));
        // A stay that starts in a trap has no weighted row, yet it is evidence that patients start there.
        if self.is_trapped(score) {
            stay.weight = 1.0;
        }
        for step in self.paths.moves(path) {
            let (state, mut row_weight) = (step.from.state, 0.0);
            for stage in 0..evaluated.weights.stages() {
                let weight = evaluated.weights.of(stage, state, step.from.step as usize);
                let weight = weight * self.action_ratio(evaluated.rule, stage, step);
                if weight > 0.0 {
                    let (before, after) = (
                        evaluated.values.at(stage, state),
                        self.value_after(evaluated, stage, step),
                    );
                    score = mix([(1.0, score), (weight, after), (-weight, before)].into_iter());
                    row_weight += weight;
                }
            }
            stay.weight += row_weight;
            if step
                .to
                .is_some_and(|to| evaluated.mdp.outcome(to.state).is_some())
            {
                stay.outcome_weight = row_weight;
            }
        }
        (stay.score, stay.unadjusted) = (score[0], score[0]);
        (stay, score[1])
    }

    /// The stay's importance ratio, and whether it survived. A censored stay has its last `V` instead.
    fn importance_sample(&self, evaluated: &Evaluated, path: &Path) -> (f64, f64) {
        let mut survival = self.first_value(evaluated, path)[0];
        let mut ratio = self
            .given_start
            .as_ref()
            .map_or(1.0, |given| self.start_ratio(given, path));
        let horizon = self
            .observed
            .as_ref()
            .map_or(usize::MAX, |_| evaluated.weights.stages());
        let counts = |step: &&Move| {
            let Place { state, step } = step.from;
            (step as usize) < horizon && !self.is_trapped(evaluated.values.at(0, state))
        };
        for step in self.paths.moves(path).iter().take_while(counts) {
            ratio *= self.action_ratio(evaluated.rule, step.from.step as usize, step);
            survival = self.value_after(evaluated, step.from.step as usize, step)[0];
        }
        (ratio, survival)
    }

    /// The chance of a stay's first state under the `given` start, over that in the log. It is 0 for
    /// all stays if the given start has a state in which no logged stay begins.
    fn start_ratio(&self, given: &Start, path: &Path) -> f64 {
        let (given, logged) = (given.chances(), self.fit.model.start.chances());
        let state = path
            .start
            .filter(|start| start.step == 0)
            .map(|start| start.state.index());
        let is_covered = || {
            given
                .iter()
                .zip(logged)
                .all(|(&given, &logged)| given == 0.0 || logged > 0.0)
        };
        let state = state.filter(|&state| given[state] > 0.0 && is_covered());
        state.map_or(0.0, |state| given[state] / logged[state])
    }

    /// `π(a | s) / b(a | s)`. Under `logged` the policy takes every action as often as the clinicians.
    fn action_ratio(&self, rule: &Rule, stage: usize, step: &Move) -> f64 {
        let (state, logged) = (step.from.state, self.fit.logged_pair(step.from.state));
        let rows = |pair: PairId| self.fit.rows_per_stay[pair.index()];
        let own = step.pair.map_or(0.0, |pair| {
            rule.chance(stage, state, pair) * rows(logged) / rows(pair)
        });
        own + rule.chance(stage, state, logged)
    }

    /// `V` where a move led, had it been made at `stage`. All that a censored move tells is that the
    /// next state was live, so it takes the mean over its pair's live successors.
    fn value_after(&self, evaluated: &Evaluated, stage: usize, step: &Move) -> Chances {
        let Evaluated {
            rule, mdp, values, ..
        } = evaluated;
        if let Some(to) = step.to {
            return values.at(stage + (to.step - step.from.step) as usize, to.state);
        }
        let state = step.from.state;
        let pair = step
            .pair
            .filter(|&pair| rule.chance(stage, state, pair) > 0.0);
        let transitions = mdp.transitions(pair.unwrap_or(self.fit.logged_pair(state)));
        let live = transitions.filter(|transition| mdp.outcome(transition.next).is_none());
        match live
            .clone()
            .map(|transition| transition.probability)
            .sum::<f64>()
        {
            0.0 => values.at(stage, state),
            chance => mix(live.map(|t| (t.probability / chance, values.at(stage + 1, t.next)))),
        }
    }

    fn first_actions(&self, rule: &Rule) -> Vec<Option<u32>> {
        let fit = self.fit;
        let action = |state| {
            let pair = fit
                .model
                .mdp
                .pairs(state)
                .find(|&pair| rule.chance(0, state, pair) == 1.0);
            fit.actions[pair?.index()]
        };
        fit.ids.iter().map(|id| id.and_then(action)).collect()
    }
}
