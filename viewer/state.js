// Everything that the user has chosen. It lives in the URL's fragment, so that a view can be
// shared, and the browser's Back button undoes a step.

/**
 * @typedef {object} State
 * @property {string} tab
 * @property {number} event
 * @property {boolean} inline
 * @property {boolean} invert
 * @property {boolean} fold
 * @property {boolean} old in the comparison, widths are the old profile's
 * @property {string} search
 * @property {number} fn the selected function, or -1
 * @property {number[]} zoom the address of the node that fills the flame graph's width
 * @property {number[]} threads empty for all
 * @property {number[]} range the selected times, in microseconds; empty for all
 * @property {number[]} span the times that the timeline shows; empty for all
 * @property {string} sort a column's id, after "-" for the reverse of its usual order
 * @property {string} theme
 */

/** @typedef {State[keyof State]} Value */

/** @param {Value} value */
function encode(value) {
  if (Array.isArray(value)) return value.join('-');
  return String(typeof value === 'boolean' ? Number(value) : value);
}

/**
 * @param {string} text
 * @param {Value} usual gives the type, and stands in for what cannot be read
 * @returns {Value}
 */
function decode(text, usual) {
  if (typeof usual === 'string') return text;
  if (!/^\d+(-\d+)*$/.test(text)) return usual;
  const numbers = text.split('-').map(Number);
  if (Array.isArray(usual)) return numbers;
  return typeof usual === 'boolean' ? numbers[0] !== 0 : numbers[0];
}

/**
 * @param {State} state
 * @param {State} defaults
 */
export function toFragment(state, defaults) {
  const fragment = new URLSearchParams();
  for (const key of /** @type {(keyof State)[]} */ (Object.keys(defaults))) {
    if (encode(state[key]) !== encode(defaults[key])) fragment.set(key, encode(state[key]));
  }
  return `#${fragment}`;
}

/**
 * @param {string} hash
 * @param {State} defaults
 * @returns {State}
 */
export function fromFragment(hash, defaults) {
  const fragment = new URLSearchParams(hash.slice(1));
  const entries = Object.entries(defaults).map(([key, usual]) => {
    const text = fragment.get(key);
    return [key, text === null ? usual : decode(text, usual)];
  });
  return Object.fromEntries(entries);
}
