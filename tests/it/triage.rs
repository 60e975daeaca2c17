//! A pasted report or trace: which frames are the project's, who wrote them, and whether it is fixed elsewhere.

use serde_json::{Value, json};

use crate::support::{Repo, column, source};

const METER: &str = "def measure(text, table):
    total = start_of_line(table)
    for letter in text:
        total += table.width_of(letter)
    return finish_measure(total, text)
";
const STEP: &str = "total += table.width_of(letter)";
const CAREFUL: &str = "total += max(table.visible_width(letter), table.least_width)";
const FIX: &str = "Fix a crash when a label has a backspace\n\nIts width was negative.\n";
const REPORT: &str = "A backspace in a label gives a negative width\n";
const TRACE: &str = "Traceback (most recent call last):
  File \"/srv/app/bar/meter.py\", line 4, in measure
    total += table.width_of(letter)
OverflowError
";

fn meter() -> (Repo, String) {
    let repo = Repo::new();
    let first = repo.commit("bar/meter.py", METER, "Draw the status line");
    for name in ["theme", "mailer", "billing"] {
        repo.commit(&format!("{name}.py"), &source(name), &format!("Add the {name}"));
    }
    (repo, first)
}

fn triage(repo: &Repo, text: &str) -> Value {
    repo.feed("triage --json", text).code(0).json()
}

fn lacked(repo: &Repo, text: &str) -> Vec<String> {
    let mut precedents = triage(repo, text)["precedents"].clone();
    precedents.as_array_mut().unwrap().retain(|it| it["elsewhere"].is_object());
    column(&precedents, "commit")
}

#[test]
fn the_real_traces_of_each_language_lead_to_their_innermost_line_behind_any_prefix() {
    let logs = [
        ("bash", "lib/cart.sh", 7, "unbound variable", ""),
        ("c-asan", "src/cart.c", 10, "heap-buffer-overflow", "cart_total"),
        ("cpp-gdb", "include/shop/cart.hpp", 8, "SIGSEGV", "Item.cost"),
        ("dotnet", "Models/Cart.cs", 16, "FormatException", "Cart.Total"),
        ("ipython", "shop/cart.py", 16, "JSONDecodeError", "Cart.price_of"),
        ("java", "src/main/java/com/acme/shop/Cart.java", 23, "NumberFormatException", "Cart.Line"),
        ("node-custom", "src/cart.js", 21, "OutOfStock", "Cart.reserve"),
        ("php", "src/Cart.php", 21, "InvalidPrice", "Cart.priceOf"),
        ("ruby", "lib/shop/cart.rb", 11, "NoMethodError", "Cart.total"),
        ("rust-trait", "src/cart.rs", 12, "ParseIntError", "Cart.total"),
        ("tsc", "src/cart.ts", 14, "TS18048", ""),
        ("vitest", "src/cart.js", 16, "TypeError", "Cart.total"),
    ];
    for (name, file, line, error, symbol) in logs {
        let repo = Repo::new();
        repo.commit(file, &"step\n".repeat(30), "Start");
        let path = format!("{}/tests/fixtures/failures/{name}.txt", env!("CARGO_MANIFEST_DIR"));
        let log = std::fs::read_to_string(path).unwrap();
        for prefix in ["", "2026-03-04T10:11:12.1234567Z ", "web-1  | "] {
            let report =
                triage(&repo, &log.lines().map(|line| format!("{prefix}{line}\r\n")).collect::<String>());
            let (failure, suspect) = (&report["failure"], &report["suspects"][0]);
            assert_eq!((&suspect["path"], &suspect["line"]), (&json!(file), &json!(line)), "{name} {prefix}");
            assert!(failure["signatures"].to_string().contains(error), "{name} {prefix}: {failure}");
            assert_eq!(failure["symbols"][0].as_str().unwrap_or_default(), symbol, "{name} {prefix}");
        }
    }
}

