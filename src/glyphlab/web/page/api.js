// Calls to the server. A refusal becomes an Error with the server's reason.

export async function call(path, options) {
  const response = await fetch(path, options).catch(() => {
    throw new Error("The server does not answer. Is glyphlab serve still running?");
  });
  const body = await response.json().catch(() => ({}));
  if (!response.ok) throw new Error(body.detail ?? `The server answered ${response.status}.`);
  return body;
}

export function upload(path, picture, label) {
  const body = new FormData();
  body.append("files", picture, picture.name ?? "The drawing");
  if (label !== undefined) body.append("label", label);
  return call(path, { method: "POST", body });
}
