import { byId, fill } from './dom.js';

const GAP = 14;

/**
 * @param {MouseEvent} event
 * @param {Node[]} content
 */
export function showTooltip({ clientX, clientY }, content) {
  const tooltip = byId('tooltip');
  fill(tooltip, ...content);
  tooltip.hidden = false;
  const { offsetWidth: width, offsetHeight: height } = tooltip;
  const left = Math.min(clientX + GAP, innerWidth - width - GAP);
  const top = clientY + GAP + height < innerHeight ? clientY + GAP : clientY - GAP - height;
  tooltip.style.transform = `translate(${left}px, ${top}px)`;
}

export function hideTooltip() {
  byId('tooltip').hidden = true;
}
