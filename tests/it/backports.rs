//! The list of the fixes that a release branch lacks. Git's own pick is the oracle for what applies.

use serde_json::Value;

use crate::support::{Repo, Team, column, source};

const PLAIN: &str = "def send(queue, letter):
    address = resolve_address(letter.recipient)
    queue.outbox.push(address, letter)
    count_delivery(queue.statistics)
    return queue
";
const PUSH: &str = "queue.outbox.push(address, letter)";
const FIXED: &str = "queue.outbox.push(require_domain(address), letter.escaped())";
const REFIXED: &str = "queue.outbox.push(default_domain(address), letter.escaped())";
const ADAPTED: &str = "push_checked(queue, address, letter)";
const FIX: &str = "Fix a crash on an address without a domain";

fn with(line: &str) -> String {
    PLAIN.replace(PUSH, line)
}

/// `main` is checked out, and `release` has just been cut from it.
fn cut_in(repo: Repo) -> Repo {
    repo.write("pool.py", source("pool"));
    repo.commit("mail.py", PLAIN, "Send mail");
    repo.git("branch release");
    repo
}

fn cut() -> Repo {
    cut_in(Repo::trusting())
}

fn fix_mail(repo: &Repo, message: &str) -> String {
    repo.write("tests/test_mail.py", "def test_domain():\n    assert send(queue, bare)\n");
    repo.commit("mail.py", &with(FIXED), message)
}

fn fix_pool(repo: &Repo, message: &str) -> String {
    repo.commit("pool.py", &source("pool").replace("compute_pool(value, 2)", "locked_pool(value)"), message)
}

fn list(repo: &Repo, options: &str) -> Value {
    repo.git("switch -q release");
    repo.json(&format!("scan --from main {options}"))
}

fn missing(repo: &Repo) -> Vec<String> {
    column(&list(repo, "")["missing"], "commit")
}

fn entry(report: &Value, commit: &str) -> Value {
    let mut all = report["missing"].as_array().unwrap().iter();
    all.find(|fix| fix["commit"] == commit).unwrap_or_else(|| panic!("{commit} is not in {report}")).clone()
}

#[track_caller]
fn take_all(repo: &Repo, report: &Value) {
    repo.sh(report["command"].as_str().unwrap()).code(0);
}

#[test]
fn a_missing_fix_is_listed_in_every_format_and_can_fail_the_call() {
    let repo = cut();
    let fix = fix_mail(&repo, &format!("{FIX}\n\nWarn: mind the domain\nRecord-Id: r-domain"));
    assert_eq!(missing(&repo), [fix.as_str()]);
    repo.run("scan --from main").code(0).says("applies cleanly").says("crash, tested").says("r-domain");
    repo.run("scan --from main --details").says("This branch has the code as it was before");
    repo.run("scan --from main --fail-on-precedent").code(1);
    let sarif = repo.run("scan --from main --format sarif").json();
    assert_eq!(sarif["runs"][0]["results"][0]["ruleId"], "missing_fix");
    take_all(&repo, &list(&repo, ""));
    repo.run("scan --from main --fail-on-precedent").code(0);
}

#[test]
fn a_backport_is_known_in_any_form_also_once_it_is_merged_back() {
    let change_id = "Change-Id: I0123456789abcdef0123456789abcdef01234567";
    for (line, message, is_copy) in [
        (ADAPTED, "Check domains\n\n(cherry picked from commit @)", true),
        (ADAPTED, &format!("Check domains\n\n{change_id}"), true),
        (ADAPTED, "Check domains (#12)\n\nBackport of #7", true),
        (ADAPTED, "[1.1] Check domains (#7) (#12)", true),
        (ADAPTED, &format!("[1.1] {FIX}"), true),
        (FIXED, "Backports for 1.1", true),
        (ADAPTED, "Check domains (#12)\n\nBackport of #8", false),
    ] {
        let repo = cut();
        let culprit = format!("Fixes: {}", repo.git("rev-parse HEAD"));
        let fix = fix_mail(&repo, &format!("{FIX} (#7)\n\n{culprit}\n{change_id}"));
        repo.git("switch -q release");
        repo.commit("mail.py", &with(line), &message.replace('@', &fix));
        assert_eq!(missing(&repo).is_empty(), is_copy, "{message}");
        repo.sh("git switch -q main; git merge -q -s ours -m 'Merge 1.1.1' release").code(0);
        assert_eq!(missing(&repo).is_empty(), is_copy, "merged back: {message}");
    }
}

