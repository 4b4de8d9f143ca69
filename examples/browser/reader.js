// Reads a picture of one row with a glyphlab row model. Copy this file into your own page.

import * as ort from "./node_modules/onnxruntime-web/dist/ort.wasm.bundle.min.mjs";

// Gives a function from ImageData to {text, confidence, sure}. Without model.json, `sure` is undefined.
export async function loadReader(model = "model.onnx", manifest = "model.json") {
  const [session, facts] = await Promise.all([
    ort.InferenceSession.create(model),
    fetch(manifest).then((response) => (response.ok ? response.json() : null)),
  ]);
  if (!session.inputNames.includes("picture")) {
    throw new Error(`${model} is a classifier of single symbols. Train one with --rows.`);
  }
  return async ({ data, height, width }) => {
    const rgb = new Uint8Array(data.filter((_, at) => at % 4 < 3).buffer);
    const picture = new ort.Tensor("uint8", rgb, [height, width, 3]);
    const answer = await session.run({ picture }, ["text", "confidence"]);
    const [confidence] = answer.confidence.data;
    const sure = facts ? confidence >= facts.thresholds.confidence : undefined;
    return { text: new TextDecoder().decode(answer.text.data), confidence, sure };
  };
}

// A file's pixels as `glyphlab read` takes them: upright, and with no colour profile applied.
export async function pixelsOf(file, canvas = document.createElement("canvas")) {
  const bitmap = await createImageBitmap(file, { colorSpaceConversion: "none" });
  const { width, height } = Object.assign(canvas, { width: bitmap.width, height: bitmap.height });
  const context = canvas.getContext("2d", { willReadFrequently: true });
  context.fillStyle = "white"; // Behind what is transparent.
  context.fillRect(0, 0, width, height);
  context.drawImage(bitmap, 0, 0);
  return context.getImageData(0, 0, width, height);
}
