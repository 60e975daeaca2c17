// Written by `git scars init --agent opencode`. It passes opencode's events to git-scars, and does
// nothing where that is not installed.
import { spawnSync } from "node:child_process";
import type { Plugin } from "@opencode-ai/plugin";

const TIMEOUT_MS = 10_000;

interface Answer {
  reason?: string;
  hookSpecificOutput?: { additionalContext?: string; permissionDecisionReason?: string };
}

export const GitScars: Plugin = async ({ client, directory }) => {
  // What was said before a tool ran reaches the model with that tool's result.
  const heldBack = new Map<string, string>();
  const subagents = new Set<string>();
  // The sessions whose latest reply has called a tool, and so is not their last.
  const busy = new Set<string>();

  function ask(event: string, session: string, fields: object = {}): Answer {
    const input = JSON.stringify({ hook_event_name: event, session_id: session, cwd: directory, ...fields });
    const done = spawnSync("git-scars", ["hook", "agent", "opencode"], {
      input,
      encoding: "utf8",
      timeout: TIMEOUT_MS,
    });
    return done.status === 0 && done.stdout ? (JSON.parse(done.stdout) as Answer) : {};
  }

  return {
    "chat.message": async ({ sessionID }, { message, parts }) => {
      const prompt = parts.map((part) => (part.type === "text" && !part.synthetic ? part.text : "")).join("\n");
      const text = ask("UserPromptSubmit", sessionID, { prompt }).hookSpecificOutput?.additionalContext;
      const last = parts.at(-1);
      if (text && last) {
        parts.push({ type: "text", id: `${last.id}s`, sessionID, messageID: message.id, text, synthetic: true });
      }
    },
    "chat.params": async ({ sessionID }) => {
      busy.delete(sessionID);
      ask("PostToolBatch", sessionID);
    },
    "tool.execute.before": async ({ tool, sessionID, callID }, { args }) => {
      busy.add(sessionID);
      const said = ask("PreToolUse", sessionID, { tool_name: tool, tool_input: args }).hookSpecificOutput;
      if (said?.permissionDecisionReason) throw new Error(said.permissionDecisionReason);
      if (said?.additionalContext) heldBack.set(callID, said.additionalContext);
    },
    "tool.execute.after": async ({ tool, sessionID, callID, args }, result) => {
      const tool_response = { output: result.output, exit: result.metadata?.exit };
      const after =
        tool === "bash" ? ask("PostToolUse", sessionID, { tool_name: tool, tool_input: args, tool_response }) : {};
      for (const text of [heldBack.get(callID), after.hookSpecificOutput?.additionalContext]) {
        if (text) result.output += `\n\n${text}`;
      }
      heldBack.delete(callID);
    },
    event: async ({ event }) => {
      if (event.type === "session.created" && event.properties.info.parentID) {
        subagents.add(event.properties.info.id);
      } else if (event.type === "session.compacted") {
        ask("SessionStart", event.properties.sessionID, { source: "compact" });
      } else if (event.type === "message.part.updated") {
        const { part } = event.properties;
        if (part.type !== "step-finish" || busy.has(part.sessionID) || subagents.has(part.sessionID)) return;
        const text = ask("Stop", part.sessionID).reason;
        if (text) {
          const parts = [{ type: "text" as const, text, synthetic: true }];
          await client.session.prompt({ path: { id: part.sessionID }, body: { noReply: true, parts } });
        }
      }
    },
  };
};
