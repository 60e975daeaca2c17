//! The file behind an editor's address.

use std::path::PathBuf;

use lsp_types::Uri;

/// The hosts under which Windows shows the files of Linux. Each has a folder for each distribution.
const WSL_HOSTS: [&str; 2] = ["wsl.localhost", "wsl$"];

/// `None` for what is no file.
pub fn file_of(uri: &Uri) -> Option<PathBuf> {
    let (host, path) = host_and_path(uri)?;
    Some(if cfg!(windows) { on_windows(&host, &path) } else { elsewhere(&host, &path) }.into())
}

fn host_and_path(uri: &Uri) -> Option<(String, String)> {
    let authority = uri.authority().map_or("", |authority| authority.as_str());
    // Only a path can be decoded.
    let whole: Uri = format!("file:///{authority}{}", uri.path()).parse().ok()?;
    let whole = whole.path().as_estr().decode().into_string_lossy();
    let (host, path) = whole.strip_prefix('/')?.split_once('/')?;
    uri.scheme()?.eq_lowercase("file").then(|| (host.to_owned(), path.to_owned()))
}

fn on_windows(host: &str, path: &str) -> String {
    let whole = match host.as_bytes() {
        // Some editors put the drive in the host's place.
        [_, b':'] => format!("{host}/{path}"),
        // And some the host into the path.
        [] if path.starts_with('/') => format!("//{}", path.trim_start_matches('/')),
        _ if host.is_empty() || host.eq_ignore_ascii_case("localhost") => path.to_owned(),
        _ => format!("//{host}/{path}"),
    };
    whole.replace('/', "\\")
}

/// An editor on Windows may start this program inside WSL. Any other host is this machine's own name.
fn elsewhere(host: &str, path: &str) -> String {
    let is_wsl = WSL_HOSTS.iter().any(|name| host.eq_ignore_ascii_case(name));
    format!("/{}", path.split_once('/').filter(|_| is_wsl).map_or(path, |(_distribution, rest)| rest))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(address: &str, system: fn(&str, &str) -> String) -> Option<String> {
        host_and_path(&address.parse().unwrap()).map(|(host, path)| system(&host, &path))
    }

    #[test]
    fn drives_and_hosts_on_windows() {
        for (address, file) in [
            ("file:///C:/my%20shop/a.py", r"C:\my shop\a.py"),
            ("file:///c%3A/shop/a.py", r"c:\shop\a.py"),
            ("file:/C:/shop/a.py", r"C:\shop\a.py"),
            ("file://C:/shop/a.py", r"C:\shop\a.py"),
            ("file://c%3A/shop/a.py", r"c:\shop\a.py"),
            ("file://localhost/C:/shop/a.py", r"C:\shop\a.py"),
            ("file://wsl.localhost/Ubuntu/shop/a.py", r"\\wsl.localhost\Ubuntu\shop\a.py"),
            ("file://wsl%24/Ubuntu/shop/a.py", r"\\wsl$\Ubuntu\shop\a.py"),
            ("file:////server/share/a.py", r"\\server\share\a.py"),
            ("file://///server/share/a.py", r"\\server\share\a.py"),
        ] {
            assert_eq!(read(address, on_windows).as_deref(), Some(file));
        }
    }

    #[test]
    fn hosts_on_other_systems() {
        for host in ["", "localhost", "laptop", "wsl.localhost/Ubuntu", "WSL%24/Debian"] {
            let file = read(&format!("file://{host}/shop/caf%C3%A9.py"), elsewhere);
            assert_eq!(file.as_deref(), Some("/shop/café.py"));
        }
        assert_eq!(read("untitled:Untitled-1", elsewhere), None);
        assert_eq!(read("git:/shop/a.py", elsewhere), None);
    }
}
