//! A diagram on screen, to pan and zoom. The editor adds its gestures on top.

mod camera;
mod marks;
mod paint;
mod scene;

use egui::{
    Align, Button, Layout, Painter, PointerButton, Rect, Response, Sense, Ui, UiBuilder, vec2,
};

pub use self::camera::Camera;
pub use self::marks::{Mark, Marks};
pub use self::paint::{Brush, Emphasis};
pub use self::scene::{Scene, place};
use super::theme::Palette;
use super::widgets::{self, icons};
use crate::core::diagram::{Diagram, Kind};
use crate::core::edit::Selection;
use crate::core::ids::EdgeId;
use crate::core::words::{grouped, listed};
use crate::drawing::label_text;
use crate::drawing::shapes::Hit;

pub const ZOOM_STEP: f32 = 1.25;
/// With more parts in view, a screen reader is told only of the diagram as a whole.
const MOST_NAMED_PARTS: usize = 250;
const MOST_TOOLTIP_LINES: usize = 30;

pub struct Canvas {
    pub response: Response,
    painter: Painter,
}

impl Canvas {
    /// Takes the rest of `ui` for a diagram of `bounds`, and lets the user steer `camera`.
    pub fn new(ui: &mut Ui, name: &str, camera: &mut Camera, bounds: Rect) -> Self {
        let (response, painter) =
            ui.allocate_painter(ui.available_size(), Sense::CLICK | Sense::DRAG);
        widgets::describe(&response, name);
        painter.rect_filled(response.rect, 0, Palette::of(ui).canvas);
        camera.frame(response.rect, bounds);
        camera.steer(ui, &response);
        if response.dragged_by(PointerButton::Middle)
            || response.dragged_by(PointerButton::Secondary)
        {
            camera.pan(response.drag_delta());
        }
        Self { response, painter }
    }

    pub fn brush(&self, ui: &Ui, camera: &Camera) -> Brush<'_> {
        let screen_from_canvas = camera.screen_from_canvas();
        Brush { painter: &self.painter, palette: Palette::of(ui), screen_from_canvas }
    }

    pub fn hovered(&self, camera: &Camera, scene: &Scene) -> Option<Hit> {
        hit_at(camera, scene, self.response.hover_pos()?)
    }

    /// Adds what goes over a painted scene: names for screen readers, and the zoom buttons.
    pub fn finish(&self, ui: &mut Ui, camera: &mut Camera, scene: &Scene) {
        self.name_parts(ui, camera, scene);
        let corner = self.response.rect.shrink(10.0);
        let corner = Rect::from_min_max(corner.max - vec2(200.0, 34.0), corner.max);
        let layout = Layout::right_to_left(Align::Center);
        let mut ui = ui.new_child(
            UiBuilder::new().id(self.response.id.with("zoom")).max_rect(corner).layout(layout),
        );
        widgets::floating_frame(&ui)
            .shadow(egui::Shadow::NONE)
            .show(&mut ui, |ui| zoom_ui(ui, camera));
    }

    /// Shows the whole label of the arc under the pointer, if some of it is folded or too small.
    pub fn label_tooltip(&self, camera: &Camera, scene: &Scene) {
        let arc = match self.hovered(camera, scene) {
            Some(Hit::Arc(arc)) => arc,
            Some(Hit::Label(edge)) => scene.diagram[edge].arc(),
            _ => return,
        };
        let Some(shape) = scene.geometry.arc(arc) else { return };
        let text = |&edge: &EdgeId| label_text(&scene.diagram, &scene.diagram[edge]);
        let is_whole =
            shape.edges.iter().map(text).eq(shape.label.iter().map(|l| l.line.text.as_str()));
        if is_whole && camera.zoom() > 0.6 {
            return;
        }
        self.response.clone().on_hover_ui_at_pointer(|ui| {
            ui.spacing_mut().item_spacing.y = 2.0;
            ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
            let (from, to) = (&scene.diagram[arc.from].name, &scene.diagram[arc.to].name);
            ui.label(widgets::strong(format!("{from} → {to}")));
            for line in shape.edges.iter().take(MOST_TOOLTIP_LINES).map(text) {
                ui.label(line);
            }
            if let more @ 1.. = shape.edges.len().saturating_sub(MOST_TOOLTIP_LINES) {
                ui.weak(format!("and {} more, in the transition table", grouped(more as u64)));
            }
        });
    }

    fn name_parts(&self, ui: &Ui, camera: &Camera, scene: &Scene) {
        let (diagram, view) = (&scene.diagram, camera.visible());
        let states = diagram.vertices().zip(&scene.geometry.states);
        let states = states.map(|(vertex, state)| (Hit::State(vertex), state.rect));
        let labels = scene.geometry.arcs.iter().flat_map(|arc| &arc.label);
        let labels = labels.filter_map(|line| Some((Hit::Label(line.edge?), line.line.rect)));
        let in_view = states.chain(labels).filter(|(_, rect)| view.contains_rect(*rect));
        for (index, (part, rect)) in in_view.take(MOST_NAMED_PARTS).enumerate() {
            let name = match part {
                Hit::State(vertex) if diagram.kind == Kind::EventGraph => {
                    format!("Event {}", diagram[vertex].name)
                }
                Hit::State(vertex) => {
                    let initial = if diagram.initial == Some(vertex) { ", initial" } else { "" };
                    let accepting = if diagram[vertex].is_final { ", final" } else { "" };
                    format!("State {}{initial}{accepting}", diagram[vertex].name)
                }
                Hit::Label(edge) => {
                    let t = &diagram[edge];
                    let (from, to) = (&diagram[t.from].name, &diagram[t.to].name);
                    format!("{} from {from} to {to}", label_text(diagram, t))
                }
                _ => continue,
            };
            let rect = camera.screen_from_canvas() * rect;
            widgets::describe(
                &ui.interact(rect, self.response.id.with(("part", index)), Sense::hover()),
                &name,
            );
        }
    }
}

