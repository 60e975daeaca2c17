//! The build script. It makes a digest of all that an index is worked out with, so that no edit of a word list,
//! the lexer or a stored type can leave an old index in use.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::{fs, io};

const INPUTS: [&str; 5] = ["src/protocol", "src/analysis", "src/repository", "src/operations", "Cargo.lock"];

fn add(path: &Path, digest: &mut DefaultHasher) -> io::Result<()> {
    if path.is_file() {
        fs::read(path)?.hash(digest);
        return Ok(());
    }
    let mut below = path.read_dir()?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    below.sort();
    below.iter().try_for_each(|path| add(path, digest))
}

fn main() -> io::Result<()> {
    let mut digest = DefaultHasher::new();
    // A vendored copy may have no lockfile.
    for input in INPUTS.iter().map(Path::new).filter(|input| input.exists()) {
        println!("cargo::rerun-if-changed={}", input.display());
        add(input, &mut digest)?;
    }
    println!("cargo::rustc-env=SOURCE_DIGEST={:016x}", digest.finish());
    Ok(())
}
