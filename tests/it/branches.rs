//! Fixes that get lost between branches: in merges, rebases and picks, and on a release branch.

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

fn missing(repo: &Repo) -> Vec<String> {
    column(&repo.json("scan --from main")["missing"], "commit").iter().map(|id| id[..8].to_owned()).collect()
}

#[test]
fn a_fix_is_missing_until_it_is_picked_squashed_or_adapted() {
    let backports: [fn(&Repo, &str); 4] = [
        |repo, fix| _ = repo.git(&format!("cherry-pick -x {fix}")),
        |repo, fix| _ = repo.git(&format!("cherry-pick {fix}")),
        |repo, _| _ = repo.commit("mail.py", &with(FIXED), "Backports for 1.1"),
        |repo, _| _ = repo.commit("mail.py", &with("push_checked(queue, address, letter)"), "Check domains"),
    ];
    for backport in backports {
        let (repo, fix) = forked_with(FIX);
        assert_eq!(missing(&repo), [fix.as_str()]);
        repo.run("scan --from main").code(0).says("crash, tested").says("git cherry-pick -x");
        repo.run("scan --from main --fail-on-precedent").code(1);
        assert_eq!(
            repo.run("scan --from main --format sarif").json()["runs"][0]["results"][0]["ruleId"],
            "missing_fix"
        );
        backport(&repo, &fix);
        assert!(missing(&repo).is_empty());
    }
}

#[test]
fn a_fix_that_blames_a_commit_is_needed_only_with_that_commit() {
    let (repo, feature, later) = feature_and(blaming);
    assert!(!missing(&repo).contains(&later));
    repo.git(&format!("cherry-pick {feature}"));
    assert!(missing(&repo).contains(&later));
}

#[test]
fn trivial_fixes_are_folded_away_and_records_come_along() {
    let (repo, _) = forked_with(&format!("{FIX}\n\nWarn: mind the domain\nRecord-Id: r-domain"));
    repo.git("switch -q main");
    let typo =
        repo.commit("mail.py", &with(FIXED).replace("count_delivery", "count_deliveries"), "Fix a typo");
    repo.git("switch -q topic");
    repo.run("scan --from main").says("r-domain").says("1 trivial").lacks(&typo[..8]);
    repo.run("scan --from main --trivial").says(&typo[..8]);
}

#[test]
fn tidying_is_folded_away_though_it_blames_a_commit() {
    for (subject, is_trivial) in
        [("mail: simplify the delivery", true), ("mail: remove a wrong check", false)]
    {
        let repo = Repo::new();
        let culprit = repo.commit("mail.py", PLAIN, "Send mail");
        repo.git("branch release");
        repo.commit("mail.py", &with(FIXED), &format!("{subject}\n\nFixes: {culprit}"));
        repo.git("switch -q release");
        assert_eq!(repo.json("scan --from main")["missing"][0]["is_trivial"], is_trivial, "{subject}");
    }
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
