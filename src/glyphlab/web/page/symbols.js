// Single symbols are reviewed a screen at a time. A typed label goes to the chosen ones, or to all.

import { $, counted, percent, say } from "./dom.js";
import { confirming, imageOf, offered, skipping, tile } from "./pictures.js";

const SIDE = 160;
const SCREEN = { fewest: 12, most: 100 };
const BESIDE_GRID = 150; // Pixels of height, for the field and the buttons.

export class Symbols {
  keys = { skip: " ", undo: "Backspace" };
  help = "Click the odd ones, or reach one with the arrow keys, and type their label.\nWith none chosen, a typed label goes to the whole screen.\nEsc lets go of the chosen ones.";
  ahead = 1;
  #tiles = new Map(); // Of each picture on the screen.
  #open = []; // Those that are not yet decided.
  #chosen = new Set();
  #cursor = -1;
  #classes = new Map();
  #decide;

  constructor(decide) {
    this.#decide = decide;
    $("work").classList.add("symbols");
    $("grid").hidden = $("instant").hidden = false;
    $("grid").onmousedown = (event) => event.preventDefault(); // The field keeps the focus.
    $("one-key").onchange = () => ($("one-key").dataset.chosen = "", $("text").focus());
  }

  // Where labels are longer, each is ended with Enter, and completed from those known.
  know(classes) {
    if (JSON.stringify([...this.#classes]) === JSON.stringify(Object.entries(classes))) return;
    this.#classes = new Map(Object.entries(classes));
    const names = [...this.#classes.values()];
    const short = names.every((name) => [...name].length === 1);
    if (!("chosen" in $("one-key").dataset)) $("one-key").checked = short;
    $("known").replaceChildren(...(short ? [] : names.map((name) => new Option(name))));
  }

  // As many as fit without scrolling.
  wanted() {
    const { width, top } = $("grid").getBoundingClientRect();
    const columns = this.#columns();
    const rows = Math.floor((innerHeight - top - scrollY - BESIDE_GRID) / (width / columns + 16));
    return Math.min(Math.max(columns * Math.max(rows, 2), SCREEN.fewest), SCREEN.most);
  }

  #columns() {
    return getComputedStyle($("grid")).gridTemplateColumns.split(" ").length;
  }

  screensOf(pictures) {
    return pictures.length ? [pictures] : [];
  }

  #nameOf(label) {
    return this.#classes.get(label) ?? label;
  }

  show(pictures) {
    this.#open = [...pictures];
    this.#tiles = new Map(pictures.map((picture, at) => [picture, this.#tile(picture, at)]));
    this.#cursor = -1;
    $("grid").replaceChildren(...this.#tiles.values());
    $("text").value = "";
    this.#choose([]);
    if (!pictures.length) return;
    const [{ kind }] = pictures;
    const labels = new Set(pictures.map(offered));
    const name = this.#nameOf(offered(pictures[0]));
    if (kind === "disputed") say("title", "The model disputes these labels. Accepting keeps them.");
    else if (labels.has(null)) say("title", "These look alike. What are they?");
    else if (labels.size > 1) say("title", "Are these labels right?");
    else say("title", kind === "labelled" ? `These are labelled ${name}. Are they all?` : `Are these all ${name}?`);
    if (!matchMedia("(pointer: coarse)").matches) $("text").focus({ preventScroll: true });
  }

  // Whether the picture is on this screen, decided or not.
  holds(picture) {
    return this.#tiles.has(picture);
  }

  showAhead(screens) {
    for (const picture of screens.flat()) imageOf(picture, SIDE);
  }

  #tile(picture, at) {
    const { kind, proposed, confidence, status } = picture;
    const [name, other] = [offered(picture), proposed].map((label) => this.#nameOf(label));
    const item = tile(picture, SIDE, kind === "disputed" ? `${name}, or ${other}?` : name);
    item.dataset.status = kind === "disputed" ? kind : status;
    if (proposed !== null) item.firstChild.title = `${picture.file}: ${other}, ${percent(confidence)}, ${status}`;
    Object.assign(item, { id: `tile-${at}`, role: "option" });
    item.onclick = () => {
      if (!this.#open.includes(picture)) return;
      this.#cursor = at;
      const others = [...this.#chosen].filter((own) => own !== picture);
      this.#choose(this.#chosen.has(picture) ? others : [...others, picture]);
      if (!matchMedia("(pointer: coarse)").matches) $("text").focus({ preventScroll: true });
    };
    return item;
  }

  #choose(pictures) {
    this.#chosen = new Set(pictures);
    for (const [picture, item] of this.#tiles) item.setAttribute("aria-selected", this.#chosen.has(picture));
    const count = this.#chosen.size;
    if (count) $("text").setAttribute("aria-activedescendant", `tile-${this.#cursor}`);
    else $("text").removeAttribute("aria-activedescendant");
    const unchosen = new Set(this.#open.map(offered)).size > 1 ? "Choose, then type" : "Type one label for them all";
    $("text").placeholder = count ? `Type the label of the chosen ${count > 1 ? "ones" : "one"}` : unchosen;
    const acceptable = this.#open.every((picture) => offered(picture) !== null);
    const other = acceptable ? " Accept skips what is chosen, and takes the rest." : "";
    say("meaning", count ? `${counted(count, "picture")} chosen.${other}` : "First choose any odd ones, and type their label.");
  }

  // The field's label goes to the chosen ones, or all. With none, each keeps its own.
  accept() {
    const text = $("text").value.trim().replace(/\s+/g, " ").normalize();
    const label = [...this.#classes].find(([, name]) => name === text)?.[0] ?? text;
    if (text && !this.#chosen.size && new Set(this.#open.map(offered)).size > 1) {
      $("text").value = "";
      return say("last", "These have different labels. Choose the ones to change first.");
    }
    if (text) return this.#apply(this.#targets().map((picture) => confirming(picture, label)));
    const rest = this.#open.filter((picture) => !this.#chosen.has(picture));
    if (rest.some((picture) => offered(picture) === null)) {
      say("last", `Type the label of these ${counted(this.#targets().length, "picture")}.`);
      return $("text").focus();
    }
    this.#apply([...rest.map((picture) => confirming(picture, offered(picture))), ...[...this.#chosen].map(skipping)]);
  }

  skip() {
    this.#apply(this.#targets().map(skipping));
  }

  #targets() {
    return this.#chosen.size ? [...this.#chosen] : this.#open;
  }

  #apply(step) {
    this.#open = this.#open.filter((own) => !step.some(({ picture }) => picture === own));
    for (const { picture, label, state } of step) {
      this.#tiles.get(picture).classList.add("decided");
      this.#tiles.get(picture).querySelector("bdi").textContent = state === "skipped" ? "skipped" : this.#nameOf(label);
    }
    $("text").value = "";
    this.#choose([]);
    this.#decide(step, !this.#open.length);
  }

  press({ key, shiftKey }) {
    const move = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -this.#columns(), ArrowDown: this.#columns() }[key];
    if (key === "Escape") {
      $("text").value = "";
      this.#choose([]);
      return true;
    }
    if (!move || $("text").value) return false;
    const all = [...this.#tiles.keys()];
    this.#cursor = this.#cursor < 0 ? 0 : Math.min(Math.max(this.#cursor + move, 0), all.length - 1);
    // The nearest open one takes the place of a decided one, so that a key never goes to all unasked.
    const beyond = move > 0 ? all.slice(this.#cursor) : all.slice(0, this.#cursor + 1).reverse();
    const picture = beyond.find((own) => this.#open.includes(own)) ?? this.#open.at(move > 0 ? -1 : 0);
    this.#cursor = all.indexOf(picture);
    this.#choose([...(shiftKey ? this.#chosen : []), picture]);
    this.#tiles.get(picture).scrollIntoView({ block: "nearest" });
    return true;
  }

  // Phones' keyboards name no keys, so this goes by what reaches the field.
  typed({ isComposing }) {
    if ($("one-key").checked && !isComposing && $("text").value.trim()) $("form").requestSubmit();
  }
}
