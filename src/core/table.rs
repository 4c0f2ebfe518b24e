//! The transition table as it is read and typed: a cell is `next state / output`.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Symbol;
use super::diagram::{Diagram, Kind, State};
use super::ids::{EdgeId, VertexId};

/// New text for the cell of a state and an input.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cell {
    pub vertex: VertexId,
    pub input: Symbol,
    pub text: String,
}

impl Diagram {
    /// The text of a cell that holds `edges`.
    pub fn cell_text(&self, edges: &[EdgeId]) -> String {
        let entry = |&edge: &EdgeId| {
            let (target, output) = (&self[self[edge].to].name, &self[edge].output);
            match self.kind == Kind::Moore || output.is_empty() {
                true => target.to_string(),
                false => format!("{target} / {output}"),
            }
        };
        edges.iter().map(entry).join("; ")
    }

    /// Replaces the transitions of each cell. A name that no state has makes a new, unplaced one.
    pub fn set_cells(&mut self, cells: &[Cell]) {
        let places: FxHashSet<_> = cells.iter().map(|cell| (cell.vertex, &cell.input)).collect();
        let old_inputs = self.inputs();
        let mut named: FxHashMap<_, _> =
            self.vertices().rev().map(|vertex| (self[vertex].name.clone(), vertex)).collect();
        let calls = self.calls.iter().map(|(&edge, calls)| (self[edge].clone(), calls.clone()));
        let calls = calls.into_group_map_by(|(old, _)| (old.from, old.input.clone()));
        self.retain_transitions(|_, t| !places.contains(&(t.from, &t.input)));

        for Cell { vertex, input, text } in cells {
            for (target, output) in entries(text, |name| named.contains_key(name)) {
                let to = *(named.entry(target.into()))
                    .or_insert_with(|| self.add_state(State::named(target)));
                // Calls stay with their target where the cell had several.
                let old = calls.get(&(*vertex, input.clone())).into_iter().flatten();
                let calls = old.min_by_key(|(old, _)| old.to != to).map_or(&[][..], |it| &it.1);
                self.set_calls(EdgeId::new(self.transitions.len()), calls);
                if self.kind != Kind::Moore {
                    self.add_transition(*vertex, input, output, to);
                } else {
                    self.add_transition(*vertex, input, "", to);
                    if !output.is_empty() {
                        self[to].output = output.into();
                    }
                }
            }
        }
        // Clearing a column's last cell must not make the column vanish.
        let inputs = self.inputs();
        let emptied = old_inputs.into_iter().filter(|input| inputs.binary_search(input).is_err());
        self.declared_inputs.extend(emptied);
        self.drop_unused_bends();
    }
}

/// The targets and outputs in a cell. Names and outputs may hold `/` and `;` themselves, so those
/// divide only where what comes before them is a state.
fn entries(text: &str, is_state: impl Fn(&str) -> bool) -> Vec<(&str, &str)> {
    let known = |entry| {
        let ends = str::match_indices(entry, '/').map(|(at, _)| at).chain([entry.len()]);
        let mut splits =
            ends.map(|at| (entry[..at].trim(), entry.get(at + 1..).unwrap_or("").trim()));
        splits.rfind(|(target, _)| is_state(target))
    };
    let text = text.trim();
    if matches!(text, "" | "-") && !is_state(text) {
        return Vec::new();
    }
    text.split(';').map(known).collect::<Option<_>>().unwrap_or_else(|| {
        let (target, output) = text.split_once('/').unwrap_or((text, ""));
        vec![known(text).unwrap_or((target.trim(), output.trim()))]
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::core::samples::four;

    #[test]
    fn cells_divide_only_after_states() {
        let read = |text| entries(text, |name| ["p", "q", "on/off"].contains(&name));
        assert_eq!(read(" p/1 "), [("p", "1")]);
        assert_eq!(read("p / 0; q"), [("p", "0"), ("q", "")]);
        assert_eq!(read("on/off / a/b; c"), [("on/off", "a/b; c")]);
        assert_eq!(read("new / x"), [("new", "x")]);
        assert_eq!(read("-"), []);
    }

    #[test]
    fn setting_cells_adds_states_and_keeps_emptied_columns() {
        let mut diagram = four();
        let cell = |vertex, input: &str, text: &str| Cell {
            vertex,
            input: input.into(),
            text: text.into(),
        };
        let mut cells = diagram.vertices().map(|vertex| cell(vertex, "a", "")).collect_vec();
        cells.push(cell(VertexId(0), "b", "end / 7"));
        diagram.set_cells(&cells);
        assert_eq!((diagram.states.len(), diagram.transitions.len()), (5, 4));
        assert_eq!(diagram.cell_text(&[EdgeId(3)]), "end / 7");
        assert_eq!(diagram.inputs(), ["a", "b"]);
    }
}
