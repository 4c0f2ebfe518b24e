//! A first array, a row at a time, each value the one that covers most (after Cohen's AETG).

use std::cmp::Reverse;

use fastrand::Rng;
use fixedbitset::FixedBitSet;
use itertools::Itertools;

use super::array::Array;
use super::oracle::Oracle;
use super::tuples::Tuples;
use super::{Level, Row, constructions};
use crate::core::monitor::Cancelled;

/// The smallest full array that starts from nothing, or from the allowed rows of a construction.
pub fn smallest_start<'a>(
    tuples: &'a Tuples,
    needed: &FixedBitSet,
    fixed: &'a [&'a [(usize, Level)]],
    oracle: &mut Oracle,
    rng: &mut Rng,
) -> Result<Array<'a>, Cancelled> {
    let mut build = |given: Vec<Row>, rng: &mut Rng| {
        let mut array = Array::new(tuples, needed, fixed);
        for cells in fixed {
            add_row(&mut array, cells, oracle, rng)?;
        }
        for row in given {
            if oracle.allows(&row) && array.tuples_held(&row, 0) > 0 {
                array.push(row);
            }
        }
        while let Some(&tuple) = rng.choice(&array.missing) {
            oracle.monitor().check()?;
            add_row(&mut array, &tuples.cells(tuple as usize), oracle, rng)?;
        }
        Ok(array)
    };
    let mut best = build(Vec::new(), rng)?;
    if best.rows.len() > best.least_rows {
        for given in constructions::below(best.rows.len(), tuples, rng) {
            let other = build(given, rng)?;
            if other.rows.len() < best.rows.len() {
                best = other;
            }
        }
    }
    Ok(best)
}

/// Adds a row that holds `cells`, which are known to be possible.
fn add_row(
    array: &mut Array,
    cells: &[(usize, Level)],
    oracle: &mut Oracle,
    rng: &mut Rng,
) -> Result<(), Cancelled> {
    let tuples = array.tuples;
    // Always an allowed row that holds the cells chosen so far.
    let mut row = oracle.complete(cells)?.expect("the cells are possible");
    let mut chosen = cells.to_vec();
    let mut is_chosen = vec![false; row.len()];
    cells.iter().for_each(|cell| is_chosen[cell.0] = true);
    let mut columns = (0..row.len()).filter(|&column| !is_chosen[column]).collect_vec();
    rng.shuffle(&mut columns);
    for column in columns {
        is_chosen[column] = true;
        let mut gains = (0..tuples.sizes[column]).map(|level| (0u32, level)).collect_vec();
        for (set, stride) in &tuples.sets_of[column] {
            if tuples.members(set).iter().all(|member| is_chosen[member.column as usize]) {
                let first = tuples.of(set, &row) - (row[column] * stride) as usize;
                for (gain, level) in &mut gains {
                    *gain += u32::from(array.counts[first + (*level * stride) as usize] == 0);
                }
            }
        }
        rng.shuffle(&mut gains);
        gains.sort_by_key(|&(gain, _)| Reverse(gain));
        for (_, level) in gains {
            chosen.push((column, level));
            if oracle.allows_change(&mut row, column, level) {
                row[column] = level;
                break;
            } else if let Some(other) = oracle.complete(&chosen)? {
                row = other;
                break;
            }
            chosen.pop();
        }
    }
    array.push(row);
    Ok(())
}
