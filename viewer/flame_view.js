// The Flame graph tab.

import { factList, tooltipHeading } from './cells.js';
import { functionColor } from './colors.js';
import { Flame } from './flame.js';
import { formatCost, formatCount, formatShare } from './format.js';

/** @import { Session } from './session.js' */

/** @param {Session} session */
export function createFlameView(session) {
  const { functions } = session.profile;
  /** @param {number} cost */
  const describeCost = cost =>
    `${formatShare(cost, session.whole)} · ${formatCost(cost, session.event)}`;
  return new Flame(session, {
    tree: session.tree,
    color: (node, theme) => functionColor(functions[node.fn], theme),
    describe: (node) => {
      const tree = session.tree();
      return [tooltipHeading(functions[node.fn]), factList({
        'Total here': describeCost(node.total),
        'Self here': tree.self(node) > 0 && describeCost(tree.self(node)),
        'Samples': !session.event.exact && formatCount(tree.totalIn(node, session.counts())),
        'Total everywhere': node.fn >= 0 && describeCost(session.costs().total[node.fn]),
      })];
    },
  });
}
