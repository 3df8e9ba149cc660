import assert from "node:assert/strict";
import { test } from "node:test";
import { loadPlugin } from "toolbay/testing";

const file = new URL("./addressables-bundle-report.ts", import.meta.url);

test("asks for one group, and gives sizes in KB", async (t) => {
  const evaluate = (code: string) => {
    assert.match(code, /wantedGroup = "UI";/);
    return { totalEntries: 7, largest: [{ path: "Assets/Menu.png", group: "UI", bytes: 1536 }] };
  };
  const plugin = await loadPlugin(file, { editor: { evaluate } });
  t.after(plugin.close);

  assert.deepEqual(await plugin.json("addressables_bundle_report", { group: "UI" }), {
    totalEntries: 7,
    topAssets: [{ path: "Assets/Menu.png", group: "UI", sizeKb: 1.5 }],
  });
});

test("says what to install when the package is missing", async (t) => {
  const evaluate = () => {
    throw new Error("error CS0234: The type or namespace name 'AddressableAssets' does not exist");
  };
  const plugin = await loadPlugin(file, { editor: { evaluate } });
  t.after(plugin.close);

  assert.match(await plugin.error("addressables_bundle_report"), /Install com\.unity\.addressables/);
});
