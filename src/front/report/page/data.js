// The data in the page, as one list of entries, and the filters on it.

/**
 * @typedef {{deed: string, who: string, date: string | null, commit: string | null, reason: string}} StoryEvent
 * @typedef {{record_id: string, grade: string, lifecycle: string, severity: string | null, date: string | null,
 *   superseded_by: string[], commits: string[], paths: string[], subject: string | null, writer: string | null,
 *   trailers: {key: string, value: string}[], file: {id: string, body: string} | null, story: StoryEvent[]}} ScarRecord
 * @typedef {{commit: string, kind: "fix" | "revert", grade: string, date: string, subject: string, reason: string,
 *   test: string | null, paths: string[]}} Precedent
 * @typedef {{record: {record_id: string}, concerns: string[], evidence: string[]}} Waiting
 * @typedef {{name: string, commitUrl: string | null, gaps: string[], overview: {head: string | null, files: string[],
 *   records: ScarRecord[], precedents: Precedent[], waiting: Waiting[]}}} PageData
 */

/**
 * A record, a fix or a revert.
 * @typedef {object} Entry
 * @property {"record" | "fix" | "revert"} kind
 * @property {string} id
 * @property {string} name What people call it.
 * @property {string} day As YYYY-MM-DD, or empty if it is not committed.
 * @property {string} headline
 * @property {string[]} marks Its grade, state and severity.
 * @property {string[]} paths
 * @property {string} text All that the search looks at, in lower case.
 * @property {ScarRecord} [record]
 * @property {Precedent} [precedent]
 */

const WITHHELD = "Its text is withheld, as it reads like an attempt to steer a model.";
const SHORT_ID = 8;

/** @type {PageData} */
const data = JSON.parse(document.getElementById("data")?.textContent ?? "");
const waitingById = new Map(data.overview.waiting.map((item) => [item.record.record_id, item]));

/** @param {ScarRecord} record */
function headlineOf(record) {
  const first = (/** @type {string} */ key) => record.trailers.find((trailer) => trailer.key === key)?.value;
  const ruledOut = first("Ruled-out")?.split("|")[0];
  const advice = first("Warn") ?? (ruledOut && `Ruled out: ${ruledOut}`) ?? first("Limit");
  return first("X-Scar-Title") ?? advice ?? record.subject ?? record.record_id;
}

/** @returns {Entry} */
function fromRecord(/** @type {ScarRecord} */ record) {
  const name = record.file?.id ?? record.record_id;
  const said = record.trailers.map((trailer) => trailer.value);
  const origin = [name, record.record_id, record.subject, record.writer, ...record.commits, ...record.paths];
  return {
    kind: "record",
    id: record.record_id,
    name,
    day: record.date?.slice(0, 10) ?? "",
    headline: record.grade === "blocked" ? WITHHELD : headlineOf(record),
    marks: [record.grade, record.lifecycle, ...(record.severity ? [record.severity] : [])],
    paths: record.paths,
    text: [...said, record.file?.body, ...origin].join("\n").toLowerCase(),
    record,
  };
}

/** @returns {Entry} */
function fromPrecedent(/** @type {Precedent} */ precedent) {
  const { commit, subject, reason, test, paths } = precedent;
  return {
    kind: precedent.kind,
    id: commit,
    name: commit.slice(0, SHORT_ID),
    day: precedent.date.slice(0, 10),
    headline: precedent.grade === "blocked" ? WITHHELD : subject,
    marks: test ? ["tested"] : [],
    paths,
    text: [commit, subject, reason, test, ...paths].join("\n").toLowerCase(),
    precedent,
  };
}

const sortKey = (/** @type {Entry} */ entry) => entry.day || "9999";
/** Newest first. */
const entries = [...data.overview.records.map(fromRecord), ...data.overview.precedents.map(fromPrecedent)].sort((a, b) =>
  sortKey(b).localeCompare(sortKey(a)),
);

/** `period` is the first and the last day. */
function noFilters() {
  return { search: "", kind: "", mark: "", waiting: false, path: "", period: /** @type {string[]} */ ([]) };
}
const filters = noFilters();

/** The entries that pass the search and the menus. */
function chosenEntries() {
  const words = filters.search.toLowerCase().split(/\s+/).filter(Boolean);
  return entries.filter(
    (entry) =>
      (!filters.kind || entry.kind === filters.kind) &&
      (!filters.mark || entry.marks.includes(filters.mark)) &&
      (!filters.waiting || waitingById.has(entry.id)) &&
      words.every((word) => entry.text.includes(word)),
  );
}

function isInPlace(/** @type {Entry} */ entry) {
  return !filters.path || entry.paths.some((path) => path === filters.path || path.startsWith(`${filters.path}/`));
}

function isInPeriod(/** @type {Entry} */ entry) {
  return filters.period.length === 0 || (filters.period[0] <= entry.day && entry.day <= filters.period[1]);
}
