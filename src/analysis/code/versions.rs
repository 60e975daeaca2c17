//! Names and ranges of versions, each in the dialect of its own ecosystem.

use crate::protocol::format::scar::Dependency;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ecosystem {
    Cargo,
    Go,
    Npm,
    Python,
}

impl Ecosystem {
    /// The spelling of a name that the ecosystem's registry takes all its others for.
    fn canonical(self, name: &str) -> String {
        let name = name.to_ascii_lowercase();
        match self {
            Self::Python => name.replace(['_', '.'], "-"),
            Self::Cargo => name.replace('_', "-"),
            Self::Go | Self::Npm => name,
        }
    }

    /// Whether a range holds a version. `None` if either is not in this dialect.
    fn holds(self, range: &str, version: &str) -> Option<bool> {
        match self {
            Self::Python => {
                let range: pep440_rs::VersionSpecifiers = range.parse().ok()?;
                Some(range.contains(&version.parse().ok()?))
            }
            Self::Npm => {
                // npm writes "and" as a space, where the other dialects have a comma.
                let range = nodejs_semver::Range::parse(range.replace(',', " ")).ok()?;
                Some(range.satisfies(&nodejs_semver::Version::parse(version).ok()?))
            }
            // Go has no ranges of its own, and its versions are semantic ones after a `v`.
            Self::Cargo | Self::Go => {
                let range = semver::VersionReq::parse(&range.replace('v', "")).ok()?;
                let padding = ".0".repeat(2_usize.saturating_sub(version.matches('.').count()));
                let version: semver::Version = format!("{version}{padding}").parse().ok()?;
                // Go pins an untagged commit as a pre-release, which Cargo's ranges would pass over.
                let release = semver::Version::new(version.major, version.minor, version.patch);
                Some(range.matches(&version) || (self == Self::Go && range.matches(&release)))
            }
        }
    }

    /// Whether a pinned dependency is the one that an anchor means. The anchor's version may be
    /// absent, a prefix such as `9.5`, or a range. A range in a foreign dialect is read in that.
    pub fn is_meant(self, anchor: &Dependency, pinned: &Dependency) -> bool {
        if self.canonical(&anchor.name) != self.canonical(&pinned.name) {
            return false;
        }
        let wanted = anchor.version.trim().trim_start_matches('v');
        let version = pinned.version.trim_start_matches('v');
        if is_range(wanted) {
            let mut dialects = [self].into_iter().chain(DIALECTS);
            return dialects.find_map(|dialect| dialect.holds(wanted, version)).unwrap_or(false);
        }
        let rest = version.strip_prefix(wanted);
        wanted.is_empty() || rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '+']))
    }
}

const DIALECTS: [Ecosystem; 3] = [Ecosystem::Cargo, Ecosystem::Python, Ecosystem::Npm];

fn is_range(version: &str) -> bool {
    version.contains(['<', '>', '=', '^', '~', '!', '*', '|', ' ', ','])
        || version.split('.').any(|part| part.eq_ignore_ascii_case("x"))
}

/// Why an anchor could never match, if that is so.
pub fn fault(anchor: &Dependency) -> Option<String> {
    const ANY_VERSION: &str = "1.0.0";
    if anchor.name.contains(['<', '>', '=', '^', '!', ' ']) {
        return Some(format!("`{anchor}` is no package; write its name, `@`, and then the version or range"));
    }
    let is_readable = DIALECTS.iter().any(|dialect| dialect.holds(&anchor.version, ANY_VERSION).is_some());
    (is_range(&anchor.version) && !is_readable).then(|| {
        format!("`{}` is not a range of versions as Cargo, npm or Python writes one", anchor.version)
    })
}
