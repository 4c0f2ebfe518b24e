//! The active tests as a tree of their prefixes, to explore with egui_graphs.

use egui::{Pos2, Ui};
use egui_graphs::{
    Graph, GraphView, LayoutHierarchical, LayoutStateHierarchical, SettingsNavigation,
    SettingsStyle,
};
use petgraph::stable_graph::NodeIndex;

use super::Suite;
use crate::app::action::Shell;
use crate::app::jobs::{Derived, Same};
use crate::app::theme::Palette;
use crate::app::widgets::{self, icons};
use crate::core::ids::{NodeId, StateId};
use crate::core::test_tree::TestTree;
use crate::core::words::grouped;

/// The widget draws every node in every frame, so only the top of a larger tree is shown.
const MOST_NODES: usize = 400;

const LEAF_HEIGHT: f32 = 38.0;
/// Labels are set as large as this too.
const NODE_RADIUS: f32 = 10.0;
/// The widget fits its view a frame after it has drawn it.
const SETTLING_FRAMES: u8 = 3;

/// The top of a tree, breadth first.
struct Top {
    suite: Suite,
    tree: TestTree,
    nodes: Vec<Branch>,
    total: usize,
}

struct Branch {
    node: NodeId,
    /// An index into the same list, with the label between the two.
    parent: Option<(usize, String)>,
    state: Option<StateId>,
    at: Pos2,
}

pub struct TreePane {
    top: Derived<(Suite, u32), Top>,
    graph: Option<(Same<Top>, Graph)>,
    /// The most inputs in a prefix that is shown.
    depth: u32,
    /// The widget fits the graph to the view until the user takes over.
    is_fitted: bool,
    /// The widget asks for a new frame whenever it is shown, so an idle window repeats its shapes.
    still: Option<Still>,
}

struct Still {
    of: (egui::Rect, Option<usize>, bool),
    frames: u8,
    shapes: Vec<egui::Shape>,
}

impl Default for TreePane {
    fn default() -> Self {
        Self {
            top: Derived::new("Building the test tree"),
            graph: None,
            depth: 5,
            is_fitted: true,
            still: None,
        }
    }
}

impl TreePane {
    pub fn ui(&mut self, ui: &mut Ui, suite: &Suite, selected: Option<usize>, shell: &Shell) {
        self.top.request(shell.jobs, (suite.clone(), self.depth), |(suite, depth), _| {
            Some(Top::of(suite, *depth))
        });
        let Some(top) = self.top.latest().filter(|top| top.suite == *suite) else {
            return widgets::waiting(ui, "Building the test tree");
        };
        if top.total == 1 {
            return widgets::placeholder(
                ui,
                icons::TREE_STRUCTURE,
                "No active tests",
                "Their common prefixes show here as a tree.",
                |_| {},
            );
        }
        if self.graph.take_if(|(drawn, _)| *drawn != Same::of(top)).is_some() {
            self.still = None;
        }
        let (_, graph) = self.graph.get_or_insert_with(|| (Same::of(top), top.graph()));

        let run = selected
            .and_then(|row| suite.tests.get(row))
            .map(|test| suite.machine.run(&test.inputs));
        let inputs = run.iter().flat_map(|run| run.columns(&suite.machine));
        let path: Vec<_> = inputs
            .scan(TestTree::ROOT, |node, input| {
                top.tree.child(*node, input).inspect(|&child| *node = child)
            })
            .collect();
        let palette = Palette::of(ui);
        for (index, branch) in top.nodes.iter().enumerate() {
            let is_on_path = !path.is_empty() && (index == 0 || path.contains(&branch.node));
            let colour = if is_on_path { palette.accent } else { palette.line };
            graph
                .node_mut(NodeIndex::new(index))
                .into_iter()
                .for_each(|node| node.set_color(colour));
        }

        ui.add_space(4.0);
        ui.horizontal(|ui| {
            ui.add_space(12.0);
            ui.checkbox(&mut self.is_fitted, "Fit")
                .on_hover_text("Untick to drag and to zoom with Ctrl+scroll");
            widgets::number_ui(
                ui,
                "inputs deep",
                egui::DragValue::new(&mut self.depth).range(1..=MOST_NODES).speed(0.05),
            );
            let (shown, total) = (grouped(top.nodes.len() as u64), grouped(top.total as u64));
            ui.weak(if shown == total {
                format!("{total} prefixes")
            } else {
                format!("The shortest {shown} of {total} prefixes")
            });
        });
        let of = (ui.available_rect_before_wrap(), selected, ui.visuals().dark_mode);
        let is_touched = ui.input(|input| {
            !input.events.is_empty() || input.pointer.any_down() || input.zoom_delta() != 1.0
        });
        self.still.take_if(|still| still.of != of || is_touched);
        let still = self.still.get_or_insert(Still { of, frames: 0, shapes: Vec::new() });
        if still.frames == SETTLING_FRAMES {
            return ui.painter().with_clip_rect(of.0).extend(still.shapes.iter().cloned());
        }
        let layer = ui.layer_id();
        let painted_before = ui.graphics_mut(|graphics| graphics.entry(layer).next_idx().0);
        // The nodes are placed already.
        egui_graphs::set_layout_state(
            ui,
            LayoutStateHierarchical { triggered: true, ..Default::default() },
            None,
        );
        let navigation = SettingsNavigation::new()
            .with_fit_to_screen_enabled(self.is_fitted)
            .with_zoom_and_pan_enabled(!self.is_fitted);
        let line = palette.line;
        let style = SettingsStyle::new()
            .with_labels_always(true)
            .with_edge_stroke_hook(move |_, _, _, _| egui::Stroke::new(1.0, line));
        let view = GraphView::<LayoutStateHierarchical, LayoutHierarchical>::new()
            .with_navigations(&navigation)
            .with_styles(&style);
        view.show(ui, graph);
        still.frames += 1;
        still.shapes = ui.graphics_mut(|graphics| {
            graphics
                .entry(layer)
                .all_entries()
                .skip(painted_before)
                .map(|entry| entry.shape.clone())
                .collect()
        });
    }
}

