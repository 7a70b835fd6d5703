// Ties the controls to the jobs that they need. What-ifs go with each job, as its `changes`.
import { Board } from "./board.js";
import { Geometry, cellsAlong, sample } from "./geometry.js";
import { Terrain, describeCost } from "./terrain.js";
import { ROUTE_COLOURS, paintScene } from "./layers.js";
import { coalesced, readStatus, runJob } from "./service.js";
import { StatusPanel, element, make } from "./status.js";

const STYLES = { fast: {}, exact: { mode: "exact" }, smooth: { output: "smooth" }, any_angle: { mode: "any_angle" } };
const ARROW_PIXELS = 22;
const YARD_PIXELS = 6;
const PORTAL_SCALE = 1; // pixels a cell, below which portals would hide the world
const FOLLOWED_CHUNKS = 4; // a view of more is redrawn only when asked, to spare the workers
const MAX_GATES = 500;

let scene = null;
let statusPanel = new StatusPanel();

function complain(error) {
  Object.assign(element("problem"), { hidden: false, textContent: error.message });
  clearTimeout(complain.timer);
  complain.timer = setTimeout(() => (element("problem").hidden = true), 6000);
}

const partition = () => element("partition").value;
const visibleCells = () => scene.geometry.cellsBetween(board.toPlane([0, 0]), board.toPlane(board.size()));
const onFloor = ({ floor }, cell) => (floor === null ? cell : [...cell, floor]);
const strideFor = (pixels) => 2 ** Math.max(0, Math.ceil(Math.log2(pixels / board.scale)));

function ask(job, withWalls = true) {
  const changes = [...scene.flips].map(([name, active]) => ({ do: "switch", name, active }));
  const walls = withWalls ? [...scene.walls.values()] : [];
  for (const floor of new Set(walls.map((cell) => cell[2]))) {
    const cells = walls.filter((cell) => cell[2] === floor).map((cell) => cell.slice(0, 2));
    changes.push({ do: "area", name: `inspector:walls:${floor ?? 0}`, floor, cells, block: true });
  }
  return runJob(partition(), { world: scene.info.world, profile: element("profile").value, ...job, changes: [...changes, ...(job.changes ?? [])] });
}

// A task writes to the scene that it began with, so a late answer cannot land on another world
// or floor.
const sceneTask = (task) => coalesced(async () => {
  if (scene) await task(scene);
  board.repaint();
}, complain);

const fetchGround = sceneTask(async (own) => {
  while (own === scene && (await own.terrain.fetchNext(visibleCells(), (job) => ask(job, false)))) board.repaint();
});

function describe(result) {
  if (result.error) return result.error.code ?? "failed";
  const status = result.status === "found" ? "" : result.status.replace("_", " ");
  return `${status} ${result.cost?.toFixed(2) ?? ""}`.trim();
}

const fetchRoutes = sceneTask(async (own) => {
  const [from, to] = own.ends;
  const routes = {};
  const rows = [...element("routes").rows];
  for (const { dataset: { style } } of rows.filter((row) => to && row.querySelector("input").checked)) {
    const job = { op: "path", ...STYLES[style], partial: element("partial").checked, queries: [{ from, to }] };
    routes[style] = await ask(job).then((reply) => reply.results[0], (error) => ({ error }));
  }
  own.routes = routes;
  for (const row of rows) {
    const result = routes[row.dataset.style];
    Object.assign(row.cells[1], { textContent: result ? describe(result) : "", title: result?.error?.message ?? "" });
  }
  const links = Object.values(routes)[0]?.links?.map((link) => link.name).join(", ");
  element("ends").textContent = to ? `From [${from}] to [${to}]${links ? `, by ${links}` : ""}` : `Click the ${from ? "goal" : "start"}.`;
});

const fetchField = sceneTask(async (own) => {
  const stride = strideFor(ARROW_PIXELS);
  const [cells, to] = [sample(visibleCells(), stride), own.ends.at(-1)];
  const job = { op: "field", at: cells.map((cell) => onFloor(own, cell)), partial: element("partial").checked, queries: [{ to }] };
  const result = element("show-field").checked && to ? (await ask(job)).results[0] : {};
  own.field = result.values && { cells, stride, ...result };
});

const fetchPortals = sceneTask(async (own) => {
  const region = visibleCells();
  const isWanted = element("show-portals").checked && region[2] > 0 && region[3] > 0;
  if (isWanted && board.scale < PORTAL_SCALE) complain(new Error("Zoom in to see the portals."));
  own.portals = isWanted && board.scale >= PORTAL_SCALE ? (await ask({ op: "terrain", portals: true, region, floor: own.floor ?? undefined })).portals : null;
});

const isActive = (own, name) => own.flips.get(name) ?? !own.info.inactive.includes(name);

function showGates(own, gates) {
  element("gates").replaceChildren(...gates.slice(0, MAX_GATES).map(({ name, open, between }) => {
    const box = make("input", { type: "checkbox", checked: open, onchange: () => {
      if (!own.flips.delete(name)) own.flips.set(name, !isActive(own, name));
      refresh();
    } });
    const title = `Between courtyards ${between.join(", ")}`;
    return make("label", { title, className: own.flips.has(name) ? "flipped" : "" }, box, make("span", {}, name), make("small", {}, open ? "open" : "shut"));
  }));
}

const fetchYards = sceneTask(async (own) => {
  const stride = strideFor(YARD_PIXELS);
  const cells = element("show-yards").checked ? sample(visibleCells(), stride) : [];
  const reply = cells.length || own.info.areas.length ? await ask({ op: "regions", at: cells.map((cell) => onFloor(own, cell)) }) : { gates: [] };
  own.yards = cells.length ? { cells, stride, values: reply.at } : null;
  if (own !== scene) return;
  showGates(own, reply.gates);
  const shut = reply.gates.filter(({ open }) => !open);
  if (own.terrain.setOpenings(shut.map(({ name }) => ({ do: "switch", name, active: !isActive(own, name) })))) fetchGround();
});

