// The heading and the controls. Every change of a filter draws the three views again.

/** @param {Partial<typeof filters>} changed */
function change(changed) {
  Object.assign(filters, changed);
  for (const id of /** @type {const} */ (["search", "kind", "mark"])) byId(id).value = filters[id];
  byId("waiting").ariaPressed = String(filters.waiting);
  byId("clear").hidden = JSON.stringify(filters) === JSON.stringify(noFilters());

  // Neither the map nor the timeline is narrowed by what was chosen on it.
  const chosen = chosenEntries();
  drawMap(chosen.filter(isInPeriod));
  drawTimeline(chosen.filter(isInPlace));
  drawList(chosen.filter(isInPeriod).filter(isInPlace));
}

function drawHeading() {
  const totals = { fix: 0, revert: 0, record: 0 };
  for (const entry of entries) totals[entry.kind] += 1;
  const head = data.overview.head ? `, at ${data.overview.head.slice(0, SHORT_ID)}` : "";
  document.title = `${data.name}: git scars`;
  byId("name").textContent = data.name;
  byId("totals").textContent = `${describeCounts(totals)} in ${counted(root.files, "file")}${head}`;
  byId("gaps").append(...data.gaps.map((gap) => element("li", "", `Not seen: ${gap}`)));
}

function connectControls() {
  const marks = [...new Set(entries.flatMap((entry) => entry.marks))].sort();
  byId("mark").append(...marks.map((mark) => element("option", "", mark)));
  for (const id of ["search", "kind", "mark"]) {
    byId(id).addEventListener("input", () => change({ [id]: byId(id).value }));
  }
  byId("waiting").textContent = `${waitingById.size} to review`;
  byId("waiting").hidden = waitingById.size === 0;
  byId("waiting").addEventListener("click", () => change({ waiting: !filters.waiting }));
  byId("more").addEventListener("click", () => drawMore()[0]?.querySelector("summary")?.focus());
  byId("clear").addEventListener("click", () => {
    change(noFilters());
    byId("search").focus();
  });

  // A phone changes the height as it scrolls, and that must not close what is open.
  let width = window.innerWidth;
  window.addEventListener("resize", () => {
    if (width !== window.innerWidth) change({});
    width = window.innerWidth;
  });
}

drawHeading();
connectControls();
change({});
