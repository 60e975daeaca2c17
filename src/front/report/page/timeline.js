// The entries by calendar year, month or day. Choosing a bar keeps only its entries, and divides it further.

/** A period is named by so many characters of YYYY-MM-DD. */
const [YEAR, MONTH, DAY] = [4, 7, 10];
/** The bars are as fine as they can be without being more than this. */
const MOST_BARS = 48;
const MOST_LABELS = 7;
const DAY_IN_MILLISECONDS = 86_400_000;

const dated = entries.filter((entry) => entry.day);
const [firstDay, lastDay] = [dated.at(-1)?.day ?? "", dated[0]?.day ?? ""];

/** The first day of the period after this one. */
function dayAfter(/** @type {string} */ period) {
  const date = new Date(period);
  if (period.length === YEAR) date.setUTCFullYear(date.getUTCFullYear() + 1);
  if (period.length === MONTH) date.setUTCMonth(date.getUTCMonth() + 1);
  return new Date(date.getTime() + (period.length === DAY ? DAY_IN_MILLISECONDS : 0));
}

/** The periods of one length from the start of `from` to the end of `to`. */
function periodsBetween(/** @type {string} */ from, /** @type {string} */ to, /** @type {number} */ length) {
  const periods = [];
  const end = dayAfter(to);
  for (let date = new Date(from); date < end; date = dayAfter(periods[periods.length - 1])) {
    periods.push(date.toISOString().slice(0, length));
    if (length !== YEAR && periods.length > MOST_BARS) break;
  }
  return periods;
}

function periodsInView() {
  // One day is shown among those of its month.
  const isOneDay = view.from.length === DAY && view.from === view.to;
  const [from, to] = [view.from || firstDay, view.to || lastDay].map((end) => end.slice(0, isOneDay ? MONTH : DAY));
  const finer = [DAY, MONTH].map((length) => periodsBetween(from, to, length));
  return finer.find((periods) => periods.length <= MOST_BARS) ?? periodsBetween(from, to, YEAR);
}

function periodName() {
  if (view.from === view.to) return view.from;
  return view.from && view.to ? `${view.from} to ${view.to}` : view.from ? `since ${view.from}` : `until ${view.to}`;
}

/** @param {{fix: number, revert: number, record: number}} counts */
function describeCounts({ fix, revert, record }) {
  return [counted(fix, "fix", "fixes"), counted(revert, "revert"), counted(record, "record")].join(", ");
}

function drawPeriodMenus() {
  const years = periodsBetween(firstDay, lastDay, YEAR);
  for (const [end, open] of /** @type {const} */ ([
    ["from", "the start"],
    ["to", "the end"],
  ])) {
    const periods = [...new Set([...years, view[end]])].filter(Boolean).sort();
    byId(end).replaceChildren(new Option(open, ""), ...periods.map((period) => new Option(period)));
    byId(end).value = view[end];
  }
}

/** An end that is moved past the other takes that one along. */
function choosePeriodEnd(/** @type {string} */ end) {
  const [from, to, period] = [byId("from").value, byId("to").value, byId(end).value];
  change(to && from.slice(0, to.length) > to ? { from: period, to: period } : { from, to });
}

function drawTimeline(/** @type {Entry[]} */ shown) {
  const periods = periodsInView();
  const byPeriod = Map.groupBy(shown, (entry) => entry.day.slice(0, periods[0]?.length));
  const counts = periods.map((period) => countKinds(byPeriod.get(period) ?? []));
  const most = Math.max(1, ...counts.map(({ fix, revert, record }) => fix + revert + record));
  const chosen = view.from === view.to ? periods.indexOf(view.from) : -1;
  const bars = periods.map((period, position) => {
    const next = position === chosen ? period.slice(0, MONTH) : period;
    const bar = button("period", () => change({ from: next, to: next }));
    bar.title = `${period}: ${describeCounts(counts[position])}`;
    bar.ariaLabel = bar.title;
    bar.ariaPressed = String(position === chosen);
    for (const kind of KINDS.filter((kind) => counts[position][kind] > 0)) {
      bar.appendChild(element("span", kind)).style.height = `max(2px, ${(100 * counts[position][kind]) / most}%)`;
    }
    return bar;
  });
  fillGroup(byId("timeline"), bars, chosen);

  // Each label stands under its own bar. A day's leaves out the year.
  const step = Math.ceil(periods.length / MOST_LABELS);
  const label = (/** @type {string} */ period) => (period.length === DAY ? period.slice(YEAR + 1) : period);
  byId("axis").replaceChildren(...periods.map((period, n) => element("span", "tick", n % step ? "" : label(period))));
  drawPeriodMenus();
}
