//! What the library tells an editor. The language server itself is tried in Neovim, in `tests/live`.

use git_scars::retrieve::Buffer;

use crate::support::{Repo, record, scar};

fn open(repo: &Repo) -> git_scars::Repo {
    git_scars::Repo::options().open(&repo.dir).unwrap()
}

#[test]
fn a_line_keeps_its_record_when_unsaved_text_moves_it() {
    let repo = Repo::trusting();
    repo.commit("a.py", "size = compute_size(workers)\n", &record("r-size01", "Warn: one each"));
    let buffer = Buffer::new("a.py", "\u{feff}import os\r\n\r\nsize = compute_size(workers)\r\n");
    let count = |line| open(&repo).editor().behind(&buffer, line).unwrap().records.len();
    assert_eq!([0, 1, 3, 99].map(count), [0, 0, 1, 0]);
}

#[test]
fn ignored_files_and_other_line_ends_draw_no_objection() {
    let repo = Repo::trusting();
    repo.write(".gitignore", "build\n");
    repo.commit(
        "a.py",
        "eval(x)\n",
        &record("r-noeval", "Warn: no\nX-Scar-Dont: eval(x)\nX-Scar-File: **/*.py"),
    );
    let objections = |path: &str| {
        let report = open(&repo).editor().guard(&Buffer::new(path, "eval(x)\r\n")).unwrap();
        report.map_or(0, |report| report.matches.len())
    };
    assert_eq!(
        ["a.py", "build/b.py", ".git/c.py", "/elsewhere/d.py", "new.py"].map(objections),
        [0, 0, 0, 0, 1]
    );
}

#[test]
fn a_slip_is_shown_on_its_own_line() {
    let repo = Repo::trusting();
    repo.warn("a.py", "r-known1");
    let lines = |path: &str, text: &str| {
        let slips = open(&repo).editor().proofread(&Buffer::new(path, text)).unwrap();
        slips.iter().map(|slip| slip.line).collect::<Vec<_>>()
    };
    let message = "Subject\n\nWarn: x\nBlast: huge\nFollows: r-known1\nFollows: r-absent\n";
    assert_eq!(lines(".git/COMMIT_EDITMSG", message), [4, 6]);
    assert_eq!(lines("notes.txt", message), [0; 0]);

    let file = ".gitscars/scars/x.md";
    assert_eq!(lines(file, &scar("r-sound1", "mind it", "a.py", "")), [0; 0]);
    assert_eq!(lines(file, "---\nid: x\nlesson: y\nseverity: huge\n---\n"), [4]);
    assert_eq!(lines(file, "---\nid: x\nlesson: y\nlifecycle:\n  superseded_by: r-absent\n---\n"), [5]);
}

#[test]
fn completion_follows_the_place_in_the_text() {
    let repo = Repo::trusting();
    repo.warn("a.py", "r-known1");
    let offered = |path: &str, text: &str| {
        let completions = open(&repo).editor().complete(&Buffer::new(path, text), text.len()).unwrap();
        completions.into_iter().map(|completion| completion.text).collect::<Vec<_>>()
    };
    let (message, file) = (".git/COMMIT_EDITMSG", ".gitscars/scars/x.md");
    assert!(offered(message, "Subject\n\nRul").contains(&"Ruled-out: ".into()));
    assert_eq!(offered(message, "Subject\n\nsupersedes: r-"), ["r-known1"]);
    assert_eq!(offered(message, "Subject\n\nUndo: "), ["easy", "costly", "permanent"]);
    assert!(offered(file, "---\nanchors:\n  sy").contains(&"symbols: ".into()));
    assert_eq!(offered(file, "---\nlifecycle:\n  superseded_by: "), ["r-known1"]);
    for (path, text) in
        [(message, "Sub"), (message, "Subject\n\nIn prose"), (file, "---\nid: x\n---\nti"), ("a.py", "\nW")]
    {
        assert_eq!(offered(path, text), [""; 0], "{text}");
    }
}

#[test]
fn a_text_past_the_limit_is_refused_with_the_cause() {
    let (repo, large) = (Repo::new(), "def first():\n    pass\n".repeat(300_000));
    repo.commit("a.py", &large, "Add");
    let refusal = open(&repo).editor().guard(&Buffer::new("a.py", large)).unwrap_err();
    assert!(refusal.to_string().contains("5 MiB"), "{refusal}");
    repo.run("why a.py --symbol first").code(3).says("5 MiB").lacks("does not declare");
}
