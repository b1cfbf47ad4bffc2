// Reads the profile and puts the views together.

import { CallTree } from './call_tree.js';
import { createComparison } from './comparison.js';
import { Controls } from './controls.js';
import { createDetails } from './details.js';
import { byId, fill } from './dom.js';
import { createFlameView } from './flame_view.js';
import { createFunctionTable } from './function_table.js';
import { readProfile } from './profile.js';
import { Session } from './session.js';
import { SourceView } from './source.js';
import { Timeline } from './timeline.js';

/** @import { Switch, Tab } from './controls.js' */
/** @import { Profile } from './profile.js' */

/**
 * Without stacks there is no true tree to draw, and truprof draws no guessed one.
 * @param {Session} session
 */
function createTabs(session) {
  const { hasStacks, profile } = session;
  /** @type {Switch[]} */
  const inline = hasStacks && profile.functions.some(fn => fn.inlined) ? ['inline'] : [];
  /** @type {Switch[]} */
  const switches = ['invert', 'fold', ...inline];
  /** @type {(Tab | false)[]} */
  const tabs = [
    hasStacks && { id: 'flame', title: 'Flame graph', switches, view: createFlameView(session) },
    { id: 'functions', title: 'Functions', switches: inline, view: createFunctionTable(session) },
    hasStacks && { id: 'tree', title: 'Call tree', switches, view: new CallTree(session) },
    { id: 'source', title: 'Source', switches: [], view: new SourceView(session) },
    profile.comparison !== null && {
      id: 'diff', title: 'Diff', view: createComparison(session, profile.comparison),
      switches: ['invert', 'fold', 'old'],
    },
  ];
  return tabs.filter(tab => tab !== false);
}

/** @param {Profile} profile */
function start(profile) {
  const session = new Session(profile, draw);
  const controls = new Controls(session, createTabs(session));
  const timeline = new Timeline(session);
  const details = createDetails(session, byId('details'));

  function draw() {
    const { view } = controls.tab;
    controls.draw();
    timeline.draw();
    details.draw();
    if (!view.element.isConnected) fill(byId('view'), view.element);
    view.draw();
  }

  byId('timeline').replaceWith(timeline.element);
  draw();
  controls.focusView();
  addEventListener('resize', draw);
  matchMedia('(prefers-color-scheme: dark)').addEventListener('change', draw);
  document.body.ariaBusy = 'false';
  // The first margin takes a pass over all samples, which is better spent before the first click.
  setTimeout(() => session.margin('self', 0), 100);
}

readProfile().then(start).catch((error) => {
  fill(byId('view'), `This page is damaged, or the browser is too old for it: ${error}`);
  throw error;
});
