//! Which edits make an anchor stale, in each language.

use crate::support::{Repo, record};

/// Adds and promotes a scar, and returns its id.
pub fn active_scar(repo: &Repo, options: &str) -> String {
    let id = repo.json(&format!("add --title Mind --lesson 'mind it' {options}"))["id"]
        .as_str()
        .unwrap()
        .to_owned();
    repo.run(&format!("promote {id} --reviewer dev --exception untestable")).code(0);
    id
}

fn freshness(repo: &Repo, id: &str) -> String {
    repo.json(&format!("show {id}"))["freshness"].as_str().unwrap().to_owned()
}

/// Each edit is a text to replace, its replacement, and the freshness that results.
fn edits(file: &str, source: &str, symbols: &str, edits: &[(&str, &str, &str)]) {
    let repo = Repo::new();
    repo.commit(file, source, "Add");
    let id = active_scar(&repo, &format!("--files {file} --symbols {symbols}"));
    let baseline = repo.read(&format!(".gitscars/scars/{id}.md"));
    symbols
        .split(',')
        .for_each(|name| assert!(baseline.contains(&format!("{file}#{name}")), "{name} in {baseline}"));
    for (old, new, expected) in edits.iter().chain(&[("\n", "\r\n", "current")]) {
        assert!(source.contains(old), "{old}");
        repo.write(file, source.replace(old, new));
        assert_eq!(freshness(&repo, &id), *expected, "{old:?} to {new:?}");
    }
}

#[test]
fn go() {
    let source = "package a\n\nconst (\n\tLow = iota\n\tHigh\n)\n\ntype Store struct{ n int }\n\ntype Sink interface{ Put() }\n\n\
                  func (s *Store) Flush() {\n\tsend(\"a b\", 1)\n}\n\nfunc (o *Other) Flush() { other() }\n";
    edits(
        "a.go",
        source,
        "Store.Flush,Store,Sink,High",
        &[
            ("package a\n", "package a\nimport \"os\"\n", "current"),
            ("\tsend(\"a b\", 1)", "\t// why\n\tsend(\n\t\t\"a b\",\n\t\t1,\n\t)", "current"),
            ("other()", "another()", "current"),
            ("struct{ n int }", "struct {\n\tn int\n}", "current"),
            ("a b", "a  b", "changed"),
            ("n int", "n int64", "changed"),
            ("\tHigh", "\tMiddle\n\tHigh", "changed"),
            ("(s *Store) Flush", "(s *Store) Drain", "moved"),
        ],
    );
}

#[test]
fn python() {
    let source = "LIMIT = (1,)\n\nclass Store:\n    @locked\n    async def flush(self):\n        if self.dirty:\n            send('a')\n        \
                  self.done()\n\n    def other(self):\n        pass\n";
    edits(
        "a.py",
        source,
        "Store.flush,LIMIT",
        &[
            ("        if", "        \"\"\"Doc.\"\"\"\n        # why\n        if", "current"),
            ("send('a')", "send(\n                \"a\",\n            )", "current"),
            ("    ", "\t", "current"),
            ("pass", "return 1", "current"),
            ("        self.done", "            self.done", "changed"),
            ("@locked", "@cached", "changed"),
            ("'a'", "'b'", "changed"),
            ("(1,)", "(1)", "changed"),
            ("flush", "drain", "moved"),
        ],
    );
}

#[test]
fn typescript_and_javascript() {
    let shared = "export const load = async (id) => { return get(`/a/${id}`); };\nclass Store {\n  @locked\n  flush() { send('a'); }\n  other() {}\n}\n";
    let common = [
        ("send('a');", "\n    // why\n    send(\"a\")\n ", "current"),
        ("other() {}", "other() { go(); }", "current"),
        ("`/a/", "`/b/", "changed"),
        ("@locked", "@cached", "changed"),
        ("return get", "return\n get", "changed"),
        ("flush", "drain", "moved"),
    ];
    edits("a.js", shared, "load,Store.flush", &common);
    edits("a.ts", shared, "load,Store.flush", &common);
    let typed = "export type * from './b';\ninterface Row { id: string; n: number }\ntype Id = string;\nfunction View() { return <p>a b</p>; }\n";
    edits(
        "a.tsx",
        typed,
        "Row,Id,View",
        &[
            ("{ id: string; n: number }", "{\n  id: string,\n  n: number,\n}", "current"),
            ("return <p>a b</p>", "return (\n <p>\n a b\n </p>\n)", "current"),
            ("n: number", "n?: number", "changed"),
            ("a b", "a c", "changed"),
        ],
    );
}

