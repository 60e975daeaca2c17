// The tree as nested tiles, each coloured by how often its files broke.

/**
 * A file or a folder.
 * @typedef {object} Place
 * @property {string} name
 * @property {string} path
 * @property {Place | null} parent
 * @property {Map<string, Place>} children
 * @property {number} files
 * @property {number} touches How often its files were touched by an entry, added up.
 * @property {Set<Entry>} entries
 *
 * @typedef {{left: number, top: number, width: number, height: number}} Box
 */

const LABEL_HEIGHT = 20;
const LABEL_WIDTH = 50;
/** A box is not divided if it is narrower than this, or if its parts would be smaller than that. */
const SMALLEST_BOX = 26;
const SMALLEST_PART = 300;

/** @returns {Place} */
function newPlace(/** @type {string} */ name, /** @type {Place | null} */ parent) {
  const path = parent?.path ? `${parent.path}/${name}` : name;
  return { name, path, parent, children: new Map(), files: 0, touches: 0, entries: new Set() };
}

const root = newPlace("", null);
const places = new Map([["", root]]);
for (const file of data.overview.files) {
  let place = root;
  root.files += 1;
  for (const name of file.split("/")) {
    const child = place.children.get(name) ?? newPlace(name, place);
    place.children.set(name, child);
    places.set(child.path, child);
    child.files += 1;
    place = child;
  }
}

/** A place, and then the folders above it. */
function* upwards(/** @type {Place | null | undefined} */ start) {
  for (let place = start; place; place = place.parent) yield place;
}

/** Spreads entries over the tree, and returns the most that any file has. */
function tally(/** @type {Entry[]} */ shown) {
  for (const place of places.values()) {
    place.touches = 0;
    place.entries.clear();
  }
  for (const entry of shown) {
    for (const place of entry.paths.flatMap((path) => [...upwards(places.get(path))])) {
      place.touches += 1;
      place.entries.add(entry);
    }
  }
  return [...places.values()].reduce((most, place) => Math.max(most, place.touches / place.files), 1);
}

const areaOf = (/** @type {Place} */ place) => place.files + place.touches;

/**
 * Divides a box among places, largest first, by cutting it across its longer side again and again.
 * @param {Place[]} sorted
 * @param {Box} box
 * @returns {[Place, Box][]}
 */
function divide(sorted, box) {
  if (sorted.length < 2) return sorted.map((place) => [place, box]);
  const total = sorted.reduce((sum, place) => sum + areaOf(place), 0);
  let taken = 1;
  let area = areaOf(sorted[0]);
  while (taken < sorted.length - 1 && area + areaOf(sorted[taken]) / 2 < total / 2) {
    area += areaOf(sorted[taken]);
    taken += 1;
  }
  const [side, start] = /** @type {[keyof Box, keyof Box]} */ (
    box.width > box.height ? ["width", "left"] : ["height", "top"]
  );
  const length = (box[side] * area) / total;
  const first = { ...box, [side]: length };
  const second = { ...box, [side]: box[side] - length, [start]: box[start] + length };
  return [...divide(sorted.slice(0, taken), first), ...divide(sorted.slice(taken), second)];
}

/** What a folder holds, each with its box. A folder with nothing but a folder in it is passed over. */
function contentsOf(/** @type {Place} */ folder, /** @type {Box} */ box) {
  /** @type {(place: Place) => Place} */
  const deepest = (place) => (place.children.size === 1 ? deepest([...place.children.values()][0]) : place);
  const sorted = [...folder.children.values()].map(deepest).sort((a, b) => areaOf(b) - areaOf(a));
  return divide(sorted, box);
}

/**
 * Draws a place into a tile, with as much of what it holds as there is room for.
 * @param {HTMLElement} tile
 * @param {[Place, Box]} placed
 * @param {Place} folder The place of the tile around it.
 * @param {number} most
 */
function paint(tile, [place, box], folder, most) {
  for (const [side, pixels] of Object.entries(box)) tile.style.setProperty(side, `${pixels}px`);
  tile.title = `${place.path}: ${counted(place.entries.size, "entry", "entries")}, ${counted(place.files, "file")}`;
  const heat = Math.log1p(place.touches / place.files) / Math.log1p(most);
  tile.style.setProperty("--heat", `${Math.round(heat * 100)}%`);

  const hasLabel = box.width > LABEL_WIDTH && box.height > LABEL_HEIGHT;
  if (hasLabel) {
    const name = place.path.slice(folder.path.length).replace(/^\//, "") + (place.children.size > 0 ? "/" : "");
    tile.append(element("span", "label", place.entries.size > 0 ? `${name} ${place.entries.size}` : name));
  }
  const top = hasLabel ? LABEL_HEIGHT : 0;
  const inner = { left: 0, top, width: box.width, height: box.height - top };
  const isCrowded = inner.width * inner.height < SMALLEST_PART * place.children.size;
  if (Math.min(inner.width, inner.height) < SMALLEST_BOX || isCrowded || place.touches === 0) return;
  for (const placed of contentsOf(place, inner)) {
    const patch = tile.appendChild(element("span", "patch"));
    paint(patch, placed, place, most);
    // The mouse can go straight to what the keyboard reaches folder by folder.
    patch.addEventListener("click", (event) => {
      event.stopPropagation();
      openPlace(placed[0].path);
    });
  }
}

function drawTrail(/** @type {Place} */ current) {
  const steps = [...upwards(current)].reverse().map((place) => {
    const name = place.name || data.name;
    return place === current ? name : button("link", () => openPlace(place.path), name);
  });
  byId("trail").replaceChildren(...steps.flatMap((step, position) => (position > 0 ? [" / ", step] : [step])));
}

function openPlace(/** @type {string} */ path) {
  change({ path });
  /** @type {HTMLElement | null} */ (byId("map").querySelector('[tabindex="0"]'))?.focus();
}

function drawMap(/** @type {Entry[]} */ shown) {
  const most = tally(shown);
  const current = places.get(filters.path) ?? root;
  const folder = current.children.size > 0 ? current : (current.parent ?? root);
  const map = byId("map");
  const contents = contentsOf(folder, { left: 0, top: 0, width: map.clientWidth, height: map.clientHeight });
  const tiles = contents.map(([place, box]) => {
    const tile = button("tile", () => openPlace(place === current ? folder.path : place.path));
    paint(tile, [place, box], folder, most);
    tile.ariaLabel = tile.title;
    tile.ariaCurrent = String(place === current);
    return tile;
  });
  drawTrail(current);
  const position = contents.findIndex(([place]) => place === current);
  fillGroup(map, tiles, position);
}
