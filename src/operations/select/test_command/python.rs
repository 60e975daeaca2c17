//! pytest and unittest.

use super::{Suite, words_of};
use crate::analysis::words::terms;
use crate::protocol::path;

/// Windows has no `python3` in a virtual environment, and other systems have no `python` outside one.
const PYTHON: &str = if cfg!(windows) { "python" } else { "python3" };
/// The files that only pytest reads.
const OF_PYTEST: [&str; 2] = ["pytest.ini", "conftest.py"];
/// The other files that set up a project, and may name it.
const SETTINGS: [&str; 7] = [
    "pyproject.toml",
    "setup.cfg",
    "setup.py",
    "tox.ini",
    "requirements.txt",
    "requirements-dev.txt",
    "manage.py",
];

/// Whether a test imports a module beside it by its bare name, which only a run in its folder finds.
fn imports_a_neighbour(suite: &Suite) -> bool {
    let folder = path::parent(&suite.first.path);
    let imports = suite
        .first
        .new
        .lines()
        .filter_map(|line| line.strip_prefix("import ").or(line.strip_prefix("from ")));
    let mut modules =
        imports.filter(|rest| !rest.starts_with('.')).filter_map(|rest| terms::words(rest).next());
    !folder.is_empty() && modules.any(|module| suite.memory.exists(&format!("{folder}/{module}.py")))
}

pub fn command(suite: &Suite) -> Option<Vec<String>> {
    let (names, test) = ([&OF_PYTEST[..], &SETTINGS].concat(), &suite.first.new);
    let settings: Vec<_> = suite.above(&names).collect();
    let has_file = |wanted: &[&str]| settings.iter().any(|(_, name, _)| wanted.contains(name));
    let says = |text: &str| settings.iter().any(|(_, name, own)| *name != "manage.py" && own.contains(text));
    // `python -m` finds the project only from its own folder.
    let is_at_root = settings.iter().all(|(folder, name, _)| folder.is_empty() || *name == "conftest.py");
    // Django's tests run only with its settings.
    let lacks_django =
        (test.contains("django") || has_file(&["manage.py"])) && !says("DJANGO_SETTINGS_MODULE");
    if !is_at_root || lacks_django {
        return None;
    }
    if has_file(&OF_PYTEST) || says("pytest") || test.contains("import pytest") {
        let may_be_deselected = test.contains("pytestmark")
            || (test.contains("pytest.mark.") && test.matches("def test").count() == 1);
        return (!(may_be_deselected && says("addopts") && says("-m ")))
            .then(|| words_of(&[PYTHON, "-m", "pytest"], suite.files("")?))?;
    }
    let is_plain = test.contains("unittest") && test.contains("TestCase") && !test.contains("django");
    let needs_no_install = !suite.memory.present.may_have("src") && !imports_a_neighbour(suite);
    match is_plain {
        true if needs_no_install || suite.is_draft => words_of(&[PYTHON, "-m", "unittest"], suite.files("")?),
        false if suite.is_draft => words_of(&[PYTHON, "-m", "pytest"], suite.files("")?),
        _ => None,
    }
}
