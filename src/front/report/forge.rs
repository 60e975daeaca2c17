//! Links into a repository's pages on GitHub, GitLab and their like.

use crate::front::render::annotations::uri;

#[derive(Clone)]
pub struct Forge {
    /// What `/commit/ID` and `/blob/ID/PATH` are added to.
    root: String,
}

impl std::str::FromStr for Forge {
    type Err = &'static str;

    fn from_str(address: &str) -> Result<Self, Self::Err> {
        let (scheme, rest) = address.split_once("://").unwrap_or_default();
        if !["https", "http"].contains(&scheme) || rest.contains('@') {
            return Err("expected an address without a login, such as https://github.com/OWNER/NAME");
        }
        let rest = uri(rest.trim_end_matches('/')).replace("%3A", ":");
        let is_gitlab =
            !rest.ends_with("/-") && rest.split('/').next().is_some_and(|host| host.contains("gitlab"));
        Ok(Self { root: format!("{scheme}://{rest}{}", if is_gitlab { "/-" } else { "" }) })
    }
}

impl Forge {
    pub fn commit(&self, id: &str) -> String {
        format!("{}/commit/{id}", self.root)
    }

    pub fn line(&self, commit: &str, path: &str, line: usize) -> String {
        format!("{}/blob/{commit}/{}#L{line}", self.root, uri(path))
    }
}
