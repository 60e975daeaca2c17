// Where the reader is in the page: how far they have scrolled, and what has the focus.

/**
 * @typedef {{holderId: string, index: number}} Focus An element with an id, or the control at an index within it.
 *
 * @typedef {object} Position
 * @property {number} drawn How many entries the list has drawn.
 * @property {string[]} withAllFiles
 * @property {string} anchorId The entry at the top of the screen, or else the page's heading.
 * @property {number} anchorTop
 * @property {Focus | null} focus
 */

/** @returns {HTMLElement[]} */
function controlsOf(/** @type {HTMLElement} */ holder) {
  return [
    holder,
    .../** @type {NodeListOf<HTMLElement>} */ (holder.querySelectorAll("summary, button, a, [tabindex]")),
  ];
}

/** Names what has the focus in a way that outlasts drawing it again. */
function currentFocus() {
  const focused = /** @type {HTMLElement} */ (document.activeElement);
  const holder = /** @type {HTMLElement | null} */ (focused?.closest("[id]"));
  return holder ? { holderId: holder.id, index: controlsOf(holder).indexOf(focused) } : null;
}

function restoreFocus(/** @type {Focus | null} */ focus) {
  const holder = focus && document.getElementById(focus.holderId);
  if (holder) controlsOf(holder)[focus.index]?.focus({ preventScroll: true });
}

/** @returns {Position} */
function currentPosition() {
  const items = [...byId("list").querySelectorAll("details")];
  const isInList = byId("list").getBoundingClientRect().top < 0;
  const anchor = (isInList && items.find((item) => item.getBoundingClientRect().bottom > 0)) || byId("name");
  const anchorTop = anchor.getBoundingClientRect().top;
  return { drawn: items.length, withAllFiles, anchorId: anchor.id, anchorTop, focus: currentFocus() };
}

/** The page may have been written again since, and have other entries. */
function restorePosition(/** @type {Position} */ { drawn, anchorId, anchorTop, focus }) {
  drawAtLeast(drawn);
  const anchor = document.getElementById(anchorId);
  if (anchor) window.scrollBy(0, anchor.getBoundingClientRect().top - anchorTop);
  restoreFocus(focus);
}

/** Scrolls back to the top of the list. A reader who is above it, at the map, stays there. */
function showListTop() {
  const bar = byId("list-bar");
  const controlsTop = byId("controls").getBoundingClientRect().top;
  const room = bar.offsetHeight + Number.parseFloat(getComputedStyle(bar).marginBottom);
  if (controlsTop < room) window.scrollBy(0, Math.floor(controlsTop - room));
}

/** Where the control that had the focus is gone, the keyboard goes on from the list's heading. */
function rescueFocus() {
  const focused = document.activeElement;
  if (focused === document.body || !focused?.checkVisibility()) byId("list-title").focus({ preventScroll: true });
}

/** The window's width, and the entry that was being read at that width. */
const reading = { width: window.innerWidth, item: /** @type {Element | undefined} */ (undefined) };

function notePlace() {
  if (reading.width !== window.innerWidth) return;
  const isInSight = (/** @type {Element} */ item) => {
    const { top, bottom } = item.getBoundingClientRect();
    return bottom > 0 && top < window.innerHeight;
  };
  const inSight = [...byId("list").querySelectorAll("details")].filter(isInSight);
  const isInList = byId("list").getBoundingClientRect().top < 0;
  reading.item = inSight.find((item) => item.open) ?? (isInList ? inSight[0] : undefined);
}
