// Sends the drawing or the picture to the server whenever it changes, and follows the server.

import { corrections, show } from "./answer.js";
import { call, form, request, watch } from "./api.js";
import { showCollected } from "./corrections.js";
import { $, counted, percent, say } from "./dom.js";
import { Pad } from "./pad.js";

const PAUSE = 60; // Milliseconds between requests while the pen moves.
const STRIP = 1.9; // A picture so many times as wide as the model's images may hold several.
const CLASSES_NAMED = 30;

const pad = new Pad($("pad"), $("nib"), refresh);

let model = null;
let lost = false; // Whether the server was not there when last asked.
let picture = null; // {file, url, size}, which is shown in place of the pad.
let version = 0; // Counts changes.
let subject = 0; // Counts those after which an earlier answer would be about something else.
let opened = 0; // Counts the files that were given.

const draws = () => !model || (["strokes", "rows"].includes(model.kind) && !model.colour); // The pen is black.
const hasInput = () => Boolean(picture) || (draws() && !pad.isEmpty);

watch(async () => {
  try {
    const found = await call("model");
    const changed = found.instance !== model?.instance;
    model = found;
    showCollected(model.corrections);
    if (changed) introduce();
    if (changed || lost) arrange();
    lost = false;
  } catch (error) {
    lost = true;
    say("error", error.message);
  }
});

function introduce() {
  const { name, classes, reads_rows, image_size, validation } = model;
  const facts = reads_rows
    ? ["reads rows of writing"]
    : [`${classes.length} classes`, `${image_size.join("×")} pixels${model.colour ? " in colour" : ""}`];
  if (validation?.accuracy) facts.push(`${percent(validation.accuracy)} right ${reads_rows && image_size ? "on single symbols " : ""}in validation`);
  say("name", name);
  say("about", facts.join(" · "));
  document.title = `${name} · glyphlab`;
  const names = classes.slice(0, CLASSES_NAMED).map((own) => own.name);
  if (classes.length > names.length) names.push(`${classes.length - names.length} more`);
  const expected = model.kind === "photos" ? "a close photo of one thing" : "one shape on a plain background";
  $("hint").textContent = draws()
    ? "Draw here, or drop or paste a picture"
    : `Drop, paste or choose a picture. This model expects ${expected}, or a strip of such pictures.\n\nIt knows ${names.join(", ")}.`;
  $("mode").querySelector("[value=symbol]").disabled = !image_size;
  $("mode").value = "text";
  if (model.corrections === null) corrections.forget();
}

// Shows the pad or the picture, and asks about it anew.
function arrange() {
  $("stage").classList.toggle("showing", Boolean(picture));
  $("pad").hidden = $("undo").hidden = $("keys").hidden = Boolean(picture) || !draws();
  $("clear").textContent = picture && draws() ? "Back to drawing" : "Clear";
  if (picture) $("picture").setAttribute("href", picture.url);
  else $("picture").removeAttribute("href");
  fit(picture?.size ?? [$("pad").height, $("pad").width]);
  forget();
  refresh();
}

function fit([height, width]) {
  $("overlay").setAttribute("viewBox", `0 0 ${width} ${height}`);
  $("picture").setAttribute("width", width);
  $("picture").setAttribute("height", height);
}

function forget() {
  subject += 1;
  say("error", "");
  say("notice", "");
  show(null);
}

// One request at a time, and always one more after the last change.
async function refresh() {
  version += 1;
  $("hint").hidden = hasInput();
  if (!hasInput()) forget();
  if ($("answer").ariaBusy === "true") return;
  $("answer").ariaBusy = "true";
  for (let answered = 0; answered !== version; ) {
    answered = version;
    if (model && hasInput()) await ask();
    if (answered !== version) await new Promise((resolve) => setTimeout(resolve, PAUSE));
  }
  $("answer").ariaBusy = "false";
}

async function ask() {
  const asked = subject;
  try {
    const reading = await read(picture?.file ?? (await pad.picture()));
    if (asked !== subject) return;
    if (reading.size) fit(reading.size);
    say("error", "");
    show({ ...reading, subject }, model);
  } catch (error) {
    if (asked !== subject) return;
    lost ||= !error.status;
    show(null);
    say("error", error.message);
  }
}

async function read(file) {
  const query = { text: "show=true", table: "table=true" }[$("mode").value];
  if (query) return (await call(`read?names=true&${query}`, form(file))).readings[0];
  const [only] = (await call("predict?show=true", form(file))).predictions;
  const symbols = only.status === "blank" ? [] : [{ ...only, line: 0 }];
  const reason = only.status === "unsure" ? `may be ${only.top[1].name}` : "";
  return { ...only, reason, text: symbols[0]?.name ?? "", symbols, lines: [] };
}

// The server opens it first, so that what is on the stage stays if this is no picture.
async function open(files, isFolder) {
  if (!files.length && !isFolder) return;
  const [file] = files;
  const [count, own] = [files.length, (opened += 1)];
  const forMany = "For a folder of pictures, run glyphlab review.";
  try {
    if (isFolder) throw new Error(`That is a folder. Drop one picture. ${forMany}`);
    if (file.size > model?.limits.bytes) {
      throw new Error(`${file.name} is over the limit of ${model.limits.bytes / 1e6} MB. Shrink it.`);
    }
    $("stage").ariaBusy = "true";
    const blob = await (await request("preview", form(file))).blob();
    const { height, width } = await createImageBitmap(blob);
    if (own !== opened) return;
    if (!draws() && $("mode").value !== "table") {
      const isStrip = width / height > (STRIP * model.image_size[1]) / model.image_size[0];
      $("mode").value = isStrip ? "text" : "symbol";
    }
    present({ file, url: URL.createObjectURL(blob), size: [height, width] });
    if (count > 1) say("notice", `This is the first of ${counted(count, "file")}, ${file.name}. ${forMany}`);
  } catch (error) {
    if (own === opened) say("error", error.message);
  } finally {
    if (own === opened) $("stage").ariaBusy = "false";
  }
}

function present(next) {
  if (picture) URL.revokeObjectURL(picture.url);
  picture = next;
  arrange();
}

$("clear").onclick = () => (picture ? present(null) : pad.clear());
$("undo").onclick = () => pad.undo();
$("mode").onchange = arrange;
$("choose").onclick = () => $("file").click();
$("photograph").onclick = () => $("camera").click();
$("file").onchange = $("camera").onchange = ({ target }) => {
  open(target.files);
  target.value = ""; // Or choosing the same file again would do nothing.
};
document.addEventListener("paste", (event) => open(event.clipboardData.files));
for (const name of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(name, (event) => {
    event.preventDefault();
    $("stage").classList.toggle("dropping", name === "dragover");
    const { files, items } = event.dataTransfer;
    if (name === "drop") open(files, items[0]?.webkitGetAsEntry()?.isDirectory);
  });
}
