//! Seeded random use of the whole window. `MEALYBUG_SEED` tries other runs.

use egui::{Key, pos2};
use fastrand::Rng;
use mealybug::app::Command;
use mealybug::core::diagram::Kind;
use mealybug::core::document::Document;
use mealybug::core::samples::RandomModel;
use mealybug::formats;

use super::Window;

fn text_of(document: &Document) -> String {
    formats::model_to_text("mbug", document).unwrap().0
}

/// A random machine of each kind, a layered event graph, and a model with data.
fn documents(seed: u64) -> impl Iterator<Item = Document> {
    let random = move |kind| {
        RandomModel { kind, density: 0.8, ..RandomModel::mealy(3, 2, 2) }
            .draw(&mut Rng::with_seed(seed))
            .into()
    };
    let examples = [
        include_str!("../../../sessions/web-shop.mbug"),
        include_str!("../../../sessions/atm.mbug"),
    ];
    let examples = examples.map(|text| formats::parse_model("example.mbug", text).unwrap().value);
    [Kind::Mealy, Kind::Moore, Kind::Acceptor].map(random).into_iter().chain(examples)
}

fn act(window: &mut Window, commands: &[Command], rng: &mut Rng) {
    let spot = |rng: &mut Rng| {
        let states: Vec<_> = window
            .labels()
            .into_iter()
            .filter(|label| {
                label.starts_with("State ") && label != "State Groups" && label != "State cover"
            })
            .collect();
        let anywhere = pos2(rng.f32() * 1300.0, 150.0 + rng.f32() * 550.0);
        rng.choice(&states).filter(|_| rng.bool()).map_or(anywhere, |state| window.centre(state))
    };
    let (here, there) = (spot(rng), spot(rng));
    match rng.u8(..10) {
        0 => window.click_at(here),
        1 => window.double_click_at(here),
        2 | 3 => window.drag(here, there),
        4 => window.type_text(["i0\to1\n", "x\n", "\n"][rng.usize(..3)]),
        _ => {
            while !window.harness.state_mut().run_command(commands[rng.usize(..commands.len())]) {}
            window.settle();
        }
    }
    // No file is ever chosen, and any other question gets its first answer or none.
    if window.shows("All Files") || window.shows("File name") {
        window.key(Key::Escape);
    } else if window.shows("Cancel") || window.shows("OK") || window.shows("Close Shortcuts") {
        window.key(if rng.bool() { Key::Enter } else { Key::Escape });
    }
}

#[test]
fn any_run_of_edits_saves_whole_and_undoes_back_to_the_same_bytes() {
    let leaves_the_document = |command: &Command| {
        let label = command.spec().label;
        matches!(
            command,
            Command::New(_)
                | Command::Open
                | Command::Close
                | Command::Quit
                | Command::TogglePresentation
        ) || ["Save", "Save TS", "Save As…", "Compare Methods"].contains(&label)
    };
    let commands: Vec<_> =
        Command::all().into_iter().filter(|command| !leaves_the_document(command)).collect();
    let first_seed = std::env::var("MEALYBUG_SEED").map_or(0, |seed| seed.parse().unwrap());
    for (seed, document) in (first_seed..).zip(documents(first_seed)) {
        let mut rng = Rng::with_seed(seed);
        let mut window = Window::showing(document);
        let original = text_of(window.document());
        let mut versions = std::collections::BTreeSet::new();
        for _ in 0..70 {
            act(&mut window, &commands, &mut rng);
            let text = text_of(window.document());
            assert_eq!(
                formats::parse_model("saved.mbug", &text).unwrap().value,
                *window.document()
            );
            versions.insert(text);
        }
        assert!(versions.len() > 3, "the monkey edits");
        (0..3).for_each(|_| window.key(Key::Escape));
        // A conversion or a mutant may have opened as a document of its own.
        let tab =
            window.labels().into_iter().find(|label| label.starts_with("Document model.mbug"));
        window.click(&tab.unwrap());
        while window.harness.state_mut().run_command(Command::Undo) {}
        assert_eq!(text_of(window.document()), original, "seed {seed}");
    }
}
