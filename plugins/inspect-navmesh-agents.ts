// A class: one instance serves until this file is saved again, so it can remember the last call.
import { csharp, mcpTool, type ToolArgs, type ToolContext } from "toolbay";
import * as v from "valibot";
import { activeScene } from "./_scene.ts";

type Agent = { gameObject: string; speed: number; radius: number };

const input = v.object({
  maxSpeed: v.optional(v.pipe(v.number(), v.minValue(0), v.description("The highest speed that passes.")), 6),
  maxRadius: v.optional(
    v.pipe(v.number(), v.minValue(0), v.description("The largest radius that passes.")),
    0.5,
  ),
});

@mcpTool({
  name: "inspect_navmesh_agents",
  description:
    "Checks the speed and radius of every NavMeshAgent in Unity's active scene, inactive ones included, " +
    "and tells whether the findings have changed since the last call.",
  groups: ["unity"],
  annotations: { readOnlyHint: true },
  input,
})
export class InspectNavMeshAgents {
  #lastFindings?: string;

  async execute({ maxSpeed, maxRadius }: ToolArgs<typeof input>, ctx: ToolContext): Promise<object> {
    const agents = await ctx.editor.evaluate<Agent[]>(csharp`
      ${activeScene}
      return scene.GetRootGameObjects()
        .SelectMany(root => root.GetComponentsInChildren<UnityEngine.AI.NavMeshAgent>(true))
        .Select(agent => new { gameObject = pathOf(agent.transform), agent.speed, agent.radius });
    `);

    const violations = agents
      .map(({ gameObject, speed, radius }) => ({
        gameObject,
        issues: [...excess("speed", speed, maxSpeed), ...excess("radius", radius, maxRadius)],
      }))
      .filter(({ issues }) => issues.length > 0);

    const report = { totalAgents: agents.length, violationCount: violations.length, violations };
    const findings = JSON.stringify(report);
    const changedSinceLastCall = (this.#lastFindings ?? findings) !== findings;
    this.#lastFindings = findings;
    return { ...report, changedSinceLastCall };
  }
}

function excess(property: string, value: number, limit: number): string[] {
  // Unity holds floats. As one, 0.3 is a little over 0.3, so the limit is rounded the same way.
  return Math.fround(value) > Math.fround(limit) ? [`${property} ${value} is over ${limit}`] : [];
}
