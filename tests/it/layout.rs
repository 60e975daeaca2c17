//! Rules about the source tree that the compiler does not check.

use std::path::{Path, PathBuf};

fn sources(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { sources(&path) } else { vec![path] }).collect()
}

#[test]
fn each_layer_uses_only_those_below_it() {
    let rules: [(&str, &[&str]); 4] = [
        (
            "protocol",
            &["crate::repository", "crate::operations", "crate::front", "std::fs", "std::env", "::now("],
        ),
        ("repository", &["crate::operations", "crate::front", "println!"]),
        ("operations", &["crate::front", "println!"]),
        // Ungraded text lives in these types.
        ("front", &["memory::", "record::Entry", "Declaration", "ScarFile", ".reveal("]),
    ];
    for (layer, forbidden) in rules {
        for file in sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(layer)) {
            let text = std::fs::read_to_string(&file).unwrap();
            assert_eq!(forbidden.iter().find(|name| text.contains(**name)), None, "in {}", file.display());
        }
    }
}

#[test]
fn every_test_file_is_compiled() {
    for file in sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/it")) {
        let name = file.file_stem().unwrap().to_str().unwrap();
        assert!(name == "main" || include_str!("main.rs").contains(&format!("mod {name};")), "{name}");
    }
}
