// Zooms and pans an SVG by its viewBox: wheel, drag, pinch, keys, and the buttons in `controls`.

const MOST = 40;
const STEP = 1.5;
const TEXT_PIXELS = 12.5;
const PAN_KEYS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export class Zoom {
  #pointers = new Map();

  constructor(svg, controls) {
    this.svg = svg;
    this.readout = controls.querySelector("output");
    const { x, y, width, height } = svg.viewBox.baseVal;
    this.home = { x: x + width / 2, y: y + height / 2, width, height };
    this.fit();

    const actions = { "+": () => this.by(STEP), "-": () => this.by(1 / STEP), 0: () => this.fit() };
    actions["="] = actions["+"];
    controls.addEventListener("click", ({ target }) => actions[target.closest("button")?.value]?.());
    svg.addEventListener("keydown", (event) => {
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      if (event.key in PAN_KEYS) this.pan(...PAN_KEYS[event.key].map((sign) => sign * 60));
      else if (event.key in actions) actions[event.key]();
      else return;
      event.preventDefault();
    });
    svg.addEventListener("wheel", (event) => {
      if (event.deltaY > 0 && this.scale === 1) return; // With nothing to zoom out of, the page scrolls.
      event.preventDefault();
      this.by(Math.exp(-event.deltaY / 350), this.locate(event));
    }, { passive: false });
    svg.addEventListener("dblclick", (event) => this.by(STEP ** 2, this.locate(event)));
    svg.addEventListener("pointerdown", (event) => {
      svg.setPointerCapture(event.pointerId);
      this.#pointers.set(event.pointerId, event);
    });
    svg.addEventListener("pointermove", (event) => this.#drag(event));
    svg.addEventListener("lostpointercapture", ({ pointerId }) => this.#pointers.delete(pointerId));
    new ResizeObserver(() => this.#draw()).observe(svg);
  }

  /** How many of the picture's units one pixel of the screen covers. */
  get unit() {
    return 1 / this.svg.getScreenCTM().a;
  }

  locate({ clientX, clientY }) {
    return new DOMPoint(clientX, clientY).matrixTransform(this.svg.getScreenCTM().inverse());
  }

  fit() {
    Object.assign(this, { x: this.home.x, y: this.home.y, scale: 1 });
    this.#draw();
  }

  by(factor, fixed = this) {
    const scale = Math.min(Math.max(this.scale * factor, 1), MOST);
    if (scale === 1) return this.fit();
    this.x = fixed.x + (this.x - fixed.x) * this.scale / scale;
    this.y = fixed.y + (this.y - fixed.y) * this.scale / scale;
    this.scale = scale;
    this.#draw();
  }

  pan(right, down) {
    const within = (value, middle, size) => Math.min(Math.max(value, middle - size / 2), middle + size / 2);
    this.x = within(this.x + right * this.unit, this.home.x, this.home.width);
    this.y = within(this.y + down * this.unit, this.home.y, this.home.height);
    this.#draw();
  }

  /** Brings a point to the middle if it is out of view. */
  reveal(x, y) {
    const box = this.svg.getBoundingClientRect();
    if (Math.abs(x - this.x) < this.unit * box.width / 2 && Math.abs(y - this.y) < this.unit * box.height / 2) return;
    Object.assign(this, { x, y });
    this.#draw();
  }

  #drag(event) {
    const before = this.#pointers.get(event.pointerId);
    if (!before) return;
    this.#pointers.set(event.pointerId, event);
    const other = [...this.#pointers.values()].find((pointer) => pointer !== event);
    if (!other) return this.pan(before.clientX - event.clientX, before.clientY - event.clientY);
    const gap = (pointer) => Math.hypot(pointer.clientX - other.clientX, pointer.clientY - other.clientY);
    this.by(gap(event) / gap(before), this.locate(other));
  }

  #draw() {
    const width = this.home.width / this.scale;
    const height = this.home.height / this.scale;
    this.svg.setAttribute("viewBox", `${this.x - width / 2} ${this.y - height / 2} ${width} ${height}`);
    // On a phone the whole hand is small, and full-sized labels would cover it.
    const text = Math.min(TEXT_PIXELS * this.unit, Math.max(this.home.width, this.home.height) / 38);
    this.svg.setAttribute("font-size", text);
    this.svg.classList.toggle("zoomed", this.scale > 1);
    this.readout.value = `${this.scale.toFixed(1)}×`;
  }
}
