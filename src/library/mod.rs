//! The public face of the library: a few small types over `core` and `formats`.

mod model;
mod suite;

use std::fmt::Display;

pub use model::Model;
pub use suite::{Suite, Test, Verdict};

/// Why something could not be done. Its text names the cause, and the file and line if it has any.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

impl Error {
    fn of(cause: impl Display) -> Self {
        Self(cause.to_string())
    }
}