#[test]
fn a_backport_that_was_reverted_is_missing_again() {
    let repo = cut();
    let fix = fix_mail(&repo, FIX);
    repo.sh(&format!("git switch -q release; git cherry-pick -x {fix}; git revert --no-edit HEAD")).code(0);
    assert_eq!(missing(&repo), [fix]);
}

#[test]
fn a_fix_that_main_has_twice_is_listed_once() {
    let repo = cut();
    repo.git("branch newer");
    let fix = fix_mail(&repo, FIX);
    repo.sh(&format!(
        "git switch -q newer; git cherry-pick -x {fix}; git switch -q main; git merge -q newer"
    ))
    .code(0);
    let report = list(&repo, "");
    assert_eq!(column(&report["missing"], "commit"), [fix.as_str()]);
    assert_eq!(entry(&report, &fix)["copies"][0], repo.git("rev-parse newer"));
}

#[test]
fn a_fix_of_what_the_branch_never_had_is_left_out() {
    let repo = cut();
    let feature = repo.commit("cache.py", &source("cache"), "Keep resolved addresses in a cache");
    let blaming =
        repo.commit("expiry.py", &source("expiry"), &format!("Expire addresses\n\nFixes: {feature}"));
    let cache = source("cache").replace("compute_cache(value, 2)", "locked(value)");
    let mending = repo.commit("cache.py", &cache, "Fix a race in the cache");
    assert!(missing(&repo).is_empty());
    repo.git(&format!("cherry-pick {feature}"));
    assert_eq!(missing(&repo), [mending, blaming]);
}

#[test]
fn a_fix_comes_with_its_sequel_and_the_command_has_them_in_order() {
    let repo = cut();
    let first = fix_mail(&repo, "Fix the escaping of letters");
    let sequel = repo.commit("mail.py", &with(REFIXED), FIX);
    let report = list(&repo, "");
    assert_eq!(column(&report["missing"], "commit"), [sequel.as_str(), &first], "the crash matters more");
    assert_eq!(entry(&report, &first)["sequels"][0], sequel);
    assert_eq!(entry(&report, &sequel)["needs"][0], first);
    take_all(&repo, &report);
    assert_eq!(repo.read("mail.py"), with(REFIXED));
}

#[test]
fn a_fix_is_held_back_while_its_sequel_conflicts() {
    let repo = cut();
    let first = fix_mail(&repo, "Fix the escaping of letters");
    let sequel = fix_pool(&repo, &format!("Fix a race\n\nFixes: {first}"));
    repo.git("switch -q release");
    repo.commit(
        "pool.py",
        &source("pool").replace("compute_pool(value, 2)", "older_pool(value)"),
        "Stay old",
    );
    let report = list(&repo, "");
    assert_eq!(entry(&report, &first)["applies"], "held_back");
    assert_eq!(entry(&report, &sequel)["applies"], "conflicts");
    assert_eq!(report["command"], "");
}

#[test]
fn a_conflict_names_the_commit_that_it_wants_and_the_trial_leaves_no_trace() {
    let repo = cut();
    let renamed = |text: &str| text.replace("count_delivery(queue.statistics)", "queue.statistics.add_one()");
    let earlier = repo.commit("mail.py", &renamed(PLAIN), "Let the statistics count");
    let (fix, other) = (repo.commit("mail.py", &renamed(&with(FIXED)), FIX), fix_pool(&repo, "Fix a race"));
    repo.git("switch -q release");
    repo.write("base.txt", "work in progress\n");
    let state = || (repo.everything().out, repo.git("status --porcelain"), repo.read("mail.py"));
    let (before, report) = (state(), list(&repo, ""));
    assert!(before == state());
    let entry = entry(&report, &fix);
    assert_eq!((&entry["applies"], &entry["conflicts"][0]), (&"conflicts".into(), &"mail.py".into()));
    assert_eq!(entry["needs"], serde_json::json!([earlier]));
    assert_eq!(report["picks"], serde_json::json!([other]));
    repo.try_git(&format!("cherry-pick {fix}")).code(1);
    repo.sh(&format!("git cherry-pick --abort; git cherry-pick {earlier} {fix}")).code(0);
}

#[test]
fn one_command_takes_merges_and_plain_commits() {
    let repo = cut();
    repo.git("switch -qc topic");
    fix_mail(&repo, "Look at the address first");
    repo.git("switch -q main");
    repo.git(&format!("merge -q --no-ff topic -m 'Merge pull request #7 from dev/topic' -m '{FIX}'"));
    fix_pool(&repo, "Fix a race");
    take_all(&repo, &list(&repo, ""));
    assert_eq!(repo.git("diff main"), "");
    assert!(missing(&repo).is_empty());
}

