//! The model's run of a suite, indexed so that a mutant follows only the steps that it can change.

use std::ops::{ControlFlow, Range};

use super::mutant::{Change, Mutant};
use crate::core::conformance::Implementation;
use crate::core::groups::Groups;
use crate::core::ids::{InputId, StateId};
use crate::core::machine::{Machine, Step};
use crate::core::test_tree::TestTree;

/// A forest of steps in preorder, so that a step's continuations are the range after it.
pub(super) struct Trace<'a> {
    machine: &'a Machine,
    steps: Vec<Visit>,
    /// The positions at which each cell of the table is taken.
    by_cell: Groups<u32>,
    /// The positions that enter or probe each state.
    by_state: Groups<u32>,
}

#[derive(Clone, Copy)]
struct Visit {
    from: StateId,
    input: InputId,
    expected: Step,
    /// One past the last continuation.
    end: u32,
}

/// Buffers for [`Trace::for_each_kill`].
#[derive(Default)]
pub(super) struct Follower<'t> {
    /// The positions still ahead at which the mutant may leave the model's path.
    hits: Vec<&'t [u32]>,
    /// For each step on the current path: its end, and the mutant's state if not the model's.
    path: Vec<(u32, Option<StateId>)>,
}

impl<'a> Trace<'a> {
    pub fn of_tree(machine: &'a Machine, tree: &TestTree) -> Self {
        let mut steps: Vec<Visit> = Vec::with_capacity(tree.node_count());
        // Any test of a Moore machine shows its output at reset, and its other probes show nothing.
        let at_reset = machine.moore_probe();
        steps.extend(at_reset.filter(|_| tree.node_count() > 1).map(|input| {
            let from = machine.initial();
            Visit { from, input, expected: machine.step(from, input), end: 1 }
        }));
        let mut path = vec![(tree.children(TestTree::ROOT), machine.initial(), None::<usize>)];
        while let Some((children, from, position)) = path.last_mut() {
            let Some((input, child)) = children.next() else {
                if let Some(position) = *position {
                    steps[position].end = steps.len() as u32;
                }
                path.pop();
                continue;
            };
            let expected = machine.step(*from, input);
            if expected.is_specified() && Some(input) != at_reset {
                steps.push(Visit { from: *from, input, expected, end: steps.len() as u32 + 1 });
            }
            if let Some(target) = expected.target() {
                path.push((tree.children(child), target, Some(steps.len() - 1)));
            }
        }
        Self::indexed(machine, steps)
    }

    /// Keeps tests apart and in order, and also returns the positions of each one's columns.
    pub fn of_words(machine: &'a Machine, words: &[Vec<InputId>]) -> (Self, Vec<Range<u32>>) {
        let at_reset = machine.moore_probe();
        let mut steps = Vec::new();
        let mut add = |columns: &[InputId]| {
            let (start, end) = (steps.len() as u32, (steps.len() + columns.len()) as u32);
            let mut from = machine.initial();
            for &input in columns {
                let expected = machine.step(from, input);
                steps.push(Visit { from, input, expected, end });
                from = expected.target().unwrap_or(from);
            }
            start..end
        };
        let span = |word: &Vec<InputId>| {
            add(at_reset.as_slice());
            add(word)
        };
        let spans = words.iter().map(span).collect();
        (Self::indexed(machine, steps), spans)
    }

    fn indexed(machine: &'a Machine, steps: Vec<Visit>) -> Self {
        let visits = steps.iter().zip(0..);
        let cells = visits.clone().map(|(visit, at)| (machine.cell(visit.from, visit.input), at));
        let states =
            visits.map(|(visit, at)| (visit.expected.target().unwrap_or(visit.from).index(), at));
        Self {
            by_cell: Groups::new(machine.state_count() * machine.column_count(), cells),
            by_state: Groups::new(machine.state_count(), states),
            machine,
            steps,
        }
    }

    pub fn kills<'t>(&'t self, mutant: Mutant, follower: &mut Follower<'t>) -> bool {
        self.for_each_kill(mutant, follower, |_| ControlFlow::Break(())).is_break()
    }

    /// Calls `killed` with each position, in order, at which a test first gets another answer, as
    /// the last of a range that starts where the mutant last was in the model's state.
    #[inline]
    pub fn for_each_kill<'t>(
        &'t self,
        mutant: Mutant,
        follower: &mut Follower<'t>,
        mut killed: impl FnMut(Range<u32>) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let Follower { hits, path } = follower;
        let (machine, mutated) = (self.machine, mutant.over(self.machine));
        hits.clear();
        match mutant.change {
            Change::RemoveState | Change::StateOutput(_) => {
                hits.push(&self.by_state[mutant.state.index()]);
            }
            Change::Graph(change) => {
                let cells = change.steps(machine).map(|(state, input)| machine.cell(state, input));
                hits.extend(cells.map(|cell| &self.by_cell[cell]));
            }
            _ => mutant.columns(machine).for_each(|input| {
                hits.push(&self.by_cell[machine.cell(mutant.state, input)]);
            }),
        }
        let astray = |actual: Option<StateId>, expected| actual.filter(|_| actual != expected);
        path.clear();
        path.push((
            self.steps.len() as u32,
            astray(Some(mutated.initial()), Some(machine.initial())),
        ));

        let (mut position, mut in_step) = (0, 0);
        while let Some(&(end, state)) = path.last() {
            if state.is_none() {
                position = next_hit(hits, position).min(end);
                in_step = position;
            }
            if position == end {
                path.pop();
                continue;
            }
            let visit = self.steps[position as usize];
            let actual = mutated.step(state.unwrap_or(visit.from), visit.input);
            if actual.output == visit.expected.output {
                path.push((visit.end, astray(actual.target(), visit.expected.target())));
                position += 1;
            } else {
                killed(in_step..position + 1)?;
                position = visit.end;
            }
        }
        ControlFlow::Continue(())
    }
}

/// Drops the hits before `position`, and returns the first that is left.
#[inline]
fn next_hit(hits: &mut [&[u32]], position: u32) -> u32 {
    let mut next = u32::MAX;
    for hits in hits {
        while let [first, rest @ ..] = *hits {
            if *first >= position {
                next = next.min(*first);
                break;
            }
            *hits = rest;
        }
    }
    next
}
