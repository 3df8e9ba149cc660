/** Who gets in. A tool runs with the user's rights, and any web page can aim a request at localhost. */
import { Buffer } from "node:buffer";
import { timingSafeEqual } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { isIP } from "node:net";
import { hostname as machineName } from "node:os";
import { HttpError } from "./responses.ts";

export function isLoopback(name: string): boolean {
  return ["localhost", "::1", "[::1]"].includes(name) || (isIP(name) === 4 && name.startsWith("127."));
}

function split(authority: string): { name: string; port: string } {
  const [, name = "", port = ""] =
    /^(\[[\da-f:.]+\]|[\w.-]+)(?::(\d+))?$/.exec(authority.toLowerCase()) ?? [];
  return { name, port };
}

/** Refuses a name that a stranger's DNS could point at this machine, and any page but this server's own. */
export function checkAddress({ headers: { host = "", origin } }: IncomingMessage, bind: string): void {
  const target = split(host);
  if (!isLoopback(target.name) && (isLoopback(bind) || !isOwnName(target.name, bind))) {
    throw new HttpError(403, `The Host "${host}" is not this server's. Use the URL that it printed.`);
  }
  if (origin === undefined) return;
  const page = split(origin.replace(/^https?:\/\//, ""));
  const isSameName = page.name === target.name || (isLoopback(page.name) && isLoopback(target.name));
  if (!isSameName || page.port !== target.port)
    throw new HttpError(403, `Pages from "${origin}" may not call this server`);
}

function isOwnName(name: string, bind: string): boolean {
  const machine = machineName().toLowerCase();
  return (
    isIP(name) !== 0 ||
    name.startsWith("[") ||
    [bind.toLowerCase(), machine, `${machine}.local`].includes(name)
  );
}

export function bearerOf({ headers }: IncomingMessage): string | undefined {
  return /^bearer +(.+)$/i.exec(headers.authorization ?? "")?.[1];
}

export function isSecret(offered: string | null | undefined, secret: string): boolean {
  const [one, other] = [Buffer.from(offered ?? ""), Buffer.from(secret)];
  return one.length === other.length && timingSafeEqual(one, other);
}
