/**
 * Each measure, written once for every subject. `sample(rig)` gives one value or several, and each of
 * `figures` reduces them all to a number. The first `warmUps` samples are dropped.
 * With a `rest`, each round starts by taking every subject through `rest.before`, and then waits `rest.ms` once.
 */
import { setTimeout as delay } from "node:timers/promises";
import { memoryOfTree } from "./processes.ts";
import { POLL_MS } from "./rig.ts";

/** Lets what the last sample set off, such as the start of a spare process, come to its end. */
const PAUSE_MS = 200;
const IDLE_MS = 1000;
/** Just past the minute after which toolbay lets its spare process go. */
const REST_MS = 65_000;
const BURST = { saves: 10, gapMs: 30 };
const RUN = { ms: 200, mostCalls: 50_000 };
const IN_FLIGHT = 64;
const FIVE_MB = { text: "0123456789", times: 500_000 };

function quantile(values, share) {
  const sorted = values.toSorted((a, b) => a - b);
  const rank = (sorted.length - 1) * share;
  const [below, above] = [sorted[Math.floor(rank)], sorted[Math.ceil(rank)]];
  return below + (above - below) * (rank % 1);
}

const median = (values) => quantile(values, 0.5);
const p95 = (values) => quantile(values, 0.95);
const medianOf = (pick) => (values) => median(values.map(pick));

async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** The time of each of a run of calls, which `callers` make side by side. */
async function run(work, callers = 1) {
  const end = performance.now() + RUN.ms;
  const times = [];
  async function caller() {
    do times.push(await timed(work));
    while (performance.now() < end && times.length < RUN.mostCalls);
  }
  await Promise.all(Array.from({ length: callers }, caller));
  return times;
}

/** On a server that stays up from sample to sample, and whose tool has been called. */
function running(sample) {
  return async (rig) => {
    if (!rig.isRunning) await rig.start().then(() => rig.call());
    return await sample(rig);
  };
}

/** On a server that this sample starts. */
function restarting(sample) {
  return (rig) => sample(rig).finally(() => rig.stop());
}

function after(pauseMs, work) {
  return delay(pauseMs).then(() => timed(work));
}

async function save(rig) {
  const write = await timed(() => rig.write());
  return { write, answer: write + (await timed(() => rig.callNewVersion())) };
}

export const SAVE = {
  id: "save",
  method:
    `From just before the write until a call returns the new value, with a pause of ${PAUSE_MS} ms before each turn. ` +
    `A stale answer is an error, but for a subject that reloads in the background, which is asked again after ${POLL_MS} ms.`,
  samples: 30,
  warmUps: 1,
  figures: {
    "Save to new answer, ms": medianOf(({ answer }) => answer),
    "Save to new answer p95, ms": (saves) => p95(saves.map(({ answer }) => answer)),
    "Of which the write itself, ms": medianOf(({ write }) => write),
  },
  sample: running((rig) => delay(PAUSE_MS).then(() => save(rig))),
};

export const SAVE_BURST = {
  id: "burst",
  method: `${BURST.saves} saves, each ${BURST.gapMs} ms after the last, or once that has had its answer if later.`,
  samples: 5,
  figures: { "Saves 30 ms apart, ms": median, "Saves 30 ms apart p95, ms": p95 },
  sample: running(async (rig) => {
    await delay(PAUSE_MS);
    const times = [];
    while (times.length < BURST.saves) {
      const [{ answer }] = await Promise.all([save(rig), delay(BURST.gapMs)]);
      times.push(answer);
    }
    return times;
  }),
};

export const SAVE_SHARED = {
  id: "shared",
  method: "From just before the write until one plugin answers anew, and until a list has all of them anew.",
  samples: 10,
  figures: {
    "Save to first new answer, ms": medianOf(({ answer }) => answer),
    "Save to whole new list, ms": medianOf(({ list }) => list),
  },
  sample: running(async (rig) => {
    await delay(PAUSE_MS);
    const { answer } = await save(rig);
    return { answer, list: answer + (await timed(() => rig.listNewVersion())) };
  }),
};

