/** The README and the pages under docs/, taken apart into prose and fenced blocks. */
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { REPO } from "../support/toolbay.ts";

const FENCE = /^ *(`{3,}|~{3,})(.*)\n([\s\S]*?)^ *\1 *$/gm;

export const PAGES = ["README.md", ...readdirSync(join(REPO, "docs")).map((name) => `docs/${name}`)]
  .filter((path) => path.endsWith(".md"))
  .map(readPage);

export function readPage(path) {
  const text = readFileSync(join(REPO, path), "utf8");
  const blocks = [...text.matchAll(FENCE)].map(({ 2: language, 3: code, index }) => ({
    language,
    code,
    /** Where a reader would save it, by the comment on its first line. */
    file: /^\/\/ (\S+)\n/.exec(code)?.[1],
    place: `${path}:${text.slice(0, index).split("\n").length}`,
  }));
  return { path, blocks, prose: text.replace(FENCE, "") };
}

/** The commands of a `console` block, each with the output that is shown below it. */
export function exchangesIn({ code }) {
  return code.split(/^(?=\$ )/m).map((exchange) => {
    const [prompt, ...output] = exchange.split("\n");
    if (!prompt.startsWith("$ ")) throw new Error(`Output with no command: ${prompt}`);
    return { command: prompt.slice(2), output: output.join("\n") };
  });
}
