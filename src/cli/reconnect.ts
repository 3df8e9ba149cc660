import { findProjectRoot } from "../config/paths.ts";
import { requestReconnect } from "../editor/reconnect.ts";
import { EXIT, print } from "./output.ts";

export function reconnect(options: { project?: string }): number {
  requestReconnect(findProjectRoot(options.project));
  print("This project's running hosts will try the editor again.");
  return EXIT.ok;
}
