// What each thread did over time. Dragging selects a range, and a thread's name selects the thread.

import { cached, cachedByKey } from './cache.js';
import { blankCanvas, button, clamp, div, element, fill, onKey, span } from './dom.js';
import { formatCost, formatTime, threadLabel } from './format.js';
import { Rows } from './rows.js';
import { sumOf } from './steps.js';
import { paintAxis, paintGraph, stacksThrough, sumByTime } from './timeline_graph.js';

/** @import { Track } from './profile.js' */
/** @import { Session } from './session.js' */

/** @typedef {{thread: number, tracks: Track[], total: number}} Lane thread -1 is all of them */

const ROW = 28;
const AXIS = 20;
const MOST_ROWS_IN_SIGHT = 6.5;
const SHORTEST_DRAG = 3;
const MARKING_DELAY_MS = 120;

export class Timeline {
  #rows = new Rows(ROW);
  #axis = element('canvas');
  #tools = div('timeline-tools');
  #selection = div('selection');
  #overlay = div('overlay', this.#selection);
  #markedFunction = -1;
  #timer = 0;

  /** @param {Session} session */
  constructor(session) {
    this.session = session;
    const { tracks, timed } = session.profile;
    this.duration = tracks.reduce((end, { time }) => Math.max(end, time.at(-1) ?? 0), 0) + 1;
    this.element = element('section', {
      id: 'timeline', className: timed ? '' : 'untimed', tabIndex: 0, role: 'application',
      ariaLabel: 'Timeline. Plus and minus size the range, and arrow keys move it.',
      hidden: !timed && tracks.every(({ thread }) => thread === tracks[0].thread),
      onpointerdown: event => this.#startDrag(event),
      onkeydown: event => timed && this.#onKey(event),
    }, div('lane axis', this.#tools, this.#axis), this.#rows.element, this.#overlay);
  }

  /** Costliest thread first. */
  #lanes = cached(() => [this.session.eventTracks()], () => {
    /** @type {Map<number, Lane>} */
    const lanes = new Map();
    for (const track of this.session.eventTracks()) {
      const cost = sumOf(track.weight);
      for (const thread of [-1, track.thread]) {
        const lane = lanes.get(thread) ?? { thread, tracks: [], total: 0 };
        lane.tracks.push(track);
        lane.total += cost;
        lanes.set(thread, lane);
      }
    }
    if (lanes.size === 2) lanes.delete(-1);
    return [...lanes.values()].sort((a, b) => b.total - a.total);
  });

