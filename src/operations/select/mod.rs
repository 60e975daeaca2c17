//! Saying what a question is about, and ranking the records that bear on it.

pub mod answers;
pub mod elsewhere;
pub mod failure;
pub mod filter;
pub mod fit;
pub mod focus;
pub mod lines;
mod literal;
mod nearness;
pub mod precedent;
pub mod score;
pub mod selection;
pub mod suspects;
pub mod test_command;
pub mod tests;
pub mod words;
pub mod writers;
