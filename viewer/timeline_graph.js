// The pictures in the timeline: its axis, and a graph of cost over time.

import { readTheme } from './colors.js';
import { firstFrom } from './steps.js';

/** @import { Track } from './profile.js' */
/** @import { StackSteps } from './steps.js' */

/**
 * @typedef {object} Graph cost by column of pixels
 * @property {Float64Array} all
 * @property {Float64Array} busy without the time spent waiting
 * @property {Float64Array} marked
 * @property {number} least the lowest that the top of the scale may be
 */

const COLUMN = 2;
const TICK_SPACING = 90;

/**
 * Whether each stack passes through a function.
 * @param {StackSteps} steps
 * @param {number} wanted
 */
export function stacksThrough({ fn, end, ofStack }, wanted) {
  const below = new Uint8Array(fn.length);
  for (let step = fn.indexOf(wanted, 1); step > 0; step = fn.indexOf(wanted, end[step])) {
    below.fill(1, step, end[step]);
  }
  const marked = new Uint8Array(ofStack.length);
  for (let stack = 0; stack < marked.length; stack++) marked[stack] = below[ofStack[stack]];
  return marked;
}

/**
 * Shares a weight out among the columns that it covers.
 * @param {Float64Array} columns
 * @param {number} from
 * @param {number} to
 * @param {number} weight
 */
function spread(columns, from, to, weight) {
  const last = Math.floor(to);
  if (from >= last) {
    columns[last] += weight;
    return;
  }
  for (let at = Math.max(Math.floor(from), 0); at <= last && at < columns.length; at++) {
    columns[at] += weight * (Math.min(to, at + 1) - Math.max(from, at)) / (to - from);
  }
}

/**
 * @param {Track[]} tracks
 * @param {object} options
 * @param {number[]} options.span
 * @param {number} options.width
 * @param {Uint8Array} options.marked by stack
 * @param {number} options.nanoseconds in a unit of weight: a sample covers that time before it
 * @param {number} options.lastBusyEvent later events are time spent waiting
 * @returns {Graph}
 */
export function sumByTime(tracks, options) {
  const { span: [start, end], width, marked, nanoseconds, lastBusyEvent } = options;
  const scale = width / COLUMN / (end - start);
  const [waiting, busy, chosen] = [0, 0, 0].map(() => new Float64Array(Math.ceil(width / COLUMN)));
  const columnsPerWeight = scale * nanoseconds / 1000;
  for (const { time, stack, weight, event } of tracks) {
    const columns = event > lastBusyEvent ? waiting : busy;
    const last = Math.min(firstFrom(time, end), time.length - 1);
    for (let i = firstFrom(time, start); i <= last; i++) {
      const to = (time[i] - start) * scale;
      const from = to - weight[i] * columnsPerWeight;
      spread(columns, from, to, weight[i]);
      if (marked[stack[i]]) spread(chosen, from, to, weight[i]);
    }
  }
  const all = waiting.map((cost, at) => cost + busy[at]);
  return { all, busy, marked: chosen, least: nanoseconds ? 1 / columnsPerWeight : 0 };
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Graph} graph
 * @param {number} height
 */
export function paintGraph(context, { all, busy, marked, least }, height) {
  const theme = readTheme();
  const scale = (height - 3) / Math.max(least, ...all);
  /** @type {[Float64Array, string][]} */
  const layers = [[all, theme.line], [busy, theme.graph], [marked, theme.accent]];
  for (const [columns, color] of layers) {
    context.fillStyle = color;
    columns.forEach((cost, at) => {
      if (cost) context.fillRect(at * COLUMN, height, COLUMN, -Math.max(cost * scale, 1));
    });
  }
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {number[]} span
 * @param {number} width
 * @param {number} height
 */
export function paintAxis(context, [start, end], width, height) {
  const theme = readTheme();
  const least = (end - start) * TICK_SPACING / width;
  const power = Math.max(Math.floor(Math.log10(least)), 0);
  const step = ([1, 2, 5].find(factor => factor * 10 ** power >= least) ?? 10) * 10 ** power;
  const [unitPower, unit] = end > 2e6 ? [6, 's'] : [3, 'ms'];
  context.font = theme.font;
  for (let time = Math.ceil(start / step) * step; time < end; time += step) {
    const x = Math.round(width * (time - start) / (end - start));
    context.fillStyle = theme.line;
    context.fillRect(x, 0, 1, height);
    context.fillStyle = theme.muted;
    const label = (time / 10 ** unitPower).toFixed(Math.max(unitPower - power, 0));
    context.fillText(`${label} ${unit}`, x + 4, height - 6);
  }
}
