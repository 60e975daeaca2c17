// What the reader has chosen. It is kept in the address, so that a view can be shared, reloaded and gone back to.

/**
 * Each choice is a text, and is empty until it is made. `from` and `to` are a year, a month or a day, written as
 * the start of YYYY-MM-DD. `open` has the ids of the open entries, between spaces.
 */
const NOTHING_CHOSEN = {
  search: "",
  kind: "",
  mark: "",
  waiting: "",
  path: "",
  untiled: "",
  from: "",
  to: "",
  open: "",
};
const CHOICES = /** @type {(keyof typeof NOTHING_CHOSEN)[]} */ (Object.keys(NOTHING_CHOSEN));
const view = { ...NOTHING_CHOSEN };

const MARKS = [...new Set(entries.flatMap((entry) => entry.marks))].sort();
const KINDS = /** @type {const} */ (["fix", "revert", "record"]);

/** An address may be older than the page, or mistyped. A choice that the controls cannot show is dropped. */
function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  for (const choice of CHOICES) view[choice] = given.get(choice) ?? "";
  if (!KINDS.some((kind) => kind === view.kind)) view.kind = "";
  if (!MARKS.includes(view.mark)) view.mark = "";
  if (!places.has(view.path)) view.path = "";
  for (const end of /** @type {const} */ (["from", "to"])) {
    if (!/^\d{4}(-\d\d){0,2}$/.test(view[end]) || Number.isNaN(Date.parse(view[end]))) view[end] = "";
  }
}

/**
 * @param {Partial<typeof view>} changed
 * @param {boolean} isNewStep Whether Back should undo it by itself.
 */
function writeAddress(changed, isNewStep = true) {
  Object.assign(view, changed);
  const choices = String(new URLSearchParams(Object.entries(view).filter(([, value]) => value)));
  if (choices === location.hash.slice(1)) return;
  history[isNewStep ? "pushState" : "replaceState"](null, "", `#${choices}`);
}

const openIds = () => view.open.split(" ").filter(Boolean);

const isFiltered = () => CHOICES.some((choice) => choice !== "open" && view[choice]);

/** The entries that pass the search and the menus. */
function chosenEntries() {
  const words = view.search.toLowerCase().split(/\s+/).filter(Boolean);
  return entries.filter(
    (entry) =>
      (!view.kind || entry.kinds.some((kind) => kind === view.kind)) &&
      (!view.mark || entry.marks.includes(view.mark)) &&
      (!view.waiting || waitingById.has(entry.id)) &&
      words.every((word) => entry.text.includes(word)),
  );
}

function isInPlace(/** @type {Entry} */ entry) {
  return entriesAt.get(view.path)?.has(entry) === true;
}

function isInPeriod(/** @type {Entry} */ { day }) {
  return !(view.from || view.to) || (day !== "" && view.from <= day && day.slice(0, view.to.length) <= view.to);
}
