//! Painting a scene: only what is in view, and in less detail the more of it there is.

use egui::emath::TSTransform;
use egui::epaint::{CubicBezierShape, Mesh};
use egui::{Align2, Color32, FontId, Painter, Pos2, Rect, Shape, Stroke, StrokeKind, vec2};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Mark, Marks, Scene};
use crate::app::fonts;
use crate::app::theme::{Palette, Tone};
use crate::core::diagram::ArcId;
use crate::core::edit::Selection;
use crate::core::ids::{EdgeId, VertexId};
use crate::drawing::label_text;
use crate::drawing::shapes::{ArcShape, Arrow, NoteShape, StateShape, TextLine};

/// Text under this size on screen is left out.
const SMALLEST_TEXT: f32 = 4.5;
/// With more arcs in view, unmarked ones are hairlines without labels.
const MOST_DETAILED_ARCS: usize = 900;
const MOST_NAMED_STATES: usize = 1500;
/// Names under this size on screen are repeated beside their states, if those are few enough.
const SMALLEST_NAME: f32 = 6.0;
const MOST_TAGGED_STATES: usize = 130;
const LEAST_TAGGED_ZOOM: f32 = 0.1;
/// With more marked transitions in view, their badges would hide the drawing.
const MOST_EDGE_BADGES: usize = 60;
const DIMMED: f32 = 0.22;

pub struct Brush<'a> {
    pub painter: &'a Painter,
    pub palette: &'a Palette,
    pub screen_from_canvas: TSTransform,
}

/// What decides how each part looks.
pub struct Emphasis<'a> {
    pub marks: &'a Marks,
    pub selection: &'a Selection,
    pub shows_notes: bool,
}

/// How one arc looks.
#[derive(Clone, Copy, Default)]
struct ArcLook<'a> {
    mark: Option<&'a Mark>,
    marked_edges: usize,
    is_selected: bool,
}

