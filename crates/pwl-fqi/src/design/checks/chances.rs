//! A column of chances against the arms that were received.
//!
//! If it holds the chance of the arm received, then in each arm the inverse chances add up to about
//! all the patients to whom that arm was open.

use super::Suspicion;
use crate::Error;
use crate::design::assembly::Checked;

/// The normal quantile of the checks' threshold.
const Z: f64 = 3.29;
/// The share by which inverse chances may miss their expected sum, however certain that is. A long
/// tail of small chances makes a sample fall somewhat short.
const TOLERANCE: f64 = 0.25;

/// One arm's inverse chances, over the patients to whom it was open.
#[derive(Default, Clone, Copy)]
struct Total {
    open: f64,
    implied: f64,
    squares: f64,
}

impl Total {
    /// `inverse` is 0 for a patient who received another arm.
    fn add(&mut self, inverse: f64) {
        self.open += 1.0;
        self.implied += inverse;
        self.squares += (inverse - 1.0).powi(2);
    }

    fn miss(self) -> f64 {
        (self.implied - self.open).abs()
    }

    fn is_within_chance(self) -> bool {
        self.miss() <= Z * self.squares.sqrt()
    }
}

impl Checked<'_> {
    /// Looks at everybody who was treated, since the analysed may differ by arm through who is lost.
    /// A patient whose chance is 1 plainly had no other arm, and is not counted.
    pub(in crate::design) fn check_chances(
        &self,
        t: usize,
        arms: &[String],
        column: &str,
    ) -> Result<(), Error> {
        let (cells, chances) = (&self.cells[t], self.patients.numbers(t, column)?);
        let arm_of_code = cells.action.places(arms);
        // By arm: as the column stands, and if it were the chance of the other arm.
        let mut totals = vec![[Total::default(); 2]; arms.len()];
        for (patient, &chance) in chances.iter().enumerate() {
            if cells.has_action(patient)
                && self.is_tested(patient)
                && chance > 0.0
                && chance < 1.0
                && let Some(received) = cells.action.code(patient).and_then(|c| arm_of_code[c])
                && let Ok(open) = cells.screening.open(patient)
            {
                for arm in open.iter() {
                    let has_it = f64::from(arm == received);
                    totals[arm][0].add(has_it / chance);
                    totals[arm][1].add(has_it / (1.0 - chance));
                }
            }
        }
        let suspect = |(arm, [given, turned]): (usize, [Total; 2])| {
            let is_turned = arms.len() == 2
                && turned.is_within_chance()
                && totals[1 - arm][0].is_within_chance();
            let is_far = is_turned || given.miss() > TOLERANCE * given.open;
            (is_far && !given.is_within_chance()).then(|| Suspicion::ChancesDoNotAddUp {
                stage: t + 1,
                column: column.to_owned(),
                arm: arms[arm].clone(),
                implied: given.implied,
                open: given.open as usize,
                chance_of: is_turned.then(|| arms[1 - arm].clone()),
            })
        };
        let found = totals.iter().copied().enumerate().find_map(suspect);
        found.map_or(Ok(()), |suspicion| Err(suspicion.into()))
    }
}
