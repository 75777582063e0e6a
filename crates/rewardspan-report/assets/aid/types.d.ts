// The model as `src/page/aid/contents.rs` writes it into the page.
//
// A point is δ with the rewards at its two ends brought to the same size. Coefficients and
// tolerances are in those scaled units, and an outcome's own are over its own size.

interface Model {
  /** Those that count, and then those that are only reported. */
  outcomes: Outcome[];
  /** The size of each outcome, as a power of ten. */
  sizes: number[];
  /** For each, the rate near which the best arm tends to change, as the data count the outcomes. */
  typicalRates: number[];
  /** The size of the reward at each end of δ. */
  ends: [number, number];
  /** Whether Q's level means nothing, and only the differences between arms do. */
  onlyContrasts: boolean;
  /** Whether every knot was kept, so that Q has its true slopes. */
  isExact: boolean;
  tie: number;
  narrow: number;
  magnitude: number;
  /** The level of the intervals, such as `95%`, and whether the page has any. */
  level: string;
  hasIntervals: boolean;
  /** The points at which intervals are compared with 0. */
  steps: number[];
  stages: Stage[];
}

/** `src/page/aid/outcome_words.rs` has an example of each phrase. */
interface Outcome {
  name: string;
  one: string;
  many: string;
  gain: string;
  loss: string;
  /** What its values are multiplied by, wherever the page shows or asks for one: 100 for a chance. */
  per: number;
  /** What turns its reward into its measure. */
  sign: number;
  /** The least and the most that a patient can have. */
  bounds: [number, number] | null;
  role: "only" | "base" | "traded" | "further" | "reported";
  /** For a further outcome, the units of the first that one of it is worth in the model. */
  worth?: number;
}

interface Ink {
  colour: string;
  tint: string;
  dashes: string;
}

interface Stage {
  name: string;
  arms: string[];
  inks: Ink[];
  fields: Field[];
  /** Who faces the decision, and the rules that close arms. */
  when: OneOf[];
  open: { when: OneOf[]; arms: number[] }[];
  /** The columns that Q depends on. */
  features: string[];
  /** The levels of each factor that the page answers for. */
  levels: OneOf[];
  /** Further groups of patients that it does not answer for. */
  suppressed: OneOf[][];
  /** The numbers that it answers for at one value alone, since too few patients had another. */
  usual: { column: string; value: number }[];
  isDiscrete: boolean;
  regressors: Regressor[];
  resolution: number;
  /**
   * At the last stage, how each outcome is regressed: the furthest that its reward can be from 0,
   * unless it is linear, and the other events of its multinomial regression.
   */
  links: { bound: number | null; rivals: number[] }[];
  /** One for each discrete state, in the order of its levels, or one for a regression. */
  strata: Stratum[];
}

interface Field {
  column: string;
  label: string;
  /** For a menu, each value with its label. */
  choices: [string, string][] | null;
  /** Whether a patient may have a value that the menu lacks. */
  hasOther: boolean;
  /** Whether the stage's rules test it. */
  isTested: boolean;
  /** Whether it changed from stage to stage in the trial. */
  varies: boolean;
  range: TrialRange | null;
  /** If it may be left empty: what it is then read as, the feature that says so, and that in words. */
  fill: { value: string; indicator: string | null; reading: string } | null;
}

/** Round numbers within the trial's range, which reaches less than `step` further at either end. */
interface TrialRange {
  least: number;
  most: number;
  step: number;
  hasNegatives: boolean;
}

type Reach = "inside" | "edge" | "outside" | "far";

interface OneOf {
  column: string;
  values: string[];
}

interface Regressor {
  parts: { column: string; level: string | null; transform: Transform | null }[];
  centre: number;
  scale: number;
}

type Transform = "log" | "sqrt" | { spline: Spline };

/** A natural cubic spline, by its value and its second derivative at each knot. */
interface Spline {
  knots: number[];
  values: number[];
  curvatures: number[];
}

interface Stratum {
  /** Base64 of 64-bit floats: the points between which the coefficients are linear. */
  points: string;
  /** Base64 of 64-bit floats, by point or, at the last stage, by outcome; then by arm and regressor. */
  coefficients: string;
  /** Changes of the coefficients that the data cannot detect. */
  nullSpace: number[][];
  /** One for each pair of arms that has intervals. */
  spreads: Spread[];
}

/** The uncertainty of a difference between two arms, as `Spread` in `pwl-fqi` describes it. */
interface Spread {
  arms: [number, number];
  /** How many standard errors an interval reaches to each side. */
  quantile: number;
  /** It says nothing of a patient whose regressors have a part in one of these directions. */
  unknown: number[][];
  points: number[];
  /** For each point, base64 of 32-bit floats: the columns of a factor of the mean square error. */
  factors: string[];
  /** If the factors are for the outcomes that count and not for points, those of their errors. */
  correlations: number[][] | null;
}

// What the page works out for one patient.

/** What was entered for each column. An empty field has no entry. */
type Cells = Map<string, string>;

/** Each arm's value at ascending points. */
interface Curves {
  points: ArrayLike<number>;
  byArm: ArrayLike<number>[];
}

/** The preferences from one point to another. */
interface Stretch {
  from: number;
  to: number;
}

/** The arms that are best there. */
interface Span extends Stretch {
  arms: number[];
}

interface Prediction {
  q: Curves;
  /** By outcome, what it is worth in the first if it is a further one, and else 0. */
  worths: number[];
  /** At the last stage: each outcome's predictor and mean by arm, and its weight by end of δ. */
  last?: { marginals: number[][]; means: number[][]; weights: number[][] };
}

interface Advice extends Prediction {
  stage: Stage;
  stratum: Stratum;
  x: number[];
  open: number[];
  estimable: number[];
  spans: Span[];
}

/** An interval for Q(a) − Q(b) at a point, unless it is withheld. */
type Interval = (a: number, b: number, point: number) => [number, number] | undefined;

/** The advice with its uncertainty, if the page has intervals. */
interface Answer extends Advice {
  interval: Interval | undefined;
  /** Where the data cannot tell the best arm from some other. */
  undecided: Stretch[];
}
