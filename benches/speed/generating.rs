//! The cost and time of generated suites, beside the peers' recorded costs.

use std::collections::HashMap;
use std::time::Instant;

use fastrand::Rng;
use mealybug::core::diagram::{Diagram, Undefined};
use mealybug::core::document::Bound;
use mealybug::core::generate::{Method, Options, generate};
use mealybug::core::machine::Machine;
use mealybug::core::monitor::Monitor;
use mealybug::core::samples::{RandomModel, chain};
use mealybug::core::words::grouped;

use crate::{corpus, protocol};

/// The targets for compact differ above this many states.
const SMALL: usize = 113;

fn rows(file: &str) -> Vec<HashMap<String, String>> {
    let Some(path) = corpus(file) else { return Vec::new() };
    let reader = csv::ReaderBuilder::new().delimiter(b'\t').from_path(path);
    reader.unwrap().deserialize().map(Result::unwrap).collect()
}

/// The suite's cost and the seconds that it took, or why there is none.
fn measure(machine: &Machine, method: Method, extra_states: u32) -> Result<(u64, f64), String> {
    let options = Options { bound: Bound::ExtraStates(extra_states), ..Options::default() };
    let start = Instant::now();
    let generated = generate(machine, method, &options, &Monitor::default());
    let seconds = start.elapsed().as_secs_f64();
    generated.map(|it| (it.tree.cost(machine), seconds)).map_err(|error| error.to_string())
}

fn summarise(what: &str, ratios: &[f64]) {
    let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
    let worst = ratios.iter().copied().fold(0.0, f64::max);
    println!("{what}: geometric mean {mean:.3}, worst {worst:.3}, of {}", ratios.len());
}

/// Compact against the lowest cost of any peer.
pub fn compact() {
    let best = rows("peer-best.tsv");
    for (extra_states, is_small) in [(0, true), (0, false), (1, true)] {
        let mut ratios = Vec::new();
        for row in best.iter().filter(|row| row["extra_states"] == extra_states.to_string()) {
            if (row["states"].parse::<usize>().unwrap() <= SMALL) == is_small {
                let machine = Machine::compile(&protocol(&row["model"]).unwrap()).unwrap();
                let (cost, seconds) = measure(&machine, Method::Compact, extra_states).unwrap();
                let ratio = cost as f64 / row["best_cost"].parse::<f64>().unwrap();
                println!("{:45} {:>10} {ratio:.3} {seconds:6.2} s", row["model"], grouped(cost));
                ratios.push(ratio);
            }
        }
        let size = if is_small { "up to" } else { "above" };
        summarise(&format!("{extra_states} extra, {size} {SMALL} states"), &ratios);
    }
}

/// Each classic method against FSMlib's of that name.
pub fn classic() {
    let mut machines = HashMap::new();
    let runs = rows("peer-runs.tsv");
    let runs = runs.iter().filter(|row| row["tool"] == "FSMlib" && row["status"] == "ok");
    for (method, extra_states) in itertools::iproduct!(Method::ALL, [0, 1]) {
        let mut ratios = Vec::new();
        for row in runs.clone().filter(|row| Method::from_name(&row["method"]) == Some(method)) {
            if row["extra_states"] == extra_states.to_string() {
                let compile = || Machine::compile(&protocol(&row["model"]).unwrap()).unwrap();
                let machine = machines.entry(&row["model"]).or_insert_with(compile);
                let (cost, _) = measure(machine, method, extra_states).unwrap();
                ratios.push(cost as f64 / row["cost"].parse::<f64>().unwrap());
            }
        }
        if !ratios.is_empty() {
            summarise(&format!("{:4} {extra_states} extra", method.name()), &ratios);
        }
    }
}

/// Every method on machines of awkward shapes.
pub fn shapes() {
    let draw = |shape: RandomModel| shape.draw(&mut Rng::with_seed(1));
    let sparse =
        |undefined| RandomModel { density: 0.5, undefined, ..RandomModel::mealy(300, 12, 4) };
    let models: [(&str, Diagram); 6] = [
        ("chain of 1,000", chain(1000)),
        ("random, 100,000 states", draw(RandomModel::mealy(100_000, 4, 4))),
        ("random, 2 inputs and outputs", draw(RandomModel::mealy(5000, 2, 2))),
        ("random, 1,000 inputs", draw(RandomModel::mealy(30, 1000, 2))),
        ("half specified", draw(sparse(Undefined::Unspecified))),
        ("half refused", draw(sparse(Undefined::Refused))),
    ];
    for (name, diagram) in models {
        println!("{name}");
        let machine = Machine::compile(&diagram).unwrap();
        for method in Method::ALL {
            match measure(&machine, method, 0) {
                Ok((cost, seconds)) => {
                    println!("  {:17}{:>12} {seconds:7.3} s", method.name(), grouped(cost))
                }
                Err(error) => println!("  {:17}{error:.80}", method.name()),
            }
        }
    }
}
