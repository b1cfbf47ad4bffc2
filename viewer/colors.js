// Colours for what is drawn on a canvas. The style sheet sets how light they are in each theme.

import { themeValue } from './dom.js';

/** @import { ProfileFunction } from './profile.js' */

/**
 * @param {number | null} hue null for grey
 * @param {number} strength from 0, close to the background, to 1
 * @param {Theme} theme
 */
export function shade(hue, strength, theme) {
  const lightness = theme.faint + (theme.strong - theme.faint) * strength;
  return `hsl(${hue ?? 0} ${hue === null ? 0 : theme.saturation}% ${lightness}%)`;
}

/**
 * The hue tells the binary; the strength varies so that neighbours can be told apart.
 * @param {ProfileFunction} fn
 * @param {Theme} theme
 */
export function functionColor({ hue, name, inlined }, theme) {
  const variation = (name.length * 7 + (name.charCodeAt(name.length >> 1) || 0)) % 8 / 32;
  return shade(hue, (inlined ? 0.35 : 0.65) + variation, theme);
}

/** @typedef {ReturnType<typeof readTheme>} Theme */

export function readTheme() {
  return {
    text: themeValue('--text'),
    muted: themeValue('--muted'),
    accent: themeValue('--accent'),
    graph: themeValue('--graph'),
    line: themeValue('--line'),
    font: `12px ${themeValue('--font')}`,
    faint: Number(themeValue('--faint')),
    strong: Number(themeValue('--strong')),
    saturation: Number(themeValue('--saturation')),
  };
}
