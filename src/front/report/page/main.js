// The heading and the controls. Every choice draws the three views again.

function draw() {
  for (const id of /** @type {const} */ (["search", "kind", "mark"])) byId(id).value = view[id];
  byId("waiting").ariaPressed = String(Boolean(view.waiting));

  // Neither the map nor the timeline is narrowed by what was chosen on it.
  const chosen = chosenEntries();
  const inPlace = chosen.filter(isInPlace);
  const here = view.untiled ? untiledIn(places.get(view.path) ?? root, inPlace) : inPlace;
  drawMap(chosen.filter(isInPeriod));
  drawTimeline(here);
  drawList(here.filter(isInPeriod));
}

/** @param {Partial<typeof view>} changed */
function change(changed, isNewStep = true) {
  writeAddress({ open: "", ...changed }, isNewStep);
  draw();
  showListTop();
  rescueFocus();
}

function followAddress() {
  leaveStep();
  const position = enterStep();
  withAllFiles = position?.withAllFiles ?? [];
  readAddress();
  draw();
  if (position) {
    restorePosition(position);
  } else {
    showListTop();
    showLatestOpen();
  }
  notePlace();
}

/** A phone also changes the height as it scrolls, and that must move nothing. */
function fitWindow() {
  const focus = currentFocus();
  drawMap(chosenEntries().filter(isInPeriod));
  restoreFocus(focus);
  measureListBar();
  if (reading.width !== window.innerWidth) reading.item?.scrollIntoView();
  reading.width = window.innerWidth;
}

function drawHeading() {
  const head = data.overview.head ? `, at ${data.overview.head.slice(0, SHORT_ID)}` : "";
  document.title = `${data.name}: git scars`;
  byId("name").textContent = data.name;
  byId("totals").textContent = `${describeCounts(countKinds(entries))} in ${counted(root.files, "file")}${head}`;
  byId("two-kinds").hidden = entries.every((entry) => entry.kinds.length === 1);
  byId("gaps").append(...data.gaps.map((gap) => element("li", "", `Not seen: ${gap}`)));
  if (!data.overview.uses_precedents)
    byId("left-out").textContent = "Left out: fixes and reverts, as scars.precedents is off.";
}

function connectControls() {
  byId("mark").append(...MARKS.map((mark) => new Option(mark)));
  for (const id of ["kind", "mark"]) byId(id).addEventListener("input", () => change({ [id]: byId(id).value }));
  for (const end of ["from", "to"]) byId(end).addEventListener("input", () => choosePeriodEnd(end));
  for (const id of /** @type {const} */ (["waiting", "untiled"])) {
    byId(id).addEventListener("click", () => change({ [id]: view[id] ? "" : "yes" }));
  }
  // All that is typed in one go is one step.
  let addressTyped = "";
  byId("search").addEventListener("input", () => {
    change({ search: byId("search").value }, !addressTyped || addressTyped !== location.hash);
    addressTyped = location.hash;
  });
  byId("skip").addEventListener("click", () => byId("search").focus());
  const waiting = entries.filter((entry) => waitingById.has(entry.id)).length;
  byId("waiting").textContent = `${waiting.toLocaleString("en")} to review`;
  byId("waiting").hidden = waiting === 0;
  byId("more").addEventListener("click", () => drawMore()[0]?.querySelector("summary")?.focus());
  byId("clear").addEventListener("click", (event) => {
    change(NOTHING_CHOSEN);
    // After a tap, this would leave the map and bring up a phone's keyboard.
    const isByKeyboard = event.detail === 0;
    if (isByKeyboard) byId("search").focus();
  });
  // The browser would scroll before the list is drawn.
  history.scrollRestoration = "manual";
  window.addEventListener("popstate", followAddress);
  window.addEventListener("pagehide", storePositions);
  // A phone may discard a hidden page without any other event.
  document.addEventListener("visibilitychange", storePositions);
  window.addEventListener("scroll", notePlace);
  window.addEventListener("resize", fitWindow);
}

drawHeading();
connectControls();
followAddress();
