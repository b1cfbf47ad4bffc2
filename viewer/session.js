// The profile, the user's choices, and the figures that follow from both.

import { cached } from './cache.js';
import { fromFragment, toFragment } from './state.js';
import { expandStacks, samplesIn, sumByKey, sumOf, sumSamples } from './steps.js';
import { Tree } from './tree.js';

/** @import { Profile, ProfileEvent, Track } from './profile.js' */
/** @import { State } from './state.js' */
/** @import { Measure, StackSteps, Sums } from './steps.js' */

const Z_95 = 1.96;
/** @type {ProfileEvent} */
const NO_EVENT = { name: '', unit: '', nanoseconds: 0, exact: true, parts: 0 };

/**
 * @param {Profile} profile
 * @returns {State}
 */
function defaultState(profile) {
  const first = profile.callers === 'stacks' ? 'flame' : 'functions';
  return {
    tab: profile.comparison ? 'diff' : first,
    event: profile.event, inline: profile.inline, invert: false, fold: false, old: false,
    search: '', fn: -1, zoom: [], threads: [], range: [], span: [], sort: '', theme: '',
  };
}

export class Session {
  /**
   * @param {Profile} profile
   * @param {() => void} onChange
   */
  constructor(profile, onChange) {
    this.profile = profile;
    this.onChange = onChange;
    this.defaults = defaultState(profile);
    this.state = this.#readFragment();
    addEventListener('hashchange', () => this.preview(this.#readFragment()));
  }

  /** Anyone can edit a fragment, or keep one from an earlier version of the page. */
  #readFragment() {
    const { events, functions, threads, timed } = this.profile;
    const state = fromFragment(location.hash, this.defaults);
    /** @param {number[]} times */
    const checked = times => (timed && times.length === 2 && times[0] < times[1] ? times : []);
    return {
      ...state,
      event: state.event < events.length ? state.event : this.defaults.event,
      inline: this.hasStacks ? state.inline : this.defaults.inline,
      fn: state.fn < functions.length ? state.fn : -1,
      threads: state.threads.filter(thread => thread < threads.length),
      range: checked(state.range),
      span: checked(state.span),
    };
  }

  /**
   * A change that is still being made, as during a drag.
   * @param {Partial<State>} changes
   */
  preview(changes) {
    this.state = { ...this.state, ...changes };
    this.onChange();
  }

  /** @param {Partial<State>} changes */
  update(changes) {
    this.preview(changes);
    history.replaceState(null, '', toFragment(this.state, this.defaults));
  }

  /**
   * A change that the Back button undoes.
   * @param {Partial<State>} changes
   */
  navigate(changes) {
    this.preview(changes);
    const fragment = toFragment(this.state, this.defaults);
    if (fragment !== (location.hash || '#')) history.pushState(null, '', fragment);
  }

  get event() {
    return this.profile.events[this.state.event] ?? NO_EVENT;
  }

  get hasCosts() {
    return this.event !== NO_EVENT;
  }

  get hasStacks() {
    return this.profile.callers === 'stacks';
  }

  /** Whether only some threads or times are selected. */
  get isPartial() {
    return this.state.threads.length > 0 || this.state.range.length > 0;
  }

  /** The cost of all that is selected. */
  get whole() {
    return this.sums().total[0];
  }

  /** The tracks of the chosen event, in every thread. */
  eventTracks = cached(() => [this.event], () => {
    const { event } = this.state;
    return this.profile.tracks.filter(
      track => track.event >= event && track.event <= event + this.event.parts);
  });

  /** @type {() => Track[]} */
  selectedTracks = cached(() => [this.event, this.state.threads.join()], () => {
    const threads = new Set(this.state.threads);
    return this.eventTracks().filter(track => !threads.size || threads.has(track.thread));
  });

  #inlinedSteps = cached(() => [], () => expandStacks(this.profile, true));
  #machineSteps = cached(() => [], () => expandStacks(this.profile, false));
  steps = () => (this.state.inline ? this.#inlinedSteps() : this.#machineSteps());

  /**
   * @param {() => StackSteps} steps
   * @param {Measure} measure
   */
  #byStep(steps, measure) {
    return cached(
      () => [steps(), this.selectedTracks(), this.state.range.join()],
      () => sumSamples(steps(), this.selectedTracks(), this.state.range, measure));
  }

  /** The cost, by step. */
  sums = this.#byStep(this.steps, 'weight');
  counts = this.#byStep(this.steps, 'count');
  #squares = this.#byStep(this.steps, 'square');
  #inlinedSums = this.#byStep(this.#inlinedSteps, 'weight');

  /** For listings, which always show what was inlined. */
  withInlined() {
    const sums = this.state.inline ? this.sums() : this.#inlinedSums();
    return { steps: this.#inlinedSteps(), sums };
  }

  sampleCount = cached(() => [this.sums()], () => this.selectedTracks().reduce(
    (sum, track) => sum + sumOf(track.count.subarray(...samplesIn(track, this.state.range))), 0));

  /** @param {Sums} sums by step */
  #byFunction(sums) {
    const steps = this.steps();
    return sumByKey(steps, sums, this.profile.functions.length, steps.fn);
  }

  /** By function. A total that is not known is NaN. */
  costs = cached(() => [this.sums()], () => {
    const { self, total } = this.#byFunction(this.sums());
    if (this.hasStacks) return { self, total };
    const known = this.isPartial ? undefined : this.event.totals;
    return { self, total: total.map((_, fn) => known?.[fn] ?? NaN) };
  });

  #squaresByFunction = cached(() => [this.sums()], () => this.#byFunction(this.#squares()));

  /** @param {keyof Sums} column */
  hasMargin(column) {
    return !this.event.exact && this.sampleCount() > 0 && (column === 'self' || this.hasStacks);
  }

  /**
   * Half the width of the 95% interval of a function's share, as table_margin has it in C.
   * @param {keyof Sums} column
   * @param {number} fn
   */
  margin(column, fn) {
    const share = this.costs()[column][fn] / this.whole;
    if (share === 0 || share === 1) return Math.min(3 / this.sampleCount(), 1);
    const own = this.#squaresByFunction()[column][fn];
    const others = Math.max(this.#squares().total[0] - own, 0);
    return Z_95 * Math.sqrt((1 - share) ** 2 * own + share ** 2 * others) / this.whole;
  }

  tree = cached(
    () => [this.sums(), this.state.invert, this.state.fold],
    () => new Tree(this.steps(), this.sums(), this.profile.functions.length, this.state));

  /** Whether each function matches the search; null if there is none. */
  matches = cached(() => [this.state.search], () => {
    const wanted = this.state.search.trim().toLowerCase();
    if (!wanted) return null;
    return this.profile.functions.map(({ name, symbol, aliases }) =>
      [name, symbol, ...aliases].some(text => text?.toLowerCase().includes(wanted)));
  });
}
