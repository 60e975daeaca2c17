//! A note goes only where its writer sent it.

use crate::support::{Repo, Team};

/// A member whose colleague has noted something on the team's server, and a public copy of that server's commits.
fn with_fork() -> (Team, Repo, Repo) {
    let team = Team::new();
    let (dev, colleague) = (team.member("dev"), team.member("colleague"));
    let public = team.remote.clone_to("public.git", "--bare");
    colleague.run("record --commit HEAD --id r-theirs --warn 'Initech pays late'").code(0);
    colleague.run("notes push").code(0);
    dev.sh("git fetch -q; git remote add public ../public.git; git fetch -q public").code(0);
    (team, dev, public)
}

#[test]
fn another_address_gets_only_own_notes_on_what_the_push_delivers() {
    let (_, dev, public) = with_fork();
    dev.run("init").code(0).says("public gets only your own notes");
    dev.run("record --commit HEAD --id r-earlier --warn 'on what it had'").code(0);
    dev.warn("a.py", "r-pushed");
    dev.try_git("push -q public main:typo").code(0).says("2 records stay here").says("1 record to");
    public.try_git("log typo --notes=scars --format=%N").says("r-pushed");
    public.everything().lacks("Initech").lacks("r-earlier");

    dev.commit_all("More");
    assert_eq!(dev.try_git("push -q public main:typo").err, "", "it is said once");
    dev.agent().run("notes push public").code(3).says("a coding agent cannot");
    dev.run("notes push public").code(0);
    public.everything().says("Initech").says("r-earlier");
    dev.run("record --commit HEAD --id r-latest --warn later").code(0);
    dev.try_git("push -q public main:typo").says("1 record stay");
    public.everything().lacks("r-latest");
}

#[test]
fn a_colleagues_words_do_not_become_own_by_a_rewrite_an_edit_or_an_approval() {
    let steps = [
        "git commit -q --amend -m Reworded",
        "GIT_EDITOR='sed -i.bak s/^Limit.*/Limit:\\ two/' git scars edit r-onwork",
        "GIT_EDITOR='sed -i.bak -e s/^Limit.*/Limit:\\ two/ -e s/too/also/' git scars edit r-onwork",
        "git scars review r-onwork --approve",
    ];
    for step in steps {
        let (team, dev, public) = with_fork();
        let colleague = team.remote.cd("../colleague").by("colleague");
        colleague.commit("a.py", "a = 1\n", "Add");
        colleague.run("record --commit HEAD --id r-onwork --warn 'Initrode too' --limit one").code(0);
        colleague.git("push -q");
        dev.sh(&format!("git pull -q; {step}; git push -q public main")).code(0);
        public.everything().lacks("Initrode");
    }
}

#[test]
fn a_name_that_leads_elsewhere_takes_nothing_of_the_old_address_along() {
    for push in [
        "git switch -q --orphan open; git commit -q --allow-empty -m First; git scars record --commit HEAD --warn open",
        "git scars init",
    ] {
        let (_, dev, _) = with_fork();
        dev.sh("git init -q --bare ../new.git; git remote set-url origin ../new.git").code(0);
        dev.sh(&format!("{push}; git push -q origin HEAD:refs/heads/main")).code(0);
        dev.cd("../new.git").everything().lacks("Initech");
        dev.sh("git switch -q main; git fetch -q --prune").code(0);
        dev.run("query").says("Initech");
    }
}

#[test]
fn notes_push_goes_by_what_the_server_has_and_not_by_the_tracking_branches() {
    let (_, dev, _) = with_fork();
    dev.sh("git init -q --bare ../new.git; git remote set-url origin ../new.git; git scars notes push")
        .code(0);
    dev.cd("../new.git").everything().lacks("Initech");
}

