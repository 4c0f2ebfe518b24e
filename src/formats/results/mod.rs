//! The results of running a session on an implementation, for other programs to read.

mod concrete;
mod json;
mod junit;

pub use concrete::{concrete_to_json, concrete_to_junit};
pub use json::to_json;
pub use junit::to_junit;

use crate::core::diagram::Kind;
use crate::core::execution::{Answer, Request, StepResult};
use crate::core::machine::Machine;

/// The expected and the actual answers of `steps`, without the reset where that shows nothing.
pub fn observed<'a>(machine: &Machine, steps: &'a [StepResult]) -> [Vec<&'a Answer>; 2] {
    let shows =
        |step: &&StepResult| step.request != Request::Reset || machine.kind() == Kind::Moore;
    let steps = steps.iter().filter(shows);
    let actual = steps.clone().filter_map(|step| step.actual.as_ref());
    [steps.map(|step| &step.expected).collect(), actual.collect()]
}
