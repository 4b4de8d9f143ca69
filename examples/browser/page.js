const $ = (id) => document.getElementById(id);

const ready = import("./reader.js").then(async ({ loadReader, pixelsOf }) => {
  const read = await loadReader();
  return async (file) => read(await pixelsOf(file, $("picture")));
});
ready.then(
  () => ($("status").textContent = "Ready."),
  (error) => ($("status").textContent = `The model did not load; README.md lists what goes beside this page. ${error.message}`),
);

let queue = ready; // A session runs one picture at a time.

function take([file]) {
  if (!file) return;
  queue = queue.then(async (read) => {
    $("text").value = "";
    try {
      const { text, confidence, sure } = await read(file);
      const percent = (Math.floor(confidence * 1000) / 10).toFixed(1);
      const advice = !text ? " No writing was found." : sure === false ? " Check this one." : "";
      $("text").value = text;
      $("status").textContent = `${file.name}: confidence ${percent}%.${advice}`;
    } catch (error) {
      $("status").textContent = `${file.name} could not be read. ${error.message}`;
    }
    return read;
  });
}

$("file").onchange = ({ target }) => take(target.files);
document.onpaste = (event) => take(event.clipboardData.files);
document.ondragover = (event) => event.preventDefault();
document.ondrop = (event) => {
  event.preventDefault();
  take(event.dataTransfer.files);
};
