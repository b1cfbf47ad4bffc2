// All stacks as one tree in flat arrays, and sums over it. Nothing here recurses, as a stack may
// have hundreds of thousands of frames.

/** @import { Profile, Track } from './profile.js' */

/**
 * A step is one frame of one stack. Step 0 is the root, which stands for everything. Steps are in
 * depth-first order, so those below step s are s + 1 up to, but not including, end[s].
 * @typedef {object} Steps
 * @property {Int32Array} parent
 * @property {Int32Array} end
 * @property {Int32Array} fn the function; -1 at the root
 */

/** @typedef {Steps & {frame: Int32Array, location: Int32Array, ofStack: Int32Array}} StackSteps */

/** @typedef {{self: Float64Array, total: Float64Array}} Sums */

/** @param {Float64Array} values */
export function sumOf(values) {
  let sum = 0;
  for (let i = 0; i < values.length; i++) sum += values[i];
  return sum;
}

/** @param {Int32Array} parent */
export function subtreeEnds(parent) {
  const end = new Int32Array(parent.length);
  for (let step = parent.length - 1; step >= 0; step--) {
    end[step] ||= step + 1;
    if (step) end[parent[step]] ||= end[step];
  }
  return end;
}

/**
 * @param {Profile} profile
 * @param {boolean} inline whether inlined functions have steps of their own
 * @returns {StackSteps}
 */
export function expandStacks({ stacks, locations, frames }, inline) {
  const depth = new Int32Array(frames.outer.length);
  const shown = new Int32Array(frames.outer.length);
  frames.outer.forEach((outer, at) => {
    depth[at] = inline && outer >= 0 ? depth[outer] + 1 : 1;
    shown[at] = inline || outer < 0 ? at : shown[outer];
  });

  const ofStack = new Int32Array(stacks.parent.length);
  let last = 0;
  for (let stack = 0; stack < ofStack.length; stack++) {
    ofStack[stack] = last += depth[locations.frame[stacks.location[stack]]];
  }

  const [parent, fn, frame, location] = [0, 0, 0, 0].map(() => new Int32Array(last + 1).fill(-1));
  for (let stack = 0; stack < ofStack.length; stack++) {
    const first = stack ? ofStack[stack - 1] + 1 : 1;
    let at = shown[locations.frame[stacks.location[stack]]];
    for (let step = ofStack[stack]; step >= first; step--, at = frames.outer[at]) {
      parent[step] = step - 1;
      frame[step] = at;
      fn[step] = frames.fn[at];
      location[step] = stacks.location[stack];
    }
    parent[first] = stacks.parent[stack] < 0 ? 0 : ofStack[stacks.parent[stack]];
  }
  return { parent, end: subtreeEnds(parent), fn, frame, location, ofStack };
}

/**
 * @param {Steps} steps
 * @param {Float64Array} self
 * @returns {Sums} by step
 */
export function withTotals({ parent }, self) {
  const total = self.slice();
  for (let step = total.length - 1; step > 0; step--) total[parent[step]] += total[step];
  return { self, total };
}

/**
 * The first of the sorted times that is at least `time`.
 * @param {Float64Array} times
 * @param {number} time
 */
export function firstFrom(times, time) {
  let low = 0;
  for (let high = times.length; low < high;) {
    const middle = (low + high) >>> 1;
    if (times[middle] < time) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * The places of a track's first sample in a range, and of the first after it.
 * @param {Track} track
 * @param {number[]} range from and to; empty for the whole run
 */
export const samplesIn = ({ time }, range) =>
  (range.length ? range.map(at => firstFrom(time, at)) : [0, time.length]);

/** @typedef {keyof typeof ADDERS} Measure */

/**
 * Each adds a track's samples to sums by stack.
 * @satisfies {Record<string, (sums: Float64Array, track: Track, places: number[]) => void>}
 */
const ADDERS = {
  weight(sums, { stack, weight }, [from, to]) {
    for (let i = from; i < to; i++) sums[stack[i]] += weight[i];
  },
  count(sums, { stack, count }, [from, to]) {
    for (let i = from; i < to; i++) sums[stack[i]] += count[i];
  },
  square(sums, { stack, weight, count }, [from, to]) {
    for (let i = from; i < to; i++) {
      if (count[i]) sums[stack[i]] += weight[i] * weight[i] / count[i];
    }
  },
};

/**
 * @param {StackSteps} steps
 * @param {Track[]} tracks
 * @param {number[]} range
 * @param {Measure} measure
 * @returns {Sums} by step
 */
export function sumSamples(steps, tracks, range, measure) {
  const { ofStack } = steps;
  const byStack = new Float64Array(ofStack.length);
  for (const track of tracks) ADDERS[measure](byStack, track, samplesIn(track, range));
  const self = new Float64Array(steps.parent.length);
  for (let stack = 0; stack < ofStack.length; stack++) self[ofStack[stack]] = byStack[stack];
  return withTotals(steps, self);
}

/**
 * Sums by function, by line or by whatever else steps have in common. A total counts a sample
 * once, however often its stack has the key.
 * @param {Steps} steps
 * @param {Sums} sums by step
 * @param {number} keyCount
 * @param {Int32Array} keys by step; negative to leave the step out
 * @returns {Sums} by key
 */
export function sumByKey({ end }, sums, keyCount, keys) {
  const self = new Float64Array(keyCount);
  const total = new Float64Array(keyCount);
  const countedUntil = new Int32Array(keyCount);
  for (let step = 1; step < end.length; step++) {
    const key = keys[step];
    if (key < 0 || !sums.total[step]) continue;
    self[key] += sums.self[step];
    if (step < countedUntil[key]) continue;
    total[key] += sums.total[step];
    countedUntil[key] = end[step];
  }
  return { self, total };
}

/**
 * For each step that is a call to or from a function, the function at the other end; otherwise -1.
 * @param {Steps} steps
 * @param {number} wanted
 */
export function neighbourKeys({ fn, parent, end }, wanted) {
  const [callers, callees] = [0, 0].map(() => new Int32Array(fn.length).fill(-1));
  for (let step = fn.indexOf(wanted); step > 0; step = fn.indexOf(wanted, step + 1)) {
    callers[step] = fn[parent[step]];
    for (let child = step + 1; child < end[step]; child = end[child]) callees[child] = fn[child];
  }
  return [callers, callees];
}

/**
 * The costliest step that passes a test, or 0.
 * @param {Float64Array} costs by step
 * @param {(step: number) => boolean} test
 */
export function costliestStep(costs, test) {
  let [best, most] = [0, 0];
  for (let step = 1; step < costs.length; step++) {
    if (costs[step] > most && test(step)) [best, most] = [step, costs[step]];
  }
  return best;
}
