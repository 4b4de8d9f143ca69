// Calls to the server. A refusal becomes an Error with the server's reason and its `status`.

const WATCH_EVERY = 1000; // Milliseconds.

export async function request(path, options) {
  const response = await fetch(path, options).catch(() => {
    throw new Error("The server does not answer. Is glyphlab still running?");
  });
  if (response.ok) return response;
  const { detail = `The server answered ${response.status}.` } = await response.json().catch(() => ({}));
  throw Object.assign(new Error(detail), { status: response.status });
}

export const call = async (path, options) => (await request(path, options)).json();

export function post(path, values) {
  const headers = { "content-type": "application/json" };
  return call(path, { method: "POST", headers, body: JSON.stringify(values) });
}

// The options of a request that uploads a picture.
export function form(picture, fields = {}) {
  const body = new FormData();
  body.append("files", picture, picture.name ?? "The drawing");
  for (const field of Object.entries(fields)) body.append(...field);
  return { method: "POST", body };
}

// Runs `look` now, and again and again while the page is in view.
export async function watch(look) {
  for (let first = true; ; first = false) {
    if (first || !document.hidden) await look();
    await new Promise((resolve) => setTimeout(resolve, WATCH_EVERY));
  }
}
