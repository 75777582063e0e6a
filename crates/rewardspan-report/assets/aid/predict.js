// Each arm's Q for one patient, from the stored coefficients.

import { bytesOf, dot, model } from "./model.js";

/**
 * Each arm's Q, and the gap within which two arms tie. The last stage has a regression for each
 * outcome, and Q mixes their means. An earlier stage has one for each knot.
 * @param {Stage} stage
 * @param {Stratum} stratum
 * @param {number[]} x
 * @param {number[]} worths What each further outcome is worth in the first.
 * @returns {Prediction & {tie: number}}
 */
export function predict({ arms, links }, stratum, x, worths) {
  const coefficients = new Float64Array(bytesOf(stratum.coefficients));
  const stride = arms.length * x.length;
  const byArm = arms.map((_, arm) =>
    Float64Array.from({ length: coefficients.length / stride }, (_, row) =>
      dot(x, coefficients, row * arms.length + arm),
    ),
  );
  /** @param {number[]} rows */
  const tieOf = (rows) => {
    const largest = x.map((_, j) =>
      Math.max(...rows.filter((_, i) => i % x.length === j).map(Math.abs)),
    );
    return model.tie * (1 + dot(x.map(Math.abs), largest, 0));
  };
  if (links.length === 0) {
    const points = new Float64Array(bytesOf(stratum.points));
    const tie = tieOf([...coefficients.slice(0, stride), ...coefficients.slice(-stride)]);
    return { q: { points, byArm }, worths, tie };
  }
  const marginals = byArm.map((own) =>
    links.map(({ rivals }, k) => own[k] - logOfRest(own, rivals)),
  );
  const means = marginals.map((own) =>
    links.map(({ bound }, k) =>
      bound === null ? own[k] : bound / model.sizes[k] / (1 + Math.exp(-own[k])),
    ),
  );
  const weights = weightsOf(worths);
  const atEnds = means.map((own) => weights.map((weight) => dot(own, weight, 0)));
  const tie = Math.max(...weights.flat()) * tieOf([...coefficients]);
  return { q: { points: [0, 1], byArm: atEnds }, last: { marginals, means, weights }, worths, tie };
}

/**
 * `log(1 + Σ exp(x·β))` over an event's rivals, by which its log odds against everything else are
 * below those against no event.
 * @param {ArrayLike<number>} predictors
 * @param {number[]} rivals
 */
const logOfRest = (predictors, rivals) =>
  rivals
    .map((k) => predictors[k])
    .reduce((a, b) => Math.max(a, b) + Math.log1p(Math.exp(-Math.abs(a - b))), 0);

/**
 * Each scaled outcome's weight in the scaled reward, at each end of the preference.
 * @param {number[]} worths
 */
const weightsOf = (worths) =>
  model.ends.map((whole, end) =>
    model.outcomes.map(({ role }, k) => {
      const ends = {
        only: [1, 1],
        base: [1, 0],
        traded: [0, 1],
        further: [worths[k], 0],
        reported: [0, 0],
      };
      return (ends[role][end] * model.sizes[k]) / whole;
    }),
  );
