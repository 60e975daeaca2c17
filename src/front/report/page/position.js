// Where the reader is in the page: how far they have scrolled, and what has the focus.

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
