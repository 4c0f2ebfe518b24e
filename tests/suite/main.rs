//! Every integration test, in one binary to keep builds lean.

mod architecture;
mod combining;
mod command_line;
mod event_graphs;
mod executing;
mod formats;
mod generating;
mod judging;
mod library;
mod pictures;
#[cfg(feature = "gui")]
mod window;

use std::path::PathBuf;

/// A file of the corpus of real models, which is not part of the project. Tests that call this are
/// `#[ignore]`d.
pub fn corpus(path: &str) -> PathBuf {
    let folder = std::env::var_os("MEALYBUG_CORPUS").expect("MEALYBUG_CORPUS names the corpus");
    PathBuf::from(folder).join(path)
}
