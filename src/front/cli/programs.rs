//! The editor and the pager that git would use.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use git_scars::scars::Transition;
use git_scars::{Error, ErrorKind, Repo, Result, text};

use super::context::Context;

/// What a shell exits with when it cannot find a program.
const NOT_FOUND: i32 = 127;

impl Context {
    /// The program that `git var` names. Git runs it as an alias, in its own shell: Windows has no other.
    fn users_program(&self, variable: &str) -> Option<Command> {
        let chosen =
            Command::new("git").args(["var", variable]).current_dir(self.directory()).output().ok()?;
        let alias = format!("alias.scars-program=!{}", String::from_utf8_lossy(&chosen.stdout).trim());
        let mut program = Command::new("git");
        program.args(["--no-pager", "-c", &alias, "scars-program"]).current_dir(self.directory());
        chosen.status.success().then_some(program)
    }

    /// `None` if there is no pager that works.
    pub(super) fn through_pager(&self, text: &str) -> Option<()> {
        let mut pager = self.users_program("GIT_PAGER")?;
        pager.stdin(Stdio::piped()).env("LESS", std::env::var_os("LESS").unwrap_or("FRX".into()));
        let mut pager = pager.spawn().ok()?;
        // Quitting the pager early closes the pipe, which is no error.
        let _ = pager.stdin.take()?.write_all(text.as_bytes());
        pager.wait().ok().filter(|status| status.code().is_some_and(|code| code < NOT_FOUND)).map(drop)
    }

    fn open_editor(&self, file: &Path) -> Result<()> {
        let hint = "set core.editor, or EDITOR";
        let mut editor =
            self.users_program("GIT_EDITOR").ok_or_else(|| Error::invalid("git knows of no editor", hint))?;
        let status = editor.arg(file).status().map_err(Error::io(file))?;
        if status.success() {
            Ok(())
        } else {
            Err(Error::invalid("the editor failed, so the record is unchanged", hint))
        }
    }

    /// Opens a record in the editor until it is valid. `None` if the user changes nothing.
    pub fn edit_record(&self, repo: &Repo, name: &str) -> Result<Option<Transition>> {
        let editable_text = repo.scars().editable_text(name)?;
        let folder = tempfile::tempdir().map_err(Error::io(&std::env::temp_dir()))?;
        let file = folder.path().join(&editable_text.file_name);
        text::write_file(&file, &editable_text.text)?;
        loop {
            self.open_editor(&file)?;
            let edited = text::read_file(&file)?;
            if edited == editable_text.text {
                return Ok(None);
            }
            let error = match repo.scars().edit(name, &editable_text.text, &edited) {
                Ok(transition) => {
                    self.warn_of(&transition);
                    return Ok(Some(transition));
                }
                Err(error) => error,
            };
            if error.kind() == ErrorKind::Invalid && self.is_attended() {
                self.fail(&error);
                if self.confirm("Edit it again?", true)? {
                    continue;
                }
            }
            let _ = folder.keep();
            let hint = format!("{}; your text is in {}", error.hint().unwrap_or("try again"), file.display());
            return Err(Error::invalid(error.chain(), hint));
        }
    }
}
