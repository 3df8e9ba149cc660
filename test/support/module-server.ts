import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { dirname, extname, join } from "node:path";
import { REPO } from "./toolbay.ts";
import { Recorder } from "./wait.ts";

const TYPES = { ".ts": "application/typescript", ".js": "text/javascript", ".tgz": "application/gzip" };

/** An npm registry, a JSR and a host of plain modules, on one loopback port. The project's Deno uses it. */
export async function serveModules(project) {
  const files = new Map();
  const packuments = new Map();
  const requests = new Recorder();
  const server = createServer(async (request, response) => {
    const path = decodeURIComponent(request.url);
    requests.add(path);
    const status = (await modules.intercept(path)) ?? (files.has(path) ? 200 : 404);
    response.writeHead(status, { "content-type": TYPES[extname(path)] ?? "application/json" });
    response.end(status === 200 ? files.get(path) : "");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  project.defer(() => server.close().closeAllConnections());
  const host = `127.0.0.1:${server.address().port}`;
  const url = `http://${host}`;
  Object.assign(project.env, { NPM_CONFIG_REGISTRY: `${url}/npm/`, JSR_URL: `${url}/jsr/` });

  function put(path, contents) {
    files.set(path, asBytes(contents));
    return url + path;
  }

  function publishFolder(fill) {
    const dir = mkdtempSync(join(project.home, "pack-"));
    fill(join(dir, "package"));
    const manifest = JSON.parse(readFileSync(join(dir, "package/package.json"), "utf8"));
    const { name, version } = manifest;
    const bytes = execFileSync("tar", ["-czf", "-", "package"], { cwd: dir, maxBuffer: Infinity });
    const dist = {
      tarball: put(`/npm/${name}/-/${version}.tgz`, bytes),
      integrity: `sha512-${createHash("sha512").update(bytes).digest("base64")}`,
    };
    const versions = { ...packuments.get(name), [version]: { ...manifest, dist } };
    packuments.set(name, versions);
    put(`/npm/${name}`, { name, versions, "dist-tags": { latest: version } });
  }

  const modules = {
    host,
    url,
    /** The path of each request. */
    requests,
    /** Asked before each answer. It may hold the answer back, or give a status to fail with. */
    intercept: (_path) => undefined,
    /** Serves one file, and gives its URL. */
    put,

    npm(manifest, sources) {
      publishFolder((dir) => {
        for (const [file, contents] of Object.entries({ "package.json": manifest, ...sources })) {
          mkdirSync(dirname(join(dir, file)), { recursive: true });
          writeFileSync(join(dir, file), asBytes(contents));
        }
      });
    },

    /** Publishes one of this repository's own dependencies. */
    npmInstalled(name) {
      const source = join(REPO, "node_modules", name);
      publishFolder((dir) => cpSync(source, dir, { recursive: true, dereference: true }));
    },

    jsr(name, version, exports, sources) {
      const manifest = {};
      for (const [file, text] of Object.entries(sources)) {
        put(`/jsr/${name}/${version}/${file}`, text);
        const checksum = `sha256-${createHash("sha256").update(text).digest("hex")}`;
        manifest[`/${file}`] = { size: Buffer.byteLength(text), checksum };
      }
      put(`/jsr/${name}/${version}_meta.json`, { exports, manifest });
      put(`/jsr/${name}/meta.json`, { versions: { [version]: {} } });
    },
  };
  return modules;
}

function asBytes(contents) {
  return typeof contents === "string" || contents instanceof Uint8Array ? contents : JSON.stringify(contents);
}
