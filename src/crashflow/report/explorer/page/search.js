// Finds streets, junctions and listed places by any of the words in their names.

const MOST_MATCHES = 30;
const JOINING_WORDS = new Set(["and", "at"]);
const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

/** Return all that has a name: streets, then places, each kind with the most crashes first. */
function searchIndex({ content, crashes, sites, listed }) {
  const [streets, recorded, junctions] = [new Map(), new Map(), []];
  const add = (counts, name, count) => name && counts.set(name, (counts.get(name) ?? 0) + count);
  for (let row = 0; row < crashes.count; row++) {
    const [street, cross] = crashes.streets(row);
    add(recorded, street, 1);
    if (cross !== street) add(recorded, cross, 1);
  }
  if (sites) {
    const atSite = new Int32Array(sites.id.length);
    for (const site of sites.ofCrash) if (site >= 0) atSite[site]++;
    const isListed = new Set(listed.map((place) => place.place_id));
    sites.id.forEach((id, site) => {
      for (const name of new Set(sites.streets[site].split(";"))) add(streets, name, atSite[site]);
      if (sites.isJunction[site] && !isListed.has(id)) junctions.push(["place", id, sites.name[site], capitalised(content.terms.junction), atSite[site]]);
    });
  }
  const named = (counts, key, kind) => [...counts].map(([name, count]) => [key, name, name, kind, count]);
  const entries = (rows) =>
    rows
      .map(([key, value, name, kind, count]) => ({ key, value, name, kind, count, words: folded(name) }))
      .sort((one, other) => other.count - one.count);
  return [
    entries(named(streets, "street", "Street")),
    entries(named(recorded, "recorded", "Street in the records")),
    entries([...listed.map((one) => ["place", one.place_id, one.name, one.kind, one.rows.length]), ...junctions]),
  ];
}

function startSearch(places) {
  const [input, list] = [byId("search"), byId("matches")];
  let index;
  input.oninput = () => {
    const typed = input.value.trim();
    if (!typed) return list.replaceChildren();
    index ??= searchIndex(places);
    const words = folded(typed).split(/[\s,&/]+/).filter((word) => !JOINING_WORDS.has(word));
    const found = index.flatMap((entries) => entries.filter((entry) => words.every((word) => entry.words.includes(word))).slice(0, MOST_MATCHES / index.length));
    const buttons = found.map(({ key, value, name, kind, count }) => choice(linkTo(key, value), name, `${kind}, ${crashCount(count)}`));
    if (places.crashes.id.includes(typed)) buttons.unshift(choice(linkTo("crash", typed), typed, "Crash"));
    const nothing = index.some((entries) => entries.length) ? "Nothing has that name." : "This study names no streets, and no crash has that number.";
    list.replaceChildren(...(buttons.length ? buttons : [note(nothing)]));
  };
  input.onkeydown = (event) => event.key === "Enter" && list.querySelector("button")?.click();
  list.onclick = (event) => event.target.closest("button") && list.replaceChildren();
}
