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

/** A year, a month or a day that the calendar has. */
function isPeriod(/** @type {string} */ text) {
  return /^\d{4}(-\d\d){0,2}$/.test(text) && new Date(text).toJSON()?.startsWith(text) === true;
}

/** @type {Partial<Record<keyof typeof view, (value: string) => boolean>>} */
const VALUE_CHECKS = {
  kind: (value) => KINDS.some((kind) => kind === value),
  mark: (value) => MARKS.includes(value),
  waiting: (value) => value === "yes",
  untiled: (value) => value === "yes",
  from: isPeriod,
  to: isPeriod,
};

/**
 * What the address asks for and the page cannot show, in sentences.
 * @type {string[]}
 */
let addressFaults = [];

/** The place at a path, or else the nearest folder above it. */
function readPath(/** @type {string} */ given) {
  const names = given.split("/").filter((name) => name !== "" && name !== ".");
  const known = [...names];
  while (!places.has(known.join("/"))) known.pop();
  const path = known.join("/");
  if (known.length < names.length) {
    addressFaults.push(`There is no ${quoted(given)} at this commit, so this is ${path || "the whole repository"}.`);
  }
  return path;
}

/** An address may be older than the page, or mistyped. A choice that the controls cannot show is dropped. */
function readAddress() {
  Object.assign(view, NOTHING_CHOSEN);
  addressFaults = [];
  const unknown = [];
  for (const [key, value] of new URLSearchParams(location.hash.slice(1))) {
    const choice = CHOICES.find((known) => known === key);
    if (choice && (!value || (VALUE_CHECKS[choice]?.(value) ?? true))) view[choice] = value;
    else unknown.push(value ? `${key}=${value}` : key);
  }
  if (unknown.length > 0) addressFaults.push(`Ignored in the address, as unknown: ${quoted(unknown.join(", "))}.`);
  view.path = readPath(view.path);
}

/**
 * @param {Partial<typeof view>} changed
 * @param {boolean} isNewStep Whether Back should undo it by itself.
 */
function writeAddress(changed, isNewStep = true) {
  Object.assign(view, changed);
  addressFaults = [];
  const choices = String(new URLSearchParams(Object.entries(view).filter(([, value]) => value)));
  if (choices === location.hash.slice(1)) return;
  if (isNewStep) addStep(`#${choices}`);
  else history.replaceState(history.state, "", `#${choices}`);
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
