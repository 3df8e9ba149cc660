/**
 * What is measured on whom, and the targets. A section is one table, with a column for each subject. In each of
 * its `trials`, all subjects and workloads take turns at each measure, for at most `budgetMs` each.
 */
import * as measures from "./measures.ts";
import { fastMcp, mcpUse, nodeIn } from "./peers.ts";
import { HAS_PROC } from "./processes.ts";
import {
  DENO_STDIO,
  HTTP,
  INTERFACES,
  inOneFile,
  SDK_HTTP,
  SDK_STDIO,
  STDIO,
  toolbayOn,
  watchedSdkOn,
} from "./subjects.ts";
import * as workloads from "./workloads.ts";

const { AT_REST, CALL, FIRST_CALL, FIRST_START, LIST, MEMORY, RATE, SAVE, START } = measures;
const { TEN, FIVE_HUNDRED, FIVE_THOUSAND, ON_DENO } = workloads;
const SIZES = [TEN, FIVE_HUNDRED];
const CORE = [SAVE, START, FIRST_START, CALL, RATE, ...(HAS_PROC ? [MEMORY] : [])];
/** "No slower" allows this much for noise. */
const SAME = 1.1;
/** The ratio is printed, and held to nothing. */
const NO_BOUND = {};

/**
 * Bounds a figure's ratio to another, which differs from it by what `against` names.
 * `figure` is the place among the measure's figures.
 */
function target(subject, workload, measure, against, bound, figure = 0) {
  const own = { subject, workload, measure, figure };
  return { own, base: { ...own, ...against }, ...bound };
}

export const DEFAULT_SECTIONS = [
  {
    id: "stdio",
    title: "On stdio, beside a plain SDK server",
    subjects: [STDIO, SDK_STDIO],
    trials: [[SIZES, CORE]],
    budgetMs: 7000,
    targets: SIZES.flatMap((size) => [
      target(STDIO, size, SAVE, { subject: SDK_STDIO, measure: START }, { atMost: 0.04 }),
      target(STDIO, size, START, { subject: SDK_STDIO }, { atMost: 0.65 }),
      target(STDIO, size, CALL, { subject: SDK_STDIO }, { atMost: 2.5 }),
      target(STDIO, size, RATE, { subject: SDK_STDIO }, { atLeast: 0.5 }),
    ]),
  },
  {
    id: "http",
    title: "On HTTP, beside a plain SDK server",
    subjects: [HTTP, SDK_HTTP],
    trials: [[SIZES, [CALL, RATE]]],
    budgetMs: 7000,
    targets: [
      ...SIZES.map((size) => target(HTTP, size, CALL, { subject: SDK_HTTP }, { atMost: 1.5 })),
      target(HTTP, FIVE_HUNDRED, CALL, { workload: TEN }, { atMost: SAME }),
    ],
  },
  {
    id: "deno",
    title: "Deno plugins and the Deno host",
    subjects: [STDIO, DENO_STDIO],
    trials: [[[TEN, ON_DENO, workloads.RESTRICTED], [SAVE]]],
    budgetMs: 5000,
    targets: [
      target(STDIO, ON_DENO, SAVE, { workload: TEN }, { atMost: 1.5 }),
      target(DENO_STDIO, TEN, SAVE, { subject: STDIO }, { atMost: 1.5 }),
    ],
  },
];

/**
 * Each peer stands against toolbay on its own transport. The plain SDK server under `node --watch` also reloads,
 * and starts faster than the others, so the warm start is held to that too.
 */
