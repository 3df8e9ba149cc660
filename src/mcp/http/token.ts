import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { chmod, link, readFile, rm } from "node:fs/promises";
import process from "node:process";
import { messageOf, ToolbayError } from "../../api/fault.ts";
import { statePath, writeStateFile } from "../../config/state-dir.ts";

interface Token {
  value: string;
  /** The variable or file that holds it. */
  source: string;
}

export function newSecret(): string {
  return randomBytes(32).toString("base64url");
}

/** `TOOLBAY_TOKEN`, or else the project's own, which is made on first use. */
export async function loadToken(projectRoot: string): Promise<Token> {
  const given = process.env.TOOLBAY_TOKEN?.trim();
  if (given) return { value: given, source: "TOOLBAY_TOKEN" };
  const file = statePath(projectRoot, "token");
  try {
    if (!existsSync(file)) await createToken(projectRoot, file);
    await chmod(file, 0o600);
    const value = (await readFile(file, "utf8")).trim();
    if (!/^[!-~]+$/.test(value)) throw new Error("it does not hold one word of ASCII");
    return { value, source: file };
  } catch (error) {
    throw new ToolbayError({
      code: "USAGE",
      message: `Cannot keep a token in ${file}: ${messageOf(error)}`,
      hint: "Delete that file if it is damaged, or set TOOLBAY_TOKEN.",
    });
  }
}

/** A link, unlike a rename, fails if the name is taken: of two hosts that start at once, the first wins. */
async function createToken(projectRoot: string, file: string): Promise<void> {
  const draft = `token-${randomBytes(8).toString("hex")}`;
  writeStateFile(projectRoot, draft, newSecret());
  try {
    await link(statePath(projectRoot, draft), file);
  } catch (error) {
    if (!existsSync(file)) throw error;
  } finally {
    await rm(statePath(projectRoot, draft));
  }
}
