const ROW_HEIGHT = 20;
const NARROWEST_FRAME = 0.001;

function sortBy(table, heading) {
  const isNumber = heading.classList.contains('number');
  const isDescending = heading.ariaSort ? heading.ariaSort === 'ascending' : isNumber;
  for (const other of heading.parentElement.cells) other.ariaSort = null;
  heading.ariaSort = isDescending ? 'descending' : 'ascending';
  const keyed = [...table.tBodies[0].rows].map((row) => {
    const cell = row.cells[heading.cellIndex];
    return { row, key: isNumber ? cell.dataset.value : cell.textContent };
  });
  const order = (a, b) => (isNumber ? a - b : a.localeCompare(b)) * (isDescending ? -1 : 1);
  // An empty cell is not a zero, so it goes last either way.
  keyed.sort((a, b) => (a.key === '') - (b.key === '') || order(a.key, b.key));
  table.tBodies[0].append(...keyed.map(({ row }) => row));
}

function startFlame(section) {
  const frames = JSON.parse(section.querySelector('script').textContent);
  const [area, search, caption] = ['.frames', 'input', '.caption'].map((one) => section.querySelector(one));
  const whole = { start: 0, size: 1 };
  let view = whole;

  function elementOf(frame, left, right) {
    const element = document.createElement('div');
    const wanted = search.value.trim().toLowerCase();
    element.textContent = right - left > 0.015 ? frame.name : '';
    element.title = `${frame.name}\n${frame.figures}`;
    element.className = frame.change === undefined ? frame.colour : frame.change > 0 ? 'up' : 'down';
    element.classList.toggle('faded', !frame.name.toLowerCase().includes(wanted));
    element.style.cssText = `left:${left * 100}%;width:${(right - left) * 100}%;top:${frame.depth * ROW_HEIGHT}px;height:${ROW_HEIGHT}px;--part:${Math.abs(frame.change ?? 0) * 100}%`;
    element.onclick = () => draw(frame);
    element.onpointerenter = () => (caption.textContent = `${frame.name}: ${frame.figures}`);
    return element;
  }

  function draw(chosen) {
    view = chosen;
    const across = (at) => Math.max(0, Math.min(1, (at - view.start) / view.size));
    const shown = frames
      .map((frame) => [frame, across(frame.start), across(frame.start + frame.size)])
      .filter(([, left, right]) => right - left >= NARROWEST_FRAME);
    area.style.height = `${(Math.max(...shown.map(([{ depth }]) => depth)) + 1) * ROW_HEIGHT}px`;
    area.replaceChildren(...shown.map((placed) => elementOf(...placed)));
  }

  search.oninput = () => draw(view);
  section.querySelector('button').onclick = () => draw(whole);
  draw(whole);
}

for (const heading of document.querySelectorAll('th'))
  heading.onclick = () => sortBy(heading.closest('table'), heading);
document.querySelectorAll('section.flame').forEach(startFlame);
