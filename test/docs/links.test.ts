import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { REPO } from "../support/toolbay.ts";
import { PAGES, readPage } from "./manual.ts";

function linksOn({ path, prose }) {
  const targets = [...prose.matchAll(/\]\(([^)\s]+)\)/g)].map(([, target]) => target);
  return targets
    .filter((target) => !/^https?:/.test(target))
    .map((target) => {
      const [file, anchor] = target.split("#");
      return { target, anchor, file: file ? join(dirname(path), file) : path };
    });
}

/** As GitHub names them. */
function anchorsOn({ prose }) {
  return [...prose.matchAll(/^#+ (.+)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );
}

for (const page of PAGES) {
  test(`the links in ${page.path} resolve`, () => {
    const broken = linksOn(page).filter(
      ({ file, anchor }) =>
        !existsSync(join(REPO, file)) || (anchor && !anchorsOn(readPage(file)).includes(anchor)),
    );
    assert.deepEqual(broken, []);
  });
}

test("the README leads to every page", () => {
  const [readme, ...pages] = PAGES;
  const linked = linksOn(readme).map(({ file }) => file);
  const unlisted = pages.map(({ path }) => path).filter((path) => !linked.includes(join(path)));
  assert.deepEqual(unlisted, []);
});
