// The Call tree tab: the same tree as the flame graph's, as rows that open and close.

import { costCell, nameCell, shareCell } from './cells.js';
import { element, onKey, span } from './dom.js';
import { costWidth, identityColumns } from './function_table.js';
import { costliestStep } from './steps.js';
import { Table } from './table.js';

/** @import { Session } from './session.js' */
/** @import { Column } from './table.js' */
/** @import { Tree, TreeNode } from './tree.js' */

const INDENT = 12;
/** Deeper rows show their depth as a number, so that their names stay in sight. */
const DEEPEST_INDENT = 32;
const OPENED_AT_FIRST = 24;

export class CallTree {
  /** @type {Set<TreeNode>} */
  #opened = new Set();
  /** @type {Tree | undefined} */
  #tree;
  /** @type {TreeNode | undefined} */
  #current;
  #search = '';

  /** @param {Session} session */
  constructor(session) {
    this.session = session;
    /** @type {Table<TreeNode>} */
    this.table = new Table(session, node => this.#pick(node), node => this.#toggle(node));
    this.element = this.table.element;
    this.element.addEventListener('keydown', event => this.#onKey(event));
  }

  draw() {
    const tree = this.session.tree();
    const { fn, search } = this.session.state;
    const matches = this.session.matches();
    if (tree !== this.#tree) this.#start(tree);
    if (matches && search !== this.#search) this.#goTo(tree, other => matches[other]);
    if (fn >= 0 && fn !== this.#current?.fn) {
      this.#current = this.#goTo(tree, other => other === fn);
    }
    this.#search = search;

    const rows = [];
    const pending = tree.children(tree.root).toReversed();
    for (let node; (node = pending.pop());) {
      rows.push(node);
      if (!this.#opened.has(node)) continue;
      for (const child of tree.children(node).toReversed()) pending.push(child);
    }
    const current = fn >= 0 && this.#current ? rows.indexOf(this.#current) : -1;
    this.table.show(this.#columns(tree), rows, current,
      node => (matches?.[node.fn] ? 'match' : ''));
  }

  /**
   * Opens the costliest path of a new tree.
   * @param {Tree} tree
   */
  #start(tree) {
    this.#tree = tree;
    this.#current = undefined;
    this.#search = '';
    this.#opened.clear();
    let node = tree.invert ? undefined : tree.children(tree.root).at(0);
    for (; node && node.depth < OPENED_AT_FIRST; node = tree.children(node).at(0)) {
      if (tree.self(node) > node.total / 2) break;
      this.#opened.add(node);
    }
  }

  /**
   * Opens the way to where the wanted functions cost most, and gives the node there.
   * @param {Tree} tree
   * @param {(fn: number) => boolean} wanted
   */
  #goTo(tree, wanted) {
    const costs = tree.invert ? tree.sums.self : tree.sums.total;
    const step = costliestStep(costs, at => wanted(tree.steps.fn[at]));
    const node = tree.find([step, tree.invert ? 1 : Infinity]);
    for (let above = node.parent; above; above = above.parent) this.#opened.add(above);
    return node;
  }

  /**
   * @param {Tree} tree
   * @returns {Column<TreeNode>[]}
   */
  #columns(tree) {
    const { whole, event } = this.session;
    const [name, ...rest] = identityColumns(
      this.session, (/** @type {TreeNode} */ node) => node.fn);
    return [{
      id: 'total', title: 'Total', help: 'On this path', width: '84px',
      cell: node => shareCell(node.total, whole),
    }, {
      id: 'total_cost', title: '', help: '', width: costWidth(this.session),
      cell: node => costCell(node.total, event),
    }, {
      id: 'self_cost', title: 'Self', help: 'In the function itself, on this path',
      width: costWidth(this.session),
      cell: node => costCell(tree.self(node), event),
    }, ...[{ ...name, cell: (/** @type {TreeNode} */ node) => this.#branch(tree, node) }, ...rest]
      .map(column => ({ ...column, key: undefined }))];
  }

  /**
   * @param {Tree} tree
   * @param {TreeNode} node
   */
  #branch(tree, node) {
    const arrow = element('span', {
      className: 'arrow',
      onclick: (event) => {
        event.stopPropagation();
        this.#toggle(node);
      },
    }, tree.children(node).length > 0 && (this.#opened.has(node) ? '▾' : '▸'));
    const cell = span('branch', node.depth > DEEPEST_INDENT && span('tag', String(node.depth)),
      arrow, nameCell(this.session.profile.functions[node.fn]));
    cell.style.paddingLeft = `${(node.depth - 1) % DEEPEST_INDENT * INDENT}px`;
    return cell;
  }

  /** @param {TreeNode | null | undefined} node */
  #pick(node) {
    if (!node?.parent) return;
    this.#current = node;
    this.session.update({ fn: node.fn });
  }

  /** @param {TreeNode} node */
  #toggle(node) {
    if (!this.#opened.delete(node)) this.#opened.add(node);
    this.#pick(node);
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const node = this.#current;
    if (!node) return;
    const open = this.#opened.has(node) && Boolean(node.children?.length);
    onKey(event, {
      ArrowRight: () => (open ? this.#pick(node.children?.[0]) : this.#toggle(node)),
      ArrowLeft: () => (open ? this.#toggle(node) : this.#pick(node.parent)),
    });
  }
}
