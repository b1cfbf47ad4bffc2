// Small pieces that several views show in the same way.

import { div, element, span } from './dom.js';
import {
  evidenceLabel, fileName, formatCost, formatCount, formatShare, splitName,
} from './format.js';

/** @import { ProfileFunction, Unit } from './profile.js' */

/**
 * A figure that may be rounded; its element holds the exact value.
 * @param {number} value NaN if it is not known
 * @param {string} text
 */
export function figure(value, text) {
  return Number.isNaN(value)
    ? element('span', { className: 'muted', title: 'Not known' }, '–')
    : element('data', { value: String(value) }, text);
}

/**
 * @param {number} value
 * @param {Unit} unit
 */
export function costCell(value, unit) {
  const cell = figure(value, formatCost(value, unit));
  cell.title ||= `${formatCount(value)} ${unit.unit}`;
  cell.classList.toggle('muted', !value);
  return cell;
}

/** @param {number | null} count */
export const countCell = count => figure(count ?? NaN, formatCount(count ?? 0));

/** @param {number} margin as a share */
export const marginCell = margin => span('muted', figure(margin, `±${(100 * margin).toFixed(1)}%`));

/**
 * A percentage over a bar of that length.
 * @param {number} part
 * @param {number} whole
 */
export function shareCell(part, whole) {
  const cell = span('share', part ? formatShare(part, whole) : '');
  cell.style.setProperty('--share', `${100 * part / whole || 0}%`);
  return cell;
}

/** @param {number | null} hue */
export function swatch(hue) {
  const square = span(hue === null ? 'swatch grey' : 'swatch');
  square.style.setProperty('--hue', String(hue ?? 0));
  return square;
}

/** @param {ProfileFunction} fn */
export function nameCell(fn) {
  const [start, end] = splitName(fn.name);
  const name = start ? span('name split', span('', start), span('', end)) : span('name', end);
  return element('span', { className: 'function', title: fn.name },
    swatch(fn.hue), name, fn.inlined && span('tag', 'inlined'));
}

/** @param {ProfileFunction} fn */
export const binaryCell = fn =>
  element('span', { className: 'muted', title: fn.binary ?? '' }, fileName(fn.binary));

/**
 * The top of a tooltip.
 * @param {ProfileFunction | undefined} fn undefined for the root of a tree
 */
export function tooltipHeading(fn) {
  if (!fn) return div('heading', 'all');
  const known = fn.inlined || !fn.evidence ? evidenceLabel(fn) : `known by ${fn.evidence}`;
  const origin = [fn.module, fileName(fn.binary), known].filter(Boolean).join(' · ');
  return div('', div('heading', fn.name), div('muted', origin));
}

/**
 * Labelled values, in two columns. A row without a value is left out.
 * @param {Record<string, Node | string | null | false>} rows
 */
export function factList(rows) {
  return element('dl', {}, ...Object.entries(rows).flatMap(([label, value]) =>
    (value ? [element('dt', {}, label), element('dd', {}, value)] : [])));
}
