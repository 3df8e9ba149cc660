import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import process from "node:process";
import { after } from "node:test";
import { chromium } from "playwright-core";

function findChromium() {
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const onPath = process.env.PATH.split(delimiter).flatMap((dir) => names.map((name) => join(dir, name)));
  const found = process.env.TOOLBAY_TEST_CHROMIUM ?? onPath.find((path) => existsSync(path));
  assert.ok(found, "Put chromium on PATH, or name a browser's program in TOOLBAY_TEST_CHROMIUM");
  return found;
}

const browser = await chromium.launch({
  executablePath: findChromium(),
  args: ["--disable-gpu", "--disable-quic"],
});
after(() => browser.close());

/** The page of a running `dev`. The test fails if it throws, breaks its policy or asks any other server. */
export async function openPage(t, dev, options = {}) {
  const context = await browser.newContext({ viewport: { width: 1280, height: 800 }, ...options });
  context.setDefaultTimeout(60_000);
  const page = await context.newPage();
  const offences = [];
  page.on("pageerror", (error) => offences.push(error.stack));
  page.on(
    "console",
    (message) => /Content Security Policy|Trusted/.test(message.text()) && offences.push(message.text()),
  );
  page.on("request", (request) => {
    if (new URL(request.url()).origin !== dev.pageUrl.origin) offences.push(request.url());
  });
  // The project's own cleanup comes first, so that a failure here leaves nothing behind.
  t.after(async () => {
    await context.close();
    assert.deepEqual(offences, []);
  });
  await page.goto(dev.pageUrl.href);

  const result = page.getByRole("region", { name: "Result" });
  return {
    page,
    result,
    activity: page.getByRole("region", { name: "Activity" }),
    problems: page.getByRole("region", { name: "Problems" }),
    link: (name) => page.getByRole("link", { name, exact: true }),
    box: (name) => page.getByRole("textbox", { name, exact: true }),
    button: (name) => page.getByRole("button", { name, exact: true }),
    choose: (group, name) =>
      page
        .getByRole("radiogroup", { name: group, exact: true })
        .getByRole("radio", { name, exact: true })
        .check(),
    /** Presses Run, and gives the arguments that went to the server once their result shows. */
    async run() {
      const sent = page.waitForResponse((response) => response.request().method() === "POST");
      await page.getByRole("button", { name: /^Run/ }).click();
      const response = await sent;
      await result.locator("output", { hasText: /^(OK|Error)/ }).waitFor();
      return response.request().postDataJSON().args;
    },
  };
}
