//! The one integration-test binary. Tests use real git and the real `git-scars`.

mod support;

mod conformance;
mod guard_prose;
mod index;
mod inject;
mod layout;
mod odd_repositories;
mod query;
mod trailers;
mod trust;
mod validate;
