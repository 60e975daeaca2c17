//! Git's settings. Every setting that this library reads comes through here.

use super::Git;
use crate::Result;

/// The settings of all scopes, in the order in which git reads them.
#[derive(Clone, Default)]
pub(super) struct Config(Vec<Setting>);

#[derive(Clone)]
struct Setting {
    /// As [`canonical`] spells it.
    key: String,
    /// `None` for a key that stands alone, which git takes for true.
    value: Option<String>,
}

/// A key with its section and name in lower case. The subsection between them keeps its case.
fn canonical(key: &str) -> String {
    match (key.find('.'), key.rfind('.')) {
        (Some(first), Some(last)) => {
            format!("{}{}{}", key[..first].to_lowercase(), &key[first..last], key[last..].to_lowercase())
        }
        _ => key.to_lowercase(),
    }
}

impl Config {
    /// Reads what `git config --list -z` prints.
    pub fn from_listing(listing: &[u8]) -> Self {
        let listing = String::from_utf8_lossy(listing);
        let setting = |entry: &str| match entry.split_once('\n') {
            Some((key, value)) => Setting { key: canonical(key), value: Some(value.to_owned()) },
            None => Setting { key: canonical(entry), value: None },
        };
        Self(listing.split_terminator('\0').map(setting).collect())
    }

    /// Takes the settings from the files that gix has read, which saves starting git.
    pub fn from_files(files: &gix::config::File) -> Self {
        let mut settings = Vec::new();
        for section in files.sections() {
            let header = section.header();
            let prefix = match header.subsection_name() {
                Some(subsection) => format!("{}.{subsection}", header.name()),
                None => header.name().to_string(),
            };
            let mut names: Vec<_> =
                section.value_names().map(|name| name.to_string().to_lowercase()).collect();
            names.sort_unstable();
            names.dedup();
            for name in names {
                let key = canonical(&format!("{prefix}.{name}"));
                for value in section.values(&name) {
                    settings.push(Setting { key: key.clone(), value: Some(value.to_string()) });
                }
                if matches!(section.value_implicit(&name), Some(None)) {
                    settings.push(Setting { key, value: None });
                }
            }
        }
        Self(settings)
    }

    fn values(&self, key: &str) -> Vec<Option<String>> {
        let key = canonical(key);
        self.0.iter().filter(|setting| setting.key == key).map(|setting| setting.value.clone()).collect()
    }
}

impl Git {
    fn settings(&self) -> std::sync::RwLockReadGuard<'_, Config> {
        self.config.read().unwrap_or_else(std::sync::PoisonError::into_inner)
    }

    /// Asks git for the settings again.
    pub fn reload_config(&self) -> Result<()> {
        let fresh = Config::from_listing(&self.command(["config", "--list", "-z"]).bytes()?);
        *self.config.write().unwrap_or_else(std::sync::PoisonError::into_inner) = fresh;
        Ok(())
    }

    /// Every value of a key.
    pub fn config_values(&self, key: &str) -> Vec<String> {
        self.settings().values(key).into_iter().flatten().collect()
    }

    /// The value that counts, which is the last.
    pub fn config(&self, key: &str) -> Option<String> {
        self.config_values(key).pop()
    }

    /// The value of whichever of these keys, which mean the same, was set last.
    pub fn config_of_any(&self, keys: &[&str]) -> Option<String> {
        let keys: Vec<_> = keys.iter().map(|key| canonical(key)).collect();
        self.settings().0.iter().rfind(|setting| keys.contains(&setting.key))?.value.clone()
    }

    /// False if unset, and `None` if the value is not a boolean.
    pub fn config_flag(&self, key: &str) -> Option<bool> {
        match self.settings().values(key).pop() {
            None => Some(false),
            Some(None) => Some(true),
            Some(Some(value)) => match value.to_ascii_lowercase().as_str() {
                "true" | "yes" | "on" => Some(true),
                "false" | "no" | "off" | "" => Some(false),
                number => number.parse::<i64>().ok().map(|number| number != 0),
            },
        }
    }

    /// Whether a boolean is set to true.
    pub fn is_enabled(&self, key: &str) -> bool {
        self.config_flag(key) == Some(true)
    }

    /// The names of the remotes that have a URL, sorted.
    pub fn remotes(&self) -> Vec<String> {
        self.subsections("remote", "url")
    }

    /// Each `NAME` for which `SECTION.NAME.KEY` is set, sorted.
    pub fn subsections(&self, section: &str, key: &str) -> Vec<String> {
        let (start, end) = (format!("{section}."), format!(".{key}"));
        let name = |setting: &Setting| Some(setting.key.strip_prefix(&start)?.strip_suffix(&end)?.to_owned());
        let mut names: Vec<_> = self.settings().0.iter().filter_map(name).collect();
        names.sort_unstable();
        names.dedup();
        names
    }

    /// Fails if the repository's own file cannot be changed now, as when it is locked.
    pub fn require_writable_config(&self) -> Result<()> {
        self.remove_config("scars.probe", "")
    }

    /// Sets a key in the repository's own file.
    pub fn set_config(&self, key: &str, value: &str) -> Result<()> {
        self.command(["config", "--local", "--", key, value]).text()?;
        self.reload_config()
    }

    /// Adds a value to a key in the repository's own file.
    pub fn add_config(&self, key: &str, value: &str) -> Result<()> {
        self.command(["config", "--local", "--add", "--", key, value]).text()?;
        self.reload_config()
    }

    /// Removes a value from the repository's own file, if it is there.
    pub fn remove_config(&self, key: &str, value: &str) -> Result<()> {
        const NO_SUCH_VALUE: i32 = 5;
        self.command(["config", "--local", "--fixed-value", "--unset-all", "--", key, value])
            .unless_status(NO_SUCH_VALUE)?;
        self.reload_config()
    }

    /// Each value of a key with its scope, such as `global` or `command`.
    pub fn config_by_scope(&self, key: &str) -> Result<Vec<(String, String)>> {
        let listing = self.command(["config", "-z", "--show-scope", "--get-all", key]).unless_status(1)?;
        let listing = String::from_utf8_lossy(&listing.unwrap_or_default()).into_owned();
        let fields: Vec<_> = listing.split_terminator('\0').collect();
        Ok(fields.as_chunks().0.iter().map(|[scope, value]| (scope.to_string(), value.to_string())).collect())
    }
}
