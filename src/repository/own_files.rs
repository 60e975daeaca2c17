//! Which of this repository's files a log means. It may come from another checkout or from an installed copy,
//! and the files of libraries often have the same names.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::Repo;
use super::git::Side;
use super::snapshot::Snapshot;
use crate::Result;
use crate::analysis::failure::Frame;
use crate::analysis::words::terms;
use crate::protocol::digest::languages::Language;
use crate::protocol::path::{self, Pattern};

/// The name of the package that a path is installed as, by the layouts of npm, pip, gem, cargo, go and composer.
static INSTALLED_AS: LazyLock<Regex> = LazyLock::new(|| {
    let layouts = [
        r"node_modules/(?:@[^/]+/)?([^/]+)/",
        r"(?:site-packages|dist-packages|\.egg|lib(?:64)?/python[0-9.]+|[Pp]ython[0-9]+/[Ll]ib)/(?<module>[^/.]+)",
        r"(?:gems|registry/src/[^/]+|rust/deps)/([^/]+?)-[0-9]+\.[^/]+/",
        r"pkg/mod/(?:[^@]*?/)([^/@]+)(?:/v[0-9]+)?@",
        r"vendor/[^/.]+/([^/]+)/(?:src|lib)/",
        r"library/(std|core|alloc|test)/src/|lib/(ruby)/[0-9.]+/[a-z_]+[./]",
    ];
    Regex::new(&format!("^.*(?:{})", layouts.join("|"))).expect("the pattern is valid")
});
/// The manifests that name a package.
const MANIFESTS: [&str; 4] = ["package.json", "Cargo.toml", "go.mod", "composer.json"];
/// With this many names at their ends in common, two paths are one file wherever they start.
const LONG_TAIL: usize = 3;
/// More files of one name than this are not read to tell them apart.
const MOST_ALIKE: usize = 20;

pub struct OwnFiles<'r> {
    repo: &'r Repo,
    present: Snapshot<'r>,
    log: &'r str,
    logged_folders: RefCell<HashMap<String, bool>>,
    by_stem: HashMap<String, Vec<String>>,
    texts: RefCell<HashMap<String, Rc<str>>>,
}

/// The form in which the names of packages, modules and files are compared.
fn folded(name: &str) -> String {
    name.to_lowercase().replace(['-', '_', '!'], "")
}

fn package_in<'t>(found: &Captures<'t>) -> &'t str {
    found.iter().skip(1).flatten().next().map_or("", |name| name.as_str())
}

fn stem(file: &str) -> String {
    folded(path::file_name(file).split('.').next().unwrap_or_default())
}

/// The names in a path, from its end.
fn from_the_end(file: &str) -> impl Iterator<Item = &str> {
    file.rsplit('/').filter(|name| !["", ".", ".."].contains(name))
}

fn shared_tail(given: &str, file: &str) -> usize {
    from_the_end(given).zip(from_the_end(file)).take_while(|(a, b)| a == b).count()
}

impl<'r> OwnFiles<'r> {
    pub fn of(repo: &'r Repo, log: &'r str) -> Result<Self> {
        let (present, mut by_stem) = (repo.present(), HashMap::<_, Vec<_>>::new());
        // Looking at each file of a working tree takes longer than all the rest.
        let files = if present.side == Side::Worktree {
            repo.git.known_files("")?
        } else {
            present.files(&Pattern::literal(String::new()))?
        };
        for file in files {
            by_stem.entry(stem(&file)).or_default().push(file);
        }
        Ok(Self {
            repo,
            present,
            log,
            logged_folders: RefCell::default(),
            by_stem,
            texts: RefCell::default(),
        })
    }

    /// A file that cannot be read shows nothing here. Whoever goes on to use it reports that.
    fn text(&self, file: &str) -> Rc<str> {
        let read = || self.present.source(file).ok().flatten().unwrap_or_default().into();
        Rc::clone(self.texts.borrow_mut().entry(file.to_owned()).or_insert_with(read))
    }

    fn has_word(&self, file: &str, word: &str) -> bool {
        let text = self.text(file);
        text.lines().any(|line| line.contains(word) && terms::words(line).any(|own| own == word))
    }

