/** The URLs of the modules that resolve in any project, by specifier. They are built beside the program. */
export function providedBeside(programUrl: string): { toolbay: string; valibot: string } {
  return {
    toolbay: new URL("api.mjs", programUrl).href,
    valibot: new URL("valibot.mjs", programUrl).href,
  };
}
