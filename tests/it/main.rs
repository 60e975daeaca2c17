//! The one integration-test binary. Tests use real git and the real `git-scars`.

mod support;

mod authoring;
mod conformance;
mod drift;
mod footprints;
mod git_hooks;
mod guard_code;
mod guard_prose;
mod hand_over;
mod hosts;
mod index;
mod inject;
mod integrations;
mod layout;
mod mirror;
mod odd_repositories;
mod query;
mod recall;
mod reflex;
mod routes;
mod scar_life;
mod studies;
mod survival;
mod tending;
mod trailers;
mod trust;
mod two_clones;
mod validate;
