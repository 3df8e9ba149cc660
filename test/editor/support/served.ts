import { fileURLToPath } from "node:url";
import { makeProject } from "../../support/project.ts";
import { connect } from "../../support/toolbay.ts";
import { echo, FLAVOURS } from "./rig.ts";

export const EXAMPLES = fileURLToPath(new URL("../../../plugins", import.meta.url));

/** A project that `toolbay serve` and a simulated Unity can both be started for. */
export function servedProject(t, files = {}) {
  const project = makeProject(t, files);
  return {
    ...project,
    serve: () => connect(project),
    simulate(flavour, options = {}) {
      const place = { projectPath: project.root, statusDir: project.env.UNITY_MCP_STATUS_DIR };
      const simulator = FLAVOURS[flavour]({ ...place, tools: [echo], ...options });
      project.defer(() => simulator.quit());
      return simulator.start();
    },
  };
}
