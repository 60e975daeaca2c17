//! Each host's replies.

use git_scars::retrieve::Moment;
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
    Reply { stdout: format!("{}\n", in_ascii(&answer.to_string())), ..Reply::default() }
}

/// PowerShell may pass a reply on in the console's code page, which only ASCII survives.
fn in_ascii(json: &str) -> String {
    let escaped = |unit: u16| match u8::try_from(unit) {
        Ok(byte @ b' '..=b'~') => char::from(byte).to_string(),
        _ => format!("\\u{unit:04x}"),
    };
    json.encode_utf16().map(escaped).collect()
}
