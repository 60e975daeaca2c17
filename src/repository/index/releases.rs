//! Which release first had a commit.
//!
//! A release is a tag whose name ends in a version. The commits that each one brought are worked out once for a set of
//! tags. In a repository of several packages, a tag such as `parser-1.2` releases only the folder `parser`.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use super::schema::{RELEASES, Release, Releases};
use super::{Index, Ranges};
use crate::analysis::code::products::MANIFESTS;
use crate::protocol::fold::Ancestry;
use crate::protocol::oid::Oid;
use crate::protocol::{path, text};
use crate::repository::git::{Commit, Objects};

/// Folders in which projects keep their packages, beside the top one.
const PACKAGE_FOLDERS: [&str; 6] = ["", "packages", "crates", "libs", "apps", "modules"];
/// A tag that starts with one of these only marks a place, whatever number follows.
const BOOKMARKS: [&str; 8] = ["after", "archive", "backup", "before", "deploy", "pre", "tmp", "wip"];

impl Releases {
    /// The folder of the package that has most of these files. It is empty if they are in none.
    pub fn package_of<'f>(&self, files: impl Iterator<Item = &'f str>) -> &str {
        let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
        for file in files {
            let package = path::ancestors(file).find_map(|folder| self.0.get_key_value(folder));
            *counts.entry(package.map_or("", |(folder, _)| folder)).or_default() += 1;
        }
        counts.into_iter().rev().max_by_key(|(_, count)| *count).map_or("", |(folder, _)| folder)
    }

    /// The first release that has a commit, among those of one package or else of all.
    pub fn first_with(&self, index: &Index, commit: Oid, package: Option<&str>) -> Option<&Release> {
        let (number, hash) = (index.number(commit), text::hash(commit));
        let has_it = |it: &&Release| {
            number.is_some_and(|number| it.numbers.contains(number)) || it.others.contains(&hash)
        };
        let wanted = self.0.iter().filter(|(folder, _)| package.is_none_or(|package| package == *folder));
        wanted.filter_map(|(_, releases)| releases.iter().find(has_it)).min_by_key(|it| it.time)
    }

    /// The first release of a package that has a commit, and all of `head` or a higher version. Where tags
    /// have several names before their versions, that of `head`'s last release comes first.
    pub fn first_after(&self, index: &Index, (commit, head): (u32, u32), package: &str) -> Option<&Release> {
        let numbered = self.0.get(package)?.iter().filter_map(|it| Some((it, index.number(it.commit)?)));
        let (own, _) = numbered.clone().rfind(|(_, number)| index.reaches(head, *number))?;
        let upgrades = numbered.filter(|(it, number)| {
            index.reaches(*number, commit)
                && (index.reaches(*number, head) || numbers_in(&it.tag) > numbers_in(&own.tag))
        });
        upgrades.map(|(it, _)| it).min_by_key(|it| (package_name(&it.tag) != package_name(&own.tag), it.time))
    }
}

/// Whether a tag names a release, as `1.2`, `shop-7_1`, `v3` and `release-12` do, and `wip2` and `jira-123` do not.
fn is_version(tag: &str) -> bool {
    let is_dotted = tag
        .as_bytes()
        .windows(3)
        .any(|it| it[0].is_ascii_digit() && b"._".contains(&it[1]) && it[2].is_ascii_digit());
    let name = tag[..tag.find(|c: char| c.is_ascii_digit()).unwrap_or(0)]
        .trim_end_matches(['-', '_', '/'])
        .to_lowercase();
    if name.split(['-', '_', '/']).next().is_some_and(|first| BOOKMARKS.contains(&first)) {
        return false;
    }
    let mark = name.rsplit(['-', '_', '/', '@']).next().unwrap_or_default();
    is_dotted
        || (tag.contains(|c: char| c.is_ascii_digit())
            && ["", "v", "r", "rel", "release", "version", "build"].contains(&mark))
}

fn numbers_in(tag: &str) -> Vec<u64> {
    tag.split(|c: char| !c.is_ascii_digit()).filter_map(|number| number.parse().ok()).collect()
}

