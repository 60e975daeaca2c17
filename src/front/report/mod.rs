//! Reports for people who do not run a command: one for a pull request, and one web page.

pub mod forge;
pub mod html;
pub mod pull_request;
