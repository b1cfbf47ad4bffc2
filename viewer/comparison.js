// The Diff tab: a flame graph coloured by change, above a table of what changed in each function.

import { cached } from './cache.js';
import { costCell, factList, figure, tooltipHeading } from './cells.js';
import { shade } from './colors.js';
import { div, span } from './dom.js';
import { Flame } from './flame.js';
import { formatCost, formatShare } from './format.js';
import { identityColumns } from './function_table.js';
import { subtreeEnds, withTotals } from './steps.js';
import { Table, sortRows } from './table.js';
import { Tree } from './tree.js';

/** @import { Comparison, Unit } from './profile.js' */
/** @import { Session } from './session.js' */
/** @import { Column } from './table.js' */
/** @import { TreeNode } from './tree.js' */

/** @typedef {Comparison['rows'][number]} Row */

const [GREW_HUE, SHRANK_HUE] = [4, 212];

/**
 * @param {number} change
 * @param {string} text of its size
 */
const signed = (change, text) => (change > 0 ? '+' : change < 0 ? '−' : '') + text;

/**
 * @param {Session} session
 * @param {Unit} unit
 */
function createChangeFlame(session, unit) {
  const { changes, functions } = session.profile;
  const steps = { ...changes, end: subtreeEnds(changes.parent) };
  const sums = [changes.old, changes.new].map(self => withTotals(steps, self));
  const tree = cached(
    () => [session.state.old, session.state.invert, session.state.fold],
    () => new Tree(steps, sums[session.state.old ? 0 : 1], functions.length, session.state,
      sums[session.state.old ? 1 : 0]));
  /** @param {TreeNode} node */
  const costs = node => sums.map(own => tree().totalIn(node, own));
  return new Flame(session, {
    tree,
    color: (node, theme) => {
      const [before, after] = costs(node);
      const strength = Math.min(2 * Math.abs(after - before) / Math.max(before, after), 1);
      const hue = after > before ? GREW_HUE : SHRANK_HUE;
      return shade(strength < 0.02 ? null : hue, strength, theme);
    },
    describe: (node) => {
      const [before, after] = costs(node);
      const size = Math.abs(after - before);
      const share = before ? ` (${signed(after - before, formatShare(size, before))})` : '';
      return [tooltipHeading(functions[node.fn]), factList({
        Old: formatCost(before, unit),
        New: formatCost(after, unit),
        Change: signed(after - before, formatCost(size, unit)) + share,
      })];
    },
  });
}

/**
 * @param {'self' | 'total'} id
 * @param {Unit} unit
 * @returns {Column<Row>[]}
 */
function changeColumns(id, unit) {
  /** @param {Row} row */
  const change = row => row[id].new - row[id].old;
  /** @param {Row} row */
  const changeCell = row => span(!row[id].real ? 'muted' : change(row) > 0 ? 'grew' : 'shrank',
    figure(change(row), signed(change(row), formatCost(Math.abs(change(row)), unit))));
  return [{
    id: `${id}_change`, title: `Change in ${id}`, help: 'Grey where it is within sampling noise',
    width: '124px', cell: changeCell, key: row => Math.abs(change(row)),
  }, {
    id: `${id}_margin`, title: '±', help: 'What sampling noise could explain', width: '76px',
    cell: row => span('muted', row[id].margin ? `±${formatCost(row[id].margin, unit)}` : ''),
  }, .../** @type {const} */(['old', 'new']).map(side => ({
    id: `${id}_${side}`, title: side === 'old' ? 'Old' : 'New', help: `The ${side} ${id} cost`,
    width: '88px',
    cell: (/** @type {Row} */ row) => costCell(row[id][side], unit),
    key: (/** @type {Row} */ row) => row[id][side],
  }))];
}

/**
 * @param {Session} session
 * @param {Comparison} comparison
 */
export function createComparison(session, { summary, rows }) {
  const unit = session.profile.events[session.profile.event];
  const flame = session.profile.changes.fn.length ? createChangeFlame(session, unit) : null;
  const columns = [
    ...changeColumns('self', unit), ...changeColumns('total', unit),
    ...identityColumns(session, (/** @type {Row} */ row) => row.fn).slice(0, 2),
  ];
  /** @type {Table<Row>} */
  const table = new Table(session,
    ({ fn }) => session.update({ fn }), ({ fn }) => session.navigate({ fn, tab: 'source' }));
  const shown = cached(() => [session.matches(), session.state.sort], () => sortRows(
    rows.filter(({ fn }) => session.matches()?.[fn] ?? true), columns, session.state.sort));
  const legend = flame && span('', span('grew', '■'), ' grew ', span('shrank', '■'), ' shrank');
  return {
    element: div('comparison', div('summary', span('', summary), legend), flame?.element ?? null,
      table.element),
    draw: () => {
      flame?.draw();
      table.show(columns, shown(), shown().findIndex(({ fn }) => fn === session.state.fn));
    },
  };
}
