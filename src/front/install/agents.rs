//! What each coding agent, and each CI system, needs in the working tree.

use std::collections::{BTreeSet, HashSet};

use super::ci::{CiSystem, Workflow};
use super::instructions::{self, RULE_SECTION};
use super::{Mode, edit, hook_command, section, settings};
use crate::front::host::Host;
use clap::ValueEnum;
use git_scars::clone::{EditMode, FileAction, FileEdit};
use git_scars::{Error, Repo, Result};
use serde_json::{Map, Value, json};

const RULE: &str = include_str!("templates/rule.md");
const OPENCODE_PLUGIN: &str = include_str!("templates/opencode.ts");

/// How long a host waits for a hook. Ours give up well before that.
const TIMEOUT_SECONDS: u32 = 10;

/// The list of MCP servers that several agents read.
const SHARED_SERVERS: &str = ".mcp.json";

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum AgentTool {
    Claude,
    Codex,
    Cursor,
    Gemini,
    Windsurf,
    Zed,
    Antigravity,
    Copilot,
    Opencode,
}

enum Piece {
    /// Entries to merge into a JSON file.
    Json(Value),
    /// The MCP server, in Codex's TOML.
    CodexServer,
    /// The rule, as a section of a file that is the user's, and the files that this one would hide.
    Section(Vec<&'static str>),
    /// A file that is ours alone.
    Whole(String),
    Workflow(Workflow),
}

impl Piece {
    /// The content that the file should have with this piece, given what it has.
    fn add_to(&self, text: Option<&str>) -> Result<Option<String>, String> {
        match self {
            Self::Json(ours) => settings::add_json(text, ours).map(Some),
            Self::CodexServer => settings::add_codex_server(text.unwrap_or_default()).map(Some),
            Self::Section(hidden) => {
                let text = instructions::with_pointers(text.unwrap_or_default(), hidden)?;
                section::set(&text, RULE_SECTION, Some(RULE))
            }
            Self::Whole(ours) => match text {
                Some(text) => {
                    require_unchanged(text, ours)?;
                    Ok(Some(text.to_owned()))
                }
                None => Ok(Some(ours.clone())),
            },
            Self::Workflow(workflow) => {
                text.map_or(Ok(()), |text| require_unchanged(text, &workflow.as_written(text)))?;
                let ours = workflow.text(text);
                Ok(Some(text.filter(|text| text.lines().eq(ours.lines())).map_or(ours, str::to_owned)))
            }
        }
    }

    /// What is left of the file without this piece, if anything.
    fn remove_from(&self, text: Option<&str>) -> Result<Option<String>, String> {
        let Some(text) = text else { return Ok(None) };
        match self {
            Self::Json(ours) => settings::remove_json(text, ours),
            Self::CodexServer => settings::remove_codex_server(text),
            Self::Section(_) => {
                let rest = section::set(text, RULE_SECTION, None)?;
                rest.map_or(Ok(None), |rest| instructions::without_pointers(&rest))
            }
            Self::Whole(ours) => {
                require_unchanged(text, ours)?;
                Ok(None)
            }
            Self::Workflow(workflow) => require_unchanged(text, &workflow.as_written(text)).map(|()| None),
        }
    }
}

/// A file of ours that the user has edited is neither replaced nor removed.
fn require_unchanged(text: &str, ours: &str) -> Result<(), String> {
    if text.lines().eq(ours.lines()) {
        return Ok(());
    }
    Err("it differs from what git scars writes; delete it if you do not need your version".into())
}

/// A file's path, and what we put in it.
type PlacedPiece = (&'static str, Piece);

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

    /// The instruction files that it reads, the best place for the rule first.
    fn instruction_files(self) -> &'static [&'static str] {
        match self {
            Self::Claude => &instructions::CLAUDE_READS,
            Self::Codex => &["AGENTS.md"],
            Self::Gemini => &["GEMINI.md"],
            Self::Zed => &instructions::ZED_READS,
            Self::Copilot => &[".github/copilot-instructions.md", "AGENTS.md"],
            Self::Opencode => &instructions::OPENCODE_READS,
            Self::Cursor | Self::Windsurf | Self::Antigravity => &[],
        }
    }

    /// The rule goes into a file that is there, since a new one may keep a host from reading the others.
    fn rule(self, repo: &Repo) -> Option<PlacedPiece> {
        let files = self.instruction_files();
        let to_create = if self == Self::Zed { &"AGENTS.md" } else { files.first()? };
        let path = files.iter().find(|file| repo.has_file(file)).unwrap_or(to_create);
        Some((path, Piece::Section(instructions::hidden_by(repo, path))))
    }

    fn is_set_up(self, repo: &Repo) -> bool {
        self.settings().iter().any(|(path, _)| *path != SHARED_SERVERS && has_our_traces(repo, path))
    }

    /// All that it needs.
    fn pieces(self, repo: &Repo) -> Vec<PlacedPiece> {
        self.settings().into_iter().chain(self.rule(repo)).collect()
    }

