//! The app inside a harness.
//!
//! kittest's own feature `eframe` would do this, but `cargo install` refuses a `gui` feature that
//! turns it on, and with it always on, the tests of the command line would build the window.

use std::ops::{Deref, DerefMut};

use eframe::App as _;
use egui::style::ScrollAnimation;
use egui::{Id, LayerId, Ui, UiBuilder};
use egui_kittest::{Harness, HarnessBuilder};
use mealybug::app::{App, Launch};

/// The app needs the harness's context, so it starts in the first frame.
pub struct Hosted(Option<App>);

pub fn host(builder: HarnessBuilder<Hosted>, launch: Launch) -> Harness<'static, Hosted> {
    let mut launch = Some(launch);
    let frame = move |ui: &mut Ui, hosted: &mut Hosted| {
        let ctx = ui.ctx().clone();
        if let Some(launch) = launch.take() {
            hosted.0 = Some(App::new(&eframe::CreationContext::_new_kittest(ctx.clone()), launch));
            ctx.all_styles_mut(|style| {
                style.visuals.text_cursor.blink = false;
                (style.scroll_animation, style.animation_time) = (ScrollAnimation::none(), 0.0);
            });
            // Its fonts are there from the next frame on.
            return ctx.request_repaint();
        }
        // The whole window, without the harness's margin.
        let whole = UiBuilder::new().layer_id(LayerId::background()).max_rect(ctx.viewport_rect());
        hosted.ui(&mut Ui::new(ctx, Id::new("window"), whole), &mut eframe::Frame::_new_kittest());
    };
    builder.build_ui_state(frame, Hosted(None))
}

impl Deref for Hosted {
    type Target = App;

    fn deref(&self) -> &App {
        self.0.as_ref().expect("the harness has run a frame")
    }
}

impl DerefMut for Hosted {
    fn deref_mut(&mut self) -> &mut App {
        self.0.as_mut().expect("the harness has run a frame")
    }
}
