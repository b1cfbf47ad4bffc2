// The header and the toolbar, whose elements are in page.html, and the keys that work everywhere.

import { cached } from './cache.js';
import { swatch } from './cells.js';
import { button, byId, element, fill, onKey, span } from './dom.js';
import { fileName, formatCost, formatShare, formatTime, plural } from './format.js';
import { sumByKey } from './steps.js';

/** @import { Session } from './session.js' */

/**
 * @typedef {object} Tab
 * @property {string} id
 * @property {string} title
 * @property {Switch[]} switches those that have an effect on it
 * @property {{element: HTMLElement, draw: () => void}} view
 */

/** @typedef {'invert' | 'fold' | 'inline' | 'old'} Switch */

const SWITCHES = /** @type {const} */ (['invert', 'fold', 'inline', 'old']);
const BINARIES_LISTED = 4;

/** @param {string} id */
const input = id => /** @type {HTMLInputElement} */ (byId(id));

export class Controls {
  /**
   * @param {Session} session
   * @param {Tab[]} tabs
   */
  constructor(session, tabs) {
    this.session = session;
    this.tabs = tabs;
    this.#fillHeader();
    fill(byId('tabs'), ...tabs.map(({ id, title }, at) => element('button', {
      id: `tab-${id}`, role: 'tab', title: `Key: ${at + 1}`, onclick: () => this.#open(id),
    }, title)));
    for (const name of SWITCHES) input(name).onchange = () => this.#toggle(name);
    input('search').oninput = () => session.update({ search: input('search').value });
    input('search').onkeydown = event => onKey(event, { Enter: () => this.focusView() });
    addEventListener('keydown', event => this.#onKey(event));
  }

  get tab() {
    return this.tabs.find(({ id }) => id === this.session.state.tab) ?? this.tabs[0];
  }

  #fillHeader() {
    const { title, circumstances, quality, doubtful, notes, events } = this.session.profile;
    document.title = `${title} – truprof`;
    Object.assign(byId('title'), { title, textContent: title });
    byId('facts').textContent = circumstances;
    byId('quality').textContent = `Quality: ${quality}`;
    byId('quality').className = doubtful ? 'doubtful' : '';
    fill(byId('notes'), ...notes.map(note => element('li', {}, note)));
    fill(byId('event'),
      ...events.map(({ name }, at) => element('option', { value: `${at}` }, name)));
    input('event').onchange = () => this.session.navigate({ event: Number(input('event').value) });
    input('event').disabled = events.length < 2;
    byId('theme').onclick = () => this.#toggleTheme();
    byId('show-help').onclick = () => this.#showHelp();
  }

