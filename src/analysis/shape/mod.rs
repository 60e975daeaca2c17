//! Recognising a piece of code under other names, in another layout or in another file.
//!
//! Code is read as [units](unit), which formatting does not change. A fix is a few [repairs](repair):
//! the units that it replaced, those that replaced them, and those around. A [corpus](corpus) finds
//! the places that [fit](fit) either side of a repair once names are changed consistently. The fewer
//! names such a place shares, the longer it has to be.
//!
//! Two questions are built on that: whether a change [undoes](super::undoing) a fix, and whether a fix has
//! a [twin](twins): other code that still looks as the fixed code did before.

pub mod corpus;
pub mod fit;
pub mod repair;
pub mod twins;
pub mod unit;
