// Draws the world, and what lies over it.
import { sample } from "./geometry.js";
import { colourOfCost } from "./terrain.js";

export const ROUTE_COLOURS = { fast: "#e8364f", exact: "#1877e6", smooth: "#f08c00", any_angle: "#a23de0" };
const STEPS = [[1, 0], [1, 1], [0, 1], [-1, 1], [-1, 0], [-1, -1], [0, -1], [1, -1]];
const RAMP_COLOURS = { up: "#ff8c00", down: "#a028e6" };
const FAINT = 0.25; // the opacity of what is on another floor
const OUTLINED_SCALE = 12; // pixels a cell, from which each is drawn with its edges

class Painter {
  constructor(pen, board, { geometry, floor }) {
    Object.assign(this, { pen, board, geometry, floor, corners: geometry.corners() });
  }

  isHere(cell) {
    return cell.length < 3 || cell[2] === this.floor;
  }

  pixelOf(cell) {
    return this.board.toPixel(this.geometry.centre(cell.slice(0, 2)));
  }

  // Each cell stands for a square of `stride` cells.
  traceCells(cells, stride = 1) {
    const { pen, board, geometry } = this;
    const size = geometry.pitch.map((pitch) => Math.max(1.5, pitch * stride * board.scale));
    pen.beginPath();
    for (const cell of cells) {
      if (stride > 1 || board.scale < 3) {
        const [x, y] = board.toPixel(cell.slice(0, 2).map((value, axis) => (value - (stride >> 1)) * geometry.pitch[axis]));
        pen.rect(x, y, ...size);
        continue;
      }
      const [x, y] = this.pixelOf(cell);
      const points = [...this.corners, this.corners[0]].map(([across, down]) => [x + across * board.scale, y + down * board.scale]);
      pen.moveTo(...points[0]);
      for (const point of points) pen.lineTo(...point);
    }
  }

  // One path for each colour is far quicker than one for each cell.
  fillByValue(cells, valueOf, colourOf, stride) {
    const groups = new Map();
    cells.forEach((cell, i) => {
      const value = valueOf(cell, i);
      if (value === null || value === undefined) return;
      if (!groups.has(value)) groups.set(value, []);
      groups.get(value).push(cell);
    });
    for (const [value, group] of groups) {
      this.traceCells(group, stride);
      this.pen.fillStyle = colourOf(value);
      this.pen.fill();
    }
  }

  stroke(colour, width, dashes = []) {
    Object.assign(this.pen, { strokeStyle: colour, lineWidth: width, lineJoin: "round", lineCap: "round" });
    this.pen.setLineDash(dashes);
    this.pen.stroke();
  }

  dot(cell, radius, colour) {
    this.pen.beginPath();
    this.pen.arc(...this.pixelOf(cell), radius, 0, 2 * Math.PI);
    this.pen.fillStyle = colour;
    this.pen.fill();
  }

  terrain(terrain, region) {
    const isClose = this.board.scale >= OUTLINED_SCALE;
    const cells = isClose ? sample(region, 1) : [];
    if (isClose && this.geometry.isHex) {
      this.fillByValue(cells, (cell) => terrain.costAt(cell), (cost) => `rgb(${colourOfCost(cost)})`);
    } else {
      terrain.paint(this.pen, this.board, region);
    }
    this.traceCells(cells);
    this.stroke("#0000001c", 1);
    this.pen.beginPath();
    for (const { at, to } of terrain.edgesIn(region, "fences")) {
      const [[x, y], [nextX, nextY]] = [this.pixelOf(at), this.pixelOf(to)];
      const half = this.geometry.isHex ? 0.29 : 0.5;
      this.pen.moveTo((x + nextX) / 2 + half * (nextY - y), (y + nextY) / 2 - half * (nextX - x));
      this.pen.lineTo((x + nextX) / 2 - half * (nextY - y), (y + nextY) / 2 + half * (nextX - x));
    }
    this.stroke(`rgb(${colourOfCost(0)})`, Math.max(1, this.board.scale / 8));
    for (const { at, to } of terrain.edgesIn(region, "ramps")) {
      this.dot(at, Math.max(1.5, this.board.scale / 4), to[2] > at[2] ? RAMP_COLOURS.up : RAMP_COLOURS.down);
    }
  }

