// The call tree by function, from the callers down or inverted. A node's children are worked out
// when first asked for, so the cost follows what is on the screen.

/** @import { Steps, Sums } from './steps.js' */

/**
 * @typedef {object} TreeNode
 * @property {number} fn -1 at the root
 * @property {number} depth
 * @property {number} total
 * @property {TreeNode | null} parent
 * @property {number[]} members its steps; in an inverted tree, the steps where its stacks end
 * @property {number[]} reached in an inverted tree, how far up each member's stack it stands
 * @property {TreeNode[] | null} children
 */

/**
 * @param {number} fn
 * @param {TreeNode | null} parent
 * @returns {TreeNode}
 */
function makeNode(fn, parent) {
  const depth = parent ? parent.depth + 1 : 0;
  return { fn, depth, total: 0, parent, members: [], reached: [], children: null };
}

/**
 * For each step, the nearest one above it that is in another function.
 * @param {Steps} steps
 */
function foldedParents({ parent, fn }) {
  const folded = parent.slice();
  for (let step = 1; step < parent.length; step++) {
    if (fn[step] === fn[parent[step]]) folded[step] = folded[parent[step]];
  }
  return folded;
}

export class Tree {
  /** @type {(TreeNode | null)[]} by function, while one node's children are gathered */
  #childOf;
  #caller;

  /**
   * @param {Steps} steps
   * @param {Sums} sums by step
   * @param {number} functionCount
   * @param {{invert: boolean, fold: boolean}} shape `fold` merges a function's calls to itself
   * @param {Sums} other steps that cost something only in this measure are members too
   */
  constructor(steps, sums, functionCount, { invert, fold }, other = sums) {
    this.steps = steps;
    this.sums = sums;
    this.other = other;
    this.invert = invert;
    this.fold = fold;
    this.#childOf = new Array(functionCount).fill(null);
    this.#caller = fold ? foldedParents(steps) : steps.parent;
    this.root = { ...makeNode(-1, null), total: sums.total[0], members: [0] };
  }

  /**
   * Costliest first.
   * @param {TreeNode} node
   */
  children(node) {
    if (node.children) return node.children;
    const children = node.children = /** @type {TreeNode[]} */ ([]);
    if (!this.invert) this.#gatherCallees(node);
    else if (node.parent) this.#gatherCallers(node);
    else this.#gatherLeaves(node);
    for (const child of children) this.#childOf[child.fn] = null;
    return children.sort((a, b) => b.total - a.total || a.fn - b.fn);
  }

  /**
   * @param {TreeNode} node
   * @param {number} fn
   * @param {number} member
   * @param {number} cost
   */
  #join(node, fn, member, cost) {
    let child = this.#childOf[fn];
    if (!child) {
      child = this.#childOf[fn] = makeNode(fn, node);
      node.children?.push(child);
    }
    child.members.push(member);
    child.total += cost;
    return child;
  }

  /** @param {TreeNode} node */
  #gatherCallees(node) {
    const { end, fn } = this.steps;
    const { total } = this.sums;
    for (const member of node.members) {
      for (let step = member + 1; step < end[member];) {
        const folded = this.fold && fn[step] === node.fn;
        const costs = total[step] || this.other.total[step];
        if (costs && !folded) this.#join(node, fn[step], step, total[step]);
        step = folded ? step + 1 : end[step];
      }
    }
  }

  /** @param {TreeNode} root */
  #gatherLeaves(root) {
    const { self } = this.sums;
    for (let step = 1; step < self.length; step++) {
      if (!self[step] && !this.other.self[step]) continue;
      this.#join(root, this.steps.fn[step], step, self[step]).reached.push(step);
    }
  }

  /** @param {TreeNode} node */
  #gatherCallers(node) {
    const { members, reached } = node;
    for (let i = 0; i < members.length; i++) {
      const step = this.#caller[reached[i]];
      if (!step) continue;
      this.#join(node, this.steps.fn[step], members[i], this.sums.self[members[i]])
        .reached.push(step);
    }
  }

  /**
   * The node's total in some other measure, such as samples.
   * @param {TreeNode} node
   * @param {Sums} sums by step
   */
  totalIn(node, sums) {
    const values = this.invert && node.parent ? sums.self : sums.total;
    return node.members.reduce((sum, member) => sum + values[member], 0);
  }

  /**
   * What was spent in the node's function itself.
   * @param {TreeNode} node
   */
  self(node) {
    if (this.invert) return node.depth === 1 ? node.total : 0;
    return this.children(node).reduce((rest, child) => rest - child.total, node.total);
  }

  /**
   * Names a node in a way that outlasts a change of range or event.
   * @param {TreeNode} node
   */
  address(node) {
    return node.parent ? [node.members[0], node.depth] : [];
  }

  /**
   * The node at an address, or the nearest one above it that has a cost.
   * @param {number[]} address
   */
  find([member = 0, depth = Infinity]) {
    const path = [];
    for (let step = member; step > 0 && step < this.steps.fn.length; step = this.#caller[step]) {
      path.push(this.steps.fn[step]);
    }
    if (!this.invert) path.reverse();
    let node = this.root;
    for (const fn of path.slice(0, depth)) {
      const child = this.children(node).find(other => other.fn === fn);
      if (!child) break;
      node = child;
    }
    return node;
  }
}
