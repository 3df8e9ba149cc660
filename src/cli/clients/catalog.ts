/** The MCP clients that `init` knows, and how each registers a server for one project. */

export interface Client {
  title: string;
  /** Relative to the project. */
  file: string;
  /** The key in that file under which servers stand. */
  table: string;
  /** Whether an entry says `"type": "stdio"`. */
  isTyped: boolean;
  /** What the client replaces with the project's folder, if it has such a thing. */
  projectVariable?: string;
  /** Where the server is told of the project, if that variable may come out as "." in another folder. */
  projectEnv?: string;
  /** What the user has to do before the client will start the server. */
  nextStep: string;
}

/** No underscore: that confuses Gemini CLI's policy rules. */
export const SERVER_NAME = "toolbay";

// biome-ignore-start lint/suspicious/noTemplateCurlyInString: the clients expand these
export const CLIENTS = {
  claude: {
    title: "Claude Code",
    file: ".mcp.json",
    table: "mcpServers",
    isTyped: true,
    projectVariable: "${CLAUDE_PROJECT_DIR:-.}",
    projectEnv: "CLAUDE_PROJECT_DIR",
    nextStep: "Start it in this folder and approve the server.",
  },
  cursor: {
    title: "Cursor",
    file: ".cursor/mcp.json",
    table: "mcpServers",
    isTyped: true,
    projectVariable: "${workspaceFolder}",
    nextStep: "Open this folder and enable the server in the MCP settings.",
  },
  vscode: {
    title: "VS Code",
    file: ".vscode/mcp.json",
    table: "servers",
    isTyped: true,
    projectVariable: "${workspaceFolder}",
    nextStep: "Open this folder and trust the server when asked.",
  },
  codex: {
    title: "Codex",
    file: ".codex/config.toml",
    table: "mcp_servers",
    isTyped: false,
    nextStep: "Start it in this folder and trust the project.",
  },
  gemini: {
    title: "Gemini CLI",
    file: ".gemini/settings.json",
    table: "mcpServers",
    isTyped: false,
    nextStep: "Start it in this folder and trust the folder.",
  },
} satisfies Record<string, Client>;
// biome-ignore-end lint/suspicious/noTemplateCurlyInString: see above

export type ClientName = keyof typeof CLIENTS;

export const CLIENT_NAMES = Object.keys(CLIENTS) as ClientName[];
