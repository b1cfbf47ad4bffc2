// How figures and facts are put in words.

/** @import { ProfileFunction, Thread, Unit } from './profile.js' */

/** @type {[nanoseconds: number, suffix: string][]} */
const TIMES = [[1e9, ' s'], [1e6, ' ms'], [1e3, ' µs'], [1, ' ns']];

/** @type {Record<string, string>} */
const EVIDENCE = {
  symbol: 'A symbol gives its name and size.',
  label: 'A symbol without a size names it; its extent comes from the code.',
  debug: 'The debug information gives its name and extent.',
  unwind: 'An unwind table gives its extent.',
  plt: 'A stub, named after the function that it jumps to.',
  runtime: 'Its runtime\'s own tables give its extent.',
  flow: 'Its extent was found by following its control flow.',
  imported: 'Another tool\'s file gave this name; it was not checked against the binary.',
};

/** @param {number} value */
export const formatCount = value => String(Math.round(value)).replace(/\B(?=(\d{3})+$)/g, ',');

/** @param {number} nanoseconds */
function formatNanoseconds(nanoseconds) {
  const [size, suffix] = TIMES.find(([least]) => nanoseconds >= least * 0.9995) ?? [1, ''];
  const scaled = nanoseconds / size;
  return (scaled > 0 && scaled < 100 ? scaled.toPrecision(3) : formatCount(scaled)) + suffix;
}

/**
 * @param {number} value
 * @param {Unit} unit
 */
export const formatCost = (value, { nanoseconds }) =>
  (nanoseconds ? formatNanoseconds(value * nanoseconds) : formatCount(value));

/** @param {number} microseconds */
export const formatTime = microseconds => formatNanoseconds(microseconds * 1e3);

/**
 * @param {number} part
 * @param {number} whole
 */
export function formatShare(part, whole) {
  const percent = whole ? 100 * part / whole : 0;
  return percent > 0 && percent < 0.05 ? '<0.1%' : `${percent.toFixed(1)}%`;
}

/**
 * @param {number} count
 * @param {string} noun
 */
export const plural = (count, noun) => `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;

/**
 * Splits a name where it is best shortened: before the address of xz+0x4a10, or after the
 * qualifiers of Data.Map.insert. The second part tells more, and may be the whole name.
 * @param {string} name
 */
export function splitName(name) {
  const address = name.slice(-20).match(/[+@]0x[0-9a-f]+$/)?.[0];
  const at = address
    ? name.length - address.length
    : name.match(/^(\w+(\.|::)(?=[^\d]))*/)?.[0].length ?? 0;
  return [name.slice(0, at), name.slice(at)];
}

/** @param {string | null} path */
export const fileName = path => path?.slice(path.lastIndexOf('/') + 1) ?? '';

/** @param {ProfileFunction} fn */
export const isCut = fn => fn.hue === null && fn.name === '[cut]';

/** @param {ProfileFunction} fn */
export const evidenceLabel = fn => (fn.inlined ? 'inlined' : fn.evidence ?? '');

/** @param {ProfileFunction} fn */
export function explainEvidence(fn) {
  if (fn.inlined) return 'The debug information names it; it has no code of its own.';
  if (fn.binary === '[truprof]') return 'Not the program\'s: the time taken to count calls.';
  if (fn.evidence) return EVIDENCE[fn.evidence];
  return isCut(fn)
    ? 'Not a function: these stacks could not be followed to their roots.'
    : 'Not a function: these samples fell in no known one.';
}

/** @param {Thread} thread */
export function threadLabel({ name, process, run }) {
  const own = name && process && name !== process ? `${process}: ${name}` : name ?? process;
  return (run ? `${run}: ` : '') + (own ?? 'thread');
}