#[test]
fn the_priority_follows_what_went_wrong_and_only_what_changes_no_behaviour_is_trivial() {
    let comment = PLAIN.replace("    return", "    # The caller flushes it.\n    return");
    for (message, text, priority, marks) in [
        ("Fix CVE-2024-1234", with(FIXED), "security", "advisory"),
        ("Fix a segfault on an empty address", with(FIXED), "serious", "crash"),
        ("Fix a regression that padded addresses", with(FIXED), "normal", "regression"),
        ("Fix the wording of the crash report", with(FIXED), "normal", ""),
        ("Fix a typo", with(FIXED), "minor", ""),
        ("mail: simplify the delivery", with(FIXED), "minor", ""),
        ("Fix a crash", comment, "trivial", ""),
    ] {
        let repo = cut();
        let fix =
            repo.commit("mail.py", &text, &format!("{message}\n\nFixes: {}", repo.git("rev-parse HEAD")));
        let entry = entry(&list(&repo, ""), &fix);
        let found = Vec::from_iter(entry["marks"].as_array().unwrap().iter().filter_map(Value::as_str));
        assert_eq!((entry["priority"].as_str().unwrap(), &*found.join(" ")), (priority, marks), "{message}");
        assert_eq!(repo.run("scan --from main").out.contains(&fix[..8]), priority != "trivial");
        repo.run("scan --from main --trivial").says(&fix[..8]);
    }
}

#[test]
fn paths_narrow_the_list_and_keep_a_fix_with_its_sequel() {
    let repo = cut();
    let (mail, pool) = (fix_mail(&repo, FIX), fix_pool(&repo, "Fix a race"));
    let sequel = repo.commit("domain.py", &source("domain"), &format!("Name the domain\n\nFixes: {mail}"));
    assert_eq!(column(&list(&repo, "pool.py")["missing"], "commit"), [pool]);
    assert_eq!(column(&list(&repo, "mail.py")["missing"], "commit"), [mail, sequel]);
    repo.run("scan --from main mial.py").says("mial.py");
}

#[test]
fn a_declined_fix_is_counted_by_colleagues_and_ci_and_only_on_that_branch() {
    let team = Team::new();
    let (repo, colleague) = (cut_in(team.member("dev")), team.member("sam"));
    repo.git("branch older");
    let fix = fix_mail(&repo, FIX);
    repo.sh("git push -q origin main release older; git switch -q release").code(0);
    let id = repo.json(&format!("record --decline {fix} --because 'it changes the protocol'"))["id"].clone();
    repo.run("notes push").code(0);
    repo.run("query mail.py").says("it changes the protocol");
    repo.run("check").code(0);

    colleague.sh("git pull -q; git switch -q release").code(0);
    let report = list(&colleague, "");
    assert_eq!(
        (&report["declined"][0]["declined_by"]["record_id"], &report["missing"][0]),
        (&id, &Value::Null)
    );
    for (checkout, code) in [("release", 0), ("--detach origin/release", 0), ("older", 1)] {
        colleague.git(&format!("switch -q {checkout}"));
        colleague.run("scan --from main --fail-on-precedent").code(code);
    }
    repo.run(&format!("retire {}", id.as_str().unwrap())).code(0);
    assert_eq!(missing(&repo), [fix]);
}

#[test]
fn a_decline_does_not_hold_for_a_branch_that_merges_its_own() {
    let repo = cut();
    repo.git("branch newer");
    let fix = fix_mail(&repo, FIX);
    for branch in ["newer", "release"] {
        repo.git(&format!("switch -q {branch}"));
        repo.commit(&format!("{branch}.py"), "version = 1\n", "Set the version");
    }
    repo.run(&format!("record --decline {fix} --because 'it is too new'")).code(0);
    repo.git("switch -q -c topic");
    repo.commit("topic.py", "topic = 1\n", "Work on the release");
    repo.run("scan --from main --fail-on-precedent --details").code(0).says("it is too new");
    repo.sh("git switch -q newer; git merge -q -m 'Merge forward' release").code(0);
    repo.run("scan --from main --fail-on-precedent").code(1);
    repo.git("branch -D release");
    repo.run("scan --from main --fail-on-precedent").code(1);
}

