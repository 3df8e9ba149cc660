import type { Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { isRecord } from "../../api/schema.ts";
import { lineReader } from "./bridge-reader.ts";
import { type EditorSimulator, fromJson, toJson } from "./editor.ts";

const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;
const BUILT_IN = /^(set_client_info|get_available_tools)$/i;
const APPROVAL_POLL_MS = 20;

/** Unity's own figures are the defaults. */
export interface BridgeTimings {
  /** A line that comes this soon after connecting is discarded. 100. */
  greetingMs: number;
  /** Between `command_in_progress` notices. 1500. */
  heartbeatMs: number;
  /** Version 2.1 drops a client that is silent this long. 10000. */
  idleMs: number;
}

export interface Gate extends Pick<EditorSimulator, "violations" | "dropAt"> {
  isLegacy: boolean;
  approval: "allowed" | "pending" | "denied";
}

export type BridgeRequest = { type: string; params?: Record<string, unknown>; requestId?: string };

/** One client's connection to the bridge: its opening, framing, heartbeats and pings. */
export class BridgeConnection {
  readonly #socket: Socket;
  readonly #gate: Gate;
  readonly #answer: (request: BridgeRequest) => Promise<object>;
  #isGreeted = false;
  #inFlight = 0;
  #idle?: NodeJS.Timeout;

  constructor(
    socket: Socket,
    gate: Gate,
    timings: Partial<BridgeTimings>,
    greeting: () => object,
    answer: (request: BridgeRequest) => Promise<object>,
  ) {
    this.#socket = socket;
    this.#gate = gate;
    this.#answer = answer;
    socket.on(
      "data",
      lineReader((line) => void this.#receive(line)),
    );
    void this.#open(timings, greeting);
  }

  async #open(timings: Partial<BridgeTimings>, greeting: () => object): Promise<void> {
    const { greetingMs = 100, heartbeatMs = 1500, idleMs = 10_000 } = timings;
    const { isLegacy } = this.#gate;
    await sleep(greetingMs);
    if (isLegacy && !(await this.#awaitApproval())) return;
    if (this.#socket.destroyed) return;

    this.#send({ type: "handshake", protocol: "unity-mcp", version: "2.0", ...greeting() });
    this.#isGreeted = true;
    if (isLegacy) this.#idle = setTimeout(() => this.#socket.destroy(), idleMs);
    const heartbeat = setInterval(() => {
      if (isLegacy && this.#inFlight === 0) return;
      this.#send({ type: "command_in_progress", message: "Command execution in progress" });
    }, heartbeatMs);
    this.#socket.on("close", () => {
      clearInterval(heartbeat);
      clearTimeout(this.#idle);
    });
  }

  async #awaitApproval(): Promise<boolean> {
    while (this.#gate.approval === "pending" && !this.#socket.destroyed) {
      this.#send({ type: "approval_pending", message: "Connection approval pending user decision" });
      await sleep(APPROVAL_POLL_MS);
    }
    if (this.#gate.approval !== "denied") return true;
    this.#send({ type: "approval_denied", reason: "Connection denied by user" });
    this.#socket.end();
    return false;
  }

  async #receive(line: string): Promise<void> {
    const { violations, dropAt } = this.#gate;
    if (!this.#isGreeted) return void violations.push("A line came before the handshake, and was discarded");
    this.#idle?.refresh();
    const request = parseRequest(line);
    if (typeof request === "string") {
      violations.push(request);
      return this.#send({ status: "error", error: request });
    }

    const { type, requestId } = request;
    if (type.toLowerCase() === "ping")
      return this.#send({ status: "success", result: { message: "pong" }, requestId });
    if (!UUID.test(`${requestId}`)) violations.push(`The request id ${requestId} is not a UUID`);
    if (this.#inFlight++ > 0) violations.push(`${type} came while another request was in flight`);
    const reply = { ...(await this.#answer(request)), requestId };
    this.#inFlight--;
    if (!BUILT_IN.test(type) && dropAt("mid-reply")) this.#socket.end(toJson(reply).slice(0, 20));
    else this.#send(reply);
  }

  #send(message: object): void {
    if (this.#socket.writable) this.#socket.write(`${toJson(message)}\n`);
  }
}

/** The request, or Unity's words for what is wrong with it. */
function parseRequest(line: string): BridgeRequest | string {
  try {
    const request = line.trim() ? fromJson(line) : null;
    if (!isRecord(request)) return "Command deserialized to null";
    return request.type ? (request as BridgeRequest) : "Command type cannot be empty";
  } catch {
    return "Invalid JSON format";
  }
}