    fn named_like(&self, name: &str) -> impl Iterator<Item = &str> {
        let alike = self.by_stem.get(&stem(name)).into_iter().flatten().map(String::as_str);
        alike.filter(|file| {
            self.present.side != Side::Worktree
                || self.repo.git.top().join(file).exists()
                || self.repo.git.is_sparse()
        })
    }

    fn has(&self, file: &str) -> bool {
        self.named_like(file).any(|known| known == file)
    }

    /// Whether a file is in a package of this name, as a manifest above it says.
    fn is_in_package(&self, file: &str, package: &str) -> bool {
        let names_it = |text: &str| {
            let after_keys =
                ["\nname", "\"name\"", "module "].into_iter().flat_map(|key| text.split(key).skip(1));
            let values = after_keys.filter_map(|rest| rest.split(['\n', ',']).next());
            values
                .flat_map(|value| value.split(['"', '\'', '/', ' ', '\r']))
                .any(|name| folded(name) == folded(package))
        };
        let is_declared_in = |folder| {
            let mut manifests =
                MANIFESTS.iter().map(|name| path::join(folder, name)).filter(|it| self.has(it));
            manifests.any(|manifest| names_it(&self.text(&manifest)))
                || self.has(&path::join(folder, &format!("{package}.gemspec")))
        };
        path::ancestors(file).skip(1).any(is_declared_in)
    }

    /// Whether Python imports a file by this path: it ends so, and no package is around that.
    fn is_module(&self, file: &str, module: &str) -> bool {
        let folder = file.strip_suffix(module).filter(|folder| folder.is_empty() || folder.ends_with('/'));
        folder.is_some_and(|folder| !self.has(&format!("{folder}__init__.py")))
    }

    /// Whether a file with the name of a frame's file is that one.
    fn is_meant(&self, frame: &Frame, given: &str, file: &str) -> bool {
        if let Some(found) = INSTALLED_AS.captures(given) {
            let package = package_in(&found);
            return match found.name("module") {
                Some(module) => self.is_module(file, &given[module.start()..]),
                None => {
                    self.is_in_package(file, package) || (given.ends_with(file) && file.contains(package))
                }
            };
        }
        let shared = shared_tail(given, file);
        let (is_all_given, is_all_own) =
            (shared == from_the_end(given).count(), shared == from_the_end(file).count());
        let has_function = frame.function().map(|function| self.has_word(file, function));
        match shared {
            1 if is_all_given || is_all_own => has_function != Some(false),
            // Not every project keeps its classes in the folders of their packages.
            1 => self.text(file).contains(&format!("package {}", path::parent(given).replace('/', "."))),
            _ => is_all_given || is_all_own || has_function.unwrap_or(shared >= LONG_TAIL),
        }
    }

    /// Whether the log has the path of a folder. Its bare name may be any word.
    fn is_in_log(&self, folder: &str) -> bool {
        let is_path = |(at, _): (usize, &str)| {
            let goes_on =
                self.log[at + folder.len()..].starts_with(|c: char| c.is_alphanumeric() || "/-_".contains(c));
            !goes_on && (folder.contains('/') || self.log[..at].ends_with('/'))
        };
        *self
            .logged_folders
            .borrow_mut()
            .entry(folder.to_owned())
            .or_insert_with(|| self.log.match_indices(folder).any(is_path))
    }

    /// For a path that a workspace's tool gives from a package: the file in the one package that the log names.
    fn in_named_package(&self, given: &str) -> Option<String> {
        let is_package = |folder: &str| MANIFESTS.iter().any(|name| self.has(&path::join(folder, name)));
        let is_named = |file: &&str| {
            let folder = file.strip_suffix(given).and_then(|folder| folder.strip_suffix('/'));
            folder.is_some_and(|folder| is_package(folder) && self.is_in_log(folder))
        };
        let named: Vec<_> = self.named_like(given).filter(is_named).take(2).collect();
        if let [only] = named[..] { Some(only.to_owned()) } else { None }
    }

