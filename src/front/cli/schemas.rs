//! Generates `spec/reports.schema.json` from the types of the reports. `UPDATE_GENERATED=1 cargo test` renews it.

use git_scars::clone::{Carried, Conservation, Diagnosis, Exchange, HooksStatus, Indexed, MirrorStatus};
use git_scars::gate::{Enforcement, Findings, MissingReport, PushReport, ScanReport, Validation};
use git_scars::insight::{AgentStudy, AuthoringStudy, Coverage, Feedback, Overview, Stats};
use git_scars::journal::{GradedLine, Lines, Narration};
use git_scars::protocol::{Parsed, Policy};
use git_scars::retrieve::{ChangeReport, Explanation, Listing, RecallReport, ShownCommit, ShownRecord};
use git_scars::scars::{Added, AnchorDiffs, Duplicates, Swept, Transition, Verification};
use git_scars::write::{Dropped, Harvested, Import, Imported, Recorded};
use git_scars::{GuardReport, Injection, QueryReport};
use schemars::generate::{Contract, SchemaSettings};
use serde_json::{Map, Value, json};

use super::replies::*;

/// These print no report of their own.
const WITHOUT_REPORT: [&str; 4] = ["lsp", "mcp", "completions", "conform"];

fn schemas() -> Map<String, Value> {
    let mut generator =
        SchemaSettings::draft2020_12().with(|it| it.contract = Contract::Serialize).into_generator();
    let mut commands = Map::new();
    macro_rules! reports {
        ($($($name:literal)|+ => $($report:ty),+;)+) => {$(
            let forms = vec![$(generator.subschema_for::<$report>(),)+ generator.subschema_for::<Failed>()];
            for name in [$($name),+] {
                let version = json!({ "schema_version": { "type": "string" } });
                commands.insert(name.to_owned(), json!({ "anyOf": forms, "properties": version, "required": ["schema_version"] }));
            }
        )+};
    }
    reports! {
        "init" => Initialised, Removed;
        "status" => Status;
        "record" => Recorded, Dropped, Discarded;
        "query" => QueryReport;
        "guard" => GuardReport;
        "inject" => Injection;
        "why" => Explanation;
        "recall" | "triage" => RecallReport;
        "heal" => Healed;
        "list" | "stale" => Listing;
        "show" => ShownRecord, ShownCommit;
        "report" => ChangeReport, Overview, Wrote;
        "add" => Added;
        "review" => ReviewQueue, Reviewed;
        "edit" => Transition, Unedited;
        "verify" => Verification, Swept, Stopped;
        "promote" | "contradict" | "supersede" | "retire" => Transition;
        "diff" => AnchorDiffs;
        "reaffirm" => Transition, Reaffirmed;
        "scan" => ScanReport, MissingReport;
        "check" | "lint" => Findings;
        "enforce" => Enforcement;
        "validate" => Validation, Conservation;
        "parse" => Parsed;
        "harvest" => Harvested;
        "import" => Import;
        "dedupe" => Duplicates;
        "bundle" => Imported, Exported;
        "feedback" => Feedback;
        "stats" => Stats;
        "coverage" => Coverage;
        "scar-add" | "narrate" | "trace" => Appended;
        "reflex-check" => ReflexChecked;
        "tetra-check" => TaskChecked;
        "list-scars" => Lines<GradedLine>;
        "list-narrative" => Lines<Narration>;
        "export-training" => Exported;
        "eval-agents" => AgentStudy;
        "eval-authoring" => AuthoringStudy;
        "sync" => Synced;
        "trust" => Policy;
        "hook" => HooksStatus, PushReport;
        "notes" => Exchange, MirrorStatus, NoRemote;
        "carry" => Carried;
        "doctor" => Diagnosis;
        "index" => Indexed;
        "demo" => DemoStep;
        "man" => Wrote;
        "version" => Version;
    }
    commands.extend(generator.take_definitions(true));
    // This view has a `file` of its own in place of its record's.
    let (blocking, mut seen) = (&mut commands["Blocking"], std::collections::HashSet::new());
    blocking["required"].as_array_mut().unwrap().retain(|field| seen.insert(field.clone()));
    blocking["properties"]["file"] = json!({ "type": ["string", "null"] });
    commands
}

#[test]
fn every_command_has_a_schema_and_the_file_is_what_the_types_say() {
    let schemas = schemas();
    for command in super::COMMANDS.iter().filter(|command| !WITHOUT_REPORT.contains(&command.name)) {
        assert!(schemas.contains_key(command.name), "`{}` has no schema", command.name);
    }
    let whole = json!({
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "description": "What each command of git scars prints with --json, under its name in $defs. It is generated.",
        "$defs": schemas,
    });
    let (file, text) =
        (concat!(env!("CARGO_MANIFEST_DIR"), "/spec/reports.schema.json"), format!("{whole:#}\n"));
    if std::env::var_os("UPDATE_GENERATED").is_some() {
        std::fs::write(file, &text).unwrap();
    }
    assert!(std::fs::read_to_string(file).unwrap() == text, "run `UPDATE_GENERATED=1 cargo test`");
}
