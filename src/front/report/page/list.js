// The entries as a list. Each opens to all that is known of it.

/** So many entries are drawn at a time, which keeps the page quick however many there are. */
const BATCH = 50;
const MOST_PATHS = 12;
const LINK_KEYS = ["Follows", "Supersedes"];

/** @typedef {[string, ...(Node | string)[]]} Row A label, and what stands beside it. */

function commitLink(/** @type {string} */ id) {
  const link = element("a", "", id.slice(0, SHORT_ID));
  if (data.commitUrl) link.href = data.commitUrl + id;
  return data.commitUrl ? link : link.text;
}

function recordLink(/** @type {string} */ id) {
  const other = entries.find((entry) => entry.id === id);
  return other ? button("link", () => openEntry(id), `${other.name}: ${other.headline}`) : id;
}

/** @returns {Row[]} */
function recordRows(/** @type {ScarRecord} */ record) {
  /** @type {Row[]} */
  const rows = [];
  for (const sentence of waitingById.get(record.record_id)?.evidence ?? []) rows.push(["waits, as", sentence]);
  for (const { key, value } of record.trailers.filter((trailer) => trailer.key !== "Record-Id")) {
    const label = key.replace(/^(X-Scar|CommitLore)-/, "").toLowerCase();
    const text = key === "Ruled-out" ? value.replace("|", "—") : value;
    rows.push([label, LINK_KEYS.includes(key) ? recordLink(value) : text]);
  }
  for (const id of record.superseded_by) rows.push(["superseded by", recordLink(id)]);
  if (record.file?.body) rows.push(["in full", record.file.body]);
  if (record.subject) rows.push(["subject", record.subject]);
  for (const { deed: action, who, date, commit, reason } of record.story) {
    const facts = [date?.slice(0, 10), who, reason].filter(Boolean).join(", ");
    rows.push([action, `${facts} `, commit ? commitLink(commit) : ""]);
  }
  return rows;
}

/** @returns {Row[]} */
function precedentRows(/** @type {Precedent} */ { reason, test, commit }) {
  /** @type {Row[]} */
  const rows = [];
  if (reason) rows.push(["because", reason]);
  if (test) rows.push(["test", test]);
  return [...rows, ["commit", commitLink(commit)]];
}

function detailsOf(/** @type {Entry} */ { record, precedent, paths }) {
  const rows = record ? recordRows(record) : precedentRows(/** @type {Precedent} */ (precedent));
  const pathLink = (/** @type {string} */ path) =>
    places.has(path) ? button("link", () => openPlace(path), path) : `${path}  `;
  const rest = paths.length > MOST_PATHS ? `and ${paths.length - MOST_PATHS} more` : "";
  if (paths.length > 0) rows.push(["files", ...paths.slice(0, MOST_PATHS).map(pathLink), rest]);
  const cells = rows.flatMap(([label, ...content]) => [element("dt", "", label), element("dd", "", ...content)]);
  return element("dl", "", ...cells);
}

function itemOf(/** @type {Entry} */ entry) {
  const concerns = waitingById.get(entry.id)?.concerns.map((concern) => `review: ${concern}`) ?? [];
  const marks = entry.marks.filter((mark) => mark !== "active");
  const where = entry.paths.length === 1 ? entry.paths[0].split("/").at(-1) : counted(entry.paths.length, "file");
  const facts = [entry.kind, entry.day || "not committed", entry.name, ...marks, ...concerns];
  if (where && entry.paths.length > 0) facts.push(where);

  const headline = element("span", "headline", entry.headline);
  const line = element("span", "facts", ...facts.map((fact) => element("span", "", fact)));
  const details = element("details", entry.kind, element("summary", "", headline, line));
  details.dataset.id = entry.id;
  details.addEventListener("toggle", () => details.append(detailsOf(entry)), { once: true });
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

function drawList(/** @type {Entry[]} */ shown) {
  listed = shown;
  byId("list").replaceChildren();
  drawMore();
  const place = filters.path ? ` in ${filters.path}` : "";
  const period = filters.period.length > 0 ? `, ${periodName(filters.period)}` : "";
  const found = `${counted(shown.length, "entry", "entries")}${place}${period}`;
  byId("found").textContent = entries.length > 0 ? found : "This history has no fix, revert or record yet.";
}

function openEntry(/** @type {string} */ id) {
  change({ ...noFilters(), search: id });
  const details = [...byId("list").querySelectorAll("details")].find((item) => item.dataset.id === id);
  details?.toggleAttribute("open", true);
  details?.querySelector("summary")?.focus();
}
