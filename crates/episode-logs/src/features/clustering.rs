//! Features to states: a scale and a stretch for each feature, and the centres of k-means.

use std::cmp::Reverse;

use mdp_core::{Outcome, Progress, Stopped};
use rand::seq::SliceRandom;
use rand_pcg::Pcg64;

use super::columns::{Feature, FeatureValues};
use super::disclosure::FEWEST_PATIENTS;
use super::distances::Blocks;
use super::doses::Component;
use super::points::Points;
use super::relevance::stretches;
use super::scale::Scale;
use crate::log::{Log, count_patients};

/// Scales are learned from at most this many rows, and centres from at least this many.
pub(super) const SAMPLE: usize = 20_000;
/// The sampled rows for each centre, for seeding and for Lloyd's iterations.
const ROWS_PER_CENTRE: [usize; 2] = [16, 40];
/// The most iterations on the sample, and then on all the training rows.
const ITERATIONS: [usize; 2] = [20, 1];

/// A coordinate marks a state out if its centre is this far from the mean of all rows.
const MARKED: f32 = 0.6;
/// A state is named by at most this many of them.
const MOST_MARKS: usize = 3;

/// The rows that something is learned from.
pub(super) struct Training<'a> {
    /// A patient's rows come together.
    pub rows: Vec<u32>,
    /// The patient of each of the log's rows.
    pub patients: &'a [u32],
    /// The outcome of each row's stay.
    pub outcomes: &'a [Option<Outcome>],
    /// All the stays, with their actions.
    pub log: &'a Log,
    pub components: &'a [Component],
}

impl Training<'_> {
    /// The number of patients in each of `groups` groups, given the group of each row that has one.
    fn patients_by(&self, group: impl Fn(usize) -> Option<u32>, groups: usize) -> Vec<usize> {
        let rows = self.rows.iter().map(|&row| row as usize);
        count_patients(
            rows.filter_map(|row| Some((self.patients[row] as usize, group(row)?))),
            groups,
        )
    }
}

/// The rule that gives a row its state.
#[derive(Debug, Clone, PartialEq)]
pub struct Clustering {
    /// Each feature's name and scale.
    pub scales: Vec<(String, Scale)>,
    /// What each feature's coordinates are multiplied by, from 0 to 1.
    pub stretches: Vec<f32>,
    /// Each state's centre. A row's state is that of the nearest.
    pub centres: Vec<Vec<f32>>,
}

impl Clustering {
    /// Learns up to `clusters` states from the `training` rows, and gives every row its state. States
    /// are numbered from that with the most patients.
    pub(super) fn learn(
        features: &[Feature],
        training: &Training,
        clusters: usize,
        rng: &mut Pcg64,
        progress: &Progress,
    ) -> Result<(Self, Vec<u32>), Stopped> {
        let mut rows = training.rows.clone();
        let wanted = SAMPLE.max(ROWS_PER_CENTRE[1] * clusters).min(rows.len());
        let (shuffled, _) = rows.partial_shuffle(rng, wanted);
        let sample = |size: usize| &shuffled[..size.min(shuffled.len())];
        let scales = learn_scales(features, training, sample(SAMPLE));
        let mut points = scaled(&scales, features);
        let stretches = stretches(&points, &scales, training, sample(SAMPLE));
        stretch(&mut points, &scales, &stretches);

        let [for_seeds, for_means] = ROWS_PER_CENTRE.map(|rows| rows * clusters);
        let mut centres = points
            .select(sample(for_seeds.max(SAMPLE / 4)))
            .seeds(clusters, rng);
        let sampled = points.select(sample(for_means.max(SAMPLE)));
        let (blocks, all) = (
            Blocks::new(&sampled, clusters),
            Vec::from_iter(0..sampled.count as u32),
        );
        sampled.refine((&blocks, &all), &mut centres, ITERATIONS[0], progress)?;
        let (blocks, rows) = (Blocks::new(&points, clusters), &training.rows);
        if sampled.count < rows.len() {
            points.refine((&blocks, rows), &mut centres, ITERATIONS[1], progress)?;
        }

        let (centres, states) = without_small_clusters(&points, &blocks, &centres, training);
        let centre = |state: usize| centres.columns().map(|column| column[state]).collect();
        let centres = (0..centres.count).map(centre).collect();
        Ok((
            Self {
                scales,
                stretches,
                centres,
            },
            states,
        ))
    }

    /// Each row's state. `features` are those of `scales`, in order, with values carried forward.
    ///
    /// # Panics
    /// When a feature is a factor and its scale is for numbers, or the other way round.
    pub fn states(&self, features: &[Feature]) -> Vec<u32> {
        let width = self.centres.first().map_or(0, Vec::len);
        let column = |i| self.centres.iter().map(move |centre| centre[i]);
        let centres = Points {
            count: self.centres.len(),
            coordinates: (0..width).flat_map(column).collect(),
        };
        let nearest = Blocks::new(&self.points(features), centres.count).nearest(&centres);
        nearest.iter().map(|nearest| nearest.centre).collect()
    }

    /// The rows as k-means sees them: all rows' first coordinate, then their second, and so on.
    ///
    /// # Panics
    /// As [`Clustering::states`].
    pub fn coordinates(&self, features: &[Feature]) -> Vec<f32> {
        self.points(features).coordinates
    }

    fn points(&self, features: &[Feature]) -> Points {
        let mut points = scaled(&self.scales, features);
        stretch(&mut points, &self.scales, &self.stretches);
        points
    }

