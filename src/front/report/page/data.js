// The data in the page, as one list of entries.

/**
 * @typedef {{deed: string, who: string, date: string | null, commit: string | null, reason: string}} StoryEvent
 * @typedef {{record_id: string, grade: string, lifecycle: string, severity: string | null, date: string | null,
 *   superseded_by: string[], commits: string[], paths: string[], subject: string | null, writer: string | null,
 *   trailers: {key: string, value: string}[], file: {id: string, body: string} | null, story: StoryEvent[],
 *   stands_for: Precedent[]}} ScarRecord
 * @typedef {{commit: string, kind: "fix" | "revert", grade: string, date: string, subject: string, reason: string,
 *   author: string, test: string | null}} Precedent
 * @typedef {{record: {record_id: string}, concerns: string[], evidence: string[]}} Waiting
 * @typedef {{name: string, commitUrl: string | null, gaps: string[], overview: {head: string | null, files: string[],
 *   records: ScarRecord[], precedents: (Precedent & {paths: string[]})[], waiting: Waiting[], uses_precedents: boolean,
 *   places: Record<string, {records: number[], precedents: number[]}>}}} PageData
 */

/**
 * A record, a fix or a revert. A record on a fix is one entry of both kinds.
 * @typedef {object} Entry
 * @property {("record" | "fix" | "revert")[]} kinds
 * @property {string} id
 * @property {string} name What people call it.
 * @property {string} day As YYYY-MM-DD, or empty if it is not committed.
 * @property {string} headline
 * @property {string[]} marks Its grade, state and severity.
 * @property {string[]} paths
 * @property {string} text All that the search looks at, in lower case.
 * @property {ScarRecord} [record]
 * @property {Precedent[]} precedents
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

function wordsOf(/** @type {Precedent} */ { commit, subject, reason, author, test }) {
  return [commit, subject, reason, author, test];
}

/** @returns {Entry} */
function fromRecord(/** @type {ScarRecord} */ record) {
  const name = record.file?.id ?? record.record_id;
  const said = record.trailers.map((trailer) => trailer.value);
  const origin = [name, record.record_id, record.subject, record.writer, ...record.commits, ...record.paths];
  return {
    kinds: [...new Set(record.stands_for.map((precedent) => precedent.kind)), "record"],
    id: record.record_id,
    name,
    // A fix stays in its own time, however late its record was written.
    day: (record.stands_for[0]?.date ?? record.date)?.slice(0, 10) ?? "",
    headline: record.grade === "blocked" ? WITHHELD : headlineOf(record),
    marks: [record.grade, record.lifecycle, ...(record.severity ? [record.severity] : [])],
    paths: record.paths,
    text: [...said, record.file?.body, ...origin, ...record.stands_for.flatMap(wordsOf)].join("\n").toLowerCase(),
    record,
    precedents: record.stands_for,
  };
}

/** @returns {Entry} */
function fromPrecedent(/** @type {Precedent & {paths: string[]}} */ precedent) {
  const { commit, subject, test, paths } = precedent;
  return {
    kinds: [precedent.kind],
    id: commit,
    name: commit.slice(0, SHORT_ID),
    day: precedent.date.slice(0, 10),
    headline: precedent.grade === "blocked" ? WITHHELD : subject,
    marks: test ? ["tested"] : [],
    paths,
    text: [...wordsOf(precedent), ...paths].join("\n").toLowerCase(),
    precedents: [precedent],
  };
}

const recordEntries = data.overview.records.map(fromRecord);
const precedentEntries = data.overview.precedents.map(fromPrecedent);
const sortKey = (/** @type {Entry} */ entry) => entry.day || "9999";
/** Newest first. */
const entries = [...recordEntries, ...precedentEntries].sort((a, b) => sortKey(b).localeCompare(sortKey(a)));

/** What `query` finds at each file and folder. The whole repository has the empty name. */
const entriesAt = new Map([["", new Set(entries)]]);
for (const [path, { records, precedents }] of Object.entries(data.overview.places)) {
  entriesAt.set(
    path,
    new Set([...records.map((n) => recordEntries[n]), ...precedents.map((n) => precedentEntries[n])]),
  );
}

/** Every number in the page counts entries, so that it is the length of the list that it leads to. */
function countKinds(/** @type {Entry[]} */ some) {
  const count = (/** @type {Entry["kinds"][number]} */ kind) => some.filter(({ kinds }) => kinds.includes(kind)).length;
  return { fix: count("fix"), revert: count("revert"), record: count("record") };
}
