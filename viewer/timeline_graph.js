// The pictures in the timeline: its axis, and a graph of cost over time.

import { readTheme } from './colors.js';
import { firstFrom } from './steps.js';

/** @import { Track } from './profile.js' */
/** @import { StackSteps } from './steps.js' */

/** @typedef {{span: number[], width: number, nanoseconds: number}} Scale of an event's unit */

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
 * A sample covers the time before it that it stands for, so its weight may span columns.
 * @param {Float64Array} columns
 * @param {Track} track
 * @param {Scale} scale
 * @param {Uint8Array | null} only by stack
 */
function addTrack(columns, { time, stack, weight }, { span: [start, end], nanoseconds }, only) {
  const count = columns.length;
  const columnsPerTime = count / (end - start);
  const columnsPerWeight = columnsPerTime * nanoseconds / 1000;
  const last = Math.min(firstFrom(time, end), time.length - 1);
  for (let i = firstFrom(time, start); i <= last; i++) {
    if (only && !only[stack[i]]) continue;
    const to = (time[i] - start) * columnsPerTime;
    const from = to - weight[i] * columnsPerWeight;
    if (to < count && from >= Math.floor(to)) {
      columns[Math.floor(to)] += weight[i];
      continue;
    }
    for (let at = Math.max(Math.floor(from), 0); at < to && at < count; at++) {
      columns[at] += (Math.min(to, at + 1) - Math.max(from, at)) / columnsPerWeight;
    }
  }
}

/**
 * The cost in each column of the graph.
 * @param {Track[]} tracks
 * @param {Scale} scale
 * @param {Uint8Array | null} only by stack
 */
export function sumByTime(tracks, scale, only = null) {
  const columns = new Float64Array(Math.ceil(scale.width / COLUMN));
  for (const track of tracks) addTrack(columns, track, scale, only);
  return columns;
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {{busy: Float64Array, waiting: Float64Array, marked: Float64Array}} graph
 * @param {Scale} scale
 * @param {number} height
 */
export function paintGraph(context, { busy, waiting, marked }, { span, nanoseconds }, height) {
  const theme = readTheme();
  const all = busy.map((cost, at) => cost + waiting[at]);
  const oneBusyThread = nanoseconds && 1000 * (span[1] - span[0]) / all.length / nanoseconds;
  const pixelsPerCost = (height - 3) / Math.max(oneBusyThread, ...all);
  /** @type {[Float64Array, string][]} */
  const layers = [[all, theme.line], [busy, theme.graph], [marked, theme.accent]];
  for (const [columns, color] of layers) {
    context.fillStyle = color;
    columns.forEach((cost, at) => {
      if (cost) context.fillRect(at * COLUMN, height, COLUMN, -Math.max(cost * pixelsPerCost, 1));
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
