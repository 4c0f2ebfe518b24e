//! Which tests kill the dead mutants, and so what each test adds to a suite.

use std::ops::{ControlFlow, Range};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use itertools::Itertools;
use rayon::prelude::*;

use super::trace::{Follower, Trace};
use super::{Analysis, Counts, Fate};
use crate::core::document::Test;
use crate::core::ids::InputId;
use crate::core::machine::Machine;
use crate::core::monitor::{Cancelled, Monitor};
use crate::core::test_tree::TestTree;

/// One test killing one mutant.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Kill {
    pub test: usize,
    /// From where the mutant last left the model's path, through the wrong answer. Empty for a
    /// wrong output at reset.
    pub steps: Range<usize>,
}

/// What one row of a session does for the score.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Contribution {
    /// The mutants that it kills and no earlier row does.
    pub first: usize,
    /// The mutants that it kills and no other row does.
    pub alone: usize,
    /// The cost of the rows up to and with this one.
    pub cost: u64,
    /// Their score.
    pub score: f64,
}

impl Analysis {
    /// One for each of `tests`, which are those that were analysed. Inactive rows add nothing.
    pub fn contributions(
        &self,
        tests: &[Test],
        monitor: &Monitor,
    ) -> Result<Vec<Contribution>, Cancelled> {
        let machine = self.machine();
        let active = tests.iter().filter(|test| test.active);
        let words = active.map(|test| machine.columns_of(test)).collect_vec();
        let tallies = words.iter().map(|_| [0, 0].map(AtomicUsize::new)).collect_vec();
        self.for_each_dead(&words, 2, 1, monitor, |kills| {
            let tallies = kills.iter().take(1).flat_map(|kill| &tallies[kill.test]);
            tallies.take(3 - kills.len()).for_each(|tally| _ = tally.fetch_add(1, Relaxed));
        })?;

        let mut rows = tallies.into_iter().zip(running_costs(machine, &words));
        let can_die = self.counts().dead + self.counts().alive;
        let (mut dead, mut cost) = (0, 0);
        let contribution = |test: &Test| {
            let row = test.active.then(|| rows.next()).flatten();
            let (tallies, so_far) = row.unwrap_or((Default::default(), cost));
            let [first, alone] = tallies.map(AtomicUsize::into_inner);
            (dead, cost) = (dead + first, so_far);
            let score = Counts { dead, alive: can_die - dead, ..Counts::default() }.score();
            Contribution { first, alone, cost, score }
        };
        Ok(tests.iter().map(contribution).collect())
    }

    /// Calls `visit`, in no order, with the first `most` of `words` that kill each dead mutant, or
    /// each `stride`th. A word is the columns that a test observes.
    pub fn for_each_dead(
        &self,
        words: &[Vec<InputId>],
        most: usize,
        stride: usize,
        monitor: &Monitor,
        visit: impl Fn(&[Kill]) + Sync,
    ) -> Result<(), Cancelled> {
        let (trace, spans) = Trace::of_words(self.machine(), words);
        self.blocks.par_iter().try_for_each(|block| {
            let (mut follower, mut kills) = (Follower::default(), Vec::<Kill>::new());
            let site = self.site(block);
            site.mutants(block.operator).enumerate().try_for_each(|(index, mutant)| {
                if block.fates.get(index) != Fate::Dead || (block.start + index) % stride != 0 {
                    return Ok(());
                }
                kills.clear();
                _ = trace.for_each_kill(mutant, &mut follower, |steps| {
                    let test = spans.partition_point(|span| span.end < steps.end);
                    let within =
                        |position: u32| position.saturating_sub(spans[test].start) as usize;
                    if kills.last().is_none_or(|kill| kill.test != test) {
                        kills.push(Kill { test, steps: within(steps.start)..within(steps.end) });
                    }
                    if kills.len() < most {
                        ControlFlow::Continue(())
                    } else {
                        ControlFlow::Break(())
                    }
                });
                visit(&kills);
                monitor.check()
            })
        })
    }
}

/// The cost of the first word, the first two, and so on.
fn running_costs(machine: &Machine, words: &[Vec<InputId>]) -> Vec<u64> {
    let mut tree = TestTree::default();
    let mut cost = 0;
    let add = |word: &Vec<InputId>| {
        let (mut node, mut shared) = (TestTree::ROOT, 0);
        while let Some(child) = word.get(shared).and_then(|&input| tree.child(node, input)) {
            (node, shared) = (child, shared + 1);
        }
        let inputs = word.iter().filter(|&&input| Some(input) != machine.probe()).count();
        if cost == 0 && (!word.is_empty() || machine.moore_probe().is_some()) {
            cost = inputs + 1;
        } else if shared < word.len() {
            cost += if tree.is_leaf(node) { inputs - shared } else { inputs + 1 };
        }
        tree.extend(node, word[shared..].iter().copied());
        cost as u64
    };
    words.iter().map(add).collect()
}
