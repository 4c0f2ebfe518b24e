//! The text of arcs' labels, how it folds, and where it goes.

use emath::{Pos2, Rect, Vec2, pos2, vec2};
use rustc_hash::FxHashMap;

use super::font::{self, LINE_HEIGHT};
use super::room::{Room, Text};
use super::shapes::{ArcShape, LabelLine, TextLine};
use super::{Style, direction_or};
use crate::core::Symbol;
use crate::core::diagram::{Diagram, Kind, Transition};
use crate::core::ids::EdgeId;

/// Where labels fold, lines are cut to so many ems: in focus, as a rule, and when short of room.
const FOCUS_EMS: f32 = 36.0;
const USUAL_EMS: f32 = 17.0;
const TIGHT_EMS: f32 = 9.0;
const FOCUS_LINES: usize = 12;
/// Between a label and its curve.
const GAP: f32 = 5.0;
/// Places along a curve, best first.
const STOPS: [f32; 13] =
    [0.5, 0.43, 0.57, 0.36, 0.64, 0.29, 0.71, 0.22, 0.78, 0.15, 0.85, 0.08, 0.92];
const QUICK_STOPS: [f32; 2] = [0.5, 0.25];
const LOOP_STOPS: [f32; 7] = [0.52, 0.44, 0.6, 0.36, 0.68, 0.26, 0.8];

/// A transition as its arc shows it: `a / 1`, with λ for an empty input.
pub fn label_text(diagram: &Diagram, transition: &Transition) -> String {
    let input = if transition.input.is_empty() { "λ" } else { &transition.input };
    match diagram.kind {
        Kind::Moore => input.to_owned(),
        Kind::Acceptor if transition.output.is_empty() => input.to_owned(),
        Kind::Mealy if transition.output.is_empty() => format!("{input} / λ"),
        Kind::Mealy | Kind::Acceptor => format!("{input} / {}", transition.output),
    }
}

/// How much of a label is shown.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Fold {
    lines: usize,
    ems: f32,
}

/// A place for a label: it touches `anchor` from the side `outward`.
#[derive(Clone, Copy, Debug)]
struct Spot {
    rect: Rect,
    outward: Vec2,
}

impl Spot {
    fn new(anchor: Pos2, outward: Vec2, size: Vec2) -> Self {
        // Beside a slanted curve a corner is nearest; as the curve levels, the label centres on it.
        let lean = (outward * 5.0).clamp(Vec2::splat(-1.0), Vec2::splat(1.0));
        let lift = (outward.abs() * size).dot(Vec2::splat(1.0) - lean.abs()) / 2.0;
        let centre = anchor + lean * size / 2.0 + outward * lift;
        Self { rect: Rect::from_center_size(centre, size), outward }
    }

    /// Lines are flush with the edge that faces the curve.
    fn alignment(&self) -> f32 {
        match self.outward.x {
            ..-0.15 => 1.0,
            0.15.. => 0.0,
            _ => 0.5,
        }
    }
}

/// Sets the labels of one diagram.
pub struct Labeller<'a> {
    diagram: &'a Diagram,
    style: &'a Style,
    /// Large models repeat few texts many times. The key is input, output and width in ems.
    texts: FxHashMap<(&'a str, &'a str, u32), TextLine>,
    remainders: FxHashMap<usize, TextLine>,
    /// The label in hand, not yet in its place.
    lines: Vec<LabelLine>,
}

impl<'a> Labeller<'a> {
    pub fn new(diagram: &'a Diagram, style: &'a Style) -> Self {
        let (texts, remainders) = Default::default();
        Self { diagram, style, texts, remainders, lines: Vec::new() }
    }

    pub fn is_in_focus(&self, arc: &ArcShape) -> bool {
        self.style.focus.is_some_and(|focus| focus == arc.id.from || focus == arc.id.to)
    }

    /// The ways to show a label, fullest first.
    fn folds(&self, arc: &ArcShape) -> impl Iterator<Item = Fold> + use<> {
        let fold = |lines, ems| Some(Fold { lines, ems });
        let folds = match self.style.fold_after {
            None => [fold(usize::MAX, f32::INFINITY), None, None, None],
            Some(lines) => [
                fold(lines.max(FOCUS_LINES), FOCUS_EMS).filter(|_| self.is_in_focus(arc)),
                fold(lines, USUAL_EMS),
                fold(lines.min(1), USUAL_EMS),
                fold(lines.min(1), TIGHT_EMS),
            ],
        };
        folds.into_iter().flatten()
    }

