// A card for each symbol: what the model saw, its likeliest classes, and a way to correct it.

import { fromTemplate, make, percent } from "./dom.js";

const MOST_BUTTONS = 64; // More classes go into a list.

// `correct` takes the class that was chosen. Without it, none can be.
export function card(symbol, classes, correct) {
  const item = fromTemplate("card");
  item.dataset.status = item.querySelector(".status").textContent = symbol.status;
  item.querySelector("img").src = symbol.image;
  item.querySelector(".top").append(...symbol.top.map(candidate));
  if (correct) {
    const choices = classes.length > MOST_BUTTONS ? list : buttons;
    item.querySelector(".choices").append(...choices(symbol, classes, correct));
    item.querySelector("fieldset").hidden = false;
  }
  return item;
}

// Shows which class the symbol was corrected to, if any.
export function markChoice(item, name) {
  for (const button of item.querySelectorAll("button[value]")) {
    button.setAttribute("aria-pressed", button.value === name);
  }
}

function candidate({ name, probability }) {
  const row = fromTemplate("candidate");
  row.querySelector("bdi").textContent = name === " " ? "space" : name;
  row.querySelector(".bar span").style.width = percent(probability);
  row.querySelector(".share").textContent = percent(probability);
  return row;
}

function buttons(symbol, classes, correct) {
  return classes
    .filter(({ name }) => name.trim())
    .map((own) => make("button", { textContent: own.name, value: own.name, onclick: () => correct(own) }));
}

// Arrow keys change a list's choice at every step, so a button does the saving.
function list(symbol, classes, correct) {
  const select = make("select", { ariaLabel: "Class" });
  select.append(...classes.map(({ name }) => new Option(name)));
  select.selectedIndex = Math.max(classes.findIndex(({ label }) => label === symbol.top[1].label), 0);
  return [select, make("button", { textContent: "Save", onclick: () => correct(classes[select.selectedIndex]) })];
}
