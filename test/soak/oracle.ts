/** Holds what a client is told against the model. */
import assert from "node:assert/strict";
import { textOf } from "../support/toolbay.ts";
import { ABSENT, toolsOf } from "./model.ts";

export const ROUTES = {
  direct: (name, args) => ({ name, arguments: args }),
  fixed: (name, args) => ({ name: "toolbay_call", arguments: { name, arguments: args } }),
  plugin: (name, args) => ({ name: "relay", arguments: { name, args } }),
};

export const versionOf = (answer) => Number.parseInt(answer, 10);

/** Gives the answer, or undefined if the call failed in a way that the model allows. */
export async function checkCall(model, client, slot, tool, route = ROUTES.direct, ms = 0) {
  const [result, statesOf] = await model.during(() => client.callTool(route(`${slot.name}_${tool}`, { ms })));
  const states = statesOf(slot);
  const text = textOf(result);
  const expect = (promise, fits) =>
    assert.ok(
      states.some(fits),
      `${promise}: ${slot.name}_${tool} gave ${text}\nThe model: ${JSON.stringify(states)}`,
    );
  const isHidden = ({ hidesSecond }) => hidesSecond && tool === "second";

  const tellsOfConfig = /The config is invalid/.test(text);
  expect("Last good config", ({ isConfigBroken }) => isConfigBroken === tellsOfConfig);
  if (text.startsWith("NOT_FOUND")) {
    expect("Fresh", (state) => state.answers.includes(ABSENT) || isHidden(state));
    return ABSENT;
  }
  if (result.isError)
    return expect("Contained", ({ mayCrash }) => mayCrash && text.startsWith("PLUGIN_CRASHED"));
  const answer = result.content[0].text;
  const saysStale = /this result is stale.*\n\w+: plugins\/[\w-]+\.ts:\d+/.test(text);
  expect("Off means off", (state) => !isHidden(state));
  expect(
    "Fresh, or last good and saying so",
    ({ answers, isStale }) => answers.includes(answer) && isStale === saysStale,
  );
  return answer;
}

/** Gives the names in the list. */
export async function checkList(model, client) {
  const [{ tools }, statesOf] = await model.during(() => client.listTools());
  for (const slot of model.slots) {
    const states = statesOf(slot);
    // A rename is two plugins, which need not change together.
    if (states[0].renames !== states.at(-1).renames) continue;
    const listed = tools
      .filter(({ name }) => name.startsWith(`${slot.name}_`))
      .map(({ name, description }) => `${name} ${description}`);
    const listingOf = (answer, hidesSecond) =>
      (answer === ABSENT ? [] : toolsOf(versionOf(answer)))
        .filter((tool) => !(hidesSecond && tool === "second"))
        .map((tool) => `${slot.name}_${tool} ${versionOf(answer)}`);
    const allowed = states
      .flatMap(({ answers }) => answers)
      .flatMap((answer) => states.map(({ hidesSecond }) => `${listingOf(answer, hidesSecond)}`));
    assert.ok(
      allowed.includes(`${listed}`),
      `Fresh and atomic: listed [${listed}]\nThe model: ${JSON.stringify(states)}`,
    );
  }
  return tools.map(({ name }) => name);
}

/** Applies the registry's events to a set of names. */
export function replay(names, events) {
  for (const { type, toolName, toolNames = [toolName] } of events) {
    for (const name of toolNames) assert.equal(names.has(name), type !== "Added", `${type} ${name}`);
    if (type === "Added") names.add(toolName);
    if (type === "Removed") names.delete(toolName);
  }
}
