use crate::support::{Repo, column, record, scar, source};

#[test]
fn all_stores_answer_one_query() {
    let repo = Repo::new();
    repo.warn("a.py", "r-commit");
    repo.note("scars", "HEAD", "Warn: one\nRecord-Id: r-ournote\n");
    repo.note("commitlore", "HEAD", "Warn: two\nRecord-Id: r-theirnote\n");
    repo.write(".gitscars/scars/x.md", scar("r-infile", "three", "a.py", ""));
    assert_eq!(repo.ids("a.py"), ["r-commit", "r-infile", "r-ournote", "r-theirnote"]);
    assert_eq!(repo.ids("base.txt"), [""; 0]);
    assert_eq!(repo.run("context a.py").out, repo.run("query a.py").out);
}

#[test]
fn notes_are_read_at_any_fan_out() {
    let repo = Repo::new();
    let id = repo.commit("a.py", "a\n", "Add");
    let note = "Warn: deep\nRecord-Id: r-deeper\n";
    let path = format!("{}/{}/{}", &id[..2], &id[2..4], &id[4..]);
    let import = "commit refs/notes/scars\ncommitter a <a@example.com> 1 +0000\ndata 0\n";
    repo.exec(
        "git",
        "fast-import --quiet",
        format!("{import}M 644 inline {path}\ndata {}\n{note}", note.len()),
    )
    .code(0);
    assert_eq!(repo.ids("a.py"), ["r-deeper"]);
}

#[test]
fn paths_may_be_relative_absolute_directories_or_globs() {
    let repo = Repo::new();
    repo.warn("src/a.py", "r-aaaaaa");
    repo.warn("src/deep/b.rs", "r-bbbbbb");
    repo.warn("app/[id].ts", "r-cccccc");
    assert_eq!(repo.cd("src/deep").ids("../a.py"), ["r-aaaaaa"]);
    assert_eq!(repo.cd("src").ids("."), ["r-aaaaaa", "r-bbbbbb"]);
    assert_eq!(repo.ids(&format!("{}/src/deep/", repo.dir.display())), ["r-bbbbbb"]);
    assert_eq!(repo.ids("src/*.rs"), [""; 0]);
    assert_eq!(repo.ids("**/*.rs app/[id].ts"), ["r-bbbbbb", "r-cccccc"]);
    assert_eq!(repo.ids("--files 'src/**/*.{py,rs},nothing'"), ["r-aaaaaa", "r-bbbbbb"]);
    repo.run("query ../elsewhere").code(3).says("outside the repository");
}

#[test]
fn records_follow_renames_and_leave_a_reused_name() {
    let repo = Repo::new();
    repo.warn("a.py", "r-aaaaaa");
    repo.git("mv a.py b.py");
    repo.commit("b.py", &(source("aaaaaa") + "# edited\n"), "Move and edit");
    assert_eq!(repo.ids("a.py"), ["r-aaaaaa"], "a name that is gone leads to the new one");
    repo.warn("a.py", "r-bbbbbb");
    assert_eq!((repo.ids("a.py"), repo.ids("b.py")), (vec!["r-bbbbbb".into()], vec!["r-aaaaaa".to_owned()]));
}

#[test]
fn a_rename_on_another_branch_takes_the_record_along() {
    let repo = Repo::new();
    repo.commit("a.py", &source("a"), "Add");
    repo.git("branch topic");
    repo.git("mv a.py b.py");
    repo.commit_all("Move");
    repo.git("switch -q topic");
    repo.commit("a.py", &(source("a") + "x = 1\n"), &record("r-aaaaaa", "Warn: w"));
    repo.git("merge -q --no-edit main");
    assert_eq!(repo.json("query b.py")["records"][0]["paths"], serde_json::json!(["b.py"]));
}

#[test]
fn anchors_replace_the_changed_paths_and_follow_a_directory() {
    let repo = Repo::new();
    repo.commit("lib/a.py", &source("a"), "Add");
    repo.commit("doc.md", "x", &record("r-aaaaaa", "Warn: w\nX-Scar-File: lib/*.py"));
    repo.commit(".gitscars/scars/x.md", &scar("r-bbbbbb", "w", "./lib/", ""), "Scar");
    repo.git("mv lib core");
    repo.commit_all("Move");
    assert_eq!(repo.ids("core/new.py"), ["r-aaaaaa", "r-bbbbbb"]);
    assert_eq!(repo.ids("doc.md"), [""; 0]);
}

#[test]
fn only_what_is_reachable_counts() {
    let repo = Repo::new();
    repo.warn("a.py", "r-aaaaaa");
    repo.commit_all("Later");
    repo.note("scars", "HEAD", "Supersedes: r-aaaaaa\n");
    assert_eq!(repo.ids(""), [""; 0]);
    repo.git("reset -q --hard HEAD~");
    assert_eq!(repo.ids(""), ["r-aaaaaa"]);
}