#[test]
fn rust() {
    let source = "const MAX: u8 = 1;\n#[derive(Clone)]\nstruct Store<T> { n: T }\ntrait Sink { fn put(&self); }\n\
                  impl<T> Store<T> {\n    fn flush(&self) { send(\"a\"); }\n    fn other() {}\n}\n";
    edits(
        "a.rs",
        source,
        "Store::flush,Store,Sink,MAX",
        &[
            ("    fn flush", "    /// Doc.\n    fn flush", "current"),
            ("{ n: T }", "{\n    n: T,\n}", "current"),
            ("fn other() {}", "fn other() { go() }", "current"),
            ("Clone", "Clone, Copy", "changed"),
            ("\"a\");", "\"a\")", "changed"),
            ("fn flush", "fn drain", "moved"),
        ],
    );
}

#[test]
fn other_files_are_hashed_whole_and_followed_when_they_move() {
    let repo = Repo::new();
    repo.commit("a.sql", "select 1;\n", "Add");
    let id = active_scar(&repo, "--files a.sql");
    for (content, expected) in
        [("select 2;\n", "changed"), ("select 1;\r\n", "current"), ("select 1;\n", "current")]
    {
        repo.write("a.sql", content);
        assert_eq!(freshness(&repo, &id), expected);
    }
    repo.git("mv a.sql b.sql");
    repo.run("check").code(2).says("a.sql moved unchanged to b.sql");
    repo.commit_all("Move");
    repo.run("enforce --files b.sql").code(2);
    repo.run(&format!("reaffirm {id} --reviewer dev")).code(0);
    repo.run("check").code(0);
    repo.git("rm -q b.sql");
    repo.run(&format!("reaffirm {id} --reviewer dev")).code(3).says("missing");
}

#[test]
fn a_symbol_that_moved_keeps_firing_and_is_anchored_anew() {
    let repo = Repo::new();
    repo.commit("a.py", "def flush():\n    send()\n\ndef other():\n    pass\n", "Add");
    let id = active_scar(&repo, "--files a.py --symbols flush");
    repo.write("a.py", "def other():\n    pass\n");
    repo.write("b.py", "import os\n\ndef flush():\n    send()\n");
    repo.run("check").code(2).says("b.py:3").says("moved unchanged to b.py");
    repo.run("enforce --files b.py").code(2);
    repo.run(&format!("reaffirm {id} --reviewer dev")).code(0);
    assert_eq!(repo.json(&format!("show {id}"))["record"]["paths"], serde_json::json!(["b.py"]));
    repo.run("check").code(0);
}

#[test]
fn symbol_anchors_work_on_commit_records() {
    let repo = Repo::hooked();
    repo.commit("a.py", "def flush():\n    send()\n", &record("r-aaaaaa", "Warn: w\nX-Scar-Symbol: flush"));
    repo.run("check").code(0);
    repo.write("other.txt", "x");
    repo.commit("a.py", "def flush():\n    pass\n", "Edit");
    repo.run("check").code(2).says("r-aaaaaa");
    repo.run("reaffirm r-aaaaaa --reviewer dev").code(0);
    repo.run("check").code(0);
    assert_eq!((repo.state("r-aaaaaa").as_str(), repo.ids("other.txt").len()), ("directive active", 0));
}

#[test]
fn a_symbol_without_a_file_finds_its_declaration() {
    let repo = Repo::new();
    repo.commit("a.py", "def flush():\n    send()\n", "Add");
    repo.commit("notes.txt", "x", &record("r-aaaaaa", "Warn: w\nX-Scar-Symbol: flush"));
    assert_eq!(repo.ids("a.py"), ["r-aaaaaa"]);
}

#[test]
fn a_moved_symbol_is_found_among_hundreds_that_are_watched() {
    let repo = Repo::new();
    let names: Vec<_> = (0..300).map(|n| format!("step_{n}")).collect();
    let declare =
        |names: &[String]| String::from_iter(names.iter().map(|name| format!("def {name}():\n    pass\n")));
    repo.commit("a.py", &declare(&names), "Add");
    active_scar(&repo, &format!("--files a.py --symbols {}", names.join(",")));
    repo.write("a.py", declare(&names[1..]));
    repo.write("b.py", declare(&names[..1]));
    repo.write("c.py", declare(&names[1..2]));
    repo.run("enforce --files b.py").code(2);
    repo.run("enforce --files c.py").code(0);
}