    /// What marks each state out from the rows as a whole, such as `low pressure, high creatinine`.
    pub(super) fn descriptions(&self, features: &[Feature]) -> Vec<String> {
        let points = scaled(&self.scales, features);
        let mean = |column: &[f32]| {
            column.iter().copied().map(f64::from).sum::<f64>() / column.len() as f64
        };
        let means: Vec<f32> = points.columns().map(|column| mean(column) as f32).collect();
        let coordinates: Vec<(&str, Option<&String>)> = (self.scales.iter())
            .flat_map(|(name, scale)| match scale {
                Scale::Quantiles(_) => vec![(name.as_str(), None)],
                Scale::Levels(levels) => levels
                    .iter()
                    .map(|level| (name.as_str(), Some(level)))
                    .collect(),
            })
            .collect();
        let describe = |centre: &Vec<f32>| {
            let stretched = centre
                .iter()
                .zip(by_coordinate(&self.scales, &self.stretches));
            let offsets = stretched
                .zip(&means)
                .map(|((x, stretch), mean)| x / stretch - mean);
            let mark = |(offset, &(name, level)): (f32, &(&str, Option<&String>))| match level {
                // An indicator's spread is at most half that of a normal score.
                Some(level) => (2.0 * offset, format!("{name} {level}")),
                None if offset < 0.0 => (-offset, format!("low {name}")),
                None => (offset, format!("high {name}")),
            };
            let mut marks: Vec<_> = offsets
                .zip(&coordinates)
                .map(mark)
                .filter(|&(size, _)| size > MARKED)
                .collect();
            marks.sort_by(|a, b| b.0.total_cmp(&a.0));
            let words: Vec<String> = marks
                .into_iter()
                .take(MOST_MARKS)
                .map(|(_, words)| words)
                .collect();
            if words.is_empty() {
                "typical".to_owned()
            } else {
                words.join(", ")
            }
        };
        self.centres.iter().map(describe).collect()
    }
}

/// Each feature's name and scale, from a `sample` of the `training` rows.
pub(super) fn learn_scales(
    features: &[Feature],
    training: &Training,
    sample: &[u32],
) -> Vec<(String, Scale)> {
    let scale = |feature: &Feature| {
        let common = common_levels(feature, training);
        (
            feature.name.clone(),
            Scale::learn(feature, sample, training.patients, &common),
        )
    };
    features.iter().map(scale).collect()
}

fn scaled(scales: &[(String, Scale)], features: &[Feature]) -> Points {
    let count = features.first().map_or(0, Feature::rows);
    let width: usize = scales.iter().map(|(_, scale)| scale.width()).sum();
    let mut coordinates = Vec::with_capacity(count * width);
    for ((_, scale), feature) in scales.iter().zip(features) {
        scale.apply(feature, &mut coordinates);
    }
    Points { count, coordinates }
}

/// Each coordinate's stretch, given each feature's.
fn by_coordinate(scales: &[(String, Scale)], stretches: &[f32]) -> impl Iterator<Item = f32> {
    let features = scales.iter().zip(stretches);
    features.flat_map(|((_, scale), &stretch)| std::iter::repeat_n(stretch, scale.width()))
}

fn stretch(points: &mut Points, scales: &[(String, Scale)], stretches: &[f32]) {
    let columns = points.coordinates.chunks_mut(points.count.max(1));
    for (column, stretch) in columns.zip(by_coordinate(scales, stretches)) {
        column.iter_mut().for_each(|x| *x *= stretch);
    }
}

/// For each level of a factor, whether enough training patients have it.
fn common_levels(feature: &Feature, training: &Training) -> Vec<bool> {
    let FeatureValues::Levels { names, .. } = &feature.values else {
        return Vec::new();
    };
    let patients = training.patients_by(
        |row| feature.get(row).map(|level| level as u32),
        names.len(),
    );
    patients
        .into_iter()
        .map(|patients| patients >= FEWEST_PATIENTS)
        .collect()
}

/// The centres that have enough patients, or else the largest, and each point's nearest among them.
fn without_small_clusters(
    points: &Points,
    blocks: &Blocks,
    centres: &Points,
    training: &Training,
) -> (Points, Vec<u32>) {
    let nearest = blocks.nearest(centres);
    let patients = training.patients_by(|row| Some(nearest[row].centre), centres.count);
    let mut kept: Vec<u32> = (0..centres.count as u32).collect();
    kept.sort_by_key(|&centre| Reverse(patients[centre as usize]));
    kept.truncate(
        kept.partition_point(|&centre| patients[centre as usize] >= FEWEST_PATIENTS)
            .max(1),
    );
    let mut numbers = vec![None; centres.count];
    (0..)
        .zip(&kept)
        .for_each(|(new, &old)| numbers[old as usize] = Some(new));

    let centres = centres.select(&kept);
    let state = |row: u32| numbers[nearest[row as usize].centre as usize];
    let orphans: Vec<u32> = (0..points.count as u32)
        .filter(|&row| state(row).is_none())
        .collect();
    let mut states: Vec<u32> = (0..points.count as u32)
        .map(|row| state(row).unwrap_or(0))
        .collect();
    let adopted = Blocks::new(&points.select(&orphans), centres.count).nearest(&centres);
    for (&row, nearest) in orphans.iter().zip(adopted) {
        states[row as usize] = nearest.centre;
    }
    (centres, states)
}
