//! A machine's steps, looked up by their target.

use super::Machine;
use crate::core::ids::{InputId, StateId};

#[derive(Clone, Debug)]
pub struct Predecessors {
    starts: Vec<u32>,
    steps: Vec<(InputId, StateId)>,
}

impl Predecessors {
    pub fn new(machine: &Machine) -> Self {
        let mut starts = vec![0; machine.state_count() + 1];
        for target in machine.table.iter().filter_map(|step| step.target()) {
            starts[target.index() + 1] += 1;
        }
        for state in 0..machine.state_count() {
            starts[state + 1] += starts[state];
        }
        let mut steps = vec![(InputId(0), StateId(0)); starts[machine.state_count()] as usize];
        let mut free = starts.clone();
        for input in machine.inputs() {
            for source in machine.states() {
                if let Some(target) = machine.step(source, input).target() {
                    steps[free[target.index()] as usize] = (input, source);
                    free[target.index()] += 1;
                }
            }
        }
        Self { starts, steps }
    }

    /// The input and source of each step into `target`, sorted.
    #[inline]
    pub fn of(&self, target: StateId) -> &[(InputId, StateId)] {
        &self.steps[self.starts[target.index()] as usize..self.starts[target.index() + 1] as usize]
    }
}
