import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { EXAMPLES, servedProject } from "../editor/support/served.ts";
import { monoRunner } from "./mono.ts";

async function serve(t, flavour, world, files = {}) {
  const project = servedProject(t, { ...files, "config/toolbay.json": { pluginDirs: [EXAMPLES] } });
  const runCSharp = monoRunner({ root: project.home, projectPath: project.root }, world);
  await project.simulate(flavour, { runCSharp });
  return project.serve();
}

const SCENE = `
  Func<string, GameObject, GameObject> add = (name, parent) => {
    var made = new GameObject(name);
    if (parent != null) made.transform.SetParent(parent.transform);
    return made;
  };
  var level = add("Level", null);
  var door = add("문 \\"{0}\\"", level);
  var hidden = add("Hidden", level);
  hidden.SetActive(false);
  var chest = add("Chest", hidden);
  door.missingScripts = 2;
  chest.missingScripts = 1;
  add("Chest", hidden).missingScripts = 1;
  Action<GameObject, float, float> walk = (owner, speed, radius) => {
    var agent = owner.AddComponent<UnityEngine.AI.NavMeshAgent>();
    agent.speed = speed;
    agent.radius = radius;
  };
  walk(door, 6f, 0.3f);
  walk(chest, 6.5f, 0.6f);`;

const ADDRESSABLES = `
  Func<string, string, UnityEditor.AddressableAssets.Settings.AddressableAssetEntry> entry = (path, label) =>
    new UnityEditor.AddressableAssets.Settings.AddressableAssetEntry { AssetPath = path, labels = new HashSet<string> { label } };
  UnityEditor.AddressableAssets.AddressableAssetSettingsDefaultObject.Settings =
    new UnityEditor.AddressableAssets.Settings.AddressableAssetSettings {
      groups = new List<UnityEditor.AddressableAssets.Settings.AddressableAssetGroup> {
        new UnityEditor.AddressableAssets.Settings.AddressableAssetGroup {
          Name = "Art", entries = new[] { entry("Assets/Art", "remote"), entry("Assets/Gone.png", "local") } },
        null,
        new UnityEditor.AddressableAssets.Settings.AddressableAssetGroup {
          Name = "소리 \\"1\\"", entries = new[] { entry("Assets/Art/Theme.ogg", "local") } },
      } };`;

for (const flavour of ["bridge 2.12", "pipeline"]) {
  describe(flavour, () => {
    test("find_missing_scripts", async (t) => {
      const { json } = await serve(t, flavour, { setup: SCENE });
      const door = 'Level/문 "{0}"';
      const all = { scene: "마을", count: 2, gameObjects: [door, "Level/Hidden/Chest"] };
      assert.deepEqual(await json("find_missing_scripts"), all);
      assert.deepEqual((await json("find_missing_scripts", { includeInactive: false })).gameObjects, [door]);
    });

    test("inspect_navmesh_agents", async (t) => {
      const { json } = await serve(t, flavour, { setup: SCENE });
      const issues = ["speed 6.5 is over 6", "radius 0.6 is over 0.5"];
      const violations = [{ gameObject: "Level/Hidden/Chest", issues }];
      const report = { totalAgents: 2, violationCount: 1, violations, changedSinceLastCall: false };
      assert.deepEqual(await json("inspect_navmesh_agents"), report);
      assert.deepEqual(await json("inspect_navmesh_agents"), report);
      const atLimit = await json("inspect_navmesh_agents", { maxRadius: 0.3 });
      assert.deepEqual([atLimit.violationCount, atLimit.changedSinceLastCall], [1, true]);
      assert.equal((await json("inspect_navmesh_agents", { maxRadius: 0.29 })).violationCount, 2);
    });

    test("addressables_bundle_report", async (t) => {
      const sizes = { "Hero.png": 3072, "Hero.png.meta": 9000, "Deep/Sky.exr": 1536, "Theme.ogg": 2048 };
      const files = Object.entries(sizes).map(([name, size]) => [`Assets/Art/${name}`, "x".repeat(size)]);
      const world = { hasAddressables: true, setup: ADDRESSABLES };
      const { json } = await serve(t, flavour, world, Object.fromEntries(files));
      const report = (args) => json("addressables_bundle_report", args);
      const hero = { path: "Assets/Art/Hero.png", group: "Art", sizeKb: 3 };
      const theme = { path: "Assets/Art/Theme.ogg", group: '소리 "1"', sizeKb: 2 };
      const sky = { path: "Assets/Art/Deep/Sky.exr", group: "Art", sizeKb: 1.5 };
      const gone = { path: "Assets/Gone.png", group: "Art", sizeKb: 0 };
      assert.deepEqual(await report(), { totalEntries: 4, topAssets: [hero, theme, sky, gone] });
      assert.deepEqual(await report({ label: "remote", top_n: 1 }), { totalEntries: 2, topAssets: [hero] });
      assert.deepEqual(await report({ group: theme.group }), { totalEntries: 1, topAssets: [theme] });
    });

    test("addressables_bundle_report without the package, or without settings", async (t) => {
      const world = {};
      const { fails } = await serve(t, flavour, world);
      assert.match(await fails("addressables_bundle_report"), /not set up[\s\S]*Package Manager/);
      world.hasAddressables = true;
      assert.match(await fails("addressables_bundle_report"), /not set up[\s\S]*Create its settings/);
    });
  });
}
