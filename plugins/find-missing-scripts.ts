// A typed tool: the schema gives both the JSON Schema and the type of the arguments.
import { csharp, defineTool } from "toolbay";
import * as v from "valibot";
import { activeScene } from "./_scene.ts";

export const findMissingScripts = defineTool({
  name: "find_missing_scripts",
  description: "Lists the GameObjects in Unity's active scene that have a missing script, by hierarchy path.",
  groups: ["unity"],
  annotations: { readOnlyHint: true },
  input: v.object({
    includeInactive: v.optional(
      v.pipe(v.boolean(), v.description("If false, inactive objects and all below them are skipped.")),
      true,
    ),
  }),
  output: v.object({ scene: v.string(), count: v.number(), gameObjects: v.array(v.string()) }),

  async run({ includeInactive }, ctx) {
    const { scene, gameObjects } = await ctx.editor.evaluate<{ scene: string; gameObjects: string[] }>(csharp`
      ${activeScene}
      var gameObjects = new List<string>();
      Action<GameObject> visit = null;
      visit = current => {
        if (!current.activeSelf && !${includeInactive}) return;
        if (GameObjectUtility.GetMonoBehavioursWithMissingScriptCount(current) > 0)
          gameObjects.Add(pathOf(current.transform));
        for (int i = 0; i < current.transform.childCount; i++) visit(current.transform.GetChild(i).gameObject);
      };
      foreach (var root in scene.GetRootGameObjects()) visit(root);
      return new { scene = scene.name, gameObjects };
    `);
    // Siblings with one name share a path.
    const paths = [...new Set(gameObjects)];
    return { scene, count: paths.length, gameObjects: paths };
  },
});
