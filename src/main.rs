use std::path::PathBuf;
use std::process::ExitCode;

use mealybug::cli::{self, Next};

fn main() -> ExitCode {
    match cli::main() {
        Next::Exit(code) => code,
        Next::OpenWindow(file) => open_window(file),
    }
}

fn open_window(_: Option<PathBuf>) -> ExitCode {
    cli::fail("this build has no window, since the `gui` feature is off; --help lists the commands")
}