#[test]
fn what_only_mends_a_declined_fix_is_declined_with_it() {
    let repo = cut();
    let (fix, sequel) = (fix_mail(&repo, FIX), repo.commit("mail.py", &with(REFIXED), "Fix local addresses"));
    repo.git("switch -q release");
    repo.run(&format!("record --decline {fix} --because ''")).code(3).says("without a reason");
    repo.run(&format!("record --decline {fix} --because 'it is too new'")).code(0);
    repo.run(&format!("record --decline {fix} --because again")).code(3).says("declined already");
    assert_eq!(column(&list(&repo, "")["declined"], "commit"), [fix, sequel]);
}

#[test]
fn a_fix_that_calls_what_this_branch_lacks_is_held_back_unless_a_listed_fix_brings_it() {
    for (message, applies) in [("Add a check of domains", "held_back"), ("Fix the size of the pool", "clean")]
    {
        let repo = cut();
        repo.write("domain.py", "def require_domain(address):\n    return checked(address)\n");
        let helper = fix_pool(&repo, message);
        let fix = fix_mail(&repo, FIX);
        let entry = entry(&list(&repo, ""), &fix);
        assert_eq!((&entry["applies"], &entry["needs"][0]), (&applies.into(), &helper.into()));
        take_all(&repo, &entry);
        assert!(repo.read("domain.py").contains("require_domain"));
        assert_eq!(entry["lacked_names"][0] == "require_domain", applies == "held_back");
    }
}

#[test]
fn the_command_of_one_fix_takes_what_has_to_come_first() {
    let repo = cut();
    let counted =
        with(FIXED).replace("count_delivery(queue.statistics)", "count_once(queue.statistics, letter)");
    fix_mail(&repo, FIX);
    let (other, second) = (fix_pool(&repo, "Fix a race"), repo.commit("mail.py", &counted, "Fix the count"));
    let entry = entry(&list(&repo, ""), &second);
    take_all(&repo, &entry);
    assert_eq!((repo.read("mail.py"), missing(&repo)), (counted, vec![other]));
}

#[test]
fn a_fix_of_a_mode_a_binary_file_or_with_common_lines_is_listed() {
    let repo = Repo::trusting();
    let check = |name: &str| {
        format!("    if (!{name}(input)) {{\n        release_buffer(input);\n        return NULL;\n    }}\n")
    };
    let load =
        |checks: &str| format!("Item *load(Input *input) {{\n{checks}    return item_of(input);\n}}\n");
    repo.write("run.sh", "echo\n");
    repo.write("logo.bin", "\0old");
    repo.commit("load.c", &load(&check("has_header")), "Load items");
    repo.git("branch release");
    repo.commit("logo.bin", "\0new", "Fix the corrupt logo");
    repo.commit("load.c", &load(&(check("has_header") + &check("has_end"))), "Fix a crash on a short input");
    repo.sh("chmod +x run.sh; git commit -qam 'Fix the start'").code(0);
    assert_eq!(missing(&repo).len(), 3);
    repo.run("scan --from main --fail-on-precedent laod.c").code(3).says("matches no file");
}

#[test]
fn a_pick_is_told_of_a_sequel_that_is_a_pull_request_and_of_its_branch() {
    let repo = cut();
    let fix = fix_mail(&repo, FIX);
    repo.git("switch -q -c topic");
    repo.commit("mail.py", &with(REFIXED), "Try this");
    repo.git("switch -q main");
    repo.git("merge -q --no-ff topic -m 'Merge pull request #5 from dev/topic' -m 'Fix local addresses'");
    repo.sh(&format!("git switch -q release; git cherry-pick -x {fix}")).code(0);
    repo.run("guard --diff HEAD~").says("on main").says("git cherry-pick -x -m 1");
}

#[test]
fn the_release_notes_make_a_fix_and_a_conflict_in_them_wants_no_commit() {
    for (entry_of_fix, priority) in [("- Addresses need a domain", "normal"), ("- CVE-2025-1234", "security")]
    {
        let repo = Repo::trusting();
        repo.write("CHANGELOG.md", "## Fixed\n\n");
        let repo = cut_in(repo);
        repo.commit("CHANGELOG.md", "## Fixed\n\n- The logo\n", "Write up the logo");
        repo.write("CHANGELOG.md", format!("## Fixed\n\n- The logo\n{entry_of_fix}\n"));
        let fix = fix_mail(&repo, "Use only whole addresses");
        let entry = entry(&list(&repo, ""), &fix);
        assert_eq!((&entry["priority"], &entry["needs"][0]), (&priority.into(), &Value::Null));
        repo.run("scan --from main").says("only in CHANGELOG.md");
    }
}

