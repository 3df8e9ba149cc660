import { execFile } from "node:child_process";
import { mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

const run = promisify(execFile);
const standIns = fileURLToPath(new URL("unity-stand-ins.cs", import.meta.url));
const BRIDGE = "Unity.AI.Assistant.Agent.Dynamic.Extension.Editor";
const PIPELINE_IMPORTS =
  "using System; using System.Collections.Generic; using System.Linq; using System.Threading.Tasks; " +
  "using UnityEngine; using UnityEditor; using Object = UnityEngine.Object;";

/** mcs compiles no scripts, so one becomes a method, with every line where it was. */
function scriptAsFile(script) {
  const [usings] = /^(using .*\n)*/.exec(script);
  const method = `static class Script { public static object Run() { ${script.slice(usings.length)} } }`;
  return `${PIPELINE_IMPORTS} ${usings}${method}`;
}

/**
 * A simulator's `runCSharp`, on the real compiler. `world.setup` is C# that builds the scene first.
 * It runs in the project's folder, under a culture that writes 0,5.
 */
export function monoRunner({ root, projectPath }, world = {}) {
  return async (source, form) => {
    const folder = mkdtempSync(join(root, "mono-"));
    const [sent, main, program] = ["Sent.cs", "Main.cs", "Main.exe"].map((name) => join(folder, name));
    writeFileSync(sent, form === "script" ? scriptAsFile(source) : source);
    const entry =
      form === "script"
        ? "Console.Write(Script.Run())"
        : `new ${BRIDGE}.CommandScript().Execute(new ${BRIDGE}.ExecutionResult())`;
    writeFileSync(
      main,
      `using System; using System.Collections.Generic; using UnityEngine;
      static class Program { static void Main() {
        System.Globalization.CultureInfo.CurrentCulture = new System.Globalization.CultureInfo("de-DE");
        ${world.setup ?? ""}
        ${entry};
      } }`,
    );

    const flags = ["-warn:0", "-codepage:utf8", ...(world.hasAddressables ? ["-d:ADDRESSABLES"] : [])];
    const compile = (...args) => run("mcs", [...flags, ...args], { cwd: folder });
    await compile("-t:library", "-out:Unity.dll", standIns);
    try {
      // As in the bridge, System.dll is not referenced.
      await compile("-noconfig", "-r:System.Core", "-r:Unity.dll", "-t:library", "-out:Sent.dll", sent);
    } catch (error) {
      const found = [...`${error.stderr}`.matchAll(/Sent\.cs\((\d+),\d+\): error (CS\d+): (.*)/g)];
      if (found.length === 0) throw error;
      return { errors: found.map(([, line, id, message]) => ({ line: Number(line), id, message })) };
    }
    await compile("-r:Unity.dll", `-out:${program}`, sent, main);
    const { stdout, stderr } = await run("mono", [program], { cwd: projectPath, maxBuffer: 2 ** 26 });
    const console = [...stderr.matchAll(/^(Warning|Error) (.*)/gm)].map(([, type, message]) => ({
      type,
      message,
    }));
    return { output: stdout, console };
  };
}
