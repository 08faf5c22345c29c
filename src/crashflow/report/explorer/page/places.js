// Turns a link, such as `place=J+33.41473-111.90911`, into a name, an outline and crashes.

const SOURCES = { priority: "Priority", hotspot: "Hotspot", named: "Named place" };
const linkTo = (key, value) => `${key}=${encodeURIComponent(value)}`;

class Places {
  constructor(content, crashes) {
    Object.assign(this, { content, crashes, sites: content.sites });
    this.shapes = new Shapes(content.places.shapes);
    const { rows, firstCrash, crashes: members } = content.places;
    this.listed = rows.map((row, shape) => ({
      ...row,
      shape,
      link: linkTo("place", row.place_id),
      kind: [SOURCES[row.source], row.rank].filter(Boolean).join(" "),
      rows: members.subarray(firstCrash[shape], firstCrash[shape + 1]),
    }));
    this.everywhere = { kind: "Whole study", name: "All crashes", rows: crashes.where(() => true) };
    if (this.sites) Object.assign(this.sites, projected(this.sites), { shapes: new Shapes(this.sites.shapes) });
  }

  /** Return what a link names, or nothing if this study has no such thing. */
  open(link) {
    const [, key, encoded] = link.match(/^(place|street|recorded|crash|area)=(.+)$/) ?? [];
    try {
      return key && this[key](decodeURIComponent(encoded));
    } catch (error) {
      if (!(error instanceof URIError)) throw error;
    }
  }

  /** What holds for any choice of screened sites. */
  ofSites(chosen) {
    const isChosen = new Set(chosen);
    const { ofCrash, shapes, period } = this.sites;
    return {
      rows: this.crashes.where((row) => isChosen.has(ofCrash[row])),
      outline: [shapes, chosen],
      basis: `The crashes that the screening matched to it, ${period}.`,
      period,
    };
  }

  siteKind(site) {
    return this.sites.isJunction[site] ? capitalised(this.content.terms.junction) : "Stretch of road";
  }

  place(id) {
    const listed = this.listed.find((one) => one.place_id === id);
    const site = this.sites?.id.indexOf(id) ?? -1;
    if (listed) {
      const { hotspotPeriod } = this.content;
      const [how, period] = {
        priority: ["that the screening matched to it", this.sites?.period],
        hotspot: ["that the search for hotspots grouped here", hotspotPeriod],
        named: ["that the diagnosis counts here", this.content.diagnosis?.period],
      }[listed.source];
      const basis = `The crashes ${how}, ${period}.${listed.source === "hotspot" ? this.othersInside(listed) : ""}`;
      return { ...listed, outline: [this.shapes, [listed.shape]], basis, period };
    }
    if (site >= 0) return { kind: this.siteKind(site), name: this.sites.name[site], site, ...this.ofSites([site]) };
  }

  /** A hotspot may be of one cohort's crashes, which must not pass for all that happened there. */
  othersInside({ shape, rows }) {
    const { x, y } = this.crashes;
    const members = new Set(rows);
    const others = this.crashes.where((row) => this.shapes.contains(shape, x[row], y[row]) && !members.has(row));
    return others.length ? ` Inside its outline, but not counted here: ${crashCount(others.length)}.` : "";
  }

  street(name) {
    const chosen = (this.sites?.streets ?? []).flatMap((names, site) => (names.split(";").includes(name) ? site : []));
    if (chosen.length) return { kind: `Street, with its ${this.content.terms.junction}s`, name, ...this.ofSites(chosen) };
  }

  recorded(name) {
    const { streetNames, street, crossStreet } = this.crashes;
    const code = streetNames.indexOf(name);
    if (code < 0) return;
    const rows = this.crashes.where((row) => street[row] === code || crossStreet[row] === code);
    const basis = "The crashes whose record gives this spelling, as the street or the cross street.";
    return { kind: "Street in the records", name, rows, basis };
  }

  crash(id) {
    const row = this.crashes.id.indexOf(id);
    if (row >= 0) return { kind: "Crash", name: id, rows: Int32Array.of(row) };
  }

  area(text) {
    const corners = text.split(";").map((corner) => corner.split(",").map(Number));
    if (corners.length < 3 || !corners.every((corner) => corner.length === 2 && corner.every(Number.isFinite))) return;
    const shapes = Shapes.area(corners);
    const { x, y } = this.crashes;
    const rows = this.crashes.where((row) => shapes.contains(0, x[row], y[row]));
    return { kind: "Drawn area", name: "Crashes in the area", rows, outline: [shapes, [0]], basis: "The crashes whose recorded position is inside it." };
  }

  /** Return the other listed places that share crashes with this one, each with how many. */
  overlapping(place) {
    const isHere = new Uint8Array(this.crashes.count);
    for (const row of place.rows) isHere[row] = 1;
    return this.listed
      .filter((other) => other.place_id !== place.place_id)
      .map((other) => [other, other.rows.reduce((shared, row) => shared + isHere[row], 0)])
      .filter(([, shared]) => shared)
      .sort((one, other) => other[1] - one[1]);
  }

  /** Return the `link`, `kind` and `name` of what lies within `reach` of a point of the map. */
  at(point, reach, { junctionsShow, listedShow }) {
    const box = [point.x - reach, point.y - reach, point.x + reach, point.y + reach];
    const { sites } = this;
    const near = sites?.shapes.meeting(box) ?? [];
    const asSite = (site) => site !== undefined && { link: linkTo("place", sites.id[site]), kind: this.siteKind(site), name: sites.name[site] };
    const junctions = junctionsShow ? near.filter((site) => sites.isJunction[site]) : [];
    const listed = listedShow ? this.shapes.meeting(box) : [];
    return (
      asSite(nearest(junctions, (site) => Math.hypot(sites.x[site] - point.x, sites.y[site] - point.y), reach)) ||
      this.listed[nearest(listed, (shape) => this.shapes.distance(shape, point), reach)] ||
      asSite(nearest(near, (site) => sites.shapes.distance(site, point), reach)) ||
      this.crashesAt(box)
    );
  }

  crashesAt([left, top, right, bottom]) {
    const { x, y, failed } = this.crashes;
    if (!x.some((at, row) => at >= left && at <= right && y[row] >= top && y[row] <= bottom && !failed[row])) return;
    const corners = [[left, top], [right, top], [right, bottom], [left, bottom]];
    return { link: areaLink(corners.map((corner) => toLatLng(...corner))), kind: "Point", name: "The crashes here" };
  }
}

const areaLink = (corners) => `area=${corners.map(({ lng, lat }) => `${lng.toFixed(6)},${lat.toFixed(6)}`).join(";")}`;