#[test]
fn the_enrolled_address_is_known_under_any_name_and_when_it_has_moved_on() {
    let (team, dev, _) = with_fork();
    dev.sh(
        "git remote rename origin company; git remote set-url company ../remote; git config scars.timeout 60",
    )
    .code(0);
    team.forge().sh("git commit -q --allow-empty -m Ahead; git push -q").code(0);
    dev.run("record --commit HEAD --id r-earlier --warn 'on what it had'").code(0);
    dev.sh("git switch -q --orphan pages; git commit -q --allow-empty -m Pages; git push -q company pages")
        .code(0);
    team.remote.everything().says("r-earlier");
}

#[test]
fn withdrawn_wording_is_in_no_ref() {
    let withdrawals = [
        "git scars record --commit HEAD --id r-hasty1 --warn 'Initech pays late'; git scars record --drop r-hasty1",
        "git scars record --commit HEAD --id r-hasty1 --warn 'Initech pays late'; git scars edit r-hasty1",
        "git scars record --warn 'Initech pays late'; git commit -q --allow-empty -m Add; git commit -q --amend --allow-empty",
        "git scars record --warn 'Initech pays late'; git commit -q --allow-empty -m Add; git commit -q --amend --allow-empty --no-edit --date 2020-01-01
         GIT_EDITOR='sed -i.bak 2,5d' git commit -q --amend --allow-empty",
    ];
    for withdrawal in withdrawals {
        let team = Team::new();
        let repo = team.member("dev").editing("s/Initech/a customer/");
        repo.run("record --commit HEAD --id r-before --warn kept").code(0);
        repo.sh(withdrawal).code(0);
        repo.try_git("log --all -p").lacks("Initech");
        repo.git("push -q --mirror");
        team.remote.everything().lacks("Initech");
        assert_eq!(team.member("new").state("r-before"), "directive active");
    }
}

#[test]
fn a_push_of_the_notes_refs_themselves_is_held_to_the_same_rule() {
    let (team, dev, public) = with_fork();
    for refs in ["--mirror", "refs/scars/origin/scars:refs/notes/scars"] {
        dev.try_git(&format!("push public {refs}"))
            .code(1)
            .says("r-theirs must not go")
            .says("scars.enrolled");
    }
    public.everything().lacks("Initech");
    dev.sh("git config --add scars.enrolled ../public.git; git push -q --mirror public").code(0);
    public.everything().says("Initech");

    dev.run("notes fetch").code(0);
    dev.warn("a.py", "r-thrown");
    dev.git("reset -q --hard HEAD~");
    dev.try_git("push origin refs/notes/scars").code(1).says("r-thrown").says("record --drop");
    dev.sh("git scars record --drop r-thrown; git push -q origin refs/notes/scars").code(0);
    team.remote.everything().lacks("r-thrown");
}

#[test]
fn a_mirror_takes_no_note_from_the_server() {
    let (team, dev, _) = with_fork();
    dev.sh("git commit -q --allow-empty -m More; git scars record --commit HEAD --warn mine; git push -q")
        .code(0);
    let colleague = team.remote.cd("../colleague").by("colleague");
    colleague.sh("git scars record --commit HEAD --id r-latest --warn later; git scars notes push").code(0);
    dev.try_git("push --mirror origin").code(1).says("would lose notes");
    dev.sh("git scars notes fetch; git push -q --mirror origin").code(0);
    assert_eq!(team.member("new").state("r-latest"), "claim active");
}

#[test]
fn a_mirror_gives_no_second_address_the_wording_that_was_withdrawn_after_the_first_got_it() {
    let (_, dev, public) = with_fork();
    dev.sh("git scars record --commit HEAD --id r-hasty1 --warn 'Initrode pays late'; git push -q").code(0);
    dev.editing("s/Initrode/A customer/").run("edit r-hasty1").code(0);
    dev.sh("git config --add scars.enrolled ../public.git; git push --mirror public")
        .code(1)
        .says("r-hasty1");
    public.everything().lacks("Initrode");
}
