//! The tools of the MCP server. One writes a draft; none runs a verifier or changes a scar.

use std::sync::Arc;

use rmcp::model::ToolAnnotations;
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::operations::capture::{Draft, Seed};
use crate::operations::catalogue::Listed;
use crate::operations::recall::SENSITIVE;
use crate::protocol::text::clip;
use crate::{Error, Focus, Format, Guard, Inject, Repo, Result, Severity};

type Run = dyn Fn(&Repo, Value) -> Result<Value>;

pub struct Tool {
    pub definition: rmcp::model::Tool,
    pub run: Box<Run>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct About {
    /// Files, directories or globs. PATH:LINE-LINE ranks by those lines.
    files: Vec<String>,
    /// Names of functions, types and other symbols.
    symbols: Vec<String>,
    /// The task, in words.
    task: String,
    /// An error message, or the output of a failed program.
    #[serde(alias = "output", alias = "error_text", alias = "error_signature")]
    error: String,
    /// A command line.
    command: String,
}

impl About {
    fn focus(self) -> Focus {
        Focus {
            symbols: self.symbols,
            task: self.task,
            error: self.error,
            command: self.command,
            ..Focus::on(self.files)
        }
    }

    fn required(self, what: &str) -> Result<Focus> {
        Some(self.focus())
            .filter(|focus| !focus.is_empty())
            .ok_or_else(|| Error::invalid("there is nothing to go by", format!("give {what}")))
    }
}

#[derive(Deserialize, JsonSchema)]
struct List {
    /// Only records in this state, such as active or draft.
    state: Option<String>,
    /// How many to return. The default is 50.
    limit: Option<usize>,
    /// How many to skip.
    offset: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
struct Get {
    /// A record's or a scar file's id, or a unique prefix of it.
    id: String,
}

#[derive(Deserialize, JsonSchema)]
struct Recall {
    #[serde(flatten)]
    about: About,
    /// The least score. The default is the repository's.
    threshold: Option<u32>,
    /// The most records. The default is the repository's.
    top_k: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
struct Budgeted {
    #[serde(flatten)]
    about: About,
    /// The most tokens that the text may cost. The default is 800.
    budget: Option<usize>,
    /// xml (the default) or markdown.
    format: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct PreEdit {
    #[serde(flatten)]
    about: About,
    /// The least severity that blocks: low, medium, high (the default) or critical.
    fail_on: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Proposal {
    /// What you mean to do, in words, code or a unified diff.
    proposal: String,
    /// Only records that apply to these files.
    #[serde(default)]
    files: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Why {
    /// The file, perhaps as PATH:LINE or PATH:LINE-LINE.
    #[serde(alias = "file")]
    path: String,
    /// A line in it.
    line: Option<usize>,
    /// A symbol that it declares.
    symbol: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct NewScar {
    /// What went wrong, in one line.
    title: String,
    /// What the next editor must know.
    lesson: String,
    /// The files that it applies to.
    #[serde(default)]
    files: Vec<String>,
    /// The symbols that it applies to.
    #[serde(default)]
    symbols: Vec<String>,
    /// Error messages that it explains.
    #[serde(default)]
    errors: Vec<String>,
    /// low, medium, high or critical.
    #[serde(default)]
    severity: String,
    /// Literal code that must not come back.
    #[serde(default)]
    bad_pattern: String,
    /// Literal code that must stay.
    #[serde(default)]
    good_pattern: String,
    /// How to mend it.
    #[serde(default)]
    fix_hint: String,
}

fn choice<T: std::str::FromStr<Err = String>>(name: &str, given: Option<String>) -> Result<Option<T>> {
    given
        .map(|text| {
            text.parse().map_err(|expected| Error::invalid(format!("`{name}` has no such value"), expected))
        })
        .transpose()
}

impl Budgeted {
    fn inject(self) -> Result<Inject> {
        let (budget, format) = (
            self.budget.unwrap_or(Inject::DEFAULT_BUDGET),
            choice("format", self.format)?.unwrap_or(Format::Xml),
        );
        Ok(Inject { budget, format, ..Inject::about(self.about.focus()) })
    }
}

/// `fields` are the name and the JSON type of each field that the result always has.
fn tool<A: DeserializeOwned + JsonSchema + 'static>(
    name: &'static str,
    description: &'static str,
    fields: &[(&str, &str)],
    run: fn(&Repo, A) -> Result<Value>,
) -> Tool {
    let reads = name != "draft_scar";
    let sources =
        [("history", "string"), ("notes", "string"), ("unreadable", "array")].into_iter().filter(|_| reads);
    let fields = fields.iter().copied().chain(sources).chain([("schema_version", "string")]);
    let properties: serde_json::Map<_, _> =
        fields.map(|(name, kind)| (name.to_owned(), json!({ "type": kind }))).collect();
    let output = [
        ("type", json!("object")),
        ("required", json!(Vec::from_iter(properties.keys()))),
        ("properties", json!(properties)),
    ];
    let definition = rmcp::model::Tool::new(name, description, Arc::default())
        .with_input_schema::<A>()
        .with_raw_output_schema(Arc::new(
            output.into_iter().map(|(key, value)| (key.to_owned(), value)).collect(),
        ))
        .with_annotations(
            ToolAnnotations::new().read_only(reads).destructive(false).idempotent(reads).open_world(false),
        );
    let unusable =
        |error| Error::invalid(format!("unusable arguments: {error}"), "see the tool's input schema");
    Tool {
        definition,
        run: Box::new(move |repo, arguments| run(repo, serde_json::from_value(arguments).map_err(unusable)?)),
    }
}

fn with(mut report: Value, field: &str, value: impl Into<Value>) -> Value {
    report[field] = value.into();
    report
}

fn list(repo: &Repo, args: List) -> Result<Value> {
    let (mut listing, state) = (repo.list(0)?, choice::<crate::Lifecycle>("state", args.state)?);
    listing.records.retain(|listed| state.is_none_or(|state| listed.record.lifecycle == state));
    let row = |Listed { record, freshness, .. }: &Listed| {
        // A draft is for its reviewer, and reaches no prompt unasked.
        let title = if record.lifecycle == crate::Lifecycle::Draft && state.is_none() {
            ""
        } else {
            record.headline()
        };
        json!({
            "id": record.name(), "record_id": record.record_id, "title": clip(title, 160), "grade": record.grade,
            "lifecycle": record.lifecycle, "severity": record.severity, "freshness": freshness,
        })
    };
    let page = listing.records.iter().skip(args.offset.unwrap_or(0)).take(args.limit.unwrap_or(50));
    Ok(with(
        with(json!(listing.sources), "total", listing.records.len()),
        "scars",
        page.map(row).collect::<Vec<_>>(),
    ))
}

pub fn all() -> Vec<Tool> {
    let (results, text) = (
        [("count", "integer"), ("results", "array")],
        [("text", "string"), ("included", "array"), ("omitted", "integer")],
    );
    vec![
        tool(
            "list_scars",
            "List the repository's records with their grade, state and freshness.",
            &[("total", "integer"), ("scars", "array")],
            list,
        ),
        tool("get_scar", "Get one record in full.", &[("record", "object")], |repo, args: Get| {
            Ok(json!(repo.show(&args.id, false)?))
        }),
        tool(
            "recall_scars",
            "Find the few records that best fit some files, symbols, an error, a command or a task.",
            &results,
            |repo, args: Recall| {
                Ok(json!(repo.recall(
                    &args.about.required("files, symbols or a task")?,
                    args.threshold.unwrap_or(0),
                    args.top_k.unwrap_or(0)
                )?))
            },
        ),
        tool(
            "inject_guardrails",
            "Get what to know before editing some files, as text within a token budget.",
            &text,
            |repo, args: Budgeted| Ok(json!(repo.inject(&args.inject()?)?)),
        ),
        tool(
            "triage_error",
            "Match an error or a failed program's output against the records.",
            &results,
            |repo, args: About| Ok(json!(repo.triage(&args.required("error")?)?)),
        ),
        tool(
            "draft_scar",
            "Write a new scar as a draft. It has no effect until a person promotes it.",
            &[("id", "string"), ("path", "string")],
            |repo, args: NewScar| {
                let NewScar {
                    title,
                    lesson,
                    files,
                    symbols,
                    errors,
                    severity,
                    bad_pattern,
                    good_pattern,
                    fix_hint,
                } = args;
                let draft = Draft {
                    title,
                    lesson,
                    files,
                    symbols,
                    errors,
                    severity,
                    bad_pattern,
                    good_pattern,
                    fix_hint,
                    ..Draft::default()
                };
                Ok(json!(repo.add(&Seed::Nothing, &draft)?))
            },
        ),
        tool(
            "pre_edit_check",
            "Get the serious scars that apply to files or symbols about to be edited.",
            &[("blocked", "boolean"), ("blocking", "array")],
            |repo, args: PreEdit| {
                let report = repo.enforce(
                    &args.about.required("files or symbols")?,
                    choice("fail_on", args.fail_on)?.unwrap_or(Severity::High),
                )?;
                Ok(with(json!(report), "blocked", !report.blocking.is_empty()))
            },
        ),
        tool(
            "plan_task",
            "Before starting a task: the records that fit it, those that object to it, and a text to keep in mind.",
            &[results[1], ("guardrails", "string"), ("matches", "array")],
            |repo, args: Budgeted| {
                let inject = args.inject()?;
                let report = with(
                    json!(repo.recall(&inject.focus, SENSITIVE, 0)?),
                    "guardrails",
                    repo.inject(&inject)?.text,
                );
                Ok(with(report, "matches", json!(repo.guard(&Guard::proposal(inject.focus.task))?.matches)))
            },
        ),
        tool(
            "post_failure_learn",
            "After a failure: the records that explain it, and their lessons as text.",
            &[results[1], ("guardrails", "string")],
            |repo, args: Budgeted| {
                let mut inject = args.inject()?;
                let report = repo.triage(&inject.focus)?;
                inject.only =
                    Some(report.results.iter().map(|result| result.record.record_id.clone()).collect());
                Ok(with(json!(report), "guardrails", repo.inject(&inject)?.text))
            },
        ),
        tool(
            "guard_proposal",
            "Check a plan or a diff against what was ruled out, bad patterns and past fixes. No match proves nothing.",
            &[("matches", "array")],
            |repo, args: Proposal| {
                Ok(json!(repo.guard(&Guard {
                    paths: args.files.into_iter().map(Into::into).collect(),
                    ..Guard::proposal(args.proposal)
                })?))
            },
        ),
        tool(
            "why",
            "Get the records behind some lines or a symbol, and what led to them.",
            &[("records", "array")],
            |repo, args: Why| {
                let place = args.line.map_or(args.path.clone(), |line| format!("{}:{line}", args.path));
                Ok(json!(repo.why(&Focus { symbols: Vec::from_iter(args.symbol), ..Focus::on([place]) })?))
            },
        ),
    ]
}
