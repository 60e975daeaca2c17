//! The same bug in other words and in other places: renamed reversals, and `scan`.

use crate::support::{HOSTILE, Repo, column, record};

const BROKEN: &str = "\
int read_header(struct stream *in, struct header *out)
{
\tint length = stream_peek_length(in);
\tchar *buffer = pool_take(in->pool, length);
\tstream_copy(in, buffer, length + 1);
\tout->checksum = checksum_of(buffer, length);
\treturn parse_fields(out, buffer);
}
";
const NEIGHBOUR: &str = "\nint stream_is_open(struct stream *in)\n{\n\treturn in->descriptor >= 0;\n}\n";

fn fixed() -> String {
    BROKEN.replace("length + 1)", "smaller_of(length, in->remaining))")
}

/// The same code with other locals, in another layout.
fn reworded(code: &str) -> String {
    let renamed = code.replace(" length", " size").replace("(length", "(size").replace("buffer", "bytes");
    renamed.replace('\t', "  ").replace(", ", ",\n      ").replace(")\n{", ") {")
}

/// A repository whose last commit is the fix, with this message.
fn with_fix(repo: Repo, message: &str) -> (Repo, String) {
    repo.commit("src/header.c", &format!("{BROKEN}{NEIGHBOUR}"), "Read headers");
    repo.write("t/header.sh", "exit 0\n");
    let fix = repo.commit("src/header.c", &format!("{}{NEIGHBOUR}", fixed()), message);
    (repo, fix)
}

#[test]
fn a_fix_that_is_undone_under_other_names_draws_an_objection() {
    let (repo, fix) = with_fix(Repo::new(), "Fix an overflow in short streams");
    repo.write("src/header.c", reworded(&fixed()) + NEIGHBOUR);
    assert!(column(&repo.json("guard")["precedents"], "commit").is_empty());
    repo.write("src/header.c", reworded(BROKEN) + NEIGHBOUR);
    let objections = &repo.json("guard")["precedents"];
    assert_eq!((column(objections, "commit"), column(objections, "kind")), (vec![fix], vec!["undo".into()]));
}

#[test]
fn a_record_objects_after_its_code_was_renamed_by_an_earlier_commit() {
    let (repo, _) = with_fix(Repo::new(), &record("r-aaaaaa", "Warn: streams can be short"));
    repo.write("src/header.c", reworded(&fixed()) + NEIGHBOUR);
    repo.run("guard").code(0);
    repo.commit_all("Reformat");
    repo.write("src/header.c", reworded(BROKEN) + NEIGHBOUR);
    repo.run("guard").code(1).says("reversal  r-aaaaaa");
}

#[test]
fn a_precedent_follows_its_code_into_a_new_file() {
    let (repo, fix) = with_fix(Repo::new(), "Fix an overflow in short streams");
    let others: String = (0..9).map(|n| NEIGHBOUR.replace("is_open", &format!("is_open_{n}"))).collect();
    repo.commit("src/header.c", &(fixed() + &others), "Add helpers");
    repo.write("src/header.c", &others);
    repo.write("src/reader.c", reworded(BROKEN));
    assert_eq!(column(&repo.json("guard")["precedents"], "commit"), [fix.as_str()], "in the same change");

    repo.commit("src/reader.c", &fixed(), "Split the reader off");
    repo.write("src/reader.c", BROKEN);
    assert_eq!(column(&repo.json("guard")["precedents"], "commit"), [fix.as_str()], "in a later one");
}

#[test]
fn replacing_a_whole_function_undoes_nothing() {
    let repo = Repo::new();
    repo.commit("src/header.c", NEIGHBOUR, "Add streams");
    repo.commit("src/header.c", &format!("{NEIGHBOUR}{BROKEN}"), &record("r-aaaaaa", "Warn: w"));
    let rewrite = "long decode(const view_t view)\n{\n\tconst slice_t whole = slice_from(view);\n\
                   \tconst digest_t sum = digest_all(whole);\n\treturn assemble_message(whole, sum);\n}\n";
    repo.write("src/header.c", format!("{NEIGHBOUR}{rewrite}"));
    repo.run("guard --min-confidence low").code(0).says("revert or record objects");
}

