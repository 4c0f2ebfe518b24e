//! Mutation analysis: which single faults a suite finds.
//!
//! No mutant is built or stored. Each is worked out from its index, runs as an edit over the
//! model's table, and follows only the parts of the test tree that reach the edit.

mod drawn;
mod equivalence;
mod fates;
mod given;
mod graph;
#[cfg(test)]
mod graph_tests;
mod kills;
mod mutant;
mod operator;
mod selection;
mod site;
#[cfg(test)]
mod tests;
mod trace;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use itertools::Itertools;
use rayon::prelude::*;

pub use fates::{Counts, Fate};
pub use given::Judged;
pub use kills::Contribution;
pub use mutant::Mutant;
pub use operator::{Operator, Operators};
pub use selection::{Filter, Selection};

use super::conformance::PairSearch;
use super::diagram::Diagram;
use super::ids::{InputId, StateId};
use super::limits::{self, LimitExceeded};
use super::machine::Machine;
use super::monitor::{Cancelled, Monitor};
use super::test_tree::TestTree;
use super::weights::Weights;
use equivalence::Equivalence;
use fates::Fates;
use site::Site;
use trace::{Follower, Trace};

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum MutationError {
    #[error("the analysis is {0}; choose fewer operators (TraDesStaAlt makes the most)")]
    TooLarge(#[from] LimitExceeded),
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

/// The fate of every mutant, by operator and then by state. Cloning is cheap.
#[derive(Clone, Debug)]
pub struct Analysis {
    machine: Arc<Machine>,
    operators: Operators,
    blocks: Arc<[Block]>,
    counts: [Counts; Operator::ALL.len()],
}

/// The mutants that one operator makes of one state; never none.
#[derive(Debug)]
struct Block {
    operator: Operator,
    state: StateId,
    /// The index of the first.
    start: usize,
    fates: Fates,
    /// For each column that has any, how many of the mutants that change it are alive.
    alive: Vec<(InputId, u32)>,
}

/// Runs `suite` on every mutant that `operators` make of `machine`, on all cores.
pub fn analyse(
    machine: &Machine,
    suite: &TestTree,
    operators: Operators,
    monitor: &Monitor,
) -> Result<Analysis, MutationError> {
    let operators = operators.within(machine.drawn_kind());
    judge(machine, suite, operators, None, monitor)
}

/// Only the mutants that are alive in `earlier`, an analysis of a part of `suite`, are run.
fn judge(
    machine: &Machine,
    suite: &TestTree,
    operators: Operators,
    earlier: Option<&Analysis>,
    monitor: &Monitor,
) -> Result<Analysis, MutationError> {
    let site = |state| Site::new(machine, state, operators);
    let mut total = 0;
    for site in machine.states().map(site) {
        total += operators.iter().map(|operator| site.count(operator) as u64).sum::<u64>();
        limits::MUTANTS.check(total)?;
    }

    let trace = Trace::of_tree(machine, suite);
    let equivalence = Equivalence::new(machine);
    let done = AtomicU64::new(0);
    let judge_state = |state| -> Result<Vec<Block>, Cancelled> {
        let (mut follower, mut search) = (Follower::default(), PairSearch::default());
        let (site, mut blocks) = (site(state), Vec::new());
        for operator in operators.iter() {
            let (mut fates, mut alive) = (Fates::default(), vec![0; machine.column_count()]);
            let known = earlier.and_then(|earlier| earlier.fates_of(operator, state));
            site.mutants(operator).try_for_each(|mutant| {
                let settled = known.map(|known| known.get(fates.counts.total));
                fates.push(if let Some(fate @ (Fate::Dead | Fate::Equivalent)) = settled {
                    fate
                } else if equivalence.is_plain(mutant) {
                    Fate::Equivalent
                } else if trace.kills(mutant, &mut follower) {
                    Fate::Dead
                } else if equivalence.holds(mutant, &mut search) {
                    Fate::Equivalent
                } else {
                    mutant.columns(machine).for_each(|input| alive[input.index()] += 1);
                    Fate::Alive
                });
                monitor.check()
            })?;
            let count = fates.counts.total as u64;
            if count > 0 {
                monitor.report(done.fetch_add(count, Relaxed) + count, total)?;
                let alive = machine.columns().zip(alive).filter(|&(_, count)| count > 0).collect();
                blocks.push(Block { operator, state, start: 0, fates, alive });
            }
        }
        Ok(blocks)
    };
    let states = (0..machine.state_count()).into_par_iter().map(StateId::new);
    let by_state: Vec<_> = states.map(judge_state).collect::<Result<_, _>>()?;

    let mut blocks: Vec<_> = by_state.into_iter().flatten().collect();
    blocks.sort_by_key(|block| block.operator);
    let mut counts = [Counts::default(); Operator::ALL.len()];
    let mut start = 0;
    for block in &mut blocks {
        block.start = start;
        start += block.fates.counts.total;
        counts[block.operator as usize] = counts[block.operator as usize] + block.fates.counts;
    }
    Ok(Analysis { machine: Arc::new(machine.clone()), operators, blocks: blocks.into(), counts })
}

/// The mutants that `operator` makes of `state` and the transitions that leave it. Of those that
/// are confined to its row, only the ones that change one of `columns`, which are sorted.
pub fn mutants_of(
    machine: &Machine,
    state: StateId,
    operator: Operator,
    columns: &[InputId],
) -> Vec<Mutant> {
    Site::new(machine, state, Operators::ALL).mutants_changing(operator, columns)
}

/// A mutant that survives `suite` without being equivalent, and that is `wanted`; the simpler
/// faults come first.
pub fn first_alive(
    machine: &Machine,
    suite: &TestTree,
    wanted: impl Fn(Mutant) -> bool + Sync,
    monitor: &Monitor,
) -> Result<Option<Mutant>, Cancelled> {
    use Operator::*;
    let trace = Trace::of_tree(machine, suite);
    let equivalence = Equivalence::new(machine);
    let states = machine.reachable();
    let operators = [OutAlt, FinStaAlt, TraDesStaAlt, OutDel, IniStaAlt, TraArcDel, TraEveIns];
    let found = operators.into_iter().find_map(|operator| {
        states.par_iter().by_exponential_blocks().find_map_first(|&state| {
            let (mut follower, mut search) = (Follower::default(), PairSearch::default());
            let site = Site::new(machine, state, Operators::ALL);
            site.mutants(operator).take_while(|_| !monitor.is_cancelled()).find(|&mutant| {
                !equivalence.is_plain(mutant)
                    && !trace.kills(mutant, &mut follower)
                    && !equivalence.holds(mutant, &mut search)
                    && wanted(mutant)
            })
        })
    });
    monitor.check().map(|()| found)
}

impl Analysis {
    /// The machine that the mutants were made from.
    pub fn machine(&self) -> &Machine {
        &self.machine
    }

    /// The analysis of `suite`, which holds all the tests that were analysed and more.
    pub fn after_adding(&self, suite: &TestTree, monitor: &Monitor) -> Result<Self, MutationError> {
        judge(&self.machine, suite, self.operators, Some(self), monitor)
    }

    fn fates_of(&self, operator: Operator, state: StateId) -> Option<&Fates> {
        let key = |block: &Block| (block.operator, block.state);
        Some(&self.blocks[self.blocks.binary_search_by_key(&(operator, state), key).ok()?].fates)
    }

    /// The chosen operators that apply to this kind of model.
    pub fn operators(&self) -> impl Iterator<Item = Operator> + use<> {
        self.operators.iter()
    }

    pub fn counts(&self) -> Counts {
        self.counts.into_iter().sum()
    }

    pub fn counts_of(&self, operator: Operator) -> Counts {
        self.counts[operator as usize]
    }

    #[allow(clippy::len_without_is_empty, reason = "nothing asks")]
    pub fn len(&self) -> usize {
        self.counts().total
    }

    /// # Panics
    /// If `index` is not below [`Self::len`].
    pub fn mutant(&self, index: usize) -> Mutant {
        let block = self.block(index);
        self.site(block).mutant(block.operator, index - block.start)
    }

    /// # Panics
    /// If `index` is not below [`Self::len`].
    pub fn fate(&self, index: usize) -> Fate {
        let block = self.block(index);
        block.fates.get(index - block.start)
    }

    /// Where the alive mutants cluster in `diagram`, which the machine was compiled from. A state
    /// counts its own and those of the transitions that leave it.
    pub fn heat(&self, diagram: &Diagram) -> Weights {
        let machine = self.machine();
        let mut of_state = vec![0; machine.state_count()];
        let mut of_cell = vec![0; machine.state_count() * machine.column_count()];
        for block in self.blocks.iter() {
            of_state[block.state.index()] += block.fates.counts.alive as u64;
            for &(input, count) in &block.alive {
                of_cell[machine.cell(block.state, input)] += u64::from(count);
            }
        }
        let of_step = |state, input| of_cell[machine.cell(state, input)];
        Weights::of(diagram, machine, |state| of_state[state.index()], of_step)
    }

    /// One alive mutant for each step that has any, and for each state that has others.
    pub fn alive_samples(&self) -> Vec<Mutant> {
        let site_of = |mutant: &Mutant| (mutant.state, mutant.columns(self.machine()).next());
        let sample = |block: &Block| {
            let site = self.site(block);
            let mutants = site.mutants(block.operator).enumerate();
            let alive = mutants.filter(|&(index, _)| block.fates.get(index) == Fate::Alive);
            alive.map(|(_, mutant)| mutant).dedup_by(|a, b| site_of(a) == site_of(b)).collect_vec()
        };
        let blocks = self.blocks.par_iter().filter(|block| block.fates.counts.alive > 0);
        let samples: Vec<_> = blocks.flat_map_iter(sample).collect();
        samples.into_iter().unique_by(site_of).collect()
    }

    fn block(&self, index: usize) -> &Block {
        assert!(index < self.len(), "there is no mutant {index}");
        &self.blocks[self.blocks.partition_point(|block| block.start <= index) - 1]
    }

    fn site(&self, block: &Block) -> Site<'_> {
        Site::new(&self.machine, block.state, self.operators)
    }
}
