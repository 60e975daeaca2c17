// The entries over time, as bars. Choosing a bar keeps only its entries.

const KINDS = /** @type {const} */ (["fix", "revert", "record"]);
/** In pixels. Narrower bars are joined. */
const NARROWEST_BAR = 9;
const AXIS_LABELS = 4;
const DAY_IN_MILLISECONDS = 86_400_000;

const dayNumber = (/** @type {string} */ day) => Date.parse(day) / DAY_IN_MILLISECONDS;
const dayName = (/** @type {number} */ day) => new Date(day * DAY_IN_MILLISECONDS).toISOString().slice(0, 10);

const dated = entries.filter((entry) => entry.day);
const firstDay = dayNumber(dated.at(-1)?.day ?? "");
const days = dated.length > 0 ? dayNumber(dated[0].day) - firstDay + 1 : 0;

/** @typedef {{first: string, last: string, fix: number, revert: number, record: number}} Period */

function periodsOf(/** @type {Entry[]} */ shown) {
  const length = Math.ceil((days * NARROWEST_BAR) / byId("timeline").clientWidth);
  /** @type {Period[]} */
  const periods = [];
  for (let start = firstDay; start < firstDay + days; start += length) {
    periods.push({ first: dayName(start), last: dayName(start + length - 1), fix: 0, revert: 0, record: 0 });
  }
  for (const entry of shown.filter((entry) => entry.day)) {
    periods[Math.floor((dayNumber(entry.day) - firstDay) / length)][entry.kind] += 1;
  }
  return periods;
}

function periodName(/** @type {string[]} */ [first, last]) {
  return first === last ? first : `${first} to ${last}`;
}

/** @param {{fix: number, revert: number, record: number}} counts */
function describeCounts({ fix, revert, record }) {
  return [counted(fix, "fix", "fixes"), counted(revert, "revert"), counted(record, "record")].join(", ");
}

function drawTimeline(/** @type {Entry[]} */ shown) {
  const periods = periodsOf(shown);
  const most = Math.max(1, ...periods.map((period) => period.fix + period.revert + period.record));
  const chosen = periods.findIndex((period) => period.first === filters.period[0]);
  const bars = periods.map((period, position) => {
    const range = [period.first, period.last];
    const bar = button("period", () => change({ period: position === chosen ? [] : range }));
    bar.title = `${periodName(range)}: ${describeCounts(period)}`;
    bar.ariaLabel = bar.title;
    bar.ariaPressed = String(position === chosen);
    for (const kind of KINDS.filter((kind) => period[kind] > 0)) {
      bar.appendChild(element("span", kind)).style.height = `max(2px, ${(100 * period[kind]) / most}%)`;
    }
    return bar;
  });
  fillGroup(byId("timeline"), bars, chosen);

  const labelled = Array.from({ length: AXIS_LABELS }, (_, step) => (step * (periods.length - 1)) / (AXIS_LABELS - 1));
  const labels = new Set(labelled.map((position) => periods[Math.round(position)]?.first ?? ""));
  byId("axis").replaceChildren(...[...labels].map((label) => element("span", "", label)));
}
