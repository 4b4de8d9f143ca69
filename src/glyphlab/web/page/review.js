// The review's loop: show a screen of pictures, take the decision, and have the next screen ready.

import { call, post, request, watch } from "./api.js";
import { $, counted, say } from "./dom.js";
import { showFolder } from "./folder.js";
import { Outbox } from "./outbox.js";
import { Rows } from "./rows.js";
import { Symbols } from "./symbols.js";

const KEY_NAMES = { ArrowDown: "↓", ArrowUp: "↑", " ": "Space" };

let state, view, outbox;
let screens = []; // The first is shown. Each holds its pictures that are not yet decided.
let changes = 0; // Counts what makes an answer that is under way unfit.
let filling = false;
let lost = false;

watch(look);

async function look() {
  try {
    const before = state;
    state = await call("state");
    if (before && (before.folder !== state.folder || before.rows !== state.rows)) return location.reload();
    if (!before) begin();
    if (lost && !outbox.stalled) say("error", "");
    lost = false;
    view.know?.(state.classes);
    showFolder(state);
    if (before && (before.model !== state.model || before.instance !== state.instance)) {
      screens.length = Math.min(screens.length, 1); // What is being looked at is never swapped.
      changes += 1;
    }
    fill();
  } catch (error) {
    lost = true;
    if (!outbox?.stalled) say("error", error.message);
  }
}

function begin() {
  view = new (state.rows ? Rows : Symbols)(decide);
  outbox = new Outbox(state.folder, {
    saved(clashes) {
      if ($("error").dataset.waiting) say("error", ($("error").dataset.waiting = ""));
      if (clashes.length) {
        const [{ file, label }] = clashes;
        const more = clashes.length > 1 ? `, and ${clashes.length - 1} more,` : "";
        say("error", `${file}${more} was changed elsewhere meanwhile, and stays ${label ?? "unlabelled"}. It comes next.`);
        forgetAhead(clashes);
        screens.splice(1, 0, ...view.screensOf(clashes));
        if (screens.length === view.screensOf(clashes).length) present();
      }
      showBusy();
      if (!outbox.unsent.length) look();
    },
    refused: (error) => say("error", `That was not saved. ${error.message}`),
    waiting(error) {
      $("error").dataset.waiting = "yes";
      say("error", `${counted(outbox.files.length, "decision")} not saved yet; this tab keeps trying. ${error.message}`);
    },
  });
  say("help", view.help);
  for (const [id, key] of Object.entries(view.keys)) $(id).querySelector("kbd").textContent = KEY_NAMES[key] ?? key;
}

// Asks for screens until enough are ready.
async function fill() {
  if (filling) return;
  filling = true;
  showBusy();
  try {
    while (screens.length <= view.ahead) {
      const [asked, holding] = [changes, [...screens.flat().map(({ file }) => file), ...outbox.files]];
      const found = await post("next", { count: view.wanted(view.ahead + 1 - screens.length), holding });
      if (asked !== changes) continue;
      const wasEmpty = !screens.length;
      screens.push(...view.screensOf(found));
      if (wasEmpty) present();
      if (!found.length) break;
    }
    view.showAhead(screens.slice(1));
  } catch (error) {
    if (!outbox.stalled) say("error", error.message);
    lost = true;
  }
  filling = false;
  showBusy();
}

function showBusy() {
  document.querySelector("main").ariaBusy = String(filling || outbox.unsent.length > 0);
}

function present(undone) {
  const [screen = []] = screens;
  const { pictures, proposed, skipped } = state.counts;
  $("form").hidden = !screen.length && !outbox.done.length;
  for (const id of ["text", "why", "accept", "skip"]) $(id).hidden = !screen.length;
  $("undo").disabled = !outbox.done.length;
  view.show(screen, undone);
  view.showAhead(screens.slice(1));
  if (screen.length) return;
  if (proposed < pictures || outbox.unsent.length) say("title", "Looking at the pictures…");
  else say("title", skipped ? "That is all but the skipped ones." : "That is all. Every picture has been reviewed.");
}

function decide(step, endsScreen) {
  outbox.decide(step);
  const confirmed = step.filter((own) => own.state === "confirmed");
  const labels = new Set(confirmed.map(({ label }) => (Object.hasOwn(state.classes, label) ? state.classes[label] : label || "empty")));
  const what = step.length === 1 ? step[0].picture.file : counted(confirmed.length || step.length, "picture");
  say("last", labels.size === 1 ? `Labelled ${what} as ${[...labels][0]}` : `${labels.size ? "Confirmed" : "Skipped"} ${what}`);
  if (!outbox.stalled) say("error", "");
  $("undo").disabled = false;
  screens[0] = screens[0].filter((own) => !step.some(({ picture }) => picture === own));
  if (endsScreen) {
    screens.shift();
    present();
  }
  fill();
  showBusy();
}

function forgetAhead(pictures, from = 1) {
  const files = new Set(pictures.map(({ file }) => file));
  const rest = screens.slice(from).map((screen) => screen.filter(({ file }) => !files.has(file)));
  screens = [...screens.slice(0, from), ...rest.filter((screen) => screen.length)];
  changes += 1;
}

function undo() {
  if (!outbox.done.length) return;
  const step = outbox.undo();
  const pictures = step.map(({ picture }) => picture);
  forgetAhead(pictures, 0);
  if (view.holds?.(pictures[0]) && screens.length) screens[0].unshift(...pictures);
  else screens.unshift(pictures);
  say("last", `Undone: ${step.length === 1 ? pictures[0].file : counted(step.length, "picture")}`);
  present(step);
  showBusy();
}

async function send(path, method) {
  try {
    await request(path, { method });
    say("error", "");
  } catch (error) {
    say("error", error.message);
  }
  await look();
  if (!matchMedia("(pointer: coarse)").matches) $("text").focus({ preventScroll: true });
}

$("form").onsubmit = (event) => {
  event.preventDefault();
  if (screens.length) view.accept();
};
$("skip").onclick = () => screens.length && view.skip();
$("undo").onclick = undo;
$("text").addEventListener("input", (event) => view.typed(event));
$("text").addEventListener("compositionend", () => view.typed({}));
$("reopen").onclick = () => send("skips", "DELETE");
$("train").onclick = () => send("training", state.training?.running ? "DELETE" : "POST");
// A button that is pressed leaves the focus in the field, and so a phone's keyboard up.
for (const button of $("form").querySelectorAll("button")) button.onmousedown = (event) => event.preventDefault();

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (!view || event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (target !== $("text") && target !== document.body) return;
  if (screens.length) $("text").focus({ preventScroll: true });
  const edits = $("text").value && [" ", "Backspace"].includes(key);
  const action = edits ? null : { [view.keys.skip]: "skip", [view.keys.undo]: "undo", Enter: "accept" }[key];
  // A key that is held down must not accept what no one has seen.
  const decides = action || (!state.rows && key.length === 1 && $("one-key").checked);
  if (event.repeat && decides) return event.preventDefault();
  if (action) $(action).click();
  if (action || (screens.length && view.press(event))) event.preventDefault();
});
