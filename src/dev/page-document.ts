import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const ICON =
  "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 16 16'%3E" +
  "%3Crect width='16' height='16' rx='4' fill='%232563c9'/%3E" +
  "%3Cpath d='M4 5h8M8 5v7' stroke='white' stroke-width='2'/%3E%3C/svg%3E";

export interface Page {
  html: string;
  headers: Record<string, string>;
}

/** The page as one document, with a policy that lets it run its own code and reach its own server only. */
export async function loadPage(): Promise<Page> {
  const isSource = import.meta.url.endsWith(".ts");
  const dir = fileURLToPath(new URL(isSource ? "../../.toolbay/page" : "page", import.meta.url));
  if (isSource) await (await import("./page-build.ts")).buildPage(dir);
  const script = readFileSync(join(dir, "main.js"), "utf8");
  const style = readFileSync(join(dir, "main.css"), "utf8");
  const policy = [
    "default-src 'none'",
    `script-src ${hashOf(script)}`,
    `style-src ${hashOf(style)}`,
    "connect-src 'self'",
    "img-src data:",
    "media-src data:",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
  ];
  const html = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>toolbay</title>
<link rel="icon" href="${ICON}">
<style>${style}</style>
<script type="module">${script}</script>
`;
  return {
    html,
    headers: { "content-type": "text/html; charset=utf-8", "content-security-policy": policy.join("; ") },
  };
}

function hashOf(text: string): string {
  return `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
}
