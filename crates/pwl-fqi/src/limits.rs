//! The largest inputs that are accepted, and the tolerances that define a tie.

/// Decisions in a trial.
pub const STAGES: usize = 100;
/// Outcomes that count in the reward.
pub const OUTCOMES: usize = 8;
/// Outcomes that are reported beside them.
pub const REPORTED: usize = 24;
/// Arms at one stage.
pub const ARMS: usize = 32;
/// Levels of a factor at one stage.
pub const LEVELS: usize = 200;
/// Discrete states at one stage.
pub const STATES: usize = 5_000;
/// Coefficients of one stage: its arms times the columns of its regression.
pub const COEFFICIENTS: usize = 1_000;
/// Numbers in the regressions of all stages: patients times columns.
pub const DESIGN_CELLS: usize = 80_000_000;
/// Numbers in a fit. Each knot takes one, and one more for each coefficient of its stage.
pub const FIT_NUMBERS: usize = 125_000_000;
/// The fewest and the most bootstrap replicates.
pub const REPLICATES: std::ops::RangeInclusive<usize> = 10..=10_000;
/// Numbers in all bootstrap replicates, which take 8 bytes each.
pub const REPLICATE_NUMBERS: usize = 125_000_000;
/// The fewest and the most degrees of freedom of a spline.
pub const SPLINE_DF: std::ops::RangeInclusive<usize> = 1..=20;
/// Treatment rules that are evaluated at once.
pub const RULES: usize = 32;
/// Patients times regimes times pairs of outcomes whose values are estimated. Each takes 16 bytes.
pub const SCORES: usize = 150_000_000;
/// The fewest patients who must have followed a regime, or received an arm, for it to have a value.
pub const FOLLOWERS: usize = 5;
/// The fewest clusters that must have followed a regime for it to have a value.
pub const CLUSTERS: usize = 3;
/// A fitted chance of an open arm below this is rare. No regime's value divides by a smaller one.
pub const RARE_CHANCE: f64 = 0.01;
/// The largest share of a stage's patients who may have a rare chance: of any arm, once that is
/// measured against the arm's share, or of the arm that a regime with a value gives them.
pub const RARE_SHARE: f64 = 0.05;
/// The size of a feature, of a product of features, or of a reward.
pub const MAGNITUDE: f64 = 1e100;
/// What a unit of one outcome is worth in units of another.
pub const WORTH: f64 = 1e30;

/// Arms tie when their Q values differ by at most this share of the size of Q.
pub const TIE: f64 = 1e-11;
/// Knots this close are one, once the outcomes are brought to the same size.
pub const KNOT: f64 = 1e-12;
/// A range this narrow joins its neighbour, once the outcomes are brought to the same size.
pub const NARROW: f64 = 1e-10;
