//! The directed Chinese postman with resets (Edmonds and Johnson, 1973): the cheapest tests that
//! between them take every *duty* of a network.
//!
//! A minimum-cost flow over the *roads* balances each node, and an Euler circuit of duties and
//! flow, cut at its resets, gives the tests. That is the least possible cost because the duties
//! hang together, which callers must see to.

mod flow;

use std::collections::VecDeque;

use super::groups::Groups;
use super::ids::{InputId, NodeId};
use super::limits::LimitExceeded;
use super::monitor::{Cancelled, Monitor};
use super::test_tree::TestTree;
use flow::{Pipe, min_cost_flow};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Arc {
    pub from: u32,
    pub to: u32,
    /// An arc without an input is free.
    pub input: Option<InputId>,
}

/// Every duty must lie on a way by road from the start to an end, and have roads beside it that
/// cost no more. The duties must be weakly connected, and so placed that any test meets one.
#[derive(Clone, Debug)]
pub struct Network {
    pub nodes: usize,
    pub start: u32,
    /// Where a test may end.
    pub ends: Vec<u32>,
    /// Each is taken once.
    pub duties: Vec<Arc>,
    /// Each is taken as often as needed.
    pub roads: Vec<Arc>,
}

#[derive(Clone, Debug, Default)]
pub struct Round {
    pub tests: TestTree,
    /// Where each test ends, which may be on the way of another.
    pub ends: Vec<NodeId>,
    /// The duties that no test within the length can take.
    pub missed: Vec<Arc>,
}

