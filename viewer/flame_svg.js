// Zoom and search in an exported SVG flame graph, which src/formats/page/flame_svg.c draws. This is
// a classic script, as browsers do not run modules in SVG.

/** @param {string} id */
const svgPart = id => /** @type {HTMLElement} */ (document.getElementById(id));

/** In depth-first order, with places in percent of the whole width. */
const boxes = [...svgPart('boxes').children].map((box) => {
  const [left, width, top] = ['x', 'width', 'y']
    .map(name => parseFloat(box.getAttribute(name) ?? ''));
  return { box, left, width, top, name: box.children[2].textContent.toLowerCase() };
});

/** @param {typeof boxes[number]} target */
function zoomTo(target) {
  for (const { box, left, width, top } of boxes) {
    const above = top < target.top;
    const [inner, outer] = above ? [target, { left, width }] : [{ left, width }, target];
    const middle = inner.left + inner.width / 2;
    box.classList.toggle('hidden', middle < outer.left || middle > outer.left + outer.width);
    box.classList.toggle('above', above);
    box.classList.toggle('narrow', width / target.width < 0.015);
    box.setAttribute('x', `${above ? 0 : 100 * (left - target.left) / target.width}%`);
    box.setAttribute('width', `${above ? 100 : 100 * width / target.width}%`);
  }
}

/** @param {string} text */
function searchFor(text) {
  let [share, countedUntil] = [0, 0];
  for (const { box, left, width, name } of boxes) {
    const matches = box !== boxes[0].box && name.includes(text.toLowerCase());
    box.classList.toggle('dimmed', text !== '' && !matches);
    if (!matches || left + width / 2 < countedUntil) continue;
    share += width;
    countedUntil = left + width;
  }
  svgPart('search').textContent = text ? `"${text}": ${share.toFixed(1)}%` : 'Search';
}

function askAndSearch() {
  searchFor(prompt('Search functions') ?? '');
}

for (const target of boxes) target.box.addEventListener('click', () => zoomTo(target));
document.documentElement.removeAttribute('viewBox');
document.documentElement.setAttribute('width', '100%');
svgPart('search').textContent = 'Search';
svgPart('search').addEventListener('click', askAndSearch);
addEventListener('keydown', (event) => {
  if (event.key === '/') askAndSearch();
  if (event.key !== 'Escape') return;
  searchFor('');
  zoomTo(boxes[0]);
});
