// Draws points of the scene on a flat canvas that lies over it, where lines and text stay crisp.
const INK = "#14171c";

export class Pen {
  #context;
  #camera;
  #labels = [];

  constructor(canvas, camera) {
    this.#context = canvas.getContext("2d");
    this.#camera = camera;
  }

  clear() {
    const { canvas } = this.#context;
    const width = Math.round(this.#camera.width * devicePixelRatio);
    const height = Math.round(this.#camera.height * devicePixelRatio);
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    this.#context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    this.#context.clearRect(0, 0, this.#camera.width, this.#camera.height);
    // If a canvas is cleared and nothing is drawn, Chromium may show an earlier frame of it again.
    this.#context.fillStyle = `${INK}01`;
    this.#context.fillRect(0, 0, 1, 1);
    Object.assign(this.#context, {
      lineCap: "round",
      lineJoin: "round",
      font: "500 11px Roboto, sans-serif",
    });
    this.#labels = [];
  }

  /** Draws some paths, each of which is a list of points. */
  lines(paths, color, width = 1.5) {
    this.#context.beginPath();
    for (const pixels of paths.map((path) => path.map((point) => this.#camera.pixel(point)))) {
      if (pixels.every(Boolean))
        pixels.forEach(({ x, y }, i) => this.#context[i ? "lineTo" : "moveTo"](x, y));
    }
    this.#stroke(color, width);
  }

  /** Draws a regular polygon about a point, which with many corners is a dot. `towards` aims a corner. */
  marker(point, color, radius, corners = 16, towards = null) {
    const centre = this.#camera.pixel(point);
    if (!centre) return;
    const start = (towards && this.#camera.pixel(towards)?.sub(centre).angle()) ?? 0;
    this.#context.beginPath();
    for (let corner = 0; corner < corners; corner++) {
      const angle = start + (2 * Math.PI * corner) / corners;
      this.#context.lineTo(centre.x + radius * Math.cos(angle), centre.y + radius * Math.sin(angle));
    }
    this.#context.closePath();
    this.#stroke(INK, 2);
    this.#fill(color);
  }

  /** Draws text beside a point, unless it would cover an earlier label on either side. */
  label(point, text, color) {
    const at = this.#camera.pixel(point);
    if (!at) return;
    const width = this.#context.measureText(text).width + 10;
    const sides = [at.x + 8, at.x - 8 - width].map((x) => ({ x, y: at.y - 8, width }));
    const covers = (a, b) => Math.abs(a.y - b.y) < 17 && a.x < b.x + b.width && b.x < a.x + a.width;
    const box = sides.find((side) => !this.#labels.some((other) => covers(side, other)));
    if (!box) return;
    this.#labels.push(box);
    this.#context.beginPath();
    this.#context.roundRect(box.x, box.y, box.width, 16, 4);
    this.#fill(`${INK}d8`);
    this.#context.fillStyle = color;
    this.#context.fillText(text, box.x + 5, box.y + 12);
  }

  #stroke(strokeStyle, lineWidth) {
    Object.assign(this.#context, { strokeStyle, lineWidth }).stroke();
  }

  #fill(fillStyle) {
    Object.assign(this.#context, { fillStyle }).fill();
  }
}
