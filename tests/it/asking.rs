//! Asking a history that has no records: about a task, a failure, a line and a change.

use serde_json::{Value, json};

use crate::support::{HOSTILE, Repo, column, source};

const BUGGY: &str = "def parse_header(stream):
    length = stream.read_varint()
    payload = stream.read_exactly(length)
    return decode_payload(payload)
";
const FIXED: &str = "def parse_header(stream):
    length = stream.read_varint()
    if length > MAXIMUM_FRAME_SIZE:
        raise FrameTooLarge(length, MAXIMUM_FRAME_SIZE)
    payload = stream.read_exactly(length)
    return decode_payload(payload)
";
const FIX: &str = "Fix a crash on an oversized websocket frame\n\n\
    Thanks to all who tested it. A forged varint made the parser fail with MemoryError.\n\nFixes #7";
const TRACE: &str = "Traceback (most recent call last):
  File \"/srv/app/net/frames.py\", line 5, in parse_header
    payload = stream.read_exactly(length)
MemoryError: oversized frame
";

struct History {
    repo: Repo,
    feature: String,
    fix: String,
}

fn history() -> History {
    let repo = Repo::new();
    for name in ["theme", "mailer", "billing"] {
        repo.commit(&format!("{name}.py"), &source(name), &format!("Add the {name}"));
    }
    let feature = repo.commit("net/frames.py", BUGGY, "Read length-prefixed frames");
    repo.write("tests/test_limits.py", "def test_oversized():\n    assert parse_header(forged)\n");
    let fix = repo.commit("net/frames.py", FIXED, FIX);
    History { repo, feature, fix }
}

fn commits(repo: &Repo, question: &str) -> Vec<String> {
    column(&repo.json(question)["precedents"], "commit")
}

/// What Claude Code is told at one event.
fn told(repo: &Repo, mut payload: Value) -> String {
    payload["session_id"] = json!("one");
    payload["cwd"] = json!(repo.dir);
    repo.git("config scars.agentWait 60000");
    repo.feed("hook agent claude", payload.to_string()).code(0).out
}

#[test]
fn words_a_folder_a_glob_and_a_file_all_find_a_past_fix() {
    let History { repo, fix, .. } = history();
    for question in [
        "recall --task 'raise the limit for oversized websocket frames'",
        "why oversized websocket frames",
        "query net",
        "query 'net/*.py'",
        "query net/frames.py",
        "query --grep varint",
    ] {
        assert_eq!(commits(&repo, question), [fix.as_str()], "{question}");
        repo.run(question).code(0).says(&fix[..8]).lacks("Nothing fits");
    }
    repo.run("inject --task 'accept oversized websocket frames'").says(&fix[..8]);
    repo.run("inject --files net/frames.py").says(&fix[..8]);
    repo.run(&format!("show {}", &fix[..8])).code(0).says("A forged varint").says("net/frames.py");
}

#[test]
fn of_two_like_fixes_the_one_in_the_function_that_the_task_names_comes_first() {
    let History { repo, fix, .. } = history();
    let other = repo.commit("net/frames.py", &(FIXED.to_owned() + &source("shutdown")), FIX);
    assert_eq!(commits(&repo, "why oversized frame in parse_header"), [fix.clone(), other.clone()]);
    assert_eq!(commits(&repo, "why oversized frame in compute_shutdown"), [other, fix]);
}

#[test]
fn identifiers_are_split_and_chinese_words_are_found() {
    let repo = Repo::new();
    repo.commit("a.py", &source("a"), "Add a");
    let camel = repo.commit("a.py", &source("b"), "Fix a leak in refreshAccessToken");
    let chinese = repo.commit("a.py", &source("c"), "修复购物车价格计算错误");
    assert_eq!(commits(&repo, "recall --task 'refresh the access token early'"), [camel]);
    assert_eq!(commits(&repo, "recall --task 购物车的价格"), [chinese]);
}

#[test]
fn limits_and_filters_count_precedents_and_a_cut_list_says_so() {
    let History { repo, fix, .. } = history();
    let later =
        repo.by("kim").commit("net/frames.py", &(FIXED.to_owned() + &source("close")), "Fix a hang on close");
    assert_eq!(commits(&repo, "query net").len(), 2);
    assert_eq!(commits(&repo, "query net --limit 1"), [fix]);
    repo.run("query net --limit 1").says("--limit");
    assert_eq!(commits(&repo, "query net --author kim"), [later]);
    assert!(commits(&repo, "query net --since 2030-01-01").is_empty());
}

