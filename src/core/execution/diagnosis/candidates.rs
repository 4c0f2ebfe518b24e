//! The single faults that fit: every mutant, and every other change of one transition.

use std::collections::BTreeMap;

use itertools::Itertools;
use rayon::prelude::*;

use super::fit::{Fit, Observed};
use crate::core::conformance::Implementation;
use crate::core::execution::script::states_on;
use crate::core::ids::{InputId, OutputId, StateId};
use crate::core::machine::Machine;
use crate::core::monitor::Monitor;
use crate::core::mutation::{self, Mutant, Operator};

/// Where several fit, the smaller change is the likelier.
const SIMPLEST_FIRST: [Operator; 10] = {
    use Operator::*;
    [
        OutAlt,
        OutDel,
        FinStaAlt,
        TraDesStaAlt,
        TraEveDel,
        TraArcDel,
        IniStaAlt,
        TraEveIns,
        TraEveAlt,
        StaDel,
    ]
};

/// Simplest first, and of those that make the same table only the first.
pub fn fitting(observed: &Observed, monitor: &Monitor) -> Vec<(Mutant, Fit)> {
    let machine = observed.machine;
    let (columns, outputs) = &observed.failures[0];
    // The fault lies on the way to each failure, so on the way to the shortest.
    let states = states_on(machine, columns).collect_vec();
    let mut taken: BTreeMap<_, _> = states.iter().map(|&state| (state, Vec::new())).collect();
    for (&state, &column) in states.iter().zip(columns).sorted().dedup() {
        taken.entry(state).or_default().push(column);
    }

    let fit = |mutant| Some((mutant, monitor.check().ok().and_then(|()| observed.fit(mutant))?));
    let of_state = |(operator, state)| {
        let anywhere = (operator == Operator::IniStaAlt).then_some(&[][..]);
        let columns = taken.get(&state).map(Vec::as_slice).or(anywhere);
        let mutants = columns.map(|it| mutation::mutants_of(machine, state, operator, it));
        mutants.into_iter().flatten().filter_map(fit)
    };
    let sites = SIMPLEST_FIRST.into_iter().cartesian_product(machine.states()).collect_vec();
    let mut found: Vec<_> = sites.into_par_iter().flat_map_iter(of_state).collect();

    // A transition answers the same each time, so its first use tells its output.
    let steps = itertools::izip!(&states, columns, &outputs[1..]);
    let first_uses = steps.unique_by(|&(state, input, _)| (state, input)).collect_vec();
    found.par_extend(first_uses.into_par_iter().flat_map_iter(|(&state, &input, &output)| {
        rewirings(machine, state, input, output).filter_map(fit)
    }));

    let changes = |&(mutant, _): &(Mutant, Fit)| {
        let step = |input| (input, mutant.over(machine).step(mutant.state(), input));
        let steps = mutant.columns(machine).sorted().map(step);
        let steps = steps.filter(|&(input, new)| new != machine.step(mutant.state(), input));
        let steps = steps.collect_vec();
        (steps.is_empty().then_some(mutant), mutant.state(), steps)
    };
    found.into_iter().unique_by(changes).collect()
}

/// The transitions on `input` that give `output`, where no operator makes them all: in place of an
/// undefined input, or with both a new output and a new target.
fn rewirings(
    machine: &Machine,
    state: StateId,
    input: InputId,
    output: OutputId,
) -> impl Iterator<Item = Mutant> {
    let is_output = output == OutputId::EMPTY || machine.output_symbol(output).is_some();
    let is_new = !machine.is_drawn(state, input) || machine.step(state, input).output != output;
    let is_possible = is_output && is_new && Some(input) != machine.probe();
    StateId::range(if is_possible { machine.state_count() } else { 0 })
        .filter(move |&to| machine.shown(to).is_none_or(|shown| shown == output))
        .map(move |to| Mutant::with_transition(state, input, output, to))
}
