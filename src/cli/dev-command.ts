import { type Command, InvalidArgumentError } from "commander";

export function parsePort(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65535) return Number(text);
  throw new InvalidArgumentError("A port is a number from 0 to 65535.");
}

export function declareDev(command: (usage: string, description: string, example: string) => Command): void {
  command(
    "dev [json]",
    "Watch the plugins, with a live page and MCP over HTTP.",
    `dev --call greet '{"name":"Ada"}'`,
  )
    .option("--call <tool>", "call this tool with [json], now and after each save")
    .option("--http <port>", "the port; by default 8665, or a free one if that is taken", parsePort)
    .option("--inspect <plugin>", "open this plugin's process to a debugger")
    .option("--inspect-port <port>", "the debugger's port; 0 takes a free one", parsePort, 9229)
    .action(async (json, options) => (await import("../dev/dev.ts")).dev(json, options));
}