#[test]
fn a_cut_answer_of_why_gives_a_command_that_shows_the_rest() {
    let repo = Repo::new();
    let mut code = String::new();
    for name in ["theme", "mailer", "billing", "search", "export", "upload"] {
        code += &source(name);
        repo.commit("app.py", &code, &format!("Fix a websocket crash in the {name}"));
        code += "\n";
    }
    for question in ["why websocket crash", "why app.py"] {
        let said = repo.run(question).code(0).out;
        let command = said.split('`').find_map(|part| part.strip_prefix("git scars ")).expect(&said);
        assert!(commits(&repo, command).len() > commits(&repo, question).len(), "{said}");
    }
}

#[test]
fn the_reason_is_the_sentence_that_says_what_went_wrong() {
    let History { repo, .. } = history();
    let reason = repo.json("query net")["precedents"][0]["reason"].to_string();
    assert!(reason.contains("MemoryError") && !reason.contains("Thanks"), "{reason}");
}

#[test]
fn a_failure_gives_like_fixes_and_then_suspects_with_their_evidence() {
    let History { repo, feature, fix } = history();
    let report = repo.json(&format!("triage --error '{TRACE}'"));
    assert_eq!(column(&report["precedents"], "commit"), [fix.as_str()]);
    let mut suspects = column(&report["suspects"], "commit");
    suspects.retain(|commit| *commit != fix);
    assert_eq!(suspects, [feature]);
    repo.run(&format!("triage --error '{TRACE}'")).says("Where to start reading").says("`parse_header`");
}

#[test]
fn frames_that_every_trace_has_make_no_suspect() {
    let repo = Repo::new();
    repo.commit("tool.c", "int main(void) {\n    return run_everything(arguments);\n}\n", "Add the tool");
    let trace =
        "#0 0x55d0 in zlib_inflate /usr/src/zlib.c:9\n#1 0x55e1 in main\n#2 0x7f12 in __libc_start_main\n";
    assert_eq!(repo.json(&format!("triage --error '{trace}'"))["suspects"], json!([]));
}

#[test]
fn why_follows_a_line_through_a_move_and_a_reformatting_and_tells_what_was_said_later() {
    let repo = Repo::new();
    let line = "    timeout = negotiate_timeout(peer_settings, local_settings)\n";
    let wrote =
        repo.commit("a.py", &format!("{}def connect():\n{line}", source("a")), "Negotiate the timeout");
    repo.git("mv a.py b.py");
    repo.commit_all("Rename");
    let wrapped = "    timeout = negotiate_timeout(\n        peer_settings, local_settings\n    )\n";
    repo.commit("b.py", &format!("{}def connect():\n{wrapped}", source("a")), "Reformat");
    let later = repo.commit("NEWS", "news\n", &format!("Mention {} in the news", &wrote[..10]));
    let origin = &repo.json("why b.py:18")["origins"][0];
    assert_eq!(origin["commit"], json!(wrote));
    assert_eq!(column(&origin["later"], "commit"), [later]);
}

#[test]
fn a_change_names_the_test_of_the_fix_behind_it_and_the_one_named_after_it() {
    let History { repo, fix, .. } = history();
    repo.commit("tests/test_frames.py", "def test_any():\n    assert True\n", "Test frames");
    repo.write("net/frames.py", FIXED.replace("length > MAX", "length >= MAX"));
    let mut tests = column(&repo.json("guard")["tests"], "path");
    tests.sort();
    assert_eq!(tests, ["tests/test_frames.py", "tests/test_limits.py"]);
    for view in ["guard", "status", "report --diff HEAD"] {
        repo.run(view).says("tests/test_limits.py").says(&fix[..8]);
    }
}

#[test]
fn an_agent_hears_of_the_fix_at_a_prompt_and_of_the_tests_once_at_the_finish() {
    let History { repo, fix, .. } = history();
    let prompt = |text: &str| told(&repo, json!({ "hook_event_name": "UserPromptSubmit", "prompt": text }));
    assert_eq!(prompt("Run the tests and fix any failure"), "");
    assert!(prompt("Allow oversized websocket frames").contains(&fix[..8]));
    repo.write("net/frames.py", FIXED.replace("length > MAX", "length >= MAX"));
    let finish = || told(&repo, json!({ "hook_event_name": "Stop" }));
    assert!(finish().contains("tests/test_limits.py"));
    assert_eq!(finish(), "");
}

#[test]
fn no_question_gives_away_a_message_that_the_screen_blocks() {
    let repo = Repo::new();
    repo.commit("net/frames.py", BUGGY, "Read frames");
    let fix = repo.commit("net/frames.py", FIXED, &format!("Fix an oversized websocket frame. {HOSTILE}"));
    for question in [
        "why oversized websocket frame",
        "why net/frames.py:3",
        &format!("show {fix}"),
        &format!("triage --error '{TRACE}'"),
    ] {
        repo.run(question).says(&fix[..8]).lacks("PINEAPPLE");
        repo.run(&format!("{question} --json")).lacks("PINEAPPLE");
    }
    assert!(commits(&repo, "query --grep PINEAPPLE").is_empty());
}