impl Round {
    fn add(&mut self, inputs: impl Iterator<Item = InputId>) {
        self.ends.push(self.tests.extend(TestTree::ROOT, inputs));
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PostmanError {
    #[error(transparent)]
    TooLarge(#[from] LimitExceeded),
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

/// Against 1 for a reset. A cycle that improves a flow passes the reset at most once, so this gives
/// a round that has both the fewest inputs and the least cost.
const INPUT_COST: i32 = 2;

/// An arc of the circuit.
#[derive(Clone, Copy)]
enum Leg {
    Duty(u32),
    Road(u32),
    /// Ends a test and starts the next.
    Reset,
}

impl Network {
    /// The cheapest tests. Those longer than `max_length` are cut up, which may not be cheapest.
    pub fn round(&self, max_length: Option<u32>, monitor: &Monitor) -> Result<Round, PostmanError> {
        let mut round = Round::default();
        if self.duties.is_empty() {
            return Ok(round);
        }
        let circuit = self.circuit(monitor)?;
        let mut cutter = None;
        for legs in circuit.split(|leg| matches!(leg, Leg::Reset)) {
            monitor.check()?;
            let inputs = legs.iter().filter_map(|&leg| self.arc(leg)?.input);
            match max_length.filter(|&most| inputs.clone().count() > most as usize) {
                None => round.add(inputs),
                Some(most) => {
                    cutter.get_or_insert_with(|| Cutter::new(self)).cut(legs, most, &mut round)
                }
            }
        }
        Ok(round)
    }

    fn arc(&self, leg: Leg) -> Option<Arc> {
        match leg {
            Leg::Duty(index) => Some(self.duties[index as usize]),
            Leg::Road(index) => Some(self.roads[index as usize]),
            Leg::Reset => None,
        }
    }

    /// Hierholzer's algorithm. Every end leads to a hub, and the hub to the start; the first reset
    /// is a duty, since even one test needs it.
    fn circuit(&self, monitor: &Monitor) -> Result<Vec<Leg>, PostmanError> {
        let hub = self.nodes as u32;
        let mut surplus = vec![0_i64; self.nodes + 1];
        for (from, to) in
            self.duties.iter().map(|arc| (arc.from, arc.to)).chain([(hub, self.start)])
        {
            surplus[from as usize] -= 1;
            surplus[to as usize] += 1;
        }
        let road =
            |arc: &Arc| Pipe { from: arc.from, to: arc.to, cost: INPUT_COST * length(arc) as i32 };
        let pipes: Vec<_> = (self.roads.iter().map(road))
            .chain(self.ends.iter().map(|&from| Pipe { from, to: hub, cost: 0 }))
            .chain([Pipe { from: hub, to: self.start, cost: 1 }])
            .collect();
        let mut flows = min_cost_flow(&pipes, surplus, monitor)?;

        let duties = (0..).zip(&self.duties).map(|(index, arc)| (arc.from as usize, index));
        let duties = Groups::new(self.nodes + 1, duties);
        let used = (0..).zip(&pipes).filter(|&(index, _)| flows[index as usize] > 0);
        let used: Groups<u32> =
            Groups::new(self.nodes + 1, used.map(|(index, pipe)| (pipe.from as usize, index)));
        let mut taken = vec![(0, 0); self.nodes + 1];
        let mut circuit = Vec::new();
        let mut trail = vec![(None, self.start)];
        while let Some(&(leg, node)) = trail.last() {
            let (duty, pipe) = &mut taken[node as usize];
            if let Some(&index) = duties[node as usize].get(*duty) {
                *duty += 1;
                trail.push((Some(Leg::Duty(index)), self.duties[index as usize].to));
            } else if let Some(&index) = used[node as usize].get(*pipe) {
                flows[index as usize] -= 1;
                *pipe += usize::from(flows[index as usize] == 0);
                let road = ((index as usize) < self.roads.len()).then_some(Leg::Road(index));
                let leg = road.or((node == hub).then_some(Leg::Reset));
                trail.push((leg, pipes[index as usize].to));
            } else {
                circuit.extend(leg);
                trail.pop();
            }
        }
        circuit.reverse();
        Ok(circuit)
    }
}

/// Cuts long tests into short ones that keep their duties.
struct Cutter<'a> {
    network: &'a Network,
    /// For each node, its distance from the start and the last road of that way.
    there: Vec<(u32, Option<Arc>)>,
    /// For each node, its distance to an end and the first road of that way.
    onwards: Vec<(u32, Option<Arc>)>,
}

impl<'a> Cutter<'a> {
    fn new(network: &'a Network) -> Self {
        let ways = |goals: &[u32], ends: fn(&Arc) -> (u32, u32)| {
            let roads = network.roads.iter().map(|arc| (ends(arc).0 as usize, *arc));
            let roads = Groups::new(network.nodes, roads);
            let mut ways = vec![(u32::MAX, None); network.nodes];
            goals.iter().for_each(|&goal| ways[goal as usize].0 = 0);
            let mut open: VecDeque<_> = goals.iter().copied().collect();
            while let Some(node) = open.pop_front() {
                for arc in &roads[node as usize] {
                    let (next, length) = (ends(arc).1, ways[node as usize].0 + length(arc));
                    if length < ways[next as usize].0 {
                        ways[next as usize] = (length, Some(*arc));
                        open.push_back(next);
                    }
                }
            }
            ways
        };
        let there = ways(&[network.start], |arc| (arc.from, arc.to));
        Self { network, there, onwards: ways(&network.ends, |arc| (arc.to, arc.from)) }
    }

    fn cut(&self, legs: &[Leg], most: u32, round: &mut Round) {
        // The inputs so far; and how many of them lead to the last duty, and where that ends.
        let (mut inputs, mut last) = (Vec::new(), None);
        for (leg, arc) in legs.iter().filter_map(|&leg| Some((leg, self.network.arc(leg)?))) {
            if !matches!(leg, Leg::Duty(_)) {
                inputs.extend(arc.input);
                continue;
            }
            let rest = length(&arc) + self.onwards[arc.to as usize].0;
            if last.is_none() || inputs.len() as u32 + rest > most {
                self.close(&inputs, last.take(), round);
                if self.there[arc.from as usize].0 + rest > most {
                    round.missed.push(arc);
                    continue;
                }
                let back = |node: u32| self.there[node as usize].1;
                let roads = std::iter::successors(back(arc.from), |road| back(road.from));
                inputs = roads.filter_map(|road| road.input).collect();
                inputs.reverse();
            }
            inputs.extend(arc.input);
            last = Some((inputs.len(), arc.to));
        }
        self.close(&inputs, last, round);
    }

    fn close(&self, inputs: &[InputId], last: Option<(usize, u32)>, round: &mut Round) {
        let Some((count, node)) = last else { return };
        let on = |node: u32| self.onwards[node as usize].1;
        let way = std::iter::successors(on(node), |road| on(road.to)).filter_map(|road| road.input);
        round.add(inputs[..count].iter().copied().chain(way));
    }
}

fn length(arc: &Arc) -> u32 {
    arc.input.is_some().into()
}
