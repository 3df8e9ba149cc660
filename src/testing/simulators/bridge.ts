import { createHash } from "node:crypto";
import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { createServer, type Server, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { messageOf } from "../../api/fault.ts";
import { isRecord } from "../../api/schema.ts";
import { BridgeConnection, type BridgeRequest, type BridgeTimings, type Gate } from "./bridge-connection.ts";
import { runCommandTool } from "./csharp.ts";
import { EditorSimulator, type SimulatorOptions } from "./editor.ts";

const REVOKED =
  "Connection revoked. Go to Unity Editor > Project Settings > AI > Unity MCP to change approval.";

export interface BridgeSimulatorOptions extends SimulatorOptions, Partial<BridgeTimings> {
  /** Where it writes its discovery file. Give the host the same folder as `UNITY_MCP_STATUS_DIR`. */
  statusDir: string;
  /** The dialect. 2.1 asks for approval before the handshake, and drops idle clients. The default is 2.12. */
  version?: "2.1" | "2.12";
}

/** The IPC socket of `com.unity.ai.assistant`. */
export class BridgeSimulator extends EditorSimulator implements Gate {
  /** The user's decision on this client. */
  approval: Gate["approval"] = "allowed";
  /** Tools that the user has switched off: they are not listed, yet Unity would run them. */
  disabled: string[] = [];
  readonly isLegacy: boolean;

  readonly #options: BridgeSimulatorOptions;
  readonly #hash: string;
  #replies = new Map<string, Promise<object>>();

  constructor(options: BridgeSimulatorOptions) {
    super([runCommandTool(options), ...(options.tools ?? [])]);
    this.#options = options;
    this.isLegacy = options.version === "2.1";
    const assets = `${options.projectPath.replaceAll("\\", "/")}/Assets`;
    this.#hash = createHash("sha1").update(assets).digest("hex").slice(0, 8);
  }

  get socketPath(): string {
    const name = `unity-mcp-${this.#id}`;
    return process.platform === "win32" ? `\\\\.\\pipe\\${name}` : join(tmpdir(), name);
  }

  get #id(): string {
    return this.isLegacy ? this.#hash : `${this.#hash}-${this.pid}`;
  }

  protected async listen(): Promise<Server> {
    // What Unity remembers of request ids does not outlast a reload.
    this.#replies = new Map();
    const server = createServer((socket) => {
      const greeting = (): object => {
        const { hash, tools } = this.#listing();
        return this.isLegacy ? {} : { toolsHash: hash, tools };
      };
      new BridgeConnection(socket, this, this.#options, greeting, (request) => this.#answer(request, socket));
    });
    await once(server.listen(this.socketPath), "listening");

    const { projectPath, statusDir } = this.#options;
    const assets = join(projectPath, "Assets");
    mkdirSync(assets, { recursive: true });
    const fields = {
      connection_type: "named_pipe",
      connection_path: this.socketPath,
      project_path: this.isLegacy ? assets : projectPath,
      protocol_version: "2.0",
    };
    const now = new Date().toISOString().replace("Z", "0000Z");
    const pid = this.isLegacy ? {} : { editor_pid: this.pid };
    this.publish(join(statusDir, `bridge-${this.#id}.json`), { ...fields, created_date: now, ...pid });
    if (this.isLegacy) {
      const status = { ...fields, status: "ready", last_heartbeat: now };
      this.publish(join(statusDir, `bridge-status-${this.#hash}.json`), status);
    }
    return server;
  }

  #listing(): { hash: string; tools: object[] } {
    const tools = this.tools
      .filter(({ name }) => !this.disabled.includes(name))
      .sort((a, b) => (a.name < b.name ? -1 : 1))
      .map(({ name, description = null, inputSchema = null, outputSchema = null }) => {
        return { name, title: null, description, inputSchema, outputSchema, annotations: null };
      });
    const hashed = tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema }));
    return { hash: createHash("sha256").update(JSON.stringify(hashed)).digest("base64"), tools };
  }

  /** A repeated id gets the first answer, whatever it asks. */
  #answer(request: BridgeRequest, socket: Socket): Promise<object> {
    const earlier = this.#replies.get(`${request.requestId}`);
    if (earlier) this.violations.push(`The request id ${request.requestId} was used again`);
    const reply = earlier ?? this.mainThread.then(() => this.#run(request, socket));
    if (request.requestId) this.#replies.set(request.requestId, reply);
    return reply;
  }

  async #run({ type, params = {} }: BridgeRequest, socket: Socket): Promise<object> {
    const success = (result: unknown): object => ({ status: "success", result });
    if (type.toLowerCase() === "set_client_info") return success({ message: "Client info received" });
    if (type.toLowerCase() === "get_available_tools") {
      const listing = this.#listing();
      return success(params.hash === listing.hash ? { unchanged: true, hash: listing.hash } : listing);
    }
    if (this.approval === "denied") return { status: "error", error: REVOKED, isError: true };
    if (this.disabled.includes(type)) this.violations.push(`${type} was called, though it is not listed`);
    const tool = this.tools.find(({ name }) => name === type);
    try {
      if (!tool)
        throw new Error(`Tool '${type}' not found. Available tools: ${this.tools.map(({ name }) => name)}`);
      const result = (await this.execute(tool, params, socket)) ?? {
        success: true,
        message: "Operation completed.",
      };
      if (!tool.outputSchema || !isRecord(result)) return success(result);
      const { success: isSuccess, message, data } = result;
      return success({ ...result, structuredContent: { success: isSuccess, message, data } });
    } catch (error) {
      return { status: "error", error: messageOf(error), command: type };
    }
  }
}
