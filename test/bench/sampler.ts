/** Takes a section's samples. A cell is one measure of one subject with one workload. */
import { setTimeout as delay } from "node:timers/promises";
import { Rig } from "./rig.ts";

/** However slow a subject is. */
const FEWEST_SAMPLES = 3;
const SAMPLE_LIMIT_MS = 180_000;

/** The section's cells, trial by trial. */
export function plan({ subjects, trials }, isWanted) {
  return trials.map(([workloads, measures]) => {
    const rigs = workloads.flatMap((workload) => subjects.map((subject) => new Rig(subject, workload)));
    return measures
      .flatMap((measure) =>
        rigs.map((rig) => ({ rig, subject: rig.subject, workload: rig.workload, measure })),
      )
      .filter((cell) => !cell.subject.skips?.(cell.measure, cell.workload) && isWanted(cell));
  });
}

/** Gives each cell its `samples`, or an `error`. A count of `samples` overrules each measure's own and the budget. */
export async function runTrial(cells, { samples, budgetMs }) {
  const rigs = new Set(cells.map(({ rig }) => rig));
  const needsCache = cells.some(({ measure }) => !measure.needsNoCache);
  // One at a time, each subject fills its caches.
  for (const rig of rigs) {
    const error = await failureOf(async () => {
      await rig.create();
      if (needsCache) await rig.start();
    });
    await rig.stop();
    for (const cell of cells) if (cell.rig === rig) Object.assign(cell, { samples: [], spentMs: 0, error });
  }
  for (const measure of new Set(cells.map(({ measure }) => measure))) {
    const own = cells.filter((cell) => cell.measure === measure);
    console.error(`  ${measure.id}: ${[...new Set(own.map(({ workload }) => workload.label))].join(", ")}`);
    const wantsMore = ({ samples: { length }, spentMs }) =>
      length < (samples ?? measure.samples) && (samples || length < FEWEST_SAMPLES || spentMs < budgetMs);
    await takeTurns(own, measure, wantsMore);
    await Promise.all(own.map(({ rig }) => rig.stop()));
  }
  for (const rig of rigs) await rig.remove();
}

/** Turns spread the machine's drift over all subjects. They run to and fro, so that none is always first. */
async function takeTurns(cells, { sample, warmUps = 0, rest }, wantsMore) {
  for (let round = -warmUps; ; round++) {
    const due = cells.filter((cell) => !cell.error && wantsMore(cell));
    if (due.length === 0) return;
    if (rest) {
      for (const cell of due) await attempt(cell, () => rest.before(cell.rig));
      await delay(rest.ms);
    }
    for (const cell of round % 2 ? due.reverse() : due) {
      // One run fills every cache that outlives a process.
      if (cell.error || (cell.subject.isOneShot && round < -1)) continue;
      await attempt(cell, async () => {
        const start = performance.now();
        const value = await sample(cell.rig);
        if (round < 0) return;
        cell.samples.push(value);
        cell.spentMs += performance.now() - start;
      });
    }
  }
}

async function attempt(cell, work) {
  cell.error = await failureOf(work);
  if (cell.error) await cell.rig.stop();
}

async function failureOf(work) {
  const limit = delay(SAMPLE_LIMIT_MS, new Error(`Not done after ${SAMPLE_LIMIT_MS} ms`), { ref: false });
  return await Promise.race([work().catch((error) => error), limit]);
}
