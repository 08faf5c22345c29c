// Uses a whole report as its reader would, at the window's width. Returns what is wrong with it.
async () => {
  const faults = [];
  const expect = (holds, fault) => holds || faults.push(fault);
  const settle = async () => {
    await new Promise((resume) => setTimeout(resume, 100));
    await drawCharts();
  };
  const isInView = (element) => {
    const { top, bottom } = element.getBoundingClientRect();
    return bottom > 0 && top < innerHeight && element.checkVisibility();
  };
  const middle = (element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return [x + width / 2, y + height / 2];
  };
  const apartPx = ([x, y], [otherX, otherY]) => Math.hypot(x - otherX, y - otherY);

  const summary = document.getElementById("summary");
  expect(!/AUC|`/.test(summary.textContent), "the first screen speaks of methods or settings");
  for (const one of all("details")) one.open = false;
  const link = summary.querySelector(".evidence");
  link.click();
  await settle();
  expect(isInView(document.querySelector(link.hash)), "the first link does not show its evidence");

  for (const one of all("details")) one.open = true;
  await settle();
  expect(document.documentElement.scrollWidth <= innerWidth, "the page is wider than the window");
  for (const chart of all(".chart")) {
    const heightsPx = all("text", chart).map((text) => {
      const { a, b } = text.getScreenCTM();
      return parseFloat(text.getAttribute("font-size")) * Math.hypot(a, b);
    });
    expect(heightsPx.length && Math.min(...heightsPx) > 8.9, `${chart.dataset.chart} is illegible`);
    const clipped = all("text", chart).find((text) => text.textContent.endsWith("…"));
    expect(!clipped, `a name is clipped: ${clipped?.textContent}`);
  }
  // The sections on the records and on the run quote the user's columns and settings.
  const shown = all("section:not(#records, #methods) :is(th, figcaption, .sentence, .chart text)");
  const internal = /\b(?:[a-z]+_[a-z_]+|null|undefined|NaN|nan)\b/;
  for (const one of shown.filter((element) => !element.querySelector("code"))) {
    expect(!internal.test(one.textContent), `an internal name shows: ${one.textContent}`);
  }

  const table = all("#hotspots-table, #screening-priorities").at(-1);
  const map = document.getElementById(table.dataset.map);
  const row = table.querySelector("tbody tr");
  row.click();
  await settle();
  const disc = () => all(".mark-text.role-mark text[font-weight=bold]", map).find((text) => text.textContent === "1");
  const drawing = map.querySelector("svg");
  expect(isInView(drawing), "a row does not show its map");
  expect(map.querySelector(".place").textContent.includes(row.cells[1].textContent), "a row does not show its place");
  const [x, clientY] = middle(disc());
  const clientX = x + 40;
  const { view } = charts.get(map.querySelector(".chart"));
  const spanM = () => view.scale("x").domain().reduce((low, high) => high - low);
  const spanBeforeM = spanM();
  const wheel = { clientX, clientY, deltaY: -400, ctrlKey: true, bubbles: true, cancelable: true };
  drawing.querySelector(".background").dispatchEvent(new WheelEvent("wheel", wheel));
  await settle();
  const times = spanBeforeM / spanM();
  const strayPx = apartPx(middle(disc()), [clientX - 40 * times, clientY]);
  expect(times > 1.2 && strayPx < 4, `a zoom by ${times} strays ${strayPx} pixels from the pointer`);

  const filter = document.querySelector(".exhibit > input");
  const word = filter.parentNode.querySelector("td").textContent;
  for (const typed of [` ${word}  `, ""]) {
    filter.value = typed;
    filter.dispatchEvent(new Event("input"));
    expect(!filter.parentNode.querySelector("tbody tr").hidden, "a stray space spoils a filter");
  }
  const saved = await titledSvg(map);
  expect(saved.includes(titleOf(map).slice(0, 10)), "a saved chart lacks its title");

  document.querySelector("footer").scrollIntoView();
  const contents = document.querySelector(".contents");
  if (contents.checkVisibility()) contents.click();
  const home = document.querySelector("nav a");
  expect(isInView(home), "there is no way back to the contents");
  home.click();
  await settle();
  expect(isInView(summary), "the contents do not lead back");
  return faults;
}
