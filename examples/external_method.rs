//! An external method: a shortest way to each transition, and then the transition.
//!
//! Build it into your Methods folder, and it appears among the methods:
//!
//! ```text
//! rustc --edition 2024 examples/external_method.rs --out-dir METHODS_FOLDER
//! ```

use std::collections::{HashSet, VecDeque};
use std::error::Error;
use std::fs;

/// The source, input and target of a line such as `s0 -- a / 1 -> s1`.
fn transition(line: &str) -> Option<(&str, &str, &str)> {
    let (source, rest) = line.split_once(" -- ")?;
    let (input, rest) = rest.split_once(" / ")?;
    Some((source, input, rest.split_once(" -> ")?.1))
}

fn main() -> Result<(), Box<dyn Error>> {
    let model = fs::read_to_string(std::env::args().nth(1).ok_or("name the model's file")?)?;
    let transitions: Vec<_> = model.lines().filter_map(transition).collect();
    let initial = transitions.first().ok_or("the model has no transitions")?.0;

    // The first line names the separator; DEFAULT is the comma.
    let mut tests = String::from("DEFAULT\n");
    let mut seen = HashSet::from([initial]);
    let mut open = VecDeque::from([(initial, Vec::new())]);
    while let Some((state, way)) = open.pop_front() {
        for &(_, input, target) in transitions.iter().filter(|transition| transition.0 == state) {
            let test = [&way[..], &[input]].concat();
            tests += &(test.join(",") + "\n");
            if seen.insert(target) {
                open.push_back((target, test));
            }
        }
    }
    Ok(fs::write("fsmOUT.txt", tests)?)
}
