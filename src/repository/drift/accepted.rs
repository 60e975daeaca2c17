//! The versions of anchored code that someone has accepted: that of the baseline, those that were
//! reaffirmed, and what a merge makes of them.

use std::ops::Range;

use super::Inspector;
use super::baseline::{Baseline, split_key};
use crate::protocol::digest::gist::Gist;
use crate::protocol::digest::{file_digest, file_matches, symbols};
use crate::protocol::fold::{Ancestry, Entry};
use crate::protocol::format::reaffirmation::{self, AcceptedCode, Reaffirmation};
use crate::protocol::oid::Oid;
use crate::protocol::path::{self, Pattern};
use crate::protocol::{limits, text};
use crate::repository::memory::spellings;
use crate::repository::snapshot::source_text;
use crate::repository::sources::Unreadable;

/// Finding a version by a symbol's digest means parsing each, so only this many are tried.
const MOST_PARSED: usize = 20;

/// One version of a file, or of a symbol in it.
#[derive(Clone, Copy)]
pub struct CodeVersion<'a> {
    pub file: &'a str,
    pub symbol: Option<&'a str>,
    /// The whole file.
    pub bytes: &'a [u8],
}

/// All that has been accepted for one record.
pub struct Accepted<'a> {
    inspector: &'a Inspector<'a>,
    pub entry: &'a Entry,
    pub baseline: Baseline,
    reaffirmations: Vec<Reaffirmation>,
}

impl<'a> Inspector<'a> {
    pub fn accepted(&'a self, entry: &'a Entry) -> Accepted<'a> {
        let (baseline, reaffirmations) = (self.baseline_of(entry), self.reaffirmations(entry));
        Accepted { inspector: self, entry, baseline, reaffirmations }
    }

    /// Those of a scar file, oldest first.
    pub fn reaffirmations(&self, entry: &Entry) -> Vec<Reaffirmation> {
        if entry.in_file().is_none() {
            return Vec::new();
        }
        let folders = spellings(&entry.id).into_iter().map(|id| reaffirmation::folder_of(&id));
        let files = folders
            .filter(|folder| self.now.may_have(folder))
            .flat_map(|folder| self.files(&Pattern::literal(folder)));
        let mut found = Vec::new();
        for file in &Vec::from_iter(files.filter(|file| path::extension(file) == "yaml")) {
            match Reaffirmation::parse(&text::decode(&self.stored(file).unwrap_or_default())) {
                Ok(reaffirmation) => found.push(reaffirmation),
                Err(fault) => self.memory.report(Unreadable::syntax(file, &fault)),
            }
        }
        found.sort_by(|a, b| a.date.cmp(&b.date));
        found
    }

    /// What is left of a specimen without comments and formatting.
    pub fn essential_tokens(&self, specimen: CodeVersion) -> Option<Vec<String>> {
        let source = source_text(specimen.bytes);
        let parts: Vec<Range<usize>> = match specimen.symbol {
            None => Vec::from_iter(Some(0..source.len())),
            Some(name) => {
                let declared = self.memory.symbols(specimen.file, &source);
                symbols::named(&declared, name).iter().map(|symbol| symbol.bytes.clone()).collect()
            }
        };
        let gist_tokens = self.memory.gist_tokens(specimen.file, &source).filter(|_| !parts.is_empty())?;
        Some(gist_tokens.within(&parts).into_iter().map(str::to_owned).collect())
    }

    fn gist(&self, specimen: CodeVersion) -> Option<Gist> {
        self.essential_tokens(specimen).map(|tokens| gist_of(&tokens))
    }

    fn has_digest(&self, CodeVersion { file, symbol, bytes }: CodeVersion, digest: &str) -> bool {
        let Some(name) = symbol else { return file_matches(digest, bytes) };
        let source = source_text(bytes);
        symbols::has_digest(file, &source, &self.memory.symbols(file, &source), name, digest)
    }

    pub fn bytes_at(&self, commit: Oid, file: &str) -> Option<Vec<u8>> {
        let objects = &self.memory.objects;
        objects.blob(objects.lookup(objects.commit(commit)?.tree, file)?, limits::INPUT)
    }

    fn gist_at(&self, commit: Oid, key: &str) -> Option<Gist> {
        let (file, symbol) = split_key(key);
        self.gist(CodeVersion { file, symbol, bytes: &self.bytes_at(commit, file)? })
    }
}

pub fn gist_of(tokens: &[String]) -> Gist {
    Gist::of(&tokens.iter().map(String::as_str).collect::<Vec<_>>())
}

