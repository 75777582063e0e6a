//! Every deterministic policy, evaluated in exact rationals by textbook elimination.

use dashu_ratio::RBig;
use mdp_core::{Mdp, Solution, SolveError};

use crate::drawn::Drawn;
use crate::written::assert_close;

pub fn float(x: &RBig) -> f64 {
    x.to_f64().value()
}

/// One policy. A value of `None` is minus infinity.
pub struct Exact {
    pub policy: Vec<usize>,
    pub values: Vec<Option<RBig>>,
    pub survival: Vec<RBig>,
    pub death: Vec<RBig>,
    /// `None` where a stay may never end.
    pub steps: Vec<Option<RBig>>,
    /// Whether it has a closed set with rewards that average 0 or more.
    endless: bool,
    /// Whether it has one whose rewards average 0 but for the rounding of the inputs.
    pub nearly_endless: bool,
}

pub struct Oracle {
    pub policies: Vec<Exact>,
    pub values: Vec<RBig>,
    /// By state and action.
    pub q: Vec<Vec<RBig>>,
}

/// Solves `x = b + γ·P·x` on the states that are `unknown`, with `x = 0` on the rest.
fn solve(chances: &[Vec<RBig>], gamma: &RBig, b: &[RBig], unknown: &[bool]) -> Vec<RBig> {
    let n = b.len();
    let mut rows: Vec<Vec<RBig>> = (0..n)
        .map(|i| {
            let kept = RBig::from(u8::from(unknown[i]));
            let left =
                (0..n).map(|j| RBig::from(u8::from(i == j)) - gamma * &chances[i][j] * &kept);
            left.chain([&b[i] * &kept]).collect()
        })
        .collect();
    for i in 0..n {
        let pivot: Vec<RBig> = rows[i].iter().map(|x| x / &rows[i][i]).collect();
        for row in &mut rows {
            *row = row
                .iter()
                .zip(&pivot)
                .map(|(x, p)| x - &row[i] * p)
                .collect();
        }
        rows[i] = pivot;
    }
    rows.into_iter().map(|row| row[n].clone()).collect()
}

fn evaluate(model: &Drawn, policy: Vec<usize>, gamma: &RBig, delta: &RBig) -> Exact {
    let n = model.live();
    let mut chances = vec![vec![RBig::ZERO; n + 2]; n];
    let mut reward = vec![RBig::ZERO; n];
    let mut gross = reward.clone();
    let mut reaches = vec![vec![false; n + 2]; n];
    for state in 0..n {
        reaches[state][state] = true;
        for (next, chance, pay) in model.row(state, policy[state], delta) {
            reward[state] += &chance * &pay;
            gross[state] += &chance * pay.clone().max(-pay);
            (chances[state][next], reaches[state][next]) = (chance, true);
        }
    }
    for (via, from, to) in (0..n)
        .flat_map(|via| (0..n).flat_map(move |from| (0..n + 2).map(move |to| (via, from, to))))
    {
        reaches[from][to] |= reaches[from][via] && reaches[via][to];
    }
    let transient: Vec<bool> = (0..n)
        .map(|s| (0..n + 2).any(|t| reaches[s][t] && (t >= n || !reaches[t][s])))
        .collect();
    let sum = |b: Vec<RBig>| solve(&chances, &RBig::ONE, &b, &transient);
    let unless_reaching = |x: Vec<RBig>, bad: &dyn Fn(usize) -> bool| {
        x.into_iter()
            .enumerate()
            .map(|(s, x)| (0..n).all(|t| !(reaches[s][t] && bad(t))).then_some(x))
            .collect()
    };
    let rewarded_forever = |state: usize| !transient[state] && reward[state] != RBig::ZERO;
    let per_return = |reward: &[RBig], home: usize| {
        let away: Vec<bool> = (0..n)
            .map(|state| state != home && reaches[home][state])
            .collect();
        let rest = solve(&chances, &RBig::ONE, reward, &away);
        (0..n).fold(reward[home].clone(), |sum, next| {
            sum + &chances[home][next] * &rest[next]
        })
    };
    let undiscounted = *gamma == RBig::ONE;
    let is_endless = |paid: &[RBig]| {
        undiscounted
            && (0..n).any(|state| rewarded_forever(state) && per_return(paid, state) >= RBig::ZERO)
    };
    let nudged: Vec<RBig> = reward
        .iter()
        .zip(&gross)
        .map(|(reward, gross)| reward + gross / RBig::from(1_u64 << 47))
        .collect();
    Exact {
        values: if undiscounted {
            unless_reaching(sum(reward.clone()), &rewarded_forever)
        } else {
            solve(&chances, gamma, &reward, &vec![true; n])
                .into_iter()
                .map(Some)
                .collect()
        },
        survival: sum(chances.iter().map(|row| row[n].clone()).collect()),
        death: sum(chances.iter().map(|row| row[n + 1].clone()).collect()),
        steps: unless_reaching(sum(vec![RBig::ONE; n]), &|state| !transient[state]),
        endless: is_endless(&reward),
        nearly_endless: is_endless(&nudged),
        policy,
    }
}

