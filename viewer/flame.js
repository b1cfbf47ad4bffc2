// Draws a tree as a flame graph with its root at the top, and lets the user move about in it.

import { readTheme, shade } from './colors.js';
import { blankCanvas, clamp, div, element, onKey } from './dom.js';
import { splitName } from './format.js';
import { hideTooltip, showTooltip } from './tooltip.js';

/** @import { Theme } from './colors.js' */
/** @import { Session } from './session.js' */
/** @import { Tree, TreeNode } from './tree.js' */

/**
 * @typedef {object} Subject what a flame graph shows
 * @property {() => Tree} tree
 * @property {(node: TreeNode, theme: Theme) => string} color
 * @property {(node: TreeNode) => Node[]} describe
 */

/** @typedef {{node: TreeNode, left: number, width: number}} Box */

const ROW = 19;
const NARROWEST = 1;
const NARROWEST_LABELLED = 24;
/** How many rows below the screen are laid out, so that there is always somewhere to scroll to. */
const ROWS_AHEAD = 20;
const LONGEST_TRUNK = 60;

export class Flame {
  #canvas = element('canvas');
  #body = div('flame-body', this.#canvas);
  /** @type {Box[][]} by depth */
  #rows = [];
  /** @type {number[]} the address of the node that the keyboard moves from */
  #cursor = [];
  /** @type {TreeNode | undefined} */
  #zoomed;

  /**
   * @param {Session} session
   * @param {Subject} subject
   */
  constructor(session, subject) {
    this.session = session;
    this.subject = subject;
    this.element = element('div', {
      className: 'flame', tabIndex: 0, role: 'application',
      ariaLabel: 'Flame graph. Arrow keys move between functions, and Enter zooms.',
      onscroll: () => this.draw(),
      onkeydown: event => this.#onKey(event),
    }, this.#body);
    this.#canvas.onmousemove = event => this.#hover(event);
    this.#canvas.onmouseleave = hideTooltip;
    this.#canvas.onclick = event => this.#click(event);
  }

  draw() {
    const tree = this.subject.tree();
    const zoomed = tree.find(this.session.state.zoom);
    if (zoomed.depth !== this.#zoomed?.depth) {
      const first = this.#zoomed ? zoomed : endOfTrunk(tree, zoomed);
      this.#reveal(first.depth, this.element.clientHeight / 2);
    }
    this.#zoomed = zoomed;

    const { scrollTop, clientHeight } = this.element;
    const last = Math.ceil((scrollTop + clientHeight) / ROW);
    this.#layOut(tree, zoomed, last + ROWS_AHEAD);
    this.#body.style.height = `${Math.max(this.#rows.length * ROW, clientHeight)}px`;
    this.#paint(last);
  }

  /**
   * @param {number} depth
   * @param {number} room pixels that must be in sight below it
   */
  #reveal(depth, room) {
    const { scrollTop, clientHeight } = this.element;
    const least = Math.ceil(depth + 1 + (room - clientHeight) / ROW) * ROW;
    const top = clamp(scrollTop, least, depth * ROW);
    this.#body.style.height = `${top + clientHeight}px`;
    this.element.scrollTop = top;
  }