#[test]
fn an_installed_copy_is_the_project_and_a_library_with_the_same_files_is_not() {
    let repo = Repo::new();
    repo.write("package.json", r#"{"name": "@acme/shop"}"#);
    repo.write("engine/Cargo.toml", "[package]\nname = \"shop-engine\"\n");
    let files = ["lib/index.js", "engine/src/sync/mutex.rs", "engine/src/fmt.rs", "src/shop/json/decoder.py"];
    for file in files.iter().chain(&["src/shop/__init__.py", "util/Integer.java", "events.js"]) {
        repo.write(file, "fn write() {}\n");
    }
    repo.commit_all("Start");
    for (frame, file) in [
        ("    at add (/app/node_modules/@acme/shop/lib/index.js:1:1)", files[0]),
        ("    at add (/app/node_modules/express/lib/index.js:1:1)", ""),
        ("    at Socket.emit (events.js:1:1)", ""),
        ("    at /home/me/.cargo/registry/src/any/shop-engine-1.2.0/src/sync/mutex.rs:1:1", files[1]),
        ("    at /rustc/59807616/library/std/src/sync/mutex.rs:1:1", ""),
        ("   5: shop_engine::fmt::write", files[2]),
        ("   5: core::fmt::write", ""),
        (r#"  File "C:\env\Lib\site-packages\shop\json\decoder.py", line 1, in load"#, files[3]),
        (r#"  File "/usr/lib/python3.12/json/decoder.py", line 1, in load"#, ""),
        ("\tat java.base/java.lang.Integer.parseInt(Integer.java:1)", ""),
    ] {
        let own: Vec<_> = [file].into_iter().filter(|file| !file.is_empty()).collect();
        assert_eq!(triage(&repo, frame)["failure"]["files"], json!(own), "{frame}");
    }
}

#[test]
fn a_long_report_is_found_by_its_title() {
    let (repo, _) = meter();
    let fix = repo.commit("bar/meter.py", &METER.replace(STEP, CAREFUL), FIX);
    let versions: String = (0..60).map(|n| format!("mailer{n}: 1.{n}.0\n")).collect();
    let report = triage(&repo, &format!("{REPORT}### Billing theme\n<!-- theme -->\n\n{versions}"));
    assert_eq!(column(&report["precedents"], "commit"), [fix]);
}

#[test]
fn the_writer_of_the_failing_line_leads_through_a_move_and_a_reformatting() {
    let (repo, first) = meter();
    let cause =
        repo.commit("bar/meter.py", &METER.replace(STEP, "total += table.get('w')[letter]"), "Be quick");
    let quoted = METER.replace(STEP, "total += table.get(\"w\")[letter]");
    let reformat = repo.commit("bar/meter.py", &(quoted.clone() + &source("rest")), "Go on");
    repo.write("bar/meter.py", source("rest"));
    repo.commit("bar/width.py", &quoted, "Divide the module");
    let report = triage(&repo, "  File \"/srv/app/bar/width.py\", line 4, in measure\nKeyError: 'w'\n");
    let suspects = column(&report["suspects"], "commit");
    assert_eq!(suspects[0], cause);
    assert!(suspects.contains(&first), "{report}");
    assert!(!suspects[..2].contains(&reformat), "{report}");
    assert_eq!(column(&repo.json("why bar/width.py:4")["origins"], "commit"), [cause]);
}

#[test]
fn a_trace_of_another_version_is_placed_by_the_code_that_it_quotes() {
    let (repo, first) = meter();
    repo.commit("bar/meter.py", &(source("header") + METER), "Add a header");
    let suspect = &triage(&repo, TRACE)["suspects"][0];
    assert_eq!(
        (&suspect["commit"], &suspect["evidence"]),
        (&json!(first), &json!("it wrote the line that failed"))
    );
}

#[test]
fn a_change_of_comments_is_no_suspect_and_a_foreign_report_has_no_sure_one() {
    let (repo, first) = meter();
    repo.commit(
        "bar/meter.py",
        &format!("# Measure the width of a letter in a table\n{METER}"),
        "Explain the width",
    );
    let suspects = |text| triage(&repo, text)["suspects"].clone();
    assert_eq!(column(&suspects("measure() gives the wrong width for a letter"), "commit"), [first]);
    let foreign = suspects(
        "Kernel oops when a letter is sent to the bluetooth table driver after resume from hibernation",
    );
    assert!(column(&foreign, "confidence").iter().all(|it| it == "low"), "{foreign}");
}

#[test]
fn a_fix_that_a_later_release_has_comes_first_with_a_command_that_takes_it() {
    let (repo, _) = meter();
    repo.git("tag v1.0.0");
    let fix = repo.commit("bar/meter.py", &METER.replace(STEP, CAREFUL), FIX);
    repo.git("tag -a v1.1.0 -m Release");
    repo.git("switch -qc stable v1.0.0");
    for text in [REPORT, TRACE] {
        assert_eq!(lacked(&repo, text), [fix.as_str()], "{text}");
        let said = repo.feed("triage", text).code(0).out;
        assert!(said.lines().next().unwrap().contains("fixed in v1.1.0"), "{said}");
    }
    assert!(column(&repo.json(&format!("recall --task '{REPORT}'"))["precedents"], "commit").is_empty());

    let command = triage(&repo, REPORT)["precedents"][0]["elsewhere"]["command"].clone();
    repo.sh(command.as_str().unwrap()).code(0);
    assert_eq!(column(&triage(&repo, REPORT)["precedents"], "commit"), [repo.git("rev-parse HEAD")]);
}

#[test]
fn a_fix_that_was_made_here_by_hand_or_reverted_there_is_not_lacked() {
    let (repo, _) = meter();
    repo.git("branch stable");
    repo.git("branch patched");
    repo.commit("bar/meter.py", &METER.replace(STEP, CAREFUL), FIX);
    repo.git("switch -q patched");
    repo.commit("bar/meter.py", &METER.replace(STEP, CAREFUL), "Be careful");
    assert!(lacked(&repo, REPORT).is_empty());
    repo.git("switch -q main");
    repo.git("revert --no-edit HEAD");
    repo.git("switch -q stable");
    assert!(lacked(&repo, REPORT).is_empty());
}

#[test]
fn a_small_tested_change_may_be_the_fix_though_it_does_not_say_so() {
    let (repo, _) = meter();
    repo.write("tests/test_meter.py", "def test_backspace():\n    assert measure\n");
    let fix =
        repo.commit("bar/meter.py", &METER.replace(STEP, CAREFUL), "Give a backspace in a label its width");
    assert_eq!(column(&triage(&repo, REPORT)["precedents"], "commit"), [fix]);
}

#[test]
fn a_check_above_the_failing_line_may_be_the_fix_and_the_same_error_in_another_file_is_not() {
    let (repo, _) = meter();
    repo.git("branch stable");
    repo.commit("theme.py", &source("dark"), "Fix an OverflowError: int too large to convert");
    let checked = METER.replace(STEP, &format!("reject_control_code(letter)\n        {STEP}"));
    let fix = repo.commit("bar/meter.py", &checked, "Handle control codes");
    repo.git("switch -q stable");
    let said = repo
        .feed("triage", TRACE.replace("OverflowError", "OverflowError: int too large to convert"))
        .code(0)
        .out;
    assert!(said.starts_with("This may be fixed on another branch") && said.contains(&fix[..8]), "{said}");
    assert_eq!(said.matches("cherry-pick").count(), 1, "{said}");
}

#[test]
fn a_mass_renaming_and_an_uncommitted_edit_do_not_hide_the_writer() {
    let repo = Repo::new();
    let write_all = |name: &str| {
        (0..25).for_each(|n| {
            repo.write(&format!("m{n}.py"), format!("def wait({name}):\n    return {name}.delay\n"))
        })
    };
    write_all("cfg");
    repo.commit_all("Start");
    let cause = repo.commit("m7.py", "def wait(cfg):\n    return cfg['timeout'] * 2\n", "Scale the timeout");
    write_all("settings");
    repo.commit("m7.py", "def wait(settings):\n    return settings['timeout'] * 2\n", "Rename");
    let first = || {
        triage(&repo, "  File \"m7.py\", line 2, in wait\nKeyError: 'timeout'\n")["suspects"][0]["commit"]
            .clone()
    };
    assert_eq!(first(), cause);
    repo.write("m7.py", "def wait(settings):\n    return settings['timeout'] * 3\n");
    assert_eq!(first(), cause);
}

#[test]
fn an_exception_that_a_passing_test_logs_is_not_the_failure() {
    let (repo, _) = meter();
    let logged = "Traceback (most recent call last):\n  File \"/srv/app/theme.py\", line 2, in load\nKeyError: 'dark'\nok\n";
    let failure =
        &triage(&repo, &format!("{logged}=====\nERROR: test_width (tests.Meter)\n-----\n{TRACE}"))["failure"];
    assert_eq!(
        (&failure["signatures"], &failure["files"]),
        (&json!(["OverflowError"]), &json!(["bar/meter.py"]))
    );
}

#[test]
fn a_frame_follows_a_rename_and_is_blamed_in_the_version_that_its_path_names() {
    let repo = Repo::new();
    repo.write("Cargo.toml", "[package]\nname = \"shop\"\n");
    let code = "fn total() {\n    sum_of_prices().unwrap();\n}\n";
    let first = repo.commit("src/cart.rs", code, "Start");
    repo.git("tag v1.2.0");
    repo.commit("src/cart.rs", &format!("fn count() {{\n    number_of_items();\n}}\n{code}"), "Count");
    let installed = "thread 'main' panicked at /opt/registry/src/any/shop-1.2.0/src/cart.rs:2:5:\nempty\n";
    assert_eq!(triage(&repo, installed)["suspects"][0]["commit"], first);
    repo.git("mv src/cart.rs src/basket.rs");
    repo.commit_all("Rename");
    assert_eq!(triage(&repo, installed)["failure"]["files"], json!(["src/basket.rs"]));
}

#[test]
fn the_release_of_a_fix_that_is_merged_upwards_is_no_downgrade() {
    let (repo, _) = meter();
    repo.git("tag v1.1.0");
    repo.git("branch old");
    repo.commit("theme.py", &source("dark"), "Add a dark theme");
    repo.git("tag v1.2.0");
    repo.git("switch -q old");
    repo.commit("bar/meter.py", &METER.replace(STEP, CAREFUL), FIX);
    repo.git("tag v1.1.1");
    repo.git("switch -q main");
    repo.git("merge -q --no-edit old");
    repo.git("tag v1.2.1");
    repo.git("switch -q --detach v1.2.0");
    assert_eq!(triage(&repo, REPORT)["precedents"][0]["release"], "v1.2.1");
    // The tagged commit itself is not always merged back.
    repo.commit("VERSION", "1.2.0", "Release");
    repo.git("tag -f v1.2.0");
    assert_eq!(triage(&repo, REPORT)["precedents"][0]["release"], "v1.2.1");
}

#[test]
fn a_staged_rename_does_not_hide_the_writer() {
    let (repo, first) = meter();
    repo.git("mv bar/meter.py bar/width.py");
    assert_eq!(column(&repo.json("why bar/width.py:4")["origins"], "commit"), [first]);
}

#[test]
fn the_failing_line_is_not_that_of_a_passed_test_a_suppressed_exception_or_another_package() {
    let repo = Repo::new();
    for file in ["src/lib.rs", "shop/Cart.java", "src/index.js", "packages/api/src/index.js"] {
        repo.write(file, "total(close)\n".repeat(9));
    }
    repo.commit("packages/api/package.json", "{}", "Start");
    let panic = |test: &str, line, verdict: &str| {
        format!("test {test} ... \nthread 'main' panicked at src/lib.rs:{line}:1:\nboom\n{verdict}\n")
    };
    let java = "java.lang.Error\n\tat shop.Cart.total(Cart.java:5)\n\tSuppressed: java.lang.Error\n\t\tat shop.Cart.close(Cart.java:2)\n\
                \tCaused by: java.lang.Error\n\t\tat shop.Cart.close(Cart.java:3)\n";
    let npm = "TypeError: boom\n    at total (src/index.js:5:1)\nnpm error location /srv/shop/packages/api\n";
    let cargo = panic("refuses", 2, "ok") + &panic("adds", 5, "FAILED");
    for (log, file) in
        [(cargo.as_str(), "src/lib.rs"), (java, "shop/Cart.java"), (npm, "packages/api/src/index.js")]
    {
        let suspect = &triage(&repo, log)["suspects"][0];
        assert_eq!((&suspect["path"], &suspect["line"]), (&json!(file), &json!(5)), "{log}");
    }
}

#[test]
fn a_commit_that_moves_and_reformats_a_file_did_not_write_its_lines() {
    let (repo, _) = meter();
    let code = source("rest") + METER;
    let cause = repo.commit("bar/meter.py", &code.replace(STEP, "total += table['w'][letter]"), "Be quick");
    repo.git("mv bar lib");
    repo.commit("lib/meter.py", &code.replace(STEP, "total += table[\"w\"][letter]"), "Tidy");
    let line = code.lines().position(|line| line.contains(STEP)).unwrap() + 1;
    assert_eq!(column(&repo.json(&format!("why lib/meter.py:{line}"))["origins"], "commit"), [cause]);
}
