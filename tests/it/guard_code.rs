//! Each kind of match in each language, and its near misses.

use crate::support::{Repo, column, record};

/// One file in one language. `BODY` and `HEAD` in the frame stand for a statement and an import.
struct Sample {
    file: &'static str,
    frame: &'static str,
    buggy: &'static str,
    fixed: &'static str,
    /// The fixed statement, formatted another way.
    reformatted: &'static str,
    comment: &'static str,
    import: &'static str,
}

const SAMPLES: [Sample; 4] = [
    Sample {
        file: "store.go",
        frame: "package store\nHEAD\nfunc Save(key string) {\n\tBODY\n\tnotifyListeners(key)\n}\n",
        buggy: "writeUnlocked(table, key)",
        fixed: "writeUnderLock(mutex, table, key)",
        reformatted: "writeUnderLock(\n\t\tmutex,\n\t\ttable,\n\t\tkey,\n\t)",
        comment: "/* TEXT */",
        import: "import \"github.com/redis/go-redis/v9\"",
    },
    Sample {
        file: "store.py",
        frame: "HEAD\ndef save(key):\n    BODY\n    notify_listeners(key)\n",
        buggy: "write_unlocked(table, key)",
        fixed: "write_under_lock(mutex, table, key)",
        reformatted: "write_under_lock(\n        mutex, table,\n        key,\n    )",
        comment: "\"\"\"Note.\nTEXT\n\"\"\"",
        import: "from redis import Client",
    },
    Sample {
        file: "store.ts",
        frame: "HEAD\nexport function save(key: string) {\n  BODY;\n  notifyListeners(key);\n}\n",
        buggy: "writeUnlocked(table, key)",
        fixed: "writeUnderLock(mutex, table, key)",
        reformatted: "writeUnderLock(\n    mutex,\n    table,\n    key,\n  )",
        comment: "/*\nTEXT\n*/",
        import: "const client = createRedisClient();",
    },
    Sample {
        file: "store.rs",
        frame: "HEAD\nfn save(key: &str) {\n    BODY;\n    notify_listeners(key);\n}\n",
        buggy: "write_unlocked(table, key)",
        fixed: "write_under_lock(mutex, table, key)",
        reformatted: "write_under_lock(\n        mutex,\n        table,\n        key,\n    )",
        comment: "/// TEXT",
        import: "use redis::Commands;",
    },
];

impl Sample {
    fn code(&self, head: &str, body: &str) -> String {
        self.frame.replace("HEAD", head).replace("BODY", body)
    }

    fn repo(&self, trailers: &str) -> Repo {
        let repo = Repo::new();
        repo.commit(self.file, &self.code("", self.buggy), "Add");
        repo.write("tests/store_test.txt", "the table is written under the lock\n");
        repo.commit(self.file, &self.code("", self.fixed), &record("r-aaaaaa", trailers));
        repo
    }
}

/// The kinds of match for these files, which must be the same however the change is handed over.
#[track_caller]
fn kinds(repo: &Repo, files: &[(&str, &str)]) -> String {
    files.iter().for_each(|(file, content)| repo.write(file, content));
    let kinds = |output: crate::support::Output| column(&output.json()["matches"], "kind").join(" ");
    let unstaged = kinds(repo.run("guard --diff HEAD --json"));
    repo.git("add -A");
    let (staged, diff) = (kinds(repo.run("guard --staged --json")), repo.try_git("diff --cached").out);
    repo.git("reset -q --hard");
    assert_eq!(
        [&staged, &kinds(repo.feed("guard --json --proposal @-", diff.replace('\n', "\r\n")))],
        [&unstaged; 2]
    );
    staged
}

#[test]
fn reversal() {
    for sample in SAMPLES {
        let (repo, file) = (sample.repo("Warn: writers race"), sample.file);
        let other = format!("other_{file}");
        assert_eq!(kinds(&repo, &[(file, &sample.code(sample.comment, sample.buggy))]), "reversal", "{file}");
        assert_eq!(kinds(&repo, &[(file, &sample.code("", sample.reformatted))]), "", "{file}");
        assert_eq!(
            kinds(&repo, &[(file, &sample.code("", &sample.fixed.replace("table", "rows")))]),
            "",
            "{file}"
        );
        assert_eq!(kinds(&repo, &[(file, ""), (&other, &sample.code("", sample.fixed))]), "", "{file}");
        assert_eq!(kinds(&repo, &[("tests/store_test.txt", "")]), "", "{file}");
    }
}

