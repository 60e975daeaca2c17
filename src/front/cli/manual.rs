//! The manual pages. Git answers `git scars --help` itself, by running `man git-scars`.

use std::path::{Path, PathBuf};
use std::process::Command;

use clap_mangen::Man;
use clap_mangen::roff::{Roff, bold, roman};
use git_scars::{Error, Result, text};

use super::help;

const PROGRAM: &str = "git-scars";
const MAIN_PAGE: &str = "git-scars.1";
/// Beside each `bin` on `PATH`, `man` looks in this folder.
const PAGES: &str = "share/man/man1";

fn commands_by_group() -> String {
    let mut roff = Roff::new();
    roff.control("SH", ["COMMANDS"]).text([roman(help::MORE)]);
    for (group, entries) in help::groups() {
        roff.control("SS", [group]);
        for entry in entries {
            roff.control("TP", ["17"]).text([bold(entry.name)]).text([roman(entry.summary)]);
        }
    }
    roff.to_roff()
}

fn exit_codes() -> String {
    let mut roff = Roff::new();
    roff.control("SH", ["EXIT STATUS"]);
    for line in help::EXIT_CODES.lines().skip(1) {
        roff.control("PP", []).text([roman(line.trim())]);
    }
    roff.to_roff()
}

/// The page that `git scars --help` opens.
pub fn main_page() -> Result<String> {
    let man = Man::new(help::command(None));
    let mut page = Vec::new();
    let mut render = || {
        man.render_title(&mut page)?;
        man.render_name_section(&mut page)?;
        page.extend(commands_by_group().into_bytes());
        man.render_options_section(&mut page)
    };
    render().map_err(Error::io("the manual".as_ref()))?;
    Ok(format!("{}{}", String::from_utf8_lossy(&page), exit_codes()))
}

/// Writes the main page, and one for each command.
pub fn write(folder: &Path) -> Result<()> {
    std::fs::create_dir_all(folder)
        .and_then(|()| clap_mangen::generate_to(help::command(None), folder))
        .map_err(Error::io(folder))?;
    text::write_file(&folder.join(MAIN_PAGE), &main_page()?)
}

/// What `git scars --help` would show.
pub enum Installed {
    /// The pages of this release, or ones that a system's package keeps compressed.
    Current,
    /// The pages of another release, in this folder.
    Outdated(PathBuf),
    Missing,
    /// Nothing that pages could mend: there is no `man`, or git for Windows looks among its own pages.
    NoViewer,
}

pub fn installed() -> Result<Installed> {
    let Some(man) = which::which("man").ok().filter(|_| !cfg!(windows)) else {
        return Ok(Installed::NoViewer);
    };
    let found = Command::new(&man).args(["-w", PROGRAM]).output().map_err(Error::io(&man))?;
    let page = PathBuf::from(String::from_utf8_lossy(&found.stdout).trim());
    Ok(match page.parent() {
        _ if !found.status.success() => Installed::Missing,
        Some(folder) if page.ends_with(MAIN_PAGE) && text::read_file(&page)? != main_page()? => {
            Installed::Outdated(folder.to_owned())
        }
        _ => Installed::Current,
    })
}

/// Where new pages go: beside the program if that is in a `bin` of the user's own, as after `cargo install`.
pub fn usual_folder() -> Option<PathBuf> {
    let home = std::env::home_dir()?;
    let program = which::which(PROGRAM).ok();
    let bin = program.as_deref().and_then(Path::parent).filter(|folder| folder.ends_with("bin"));
    let prefix = bin.and_then(Path::parent).filter(|prefix| prefix.starts_with(&home));
    Some(prefix.map_or_else(|| home.join(".local"), Path::to_owned).join(PAGES))
}
