//! The library, called directly.

use std::ops::ControlFlow;

use git_scars::gate::Enforce;
use git_scars::protocol::{self, Authored, Key, NewRecord, Policy, Rule, Timeline, TimelineCommit};
use git_scars::retrieve::{Moment, Turn};
use git_scars::scars::{Draft, Ending, Promotion, Seed, Verify};
use git_scars::write::{Destination, Placed};
use git_scars::{
    CommitId, ErrorKind, Flag, Focus, Grade, Lifecycle, OpenOptions, Provenance, Query, RecordId,
};

use crate::support::{DEV, HOSTILE, Repo, record, scar};

/// The library runs in this process, so whatever the user's own settings could change is set locally.
fn scratch() -> Repo {
    let repo = Repo::new();
    for setting in
        ["user.name dev", "user.email dev@example.com", "commit.gpgSign false", "scars.agentWait 60000"]
    {
        repo.git(&format!("config {setting}"));
    }
    repo
}

fn options() -> OpenOptions {
    git_scars::Repo::options().trust(Policy::trusting([DEV]))
}

fn open(repo: &Repo) -> git_scars::Repo {
    options().open(&repo.dir).unwrap()
}

fn kind<T>(result: git_scars::Result<T>) -> Option<ErrorKind> {
    result.err().map(|error| error.kind())
}

#[test]
fn errors_have_a_kind() {
    assert_eq!(kind(options().open(&Repo::nowhere().dir)), Some(ErrorKind::NoRepository));
    let repo = scratch();
    let library = open(&repo);
    assert_eq!(kind(library.search().show("r-nothing")), Some(ErrorKind::Invalid));
    assert_eq!(kind(library.mirror().sync("origin")), Some(ErrorKind::Invalid));
    assert_eq!(kind(git_scars::text::read_file(&repo.dir.join("absent"))), Some(ErrorKind::Io));
}

#[test]
fn a_record_is_written_where_it_is_asked_for_and_a_bad_one_nowhere() {
    let repo = scratch();
    let library = open(&repo);
    let write = |record: NewRecord, destination| library.records().write(&record, destination);
    let bad = [
        NewRecord::default(),
        NewRecord::warn("w").with(Key::Blast, "huge"),
        NewRecord::warn("w").with(Key::File, "../x"),
    ];
    for record in bad {
        assert_eq!(kind(write(record, Destination::Amend)), Some(ErrorKind::Invalid));
    }
    // Without hooks, nothing would take it to the next commit.
    assert_eq!(kind(write(NewRecord::warn("w"), Destination::NextCommit)), Some(ErrorKind::Invalid));
    assert_eq!(library.query(&Query::default()).unwrap().total, 0);

    let first = write(NewRecord::warn("one\nProvenance: drafted"), Destination::Amend).unwrap();
    let second = write(NewRecord::warn("two"), Destination::Amend).unwrap();
    assert_eq!((first.placed, second.placed), (Placed::Message, Placed::Note));
    let shown = library.search().show(&first.id).unwrap().record;
    assert_eq!(
        (shown.id(), shown.grade, shown.provenance()),
        (first.id, Grade::Directive, Provenance::Authored)
    );
    assert_eq!(shown.commit_ids().next(), repo.git("rev-parse HEAD").parse().ok());
    assert!(!library.records().drop(&second.id).unwrap().remains);
}

#[test]
fn options_choose_the_repository_the_policy_the_clock_and_the_index() {
    let repo = scratch();
    repo.commit("a.py", "a\n", &record("r-aaaaaa", "Warn: w\nExpires: 2030-01-01"));
    let state = |options: OpenOptions, folder: &std::path::Path| {
        let record = options.index(false).open(folder).unwrap().search().show("r-aaaaaa").unwrap().record;
        (record.grade, record.lifecycle)
    };
    let in_year = |year: &str| {
        let time = format!("{year}-06-01T00:00:00Z").parse().unwrap();
        options().clock(move || time)
    };
    assert_eq!(state(in_year("2029"), &repo.dir), (Grade::Directive, Lifecycle::Active));
    assert_eq!(state(in_year("2030"), &repo.dir), (Grade::Claim, Lifecycle::Expired));
    assert_eq!(state(in_year("2029").trust(Policy::default()), &repo.dir).0, Grade::Claim);
    assert_eq!(state(in_year("2029").git_dir(repo.dir.join(".git")), repo.home.path()).0, Grade::Directive);
    assert!(!repo.dir.join(".git/scars/index").exists());
}

#[test]
fn one_repo_serves_several_threads_and_sees_new_commits() {
    let repo = scratch();
    let library = open(&repo);
    for total in 1..=2 {
        repo.warn("a.py", &format!("r-aaaaa{total}"));
        std::thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| assert_eq!(library.query(&Query::default()).unwrap().total, total));
            }
        });
    }
}

#[test]
fn cancelled_indexing_leaves_no_part_of_an_index() {
    let repo = scratch();
    let commit = |n| {
        let message = record(&format!("r-{n:06}"), "Warn: w");
        format!("commit refs/heads/long\ncommitter d <{DEV}> {n} +0000\ndata {}\n{message}\n", message.len())
    };
    repo.exec("git", "fast-import --quiet", (0..600).map(commit).collect::<String>()).code(0);
    repo.git("switch -q long");
    let impatient = options().progress(|_| ControlFlow::Break(())).open(&repo.dir).unwrap();
    assert_eq!(kind(impatient.query(&Query::default())), Some(ErrorKind::Cancelled));
    assert_eq!(kind(impatient.setup().index()), Some(ErrorKind::Cancelled));
    assert_eq!(open(&repo).query(&Query::default()).unwrap().total, 600);
}