export const START = {
  id: "start",
  method: "From the spawn until a list has every tool, in a project that has been served before.",
  samples: 10,
  warmUps: 1,
  figures: { "Warm start to first list, ms": median },
  sample: restarting((rig) => timed(() => rig.start())),
};

export const FIRST_START = {
  id: "first-start",
  method: "From the spawn until a list has every tool, in a new project with a new home folder.",
  samples: 5,
  figures: { "First start, no cache, ms": median },
  sample: restarting(async (rig) => {
    await rig.remove();
    await rig.create();
    return await after(PAUSE_MS, () => rig.start());
  }),
};

export const FIRST_CALL = {
  id: "first-call",
  method: `The first call to a server, ${PAUSE_MS} ms after its first list.`,
  samples: 5,
  figures: { "First call, ms": median },
  sample: restarting(async (rig) => {
    await rig.start();
    return await after(PAUSE_MS, () => rig.call());
  }),
};

function repeated(id, figure, what, work) {
  const method = `${what} one at a time, for ${RUN.ms} ms a sample.`;
  const sample = running((rig) => run(() => work(rig)));
  return { id, method, samples: 8, warmUps: 2, figures: { [figure]: median }, sample };
}

const bigText = { text: FIVE_MB.text.repeat(FIVE_MB.times), times: 0 };
/** V8 takes some 7,000 calls to finish optimising, so a slower subject would be measured before it had. */
export const CALL = { ...repeated("call", "Call p50, ms", "Calls", (rig) => rig.call()), warmUps: 6 };
/** A briefer `CALL`, so that every feature can be timed through every interface. */
export const ROUND_TRIP = {
  ...repeated("trip", "Round trip p50, ms", "After a third of the warm-up that calls get, requests", (rig) =>
    rig.call(),
  ),
  needsNoCache: true,
};
export const LIST = repeated("list", "List p50, ms", "Lists", (rig) => rig.list());
export const BIG_ARGUMENTS = repeated("arguments", "5 MB arguments, ms", "Calls", (rig) => rig.call(bigText));
export const BIG_RESULT = repeated("result", "5 MB result, ms", "Calls", (rig) => rig.call(FIVE_MB));

export const RATE = {
  id: "rate",
  method: `${IN_FLIGHT} callers of one tool, for ${RUN.ms} ms a sample and then until all have their answers.`,
  samples: 8,
  warmUps: 2,
  figures: { [`Calls a second, ${IN_FLIGHT} in flight`]: median },
  sample: running(async (rig) => {
    const start = performance.now();
    const { length } = await run(() => rig.call(), IN_FLIGHT);
    return (length * 1000) / (performance.now() - start);
  }),
};

export const MEMORY = {
  id: "memory",
  method:
    `The whole process tree, ${IDLE_MS} ms after a warm start's list and as long after one call. ` +
    "RSS counts shared pages in each process; PSS divides them among all that map them, also outside the tree.",
  samples: 1,
  figures: {
    "Idle RSS after the list, MiB": medianOf(({ listed }) => listed.rss),
    "RSS 1 s after a call, MiB": medianOf(({ called }) => called.rss),
    "Idle PSS after the list, MiB": medianOf(({ listed }) => listed.pss),
    "PSS 1 s after a call, MiB": medianOf(({ called }) => called.pss),
  },
  sample: restarting(async (rig) => {
    const weigh = () => delay(IDLE_MS).then(() => memoryOfTree(rig.pid));
    return { listed: await rig.start().then(weigh), called: await rig.call().then(weigh) };
  }),
};

export const AT_REST = {
  id: "rest",
  method:
    `After a warm start, a list and one call, all subjects wait together, for ${REST_MS / 1000} s from the last one's call. ` +
    "Then each in turn has its whole process tree weighed, and one save timed to its new answer.",
  samples: 1,
  figures: {
    "RSS at rest after a call, MiB": medianOf(({ rss }) => rss),
    "First save after a rest, ms": medianOf(({ answer }) => answer),
  },
  rest: { ms: REST_MS, before: (rig) => rig.start().then(() => rig.call()) },
  sample: restarting(async (rig) => ({ ...memoryOfTree(rig.pid), ...(await save(rig)) })),
};
