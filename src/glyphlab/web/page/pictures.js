// The pictures of a review. Those to come are fetched ahead, so that each is there when its turn is.

import { fromTemplate, make } from "./dom.js";

const images = new WeakMap();

export function imageOf(picture, side) {
  if (!images.has(picture)) {
    const src = `picture?${new URLSearchParams({ file: picture.file, side })}`;
    images.set(picture, make("img", { src, alt: picture.file, title: picture.file, draggable: false }));
  }
  return images.get(picture);
}

export function tile(picture, side, caption) {
  const item = fromTemplate("tile");
  item.prepend(imageOf(picture, side));
  item.querySelector("bdi").textContent = caption;
  return item;
}

// What accepting a picture makes its label. A person's label is never replaced unasked.
export const offered = (picture) => picture.label ?? picture.proposed;

export const confirming = (picture, label) => ({ picture, label, state: "confirmed" });

export const skipping = (picture) => ({ picture, label: picture.label, state: "skipped" });
