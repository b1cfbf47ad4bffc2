// A scrolling list of any length: only the rows in sight are in the document.

import { clamp, div, fill, onKey } from './dom.js';

export class Rows {
  #count = 0;
  #drawnAt = 0;
  #body = div('rows-body');
  /** @type {(index: number) => HTMLElement} */
  #render = () => div('');

  /** @param {number} height of a row, in pixels */
  constructor(height) {
    this.height = height;
    this.element = div('rows', this.#body);
    this.element.style.setProperty('--row', `${height}px`);
    this.element.addEventListener('scroll', () => {
      if (this.element.scrollTop !== this.#drawnAt) this.#draw();
    });
  }

  /**
   * @param {number} count
   * @param {(index: number) => HTMLElement} render
   * @param {number} wanted a row to scroll into sight, or -1
   */
  show(count, render, wanted = -1) {
    this.#count = count;
    this.#render = render;
    this.#body.style.height = `${count * this.height}px`;
    this.#body.style.paddingTop = '';
    if (wanted >= 0) this.#reveal(wanted);
    this.#draw();
  }

  #draw() {
    const { scrollTop, clientHeight } = this.element;
    const first = Math.floor(scrollTop / this.height);
    const last = Math.min(this.#count, Math.ceil((scrollTop + clientHeight) / this.height));
    const rows = [];
    for (let index = first; index < last; index++) rows.push(this.#render(index));
    this.#body.style.paddingTop = `${first * this.height}px`;
    this.#drawnAt = scrollTop;
    fill(this.#body, ...rows);
  }

  /**
   * Scrolls just far enough from next door, and to the middle from afar.
   * @param {number} index
   */
  #reveal(index) {
    const { scrollTop, clientHeight } = this.element;
    const top = index * this.height;
    const nearest = clamp(scrollTop, top + this.height - clientHeight, top);
    const near = Math.abs(nearest - scrollTop) <= 2 * this.height;
    this.element.scrollTop = near ? nearest : top - clientHeight / 2;
  }

  /**
   * Lets the keyboard and the mouse pick rows.
   * @param {() => number} current
   * @param {(index: number) => void} pick
   * @param {(index: number) => void} open
   */
  makePickable(current, pick, open) {
    /** @param {number} rows */
    const move = rows => () => {
      if (this.#count) pick(clamp(current() + rows, 0, this.#count - 1));
    };
    /** @param {(index: number) => void} action */
    const atPointer = action => (/** @type {MouseEvent} */ event) => {
      const box = this.#body.getBoundingClientRect();
      const index = Math.floor((event.clientY - box.top) / this.height);
      if (event.target !== this.element && index < this.#count) action(index);
    };
    this.element.tabIndex = 0;
    this.element.addEventListener('click', (event) => {
      atPointer(event.detail === 2 ? open : pick)(event);
    });
    this.element.addEventListener('keydown', (event) => {
      const page = Math.floor(this.element.clientHeight / this.height);
      onKey(event, {
        ArrowDown: move(1), ArrowUp: move(-1), PageDown: move(page), PageUp: move(-page),
        End: move(Infinity), Home: move(-Infinity),
        Enter: () => current() >= 0 && open(current()),
      });
    });
  }
}
