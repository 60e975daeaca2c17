//! The line with which a coding agent's settings start us.
//!
//! The settings are shared, so one line has to serve in `sh` and in PowerShell 5.1, and for a colleague who lacks
//! the program. Cursor pipes its payload into the line's start on Windows, and appends a here-document elsewhere,
//! so it also has to be a single command.

use serde_json::json;

use crate::front::host::Host;

/// Git prefers a `git-scars` on `PATH` to an alias of that name, and this alias does nothing.
const IF_INSTALLED: &str = "git -c 'alias.scars=!: git-scars is not installed' scars hook agent";

/// The hosts whose lines were for `sh` alone in an earlier release.
const ONCE_FOR_SH: [Host; 5] = [Host::Claude, Host::Codex, Host::Cursor, Host::Gemini, Host::Windsurf];

pub fn line(host: Host, options: &[&str]) -> String {
    let ending = match host {
        // To them any failure is a refusal, even a crash.
        Host::Gemini | Host::Copilot => "; exit 0",
        // It refuses by exit code 2, which PowerShell would turn into 1. In `sh` this is a plain `exit`.
        Host::Windsurf => "; exit $LASTEXITCODE",
        _ => "",
    };
    // Codex falls back on cmd.exe, which knows no single quotes.
    let start = IF_INSTALLED.replace('\'', if host == Host::Codex { "\"" } else { "'" });
    [&[start.as_str(), &host.name()], options].concat().join(" ") + ending
}

/// The text of a settings file, with today's lines in the place of earlier ones that nobody has edited.
pub fn renewed(settings: &str) -> String {
    ONCE_FOR_SH.iter().fold(settings.to_owned(), |text, &host| {
        let ending = if host == Host::Windsurf { "" } else { " || exit 0" };
        let earlier = format!(
            "command -v git-scars >/dev/null || exit 0; git-scars hook agent {}{ending}",
            host.name()
        );
        text.replace(&json!(earlier).to_string(), &json!(line(host, &[])).to_string())
    })
}