#[test]
fn a_security_fix_is_listed_for_a_dependency_and_for_code_that_has_drifted() {
    let repo = Repo::trusting();
    repo.write("go.mod", "require example.com/net v0.7.0\n");
    let repo = cut_in(repo);
    let bump =
        repo.commit("go.mod", "require example.com/net v0.8.0\n", "build(deps): bump net for CVE-2025-1");
    let rest = "    count_delivery(queue.statistics)\n";
    repo.commit(
        "mail.py",
        &with(ADAPTED).replace(rest, "    tally(queue, letter.size)\n"),
        "Rework the delivery",
    );
    let fix = repo.commit("mail.py", "def send(queue, letter):\n    return queue\n", "Fix CVE-2025-2");
    let report = list(&repo, "");
    assert_eq!([bump, fix].map(|id| entry(&report, &id)["priority"].clone()), ["security"; 2]);
}

#[test]
fn a_decline_that_comes_with_a_pull_request_holds_for_its_branch() {
    let repo = cut();
    let fix = fix_mail(&repo, FIX);
    repo.git("switch -q release");
    repo.commit("version.py", "version = 1\n", "Set the version");
    repo.git("switch -q -c topic");
    repo.commit("version.py", "version = 2\n", "Raise the version");
    repo.run(&format!("record --decline {fix} --because 'it is too new'")).code(0).says("for topic");
    repo.sh("git switch -q release; git merge -q --no-ff -m Merge topic; git branch -d topic").code(0);
    assert!(missing(&repo).is_empty());
}

#[test]
fn a_fix_that_moves_a_line_of_another_adds_one_amid_them_or_cites_it_is_its_sequel() {
    let (check, note) = ("    require_domain(address)\n", "    note_domain(queue, address)\n");
    let first = PLAIN.replace("    queue.outbox", &format!("{check}{note}    queue.outbox"));
    for (second, body) in [
        (first.replace(check, "").replace("    return", &format!("{check}    return")), ""),
        (first.replace(note, &format!("    queue.is_checked = True\n{note}")), ""),
        (first.replace("    return", "    queue.is_checked = True\n    return"), "It came with #7."),
    ] {
        let repo = cut();
        let fix = repo.commit("mail.py", &first, &format!("{FIX} (#7)"));
        let sequel = repo.commit("mail.py", &second, &format!("Fix local addresses\n\n{body}"));
        assert_eq!(entry(&list(&repo, ""), &fix)["sequels"][0], sequel);
        repo.git(&format!("cherry-pick -x {fix}"));
        repo.run("guard --diff HEAD~").says(&sequel[..8]);
    }
}

#[test]
fn a_private_fork_brings_a_security_fix_and_one_without_its_code_is_counted() {
    let repo = cut();
    repo.commit("domain.py", &source("domain"), "Name the domain");
    let elsewhere = repo.commit("domain.py", "def domain():\n    return None\n", "Fix CVE-2025-1");
    repo.git("switch -q -c private");
    let fix = fix_mail(&repo, "Use only whole addresses");
    repo.sh("git switch -q main; git merge -q --no-ff private -m 'Merge commit from fork'").code(0);
    let report = list(&repo, "");
    assert_eq!(
        (column(&report["missing"], "priority"), &report["security_left_out"][0]),
        (vec!["security".to_owned()], &elsewhere.into())
    );
    take_all(&repo, &report);
    assert_eq!(repo.git(&format!("diff {fix} HEAD -- mail.py")), "");
}

#[test]
fn a_fix_that_was_taken_back_by_hand_is_left_out_there_and_missing_here() {
    let repo = cut();
    fix_mail(&repo, FIX);
    repo.commit(
        "mail.py",
        &format!("# Addresses may be local.\n{PLAIN}"),
        "Reverting the check to fix local mail",
    );
    assert!(missing(&repo).is_empty());

    let repo = cut();
    let fix = fix_mail(&repo, FIX);
    repo.sh(&format!("git switch -q release; git cherry-pick -x {fix}; git revert -n HEAD")).code(0);
    repo.git("commit -qm 'Back out the check for 1.1'");
    assert_eq!(missing(&repo), [fix]);
}

