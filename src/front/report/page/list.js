// The entries as a list. Each opens to all that is known of it.

/** So many entries are drawn at a time, which keeps the page quick however many there are. */
const BATCH = 50;
const MOST_PATHS = 12;
/** What the terminal calls these keys and concerns. */
const LABELS = new Map([
  ["dont", "bad"],
  ["do", "good"],
  ["drafted", "agent-written"],
]);
const LINK_KEYS = ["Follows", "Supersedes"];

/** @typedef {[string, ...(Node | string)[]]} Row A label, and what stands beside it. */

function commitLink(/** @type {string} */ id) {
  const link = element("a", "", id.slice(0, SHORT_ID));
  if (data.commitUrl) link.href = data.commitUrl + id;
  return data.commitUrl ? link : link.text;
}

function recordLink(/** @type {string} */ id) {
  const other = entries.find((entry) => entry.id === id || entry.name === id);
  return other ? button("link", () => openEntry(other.id), `${other.name}: ${other.headline}`) : id;
}

/** @returns {Row} */
function eventRow(/** @type {StoryEvent} */ { deed: action, who, date, commit, reason }) {
  const facts = [date?.slice(0, 10), who, reason].filter(Boolean).join(", ");
  return [action, `${facts} `, commit ? commitLink(commit) : ""];
}

/** @returns {Row[]} */
function recordRows(/** @type {ScarRecord} */ record) {
  // A reader must learn that a record has ended before they read its advice.
  /** @type {Row[]} */
  const rows = record.superseded_by.map((id) => ["superseded by", recordLink(id)]);
  const ending = record.story.findLast((event) => event.deed === record.lifecycle);
  if (ending) rows.push(eventRow(ending));
  for (const sentence of waitingById.get(record.record_id)?.evidence ?? []) rows.push(["to review", sentence]);
  for (const { key, value } of record.trailers.filter((trailer) => trailer.key !== "Record-Id")) {
    const label = key.replace(/^(X-Scar|CommitLore)-/, "").toLowerCase();
    const text = key === "Ruled-out" ? value.replace("|", "—") : value;
    rows.push([LABELS.get(label) ?? label, LINK_KEYS.includes(key) ? recordLink(value) : text]);
  }
  if (record.file?.body) rows.push(["in full", record.file.body]);
  if (record.subject) rows.push(["subject", record.subject]);
  return [...rows, ...record.story.filter((event) => event !== ending).map(eventRow)];
}

/** @returns {Row[]} */
function precedentRows(/** @type {Precedent} */ { kind, reason, test, author, commit }) {
  /** @type {Row[]} */
  const rows = [];
  if (reason) rows.push(["because", reason]);
  if (test) rows.push(["test", test]);
  return [...rows, [kind, commitLink(commit), ` ${author}`]];
}

function pathLink(/** @type {string} */ path) {
  return places.has(path) ? button("link", () => change({ path, untiled: "" }), path) : `${path}  `;
}

/** The ids of the entries that show all of their files. */
let withAllFiles = /** @type {string[]} */ ([]);

/** The files after the first few, or a button that shows them. */
function furtherFiles(/** @type {Entry} */ { id, paths }) {
  const further = paths.slice(MOST_PATHS);
  const files = element("div", "");
  files.tabIndex = -1;
  const fill = () => files.replaceChildren(...further.map(pathLink));
  const show = () => {
    withAllFiles = [...withAllFiles, id];
    fill();
    files.focus({ preventScroll: true });
  };
  if (withAllFiles.includes(id)) fill();
  else files.append(button("", show, `and ${further.length.toLocaleString("en")} more`));
  return files;
}

function detailsOf(/** @type {Entry} */ entry) {
  const { record, precedents, paths } = entry;
  const rows = [...(record ? recordRows(record) : []), ...precedents.flatMap(precedentRows)];
  const further = paths.length > MOST_PATHS ? furtherFiles(entry) : "";
  if (paths.length > 0) rows.push(["files", ...paths.slice(0, MOST_PATHS).map(pathLink), further]);
  const cells = rows.flatMap(([label, ...content]) => [element("dt", "", label), element("dd", "", ...content)]);
  return element("dl", "", ...cells);
}

const itemId = (/** @type {string} */ entryId) => `entry-${entryId}`;

