//! Each host's replies.

use git_scars::retrieve::Moment;
use git_scars::text::escape_json;
use serde_json::json;

use super::{Event, Host, Reply};

/// Advice never carries a decision: an `allow` would skip the user's own permission prompt.
pub fn reply(event: &Event, text: &str, deny: bool) -> Reply {
    let answer = match event.host {
        Host::Windsurf => return Reply { stderr: format!("{text}\n"), blocks: deny, ..Reply::default() },
        Host::VsCode if matches!(event.moment, Some(Moment::Finish)) => {
            json!({ "hookSpecificOutput": { "hookEventName": event.name, "decision": "block", "reason": text } })
        }
        _ if matches!(event.moment, Some(Moment::Finish)) => json!({ "decision": "block", "reason": text }),
        Host::Cursor if deny => json!({
            "permission": "deny",
            "agent_message": text,
            "user_message": "git scars stopped this edit once",
        }),
        Host::Cursor => json!({ "additional_context": text }),
        Host::Gemini if deny => json!({ "decision": "deny", "reason": text }),
        Host::Copilot if deny => json!({ "permissionDecision": "deny", "permissionDecisionReason": text }),
        Host::Copilot => json!({ "additionalContext": text }),
        _ if deny => json!({ "hookSpecificOutput": {
            "hookEventName": event.name,
            "permissionDecision": "deny",
            "permissionDecisionReason": text,
        } }),
        _ => json!({ "hookSpecificOutput": { "hookEventName": event.name, "additionalContext": text } }),
    };
    Reply { stdout: format!("{}\n", escape_json(&answer.to_string())), ..Reply::default() }
}