export function peerSection(folder) {
  const { stdio, http } = toolbayOn(nodeIn(folder));
  const python = fastMcp(folder);
  const watched = watchedSdkOn(nodeIn(folder));
  const layouts = mcpUse(folder);
  const [peerManyFiles, peerOneFile] = layouts;
  const oneFile = inOneFile(http);
  const reloadTargets = (ours, subject, size) => [
    target(ours, size, SAVE, { subject }, { atMost: 0.5 }),
    target(ours, size, START, { subject }, { atMost: 0.5 }),
  ];
  return {
    id: "peers",
    title: "Beside hot-reloading peers",
    subjects: [stdio, python, watched, http, oneFile, ...layouts],
    trials: [[SIZES, [...CORE, ...(HAS_PROC ? [AT_REST] : [])]]],
    budgetMs: 6000,
    targets: SIZES.flatMap((size) => [
      ...[stdio, http].map((ours) => target(ours, size, SAVE, { figure: 0 }, { atMost: 2 }, 1)),
      ...reloadTargets(stdio, python, size),
      target(stdio, size, START, { subject: watched }, { atMost: 0.5 }),
      ...reloadTargets(oneFile, peerOneFile, size),
      target(oneFile, size, FIRST_START, { subject: peerOneFile }, { atMost: 0.5 }),
      target(http, size, FIRST_START, { subject: peerManyFiles }, { atMost: 0.5 }),
      target(http, size, FIRST_START, { subject: peerOneFile }, NO_BOUND),
      ...layouts.flatMap((subject) => [
        ...reloadTargets(http, subject, size),
        target(http, size, RATE, { subject }, { atLeast: 2 }),
        target(http, size, MEMORY, { subject }, { below: 1 }),
        target(http, size, MEMORY, { subject }, NO_BOUND, 1),
        target(http, size, AT_REST, { subject }, { below: 1 }),
      ]),
    ]),
  };
}

/** Each has to build all 5,000 first, so these few stand for both transports, generations and runtimes. */
const AT_SCALE = INTERFACES.filter(({ name }) => ["stdio", "HTTP 2026", "CLI", "Deno stdio"].includes(name));

const CALLED_FEATURES = [
  workloads.RESOURCE,
  workloads.PROMPT,
  workloads.BY_NAME,
  workloads.NESTED_CALL,
  workloads.STATE,
  workloads.EVALUATE,
  workloads.SOCKET_EDITOR,
  workloads.PIPELINE_EDITOR,
  workloads.MCP_EDITOR,
];

export const FEATURE_SECTIONS = [
  {
    id: "features",
    title: "Features, through each interface",
    subjects: INTERFACES,
    trials: [
      [[TEN], [SAVE, measures.SAVE_BURST, FIRST_CALL, CALL, measures.BIG_ARGUMENTS, measures.BIG_RESULT]],
      [[workloads.FIFTY_FILES], [SAVE]],
      [[workloads.LARGE_PACKAGE], [SAVE, FIRST_CALL]],
      [[workloads.PRELOADED_PACKAGE], [SAVE]],
      [[workloads.ZOD], [SAVE, CALL]],
      [[workloads.SHARED_HELPER], [measures.SAVE_SHARED]],
      [[workloads.WITH_SETUP], [SAVE]],
      ...CALLED_FEATURES.map((workload) => [[workload], [measures.ROUND_TRIP]]),
      [[workloads.LARGE_EDITOR], [START, LIST, CALL]],
    ],
    budgetMs: 600,
    targets: [],
  },
  {
    id: "scale",
    title: "5,000 plugins against 10",
    subjects: AT_SCALE,
    trials: [
      [
        [TEN, FIVE_THOUSAND],
        [START, SAVE, CALL, LIST],
      ],
    ],
    budgetMs: 6000,
    targets: AT_SCALE.flatMap((subject) => {
      const against = (bound) => (measure) =>
        target(subject, FIVE_THOUSAND, measure, { workload: TEN }, bound);
      const linear = { atMost: FIVE_THOUSAND.count / TEN.count };
      return [
        ...[SAVE, CALL].map(
          against(subject.isOneShot ? { ...linear, as: "a whole start" } : { atMost: SAME }),
        ),
        ...[START, LIST].map(against(linear)),
      ];
    }),
  },
];
