//! Unique input/output sequences (Sabnani and Dahbura, 1988): one word that separates a state from
//! all others. Whether there is one is PSPACE-complete, so the search has a budget.

use std::collections::VecDeque;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::{Search, Word, rivals};
use crate::core::ids::{InputId, StateId};
use crate::core::machine::Machine;
use crate::core::monitor::{Cancelled, Monitor};
use crate::core::test_tree::TestTree;

/// Steps of rival states that one search may try.
const BUDGET: usize = 3_000_000;

/// A shortest UIO for each state. Ties go to the word that shares most with the others.
pub fn uios(machine: &Machine, monitor: &Monitor) -> Result<Vec<Search<Word>>, Cancelled> {
    let states = (0..machine.state_count()).into_par_iter().map(StateId::new);
    let search = |state| monitor.check().map(|()| shortest(machine, state));
    let searches: Vec<_> = states.map(search).collect::<Result<_, _>>()?;

    let (mut prefixes, mut counts) = (TestTree::default(), Vec::new());
    for search in &searches {
        let Search::Found(words) = search else { continue };
        for word in words {
            word.iter().fold(TestTree::ROOT, |node, &input| {
                let child = prefixes.add_child(node, input);
                counts.resize(prefixes.node_count(), 0);
                counts[child.index()] += 1;
                child
            });
        }
    }
    let mut popularity = |word: &Word| {
        let end = prefixes.extend(TestTree::ROOT, word.iter().copied());
        counts.get(end.index()).copied()
    };
    let pick = |search: Search<Vec<Word>>| match search {
        Search::Found(words) => {
            Search::Found(words.into_iter().max_by_key(&mut popularity).unwrap_or_default())
        }
        Search::Impossible => Search::Impossible,
        Search::NotFound => Search::NotFound,
    };
    Ok(searches.into_iter().map(pick).collect())
}

/// Some UIOs that differ in their last input. Searches breadth first over where a word has taken
/// the state and the rivals that have answered alike.
fn shortest(machine: &Machine, state: StateId) -> Search<Vec<Word>> {
    let start = (state, rivals(machine, state).collect::<Vec<_>>());
    if start.1.is_empty() {
        return Search::Found(vec![Word::new()]);
    }
    let mut words = TestTree::default();
    let mut seen = FxHashSet::from_iter([start.clone()]);
    let mut open = VecDeque::from([(TestTree::ROOT, start)]);
    let mut work = 0;
    while let Some((node, (own, rivals))) = open.pop_front() {
        let mut found = Vec::new();
        for input in machine.columns() {
            work += rivals.len();
            let Some(left) = unseparated(machine, own, &rivals, input) else { continue };
            if left.is_empty() {
                found.push([words.sequence(node), vec![input]].concat());
            } else if let Some(after) = machine.step(own, input).target().map(|to| (to, left))
                && seen.insert(after.clone())
            {
                open.push_back((words.add_child(node, input), after));
            }
        }
        if !found.is_empty() {
            return Search::Found(found);
        } else if work > BUDGET {
            return Search::NotFound;
        }
    }
    Search::Impossible
}

/// The targets of the `rivals` that answer `input` as `own` does; `None` if one is lost for good.
fn unseparated(
    machine: &Machine,
    own: StateId,
    rivals: &[StateId],
    input: InputId,
) -> Option<Vec<StateId>> {
    let own = Some(machine.step(own, input)).filter(|step| step.is_specified())?;
    let mut left = Vec::new();
    for &rival in rivals {
        let step = Some(machine.step(rival, input)).filter(|step| step.is_specified())?;
        if step.output == own.output {
            left.push(step.target().filter(|_| step != own)?);
        }
    }
    left.sort_unstable();
    left.dedup();
    Some(left)
}
