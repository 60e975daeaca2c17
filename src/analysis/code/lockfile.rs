//! The dependencies that a lockfile pins.

use serde_json::Value;

use super::versions::Ecosystem;
use crate::protocol::format::scar::Dependency;
use crate::protocol::path;

/// Reads a lockfile. The error says why it cannot be read.
type Parser = fn(&str) -> Result<Vec<Dependency>, String>;

/// A kind of file that pins versions.
pub struct Lockfile {
    pub name: &'static str,
    /// The file beside it whose edit is about those versions.
    pub manifest: &'static str,
    pub ecosystem: Ecosystem,
    pub parse: Parser,
}

const fn kind(name: &'static str, manifest: &'static str, ecosystem: Ecosystem, parse: Parser) -> Lockfile {
    Lockfile { name, manifest, ecosystem, parse }
}

pub static LOCKFILES: [Lockfile; 13] = [
    kind("go.mod", "go.sum", Ecosystem::Go, go_mod),
    kind("Cargo.lock", "Cargo.toml", Ecosystem::Cargo, toml_packages),
    kind("package-lock.json", "package.json", Ecosystem::Npm, package_lock),
    kind("npm-shrinkwrap.json", "package.json", Ecosystem::Npm, package_lock),
    kind("pnpm-lock.yaml", "package.json", Ecosystem::Npm, pnpm_lock),
    kind("yarn.lock", "package.json", Ecosystem::Npm, yarn_lock),
    kind("bun.lock", "package.json", Ecosystem::Npm, bun_lock),
    kind("bun.lockb", "package.json", Ecosystem::Npm, binary_bun_lock),
    kind("poetry.lock", "pyproject.toml", Ecosystem::Python, toml_packages),
    kind("uv.lock", "pyproject.toml", Ecosystem::Python, toml_packages),
    kind("pdm.lock", "pyproject.toml", Ecosystem::Python, toml_packages),
    kind("Pipfile.lock", "Pipfile", Ecosystem::Python, pipfile_lock),
    kind("requirements.txt", "requirements.in", Ecosystem::Python, requirements),
];

impl Lockfile {
    /// The kind of the file at a path, if it is a lockfile.
    pub fn at(file: &str) -> Option<&'static Self> {
        LOCKFILES.iter().find(|kind| kind.name == path::file_name(file))
    }
}

/// The lockfiles that an edit of a file is about. They need not exist.
pub fn concerning(file: &str) -> impl Iterator<Item = String> {
    let is_about = |kind: &&Lockfile| [kind.name, kind.manifest].contains(&path::file_name(file));
    LOCKFILES.iter().filter(is_about).map(|kind| path::join(path::parent(file), kind.name))
}

fn pin(name: &str, version: &str) -> Dependency {
    Dependency { name: name.to_owned(), version: version.to_owned() }
}

/// Splits `name@rest`, where the name may start with the `@` of a scope.
fn split_package(text: &str) -> Option<(&str, &str)> {
    let (at, _) = text.match_indices('@').find(|(at, _)| *at > 0)?;
    Some((&text[..at], &text[at + 1..]))
}

fn fields<'v>(value: &'v Value, key: &str) -> impl Iterator<Item = (&'v String, &'v Value)> + use<'v> {
    value[key].as_object().into_iter().flatten()
}

fn toml_packages(text: &str) -> Result<Vec<Dependency>, String> {
    let document = text.parse::<toml_edit::DocumentMut>().map_err(|error| error.message().to_owned())?;
    let packages = document.get("package").and_then(|item| item.as_array_of_tables());
    let package = |table: &toml_edit::Table| {
        let field = |key| table.get(key).and_then(|item| item.as_str()).unwrap_or_default();
        pin(field("name"), field("version"))
    };
    Ok(packages.into_iter().flatten().map(package).collect())
}

/// A module that a `replace` names is there under its required version and as its replacement.
fn go_mod(text: &str) -> Result<Vec<Dependency>, String> {
    let (mut found, mut in_block) = (Vec::new(), false);
    for line in text.lines() {
        match line.split("//").next().unwrap_or_default().split_whitespace().collect::<Vec<_>>()[..] {
            ["require", "("] | ["require("] => in_block = true,
            [")"] => in_block = false,
            ["require", name, version] | [.., "=>", name, version] => found.push(pin(name, version)),
            [name, version] if in_block => found.push(pin(name, version)),
            _ => {}
        }
    }
    Ok(found)
}

