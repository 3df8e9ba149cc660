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
} from "./subjects.ts";
import * as workloads from "./workloads.ts";

const { CALL, FIRST_CALL, FIRST_START, LIST, MEMORY, RATE, SAVE, START } = measures;
const { TEN, FIVE_HUNDRED, FIVE_THOUSAND, ON_DENO } = workloads;
const SIZES = [TEN, FIVE_HUNDRED];
const CORE = [SAVE, START, FIRST_START, CALL, RATE, ...(HAS_PROC ? [MEMORY] : [])];
/** "No slower" allows this much for noise. */
const SAME = 1.1;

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

/** Each peer stands against toolbay on its own transport, so the fastest of them is always among the targets. */
export function peerSection(folder) {
  const { stdio, http } = toolbayOn(nodeIn(folder));
  const python = fastMcp(folder);
  const layouts = mcpUse(folder);
  const oneFile = inOneFile(http);
  const reloadTargets = (ours, subject, size) => [
    target(ours, size, SAVE, { subject }, { atMost: 0.5 }),
    target(ours, size, START, { subject }, { atMost: 0.5 }),
  ];
  return {
    id: "peers",
    title: "Beside hot-reloading peers",
    subjects: [stdio, python, http, oneFile, ...layouts],
    trials: [[SIZES, CORE]],
    budgetMs: 6000,
    targets: SIZES.flatMap((size) => [
      ...[stdio, http].map((ours) => target(ours, size, SAVE, { figure: 0 }, { atMost: 2 }, 1)),
      ...reloadTargets(stdio, python, size),
      ...reloadTargets(oneFile, layouts[1], size),
      target(oneFile, size, FIRST_START, { subject: layouts[1] }, { atMost: 0.5 }),
      ...layouts.flatMap((subject) => [
        ...reloadTargets(http, subject, size),
        target(http, size, FIRST_START, { subject }, { atMost: 0.5 }),
        target(http, size, RATE, { subject }, { atLeast: 2 }),
        ...[0, 1].map((figure) => target(http, size, MEMORY, { subject }, { atMost: 1 }, figure)),
      ]),
    ]),
  };
}

/** Each has to build all 5,000 first, so these few stand for both transports, generations and runtimes. */
const AT_SCALE = INTERFACES.filter(({ name }) => ["stdio", "HTTP 2026", "CLI", "Deno stdio"].includes(name));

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
      [[workloads.SOCKET_EDITOR], [CALL]],
      [[workloads.PIPELINE_EDITOR], [CALL]],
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
      const against = (atMost) => (measure) =>
        target(subject, FIVE_THOUSAND, measure, { workload: TEN }, { atMost });
      const linear = against(FIVE_THOUSAND.count / TEN.count);
      // Each figure of the CLI is a whole start.
      return [
        ...[SAVE, CALL].map(subject.name === "CLI" ? linear : against(SAME)),
        ...[START, LIST].map(linear),
      ];
    }),
  },
];
