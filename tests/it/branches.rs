//! Fixes that get lost between branches: in merges, rebases and picks.

use serde_json::json;

use crate::support::{Repo, column, record, source};

const PLAIN: &str = "def send(queue, letter):
    address = resolve_address(letter.recipient)
    queue.outbox.push(address, letter)
    count_delivery(queue.statistics)
    return queue
";
const PUSH: &str = "queue.outbox.push(address, letter)";
const FIXED: &str = "queue.outbox.push(require_domain(address), letter.escaped())";
const URGENT: &str = "queue.outbox.push_front(address, letter)";
const FIX: &str = "Fix a crash on an address without a domain\n\nFixes #3";

fn with(line: &str) -> String {
    PLAIN.replace(PUSH, line)
}

/// `main` has a tested fix, whose id this gives. `topic` left before it, and is checked out.
fn forked_with(message: &str) -> (Repo, String) {
    let repo = Repo::hooked();
    repo.commit("mail.py", PLAIN, "Send mail");
    repo.git("branch topic");
    repo.write("tests/test_mail.py", "def test_domain():\n    assert send(queue, bare)\n");
    let fix = repo.commit("mail.py", &with(FIXED), message);
    repo.git("switch -q topic");
    (repo, fix[..8].to_owned())
}

fn conflicting() -> (Repo, String) {
    let (repo, fix) = forked_with(FIX);
    repo.commit("mail.py", &with(URGENT), "Send urgent mail first");
    (repo, fix)
}

fn kinds(repo: &Repo, question: &str) -> Vec<String> {
    column(&repo.json(question)["precedents"], "kind")
}

#[test]
fn an_open_conflict_says_which_side_holds_a_fix_and_then_that_it_is_lost() {
    let (repo, fix) = conflicting();
    repo.try_git("merge main").code(1);
    assert_eq!(kinds(&repo, "guard"), ["at_stake"]);
    repo.run("status").says(&fix).says("--theirs");
    repo.git("config scars.agentWait 60000");
    let read = json!({
        "hook_event_name": "PreToolUse", "session_id": "one", "cwd": repo.dir, "tool_name": "Read",
        "tool_input": { "file_path": repo.dir.join("mail.py") },
    });
    repo.feed("hook agent claude", read.to_string()).says(&fix).says("--theirs");

    repo.git("checkout --ours mail.py");
    assert_eq!(kinds(&repo, "guard"), ["lost"]);
    repo.try_git("commit -a --no-edit").code(0).says(&format!("loses the fix {fix}"));
}

#[test]
fn a_merge_that_blends_both_sides_draws_no_objection() {
    let (repo, fix) = conflicting();
    repo.try_git("merge main").code(1);
    repo.write("mail.py", with(&FIXED.replace("push", "push_front")));
    repo.try_git("commit -a --no-edit").code(0).lacks(&fix);
    assert!(kinds(&repo, "guard --diff HEAD~").is_empty());
}

#[test]
fn a_strategy_that_settles_without_a_stop_is_told_and_so_is_the_gate_until_the_fix_is_back() {
    for strategy in ["-X ours", "-s ours"] {
        let (repo, fix) = conflicting();
        repo.try_git(&format!("merge {strategy} main")).code(0).says(&fix);
        assert_eq!(kinds(&repo, "guard --diff main...topic"), ["lost"]);
        repo.run("report --diff main").says("loses the fix");
        repo.run("guard --diff main --fail-on-precedent").code(1);
        repo.commit("mail.py", &with(FIXED), "Take it after all");
        assert!(kinds(&repo, "guard --diff main...topic").is_empty());
    }
}

#[test]
fn a_fix_of_our_own_side_is_guarded_too() {
    let (repo, fix) = conflicting();
    repo.git("switch -q main");
    repo.try_git("merge -X theirs topic").code(0).says(&fix).says("--ours");
}

