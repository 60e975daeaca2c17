//! The version of the `git` on `PATH`.

use std::process::Command;
use std::sync::LazyLock;

use crate::{Error, Result};

/// The major and the minor number.
pub type Version = (u32, u32);

const OLDEST: Version = (2, 34);

static INSTALLED: LazyLock<Option<Version>> = LazyLock::new(|| {
    let printed = Command::new("git").arg("--version").output().ok()?.stdout;
    parse(&String::from_utf8_lossy(&printed))
});

fn parse(printed: &str) -> Option<Version> {
    let mut numbers = printed.strip_prefix("git version ")?.trim().split('.');
    Some((numbers.next()?.parse().ok()?, numbers.next()?.parse().ok()?))
}

/// A git that does not tell its version is taken for a new one.
pub fn is_at_least(version: Version) -> bool {
    INSTALLED.is_none_or(|installed| installed >= version)
}

pub fn require_supported() -> Result<()> {
    match *INSTALLED {
        Some((major, minor)) if (major, minor) < OLDEST => Err(Error::invalid(
            format!(
                "git scars needs git {}.{} or later, and this is git {major}.{minor}",
                OLDEST.0, OLDEST.1
            ),
            "upgrade git",
        )),
        _ => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn reads_the_versions_of_each_vendor() {
        let cases = [
            ("git version 2.34.1\n", Some((2, 34))),
            ("git version 2.39.5 (Apple Git-154)\n", Some((2, 39))),
            ("git version 2.47.1.windows.2\r\n", Some((2, 47))),
            ("git version 3.0\n", Some((3, 0))),
            ("something else", None),
        ];
        for (printed, version) in cases {
            assert_eq!(super::parse(printed), version, "{printed}");
        }
    }
}
