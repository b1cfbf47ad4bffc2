// The only way that content enters the page. Strings become text nodes, never markup.

/** @typedef {Node | string | null | false} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<Omit<HTMLElementTagNameMap[Tag], 'innerHTML' | 'outerHTML'>>} properties
 * @param {...Child} children
 */
export function element(tag, properties = {}, ...children) {
  const made = document.createElement(tag);
  Object.assign(made, properties);
  fill(made, ...children);
  return made;
}

/**
 * @param {Element} parent
 * @param {...Child} children null and false are left out
 */
export function fill(parent, ...children) {
  parent.replaceChildren(...children.filter(child => child !== null && child !== false));
}

/**
 * @param {string} className
 * @param {...Child} children
 */
export const div = (className, ...children) => element('div', { className }, ...children);

/**
 * @param {string} className
 * @param {...Child} children
 */
export const span = (className, ...children) => element('span', { className }, ...children);

/**
 * @param {string} label
 * @param {string} title
 * @param {() => void} onclick
 */
export const button = (label, title, onclick) => element('button', { title, onclick }, label);

/** @param {string} id of an element of page.html */
export const byId = id => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} name of a custom property in the style sheet */
export const themeValue = name =>
  getComputedStyle(document.documentElement).getPropertyValue(name).trim();

/**
 * Clears a canvas and gives it as many pixels as the screen has there.
 * @param {HTMLCanvasElement} canvas
 * @param {number} width
 * @param {number} height
 */
export function blankCanvas(canvas, width, height) {
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  canvas.style.width = `${width}px`;
  canvas.style.height = `${height}px`;
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
  context.scale(devicePixelRatio, devicePixelRatio);
  return context;
}

/**
 * Runs the action for the key that was pressed, unless it is one of the browser's own shortcuts.
 * @param {KeyboardEvent} event
 * @param {Record<string, () => void>} actions
 */
export function onKey(event, actions) {
  if (event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(actions, event.key)) return;
  event.preventDefault();
  event.stopPropagation();
  actions[event.key]();
}

/**
 * @param {number} value
 * @param {number} lowest
 * @param {number} highest
 */
export const clamp = (value, lowest, highest) => Math.max(lowest, Math.min(value, highest));