function fetchOverlays() {
  element("reset").disabled = !scene?.walls.size && !scene?.flips.size;
  for (const fetchOne of [fetchRoutes, fetchField, fetchYards, fetchPortals]) fetchOne();
}

function refresh() {
  element("refresh").hidden = true;
  scene?.terrain.outdate();
  fetchGround();
  fetchOverlays();
}

function offer(id, names) {
  const select = element(id);
  const chosen = select.value;
  if (String(names) === String([...select.options].map((option) => option.value))) return;
  select.replaceChildren(...names.map((name) => make("option", { value: name, selected: name === chosen }, name)));
}

function fit() {
  const [x, y, width, height] = scene.geometry.bounds;
  board.fit(scene.geometry.centre([x, y]), scene.geometry.centre([x + width - 1, y + height - 1]));
}

const placeOf = (info) => String([partition(), info.world, info.grid, info.origin, info.width, info.height, info.floors ?? 1]);

// The ends and the what-ifs stay, so that a route can start on one floor and end on another.
function showFloor() {
  if (!scene) return;
  const floor = scene.info.floors > 1 ? Number(element("floor").value) : null;
  scene = { ...scene, floor, terrain: new Terrain(scene.geometry, floor), field: null, yards: null, portals: null };
  element("hover").textContent = "";
  refresh();
}

const followWorld = coalesced(async () => {
  const listed = await runJob(partition(), { op: "worlds", prefix: element("prefix").value, limit: 200 });
  if (listed.cursor) element("prefix-row").hidden = false;
  offer("world", listed.worlds.map(({ world }) => world));
  const current = listed.worlds.find(({ world }) => world === element("world").value);
  if (!current) {
    scene = null;
    element("about").textContent = "There is no world here. Add one with: pathyard load NAME FILE";
    board.repaint();
    return;
  }
  if (scene?.info.version === current.version && scene.place === placeOf({ ...scene.info, ...current })) return;
  const info = await runJob(partition(), { op: "info", world: current.world });
  offer("profile", info.profiles);
  element("about").textContent = `${info.width} × ${info.height} ${info.grid} · ${info.areas.length} areas · ${info.links.length} links`;
  if (scene?.place !== placeOf(info)) {
    const geometry = new Geometry(info);
    scene = { place: placeOf(info), info, geometry, ends: [], routes: {}, walls: new Map(), flips: new Map() };
    offer("floor", Array.from({ length: info.floors ?? 1 }, (_, floor) => String(floor)));
    element("floor-row").hidden = element("floor-note").hidden = !(info.floors > 1);
    showFloor();
    fit();
    return;
  }
  scene.info = info;
  for (const name of scene.flips.keys()) if (!info.areas.includes(name)) scene.flips.delete(name);
  scene.terrain.setOpenings(scene.terrain.openings.filter(({ name }) => info.areas.includes(name)));
  if (scene.terrain.chunksIn(visibleCells()).length <= FOLLOWED_CHUNKS) refresh();
  else element("refresh").hidden = false;
}, complain);

const followService = coalesced(async () => {
  const status = await readStatus(partition());
  offer("partition", status.partitions);
  element("partition-row").hidden = status.partitions.length < 2;
  statusPanel.show(status);
  followWorld();
}, complain);

const board = new Board(element("board"), {
  paint: (pen) => scene && paintScene(pen, board, scene, visibleCells()),
  viewChanged() {
    for (const fetchOne of [fetchGround, fetchField, fetchPortals]) fetchOne();
    if (element("show-yards").checked) fetchYards();
  },
  isDrawing: () => scene && !element("tool-route").checked,
  draw(from, to) {
    for (const cell of cellsAlong(scene.geometry.cellAt(from), scene.geometry.cellAt(to))) {
      const wall = onFloor(scene, cell);
      if (element("tool-wall").checked && scene.geometry.holds(cell)) scene.walls.set(String(wall), wall);
      else scene.walls.delete(String(wall));
    }
    board.repaint();
    fetchOverlays();
  },
  click(point) {
    const cell = scene?.geometry.cellAt(point);
    if (!cell || !scene.geometry.holds(cell)) return;
    scene.ends = [...(scene.ends.length === 1 ? scene.ends : []), onFloor(scene, cell)];
    fetchRoutes();
    fetchField();
  },
  hover(point) {
    const cell = scene?.geometry.cellAt(point);
    const cost = cell && scene.terrain.costAt(cell);
    element("hover").textContent = cost === undefined ? "" : `[${onFloor(scene, cell)}] ${describeCost(cost)}`;
  },
});

for (const row of element("routes").rows) row.querySelector("i").style.background = ROUTE_COLOURS[row.dataset.style];
for (const id of ["routes", "partial", "show-field", "show-yards", "show-portals"]) element(id).onchange = fetchOverlays;
element("world").onchange = element("prefix").oninput = followWorld;
element("profile").onchange = element("refresh").onclick = refresh;
element("floor").onchange = showFloor;
element("fit").onclick = () => scene && fit();
element("partition").onchange = () => {
  statusPanel = new StatusPanel();
  followService();
};
element("reset").onclick = () => {
  scene?.walls.clear();
  scene?.flips.clear();
  refresh();
};

history.replaceState(null, "", location.pathname); // the token is now in a cookie
followService();
setInterval(() => document.hidden || followService(), 1000);
