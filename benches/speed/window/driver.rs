//! The whole window and its tessellation, without rasterising.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use eframe::App as _;
use egui::{Event, Key, Modifiers, PointerButton, Pos2, RawInput, Rect, pos2, vec2};
use mealybug::app::{App, Launch};

use crate::median;

const FRAMES: usize = 31;
/// Work that takes longer is cancelled.
pub const PATIENCE: Duration = Duration::from_secs(3);

pub struct Window {
    ctx: egui::Context,
    pub app: App,
    time: f64,
    longest_frame: Duration,
}

/// What the user waits for.
pub struct Wait {
    /// Until the result shows, or else from Stop until the work has ended.
    pub time: Result<Duration, Duration>,
    pub longest_frame: Duration,
}

impl Window {
    /// Starts to open `file`.
    pub fn launch(file: PathBuf, recovery_folder: Option<PathBuf>) -> Self {
        let ctx = egui::Context::default();
        let creation = eframe::CreationContext::_new_kittest(ctx.clone());
        let launch = Launch { file: Some(file), recovery_folder, ..Launch::default() };
        Self { ctx, app: App::new(&creation, launch), time: 0.0, longest_frame: Duration::ZERO }
    }

    pub fn frame(&mut self, events: impl Into<Vec<Event>>) {
        let start = Instant::now();
        self.time += 1.0 / 60.0;
        let screen_rect = Some(Rect::from_min_size(Pos2::ZERO, vec2(1360.0, 860.0)));
        let input = RawInput {
            screen_rect,
            time: Some(self.time),
            events: events.into(),
            ..RawInput::default()
        };
        let mut output =
            self.ctx.run_ui(input, |ui| self.app.ui(ui, &mut eframe::Frame::_new_kittest()));
        output.textures_delta.clear();
        std::hint::black_box(self.ctx.tessellate(output.shapes, output.pixels_per_point));
        self.longest_frame = self.longest_frame.max(start.elapsed());
    }

    /// Does `act`, which counts as a frame, and waits for all that it starts.
    pub fn wait_for(&mut self, act: impl FnOnce(&mut Self)) -> Wait {
        let (start, mut stopped) = (Instant::now(), None);
        act(self);
        self.longest_frame = start.elapsed();
        // A result may start more work, in the frame that takes it or the next.
        let mut idle_frames = 0;
        while idle_frames < 2 {
            idle_frames += 1;
            if self.app.is_busy() {
                std::thread::sleep(Duration::from_millis(16));
                idle_frames = 0;
            }
            self.frame([]);
            if start.elapsed() > PATIENCE && self.app.cancel_work() {
                stopped.get_or_insert_with(Instant::now);
            }
        }
        let time = stopped.map_or(Ok(start.elapsed()), |stopped| Err(stopped.elapsed()));
        Wait { time, longest_frame: self.longest_frame }
    }

    pub fn key(&mut self, modifiers: Modifiers, key: Key) {
        let (physical_key, repeat) = (None, false);
        self.frame([true, false].map(|pressed| Event::Key {
            key,
            physical_key,
            pressed,
            repeat,
            modifiers,
        }));
    }

    pub fn press(&mut self, button: PointerButton, pos: Pos2, pressed: bool) {
        self.frame([Event::PointerMoved(pos)]);
        self.frame([Event::PointerButton { pos, button, pressed, modifiers: Modifiers::NONE }]);
    }

    /// The median frame of moving the pointer round `centre`.
    pub fn circle(&mut self, centre: Pos2) -> Duration {
        let mut angles = (0..).map(|step| step as f32 / 10.0);
        median(FRAMES, || {
            let offset = 40.0 * egui::Vec2::angled(angles.next().unwrap_or_default());
            self.frame([Event::PointerMoved(centre + offset)]);
        })
    }

    /// The median frame of panning, which ends where it began.
    pub fn pan(&mut self) -> Duration {
        let from = pos2(600.0, 420.0);
        self.press(PointerButton::Middle, from, true);
        let time = self.circle(from);
        self.press(PointerButton::Middle, from, false);
        time
    }

    pub fn scroll(&mut self, at: Pos2) -> Duration {
        let (unit, phase, modifiers) =
            (egui::MouseWheelUnit::Point, egui::TouchPhase::Move, Modifiers::NONE);
        let wheel = Event::MouseWheel { unit, delta: vec2(0.0, -900.0), phase, modifiers };
        median(FRAMES, || self.frame([Event::PointerMoved(at), wheel.clone()]))
    }

    /// Brings the state `name` to the middle of the canvas at a readable size, and returns where.
    pub fn find(&mut self, name: &str) -> Pos2 {
        self.wait_for(|window| window.key(Modifiers::COMMAND, Key::F));
        self.frame([Event::Text(name.to_owned())]);
        self.wait_for(|window| window.key(Modifiers::NONE, Key::Enter));
        // The canvas lies between the toolbar and the logger.
        pos2(680.0, 430.0)
    }
}