  /**
   * @param {Tree} tree
   * @param {TreeNode} zoomed
   * @param {number} deepest
   */
  #layOut(tree, zoomed, deepest) {
    const width = this.#body.clientWidth;
    const rows = this.#rows = /** @type {Box[][]} */ ([]);
    for (let node = /** @type {TreeNode | null} */ (zoomed); node; node = node.parent) {
      rows.push([{ node, left: 0, width }]);
    }
    rows.reverse();
    const scale = width / zoomed.total;
    while (rows.length <= deepest) {
      const row = [];
      for (let { node, left } of rows[rows.length - 1]) {
        for (const child of tree.children(node)) {
          if (child.total * scale < NARROWEST) break;
          row.push({ node: child, left, width: child.total * scale });
          left += child.total * scale;
        }
      }
      if (!row.length) break;
      rows.push(row);
    }
  }

  /** @param {number} last the first row below the screen */
  #paint(last) {
    const { scrollTop, clientHeight } = this.element;
    const context = blankCanvas(this.#canvas, this.#body.clientWidth, clientHeight);
    const theme = readTheme();
    context.translate(0, -scrollTop);
    context.font = theme.font;
    context.textBaseline = 'middle';
    const cursor = this.#cursorNode();
    for (const row of this.#rows.slice(Math.max(Math.floor(scrollTop / ROW) - 1, 0), last)) {
      for (const box of row) this.#paintBox(context, box, theme, box.node === cursor);
    }
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Box} box
   * @param {Theme} theme
   * @param {boolean} atCursor
   */
  #paintBox(context, box, theme, atCursor) {
    const { node, left, width } = box;
    const top = node.depth * ROW;
    const above = node.depth < (this.#zoomed?.depth ?? 0);
    const dimmed = this.session.matches()?.[node.fn] === false;
    const inner = width > 3 ? width - 1 : width;
    context.globalAlpha = above ? 0.55 : 1;
    context.fillStyle = dimmed || !node.parent
      ? shade(null, 0.1, theme)
      : this.subject.color(node, theme);
    context.fillRect(left, top, inner, ROW - 1);
    context.globalAlpha = 1;
    if (!above) this.#paintNarrowChildren(context, box, theme);
    if (node.parent && node.fn === this.session.state.fn) {
      context.strokeStyle = atCursor ? theme.text : theme.accent;
      context.lineWidth = 2;
      context.strokeRect(left + 1, top + 1, Math.max(inner - 2, 0), ROW - 3);
    }
    if (width < NARROWEST_LABELLED) return;
    context.fillStyle = dimmed ? theme.muted : theme.text;
    const name = this.session.profile.functions[node.fn]?.name ?? 'all';
    context.fillText(shorten(context, name, width - 9), left + 4, top + ROW / 2);
  }

  /**
   * A strip stands for the children that are too narrow to draw; a gap would pass for self time.
   * @param {CanvasRenderingContext2D} context
   * @param {Box} box
   * @param {Theme} theme
   */
  #paintNarrowChildren(context, { node, left, width }, theme) {
    let [drawn, narrow] = [0, 0];
    for (const child of node.children ?? []) {
      const childWidth = width * child.total / node.total;
      if (childWidth < NARROWEST) narrow += childWidth;
      else drawn += childWidth;
    }
    context.fillStyle = shade(null, 0.5, theme);
    context.fillRect(left + drawn, (node.depth + 1) * ROW, narrow, ROW / 4);
  }

  /** @param {MouseEvent} event */
  #nodeAt({ offsetX, offsetY }) {
    const row = this.#rows[Math.floor((offsetY + this.element.scrollTop) / ROW)];
    return row?.find(({ left, width }) => offsetX >= left && offsetX < left + width)?.node;
  }

  /** @param {MouseEvent} event */
  #hover(event) {
    const node = this.#nodeAt(event);
    this.#canvas.style.cursor = node ? 'pointer' : '';
    if (node) showTooltip(event, this.subject.describe(node));
    else hideTooltip();
  }

  /** @param {MouseEvent} event */
  #click(event) {
    // The second click of a double click would land on whatever the zoom put under the pointer.
    if (event.detail > 1) return;
    const node = this.#nodeAt(event);
    hideTooltip();
    if (node) this.#zoom(node);
    else this.session.update({ fn: -1 });
  }

  /** @param {TreeNode} node */
  #zoom(node) {
    this.#cursor = this.subject.tree().address(node);
    this.session.navigate({ zoom: this.#cursor, fn: node.fn });
  }

  #cursorNode() {
    const node = this.subject.tree().find(this.#cursor);
    const drawn = this.#rows[node.depth]?.some(box => box.node === node);
    return drawn ? node : this.#zoomed ?? node;
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const node = this.#cursorNode();
    const row = this.#rows[node.depth].map(box => box.node);
    /** @param {TreeNode | null | undefined} to */
    const moveTo = to => () => {
      if (!to) return;
      this.#cursor = this.subject.tree().address(to);
      this.#reveal(to.depth, ROW);
      this.session.update({ fn: to.fn });
    };
    onKey(event, {
      ArrowUp: moveTo(node.parent),
      ArrowDown: moveTo(this.#rows[node.depth + 1]?.find(box => box.node.parent === node)?.node),
      ArrowLeft: moveTo(row[row.indexOf(node) - 1]),
      ArrowRight: moveTo(row[row.indexOf(node) + 1]),
      Enter: () => this.#zoom(node),
    });
  }
}

/**
 * Start-up code can fill the screen with boxes of the full width. This is where they end.
 * @param {Tree} tree
 * @param {TreeNode} top
 */
function endOfTrunk(tree, top) {
  let node = top;
  for (let child; (child = tree.children(node).at(0)); node = child) {
    if (child.total < 0.8 * top.total || child.depth > top.depth + LONGEST_TRUNK) break;
  }
  return node;
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {string} text
 * @param {number} room in pixels
 */
function shorten(context, text, room) {
  /**
   * @param {string} start which is cut to fit
   * @param {string} end
   */
  function cut(start, end) {
    let length = Math.min(start.length, Math.floor(room / 3));
    for (let label = start.slice(0, length) + end; length > 0;) {
      const { width } = context.measureText(label);
      if (width <= room) return label;
      length = Math.min(length - 1, Math.floor(length * room / width));
      label = `${start.slice(0, length)}…${end}`;
    }
    return '';
  }
  const [start, end] = splitName(text);
  return start ? cut(start, end) || cut(`…${end}`, '') : cut(end, '');
}
