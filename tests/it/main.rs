//! The one integration-test binary. Tests use real git and the real `git-scars`.

mod support;

mod authoring;
mod conformance;
mod drift;
mod footprints;
mod gates;
mod git_hooks;
mod guard_code;
mod guard_prose;
mod guest;
mod hand_over;
mod hosts;
mod imports;
mod index;
mod inject;
mod inputs;
mod integrations;
mod layout;
mod library;
mod mirror;
mod model;
mod odd_repositories;
mod precedents;
mod query;
mod recall;
mod reflex;
mod rewrites;
mod routes;
mod scar_life;
mod studies;
mod survival;
mod tending;
mod trailers;
mod trust;
mod validate;
