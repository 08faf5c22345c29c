// What the page says of the chosen place: its toll, history, diagnosis and crashes.

const LIST_STEP = 25;
const FIRST_LISTED = 5;
const COMPARED = ["mode", "crash_type", "lighting", "surface"];
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const heading = (text) => element("h3", {}, text);
const tenths = (number) => number.toLocaleString("en", { minimumFractionDigits: 1, maximumFractionDigits: 1 });

function percent(count, of) {
  if (!of) return "–";
  const rounded = Math.round((100 * count) / of);
  if (rounded === 0 && count > 0) return "<1%";
  return rounded === 100 && count < of ? ">99%" : `${rounded}%`;
}

/** Whether a period such as `2010 to 2014 and 2019` has this year. */
const covers = (period, year) => [...period.matchAll(/(\d+)(?: to (\d+))?/g)].some(([, first, last]) => year >= first && year <= (last ?? first));

class Panel {
  constructor(content, crashes, places) {
    Object.assign(this, { content, crashes, places });
    // Where the source has no serious injuries, the severe crashes are the fatal ones.
    this.tolls = ["Crashes", capitalised(content.severeWords), "Fatal"];
    this.tollColumns = content.severeWords === "fatal" ? [0, 2] : [0, 1, 2];
  }

  show(place, rows) {
    const isWhole = place === this.places.everywhere;
    const history = this.crashes.history(rows);
    const back = !isWhole && element("button", { onclick: () => (location.hash = "") }, "Whole study");
    const parts = [
      element("p", { className: "row" }, element("span", { className: "kind" }, place.kind), back),
      element("h2", {}, place.name),
      note(isWhole ? this.unmapped() : place.basis),
      this.toll(history),
      this.filtersInForce(place),
      element("button", { id: "save", disabled: !rows.length, onclick: () => saveCrashes(this.crashes, rows, place.name) }, `Save ${crashCount(rows.length)} as CSV`),
      this.history(place, history),
      isWhole ? this.lists() : [this.diagnosis(place), this.comparison(rows), this.overlaps(place)],
      this.list(rows),
    ];
    byId("panel").replaceChildren(...parts.flat(Infinity).filter(Boolean));
  }

  unmapped() {
    const { count, mapped, onPlaceholders } = this.crashes;
    if (!mapped) return "No crash has a usable position, so there is no map.";
    const stacked = onPlaceholders ? ` (${whole(onPlaceholders)} on a placeholder coordinate)` : "";
    const lacking = `With no usable position, and so counted but not on the map: ${crashCount(count - mapped)}${stacked}. `;
    return `${count > mapped ? lacking : ""}Click the map, search or draw an area to open a place.`;
  }

  toll(history) {
    const tile = (column) => element("div", {}, element("dt", {}, this.tolls[column]), element("dd", {}, whole(sum(history.map((year) => year[column])))));
    return element("dl", { className: "tiles" }, this.tollColumns.map(tile));
  }

  /** A whole year may lack a variable, and would then seem to have no such crashes. */
  filtersInForce(place) {
    const words = this.crashes.variables.filter(({ kept }) => kept.size).map((variable) => {
      const { title, levels, labels, kept } = variable;
      const unknown = levels.indexOf("unknown");
      const lost = unknown >= 0 && !kept.has(unknown) && this.crashes.tally(variable, place.rows, true)[unknown];
      const chosen = labels.filter((_, code) => kept.has(code)).join(" or ");
      return `${title}: ${chosen}${lost ? `, which leaves out ${crashCount(lost)} where it is unknown` : ""}`;
    });
    return words.length && note(`Filtered. ${words.join(". ")}.`);
  }

  /** A year that the filter or the place's analysis leaves out is not shown as a year of no crashes. */
  history(place, history) {
    const { levels, labels, kept } = this.crashes.named.year;
    const shown = [...levels.keys()].filter((code) => (!kept?.size || kept.has(code)) && (!place.period || covers(place.period, levels[code])));
    const rows = shown.map((code) => [labels[code], ...this.tollColumns.map((column) => history[code][column])]);
    return [
      heading("History"),
      table("history", ["Year", ...this.tollColumns.map((column) => this.tolls[column])], rows),
      rows.some(([year]) => year.endsWith("*")) && note("* The records cover only part of this year."),
    ];
  }

  lists() {
    const button = ({ link, name, kind, rows }) => choice(link, name, `${kind}, ${crashCount(this.crashes.passing(rows).length)}`);
    const titles = { named: "Named places", priority: "Priorities", hotspot: "Hotspots" };
    return Object.entries(titles).map(([source, title]) => {
      const listed = this.places.listed.filter((place) => place.source === source);
      return listed.length && [heading(title), source === "hotspot" && note("report.html says whether these could be chance."), this.growing(listed.length, FIRST_LISTED, (count) => element("div", { className: "choices" }, listed.slice(0, count).map(button)))];
    });
  }

