use crate::support::{Repo, record};

#[test]
fn a_record_goes_onto_the_next_commit() {
    let repo = Repo::hooked();
    let id =
        repo.json("record --warn 'mind #12' --ruled-out Redis --because 'a | b' --blast local")["id"].clone();
    repo.try_git("commit --allow-empty -m ''").code(1);
    repo.commit("a.py", "a", "Add\n\nSigned-off-by: dev\n");
    let trailers = "Signed-off-by: dev\nRuled-out: Redis | a | b\nWarn: mind #12\nBlast: local\nRecord-Id: ";
    assert_eq!(
        repo.git("log -1 --format=%(trailers)"),
        format!("{trailers}{}\nProvenance: authored", id.as_str().unwrap())
    );
    repo.commit("b.py", "b", "Next");
    assert_eq!(repo.ids("b.py"), [""; 0]);
}

#[test]
fn pending_records_that_miss_the_message_become_notes() {
    let repo = Repo::hooked();
    repo.run("record --warn never").code(0);
    repo.run("record --discard").says("1 record");
    repo.run("record --warn one --id r-aaaaaa").code(0);
    repo.feed("record -i --id r-bbbbbb", "\nRedis\nno pager\n\n").code(0);
    repo.git("commit -q --allow-empty --no-verify -m Add");
    assert_eq!(repo.ids(""), ["r-aaaaaa", "r-bbbbbb"]);
    repo.run("show r-b").says("directive").says("no pager");
}

#[test]
fn amend_leaves_staged_work_alone_and_keeps_notes() {
    let repo = Repo::trusting();
    repo.run("record --warn w").code(3).says("git scars init");
    repo.run("record --commit HEAD --warn one --id r-aaaaaa").code(0);
    repo.write("staged", "x");
    repo.git("add staged");
    assert_eq!(repo.json("record --amend --warn two --id r-bbbbbb")["placed"], "message");
    assert_eq!(repo.json("record --amend --warn three --id r-cccccc")["placed"], "note");
    assert_eq!(repo.git("status --short"), "A  staged");
    assert_eq!(repo.ids("base.txt"), ["r-aaaaaa", "r-bbbbbb", "r-cccccc"]);
}

#[test]
fn bad_records_are_refused_before_anything_is_written() {
    let repo = Repo::new();
    let refusals = [
        ("", "empty"),
        ("--ruled-out 'a | b' --because c", "no escape"),
        ("--ruled-out a", "--because"),
        ("--warn w --expires 2027-02-30", "real date"),
        ("--warn w --blast wide", "local|module|system"),
        ("--warn w --supersedes r-nosuch", "no record"),
        ("--warn w --files ../x", "outside"),
        ("--warn password=hunter2hunter2", "secret"),
    ];
    for (args, cause) in refusals {
        repo.run(&format!("record --commit HEAD {args}")).code(3).says(cause);
    }
    assert_eq!(repo.git("for-each-ref refs/notes"), "");
}

#[test]
fn commit_records_can_be_superseded_and_retired() {
    let repo = Repo::trusting();
    repo.warn("a.py", "r-aaaaaa");
    repo.warn("b.py", "r-bbbbbb");
    repo.by("other").run("retire r-a").code(3).says("not trusted");
    repo.run("supersede r-a --by r-b").code(0);
    assert_eq!(repo.json("show r-aaaaaa")["record"]["superseded_by"][0], "r-bbbbbb");
    repo.run("supersede r-bbbbbb --by r-aaaaaa").code(3).says("cycle");
    repo.run("retire r-bbbbbb").code(0);
    assert_eq!((repo.state("r-bbbbbb").as_str(), repo.ids("").len()), ("claim retired", 0));
}

#[test]
fn the_commit_hook_checks_stamps_and_mirrors() {
    let repo = Repo::hooked();
    let commit = |message: &str| repo.exec("git", "commit -q --allow-empty -F -", message);
    for plain in
        ["fix: a thing\n\nFixes: 12\n", "Redo\n\nSupersedes: #12\n", "Try\n\nUndo: revert this commit\n"]
    {
        assert_eq!(commit(plain).code(0).lacks("nothing was").out, "");
    }
    assert_eq!(commit("Plain\n").code(0).err, "");
    commit("Fix\n\nBlast: wide\n").code(1).says("local|module|system").says("git commit -e -F");
    commit("Fix\n\nWarn: password=hunter2hunter2\n").code(1).lacks("hunter2");
    commit("Fix\n\nDirective: w\n").code(0).says("write `Warn`");
    repo.env("GIT_EDITOR", "sed -i.bak '1s/^/Fix\\n\\nWarn: w/'").git("commit -q -v --allow-empty");
    let id = repo.git("log -1 --format=%(trailers:key=Record-Id,valueonly)");
    assert_eq!(repo.git("notes --ref=scars show"), format!("Warn: w\nRecord-Id: {id}"));
}

#[test]
fn a_shallow_clone_may_supersede_what_it_cannot_see() {
    let repo = Repo::new();
    repo.warn("a.py", "r-aaaaaa");
    repo.commit_all("Later");
    let shallow = repo.clone_to("shallow", "--depth 1");
    shallow.run("init").code(0);
    shallow.git("worktree add -q --detach ../linked");
    shallow.cd("../linked").commit_all(record("r-bbbbbb", "Supersedes: r-aaaaaa"));
    shallow.run("doctor").code(1).says("--unshallow");
}

#[test]
fn doctor_names_each_unusable_setting() {
    let repo = Repo::hooked();
    repo.write(
        ".gitscars/config.yaml",
        "\u{feff}top_k: '5' # fine\r\n\r\nabstain_treshold: 2\r\ntop_k: 1\r\nabstain_threshold: -1\r\n",
    );
    repo.run("doctor")
        .code(1)
        .says(":3: `abstain_treshold`")
        .says(":4: `top_k` is repeated")
        .says(":5:")
        .lacks(":1:");
    repo.write(".gitscars/config.yaml", "schema_version: 2\n");
    repo.run("doctor --json").code(1).says("whole file is ignored");
    repo.git("config scars.timeout soon");
    repo.git("config scars.agentWait 1s");
    repo.run("doctor")
        .says("scars.timeout is not a number of seconds")
        .says("scars.agentWait is not a number");
}

#[test]
fn a_pending_record_never_takes_another_authors_name() {
    let repo = Repo::hooked();
    let other = repo.by("other");
    other.run("record --warn w --id r-aaaaaa --files nowhere.py").code(0).says("no file matches");
    other.git("commit -q --amend --no-edit");
    assert_eq!(repo.state("r-aaaaaa"), "claim active");
}
