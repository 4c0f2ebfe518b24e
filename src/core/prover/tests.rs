use fastrand::Rng;
use itertools::Itertools;

use super::*;
use crate::core::machine::Machine;
use crate::core::samples::{FOUR_SUITES, RandomModel, four, letters, suite};

fn four_with<'a>(machine: &'a Machine, tests: &str, extra_states: usize) -> Prover<'a> {
    let mut prover = Prover::new(machine, extra_states);
    prover.add_tree(&TestTree::of_tests(machine, &suite(tests)));
    for word in ["", "a", "b", "ab"] {
        let place = prover.extend(Place::ROOT, machine.run(&letters(word).inputs).columns(machine));
        prover.set_basis(place);
    }
    prover.propagate(&Monitor::default()).unwrap();
    prover
}

#[test]
fn the_w_suite_of_four_is_proved_only_whole_and_without_extra_states() {
    let machine = Machine::compile(&four()).unwrap();
    assert_eq!(four_with(&machine, FOUR_SUITES[0].tests, 0).gap(), None);
    assert!(four_with(&machine, FOUR_SUITES[1].tests, 0).gap().is_some());
    assert!(four_with(&machine, FOUR_SUITES[0].tests, 1).gap().is_some());
}

#[test]
fn rolling_back_restores_every_place() {
    let mut rng = Rng::with_seed(1);
    let machine = Machine::compile(&RandomModel::mealy(4, 2, 3).draw(&mut rng)).unwrap();
    let machine = machine.minimal().machine;
    let mut grow = |prover: &mut Prover, tests| {
        for _ in 0..tests {
            prover.extend(Place::ROOT, (0..8).map(|_| InputId(rng.u32(..2))));
            prover.open_places(true).into_iter().for_each(|place| _ = prover.set_basis(place));
            prover.propagate(&Monitor::default()).unwrap();
        }
    };
    let picture = |prover: &Prover| {
        let basis = machine.states().filter_map(|state| prover.basis(state));
        let view = |place| {
            let children = machine.inputs().map(|input| prover.child(place, input)).collect_vec();
            (place, children, prover.rivals(place).collect_vec())
        };
        basis.chain(prover.open_places(true)).map(view).collect_vec()
    };
    let mut prover = Prover::new(&machine, 0);
    let mut marks = Vec::new();
    for tests in [3, 5, 10, 200] {
        marks.push((prover.checkpoint(), picture(&prover)));
        grow(&mut prover, tests);
    }
    assert!(machine.states().all(|state| prover.is_verified(state, InputId(0))));
    for (checkpoint, before) in marks.into_iter().rev() {
        for _ in 0..2 {
            prover.roll_back(checkpoint);
            assert_eq!(picture(&prover), before);
            grow(&mut prover, 30);
        }
    }
}
