//! The naive reference for completeness: tries every small implementation.

use super::conformance::{Implementation, observable, shortest_failure};
use super::diagram::{Kind, Undefined};
use super::document::Test;
use super::ids::{InputId, OutputId, StateId};
use super::machine::{Machine, Step};
use super::test_tree::TestTree;

/// Whether no faulty implementation of the model's kind, with at most `most` states, passes `tests`.
pub fn is_complete(model: &Machine, tests: &[Test], most: usize) -> bool {
    let tree = TestTree::of_tests(model, tests);
    let mut steps = Vec::new();
    let mut open = vec![(TestTree::ROOT, model.initial(), 0)];
    while let Some((node, state, index)) = open.pop() {
        for input in observable(model) {
            let Some(child) = tree.child(node, input) else { continue };
            let step = model.step(state, input);
            steps.push((index, input, step));
            open.extend(step.target().map(|target| (child, target, steps.len())));
        }
    }
    let is_moore = model.kind() == Kind::Moore;
    let at_reset = match model.probe() {
        Some(_) if is_moore && tests.is_empty() => return false,
        Some(probe) if is_moore => model.step(model.initial(), probe).output,
        _ => OutputId::EMPTY,
    };
    let reached = vec![StateId(0); steps.len() + 1];
    let table = vec![None; most * model.column_count()];
    !Enumeration { model, is_moore, most, steps, reached, table, outputs: vec![at_reset] }
        .finds_faulty(0)
}

/// Builds each implementation that passes a suite, a cell at a time as the suite needs it.
struct Enumeration<'a> {
    model: &'a Machine,
    is_moore: bool,
    most: usize,
    /// Each step of the suite: the index of its start in `reached`, its input and what it should do.
    steps: Vec<(usize, InputId, Step)>,
    reached: Vec<StateId>,
    table: Vec<Option<Step>>,
    /// For each state so far, its output if it is a Moore machine's.
    outputs: Vec<OutputId>,
}

impl Implementation for Enumeration<'_> {
    fn initial(&self) -> StateId {
        StateId(0)
    }

    /// A cell that no test uses answers wrongly, unless the implementation has only one answer.
    fn step(&self, state: StateId, input: InputId) -> Step {
        if self.is_moore && Some(input) == self.model.probe() {
            return Step::last(self.outputs[state.index()]);
        }
        self.table[self.model.cell(state, input)].unwrap_or_else(|| {
            let is_mute = self.is_moore
                && self.model.undefined() == Undefined::Ignored
                && self.outputs == vec![OutputId::EMPTY; self.most];
            if is_mute { Step::to(state, OutputId::EMPTY) } else { Step::last(OutputId(u32::MAX)) }
        })
    }
}

impl Enumeration<'_> {
    fn finds_faulty(&mut self, index: usize) -> bool {
        let Some(&(start, input, expected)) = self.steps.get(index) else {
            return shortest_failure(self.model, self).is_some();
        };
        let (from, used) = (self.reached[start], self.outputs.len());
        let cell = self.model.cell(from, input);
        let before = self.table[cell];
        let choices = match (before, expected.target()) {
            (Some(step), _) => vec![step],
            (None, None) => vec![expected],
            (None, Some(_)) => {
                let own = |to: StateId| self.outputs.get(to.index()).filter(|_| self.is_moore);
                let to = |to| Step::to(to, *own(to).unwrap_or(&expected.output));
                let absent = self.is_moore.then(|| Step::undefined(self.model.undefined(), from));
                StateId::range(self.most.min(used + 1)).map(to).chain(absent).collect()
            }
        };
        let found = choices.into_iter().filter(|step| step.output == expected.output).any(|step| {
            self.table[cell] = Some(step);
            self.reached[index + 1] = step.target().unwrap_or(from);
            self.outputs.resize(used.max(self.reached[index + 1].index() + 1), step.output);
            let found = self.finds_faulty(index + 1);
            self.outputs.truncate(used);
            found
        });
        self.table[cell] = before;
        found
    }
}

mod tests {
    use super::*;
    use crate::core::samples::{FOUR_SUITES, four, suite};

    #[test]
    fn the_enumeration_knows_the_published_verdicts() {
        let machine = Machine::compile(&four()).unwrap();
        for known in FOUR_SUITES {
            let verdict = is_complete(&machine, &suite(known.tests), 4);
            assert_eq!(verdict, known.complete, "{}", known.tests);
        }
        assert!(!is_complete(&machine, &suite(FOUR_SUITES[0].tests), 5));
    }
}
