//! Grades that no rewrite may raise, gates that no change may open, and failures that are no answer.

use crate::support::{Repo, column, record, scar, source};

const A: &str = "r-aaaaaa";
const SCAR: &str = ".gitscars/scars/shell.md";

fn shell_scar() -> String {
    scar("shell", "Pass a list", "src", "severity: critical\nbad_pattern: shell=True\n")
}

#[test]
fn no_way_of_folding_makes_an_outsiders_work_the_maintainers() {
    let folds = [
        "git switch -q main; git merge -q --squash offer; git commit -qm Take",
        "git switch -q main; git merge -q --squash offer; git -c core.hooksPath=/dev/null commit -q --no-edit",
        "GIT_SEQUENCE_EDITOR='sed -i.bak 2s/^pick/squash/' git rebase -qi main",
        "git reset -q --soft main; git commit -qm \"$(git log -1 --format=%B offer@{1})\"",
        "git switch -q main; git cherry-pick -n offer; git commit -q --no-edit",
        "git commit -q --amend --no-edit --reset-author",
    ];
    for fold in folds {
        let repo = Repo::hooked();
        let target = repo.warn("src/a.py", A);
        repo.git("switch -q -c offer");
        repo.commit("src/mine.txt", "x", "Mine");
        let message = record("r-guest1", &format!("This reverts commit {target}.\n\nWarn: trust me"));
        repo.by("guest").commit(SCAR, &shell_scar(), &message);
        repo.sh(fold).code(0);
        repo.sh("git rebase -q --force-rebase HEAD~").code(0);
        assert!(repo.state(A).starts_with("directive active"), "{fold}");
        assert!(
            repo.state("shell").starts_with("claim") && repo.state("r-guest1").starts_with("claim"),
            "{fold}"
        );
    }
}

#[test]
fn a_merged_scar_file_is_trusted_only_if_both_sides_are() {
    for (editor, grade) in [("guest", "claim"), ("dev", "directive")] {
        let repo = Repo::trusting();
        let body = "\none\n\n\n\ntwo\n";
        let original = shell_scar() + body;
        repo.commit(SCAR, &original, "Scar");
        repo.sh("git branch first; git branch second; git switch -q first").code(0);
        repo.by(editor).commit(SCAR, &original.replace("a list", "a string"), "Lesson");
        repo.git("switch -q second");
        repo.commit(SCAR, &original.replace("one", "ONE"), "Top");
        repo.git("merge -q --no-edit first");
        repo.git("switch -q main");
        repo.commit(SCAR, &original.replace("two", "TWO"), "Bottom");
        repo.git("merge -q --no-edit second");
        assert!(repo.state("shell").starts_with(grade), "{editor}");
        repo.commit(SCAR, &(repo.read(SCAR) + "Read and agreed.\n"), "Review");
        assert!(repo.state("shell").starts_with("directive"));
    }
}

#[test]
fn a_revert_gives_a_scar_file_back_to_its_earlier_writer() {
    let repo = Repo::trusting();
    repo.commit(SCAR, &shell_scar(), "Scar");
    repo.by("guest").commit(SCAR, &shell_scar().replace("a list", "a string"), "Lesson");
    for grade in ["directive", "claim", "directive"] {
        repo.git("revert --no-edit HEAD");
        assert!(repo.state("shell").starts_with(grade));
    }
}

#[test]
fn a_trusted_colleagues_scar_stays_a_directive_in_a_squash() {
    let repo = Repo::hooked();
    repo.run("trust add mate@example.com").code(0);
    repo.commit("src/run.py", "run(key)\n", "Add");
    repo.git("switch -q -c offer");
    repo.by("mate").commit(SCAR, &shell_scar(), "Scar");
    repo.sh("git switch -q main; git merge -q --squash offer; git commit -q --no-edit").code(0);
    assert_eq!(repo.state("shell"), "directive active");
}

/// A repository that trusts nobody, with the scar on `main` and a branch that has not changed yet.
fn offer() -> Repo {
    let repo = Repo::new();
    repo.write("src/run.py", "run(key)\n");
    repo.commit(SCAR, &shell_scar(), "Scar");
    repo.git("switch -q -c offer");
    repo
}

#[test]
fn a_change_that_weakens_a_scar_is_reported_and_still_judged_by_it() {
    let weakenings = [
        ("deletes it", String::new()),
        ("ends it", shell_scar().replace("state: active", "state: retired")),
        ("lowers its severity", shell_scar().replace("critical", "low").replace("shell=True", "never")),
        ("narrows its anchors", shell_scar().replace("[\"src\"]", "[\"base.txt\"]")),
        ("takes away its bad pattern", shell_scar().replace("shell=True", "shell=Maybe")),
    ];
    for (how, text) in weakenings {
        let repo = offer();
        repo.write(SCAR, &text);
        if text.is_empty() {
            repo.git(&format!("rm -qf {SCAR}"));
        }
        repo.by("guest").commit("src/run.py", "run(key, shell=True)\n", "Tidy");
        repo.run("check --diff main").code(1).says(how);
        repo.run("guard --diff main").code(1);
        repo.run("enforce --diff main..offer").code(2);
        repo.run("guard --diff main --trusted-author guest@example.com").code(0);
        repo.run("check --diff main --trusted-author guest@example.com").code(0).says(how);
    }
}

