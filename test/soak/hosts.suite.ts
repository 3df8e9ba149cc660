/** Hosts that share a project, and hosts whose surroundings fail. */
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, rmSync, watch } from "node:fs";
import process from "node:process";
import { test } from "node:test";
import { setTimeout as delay } from "node:timers/promises";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { INITIALIZE, rawStdio, request } from "../mcp/support.ts";
import { answering, makeProject, plugin, tool } from "../support/project.ts";
import { commandLine, connect, start, textOf } from "../support/toolbay.ts";
import { descendants, eventually, gone, Recorder } from "../support/wait.ts";
import { isEsbuild, keepRunning, LINUX, processesIn, SEED, saveByRename, seeded, size } from "./support.ts";

/** A folder of plugins whose names and answers show their version. All versions have one length. */
function versioned(project, random, count) {
  const versions = new Map();
  let clock = 1000;
  const save = (id) => {
    versions.set(id, ++clock);
    const text = plugin(`${tool(id, `() => ${clock}`)}\n${tool(`${id}_${clock}`, "() => 0")}`);
    if (random.oneIn(2)) saveByRename(project, `plugins/${id}.ts`, text);
    else project.write(`plugins/${id}.ts`, text);
    return id;
  };
  const ids = Array.from({ length: count }, (_, index) => save(`p${index}`));
  return {
    versions,
    save,
    saveOne: () => save(random.pick(ids)),
    names: () => [...versions].flatMap(([id, version]) => [id, `${id}_${version}`]),
  };
}

test(`five hosts on one project each follow every save (seed ${SEED})`, async (t) => {
  const project = makeProject(t);
  const random = seeded("five hosts");
  const { versions, saveOne, names } = versioned(project, random, 4);
  const hosts = await Promise.all(Array.from({ length: 5 }, () => connect(project)));
  const rounds = size({ short: 12, full: 100 });
  for (let round = 1; round <= rounds; round++) {
    const id = saveOne();
    // One starts from the cache while the others are writing it.
    if (round % 4 === 0) {
      await hosts.shift().client.close();
      hosts.push(await connect(project));
    }
    await Promise.all(
      hosts.map(async (host) => {
        if (random.oneIn(2)) assert.deepEqual(await host.names(), names());
        assert.equal(await host.ok(id), `${versions.get(id)}`);
      }),
    );
  }
  await Promise.all(hosts.map(({ client }) => client.close()));
  assert.deepEqual(readdirSync(project.path(".toolbay/cache")), [...versions.keys()]);
  for (const { log } of hosts) assert.doesNotMatch(log.items.join("\n"), /error|warn/);
  t.diagnostic(`${rounds} saves, ${rounds / 4} hosts replaced`);
});

test(
  `a killed host leaves no process, and no cache that misleads the next (seed ${SEED})`,
  LINUX,
  async (t) => {
    const project = makeProject(t, {
      "plugins/wild.ts": plugin(`import { spawn } from "node:child_process";
      export default definePlugin({ setup() { spawn("sleep", ["3600"]); } });
      ${tool("spin", "() => { for (;;); }")}`),
    });
    const random = seeded("kills");
    const { versions, save, saveOne, names } = versioned(project, random, 8);
    const ids = [...versions.keys()];
    const cache = project.path(".toolbay/cache");
    mkdirSync(cache, { recursive: true });
    const isCached = (id) =>
      readdirSync(cache).includes(id) &&
      project.read(`.toolbay/cache/${id}`).includes(`${id}_${versions.get(id)}`);

    const call = (host, name) => host.send(request(`${name} ${versions.get(name)}`, "tools/call", { name }));
    const work = async (host) => {
      call(host, "spin");
      for (let saves = random.below(8); saves >= 0; saves--) {
        call(host, saveOne());
        await delay(random.below(150));
      }
    };
    const workOnceUp = (host) => host.ask(INITIALIZE).then(() => work(host));
    const rebuildAll = (host) => {
      for (const id of ids) call(host, save(id));
    };
    // The cache is written only once builds have paused, which saves at this pace seldom allow.
    const moments = {
      "at the start": work,
      "at work": workOnceUp,
      async "in the cache's write"(host) {
        await workOnceUp(host);
        const writes = new Recorder();
        const watcher = watch(cache, writes.add);
        rebuildAll(host);
        await writes.until(() => ids.some(isCached)).finally(() => watcher.close());
        // Held there, since the write takes less time than the look at its processes that comes before the kill.
        host.child.kill("SIGSTOP");
      },
      async "after the cache's write"(host) {
        await workOnceUp(host);
        rebuildAll(host);
        await eventually(() => ids.every(isCached));
      },
    };

    const kills = size({ short: 8, full: 40 });
    const deck = random.deal(Object.keys(moments));
    const left = Object.fromEntries(Object.keys(moments).map((moment) => [moment, []]));
    let processes = 0;
    for (let kill = 0; kill < kills; kill++) {
      const moment = deck.next().value;
      const inherited = new Map(ids.filter(isCached).map((id) => [id, versions.get(id)]));
      const host = rawStdio(project);
      await moments[moment](host);
      const tree = descendants(host.child.pid);
      host.child.kill("SIGKILL");
      await gone(host.child.pid, ...tree);
      await eventually(() => processesIn(project.root).length === 0);
      processes += tree.length;
      const written = ids.filter((id) => isCached(id) && inherited.get(id) !== versions.get(id));
      left[moment].push(written.length);

      // An entry of the killed host goes out of date, and the next has to see that.
      const id = save(random.pick(written.length > 0 ? written : ids));
      const next = await connect(project);
      assert.deepEqual(await next.names(), [...names(), "spin"]);
      assert.equal(await next.ok(id), `${versions.get(id)}`);
      await next.client.close();
    }
    assert.ok(Object.values(left).flat().some(Boolean), "No killed host left a cache entry");
    t.diagnostic(`${kills} kills, which took ${processes} other processes with them`);
    for (const [moment, counts] of Object.entries(left))
      t.diagnostic(`Killed ${moment}, hosts left ${counts.join(", ")} of ${ids.length} entries`);
  },
);

