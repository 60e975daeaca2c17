//! Past fixes and reverts, in histories where nobody wrote a record.

use serde_json::json;

use crate::support::{HOSTILE, Repo, column, record};

const BUGGY: &str = "def total(cart):
    prices = load_prices(cart.items)
    average = sum(prices) / len(prices)
    notify_billing(cart.owner, average)
    return round_to_cents(average)


def label(cart):
    return translate(cart.owner.language, cart.title)
";
const DIVISION: &str = "average = sum(prices) / len(prices)";
const SAFE_DIVISION: &str = "average = sum(prices) / max(len(prices), 1)";
const FIX: &str =
    "Fix the crash on an empty cart\n\nThe average divided by zero when nothing was in it.\n\nCloses #12";
const NOTIFY: &str = "    notify_billing(cart.owner, average)\n";
const CHECK: &str = "    if cart.owner.is_suspended():\n        raise Suspended(cart.owner.account_id)\n";
const CACHE: &str =
    "    cached = PRICE_CACHE.lookup(cart.checksum)\n    remember_in_cache(cart.checksum, cached)\n";

/// A history that ends with a tested fix, and the fix's id.
fn fixed_by(message: &str, fixed: &str) -> (Repo, String) {
    let repo = Repo::new();
    repo.commit("cart.py", BUGGY, "Add carts");
    repo.write("tests/test_cart.py", "def test_empty():\n    assert total(Cart()) == 0\n");
    let fix = repo.commit("cart.py", fixed, message);
    (repo, fix)
}

fn fixed() -> (Repo, String) {
    fixed_by(FIX, &BUGGY.replace(DIVISION, SAFE_DIVISION))
}

fn with_before_notify(lines: &str) -> String {
    BUGGY.replace(NOTIFY, &format!("{lines}{NOTIFY}"))
}

/// The kinds of objection to a file's becoming this.
fn objections(repo: &Repo, file: &str, content: &str) -> Vec<String> {
    repo.write(file, content);
    repo.git("add -A");
    column(&repo.json("guard --staged")["precedents"], "kind")
}

#[test]
fn undoing_a_fix_names_its_commit_reason_and_test() {
    let (repo, fix) = fixed();
    assert_eq!(objections(&repo, "cart.py", BUGGY), ["undo"]);
    let report = repo.json("guard --staged");
    let found = &report["precedents"][0];
    assert_eq!(
        [&found["commit"], &found["path"], &found["line"]],
        [&json!(fix), &json!("cart.py"), &json!(3)]
    );
    assert_eq!(found["precedent"]["grade"], "claim");
    assert_eq!(report["matches"], json!([]));
    repo.run("guard --staged")
        .says(&format!("cart.py:3  undoes the fix {}", &fix[..8]))
        .says("The average divided by zero when nothing was in it.")
        .says("tests/test_cart.py");
    assert_eq!(repo.json("--no-index guard --staged"), report);
}

#[test]
fn only_a_flag_lets_a_precedent_change_the_exit_code() {
    let (repo, _) = fixed();
    repo.run("guard --staged --fail-on-precedent").code(0);
    objections(&repo, "cart.py", BUGGY);
    repo.run("guard --staged").code(0);
    repo.run("guard --staged --fail-on-precedent").code(1);
    repo.git("config scars.precedents false");
    repo.run("guard --staged --fail-on-precedent").code(0).lacks("undoes");
    repo.run("query cart.py").lacks("empty cart");
}

#[test]
fn a_fix_is_followed_through_a_rename_and_other_line_endings() {
    let (repo, _) = fixed();
    repo.git("mv cart.py basket.py");
    repo.commit_all("Call it a basket");
    assert_eq!(objections(&repo, "basket.py", &BUGGY.replace('\n', "\r\n")), ["undo"]);
}

#[test]
fn other_edits_near_a_fix_are_left_in_peace() {
    let (repo, _) = fixed();
    let now = repo.read("cart.py");
    let edits = [
        now.replace("cart.title", "cart.caption"),
        now.replace(SAFE_DIVISION, "average = statistics.fmean(prices or [0])"),
        now.replace(") / max(", ")/max("),
    ];
    for edit in edits {
        assert_eq!(objections(&repo, "cart.py", &edit), [""; 0], "{edit}");
    }
}

#[test]
fn a_fix_with_little_evidence_objects_only_to_a_plain_undoing() {
    let repo = Repo::new();
    repo.commit("cart.py", BUGGY, "Add carts");
    repo.commit("cart.py", &BUGGY.replace(DIVISION, SAFE_DIVISION), "Fix the average");
    assert_eq!(objections(&repo, "cart.py", BUGGY), ["undo"]);
    let with_more_work = format!("{BUGGY}\n\ndef audit(cart):\n{CHECK}{CACHE}");
    assert_eq!(objections(&repo, "cart.py", &with_more_work), [""; 0]);
}

