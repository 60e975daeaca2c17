//! What Windows asks of us, as far as it can be tried on any system. `.ci/windows.py` has the rest.

use serde_json::{Value, json};

use crate::support::{Repo, record};

const HOOK_FILES: [&str; 6] = [
    ".claude/settings.json",
    ".codex/hooks.json",
    ".cursor/hooks.json",
    ".gemini/settings.json",
    ".windsurf/hooks.json",
    ".github/hooks/git-scars.json",
];
const AGENTS: &str = "init --no-hooks --agent claude,codex,cursor,gemini,windsurf,copilot";

/// Runs commands with this script in the place of a program.
fn with_stand_in(repo: &Repo, program: &str, script: &str) -> impl Fn(&str) -> crate::support::Output {
    repo.script(&format!("../stand-ins/{program}"), &format!("#!/bin/sh\n{script}\n"));
    let repo = repo.clone();
    move |lines| repo.sh(&format!("export PATH=$HOME/stand-ins:$PATH; {lines}"))
}

/// As in Git for Windows, and as in a shell that may not link at all.
const WITHOUT_LINKS: [&str; 2] = [r#"cd "${3%/*}" && cp -Rp "$2" "${3##*/}""#, "exit 1"];

#[test]
fn an_earlier_hook_has_its_neighbours_and_comes_back_where_ln_cannot_link() {
    let lines = "cd \"${0%/*}\"; cat rules parts/*; echo \"as ${0##*/}\" | tee -a log";
    // Only the first is read with its old `$0`.
    for (ln, remark) in WITHOUT_LINKS.iter().flat_map(|ln| [(ln, ""), (ln, "# BASH_SOURCE")]) {
        let (repo, earlier) = (Repo::new(), format!("#!/bin/sh\n{lines} {remark}\n"));
        repo.script(".git/hooks/pre-commit", &earlier);
        for (file, text) in [("rules", "old rules"), ("parts/lint", "linted"), ("parts/sort", "sorted")] {
            repo.write(&format!(".git/hooks/{file}"), text);
        }
        repo.run("init").code(0);
        let sh = with_stand_in(&repo, "ln", ln);
        let commit = || sh("git commit -q --allow-empty -m More").code(0);
        commit().says("old rules").says("linted");

        repo.sh("cd .git/hooks; echo new rules >new; touch -t 202001010000 new; mv new rules").code(0);
        repo.sh("cd .git/hooks/parts; rm lint; echo tested >test").code(0);
        commit().says("new rules").says("tested").says("sorted").lacks("linted");
        repo.sh("rm .git/hooks/rules");
        commit().lacks("new rules");

        repo.run("doctor").says("all in place");
        repo.run("init --remove").code(0).lacks("Left");
        assert_eq!(repo.sh("ls -A .git/hooks | grep -v sample").out, "log\nparts\npre-commit\n");
        assert_eq!(repo.read(".git/hooks/pre-commit"), earlier);
        assert_eq!(repo.read(".git/hooks/log"), "as pre-commit\n".repeat(3));
        assert!(!repo.dir.join(".git/hooks.before-scars").exists());
    }
}

#[test]
fn earlier_scripts_keep_their_state_and_their_say_where_ln_cannot_link() {
    let repo = Repo::new();
    repo.write(".git/hooks/state/notes", "");
    repo.script(
        ".git/hooks/commit-msg",
        "#!/bin/sh -e\n! grep -q WIP \"$1\" || false\nmkdir \"${0%/*}/state/lock\"\n",
    );
    repo.script(".git/hooks/post-commit", "#!/usr/bin/env sh\nrmdir .git/hooks/state/lock\n");
    repo.run("init").code(0);
    let sh = with_stand_in(&repo, "ln", WITHOUT_LINKS[0]);
    for (message, code) in [("One", 0), ("WIP", 1), ("Two", 0)] {
        sh(&format!("git commit -q --allow-empty -m {message}")).code(code).lacks("lock");
    }
}

#[test]
fn an_earlier_hook_is_started_as_git_for_windows_starts_it() {
    for earlier in [
        "#!C:/Program Files/Git/usr/bin/sh\necho ran\n",
        "#!/opt/elsewhere/bin/sh -e\nfalse\necho ran $(dirname \"$0\")\n",
        "#!/bin/sh\nsed -n 's/^# //p' \"$0\"\n# ran\n",
        "#!/opt/elsewhere/bin/cat\r\nran\r\n",
        "#!/usr/bin/env sh\necho ran\n",
    ] {
        let repo = Repo::new().env("OS", "Windows_NT");
        repo.script(".git/hooks/pre-commit", earlier);
        repo.run("hook install").code(0);
        with_stand_in(&repo, "ln", WITHOUT_LINKS[0])("git commit -q --allow-empty -m More")
            .code(0)
            .says("ran");
    }
}

#[test]
fn removal_names_an_earlier_hook_that_cannot_go_back() {
    let repo = Repo::new();
    repo.script(".git/hooks/pre-commit", "#!/bin/sh\n# first\n");
    repo.run("init").code(0);
    repo.script(".git/hooks/pre-commit", "#!/bin/sh\n# second\n");
    repo.run("init --remove").code(0).says("hooks.before-scars: it has files of yours");
    assert!(repo.read(".git/hooks.before-scars/pre-commit").contains("first"));
}

#[test]
fn copies_of_our_scripts_are_not_taken_for_earlier_hooks() {
    let repo = Repo::new();
    repo.script(".git/hooks/pre-commit", "#!/bin/sh\n");
    repo.sh("git scars init && cp .git/hooks/post-commit .git/hooks/pre-push .git/hooks.before-scars")
        .code(0);
    repo.run("doctor").says("all in place");
    repo.run("init --remove").code(0);
    assert_eq!(repo.sh("ls -A .git/hooks | grep -v sample").out, "pre-commit\n");
    assert!(!repo.dir.join(".git/hooks.before-scars").exists());
}

/// Every line in these settings that starts us as a hook.
fn lines_in(settings: &Value) -> Vec<String> {
    match settings {
        Value::String(text) if text.contains("hook agent") => vec![text.clone()],
        Value::Array(items) => items.iter().flat_map(lines_in).collect(),
        Value::Object(fields) => fields.values().flat_map(lines_in).collect(),
        _ => Vec::new(),
    }
}

fn hook_lines(repo: &Repo, file: &str) -> Vec<String> {
    let lines = lines_in(&serde_json::from_str(&repo.read(file)).unwrap());
    assert!(!lines.is_empty(), "{file}");
    lines
}

#[test]
fn shared_agent_settings_do_nothing_without_the_program() {
    let repo = Repo::new();
    repo.run(AGENTS).code(0);
    repo.sh("mkdir ../only-git && ln -s \"$(command -v git)\" ../only-git").code(0);
    for line in HOOK_FILES.iter().flat_map(|file| hook_lines(&repo, file)) {
        let done = repo.sh(&format!("PATH=$HOME/only-git; {line}")).code(0);
        assert_eq!(done.out + &done.err, "", "{line}");
    }
}

#[test]
fn a_crash_refuses_nothing() {
    let repo = Repo::new();
    repo.run(AGENTS).code(0);
    let sh = with_stand_in(&repo, "git-scars", "exit 2");
    for file in HOOK_FILES.iter().filter(|file| !file.contains("windsurf")) {
        sh(&format!("set +e; {}", hook_lines(&repo, file)[0])).code(0);
    }
}

#[test]
fn cursor_can_append_its_payload_and_gets_a_reply_in_ascii() {
    let repo = Repo::trusting();
    repo.commit("a.py", "1", &record("r-accent", "Warn: the café 🔥 closes"));
    repo.run(AGENTS).code(0);
    repo.git("config scars.agentWait 60000");
    let payload = json!({ "hook_event_name": "postToolUse", "tool_name": "Read", "tool_input": { "file_path": "a.py" } });
    let reply =
        repo.sh(&format!("{} <<'END'\n{payload}\nEND", hook_lines(&repo, ".cursor/hooks.json")[0])).code(0);
    assert!(reply.out.is_ascii());
    assert!(reply.json()["additional_context"].as_str().unwrap().contains("the café 🔥 closes"));
}

#[test]
fn init_renews_the_lines_for_sh_unless_they_were_edited() {
    let repo = Repo::new();
    let earlier = "command -v git-scars >/dev/null || exit 0; git-scars hook agent cursor || exit 0";
    let edited = earlier.replace("; git-scars", "; nice git-scars");
    let hooks = json!({ "preToolUse": [{ "command": earlier, "timeout": 5 }], "preCompact": [{ "command": edited }] });
    repo.write(".cursor/hooks.json", json!({ "version": 1, "hooks": hooks }).to_string());
    repo.run("init --no-hooks --agent cursor").code(0);
    let [renewed, kept, added] = &hook_lines(&repo, ".cursor/hooks.json")[..] else {
        panic!("one for each event")
    };
    assert_eq!((renewed, kept), (added, &edited));
    assert!(repo.read(".cursor/hooks.json").contains("\"timeout\":5"));
    repo.run("init --no-hooks --agent cursor --remove").code(0);
    assert!(!repo.dir.join(".cursor/hooks.json").exists());
}

#[test]
fn a_verifier_finds_python_under_its_other_name() {
    for (named, installed) in [("python3", "python"), ("python", "python3")] {
        let repo = Repo::trusting();
        repo.commit("a.py", "size = broken()\n", "Add");
        repo.commit("a.py", "size = mended()\n", "Fix a crash");
        let added = repo.json(&format!("add from-commit HEAD --verify '{named} -m pytest'"));
        repo.script(
            &format!("../bare/{installed}"),
            "#!/bin/sh\nread line <a.py; [ \"$line\" = 'size = mended()' ]\n",
        );
        repo.sh("ln -s \"$(command -v git)\" \"$(command -v git-scars)\" ../bare").code(0);
        let id = added["id"].as_str().unwrap();
        repo.sh(&format!("PATH=$HOME/bare; echo y | git-scars verify {id} -i")).code(0).says("fail_to_pass");
    }
}

#[test]
fn a_verifier_that_was_typed_on_windows_finds_its_test_and_keeps_other_backslashes() {
    let repo = Repo::trusting();
    repo.commit("a.py", "size = broken()\n", "Add");
    repo.write("tests/size.sh", "grep -q \"$1\" a.py\n");
    repo.commit("a.py", "size = mended()\n", "Fix a crash");
    let added = repo.json(r#"add from-commit HEAD --verify "sh 'tests\size.sh' 'mend\(ed\)'""#);
    repo.feed(&format!("verify {} -i", added["id"].as_str().unwrap()), "y\n").code(0).says("fail_to_pass");
}

#[test]
fn an_index_that_cannot_be_saved_is_named_and_keeps_no_hook_out() {
    let repo = Repo::new();
    repo.write(".git/scars/index/base/in-the-way", "");
    repo.run("init").says("Could not save the index").says("8 of 8");
    repo.run("status").says("every call is slow");
}

#[test]
fn a_frame_with_a_drive_is_found_in_any_letter_case() {
    let repo = Repo::new();
    repo.commit(
        "src/App/Cart.cpp",
        "int total(int count) {\n    return price_of(count);\n}\n",
        "Add the cart",
    );
    let files_of = |log: &str| repo.feed("triage --json", log).out.contains("src/App/Cart.cpp");
    assert!(files_of(r"c:\shop\src\app\cart.cpp(2): error C2065: undeclared identifier"));
    assert!(!files_of("/shop/src/app/cart.cpp:2:5: error: undeclared identifier"));
}
