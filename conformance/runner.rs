//! Tests any program against the conformance cases. See `conformance/README.md`.

mod suite;

use std::path::Path;
use std::process::{Command, ExitCode};

fn main() -> std::io::Result<ExitCode> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let (level, only, command) = match &arguments[..] {
        [flag, level, command @ ..] if flag == "--level" => (level.as_str(), "", command),
        [flag, prefixes, command @ ..] if flag == "--only" => ("writer", prefixes.as_str(), command),
        command => ("writer", "", command),
    };
    let (Some(groups), [program, rest @ ..]) = (suite::groups_of(level), command) else {
        eprintln!(
            "usage: conformance [--level reader|grader|writer | --only PREFIX,PREFIX…] PROGRAM [ARGUMENT…]"
        );
        return Ok(ExitCode::from(3));
    };
    let mut cases = suite::load(Path::new(env!("CARGO_MANIFEST_DIR")))?;
    cases.retain(|case| {
        groups.contains(&case.group()) && only.split(',').any(|prefix| case.name.starts_with(prefix))
    });
    let mut failed = 0;
    for case in &cases {
        if let Some(failure) = case.failure(Command::new(program).args(rest))? {
            println!("{failure}");
            failed += 1;
        }
    }
    println!("{} passed, {failed} failed", cases.len() - failed);
    Ok(ExitCode::from(u8::from(failed > 0 || cases.is_empty())))
}