test(`a killed esbuild service costs no call (seed ${SEED})`, LINUX, async (t) => {
  const bay = await start(t, { "plugins/a.ts": answering("a", 0), "plugins/b.ts": answering("b", 0) });
  const random = seeded("esbuild");
  const load = keepRunning([() => bay.ok("b")], 10);
  t.after(load.stop);
  const kills = size({ short: 10, full: 100 });
  for (let n = 1; n <= kills; n++) {
    const service = await eventually(() => descendants(bay.pid).find(isEsbuild));
    // Before the build, or in the middle of it.
    const killing = delay(random.below(8)).then(() => process.kill(service, "SIGKILL"));
    await delay(random.below(4));
    for (const [id, value] of [
      ["a", n],
      ["b", n],
    ])
      bay.write(`plugins/${id}.ts`, answering(id, value));
    assert.equal(await bay.ok("a"), `${n}`);
    await killing;
    await gone(service);
    bay.write("plugins/a.ts", answering("a", -n));
    assert.equal(await bay.ok("a"), `${-n}`);
  }
  await load.stop();
  assert.equal(descendants(bay.pid).filter(isEsbuild).length, 1);
  t.diagnostic(`${kills} kills`);
});

test(
  "a full disk costs the cache and spilled results, says so, and is forgotten once there is room",
  LINUX,
  async (t) => {
    const huge = tool("huge", '() => "x".repeat(2 ** 23)');
    const project = makeProject(t, { "plugins/a.ts": answering("a", 0), "plugins/huge.ts": plugin(huge) });
    const disk = project.path(".toolbay");
    mkdirSync(disk);
    // Only processes in the new namespace see the mount, and it goes with them.
    const script = 'mount -t tmpfs -o size=10m full "$0" && { cat /dev/zero > "$0/ballast"; exec "$@"; }';
    const onFullDisk = ["--user", "--map-root-user", "--mount", "sh", "-c", script, disk];
    const trial = spawnSync("unshare", [...onFullDisk, "true"], { encoding: "utf8" });
    if (trial.status !== 0)
      return t.skip(`no mount namespace may be made here: ${trial.error ?? trial.stderr}`);

    const { command, args } = commandLine("serve", "--project", project.root);
    const env = { ...project.env, TMPDIR: disk };
    const transport = new StdioClientTransport({
      command: "unshare",
      args: [...onFullDisk, command, ...args],
      env,
      stderr: "ignore",
    });
    const client = new Client({ name: "soak", version: "1" });
    project.defer(() => client.close());
    await client.connect(transport);
    const call = async (name) => textOf(await client.callTool({ name }));
    const seen = `/proc/${transport.pid}/root${disk}`;
    const files = () =>
      readdirSync(seen, { recursive: true, withFileTypes: true }).flatMap((entry) =>
        entry.isFile() ? [entry.name] : [],
      );

    for (let n = 1; n <= size({ short: 5, full: 50 }); n++) {
      project.write("plugins/a.ts", answering("a", n));
      assert.equal(await call("a"), `${n}`);
    }
    assert.match(await call("huge"), /^x{4000}\nhuge ran, .*could not be saved: ENOSPC/);
    await eventually(() => `${files()}` === "ballast");

    rmSync(`${seen}/ballast`);
    project.write("plugins/a.ts", answering("a", "room"));
    assert.equal(await call("a"), "room");
    assert.match(await call("huge"), /all of it is in/);
    await eventually(() => files().includes("a"));
    assert.equal(readFileSync(`${seen}/.gitignore`, "utf8"), "*\n");
  },
);