#[test]
fn a_product_under_another_spelling_or_through_its_client() {
    let repo = SAMPLES[1].repo("Ruled-out: MongoDB | no joins\nRuled-out: Kafka | nobody runs it");
    for (import, expected) in [
        ("import pymongo", "revival"),
        ("import aiokafka", "revival"),
        ("import mongolian", ""),
        ("import pytest", ""),
    ] {
        assert_eq!(kinds(&repo, &[("new.py", &format!("{import}\n"))]), expected, "{import}");
    }
    repo.commit("old.py", "import pymongo\n", "Read the legacy store");
    assert_eq!(kinds(&repo, &[("new.py", "import pymongo\n")]), "");
}

#[test]
fn a_fix_that_only_adds_or_only_reorders() {
    let (repo, check) = (Repo::new(), "    if balance < amount:\n        raise Overdraft(account)\n");
    let code = |check: &str| {
        format!("def pay(amount):\n{check}    debit_account(amount)\n    send_receipt(amount)\n")
    };
    repo.commit("pay.py", &code(""), "Add");
    repo.commit("pay.py", &code(check), &record("r-aaaaaa", "Warn: no overdrafts"));
    assert_eq!(
        kinds(&repo, &[("pay.py", &code("    # if balance < amount: raise Overdraft(account)\n"))]),
        "reversal"
    );
    assert_eq!(kinds(&repo, &[("pay.py", &code("    if balance < amount: raise Overdraft(account)\n"))]), "");
    let swapped = format!("def pay(amount):\n{check}    send_receipt(amount)\n    debit_account(amount)\n");
    repo.commit("pay.py", &swapped, &record("r-bbbbbb", "Warn: the order matters"));
    assert_eq!(kinds(&repo, &[("pay.py", &code(check))]), "reversal");
}

#[test]
fn a_fix_that_only_adds_a_short_block_among_its_like() {
    let arm = |number: u8| format!("        {number} => {{\n            w{number}\n        }}\n");
    let code = |name: &str, arms: u8| {
        let arms: String = (1..=arms).map(arm).collect();
        format!("fn {name}(n: u8) -> u8 {{\n    match n {{\n{arms}    }}\n}}\n")
    };
    let repo = Repo::new();
    repo.commit("width.rs", &code("width", 2), "Add");
    repo.commit("width.rs", &code("width", 3), &record("r-aaaaaa", "Warn: there are three widths"));
    repo.commit("width.rs", &code("column_width", 3), "Rename");
    assert_eq!(kinds(&repo, &[("width.rs", &code("column_width", 2))]), "reversal");
    assert_eq!(kinds(&repo, &[("width.rs", &code("column_width", 4))]), "");
    assert_eq!(kinds(&repo, &[("width.rs", &code("column_width", 0))]), "");
}

#[test]
fn pattern() {
    for sample in SAMPLES {
        let trailers = format!("Warn: w\nX-Scar-Dont: flush(all, now)\nX-Scar-Do: {}", sample.fixed);
        let (repo, file, fixed) = (sample.repo(&trailers), sample.file, sample.fixed);
        assert_eq!(
            kinds(&repo, &[(file, &sample.code("", &format!("{fixed}; flush( all,\n now )")))]),
            "pattern",
            "{file}"
        );
        assert_eq!(
            kinds(&repo, &[(file, &sample.code("", &fixed.replace("mutex", "nothing")))]),
            "pattern",
            "{file}"
        );
        assert_eq!(kinds(&repo, &[(file, &sample.code("", sample.reformatted))]), "", "{file}");
        assert_eq!(
            kinds(&repo, &[(file, &sample.code(&sample.comment.replace("TEXT", "flush(all, now)"), fixed))]),
            "",
            "{file}"
        );
        assert_eq!(
            kinds(&repo, &[(file, &sample.code("", &format!("{fixed}; flush(all, nowish)")))]),
            "",
            "{file}"
        );
    }
}

