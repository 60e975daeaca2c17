//! Where a remote leads. Its name can be pointed elsewhere at any time, so what is known of a server is
//! kept under its address.

use std::fmt;
use std::path::Path;

use gix::url::Scheme;

use super::Git;
use crate::protocol::text::sha256;

/// A repository on a server or a disk, spelt the same by all of its URLs. It has no password in it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address(String);

impl Address {
    /// A relative path starts in `folder`.
    fn of(url: &str, folder: &Path) -> Self {
        let Ok(parsed) = gix::Url::try_from(url) else { return Self(url.to_owned()) };
        let path = parsed.path.to_string();
        let Some(host) = parsed.host().filter(|_| parsed.scheme != Scheme::File) else {
            return Self::on_disk(&folder.join(path));
        };
        // Each account on an SSH server has a home of its own. A forge has the one account `git`.
        let account = parsed.user().filter(|user| parsed.scheme == Scheme::Ssh && *user != "git");
        let account = account.map(|user| format!("{user}@")).unwrap_or_default();
        let port = parsed.port.filter(|port| Some(*port) != parsed.scheme.default_port());
        let port = port.map(|port| format!(":{port}")).unwrap_or_default();
        let path = path.trim_matches('/').trim_end_matches(".git");
        Self(format!("{account}{}{port}/{path}", host.to_lowercase()))
    }

    /// Git tries a path with `.git` at its end too.
    fn on_disk(path: &Path) -> Self {
        let real =
            dunce::canonicalize(path).or_else(|_| dunce::canonicalize(path.with_added_extension("git")));
        let real = real.unwrap_or_else(|_| path.to_owned());
        let top = real.parent().filter(|_| real.ends_with(".git")).unwrap_or(&real);
        Self(top.display().to_string())
    }

    /// A name for a file or a ref that is about it.
    pub fn key(&self) -> String {
        sha256(&self.0)[..16].to_owned()
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// A URL without its password, or the token that stands in the place of a web user.
pub fn without_login(url: &str) -> String {
    let Some((scheme, rest)) = url.split_once("://").filter(|(scheme, _)| scheme.contains("http")) else {
        return url.to_owned();
    };
    let login = rest.split('/').next().and_then(|authority| authority.rfind('@'));
    format!("{scheme}://{}", &rest[login.map_or(0, |at| at + 1)..])
}

impl Git {
    /// The address of a URL that git has rewritten already.
    pub fn address(&self, url: &str) -> Address {
        Address::of(url, self.top())
    }

    /// What the longest `url.BASE.insteadOf` that fits makes of a URL.
    pub fn rewritten(&self, url: &str) -> String {
        let mut rules = Vec::new();
        for base in self.subsections("url", "insteadof") {
            let starts = self.config_values(&format!("url.{base}.insteadOf"));
            rules.extend(starts.into_iter().map(|start| (start, base.clone())));
        }
        let fitting = rules.into_iter().filter(|(start, _)| url.starts_with(start));
        match fitting.max_by_key(|(start, _)| start.len()) {
            Some((start, base)) => format!("{base}{}", &url[start.len()..]),
            None => url.to_owned(),
        }
    }

    /// The URL that a remote is fetched from.
    pub fn fetch_url(&self, remote: &str) -> Option<String> {
        Some(self.rewritten(self.config_values(&format!("remote.{remote}.url")).first()?))
    }

    pub fn fetch_address(&self, remote: &str) -> Option<Address> {
        Some(self.address(&self.fetch_url(remote)?))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_repository_has_one_address() {
        let cases = [
            ("https://example.com/acme/shop.git", "example.com/acme/shop"),
            ("https://me:token@Example.com:443/acme/shop/", "example.com/acme/shop"),
            ("git@example.com:acme/shop.git", "example.com/acme/shop"),
            ("ssh://git@example.com:22/acme/shop", "example.com/acme/shop"),
            ("ssh://git@example.com:2222/acme/shop", "example.com:2222/acme/shop"),
            ("dev@example.com:shop", "dev@example.com/shop"),
        ];
        for (url, address) in cases {
            assert_eq!(Address::of(url, Path::new("")).to_string(), address, "{url}");
        }
    }

    #[test]
    fn a_login_is_taken_out_of_a_web_address() {
        assert_eq!(without_login("https://me:token@example.com/a@b"), "https://example.com/a@b");
        assert_eq!(without_login("git@example.com:shop"), "git@example.com:shop");
    }
}