fn requirements(text: &str) -> Result<Vec<Dependency>, String> {
    let requirement = |line: &str| {
        let line = line.split(['#', ';', '\\']).next()?.trim();
        let name = line.split(|c: char| !c.is_ascii_alphanumeric() && !"-_.".contains(c)).next()?;
        let exact = line.split_once("==").map_or("", |(_, rest)| rest.trim_start_matches([' ', '=']));
        let version = exact.split([' ', ',']).next()?;
        name.starts_with(|c: char| c.is_ascii_alphanumeric()).then(|| pin(name, version))
    };
    Ok(text.lines().filter_map(requirement).collect())
}

fn pipfile_lock(text: &str) -> Result<Vec<Dependency>, String> {
    let root: Value = serde_json::from_str(text).map_err(|error| error.to_string())?;
    let packages = fields(&root, "default").chain(fields(&root, "develop"));
    let version = |package: &Value| package["version"].as_str().unwrap_or_default().replace('=', "");
    Ok(packages.map(|(name, package)| pin(name, &version(package))).collect())
}

/// Version 1 nests `dependencies`, version 3 lists `packages` by path, and version 2 has both.
fn package_lock(text: &str) -> Result<Vec<Dependency>, String> {
    let root: Value = serde_json::from_str(text).map_err(|error| error.to_string())?;
    let installed = fields(&root, "packages").filter(|(path, _)| path.contains("node_modules/"));
    let mut open: Vec<_> = installed.chain(fields(&root, "dependencies")).collect();
    let mut found = Vec::new();
    while let Some((path, package)) = open.pop() {
        // A package that is installed under an alias gives its own name.
        let name = package["name"].as_str().or(path.rsplit("node_modules/").next()).unwrap_or(path);
        found.extend(package["version"].as_str().map(|version| pin(name, version)));
        open.extend(fields(package, "dependencies").filter(|(_, nested)| nested.is_object()));
    }
    Ok(found)
}

/// The keys under `packages`. They read `/name/1.0.0_peer` up to version 5, then
/// `/name@1.0.0(peer)`, and from version 9 on they have no slash before them. These files run to
/// megabytes and have a fixed layout, so they are read by line.
fn pnpm_lock(text: &str) -> Result<Vec<Dependency>, String> {
    if !text.contains("lockfileVersion") {
        return Err("it has no `lockfileVersion`".into());
    }
    let (mut found, mut in_packages) = (Vec::new(), false);
    for line in text.lines().filter(|line| !line.trim().is_empty()) {
        let Some(entry) = line.strip_prefix("  ") else {
            in_packages = line.trim_end() == "packages:";
            continue;
        };
        if !in_packages || entry.starts_with(' ') {
            continue;
        }
        let key = entry.trim_end().trim_end_matches(": {}").trim_end_matches(':').trim_matches(['\'', '"']);
        let key = key.trim_start_matches('/');
        let after_scope = if key.starts_with('@') { key.find('/').map_or(0, |slash| slash + 1) } else { 0 };
        if let Some(length) = key[after_scope..].find(['@', '/']) {
            let (name, rest) = key.split_at(after_scope + length);
            found.push(pin(name, rest[1..].split(['(', '_']).next().unwrap_or_default()));
        }
    }
    Ok(found)
}

/// An entry is an unindented line of the ranges that it serves, with `version` below it. Yarn 1 has
/// a syntax of its own and later versions have YAML, which differ here only in a colon.
fn yarn_lock(text: &str) -> Result<Vec<Dependency>, String> {
    let (mut found, mut current) = (Vec::new(), None);
    for line in text.lines() {
        if line.starts_with(|c: char| !c.is_whitespace() && c != '#') {
            let package = split_package(line.trim_start_matches('"'));
            let aliased =
                package.and_then(|(_, range)| split_package(range.strip_prefix("npm:")?.split(',').next()?));
            current = aliased.or(package).map(|(name, _)| name);
        } else if let Some((name, version)) = current.zip(line.strip_prefix("  version"))
            && version.starts_with([':', ' '])
        {
            found.push(pin(name, version.trim_matches([':', ' ', '"'])));
        }
    }
    Ok(found)
}

/// JSON with trailing commas, in which each package is a list that starts with `name@version`.
fn bun_lock(text: &str) -> Result<Vec<Dependency>, String> {
    let root = jsonc_parser::cst::CstRootNode::parse(text, &Default::default())
        .map_err(|error| error.to_string())?;
    let root = root.to_serde_value().unwrap_or_default();
    let packages = fields(&root, "packages").filter_map(|(_, package)| split_package(package[0].as_str()?));
    Ok(packages.map(|(name, version)| pin(name, version)).collect())
}

fn binary_bun_lock(_: &str) -> Result<Vec<Dependency>, String> {
    Err("this binary form cannot be read; `bun install --save-text-lockfile` replaces it".into())
}
