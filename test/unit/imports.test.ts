import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import { test } from "node:test";
import { REPO } from "../support/toolbay.ts";

const SRC = join(REPO, "src");
const namesIn = (cell) => Array.from(cell.matchAll(/`([\w-]+)`/g), ([, name]) => name);

/** Each folder and what it may import, in the order of the table in docs/architecture.md. */
const ALLOWED = new Map(
  readFileSync(join(REPO, "docs/architecture.md"), "utf8")
    .split("## Folders")[1]
    .split("\n## ")[0]
    .split("\n")
    .filter((line) => line.startsWith("| `"))
    .map((line) => line.split("|"))
    .map(([, folder, , imports]) => [namesIn(folder)[0], namesIn(imports)]),
);

const IMPORTS = readdirSync(SRC, { recursive: true })
  .filter((file) => /\.tsx?$/.test(file))
  .flatMap((file) => {
    const specifiers = readFileSync(join(SRC, file), "utf8").matchAll(
      /(?:from |import\(?\s*)"(\.[^"]+\.tsx?)"/g,
    );
    return Array.from(specifiers, ([, specifier]) => {
      const target = relative(SRC, join(SRC, dirname(file), specifier));
      return { file, target, from: file.split(sep)[0], to: target.split(sep)[0] };
    });
  })
  .filter(({ from, to }) => from !== to);

test("the table names every folder, and each may import only those above it", () => {
  const folders = [...ALLOWED.keys()];
  assert.deepEqual(folders.toSorted(), readdirSync(SRC).sort());
  for (const [folder, imports] of ALLOWED) {
    assert.deepEqual(
      imports.filter((other) => folders.indexOf(other) >= folders.indexOf(folder)),
      [],
      folder,
    );
  }
});

test("each folder imports exactly the folders that the table gives it", () => {
  for (const [folder, allowed] of ALLOWED) {
    const used = new Set(IMPORTS.filter(({ from }) => from === folder).map(({ to }) => to));
    assert.deepEqual([...used].sort(), allowed.toSorted(), folder);
  }
});

test("the runner knows only the messages of a plugin's process", () => {
  const targets = IMPORTS.filter(({ from, to }) => from === "runner" && to === "plugin-process");
  assert.deepEqual(
    targets.filter(({ target }) => !/(messages|channel)\.ts$/.test(target)),
    [],
  );
});
