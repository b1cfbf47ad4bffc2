// What each thread did over time. Dragging selects a range, and a thread's name selects the thread.

import { readTheme } from './colors.js';
import { blankCanvas, button, clamp, div, element, fill, onKey, span } from './dom.js';
import { formatCost, formatTime, threadLabel } from './format.js';
import { Rows } from './rows.js';
import { cached } from './session.js';
import { paintAxis, paintGraph, stacksThrough, sumByTime } from './timeline_graph.js';

/** @import { Track } from './profile.js' */
/** @import { Session } from './session.js' */

/** @typedef {{thread: number, tracks: Track[], total: number}} Lane thread -1 is all of them */

const ROW = 28;
const AXIS = 20;
const MOST_ROWS_IN_SIGHT = 6.5;
const SHORTEST_DRAG = 3;

export class Timeline {
  #rows = new Rows(ROW);
  #axis = element('canvas');
  #tools = div('timeline-tools');
  #selection = div('selection');
  #overlay = div('overlay', this.#selection);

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
      const cost = track.weight.reduce((sum, weight) => sum + weight, 0);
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
    () => [this.session.steps(), this.session.state.fn],
    () => stacksThrough(this.session.steps(), this.session.state.fn));

  /** The lanes' elements, kept while a drag changes nothing in them. */
  #drawn = cached(
    () => [this.#lanes(), this.#marked(), this.#span.join(), this.#width, readTheme().text,
      this.session.state.threads.join()],
    () => /** @type {HTMLElement[]} */ ([]));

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
    const drawn = this.#drawn();
    this.#rows.show(lanes.length, index => drawn[index] ??= this.#drawLane(lanes[index]));
    if (!this.session.profile.timed) return;
    paintAxis(blankCanvas(this.#axis, this.#width, AXIS), this.#span, this.#width, AXIS);
    this.#drawSelection();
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
  #drawLane(lane) {
    const { profile, state, event } = this.session;
    const thread = profile.threads[lane.thread];
    const name = thread ? threadLabel(thread) : 'All threads';
    const label = element('button', {
      className: 'thread',
      title: thread ? `${name}\nClick to see it alone; Ctrl-click to add it.` : name,
      ariaPressed: String(state.threads.includes(lane.thread)),
      onclick: click => this.#pickThread(lane.thread, click.ctrlKey || click.metaKey),
    }, span('name', name), span('muted', String(thread?.tid ?? '')),
    span('cost', formatCost(lane.total, event)));
    const left = thread && state.threads.length > 0 && !state.threads.includes(lane.thread);
    return div(left ? 'lane left-out' : 'lane', label, this.#drawGraph(lane));
  }

  /** @param {Lane} lane */
  #drawGraph(lane) {
    const { profile, state, event } = this.session;
    if (!profile.timed) {
      const bar = div('thread-bar');
      bar.style.width = `${this.#width * lane.total / this.#lanes()[0].total}px`;
      return bar;
    }
    const canvas = element('canvas');
    const graph = sumByTime(lane.tracks, {
      span: this.#span, width: this.#width, marked: this.#marked(),
      nanoseconds: event.nanoseconds,
      lastBusyEvent: state.event + 1,
    });
    paintGraph(blankCanvas(canvas, this.#width, ROW - 1), graph, ROW - 1);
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