impl Top {
    fn of(suite: &Suite, depth: u32) -> Self {
        let (tree, machine) = (suite.tree(), &suite.machine);
        let mut nodes = vec![Branch {
            node: TestTree::ROOT,
            parent: None,
            state: Some(machine.initial()),
            at: Pos2::ZERO,
        }];
        let mut next = 0;
        while let Some(&Branch { node, state, at, .. }) = nodes.get(next) {
            let room = if at.x < depth as f32 { MOST_NODES - nodes.len() } else { 0 };
            for (state, (input, node)) in
                state.into_iter().cycle().zip(tree.children(node)).take(room)
            {
                let step = machine.step(state, input);
                let symbol = machine
                    .spell(&[input])
                    .next()
                    .map_or(String::new(), |symbol| format!("{symbol}/"));
                let label = format!("{symbol}{}", machine.output_text(step.output));
                nodes.push(Branch {
                    node,
                    parent: Some((next, label)),
                    state: step.target(),
                    at: at + egui::Vec2::X,
                });
            }
            next += 1;
        }
        // Each node lies in the middle of a band as high as the leaves beneath it.
        let mut leaves = vec![0.0; nodes.len()];
        for (index, branch) in nodes.iter().enumerate().rev() {
            leaves[index] = f32::max(leaves[index], 1.0);
            branch.parent.iter().for_each(|&(parent, _)| leaves[parent] += leaves[index]);
        }
        let labels =
            nodes.iter().filter_map(|branch| Some(branch.parent.as_ref()?.1.chars().count()));
        let level_width =
            0.62 * NODE_RADIUS * labels.max().unwrap_or(0).min(40) as f32 + 5.0 * NODE_RADIUS;
        let mut free_from = vec![0.0; nodes.len()];
        for (index, branch) in nodes.iter_mut().enumerate() {
            if let Some((parent, _)) = branch.parent {
                free_from[index] = free_from[parent];
                free_from[parent] += leaves[index];
            }
            branch.at.x *= level_width;
            branch.at.y = (free_from[index] + leaves[index] / 2.0) * LEAF_HEIGHT;
        }
        Self { suite: suite.clone(), total: tree.node_count(), tree, nodes }
    }

    fn graph(&self) -> Graph {
        let mut graph: Graph = Graph::new();
        for branch in &self.nodes {
            let name = branch
                .state
                .map_or(String::new(), |state| self.suite.machine.state_name(state).to_string());
            let node = graph.add_node_with_label_and_location((), name, branch.at);
            graph
                .node_mut(node)
                .into_iter()
                .for_each(|node| node.display_mut().radius = NODE_RADIUS);
            if let Some((parent, label)) = &branch.parent {
                let edge =
                    graph.add_edge_with_label(NodeIndex::new(*parent), node, (), label.clone());
                graph.edge_mut(edge).into_iter().for_each(|edge| edge.display_mut().tip_size = 7.0);
            }
        }
        graph
    }
}
