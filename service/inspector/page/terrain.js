// A floor's costs, ramps and fences, fetched a chunk at a time as they come into view, each kept as a picture.

const CHUNK = 512;
const WALL = [44, 51, 64];
const GATE = [232, 160, 32];
const SHUT_GATE = 0xffff; // stands in for a cost, which is at most 10,000

export function describeCost(cost) {
  if (cost === SHUT_GATE) return "shut gate";
  return cost ? `costs ${cost}` : "blocked";
}

export function colourOfCost(cost) {
  if (cost === 0) return WALL;
  if (cost === SHUT_GATE) return GATE;
  const share = 1 - 1 / (1 + Math.log2(cost) / 3);
  return [236 - 150 * share, 233 - 125 * share, 222 - 190 * share].map(Math.round);
}

function unpack({ region, rows }) {
  const costs = new Uint16Array(region[2] * region[3]);
  let at = 0;
  for (const row of rows) {
    for (let i = 0; i < row.length; i += 2) costs.fill(row[i], at, (at += row[i + 1]));
  }
  return costs;
}

// Hexes are two pixels long, so that their lines can be shifted by one.
function pictureOf(geometry, region, costs) {
  const [left, top, width, height] = region;
  const length = [1, 1];
  if (geometry.isHex) length[geometry.along] = 2;
  const image = new ImageData(...[width, height].map((side, axis) => side * length[axis] + length[axis] - 1));
  const pixels = new Uint32Array(image.data.buffer);
  const next = geometry.along ? image.width : 1;
  const colours = [];
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      const cost = costs[y * width + x];
      if (!colours[cost]) colours[cost] = new Uint32Array(Uint8Array.of(...colourOfCost(cost), 255).buffer)[0];
      const first = y * length[1] * image.width + x * length[0];
      if (!geometry.isHex) {
        pixels[first] = colours[cost];
        continue;
      }
      const shifted = first + geometry.isShifted([left + x, top + y]) * next;
      pixels[shifted] = pixels[shifted + next] = colours[cost];
    }
  }
  const canvas = Object.assign(document.createElement("canvas"), { width: image.width, height: image.height });
  canvas.getContext("2d").putImageData(image, 0, 0);
  return { canvas, size: [image.width, image.height].map((side, axis) => (side / length[axis]) * geometry.pitch[axis]) };
}

export class Terrain {
  // `floor` is null in a world that has only one.
  constructor(geometry, floor) {
    Object.assign(this, { geometry, floor, chunks: new Map(), age: 0, openings: [] });
  }

  // Old chunks are drawn until new ones replace them.
  outdate() {
    this.age += 1;
  }

  // `openings` are the changes that would open every shut gate. True if chunks are now outdated.
  setOpenings(openings) {
    if (JSON.stringify(openings) === JSON.stringify(this.openings)) return false;
    this.openings = openings;
    this.outdate();
    return true;
  }

  chunkOf(cell) {
    return cell.map((value, axis) => Math.floor((value - this.geometry.bounds[axis]) / CHUNK));
  }

  chunksIn([x, y, width, height]) {
    if (width <= 0 || height <= 0) return [];
    const [first, last] = [this.chunkOf([x, y]), this.chunkOf([x + width - 1, y + height - 1])];
    const places = [];
    for (let row = first[1]; row <= last[1]; row++) {
      for (let column = first[0]; column <= last[0]; column++) places.push([column, row]);
    }
    return places;
  }

  // Fetches one that the region lacks. False if it has them all.
  async fetchNext(region, ask) {
    const { age } = this;
    const place = this.chunksIn(region).find((each) => this.chunks.get(String(each))?.age !== age);
    if (!place) return false;
    const corner = place.map((value, axis) => this.geometry.bounds[axis] + value * CHUNK);
    const job = { op: "terrain", costs: true, region: [...corner, CHUNK, CHUNK] };
    if (this.floor !== null) Object.assign(job, { floor: this.floor, ramps: true, fences: true });
    const reply = await ask(job);
    const costs = unpack(reply);
    // No job gives a gate's cells, but they are the blocked ones that opening it would free.
    if (this.openings.length && costs.includes(0)) {
      const opened = unpack(await ask({ ...job, version: reply.version, changes: this.openings }));
      opened.forEach((cost, i) => {
        if (cost && !costs[i]) costs[i] = SHUT_GATE;
      });
    }
    this.chunks.set(String(place), { age, region: reply.region, costs, ramps: reply.ramps, fences: reply.fences, ...pictureOf(this.geometry, reply.region, costs) });
    return true;
  }

  // `kind` is "ramps" or "fences".
  edgesIn(region, kind) {
    return this.chunksIn(region).flatMap((place) => this.chunks.get(String(place))?.[kind] ?? []);
  }

  costAt(cell) {
    const chunk = this.geometry.holds(cell) ? this.chunks.get(String(this.chunkOf(cell))) : undefined;
    return chunk?.costs[(cell[1] - chunk.region[1]) * chunk.region[2] + cell[0] - chunk.region[0]];
  }

  paint(pen, board, region) {
    pen.imageSmoothingEnabled = board.scale < 1;
    for (const place of this.chunksIn(region)) {
      const chunk = this.chunks.get(String(place));
      if (!chunk) continue;
      const corner = [0, 1].map((axis) => chunk.region[axis] * this.geometry.pitch[axis]);
      const first = board.toPixel(corner).map(Math.round);
      const last = board.toPixel(corner.map((value, axis) => value + chunk.size[axis])).map(Math.round);
      pen.drawImage(chunk.canvas, ...first, last[0] - first[0], last[1] - first[1]);
    }
  }
}
