//! A characterising set W, and the part of it that each state needs.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use itertools::Itertools;

use super::{Identifiers, Word, lookalikes, response, separates_after};
use crate::core::ids::{InputId, StateId};
use crate::core::machine::Machine;
use crate::core::monitor::{Cancelled, Monitor};
use crate::core::splitting_tree::SplittingTree;

const MOST_TRIMMED: usize = 5000;

/// Words among which any two states answer one differently.
#[derive(Clone, Debug)]
pub struct CharacterisingSet {
    pub words: Vec<Word>,
}

/// The groups of two or more states that are not yet separated.
type Blocks = Vec<Vec<StateId>>;

fn refined(machine: &Machine, blocks: &Blocks, word: &[InputId]) -> Blocks {
    let mut parts = Vec::new();
    for block in blocks {
        let answers = block.iter().map(|&state| (response(machine, state, word).0, state));
        let answers = answers.sorted_unstable().collect_vec();
        let alike = answers.chunk_by(|a, b| a.0 == b.0).filter(|part| part.len() > 1);
        parts.extend(alike.map(|part| part.iter().map(|answer| answer.1).collect()));
    }
    parts
}

fn pair_count(blocks: &Blocks) -> usize {
    blocks.iter().map(|block| block.len() * (block.len() - 1) / 2).sum()
}

impl CharacterisingSet {
    /// Picks among the shortest separating sequences of a fully specified machine: greedily by the
    /// pairs that each separates, and then cut back to what the others leave to it.
    pub fn new(
        machine: &Machine,
        tree: &SplittingTree,
        monitor: &Monitor,
    ) -> Result<Self, Cancelled> {
        let mut blocks = lookalikes(machine);
        let candidates = tree.longest_sequences(machine);
        // A word's gain only falls as others are picked, so an old figure is an upper bound.
        let mut queue: BinaryHeap<_> =
            candidates.into_iter().map(|word| (usize::MAX, Reverse(word.len()), word)).collect();
        let mut picked = Vec::new();
        while let Some((_, length, word)) = queue.pop().filter(|_| pair_count(&blocks) > 0) {
            monitor.check()?;
            let parts = refined(machine, &blocks, &word);
            let gain = pair_count(&blocks) - pair_count(&parts);
            if gain > 0 && queue.peek().is_none_or(|next| (gain, length) >= (next.0, next.1)) {
                picked.push((std::mem::replace(&mut blocks, parts), word));
            } else if gain > 0 {
                queue.push((gain, length, word));
            }
        }

        let mut words: Vec<Word> = Vec::new();
        for (blocks, mut word) in picked.into_iter().rev() {
            monitor.check()?;
            let left = words.iter().fold(blocks, |blocks, word| refined(machine, &blocks, word));
            let lengths = (0..word.len()).collect_vec();
            let falls_short = |&end: &usize| !refined(machine, &left, &word[..end]).is_empty();
            word.truncate(lengths.partition_point(falls_short));
            words.extend(Some(word).filter(|word| !word.is_empty()));
        }
        words.sort_unstable();
        Ok(Self { words })
    }

    /// The identification sets of the Wp method: for each state, a few prefixes of words of W.
    pub fn identification_sets(
        &self,
        machine: &Machine,
        monitor: &Monitor,
    ) -> Result<Identifiers, Cancelled> {
        let answers = self.words.iter().map(|word| {
            machine.states().map(|state| response(machine, state, word).0).collect_vec()
        });
        let mut picker = Picker {
            machine,
            words: &self.words,
            answers: answers.collect(),
            sets: vec![Vec::new(); machine.state_count()],
        };
        let mut open =
            lookalikes(machine).into_iter().map(|block| (block.clone(), block)).collect_vec();
        while let Some((states, block)) = open.pop() {
            monitor.check()?;
            picker.pick(&states, &block, &mut open);
        }
        let mut sets = picker.sets;
        // Trimming compares all pairs of states, and saves little.
        if machine.state_count() <= MOST_TRIMMED {
            for (state, set) in machine.states().zip(&mut sets) {
                monitor.check()?;
                trim(machine, state, set);
            }
        }
        Ok(sets)
    }
}

struct Picker<'a> {
    machine: &'a Machine,
    words: &'a [Word],
    answers: Vec<Vec<u64>>,
    sets: Identifiers,
}

impl Picker<'_> {
    /// Gives each of `states` the word that leaves it the fewest rivals in `block`. States that
    /// pick and answer alike go on together.
    fn pick(
        &mut self,
        states: &[StateId],
        block: &[StateId],
        open: &mut Vec<(Vec<StateId>, Vec<StateId>)>,
    ) {
        let mut best = vec![(block.len(), 0, 0, 0); states.len()];
        for (index, answers) in self.answers.iter().enumerate() {
            let sorted = block.iter().map(|state| answers[state.index()]);
            let sorted = sorted.sorted_unstable().collect_vec();
            for (best, &state) in best.iter_mut().zip(states) {
                let own = answers[state.index()];
                let alike = sorted.partition_point(|&other| other <= own)
                    - sorted.partition_point(|&other| other < own);
                let length = self.machine.steps(state, &self.words[index]).count();
                *best = (*best).min((alike, length, index, own));
            }
        }
        let picks = best.into_iter().zip(states).filter(|(best, _)| best.0 < block.len());
        let picks = picks.map(|((_, _, index, own), &state)| ((index, own), state));
        for group in picks.sorted_unstable().collect_vec().chunk_by(|a, b| a.0 == b.0) {
            let (index, own) = group[0].0;
            let states = group.iter().map(|pick| pick.1).collect_vec();
            for state in &states {
                self.sets[state.index()].push(self.words[index].clone());
            }
            let alike = block.iter().filter(|state| self.answers[index][state.index()] == own);
            open.push((states, alike.copied().collect()));
        }
    }
}

/// Cuts each word of an identifier, first to last, back to what the others leave to it.
pub fn trim(machine: &Machine, state: StateId, words: &mut Vec<Word>) {
    for index in 0..words.len() {
        let mut needed = 0;
        for rival in super::rivals(machine, state) {
            let after = |word: &Word| separates_after(machine, state, rival, word);
            let Some(length) = after(&words[index]).filter(|&length| length > needed) else {
                continue;
            };
            if words[..index].iter().chain(&words[index + 1..]).all(|word| after(word).is_none()) {
                needed = length;
            }
        }
        words[index].truncate(needed);
    }
    words.retain(|word| !word.is_empty());
}