    /// All that may have been written for it.
    fn traces(self, repo: &Repo) -> Vec<PlacedPiece> {
        let with_rule = self.instruction_files().iter().filter(|file| has_our_traces(repo, file));
        self.settings().into_iter().chain(with_rule.map(|file| (*file, Piece::Section(Vec::new())))).collect()
    }

    fn settings(self) -> Vec<PlacedPiece> {
        match self {
            Self::Claude => claude(),
            Self::Codex => codex(),
            Self::Cursor => cursor(),
            Self::Gemini => gemini(),
            Self::Windsurf => windsurf(),
            Self::Zed => zed(),
            Self::Antigravity => antigravity(),
            Self::Copilot => copilot(),
            Self::Opencode => opencode(),
        }
    }
}

fn claude() -> Vec<PlacedPiece> {
    let events = [
        ("PreToolUse", Some("Read|Edit|MultiEdit|Write|NotebookEdit|Bash|PowerShell")),
        ("PostToolUse", Some("Bash|PowerShell")),
        ("PostToolUseFailure", Some("Bash|PowerShell")),
        ("PostToolBatch", None),
        ("Stop", None),
        ("UserPromptSubmit", None),
        ("SessionStart", None),
    ];
    let hooks = on_events(&events, &hook_group(Host::Claude, TIMEOUT_SECONDS));
    vec![(".mcp.json", mcp_servers()), (".claude/settings.json", Piece::Json(json!({ "hooks": hooks })))]
}

fn codex() -> Vec<PlacedPiece> {
    let events = [
        ("PreToolUse", Some("Bash|apply_patch")),
        ("PostToolUse", Some("Bash")),
        ("Stop", None),
        ("UserPromptSubmit", None),
        ("SessionStart", None),
    ];
    let mut group = hook_group(Host::Codex, TIMEOUT_SECONDS);
    group["hooks"][0]["commandWindows"] = hook_command::for_codex_on_windows().into();
    let hooks = on_events(&events, &group);
    vec![
        (".codex/config.toml", Piece::CodexServer),
        (".codex/hooks.json", Piece::Json(json!({ "hooks": hooks }))),
    ]
}

fn cursor() -> Vec<PlacedPiece> {
    let events =
        [("preToolUse", Some("Write")), ("postToolUse", Some("Read|Write|Shell")), ("preCompact", None)];
    let hook = json!({ "command": hook_command::line(Host::Cursor, &[]), "timeout": TIMEOUT_SECONDS });
    let hooks = on_events(&events, &hook);
    let rule = rule_file("description: What this repository has learned\nalwaysApply: true");
    vec![
        (".cursor/mcp.json", mcp_servers()),
        (".cursor/hooks.json", Piece::Json(json!({ "version": 1, "hooks": hooks }))),
        (".cursor/rules/git-scars.mdc", rule),
    ]
}

fn gemini() -> Vec<PlacedPiece> {
    let events = [
        ("BeforeTool", Some("write_file|replace")),
        ("AfterTool", Some("read_file|write_file|replace|run_shell_command")),
        ("BeforeAgent", None),
        ("SessionStart", None),
        ("BeforeModel", None),
        ("AfterAgent", None),
    ];
    let timeout_in_milliseconds = TIMEOUT_SECONDS * 1000;
    let hooks = on_events(&events, &hook_group(Host::Gemini, timeout_in_milliseconds));
    vec![(".gemini/settings.json", Piece::Json(json!({ "mcpServers": server(), "hooks": hooks })))]
}

fn windsurf() -> Vec<PlacedPiece> {
    let hook = json!({ "command": hook_command::line(Host::Windsurf, &[]), "show_output": true });
    let hooks = on_events(&[("pre_write_code", None)], &hook);
    vec![
        (".windsurf/hooks.json", Piece::Json(json!({ "hooks": hooks }))),
        (".windsurf/rules/git-scars.md", rule_file("trigger: always_on")),
    ]
}

fn zed() -> Vec<PlacedPiece> {
    vec![(".zed/settings.json", Piece::Json(json!({ "context_servers": server() })))]
}

fn antigravity() -> Vec<PlacedPiece> {
    vec![
        (".agents/mcp_config.json", mcp_servers()),
        (".agents/rules/git-scars.md", rule_file("trigger: always_on")),
    ]
}

fn copilot() -> Vec<PlacedPiece> {
    let server = json!({ "type": "stdio", "command": "git-scars", "args": ["mcp"] });
    let hook = |event: &str| {
        let line = hook_command::line(Host::Copilot, &["--event", event]);
        let hook =
            json!({ "type": "command", "bash": line, "powershell": line, "timeoutSec": TIMEOUT_SECONDS });
        (event.to_owned(), json!([hook]))
    };
    let events =
        ["sessionStart", "userPromptSubmitted", "preToolUse", "postToolUse", "preCompact", "agentStop"];
    let hooks = Map::from_iter(events.map(hook));
    vec![
        (".vscode/mcp.json", Piece::Json(json!({ "servers": { "scars": server } }))),
        (".mcp.json", mcp_servers()),
        (".github/hooks/git-scars.json", Piece::Json(json!({ "version": 1, "hooks": hooks }))),
    ]
}