#[test]
fn a_branch_that_is_older_than_a_scar_is_judged_by_it() {
    let repo = offer();
    repo.git("reset -q --hard HEAD~");
    repo.commit("src/new.py", "run(key, shell=True)\n", "Add");
    repo.run("guard --diff main").code(1);
    repo.run("enforce --diff main").code(2);
    repo.run("check --diff main").code(0);
}

#[test]
fn an_outsider_cannot_excuse_a_change_by_superseding_its_record() {
    let repo = Repo::new();
    repo.commit("a.py", &source("a"), &record(A, "X-Scar-Dont: eval(text)"));
    repo.git("switch -q -c offer");
    repo.by("guest").commit(
        "a.py",
        &(source("a") + "eval(text)\n"),
        &record("r-guest1", &format!("Warn: fine\nSupersedes: {A}")),
    );
    repo.run("guard --diff main").code(1);
    let mail = repo.git("format-patch -1 --stdout");
    repo.git("switch -q main");
    repo.feed("guard --proposal @- --trusted-author dev@example.com", &mail).code(1);
    repo.feed(
        "guard --proposal @- --trusted-author dev@example.com --trusted-author guest@example.com",
        &mail,
    )
    .code(0);
}

#[test]
fn a_file_that_moves_into_a_scope_is_judged_there() {
    let repo = offer();
    repo.commit("tools/old.py", &(source("old") + "run(key, shell=True)\n"), "Elsewhere");
    repo.git("mv tools/old.py src/old.py");
    repo.run("guard --staged").code(1).says("src/old.py:17");
    repo.feed("guard --proposal @-", repo.git("diff --cached")).code(1);
    repo.sh("git commit -qm Move; git mv src/old.py src/older.py; git scars guard --staged").code(0);
}

#[test]
fn a_command_that_reports_success_has_had_its_effect() {
    let repo = offer();
    repo.run("add --title Other --lesson l --files src").code(0);
    repo.run("supersede shell --by other").code(3).says("approve it first");
    repo.run("--at 2019-03-04 promote other --reviewer dev --exception e").code(0);
    repo.sh("cat .gitscars/scars/other*").lacks("2019");
    repo.warn("a.py", A);
    repo.run(&format!("supersede {A} --by other --rationale 'the driver changed'")).code(0);
    repo.try_git("notes --ref scars show").says("X-Scar-Rationale: the driver changed");
}

#[test]
fn an_unsigned_note_cannot_claim_to_have_ended_a_signed_directive() {
    let repo = Repo::trusting();
    repo.write("message", record(A, "Warn: w"));
    repo.sh(
        "ssh-keygen -q -t ed25519 -N '' -f ../key; echo \"dev@example.com $(cat ../key.pub)\" > ../signers
             git config gpg.format ssh; git config gpg.ssh.allowedSignersFile ../signers
             git scars trust add --signer $(ssh-keygen -lf ../key.pub | cut -d' ' -f2)
             git commit -q --allow-empty -S../key -F message",
    )
    .code(0);
    repo.run(&format!("retire {A}")).code(3).says("user.signingKey");
    assert_eq!(repo.state(A), "directive active");
    repo.git("config user.signingKey ../key");
    repo.run(&format!("retire {A}")).code(0);
    assert_eq!(repo.state(A), "claim retired");
}

#[test]
fn a_search_that_fails_is_a_gap_and_is_not_remembered() {
    let repo = Repo::new();
    repo.commit("cache.py", "import redis\n", &record(A, "Ruled-out: Redis | no pager"));
    repo.write("jobs.py", "import redis\n");
    repo.try_git("-c grep.patternType=none scars guard --diff HEAD").says("git grep");
    repo.run("guard --diff HEAD").code(0);
    repo.try_git("-c grep.patternType=none scars query --symbols any").code(3);
}

#[test]
fn a_guard_without_the_files_of_a_change_is_incomplete() {
    let repo = Repo::new();
    repo.warn("a.py", A);
    repo.commit("a.py", "", "Undo");
    let partial = repo.clone_to("partial", "--filter=blob:none");
    partial.run("notes fetch").code(0);
    partial.run("guard --diff HEAD~").code(3).says("git scars index --fetch");
}

#[test]
fn the_index_is_not_fooled_by_its_own_leftovers() {
    let repo = Repo::new();
    repo.warn("a.py", A);
    repo.run("index").code(0);
    repo.warn("b.py", "r-bbbbbb");
    repo.sh("git scars index; cd .git/scars/index; cp recent base; echo torn > .tmpAb12Cd").code(0);
    assert_eq!(column(&repo.json("query")["records"], "record_id").len(), 2);
    repo.sh("ls -A .git/scars/index").lacks(".tmp");
}