    /// Takes the label of `edges` in hand, and returns its size.
    fn compose(&mut self, edges: &[EdgeId], fold: Fold) -> Vec2 {
        let (diagram, font_size) = (self.diagram, self.style.font_size);
        // "and 1 more" would take as much room as the line that it hides.
        let shown = if edges.len() - 1 <= fold.lines { edges.len() } else { fold.lines };
        self.lines.clear();
        for &edge in &edges[..shown] {
            let transition = &diagram[edge];
            let key = (&*transition.input, &*transition.output, fold.ems as u32);
            let line = self.texts.entry(key).or_insert_with(|| {
                let text = font::printable(&Symbol::from(label_text(diagram, transition)));
                TextLine::centred(font::cut(text, fold.ems), Pos2::ZERO, font_size)
            });
            self.lines.push(LabelLine { line: line.clone(), edge: Some(edge) });
        }
        if shown < edges.len() {
            let rest = edges.len() - shown;
            let line = self.remainders.entry(rest).or_insert_with(|| {
                let text = match shown {
                    0 => format!("{rest} transitions"),
                    _ => format!("and {rest} more"),
                };
                TextLine::centred(text.into(), Pos2::ZERO, font_size)
            });
            self.lines.push(LabelLine { line: line.clone(), edge: None });
        }
        let width = self.lines.iter().map(|label| label.line.rect.width()).fold(0.0, f32::max);
        vec2(width, self.lines.len() as f32 * font_size * LINE_HEIGHT)
    }

    /// The size of the label of `arc` where there is room.
    pub fn size(&mut self, arc: &ArcShape) -> Vec2 {
        let fullest = self.folds(arc).next().expect("a label has at least one form");
        self.compose(&arc.edges, fullest)
    }

    /// The rectangle that a label of `size` takes beyond `tip`, the far end of a loop.
    pub fn beyond(&self, tip: Pos2, outward: Vec2, size: Vec2) -> Rect {
        Spot::new(tip + outward * GAP * self.style.scale(), outward, size).rect
    }

    /// Places beside the curve, `distance` from it, each with its handicap.
    fn spots(
        arc: &ArcShape,
        size: Vec2,
        distance: f32,
        with_care: bool,
    ) -> impl Iterator<Item = (Spot, f32)> {
        let is_loop = arc.id.from == arc.id.to;
        let stops: &[f32] = match (is_loop, with_care) {
            (true, true) => &LOOP_STOPS,
            (true, false) => &LOOP_STOPS[..1],
            (false, true) => &STOPS,
            (false, false) => &QUICK_STOPS,
        };
        // The outside of a curve is the better side; of a straight line, the upper or the right.
        let [start, .., end] = arc.arrow.curve[0];
        let bulge = arc.arrow.at(0.5).0 - start.lerp(end, 0.5);
        let is_straight = bulge.length_sq() < 1.0;
        let better = if is_straight { vec2(0.1, -1.0) } else { bulge };
        let side = (end - start).rot90().dot(better).signum();
        let other_side = if is_straight { 0.1 } else { 0.9 };
        let sides =
            [(side, 0.0), (-side, other_side)].into_iter().take(if is_loop { 1 } else { 2 });
        stops.iter().flat_map(move |&t| {
            let (anchor, tangent) = arc.arrow.at(t);
            sides.clone().map(move |(side, handicap)| {
                let outward = match is_loop && t == LOOP_STOPS[0] {
                    true => direction_or(bulge, Vec2::UP),
                    false => tangent.rot90() * side,
                };
                let spot = Spot::new(anchor + outward * distance, outward, size);
                (spot, handicap + 2.0 * (t - 0.5).abs())
            })
        })
    }

