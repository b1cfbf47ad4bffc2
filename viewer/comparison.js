// The Diff tab: a flame graph coloured by change, above a table of what changed in each function.

import { cached } from './cache.js';
import { factList, figure, tooltipHeading } from './cells.js';
import { shade } from './colors.js';
import { div, element, span } from './dom.js';
import { Flame } from './flame.js';
import { formatCost, formatCount, formatShare } from './format.js';
import { identityColumns } from './function_table.js';
import { subtreeEnds, withTotals } from './steps.js';
import { Table, sortRows } from './table.js';
import { Tree } from './tree.js';

/** @import { ComparedRow, Comparison } from './profile.js' */
/** @import { Session } from './session.js' */
/** @import { Column } from './table.js' */
/** @import { TreeNode } from './tree.js' */

/** @typedef {ComparedRow & {fn: number, rank: number}} Row */
/** @typedef {(value: number) => string} Format */

const [GREW_HUE, SHRANK_HUE] = [4, 212];
/** A box that changed by less than this part of its size is grey. */
const UNCHANGED = 0.01;

/**
 * @param {number} change
 * @param {Format} format
 */
const signed = (change, format) =>
  (change > 0 ? '+' : change < 0 ? '−' : '') + format(Math.abs(change));

/**
 * @param {Session} session
 * @param {Comparison} comparison
 * @param {Format} format
 */
function createChangeFlame(session, { rows, scale }, format) {
  const { changes, functions } = session.profile;
  const fn = changes.row.map(row => (row < 0 ? -1 : functions.length - rows.length + row));
  const steps = { parent: changes.parent, fn, end: subtreeEnds(changes.parent) };
  const sums = [changes.old, changes.new].map(self => withTotals(steps, self));
  const tree = cached(() => [session.state.old, session.state.invert, session.state.fold], () => {
    const [widths, other] = session.state.old ? sums : sums.toReversed();
    return new Tree(steps, widths, functions.length, session.state, other);
  });
  /** @param {TreeNode} node */
  const values = node => sums.map((own, side) => tree().totalIn(node, own) * scale[side]);
  return new Flame(session, {
    tree,
    color: (node, theme) => {
      const [before, after] = values(node);
      const part = Math.abs(after - before) / Math.max(before, after);
      const hue = after > before ? GREW_HUE : SHRANK_HUE;
      return shade(part < UNCHANGED ? null : hue, Math.min(2 * part, 1), theme);
    },
    describe: (node) => {
      const [before, after] = values(node);
      const ratio = before ? ` (${signed(after - before, size => formatShare(size, before))})` : '';
      return [tooltipHeading(functions[node.fn]), factList({
        Old: format(before), New: format(after), Change: signed(after - before, format) + ratio,
      })];
    },
  });
}

/**
 * @param {'self' | 'total' | 'calls'} id
 * @param {Format} format
 * @param {Row[]} rows
 * @returns {Column<Row>[]}
 */
function changeColumns(id, format, rows) {
  /** @param {Row} row */
  const change = row => (row[id] ? row[id].new - row[id].old : NaN);
  const largest = rows.reduce((most, row) => Math.max(most, row[id]?.new ?? 0), 0);
  const width = Math.max(format(largest).length + 1, 8);
  /** @type {Column<Row>[]} */
  const columns = [{
    id: `${id}_change`, title: `Change in ${id}`, help: 'Grey where noise could explain it',
    width: `${Math.max(width + 5, 17)}ch`,
    cell: row => span(!row[id]?.real ? 'muted' : change(row) > 0 ? 'grew' : 'shrank',
      figure(change(row), signed(change(row), format))),
    // The rows start in the order of `truprof diff`, which puts real changes first.
    key: row => (id === 'self' ? -row.rank : Math.abs(change(row))),
  }, .../** @type {const} */(['noise', 'old', 'new']).map(part => ({
    id: `${id}_${part}`, title: { noise: 'Noise', old: 'Old', new: 'New' }[part],
    help: part === 'noise' ? 'How large a change chance could explain' : '',
    width: `${width + 3}ch`,
    cell: (/** @type {Row} */ row) => figure(row[id]?.[part] ?? NaN, format(row[id]?.[part] ?? 0)),
    key: (/** @type {Row} */ row) => row[id]?.[part] ?? 0,
  }))];
  if (!rows.some(row => row[id])) return [];
  return rows.some(row => row[id]?.noise) ? columns : columns.toSpliced(1, 1);
}

/**
 * @param {Session} session
 * @param {Comparison} comparison
 */
export function createComparison(session, comparison) {
  const { functions, events, event } = session.profile;
  /** @type {Format} */
  const format = value =>
    (comparison.byShares ? formatShare(value, 1) : formatCost(value, events[event]));
  const first = functions.length - comparison.rows.length;
  const rows = comparison.order
    .map((at, rank) => ({ ...comparison.rows[at], fn: first + at, rank }));
  const flame = rows.some(row => row.self) ? createChangeFlame(session, comparison, format) : null;
  const columns = [
    ...identityColumns(session, (/** @type {Row} */ row) => row.fn).slice(0, 1)
      .map(column => ({ ...column, key: undefined })),
    ...changeColumns('self', format, rows), ...changeColumns('total', format, rows),
    ...changeColumns('calls', formatCount, rows),
  ];
  /** @type {Table<Row>} */
  const table = new Table(session, ({ fn }) => session.update({ fn }),
    ({ counterpart }) => session.navigate({ fn: counterpart ?? -1, tab: 'source', zoom: [] }));
  const shown = cached(() => [session.matches(), session.state.sort], () => sortRows(
    rows.filter(({ fn }) => session.matches()?.[fn] ?? true), columns, session.state.sort));
  const summary = div('summary', element('b', {}, `From old to new: ${comparison.summary}`),
    span('muted', `Old profile: ${comparison.oldQuality}`),
    span('', span('grew', '■'), ' grew ', span('shrank', '■'), ' shrank'));
  return {
    element: div('comparison', summary, flame && flame.element, table.element),
    draw: () => {
      flame?.draw();
      table.show(columns, shown(), shown().findIndex(({ fn }) => fn === session.state.fn));
    },
  };
}
