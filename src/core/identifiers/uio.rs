//! Unique input/output sequences (Sabnani and Dahbura, 1988): one word that separates a state from
//! all others.

use rayon::prelude::*;

use super::breadth_first::{Progress, shortest_words};
use super::{Search, Word, rivals};
use crate::core::ids::{InputId, StateId};
use crate::core::machine::Machine;
use crate::core::monitor::{Cancelled, Monitor};
use crate::core::test_tree::TestTree;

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
    let pick = |search: Search<Vec<Word>>| {
        search.map(|words| words.into_iter().max_by_key(&mut popularity).unwrap_or_default())
    };
    Ok(searches.into_iter().map(pick).collect())
}

/// A situation is where a word has taken the state, and the rivals that have answered alike.
fn shortest(machine: &Machine, state: StateId) -> Search<Vec<Word>> {
    let start = (state, rivals(machine, state).collect::<Vec<_>>());
    if start.1.is_empty() {
        return Search::Found(vec![Word::new()]);
    }
    shortest_words(
        machine,
        start,
        |situation| situation.1.len(),
        |(own, rivals), input| match (
            unseparated(machine, *own, rivals, input),
            machine.step(*own, input).target(),
        ) {
            (Some(left), _) if left.is_empty() => Progress::Done,
            (Some(left), Some(target)) => Progress::On((target, left)),
            _ => Progress::Hopeless,
        },
    )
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
