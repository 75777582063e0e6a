//! Quantiles and extremes that describe no group of under five patients.

/// A state, a level, a quantile or an extreme is kept only if it rests on this many patients. A
/// figure of fewer would describe those patients.
pub const FEWEST_PATIENTS: usize = 5;

/// A measurement, and whose it is.
pub(super) type Measured = (f64, u32);

/// The values in ascending order, in runs that each have five patients. All the values of a run are
/// replaced by its end that is nearer the middle run, so five patients lie at or beyond it on each
/// side. Values that cannot fill two runs all become one, and there are none under five patients.
pub(super) fn pooled(mut values: Vec<Measured>) -> Vec<f64> {
    values.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let (mut ends, mut end, mut patients) = (Vec::new(), 0, Vec::new());
    for ties in values.chunk_by(|a, b| a.0 == b.0) {
        for (_, patient) in ties {
            if patients.len() < FEWEST_PATIENTS && !patients.contains(patient) {
                patients.push(*patient);
            }
        }
        end += ties.len();
        if patients.len() == FEWEST_PATIENTS {
            ends.push(end);
            patients.clear();
        }
    }
    if let [end] = ends[..] {
        // One run has no inner end. Its patients' mean is nobody's own value.
        let mean = values
            .iter()
            .map(|(value, _)| value / values.len() as f64)
            .sum();
        let first = values[0].0;
        return vec![
            if first == values[end - 1].0 {
                first
            } else {
                mean
            };
            values.len()
        ];
    }
    // What is left over joins the last run.
    if let Some(last) = ends.last_mut() {
        *last = values.len();
    }
    let mut pooled = Vec::with_capacity(values.len());
    for (run, &end) in ends.iter().enumerate() {
        let nearest = if 2 * run + 1 < ends.len() {
            end - 1
        } else {
            pooled.len()
        };
        pooled.resize(end, values[nearest].0);
    }
    pooled
}

/// The lowest and the highest value that five patients reach, to two significant digits.
pub(super) fn extremes(values: impl Iterator<Item = Measured> + Clone) -> Option<[f64; 2]> {
    let reached = |sign: f64| {
        // The five highest patients so far, in descending order.
        let mut highest: Vec<Measured> = Vec::new();
        for (value, patient) in values
            .clone()
            .map(|(value, patient)| (sign * value, patient))
        {
            if highest
                .get(FEWEST_PATIENTS - 1)
                .is_none_or(|last| value > last.0)
            {
                match highest.iter_mut().find(|known| known.1 == patient) {
                    Some(known) => known.0 = known.0.max(value),
                    None => highest.push((value, patient)),
                }
                highest.sort_by(|a, b| b.0.total_cmp(&a.0));
                highest.truncate(FEWEST_PATIENTS);
            }
        }
        let value = sign * highest.get(FEWEST_PATIENTS - 1)?.0;
        format!("{value:.1e}").parse::<f64>().ok()
    };
    let [low, high] = [reached(-1.0)?, reached(1.0)?];
    Some([low.min(high), high.max(low)])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_stay_at_the_top_of_the_range_leaves_no_trace() {
        let others = (0..10).map(|patient| (f64::from(patient) + 0.01, patient));
        let values = Vec::from_iter(others.chain((100..150).map(|value| (f64::from(value), 10))));
        assert!(
            pooled(
                values
                    .iter()
                    .map(|&(value, patient)| (value, patient % 4))
                    .collect()
            )
            .is_empty()
        );
        assert_eq!(extremes(values.iter().copied()), Some([4.0, 6.0]));
        assert_eq!(pooled(values).last(), Some(&5.01));
    }
}
