import { Buffer } from "node:buffer";
import { type IncomingMessage, request } from "node:http";
import { text as readAll } from "node:stream/consumers";
import { endRefused, type LinkEvents, type Obstacle, type Sending, Unavailable } from "../adapter.ts";
import { parseExactRecord } from "../exact-json.ts";
import { RELOADING, refused } from "../obstacles.ts";
import { type Descriptor, readDescriptor } from "./descriptor.ts";

/** With no connection to close, only the descriptor shows that a reload has begun. */
const WATCH_MS = 250;
/** Anything shorter is no secret, and hiding it would mangle ordinary words. */
const SHORTEST_SECRET = 8;

/** After a rotation, the descriptor may hold the old token for 15 s. */
const TOKEN_REJECTED: Obstacle = {
  state: "busy",
  fault: {
    code: "EDITOR_REFUSED",
    message: "Unity's Pipeline server does not accept the token in its own descriptor",
    hint: "Call again in 15 s. If that fails too, restart the Pipeline server in Unity.",
  },
};

export interface HttpReply {
  status: number;
  /** Missing if it is empty, or not a JSON object. */
  body?: Record<string, unknown>;
}

/** Requests to one Pipeline server. The token goes in here and never comes out. */
export class PipelineClient {
  readonly #projectPath: string;
  readonly #events: LinkEvents;
  readonly #tokens = new Map<string, RegExp>();
  #descriptor: Descriptor;

  constructor(projectPath: string, descriptor: Descriptor, events: LinkEvents) {
    this.#projectPath = projectPath;
    this.#descriptor = descriptor;
    this.#events = events;
    const watch = setInterval(() => this.#reread(), WATCH_MS).unref();
    events.signal.addEventListener("abort", () => clearInterval(watch));
  }

  get(path: string): Promise<HttpReply> {
    return this.#exchange(path, this.#events.signal);
  }

  post(path: string, body: string, { signal, onSent }: Sending): Promise<HttpReply> {
    return this.#exchange(path, signal, { body, onSent });
  }

  conceal(text: string): string {
    return [...this.#tokens.values()].reduce((rest, token) => rest.replace(token, "[token]"), text);
  }

  async #exchange(
    path: string,
    signal: AbortSignal,
    command?: { body: string; onSent(): void },
  ): Promise<HttpReply> {
    signal.throwIfAborted();
    if (!this.#reread()) throw new Unavailable(RELOADING);
    const { port, token } = this.#descriptor;
    const headers = {
      authorization: `Bearer ${token}`,
      ...(command && {
        "content-type": "application/json",
        "content-length": Buffer.byteLength(command.body),
      }),
    };
    try {
      command?.onSent();
      const response = await new Promise<IncomingMessage>((resolve, reject) => {
        // A new connection each time: on a kept one that had died, we could not tell whether a command left.
        const method = command ? "POST" : "GET";
        request({ host: "127.0.0.1", port, path, method, headers, signal, agent: false }, resolve)
          .on("error", reject)
          .end(command?.body);
      });
      return this.#check(response.statusCode ?? 0, await readAll(response));
    } catch (error) {
      if (error instanceof Unavailable || signal.aborted) throw error;
      this.#events.onLost();
      const wasUnheard = command && (error as NodeJS.ErrnoException).code === "ECONNREFUSED";
      throw wasUnheard ? new Unavailable(RELOADING) : new Error("the connection dropped");
    }
  }

  /** Whether the server is still there. Asked before every request: its port may be another Editor's by now. */
  #reread(): boolean {
    const read = readDescriptor(this.#projectPath);
    const now = read === "partial" ? this.#descriptor : read;
    const { pid, port } = this.#descriptor;
    if (now === "gone" || now.pid !== pid || now.port !== port || this.#events.signal.aborted) {
      this.#events.onLost();
      return false;
    }
    if (now.token.length >= SHORTEST_SECRET && !this.#tokens.has(now.token))
      this.#tokens.set(now.token, patternOf(now.token));
    this.#descriptor = now;
    return true;
  }

  #check(status: number, text: string): HttpReply {
    const body = parseExactRecord(this.conceal(text));
    if (status === 401) throw new Unavailable(TOKEN_REJECTED);
    if (status !== 403) return { status, body };
    const refusal = refused(`${body?.errorDetails ?? "Forbidden"}`, "Check the project's Pipeline settings.");
    return endRefused(this.#events, refusal);
  }
}

/** Matches a token also where JSON has escaped its punctuation. */
function patternOf(token: string): RegExp {
  const pattern = token.replace(/\W/g, (unit) => {
    const hex = unit.charCodeAt(0).toString(16).padStart(4, "0");
    return `(?:\\\\*\\u${hex}|\\\\+u(?:${hex}|${hex.toUpperCase()}))`;
  });
  return new RegExp(pattern, "g");
}
