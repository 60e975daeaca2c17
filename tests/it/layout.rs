//! Rules about the source tree that the compiler does not check.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

fn sources(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { sources(&path) } else { vec![path] }).collect()
}

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src")
}

/// The source files of a folder below `src`, each with its code. Comments are left out.
fn code_in(folder: &str) -> Vec<(PathBuf, String)> {
    let code = |file: &Path| {
        let text = std::fs::read_to_string(file).unwrap();
        text.lines().filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n")
    };
    let files = sources(&root().join(folder))
        .into_iter()
        .filter(|file| file.extension().is_some_and(|end| end == "rs"));
    files.map(|file| (file.clone(), code(&file))).collect()
}

#[track_caller]
fn assert_free_of(folder: &str, forbidden: &[String]) {
    for (file, code) in code_in(folder) {
        // A limit on a parse's time needs a stopwatch. It tells no date.
        let code =
            if file.ends_with("protocol/limits.rs") { code.replace("Instant::now(", "") } else { code };
        assert_eq!(forbidden.iter().find(|name| code.contains(*name)), None, "in {}", file.display());
    }
}

/// With an order, there can be no cycle.
fn assert_ordered(parent: &str, modules: &[&str]) {
    for (position, module) in modules.iter().enumerate() {
        let path = |later: &&str| format!("crate::{}{later}", parent.replace('/', "::"));
        assert_free_of(
            &format!("{parent}{module}"),
            &modules[position + 1..].iter().map(path).collect::<Vec<_>>(),
        );
    }
}

#[test]
fn each_module_uses_only_those_before_it() {
    assert_ordered("", &["protocol", "analysis", "repository", "operations", "conformance", "front"]);
    assert_ordered("protocol/", &["trust", "record", "format", "fold"]);
    assert_ordered("analysis/", &["words", "code"]);
    assert_ordered("repository/", &["git", "rewrites", "index", "memory", "drift"]);
    assert_ordered(
        "operations/",
        &["select", "gate", "retrieve", "clone", "write", "scars", "journal", "insight"],
    );
}

/// A module's path below the crate, such as `["analysis", "past"]`.
type Module = Vec<String>;

fn module_of(file: &Path) -> Module {
    let below = file.strip_prefix(root()).unwrap().with_extension("");
    below.iter().map(|name| name.to_str().unwrap().to_owned()).filter(|name| name != "mod").collect()
}

/// `a::{b, c::{d, e}}` as three paths.
fn without_braces(import: &str) -> BTreeSet<String> {
    let Some((head, rest)) = import.split_once('}') else { return [import.to_owned()].into() };
    let (before, list) = head.rsplit_once('{').unwrap();
    list.split(',').flat_map(|item| without_braces(&format!("{before}{}{rest}", item.trim()))).collect()
}

/// The file that a path leads to from a module, unless it is another crate's.
fn file_behind(path: &str, from: &Module, all: &BTreeMap<Module, String>) -> Option<Module> {
    let mut module = from.clone();
    for (position, name) in path.split("::").enumerate() {
        match name {
            "crate" => module.clear(),
            "super" => _ = module.pop(),
            "self" => {}
            _ if position == 0 => return None,
            _ => module.push(name.to_owned()),
        }
    }
    (1..=module.len()).rev().map(|length| module[..length].to_vec()).find(|start| all.contains_key(start))
}

/// The files that each one imports from. A folder's `mod.rs` and the files below it may use each other.
fn imports() -> BTreeMap<Module, BTreeSet<Module>> {
    let all: BTreeMap<_, _> = code_in("").into_iter().map(|(file, code)| (module_of(&file), code)).collect();
    let imports_of = |module: &Module, code: &str| {
        let statements = code.split("\nuse ").skip(1).map(|rest| rest.split(';').next().unwrap());
        let files = statements.flat_map(without_braces).filter_map(|path| file_behind(&path, module, &all));
        files.filter(|other| !other.starts_with(module) && !module.starts_with(other)).collect()
    };
    all.iter().map(|(module, code)| (module.clone(), imports_of(module, &format!("\n{code}")))).collect()
}

#[test]
fn no_files_import_each_other() {
    let mut left = imports();
    assert!(left[&module_of(&root().join("analysis/past.rs"))].len() > 1, "the imports were not read");
    // A file is in no cycle if it imports none of those that are left, or none of them imports it.
    loop {
        let imported: BTreeSet<_> = left.values().flatten().cloned().collect();
        let known: BTreeSet<_> = left.keys().cloned().collect();
        left.retain(|module, imports| imported.contains(module) && !imports.is_disjoint(&known));
        if left.len() == known.len() {
            break;
        }
    }
    assert_eq!(Vec::from_iter(left.keys().map(|module| module.join("::"))), [""; 0]);
}

#[test]
fn each_layer_touches_only_what_it_may() {
    for pure in ["protocol", "analysis"] {
        assert_free_of(pure, &["std::fs", "std::env", "std::process", "::now("].map(String::from));
    }
    for silent in ["protocol", "analysis", "repository", "operations"] {
        assert_free_of(silent, &["println!".into()]);
    }
    assert_free_of("operations", &["Command::new(\"git\")".into(), ".command(".into()]);
}

/// Each asks the pass for its own groups of rules, so no two can read a change in different ways.
#[test]
fn no_view_of_a_change_calls_another() {
    let views = [".guard(&", ".gates().check(", ".gates().lint(", ".gates().enforce(", ".search().change("];
    for (file, code) in code_in("operations") {
        let code = String::from_iter(code.split_whitespace());
        assert_eq!(views.iter().find(|view| code.contains(*view)), None, "in {}", file.display());
        let reads_base = code.contains("base::read(");
        assert_eq!(reads_base, file.ends_with("gate/case/mod.rs"), "in {}", file.display());
    }
}

#[test]
fn every_test_file_is_compiled() {
    for file in sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/it")) {
        if file.extension().is_none_or(|end| end != "rs") {
            continue;
        }
        let name = file.file_stem().unwrap().to_str().unwrap();
        let name =
            if name == "mod" { file.parent().unwrap().file_name().unwrap().to_str().unwrap() } else { name };
        let declared = [include_str!("main.rs"), include_str!("model/mod.rs")].concat();
        assert!(name == "main" || declared.contains(&format!("mod {name};")), "{name}");
    }
}

#[test]
fn text_is_made_safe_in_one_place() {
    let places = ["protocol/trust/shown.rs", "protocol/text.rs", "protocol/record/block.rs"];
    for (file, code) in
        code_in("").into_iter().filter(|(file, _)| !places.iter().any(|it| file.ends_with(it)))
    {
        let calls = ["neutralise(", "secrets::redact("];
        assert_eq!(calls.iter().find(|call| code.contains(*call)), None, "in {}", file.display());
    }
}