    /// The best place that is clear of states and text, and how many lines run through it.
    fn free_spot(&self, room: &Room, arc: &ArcShape, size: Vec2) -> Option<(Spot, f32)> {
        let scale = self.style.scale();
        let mut free = Self::spots(arc, size, GAP * scale, room.takes_care());
        let is_free = |spot: &Spot| room.is_free(spot.rect.expand2(vec2(4.0, 1.5) * scale));
        if !room.takes_care() {
            return free.find(|(spot, _)| is_free(spot)).map(|(spot, _)| (spot, 0.0));
        }
        let (mut best, mut least) = (None, f32::INFINITY);
        for (spot, handicap) in free {
            if handicap >= least || !is_free(&spot) {
                continue;
            }
            let crossings = room.lines_through(spot.rect, None);
            // A label that is as near to another arc as to its own could be read as the other's.
            let rivals = room.lines_through(spot.rect.expand(2.0 * GAP * scale), Some(arc.id));
            let cost = handicap + 2.0 * crossings + 0.5 * rivals;
            if cost < least {
                (best, least) = (Some((spot, crossings)), cost);
            }
        }
        best
    }

    /// The place that covers least, standing further off the curve if that helps.
    fn least_bad_spot(&self, room: &Room, arc: &ArcShape, size: Vec2) -> Spot {
        let distances = if room.takes_care() { &[1.0, 3.0, 6.0][..] } else { &[1.0] };
        let spots = distances.iter().flat_map(|gaps| {
            Self::spots(arc, size, gaps * GAP * self.style.scale(), room.takes_care())
        });
        super::route::cheapest(spots, |spot| room.overlap(spot.rect))
    }

    /// Gives `arc` its label, folded as far as the room demands. Without room even then, the label
    /// is left out unless it `must_show`. Returns how much it suffered, from 0 to 1.
    pub fn place(&mut self, room: &mut Room, arc: &mut ArcShape, must_show: bool) -> f32 {
        let (mut size, mut harm) = (Vec2::INFINITY, 0.0);
        let mut found = None;
        for fold in self.folds(arc) {
            let tried = std::mem::replace(&mut size, self.compose(&arc.edges, fold));
            if size == tried {
                continue;
            }
            if let Some((spot, crossings)) = self.free_spot(room, arc, size) {
                harm += (0.15 * crossings).min(0.4);
                found = Some(spot);
                break;
            }
            harm = 0.5;
        }
        if found.is_none() {
            harm = 1.0;
            found = must_show.then(|| self.least_bad_spot(room, arc, size));
        }
        arc.label.clear();
        arc.label_rect = Rect::from_pos(arc.handle);
        if let Some(spot) = found {
            self.put(spot, arc);
            room.texts.insert(spot.rect, Text::Label(arc.id));
        }
        harm
    }

    /// Moves the label in hand to `spot`.
    fn put(&mut self, spot: Spot, arc: &mut ArcShape) {
        for (row, label) in self.lines.iter_mut().enumerate() {
            let size = label.line.rect.size();
            let left = spot.rect.left() + (spot.rect.width() - size.x) * spot.alignment();
            label.line.rect =
                Rect::from_min_size(pos2(left, spot.rect.top() + row as f32 * size.y), size);
        }
        arc.label.reserve_exact(self.lines.len());
        arc.label.append(&mut self.lines);
        arc.label_rect = spot.rect;
    }
}

/// A size that about two in three of the diagram's labels fit in, judged from a sample of states.
pub fn typical_size(diagram: &Diagram, style: &Style) -> Vec2 {
    let stride = (diagram.transitions.len() / 4000 + 1) as u32;
    let mut arcs: FxHashMap<_, Vec<EdgeId>> = FxHashMap::default();
    for (edge, transition) in diagram.edges().filter(|(_, t)| t.from.0 % stride == 0) {
        arcs.entry(transition.arc()).or_default().push(edge);
    }
    let mut labeller = Labeller::new(diagram, style);
    let fold = match style.fold_after {
        Some(lines) => Fold { lines, ems: USUAL_EMS },
        None => Fold { lines: usize::MAX, ems: f32::INFINITY },
    };
    let mut sizes: Vec<Vec2> = arcs.values().map(|edges| labeller.compose(edges, fold)).collect();
    let [width, height] = [0, 1].map(|axis| {
        sizes.sort_unstable_by(|a, b| a[axis].total_cmp(&b[axis]));
        sizes.get(2 * sizes.len() / 3).map_or(0.0, |size| size[axis])
    });
    vec2(width, height)
}