/// Some transitions, as a sentence names them.
pub fn label_list(diagram: &Diagram, edges: &[EdgeId]) -> String {
    listed(
        edges.iter().map(|&edge| {
            format!("{} from {}", diagram[edge].input, diagram[diagram[edge].from].name)
        }),
        6,
    )
}

/// What lies at a point of the screen.
pub fn hit_at(camera: &Camera, scene: &Scene, screen_pos: egui::Pos2) -> Option<Hit> {
    scene.geometry.hit(camera.canvas_from_screen() * screen_pos, 5.0 / camera.zoom().max(0.25))
}

/// A diagram to look at, not to edit: dragging pans it. Returns what was clicked.
pub fn viewer_ui(
    ui: &mut Ui,
    name: &str,
    camera: &mut Camera,
    scene: &Scene,
    marks: &Marks,
) -> Option<Hit> {
    let canvas = Canvas::new(ui, name, camera, scene.model_bounds);
    if canvas.response.dragged_by(PointerButton::Primary) {
        camera.pan(canvas.response.drag_delta());
    }
    canvas
        .brush(ui, camera)
        .scene(scene, &Emphasis { marks, selection: &Selection::default(), shows_notes: false });
    canvas.label_tooltip(camera, scene);
    canvas.finish(ui, camera, scene);
    canvas.hovered(camera, scene).filter(|_| canvas.response.clicked())
}

fn zoom_ui(ui: &mut Ui, camera: &mut Camera) {
    ui.spacing_mut().item_spacing.x = 0.0;
    ui.spacing_mut().button_padding.x = 5.0;
    if widgets::icon_button(ui, icons::CORNERS_OUT, "Fit the diagram").clicked() {
        camera.fit();
    }
    if widgets::icon_button(ui, icons::PLUS, "Zoom in").clicked() {
        camera.zoom_by(ZOOM_STEP);
    }
    let percent = Button::new(widgets::quiet(format!("{:.0}%", camera.zoom() * 100.0)).small());
    if ui
        .add(widgets::flat(percent).min_size(vec2(42.0, 0.0)))
        .on_hover_text("Actual size")
        .clicked()
    {
        camera.zoom_by(1.0 / camera.zoom());
    }
    if widgets::icon_button(ui, icons::MINUS, "Zoom out").clicked() {
        camera.zoom_by(1.0 / ZOOM_STEP);
    }
}
