import type { Command } from "commander";

export function declareAuthoring(
  _command: (usage: string, description: string, example: string) => Command,
): void {}
