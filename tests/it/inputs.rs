//! Diffs, paths and lockfiles as git and other tools really write them.

use crate::support::{Repo, record, source};

const A: &str = "r-aaaaaa";
const BUGGY: &str = "def mean(items):\n    return sum(items) / len(items)\n";
const FIXED: &str = "def mean(items):\n    return sum(items) / max(len(items), 1)\n";

/// A repository whose last commit undoes a recorded fix in `b/my stats.py`.
fn undone() -> Repo {
    let repo = Repo::new();
    repo.write("my stats.py", "namesake\n");
    repo.commit("b/my stats.py", &(source("x") + BUGGY), "Add");
    repo.commit("b/my stats.py", &(source("x") + FIXED), &record(A, "Warn: empty carts"));
    repo.commit("b/my stats.py", &(source("x") + BUGGY), "Simplify");
    repo
}

#[test]
fn every_form_of_diff_is_read() {
    let repo = undone();
    repo.commit("b/my stats.py", &(source("y") + BUGGY), "Rework");
    let forms = [
        "diff HEAD~2 HEAD~ --color=always --ws-error-highlight=all",
        "diff HEAD~2 HEAD~ --no-prefix -U0",
        "diff HEAD~2 HEAD~ --src-prefix=one/two/ --dst-prefix=three/",
        "diff HEAD~2 HEAD~ --src-prefix=old_ --dst-prefix=new_",
        "diff HEAD~ HEAD~2 -R --stat -p --full-index --function-context",
        "log -p -2",
        "log -p -2 --oneline --reverse --raw",
        "log -p -2 --format=",
        "format-patch -2 --stdout",
    ];
    for form in forms {
        let answer = repo.feed("guard --proposal @-", repo.try_git(form).out);
        assert!(answer.code == 1 && answer.out.contains("b/my stats.py:18"), "{form}: {answer:?}");
    }
}

#[test]
fn text_that_git_calls_binary_is_still_read() {
    let repo = undone();
    repo.sh("git reset -q HEAD~; echo '*.py -diff' > .git/info/attributes").code(0);
    repo.write("b/my stats.py", source("x") + BUGGY + "uncommitted = True\n");
    let hidden = repo.try_git("diff").says("Binary files").out;
    for diff in [&hidden, &repo.try_git("diff --binary").out] {
        repo.feed("guard --proposal @-", diff).code(1).says("reversal");
    }
    repo.write("b/my stats.py", source("x") + BUGGY + "\0");
    repo.feed("guard --proposal @-", &hidden).says("git diff --text").lacks("record objects");
    repo.run("guard --diff HEAD").code(1).says("reversal");
    repo.write("b/my stats.py", b"\xff\0\x01");
    repo.run("guard --diff HEAD").code(3).says("now binary");

    repo.feed("guard --proposal @-", repo.try_git("diff").out).says("git diff --text");
    let wide = format!("\u{feff}{}{BUGGY}", source("x"));
    repo.write("b/my stats.py", Vec::from_iter(wide.encode_utf16().flat_map(u16::to_le_bytes)));
    repo.run("guard --diff HEAD").code(1).says("reversal");

    repo.commit("film.mp4", "version https://git-lfs.github.com/spec/v1\n", "Film");
    repo.write("film.mp4", "\x01\0");
    repo.run("guard --diff HEAD").code(0);
    repo.commit("logo.png", "\x01\0", "Logo");
    repo.write("logo.png", "\x02\0");
    repo.feed("guard --proposal @-", repo.try_git("diff").out).code(0);
}

#[test]
fn a_list_of_names_is_no_change_to_judge() {
    let repo = undone();
    let forms = ["diff HEAD~ --name-only", "diff HEAD~ --name-only -z", "show --oneline --name-only"];
    for form in forms.into_iter().chain(["show --name-only", "show --dirstat", "show -z --raw"]) {
        repo.feed("guard --proposal @-", repo.try_git(form).out).says("plain `git diff`");
    }
    repo.feed("guard --proposal @-", "Tidy these up:\nbase.txt\n").code(0);
}

