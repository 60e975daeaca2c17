use crate::support::{Repo, Team};

fn stamps(repo: &Repo) -> bool {
    repo.commit_all("Fix\n\nWarn: w\n");
    repo.git("log -1 --format=%B").contains("Record-Id")
}

#[test]
fn earlier_hooks_keep_their_name_arguments_and_input_and_come_back() {
    let repo = Team::new().forge();
    let earlier = "#!/bin/sh\necho \"$(basename \"$0\") $1 $(cat)\" >> ../log\n[ ! -e ../refuse ]\n";
    repo.script(".git/hooks/pre-push", earlier);
    repo.run("init").code(0);
    repo.run("hook install").code(0);
    let id = repo.warn("a.py", "r-aaaaaa");
    repo.write("../refuse", "");
    repo.try_git("push").code(1);
    assert_eq!(repo.git("ls-remote origin refs/notes/*"), "");
    assert!(repo.read("../log").starts_with(&format!("pre-push origin refs/heads/main {id} ")));
    assert_eq!(repo.read("../log").lines().count(), 1);
    repo.run("hook uninstall").code(0);
    assert_eq!(repo.read(".git/hooks/pre-push"), earlier);
    assert!(!stamps(&repo));
}

#[test]
fn hooks_go_where_git_looks() {
    let repo = Repo::new();
    repo.git("worktree add -q --detach ../linked");
    repo.cd("../linked").run("hook install").code(0);
    assert!(stamps(&repo) && stamps(&repo.cd("../linked")));
    repo.git("config core.hooksPath tools/hooks");
    repo.run("doctor").code(1).says("not installed");
    repo.run("doctor --fix").code(0);
    assert!(stamps(&repo));
}

#[test]
fn hook_managers_and_shared_directories_get_lines_to_add() {
    let repo = Repo::new();
    repo.git("config core.hooksPath .husky/_");
    repo.script(".husky/_/commit-msg", "#!/bin/sh\nsh -e .husky/commit-msg \"$@\"\n");
    let status = repo.json("hook install");
    let hook = status["hooks"].as_array().unwrap().iter().find(|hook| hook["name"] == "commit-msg").unwrap();
    repo.write(hook["file"].as_str().unwrap(), hook["lines"].as_str().unwrap());
    assert!(stamps(&repo));
    repo.git("config --unset core.hooksPath");
    repo.git(&format!("config --global core.hooksPath {}/shared", repo.home.path().display()));
    repo.run("hook install").says("Add this to");
    assert!(!repo.home.path().join("shared").exists());
    repo.write("lefthook.yml", "pre-push:\n  commands: {}\n");
    repo.run("hook status").says("lefthook.yml").says("use_stdin: true");
}

#[test]
fn git_works_when_the_binary_is_gone_or_crashes() {
    let repo = Repo::hooked();
    let path = std::env::split_paths(&std::env::var_os("PATH").unwrap())
        .filter(|dir| !dir.join("git-scars").exists())
        .collect::<Vec<_>>();
    let bare = repo.env("PATH", &format!("../bin:{}", std::env::join_paths(path).unwrap().display()));
    // The hooks know where the program was that installed them, in every work tree.
    bare.git("commit --allow-empty -m Start");
    bare.git("worktree add -q ../tree");
    for place in [".", "../tree"] {
        bare.try_git(&format!("-C {place} commit --allow-empty -m Bad -m 'Blast: huge'")).code(1);
    }
    repo.write(".git/scars/program", "/gone/git-scars\n");
    bare.try_git("commit --allow-empty -m One").code(0).says("not on PATH");
    bare.run("hook status").says("not on PATH");
    repo.script("../bin/git-scars", "#!/bin/sh\nexit 101\n");
    bare.try_git("commit --allow-empty -m Two").code(0);
}

#[test]
fn the_hooks_prefer_the_binary_to_the_launcher_of_npm() {
    let repo = Repo::hooked();
    repo.script("../node_modules/bin/git-scars", "#!/bin/sh\necho the binary itself\n");
    repo.write(".git/scars/program", "../node_modules/bin/git-scars\n");
    repo.try_git("commit --allow-empty -m One").code(0).says("the binary itself");
}

#[test]
fn a_plain_commit_that_failed_does_not_hide_the_next_from_the_hooks() {
    let repo = Repo::hooked();
    repo.commit("a.py", "a = 1\n", "Start");
    repo.try_git("-c gpg.program=false commit -S --allow-empty -m Plain").code(128);
    repo.git("commit --no-verify --allow-empty -m 'Fix\n\nWarn: mind it\nRecord-Id: r-after1'");
    assert!(repo.git("notes --ref scars show HEAD").contains("r-after1"));
}
