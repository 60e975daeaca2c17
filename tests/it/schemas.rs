//! Holds real output to `spec/reports.schema.json`. [`Repo::run`] does that whenever a test passes `--json`.

use std::collections::HashMap;
use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::support::{Repo, record};

struct Compiled {
    schemas: boon::Schemas,
    commands: HashMap<String, boon::SchemaIndex>,
}

/// Readers must allow for more fields. We must not print one that the schema lacks.
static SCHEMAS: LazyLock<Compiled> = LazyLock::new(|| {
    let mut whole: Value = serde_json::from_str(include_str!("../../spec/reports.schema.json")).unwrap();
    let is_command = |name: &&String| name.starts_with(char::is_lowercase);
    let names: Vec<_> = whole["$defs"].as_object().unwrap().keys().filter(is_command).cloned().collect();
    for (name, schema) in whole["$defs"].as_object_mut().unwrap() {
        if schema.get("properties").is_some() && !names.contains(name) {
            schema["unevaluatedProperties"] = json!(false);
            schema["properties"]["schema_version"] = json!({ "type": "string" });
        }
    }
    let (mut schemas, mut compiler) = (boon::Schemas::new(), boon::Compiler::new());
    compiler.add_resource("urn:reports", whole).unwrap();
    let mut compile =
        |name: &String| compiler.compile(&format!("urn:reports#/$defs/{name}"), &mut schemas).unwrap();
    let commands = names.iter().map(|name| (name.clone(), compile(name))).collect();
    Compiled { schemas, commands }
});

#[track_caller]
pub fn check(arguments: &str, output: &str) {
    let mut words = arguments.split(' ').map(|word| if word == "context" { "query" } else { word });
    let command = words.find_map(|word| SCHEMAS.commands.get(word));
    // An export without `--out` is a format of its own.
    let is_export = arguments.contains("export") && !arguments.contains("--out");
    if let (Some(command), Ok(report), false) = (command, serde_json::from_str::<Value>(output), is_export)
        && let Err(error) = SCHEMAS.schemas.validate(&report, *command)
    {
        panic!("`{arguments}` breaks its schema: {error:#}");
    }
}

#[test]
fn reports_that_no_other_test_asks_for_as_json_fit_their_schemas() {
    let repo = Repo::hooked();
    repo.commit("a.py", "a = 1\n", &record("r-aaaaaa", "Warn: mind it\nX-Scar-Severity: critical"));
    for question in [
        "init",
        "status",
        "version",
        "doctor",
        "index",
        "stats",
        "coverage",
        "trust",
        "hook status",
        "notes status",
        "stale",
        "dedupe",
        "lint",
        "harvest",
        "review",
        "sync",
        "scan",
        "heal -- false",
        "enforce --files a.py",
        "report --html",
        "record --discard",
        "narrate --what w --who u",
        "list-narrative",
        "list-scars",
        "tetra-check --task x",
        "reflex-check --task x",
        "feedback r-aaaaaa --rating helpful",
        "show nothing",
        "bundle export --out b.json",
        "bundle import b.json",
        "retire r-aaaaaa --rationale gone",
        "init --remove",
    ] {
        let (command, rest) = question.split_once(' ').unwrap_or((question, ""));
        assert!(
            repo.run(&format!("{command} --json {rest}")).json()["schema_version"].is_string(),
            "{question}"
        );
    }
}

#[test]
#[should_panic(expected = "breaks its schema")]
fn a_field_that_the_schema_lacks_is_noticed() {
    check("version", r#"{"schema_version": "1", "version": "1", "more": 1}"#);
}
