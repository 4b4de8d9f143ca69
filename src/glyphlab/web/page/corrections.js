// The corrections that this page has saved. They stay listed, and the reading's text takes them.

import { call, form } from "./api.js";
import { $, counted, fromTemplate, say } from "./dom.js";

const SAME_PLACE = 0.6; // The overlap of two boxes, as a share of the larger.

export function showCollected(count) {
  say("collected", count === null ? "" : `${counted(count, "correction")} saved.`);
}

export class Corrections {
  // Each has the `image` that was saved, its `name`, and `fixes`: {symbol, name} on its `subject`.
  #saved = new Map();
  #queue = Promise.resolve(); // Two quick clicks must reach the server in order.
  #changed;

  // `changed` is called after each change, with the reason if that failed.
  constructor(changed) {
    this.#changed = changed;
  }

  // The name that a symbol was given, even if later strokes have changed the rest of the drawing.
  nameOf(reading, symbol) {
    const own = [...this.#saved.values()].filter(({ subject }) => subject === reading.subject);
    return own.flatMap(({ fixes }) => fixes).findLast((fix) => isSame(fix.symbol, symbol))?.name;
  }

  // The reading's lines, with what was corrected and with one more `fix`.
  lines(reading, fix) {
    return reading.text.split("\n").map((text, line) => {
      const image = reading.lines[line]?.image;
      const typed = [...this.#saved.values()].find((saved) => saved.image === image);
      if (typed && !fix) return typed.name;
      let [written, rest] = ["", text];
      for (const symbol of reading.symbols.filter((own) => own.line === line)) {
        const at = rest.indexOf(symbol.name);
        const name = symbol === fix?.symbol ? fix.name : this.nameOf(reading, symbol);
        written += rest.slice(0, at) + (name ?? symbol.name);
        rest = rest.slice(at + symbol.name.length);
      }
      return written + rest;
    });
  }

  // A row model learns the symbol's whole row, and a classifier the symbol alone.
  saveSymbol(reading, symbol, { label, name }) {
    this.#change(() => {
      if (!reading.lines.length) return this.#save(reading, symbol.image, { label }, [{ symbol, name }]);
      return this.#saveLine(reading, symbol.line, this.lines(reading, { symbol, name })[symbol.line]);
    });
  }

  saveText(reading, text) {
    const [typed, shown] = [text.split("\n"), this.lines(reading)];
    if (typed.length !== shown.length) {
      return this.#changed(`${counted(shown.length, "row")} can be corrected here. Give a line for each.`);
    }
    const changed = [...typed.keys()].filter((line) => typed[line] !== shown[line]);
    for (const line of changed.length ? changed : typed.keys()) {
      this.#change(() => this.#saveLine(reading, line, typed[line]));
    }
  }

  forget() {
    this.#saved.clear();
    this.#list();
  }

  #saveLine(reading, line, text) {
    const symbols = reading.symbols.filter((symbol) => symbol.line === line);
    const names = [text.trim().split(/\s+/), [...text.replace(/\s/g, "")]].find((own) => own.length === symbols.length);
    const fixes = names ? symbols.map((symbol, at) => ({ symbol, name: names[at] })) : [];
    return this.#save(reading, reading.lines[line].image, { text }, fixes);
  }

  async #save({ subject }, image, fields, fixes) {
    const bytes = Uint8Array.from(atob(image.split(",")[1]), (c) => c.charCodeAt(0));
    const answer = await call("corrections?prepared=true", form(new Blob([bytes]), fields));
    this.#saved.delete(answer.id);
    this.#saved.set(answer.id, { image, name: answer.name, subject, fixes });
    showCollected(answer.corrections);
  }

  async #takeBack(id) {
    if (!this.#saved.has(id)) return;
    const answer = await call(`corrections/${id}`, { method: "DELETE" });
    this.#saved.delete(id);
    showCollected(answer.corrections);
    if (!matchMedia("(pointer: coarse)").matches) $("reading").focus(); // Its button is about to go.
  }

  #change(request) {
    this.#queue = this.#queue.then(request).then(
      () => (this.#list(), this.#changed("")),
      (error) => this.#changed(error.message),
    );
  }

  #list() {
    const items = [...this.#saved].reverse().map(([id, { image, name }]) => {
      const item = fromTemplate("correction");
      item.querySelector("img").src = image;
      item.querySelector("bdi").textContent = name || "empty";
      item.querySelector("button").onclick = () => this.#change(() => this.#takeBack(id));
      return item;
    });
    $("corrections").replaceChildren(...items);
    $("saved").hidden = !items.length;
  }
}

function isSame(a, b) {
  if (!a.box || !b.box) return a.image === b.image;
  const shared = (axis) =>
    Math.min(a.box[axis] + a.box[axis + 2], b.box[axis] + b.box[axis + 2]) - Math.max(a.box[axis], b.box[axis]);
  const larger = Math.max(a.box[2] * a.box[3], b.box[2] * b.box[3]);
  return a.name === b.name && shared(0) > 0 && shared(0) * shared(1) > SAME_PLACE * larger;
}
