//! Whether any test at all can kill a mutant, decided exactly.

use super::mutant::{Change, Mutant};
use crate::core::conformance::{Implementation, PairSearch, differs_at_reset};
use crate::core::ids::{InputId, StateId};
use crate::core::machine::Machine;

pub(super) struct Equivalence<'a> {
    machine: &'a Machine,
    /// The last step of a shortest way to each state; `None` if it is initial or unreachable.
    entries: Vec<Option<(StateId, InputId)>>,
}

impl<'a> Equivalence<'a> {
    pub fn new(machine: &'a Machine) -> Self {
        let mut entries = vec![None; machine.state_count()];
        for state in machine.reachable() {
            for input in machine.inputs() {
                let target = machine.step(state, input).target();
                if let Some(target) = target.filter(|&target| target != machine.initial()) {
                    entries[target.index()].get_or_insert((state, input));
                }
            }
        }
        Self { machine, entries }
    }

    pub fn holds(&self, mutant: Mutant, search: &mut PairSearch) -> bool {
        let (machine, mutated) = (self.machine, mutant.over(self.machine));
        let state = mutant.state;
        let entry = self.entries[state.index()];
        let start = [(machine.initial(), mutated.initial())];
        let same = |(expected, actual)| expected == actual;
        match mutant.change {
            Change::MakeInitial => {
                !differs_at_reset(machine, &mutated)
                    && search.run(machine, &mutated, start, same).is_none()
            }
            _ if entry.is_none() && state != machine.initial() => true,
            Change::StateOutput(_) => false,
            Change::RemoveState => {
                let hidden = |(from, input)| {
                    machine.step(from, input).output == mutated.step(from, input).output
                };
                entry.is_some_and(hidden)
                    && search.run(machine, &mutated, start, |_| false).is_none()
            }
            // The shortest way to the state takes no changed step. So if the changed steps agree
            // on the assumption that each state agrees with itself, by induction all do.
            _ => {
                let steps = || {
                    let both = |input| (machine.step(state, input), mutated.step(state, input));
                    mutant.columns(machine).map(both).filter(|(old, _)| old.is_specified())
                };
                let targets = steps().filter_map(|(old, new)| old.target().zip(new.target()));
                steps().all(|(old, new)| old.output == new.output)
                    && search.run(machine, &mutated, targets, same).is_none()
            }
        }
    }
}
