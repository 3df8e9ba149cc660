import { lstatSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { ToolbayError } from "../../api/fault.ts";
import { NAME_PATTERN, RESERVED_PREFIX } from "../../api/listing.ts";
import { displayPath, findProjectRoot } from "../../config/paths.ts";
import { isEnabled } from "../../config/plugin-settings.ts";
import { readConfig } from "../../config/read.ts";
import { idOfName, pluginFiles } from "../../loader/discover.ts";
import { EXIT, print } from "../output.ts";
import { mainPluginDir, writing } from "./project-files.ts";
import { commandToType } from "./self-command.ts";
import { PLUGIN_TEMPLATES, SAMPLE_ARGUMENTS, type Style, testTemplate } from "./templates.ts";

export function newPlugin(name: string, options: { project?: string; style: Style }): number {
  requireName(name);
  const root = findProjectRoot(options.project);
  const config = readConfig(root);
  const dir = mainPluginDir(root, config);
  const testFile = join(dir, `${name}.test.ts`);
  const files = new Map([
    [join(dir, `${name}.ts`), PLUGIN_TEMPLATES[options.style](name)],
    [testFile, testTemplate(name)],
  ]);

  // A plugin of this id anywhere else would be shadowed. Case counts for nothing on Windows and macOS.
  const namesakes = [...pluginFiles(root, config)]
    .filter(([id]) => id.toLowerCase() === name.toLowerCase())
    .map(([, file]) => file);
  writing(root, dir, () => {
    const taken = [...namesakes, ...files.keys()].find((file) => lstatSync(file, { throwIfNoEntry: false }));
    if (taken)
      refuse(`${displayPath(root, taken)} already exists`, "Choose another name. Nothing was written.");
    mkdirSync(dir, { recursive: true });
    for (const [file, text] of files) {
      writeFileSync(file, text, { flag: "wx" });
      print(`Created ${displayPath(root, file)}`);
    }
  });

  const toolbay = (...words: string[]): string => commandToType(root, words);
  print("");
  if (!isEnabled(config, name)) print(`Enable it:  ${toolbay("enable", name)}`);
  print(`Call it:    ${toolbay("call", name, SAMPLE_ARGUMENTS)}`);
  print(`Test it:    ${toolbay("test", displayPath(process.cwd(), testFile))}`);
  print(`Completion: ${toolbay("types")}`);
  return EXIT.ok;
}

function requireName(name: string): void {
  if (!NAME_PATTERN.test(name)) {
    refuse(
      `"${name}" cannot name a tool`,
      "Give a letter, then letters, digits, _ or -, at most 46 in all, with no folder or extension.",
    );
  }
  if (name.startsWith(RESERVED_PREFIX))
    refuse(`The prefix ${RESERVED_PREFIX} is reserved`, "Choose another name.");
  if (idOfName(`${name}.ts`, false) !== name)
    refuse(`${name}.ts would be taken for a test`, "Choose another name.");
  if (name === "index") refuse("A file named index takes its folder's name", "Choose another name.");
}

function refuse(message: string, hint: string): never {
  throw new ToolbayError({ code: "USAGE", message, hint });
}