fn opencode() -> Vec<PlacedPiece> {
    let server = json!({ "type": "local", "command": ["git-scars", "mcp"] });
    vec![
        ("opencode.json", Piece::Json(json!({ "mcp": { "scars": server } }))),
        (".opencode/plugins/git-scars.ts", Piece::Whole(OPENCODE_PLUGIN.to_owned())),
    ]
}

fn server() -> Value {
    json!({ "scars": { "command": "git-scars", "args": ["mcp"] } })
}

fn mcp_servers() -> Piece {
    Piece::Json(json!({ "mcpServers": server() }))
}

fn rule_file(front_matter: &str) -> Piece {
    Piece::Whole(format!("---\n{front_matter}\n---\n\n{RULE}"))
}

/// Our hook, for the hosts that keep hooks in groups.
fn hook_group(host: Host, timeout: u32) -> Value {
    json!({ "hooks": [{ "type": "command", "command": hook_command::line(host, &[]), "timeout": timeout }] })
}

/// The same entry under each event. An event comes with the tools that it is limited to, if it is.
fn on_events(events: &[(&str, Option<&str>)], entry: &Value) -> Map<String, Value> {
    let mut hooks = Map::new();
    for &(event, tools) in events {
        let mut fields = Map::new();
        if let Some(tools) = tools {
            fields.insert("matcher".into(), tools.into());
        }
        fields.extend(entry.as_object().cloned().unwrap_or_default());
        hooks.insert(event.into(), json!([fields]));
    }
    hooks
}

fn mentions_us(text: &str) -> bool {
    text.contains("git-scars") || text.contains("git scars")
}

fn has_our_traces(repo: &Repo, path: &str) -> bool {
    instructions::text_of(repo, path).is_some_and(|text| mentions_us(&text))
}

fn workflow(workflow: Workflow) -> PlacedPiece {
    (workflow.path(), Piece::Workflow(workflow))
}

/// Sets up, or removes, these agents and perhaps a CI workflow. A file that they share with an agent
/// which stays is not removed.
pub fn install(repo: &Repo, agents: &[AgentTool], ci: Option<Workflow>, mode: Mode) -> Vec<FileEdit> {
    let of = |agent: &AgentTool| if mode.remove { agent.traces(repo) } else { agent.pieces(repo) };
    let mut pieces: Vec<_> = agents.iter().flat_map(of).chain(ci.map(workflow)).collect();
    if mode.remove {
        let staying =
            AgentTool::value_variants().iter().filter(|it| !agents.contains(it) && it.is_set_up(repo));
        let needed: Vec<_> = staying.flat_map(|agent| agent.pieces(repo)).map(|(path, _)| path).collect();
        pieces.retain(|(path, _)| !needed.contains(path));
    }
    apply(repo, pieces, mode)
}

/// Whatever is removed may be what stops an agent.
pub fn require_person(repo: &Repo) -> Result<()> {
    match repo.acting_agent() {
        Some(_) => Err(Error::invalid("a coding agent cannot remove any part of git scars", "tell the user")),
        None => Ok(()),
    }
}

/// What removing git scars from a clone does to the files of agents and workflows.
pub struct Removal {
    pub edits: Vec<FileEdit>,
    /// The files that stay, as they are the team's.
    pub committed: Vec<&'static str>,
}

/// Removes every agent and workflow that is set up and not committed.
pub fn remove_all(repo: &Repo, dry_run: bool) -> Removal {
    let of_agents = AgentTool::value_variants().iter().flat_map(|agent| agent.traces(repo));
    let workflows =
        CiSystem::value_variants().iter().map(|&system| workflow(Workflow { system, source: None }));
    // What cannot be read at HEAD is there, and may be the team's.
    let is_committed = |(path, _): &PlacedPiece| {
        repo.committed_text(path).map_or(true, |text| text.is_some_and(|it| mentions_us(&it)))
    };
    let (committed, own): (Vec<_>, Vec<_>) =
        of_agents.chain(workflows).filter(|(path, _)| has_our_traces(repo, path)).partition(is_committed);
    let mut edits = apply(repo, own, Mode { remove: true, dry_run });
    edits.retain(|edit| edit.action != FileAction::Keep);
    let committed = BTreeSet::from_iter(committed.into_iter().map(|(path, _)| path));
    Removal { edits, committed: Vec::from_iter(committed) }
}

fn apply(repo: &Repo, mut pieces: Vec<PlacedPiece>, mode: Mode) -> Vec<FileEdit> {
    // Several agents read `AGENTS.md`.
    let mut seen = HashSet::new();
    pieces.retain(|(path, _)| seen.insert(*path));

    let apply = |(path, piece): PlacedPiece| {
        if mode.remove {
            edit(repo, path, EditMode::Uninstall, mode.dry_run, &|text| piece.remove_from(text))
        } else {
            edit(repo, path, EditMode::Install, mode.dry_run, &|text| piece.add_to(text))
        }
    };
    pieces.into_iter().map(apply).collect()
}
