// Reads the profile that truprof put in the page. src/formats/page/ writes it: small tables as
// JSON and large ones as columns of numbers, both compressed, and listings as plain JSON.

import { byId } from './dom.js';

/**
 * @typedef {object} ProfileFunction as in `truprof report --format json`, with more
 * @property {string} name
 * @property {string | null} symbol
 * @property {string[]} aliases
 * @property {string | null} module
 * @property {string | null} binary
 * @property {string | null} address
 * @property {number | null} size
 * @property {string | null} evidence
 * @property {boolean} inlined
 * @property {number | null} calls
 * @property {string | null} file where it is declared
 * @property {number} line
 * @property {number | null} hue null for what is not a function
 * @property {number} [counterpart] for a row of a comparison, the function that it is, or -1
 */

/** @typedef {[caller: number | null, callee: number, value: number]} Arc */

/**
 * @typedef {object} ProfileEvent
 * @property {string} name
 * @property {string} unit
 * @property {number} nanoseconds in one unit; 0 if that is not a time
 * @property {boolean} exact
 * @property {number} parts it is the sum of this many events that follow it
 * @property {(number | null)[]} [totals] by function, in a profile without stacks
 * @property {Arc[]} [arcs] likewise
 * @property {number[]} [bounded] the functions whose totals are only upper bounds
 */

/** @typedef {Pick<ProfileEvent, 'unit' | 'nanoseconds'>} Unit */

/**
 * @typedef {object} Thread
 * @property {number | null} tid
 * @property {string | null} name
 * @property {string | null} process
 * @property {string | null} run
 */

/**
 * @typedef {object} Track one thread's samples of one event, in order of time
 * @property {number} thread
 * @property {number} event
 * @property {Float64Array} time in microseconds
 * @property {Int32Array} stack
 * @property {Float64Array} weight
 * @property {Float64Array} count how many samples a row stands for
 */

/** @typedef {{calls?: number, total?: number}} Counted what does not come from stacks */
/** @typedef {Counted & {number: number, text?: string}} Line */
/** @typedef {{name: string, file: string | null, inlined: boolean, lines: Line[]}} Source */
/** @typedef {Counted & {at: string, size: number, text: string, to?: string, frame?: number,
 *   loops?: number}} Instruction */

/**
 * @typedef {object} Listing as in src/analysis/listing.h
 * @property {Source[]} sources
 * @property {{source: number, line: number, outer: number | null}[]} frames
 * @property {Instruction[]} instructions
 * @property {string[]} notes
 */

/**
 * @typedef {object} Change
 * @property {number} old
 * @property {number} new
 * @property {number} noise how large a change chance could explain
 * @property {boolean} real it is larger
 */

/**
 * @typedef {Record<'self' | 'total' | 'calls', Change | null>
 *   & {name: string, binary: string | null, counterpart: number | null}} ComparedRow
 */

/**
 * @typedef {object} Comparison
 * @property {string} summary
 * @property {string} oldQuality
 * @property {boolean} byShares values are from 0 to 1, not in the event's unit
 * @property {number[]} scale for each side, from the weights in `changes` to values
 * @property {ComparedRow[]} rows
 * @property {number[]} order the rows to list, most telling first
 */

/**
 * @typedef {object} Tables
 * @property {string} title
 * @property {string} circumstances
 * @property {string} quality
 * @property {boolean} doubtful whether a considerable part was lost
 * @property {string[]} notes
 * @property {ProfileEvent[]} events none in a profile that has only counts of calls
 * @property {number} event the one to show first
 * @property {boolean} inline whether to show inlined functions at first
 * @property {'stacks' | 'arcs' | 'estimated' | 'unknown'} callers where their cost comes from
 * @property {boolean} timed
 * @property {boolean} source whether the page may hold source text
 * @property {ProfileFunction[]} functions
 * @property {[...Arc, inlinedCaller: number | null][]} calls counted ones, by call site
 * @property {string[]} files
 * @property {Thread[]} threads
 * @property {Comparison | null} comparison
 */

