//! What the measures of any history share.

use std::path::Path;
use std::process::Command;

pub type Failure = Box<dyn std::error::Error>;

pub fn git(directory: &Path, args: &[&str]) -> Result<String, Failure> {
    let output = Command::new("git")
        .current_dir(directory)
        .args(["-c", "core.hooksPath=/dev/null"])
        .args(args)
        .output()?;
    match output.status.success() {
        true => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
        false => Err(String::from_utf8_lossy(&output.stderr).into()),
    }
}

/// At most `most` items, evenly spread.
pub fn sample<T>(items: Vec<T>, most: usize) -> impl Iterator<Item = T> {
    let step = items.len().div_ceil(most).max(1);
    items.into_iter().step_by(step)
}

pub fn report(what: &str, results: &[bool]) {
    let hits = results.iter().filter(|hit| **hit).count();
    println!(
        "{what}: {hits} of {} ({:.1}%)",
        results.len(),
        100.0 * hits as f64 / results.len().max(1) as f64
    );
}