impl Oracle {
    /// Returns `None` when an optimal value is not finite.
    pub fn new(model: &Drawn, gamma_tenths: u8, delta: &RBig) -> Option<Self> {
        let gamma = RBig::from(gamma_tenths) / RBig::from(10);
        let all = model
            .0
            .iter()
            .fold(vec![vec![]], |all: Vec<Vec<usize>>, actions| {
                all.iter()
                    .flat_map(|start| {
                        (0..actions.len()).map(move |action| [&start[..], &[action]].concat())
                    })
                    .collect()
            });
        let policies: Vec<Exact> = all
            .into_iter()
            .map(|policy| evaluate(model, policy, &gamma, delta))
            .collect();
        if policies.iter().any(|exact| exact.endless) {
            return None;
        }
        let best = |state: usize| {
            policies
                .iter()
                .filter_map(|exact| exact.values[state].clone())
                .max()
        };
        let values: Vec<RBig> = (0..model.live()).map(best).collect::<Option<_>>()?;
        let q = |state, action| {
            let worth = |(next, chance, pay): (usize, RBig, RBig)| {
                chance * (pay + &gamma * values.get(next).unwrap_or(&RBig::ZERO))
            };
            model
                .row(state, action, delta)
                .into_iter()
                .map(worth)
                .fold(RBig::ZERO, |sum, x| sum + x)
        };
        let q = model
            .0
            .iter()
            .enumerate()
            .map(|(s, actions)| (0..actions.len()).map(|a| q(s, a)).collect())
            .collect();
        Some(Self {
            policies,
            values,
            q,
        })
    }

    pub fn is_optimal(&self, state: usize, action: usize) -> bool {
        self.q[state][action] == self.values[state]
    }

    /// The highest chance of survival among the policies that attain the optimal values.
    pub fn best_survival(&self, state: usize) -> f64 {
        let attains = |exact: &&Exact| exact.values.iter().flatten().eq(&self.values);
        let optimal = self.policies.iter().filter(attains);
        float(optimal.map(|exact| &exact.survival[state]).max().unwrap())
    }

    fn worst_survival(&self, state: usize) -> f64 {
        let is_optimal = |(state, &action): (usize, &usize)| self.is_optimal(state, action);
        let is_greedy = |exact: &&Exact| exact.policy.iter().enumerate().all(is_optimal);
        let greedy = self.policies.iter().filter(is_greedy);
        float(greedy.map(|exact| &exact.survival[state]).min().unwrap())
    }

    /// Checks Q, the optimal actions and both ways to break their ties, in the model or in copies of it.
    pub fn assert_ties(&self, mdp: &Mdp, solution: &Solution) {
        for (original, q) in self.q.iter().enumerate() {
            let (best, worst) = (self.best_survival(original), self.worst_survival(original));
            for state in mdp.live_states().skip(original).step_by(self.q.len()) {
                assert_close(solution.fate.survival[state.index()], best);
                assert_close(solution.worst_survival[state.index()], worst);
                for (action, pair) in mdp.pairs(state).map(|pair| pair.index()).enumerate() {
                    assert_close(solution.q[pair], float(&q[action]));
                    let expected = self.is_optimal(original, action);
                    assert_eq!(solution.optimal[pair], expected, "{state:?}, {action}");
                }
            }
        }
    }
}

/// Checks values against `exact` ones, of the model or of copies of it.
#[track_caller]
pub fn assert_within<'a>(
    values: &[f64],
    exact: impl Iterator<Item = &'a RBig> + Clone,
    bound: f64,
) {
    for (&value, exact) in values.iter().zip(exact.cycle()) {
        let error = float(&(RBig::try_from(value).unwrap() - exact)).abs();
        assert!(error <= bound, "{value} is off by {error}, past {bound}");
    }
}

#[track_caller]
pub fn assert_not_finite(error: SolveError) {
    use SolveError::{EndlessReward, NoWayOut};
    assert!(matches!(error, EndlessReward(_) | NoWayOut(_)), "{error}");
}