  draw() {
    const { state } = this.session;
    document.documentElement.dataset.theme = state.theme || (this.#prefersDark ? 'dark' : 'light');
    document.body.dataset.tab = this.tab.id;
    input('event').value = String(state.event);
    input('search').value = state.search;
    for (const { id } of this.tabs) byId(`tab-${id}`).ariaSelected = String(id === this.tab.id);
    for (const name of SWITCHES) {
      input(name).checked = state[name];
      input(name).disabled = !this.tab.switches.includes(name);
    }
    this.#drawFound();
    this.#drawScope();
  }

  #drawFound = cached(() => [this.session.matches(), this.session.sums()], () => {
    const { session } = this;
    const matches = session.matches();
    byId('found').hidden = !matches;
    if (!matches) return;
    const { self, total } = session.costs();
    const steps = session.steps();
    const count = matches.filter((match, fn) => match && (self[fn] || total[fn])).length;
    const cost = sumByKey(steps, session.sums(), 1, steps.fn.map(fn => (matches[fn] ? 0 : -1)));
    const share = formatShare(cost.total[0], session.whole);
    byId('found').textContent = `${plural(count, 'function')}, ${share}`;
  });

  /** Says what the figures cover, with a button to undo each restriction. */
  #drawScope() {
    const { session } = this;
    const { range, threads, zoom } = session.state;
    const samples = session.sampleCount();
    const counted = session.event.exact ? '' : ` in ${plural(samples, 'sample')}`;
    const zoomed = zoom.length > 0 && this.tab.view.element.querySelector('canvas') !== null;
    const whole = `100% is ${formatCost(session.whole, session.event)}${counted}`;
    fill(byId('scope'),
      session.hasCosts && span('muted', whole),
      range.length > 0 && button(range.map(formatTime).join(' to '), 'Select the whole run',
        () => session.navigate({ range: [], span: [] })),
      threads.length > 0 && button(plural(threads.length, 'thread'), 'Select all threads',
        () => session.navigate({ threads: [] })),
      zoomed && button('Zoomed in', 'Zoom out', () => session.navigate({ zoom: [] })),
      this.#legend());
  }

  /** The costliest binaries, with their colours. */
  #legend = cached(() => [this.session.costs()], () => {
    const { self } = this.session.costs();
    /** @type {Map<string, {hue: number | null, cost: number}>} */
    const binaries = new Map();
    this.session.profile.functions.forEach(({ binary, hue }, fn) => {
      if (!binary || !self[fn]) return;
      const known = binaries.get(binary);
      binaries.set(binary, { hue: known?.hue ?? hue, cost: (known?.cost ?? 0) + self[fn] });
    });
    const listed = [...binaries].sort((a, b) => b[1].cost - a[1].cost).slice(0, BINARIES_LISTED);
    return element('span', { id: 'legend', title: 'Self cost by binary' },
      ...listed.map(([path, { hue, cost }]) => span('function', swatch(hue),
        span('name', fileName(path)), formatShare(cost, this.session.whole))));
  });

  /** @param {string} tab */
  #open(tab) {
    const { profile, state } = this.session;
    const { self } = this.session.costs();
    const hottest = self.reduce((best, cost, at) => (cost > (self[best] ?? 0) ? at : best), -1);
    const fn = profile.functions[state.fn]?.counterpart ?? state.fn;
    this.session.navigate({
      tab,
      fn: tab === 'source' && fn < 0 ? hottest : fn,
      // An address means nothing in another tab's tree.
      zoom: tab === state.tab ? state.zoom : [],
    });
    this.focusView();
  }

  focusView() {
    /** @type {HTMLElement | null} */
    const first = byId('view').querySelector(':not([hidden]) > [tabindex]');
    first?.focus();
  }

  /** @param {Switch} name */
  #toggle(name) {
    if (input(name).disabled) return;
    this.session.navigate({ [name]: !this.session.state[name], zoom: [] });
  }

  get #prefersDark() {
    return matchMedia('(prefers-color-scheme: dark)').matches;
  }

  #toggleTheme() {
    const { theme } = document.documentElement.dataset;
    this.session.update({ theme: theme === 'dark' ? 'light' : 'dark' });
  }

  #showHelp() {
    /** @type {HTMLDialogElement} */ (byId('help')).showModal();
  }

  /** Undoes the narrowest restriction that is in force. */
  #stepOut() {
    const { search, zoom, range, fn } = this.session.state;
    if (search) this.session.update({ search: '' });
    else if (zoom.length) this.session.navigate({ zoom: [] });
    else if (range.length) this.session.navigate({ range: [], span: [] });
    else this.session.navigate(fn >= 0 ? { fn: -1 } : { threads: [] });
    this.focusView();
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const typing = event.target === byId('search') || event.target === byId('event');
    if (byId('help').hasAttribute('open') || (typing && event.key !== 'Escape')) return;
    onKey(event, {
      ...Object.fromEntries(this.tabs.map(({ id }, at) => [at + 1, () => this.#open(id)])),
      '/': () => input('search').select(),
      '?': () => this.#showHelp(),
      'i': () => this.#toggle('invert'),
      'r': () => this.#toggle('fold'),
      'n': () => this.#toggle('inline'),
      'd': () => this.#toggleTheme(),
      't': () => byId('timeline').focus(),
      'Escape': () => this.#stepOut(),
    });
  }
}
