//! Which part of the canvas is on screen.

use egui::emath::TSTransform;
use egui::{Pos2, Rect, Response, Ui, Vec2};

use super::Scene;

const ZOOM_RANGE: (f32, f32) = (0.004, 5.0);
/// A small machine is not blown up past this to fill the view.
const LARGEST_FIT: f32 = 1.5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    centre: Pos2,
    zoom: f32,
    /// Keeps the whole diagram in view, until the user takes over.
    follows: bool,
    viewport: Rect,
}

impl Default for Camera {
    fn default() -> Self {
        let viewport = Rect::from_min_size(Pos2::ZERO, Vec2::new(1200.0, 700.0));
        Self { centre: Pos2::new(400.0, 300.0), zoom: 1.25, follows: true, viewport }
    }
}

impl Camera {
    pub fn screen_from_canvas(&self) -> TSTransform {
        TSTransform::new(self.viewport.center() - self.centre * self.zoom, self.zoom)
    }

    pub fn canvas_from_screen(&self) -> TSTransform {
        self.screen_from_canvas().inverse()
    }

    pub fn zoom(&self) -> f32 {
        self.zoom
    }

    /// The part of the canvas that is in view.
    pub fn visible(&self) -> Rect {
        self.canvas_from_screen() * self.viewport
    }

    pub fn fit(&mut self) {
        self.follows = true;
    }

    /// Stops following the diagram, so that it stays put under the pointer.
    pub fn hold(&mut self) {
        self.follows = false;
    }

    pub fn zoom_by(&mut self, factor: f32) {
        self.zoom_about(self.viewport.center(), factor);
    }

    pub fn pan(&mut self, screen_delta: Vec2) {
        self.hold();
        self.centre -= screen_delta / self.zoom;
    }

    /// Brings `area` into view at a size that can be read, unless it already is.
    pub fn reveal(&mut self, area: Rect) {
        let readable = self.zoom_to_fit(area.expand(80.0)).min(0.9);
        if area.is_finite() && !(self.visible().contains_rect(area) && self.zoom >= 0.7 * readable)
        {
            self.hold();
            self.centre = area.center();
            self.zoom = self.zoom.max(readable).min(self.zoom_to_fit(area.expand(20.0)));
        }
    }

    /// [`Self::reveal`]s `area`, except that a scene which can be read whole stays whole.
    pub fn seek(&mut self, scene: &Scene, area: Rect) {
        if !(self.follows && scene.is_legible_at(0.8 * self.zoom)) {
            self.reveal(area);
        }
    }

    /// Takes the viewport of this frame, in which a diagram of `bounds` is shown.
    pub(super) fn frame(&mut self, viewport: Rect, bounds: Rect) {
        if !self.follows {
            // A panel that opens must not shift the drawing.
            self.centre += (viewport.center() - self.viewport.center()) / self.zoom;
        }
        self.viewport = viewport;
        if self.follows && bounds.is_finite() && bounds.is_positive() {
            self.centre = bounds.center();
            self.zoom = self.zoom_to_fit(bounds);
        }
    }

    /// Scrolling pans; pinching, or scrolling with Ctrl, zooms.
    pub(super) fn steer(&mut self, ui: &Ui, response: &Response) {
        let Some(pointer) = response.hover_pos() else { return };
        let (factor, scroll) = ui.input(|input| (input.zoom_delta(), input.smooth_scroll_delta));
        if factor != 1.0 {
            self.zoom_about(pointer, factor);
        } else if scroll != Vec2::ZERO {
            self.pan(scroll);
        }
    }

    fn zoom_to_fit(&self, area: Rect) -> f32 {
        let room = self.viewport.size() - Vec2::splat(48.0);
        (room / area.size()).min_elem().clamp(ZOOM_RANGE.0, LARGEST_FIT)
    }

    fn zoom_about(&mut self, screen_pos: Pos2, factor: f32) {
        let anchor = self.canvas_from_screen() * screen_pos;
        self.zoom = (self.zoom * factor).clamp(ZOOM_RANGE.0, ZOOM_RANGE.1);
        self.pan(screen_pos - self.screen_from_canvas() * anchor);
    }
}