#[test]
fn a_record_makes_its_loss_a_gate() {
    let (repo, _) = forked_with(&record("r-domain", "Warn: an address may lack its domain"));
    repo.commit("mail.py", &with(URGENT), "Send urgent mail first");
    repo.git("config scars.guard block");
    repo.try_git("merge -X ours main").code(1).says("r-domain");
    repo.run("guard").code(1);
}

#[test]
fn a_rebase_is_judged_once_at_its_end() {
    let (repo, fix) = conflicting();
    repo.commit("other.py", &source("other"), "Add more");
    let said = repo.try_git("rebase -X theirs main").code(0);
    assert_eq!(said.err.matches(&fix).count(), 2, "the finding, and its side: {}", said.err);

    let (repo, fix) = conflicting();
    repo.commit("mail.py", &with(FIXED), "Think again");
    repo.try_git("rebase -X theirs main").code(0).lacks(&fix);
}

/// `main` gets a feature and its sequel, and `topic` is checked out.
fn feature_and(sequel: impl Fn(&Repo, &str) -> String) -> (Repo, String, String) {
    let (repo, _) = forked_with(FIX);
    repo.git("switch -q main");
    let feature = repo.commit("cache.py", &source("cache"), "Keep resolved addresses in a cache");
    let later = sequel(&repo, &feature);
    repo.git("switch -q topic");
    repo.commit("VERSION", "1.1\n", "Release 1.1");
    (repo, feature, later[..8].to_owned())
}

fn blaming(repo: &Repo, feature: &str) -> String {
    repo.commit(
        "expiry.py",
        &source("expiry"),
        &format!("Expire cached addresses\n\nFixes: {}", &feature[..12]),
    )
}

#[test]
fn a_pick_is_told_of_its_revert_its_blamer_and_the_fix_of_its_lines() {
    let reverting = |repo: &Repo, _: &str| {
        repo.git("revert --no-edit HEAD");
        repo.git("rev-parse HEAD")
    };
    let mending = |repo: &Repo, _: &str| {
        repo.commit(
            "cache.py",
            &source("cache").replace("compute_cache(value, 2)", "locked(value)"),
            "Fix a race",
        )
    };
    for (repo, feature, later) in [feature_and(reverting), feature_and(blaming), feature_and(mending)] {
        repo.try_git(&format!("cherry-pick {feature}")).code(0).says(&format!("git cherry-pick -x {later}"));
        assert_eq!(kinds(&repo, "guard --diff HEAD~"), ["sequel"]);
        repo.git(&format!("cherry-pick {later}"));
        assert!(kinds(&repo, "guard --diff HEAD~2").is_empty());
    }
}

#[test]
fn a_pick_of_a_second_attempt_is_not_told_of_the_revert_of_the_first() {
    let (repo, first, second) = feature_and(|repo, feature| {
        repo.git("revert --no-edit HEAD");
        repo.write("cache.py", source("locked_cache"));
        repo.git("add -A");
        repo.git(&format!("commit -q --reuse-message {feature}"));
        repo.git("rev-parse HEAD")
    });
    for options in ["", "-x"] {
        repo.try_git(&format!("cherry-pick {options} {second}")).code(0).lacks("sequel");
        assert!(kinds(&repo, "guard --diff HEAD~").is_empty());
        repo.git("reset -q --hard HEAD~");
    }
    repo.try_git(&format!("cherry-pick -x {first}")).code(0).says("sequel");
    assert_eq!(kinds(&repo, "guard --diff HEAD~"), ["sequel"]);
}

#[test]
fn a_sequel_that_is_picked_in_the_same_run_draws_no_remark() {
    let (repo, feature, later) = feature_and(blaming);
    repo.try_git(&format!("cherry-pick {feature} {later}")).code(0).lacks("sequel");
}