/// What stands before the version in a tag: `parser` in `parser-v1.2` and in `@shop/parser@1.2`.
fn package_name(tag: &str) -> &str {
    let starts_version = |(at, _): &(usize, &str)| {
        tag[at + 1..].trim_start_matches('v').starts_with(|c: char| c.is_ascii_digit())
    };
    let name = &tag[..tag.match_indices(['-', '@', '/', '_']).find(starts_version).map_or(0, |(at, _)| at)];
    name.strip_prefix('@').map_or(name, path::file_name)
}

/// The folder of the package that a tag releases, or an empty one.
fn package_folder(objects: &Objects, name: &str, tagged: &Commit) -> String {
    let has_manifest = |folder: &String| {
        objects
            .lookup(tagged.tree, folder)
            .is_some_and(|tree| MANIFESTS.iter().any(|file| objects.lookup(tree, file).is_some()))
    };
    let mut folders =
        PACKAGE_FOLDERS.iter().filter(|_| !name.is_empty()).map(|parent| path::join(parent, name));
    folders.find(has_manifest).unwrap_or_default()
}

impl Index {
    /// What each of these tags adds to those before it.
    fn in_turn(&self, objects: &Objects, tags: Vec<(&str, Commit)>) -> Vec<Release> {
        let (mut released, mut seen, mut releases) = (Ranges::default(), HashSet::new(), Vec::new());
        for (tag, commit) in tags {
            let (mut open, mut numbers, mut others) = (vec![commit.id], Vec::new(), Vec::new());
            while let Some(id) = open.pop() {
                match self.number(id) {
                    Some(number) if released.contains(number) => {}
                    Some(number) => numbers.extend(self.ancestors(number).0),
                    None if seen.insert(id) => {
                        others.push(text::hash(id));
                        open.extend(objects.commit(id).into_iter().flat_map(|commit| commit.parents));
                    }
                    None => {}
                }
            }
            let numbers = Ranges::union(numbers).without(&released);
            released = Ranges::union([released.0, numbers.0.clone()].concat());
            releases.push(Release {
                tag: tag.to_owned(),
                commit: commit.id,
                time: commit.time,
                numbers,
                others,
            });
        }
        releases
    }

    /// Tags in the order of their commits' dates, but none before one of its ancestors, whatever the clocks said.
    fn oldest_first<'t>(&self, mut tags: Vec<(&'t str, Commit)>) -> Vec<(&'t str, Commit)> {
        let depth = |commit: &Commit| {
            self.number(commit.id).map_or(usize::MAX, |number| self.ancestors(number).count())
        };
        // Of one commit's tags, `v1.1.0` says more than `v1`, and is later than `v1.1.0-rc1`.
        tags.sort_by_cached_key(|(tag, commit)| {
            (depth(commit), Reverse(tag.matches('.').count().min(2)), tag.len(), *tag)
        });
        let mut latest: Option<(u32, i64)> = None;
        for (_, commit) in &mut tags {
            let Some(number) = self.number(commit.id) else { continue };
            match latest {
                Some((ancestor, time)) if time > commit.time && self.reaches(number, ancestor) => {
                    commit.time = time
                }
                Some((_, time)) if time > commit.time => {}
                _ => latest = Some((number, commit.time)),
            }
        }
        tags.sort_by_key(|(_, commit)| commit.time);
        tags
    }

    /// The releases among these tags, which come with the objects that they name.
    pub fn releases(&self, objects: &Objects, tags: &[(String, Oid)]) -> Releases {
        let digest = text::hash(Vec::from_iter(
            tags.iter().flat_map(|(tag, id)| [tag.as_bytes(), id.as_ref()].concat()),
        ));
        if let Some((_, releases)) = self.cache.get(&RELEASES, "").filter(|(known, _)| *known == digest) {
            return releases;
        }
        let numbered = tags.iter().filter(|(tag, _)| is_version(tag));
        let tagged =
            numbered.filter_map(|(tag, id)| Some((tag.as_str(), objects.commit(objects.peeled(*id))?)));
        let mut by_folder: BTreeMap<String, Vec<_>> = BTreeMap::new();
        for (tag, commit) in self.oldest_first(tagged.collect()) {
            by_folder
                .entry(package_folder(objects, package_name(tag), &commit))
                .or_default()
                .push((tag, commit));
        }
        let all = by_folder.into_iter().map(|(folder, tags)| (folder, self.in_turn(objects, tags)));
        let kept = (digest, Releases(all.collect()));
        self.cache.put(&RELEASES, "", &kept);
        kept.1
    }
}