  #marked = cached(
    () => [this.session.steps(), this.#markedFunction],
    () => stacksThrough(this.session.steps(), this.#markedFunction));

  #scale = cached(
    () => [this.session.event, this.#span.join(), this.#width],
    () => ({ span: this.#span, width: this.#width, nanoseconds: this.session.event.nanoseconds }));

  #activity = cachedByKey(() => [this.#scale()], (/** @type {Lane} */ { tracks }) => {
    // Of an event that is a sum, the first part is time on a CPU, and the rest is waiting.
    const lastBusy = this.session.state.event + 1;
    return {
      busy: sumByTime(tracks.filter(({ event }) => event <= lastBusy), this.#scale()),
      waiting: sumByTime(tracks.filter(({ event }) => event > lastBusy), this.#scale()),
    };
  });

  #graph = cachedByKey(
    () => [this.#scale(), this.#marked(), document.documentElement.dataset.theme],
    (/** @type {Lane} */ lane) => this.#drawGraph(lane));

  #label = cachedByKey(
    () => [this.session.state.threads.join()],
    (/** @type {Lane} */ lane) => this.#drawLabel(lane));

  get #span() {
    return this.session.state.span.length ? this.session.state.span : [0, this.duration];
  }

  get #width() {
    return this.#overlay.clientWidth;
  }

  draw() {
    if (this.element.hidden) return;
    const lanes = this.#lanes();
    this.#rows.element.style.height = `${Math.min(lanes.length, MOST_ROWS_IN_SIGHT) * ROW}px`;
    const { offsetWidth, clientWidth } = this.#rows.element;
    this.#overlay.style.right = `${offsetWidth - clientWidth}px`;
    this.#rows.show(lanes.length,
      at => div('lane', this.#label(lanes[at]), this.#graph(lanes[at])));
    if (!this.session.profile.timed) return;
    paintAxis(blankCanvas(this.#axis, this.#width, AXIS), this.#span, this.#width, AXIS);
    this.#drawSelection();
    this.#markLater();
  }

  /** Marking where a function ran takes a pass over all samples, so the other views go first. */
  #markLater() {
    clearTimeout(this.#timer);
    if (this.#markedFunction === this.session.state.fn) return;
    this.#timer = setTimeout(() => {
      this.#markedFunction = this.session.state.fn;
      this.draw();
    }, MARKING_DELAY_MS);
  }

  #drawSelection() {
    const { range, span: shown } = this.session.state;
    const [start, end] = this.#span;
    const [left, right] = range.map(time => clamp(100 * (time - start) / (end - start), 0, 100));
    this.#selection.hidden = !range.length;
    Object.assign(this.#selection.style, { left: `${left}%`, right: `${100 - right}%` });
    fill(this.#selection, range.length > 0 && span('', formatTime(range[1] - range[0])));
    const canZoom = range.length > 0 && range.join() !== shown.join();
    fill(this.#tools,
      canZoom && button('Zoom in', 'Stretch the timeline to the range (Enter)', () => this.#zoom()),
      shown.length > 0 && button('Whole run', 'Show the whole timeline',
        () => this.session.navigate({ span: [], range: [] })),
      !range.length && !shown.length && span('muted', 'Drag to select a range'));
  }

  /** @param {Lane} lane */
  #drawLabel(lane) {
    const { profile, state, event } = this.session;
    const thread = profile.threads[lane.thread];
    const name = thread ? threadLabel(thread) : 'All threads';
    const picked = state.threads.includes(lane.thread);
    return element('button', {
      className: thread && state.threads.length && !picked ? 'thread left-out' : 'thread',
      title: thread ? `${name}\nClick to see it alone; Ctrl-click to add it.` : name,
      ariaPressed: String(picked),
      onclick: click => this.#pickThread(lane.thread, click.ctrlKey || click.metaKey),
    }, span('name', name), span('muted', String(thread?.tid ?? '')),
    span('cost', formatCost(lane.total, event)));
  }

  /** @param {Lane} lane */
  #drawGraph(lane) {
    if (!this.session.profile.timed) {
      const bar = div('thread-bar');
      bar.style.width = `${this.#width * lane.total / this.#lanes()[0].total}px`;
      return bar;
    }
    const canvas = element('canvas');
    const scale = this.#scale();
    const marked = sumByTime(this.#markedFunction < 0 ? [] : lane.tracks, scale, this.#marked());
    const context = blankCanvas(canvas, scale.width, ROW - 1);
    paintGraph(context, { ...this.#activity(lane), marked }, scale, ROW - 1);
    return canvas;
  }

  /**
   * @param {number} thread
   * @param {boolean} adding
   */
  #pickThread(thread, adding) {
    const { threads } = this.session.state;
    const others = threads.filter(other => other !== thread);
    const picked = threads.includes(thread) && (adding || !others.length) ? [] : [thread];
    this.session.navigate({ threads: thread < 0 ? [] : [...(adding ? others : []), ...picked] });
    this.element.focus();
  }

  /** @param {PointerEvent} down */
  #startDrag(down) {
    const { left, right, width } = this.#overlay.getBoundingClientRect();
    if (down.button || !this.session.profile.timed) return;
    if (down.clientX < left || down.clientX > right) return;
    const [start, end] = this.#span;
    /** @param {PointerEvent} event */
    const rangeTo = (event) => {
      if (Math.abs(event.clientX - down.clientX) < SHORTEST_DRAG) return this.session.state.span;
      return [down.clientX, event.clientX].sort((a, b) => a - b)
        .map(x => Math.round(start + (end - start) * clamp((x - left) / width, 0, 1)));
    };
    this.element.setPointerCapture(down.pointerId);
    this.element.onpointermove = event => this.session.preview({ range: rangeTo(event) });
    this.element.onpointerup = this.element.onpointercancel = (event) => {
      this.element.onpointermove = this.element.onpointerup = this.element.onpointercancel = null;
      this.session.navigate({ range: rangeTo(event) });
    };
  }

  #zoom() {
    this.session.navigate({ span: this.session.state.range });
    this.element.focus();
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    if (event.target !== this.element) return;
    const [start, end] = this.#span;
    const [from = start, to = end] = this.session.state.range;
    /**
     * @param {number} shift as a share of the range
     * @param {number} factor
     */
    const change = (shift, factor) => () => {
      const length = clamp((to - from) * factor, 2, end - start);
      const first = clamp((from + to - length) / 2 + shift * length, start, end - length);
      this.session.update({ range: [first, first + length].map(Math.round) });
    };
    onKey(event, {
      'ArrowLeft': change(-0.5, 1), 'ArrowRight': change(0.5, 1),
      '+': change(0, 0.5), '-': change(0, 2), 'Enter': () => this.#zoom(),
    });
  }
}
