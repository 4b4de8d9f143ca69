// Sends the drawing or the picture to the server whenever it changes, and shows the answer.

import { call, upload } from "./api.js";
import { card, percent, showCollected } from "./cards.js";
import { Pad } from "./pad.js";

const MOST_CARDS = 60;
const PAUSE = 60; // Milliseconds between requests while the pen moves.
const MEANINGS = {
  ok: (confidence) => `Confidence ${percent(confidence)}.`,
  unsure: (confidence) => `Confidence ${percent(confidence)}: check this one.`,
  unfamiliar: () => "This is unlike what the model was trained on.",
  blank: () => "No symbol was found.",
};

const $ = (id) => document.getElementById(id);
const pad = new Pad($("pad"), $("nib"), refresh);
const described = call("model").then(introduce);
described.catch((error) => show(null, error.message));

let picture = null; // A file that is shown in place of the pad.
let version = 0; // Counts changes.
let subject = 0; // Counts those after which an earlier answer would be about something else.

function introduce(model) {
  const accuracy = model.validation?.accuracy;
  const facts = model.image_size
    ? [`${model.classes.length} classes`, `${model.image_size.join("×")} pixels`]
    : [`rows of ${model.classes.length} symbols`];
  if (accuracy) facts.push(`${percent(accuracy)} right in validation`);
  $("about").textContent = facts.join(" · ");
  $("single").checked = !["strokes", "rows"].includes(model.kind);
  showCollected(model.corrections);
  return model;
}

// One request at a time, and always one more after the last change.
async function refresh() {
  version += 1;
  $("hint").hidden = Boolean(picture) || !pad.isEmpty;
  if (!picture && pad.isEmpty) forget();
  if ($("answer").ariaBusy === "true") return;
  $("answer").ariaBusy = "true";
  for (let answered = 0; answered !== version; ) {
    answered = version;
    if (picture || !pad.isEmpty) await ask();
    await new Promise((resolve) => setTimeout(resolve, PAUSE));
  }
  $("answer").ariaBusy = "false";
}

async function ask() {
  const asked = subject;
  try {
    const model = await described;
    const reading = await read(picture ?? (await pad.picture()), model);
    if (asked === subject) show(reading, "", model);
  } catch (error) {
    if (asked === subject) show(null, error.message);
  }
}

async function read(file, { limits }) {
  if (file.size > limits.bytes) {
    throw new Error(`${file.name} is over the limit of ${limits.bytes / 1e6} MB. Shrink it.`);
  }
  if (!$("single").checked) return (await upload("read?show=true&names=true", file)).readings[0];
  const [only] = (await upload("predict?show=true", file)).predictions;
  const blank = only.status === "blank";
  return { ...only, text: blank ? "" : only.name, symbols: blank ? [] : [only], skipped: [] };
}

function forget() {
  subject += 1;
  show(null, "");
}

function show(reading, error, model) {
  const { text = "", status = "", symbols = [], skipped = [], size } = reading ?? {};
  $("error").textContent = error;
  $("reading").textContent = text;
  $("reading").classList.toggle("long", text.length > 14);
  $("status").dataset.status = $("status").textContent = status;
  $("meaning").textContent = MEANINGS[status]?.(reading.confidence) ?? "";
  fitOverlay(size ?? [$("pad").height, $("pad").width]);
  const boxes = symbols.map((symbol) => symbol.box && outline(symbol.box, symbol.status));
  $("boxes").replaceChildren(...boxes.filter(Boolean), ...skipped.map((b) => outline(b, "skipped")));
  const cards = symbols.slice(0, MOST_CARDS).map((symbol) => card(symbol, model));
  cards.forEach((item, at) => link(item, boxes[at]));
  $("symbols").replaceChildren(...cards);
  const hidden = symbols.length - cards.length;
  $("more").textContent = hidden ? `${hidden} more are not shown.` : "";
}

function fitOverlay([height, width]) {
  $("overlay").setAttribute("viewBox", `0 0 ${width} ${height}`);
  $("picture").setAttribute("width", width);
  $("picture").setAttribute("height", height);
}

function outline([x, y, width, height], status) {
  const box = document.createElementNS("http://www.w3.org/2000/svg", "rect");
  const attributes = { x, y, width, height, "data-status": status };
  for (const [name, value] of Object.entries(attributes)) box.setAttribute(name, value);
  return box;
}

// A card's box stands out while the card has the pointer or the focus.
function link(item, box) {
  const events = { pointerenter: true, focusin: true, pointerleave: false, focusout: false };
  for (const [name, chosen] of Object.entries(events)) {
    item.addEventListener(name, () => box?.classList.toggle("chosen", chosen));
  }
}

function open(file) {
  URL.revokeObjectURL($("picture").getAttribute("href"));
  $("picture").removeAttribute("href");
  if (file) $("picture").setAttribute("href", URL.createObjectURL(file));
  picture = file;
  $("pad").hidden = $("undo").hidden = $("stage").classList.toggle("showing", Boolean(file));
  $("clear").textContent = file ? "Back to drawing" : "Clear";
  forget();
  pad.clear();
}

function take(files) {
  if (files.length) open(files[0]);
}

$("clear").onclick = () => open(null);
$("undo").onclick = () => pad.undo();
$("single").onchange = refresh;
$("choose").onclick = () => $("file").click();
$("photograph").onclick = () => $("camera").click();
$("file").onchange = $("camera").onchange = ({ target }) => {
  take(target.files);
  target.value = ""; // Or choosing the same file again would do nothing.
};
document.addEventListener("paste", (event) => take(event.clipboardData.files));
for (const name of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(name, (event) => {
    event.preventDefault();
    $("stage").classList.toggle("dropping", name === "dragover");
    if (name === "drop") take(event.dataTransfer.files);
  });
}
