import { Buffer } from "node:buffer";
import { defineResource } from "toolbay";
import { PIXEL } from "./_media.ts";

const resource = (name, uri, mimeType, read) =>
  defineResource({ name, description: `The fixture ${name}`, uri, mimeType, read });

export default [
  resource("text", "test://static-text", "text/plain", () => "Some text"),
  resource("binary", "test://static-binary", "image/png", () => Buffer.from(PIXEL, "base64")),
  resource("watched", "test://watched-resource", "text/plain", () => "Watched"),
  resource("data", "test://template/{id}/data", "application/json", ({ id }) => ({ id })),
];
