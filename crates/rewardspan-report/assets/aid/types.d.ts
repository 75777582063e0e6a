// The model as `src/page/aid/contents.rs` writes it into the page.

interface Model {
  outcomes: [Measure, Measure];
  /** The size of each outcome. Tolerances apply once both are brought to the same size. */
  sizes: [number, number];
  tie: number;
  narrow: number;
  magnitude: number;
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
  /** One for each discrete state, or one in all for a regression. */
  strata: Stratum[];
  /** The δ at which replicates are stored. */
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
  blind: number[][];
  replicates: Replicate[];
}

interface Replicate {
  /** Base64 of 32-bit floats: its coefficients minus the fit's, over `unit`, on the grid. */
  errors: string;
  blind: number[][];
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
  q: Curves;
  spans: Span[];
}

/** A 95% interval for Q(a) − Q(b) at a point, unless too few replicates estimate it. */
type Interval = (a: number, b: number, point: number) => [number, number] | undefined;