  yards({ cells, values, stride }) {
    this.fillByValue(cells, (cell, i) => values[i], (yard) => `hsla(${(150 + yard * 137.5) % 360}, 75%, 52%, 0.27)`, stride);
  }

  field({ cells, values, stride, links }) {
    const { pen } = this;
    const reach = Math.min(9, 0.32 * stride * this.board.scale);
    pen.beginPath();
    cells.forEach((cell, i) => {
      const step = STEPS[values[i]];
      if (!step) return;
      const [x, y] = this.pixelOf(cell);
      const [towardsX, towardsY] = this.pixelOf([cell[0] + step[0], cell[1] + step[1]]);
      const angle = Math.atan2(towardsY - y, towardsX - x);
      const at = (turn, share) => [x + share * reach * Math.cos(angle + turn), y + share * reach * Math.sin(angle + turn)];
      pen.moveTo(...at(Math.PI, 1));
      pen.lineTo(...at(0, 1));
      pen.moveTo(...at(0.9, 0.55));
      pen.lineTo(...at(0, 1));
      pen.lineTo(...at(-0.9, 0.55));
    });
    this.stroke("#22405f88", 1.1);
    for (const link of links ?? []) if (this.isHere(link.at)) this.dot(link.at, 4, "#22405f");
  }

  route(style, { path, links = [] }, width) {
    const { pen } = this;
    const isInPlane = !Number.isInteger(path[0][0]) || (!this.geometry.isHex && ["smooth", "any_angle"].includes(style));
    const pixels = path.map((point) => (isInPlane ? this.board.toPixel(point.slice(0, 2)) : this.pixelOf(point)));
    for (const [ofLinks, here] of [[false, false], [true, false], [false, true], [true, true]]) {
      pen.beginPath();
      for (let i = 0; i + 1 < pixels.length; i++) {
        if (links.some((link) => link.at === i) !== ofLinks) continue;
        // A leg is on the floor that it starts on, and a link on that of either end.
        if ((this.isHere(path[i]) || (ofLinks && this.isHere(path[i + 1]))) !== here) continue;
        pen.moveTo(...pixels[i]);
        pen.lineTo(...pixels[i + 1]);
      }
      pen.globalAlpha = here ? 1 : FAINT;
      this.stroke(ROUTE_COLOURS[style], ofLinks ? 1.5 : width, ofLinks ? [4, 6] : []);
    }
  }
}

export function paintScene(pen, board, scene, region) {
  const painter = new Painter(pen, board, scene);
  painter.terrain(scene.terrain, region);
  if (scene.yards) painter.yards(scene.yards);
  painter.fillByValue([...scene.walls.values()], (cell) => (painter.isHere(cell) ? 0 : null), () => "#c2410c");
  if (scene.field) painter.field(scene.field);
  for (const portal of scene.portals ?? []) painter.dot(portal, Math.min(5, Math.max(1.5, board.scale / 3)), "#0d9488");
  // Routes often lie on one another, so each is thinner than the one under it.
  const routes = Object.entries(scene.routes).filter(([, result]) => result.path);
  routes.forEach(([style, result], i) => painter.route(style, result, 2.5 + 1.5 * (routes.length - 1 - i)));
  scene.ends.forEach((cell, i) => {
    pen.globalAlpha = painter.isHere(cell) ? 1 : FAINT;
    painter.dot(cell, 7, ["#16a34a", "#1d4ed8"][i]);
    painter.stroke("#fff", 2);
  });
  pen.globalAlpha = 1;
}
