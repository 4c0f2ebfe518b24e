//! Layouts of a fixed figure: circles, a spiral, a tree, and chance.

use std::cmp::Reverse;
use std::f32::consts::{PI, TAU};

use emath::{Pos2, Vec2, pos2};

use super::graph::Graph;

/// The radius at which `count` states on a circle are 1 apart.
fn radius_for(count: usize) -> f32 {
    if count < 2 { 0.0 } else { 0.5 / (PI / count as f32).sin() }
}

/// Clockwise from the left, where the initial arrow has room.
fn put_on_circle(places: &mut [Pos2], states: &[usize], radius: f32) {
    for (rank, &state) in states.iter().enumerate() {
        let angle = PI + TAU * rank as f32 / states.len() as f32;
        places[state] = (Vec2::angled(angle) * radius).to_pos2();
    }
}

pub fn circle(graph: &Graph) -> Vec<Pos2> {
    let mut places = vec![Pos2::ZERO; graph.len()];
    put_on_circle(&mut places, &graph.preorder(), radius_for(graph.len()));
    places
}

pub fn two_circles(graph: &Graph) -> Vec<Pos2> {
    let mut busiest = graph.order.clone();
    busiest.sort_by_key(|&state| Reverse(graph.neighbours(state).len()));
    let mut is_inner = vec![false; graph.len()];
    busiest[..graph.len() / 3].iter().for_each(|&state| is_inner[state] = true);
    let (inner, outer): (Vec<_>, Vec<_>) = graph.preorder().iter().partition(|&&s| is_inner[s]);
    let mut places = vec![Pos2::ZERO; graph.len()];
    let radius = radius_for(inner.len());
    put_on_circle(&mut places, &inner, radius);
    put_on_circle(&mut places, &outer, radius_for(outer.len()).max(radius + 1.0));
    places
}

/// An Archimedean spiral, outwards from the initial state, with turns 1 apart.
pub fn spiral(graph: &Graph) -> Vec<Pos2> {
    let mut places = vec![Pos2::ZERO; graph.len()];
    for (rank, state) in graph.preorder().into_iter().enumerate() {
        let angle = (2.0 * TAU * (rank as f32 + 0.8)).sqrt();
        places[state] = (Vec2::angled(angle) * angle / TAU).to_pos2();
    }
    places
}

/// Each leaf has a column, and each parent stands over the middle of its children.
pub fn tree(graph: &Graph) -> Vec<Pos2> {
    let preorder = graph.preorder();
    let mut children: Vec<Option<(f32, f32)>> = vec![None; graph.len()];
    let mut places = vec![Pos2::ZERO; graph.len()];
    let mut next_leaf = 0.0;
    for &state in preorder.iter().rev() {
        let x = children[state].map(|(left, right)| left.midpoint(right)).unwrap_or_else(|| {
            next_leaf -= 1.0;
            next_leaf
        });
        places[state] = pos2(x, graph.depth[state] as f32);
        if let Some(parent) = graph.parent[state] {
            children[parent] = Some((x, children[parent].map_or(x, |(_, right)| right)));
        }
    }
    places
}

/// Each state somewhere in a cell of its own, so that none overlap.
pub fn random(graph: &Graph, seed: u64) -> Vec<Pos2> {
    let mut rng = fastrand::Rng::with_seed(seed);
    let side = (1.5 * graph.len() as f32).sqrt().ceil() as u32;
    let mut cells: Vec<u32> = (0..side * side).collect();
    rng.shuffle(&mut cells);
    let mut within = |cell: u32| cell as f32 + 0.4 * rng.f32();
    cells[..graph.len()].iter().map(|cell| pos2(within(cell % side), within(cell / side))).collect()
}