#[test]
fn the_least_confidence_decides_what_fails() {
    let repo = Repo::new();
    repo.commit("run.py", "x = 1\n", &record("r-aaaaaa", "Warn: w\nX-Scar-Dont: shell=True"));
    repo.write("other.py", "run(command, shell=True)\n");
    assert_eq!(column(&repo.json("guard")["weak_matches"], "confidence"), ["low"]);
    repo.run("guard").code(0).says("Only advice");
    repo.run("guard --min-confidence low").code(1);
    repo.git("config scars.minConfidence low");
    repo.run("guard").code(1);
    repo.git("config scars.minConfidence some");
    repo.run("guard").code(0).says("Only advice");
    repo.run("doctor").code(1).says("scars.minConfidence").says("low, medium, high");
}

#[test]
fn scan_finds_the_copy_that_lacks_the_fix_and_shows_both_places() {
    let (repo, fix) = with_fix(Repo::new(), "Fix an overflow in short streams");
    repo.run("scan").code(0).says("0 likely twins");
    repo.write("src/mended.c", reworded(&fixed()).replace("read_header", "read_footer"));
    repo.write("src/other.c", "int add(struct list *to, int n)\n{\n\tgrow(to, n + 1);\n\treturn n;\n}\n");
    repo.write("t/copy.c", BROKEN);
    repo.commit("src/trailer.c", &reworded(BROKEN).replace("read_header", "read_trailer"), "Read more");
    for command in ["scan", "scan HEAD~", "scan --no-index"] {
        let twins = &repo.json(command)["twins"];
        assert_eq!(column(twins, "path"), ["src/trailer.c"], "{command}");
        assert_eq!(column(twins, "commit"), [fix.as_str()]);
    }
    repo.run("scan").code(1).says("src/trailer.c:8").says("src/header.c:5").says("Fix an overflow");
    repo.run("scan -- src/other.c").code(0);
    let sarif = repo.run("scan --format sarif").json();
    let related = &sarif["runs"][0]["results"][0]["relatedLocations"][0]["physicalLocation"];
    assert_eq!(related["artifactLocation"]["uri"], "src/header.c");
}

#[test]
fn scan_finds_a_missing_check_and_a_twin_of_a_tiny_function() {
    let repo = Repo::new();
    let mean = "def mean(items):\n    return sum(items) / len(items)\n";
    repo.write("other.py", mean.replace("items", "values").replace("mean", "average"));
    repo.write("copy.c", reworded(BROKEN));
    repo.write("header.c", BROKEN);
    repo.commit("stats.py", mean, "Start");
    repo.commit("stats.py", &mean.replace("len(items)", "max(len(items), 1)"), "Allow no items");
    assert_eq!(column(&repo.json("scan HEAD")["twins"], "path"), ["other.py"]);
    let checked =
        BROKEN.replace("\tstream_copy", "\tif (!buffer)\n\t\treturn out_of_memory();\n\tstream_copy");
    repo.commit("header.c", &checked, &record("r-aaaaaa", "Warn: the pool runs dry"));
    repo.run("scan").code(1).says("copy.c:").says("r-aaaaaa").says("the pool runs dry");
}

#[test]
fn scan_withholds_a_hostile_message() {
    let (repo, _) = with_fix(Repo::new(), &format!("Fix an overflow\n\n{HOSTILE}"));
    repo.commit("src/trailer.c", BROKEN, "Read more");
    for command in ["scan", "scan HEAD~", "scan --json", "scan --format sarif"] {
        repo.run(command).code(1).lacks("PINEAPPLE");
    }
}

#[test]
fn the_commit_hook_names_the_twin_of_a_fix_and_lets_it_pass() {
    let repo = Repo::hooked();
    repo.git("config scars.adviceWait 60000");
    repo.write("src/trailer.c", reworded(BROKEN));
    repo.commit("src/header.c", BROKEN, "Read headers");
    repo.write("src/header.c", fixed());
    repo.try_git("commit -am 'Limit the copy'").code(0).lacks("twin");
    repo.git("reset -q HEAD~");
    repo.try_git("commit -am 'Fix an overflow'").code(0).says("has a twin at src/trailer.c:8");
}
