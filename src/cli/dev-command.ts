import type { Command } from "commander";

export function declareDev(
  _command: (usage: string, description: string, example: string) => Command,
): void {}
