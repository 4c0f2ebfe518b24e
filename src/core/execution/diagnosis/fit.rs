//! Whether a mutant gives the answers that were seen.

use rustc_hash::FxHashMap;

use crate::core::conformance::Implementation;
use crate::core::execution::evidence::Evidence;
use crate::core::execution::script::{Answer, reset_output};
use crate::core::ids::{InputId, NodeId, OutputId, StateId};
use crate::core::machine::{Machine, Step};
use crate::core::mutation::Mutant;
use crate::core::test_tree::TestTree;

/// How many of the shortest failures a mutant meets before the whole tree.
const FIRST_FAILURES: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    Exact,
    /// The fault leads to where the model leaves an input unspecified, so any answer fits.
    Loose,
}

/// An answer that `machine` does not know gets an id that no step of it gives.
pub fn output_ids(machine: &Machine, answers: &[Answer]) -> Vec<OutputId> {
    let known =
        OutputId::range(machine.output_id_count()).filter(|&id| id != OutputId::UNSPECIFIED);
    let ids: FxHashMap<_, _> = known.map(|id| (Answer::of(machine, id), id)).collect();
    answers.iter().map(|answer| ids.get(answer).copied().unwrap_or(OutputId(u32::MAX))).collect()
}

/// The mutant's step as it would be seen: one that lacks a transition refuses the input.
#[inline]
pub fn predict(machine: &Machine, mutant: Mutant, state: StateId, column: InputId) -> Step {
    let step = mutant.over(machine).step(state, column);
    if step.is_specified() { step } else { Step::last(OutputId::REFUSED) }
}

/// Follows one mutant through observed steps.
struct Follower<'a> {
    machine: &'a Machine,
    mutant: Mutant,
    fit: Fit,
}

impl<'a> Follower<'a> {
    fn start(machine: &'a Machine, mutant: Mutant, seen: OutputId) -> Option<(Self, StateId)> {
        let mutated = mutant.over(machine);
        let follower = Self { machine, mutant, fit: Fit::Exact };
        (reset_output(machine, &mutated) == seen).then(|| (follower, mutated.initial()))
    }

    /// `None` if the mutant answers otherwise; else its next state, if anything more can be said.
    #[inline]
    fn step(
        &mut self,
        state: Option<StateId>,
        column: InputId,
        seen: OutputId,
    ) -> Option<Option<StateId>> {
        let Some(state) = state else { return Some(None) };
        let step = predict(self.machine, self.mutant, state, column);
        if step.output == seen {
            return Some(step.target());
        }
        self.fit = Fit::Loose;
        let is_open = step.target().is_none() && !self.machine.step(state, column).is_specified();
        is_open.then_some(None)
    }
}

/// `outputs` are those of the reset and of `columns`.
pub fn of_run(
    machine: &Machine,
    mutant: Mutant,
    columns: &[InputId],
    outputs: &[OutputId],
) -> Option<Fit> {
    let (mut follower, start) = Follower::start(machine, mutant, outputs[0])?;
    let mut steps = columns.iter().zip(&outputs[1..]);
    steps.try_fold(Some(start), |state, (&column, &seen)| follower.step(state, column, seen))?;
    Some(follower.fit)
}

/// Evidence in the ids of a machine.
pub struct Observed<'a> {
    pub machine: &'a Machine,
    tree: &'a TestTree,
    outputs: Vec<OutputId>,
    /// The columns and outputs of the shortest failures, which few mutants explain.
    pub failures: Vec<(Vec<InputId>, Vec<OutputId>)>,
}

impl<'a> Observed<'a> {
    pub fn new(machine: &'a Machine, evidence: &'a Evidence) -> Self {
        let failure = |&(_, node): &(usize, NodeId)| {
            let columns = evidence.tree.sequence(node);
            let outputs = output_ids(machine, &evidence.recall(&columns));
            (columns, outputs)
        };
        let failures = evidence.wrong.iter().take(FIRST_FAILURES).map(failure).collect();
        let outputs = output_ids(machine, &evidence.answers);
        Self { machine, tree: &evidence.tree, outputs, failures }
    }

    pub fn fit(&self, mutant: Mutant) -> Option<Fit> {
        for (columns, outputs) in &self.failures {
            of_run(self.machine, mutant, columns, outputs)?;
        }
        let (mut follower, start) = Follower::start(self.machine, mutant, self.outputs[0])?;
        let mut states = vec![Some(start)];
        for ((parent, column), &seen) in self.tree.steps().zip(&self.outputs[1..]) {
            states.push(follower.step(states[parent.index()], column, seen)?);
        }
        Some(follower.fit)
    }
}
