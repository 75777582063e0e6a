//! The weights at which each option is best.
//!
//! Option `a` is best at the weights `w` where `w·(v_a − v_b) ≥ 0` for every other `b`. Each of
//! those is a half-plane, so the region is the triangle with one straight cut for each rival.

/// Three weights that add up to 1, or an option's three values.
pub(super) type Triple = [f64; 3];

pub(super) const CORNERS: [Triple; 3] = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];

/// The corners of the region in which `own` is as good as all `rivals`, in order.
pub(super) fn region(own: Triple, rivals: impl Iterator<Item = Triple>) -> Vec<Triple> {
    rivals.fold(CORNERS.to_vec(), |polygon, rival| {
        let lead = |w: &Triple| (0..3).map(|k| w[k] * (own[k] - rival[k])).sum::<f64>();
        let mut kept = Vec::new();
        for (from, to) in sides(&polygon) {
            let (here, there) = (lead(from), lead(to));
            if here >= 0.0 {
                kept.push(*from);
            }
            if here * there < 0.0 {
                let share = here / (here - there);
                kept.push([0, 1, 2].map(|k| from[k] + share * (to[k] - from[k])));
            }
        }
        kept
    })
}

/// A region's share of the triangle, and its centre of mass.
pub(super) fn area_and_centre(polygon: &[Triple]) -> (f64, Triple) {
    let (mut area, mut moment) = (0.0, [0.0; 3]);
    for (from, to) in sides(polygon) {
        // The triangle that this side makes with the first corner.
        let part = from[1] * to[2] - to[1] * from[2];
        area += part;
        (0..3).for_each(|k| moment[k] += part * (CORNERS[0][k] + from[k] + to[k]) / 3.0);
    }
    (area, moment.map(|sum| sum / area))
}

fn sides(polygon: &[Triple]) -> impl Iterator<Item = (&Triple, &Triple)> {
    polygon.iter().zip(polygon.iter().cycle().skip(1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn three_specialists_get_a_third_each() {
        let (area, centre) = area_and_centre(&region(CORNERS[0], CORNERS.into_iter()));
        assert!((area - 1.0 / 3.0).abs() < 1e-15);
        // The mean of the largest of three uniform spacings is (1 + 1/2 + 1/3)/3.
        assert!((centre[0] - 11.0 / 18.0).abs() < 1e-15);
    }

    #[test]
    fn each_region_is_as_large_as_a_search_of_the_weights_finds() {
        let value = |i: i32| (f64::from(i * i) * 1.7).sin();
        let options = Vec::from_iter((0..9).map(|a| [0, 1, 2].map(|k| value(3 * a + k))));
        let (steps, mut wins) = (400, [0.0; 9]);
        for (i, j) in (0..steps).flat_map(|i| (0..steps - i).map(move |j| (i, j))) {
            let w = [i, j, steps - 1 - i - j].map(|n| f64::from(n) + 1.0 / 3.0);
            let total = |a: &usize| (0..3).map(|k| w[k] * options[*a][k]).sum::<f64>();
            wins[(0..9).max_by(|a, b| total(a).total_cmp(&total(b))).unwrap()] += 1.0;
        }
        assert!(wins.iter().filter(|&&wins| wins > 0.0).count() >= 3);
        for (own, found) in options.iter().zip(wins) {
            let (area, _) = area_and_centre(&region(*own, options.iter().copied()));
            assert!((area - found / wins.iter().sum::<f64>()).abs() < 0.005);
        }
    }
}
