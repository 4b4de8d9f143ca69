// A card for each symbol: what the model saw, its likeliest classes, and a way to correct it.

import { call, upload } from "./api.js";

const MOST_BUTTONS = 64; // More classes go into a list.

const copy = (id) => document.getElementById(id).content.firstElementChild.cloneNode(true);

// Rounded down, so that 100% is never claimed for less.
export const percent = (share) => `${(Math.floor(share * 1000) / 10).toFixed(1)}%`;

export function showCollected(count) {
  const text = `${count} correction${count === 1 ? "" : "s"} saved.`;
  document.getElementById("collected").textContent = count === null ? "" : text;
}

export function card(symbol, model) {
  const item = copy("card");
  item.dataset.status = item.querySelector(".status").textContent = symbol.status;
  item.querySelector("img").src = symbol.image;
  item.querySelector(".top").append(...symbol.top.map(candidate));
  if (model.corrections !== null) offerCorrection(item.querySelector("fieldset"), symbol, model);
  return item;
}

function candidate({ name, probability }) {
  const row = copy("candidate");
  row.querySelector("bdi").textContent = name;
  row.querySelector(".bar span").style.width = percent(probability);
  row.querySelector(".share").textContent = percent(probability);
  return row;
}

function offerCorrection(area, symbol, { classes }) {
  const [choices, note, back] = [".choices", ".saved", ".back"].map((s) => area.querySelector(s));
  const buttons = classes.length > MOST_BUTTONS ? [] : classes.map(button);
  let saved = null;
  let queue = Promise.resolve(); // Two quick clicks must reach the server in order.

  function change(request) {
    queue = queue.then(request).then(show, (error) => (note.textContent = error.message));
  }

  function save(at) {
    change(async () => {
      const bytes = Uint8Array.from(atob(symbol.image.split(",")[1]), (c) => c.charCodeAt(0));
      const answer = await upload("corrections?prepared=true", new Blob([bytes]), classes[at].label);
      saved = { ...answer, at };
      return answer;
    });
  }

  function show({ corrections }) {
    buttons.forEach((own, at) => own.setAttribute("aria-pressed", at === saved?.at));
    note.textContent = saved ? `Saved as ${saved.name}.` : "Taken back.";
    if (!saved) choices.firstChild.focus();
    back.hidden = !saved;
    showCollected(corrections);
  }

  function button({ name }, at) {
    const element = document.createElement("button");
    return Object.assign(element, { textContent: name, onclick: () => save(at) });
  }

  // Arrow keys change a list's choice at every step, so a button does the saving.
  function list() {
    const select = Object.assign(document.createElement("select"), { ariaLabel: "Class" });
    select.append(...classes.map(({ name }) => new Option(name)));
    select.selectedIndex = classes.findIndex(({ label }) => label === symbol.top[1].label);
    const onclick = () => save(select.selectedIndex);
    return [select, Object.assign(button({ name: "Save" }), { onclick })];
  }

  back.onclick = () =>
    change(async () => {
      const answer = await call(`corrections/${saved.id}`, { method: "DELETE" });
      saved = null;
      return answer;
    });
  choices.append(...(buttons.length ? buttons : list()));
  area.hidden = false;
}
