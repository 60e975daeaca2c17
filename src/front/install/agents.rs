//! What each coding agent, and each CI system, needs in the working tree.

use git_scars::Repo;
use git_scars::clone::{EditMode, FileEdit};
use serde_json::{Value, json};

use super::{Mode, edit, section, settings};

const RULE: &str = include_str!("templates/rule.md");
const WORKFLOW: &str = include_str!("templates/github.yml");

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum AgentTool {
    Claude,
    Codex,
    Cursor,
    Gemini,
    Windsurf,
    Zed,
    Antigravity,
    Copilot,
}

enum Piece {
    /// Entries to merge into a JSON file.
    Json(Value),
    CodexServer,
    /// The rule, as a section of a file that is the user's.
    Section,
    /// A file that is ours alone.
    Whole(String),
}

impl AgentTool {
    /// What the user still has to do.
    pub fn reminder(self) -> Option<&'static str> {
        match self {
            Self::Claude => Some("Claude Code asks you to approve the MCP server when it next starts."),
            Self::Codex => Some("Codex skips new hooks until you trust them in /hooks."),
            Self::Windsurf => Some(
                "Windsurf keeps MCP servers in your home directory: add one that runs `git-scars -C PROJECT mcp`.",
            ),
            _ => None,
        }
    }

    fn pieces(self) -> Vec<(&'static str, Piece)> {
        // These settings are shared, and a colleague may not have the program.
        let name = clap::ValueEnum::to_possible_value(&self).unwrap_or_default();
        let command = format!("git-scars hook agent {}", name.get_name());
        let command = format!("{}{command}", settings::IF_INSTALLED);
        let server = json!({ "scars": { "command": "git-scars", "args": ["mcp"] } });
        let servers = || Piece::Json(json!({ "mcpServers": server }));
        // An empty matcher is left out, and then matches everything.
        let events = |events: &[(&str, &str)], entry: Value| {
            let group = |matcher: &str| {
                let mut group = if matcher.is_empty() { json!({}) } else { json!({ "matcher": matcher }) };
                entry.as_object().into_iter().flatten().for_each(|(key, value)| group[key] = value.clone());
                json!([group])
            };
            Value::Object(
                events.iter().map(|(event, matcher)| ((*event).to_owned(), group(matcher))).collect(),
            )
        };
        let nested = |timeout: u32| json!({ "hooks": [{ "type": "command", "command": command, "timeout": timeout }] });
        let own_rule = |front: &str| Piece::Whole(format!("---\n{front}\n---\n\n{RULE}"));
        match self {
            Self::Claude => {
                let before = ("PreToolUse", "Read|Edit|MultiEdit|Write|NotebookEdit|Bash|PowerShell");
                let hooks = events(
                    &[
                        before,
                        ("PostToolUseFailure", "Bash|PowerShell"),
                        ("UserPromptSubmit", ""),
                        ("SessionStart", ""),
                    ],
                    nested(10),
                );
                vec![
                    (".mcp.json", servers()),
                    (".claude/settings.json", Piece::Json(json!({ "hooks": hooks }))),
                    ("CLAUDE.md", Piece::Section),
                ]
            }
            Self::Codex => {
                let hooks = events(
                    &[
                        ("PreToolUse", "Bash|apply_patch"),
                        ("PostToolUse", "Bash"),
                        ("UserPromptSubmit", ""),
                        ("SessionStart", ""),
                    ],
                    nested(10),
                );
                vec![
                    (".codex/config.toml", Piece::CodexServer),
                    (".codex/hooks.json", Piece::Json(json!({ "hooks": hooks }))),
                    ("AGENTS.md", Piece::Section),
                ]
            }
            Self::Cursor => {
                let hooks = events(
                    &[("preToolUse", "Write"), ("postToolUse", "Read|Write|Shell"), ("preCompact", "")],
                    json!({ "command": command, "timeout": 10 }),
                );
                let rule = own_rule("description: What this repository has learned\nalwaysApply: true");
                vec![
                    (".cursor/mcp.json", servers()),
                    (".cursor/hooks.json", Piece::Json(json!({ "version": 1, "hooks": hooks }))),
                    (".cursor/rules/git-scars.mdc", rule),
                ]
            }
            Self::Gemini => {
                let after = ("AfterTool", "read_file|write_file|replace|run_shell_command");
                let hooks = events(
                    &[
                        ("BeforeTool", "write_file|replace"),
                        after,
                        ("BeforeAgent", ""),
                        ("SessionStart", ""),
                        ("PreCompress", ""),
                    ],
                    nested(10_000),
                );
                vec![
                    (".gemini/settings.json", Piece::Json(json!({ "mcpServers": server, "hooks": hooks }))),
                    ("GEMINI.md", Piece::Section),
                ]
            }
            Self::Windsurf => {
                let hooks =
                    events(&[("pre_write_code", "")], json!({ "command": command, "show_output": true }));
                vec![
                    (".windsurf/hooks.json", Piece::Json(json!({ "hooks": hooks }))),
                    (".windsurf/rules/git-scars.md", own_rule("trigger: always_on")),
                ]
            }
            Self::Zed => vec![
                (".zed/settings.json", Piece::Json(json!({ "context_servers": server }))),
                ("AGENTS.md", Piece::Section),
            ],
            Self::Antigravity => vec![
                (".agents/mcp_config.json", servers()),
                (".agents/rules/git-scars.md", own_rule("trigger: always_on")),
            ],
            Self::Copilot => {
                let server = json!({ "servers": { "scars": { "type": "stdio", "command": "git-scars", "args": ["mcp"] } } });
                vec![
                    (".vscode/mcp.json", Piece::Json(server)),
                    (".github/copilot-instructions.md", Piece::Section),
                ]
            }
        }
    }
}

