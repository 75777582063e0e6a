// The model as `src/page/aid/contents.rs` writes it into the page.

interface Model {
  outcomes: [Measure, Measure];
  /** The size of each outcome. Tolerances apply once both are brought to the same size. */
  sizes: [number, number];
  tie: number;
  narrow: number;
  magnitude: number;
  /** The level of the intervals, such as `95%`, and the chance of missing on one side. */
  level: string;
  tail: number;
  /** Student's t at that level, for 1, 2, … replicates while they are too few to reach the tails. */
  student: number[];
  /** The look of each arm, by its place in a stage. */
  inks: Ink[];
  stages: Stage[];
}

interface Measure {
  name: string;
  one: string;
  many: string;
}

interface Ink {
  colour: string;
  tint: string;
  dashes: string;
}

interface Stage {
  arms: string[];
  eligibility: { when: OneOf[]; open: { when: OneOf[]; arms: string[] }[]; tested: OneOf[] };
  encoding: { features: Feature[]; regressors: Regressor[]; resolution: number };
  /** For an outcome with a logit link, the reward of its event. Such a stage has no inner knots. */
  events: [number | null, number | null];
  /** One for each discrete state, or one in all for a regression. */
  strata: Stratum[];
  /** The points at which replicates are stored. */
  grid: number[];
}

interface OneOf {
  column: string;
  values: string[];
}

interface Feature {
  name: string;
  kind: { number?: [number, number]; factor?: string[]; state?: string[] };
}

interface Regressor {
  parts: { feature: number; level: number | null }[];
  centre: number;
  scale: number;
}

interface Stratum {
  /** Base64 of 64-bit floats: the δ between which the coefficients are linear. */
  deltas: string;
  /** Base64 of 64-bit floats, by δ, then arm, then regressor. */
  coefficients: string;
  /** Changes of the coefficients that the data cannot detect. */
  nullSpace: number[][];
  replicates: Replicate[];
}

interface Replicate {
  /** Base64 of 32-bit floats: its coefficients minus the fit's, in scaled units, on the grid. */
  errors: string;
  nullSpace: number[][];
}

// What the page works out for one patient.

/** What was entered for each column. An empty field has no entry. */
type Cells = Map<string, string>;

/** Each arm's value at ascending points. A point is δ with both outcomes at the same size. */
interface Curves {
  points: ArrayLike<number>;
  byArm: ArrayLike<number>[];
}

/** The arms that are best from one point to another. */
interface Span {
  from: number;
  to: number;
  arms: number[];
}

interface Advice {
  stage: Stage;
  stratum: Stratum;
  x: number[];
  open: number[];
  estimable: number[];
  /** Each arm's `x·β`, which is its Q unless there is a logit link. */
  predictors: Curves;
  q: Curves;
  spans: Span[];
}

/** An interval for Q(a) − Q(b) at a point, unless too few replicates estimate it. */
type Interval = (a: number, b: number, point: number) => [number, number] | undefined;
