//! A spatial hash of rectangles, for finding what lies near a place in constant time.

use emath::{Pos2, Rect};

const NONE: u32 = u32::MAX;
/// A rectangle is filed under at most so many cells each way, however large it is.
const MOST_SPAN: i32 = 64;
/// A search gives up on a cell after so many entries, so that a heap of coincident states costs
/// linear time.
const MOST_PER_CELL: usize = 96;

type Cell = [i32; 2];

#[derive(Clone, Debug)]
struct Entry<T> {
    rect: Rect,
    cell: Cell,
    item: T,
    next: u32,
}

/// Buckets are lists linked through one arena: a vector for each would cost more than all else.
#[derive(Clone, Debug)]
pub struct Grid<T> {
    cells_per_point: f32,
    buckets: Vec<u32>,
    entries: Vec<Entry<T>>,
    free: Vec<u32>,
}

impl<T: Copy + PartialEq> Grid<T> {
    pub fn new(cell_size: f32, expected_items: usize) -> Self {
        Self {
            cells_per_point: cell_size.recip(),
            buckets: vec![NONE; (4 * expected_items + 64).next_power_of_two()],
            entries: Vec::with_capacity(2 * expected_items),
            free: Vec::new(),
        }
    }

    fn cell(&self, pos: Pos2) -> Cell {
        // Truncating makes the cells beside the axes double, which does no harm.
        [(pos.x * self.cells_per_point) as i32, (pos.y * self.cells_per_point) as i32]
    }

    fn cells(&self, rect: Rect) -> impl Iterator<Item = Cell> + use<T> {
        let (min, max) = (self.cell(rect.min), self.cell(rect.max));
        let [xs, ys] =
            [0, 1].map(|i| min[i]..max[i].min(min[i].saturating_add(MOST_SPAN)).saturating_add(1));
        ys.flat_map(move |y| xs.clone().map(move |x| [x, y]))
    }

    fn bucket(&self, [x, y]: Cell) -> usize {
        x.wrapping_add(y.wrapping_mul(0x9e37_79b1_u32 as i32)) as usize & (self.buckets.len() - 1)
    }

    pub fn insert(&mut self, rect: Rect, item: T) {
        for cell in self.cells(rect) {
            let bucket = self.bucket(cell);
            let entry = Entry { rect, cell, item, next: self.buckets[bucket] };
            if let Some(slot) = self.free.pop() {
                self.entries[slot as usize] = entry;
                self.buckets[bucket] = slot;
            } else {
                self.buckets[bucket] = self.entries.len() as u32;
                self.entries.push(entry);
            }
        }
    }

    /// Takes out `item`, which was inserted with `rect`.
    pub fn remove(&mut self, rect: Rect, item: T) {
        for cell in self.cells(rect) {
            let bucket = self.bucket(cell);
            let (mut previous, mut slot) = (NONE, self.buckets[bucket]);
            while let Some(&Entry { item: found, next, .. }) = self.entries.get(slot as usize) {
                if found == item {
                    match self.entries.get_mut(previous as usize) {
                        Some(previous) => previous.next = next,
                        None => self.buckets[bucket] = next,
                    }
                    self.free.push(slot);
                    break;
                }
                (previous, slot) = (slot, next);
            }
        }
    }

    /// Visits each item that meets `rect` once, until `found` accepts one.
    pub fn any(&self, rect: Rect, mut found: impl FnMut(Rect, T) -> bool) -> bool {
        self.cells(rect).any(|cell| {
            let mut slot = self.buckets[self.bucket(cell)];
            for _ in 0..MOST_PER_CELL {
                let Some(entry) = self.entries.get(slot as usize) else { break };
                // Of the cells that both cover, only the top left one reports the item.
                if entry.rect.intersects(rect)
                    && entry.cell == cell
                    && self.cell(entry.rect.min.max(rect.min)) == cell
                    && found(entry.rect, entry.item)
                {
                    return true;
                }
                slot = entry.next;
            }
            false
        })
    }

    /// The sum of `weight` over the items that meet `rect`.
    pub fn sum(&self, rect: Rect, mut weight: impl FnMut(Rect, T) -> f32) -> f32 {
        let mut sum = 0.0;
        self.any(rect, |rect, item| {
            sum += weight(rect, item);
            false
        });
        sum
    }
}

#[cfg(test)]
mod tests {
    use emath::{pos2, vec2};

    use super::*;

    #[test]
    fn finds_what_a_scan_finds() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut random_rect = || {
            let [x, y, width, height] = std::array::from_fn(|_| rng.f32());
            Rect::from_min_size(pos2(x - 0.5, y - 0.5) * 2000.0, vec2(width, height) * 300.0)
        };
        let rects: Vec<Rect> = (0..200).map(|_| random_rect()).collect();
        let mut grid = Grid::new(100.0, rects.len());
        rects.iter().enumerate().for_each(|(index, &rect)| grid.insert(rect, index));
        (0..100).for_each(|index| grid.remove(rects[index], index));
        (0..50).for_each(|index| grid.insert(rects[index], index));
        for _ in 0..200 {
            let (query, mut found) = (random_rect(), Vec::new());
            grid.any(query, |_, index| {
                found.push(index);
                false
            });
            found.sort_unstable();
            let scan = (0..50).chain(100..200).filter(|&index| rects[index].intersects(query));
            assert_eq!(found, scan.collect::<Vec<_>>());
        }
    }
}