/// Whether a file is the workflow of an earlier release, untouched.
fn is_earlier_workflow(text: &str) -> bool {
    const RELEASE_1: &str = "3c2998b15beccfc5c621d1a9b5757bd6a2b0632b0ad74b9519819ed910dba6d2";
    let digest = <sha2::Sha256 as sha2::Digest>::digest(text.replace("\r\n", "\n"));
    digest.iter().map(|byte| format!("{byte:02x}")).collect::<String>() == RELEASE_1
}

/// Sets up, or removes, these agents and perhaps the GitHub workflow.
pub fn install(repo: &Repo, agents: &[AgentTool], github: bool, mode: Mode) -> Vec<FileEdit> {
    let workflow = github.then(|| (".github/workflows/git-scars.yml", Piece::Whole(WORKFLOW.to_owned())));
    let mut seen = std::collections::HashSet::new();
    let pieces =
        agents.iter().flat_map(|agent| agent.pieces()).chain(workflow).filter(|(path, _)| seen.insert(*path));
    let apply = |(path, piece): (&str, Piece)| {
        let purpose = if mode.remove { EditMode::Uninstall } else { EditMode::Install };
        edit(repo, path, purpose, mode.dry_run, &|text| match &piece {
            _ if text.is_none() && mode.remove => Ok(None),
            Piece::Json(ours) => settings::json(text, ours, mode.remove),
            Piece::CodexServer => settings::toml(text, mode.remove),
            Piece::Section => {
                section::set(text.unwrap_or_default(), "GIT-SCARS-RULE", (!mode.remove).then_some(RULE))
            }
            Piece::Whole(ours) if text.is_some_and(is_earlier_workflow) => {
                Ok((!mode.remove).then(|| ours.clone()))
            }
            Piece::Whole(ours) if text.is_some_and(|text| !text.lines().eq(ours.lines())) => {
                Err("it differs from what git scars writes; delete it if you do not need your version".into())
            }
            Piece::Whole(ours) => Ok((!mode.remove).then(|| text.unwrap_or(ours).to_owned())),
        })
    };
    pieces.map(apply).collect()
}
