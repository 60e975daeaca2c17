//! Which packages stand for which product, as `psycopg` does for PostgreSQL.

use std::collections::HashMap;

use super::source_lines;
use crate::analysis::words::alternative::{chunks, name_key, squash};
use crate::analysis::words::keyword;
use crate::protocol::path;
use crate::protocol::text::with_line_feeds;

pub const MANIFESTS: [&str; 11] = [
    "package.json",
    "Cargo.toml",
    "go.mod",
    "pyproject.toml",
    "requirements.txt",
    "setup.py",
    "Gemfile",
    "composer.json",
    "pom.xml",
    "build.gradle",
    "Dockerfile",
];
/// What shows that an import is of the project's own code.
const LOCAL_IMPORTS: [&str; 7] = ["\"./", "'./", "\"../", "'../", "from .", "crate::", "super::"];

/// Whether a file lists dependencies.
pub fn is_manifest(file: &str) -> bool {
    let name = path::file_name(file).to_ascii_lowercase();
    MANIFESTS.iter().any(|manifest| manifest.eq_ignore_ascii_case(&name))
        || name.starts_with("requirements")
        || name.contains("compose.")
        || name.ends_with(".csproj")
}

/// Where the manifests that a file is built with may be.
pub fn manifests_above(file: &str) -> impl Iterator<Item = String> {
    path::ancestors(file)
        .skip(1)
        .flat_map(|folder| MANIFESTS.iter().map(move |name| path::join(folder, name)))
}

/// The lines that name other people's packages, each with its number from 1.
pub fn importing_lines<'s>(file: &str, code: &'s str) -> Vec<(usize, &'s str)> {
    let (in_manifest, mut in_go_imports) = (is_manifest(file), false);
    let mut found = Vec::new();
    for (number, read) in (1..).zip(source_lines::read(file, code)) {
        let line = read.text;
        in_go_imports = line.starts_with("import (") || (in_go_imports && !line.starts_with(')'));
        let starts_import = ["} from ", "using ", "require "].iter().any(|start| line.starts_with(start));
        let loads_module = ["require('", "require(\""].iter().any(|call| line.contains(call));
        let is_import = in_manifest || in_go_imports || starts_import || loads_module || read.is_import();
        if is_import && !LOCAL_IMPORTS.iter().any(|sign| line.contains(sign)) {
            found.push((number, line));
        }
    }
    found
}

/// The part of an import that names the package, without the names that it is given here.
fn package_part<'s>(file: &str, line: &'s str) -> &'s str {
    if is_manifest(file) {
        return line;
    }
    let quoted = line.split(['"', '\'']).nth(1);
    quoted.unwrap_or_else(|| {
        [" import ", " as ", "::"].iter().fold(line, |line, cut| line.split(cut).next().unwrap_or(line))
    })
}

#[derive(Clone, Default)]
pub struct Product {
    /// The keys of its names.
    pub keys: Vec<String>,
    /// The stems of the words for its kind, such as "database".
    pub kinds: Vec<String>,
}

/// A line of a products file that cannot be read, by its number.
pub struct BadLine(pub usize);

#[derive(Default)]
pub struct Products {
    /// By the letters and digits of a package's name.
    by_package: HashMap<String, Vec<Product>>,
}

impl Products {
    pub fn built_in() -> Self {
        let mut products = Self::default();
        products.extend(include_str!("products.txt"));
        products
    }

    /// Adds the products in a file, and returns the lines that are none.
    pub fn extend(&mut self, text: &str) -> Vec<BadLine> {
        let (mut kinds, mut bad_lines) = (Vec::new(), Vec::new());
        for (number, line) in (1..).zip(with_line_feeds(text).lines().map(str::trim)) {
            if let Some(heading) = line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
                kinds = heading.split(',').filter_map(|word| keyword(word.trim())).collect();
            } else if line.is_empty() || line.starts_with('#') {
                continue;
            } else if let Some((names, packages)) = line.split_once(':') {
                let product =
                    Product { keys: names.split(',').map(name_key).collect(), kinds: kinds.clone() };
                for package in packages.split([' ', '\t', ',']).chain(names.split(',')) {
                    self.add(package.rsplit('/').next().unwrap_or(package), product.clone());
                }
            } else {
                bad_lines.push(BadLine(number));
            }
        }
        bad_lines
    }

    fn add(&mut self, package: &str, product: Product) {
        let name = squash(package);
        if !name.is_empty() {
            self.by_package.entry(name).or_default().push(product);
        }
    }

    /// Adds the names that a manifest gives to packages: `db = { package = "pg" }` or `"db": "npm:pg@8"`.
    pub fn add_aliases(&mut self, manifest: &str) {
        for line in manifest.lines() {
            let Some((before, after)) = line.split_once("package = \"").or(line.split_once("\"npm:")) else {
                continue;
            };
            let (Some(alias), Some(real)) = (chunks(before).last(), after.split('"').next()) else {
                continue;
            };
            let parts = chunks(real).flat_map(|name| name.split('-').chain([name]));
            let mut products: Vec<_> = parts.flat_map(|name| self.of_package(name)).cloned().collect();
            products.push(Product { keys: chunks(real).map(name_key).collect(), kinds: Vec::new() });
            products.into_iter().for_each(|product| self.add(alias, product));
        }
    }

    fn of_package(&self, name: &str) -> &[Product] {
        self.by_package.get(&squash(name)).map_or(&[], Vec::as_slice)
    }

    /// The products that an importing line stands for, each with the package that does.
    pub fn imported_by<'s>(&self, file: &str, line: &'s str) -> Vec<(&'s str, &Product)> {
        let names = chunks(package_part(file, line)).flat_map(|chunk| {
            // `better-sqlite3` wraps SQLite, and `elastic-scroll` has nothing to do with Elasticsearch.
            let versioned = chunk.split('-').filter(|part| part.ends_with(|c: char| c.is_ascii_digit()));
            chunk.split('.').chain(versioned).chain([chunk])
        });
        names.flat_map(|name| self.of_package(name).iter().map(move |product| (name, product))).collect()
    }

    /// The products that a file imports.
    pub fn used_in(&self, file: &str, code: &str) -> Vec<&Product> {
        let imports =
            importing_lines(file, code).into_iter().flat_map(|(_, line)| self.imported_by(file, line));
        imports.map(|(_, product)| product).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::Products;

    fn is_postgres(products: &Products, file: &str, line: &str) -> bool {
        products.used_in(file, line).iter().any(|product| product.keys.contains(&"postgres".to_owned()))
    }

    #[test]
    fn a_package_stands_for_its_product_only_where_it_is_imported() {
        let mut products = Products::default();
        assert!(products.extend(include_str!("products.txt")).is_empty());
        products.add_aliases("\"store\": \"npm:pg@8\",\ndb = { package = \"tokio-postgres\" }");
        for (file, line, expected) in [
            ("a.py", "from psycopg2.extras import Json", true),
            ("a.ts", "import { Pool } from 'pg'", true),
            ("a.go", "import \"github.com/jackc/pgx/v5\"", true),
            ("requirements.txt", "asyncpg==0.29", true),
            ("a.ts", "import { Pool } from 'store'", true),
            ("a.rs", "use db::Client;", true),
            ("a.py", "import pygame as pg", false),
            ("a.ts", "import pg from './pg'", false),
            ("a.py", "pg = page()", false),
        ] {
            assert_eq!(is_postgres(&products, file, line), expected, "{line}");
        }
    }
}
