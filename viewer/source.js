// The Source tab: the selected function's lines beside its instructions. Picking a row in one pane
// marks what belongs to it in the other.

import { cached } from './cache.js';
import { countCell, figure } from './cells.js';
import { div, element, fill, span } from './dom.js';
import { formatCost, formatShare } from './format.js';
import { assemblyRows, knowsTotals, sourceRows } from './listing.js';
import { Table } from './table.js';

/** @import { ListingRow } from './listing.js' */
/** @import { Session } from './session.js' */
/** @import { Column } from './table.js' */

/**
 * The place of the costliest row that passes a test, or -1.
 * @param {ListingRow[]} rows
 * @param {(row: ListingRow) => boolean} test
 */
function costliest(rows, test) {
  return rows.reduce((best, row, at) =>
    (test(row) && (best < 0 || row.total > rows[best].total) ? at : best), -1);
}

/**
 * @param {Session} session
 * @param {ListingRow[]} rows
 * @param {string} title
 * @returns {Column<ListingRow>[]}
 */
function columnsFor(session, rows, title) {
  const hottest = rows.reduce((most, row) => Math.max(most, row.total), 0);
  const widest = rows.reduce((most, row) => Math.max(most, row.place.length), 0);
  const deepest = rows.reduce((most, row) => Math.max(most, row.depth), 0);
  /** @param {number} cost */
  const heat = (cost) => {
    if (!cost) return '';
    const cell = span('heat', figure(cost, formatShare(cost, session.whole)));
    cell.title = formatCost(cost, session.event);
    cell.style.setProperty('--heat', String(cost / hottest));
    return cell;
  };
  /** @type {Column<ListingRow>} */
  const calls = {
    id: 'calls', title: 'Calls', help: 'Counted calls made from here', width: '96px',
    cell: row => (row.calls ? countCell(row.calls) : ''),
  };
  /** @type {Column<ListingRow>} */
  const total = {
    id: 'total', title: 'Total', help: 'With what is called or inlined here', width: '64px',
    cell: row => heat(row.total),
  };
  return [
    { id: 'self', title: 'Self', help: 'Spent here', width: '64px', cell: row => heat(row.self) },
    ...(knowsTotals(session) ? [total] : []),
    ...(rows.some(row => row.calls) ? [calls] : []),
    { id: 'place', title: '', help: '', width: `${widest * 7.3 + 18}px`, cell: row => row.place },
    {
      id: 'code', title, help: '', width: 'minmax(0, 1fr)', left: true,
      cell: row => codeCell(row, deepest),
    },
  ];
}

/**
 * @param {ListingRow} row
 * @param {number} deepest the most loops around any row
 */
function codeCell({ depth, text, remark }, deepest) {
  const bars = '│'.repeat(depth).padEnd(deepest);
  return element('span', { title: `${text.trim()}\n${remark}`.trim() },
    element('span', { className: 'loops', title: depth ? 'In a loop' : '' }, bars),
    span('text', text), remark && span('remark', remark));
}

export class SourceView {
  #notes = div('notes');
  /** @type {ListingRow | undefined} */
  #picked;

  /** @param {Session} session */
  constructor(session) {
    this.session = session;
    /** @param {ListingRow} row */
    const pick = (row) => {
      this.#picked = row;
      this.draw();
    };
    this.panes = [new Table(session, pick, pick), new Table(session, pick, pick)];
    this.panes[0].element.id = 'lines';
    this.panes[1].element.id = 'instructions';
    this.element = div('source',
      this.#notes, div('panes', ...this.panes.map(pane => pane.element)));
  }

  #rows = cached(() => [this.session.sums(), this.session.state.fn], () => {
    const listing = this.session.profile.listings[this.session.state.fn];
    const rows = listing
      ? [sourceRows(this.session, listing), assemblyRows(this.session, listing)]
      : [[], []];
    this.#picked = rows.map(own => own[costliest(own, row => row.total > 0)]).find(Boolean);
    return rows;
  });

  #explain() {
    const { profile, state } = this.session;
    const listing = profile.listings[state.fn];
    if (state.fn < 0) return ['Select a function to see its source and assembly.'];
    if (!listing) {
      return [profile.functions[state.fn].hue === null
        ? 'This is not a function, so it has no code to show.'
        : 'The page holds the code of the costliest functions only. "truprof annotate" shows any.'];
    }
    return profile.source || !listing.sources.length
      ? listing.notes
      : [...listing.notes, 'This page holds no source text. Export it with --source to add that.'];
  }

  draw() {
    const both = this.#rows();
    const picked = this.#picked;
    /** @param {ListingRow} row */
    const belongs = row => picked !== undefined && row.lines.includes(picked.lines[0]);
    fill(this.#notes, ...this.#explain().map(note => div('', note)));
    this.panes.forEach((pane, at) => {
      pane.element.hidden = !both[at].length;
      const hasText = both[at].some(row => row.kind !== 'heading' && row.text);
      pane.element.classList.toggle('bare', !hasText);
    });
    this.panes.forEach((pane, at) => {
      const rows = both[at];
      const own = picked ? rows.indexOf(picked) : -1;
      pane.show(columnsFor(this.session, rows, at ? 'Assembly' : 'Source'), rows,
        own >= 0 ? own : costliest(rows, belongs),
        row => `${row.kind} ${belongs(row) ? 'related' : ''}`);
    });
  }
}
