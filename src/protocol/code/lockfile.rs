//! The dependencies that a lockfile pins.

use serde_json::Value;

use crate::protocol::format::scar::Dependency;

/// Each file that pins versions, and the files beside it whose edit is about those versions.
pub const LOCKFILES: [(&str, &[&str]); 6] = [
    ("go.mod", &["go.sum"]),
    ("package-lock.json", &["package.json"]),
    ("Cargo.lock", &["Cargo.toml"]),
    ("poetry.lock", &["pyproject.toml"]),
    ("uv.lock", &["pyproject.toml"]),
    ("requirements.txt", &[]),
];

fn pin(name: &str, version: &str) -> Dependency {
    Dependency { name: name.to_owned(), version: version.to_owned() }
}

/// Reads the lockfile with this name. The error says why it cannot be read.
pub fn parse(name: &str, text: &str) -> Result<Vec<Dependency>, String> {
    Ok(match name {
        "go.mod" => go_mod(text),
        "requirements.txt" => text.lines().filter_map(requirement).collect(),
        "package-lock.json" => package_lock(&serde_json::from_str(text).map_err(|error| error.to_string())?),
        _ => {
            let document =
                text.parse::<toml_edit::DocumentMut>().map_err(|error| error.message().to_owned())?;
            let packages =
                document.get("package").and_then(|item| item.as_array_of_tables()).into_iter().flatten();
            let field = |table: &'_ toml_edit::Table, key| {
                table.get(key).and_then(|item| item.as_str()).unwrap_or_default().to_owned()
            };
            packages
                .map(|table| Dependency { name: field(table, "name"), version: field(table, "version") })
                .collect()
        }
    })
}

fn go_mod(text: &str) -> Vec<Dependency> {
    let (mut found, mut inside) = (Vec::new(), false);
    for line in text.lines() {
        match line.split("//").next().unwrap_or_default().split_whitespace().collect::<Vec<_>>()[..] {
            ["require", "("] | ["require("] => inside = true,
            [")"] => inside = false,
            ["require", name, version] => found.push(pin(name, version)),
            [name, version] if inside => found.push(pin(name, version)),
            _ => {}
        }
    }
    found
}

fn requirement(line: &str) -> Option<Dependency> {
    let line = line.split(['#', ';', '\\']).next()?.trim();
    let name = line.split(|c: char| !c.is_ascii_alphanumeric() && !"-_.".contains(c)).next()?;
    let version = line
        .split_once("==")
        .and_then(|(_, rest)| rest.trim_start_matches([' ', '=']).split([' ', ',']).next());
    name.starts_with(|c: char| c.is_ascii_alphanumeric()).then(|| pin(name, version.unwrap_or_default()))
}

/// Version 1 nests `dependencies`, version 3 lists `packages` by path, and version 2 has both.
fn package_lock(root: &Value) -> Vec<Dependency> {
    let entries = |value: &'_ Value, key: &str| value[key].as_object().cloned().unwrap_or_default();
    let mut open: Vec<_> =
        entries(root, "packages").into_iter().filter(|(path, _)| path.contains("node_modules/")).collect();
    open.extend(entries(root, "dependencies"));
    let mut found = Vec::new();
    while let Some((path, package)) = open.pop() {
        found.extend(
            package["version"]
                .as_str()
                .map(|version| pin(path.rsplit("node_modules/").next().unwrap_or(&path), version)),
        );
        open.extend(entries(&package, "dependencies").into_iter().filter(|(_, nested)| nested.is_object()));
    }
    found
}

/// Whether a pinned dependency is the one that an anchor means. The anchor's version may be
/// absent, a prefix such as `9.5`, or a range such as `>=1.2, <2`.
pub fn is_meant(anchor: &Dependency, pinned: &Dependency) -> bool {
    let name = |dependency: &Dependency| dependency.name.to_ascii_lowercase().replace(['_', '.'], "-");
    let (wanted, version) = (anchor.version.trim_start_matches('v'), pinned.version.trim_start_matches('v'));
    let in_range = || {
        let padded =
            format!("{version}{}", ".0".repeat(2_usize.saturating_sub(version.matches('.').count())));
        semver::VersionReq::parse(wanted)
            .ok()
            .zip(padded.parse().ok())
            .is_some_and(|(range, version)| range.matches(&version))
    };
    name(anchor) == name(pinned)
        && match wanted.starts_with(['<', '>', '=', '^', '~']) || wanted.ends_with('*') {
            true => in_range(),
            false => {
                wanted.is_empty()
                    || version
                        .strip_prefix(wanted)
                        .is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '+']))
            }
        }
}
