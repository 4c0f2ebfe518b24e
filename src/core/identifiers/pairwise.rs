//! Harmonised identifiers for a partial machine, in which no input need be specified for all
//! states: each pair that is not yet separated gets its shortest separating sequence.

use std::cmp::Reverse;

use itertools::Itertools;

use super::{Identifiers, rivals};
use crate::core::compatibility::Separations;
use crate::core::ids::{NodeId, StateId};
use crate::core::machine::Machine;
use crate::core::monitor::{Cancelled, Monitor};
use crate::core::test_tree::TestTree;

/// No two states may be compatible.
pub fn pairwise_identifiers(
    machine: &Machine,
    separations: &Separations,
    monitor: &Monitor,
) -> Result<Identifiers, Cancelled> {
    let mut trees = vec![TestTree::default(); machine.state_count()];
    let mut open = Vec::new();
    for a in machine.states() {
        monitor.check()?;
        // Long sequences first, as they separate other pairs on the way.
        let later = rivals(machine, a).filter(|&b| b > a);
        for b in later.sorted_by_key(|&b| Reverse(separations.length(a, b))) {
            let ends = [a, b].map(|state| (TestTree::ROOT, state));
            if !apart(machine, [&trees[a.index()], &trees[b.index()]], ends, &mut open) {
                for state in [a, b] {
                    trees[state.index()].extend(TestTree::ROOT, separations.steps(machine, a, b));
                }
            }
        }
    }
    Ok(trees.iter().map(|tree| tree.leaf_sequences().collect()).collect())
}

/// A node of a test tree, and the state that it reaches.
type Place = (NodeId, StateId);

/// Whether some sequence follows both `places`, each in its tree, and is answered differently.
fn apart(
    machine: &Machine,
    trees: [&TestTree; 2],
    places: [Place; 2],
    open: &mut Vec<[Place; 2]>,
) -> bool {
    open.clear();
    open.push(places);
    while let Some([(u, a), (v, b)]) = open.pop() {
        for (input, u) in trees[0].children(u) {
            let Some(v) = trees[1].child(v, input) else { continue };
            let (x, y) = (machine.step(a, input), machine.step(b, input));
            if x.output != y.output {
                return true;
            }
            open.extend(x.target().zip(y.target()).map(|(a, b)| [(u, a), (v, b)]));
        }
    }
    false
}