function itemOf(/** @type {Entry} */ entry) {
  const concerns =
    waitingById.get(entry.id)?.concerns.map((concern) => `review: ${LABELS.get(concern) ?? concern}`) ?? [];
  const marks = entry.marks.filter((mark) => mark !== "active" && !concerns.includes(`review: ${mark}`));
  const where = entry.paths.length === 1 ? entry.paths[0].split("/").at(-1) : counted(entry.paths.length, "file");
  const facts = [entry.kinds.join(", "), entry.day || "not committed", entry.name, ...marks, ...concerns];
  if (where && entry.paths.length > 0) facts.push(where);

  const headline = element("span", "headline", entry.headline);
  const line = element("span", "facts", ...facts.map((fact) => element("span", "", fact)));
  const summary = element("summary", "", headline, line);
  const details = element("details", entry.kinds[0], summary);
  details.id = itemId(entry.id);
  const setOpen = (/** @type {boolean} */ isOpen) => {
    details.open = isOpen;
    if (isOpen && details.childElementCount === 1) details.append(detailsOf(entry));
  };
  setOpen(openIds().includes(entry.id));
  summary.addEventListener("click", (event) => {
    event.preventDefault();
    const others = openIds().filter((id) => id !== entry.id);
    // The address comes first, so that Back finds the position as it was before the entry changed its height.
    writeAddress({ open: [...others, ...(details.open ? [] : [entry.id])].join(" ") });
    setOpen(!details.open);
    notePlace();
  });
  return element("li", "", details);
}

/** @type {Entry[]} */
let listed = [];

/** Returns the items that it has added. */
function drawMore() {
  const list = byId("list");
  const items = listed.slice(list.childElementCount, list.childElementCount + BATCH).map(itemOf);
  list.append(...items);
  byId("more").hidden = list.childElementCount === listed.length;
  return items;
}

/** Draws one more batch after another, until the list has so many entries or all of them. */
function drawAtLeast(/** @type {number} */ count) {
  while (byId("list").childElementCount < Math.min(count, listed.length)) drawMore();
}

/** The command that gives the entries of the chosen place. */
function queryCommand() {
  const path = view.path.startsWith("-") ? `./${view.path}` : view.path;
  const argument = /^[\w./+@-]+$/.test(path) ? path : `'${path.replaceAll("'", "'\\''")}'`;
  return `git scars query ${argument} --all-history --limit ${10 ** String(listed.length).length}`;
}

/** The count of the list, and every filter that is on. */
function describeList() {
  const place = view.path ? ` in ${view.path}` : "";
  const filters = [
    view.untiled && "on no tile",
    periodName(),
    view.kind && `only ${view.kind === "fix" ? "fixes" : `${view.kind}s`}`,
    view.mark && `marked ${view.mark}`,
    view.waiting && "waiting for review",
    view.search && `matching ${quoted(view.search)}`,
  ];
  return [`${counted(listed.length, "entry", "entries")}${place}`, ...filters.filter(Boolean)].join(", ");
}

function drawListBar() {
  byId("found").textContent = entries.length > 0 ? describeList() : "This history has no fix, revert or record yet.";
  byId("clear").hidden = !isFiltered();
  const missing = openIds().filter((id) => !listed.some((entry) => entry.id === id));
  const notices = missing.length > 0 ? [`This list has no entry ${quoted(missing.join(", "))}.`] : [];
  byId("notice").textContent = [...addressFaults, ...notices].join(" ");
  byId("list-bar").classList.toggle("pinned", isFiltered() || byId("notice").textContent !== "");
  measureListBar();
}

/** Tells the style sheet how much of the screen the list's heading covers. */
function measureListBar() {
  const height = byId("list-bar").matches(".pinned") ? byId("list-bar").offsetHeight : 0;
  document.body.style.setProperty("--pinned-height", `${height}px`);
}

function drawList(/** @type {Entry[]} */ shown) {
  listed = shown;
  byId("list").replaceChildren();
  const lastOpen = shown.findLastIndex((entry) => openIds().includes(entry.id));
  drawMore();
  drawAtLeast(lastOpen + 1);
  drawListBar();
  byId("command").hidden = !view.path || shown.length !== entriesAt.get(view.path)?.size;
  byId("command").textContent = queryCommand();
}

/** The entry that was opened last. */
function latestOpen() {
  return document.getElementById(itemId(openIds().at(-1) ?? ""));
}

function showLatestOpen() {
  latestOpen()?.scrollIntoView({ block: "nearest" });
  latestOpen()?.querySelector("summary")?.focus();
}

function openEntry(/** @type {string} */ id) {
  change({ ...NOTHING_CHOSEN, search: id, open: id });
  showLatestOpen();
}
