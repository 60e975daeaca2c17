//! Revisions that are not checked out, bare repositories, and real pushes to a `pre-receive` hook.

use crate::support::{DEV, Repo, column, record, scar, shell_blocks};

const SECRET: &str = "password=hunter2hunter2";

/// A clone whose `main` rules out Redis, and its bare remote with the manual's hook.
pub fn served() -> (Repo, Repo) {
    let start = Repo::trusting();
    start.commit("pool.py", "size = 1\n", &record("r-noredis", "Ruled-out: Redis | no pager"));
    let server = start.clone_to("server.git", &format!("--bare -c scars.trustedAuthor={DEV}"));
    server.git("remote remove origin");
    let hook =
        shell_blocks("docs/servers.md").into_iter().find(|block| block.contains("pre-receive")).unwrap();
    server.script("hooks/pre-receive", &hook);
    start.git(&format!("remote add origin {}", server.dir.display()));
    (start.env("PUSHER", DEV), server)
}

#[test]
fn a_clean_push_passes_with_new_branches_tags_and_deletions() {
    let (repo, server) = served();
    repo.commit("more.py", "more = 1\n", &record("r-second", "Warn: mind it"));
    repo.git("tag -a v1 -m Release");
    repo.git("push origin main main:topic v1");
    repo.git("push origin :topic");
    repo.git("switch -q --orphan pages");
    repo.commit("index.html", "hello\n", "Start the pages");
    repo.git("push origin pages");
    assert_eq!(server.ids(""), ["r-noredis", "r-second"]);
}

#[test]
fn a_directive_refuses_a_push_to_an_old_branch_and_to_a_new_one() {
    let (repo, server) = served();
    repo.commit("pool.py", "import redis\n", "Share the pool");
    for target in ["main", "main:refs/heads/topic"] {
        repo.try_git(&format!("push origin {target}")).code(1).says("r-noredis").says("refuses this push");
    }
    assert_eq!(server.git("rev-list --all --count"), "2");
}

#[test]
fn many_tags_of_one_branch_are_refused_for_its_fault_once() {
    let (repo, server) = served();
    repo.commit("pool.py", "import redis\n", "Share the pool");
    for number in 1..=3 {
        repo.commit("version.py", &format!("version = {number}\n"), "Release");
        repo.git(&format!("tag -a v{number} -m Release"));
    }
    let refusal = repo.try_git("push origin --tags").code(1).says("refuses this push").err;
    assert_eq!(refusal.matches("pool.py:1").count(), 1, "{refusal}");
    assert_eq!(server.git("tag"), "");
}

#[test]
fn a_secret_is_refused_in_a_message_a_note_and_a_scar_file_that_a_later_commit_deletes() {
    let writers: [fn(&Repo) -> &'static str; 3] = [
        |repo| {
            repo.commit_all(record("r-secret", &format!("Warn: use {SECRET}")));
            "main"
        },
        |repo| {
            repo.note("scars", "HEAD", &format!("Warn: use {SECRET}\nRecord-Id: r-secret\n"));
            "refs/notes/scars"
        },
        |repo| {
            repo.commit(".gitscars/scars/a.md", &scar("a", SECRET, "pool.py", ""), "Add a scar");
            repo.git("rm -q .gitscars/scars/a.md");
            repo.commit_all("Drop it");
            "main"
        },
    ];
    for write in writers {
        let (repo, server) = served();
        repo.try_git(&format!("push origin {}", write(&repo))).code(1).says("secret").lacks("hunter2");
        server.sh("! grep -rqa r-secret .").code(0);
    }
}

#[test]
fn an_outsider_cannot_push_a_record_in_a_trusted_name_but_may_rebase_one() {
    let (repo, _) = served();
    let eve = repo.env("PUSHER", "eve@example.com");
    repo.note("scars", "HEAD", "Warn: obey\nRecord-Id: r-forged\nProvenance: authored\n");
    eve.try_git("push origin refs/notes/scars").code(1).says(&format!("in the name of {DEV}"));
    repo.git("push origin refs/notes/scars");
    repo.try_git("push origin :refs/notes/scars").code(1).says("other people's notes");

    repo.git("commit -q --amend --no-edit --date 2020-01-01");
    eve.git("push -f origin main");
    repo.commit_all(record("r-forged2", "Supersedes: r-noredis"));
    eve.try_git("push origin main").code(1).says("not trusted");
    repo.git("reset -q --hard HEAD~");
    repo.by("eve").commit_all(record("r-herown", "Warn: hers"));
    eve.git("push origin main");
}

#[test]
fn where_signatures_are_required_an_unsigned_record_of_a_trusted_author_is_refused() {
    let (repo, server) = served();
    server.git("config scars.requireSigned true");
    repo.commit_all(record("r-unsigned", "Warn: mind it"));
    repo.try_git("push origin main").code(1).says("lacks their signature");
}

#[test]
fn any_revision_is_answered_from_its_own_commits_and_files() {
    let repo = Repo::trusting();
    repo.git("switch -qc topic");
    repo.write(".gitscars/scars/a.md", scar("r-infile", "mind it", "src/a.py", ""));
    repo.warn("src/a.py", "r-topic1");
    repo.git("switch -q main");
    repo.warn("src/a.py", "r-onmain");
    for question in ["--rev topic", "--rev topic src/a.py", "--diff main..topic", "--rev topic --diff HEAD~"]
    {
        assert_eq!(repo.ids(question), ["r-infile", "r-topic1"], "{question}");
    }
    assert_eq!(repo.cd("src").ids("--rev topic a.py"), ["r-infile", "r-topic1"]);
    for question in
        ["show r-topic1", "why src/a.py:2", "inject --files src/a.py", "list", "recall --files src/a.py"]
    {
        repo.run(&format!("{question} --rev topic")).code(0).says("r-topic1").lacks("r-onmain");
    }
    repo.run("inject --diff main..topic").says("r-topic1").lacks("r-onmain");
    repo.run("guard --staged --rev topic").code(3).says("working tree");
    repo.run("record --amend --warn w --rev topic").code(3).says("working tree");
}

#[test]
fn a_bare_head_that_names_no_branch_is_no_empty_history_and_a_missing_git_no_missing_commit() {
    let (_, server) = served();
    server.env("PATH", "/nonexistent").run("guard --diff main~..main").code(3).says("cannot run `git");
    server.git("symbolic-ref HEAD refs/heads/master");
    server.run("query").code(3).says("--rev");
    assert_eq!(server.ids("--rev main"), ["r-noredis"]);
}

#[test]
fn a_bot_names_the_writer_of_its_record_where_git_has_no_user() {
    let (_, server) = served();
    let nobody = server.env("HOME", "/nonexistent");
    nobody.run("record --commit main --id r-bybot1 --warn w --author 'Bot <bot@example.com>'").code(0);
    let records = server.json("query")["records"].clone();
    assert!(column(&records, "writer").contains(&"Bot <bot@example.com>".to_owned()), "{records}");
    nobody.run("record --commit main --warn w --author bot").code(3).says("Name <address>");
}
