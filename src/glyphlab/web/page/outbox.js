// Decisions on their way to the disk, and those that can be undone. Both outlive a reload.

import { post } from "./api.js";

const RETRY = 1000; // Milliseconds.
const MOST_UNDONE = 200;

export class Outbox {
  #folder;
  #events;
  #sending = false;

  // `events` has `saved(clashes)`, `refused(error)` and `waiting(error)`.
  constructor(folder, events) {
    this.#folder = folder;
    this.#events = events;
    // A step is the {picture, label, state} of each picture that one key or click decided.
    Object.assign(this, { unsent: [], done: [] }, JSON.parse(sessionStorage.getItem(folder)));
    addEventListener("beforeunload", (event) => this.stalled && event.preventDefault());
    this.#send();
  }

  get files() {
    return this.unsent.flat().map(({ file }) => file);
  }

  decide(step) {
    this.done = [...this.done.slice(1 - MOST_UNDONE), step];
    this.#queue(step.map(({ picture, label, state }) => ({ file: picture.file, was: picture.label, label, state })));
  }

  // Gives the step that was undone.
  undo() {
    const step = this.done.pop();
    this.#queue(step.map(({ picture, label }) => ({ file: picture.file, was: label, label: picture.label, state: "open" })));
    return step;
  }

  #queue(decisions) {
    this.unsent.push(decisions);
    this.#keep();
    this.#send();
  }

  #keep() {
    sessionStorage.setItem(this.#folder, JSON.stringify({ unsent: this.unsent, done: this.done }));
  }

  #drop(files) {
    const steps = this.done.map((step) => step.filter(({ picture }) => !files.includes(picture.file)));
    this.done = steps.filter((step) => step.length);
  }

  // In order, and each until it is answered. Sending one twice does no harm.
  async #send() {
    if (this.#sending) return;
    this.#sending = true;
    while (this.unsent.length) {
      const [decisions] = this.unsent;
      try {
        const clashes = await post("decisions", { folder: this.#folder, decisions });
        this.#finish(clashes);
        this.#events.saved(clashes);
      } catch (error) {
        if ([404, 422].includes(error.status)) {
          this.#finish(decisions);
          this.#events.refused(error);
        } else {
          this.stalled = true;
          this.#events.waiting(error);
          await new Promise((resolve) => setTimeout(resolve, RETRY));
        }
      }
    }
    this.#sending = false;
  }

  #finish(untaken) {
    this.stalled = false;
    this.unsent.shift();
    this.#drop(untaken.map(({ file }) => file));
    this.#keep();
  }
}
