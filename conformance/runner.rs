//! Tests any program against the conformance cases. See `conformance/README.md`.

mod suite;

use std::path::Path;
use std::process::{Command, ExitCode};

fn main() -> std::io::Result<ExitCode> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let (only, command) = match &arguments[..] {
        [flag, groups, command @ ..] if flag == "--only" => (groups.as_str(), command),
        command => ("", command),
    };
    let [program, rest @ ..] = command else {
        eprintln!("usage: conformance [--only PREFIX,PREFIX…] PROGRAM [ARGUMENT…]");
        return Ok(ExitCode::from(3));
    };
    let mut cases = suite::load(&Path::new(env!("CARGO_MANIFEST_DIR")).join("conformance/cases"))?;
    cases.retain(|case| only.split(',').any(|prefix| case.name.starts_with(prefix)));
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
