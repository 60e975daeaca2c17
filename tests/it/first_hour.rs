//! What a new user meets first: the names in the help, the first status, and the first review.

use crate::support::{Repo, Team, column, record};

#[test]
fn a_second_spelling_works_and_is_not_listed() {
    let repo = Repo::trusting();
    repo.commit("a.py", "a = 1\n", "Start");
    let help = ["man --markdown", "help --all", "add -h", "record -h", "retire -h", "query -h"]
        .map(|command| repo.run(command).code(0).out)
        .concat();
    for unlisted in ["--lesson", "--dont", "--do ", "--fix-hint", "--rationale", "promote", "alias"] {
        assert!(!help.contains(unlisted), "{unlisted}");
    }
    for flags in [
        "--warn mind --bad-pattern 'eval(' --good-pattern 'a = 1' --fix parse",
        "--lesson mind --dont 'eval(' --do 'a = 1' --fix-hint parse",
    ] {
        for command in ["add --title Keys --files a.py", "record --commit HEAD"] {
            let id = repo.json(&format!("{command} {flags}"))["id"].clone();
            let said = "  warn       mind\n  bad        eval(\n  good       a = 1\n  fix        parse\n";
            repo.run(&format!("show {id}")).says(said);
            let reason = if flags.contains("--warn") { "--because" } else { "--rationale" };
            repo.run(&format!("retire {id} {reason} 'it is gone'")).code(0);
            repo.run(&format!("show {id}")).says("it is gone");
        }
    }
}

#[test]
fn the_first_status_names_init_and_the_next_has_no_change() {
    let origin = Repo::new();
    origin.commit("a.py", "a = 1\n", "Start");
    let clone = origin.clone_to("clone", "");
    clone.run("").code(3).says("none yet; run `git scars init`").says("never fetched").lacks("doctor");
    clone.run("init --trust-me").code(0);
    clone.run("").code(0).says("nothing is uncommitted").says("in order");
}

#[test]
fn a_status_that_exits_3_says_why() {
    let repo = Team::new().member("ada");
    repo.write(".gitscars/scars/broken.md", "---\nid: [\n---\n");
    assert!(repo.run("").code(3).err.contains("broken.md"));
}

/// A history with one tested fix, which `harvest` has drafted. Returns the fix's short id too.
fn harvested() -> (Repo, String) {
    let repo = Repo::trusting();
    let pool = |check: &str| format!("def drain(pool):\n{check}    return pool.take_all(pool.size)\n");
    repo.commit("pool.py", &pool("    pool.close_sockets(force=True)\n"), "Add a pool");
    repo.write("tests/test_pool.py", "def test_drain():\n    assert drain(Pool()) == []\n");
    repo.write("pytest.ini", "[pytest]\n");
    let message = "Fix a crash in drain (#12)\n\nQueued writes were lost, because the sockets closed first.";
    let fix = repo.commit("pool.py", &pool("    pool.flush_queued_writes(wait=True)\n"), message);
    repo.run("harvest").code(0).says("Wrote 1 draft");
    (repo, fix[..8].to_owned())
}

#[test]
fn a_harvested_scar_and_its_fix_are_shown_once() {
    let (repo, fix) = harvested();
    let shown_once = |question: &str| {
        let answer = repo.run(question).says("fix-a-crash-in-drain").out;
        assert!(answer.matches(&fix).count() <= 1 && !answer.contains("precedent"), "{question}:\n{answer}");
    };
    repo.run("query pool.py").says(&format!("{fix}  precedent"));
    shown_once("query pool.py --all-history");
    repo.run("review fix-a-crash --approve").code(0);
    repo.commit_all("Keep a scar");
    repo.run("query pool.py").says(&format!("fixed by   {fix}"));
    let questions =
        ["query pool.py", "why pool.py:2", "why crash in drain", "recall pool.py", "inject pool.py"];
    questions.into_iter().for_each(shown_once);
    repo.sh("git show HEAD~2:pool.py > pool.py").code(0);
    ["guard", "status", "report --diff HEAD"].into_iter().for_each(shown_once);

    repo.git("checkout -q pool.py");
    repo.run("retire fix-a-crash").code(0);
    repo.run("query pool.py").says(&format!("{fix}  precedent"));
}