impl Accepted<'_> {
    /// What was reaffirmed for an anchor, under whatever name its file had, oldest first.
    fn reaffirmed(&self, key: &str) -> Vec<&AcceptedCode> {
        let (file, symbol) = split_key(key);
        let is_same_anchor = |other: &str| {
            let (other_file, other_symbol) = split_key(other);
            let was_renamed = || self.inspector.renames(other_file).iter().any(|name| name == file);
            other_symbol == symbol && (other_file == file || was_renamed())
        };
        let mut found = Vec::new();
        for (other, code) in self.reaffirmations.iter().flat_map(|reaffirmation| &reaffirmation.anchors) {
            if is_same_anchor(other) && !found.contains(&code) {
                found.push(code);
            }
        }
        found
    }

    /// The digest that was last accepted for an anchor.
    pub fn latest_digest(&self, key: &str) -> String {
        let reaffirmed = self.reaffirmed(key).last().map(|code| &code.digest);
        reaffirmed.or(self.baseline.get(key)).cloned().unwrap_or_default()
    }

    /// The committed version of an anchor's file in which the anchor has this digest.
    pub fn version_with(&self, key: &str, digest: &str) -> Option<Vec<u8>> {
        let ((file, symbol), inspector) = (split_key(key), self.inspector);
        let fits = |bytes: &[u8]| inspector.has_digest(CodeVersion { file, symbol, bytes }, digest);
        let likeliest =
            self.entry.latest().site.map(|site| site.commit).into_iter().chain(inspector.memory.tips.head);
        if let Some(bytes) =
            likeliest.filter_map(|commit| inspector.bytes_at(commit, file)).find(|bytes| fits(bytes))
        {
            return Some(bytes);
        }
        let of_file: Vec<_> = self
            .reaffirmed(file)
            .into_iter()
            .map(|code| &code.digest)
            .chain(self.baseline.get(file))
            .collect();
        let is_accepted_file = |bytes: &[u8]| of_file.iter().any(|digest| file_matches(digest, bytes));
        let mut versions = inspector.versions(file).enumerate();
        versions
            .find(|(age, bytes)| (*age < MOST_PARSED || is_accepted_file(bytes)) && fits(bytes))
            .map(|(_, bytes)| bytes)
    }

    fn baseline_gist(&self, key: &str) -> Option<Gist> {
        let (file, symbol) = split_key(key);
        self.inspector.gist(CodeVersion {
            file,
            symbol,
            bytes: &self.version_with(key, self.baseline.get(key)?)?,
        })
    }

    /// The tally of the baseline with every reaffirmed edit made to it.
    fn combined_tally(&self, key: &str, baseline: Option<&Gist>) -> u64 {
        let steps = self.reaffirmed(key).into_iter().map(AcceptedCode::step);
        steps.fold(baseline.map_or(0, |gist| gist.tally), u64::wrapping_add)
    }

    /// Whether this code is accepted for the anchor `key`.
    pub fn covers(&self, key: &str, specimen: CodeVersion) -> bool {
        let reaffirmed = self.reaffirmed(key);
        let mut digests =
            self.baseline.get(key).into_iter().chain(reaffirmed.iter().map(|code| &code.digest));
        digests.any(|digest| self.inspector.has_digest(specimen, digest))
            || self.inspector.gist(specimen).is_some_and(|gist| self.covers_gist(key, &gist))
    }

    pub fn covers_gist(&self, key: &str, gist: &Gist) -> bool {
        if self.entry.in_file().is_none() {
            return self.is_noted(key, gist);
        }
        let reaffirmed = self.reaffirmed(key);
        if reaffirmed.iter().any(|code| code.gist == gist.digest) {
            return true;
        }
        let baseline = self.baseline_gist(key);
        // A tally is blind to some changes of order, so it counts only where there are edits to combine.
        baseline.as_ref() == Some(gist)
            || (reaffirmed.len() > 1 && self.combined_tally(key, baseline.as_ref()) == gist.tally)
    }

    /// A commit's record accepts the code of its latest commits: one for each branch that declared it.
    fn is_noted(&self, key: &str, gist: &Gist) -> bool {
        let (inspector, memory) = (self.inspector, self.inspector.memory);
        let latest = memory.index.heads(self.entry.commits(), |site| site.number);
        let gists: Vec<_> = latest.iter().filter_map(|site| inspector.gist_at(site.commit, key)).collect();
        let merged_tally = || {
            let ([one, other], [ours, theirs]) = (&latest[..], &gists[..]) else { return None };
            let fork = memory.or_gap(memory.repo.git.merge_base(one.commit, other.commit))??;
            Some(ours.tally.wrapping_add(theirs.tally).wrapping_sub(inspector.gist_at(fork, key)?.tally))
        };
        gists.contains(gist) || merged_tally() == Some(gist.tally)
    }

    /// What a reaffirmation has to say to accept an anchor as it is now. `None` if that is gone.
    pub fn acceptance(&self, key: &str) -> Option<AcceptedCode> {
        let ((file, symbol), inspector) = (split_key(key), self.inspector);
        let bytes = inspector.bytes(file)?;
        let Some(name) = symbol else {
            return Some(self.with_gist(
                key,
                file_digest(&bytes),
                CodeVersion { file, symbol, bytes: &bytes },
            ));
        };
        let digest = symbols::digest(&inspector.memory.symbols(file, &source_text(&bytes)), name)?;
        Some(self.with_gist(key, digest, CodeVersion { file, symbol, bytes: &bytes }))
    }

    fn with_gist(&self, key: &str, digest: String, specimen: CodeVersion) -> AcceptedCode {
        let Some(gist) = self.inspector.gist(specimen) else {
            return AcceptedCode { digest, ..Default::default() };
        };
        let step = gist.tally.wrapping_sub(self.combined_tally(key, self.baseline_gist(key).as_ref()));
        AcceptedCode { digest, gist: gist.digest, step: format!("{step:016x}") }
    }
}