#[test]
fn a_file_is_found_in_gits_quotes_and_through_a_link() {
    let repo = Repo::new();
    repo.warn("src/a,é.py", A);
    repo.sh("ln -s src current").code(0);
    repo.sh("git scars query \"$(git diff --name-only HEAD~)\"").says(A);
    repo.sh("git scars recall --files \"$(git diff --name-only HEAD~)\"").says(A);
    assert_eq!([repo.ids("current/a,é.py"), repo.ids("'current/*.py'")], [[A], [A]]);
}

#[test]
fn a_combined_diff_is_read_against_the_first_parent() {
    let repo = undone();
    repo.sh("git switch -qc side HEAD~2; sed -i.bak s/sum/fsum/ b/*.py; git commit -qam Side
             git switch -q --detach main~; git merge -q side || git show 'main:b/my stats.py' > 'b/my stats.py'")
        .code(0);
    repo.feed("guard --proposal @-", repo.try_git("diff").says("@@@").out).code(1).says("reversal");
}

#[test]
fn a_form_without_whole_lines_is_refused_by_name() {
    let repo = undone();
    let forms = [
        ("show --word-diff", "word diff"),
        ("show --word-diff=porcelain", "word diff"),
        ("show --color-words", "word diff"),
        ("show --output-indicator-new=> --output-indicator-old=<", "other signs"),
        ("log -p -1 --graph", "graph"),
        ("show --stat", "--stat"),
        ("diff HEAD~ --numstat", "--numstat"),
        ("diff HEAD~ --name-status", "--name-status"),
        ("diff HEAD~ --raw", "--raw"),
        ("range-diff HEAD~2..HEAD~ HEAD~..HEAD", "range-diff"),
    ];
    for (form, name) in forms {
        repo.feed("guard --proposal @-", repo.try_git(form).out).code(3).says(name);
    }
}

#[test]
fn the_words_around_a_diff_are_read_and_its_file_names_are_not_words() {
    let repo = Repo::new();
    repo.commit("a.py", "a", &record(A, "Ruled-out: Redis | no pager"));
    repo.commit("redis.txt", "harmless\n", "Note it");
    let diff = repo.git("show --stat -p");
    repo.feed("guard --proposal @-", &diff).code(0);
    repo.feed("guard --proposal @-", format!("{diff}\n\nThen we add Redis.\n")).code(1);
}

#[test]
fn brackets_braces_and_commas_mean_what_their_owner_meant() {
    let repo = Repo::new();
    for file in [
        "app/[id]/page.tsx",
        "app/i/page.tsx",
        "{{name}}/a.ts",
        "a,b.ts",
        "lib/x.ts",
        "lib/y.tsx",
        "lib/z.js",
    ] {
        repo.write(file, source(file));
    }
    repo.commit_all("Add");
    repo.run(&format!("record --commit HEAD --id {A} --warn w --files 'app/[id]/*.tsx,{{{{name}}}}/a.ts,a,b.ts,lib/*.{{ts,tsx}}'"))
        .code(0)
        .lacks("warning");
    repo.sh("git mv 'app/[id]' item; git commit -qm Move").code(0);
    for (file, applies) in [
        ("item/page.tsx", true),
        ("app/i/page.tsx", false),
        ("{{name}}/a.ts", true),
        ("a,b.ts", true),
        ("lib/y.tsx", true),
        ("lib/z.js", false),
    ] {
        assert_eq!(repo.ids(&format!("--files '{file}'")) == [A], applies, "{file}");
    }
}

#[test]
fn a_path_that_matches_nothing_is_said_to() {
    let repo = Repo::new();
    repo.commit("gone.py", "x", "Add");
    repo.sh("git rm -q gone.py; git commit -qm Remove").code(0);
    repo.run("query gone.py base.txt '*.txt' '*.py'").code(0).lacks("matches no file");
    for command in ["query", "recall", "enforce", "guard --proposal x"] {
        repo.run(&format!("{command} bsae.txt")).code(0).says("`bsae.txt` matches no file");
    }
}

#[test]
fn each_lockfile_is_read_and_each_range_in_its_own_dialect() {
    let npm = ("@scope/pad", [">=1.2.0 <1.3", "^0.9 || ^1.0.0", "1.x", ">=1, <2"], ["~1.1", "1.0.0 - 1.2.2"]);
    let python = ("Zope_Event", ["~=1.2", "==1.2.*", "!=1.0", ">=1, <2"], ["~=1.1.0", "==1.2.4"]);
    let cases = [
        (
            "pnpm-lock.yaml",
            "lockfileVersion: 5.4\npackages:\n\n  /@scope/pad/1.2.3_react@18.0.0:\n    dev: false\n",
            npm,
        ),
        (
            "pnpm-lock.yaml",
            "lockfileVersion: '9.0'\r\npackages:\r\n  '@scope/pad@1.2.3(react@18.0.0)':\r\n    a: b\r\n",
            npm,
        ),
        ("yarn.lock", "\"@scope/pad@^1.0.0\", \"@scope/pad@^1.2.0\":\n  version \"1.2.3\"\n", npm),
        ("yarn.lock", "\"alias@npm:@scope/pad@^1\":\n  version: 1.2.3\n", npm),
        ("bun.lock", "{\"packages\": {\"@scope/pad\": [\"@scope/pad@1.2.3\", \"\", {}],},}", npm),
        ("requirements.txt", "zope.event==1.2.3.post1\n", python),
    ];
    for (name, text, (package, inside, outside)) in cases {
        let repo = Repo::new();
        repo.commit(name, text, "Lock");
        repo.commit("app.txt", "app", "App");
        for (n, range) in inside.iter().chain(&outside).enumerate() {
            repo.run(&format!("record --commit HEAD --id r-range{n} --warn w --deps '{package}@{range}'"))
                .code(0);
        }
        assert_eq!(repo.ids(name), ["r-range0", "r-range1", "r-range2", "r-range3"], "{text}");
    }
    Repo::new().run("record --commit HEAD --warn w --deps 'pad@>>one'").code(3).says("not a range");
}

#[test]
fn an_agent_gets_the_records_of_a_nested_worktree() {
    let repo = Repo::new();
    repo.warn("a.py", A);
    repo.git("config scars.agentWait 60000");
    repo.git("worktree add -q --detach trees/x");
    let input = serde_json::json!({ "file_path": repo.dir.join("trees/x/a.py") });
    let payload = serde_json::json!({ "hook_event_name": "PreToolUse", "cwd": repo.dir, "tool_name": "Read", "tool_input": input });
    repo.feed("hook agent claude", payload.to_string()).says(A);
}

#[test]
fn a_verifier_finds_its_submodule() {
    let repo = Repo::new();
    repo.sh("git init -q ../lib; cd ../lib; echo 'grep -q max stats.py' > check.sh; git add .; git commit -qm Check").code(0);
    repo.git("-c protocol.file.allow=always submodule -q add ../lib lib");
    repo.commit("stats.py", BUGGY, "Add");
    repo.commit("stats.py", FIXED, "Fix the mean");
    repo.run("add from-commit HEAD --verify 'sh lib/check.sh'").code(0);
    repo.run("verify fix-the --yes").code(0).says("fail_to_pass");
}

#[test]
fn a_go_module_is_found_at_an_untagged_commit_and_as_a_replacement() {
    let manifest = "module m\nrequire x.org/p v0.3.1-0.20240101000000-0123456789ab\nreplace (\n\tx.org/q => y.org/q v2.0.0\n)\n";
    for anchor in ["x.org/p@<0.4", "y.org/q@2"] {
        let repo = Repo::new();
        repo.commit("go.mod", manifest, "Modules");
        repo.commit("main.go", "package main\n", "Main");
        repo.run(&format!("record --commit HEAD --id {A} --warn w --deps '{anchor}'")).code(0);
        assert_eq!(repo.ids("go.mod"), [A], "{anchor}");
    }
}