#[test]
fn a_scar_takes_only_the_steps_that_it_may() {
    let repo = scratch();
    repo.commit("base.txt", "mended\n", "Fix the base");
    let library = open(&repo);
    let scars = library.scars();
    let mut draft = Draft::default();
    draft.verify = "git grep -q mended -- base.txt".into();
    let id = scars.draft(&Seed::Commit("HEAD"), &draft).unwrap().id;
    assert_eq!(kind(scars.promote(&id, &Promotion::by("dev"))), Some(ErrorKind::Invalid));
    assert_eq!(kind(scars.verify(&id, &Verify::default())), Some(ErrorKind::Invalid));
    assert_eq!(scars.unapproved_verifier(&id).unwrap().unwrap()[0], "git");

    let mut verify = Verify::default();
    verify.consent = true;
    let impatient = options().progress(|_| ControlFlow::Break(())).open(&repo.dir).unwrap();
    assert_eq!(kind(impatient.scars().verify(&id, &verify)), Some(ErrorKind::Cancelled));
    assert_eq!(library.search().show(&id).unwrap().record.file.unwrap().verifier_result, "");
    scars.verify(&id, &Verify::default()).unwrap();

    let is_closed = || library.gates().enforce(&Enforce::on(Focus::on(["base.txt"]))).unwrap().closed;
    assert!(!is_closed());
    scars.promote(&id, &Promotion::by("dev")).unwrap();
    assert!(is_closed());
    assert_eq!(kind(scars.end(&id, Ending::Supersede { by: &id }, "")), Some(ErrorKind::Invalid));
    assert_eq!(scars.end(&id, Ending::Retire, "").unwrap().to, Lifecycle::Retired);
    assert!(!is_closed());
}

#[test]
fn a_blocked_record_has_text_only_for_whoever_asks_to_reveal_it() {
    let repo = scratch();
    repo.commit("a.py", "a\n", &record("r-aaaaaa", &format!("Warn: {HOSTILE}")));
    let library = open(&repo);
    assert!(!format!("{:?}", library.search().list().unwrap()).contains("PINEAPPLE"));
    assert!(!format!("{:?}", library.search().show("r-aaaaaa").unwrap()).contains("PINEAPPLE"));
    assert_eq!(library.search().reveal("r-aaaaaa").unwrap().record.get(Key::Warn), Some(HOSTILE));
}

#[test]
fn a_conversation_is_told_once_until_it_forgets() {
    let repo = scratch();
    repo.warn("a.py", "r-aaaaaa");
    let library = open(&repo);
    let mut turn = Turn::at(Moment::Read("a.py".into()));
    turn.conversation = Some("one".into());
    let is_told = || library.agent().brief(&turn).unwrap().text.contains("r-aaaaaa");
    assert_eq!([is_told(), is_told()], [true, false]);
    library.agent().forget("one");
    assert!(is_told());
}

#[test]
fn a_message_is_composed_validated_and_graded_without_a_repository() {
    let record = NewRecord::warn("w").ruling_out("Redis", "no one runs it").unwrap();
    let message = protocol::compose("Fix\n\nSigned-off-by: dev\n# comment\n", &record).unwrap();
    assert_eq!(message, "Fix\n\nSigned-off-by: dev\nRuled-out: Redis | no one runs it\nWarn: w\n# comment\n");
    assert_eq!(kind(protocol::compose("\n", &record)), Some(ErrorKind::Invalid));
    assert_eq!(kind(NewRecord::default().ruling_out("a | b", "c")), Some(ErrorKind::Invalid));
    assert_eq!(protocol::validate("Fix\n\nBlast: huge\n").unwrap()[0].rule, Rule::Enum);
    let parsed = &protocol::parse(&message).records[0];
    assert_eq!((parsed.commits.len(), parsed.date, &parsed.writer), (0, None, &None));
    let author = format!("{HOSTILE} <{DEV}>");
    assert_eq!(protocol::grade(&message, &author, &[DEV], Default::default())[0].grade, Grade::Blocked);
}

#[test]
fn a_timeline_folds_commits_and_files() {
    let [first, second]: [CommitId; 2] = ["1", "2"].map(|digit| digit.repeat(40).parse().unwrap());
    let mut timeline = Timeline::default();
    let commit = |id, text: String| TimelineCommit::new(id, Default::default(), Authored::new(text, DEV));
    timeline.add_commit(commit(first, record("r-aaaaaa", "Warn: w")));
    timeline.add_commit(commit(second, format!("Revert\n\nThis reverts commit {}.\n", first.short())));
    timeline.add_scar_file(Authored::new(scar("leak", "Close it", "a.py", ""), DEV)).unwrap();
    assert_eq!(kind(timeline.add_scar_file(Authored::new("no front matter", DEV))), Some(ErrorKind::Invalid));
    assert_eq!(timeline.add_scar_lines("\n{torn\n"), [2]);
    let records = timeline.fold(&Policy::trusting([DEV]), Default::default());
    assert_eq!(records[0].flags, [Flag::Reverted]);
    assert_eq!((records[1].id(), records[1].grade), (RecordId::new("leak"), Grade::Directive));
}

#[test]
fn a_long_id_that_release_1_kept_still_finds_its_record() {
    let repo = scratch();
    repo.warn("a.py", "r-discard-stale-sessions");
    assert_eq!(open(&repo).search().show("r-discard-stale-sessions").unwrap().record.paths, ["a.py"]);
}
