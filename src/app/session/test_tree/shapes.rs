//! How egui_graphs draws the test tree: in the diagram's font and colours, with level labels.

use egui::epaint::{CubicBezierShape, RectShape, TextShape};
use egui::{Align2, Color32, Pos2, Rect, Shape, Stroke, StrokeKind, Vec2, pos2, vec2};
use egui_graphs::{DisplayEdge, DisplayNode, DrawContext, EdgeProps, Node, NodeProps};
use petgraph::Directed;
use petgraph::stable_graph::DefaultIx;

use crate::app::canvas::{is_legible, zoomed_font};
use crate::app::theme::{Palette, Tone};
use crate::drawing::font::text_width;

const FONT_SIZE: f32 = 13.0;
const NODE_HEIGHT: f32 = 20.0;
/// From one leaf to the next.
pub const LEAF_HEIGHT: f32 = 24.0;
/// The part of an edge that curves from its parent to its own level.
pub const BEND_WIDTH: f32 = 18.0;

/// A node's payload says whether the selected test passes through it.
pub type Graph = egui_graphs::Graph<bool, (), Directed, DefaultIx, Capsule, Bough>;

pub fn node_width(name: &str) -> f32 {
    (text_width(name, FONT_SIZE) + 14.0).max(NODE_HEIGHT)
}

pub fn label_width(label: &str) -> f32 {
    text_width(label, FONT_SIZE) + 10.0
}

#[derive(Clone)]
pub struct Capsule {
    rect: Rect,
    name: String,
    is_on_path: bool,
}

impl From<NodeProps<bool>> for Capsule {
    fn from(node: NodeProps<bool>) -> Self {
        let size = vec2(node_width(&node.label), NODE_HEIGHT);
        let rect = Align2::LEFT_CENTER.anchor_size(node.location(), size);
        Self { rect, name: node.label, is_on_path: node.payload }
    }
}

impl DisplayNode<bool, (), Directed, DefaultIx> for Capsule {
    fn closest_boundary_point(&self, direction: Vec2) -> Pos2 {
        self.rect.intersects_ray_from_center(direction)
    }

    fn shapes(&mut self, ctx: &DrawContext) -> Vec<Shape> {
        let [min, max] = [self.rect.min, self.rect.max].map(|at| ctx.meta.canvas_to_screen_pos(at));
        let (rect, palette) = (Rect::from_min_max(min, max), palette(ctx));
        let fill = if self.is_on_path { palette.wash(Tone::Accent) } else { palette.state_fill };
        let stroke = stroke(ctx, self.is_on_path);
        let outline = RectShape::new(rect, rect.height() / 2.0, fill, stroke, StrokeKind::Inside);
        let name = text(ctx, &self.name, rect.center(), Align2::CENTER_CENTER, palette.text);
        vec![outline.into(), name]
    }

    fn update(&mut self, node: &NodeProps<bool>) {
        *self = node.clone().into();
    }

    fn is_inside(&self, pos: Pos2) -> bool {
        self.rect.contains(pos)
    }
}

#[derive(Clone)]
pub struct Bough {
    label: String,
}

impl From<EdgeProps<()>> for Bough {
    fn from(edge: EdgeProps<()>) -> Self {
        Self { label: edge.label }
    }
}

type End = Node<bool, (), Directed, DefaultIx, Capsule>;

impl DisplayEdge<bool, (), Directed, DefaultIx, Capsule> for Bough {
    fn shapes(&mut self, parent: &End, child: &End, ctx: &DrawContext) -> Vec<Shape> {
        let (parent, child) = (parent.display(), child.display());
        let [from, to] = [parent.rect.right_center(), child.rect.left_center()]
            .map(|at| ctx.meta.canvas_to_screen_pos(at));
        let bend = ctx.meta.canvas_to_screen_size(BEND_WIDTH);
        let (turn, level) = (from.x + bend / 2.0, pos2(from.x + bend, to.y));
        let points = [from, pos2(turn, from.y), pos2(turn, to.y), level];
        let (stroke, palette) = (stroke(ctx, child.is_on_path), palette(ctx));
        let colour = if child.is_on_path { palette.accent } else { palette.text };
        vec![
            CubicBezierShape::from_points_stroke(points, false, Color32::TRANSPARENT, stroke)
                .into(),
            Shape::line_segment([level, to], stroke),
            text(ctx, &self.label, level.lerp(to, 0.5), Align2::CENTER_BOTTOM, colour),
        ]
    }

    fn update(&mut self, edge: &EdgeProps<()>) {
        self.label.clone_from(&edge.label);
    }

    /// An edge cannot be clicked.
    fn is_inside(&self, _: &End, _: &End, _: Pos2) -> bool {
        false
    }

    /// The widget measures a node from its location, which here is its left end.
    fn extra_bounds(&self, _: &End, child: &End) -> Option<(Pos2, Pos2)> {
        Some((child.display().rect.min, child.display().rect.max))
    }
}

fn palette(ctx: &DrawContext) -> &'static Palette {
    Palette::in_theme(ctx.ctx.theme())
}

fn stroke(ctx: &DrawContext, is_on_path: bool) -> Stroke {
    let palette = palette(ctx);
    if is_on_path { Stroke::new(2.0, palette.accent) } else { Stroke::new(1.0, palette.line) }
}

fn text(ctx: &DrawContext, text: &str, at: Pos2, anchor: Align2, colour: Color32) -> Shape {
    if !is_legible(FONT_SIZE, ctx.meta.zoom) {
        return Shape::Noop;
    }
    let font = zoomed_font(FONT_SIZE, ctx.meta.zoom.min(4.0));
    let galley = ctx.painter.layout_no_wrap(text.to_owned(), font, colour);
    TextShape::new(anchor.anchor_size(at, galley.size()).min, galley, colour).into()
}
