// A canvas to draw on with a mouse, a pen, a finger or the keyboard.

const PEN_WIDTH = 14;
const KEY_STEP = 20;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export class Pad {
  #strokes = [];
  #drawing = null; // The id of the pointer that is down, or "keys".
  #held = new Set();
  #canvas;
  #nib;
  #at;
  #changed;

  // `nib` is an SVG circle that shows where the keyboard's pen is.
  constructor(canvas, nib, changed) {
    this.#canvas = canvas;
    this.#nib = nib;
    this.#changed = changed;
    this.#at = [canvas.width / 2, canvas.height / 4];
    canvas.addEventListener("pointerdown", (event) => {
      // While one finger draws, a resting palm must not.
      if (event.button !== 0 || typeof this.#drawing === "number") return;
      canvas.setPointerCapture(event.pointerId);
      this.#lower(event.pointerId, this.#place(event));
    });
    canvas.addEventListener("pointermove", (event) => {
      if (event.pointerId !== this.#drawing) return;
      const between = event.getCoalescedEvents?.() ?? [];
      this.#extend([...between, event].map((move) => this.#place(move)));
    });
    canvas.addEventListener("lostpointercapture", (event) => {
      if (event.pointerId === this.#drawing) this.#drawing = null;
    });
    // Else Chromium takes a quick stroke for a fling, and the next tap for stopping that.
    canvas.addEventListener("touchmove", (event) => event.preventDefault(), { passive: false });
    canvas.addEventListener("keydown", (event) => this.#press(event));
    canvas.addEventListener("keyup", (event) => this.#held.delete(event.key));
    canvas.addEventListener("blur", () => this.#held.clear());
    this.#paint();
  }

  get isEmpty() {
    return this.#strokes.length === 0;
  }

  picture() {
    return new Promise((resolve) => this.#canvas.toBlob(resolve));
  }

  undo() {
    this.#keep(this.#strokes.slice(0, -1));
  }

  clear() {
    this.#keep([]);
  }

  #keep(strokes) {
    this.#strokes = strokes;
    this.#drawing = null;
    this.#paint();
    this.#changed();
  }

  #lower(holder, point) {
    this.#drawing = holder;
    this.#strokes.push([point]);
    this.#extend([]);
  }

  #extend(points) {
    this.#strokes.at(-1).push(...points);
    this.#paint();
    this.#changed();
  }

  #place({ clientX, clientY }) {
    const box = this.#canvas.getBoundingClientRect();
    const scale = this.#canvas.width / box.width;
    return [(clientX - box.left) * scale, (clientY - box.top) * scale];
  }

  #press(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key in ARROWS) this.#step(event.key);
    else if (event.key === "Backspace") this.undo();
    else if (event.key === "Escape") this.clear();
    else if (event.key !== " ") return;
    else if (!event.repeat && this.#drawing === "keys") this.#drawing = null;
    else if (!event.repeat) this.#lower("keys", this.#at);
    event.preventDefault();
    this.#paint();
  }

  // Two arrows held together move the pen diagonally.
  #step(key) {
    const moves = [...this.#held.add(key)].map((held) => ARROWS[held]);
    this.#at = [this.#canvas.width, this.#canvas.height].map((side, axis) => {
      const moved = moves.reduce((at, move) => at + move[axis] * KEY_STEP, this.#at[axis]);
      return Math.min(Math.max(moved, KEY_STEP), side - KEY_STEP);
    });
    if (this.#drawing === "keys") this.#extend([this.#at]);
  }

  #paint() {
    const context = this.#canvas.getContext("2d");
    const pen = { fillStyle: "white", lineWidth: PEN_WIDTH, lineCap: "round", lineJoin: "round" };
    Object.assign(context, pen).fillRect(0, 0, this.#canvas.width, this.#canvas.height);
    context.fillStyle = "black";
    for (const stroke of this.#strokes) {
      context.beginPath(); // A line of no length leaves no ink, and a click is a point.
      context.arc(...stroke[0], PEN_WIDTH / 2, 0, 2 * Math.PI);
      context.fill();
      context.beginPath();
      for (const point of stroke) context.lineTo(...point);
      context.stroke();
    }
    this.#nib.setAttribute("cx", this.#at[0]);
    this.#nib.setAttribute("cy", this.#at[1]);
    this.#nib.classList.toggle("down", this.#drawing === "keys");
  }
}
