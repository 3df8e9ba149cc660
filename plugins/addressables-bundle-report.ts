// A tool with a hand-written JSON Schema, which its arguments are checked against.
import { csharp, defineTool, ToolbayError } from "toolbay";

type Report = { totalEntries: number; largest: { path: string; group: string; bytes: number }[] };

export const addressablesBundleReport = defineTool({
  name: "addressables_bundle_report",
  description:
    "Lists Unity's largest Addressable assets, by the size of the source file (not of the built bundle).",
  groups: ["unity"],
  annotations: { readOnlyHint: true },
  inputSchema: {
    type: "object",
    properties: {
      group: { type: "string", description: "Only the assets of the group with this name." },
      label: { type: "string", description: "Only the assets with this label." },
      top_n: { type: "integer", minimum: 1, default: 10, description: "How many assets to list." },
    },
    additionalProperties: false,
  },

  async run({ group, label, top_n }, ctx) {
    const code = csharp`
      using System.IO;
      using UnityEditor.AddressableAssets;

      if (!AddressableAssetSettingsDefaultObject.SettingsExists) return null;
      var settings = AddressableAssetSettingsDefaultObject.Settings;
      if (settings == null) return null;
      string wantedGroup = ${group || null};
      string wantedLabel = ${label || null};

      var entries = settings.groups
        .Where(owner => owner != null && (wantedGroup == null || owner.Name == wantedGroup))
        .SelectMany(owner => owner.entries.Select(entry => new { entry, group = owner.Name }))
        .Where(item => !string.IsNullOrEmpty(item.entry.AssetPath))
        .ToList();

      // A folder stands for the files in it, except those that have an entry of their own.
      var addressed = settings.groups
        .Where(owner => owner != null).SelectMany(owner => owner.entries).ToLookup(entry => entry.AssetPath);
      Func<string, IEnumerable<string>> filesOf = null;
      filesOf = path => !Directory.Exists(path) ? new[] { path } : Directory.GetFileSystemEntries(path)
        .Select(child => child.Replace('\\', '/'))
        .Where(child => !child.EndsWith(".meta") && !child.EndsWith("~") && !Path.GetFileName(child).StartsWith("."))
        .Where(child => !addressed.Contains(child))
        .SelectMany(filesOf);

      // Read by name: labels is a HashSet, and the bridge cannot compile code that touches one.
      Func<object, IEnumerable<string>> labelsOf = entry => (IEnumerable<string>)(
        entry.GetType().GetProperty("labels")?.GetValue(entry) ?? entry.GetType().GetField("labels").GetValue(entry));

      var assets = entries
        .Where(item => wantedLabel == null || labelsOf(item.entry).Contains(wantedLabel))
        .SelectMany(item => filesOf(item.entry.AssetPath).Select(path =>
          new { path, item.group, bytes = File.Exists(path) ? new FileInfo(path).Length : 0 }))
        .OrderByDescending(asset => asset.bytes)
        .ToList();
      return new { totalEntries = assets.Count, largest = assets.Take(${Math.min(top_n, 2 ** 31 - 1)}) };
    `;

    const report = await ctx.editor.evaluate<Report | null>(code).catch((error: unknown) => {
      // Without the package, its namespace does not compile.
      const isMissing =
        error instanceof ToolbayError && /CS0(234|246).*AddressableAssets/.test(error.message);
      throw isMissing ? notSetUp("Install com.unity.addressables in Unity's Package Manager.") : error;
    });
    if (!report) throw notSetUp("Create its settings in Window > Asset Management > Addressables > Groups.");

    const topAssets = report.largest.map(({ bytes, ...asset }) => ({
      ...asset,
      sizeKb: Math.round((bytes / 1024) * 100) / 100,
    }));
    return { totalEntries: report.totalEntries, topAssets };
  },
});

function notSetUp(hint: string): ToolbayError {
  return new ToolbayError({
    code: "TOOL_FAILED",
    message: "Addressables is not set up in this project",
    hint,
  });
}
