//! Runs the cases in a folder against a program.

use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize)]
pub struct Case {
    pub name: String,
    pub input: Value,
    pub expect: Value,
}

/// The cases of every `.jsonl` file in a folder, each named `FILE/NAME`.
pub fn load(folder: &Path) -> io::Result<Vec<Case>> {
    let mut files: Vec<_> = folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<io::Result<_>>()?;
    files.sort();
    let mut cases = Vec::new();
    for file in files.iter().filter(|file| file.extension().is_some_and(|extension| extension == "jsonl")) {
        let group = file.file_stem().unwrap_or_default().to_string_lossy();
        for case in serde_json::Deserializer::from_slice(&std::fs::read(file)?).into_iter::<Case>() {
            let case = case?;
            cases.push(Case { name: format!("{group}/{}", case.name), ..case });
        }
    }
    Ok(cases)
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
    /// What is wrong with the program's answer, if anything.
    pub fn failure(&self, program: &mut Command) -> io::Result<Option<String>> {
        let mut child = program.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        // A program that ends without reading is judged by its answer, like any other.
        let _ = child.stdin.take().map(|mut stdin| stdin.write_all(self.input.to_string().as_bytes()));
        let output = child.wait_with_output()?;
        let got = serde_json::from_slice(&output.stdout).unwrap_or(Value::Null);
        let passed = output.status.success() && satisfies(&got, &self.expect);
        Ok((!passed).then(|| format!("FAIL {}\n  expected {}\n  got      {got}", self.name, self.expect)))
    }
}