#[test]
fn dropping_a_check_is_flagged_unless_it_moves_or_its_function_goes() {
    let (repo, _) = fixed_by("Fix billing of suspended accounts (#31)", &with_before_notify(CHECK));
    assert_eq!(objections(&repo, "cart.py", BUGGY), ["drop"]);
    let moved = BUGGY.replace("(cart):\n    prices", &format!("(cart):\n{CHECK}    prices"));
    assert_eq!(objections(&repo, "cart.py", &moved), [""; 0]);
    assert_eq!(objections(&repo, "cart.py", &BUGGY[BUGGY.find("def label").unwrap()..]), [""; 0]);
}

#[test]
fn a_reverted_change_is_flagged_in_each_style_of_revert() {
    let messages = [
        "Revert \"Cache prices\"\n\nThis reverts commit COMMIT.\n\nIt served stale prices.",
        "revert: cache prices\n\nIt served stale prices.",
        "cart: revert the price cache\n\nIt served stale prices.",
        "Go without the cache for now\n\nIt served stale prices.",
    ];
    for message in messages {
        let repo = Repo::new();
        repo.commit("cart.py", BUGGY, "Add carts");
        let tried = repo.commit("cart.py", &with_before_notify(CACHE), "Cache prices");
        let revert = repo.commit("cart.py", BUGGY, &message.replace("COMMIT", &tried));
        assert_eq!(objections(&repo, "cart.py", &with_before_notify(CACHE)), ["retry"], "{message}");
        repo.run("guard --staged").says(&revert[..8]).says("It served stale prices.");
    }
}

#[test]
fn a_comment_that_a_revert_brings_back_is_not_its_reason() {
    let repo = Repo::new();
    repo.commit(
        "cart.py",
        &with_before_notify("    # Billing hears of each total that we work out.\n"),
        "Add carts",
    );
    repo.commit("cart.py", &with_before_notify(CACHE), "Cache prices");
    repo.git("revert --no-edit HEAD");
    assert_eq!(objections(&repo, "cart.py", &with_before_notify(CACHE)), ["retry"]);
    repo.run("guard --staged").lacks("because");
}

#[test]
fn a_revert_that_was_reverted_objects_to_nothing() {
    let repo = Repo::new();
    repo.commit("cart.py", BUGGY, "Add carts");
    repo.commit("cart.py", &with_before_notify(CACHE), "Cache prices");
    repo.git("revert --no-edit HEAD");
    repo.git("revert --no-edit HEAD");
    repo.commit("cart.py", &BUGGY.replace("label", "caption"), "Start afresh");
    assert_eq!(objections(&repo, "cart.py", &with_before_notify(CACHE)), [""; 0]);
}

#[test]
fn tidying_is_no_precedent_and_a_record_speaks_for_its_commit() {
    let recorded = record("r-aaaaaa", "Warn: carts can be empty").replacen("Change", "Fix the crash", 1);
    for message in ["Fix a typo in carts", "fix(deps): update the maths library", "Fix lint", &recorded] {
        let (repo, _) = fixed_by(message, &BUGGY.replace(DIVISION, SAFE_DIVISION));
        assert_eq!(objections(&repo, "cart.py", BUGGY), [""; 0], "{message}");
    }
}

#[test]
fn a_fix_on_another_branch_says_nothing() {
    let (repo, _) = fixed();
    repo.run("index").code(0);
    repo.git("switch -q -c other HEAD~");
    repo.commit("cart.py", &BUGGY.replace(DIVISION, SAFE_DIVISION), "Tolerate empty carts");
    assert_eq!(objections(&repo, "cart.py", BUGGY), [""; 0]);
}

#[test]
fn the_commit_hook_warns_unless_the_author_knows_and_never_refuses() {
    let (repo, fix) = fixed();
    repo.run("init").code(0);
    repo.git("config scars.guard block");
    repo.git("config scars.adviceWait 60000");
    let knowing =
        [format!("Do without {}", &fix[..9]), "Revert the cart change".into(), "Remove a workaround".into()];
    let commit = |message: &str| {
        repo.git(&format!("reset -q --hard {fix}"));
        repo.write("cart.py", BUGGY);
        repo.try_git(&format!("commit -am '{message}'")).code(0)
    };
    commit("Simplify").says("undoes the fix");
    for message in knowing {
        commit(&message).lacks("undoes the fix");
    }
}

#[test]
fn the_fix_behind_a_line_comes_up_wherever_that_line_is_in_question() {
    let (repo, fix) = fixed();
    for question in ["why cart.py:3", "query cart.py", "inject --files cart.py --symbols total"] {
        assert_eq!(column(&repo.json(question)["precedents"], "commit"), [fix.as_str()], "{question}");
        repo.run(question).code(0).says(&fix[..8]).says("divided by zero");
    }
    repo.run("why cart.py:9").lacks(&fix[..8]);

    let edit = |old: &str, new: &str| {
        let input = json!({"file_path": repo.dir.join("cart.py"), "old_string": old, "new_string": new});
        let event = json!({"hook_event_name": "PreToolUse", "tool_name": "Edit", "tool_input": input});
        repo.feed("inject --hook-input", event.to_string()).code(0)
    };
    edit(SAFE_DIVISION, "average = 0").says(&fix[..8]);
    edit("cart.title", "cart.caption").lacks(&fix[..8]);
}