#[test]
fn a_bug_that_was_fixed_twice_is_still_known() {
    let (repo, fix) = forked_with(FIX);
    repo.git("switch -q main");
    repo.commit("mail.py", &with("enqueue_validated(queue.outbox, Envelope.of(letter))"), "Use envelopes");
    repo.write("mail.py", format!("{PLAIN}{}", source("more")));
    repo.run("guard").says(&format!("undoes the fix {fix}"));
}

#[test]
fn an_annotated_tag_is_merged_picked_and_rebased_on_as_its_commit_is() {
    let tagged = || {
        let (repo, fix) = conflicting();
        repo.git("tag -a v1.1 -m Release main");
        (repo, fix)
    };
    for command in ["merge v1.1", "pull --no-rebase . v1.1", "cherry-pick v1.1", "rebase v1.1"] {
        let (repo, fix) = tagged();
        repo.try_git(command).code(1);
        assert!(kinds(&repo, "guard").contains(&"at_stake".to_owned()), "{command}");
        repo.run("status").code(0).says(&fix);
    }
    for command in ["merge -X ours v1.1", "rebase -X theirs v1.1"] {
        let (repo, fix) = tagged();
        repo.try_git(command).code(0).says(&format!("loses the fix {fix}"));
    }
}

/// Runs git so that no advice is in time.
fn hurried(repo: &Repo, command: &str) {
    repo.try_git(&format!("-c scars.adviceWait=0 {command}")).code(0).says("ran out of time");
}

/// Waits until the process in the background has worked out the advice on HEAD.
fn wait_for_advice(repo: &Repo) {
    let file = repo.dir.join(format!(".git/scars/late/{}.json", repo.git("rev-parse HEAD")));
    repo.eventually(|_| std::fs::read_to_string(&file).is_ok_and(|job| job.contains(r#""remarks":["#)));
}

#[test]
fn late_advice_is_shown_once_by_the_next_status() {
    for command in
        ["merge -X ours main", "rebase -X theirs main", "cherry-pick --keep-redundant-commits -X ours main"]
    {
        let (repo, fix) = conflicting();
        hurried(&repo, command);
        repo.run("status").code(0).says("Late advice").says(&format!("loses the fix {fix}"));
        repo.run("status").lacks("Late advice");
    }
    let (repo, fix) = forked_with(FIX);
    repo.git("switch -q main");
    repo.write("mail.py", PLAIN);
    hurried(&repo, "commit -am Simplify");
    let advice = &repo.json("status")["late_advice"][0];
    assert_eq!(advice["subject"], "Simplify");
    assert!(advice["remarks"][0].as_str().unwrap().contains(&format!("undoes the fix {fix}")));
}

#[test]
fn late_advice_is_finished_in_the_background_and_shown_by_the_next_hook() {
    let (repo, fix) = conflicting();
    hurried(&repo, "merge -X ours main");
    wait_for_advice(&repo);
    repo.try_git("commit --allow-empty -m Next").code(0).says(&format!("loses the fix {fix}"));
    repo.try_git("commit --allow-empty -m Last").code(0).lacks(&fix);
}

#[test]
fn late_advice_leaves_out_what_was_meant_or_has_been_settled() {
    let (repo, fix) = conflicting();
    hurried(&repo, &format!("merge -X ours main -m 'Merge without {fix}'"));
    repo.run("status").lacks("Late advice");

    for next in ["git scars status", "git commit --allow-empty -m Next"] {
        let (repo, _) = conflicting();
        hurried(&repo, "merge -X ours main");
        wait_for_advice(&repo);
        repo.git("reset -q --hard HEAD~");
        repo.sh(next).code(0).lacks("Late advice");
    }

    for takes_sequel in [true, false] {
        let (repo, feature, later) = feature_and(blaming);
        hurried(&repo, &format!("cherry-pick {feature}"));
        wait_for_advice(&repo);
        let next =
            if takes_sequel { format!("cherry-pick {later}") } else { "commit --allow-empty -m Next".into() };
        assert_eq!(repo.try_git(&next).code(0).err.contains("lacks the sequel"), !takes_sequel);
    }
}
