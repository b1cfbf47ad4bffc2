// The side panel: the selected function's figures, how it is known, and its callers and callees.

import { cached } from './cache.js';
import { costCell, countCell, factList, marginCell, nameCell, shareCell } from './cells.js';
import { button, div, element, fill, span } from './dom.js';
import { evidenceLabel, explainEvidence, formatCount, formatShare } from './format.js';
import { neighbourKeys, sumByKey } from './steps.js';

/** @import { ProfileFunction } from './profile.js' */
/** @import { Session } from './session.js' */

/** @typedef {{fn: number | null, cost: number, calls: number | null}} Neighbour */

const LISTED_AT_FIRST = 12;
const HOTTEST_LISTED = 20;

/**
 * @param {Session} session
 * @param {number} side where a neighbour stands in an arc: 0 for callers, 1 for callees
 * @param {Int32Array} keys the neighbour at each step
 */
function neighbours(session, side, keys) {
  const { profile, state } = session;
  /** @type {Map<number | null, Neighbour>} */
  const found = new Map();
  /** @param {number | null} fn */
  const neighbour = (fn) => {
    const known = found.get(fn) ?? { fn, cost: 0, calls: null };
    found.set(fn, known);
    return known;
  };
  const { total } = sumByKey(session.steps(), session.sums(), profile.functions.length, keys);
  for (let fn = 0; session.hasStacks && fn < total.length; fn++) {
    if (total[fn]) neighbour(fn).cost = total[fn];
  }
  if (session.isPartial) return [...found.values()];

  for (const arc of session.event.arcs ?? []) {
    if (arc[1 - side] === state.fn) neighbour(arc[side]).cost += arc[2];
  }
  for (const [caller, callee, count, inlinedCaller] of profile.calls) {
    const ends = [state.inline ? inlinedCaller : caller, callee];
    if (ends[1 - side] !== state.fn) continue;
    neighbour(ends[side]).calls = (neighbour(ends[side]).calls ?? 0) + count;
  }
  return [...found.values()];
}

/**
 * @param {Session} session
 * @param {Neighbour} neighbour
 */
function neighbourRow(session, { fn, cost, calls }) {
  const share = shareCell(cost, session.whole);
  const value = cost ? costCell(cost, session.event) : null;
  const name = fn === null
    ? span('muted', 'outside any known function')
    : nameCell(session.profile.functions[fn]);
  return element('button', {
    className: 'neighbour', disabled: fn === null,
    onclick: () => fn !== null && session.navigate({ fn }),
  }, share, span('value', value), name, calls !== null && span('calls', countCell(calls), '×'));
}

/**
 * @param {Session} session
 * @param {string} id
 * @param {string} title
 * @param {Neighbour[]} list
 * @param {number} listed
 * @returns {HTMLElement}
 */
function section(session, id, title, list, listed = LISTED_AT_FIRST) {
  const made = element('section', { id }, element('h3', {}, title),
    ...list.slice(0, listed).map(neighbour => neighbourRow(session, neighbour)),
    !list.length && div('muted', 'None recorded'),
    list.length > listed && button(`${formatCount(list.length - listed)} more…`, '',
      () => made.replaceWith(section(session, id, title, list, listed * 10))));
  return made;
}

/**
 * @param {Session} session
 * @param {'self' | 'total'} column
 */
function costFact(session, column) {
  const { fn } = session.state;
  const cost = session.costs()[column][fn];
  return session.hasCosts && !Number.isNaN(cost) && element('span', { id: column },
    column === 'total' && session.event.bounded?.includes(fn) ? 'at most ' : null,
    element('b', {}, formatShare(cost, session.whole)), ' ',
    cost > 0 && session.hasMargin(column) && marginCell(session.margin(column, fn)), ' · ',
    costCell(cost, session.event));
}

/** @param {ProfileFunction} fn */
function identity(fn) {
  return factList({
    'Known by': span('', span('tag', evidenceLabel(fn) || 'nothing'), ' ', explainEvidence(fn)),
    'Binary': fn.binary,
    'Address': fn.address && fn.address + (fn.size ? `, ${formatCount(fn.size)} bytes` : ''),
    'Symbol': fn.symbol !== fn.name && fn.symbol,
    'Also called': fn.aliases.join(', '),
    'Module': fn.module,
    'Declared': fn.file && fn.file + (fn.line ? `:${fn.line}` : ''),
  });
}

/** @param {Session} session */
function describeSelected(session) {
  const fn = session.profile.functions[session.state.fn];
  const estimated = session.profile.callers === 'estimated';
  const suffix = estimated ? ' (estimated cost)' : '';
  const [callers, callees] = neighbourKeys(session.steps(), session.state.fn).map((keys, side) =>
    neighbours(session, side, keys)
      .sort((a, b) => b.cost - a.cost || Number(b.calls) - Number(a.calls)));
  return [
    element('h2', {}, nameCell(fn)),
    factList({
      Self: costFact(session, 'self'),
      [estimated ? 'Estimated total' : 'Total']: costFact(session, 'total'),
      Calls: fn.calls !== null
        && span('', countCell(fn.calls), session.isPartial && ' in the whole run'),
    }),
    identity(fn),
    section(session, 'callers', `Called by${suffix}`, callers),
    section(session, 'callees', `Calls${suffix}`, callees),
  ];
}

/** @param {Session} session */
function describeHottest(session) {
  const matches = session.matches();
  const column = matches && session.hasStacks ? 'total' : 'self';
  const costs = session.costs()[column];
  const hottest = [...costs.keys()].filter(fn => costs[fn] && (matches?.[fn] ?? true))
    .sort((a, b) => costs[b] - costs[a]).map(fn => ({ fn, cost: costs[fn], calls: null }));
  const title = `${matches ? 'Matching' : 'Hottest'} functions, by ${column} cost`;
  return [
    session.hasCosts && section(session, 'hottest', title, hottest, HOTTEST_LISTED),
    element('p', { className: 'muted' },
      'Select a function to see its callers and callees, and how it is known.'),
  ];
}

/**
 * @param {Session} session
 * @param {HTMLElement} panel
 */
export function createDetails(session, panel) {
  const draw = cached(() => [session.costs(), session.state.fn, session.matches()], () => {
    const hadFocus = panel.contains(document.activeElement);
    fill(panel, ...(session.state.fn < 0 ? describeHottest : describeSelected)(session));
    if (hadFocus) panel.focus();
  });
  return { draw };
}
