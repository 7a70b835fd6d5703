// The canvas: panning, zooming, and the pointer in the plane's terms.

const CLICK_SLOP = 4; // pixels that a click may move
const LARGEST_SCALE = 96;

export class Board {
  // `handlers` has paint(pen), viewChanged(), click(point), hover(point), isDrawing() and
  // draw(from, to).
  constructor(canvas, handlers) {
    Object.assign(this, { canvas, handlers, scale: 1, smallestScale: 0.01, corner: [0, 0] });
    new ResizeObserver(() => this.moved()).observe(canvas);
    canvas.addEventListener("wheel", (event) => this.zoom(event), { passive: false });
    canvas.addEventListener("contextmenu", (event) => event.preventDefault());
    canvas.addEventListener("pointerdown", (event) => this.press(event));
    canvas.addEventListener("pointermove", (event) => this.move(event));
    canvas.addEventListener("pointerup", (event) => this.release(event));
  }

  toPlane(pixel) {
    return pixel.map((value, axis) => this.corner[axis] + value / this.scale);
  }

  toPixel(point) {
    return point.map((value, axis) => (value - this.corner[axis]) * this.scale);
  }

  size() {
    return [this.canvas.clientWidth, this.canvas.clientHeight];
  }

  fit(first, last) {
    const size = this.size();
    this.scale = Math.min(LARGEST_SCALE, ...size.map((side, axis) => (0.86 * side) / (last[axis] - first[axis] + 1)));
    this.smallestScale = this.scale / 4;
    this.corner = size.map((side, axis) => (first[axis] + last[axis] - side / this.scale) / 2);
    this.moved();
  }

  zoom(event) {
    event.preventDefault();
    const pixel = [event.offsetX, event.offsetY];
    const point = this.toPlane(pixel);
    const wanted = this.scale * 2 ** (-event.deltaY / (event.deltaMode ? 12 : 400));
    this.scale = Math.min(LARGEST_SCALE, Math.max(this.smallestScale, wanted));
    this.corner = point.map((value, axis) => value - pixel[axis] / this.scale);
    this.moved();
  }

  press(event) {
    const pixel = [event.offsetX, event.offsetY];
    this.canvas.setPointerCapture(event.pointerId);
    this.drag = { pixel, travel: 0, draws: event.button === 0 && this.handlers.isDrawing() };
    this.move(event);
  }

  move(event) {
    const pixel = [event.offsetX, event.offsetY];
    const { drag } = this;
    this.handlers.hover(this.toPlane(pixel));
    if (!drag) return;
    const change = pixel.map((value, axis) => value - drag.pixel[axis]);
    drag.travel += Math.hypot(...change);
    if (drag.draws) {
      this.handlers.draw(this.toPlane(drag.pixel), this.toPlane(pixel));
    } else if (drag.travel > CLICK_SLOP) {
      this.corner = this.corner.map((value, axis) => value - change[axis] / this.scale);
      this.moved();
    }
    drag.pixel = pixel;
  }

  release(event) {
    const { drag } = this;
    this.drag = null;
    if (drag && !drag.draws && drag.travel <= CLICK_SLOP && event.button === 0) {
      this.handlers.click(this.toPlane(drag.pixel));
    }
  }

  moved() {
    this.repaint();
    clearTimeout(this.resting);
    this.resting = setTimeout(() => this.handlers.viewChanged(), 80);
  }

  repaint() {
    this.frame = this.frame ?? requestAnimationFrame(() => {
      this.frame = null;
      const [width, height] = this.size().map((side) => Math.round(side * devicePixelRatio));
      if (this.canvas.width !== width || this.canvas.height !== height) Object.assign(this.canvas, { width, height });
      const pen = this.canvas.getContext("2d");
      pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
      pen.clearRect(0, 0, ...this.size());
      this.handlers.paint(pen);
    });
  }
}
