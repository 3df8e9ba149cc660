#!/usr/bin/env node
/**
 * The built CLI's entry. It runs the bundle of main.ts with V8's compiled form of it, which the build recorded
 * and which takes a quarter off every start. A V8 that has no recording compiles the bundle as usual.
 */
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import { Script } from "node:vm";

const { process } = globalThis;
const filename = fileURLToPath(new URL("cli-bundle.cjs", import.meta.url));
const compiled = `${filename}.${process.versions.v8}`;
const source = `(function (require, importMetaUrl) {${readFileSync(filename, "utf8")}\n})`;
const script = new Script(source, {
  filename,
  cachedData: existsSync(compiled) ? readFileSync(compiled) : undefined,
});

if (process.env.TOOLBAY_RECORD_START)
  process.on("exit", () => writeFileSync(compiled, script.createCachedData()));
script.runInThisContext()(createRequire(import.meta.url), import.meta.url);
