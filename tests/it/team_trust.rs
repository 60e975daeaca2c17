//! The list of trusted people that a team keeps in its repository.

use crate::support::{Repo, record};

const LIST: &str = ".gitscars/trusted";

#[test]
fn only_the_list_on_the_remotes_default_branch_counts() {
    let origin = Repo::new();
    origin.by("lead").warn("a.py", "r-aaaaaa");
    origin.commit(LIST, "\u{feff}# Maintainers\r\n\r\nLead@Example.com\r\n", "Keep a list");
    let clone = origin.clone_to("clone", "");
    clone.run("init").says("git scars trust adopt origin").says("git scars trust add dev@example.com");
    assert_eq!(clone.state("r-aaaaaa"), "claim active");
    clone.git("remote set-head origin --delete");
    clone.run("trust adopt").code(0);
    assert_eq!(clone.state("r-aaaaaa"), "directive active");

    clone.write(LIST, "guest@example.com\n");
    clone.by("guest").warn("b.py", "r-bbbbbb");
    assert_eq!([clone.state("r-aaaaaa"), clone.state("r-bbbbbb")], ["directive active", "claim active"]);
    clone.run("trust remove lead@example.com").code(3).says("team's list");

    origin.commit(LIST, "guest@example.com\nnobody\n", "Hand over");
    clone.git("fetch -q");
    assert_eq!([clone.state("r-aaaaaa"), clone.state("r-bbbbbb")], ["claim active", "directive active"]);
    clone.run("doctor").says("trusted:2");
    clone.run("trust adopt --undo").code(0);
    assert_eq!(clone.state("r-bbbbbb"), "claim active");
}

#[test]
fn a_listed_signer_is_trusted_only_with_their_own_key() {
    let origin = Repo::new();
    let mut list = String::new();
    for name in ["lead", "other"] {
        origin.exec("ssh-keygen", &format!("-q -t ed25519 -N '' -f ../{name}"), "").code(0);
        list += &format!("{name}@example.com namespaces=\"git\" {}", origin.read(&format!("../{name}.pub")));
    }
    origin.commit(LIST, &list, "Keep a list");
    for (id, key) in [("r-signed", "lead"), ("r-foreign", "other")] {
        let signing =
            format!("-c gpg.format=ssh -c user.signingKey=../{key} commit -q -S --allow-empty -F -");
        origin.by("lead").exec("git", &signing, record(id, "Warn: w")).code(0);
    }
    origin.by("lead").warn("a.py", "r-unsigned");
    let clone = origin.clone_to("clone", "");
    clone.run("trust adopt").code(0).says("when signing with SHA256:");
    let states = ["r-signed", "r-foreign", "r-unsigned"].map(|id| clone.state(id));
    assert_eq!(states, ["directive active", "claim active", "claim active"]);
    clone.run("show r-unsigned").says("did not sign it");
}

#[test]
fn init_trusts_the_user_when_asked_to() {
    let repo = Repo::new();
    repo.warn("a.py", "r-aaaaaa");
    repo.run("init --trust-me").code(0);
    assert_eq!(repo.state("r-aaaaaa"), "directive active");
}
