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
 * @property {number} count How many of the entries in view it has.
 *
 * @typedef {{left: number, top: number, width: number, height: number}} Box
 */

const TILE_BORDER = 2;
const LABEL_HEIGHT = 20;
/** The height of a line in a label that has several. */
const LINE_HEIGHT = 14;
const CHARACTER_WIDTH = 8.5;
const LABEL_MARGIN = 10;
/** With room for fewer characters than this, a name is left out. With room for that many, it may be cut. */
const [FEWEST_CHARACTERS, ENOUGH_CHARACTERS] = [4, 12];
/** Names run across, so tiles are about this many times as wide as they are high. */
const TILE_SHAPE = 2.5;
/** In square pixels. A tile with entries gets room for its label, as far as the map has it. */
const SMALLEST_TILE = 2200;
/** A box is not divided if it is narrower than this, or if its parts would be smaller than that. */
const SMALLEST_BOX = 26;
const SMALLEST_PART = 300;

/** @returns {Place} */
function newPlace(/** @type {string} */ name, /** @type {Place | null} */ parent) {
  const path = parent?.path ? `${parent.path}/${name}` : name;
  return { name, path, parent, children: new Map(), files: 0, touches: 0, count: 0 };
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

/** Counts the entries of each place, and returns the most that any file has. */
function tally(/** @type {Set<Entry>} */ shown) {
  for (const place of places.values()) {
    place.touches = 0;
    place.count = [...(entriesAt.get(place.path) ?? [])].filter((entry) => shown.has(entry)).length;
  }
  const files = [...places.values()].filter((place) => place.children.size === 0 && place !== root);
  for (const file of files) {
    for (const place of upwards(file)) place.touches += file.count;
  }
  return files.reduce((most, file) => Math.max(most, file.count), 1);
}

/** A place's entries that none of its tiles has. Their files were deleted, or they name none. */
function untiledIn(/** @type {Place} */ folder, /** @type {Entry[]} */ shown) {
  const tiled = new Set(contentsOf(folder).flatMap((place) => [...(entriesAt.get(place.path) ?? [])]));
  return folder.children.size > 0 ? shown.filter((entry) => !tiled.has(entry)) : [];
}

const weightOf = (/** @type {Place} */ place) => place.files + place.touches;

/**
 * Divides a box among places, largest first, by cutting it in two again and again.
 * @param {Place[]} sorted
 * @param {Box} box
 * @param {(place: Place) => number} areaOf
 * @returns {[Place, Box][]}
 */
function divide(sorted, box, areaOf) {
  if (sorted.length < 2) return sorted.map((place) => [place, box]);
  const total = sorted.reduce((sum, place) => sum + areaOf(place), 0);
  let taken = 1;
  let area = areaOf(sorted[0]);
  while (taken < sorted.length - 1 && area + areaOf(sorted[taken]) / 2 < total / 2) {
    area += areaOf(sorted[taken]);
    taken += 1;
  }
  const lowerHeight = (box.height * Math.min(area, total - area)) / total;
  const isTooLowForLabel = lowerHeight < LABEL_HEIGHT;
  const isSideBySide = box.width > (isTooLowForLabel ? 1 : TILE_SHAPE) * box.height;
  const [side, start] = /** @type {[keyof Box, keyof Box]} */ (isSideBySide ? ["width", "left"] : ["height", "top"]);
  const length = (box[side] * area) / total;
  const first = { ...box, [side]: length };
  const second = { ...box, [side]: box[side] - length, [start]: box[start] + length };
  return [...divide(sorted.slice(0, taken), first, areaOf), ...divide(sorted.slice(taken), second, areaOf)];
}

/** What a folder holds. A folder with nothing but one thing in it is passed over, unless it has more entries. */
function contentsOf(/** @type {Place} */ folder) {
  /** @type {(place: Place) => Place} */
  const deepest = (place) => {
    const [only] = place.children.values();
    const isSame = place.children.size === 1 && entriesAt.get(only.path)?.size === entriesAt.get(place.path)?.size;
    return isSame ? deepest(only) : place;
  };
  return [...folder.children.values()].map(deepest);
}

/** What a folder holds, each with its box. Those with entries get `smallest` square pixels, as far as the box allows. */
function layOut(/** @type {Place} */ folder, /** @type {Box} */ box, smallest = 0) {
  const contents = contentsOf(folder);
  const share = Math.min(smallest / (box.width * box.height), 1 / contents.filter((place) => place.count).length);
  const areaOf = (/** @type {Place} */ place) => Math.max(weightOf(place), place.count && share * weightOf(folder));
  contents.sort((a, b) => areaOf(b) - areaOf(a));
  return divide(contents, box, areaOf);
}

/** How many characters fit on one line of a box, beside a count. */
function roomBeside(/** @type {number} */ count, /** @type {Box} */ box) {
  return (box.width - LABEL_MARGIN) / CHARACTER_WIDTH - (count > 0 ? String(count).length : 0);
}

/**
 * The count is whole or left out. Only the name is ever cut.
 * @param {string} name
 * @param {number} count
 * @param {Box} box The room that the label may take.
 */
function labelOf(name, count, box) {
  const lines = Math.floor((box.height - 2 * TILE_BORDER) / LINE_HEIGHT);
  const wraps = lines > 1;
  const hasName = roomBeside(wraps ? 0 : count, box) >= Math.min(name.length, FEWEST_CHARACTERS);
  if (box.height < LABEL_HEIGHT || roomBeside(count, box) < 0 || !(hasName || count > 0)) return null;
  const digits = element("span", "count", count > 0 ? String(count) : "");
  const label = element(
    "span",
    wraps ? "label wrapped" : "label",
    hasName ? element("span", "name", name) : "",
    digits,
  );
  label.style.setProperty("--name-lines", String(count > 0 ? lines - 1 : lines));
  return label;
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
  tile.title = `${place.path}: ${counted(place.count, "entry", "entries")}, ${counted(place.files, "file")}`;
  const heat = Math.log1p(place.touches / place.files) / Math.log1p(most);
  tile.style.setProperty("--heat", `${Math.round(heat * 100)}%`);

  const name = place.path.slice(folder.path.length).replace(/^\//, "") + (place.children.size > 0 ? "/" : "");
  const strip = { ...box, height: Math.min(box.height, LABEL_HEIGHT) };
  const borders = tile.className === "tile" ? 2 * TILE_BORDER : 0;
  const inner = { left: 0, top: LABEL_HEIGHT, width: box.width - borders, height: box.height - borders - LABEL_HEIGHT };
  const isCrowded = inner.width * inner.height < SMALLEST_PART * place.children.size;
  const hasRoom = Math.min(inner.width, inner.height) >= SMALLEST_BOX && !isCrowded;
  // A folder's own name comes before what it holds.
  const isNamedInStrip = roomBeside(place.count, strip) >= Math.min(name.length, ENOUGH_CHARACTERS);
  const isDivided = place.children.size > 0 && place.touches > 0 && hasRoom && isNamedInStrip;
  tile.append(labelOf(name, place.count, isDivided ? strip : box) ?? "");
  if (!isDivided) return;
  for (const placed of layOut(place, inner)) {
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
  change({ path, untiled: "" });
  /** @type {HTMLElement | null} */ (byId("map").querySelector('[tabindex="0"]'))?.focus();
}

function drawMap(/** @type {Entry[]} */ shown) {
  const most = tally(new Set(shown));
  const current = places.get(view.path) ?? root;
  const folder = current.children.size > 0 ? current : (current.parent ?? root);
  const map = byId("map");
  map.style.setProperty("--tiles", String(folder.children.size));
  const contents = layOut(folder, { left: 0, top: 0, width: map.clientWidth, height: map.clientHeight }, SMALLEST_TILE);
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

  const untiled = untiledIn(current, shown.filter(isInPlace)).length;
  byId("untiled").hidden = untiled === 0 && !view.untiled;
  byId("untiled").ariaPressed = String(Boolean(view.untiled));
  byId("untiled").textContent = `${counted(untiled, "entry", "entries")} on no tile: deleted files, or no file`;
}
