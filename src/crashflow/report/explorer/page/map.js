// The map: its layers, what a click opens, the drawing of an area, and the background tiles.

const REACH_PX = 9;
const MOST_ZOOM = 19;
const MOST_PINS = 15;
const PIN_PX = 22;
const STRAY_SHARE = 0.002;
const FIX_THE_MAP = "openstreetmap.org/fixthemap"; // The default tiles' terms ask for a link to it.
const asMarkup = (text) => element("span", {}, text).innerHTML;

class CrashMap {
  constructor(content, crashes, places) {
    Object.assign(this, { content, crashes, places, rows: [], others: [] });
    this.roads = content.roads && { ...content.roads, shapes: new Shapes(content.roads.shapes) };
    this.showLegend();
    this.map = L.map("map", { center: [0, 0], zoom: 2, maxZoom: MOST_ZOOM, minZoom: 2, zoomSnap: 0.5, doubleClickZoom: false });
    this.map.attributionControl.setPrefix("Leaflet").addAttribution(asMarkup(this.roads?.credit));
    L.control.scale().addTo(this.map);
    [this.ground, this.marks, this.lettering] = [0, 1, 2].map(() => new Sheet(this.map));
    this.pins = L.layerGroup().addTo(this.map);
    this.tip = L.tooltip({ direction: "top", offset: [0, -8] });
    this.map.on("moveend", () => this.paint());
    this.map.on("click", ({ latlng }) => (this.sketch ? this.addCorner(latlng) : this.openAt(latlng)));
    this.map.on("mousemove", ({ latlng }) => this.hover(latlng));
    this.map.on("mouseout movestart", () => this.tip.remove());
    byId("outlines").onchange = () => this.paint();
    byId("outlines").parentElement.hidden = !places.listed.length;
    byId("draw").onclick = () => (this.sketch ? this.finishArea() : this.startArea());
    byId("cancel").onclick = () => this.stopArea();
    addEventListener("keydown", ({ key }) => key === "Escape" && this.stopArea());
    this.offerTiles(content.basemap);
  }

  showLegend() {
    const entry = (colour, className, text) => element("span", {}, element("i", { className, style: `background: ${colour}` }), text);
    const { levels, labels } = this.crashes.named.severity;
    const { colours } = this.content;
    const sources = new Set(this.places.listed.map(({ source }) => source));
    byId("legend").append(
      ...levels.map((level, code) => entry(colours[level] ?? colours.unknown, "", labels[code])),
      ...[...sources].map((source) => entry(OUTLINE_COLOURS[source], "line", SOURCES[source])),
      `A larger dot holds more crashes, and has the ${this.content.terms.colour} of the worst.`,
    );
  }

  /** Show these crashes of a place. The `others` lie elsewhere, and are faint. */
  show(place, rows, others, moves) {
    Object.assign(this, { place, rows, others });
    if (moves) this.goTo(place);
    else this.paintMarks();
  }

  goTo(place) {
    const box = place.outline ? this.boxOfOutline(...place.outline) : this.boxOfCrashes(place.rows);
    if (!box && !this.ground.box) return this.goTo(this.places.everywhere);
    if (!box) return this.paintMarks();
    const bounds = [toLatLng(box[0], box[1]), toLatLng(box[2], box[3])];
    this.map.fitBounds(bounds, { padding: [24, 24], maxZoom: 17.5, animate: false });
  }

  boxOfOutline(shapes, chosen) {
    const boxes = chosen.map((shape) => shapes.boxes[shape]);
    return boxAround({ x: boxes.flatMap((box) => [box[0], box[2]]), y: boxes.flatMap((box) => [box[1], box[3]]) });
  }

  /** A few stray positions must not shrink the rest to a speck. */
  boxOfCrashes(rows) {
    const step = Math.ceil(rows.length / 20_000);
    const mapped = rows.filter((row) => !Number.isNaN(this.crashes.x[row]));
    const sample = mapped.length > 20_000 ? mapped.filter((_, i) => i % step === 0) : mapped;
    if (!sample.length) return;
    const [x, y] = [this.crashes.x, this.crashes.y].map((axis) => Float64Array.from(sample, (row) => axis[row]).sort());
    const strays = Math.floor(STRAY_SHARE * sample.length);
    return [x[strays], y[strays], x.at(-1 - strays), y.at(-1 - strays)];
  }

  get showing() {
    return { junctionsShow: this.map.getZoom() >= JUNCTION_ZOOM, listedShow: byId("outlines").checked };
  }

