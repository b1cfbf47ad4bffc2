// The Functions tab: a row for each function.

import { cached } from './cache.js';
import { binaryCell, costCell, countCell, marginCell, nameCell, shareCell } from './cells.js';
import { element, span } from './dom.js';
import { evidenceLabel, explainEvidence, fileName, formatCount, isCut } from './format.js';
import { Table, sortRows } from './table.js';

/** @import { Session } from './session.js' */
/** @import { Column } from './table.js' */

/**
 * The columns that say which function a row is about.
 * @template Row
 * @param {Session} session
 * @param {(row: Row) => number} functionOf
 * @returns {Column<Row>[]}
 */
export function identityColumns(session, functionOf) {
  /** @param {Row} row */
  const fn = row => session.profile.functions[functionOf(row)];
  return [{
    id: 'name', title: 'Function', help: '', width: 'minmax(240px, 1fr)', left: true,
    cell: row => nameCell(fn(row)), key: row => fn(row).name,
  }, {
    id: 'binary', title: 'Binary', help: '', width: 'minmax(0, 150px)', left: true,
    cell: row => binaryCell(fn(row)), key: row => fileName(fn(row).binary),
  }, {
    id: 'evidence', title: 'Known by', help: 'How the function and its extent are known',
    width: '88px', left: true, key: row => evidenceLabel(fn(row)),
    cell: row => element('span', { className: 'muted', title: explainEvidence(fn(row)) },
      evidenceLabel(fn(row))),
  }];
}

/**
 * @param {Session} session
 * @param {'self' | 'total'} id
 * @param {string} title
 * @param {string} help
 * @returns {Column<number>[]}
 */
function costColumns(session, id, title, help) {
  /** @param {number} fn */
  const cost = fn => session.costs()[id][fn];
  /** @type {Column<number>} */
  const margin = {
    id: `${id}_margin`, title: '±', width: '70px',
    help: 'The margin of sampling error, at 95% confidence',
    cell: fn => (cost(fn) ? marginCell(session.margin(id, fn)) : ''),
  };
  return [
    {
      id, title, help, width: `${Math.max(title.length + 4, 9)}ch`, key: cost,
      cell: fn => shareCell(cost(fn), session.whole),
    },
    ...(session.hasMargin(id) ? [margin] : []),
    {
      id: `${id}_cost`, title: '', help, width: costWidth(session),
      cell: fn => span('', id === 'total' && session.event.bounded?.includes(fn) ? '≤ ' : null,
        costCell(cost(fn), session.event)),
    },
  ];
}

/** @param {Session} session */
export const costWidth = ({ event, whole }) =>
  `${event.nanoseconds ? 10 : Math.max(formatCount(whole).length + 4, 7)}ch`;

/** @param {Session} session */
function columnsFor(session) {
  const { callers, functions } = session.profile;
  const total = callers === 'estimated'
    ? costColumns(session, 'total', 'Estimated', 'An estimate of the total, from numbers of calls')
    : costColumns(session, 'total', 'Total', 'In the function and all that it calls');
  const mostCalls = functions.reduce((most, fn) => Math.max(most, fn.calls ?? 0), 0);
  /** @type {Column<number>} */
  const calls = {
    id: 'calls', title: session.isPartial ? 'Calls (whole run)' : 'Calls',
    width: session.isPartial ? '124px' : `${Math.max(formatCount(mostCalls).length + 2, 8)}ch`,
    help: 'Counted calls, in all threads and at all times',
    cell: fn => countCell(functions[fn].calls), key: fn => functions[fn].calls ?? -1,
  };
  return [
    ...(session.hasCosts ? costColumns(session, 'self', 'Self', 'In the function itself') : []),
    ...(callers === 'unknown' ? [] : total),
    ...(functions.some(fn => fn.calls !== null) ? [calls] : []),
    ...identityColumns(session, (/** @type {number} */ fn) => fn),
  ];
}

/** @param {Session} session */
export function createFunctionTable(session) {
  /** @type {Table<number>} */
  const table = new Table(
    session, fn => session.update({ fn }), fn => session.navigate({ fn, tab: 'source' }));
  const rows = cached(() => [session.costs(), session.matches(), session.state.sort], () => {
    const { self, total } = session.costs();
    const { functions } = session.profile;
    const matches = session.matches();
    const shown = [...functions.keys()].filter(fn =>
      (matches?.[fn] ?? true) && !isCut(functions[fn])
      && (self[fn] || total[fn] || (functions[fn].calls && !session.isPartial)));
    shown.sort((a, b) => total[b] - total[a]);
    return sortRows(shown, columnsFor(session), session.state.sort);
  });
  return {
    element: table.element,
    draw: () => table.show(columnsFor(session), rows(), rows().indexOf(session.state.fn)),
  };
}
