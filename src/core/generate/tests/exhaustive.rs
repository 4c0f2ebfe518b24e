//! Every complete method against every small implementation.

use fastrand::Rng;

use super::*;
use crate::core::conformance::{Implementation, observable, shortest_failure};
use crate::core::diagram::Kind;
use crate::core::ids::{InputId, NodeId, OutputId};
use crate::core::machine::Step;
use crate::core::samples::{FOUR_SUITES, RandomModel};

/// Builds each implementation that passes a suite, a cell at a time as the suite needs it.
struct Enumeration<'a> {
    model: &'a Machine,
    most: usize,
    /// Each step of the suite: its parent's index, its input and what the model does.
    steps: Vec<(usize, InputId, Step)>,
    reached: Vec<StateId>,
    table: Vec<Option<Step>>,
}

impl Implementation for Enumeration<'_> {
    fn initial(&self) -> StateId {
        StateId(0)
    }

    /// A cell that no test uses may answer anything, so it gives an answer that is always wrong.
    fn step(&self, state: StateId, input: InputId) -> Step {
        self.table[self.model.cell(state, input)].unwrap_or(Step::last(OutputId(u32::MAX)))
    }
}

impl Enumeration<'_> {
    fn finds_faulty(&mut self, index: usize, used: usize) -> bool {
        let Some(&(parent, input, expected)) = self.steps.get(index) else {
            return shortest_failure(self.model, self).is_some();
        };
        let cell = self.model.cell(self.reached[parent], input);
        let before = self.table[cell];
        let choices = match (before, expected.target()) {
            (Some(step), _) => vec![step],
            (None, None) => vec![expected],
            (None, Some(_)) => {
                let targets = StateId::range(self.most.min(used + 1));
                targets.map(|target| Step::to(target, expected.output)).collect()
            }
        };
        let found = choices.into_iter().filter(|step| step.output == expected.output).any(|step| {
            self.table[cell] = Some(step);
            self.reached[index + 1] = step.target().unwrap_or(StateId(0));
            self.finds_faulty(index + 1, used.max(self.reached[index + 1].index() + 1))
        });
        self.table[cell] = before;
        found
    }
}

/// Goes by the tests that a user would get, not by the generator's own tree.
fn is_complete(model: &Machine, tests: &[crate::core::document::Test], most: usize) -> bool {
    let tree = TestTree::of_tests(model, tests);
    let mut steps = Vec::new();
    let mut open: Vec<(NodeId, StateId, usize)> = vec![(TestTree::ROOT, model.initial(), 0)];
    while let Some((node, state, index)) = open.pop() {
        let shown = model.probe().filter(|_| model.kind() == Kind::Moore && !tests.is_empty());
        steps.extend(shown.map(|probe| (index, probe, model.step(state, probe))));
        for input in observable(model) {
            let Some(child) = tree.child(node, input) else { continue };
            let step = model.step(state, input);
            steps.push((index, input, step));
            open.extend(step.target().map(|target| (child, target, steps.len())));
        }
    }
    let reached = vec![StateId(0); steps.len() + 1];
    let table = vec![None; most * model.column_count()];
    !Enumeration { model, most, steps, reached, table }.finds_faulty(0, 1)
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
    for round in 0..1500 {
        let extra = round % 3;
        let shape =
            RandomModel::any(&mut rng, 6 - 2 * extra + extra / 2, if extra == 2 { 2 } else { 3 });
        let diagram = shape.draw(&mut rng);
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
    assert!(complete.all(|method| checked[method as usize] > 700), "{checked:?}");
}