#[test]
fn a_fix_is_listed_where_its_scar_is_not() {
    let (repo, fix) = harvested();
    repo.run("review fix-a-crash --approve").code(0);
    repo.run("query pool.py --grep '#12'").says(&format!("{fix}  precedent")).lacks("fix-a-crash");
}

#[test]
fn approving_a_scar_says_that_it_has_no_proof() {
    let (repo, _) = harvested();
    repo.run("review fix-a-crash --approve")
        .code(0)
        .says("its test has not been run")
        .says("git scars verify");
    repo.run("add --title Untested --files pool.py").code(0).says("--approve");
    repo.run("review untested --approve").code(0).says("it names no test");
    repo.run("add from-commit HEAD --title Proven --verify 'grep -q flush pool.py'").code(0);
    repo.run("verify proven --yes").code(0);
    repo.run("review proven --approve").code(0).lacks("no proof");
}

#[test]
fn declining_retires_an_agents_record_or_a_draft() {
    let repo = Repo::hooked();
    repo.commit("a.py", "a = 1\n", &record("r-person", "Warn: keep the lock"));
    repo.agent().commit("b.py", "b = 1\n", &record("r-agent1", "Warn: drop the lock\nSupersedes: r-person"));
    repo.agent().commit("c.py", "c = 1\n", &record("r-agent2", "Warn: retry forever"));
    repo.run("add --title Hunch --files a.py").code(0);
    repo.run("review").says("r-agent2").says("agent-written").says("draft").lacks("drafted");
    repo.agent().run("review r-agent2 --decline").code(3);

    repo.run("review r-agent1 r-agent2 hunch --decline --because 'not so'").code(0);
    assert_eq!(["r-agent1", "r-agent2"].map(|id| repo.state(id)), ["claim superseded", "claim retired"]);
    assert_eq!(repo.state("r-person"), "directive active");
    repo.run("show hunch").says("retired").says("not so");
    assert_eq!(column(&repo.json("review")["waiting"], "concerns"), [""; 0]);
    repo.agent().run("retire r-person").code(0);
    repo.run("review r-person --decline").code(0).says("proposal is declined").lacks("Commit");
    repo.run("review r-person --decline").code(3).says("git scars retire");
}

#[test]
fn an_error_names_a_scar_as_the_user_knows_it() {
    let (repo, _) = harvested();
    repo.run("review fix-a-crash --approve").code(0);
    repo.commit_all("Keep a scar");
    let id = repo.json("show fix-a-crash")["record"]["record_id"].as_str().unwrap().to_owned();
    for command in
        ["review fix-a-crash --approve", "review fix-a-crash --decline", "add from-record fix-a-crash"]
    {
        repo.run(command).code(3).says("fix-a-crash").lacks(&id);
    }
}

#[test]
fn a_line_is_found_as_dotnet_prints_it() {
    let (repo, fix) = harvested();
    repo.run("why 'pool.py:line 2'").code(0).says(&fix);
}

#[test]
fn a_query_that_finds_nothing_says_how_to_ask() {
    let (repo, _) = harvested();
    repo.run("query").code(0).says("name a file or a folder");
    repo.commit("src/a.c", "int a;\n", "Add a");
    repo.run("query '*.c'").code(0).says("write `**/*.c`").lacks("name a file");
}

#[test]
fn files_that_git_ignores_are_named_wherever_they_are_written() {
    let (repo, _) = harvested();
    repo.sh("rm -r .gitscars; echo '.*' > .git/info/exclude").code(0);
    repo.run("harvest").code(0).says("add `!.gitscars`");
    repo.run("init --agent claude").code(0).says("git ignores .mcp.json");
    repo.run("").says("1 record waiting").says("git ignores them");
    repo.write(".gitignore", "!.gitscars\n!.gitscars/**\n");
    repo.run("").lacks("git ignores");
}

#[test]
fn a_test_runner_that_is_not_installed_proves_nothing() {
    let (repo, _) = harvested();
    repo.script("python", "echo \"$0: No module named $2\" >&2; exit 1");
    repo.run("add from-commit HEAD --title Absent --verify './python -m pytest'").code(0);
    repo.run("verify absent --yes").code(1).says("inconclusive").says("could not start");
}

