//! The line with which a coding agent's settings start us.
//!
//! The settings are shared, so one line has to serve in `sh` and in PowerShell 5.1, and for a colleague who lacks
//! the program. Git is the one program that all of them have. A host takes some exit codes as a refusal, so no
//! crash may pass its own on.

use serde_json::json;

use crate::front::host::Host;

/// Git prefers a `git-scars` on `PATH` to an alias of that name, and this alias does nothing.
const IF_INSTALLED: &str = "git -c 'alias.scars=!: git-scars is not installed' scars hook agent";

/// Cursor pipes its payload into a line's start on Windows, and appends a here-document elsewhere. So its line is a
/// single command, and the rest is left to git's shell, which is slower.
const FOR_CURSOR: &str = "git -c 'alias.scars-hook=!unset GIT_DIR; \
    if command -v git-scars >/dev/null; then git-scars hook agent cursor; fi; exit 0' scars-hook";

/// The hosts whose lines were for `sh` alone in an earlier release.
const ONCE_FOR_SH: [Host; 5] = [Host::Claude, Host::Codex, Host::Cursor, Host::Gemini, Host::Windsurf];

pub fn line(host: Host, options: &[&str]) -> String {
    let call = [&[IF_INSTALLED, &host.name()], options].concat().join(" ");
    match host {
        Host::Cursor => FOR_CURSOR.to_owned(),
        // It has no other way to refuse than exit code 2, which PowerShell would turn into 1. In `sh` this is `exit`.
        Host::Windsurf => format!("{call}; exit $LASTEXITCODE"),
        _ => format!("{call}; exit 0"),
    }
}

/// On Windows, Codex falls back from PowerShell to cmd.exe, which knows neither single quotes nor `;`.
pub fn for_codex_on_windows() -> String {
    format!("{} {}", IF_INSTALLED.replace('\'', "\""), Host::Codex.name())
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
