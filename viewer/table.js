// A table of any length, with sortable columns and one current row.

import { div, element, fill } from './dom.js';
import { Rows } from './rows.js';

/** @import { Session } from './session.js' */

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} id
 * @property {string} title
 * @property {string} help
 * @property {string} width as a track of a CSS grid
 * @property {(row: Row) => Node | string} cell
 * @property {(row: Row) => number | string} [key] sorts numbers down and text up
 * @property {boolean} [left] aligned to the left
 */

const ROW = 22;

/**
 * @param {number | string} a
 * @param {number | string} b
 */
function compareKeys(a, b) {
  if (typeof a === 'string') return Number(a > b) - Number(a < b);
  return (Number(b) || 0) - (a || 0);
}

/**
 * The column that rows are sorted by: the chosen one, or else the first that can be.
 * @template Row
 * @param {Column<Row>[]} columns
 * @param {string} sort
 */
function sortColumn(columns, sort) {
  const sortable = columns.filter(column => column.key);
  return sortable.find(({ id }) => id === sort.replace('-', '')) ?? sortable.at(0);
}

/**
 * @template Row
 * @param {Row[]} rows
 * @param {Column<Row>[]} columns
 * @param {string} sort
 */
export function sortRows(rows, columns, sort) {
  const key = sortColumn(columns, sort)?.key ?? (() => 0);
  const sign = sort.startsWith('-') ? -1 : 1;
  return rows.map(row => ({ row, key: key(row) }))
    .sort((a, b) => sign * compareKeys(a.key, b.key)).map(({ row }) => row);
}

/** @template Row */
export class Table {
  #header = element('div', { className: 'row header', role: 'row' });
  #list = new Rows(ROW);
  #empty = div('empty', 'Nothing to show.');
  /** @type {Row[]} */
  #rows = [];
  #current = -1;

  /**
   * @param {Session} session
   * @param {(row: Row) => void} pick
   * @param {(row: Row) => void} open on Enter or a double click
   */
  constructor(session, pick, open) {
    this.session = session;
    this.element = element('div', { className: 'table', role: 'grid' },
      this.#header, this.#empty, this.#list.element);
    this.#list.makePickable(
      () => this.#current, index => pick(this.#rows[index]), index => open(this.#rows[index]));
  }

  /**
   * @param {Column<Row>[]} columns
   * @param {Row[]} rows
   * @param {number} current a place among the rows, or -1
   * @param {(row: Row) => string} classOf
   */
  show(columns, rows, current, classOf = () => '') {
    const moved = rows[current] !== this.#rows[this.#current];
    this.#rows = rows;
    this.#current = current;
    this.#empty.hidden = rows.length > 0;
    this.element.style.setProperty('--columns', columns.map(({ width }) => width).join(' '));
    this.#drawHeader(columns);
    this.#list.show(rows.length, index => element('div', {
      className: `row ${classOf(rows[index])}`, role: 'row',
      ariaSelected: String(index === current),
    }, ...columns.map(({ id, left, cell }) => element('div', {
      className: `cell-${id} ${left ? 'left' : ''}`, role: 'gridcell',
    }, cell(rows[index])))), moved ? current : -1);
  }

  /** @param {Column<Row>[]} columns */
  #drawHeader(columns) {
    const { sort } = this.session.state;
    const sorted = sortColumn(columns, sort);
    const reversed = sort.startsWith('-');
    const focused = [...this.#header.children].findIndex(cell => cell.matches(':focus'));
    const cells = columns.map(column => element(column.key ? 'button' : 'div', {
      className: column.left ? 'left' : '', title: column.help, role: 'columnheader',
      ariaSort: column !== sorted ? null : reversed === !column.left ? 'ascending' : 'descending',
      onclick: () => column.key && this.session.update({
        sort: column === sorted && !reversed ? `-${column.id}` : column.id,
      }),
    }, column.title));
    fill(this.#header, ...cells);
    cells[focused]?.focus();
  }
}