#[test]
fn revival() {
    for sample in SAMPLES {
        let (repo, file) = (sample.repo("Ruled-out: a shared Redis cache | no pager"), sample.file);
        let adopting = sample.code(sample.import, sample.fixed);
        assert_eq!(kinds(&repo, &[(file, &adopting)]), "revival", "{file}");
        assert_eq!(kinds(&repo, &[(&format!("far/{file}"), sample.import)]), "revival", "{file}");
        assert_eq!(
            kinds(
                &repo,
                &[(file, &sample.code(&sample.comment.replace("TEXT", "shared Redis cache"), sample.fixed))]
            ),
            ""
        );
        assert_eq!(
            kinds(
                &repo,
                &[
                    ("NOTES.md", sample.import),
                    ("yarn.lock", "redis"),
                    (&format!("vendor/{file}"), sample.import)
                ]
            ),
            ""
        );
        repo.commit(file, &adopting, "Adopt it anyway");
        assert_eq!(kinds(&repo, &[(file, &sample.code("", sample.fixed))]), "", "removed lines do not count");
    }
}

#[test]
fn code_spans_words_and_dependencies() {
    let repo = Repo::new();
    let trailers = "Ruled-out: an `force: bool` parameter | too easy\nRuled-out: exponential retry backoff | too slow\nRuled-out: lodash | size";
    repo.commit("a.py", "def send():\n    retry()\n", &record("r-aaaaaa", trailers));
    assert_eq!(kinds(&repo, &[("a.py", "def send(force : bool):\n    retry()\n")]), "revival");
    assert_eq!(kinds(&repo, &[("a.py", "def send():\n    retry(exponential_backoff())\n")]), "revival");
    assert_eq!(kinds(&repo, &[("a.py", "def send():\n    retry(backoff)\n")]), "");
    assert_eq!(kinds(&repo, &[("b.py", "def other():\n    retry(exponential_backoff())\n")]), "");
    assert_eq!(kinds(&repo, &[("package.json", "{\"dependencies\": {\"lodash\": \"4\"}}\n")]), "revival");
}

#[test]
fn a_few_shared_words_count_only_for_a_record_about_a_few_files() {
    for (files, expected) in [(2, "revival"), (30, "")] {
        let repo = Repo::new();
        (0..files).for_each(|n| repo.write(&format!("m{n}.py"), "x = 1\n"));
        repo.commit_all(record("r-aaaaaa", "Ruled-out: polling the remote job queue | too slow"));
        assert_eq!(kinds(&repo, &[("m0.py", "x = 1\nqueue.poll(x)\n")]), expected);
    }
}

#[test]
fn the_hook_advises_blocks_or_is_silent_and_supersedes_excuses() {
    let sample = &SAMPLES[1];
    let repo = sample.repo("Warn: writers race");
    repo.run("hook install").code(0);
    let (start, buggy) = (repo.git("rev-parse HEAD"), sample.code("", sample.buggy));
    let commit = |message: &str| {
        repo.git(&format!("reset -q --hard {start}"));
        repo.write(sample.file, &buggy);
        repo.exec("git", "commit -qa -F -", message)
    };
    commit("Undo").code(0).says("store.py:3").says("writers race");
    repo.git("config scars.guard block");
    commit("Undo").code(1).says("Supersedes");
    commit("Undo\n\nWarn: one writer now\nSupersedes: r-aaaaaa\n").code(0).lacks("writers race");
    repo.git("config scars.guard off");
    // After a reset, the same change would get the superseding record back.
    repo.git(&format!("switch -q -c again {start}"));
    commit("Undo").code(0).lacks("writers race");
    repo.run("guard --diff HEAD~").code(1);
    repo.run("guard --diff HEAD~2").code(0);
}

#[test]
fn a_relative_diff_is_placed_and_wrapping_keeps_a_good_pattern() {
    let repo = Repo::new();
    repo.commit(
        "lib/a.py",
        "def f():\n    return total / max(n, 1)\n",
        &record("r-aaaaaa", "Warn: w\nX-Scar-Do: return total / max(n, 1)"),
    );
    assert_eq!(
        kinds(&repo, &[("lib/a.py", "def f():\n    return (\n        total / max(n, 1)\n    )\n")]),
        ""
    );
    repo.write("lib/a.py", "def f():\n    return total / n\n");
    let lib = repo.cd("lib");
    lib.feed("guard --proposal @-", lib.try_git("diff --relative").out).code(1).says("lib/a.py:2");
}
