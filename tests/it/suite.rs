//! Loads the cases, from `conformance/cases` and from the specification, and runs them against a program.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize)]
pub struct Case {
    pub name: String,
    pub input: Value,
    pub expect: Value,
}

/// Each level with the groups of cases that it adds to the one before it.
pub const LEVELS: [(&str, &[&str]); 3] = [
    ("reader", &["trailers", "message", "note", "scar", "limits"]),
    ("grader", &["screen", "fold", "grade", "revert", "jsonl", "scope"]),
    ("writer", &["validate", "carry", "union", "transition", "bundle", "digest", "freshness"]),
];
/// What opens an example in the specification. The case's name follows.
const EXAMPLE_FENCE: &str = "```yaml example ";

/// The groups that a program has to pass to claim a level.
pub fn groups_of(level: &str) -> Option<Vec<&'static str>> {
    let position = LEVELS.iter().position(|(name, _)| *name == level)?;
    Some(LEVELS[..=position].iter().flat_map(|(_, groups)| groups.iter().copied()).collect())
}

fn files_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files: Vec<_> = folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<io::Result<_>>()?;
    files.sort();
    Ok(files)
}

/// The examples on one page of the specification.
fn examples(page: &str) -> io::Result<Vec<Case>> {
    let (mut cases, mut lines) = (Vec::new(), page.lines());
    while let Some(line) = lines.next() {
        let Some((indent, name)) = line.split_once(EXAMPLE_FENCE) else { continue };
        let inside = lines.by_ref().map(|line| line.strip_prefix(indent).unwrap_or(line));
        let yaml: String = inside.take_while(|line| *line != "```").flat_map(|line| [line, "\n"]).collect();
        let mut input: serde_json::Map<String, Value> =
            serde_saphyr::from_str(&yaml).map_err(|error| io::Error::other(format!("{name}: {error}")))?;
        let expect =
            input.remove("expect").ok_or_else(|| io::Error::other(format!("{name} expects nothing")))?;
        cases.push(Case { name: name.to_owned(), input: input.into(), expect });
    }
    Ok(cases)
}

/// Every case of the checkout at `root`, each named `GROUP/NAME`.
pub fn load(root: &Path) -> io::Result<Vec<Case>> {
    let mut cases = Vec::new();
    for page in
        files_in(&root.join("spec"))?.into_iter().filter(|file| file.extension().is_some_and(|it| it == "md"))
    {
        cases.extend(examples(&std::fs::read_to_string(page)?)?);
    }
    for file in files_in(&root.join("conformance/cases"))? {
        let group = file.file_stem().unwrap_or_default().to_string_lossy();
        for case in serde_json::Deserializer::from_slice(&std::fs::read(&file)?).into_iter::<Case>() {
            let case = case?;
            let name =
                if case.name.contains('/') { case.name.clone() } else { format!("{group}/{}", case.name) };
            cases.push(Case { name, ..case });
        }
    }
    Ok(cases)
}

/// A request with each `{{COUNT*TEXT}}` in its strings written out.
fn spelt_out(request: &str) -> String {
    let mut pieces = request.split("{{");
    let mut whole = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let repetition = piece.split_once("}}").and_then(|(inside, rest)| {
            let (count, text) = inside.split_once('*')?;
            Some(text.repeat(count.parse().ok()?) + rest)
        });
        whole += &repetition.unwrap_or_else(|| format!("{{{{{piece}"));
    }
    whole
}

/// Whether `got` has everything in `expected`. Objects may have more fields, and arrays may not
/// have more items. A null stands for a field that must be absent.
fn satisfies(got: &Value, expected: &Value) -> bool {
    match (got, expected) {
        (Value::Object(_), Value::Object(fields)) => {
            fields.iter().all(|(key, value)| satisfies(&got[key], value))
        }
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| satisfies(a, b))
        }
        _ => got == expected,
    }
}

impl Case {
    pub fn group(&self) -> &str {
        self.name.split('/').next().unwrap_or_default()
    }
    /// Its line in `conformance/suite.jsonl`.
    pub fn line(&self) -> String {
        let level = LEVELS.iter().find(|(_, groups)| groups.contains(&self.group())).map(|(level, _)| level);
        let Self { name, input, expect } = self;
        format!("{}\n", serde_json::json!({ "name": name, "level": level, "input": input, "expect": expect }))
    }

    /// What is wrong with the program's answer, if anything.
    pub fn failure(&self, program: &mut Command) -> io::Result<Option<String>> {
        let mut child = program.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        // A program that ends without reading is judged by its answer, like any other.
        let _ = child
            .stdin
            .take()
            .map(|mut stdin| stdin.write_all(spelt_out(&self.input.to_string()).as_bytes()));
        let output = child.wait_with_output()?;
        let got = serde_json::from_slice(&output.stdout).unwrap_or(Value::Null);
        let ids = |answer: &Value| {
            answer["records"].as_object().map_or(Vec::new(), |it| it.keys().cloned().collect())
        };
        let has_extra_records = ids(&got).iter().any(|id| !ids(&self.expect).contains(id));
        let passed = output.status.success() && satisfies(&got, &self.expect) && !has_extra_records;
        Ok((!passed).then(|| format!("FAIL {}\n  expected {}\n  got      {got}", self.name, self.expect)))
    }
}
