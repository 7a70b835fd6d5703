// Where a world's cells lie in the plane. Neighbouring centres are 1 apart on both grids.

const HEX_PITCH = Math.sqrt(3) / 2;

export class Geometry {
  constructor({ grid, origin, width, height }) {
    this.bounds = [...origin, width, height];
    this.isHex = grid !== "square";
    this.along = grid.endsWith("q") ? 1 : 0; // the axis along which hex lines are shifted
    this.shiftsEven = grid.startsWith("even") ? 1 : 0;
    this.pitch = [1, 1];
    if (this.isHex) this.pitch[1 - this.along] = HEX_PITCH;
  }

  isShifted(cell) {
    return this.isHex ? (cell[1 - this.along] + this.shiftsEven) & 1 : 0;
  }

  centre(cell) {
    const point = cell.map((value, axis) => (value + 0.5) * this.pitch[axis]);
    point[this.along] += this.isShifted(cell) / 2;
    return point;
  }

  cellAt(point) {
    const rough = point.map((value, axis) => Math.floor(value / this.pitch[axis]));
    if (!this.isHex) return rough;
    const gap = (cell) => Math.hypot(...this.centre(cell).map((value, axis) => value - point[axis]));
    const near = [-1, 0, 1].flatMap((x) => [-1, 0, 1].map((y) => [rough[0] + x, rough[1] + y]));
    return near.reduce((best, cell) => (gap(cell) < gap(best) ? cell : best));
  }

  holds([x, y]) {
    const [left, top, width, height] = this.bounds;
    return x >= left && y >= top && x < left + width && y < top + height;
  }

  // The cells between two corners of the plane, as [x, y, width, height]; it may be empty.
  cellsBetween(first, last) {
    const [low, high] = [first, last].map((point, end) =>
      point.map((value, axis) => {
        const cell = Math.floor(value / this.pitch[axis]) + (end ? 2 : -1);
        return Math.min(Math.max(cell, this.bounds[axis]), this.bounds[axis] + this.bounds[axis + 2]);
      }));
    return [...low, high[0] - low[0], high[1] - low[1]];
  }

  // From a cell's centre.
  corners() {
    if (!this.isHex) return [[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]];
    return [0, 1, 2, 3, 4, 5].map((side) => {
      const angle = ((side + (this.along ? 0 : 0.5)) * Math.PI) / 3;
      return [Math.cos(angle) / Math.sqrt(3), Math.sin(angle) / Math.sqrt(3)];
    });
  }
}

// Every `stride`th cell of a region, on a lattice that stays put as the region moves.
export function sample([left, top, width, height], stride) {
  const cells = [];
  const first = (edge) => Math.ceil((edge - (stride >> 1)) / stride) * stride + (stride >> 1);
  for (let y = first(top); y < top + height; y += stride) {
    for (let x = first(left); x < left + width; x += stride) cells.push([x, y]);
  }
  return cells;
}

// They join edge to edge, so that a wall does not leak.
export function cellsAlong(from, to) {
  const cells = [from];
  const [across, down] = [Math.abs(to[0] - from[0]), Math.abs(to[1] - from[1])];
  for (let [x, y] = [0, 0]; x < across || y < down;) {
    if ((2 * x + 1) * down < (2 * y + 1) * across) x += 1;
    else y += 1;
    cells.push([from[0] + x * Math.sign(to[0] - from[0]), from[1] + y * Math.sign(to[1] - from[1])]);
  }
  return cells;
}