#[test]
fn a_revert_that_names_nothing_is_not_needed_without_what_it_takes_back() {
    let repo = Repo::trusting();
    let version =
        |number: &str, channel: &str| format!("VERSION_NUMBER = '{number}'\nRELEASE_CHANNEL = '{channel}'\n");
    repo.write("version.py", version("1.0", "stable"));
    let repo = cut_in(repo);
    repo.commit("version.py", &version("next", "nightly"), "Open the next cycle");
    repo.commit("version.py", &version("2.0", "stable"), "Release 2.0");
    repo.commit("version.py", &version("after 2.0", "nightly"), "Reverting release version changes");
    assert!(missing(&repo).is_empty());
}

#[test]
fn the_command_of_a_conflicting_fix_stops_where_its_line_says() {
    let repo = Repo::trusting();
    repo.write("NEWS", "Start\n");
    let repo = cut_in(repo);
    repo.commit("NEWS", "Start\nThe logo\n", "Write up the logo");
    fix_mail(&repo, FIX);
    repo.write("NEWS", "Start\nThe logo\nThe count\n");
    let counted = with(FIXED).replace("count_delivery(queue.statistics)", "count_once(queue, letter)");
    let fix = repo.commit("mail.py", &counted, "Fix the count");
    let entry = entry(&list(&repo, ""), &fix);
    repo.sh(entry["command"].as_str().unwrap()).code(1);
    assert_eq!(entry["conflicts"], Value::from([repo.git("diff --name-only --diff-filter=U")]));
}

#[test]
fn a_merged_fix_is_listed_once_although_its_commit_has_a_release_note() {
    let repo = cut();
    repo.git("switch -q -c topic");
    repo.write("CHANGES.rst", "- Addresses need a domain. :cve:`2025-1`\n");
    fix_mail(&repo, "Use only whole addresses");
    repo.git("switch -q main");
    repo.git(&format!("merge -q --no-ff topic -m 'Merge pull request #5 from dev/topic' -m '{FIX}'"));
    assert_eq!(column(&list(&repo, "")["missing"], "priority"), ["security"]);
}

#[test]
fn neither_an_agent_nor_a_stranger_can_decline_a_fix() {
    for is_agent in [true, false] {
        let repo = cut();
        let fix = fix_mail(&repo, FIX);
        repo.git("config --add scars.trustedAuthor sam@example.com");
        repo.git("switch -q release");
        let writer = if is_agent { repo.agent() } else { repo.by("stranger") };
        writer.run(&format!("record --decline {fix} --because 'it is not needed'")).code(0);
        repo.run("scan --from main --fail-on-precedent").code(1).says("declines it, but");
    }
}

#[test]
fn a_fix_cannot_be_declined_for_a_branch_that_has_it() {
    let repo = cut();
    let fix = fix_mail(&repo, FIX);
    repo.run(&format!("record --decline {fix} --because no")).code(3).says("main has");
}

#[test]
fn a_partial_clone_says_what_it_lacks_and_fetches_nothing() {
    let repo = cut();
    fix_mail(&repo, FIX);
    let clone = repo.clone_to("partial", "--filter=blob:none --branch release");
    let before = clone.git("count-objects -v");
    clone.run("scan --from origin/main").code(3).says("index --fetch");
    assert_eq!(clone.git("count-objects -v"), before);
}

#[test]
fn a_release_is_no_missing_fix_though_its_notes_list_some() {
    let repo = Repo::new();
    repo.commit("version.py", "VERSION = release_number(4, 2, 0)\n", "Number the releases");
    let repo = cut_in(repo);
    repo.write("CHANGELOG.md", "## 4.2.1\n\n* Fix a crash on an empty address\n");
    repo.commit("version.py", "VERSION = release_number(4, 2, 1)\n", "4.2.1 release (#25)");
    assert_eq!(repo.json("scan --from main --rev release")["missing"], serde_json::json!([]));
}

#[test]
fn a_fix_whose_code_was_reverted_is_not_missing() {
    let repo = cut_in(Repo::new());
    repo.write("CHANGELOG.md", "* An address needs no domain\n");
    let fix = repo.commit("mail.py", &with(FIXED), FIX);
    let says_revert = format!("Revert \"{FIX}\"\n\nThis reverts commit {fix}.");
    let missing = || column(&repo.json("scan --from main --rev release")["missing"], "commit");
    // Anyone can say so, and only the code shows it.
    repo.commit("README.md", "Mail\n", &says_revert);
    assert!(missing().contains(&fix));
    repo.commit("mail.py", PLAIN, &says_revert);
    assert!(!missing().contains(&fix));
}
