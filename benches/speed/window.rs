//! What a frame costs the processor: the whole window and its tessellation, without rasterising.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use eframe::App as _;
use egui::{Event, Key, Modifiers, PointerButton, Pos2, RawInput, Rect, pos2, vec2};
use fastrand::Rng;
use mealybug::app::{App, Command, Launch};
use mealybug::core::document::{Document, Session, Test};
use mealybug::core::samples::{RandomModel, four};
use mealybug::formats::write_model;

use crate::{corpus, median};

const FRAMES: usize = 201;
const MIDDLE: Pos2 = pos2(600.0, 420.0);

struct Window {
    ctx: egui::Context,
    app: App,
    time: f64,
}

impl Window {
    /// Opens `file`, and returns once its first frame is drawn.
    fn open(file: PathBuf) -> Self {
        let ctx = egui::Context::default();
        let creation = eframe::CreationContext::_new_kittest(ctx.clone());
        let app = App::new(&creation, Launch { file: Some(file), ..Launch::default() });
        let mut window = Self { ctx, app, time: 0.0 };
        window.settle();
        window
    }

    fn of(document: Document) -> Self {
        let folder = tempfile::tempdir().expect("there is a folder for scratch files");
        let file = folder.path().join("model.mbug");
        write_model(&file, &document).expect("it is written");
        Self::open(file)
    }

    fn frame(&mut self, events: impl Into<Vec<Event>>) {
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
    }

    fn settle(&mut self) {
        self.frame([]);
        while self.app.is_busy() {
            std::thread::sleep(Duration::from_millis(10));
            self.frame([]);
        }
        self.frame([]);
    }

    fn key(&mut self, modifiers: Modifiers, key: Key) {
        self.frame([true, false].map(|pressed| Event::Key {
            key,
            physical_key: None,
            pressed,
            repeat: false,
            modifiers,
        }));
        self.settle();
    }

    /// A frame of dragging to and fro with `button`.
    fn drag(&mut self, button: PointerButton, from: Pos2) -> Duration {
        let press = |pos, pressed| Event::PointerButton {
            pos,
            button,
            pressed,
            modifiers: Modifiers::NONE,
        };
        self.frame([Event::PointerMoved(from)]);
        self.frame([press(from, true)]);
        let mut angles = (0..).map(|step| step as f32 / 10.0);
        let time = median(FRAMES, || {
            let offset = 40.0 * egui::Vec2::angled(angles.next().unwrap_or_default());
            self.frame([Event::PointerMoved(from + offset)]);
        });
        // A pan ends where it began, and a state a little way off.
        let end = from + vec2(if button == PointerButton::Primary { 30.0 } else { 0.0 }, 0.0);
        self.frame([Event::PointerMoved(end)]);
        self.frame([press(end, false)]);
        self.settle();
        time
    }

    fn scroll(&mut self, at: Pos2) -> Duration {
        let (unit, phase, modifiers) =
            (egui::MouseWheelUnit::Point, egui::TouchPhase::Move, Modifiers::NONE);
        let wheel = Event::MouseWheel { unit, delta: vec2(0.0, -900.0), phase, modifiers };
        median(FRAMES, || self.frame([Event::PointerMoved(at), wheel.clone()]))
    }

    /// Brings the state `name` to the middle of the canvas at a readable size, and returns where.
    fn find(&mut self, name: &str) -> Pos2 {
        self.key(Modifiers::COMMAND, Key::F);
        self.frame([Event::Text(name.to_owned())]);
        self.key(Modifiers::NONE, Key::Enter);
        // The canvas lies between the toolbar and the logger.
        pos2(680.0, 430.0)
    }
}

fn row(what: &str, time: Duration) {
    println!("| {what} | {:.1} ms |", time.as_secs_f64() * 1000.0);
}

fn canvas_rows(name: &str, window: &mut Window, state: &str) {
    row(&format!("{name}: panning, all in view"), window.drag(PointerButton::Middle, MIDDLE));
    let at = window.find(state);
    row(&format!("{name}: panning, close up"), window.drag(PointerButton::Middle, MIDDLE));
    let before = window.app.document().cloned();
    row(
        &format!("{name}: dragging a state"),
        window.drag(PointerButton::Primary, at + vec2(3.0, 3.0)),
    );

    assert!(window.app.document().cloned() != before, "the drag moved a state");

    window.key(Modifiers::NONE, Key::P);
    let edit = median(21, || {
        window.app.run_command(Command::AddState);
        window.settle();
    });
    row(&format!("{name}: an edit, its highlights and two frames"), edit);
}

pub fn run() {
    println!("| Work | Time |\n|---|--:|");
    let mut rng = Rng::with_seed(1);
    let mut window = Window::of(RandomModel::mealy(1000, 5, 5).draw(&mut rng).into());
    canvas_rows("1,000 states, 5,000 transitions", &mut window, "s500");

    let tests = (0..1_000_000).map(|_| {
        Test::new(
            (0..8).map(|_| [arcstr::literal!("a"), arcstr::literal!("b")][rng.usize(..2)].clone()),
        )
    });
    let session =
        Session { name: "Many".into(), tests: Vec::from_iter(tests).into(), ..Session::default() };
    let mut window = Window::of(Document { sessions: vec![session], ..four().into() });
    window.key(Modifiers::COMMAND, Key::PageDown);
    row("1,000,000 test rows: scrolling", window.scroll(pos2(1000.0, 300.0)));

    let Some(packed) = corpus("protocols/esm-controller.dot.gz") else { return };
    let folder = tempfile::tempdir().expect("there is a folder for scratch files");
    let file = folder.path().join("esm-controller.dot");
    let packed = std::fs::File::open(packed).expect("the corpus has the model");
    let text = std::io::read_to_string(flate2::read::GzDecoder::new(packed)).expect("it is text");
    std::fs::write(&file, text).expect("it is written");
    let start = Instant::now();
    let mut window = Window::open(file);
    row("ESM controller: from the start to its first frame", start.elapsed());
    let state = window.app.document().expect("it opened").diagram.states[1700].name.clone();
    canvas_rows("ESM controller", &mut window, &state);
}
