/** Follows each page as its reader would: saves the samples in a project, and types the commands. */
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Validator } from "@cfworker/json-schema";
import { parse } from "jsonc-parser";
import { program } from "../../src/cli/commands.ts";
import { readConfig } from "../../src/config/read.ts";
import { shell, tsc } from "../cli/support.ts";
import { makeProject } from "../support/project.ts";
import { cli, REPO } from "../support/toolbay.ts";
import { exchangesIn, PAGES } from "./manual.ts";
import { stage, THROUGH_A_CLIENT } from "./stage.ts";

const readJson = (file) => parse(readFileSync(join(REPO, file), "utf8"));

/** The first kind that fits a block says how it is checked. `project` already holds the page's TypeScript. */
const KINDS = [
  { language: "ts", file: /^plugins\/[^/]+\.test\.ts$/, check: passesAsTest },
  { language: "ts", file: /^plugins\/[^/]+\.ts$/, check: loadsAndIsCalled },
  { language: "ts", file: /^[^/]+\.mts$/, check: isRunAsProgram },
  { language: "jsonc", file: /^config\/toolbay\.json$/, check: isValidConfig },
  { language: "jsonc", file: /^\.vscode\/launch\.json$/, check: attachesToTheDebugger },
  { language: "console", check: givesItsOutput },
  { language: "sh", check: namesRealCommands },
  { language: "text", check: isNotCode },
];

for (const page of PAGES.filter(({ blocks }) => blocks.length > 0)) {
  test(page.path, async (t) => {
    const project = await stage(t, page);
    const sources = page.blocks.filter(({ language, file }) => language === "ts" && file);
    for (const { file, code } of sources) project.write(file, code);
    const files = sources.map(({ file }) => file);
    assert.deepEqual(files, [...new Set(files)], "Two samples have one name");
    if (files.length > 0) await t.test("the samples type-check", () => typeCheck(project, files));

    for (const block of page.blocks) {
      await t.test(`${block.place} ${block.file ?? block.language}`, async (t) => {
        const kind = KINDS.find(({ language, file }) => {
          return language === block.language && (file?.test(block.file ?? "") ?? true);
        });
        assert.ok(kind, "No kind of sample has this language, and this file name in a first-line comment");
        await kind.check(block, { t, page, project });
      });
    }
  });
}

async function typeCheck(project, files) {
  assert.equal((await cli(project, ["types"])).code, 0);
  const { compilerOptions } = JSON.parse(project.read("tsconfig.json"));
  Object.assign(compilerOptions.paths, project.typePaths);
  project.write("tsconfig.samples.json", { compilerOptions, files, include: ["plugins/*.d.ts", "types"] });
  const { code, output } = await tsc(project, "-p tsconfig.samples.json");
  assert.equal(code, 0, output);
}

async function passesAsTest({ file }, { project }) {
  const { code, output } = await shell(project, `toolbay test ${file}`);
  assert.equal(code, 0, output);
  // A file with no test in it also passes, under its own name.
  assert.ok(output.includes(/^test\("(.+)",/m.exec(project.read(file))[1]), output);
}

async function loadsAndIsCalled({ file }, { page, project }) {
  project.checked ??= JSON.parse((await cli(project, ["check", "--json"])).stdout);
  const { errors, warnings, plugins } = project.checked;
  assert.deepEqual([...errors, ...warnings], []);
  const { tools } = plugins.find((plugin) => plugin.file === file);
  const called = commandsOn(page).map((command) => /^toolbay call (\S+)/.exec(command)?.[1]);
  assert.ok(
    tools.length > 0 && tools.every((name) => called.includes(name)),
    `The page has to call ${tools}`,
  );
  await THROUGH_A_CLIENT[file]?.(project);
}

function isRunAsProgram({ file }, { page }) {
  assert.ok(commandsOn(page).includes(`node --import tsx ${file}`), "The page has to run it");
}

function isValidConfig({ file, code }, { t, project }) {
  readConfig(makeProject(t, { [file]: code }).root);
  assert.deepEqual(new Validator(readJson("config/toolbay.schema.json")).validate(parse(code)).errors, []);
  // It applies to the commands further down the page.
  project.write(file, code);
}

function attachesToTheDebugger({ code }) {
  const errors = [];
  const [{ port }] = parse(code, errors).configurations;
  assert.deepEqual(errors, []);
  assert.equal(port, commandNamed("dev").opts().inspectPort);
}

async function givesItsOutput(block, { project }) {
  for (const { command, output } of exchangesIn(block)) {
    const { stdout, output: both } = await shell(project, command);
    // The pages leave out the plugins' log lines, whose place among the rest is not fixed.
    const stderr = both.slice(stdout.length).replace(/^\[\w+\] .*\n/gm, "");
    assert.equal(stdout + stderr, output);
  }
}

/** These install, serve or run whole suites, so they are held against the real definitions instead of run. */
function namesRealCommands({ code }) {
  const lines = code.replace(/ +#.*|^#.*/gm, "").split(/\n|&&/);
  for (const line of lines.map((each) => each.trim().replace(/^(\w+=\S+ )+/, "")).filter(Boolean)) {
    const [, usage] = /^(?:toolbay|node dist\/cli\.js) ([^<]+)/.exec(line) ?? [];
    const [, script] = /^npm (?:run (?=\S)|(?=test$))(\S+)/.exec(line) ?? [];
    const { name, version, scripts } = readJson("package.json");
    const others = ["npm ci", "npm pack", `npm install -g ./${name}-${version}.tgz`, "cd path/to/project"];
    if (usage) isValidUsage(usage.match(/'.*?'|".*?"|\S+/g));
    else if (script) assert.ok(script in scripts, `There is no script for: ${line}`);
    else assert.ok(others.includes(line), `Unknown command: ${line}`);
  }
}

function isValidUsage([name, ...words]) {
  const command = commandNamed(name);
  const { operands, unknown } = command.parseOptions(words);
  assert.deepEqual(unknown, []);
  const expected = command.registeredArguments;
  assert.ok(operands.length >= expected.filter(({ required }) => required).length, "Too few arguments");
  assert.ok(operands.length <= expected.length || expected.at(-1)?.variadic, "Too many arguments");
}

/** A diagram, or output that holds times. */
function isNotCode({ code }) {
  assert.doesNotMatch(code, /^(import |export |\$ |toolbay |npm )/m);
}

function commandNamed(name) {
  return program.commands.find((command) => command.name() === name) ?? assert.fail(`No command ${name}`);
}

function commandsOn({ blocks }) {
  const consoles = blocks.filter(({ language }) => language === "console");
  return consoles.flatMap(exchangesIn).map(({ command }) => command);
}