impl Brush<'_> {
    fn zoom(&self) -> f32 {
        self.screen_from_canvas.scaling
    }

    fn line_width(&self) -> f32 {
        (1.35 * self.zoom()).clamp(0.8, 4.0)
    }

    fn marked_stroke(&self, mark: &Mark) -> Stroke {
        let width = self.line_width().max(1.2) * (1.0 + 1.8 * mark.weight);
        Stroke::new(width, self.palette.tone(mark.tone))
    }

    pub fn scene(&self, scene: &Scene, emphasis: &Emphasis) {
        let geometry = &scene.geometry;
        let view = self.screen_from_canvas.inverse() * self.painter.clip_rect();
        let looks = arc_looks(scene, emphasis);
        let focus = scene.style.focus;
        let touches_focus = |arc: ArcId| focus.is_some_and(|v| arc.from == v || arc.to == v);
        let dims = emphasis.marks.dims_rest || focus.is_some();
        let opacity = |stands_out: bool| if dims && !stands_out { DIMMED } else { 1.0 };

        for (index, note) in geometry.notes.iter().enumerate().filter(|_| emphasis.shows_notes) {
            self.note(note, emphasis.selection.notes.contains(&index));
        }

        let in_view = |arc: &&ArcShape| {
            arc.arrow.bounds.intersects(view)
                || (!arc.label.is_empty() && arc.label_rect.intersects(view))
        };
        let (mut prominent, mut plain): (Vec<_>, Vec<_>) = (geometry.arcs.iter().filter(in_view))
            .partition(|arc| touches_focus(arc.id) || looks.contains_key(&arc.id));
        if plain.len() > MOST_DETAILED_ARCS {
            let fade = (MOST_DETAILED_ARCS as f32 / plain.len() as f32).sqrt().clamp(0.1, 0.6);
            let colour = self.palette.line.gamma_multiply(fade * opacity(false));
            self.hairlines(plain.drain(..).map(|arc| (arc, colour)));
        }
        let look = |arc: &ArcShape| looks.get(&arc.id).copied().unwrap_or_default();
        if prominent.len() > MOST_DETAILED_ARCS {
            let tone = |arc| look(arc).mark.map_or(Tone::Accent, |mark| mark.tone);
            let colour = |arc| self.palette.tone(tone(arc)).gamma_multiply(0.5);
            self.hairlines(prominent.drain(..).map(|arc| (arc, colour(arc))));
        }
        let line =
            |opacity| Stroke::new(self.line_width(), self.palette.line.gamma_multiply(opacity));
        plain.iter().for_each(|arc| self.arrow(&arc.arrow, line(opacity(false)), false));
        prominent.iter().for_each(|arc| self.prominent_arrow(arc, look(arc)));
        if let Some(arrow) = &geometry.initial_arrow {
            self.arrow(arrow, line(1.0), false);
        }

        let beside_prominent: FxHashSet<_> =
            prominent.iter().flat_map(|arc| [arc.id.from, arc.id.to]).chain(focus).collect();
        let states = VertexId::range(geometry.states.len()).zip(&geometry.states);
        let states =
            states.filter(|(_, state)| state.rect.expand(40.0).intersects(view)).collect_vec();
        for &(vertex, state) in &states {
            let mark = emphasis.marks.vertices.get(&vertex);
            let opacity = opacity(mark.is_some() || beside_prominent.contains(&vertex)).max(0.4);
            if emphasis.selection.vertices.contains(&vertex) {
                self.halo(state.rect, self.palette.accent);
            }
            self.state(state, mark, opacity, states.len() <= MOST_NAMED_STATES);
        }

        for arc in &plain {
            self.label_ground(arc, opacity(false));
            for line in &arc.label {
                let colour =
                    if line.edge.is_some() { self.palette.text } else { self.palette.quiet };
                self.text(&line.line, colour.gamma_multiply(opacity(false)));
            }
        }
        let has_room_for_tags =
            states.len() <= MOST_TAGGED_STATES && self.zoom() >= LEAST_TAGGED_ZOOM;
        for &(vertex, state) in states.iter().filter(|_| has_room_for_tags) {
            if state.name.font_size * self.zoom() < SMALLEST_NAME {
                self.name_tag(state, opacity(beside_prominent.contains(&vertex)).max(0.4));
            }
        }
        let has_badges = looks.values().map(|l| l.marked_edges).sum::<usize>() <= MOST_EDGE_BADGES;
        prominent.iter().for_each(|arc| self.prominent_label(scene, arc, emphasis, has_badges));
        for &(vertex, state) in &states {
            let rect = self.screen_from_canvas * state.rect;

            if let Some(mark) =
                emphasis.marks.vertices.get(&vertex).filter(|_| rect.height() > 14.0)
            {
                // On its shoulder, as loops and captions take the top and the bottom.
                let shoulder = rect.right_top() + vec2(-0.2, 0.1) * rect.height();
                self.badge(shoulder, Align2::LEFT_CENTER, mark);
            }
        }
    }

    pub fn arrow(&self, arrow: &Arrow, stroke: Stroke, is_dashed: bool) {
        let to_screen = |pos| self.screen_from_canvas * pos;
        let points = (arrow.curve.iter())
            .flat_map(|&segment| bezier(segment.map(to_screen)).flatten(Some(0.1)))
            .dedup()
            .collect_vec();
        if is_dashed {
            self.painter.extend(Shape::dashed_line(&points, stroke, 7.0, 5.0));
        } else {
            self.painter.line(points, stroke);
        }
        let outline = Stroke::new((stroke.width - self.line_width()).clamp(0.0, 2.0), stroke.color);
        let head = arrow.head.map(to_screen).to_vec();
        self.painter.add(Shape::convex_polygon(head, stroke.color, outline));
    }

    /// A soft ring round a state.
    pub fn halo(&self, state_rect: Rect, colour: Color32) {
        let rect = self.screen_from_canvas * state_rect;
        let stroke = Stroke::new((5.0 * self.zoom()).clamp(3.0, 7.0), colour.gamma_multiply(0.35));
        self.painter.rect_stroke(rect, rect.height() / 2.0, stroke, StrokeKind::Outside);
    }

    /// A soft band along an arc.
    pub fn glow(&self, arrow: &Arrow, colour: Color32) {
        let stroke = Stroke::new(self.line_width() + 6.0, colour.gamma_multiply(0.22));
        for segment in &arrow.curve {
            let points =
                bezier(segment.map(|pos| self.screen_from_canvas * pos)).flatten(Some(0.1));
            self.painter.line(points, stroke);
        }
    }

    /// A point to drag.
    pub fn handle(&self, pos: Pos2) {
        let stroke = Stroke::new(1.5, self.palette.accent);
        self.painter.circle(self.screen_from_canvas * pos, 4.5, self.palette.canvas, stroke);
    }

    /// Thousands of arcs as one mesh, without heads or smoothing.
    fn hairlines<'a>(&self, arcs: impl ExactSizeIterator<Item = (&'a ArcShape, Color32)>) {
        let pieces: u8 = if arcs.len() > 10 * MOST_DETAILED_ARCS { 2 } else { 4 };
        let mut mesh = Mesh::default();
        for (arc, colour) in arcs {
            for segment in &arc.arrow.curve {
                let curve = bezier(segment.map(|pos| self.screen_from_canvas * pos));
                let points = (0..=pieces).map(|at| curve.sample(f32::from(at) / f32::from(pieces)));
                for (a, b) in points.tuple_windows() {
                    let side = (b - a).normalized().rot90() * 0.5;
                    let first = mesh.vertices.len() as u32;
                    for corner in [a + side, a - side, b + side, b - side] {
                        mesh.colored_vertex(corner, colour);
                    }
                    mesh.add_triangle(first, first + 1, first + 2);
                    mesh.add_triangle(first + 1, first + 2, first + 3);
                }
            }
        }
        self.painter.add(mesh);
    }

    fn prominent_arrow(&self, arc: &ArcShape, look: ArcLook) {
        if look.is_selected {
            self.glow(&arc.arrow, self.palette.accent);
        }
        let plain = if look.is_selected { self.palette.accent } else { self.palette.line };
        let plain = Stroke::new(self.line_width(), plain);
        match look.mark {
            // The arc stays while one of its transitions does.
            Some(mark) if mark.is_dashed && look.marked_edges < arc.edges.len() => {
                self.arrow(&arc.arrow, plain, false);
            }
            Some(mark) => self.arrow(&arc.arrow, self.marked_stroke(mark), mark.is_dashed),
            None => self.arrow(&arc.arrow, plain, false),
        }
    }

    /// Fades the lines that cross a label, and ties one that stands apart to its arc.
    fn label_ground(&self, arc: &ArcShape, opacity: f32) {
        if !arc.label.first().is_some_and(|line| self.is_legible(&line.line)) {
            return;
        }
        if let Some(ends) = arc.leader {
            let ends = ends.map(|pos| self.screen_from_canvas * pos);
            let colour = self.palette.line.gamma_multiply(0.5 * opacity);
            self.painter.line_segment(ends, (0.8, colour));
            self.painter.circle_filled(ends[0], 1.5 * self.line_width(), colour);
        }
        for line in &arc.label {
            let ground = self.palette.canvas.gamma_multiply(0.85 * opacity);
            self.painter.rect_filled(self.screen_from_canvas * line.line.rect, 0, ground);
        }
    }

    /// A label whose marked transitions show even where they were folded away.
    fn prominent_label(
        &self,
        scene: &Scene,
        arc: &ArcShape,
        emphasis: &Emphasis,
        has_badges: bool,
    ) {
        let mark_of = |edge: EdgeId| emphasis.marks.edges.get(&edge);
        self.label_ground(arc, 1.0);
        for line in &arc.label {
            let rect = self.screen_from_canvas * line.line.rect;
            let mark = line.edge.and_then(mark_of);
            let is_selected =
                line.edge.is_some_and(|edge| emphasis.selection.edges.contains(&edge));
            let tone = mark.map(|mark| mark.tone).or(is_selected.then_some(Tone::Accent));
            let Some(tone) = tone.filter(|_| self.is_legible(&line.line)) else {
                let is_quiet = line.edge.is_none() || emphasis.marks.dims_rest;
                self.text(
                    &line.line,
                    if is_quiet { self.palette.quiet } else { self.palette.text },
                );
                continue;
            };
            self.painter.rect_filled(rect.expand2(vec2(3.0, 0.0)), 4, self.palette.wash(tone));
            self.text(&line.line, self.palette.tone(tone));
            if let Some(mark) = mark.filter(|_| has_badges) {
                if mark.is_dashed {
                    let stroke = Stroke::new(1.0, self.palette.tone(tone));
                    self.painter.hline(rect.x_range(), rect.center().y, stroke);
                }
                // Away from the curve, which runs along the label's other side.
                let (at, anchor) = match line.line.rect.right() < arc.handle.x {
                    true => (rect.left_center() - vec2(5.0, 0.0), Align2::RIGHT_CENTER),
                    false => (rect.right_center() + vec2(5.0, 0.0), Align2::LEFT_CENTER),
                };
                self.badge(at, anchor, mark);
            }
        }
        let is_shown =
            |edge| arc.label.iter().any(|l| l.edge == Some(edge) && self.is_legible(&l.line));
        let folded = arc.edges.iter().filter(|_| has_badges).filter(|&&edge| !is_shown(edge));
        // The lightest marks say no more than the arc's colour, and would bury the others.
        let is_notable = |mark: &&Mark| mark.weight > 0.0 || !mark.badge.is_empty();
        let below = arc.label.last().map_or(arc.handle, |last| last.line.rect.center());
        for (row, (edge, mark)) in
            folded.filter_map(|&e| Some((e, mark_of(e).filter(is_notable)?))).take(3).enumerate()
        {
            let text = label_text(&scene.diagram, &scene.diagram[edge]);
            let text = text.chars().take(48).chain((text.chars().count() > 48).then_some('…'));
            let badge = [String::from_iter(text), mark.badge.clone()]
                .iter()
                .filter(|s| !s.is_empty())
                .join(" · ");
            let at = self.screen_from_canvas * below + vec2(0.0, 18.0 * row as f32);
            self.badge(at, Align2::CENTER_CENTER, &Mark { badge, ..mark.clone() });
        }
    }

    fn state(&self, state: &StateShape, mark: Option<&Mark>, opacity: f32, is_named: bool) {
        let rect = self.screen_from_canvas * state.rect;
        let faded = |colour| self.palette.canvas.lerp_to_gamma(colour, opacity);
        let plain = Stroke::new(self.line_width() * 1.1, faded(self.palette.line));
        let stroke = mark.map_or(plain, |mark| self.marked_stroke(mark));
        if rect.height() < 7.0 {
            let least = if mark.is_some() { 6.0 } else { 2.5 };
            let dot = Rect::from_center_size(rect.center(), rect.size().max(vec2(least, least)));
            self.painter.rect_filled(dot, 0, stroke.color);
            return;
        }
        let fill = mark.map_or(faded(self.palette.state_fill), |mark| self.palette.wash(mark.tone));
        self.capsule(rect, fill, stroke);
        if let Some(ring) = state.final_ring {
            let ring_stroke = Stroke::new(plain.width, stroke.color);
            self.capsule(self.screen_from_canvas * ring, Color32::TRANSPARENT, ring_stroke);
        }
        if let Some(ends) = state.divider {
            let rule = Stroke::new(plain.width * 0.6, stroke.color);
            self.painter.line_segment(ends.map(|pos| self.screen_from_canvas * pos), rule);
        }
        if is_named {
            self.text(&state.name, faded(self.palette.text));
            state.output.iter().for_each(|line| self.text(line, faded(self.palette.text)));
            state.caption.iter().for_each(|line| self.text(line, faded(self.palette.quiet)));
        }
    }

    /// A state's name beside it, where it is too small to hold a readable one.
    fn name_tag(&self, state: &StateShape, opacity: f32) {
        let rect = self.screen_from_canvas * state.rect;
        let colour = self.palette.text.gamma_multiply(opacity);
        let galley = self.painter.layout_no_wrap(
            state.name.text.to_string(),
            FontId::new(11.0, fonts::strong()),
            colour,
        );
        let tag = Align2::LEFT_TOP.anchor_size(rect.center() + rect.size() * 0.42, galley.size());
        self.painter.rect_filled(
            tag.expand2(vec2(2.0, 0.0)),
            3,
            self.palette.canvas.gamma_multiply(0.9),
        );
        self.painter.galley(tag.min, galley, colour);
    }

    fn capsule(&self, rect: Rect, fill: Color32, stroke: Stroke) {
        let radius = rect.height() / 2.0;
        if rect.width() - rect.height() < 0.5 {
            self.painter.circle(rect.center(), radius - stroke.width / 2.0, fill, stroke);
        } else {
            self.painter.rect(rect, radius, fill, stroke, StrokeKind::Inside);
        }
    }

    fn note(&self, note: &NoteShape, is_selected: bool) {
        let stroke = match is_selected {
            true => Stroke::new(2.0, self.palette.accent),
            false => {
                Stroke::new(1.0, self.palette.note_fill.lerp_to_gamma(self.palette.text, 0.15))
            }
        };
        let rect = self.screen_from_canvas * note.rect;
        self.painter.rect(
            rect,
            5.0 * self.zoom(),
            self.palette.note_fill,
            stroke,
            StrokeKind::Inside,
        );
        note.lines.iter().for_each(|line| self.text(line, self.palette.text));
    }

    fn is_legible(&self, line: &TextLine) -> bool {
        line.font_size * self.zoom() >= SMALLEST_TEXT
    }

    fn text(&self, line: &TextLine, colour: Color32) {
        if self.is_legible(line) {
            // Sizes go in steps, or zooming would fill the glyph atlas.
            let font = FontId::proportional((line.font_size * self.zoom() * 2.0).floor() / 2.0);
            let centre = self.screen_from_canvas * line.rect.center();
            self.painter.text(centre, Align2::CENTER_CENTER, &line.text, font, colour);
        }
    }

    fn badge(&self, at: Pos2, anchor: Align2, mark: &Mark) {
        if mark.badge.is_empty() {
            return;
        }
        let font = FontId::new((11.0 * self.zoom()).clamp(8.0, 15.0).round(), fonts::strong());
        let galley = self.painter.layout_no_wrap(mark.badge.clone(), font, self.palette.on_accent);
        let rect = anchor.anchor_size(at, galley.size() + vec2(0.7, 0.2) * galley.size().y);
        self.painter.rect_filled(rect, rect.height() / 2.0, self.palette.tone(mark.tone));
        self.painter.galley(rect.center() - galley.size() / 2.0, galley, self.palette.on_accent);
    }
}

fn bezier(points: [Pos2; 4]) -> CubicBezierShape {
    CubicBezierShape::from_points_stroke(points, false, Color32::TRANSPARENT, Stroke::NONE)
}

fn arc_looks<'a>(scene: &Scene, emphasis: &Emphasis<'a>) -> FxHashMap<ArcId, ArcLook<'a>> {
    let arc_of = |edge: &EdgeId| scene.diagram.transitions.get(edge.index()).map(|t| t.arc());
    let mut looks = FxHashMap::<_, ArcLook>::default();
    for (arc, mark) in emphasis.marks.edges.iter().filter_map(|(e, m)| Some((arc_of(e)?, m))) {
        let look = looks.entry(arc).or_default();
        look.marked_edges += 1;
        if look.mark.is_none_or(|old| (!mark.is_dashed, mark.weight) > (!old.is_dashed, old.weight))
        {
            look.mark = Some(mark);
        }
    }
    for arc in emphasis.selection.edges.iter().filter_map(arc_of) {
        looks.entry(arc).or_default().is_selected = true;
    }
    looks
}