  diagnosis(place) {
    const { diagnosis, severeWords } = this.content;
    if (!diagnosis?.places.includes(place.place_id)) return place.site !== undefined && this.screening(place.site);
    const own = (rows) => rows.filter((row) => row.place_id === place.place_id);
    const problems = own(diagnosis.problems).map(({ item, among, count, known, expected }) => [
      among === "severe" ? `${item} (among ${severeWords} crashes)` : item, `${whole(count)} of ${whole(known)}`, tenths(expected),
    ]);
    const collisions = own(diagnosis.collisions).map(({ first, second, crashes, severe }) => [first, second, crashes, severe]);
    return [
      heading("Diagnosis"),
      problems.length
        ? [table("problems", ["More than at similar places", "Crashes", "Usual"], problems), note("About one listed problem in twenty may be chance.")]
        : element("p", {}, "No circumstance is clearly more common here than at similar places."),
      collisions.length && table("collisions", ["Commonest collisions", "With", "Crashes", this.tolls[1]], collisions, 2),
      note("The diagnosis is of all the place's crashes, whatever the filters."),
    ];
  }

  screening(site) {
    const { hundredths, period } = this.places.sites;
    const figure = (name) => (hundredths[name][site] < 0 ? "–" : (hundredths[name][site] / 100).toFixed(2));
    const rows = [["All", figure("typical"), figure("expected")], [this.tolls[1], figure("typical_severe"), figure("expected_severe")]];
    return [
      heading("Screening"),
      table("screening", [`Crashes, ${period}`, "Typical of such sites", "Expected here"], rows),
      note("The expected count weighs the site's own record against what is typical. The filters change neither."),
    ];
  }

  comparison(rows) {
    const { crashes } = this;
    const variables = crashes.variables.filter(({ name }) => COMPARED.includes(name));
    const tables = variables.map((variable) => {
      const here = crashes.tally(variable, rows);
      const elsewhere = crashes.tally(variable, this.places.everywhere.rows).map((count, code) => count - here[code]);
      const known = [...here.keys()].filter((code) => variable.levels[code] !== "unknown");
      const share = (counts, code) => percent(counts[code], sum(known.map((one) => counts[one])));
      const found = known.filter((code) => here[code]).sort((one, other) => here[other] - here[one]);
      const lines = found.map((code) => [variable.labels[code], here[code], share(here, code), share(elsewhere, code)]);
      return lines.length && table(`compared-${variable.name}`, [variable.title, "Crashes", "Here", "Elsewhere"], lines);
    });
    return tables.some(Boolean) && [
      heading("Beside the rest of the study"),
      note("Shares of the crashes where it is known. They are not tested: a difference may be chance."),
      tables,
    ];
  }

  overlaps(place) {
    place.overlaps ??= this.places.overlapping(place);
    const buttons = (count) => place.overlaps.slice(0, count).map(([{ link, name, kind }, shared]) => choice(link, name, `${kind}, ${crashCount(shared)} in common`));
    return place.overlaps.length && [
      heading("Listed places that overlap it"),
      this.growing(place.overlaps.length, FIRST_LISTED, (count) => element("div", { className: "choices" }, buttons(count))),
    ];
  }

  list(rows) {
    const { crashes } = this;
    const lines = (...parts) => parts.filter(Boolean).join("\n");
    const known = (name, row) => crashes.named[name] && crashes.level(name, row) !== "unknown" && crashes.label(name, row);
    const cells = (row) => [
      lines(crashes.date(row) || String(crashes.level("year", row)), crashes.time(row)),
      lines(crashes.label("severity", row), ...new Set([known("mode", row), known("crash_type", row)])),
      lines(crashes.id[row], crashes.streets(row).filter(Boolean).join(" at ")),
    ];
    return rows.length && [
      heading("Crashes, the worst first"),
      this.growing(rows.length, LIST_STEP, (count) => table("list", ["When", "What", "Crash and street"], Array.from(rows.subarray(0, count), cells), 3)),
    ];
  }

  /** Show `render(count)`, with a button for more while there are any. */
  growing(total, count, render) {
    const box = element("div", {}, render(count));
    const onclick = () => box.replaceWith(this.growing(total, count + 2 * LIST_STEP, render));
    if (count < total) box.append(element("button", { onclick }, `Show more (${whole(count)} of ${whole(total)} shown)`));
    return box;
  }
}
