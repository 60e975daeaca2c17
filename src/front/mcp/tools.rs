//! The tools of the MCP server. Two write a draft; none runs a verifier or changes a scar.

use std::sync::Arc;

use git_scars::gate::Enforce;
use git_scars::protocol::{Key, NewRecord};
use git_scars::retrieve::{Listed, Recall};
use git_scars::scars::{Draft, Seed};
use git_scars::write::Destination;
use git_scars::{Error, Focus, Guard, Inject, Lifecycle, Repo, Result, Shown};
use rmcp::model::ToolAnnotations;
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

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
        let mut focus = Focus::on(self.files);
        focus.symbols = self.symbols;
        focus.task = self.task;
        focus.error = self.error;
        focus.command = self.command;
        focus
    }

    fn required(self, what: &str) -> Result<Focus> {
        Some(self.focus())
            .filter(|focus| !focus.is_empty())
            .ok_or_else(|| Error::invalid("there is nothing to go by", format!("give {what}")))
    }
}

#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "List")]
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
#[schemars(rename = "Recall")]
struct RecallArgs {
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
#[schemars(rename = "Proposal")]
struct Proposal {
    /// What you mean to do, in words, code or a unified diff.
    proposal: String,
    /// Only records that apply to these files.
    #[serde(default)]
    files: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Why {
    /// The file, perhaps as PATH:LINE or PATH:LINE-LINE; or a question in words.
    #[serde(alias = "file", alias = "question")]
    path: String,
    /// A line in it.
    line: Option<usize>,
    /// A symbol that it declares.
    symbol: Option<String>,
    /// The most records and commits.
    limit: Option<usize>,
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

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct NewRecordArgs {
    /// What the next editor must know.
    warn: String,
    /// An approach that was rejected. It needs `because`.
    ruled_out: String,
    /// Why it fails.
    because: String,
    /// An outside condition that bound the decision.
    limit: String,
    /// The files that it applies to. The default is those that the commit changes.
    files: Vec<String>,
    /// An error message that it explains.
    error: String,
    /// A command that it applies to.
    command: String,
    /// The commit that it is about, such as HEAD. The default is the next one.
    commit: Option<String>,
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
        let mut inject = Inject::about(self.about.focus());
        inject.budget = self.budget.unwrap_or(inject.budget);
        inject.format = choice("format", self.format)?.unwrap_or(inject.format);
        Ok(inject)
    }
}

/// `fields` are the name and the JSON type of each field that the result always has.
fn tool<A: DeserializeOwned + JsonSchema + 'static>(
    name: &'static str,
    description: &'static str,
    fields: &[(&str, &str)],
    run: fn(&Repo, A) -> Result<Value>,
) -> Tool {
    let reads = !["draft_scar", "record"].contains(&name);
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
    let (mut listing, state) = (repo.search().list()?, choice::<Lifecycle>("state", args.state)?);
    listing.records.retain(|listed| state.is_none_or(|state| listed.record.lifecycle == state));
    let row = |Listed { record, freshness, .. }: &Listed| {
        // A draft is for its reviewer, and reaches no prompt unasked.
        let title =
            if record.lifecycle == Lifecycle::Draft && state.is_none() { "" } else { record.headline() };
        json!({
            "id": record.name(), "record_id": record.record_id, "title": Shown::passed(title).clipped(160), "grade": record.grade,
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

fn recall(repo: &Repo, args: RecallArgs) -> Result<Value> {
    let mut recall = Recall::about(args.about.required("files, symbols or a task")?);
    recall.threshold = args.threshold.filter(|score| *score > 0);
    recall.top_k = args.top_k.filter(|most| *most > 0);
    Ok(json!(repo.search().recall(&recall)?))
}

fn draft(repo: &Repo, args: NewScar) -> Result<Value> {
    let mut draft = Draft::default();
    draft.title = args.title;
    draft.lesson = args.lesson;
    draft.files = args.files;
    draft.symbols = args.symbols;
    draft.errors = args.errors;
    draft.severity = args.severity;
    draft.bad_pattern = args.bad_pattern;
    draft.good_pattern = args.good_pattern;
    draft.fix_hint = args.fix_hint;
    Ok(json!(repo.scars().draft(&Seed::Nothing, &draft)?))
}

fn record(repo: &Repo, args: NewRecordArgs) -> Result<Value> {
    if args.ruled_out.is_empty() != args.because.is_empty() {
        return Err(Error::invalid("`ruled_out` and `because` go together", "give both, or neither"));
    }
    let texts = [
        (Key::Warn, &args.warn),
        (Key::Limit, &args.limit),
        (Key::Error, &args.error),
        (Key::Command, &args.command),
    ];
    let given = texts.into_iter().chain(args.files.iter().map(|file| (Key::File, file)));
    let mut record = given
        .filter(|(_, text)| !text.is_empty())
        .fold(NewRecord::default(), |record, (key, text)| record.with(key, text));
    if !args.ruled_out.is_empty() {
        record = record.ruling_out(&args.ruled_out, &args.because)?;
    }
    let destination = args.commit.as_deref().map_or(Destination::NextCommit, Destination::Note);
    Ok(json!(repo.records().write(&record, destination)?))
}

fn pre_edit_check(repo: &Repo, args: PreEdit) -> Result<Value> {
    let mut request = Enforce::on(args.about.required("files or symbols")?);
    request.fail_on = choice("fail_on", args.fail_on)?.unwrap_or(request.fail_on);
    let report = repo.gates().enforce(&request)?;
    Ok(with(json!(report), "blocked", report.closed))
}

fn guard(repo: &Repo, args: Proposal) -> Result<Value> {
    /// A rollback goes against hundreds, which would fill a model's context.
    const MOST_PRECEDENTS: usize = 10;
    let mut guard = Guard::proposal(args.proposal);
    guard.paths = args.files.into_iter().map(Into::into).collect();
    let mut report = repo.guard(&guard)?;
    let left_out = report.precedents.split_off(report.precedents.len().min(MOST_PRECEDENTS));
    Ok(with(json!(report), "more_precedents", !left_out.is_empty()))
}

fn why(repo: &Repo, args: Why) -> Result<Value> {
    let mut focus = repo
        .search()
        .understand(&[args.line.map_or(args.path.clone(), |line| format!("{}:{line}", args.path))]);
    focus.symbols.extend(args.symbol);
    Ok(json!(repo.search().why_within(&focus, args.limit)?))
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
            Ok(json!(repo.search().show(&args.id)?))
        }),
        tool(
            "recall_scars",
            "Find the few records, past fixes and reverts that best fit some files, symbols, an error, a command or a task.",
            &results,
            recall,
        ),
        tool(
            "inject_guardrails",
            "Get what to know before editing some files, as text within a token budget.",
            &text,
            |repo, args: Budgeted| Ok(json!(repo.inject(&args.inject()?)?)),
        ),
        tool(
            "triage_error",
            "For an error or a failed program's output: the records and past fixes of like failures, and commits that may have caused it.",
            &results,
            |repo, args: About| Ok(json!(repo.search().triage(&args.required("error")?)?)),
        ),
        tool(
            "draft_scar",
            "Write a new scar as a draft. It has no effect until a person approves it.",
            &[("id", "string"), ("path", "string")],
            draft,
        ),
        tool(
            "record",
            "Keep a warning or a rejected approach with a commit. It is a claim until a person approves it.",
            &[("id", "string"), ("placed", "string")],
            record,
        ),
        tool(
            "pre_edit_check",
            "Get the serious scars that apply to files or symbols about to be edited.",
            &[("blocked", "boolean"), ("blocking", "array")],
            pre_edit_check,
        ),
        tool(
            "plan_task",
            "Before starting a task: the records that fit it, those that object to it, and a text to keep in mind.",
            &[results[1], ("guardrails", "string"), ("matches", "array")],
            |repo, args: Budgeted| Ok(json!(repo.search().plan_task(&args.inject()?)?)),
        ),
        tool(
            "post_failure_learn",
            "After a failure: the records that explain it, and their advice as text.",
            &[results[1], ("guardrails", "string")],
            |repo, args: Budgeted| Ok(json!(repo.search().learn_from_failure(&args.inject()?)?)),
        ),
        tool(
            "guard_proposal",
            "Check a plan or a diff against what was ruled out, bad patterns, and past fixes and reverts. No match proves nothing.",
            &[("matches", "array"), ("precedents", "array")],
            guard,
        ),
        tool(
            "why",
            "Get the records and commits behind some lines or a symbol, or for a question in words. An answer of low confidence does not fit well.",
            &[("records", "array"), ("precedents", "array")],
            why,
        ),
    ]
}
