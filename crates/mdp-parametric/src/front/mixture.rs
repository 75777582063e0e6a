//! The best mixture of some points within limits, by the simplex method.
//!
//! Maximise `Σ x_j·v_j,objective` over shares `x ≥ 0` that add up to 1, with `Σ x_j·v_jk ≥ floor_k`.
//! The first phase minimises the shortfall `t` that every limit is allowed. The program has at most eight
//! rows, so a dense tableau serves.

/// Entries of the tableau below this are rounding, once each reward has a size of about 1.
const ROUNDING: f64 = 1e-12;

/// After this many pivots, Bland's rule takes over from the steepest column, since it cannot cycle.
const STEEPEST_PIVOTS: usize = 500;

/// A lower limit on one reward's total.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Floor {
    /// The reward's position.
    pub reward: usize,
    /// The least that its total may be.
    pub least: f64,
}

/// The answer of [`best_mixture`].
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Mixture {
    /// The share of each point, or `None` if no mixture meets the limits.
    pub shares: Option<Vec<f64>>,
    /// Weights of the rewards at which a further point must beat all these to change the answer.
    pub prices: Vec<f64>,
}

/// The mixture of `points` with the highest total of the reward `objective`, among those that meet
/// every floor. At most one more point than there are floors has a share.
///
/// # Panics
/// When there is no point.
pub fn best_mixture(points: &[&[f64]], objective: usize, floors: &[Floor]) -> Mixture {
    let (count, limits) = (points.len(), floors.len());
    let scales = Vec::from_iter(floors.iter().map(|it| scale(points, it.reward, it.least)));
    // The columns are the shares, each floor's surplus, the shortfall, and the right-hand side.
    let (shortfall, width) = (count + limits, count + limits + 2);
    let mut rows = vec![vec![0.0; width]; limits + 1];
    for (i, floor) in floors.iter().enumerate() {
        for (entry, point) in rows[i].iter_mut().zip(points) {
            *entry = floor.least / scales[i] - point[floor.reward] / scales[i];
        }
        (rows[i][count + i], rows[i][shortfall]) = (1.0, -1.0);
    }
    rows[limits][..count].fill(1.0);
    rows[limits][width - 1] = 1.0;
    let mut tableau = Tableau {
        rows,
        basis: (count..=shortfall).collect(),
    };
    tableau.pivot(limits, 0);
    let worst = (0..limits).min_by(|&a, &b| tableau.value(a).total_cmp(&tableau.value(b)));
    if let Some(row) = worst.filter(|&row| tableau.value(row) < 0.0) {
        tableau.pivot(row, shortfall);
    }

    let prices = |gains: &[f64], of_objective: f64| {
        let mut prices = vec![0.0; points[0].len()];
        prices[objective] = of_objective;
        for (i, floor) in floors.iter().enumerate() {
            prices[floor.reward] += (-gains[count + i]).max(0.0) / scales[i];
        }
        prices
    };
    let mut costs = vec![0.0; shortfall + 1];
    costs[shortfall] = -1.0;
    let gains = tableau.maximise(&costs, shortfall);
    if let Some(row) = tableau.basis.iter().position(|&it| it == shortfall) {
        if tableau.value(row) > ROUNDING {
            let prices = prices(&gains, 0.0);
            return Mixture {
                shares: None,
                prices,
            };
        }
        let size = |column: &usize| tableau.rows[row][*column].abs();
        let surplus = (count..shortfall).max_by(|a, b| size(a).total_cmp(&size(b)));
        tableau.rows[row][width - 1] = 0.0;
        tableau.pivot(row, surplus.expect("a shortfall has its floor"));
    }
    let unit = scale(points, objective, 0.0);
    for (cost, point) in costs.iter_mut().zip(points) {
        *cost = point[objective] / unit;
    }
    let gains = tableau.maximise(&costs, shortfall);

    let mut shares = vec![0.0; count];
    for (row, &column) in tableau
        .basis
        .iter()
        .enumerate()
        .filter(|(_, it)| **it < count)
    {
        shares[column] = tableau.value(row).max(0.0);
    }
    let sum: f64 = shares.iter().sum();
    Mixture {
        shares: Some(shares.into_iter().map(|share| share / sum).collect()),
        prices: prices(&gains, 1.0 / unit),
    }
}

/// The size of a limit, or of a reward's middle total if that is larger. One far point does not set it.
fn scale(points: &[&[f64]], reward: usize, limit: f64) -> f64 {
    let mut sizes = Vec::from_iter(
        points
            .iter()
            .map(|it| it[reward].abs())
            .filter(|&it| it > 0.0),
    );
    sizes.sort_by(f64::total_cmp);
    match sizes.get(sizes.len() / 2).unwrap_or(&0.0).max(limit.abs()) {
        0.0 => 1.0,
        size => size,
    }
}

struct Tableau {
    rows: Vec<Vec<f64>>,
    /// The column that each row gives the value of.
    basis: Vec<usize>,
}

impl Tableau {
    fn value(&self, row: usize) -> f64 {
        *self.rows[row]
            .last()
            .expect("a row has its right-hand side")
    }

    fn pivot(&mut self, row: usize, column: usize) {
        let divisor = self.rows[row][column];
        let unit = Vec::from_iter(self.rows[row].iter().map(|entry| entry / divisor));
        for other in &mut self.rows {
            let factor = other[column];
            (other.iter_mut().zip(&unit)).for_each(|(entry, unit)| *entry -= factor * unit);
        }
        (self.rows[row], self.basis[row]) = (unit, column);
    }

    /// Pivots until none of the first `columns` gains anything, and returns what each would gain.
    fn maximise(&mut self, costs: &[f64], columns: usize) -> Vec<f64> {
        let mut pivots = 0;
        loop {
            let terms = |column: usize| {
                let basic = self.rows.iter().zip(&self.basis);
                let paid = basic.map(move |(row, &basic)| -costs[basic] * row[column]);
                paid.chain([costs[column]])
            };
            let gains = Vec::from_iter((0..columns).map(|column| terms(column).sum::<f64>()));
            let is_clear = |&column: &usize| {
                gains[column] > 0.01 * ROUNDING * terms(column).map(f64::abs).sum::<f64>()
            };
            let leaving = |column: usize| {
                let ratio = |row: usize| self.value(row).max(0.0) / self.rows[row][column];
                let rows = (0..self.rows.len()).filter(|&row| self.rows[row][column] > ROUNDING);
                let order = |&a: &usize, &b: &usize| {
                    (ratio(a).total_cmp(&ratio(b))).then(self.basis[a].cmp(&self.basis[b]))
                };
                Some((rows.min_by(order)?, column))
            };
            let mut candidates = (0..columns).filter(is_clear).filter_map(leaving);
            let next = match pivots < STEEPEST_PIVOTS {
                true => candidates.max_by(|a, b| gains[a.1].total_cmp(&gains[b.1])),
                false => candidates.next(),
            };
            // Rounding could make even Bland's rule go round among bases that are equally good.
            match next.filter(|_| pivots < STEEPEST_PIVOTS + 20 * columns) {
                Some((row, column)) => self.pivot(row, column),
                None => return gains,
            }
            pivots += 1;
        }
    }
}