/** @typedef {Record<number, Listing>} Listings by function */
/** @typedef {Tables & ReturnType<typeof readColumns> & {listings: Listings}} Profile */

/** Columns of LEB128 numbers. A column of ids holds id + 1, so that -1 can stand for none. */
class Columns {
  #position = 0;

  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.bytes = bytes;
  }

  number() {
    let byte = this.bytes[this.#position++];
    let value = byte & 0x7f;
    for (let scale = 0x80; byte & 0x80; scale *= 0x80) {
      byte = this.bytes[this.#position++];
      value += (byte & 0x7f) * scale;
    }
    return value;
  }

  /** @param {number} length */
  numbers(length) {
    const column = new Float64Array(length);
    for (let i = 0; i < length; i++) column[i] = this.number();
    return column;
  }

  /**
   * Written as pairs: how many rows have a value, and the value.
   * @param {number} length
   */
  runs(length) {
    const column = new Float64Array(length);
    for (let i = 0; i < length;) {
      const end = i + this.number();
      for (const value = this.number(); i < end; i++) column[i] = value;
    }
    return column;
  }

  /** @param {number} length */
  ids(length) {
    const column = new Int32Array(length);
    for (let i = 0; i < length; i++) column[i] = this.number() - 1;
    return column;
  }

  /**
   * Written as the distance back to the parent, or 0 for none.
   * @param {number} length
   */
  parents(length) {
    const column = new Int32Array(length);
    for (let i = 0; i < length; i++) column[i] = i - (this.number() || i + 1);
    return column;
  }

  /**
   * A count of rows, and then their columns.
   * @template Table
   * @param {(rows: number) => Table} read
   */
  table(read) {
    return read(this.number());
  }
}

/**
 * @param {Columns} from
 * @returns {Track}
 */
function readTrack(from) {
  const [thread, event] = [from.number(), from.number()];
  const track = from.table(n => ({
    time: from.numbers(n), stack: from.ids(n), weight: from.runs(n), count: from.runs(n),
  }));
  const { time } = track;
  for (let i = 1; i < time.length; i++) time[i] += time[i - 1];
  return { thread, event, ...track };
}

/** @param {Columns} from */
function readColumns(from) {
  return {
    frames: from.table(n => ({
      fn: from.ids(n), file: from.ids(n), line: from.numbers(n), outer: from.ids(n),
    })),
    locations: from.table(n => ({ frame: from.ids(n), address: from.numbers(n) })),
    stacks: from.table(n => ({ parent: from.parents(n), location: from.ids(n) })),
    tracks: from.table(n => Array.from({ length: n }, () => readTrack(from))),
    /** The old and the new profile's calls in one tree; empty without a comparison. */
    changes: from.table(n => ({
      parent: from.parents(n), row: from.ids(n), old: from.numbers(n), new: from.numbers(n),
    })),
  };
}

/** @param {string} id of the element that holds the data */
function inflate(id) {
  const text = atob(byId(id).textContent);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new Response(new Response(bytes).body?.pipeThrough(new DecompressionStream('deflate')));
}

/**
 * The rows of a comparison follow the functions, so that search and selection serve them too.
 * @param {Tables} tables
 * @returns {ProfileFunction[]}
 */
function withComparedRows({ functions, comparison }) {
  return functions.concat((comparison?.rows ?? []).map(({ name, binary, counterpart }) => ({
    name, binary, symbol: null, aliases: [], module: null, address: null, size: null,
    evidence: null, inlined: false, calls: null, file: null, line: 0,
    hue: functions[counterpart ?? -1]?.hue ?? null, counterpart: counterpart ?? -1,
  })));
}

/** @returns {Promise<Profile>} */
export async function readProfile() {
  const [tables, columns] = await Promise.all(
    [inflate('tables').json(), inflate('columns').arrayBuffer()]);
  const listings = JSON.parse(byId('listings').textContent);
  if (tables.comparison) tables.functions = withComparedRows(tables);
  return { ...tables, ...readColumns(new Columns(new Uint8Array(columns))), listings };
}
