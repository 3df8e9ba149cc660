/** Stand-ins for a Unity Editor, on real sockets. They follow the protocols as known, and have no scene. */
export { BridgeSimulator, type BridgeSimulatorOptions } from "./bridge.ts";
export type { CSharpOptions, CSharpRun } from "./csharp.ts";
export { type DropPoint, EditorSimulator, type SimulatedTool, type SimulatorOptions } from "./editor.ts";
export { PipelineSimulator, type PipelineSimulatorOptions } from "./pipeline.ts";