#[test]
fn a_draft_is_titled_by_the_fix_and_not_by_the_forge() {
    let repo = Repo::trusting();
    repo.commit("pool.py", "def send(request):\n    return request.forward(request.headers)\n", "Add a pool");
    repo.write("tests/test_pool.py", "def test_send():\n    assert send(Request())\n");
    let message = "Merge commit from fork\n\n* Fix a leak of cookies on a redirect\n\n* Add a test";
    repo.commit("pool.py", "def send(request):\n    return request.forward(public(request))\n", message);
    repo.run("harvest").code(0).says("evidence").says("fix-a-leak-of-cookies").lacks("merge-commit");
    repo.run("show fix-a-leak").lacks("Merge commit");
}

#[test]
fn triage_says_how_to_give_it_a_report() {
    let (repo, fix) = harvested();
    repo.write("report.txt", "drain crashes, and queued writes are lost\n");
    repo.feed("triage report.txt", "").code(3).says("triage < report.txt");
    let trace = "Crash in drain, queued writes lost\nTraceback (most recent call last):\n  File \"pool.py\", line 2, in drain\nOSError: closed";
    repo.feed("triage", trace).says(&format!("{fix}  suspect")).says("only if the failure still happens");
}

#[test]
fn a_shallow_clone_a_server_and_a_remotes_branch_get_advice_that_fits() {
    let repo = Repo::trusting();
    repo.commit("a.py", "a = 1\n", "Start");
    repo.run("record --commit HEAD --warn 'mind it'").code(0);
    repo.git("branch stable");
    repo.commit("a.py", "a = 2\n", "Go on");
    let shallow = repo.clone_to("shallow", "--no-local --depth 1");
    shallow.run("init").code(0).says("only part of the history");
    shallow.run("").code(3).says("--unshallow").lacks("stranded");
    repo.clone_to("full", "").run("scan --from stable").code(3).says("write `origin/stable`");
    let server = repo.clone_to("server.git", "--bare");
    server.git("remote remove origin");
    server.run("doctor").code(0).lacks("hook install");
    server.run("").lacks("git scars init");
}

#[test]
fn a_file_is_known_by_its_old_name() {
    let (repo, fix) = harvested();
    repo.run("record --commit HEAD~ --id r-closed --warn 'mind the sockets'").code(0);
    repo.sh("mkdir src; git mv pool.py src").code(0);
    repo.commit_all("Move the pool");
    for question in ["query pool.py", "query pool.py --all-history", "inject pool.py"] {
        repo.run(question).code(0).says(&fix).says("r-closed");
    }
}

#[test]
fn approving_an_outsiders_scar_and_committing_it_makes_it_a_directive() {
    let (repo, _) = harvested();
    repo.by("guest").run("review fix-a-crash --approve").code(0);
    repo.by("guest").commit_all("Keep a scar");
    assert_eq!(repo.state("fix-a-crash"), "claim active");
    repo.run("review fix-a-crash --approve").code(0);
    repo.commit_all("Stand behind the scar");
    assert_eq!(repo.state("fix-a-crash"), "directive active");
}

#[test]
fn a_signer_that_could_never_match_is_refused_or_named() {
    let repo = Repo::trusting();
    repo.run("trust add --signer ../key.pub").code(3).says("ssh-keygen -lf");
    repo.run("trust add --signer SHA256:FINGERPRINT").code(3);
    repo.run("trust list").says("not required");
    repo.run(&format!("trust add --signer SHA256:{}", "A".repeat(43))).code(0);
    repo.run("doctor").says("set gpg.ssh.allowedSignersFile");
}

#[test]
fn what_was_left_out_of_a_command_is_named() {
    let (repo, _) = harvested();
    repo.run("guard 'Close the sockets first'").code(3).says("--proposal").lacks("objects");
    repo.run("add from-commit HEAD --title Plain").code(0).says("counts as high");
    repo.run("add from-commit HEAD --title Light --severity low").code(0).lacks("counts as high");
}

#[test]
fn an_attribute_is_no_pattern() {
    let repo = Repo::trusting();
    let filter = |traits: &str| format!("#[derive(Clone, Copy, {traits})]\nstruct Filter;\n");
    repo.commit("filter.rs", &filter("Debug"), "Add a filter");
    repo.commit("filter.rs", &filter("PartialEq"), "Fix a panic in the filter");
    let id = repo.json("add from-commit HEAD")["id"].clone();
    repo.run(&format!("show {id}")).code(0).lacks("derive");
}
