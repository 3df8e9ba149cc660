/** The hot-reloading peers: how to install them, and how each is set up. */
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import process from "node:process";
import { recordStart } from "../../src/cli/record-start.ts";
import { overHttp, overStdio } from "./interfaces.ts";
import { ANSWER, DESCRIPTION, declare, toolNames, ZOD_FIELDS } from "./workloads.ts";

const CONDA_PACKAGES = ["nodejs=24", "fastmcp=3.1"];
const NPM_PACKAGES = ["mcp-use@2.5", "zod@4"];
const INSTALL_MS = 600_000;

const programIn = (folder, name) => join(folder, "env", "bin", name);

/** mcp-use needs a newer Node than toolbay does, so all subjects run on this one. */
export const nodeIn = (folder) => programIn(folder, "node");

/** Installs whatever the folder lacks, and gives the versions that it then holds. */
export function installPeers(folder) {
  mkdirSync(folder, { recursive: true });
  const env = { ...process.env, PATH: `${programIn(folder, "")}${delimiter}${process.env.PATH}` };
  const run = (command, ...args) =>
    execFileSync(command, args, { env, encoding: "utf8", timeout: INSTALL_MS }).trim();
  if (!existsSync(programIn(folder, "fastmcp"))) {
    console.error(`Installing ${CONDA_PACKAGES.join(" and ")} from conda-forge in ${folder}`);
    const channel = ["--override-channels", "--channel", "conda-forge"];
    try {
      run(
        "micromamba",
        "create",
        "--yes",
        "--quiet",
        "--prefix",
        join(folder, "env"),
        ...channel,
        ...CONDA_PACKAGES,
      );
    } catch (error) {
      if (error.code !== "ENOENT") throw error;
      throw new Error(
        "--peers takes Node and Python FastMCP from conda-forge with micromamba, which is not on PATH.\n" +
          "Install it as https://mamba.readthedocs.io describes, or leave out --peers.",
      );
    }
  }
  const manifest = join(folder, "node_modules", "mcp-use", "package.json");
  if (!existsSync(manifest)) {
    console.error(`Installing ${NPM_PACKAGES.join(" and ")} from npm in ${folder}`);
    const quietly = [
      "--ignore-scripts",
      "--no-audit",
      "--no-fund",
      "--no-update-notifier",
      "--loglevel=error",
    ];
    run("npm", "install", "--prefix", folder, ...quietly, ...NPM_PACKAGES);
  }
  // As the build does for whoever installs toolbay with this Node.
  recordStart(nodeIn(folder));
  const python = (...args) => run(programIn(folder, "python"), ...args);
  return [
    `Node ${run(nodeIn(folder), "--print", "process.versions.node")} beside the peers`,
    `mcp-use ${JSON.parse(readFileSync(manifest, "utf8")).version}`,
    `FastMCP ${python("-c", "from importlib.metadata import version; print(version('fastmcp'))")}`,
    python("--version"),
  ];
}

/** `mcp-use dev`, spared its inspector and its log of requests. It opens a tunnel only if asked. */
export function mcpUse(folder) {
  const packages = join(folder, "node_modules");
  const register = (name) => `
  server.tool({ name: "${name}", description: "${DESCRIPTION}", inputSchema: z.object(${ZOD_FIELDS}) },
    async ({ text, times }) => ({ content: [{ type: "text", text: ${ANSWER} }] }));`;
  const toolFile = (name, version) => [
    `tools/${name}.ts`,
    `import { z } from "zod";\n${declare(version)}\nexport default (server) => {${register(name)}\n};`,
  ];
  const entry = (head, body) => `import { MCPServer } from "mcp-use";
${head}
const server = new MCPServer({ name: "peer", version: "1.0.0", logging: { enabled: false } });
${body}
export default server;`;
  const common = {
    via: overHttp,
    packages,
    command: [
      nodeIn(folder),
      join(packages, "mcp-use/dist/bin.js"),
      "dev",
      "--host",
      "127.0.0.1",
      "--no-open",
      "--no-inspector",
    ],
    env: { MCP_USE_ANONYMIZED_TELEMETRY: "false" },
    lags: true,
    isPeer: true,
  };
  const manifest = { "package.json": { name: "peer", type: "module" } };
  return [
    {
      ...common,
      name: "mcp-use",
      files({ count }) {
        const names = toolNames(count);
        const imports = names.map((name) => `import ${name} from "./tools/${name}.ts";`);
        return {
          ...manifest,
          ...Object.fromEntries(names.map((name) => toolFile(name, "v"))),
          "index.ts": entry(imports.join("\n"), names.map((name) => `${name}(server);`).join("\n")),
        };
      },
      edit: (_workload, version) => Object.fromEntries([toolFile("tool_0", version)]),
    },
    {
      ...common,
      name: "mcp-use, one file",
      files: () => manifest,
      edit: ({ count }, version) => ({
        "index.ts": entry(
          `import { z } from "zod";\n${declare(version)}`,
          toolNames(count).map(register).join(""),
        ),
      }),
    },
  ];
}

/** FastMCP's `FileSystemProvider` with `reload=True`, which imports every tool again for each request. */
export function fastMcp(folder) {
  const toolFile = (name, version) => [
    `tools/${name}.py`,
    `from typing import Annotated
from fastmcp.tools import tool

@tool(output_schema=None)
async def ${name}(text: Annotated[str, "What to repeat"], times: int = 1):
    """${DESCRIPTION}"""
    return f"${version} {len(text)} {text * times}"
`,
  ];
  return {
    name: "FastMCP",
    via: overStdio,
    isPeer: true,
    packages: join(folder, "node_modules"),
    command: [programIn(folder, "python"), "server.py"],
    env: { FASTMCP_CHECK_FOR_UPDATES: "off", FASTMCP_DOCKET_URL: "memory://", OTEL_SDK_DISABLED: "true" },
    // One sample would be 64 imports of all 500 files, one after another.
    skips: (measure, { count }) => measure.id === "rate" && count >= 500,
    files: ({ count }) => ({
      ...Object.fromEntries(toolNames(count).map((name) => toolFile(name, "v"))),
      "server.py": `from pathlib import Path
from fastmcp import FastMCP
from fastmcp.server.providers import FileSystemProvider

provider = FileSystemProvider(Path(__file__).parent / "tools", reload=True)
FastMCP("peer", providers=[provider]).run(transport="stdio", show_banner=False)
`,
    }),
    edit: (_workload, version) => Object.fromEntries([toolFile("tool_0", version)]),
  };
}
