// Small things that both pages need.

export const $ = (id) => document.getElementById(id);

export const fromTemplate = (id) => $(id).content.firstElementChild.cloneNode(true);

export const make = (tag, properties) => Object.assign(document.createElement(tag), properties);

// Rounded down, so that 100% is never claimed for less.
export const percent = (share) => `${(Math.floor(share * 1000 + 1e-9) / 10).toFixed(1)}%`;

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

// A screen reader repeats a live region whenever it is written, even with the same text.
export function say(id, text) {
  if ($(id).textContent !== text) $(id).textContent = text;
}
