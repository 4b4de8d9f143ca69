// Rows are reviewed one at a time, each above its text.

import { $, percent, say } from "./dom.js";
import { confirming, imageOf, offered, skipping, tile } from "./pictures.js";

const SIDE = 1400;
const TITLES = {
  disputed: "The model disputes this label",
  unlabelled: "Is this the right text?",
  labelled: "This one has a label already",
};

export class Rows {
  keys = { skip: "ArrowDown", undo: "ArrowUp" };
  help = "Enter accepts the text. Typing replaces it, and ← or → edits it. Esc brings it back.";
  ahead = 4; // Screens.
  #picture;
  #decide;

  // `decide` takes a step, and whether that ends the screen.
  constructor(decide) {
    this.#decide = decide;
    $("other").onclick = () => this.#offer(this.#picture.proposed);
  }

  wanted(screens) {
    return screens;
  }

  screensOf(pictures) {
    return pictures.map((picture) => [picture]);
  }

  // `undone` is the step that brought it back.
  show([picture], undone) {
    this.#picture = picture;
    $("row").hidden = !picture;
    if (!picture) return;
    const { kind, status, reason, confidence, proposed } = picture;
    const disputed = kind === "disputed";
    $("row").replaceChildren(imageOf(picture, SIDE));
    say("title", offered(picture) === null ? "Type the text" : TITLES[kind]);
    $("status").dataset.status = $("status").textContent = disputed ? "disputed" : status;
    const sure = disputed ? `With confidence ${percent(confidence)}, the model reads` : `Confidence ${percent(confidence)}`;
    say("meaning", proposed === null ? "" : disputed ? sure : `${sure}${reason && `: ${reason}`}.`);
    Object.assign($("other"), { hidden: !disputed, textContent: proposed || "nothing" });
    $("text").placeholder = "Empty: there is no writing";
    this.#offer(undone?.[0].label ?? offered(picture));
  }

  showAhead(screens) {
    $("coming").replaceChildren(...screens.slice(0, this.ahead).map(([own]) => tile(own, SIDE, offered(own))));
  }

  #offer(text) {
    $("text").value = text ?? "";
    $("text").focus({ preventScroll: true });
    $("text").select();
  }

  accept() {
    this.#decide([confirming(this.#picture, $("text").value.trim().replace(/\s+/g, " ").normalize())], true);
  }

  skip() {
    this.#decide([skipping(this.#picture)], true);
  }

  // Whether the key was one of its own.
  press({ key }) {
    if (key === "Escape") this.#offer(offered(this.#picture));
    return key === "Escape";
  }

  typed() {}
}
