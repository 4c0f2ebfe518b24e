//! Every complete method against every small implementation.

use fastrand::Rng;

use super::*;
use crate::core::conformance::{Implementation, shortest_failure};
use crate::core::diagram::Kind;
use crate::core::document::Test;
use crate::core::ids::{InputId, NodeId, OutputId};
use crate::core::machine::Step;
use crate::core::samples::{FOUR_SUITES, RandomModel, blank_some_outputs};

/// An implementation of which only the cells that a suite has needed so far are filled in.
#[derive(Clone)]
struct Sketch<'a> {
    model: &'a Machine,
    table: Vec<Option<Step>>,
    used: usize,
}

impl Implementation for Sketch<'_> {
    fn initial(&self) -> StateId {
        StateId(0)
    }

    /// A cell that no test uses may answer anything, so it gives an answer that is always wrong.
    fn step(&self, state: StateId, input: InputId) -> Step {
        self.table[self.model.cell(state, input)].unwrap_or(Step::last(OutputId(u32::MAX)))
    }
}

/// A step of the suite: where the implementation is, the input, the model's step and the child.
type Demand = (StateId, InputId, Step, NodeId);

impl Sketch<'_> {
    fn demands(
        &self,
        tree: &TestTree,
        node: NodeId,
        expected: StateId,
        actual: StateId,
    ) -> Vec<Demand> {
        let demand = |(input, child)| (actual, input, self.model.step(expected, input), child);
        tree.children(node).map(demand).collect()
    }

    /// A step of a Moore machine answers its target's output, unless it stays and is ignored.
    fn shows(&self, from: StateId, step: Step) -> Option<Demand> {
        let probe = self.model.probe().filter(|_| self.model.kind() == Kind::Moore)?;
        let is_ignored = step == Step::undefined(self.model.undefined(), from);
        let demand = (step.target()?, probe, Step::last(step.output), TestTree::ROOT);
        (!is_ignored).then_some(demand)
    }

    /// Whether the sketch can be filled in so as to meet every demand and yet be faulty.
    fn hides_fault(mut self, tree: &TestTree, mut open: Vec<Demand>, most: usize) -> bool {
        let mut waiting = Vec::new();
        while let Some(demand @ (actual, input, expected, child)) = open.pop() {
            let cell = &mut self.table[self.model.cell(actual, input)];
            match (*cell, expected.target()) {
                (Some(step), _) if step.output != expected.output => return false,
                (_, None) => *cell = Some(expected),
                (None, _) => waiting.push(demand),
                (Some(step), Some(target)) => {
                    open.extend(self.shows(actual, step));
                    open.extend(self.demands(tree, child, target, step.target().unwrap()));
                }
            }
        }
        let Some(&(actual, input, expected, _)) = waiting.iter().min_by_key(|d| (d.0, d.1)) else {
            return shortest_failure(self.model, &self).is_some();
        };
        let cell = self.model.cell(actual, input);
        self.table[cell].is_none()
            && StateId::range(most.min(self.used + 1)).any(|target| {
                let mut next = Self { used: self.used.max(target.index() + 1), ..self.clone() };
                next.table[cell] = Some(Step::to(target, expected.output));
                next.hides_fault(tree, waiting.clone(), most)
            })
    }
}

/// Goes by the tests that a user would get, not by the generator's own tree.
fn is_complete(model: &Machine, tests: &[Test], most: usize) -> bool {
    let tree = TestTree::of_tests(model, tests);
    let sketch = Sketch { model, table: vec![None; most * model.column_count()], used: 1 };
    let open = sketch.demands(&tree, TestTree::ROOT, model.initial(), StateId(0));
    !sketch.hides_fault(&tree, open, most)
}

#[test]
fn the_enumeration_knows_the_published_verdicts() {
    let machine = Machine::compile(&four()).unwrap();
    for known in FOUR_SUITES {
        assert_eq!(
            is_complete(&machine, &suite(known.tests), 4),
            known.complete,
            "{}",
            known.tests
        );
    }
    assert!(!is_complete(&machine, &suite(FOUR_SUITES[0].tests), 5));
}

#[test]
fn no_faulty_implementation_within_the_bound_passes() {
    let mut rng = Rng::with_seed(4);
    let mut checked = [0; Method::ALL.len()];
    for round in 0..3000 {
        let extra = round % 3;
        let shape =
            RandomModel::any(&mut rng, 6 - 2 * extra + extra / 2, if extra == 2 { 2 } else { 3 });
        let mut diagram = shape.draw(&mut rng);
        if rng.bool() {
            blank_some_outputs(&mut diagram, &mut rng);
        }
        let machine = Machine::compile(&diagram).unwrap();
        let least = machine.minimal().machine.state_count();
        let bound = Bound::MaxStates(least as u32 + extra);
        let options = Options { effort: 0.02, seed: round.into(), ..with_bound(bound) };
        for method in Method::ALL.into_iter().filter(|method| method.is_complete()) {
            let Ok(generated) = generate(&machine, method, &options, &Monitor::default()) else {
                continue;
            };
            let tests = generated.tree.to_tests(&machine);
            assert!(tests.iter().all(|test| machine.run(&test.inputs).stop.is_none()));
            let most = generated.complete_up_to.unwrap();
            assert_eq!(most, least + extra as usize);
            assert!(is_complete(&machine, &tests, most), "{method:?} in round {round}: {shape:?}");
            checked[method as usize] += 1;
        }
    }
    let mut complete = Method::ALL.into_iter().filter(|method| method.is_complete());
    assert!(complete.all(|method| checked[method as usize] > 1400), "{checked:?}");
}
