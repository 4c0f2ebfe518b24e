//! The time and peak memory of a whole `mealybug` process.
//!
//! On Linux a child's peak counts that of the process that started it. So the benchmark, which may
//! have grown large, leaves the starting to a fresh copy of itself.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use wait4::Wait4;

pub const MEALYBUG: &str = env!("CARGO_BIN_EXE_mealybug");
pub const TIME_OUT: Duration = Duration::from_secs(30);
const FLAG: &str = "--stopwatch";

#[derive(Serialize, Deserialize)]
pub struct Usage {
    pub wall: Duration,
    pub cpu: Duration,
    pub peak_bytes: u64,
    pub exit_code: Option<i32>,
}

/// Runs `mealybug` with `arguments` in `folder`; `None` if it took longer than [`TIME_OUT`].
pub fn measure<'a>(folder: &Path, arguments: impl Iterator<Item = &'a str>) -> Option<Usage> {
    let mut copy = Command::new(std::env::current_exe().unwrap());
    let output = copy.arg(FLAG).args(arguments).current_dir(folder).output().unwrap();
    serde_json::from_slice(&output.stdout).unwrap()
}

/// Does the part of the fresh copy, if this process is one.
pub fn serve() -> bool {
    let mut arguments = std::env::args().skip(1);
    let is_copy = arguments.next().is_some_and(|first| first == FLAG);
    if is_copy {
        println!("{}", serde_json::to_string(&run(arguments)).unwrap());
    }
    is_copy
}

fn run(arguments: impl Iterator<Item = String>) -> Option<Usage> {
    let (mut command, start) = (Command::new(MEALYBUG), Instant::now());
    command.args(arguments).stdout(Stdio::null()).stderr(Stdio::null());
    let mut child = command.spawn().unwrap();
    while start.elapsed() < TIME_OUT {
        if let Some(wait4::ResUse { status, rusage }) = child.try_wait4().unwrap() {
            let (wall, cpu) = (start.elapsed(), rusage.utime + rusage.stime);
            return Some(Usage { wall, cpu, peak_bytes: rusage.maxrss, exit_code: status.code() });
        }
        std::thread::sleep(start.elapsed() / 100);
    }
    child.kill().and_then(|()| child.wait()).unwrap();
    None
}
