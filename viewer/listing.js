// Puts the costs of the selected threads and times on a function's lines and instructions.

import { sumByKey } from './steps.js';

/** @import { Counted, Instruction, Line, Listing, Source } from './profile.js' */
/** @import { Session } from './session.js' */

/**
 * A row of either pane: a heading, a line or an instruction.
 * @typedef {object} ListingRow
 * @property {'heading' | 'line' | 'instruction' | 'gap'} kind
 * @property {string} place the line's number or the instruction's address
 * @property {string} text
 * @property {string} remark
 * @property {number} self
 * @property {number} total
 * @property {number | null} calls
 * @property {number} depth in loops
 * @property {Line[]} lines those that it belongs to, innermost first
 */

/** As many of an address's bits as the page keeps for each location. */
const ADDRESS_BITS = 48;

/**
 * @param {ListingRow['kind']} kind
 * @param {Partial<ListingRow>} fields
 * @returns {ListingRow}
 */
const makeRow = (kind, fields) => ({
  kind, place: '', text: '', remark: '', self: 0, total: 0, calls: null, depth: 0, lines: [],
  ...fields,
});

/**
 * Without stacks, the page has the totals of lines only if they were measured, and for one event.
 * @param {Session} session
 */
export const knowsTotals = ({ profile, state, hasStacks, isPartial }) =>
  hasStacks || (profile.callers === 'arcs' && state.event === profile.event && !isPartial);

/**
 * Sums over the selected function's own steps and those of what was inlined into it.
 * @param {Session} session
 * @param {Counted[]} rows
 * @param {(step: number) => number} rowOf
 */
function costsWithin(session, rows, rowOf) {
  const { profile, state } = session;
  const { steps, sums } = session.withInlined();
  const { fn, outer } = profile.frames;
  const within = new Uint8Array(fn.length);
  fn.forEach((own, frame) => {
    within[frame] = own === state.fn ? 1 : within[outer[frame]];
  });
  const { self, total } = sumByKey(steps, sums, rows.length,
    steps.frame.map((frame, step) => (within[frame] ? rowOf(step) : -1)));
  return rows.map((row, at) => ({
    self: self[at],
    total: (knowsTotals(session) ? row.total : undefined) ?? total[at],
    calls: session.isPartial ? null : row.calls ?? null,
  }));
}

/**
 * @param {Session} session
 * @param {Source[]} sources
 */
function lineCosts(session, sources) {
  const { frames, files, functions } = session.profile;
  const lines = sources.flatMap(source => source.lines);
  const keys = sources.flatMap(({ name, file, lines: own }) =>
    own.map(({ number }) => [name, file, number].join('\0')));
  const rowOfKey = new Map(keys.map((key, at) => [key, at]));
  const { frame: frameOf } = session.withInlined().steps;
  /** @type {number[]} */
  const rowOfFrame = [];
  const costs = costsWithin(session, lines, (step) => {
    const at = frameOf[step];
    return rowOfFrame[at] ??= rowOfKey.get(
      [functions[frames.fn[at]].name, files[frames.file[at]], frames.line[at]].join('\0')) ?? -1;
  });
  return new Map(lines.map((line, at) => [line, costs[at]]));
}

/**
 * The lines that a frame stands for, innermost first.
 * @param {Listing} listing
 * @param {number | null | undefined} frame
 */
function chainOf({ frames, sources }, frame) {
  const chain = [];
  for (let at = frame ?? null; at !== null; at = frames[at].outer) {
    const source = sources[frames[at].source];
    chain.push({ source, line: source.lines[frames[at].line] });
  }
  return chain;
}

/**
 * The names of the functions that were inlined at each line.
 * @param {Listing} listing
 */
function inlinedAt(listing) {
  /** @type {Map<Line, Set<string>>} */
  const names = new Map();
  for (const frame of listing.frames.keys()) {
    const [inner, outer] = chainOf(listing, frame);
    if (outer) names.set(outer.line, (names.get(outer.line) ?? new Set()).add(inner.source.name));
  }
  return names;
}

/**
 * @param {Session} session
 * @param {Listing} listing
 */
export function sourceRows(session, listing) {
  const costs = lineCosts(session, listing.sources);
  const inlined = inlinedAt(listing);
  return listing.sources.flatMap(({ name, file, inlined: isInlined, lines }) => [
    makeRow('heading', { text: isInlined ? `${name} (inlined)` : name, remark: file ?? '' }),
    ...lines.flatMap((line, at) => [
      ...(at && line.number > lines[at - 1].number + 1 && line.text !== undefined
        ? [makeRow('gap', { place: '⋮' })]
        : []),
      makeRow('line', {
        ...costs.get(line), lines: [line], text: line.text ?? '',
        place: line.number ? String(line.number) : 'no line',
        remark: inlined.has(line) ? `inlines ${[...inlined.get(line) ?? []].join(', ')}` : '',
      }),
    ]),
  ]);
}

/**
 * @param {Session} session
 * @param {Instruction[]} instructions
 */
function instructionCosts(session, instructions) {
  const starts = instructions.map(({ at }) => Number(BigInt.asUintN(ADDRESS_BITS, BigInt(at))));
  /** @type {Map<number, number>} */
  const rowOfByte = new Map();
  instructions.forEach(({ size }, row) => {
    for (let byte = 0; byte < size; byte++) rowOfByte.set(starts[row] + byte, row);
  });
  const { location } = session.withInlined().steps;
  const { address } = session.profile.locations;
  return costsWithin(session, instructions, step => rowOfByte.get(address[location[step]]) ?? -1);
}

/**
 * Each run of instructions from one line has a heading that names the line.
 * @param {Session} session
 * @param {Listing} listing
 */
export function assemblyRows(session, listing) {
  const { instructions } = listing;
  const costs = instructionCosts(session, instructions);
  return instructions.flatMap(({ at: place, text, to, frame, loops = 0 }, at) => {
    const chain = chainOf(listing, frame);
    const lines = chain.map(({ line }) => line);
    const row = makeRow('instruction',
      { ...costs[at], place, text, remark: to ?? '', depth: loops, lines });
    if (!chain.length || frame === instructions[at - 1]?.frame) return [row];
    const remark = chain.map(({ source, line }) => `${source.name}:${line.number}`).join(' in ');
    const heading = { text: lines[0].text?.trim() ?? '', remark, depth: loops, lines };
    return [makeRow('line', heading), row];
  });
}