  paint() {
    const { ground, lettering, places, roads } = this;
    const { junctionsShow, listedShow } = this.showing;
    const hasOwnStreets = roads && !byId("tiles").checked;
    ground.clear();
    lettering.clear();
    if (hasOwnStreets) ground.roads(roads);
    if (hasOwnStreets) lettering.names(roads);
    const listed = listedShow ? places.shapes.meeting(ground.box).map((shape) => places.listed[shape]) : [];
    for (const source in SOURCES) {
      const chosen = listed.filter((place) => place.source === source).map(({ shape }) => shape);
      const isBand = source === "priority";
      ground.stroke(places.shapes, chosen, OUTLINE_COLOURS[source] + (isBand ? "55" : ""), isBand ? 12 : 1.5);
    }
    if (places.sites && junctionsShow) ground.junctions(places.sites);
    this.pin(listed.filter(({ source }) => source === (places.sites ? "priority" : "hotspot")).slice(0, MOST_PINS));
    this.paintMarks();
  }

  paintMarks() {
    const { marks, crashes, content, place } = this;
    marks.clear();
    marks.dots(crashes, this.others, content.colours, 0.25);
    if (place.outline) marks.stroke(...place.outline, OUTLINE_COLOURS.chosen, 2);
    marks.dots(crashes, this.rows, content.colours, 0.9);
  }

  pin(listed) {
    this.pins.clearLayers();
    const taken = [];
    for (const { latitude, longitude, rank, source, kind, name, link } of listed) {
      // One that would cover an earlier one waits for a closer zoom.
      const point = this.map.project([latitude, longitude]);
      if (taken.some((other) => other.distanceTo(point) < PIN_PX)) continue;
      taken.push(point);
      const icon = L.divIcon({ className: `rank ${source}`, html: String(rank), iconSize: [PIN_PX, 20], iconAnchor: [-4, 24] });
      const pin = L.marker([latitude, longitude], { icon, title: `${kind}: ${name}`, keyboard: false });
      pin.on("click", () => (location.hash = link)).addTo(this.pins);
    }
  }

  placeAt(latlng) {
    return this.places.at(this.map.project(latlng, 0), REACH_PX / 2 ** this.map.getZoom(), this.showing);
  }

  openAt(latlng) {
    const found = this.placeAt(latlng);
    if (found) this.openInView(found.link);
  }

  /** What the reader chose on the map is in view already, so the map stays where it is. */
  openInView(link) {
    this.linkInView = link;
    location.hash = link;
  }

  hover(latlng) {
    const found = !this.sketch && this.placeAt(latlng);
    byId("map").classList.toggle("pointing", Boolean(found));
    if (found) this.tip.setLatLng(latlng).setContent(element("span", {}, `${found.kind}: ${found.name}`)).addTo(this.map);
    else this.tip.remove();
  }

  startArea() {
    const style = { color: OUTLINE_COLOURS.chosen, weight: 2, interactive: false };
    this.sketch = { corners: [], style, layers: L.layerGroup().addTo(this.map) };
    this.showSketch();
  }

  addCorner(latlng) {
    const { corners } = this.sketch;
    const isOn = (corner) => corner && this.map.project(corner).distanceTo(this.map.project(latlng)) < REACH_PX;
    if (!isOn(corners[0]) && !isOn(corners.at(-1))) corners.push(latlng);
    else if (corners.length >= 3) return this.finishArea();
    this.showSketch();
  }

  finishArea() {
    this.openInView(areaLink(this.sketch.corners));
    this.stopArea();
  }

  stopArea() {
    this.sketch?.layers.remove();
    this.sketch = undefined;
    this.showSketch();
  }

  showSketch() {
    const { corners, style, layers } = this.sketch ?? {};
    byId("map").classList.toggle("sketching", Boolean(corners));
    Object.assign(byId("draw"), { textContent: corners ? "Finish the area" : "Draw an area", disabled: corners?.length < 3 });
    byId("cancel").hidden = !corners;
    byId("hint").textContent = corners ? "Click each corner, then the first one again." : "";
    if (!corners) return;
    layers.clearLayers().addLayer(L.polygon(corners, style));
    for (const corner of corners) layers.addLayer(L.circleMarker(corner, { ...style, radius: 4 }));
  }

  /** No tile is requested until the reader ticks the box. */
  offerTiles({ url, credit }) {
    const tiles = L.tileLayer(url, { attribution: asMarkup(credit).replace(FIX_THE_MAP, `<a href="https://www.${FIX_THE_MAP}">${FIX_THE_MAP}</a>`), maxZoom: MOST_ZOOM, opacity: 0.7 });
    tiles.on("tileerror", () => {
      if (byId("tiles").checked) byId("hint").textContent = "The background map did not load. Check the connection, or the study's basemap setting.";
    });
    byId("tiles").checked = false;
    byId("tiles").onchange = ({ target }) => {
      byId("hint").textContent = "";
      if (target.checked) tiles.addTo(this.map);
      else tiles.remove();
      this.paint();
    };
  }
}
