import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { messageOf, toFault } from "../../api/fault.ts";
import { VERSION } from "../../api/version.ts";
import { expectsEditor } from "../../config/expects-editor.ts";
import { CONFIG_FILE, LOCAL_CONFIG_FILE } from "../../config/paths.ts";
import { readConfig } from "../../config/read.ts";
import type { Config } from "../../config/schema.ts";
import { count } from "../../dev/format.ts";
import type { Host, HostStatus } from "../../host/index.ts";
import { findDeno, HOST_RUNTIME } from "../../runner/executables.ts";
import { EXIT, print } from "../output.ts";
import { withHost } from "../with-host.ts";
import { examineClients } from "./doctor-clients.ts";
import { type Finding, failure, pluginFaults, pluginTally, pluginWarnings } from "./findings.ts";

const OLDEST_NODE = "20.19";

export async function doctor(options: { project?: string; json?: boolean }): Promise<number> {
  const links = await withHost({ projectRoot: options.project }, examine);
  const checks = Object.entries(links).flatMap(([link, findings]) =>
    findings.map((each) => ({ link, ...each })),
  );
  const ok = checks.every(({ status }) => status !== "fail");
  if (options.json) print(JSON.stringify({ ok, checks }, undefined, 2));
  else {
    for (const { link, status, message, fix } of checks) {
      const heading = `${status.padEnd(6)}${link.padEnd(9)}`;
      print(
        heading +
          `${message}${fix ? `\nFix: ${fix}` : ""}`.replaceAll("\n", `\n${" ".repeat(heading.length)}`),
      );
    }
  }
  return ok ? EXIT.ok : EXIT.failed;
}

async function examine(host: Host): Promise<Record<string, Finding[]>> {
  await host.settle();
  const status = host.status();
  const config = status.configError ? undefined : readConfig(host.projectRoot);
  const skipped: Finding[] = [{ status: "skip", message: "The config has to be valid first" }];
  return {
    runtime: [await examineRuntime()],
    config: [examineConfig(status)],
    plugins: config ? examinePlugins(status) : skipped,
    deno: config ? [examineDeno(status, config)] : skipped,
    editor: config ? [examineEditor(status, config, host.editorTools().length)] : skipped,
    clients: examineClients(host.projectRoot),
  };
}

async function examineRuntime(): Promise<Finding> {
  const { node, deno } = process.versions;
  const message = `toolbay ${VERSION} on ${HOST_RUNTIME === "deno" ? `Deno ${deno}` : `Node ${node}`}`;
  if (node.localeCompare(OLDEST_NODE, "en", { numeric: true }) < 0) {
    return { status: "fail", message, fix: `Install Node ${OLDEST_NODE} or later.` };
  }
  try {
    // Cached plugins load without it, so only the next save would show that it is broken.
    const { warmUpBundler } = await import("../../loader/bundle.ts");
    await warmUpBundler();
    return { status: "ok", message };
  } catch (error) {
    const fix = "Install toolbay again on this machine, with its optional dependencies.";
    return {
      status: "fail",
      message: `esbuild does not run: ${messageOf(error).trim().split("\n")[0]}`,
      fix,
    };
  }
}

function examineConfig({ projectRoot, configError }: HostStatus): Finding {
  if (configError) return failure(configError);
  const files = [CONFIG_FILE, LOCAL_CONFIG_FILE].filter((file) => existsSync(join(projectRoot, file)));
  return {
    status: "ok",
    message: `${files.join(" and ") || "No file, so the defaults apply"} in ${projectRoot}`,
  };
}

function examinePlugins(status: HostStatus): Finding[] {
  const faults = pluginFaults(status).map(failure);
  const warnings = pluginWarnings(status).map((message): Finding => ({ status: "warn", message }));
  if (status.plugins.length === 0) {
    return [{ status: "warn", message: "There are no plugins", fix: "Run toolbay new NAME." }, ...warnings];
  }
  return [
    ...(faults.length > 0 ? faults : [{ status: "ok", message: pluginTally(status) } as const]),
    ...warnings,
  ];
}

function examineDeno({ projectRoot, plugins }: HostStatus, config: Config): Finding {
  const users = plugins
    .filter(
      ({ runtime, error }) =>
        runtime === "deno" || (error?.code === "RUNTIME_MISSING" && /Deno/.test(error.message)),
    )
    .map(({ id }) => id);
  const isNeeded = users.length > 0 || config.denoPath !== undefined;
  const need =
    users.length > 0
      ? `needed by ${users.slice(0, 5).join(", ")}${users.length > 5 ? ", …" : ""}`
      : "no plugin needs it";
  const trouble = (message: string, fix?: string): Finding =>
    isNeeded
      ? { status: "fail", message: `${message}; ${need}`, fix }
      : { status: "skip", message: `${message}; ${need}` };
  try {
    const deno = findDeno(projectRoot, config.denoPath);
    const { stdout } = spawnSync(deno, ["--version"], { encoding: "utf8", timeout: 10_000 });
    const [, version, major] = /^deno ((\d+)\S*)/.exec(stdout ?? "") ?? [];
    if (Number(major) >= 2) return { status: "ok", message: `Deno ${version} at ${deno}; ${need}` };
    return trouble(`${deno} is not Deno 2`, 'Upgrade it, or set "denoPath" in the config.');
  } catch (error) {
    const where = config.denoPath === undefined ? "" : ` at ${config.denoPath}`;
    return trouble(`Deno was not found${where}`, toFault(error, "RUNTIME_MISSING").hint);
  }
}

function examineEditor({ projectRoot, editor }: HostStatus, config: Config, tools: number): Finding {
  const { state, kind, detail } = editor;
  if (config.editor.kind === "none") return { status: "skip", message: 'The config says "none"' };
  if (state === "ready")
    return { status: "ok", message: `Connected by ${kind}, with ${count(tools, "tool")}` };
  if (state === "offline" && !expectsEditor(projectRoot, config))
    return { status: "skip", message: "This is not a Unity project" };
  const isPassing = state === "reloading" || state === "busy" || state === "connecting";
  return { status: isPassing ? "warn" : "fail", message: `The editor's state is "${state}"`, fix: detail };
}
