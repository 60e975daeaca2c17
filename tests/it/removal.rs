//! Setting up beside what is there, and leaving again.

use crate::support::{Repo, Team};

const TEAMS: &str = "Never edit old migrations.\n";

/// A `git` on PATH that is the real one, and tells another version.
fn with_git_version(repo: &Repo, version: &str) -> Repo {
    let real = repo.sh("command -v git").out;
    let script = format!(
        "#!/bin/sh\n[ \"$1\" != --version ] || exec echo git version {version}\nexec {} \"$@\"\n",
        real.trim()
    );
    repo.script("../bin/git", &script);
    repo.env("PATH", &format!("{}/bin:{}", repo.home.path().display(), repo.sh("echo $PATH").out.trim()))
}

#[test]
fn the_rule_goes_into_the_file_that_the_host_reads_already() {
    let cases = [
        ("claude", "AGENTS.md"),
        ("opencode", "CLAUDE.md"),
        ("zed", "CLAUDE.md"),
        ("zed", ".rules"),
        ("copilot", "AGENTS.md"),
    ];
    for (agent, file) in cases {
        let repo = Repo::new();
        repo.commit(file, TEAMS, "Instruct");
        repo.run(&format!("init --agent {agent}")).code(0);
        assert!(
            repo.read(file).starts_with(TEAMS) && repo.read(file).contains("git scars inject"),
            "{agent}"
        );
        assert_eq!(repo.git("ls-files -o *.md"), "", "{agent}");
    }
}

#[test]
fn a_file_that_has_to_be_made_leads_to_those_that_it_hides() {
    let repo = Repo::new();
    repo.commit("CLAUDE.md", TEAMS, "Instruct");
    repo.run("init --agent codex").code(0);
    assert!(repo.read("AGENTS.md").contains("@CLAUDE.md"));

    let repo = Repo::new();
    repo.run("init --agent claude").code(0);
    assert!(repo.read("CLAUDE.md").contains("\n@AGENTS.md\n"), "the team may write one later");
}

#[test]
fn removing_one_agent_leaves_what_another_needs() {
    let repo = Repo::new();
    repo.run("init --agent claude,copilot,codex,opencode").code(0);
    repo.run("init --remove --agent claude,codex").code(0);
    assert!(
        repo.read(".mcp.json").contains("git-scars") && repo.read("AGENTS.md").contains("git scars inject")
    );
    assert!(!repo.dir.join(".claude").exists() && !repo.dir.join("CLAUDE.md").exists());
}

#[test]
fn hooks_that_link_to_each_other_keep_their_names_and_come_back() {
    let repo = Repo::new();
    repo.script(".git/hooks/commit-msg", "#!/bin/sh\necho \"${0##*/}\" >> .git/ran\n");
    let links =
        "ln -s commit-msg pre-commit; ln -s \"$PWD/commit-msg\" post-commit; ln -s pre-commit post-checkout";
    repo.sh(&format!("cd .git/hooks; {links}")).code(0);
    let listing = || repo.sh("cd .git/hooks; for file in *; do echo $file $(readlink $file); done").out;
    let before = listing();
    repo.run("init").code(0).says("8 of 8");
    repo.sh("git commit -q --allow-empty -m One; git switch -q -c topic").code(0);
    assert_eq!(repo.read(".git/ran"), "pre-commit\ncommit-msg\npost-commit\npost-checkout\n");
    repo.run("hook uninstall").code(0);
    assert_eq!(listing(), before);
}

#[test]
fn hooks_in_gits_settings_count_where_git_runs_them() {
    let repo = Repo::new();
    repo.git("config hook.scars.command 'git-scars hook run post-commit'");
    repo.git("config hook.scars.event post-commit");
    let state = |repo: &Repo| repo.json("hook status")["hooks"][3]["state"].clone();
    assert_eq!(state(&with_git_version(&repo, "2.53.0")), "missing");
    let repo = with_git_version(&repo, "2.54.0");
    assert_eq!(state(&repo), "installed");
    repo.run("hook install").code(0);
    assert!(!repo.dir.join(".git/hooks/post-commit").exists());
    repo.git("config hook.commit-msg.enabled false");
    repo.run("doctor").code(1).says("not set up: commit-msg");
}

#[test]
fn an_old_git_is_refused_in_a_sentence() {
    let repo = with_git_version(&Repo::new(), "2.33.8");
    for command in ["init", "doctor", "hook install", "record --commit HEAD --warn w"] {
        repo.run(command).code(3).says("needs git 2.34 or later, and this is git 2.33");
    }
    assert_eq!(repo.git("status --short"), "");
}

#[test]
fn remove_takes_out_all_that_init_put_in_and_keeps_every_record() {
    let team = Team::new();
    let repo = team.forge();
    repo.script(".git/hooks/pre-commit", "#!/bin/sh\n");
    let state = || repo.sh("cat .git/config; ls -A . .git/hooks; git for-each-ref refs/scars").out;
    let before = state();
    repo.run("init --trust-me --agent claude,cursor,codex --ci github").code(0);
    repo.run("record --commit HEAD --id r-aaaaaa --warn mine").code(0);
    repo.run("record --id r-cccccc --warn waiting").code(0);
    team.member("other")
        .sh("git scars record --commit HEAD --id r-bbbbbb --warn theirs; git scars notes push")
        .code(0);
    repo.git("fetch -q");

    repo.run("init --remove").code(0).says("Every record is kept");
    assert_eq!(state(), before);
    assert_eq!(repo.ids("--no-index"), ["r-aaaaaa", "r-bbbbbb"]);
    assert!(
        repo.read(".git/scars/pending.jsonl").contains("r-cccccc")
            && !repo.dir.join(".git/scars/index").exists()
    );
}

#[test]
fn leaving_keeps_what_the_team_has_committed() {
    let repo = Repo::new();
    repo.run("init --agent claude --ci github").code(0);
    repo.commit_all("Set up");
    repo.run("init --agent cursor").code(0);
    repo.run("init --remove").code(0).says("Left what the team has committed");
    assert_eq!(repo.git("status --short"), "");
    repo.run("init --remove --ci github").code(0);
    assert_eq!(repo.git("status --short"), "D .github/workflows/git-scars.yml");
}

#[test]
fn leaving_is_whole_or_not_begun() {
    let obstacles = [
        "echo 'echo mine' >> .git/hooks/pre-push",
        "echo '# mine' >> .cursor/rules/git-scars.mdc",
        "touch .git/config.lock",
    ];
    for obstacle in obstacles {
        let repo = Team::new().member("dev");
        repo.sh(&format!("git scars init --agent claude,cursor; {obstacle}")).code(0);
        let state = || repo.sh("git status --short -uall; ls .git/hooks; cat .git/config").out;
        let before = state();
        repo.run("init --remove").code(3);
        assert_eq!(state(), before, "{obstacle}");
    }
}