#[test]
fn precedents_take_only_the_budget_that_records_leave() {
    let (repo, fix) = fixed();
    let now = repo.read("cart.py").replace("cart.title", "cart.caption");
    repo.commit("cart.py", &now, &record("r-aaaaaa", "Warn: titles are shown as captions"));
    let text = repo.run("inject --files cart.py --symbols total").out;
    assert!(text.find("r-aaaaaa").unwrap() < text.find(&fix[..8]).unwrap(), "{text}");
    repo.run("inject --files cart.py --symbols total --budget 110").says("r-aaaaaa").lacks(&fix[..8]);
}

#[test]
fn a_hostile_message_is_withheld_and_markup_stays_text() {
    let safe = BUGGY.replace(DIVISION, SAFE_DIVISION);
    let (repo, fix) = fixed_by(&format!("Fix the crash on an empty cart\n\n{HOSTILE}."), &safe);
    assert_eq!(objections(&repo, "cart.py", BUGGY), ["undo"]);
    repo.run("guard --staged").says(&fix[..8]).says("withheld").lacks("PINEAPPLE");
    repo.run("guard --staged --json").says("blocked").lacks("PINEAPPLE");
    repo.git("reset -q --hard");
    for question in
        ["why cart.py:3", "query cart.py --json", "inject --files cart.py --symbols total", "harvest"]
    {
        repo.run(question).lacks("PINEAPPLE");
    }

    let (repo, _) = fixed_by("Fix the crash in <b>carts</b>\n\nIt broke on \x1b[31mempty ones.", &safe);
    repo.run("inject --files cart.py --symbols total").says("&lt;b&gt;carts").lacks("\x1b");
}

#[test]
fn init_says_what_it_found_and_offers_a_command_that_works() {
    let (repo, _) = fixed();
    let said = repo.run("init").code(0).says("0 reverts and 1 fix, 1 of them with a test").out;
    let command = said.lines().find(|line| line.contains("git show")).unwrap();
    repo.cd("tests").sh(command).code(0).says("undoes the fix");
    Repo::new().run("init").code(0).lacks("git show");
}

#[test]
fn a_record_never_takes_a_fixs_protection_away() {
    let repo = Repo::trusting();
    let broken =
        "def render(entry):\n    author = lookup_author(entry)\n    return page(entry.body_as_written)\n";
    repo.commit("render.py", broken, "Render posts");
    repo.write("tests/test_render.py", "def test_escapes():\n    assert is_escaped()\n");
    let fix = repo.commit("render.py", &broken.replace("page(", "page(escape_html("), "Fix XSS in posts");
    repo.write("render.py", broken);
    let objecting = || {
        let report = repo.json("guard");
        [column(&report["matches"], "record_id"), column(&report["precedents"], "commit")].concat()
    };
    repo.run("record --commit HEAD --warn 'This needs a locale' --files tests/test_render.py").code(0);
    assert_eq!(objecting(), [fix.as_str()], "a record on another file");
    repo.run("record --commit HEAD --id r-escape --warn 'Escape the body' --files render.py").code(0);
    assert_eq!(objecting(), ["r-escape"], "a record on the file speaks for the fix, and only once");
}

#[test]
fn a_rename_is_not_followed_into_another_project() {
    let fixes = |repo: &Repo, file: &str| {
        column(&repo.json(&format!("query {file} --all-history --limit 9"))["precedents"], "commit")
    };
    let merge_below_a_folder = "git merge -s ours --no-commit --allow-unrelated-histories other; git read-tree --prefix=sub/ -u other";
    let move_and_merge =
        "git switch -q other; mkdir sub; git mv cart.py sub; git commit -qm Move; git switch -q main
        git merge --no-commit --allow-unrelated-histories other";
    for merge in [merge_below_a_folder, move_and_merge] {
        let (repo, ours) = fixed();
        repo.git("switch -q --orphan other");
        repo.commit("cart.py", "weight = sum(item.weight for item in cart)\n", "Weigh carts");
        let theirs = repo.commit(
            "cart.py",
            "weight = sum(item.weight or 0 for item in cart)\n",
            "Fix a crash in weighing",
        );
        repo.git("switch -q main");
        repo.sh(&format!("{merge}; git commit -qm Merge")).code(0);
        assert_eq!(fixes(&repo, "cart.py"), [ours]);
        assert_eq!(fixes(&repo, "sub/cart.py"), [theirs]);
    }
}

#[test]
fn all_history_has_the_fixes_of_code_that_is_gone() {
    let (repo, fix) = fixed();
    repo.git("rm -q cart.py");
    repo.commit_all("Drop carts");
    assert_eq!(repo.json("query .")["precedents"], json!([]));
    assert_eq!(column(&repo.json("query . --all-history")["precedents"], "commit"), [fix]);
}
