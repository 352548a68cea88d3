// Steps along the chain code, marking one move at once on the outline, the string and the dials.

const MOVES = [[1, 0], [1, -1], [0, -1], [-1, -1], [-1, 0], [-1, 1], [0, 1], [1, 1]];
const LOUPE_MOVES = 14;
const REACH_PIXELS = 18;
const MOVES_A_SECOND = 60;

export class Chain {
  #playing = null;

  constructor(panel, zoom) {
    this.panel = panel;
    this.zoom = zoom;
    this.string = panel.querySelector(".code-string");
    this.slider = panel.querySelector("[type=range]");
    this.player = panel.querySelector("[data-play]");
    this.codes = [...this.string.textContent].map(Number);
    this.cell = Number(panel.dataset.cell);

    let [x, y] = [Number(panel.dataset.x), Number(panel.dataset.y)];
    this.places = this.codes.map((code) => {
      const start = { x, y };
      x += MOVES[code][0] * this.cell;
      y += MOVES[code][1] * this.cell;
      return start;
    });
    this.digits = this.codes.map((code) => Object.assign(document.createElement("span"), {
      className: `code-${code}`, textContent: code,
    }));
    this.string.replaceChildren(...this.digits);
    this.#listen();
    this.go(0);
  }

  go(step) {
    const count = this.codes.length;
    this.step = ((step % count) + count) % count;
    const code = this.codes[this.step];
    const { x, y } = this.places[this.step];
    const digit = this.digits[this.step];
    const bar = this.panel.querySelector(`.histogram .code-${code}`);

    for (const marked of this.panel.querySelectorAll(".current")) marked.classList.remove("current");
    for (const marked of [digit, bar, this.panel.querySelector(`.compass .code-${code}`)]) marked.classList.add("current");
    const below = digit.offsetTop - this.string.scrollTop;
    if (below < 0 || below > this.string.clientHeight - digit.offsetHeight) {
      this.string.scrollTop = digit.offsetTop - (this.string.clientHeight - digit.offsetHeight) / 2;
    }

    const words = `Move ${(this.step + 1).toLocaleString("en")} of ${count.toLocaleString("en")}: code ${code}, ${bar.dataset.name}, from (${x}, ${y})`;
    this.panel.querySelector(".step-readout").textContent = words;
    this.slider.value = this.step;
    this.slider.setAttribute("aria-valuetext", words);
    this.zoom.svg.querySelector(".cursor").setAttribute("transform", `translate(${x} ${y}) rotate(${-45 * code})`);
    this.zoom.reveal(x, y);
    this.#drawLoupe();
  }

  #drawLoupe() {
    const here = this.places[this.step];
    const arrows = [];
    for (let ahead = -LOUPE_MOVES; ahead <= LOUPE_MOVES; ahead++) {
      const at = (this.step + ahead + this.codes.length) % this.codes.length;
      const code = this.codes[at];
      const { x, y } = this.places[at];
      const arrow = document.createElementNS(this.zoom.svg.namespaceURI, "path");
      arrow.setAttribute("d", `M0.1 0H${Math.hypot(...MOVES[code]) - 0.15}m-0.25 -0.22l0.25 0.22l-0.25 0.22`);
      arrow.setAttribute("transform", `translate(${(x - here.x) / this.cell} ${(y - here.y) / this.cell}) rotate(${-45 * code})`);
      arrow.setAttribute("class", `code-${code}${ahead ? "" : " current"}`);
      arrows.push(arrow);
    }
    this.panel.querySelector(".loupe g").replaceChildren(...arrows);
  }

  #listen() {
    this.slider.addEventListener("input", () => this.go(this.slider.valueAsNumber));
    for (const button of this.panel.querySelectorAll("[data-by]")) {
      button.addEventListener("click", () => this.go(this.step + Number(button.dataset.by)));
    }
    this.player.addEventListener("click", () => this.#playOrPause());
    for (const pointing of ["pointermove", "click"]) {
      this.string.addEventListener(pointing, ({ target }) => {
        if (target !== this.string) this.go(this.digits.indexOf(target));
      });
      this.zoom.svg.addEventListener(pointing, (event) => {
        if (!event.buttons) this.#goNear(this.zoom.locate(event));
      });
    }
    this.panel.querySelector(".histogram").addEventListener("click", ({ target }) => this.#isolate(target.closest("button")));
  }

  #goNear(point) {
    const distances = this.places.map(({ x, y }) => Math.hypot(x - point.x, y - point.y));
    const nearest = Math.min(...distances);
    if (nearest < REACH_PIXELS * this.zoom.unit) this.go(distances.indexOf(nearest));
  }

  #playOrPause() {
    clearInterval(this.#playing);
    this.#playing = this.#playing ? null : setInterval(() => this.go(this.step + 1), 1000 / MOVES_A_SECOND);
    this.player.ariaPressed = Boolean(this.#playing);
  }

  /** Fades every direction but the chosen one, or none if it was chosen already. */
  #isolate(button) {
    const chosen = button?.ariaPressed === "false" ? button : null;
    const paths = this.zoom.svg.querySelectorAll(".layer-chain path");
    this.panel.querySelectorAll(".histogram button").forEach((bar, code) => {
      bar.ariaPressed = bar === chosen;
      paths[code].classList.toggle("faded", chosen !== null && bar !== chosen);
    });
  }
}