#[test]
fn a_reverted_record_ranks_last_until_the_revert_is_reverted() {
    let repo = Repo::trusting();
    repo.commit("b.py", "b\n", "Add\n\nWarn: old\nRecord-Id: r-bbbbbb\n");
    repo.warn("a.py", "r-aaaaaa");
    repo.by("other").git("revert --no-edit HEAD");
    assert_eq!(repo.state("r-aaaaaa"), "claim active reverted");
    assert_eq!(column(&repo.json("query")["records"], "record_id"), ["r-bbbbbb", "r-aaaaaa"]);
    repo.git("revert --no-edit HEAD");
    assert_eq!(repo.state("r-aaaaaa"), "directive active");
}

#[test]
fn filters_narrow_the_answer() {
    let repo = Repo::new();
    repo.commit("a", "1", &record("r-aaaaaa", "Limit: the Vendor caps us\nExpires: 2026-03-01"));
    repo.commit("a", "2", &record("r-bbbbbb", "Warn: mind the gap"));
    assert_eq!(repo.ids("--at 2026-03-01 --kind limit"), ["r-aaaaaa"]);
    assert_eq!(repo.ids("--at 2026-03-02"), ["r-bbbbbb"]);
    assert_eq!(repo.ids("--at 2026-03-02 --all-history --grep 'vendor|nothing'"), ["r-aaaaaa"]);
    repo.run("query --all-history --limit 1").says("1 of 2 records");
    repo.run("query --grep '('").code(3).says("not a regular expression");
    repo.run("query --kind advice").code(3).says("ruled-out");
}

#[test]
fn list_show_and_stale() {
    let repo = Repo::new();
    repo.commit("a", "1", &record("r-aaaaaa", "Warn: one\nExpires: 2026-03-10"));
    repo.commit("a", "2", &record("r-aabbbb", "Warn: two\nCertainty: guess\nExpires: when v2 ships"));
    repo.write(".gitscars/scars/x.md", scar("map-crash-39", "three", "a", ""));
    repo.run("list").code(0).says("map-crash-39").says("3 records");
    repo.run("show map").code(0).says("three");
    repo.run("show aab").code(0).says("two");
    repo.run("show r-aa").code(3).says("fits 2 records");
    repo.run("show r-zz").code(3).says("no record");
    let stale =
        |days| column(&repo.json(&format!("stale --at 2026-03-01 --within {days}"))["records"], "record_id");
    assert_eq!(stale(8), ["r-aabbbb"]);
    assert_eq!(stale(9), ["r-aabbbb", "r-aaaaaa"]);
}

#[test]
fn a_broken_scar_file_is_named_and_the_rest_is_served() {
    let repo = Repo::new();
    repo.write(".gitscars/scars/good.md", scar("r-aaaaaa", "fine", "a", ""));
    repo.write(".gitscars/scars/bad.md", "---\nid: x\nlesson: y\nanchors:\n  files: {a: b}\n---\n");
    repo.run("query a").code(3).says("fine").says("bad.md:5:10:");
    repo.run("inject a").code(0).says("fine").says("bad.md");
}

#[test]
fn text_stays_text_on_a_terminal() {
    let repo = Repo::new();
    repo.commit("a", "1", &record("r-aaaaaa", "Warn: a\u{1b}[2Jb\u{202e}c\u{9b}d"));
    for command in ["query", "query --json", "list", "show r-a", "inject"] {
        repo.run(command).says("2Jb").lacks("\u{1b}").lacks("\u{202e}").lacks("\u{9b}");
    }
    repo.run("query --color always").says("\u{1b}[1m");
}

#[test]
fn the_demo_shows_both_stores_and_all_grades() {
    Repo::nowhere()
        .run("demo")
        .code(0)
        .says("directive")
        .says("claim")
        .says("blocked")
        .says("<dont>")
        .says("revival");
}

#[test]
fn scar_files_are_told_apart_when_their_anchors_begin_alike() {
    let repo = Repo::new();
    for (id, anchor) in [
        ("dash", "src/a-b/x.py"),
        ("dot", "src/a.py"),
        ("dir", "src/a"),
        ("deep", "src/a/x.py"),
        ("ab", "src/ab"),
    ] {
        repo.write(&format!(".gitscars/scars/{id}.md"), scar(id, id, anchor, ""));
    }
    repo.commit("src/a/x.py", "x = 1\n", "Add");
    let count = |place: &str| repo.ids(place).len();
    assert_eq!(
        ["src/a", "src/a/x.py", "src/a/y.py", "src/a.py", "src/a-b", "src", "."].map(count),
        [2, 2, 1, 1, 1, 5, 5]
    );
}

#[test]
fn a_glob_applies_to_a_folder_in_which_it_matches_a_file() {
    let repo = Repo::trusting();
    repo.write("src/web/app.js", "x\n");
    repo.commit("src/api/deep/a.py", "x\n", &record("r-byglob", "Warn: w\nX-Scar-File: src/**/*.py"));
    assert_eq!(repo.ids("query src/api"), ["r-byglob"]);
    assert!(repo.ids("query src/web").is_empty());
}
