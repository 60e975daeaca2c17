//! Which tests are named for a change, with which command, and when an agent is held up for them.

use serde_json::json;

use crate::support::{Repo, column, source};

const TEST: &str = "def test_total():\n    assert total\n";

/// The tests that are named for a change of one line of a file.
fn named(repo: &Repo, file: &str) -> serde_json::Value {
    repo.write(file, repo.read(file) + "more()\n");
    repo.json("guard")["tests"].clone()
}

#[test]
fn a_test_has_to_keep_changing_with_a_file_and_a_helper_never_counts() {
    let repo = Repo::new();
    for round in 1..=3 {
        repo.write("tests/test_orders.py", format!("{TEST}# {round}\n"));
        repo.write("tests/helper.py", format!("def make():\n    return {round}\n"));
        repo.write("tests/cases/sample.wrap", format!("name = {round}\n"));
        repo.commit("cart.py", &source(&format!("round{round}")), "Go on");
        let expected: &[&str] = if round < 3 { &[] } else { &["tests/test_orders.py"] };
        assert_eq!(column(&named(&repo, "cart.py"), "path"), expected, "{round}");
    }
}

#[test]
fn a_command_is_given_only_where_the_nearest_manifest_makes_it_certain() {
    let (python, script) =
        (("cart.py", "tests/test_cart.py", TEST), ("web/cart.js", "web/cart.test.js", "it('adds', f)"));
    let rust = ("core/src/cart.rs", "core/tests/cart.rs", "#[test]\nfn adds() {}");
    let django =
        ("shop/cart.py", "shop/test_cart.py", "from django.test import TestCase\ndef test_total(): pass");
    let runs = |runner: &str| format!(r#"{{"scripts": {{"test": "{runner}"}}}}"#);
    let (jest, vitest, several) = (runs("jest"), runs("vitest"), runs("eslint . && jest"));
    let cases: [(_, &[(&str, &str)], &str); 14] = [
        (("cart.py", "test_cart.py", "from unittest import mock\ndef test_total(): pass"), &[], ""),
        (script, &[("web/package.json", &jest), ("web/jest.config.js", "roots: ['src']")], ""),
        (
            ("src/cart.rs", "tests/cart.rs", "#![cfg(all(\n  feature = \"net\",\n  not(miri)\n))]\n#[test]"),
            &[("Cargo.toml", "[package]")],
            "cargo test --features net --test cart",
        ),
        (
            ("src/cart.rs", "tests/cart.rs", "#![cfg(shop_unstable)]\n#[test]"),
            &[("Cargo.toml", "[package]")],
            "",
        ),
        (python, &[], ""),
        (python, &[("pyproject.toml", "[tool.pytest.ini_options]")], "python3 -m pytest tests/test_cart.py"),
        (django, &[("manage.py", ""), ("pytest.ini", "")], ""),
        (script, &[("package.json", &jest), ("web/package.json", "{}")], ""),
        (script, &[("web/package.json", &several)], ""),
        (script, &[("web/package.json", &jest)], "npm --prefix web test -- --runTestsByPath cart.test.js"),
        (
            script,
            &[("web/package.json", &vitest), ("yarn.lock", "")],
            "yarn --cwd web test --run cart.test.js",
        ),
        (rust, &[], ""),
        (rust, &[("core/Cargo.toml", "[package]")], "cargo test --manifest-path core/Cargo.toml --test cart"),
        (
            ("a/cart.go", "a/cart_test.go", "func TestAdds(t *testing.T)"),
            &[("go.mod", "module shop")],
            "go test ./a",
        ),
    ];
    for ((file, test, content), manifests, expected) in cases {
        let repo = Repo::new();
        manifests.iter().chain([&(test, content)]).for_each(|(name, text)| repo.write(name, text));
        repo.commit(file, "start()\n", "Start");
        let tests = named(&repo, file);
        let words: Vec<_> =
            tests[0]["command"].as_array().expect(test).iter().filter_map(|it| it.as_str()).collect();
        assert_eq!(words.join(" "), expected, "{manifests:?}");
    }
}

#[test]
fn an_agent_is_held_up_only_for_the_lines_that_it_changed_itself() {
    let before = source("first") + &source("second");
    let fixed = before.replacen("(", "(carefully_checked, ", 2);
    let by_user = fixed.replace("carefully_checked", "twice_checked");
    for (left_by_user, left_by_agent, is_held) in [
        (&fixed, by_user.clone(), true),
        (&by_user, by_user.clone(), false),
        (&by_user, by_user.clone() + &source("third"), false),
    ] {
        let repo = Repo::new();
        repo.git("config scars.agentWait 60000");
        repo.commit("cart.py", &before, "Start");
        repo.write("tests/test_limits.py", TEST);
        repo.commit("cart.py", &fixed, "Fix a crash on an empty cart");
        let hook = |event: &str| {
            let payload =
                json!({ "session_id": "one", "cwd": repo.dir, "hook_event_name": event, "prompt": "Go on" });
            repo.feed("hook agent claude", payload.to_string()).code(0).out
        };
        repo.write("cart.py", left_by_user);
        hook("UserPromptSubmit");
        repo.write("cart.py", left_by_agent);
        repo.write("NOTES", "A note\n");
        assert_eq!(hook("Stop").contains("test_limits"), is_held);
    }
}

#[test]
fn a_command_runs_from_the_folder_that_it_is_printed_in() {
    let repo = Repo::new();
    repo.write("pytest.ini", "");
    repo.write("tests/test_cart.py", TEST);
    repo.commit("shop/cart.py", "start()\n", "Start");
    repo.write("shop/cart.py", "stop()\n");
    repo.run("guard").says("    python3 -m pytest tests/test_cart.py");
    repo.cd("shop").run("guard").says("(cd .. && python3 -m pytest tests/test_cart.py)");
}