    /// A path whose last names have the letter case of the file that fits it best. Some tools on Windows print
    /// every path in lower case.
    fn in_own_case(&self, given: &str) -> String {
        let has_drive = matches!(given.as_bytes(), [_, b':', b'/', ..]);
        let in_any_case = |file: &str| shared_tail(&given.to_lowercase(), &file.to_lowercase());
        let alike = self.named_like(given).filter(|_| has_drive || self.repo.ignores_case());
        let Some(best) = alike.max_by_key(|file| (in_any_case(file), shared_tail(given, file))) else {
            return given.to_owned();
        };
        let mut own = from_the_end(best).take(in_any_case(best));
        let respelt = |name| from_the_end(name).next().and_then(|_| own.next()).unwrap_or(name);
        let mut names: Vec<_> = given.rsplit('/').map(respelt).collect();
        names.reverse();
        names.join("/")
    }

    fn by_path(&self, frame: &Frame, given: &str) -> Option<String> {
        let located = self.repo.locate(given.trim_start_matches("file://").as_ref()).ok();
        if let Some(file) =
            located.filter(|file| self.has(file) && (given.contains('/') || file.contains('/')))
        {
            return Some(file);
        }
        let mut alike: Vec<_> = self.named_like(given).map(|file| (shared_tail(given, file), file)).collect();
        let longest = alike.iter().map(|(shared, _)| *shared).max().filter(|shared| *shared > 0)?;
        // A file at the root is no worse for having fewer names in its path.
        alike.retain(|(shared, file)| *shared == longest || *shared == from_the_end(file).count());
        alike.sort_by_key(|(shared, file)| (std::cmp::Reverse(*shared), file.len()));
        alike.truncate(MOST_ALIKE);
        alike.retain(|(_, file)| self.is_meant(frame, given, file));
        let (longest, first) = *alike.first()?;
        let has_place = |file: &str| {
            frame.function().is_none_or(|function| self.has_word(file, function))
                && frame.line.is_none_or(|line| line <= self.text(file).lines().count())
        };
        alike.retain(|(shared, _)| *shared == longest);
        if alike.len() == 1 || longest == from_the_end(first).count() {
            return Some(first.to_owned());
        }
        alike.retain(|(_, file)| has_place(file));
        if let [(_, only)] = alike[..] { Some(only.to_owned()) } else { None }
    }

    /// For a frame without a file: the one that is named after its type or its module, and has its function.
    fn by_name(&self, frame: &Frame) -> Option<String> {
        let (function, owners) = frame.name.split_last()?;
        let is_its_own = |file: &&str| {
            Language::of(file).is_some() && self.has_word(file, function) && self.may_define(file, frame)
        };
        let mut named = owners.iter().rev().take(2).flat_map(|owner| self.named_like(owner).take(MOST_ALIKE));
        named.find(is_its_own).map(str::to_owned)
    }

    /// Whether a file is in the crate or the namespace that a frame's name starts with, and has its type.
    pub fn may_define(&self, file: &str, frame: &Frame) -> bool {
        match (&frame.package, &frame.name[..]) {
            (Some(package), _) => self.is_in_package(file, package),
            (None, [first, .., owner, _]) => self.has_word(file, first) && self.has_word(file, owner),
            (None, [owner, _]) => self.has_word(file, owner),
            _ => true,
        }
    }

    /// Whether a frame is in a file that was renamed from `old` to `new`.
    pub fn was_meant(&self, frame: &Frame, old: &str, new: &str) -> bool {
        let given = frame.file.as_deref().unwrap_or_default();
        let is_installed_from_here = |found: Captures| match found.name("module") {
            Some(module) => old.ends_with(&given[module.start()..]),
            None => self.is_in_package(new, package_in(&found)),
        };
        INSTALLED_AS
            .captures(given)
            .map_or(old.contains('/') || old == given || frame.function().is_some(), is_installed_from_here)
            && frame.function().is_none_or(|function| self.has_word(new, function))
    }

    /// Whether some manifest here names this package.
    pub fn has_package(&self, package: &str) -> bool {
        MANIFESTS
            .iter()
            .flat_map(|name| self.named_like(name))
            .any(|manifest| self.is_in_package(manifest, package))
    }

    /// The file that a frame is in, if that is one of this repository.
    pub fn file_of(&self, frame: &Frame) -> Option<String> {
        match &frame.file {
            Some(given) => {
                let given = self.in_own_case(given);
                self.in_named_package(&given).or_else(|| self.by_path(frame, &given))
            }
            None => self.by_name(frame),
        }
    }
}
