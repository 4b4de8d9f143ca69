// Shows a reading: its text, its status, its boxes on the picture and its symbols' cards.

import { card, markChoice } from "./cards.js";
import { Corrections } from "./corrections.js";
import { $, percent, say } from "./dom.js";
import { summary, table } from "./tables.js";

const MOST_CARDS = 60;
const MOST_LINES = 12; // More are scrolled to.
const MEANINGS = {
  ok: ({ confidence }) => `Confidence ${percent(confidence)}.`,
  unsure: ({ confidence, reason }) => `Confidence ${percent(confidence)}: ${reason || "check this one"}.`,
  unfamiliar: ({ reason }) => (reason ? `Check this one: ${reason}.` : "This is unlike what the model was trained on."),
  blank: ({ reason }) => `Nothing to read: ${reason || "no symbol was found"}.`,
};

let shown = null;
export const corrections = new Corrections((error) => {
  say("error", error);
  if (!error) showText();
});

export function show(reading, model) {
  shown = reading;
  const { status = "", symbols = [], skipped = [], lines = [], tables = [] } = reading ?? {};
  const collects = model?.corrections != null;
  $("status").dataset.status = status;
  say("status", status);
  say("meaning", tables.length ? summary(reading) : (MEANINGS[status]?.(reading) ?? ""));
  $("teach").hidden = $("reading").readOnly = !(collects && lines.length);
  const boxes = symbols.map((symbol) => symbol.box && outline(symbol.box, symbol.status));
  $("boxes").replaceChildren(...boxes.filter(Boolean), ...skipped.map((box) => outline(box, "skipped")));
  $("tables").replaceChildren(...tables.flatMap((own) => table(own, outlineCell)));
  $("reading").classList.toggle("unseen", tables.length > 0); // It is still what Copy takes.
  const cards = symbols.slice(0, MOST_CARDS).map((symbol) => {
    return card(symbol, model.classes, collects && ((own) => corrections.saveSymbol(reading, symbol, own)));
  });
  cards.forEach((item, at) => link(item, boxes[at]));
  $("symbols").replaceChildren(...cards);
  const hidden = symbols.length - cards.length;
  const notes = [hidden && `${hidden} more are not shown.`, skipped.length && "A dashed box is a mark that is left out of the text."];
  say("more", notes.filter(Boolean).join(" "));
  showText();
}

function showText() {
  const lines = shown ? corrections.lines(shown) : [""];
  const text = lines.join("\n");
  Object.assign($("reading"), { value: text, rows: Math.min(lines.length, MOST_LINES) });
  $("reading").classList.toggle("long", lines.length > 2 || lines.some((line) => line.length > 10));
  Object.assign($("copy"), { hidden: !text, textContent: "Copy" });
  say("spoken", text);
  [...$("symbols").children].forEach((item, at) => {
    const name = corrections.nameOf(shown, shown.symbols[at]);
    markChoice(item, name === shown.symbols[at].name && shown.lines.length ? undefined : name);
  });
}

function outline([x, y, width, height], status) {
  const box = document.createElementNS("http://www.w3.org/2000/svg", "rect");
  const attributes = { x, y, width, height, "data-status": status };
  for (const [name, value] of Object.entries(attributes)) box.setAttribute(name, value);
  return box;
}

function outlineCell(element, { box, status }) {
  link(element, $("boxes").appendChild(outline(box, status)));
}

// A card's or a cell's box stands out while the card has the pointer or the focus.
function link(item, box) {
  const events = { pointerenter: true, focusin: true, pointerleave: false, focusout: false };
  for (const [name, chosen] of Object.entries(events)) {
    item.addEventListener(name, () => box?.classList.toggle("chosen", chosen));
  }
}

// navigator.clipboard needs HTTPS or localhost, which a phone on the same network has not.
$("copy").onclick = () => {
  $("reading").select();
  $("copy").textContent = document.execCommand("copy") ? "Copied" : "Selected";
  $("copy").focus();
};
$("save").onclick = () => corrections.saveText(shown, $("reading").value);
$("reading").onkeydown = (event) => {
  if (event.key !== "Enter" || event.isComposing || $("reading").readOnly) return;
  event.preventDefault();
  $("save").click();
};
