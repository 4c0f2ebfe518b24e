//! The Explain panel: what methods are built from, and how the selected test is made up.

use std::sync::Arc;

use egui::{Button, Grid, Panel, ScrollArea, Ui};
use itertools::Itertools;

use super::{Source, Subject, Suite};
use crate::app::action::Shell;
use crate::app::jobs::{Derived, Same};
use crate::app::player::Cue;
use crate::app::theme::{Palette, Tone};
use crate::app::widgets;
use crate::core::Symbol;
use crate::core::generate::{Explanation, GenerateError, Method, Options, Role, answers, roles};
use crate::core::identifiers::{Identifiers, Search};
use crate::core::ids::{InputId, StateId};
use crate::core::machine::Machine;
use crate::core::notation::Separator;
use crate::core::state_cover::StateCover;
use crate::core::words::grouped;

/// Rows, or sequences in a row, past this many are only counted.
const MOST_SHOWN: usize = 120;
const MOST_TABLE_COLUMNS: usize = 16;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Topic {
    #[default]
    StateCover,
    TransitionCover,
    W,
    WpIdentifiers,
    HarmonisedIdentifiers,
    Uios,
    Distinguishing,
    Synchronising,
    Minimisation,
    SelectedTest,
}

const TOPICS: [(Topic, &str, &str); 10] = [
    (
        Topic::SelectedTest,
        "The selected test",
        "Which part reaches a state, which exercises a transition, and which identifies where it led.",
    ),
    (Topic::StateCover, "State cover", "A shortest sequence to each state."),
    (
        Topic::TransitionCover,
        "Transition cover",
        "The state cover, and each of its sequences followed by each input.",
    ),
    (
        Topic::W,
        "W",
        "Sequences that between them tell every two states apart: no two rows answer alike.",
    ),
    (
        Topic::WpIdentifiers,
        "Wp identifiers",
        "For each state, the part of W that tells it from all the others.",
    ),
    (
        Topic::HarmonisedIdentifiers,
        "HSI identifiers",
        "Any two states share a prefix of their identifiers that tells them apart.",
    ),
    (Topic::Uios, "UIOs", "For each state, one sequence that no other state answers alike."),
    (
        Topic::Distinguishing,
        "Distinguishing",
        "One sequence that every state answers in its own way; an adaptive one picks each input by the answers so far.",
    ),
    (
        Topic::Synchronising,
        "Synchronising",
        "One sequence that takes every state to the same state.",
    ),
    (
        Topic::Minimisation,
        "Minimisation",
        "After round k, states stay together if no sequence of k inputs tells them apart.",
    ),
];

type RolesKey = (Suite, usize, Method, Options);

pub struct ExplainPane {
    topic: Topic,
    explanation: Derived<Same<Machine>, Result<Explanation, GenerateError>>,
    roles: Derived<RolesKey, Result<Vec<Role>, GenerateError>>,
}

impl Default for ExplainPane {
    fn default() -> Self {
        Self {
            topic: Topic::default(),
            explanation: Derived::cancellable("Explaining the model"),
            roles: Derived::cancellable("Explaining the test"),
        }
    }
}

/// Writes sequences as buttons, and remembers the one that was clicked.
struct Sheet<'a> {
    machine: &'a Machine,
    separator: &'a Separator,
    clicked: Option<Cue>,
}

impl ExplainPane {
    /// Returns the sequence that was clicked.
    pub fn ui(
        &mut self,
        ui: &mut Ui,
        suite: &Suite,
        row: Option<usize>,
        options: Options,
        subject: &Subject,
        shell: &Shell,
    ) -> Option<Cue> {
        Panel::left("topics").resizable(false).exact_size(142.0).frame(egui::Frame::NONE).show(
            ui,
            |ui| {
                ScrollArea::vertical().auto_shrink(false).show(ui, |ui| self.topics_ui(ui));
            },
        );
        let mut sheet = Sheet {
            machine: &suite.machine,
            separator: &shell.preferences.separator,
            clicked: None,
        };
        egui::Frame::new().inner_margin(egui::Margin { left: 12, ..Default::default() }).show(
            ui,
            |ui| {
                ui.weak(
                    TOPICS.iter().find(|topic| topic.0 == self.topic).map_or("", |topic| topic.2),
                );
                ScrollArea::new([self.topic == Topic::W, true])
                    .id_salt(self.topic as u8)
                    .auto_shrink(false)
                    .show(ui, |ui| {
                        ui.spacing_mut().interact_size.y = 22.0;
                        ui.spacing_mut().button_padding = egui::vec2(6.0, 2.0);
                        if self.topic == Topic::SelectedTest {
                            return self
                                .test_ui(ui, &mut sheet, suite, row, options, subject, shell);
                        }
                        self.explanation.request(
                            shell.jobs,
                            suite.machine.clone(),
                            |machine, monitor| Some(Explanation::new(machine, monitor)),
                        );
                        match self.explanation.current(&suite.machine).map(Arc::as_ref) {
                            Some(Ok(explanation)) => sheet.topic_ui(ui, self.topic, explanation),
                            Some(Err(GenerateError::Cancelled(_)))
                                if ui.button("Start Again").clicked() =>
                            {
                                self.explanation = Self::default().explanation;
                            }
                            Some(Err(error)) => {
                                widgets::remark(ui, Tone::Warning, widgets::sentence(error))
                            }
                            None => drop(ui.weak("Working it out…")),
                        }
                    });
            },
        );
        sheet.clicked
    }

    fn topics_ui(&mut self, ui: &mut Ui) {
        ui.spacing_mut().item_spacing.y = 0.0;
        ui.spacing_mut().interact_size.y = 23.0;
        ui.spacing_mut().button_padding.y = 2.0;
        ui.set_max_width(134.0);
        ui.with_layout(egui::Layout::top_down_justified(egui::Align::Min), |ui| {
            for (topic, title, _) in TOPICS {
                if widgets::named(
                    ui.add(widgets::segment(self.topic == topic, title)),
                    &format!("Explain {title}"),
                )
                .clicked()
                {
                    self.topic = topic;
                }
            }
        });
    }

    #[expect(clippy::too_many_arguments, reason = "the roles depend on all of these")]
    fn test_ui(
        &mut self,
        ui: &mut Ui,
        sheet: &mut Sheet,
        suite: &Suite,
        row: Option<usize>,
        options: Options,
        subject: &Subject,
        shell: &Shell,
    ) {
        let (Some(row), Source::Method(method)) = (
            row.filter(|&row| row < suite.tests.len()),
            Source::of(subject.session, Some(&suite.machine)),
        ) else {
            return widgets::remark(
                ui,
                Tone::Accent,
                "Select a test in the table, with the method that made it in the method box.",
            );
        };
        let key = (suite.clone(), row, method, options);
        self.roles.request(shell.jobs, key.clone(), |(suite, row, method, options), monitor| {
            Some(roles(&suite.machine, *method, options, &suite.tests, *row, monitor))
        });
        match self.roles.current(&key).map(Arc::as_ref) {
            Some(Ok(roles)) => sheet.roles_ui(ui, &suite.tests[row].inputs, roles, method),
            Some(Err(error)) => widgets::remark(ui, Tone::Warning, widgets::sentence(error)),
            None => drop(ui.weak("Working it out…")),
        }
    }
}

impl Sheet<'_> {
    fn topic_ui(&mut self, ui: &mut Ui, topic: Topic, explanation: &Explanation) {
        let states = &explanation.states;
        match topic {
            Topic::SelectedTest => {}
            Topic::StateCover => self.by_state_ui(
                ui,
                explanation.state_cover.iter().map(|(state, word)| (*state, word)),
                |sheet, ui, _, word| {
                    sheet.word_ui(ui, None, word);
                },
            ),
            Topic::TransitionCover => self.words_ui(ui, None, &explanation.transition_cover),
            Topic::W => match &explanation.characterising_set {
                Ok(words) => self.answers_ui(ui, states, words),
                Err(error) => widgets::remark(ui, Tone::Warning, widgets::sentence(error)),
            },
            Topic::WpIdentifiers => {
                self.identifiers_ui(ui, states, &explanation.identification_sets)
            }
            Topic::HarmonisedIdentifiers => {
                self.identifiers_ui(ui, states, &explanation.harmonised_identifiers)
            }
            Topic::Uios => self.by_state_ui(
                ui,
                states.iter().copied().zip(&explanation.uios),
                |sheet, ui, state, uio| {
                    if let Some(word) = found_ui(ui, uio) {
                        sheet.word_ui(ui, Some(state), word);
                        ui.weak(format!("answers {}", sheet.answer(state, word)));
                    }
                },
            ),
            Topic::Distinguishing => {
                widgets::caption(ui, "Preset");
                if let Some(word) = found_ui(ui, &explanation.distinguishing_sequence) {
                    self.answers_ui(ui, states, std::slice::from_ref(word));
                }
                widgets::caption(ui, "Adaptive");
                self.identifiers_ui(ui, states, &explanation.adaptive_sequence);
            }
            Topic::Synchronising => {
                if let Some((word, state)) = found_ui(ui, &explanation.synchronising_sequence) {
                    ui.horizontal_wrapped(|ui| {
                        self.word_ui(ui, None, word);
                        ui.label(format!(
                            "ends in {}, wherever it starts",
                            self.machine.state_name(*state)
                        ));
                    });
                }
            }
            Topic::Minimisation => self.rounds_ui(ui, explanation),
        }
    }

    fn text(&self, word: &[InputId]) -> String {
        let symbols = self.machine.spell(word).collect_vec();
        if symbols.is_empty() { "ε".to_owned() } else { self.separator.join(symbols) }
    }

    fn answer(&self, state: StateId, word: &[InputId]) -> String {
        self.separator.join(
            answers(self.machine, state, word)
                .into_iter()
                .map(|output| self.machine.output_text(output)),
        )
    }

    fn play(&mut self, from: Option<StateId>, word: &[InputId]) {
        // The top layer cannot name a state within another, so the way there is played too.
        if let Some(state) = from.filter(|_| self.machine.is_flattened()) {
            let way = StateCover::new(self.machine).sequence(state).unwrap_or_default();
            return self.play(None, &[&way, word].concat());
        }
        let from = from.map(|state| self.machine.vertices(state).to_vec());
        self.clicked = Some(Cue { from, inputs: self.machine.spell(word).collect() });
    }

    /// A sequence that plays from `from`, or else from the reset.
    fn word_ui(&mut self, ui: &mut Ui, from: Option<StateId>, word: &[InputId]) {
        let text = self.text(word);
        if widgets::named(ui.add(Button::new(&text).truncate()), &format!("Play {text}")).clicked()
        {
            self.play(from, word);
        }
    }

    fn words_ui(&mut self, ui: &mut Ui, from: Option<StateId>, words: &[Vec<InputId>]) {
        ui.horizontal_wrapped(|ui| {
            ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
            for word in words.iter().take(MOST_SHOWN) {
                let text = self.text(word);
                if widgets::named(ui.button(&text), &format!("Play {text}")).clicked() {
                    self.play(from, word);
                }
            }
            rest_ui(ui, words.len(), MOST_SHOWN);
        });
    }

    fn by_state_ui<T>(
        &mut self,
        ui: &mut Ui,
        rows: impl ExactSizeIterator<Item = (StateId, T)>,
        mut row_ui: impl FnMut(&mut Self, &mut Ui, StateId, T),
    ) {
        let count = rows.len();
        for (state, row) in rows.take(MOST_SHOWN) {
            ui.horizontal(|ui| {
                let name = ui.label(widgets::strong(self.machine.state_name(state).as_str()));
                ui.add_space((56.0 - name.rect.width()).max(0.0));
                row_ui(self, ui, state, row);
            });
        }
        rest_ui(ui, count, MOST_SHOWN);
    }

    fn identifiers_ui(
        &mut self,
        ui: &mut Ui,
        states: &[StateId],
        identifiers: &Result<Identifiers, GenerateError>,
    ) {
        match identifiers {
            Ok(identifiers) => self.by_state_ui(
                ui,
                states.iter().copied().zip(identifiers),
                |sheet, ui, state, words| {
                    sheet.words_ui(ui, Some(state), words);
                },
            ),
            Err(error) => widgets::remark(ui, Tone::Warning, widgets::sentence(error)),
        }
    }

    /// What each state answers to each word.
    fn answers_ui(&mut self, ui: &mut Ui, states: &[StateId], words: &[Vec<InputId>]) {
        let shown = &words[..words.len().min(MOST_TABLE_COLUMNS)];
        Grid::new("answers").striped(true).spacing([14.0, 2.0]).show(ui, |ui| {
            ui.label("");
            shown.iter().for_each(|word| drop(ui.label(widgets::strong(self.text(word)))));
            rest_ui(ui, words.len(), MOST_TABLE_COLUMNS);
            ui.end_row();
            for &state in states.iter().take(MOST_SHOWN) {
                let name = self.machine.state_name(state);
                ui.label(widgets::strong(name.as_str()));
                for word in shown {
                    let answer = self.answer(state, word);
                    let label = format!("{name} answers {answer} to {}", self.text(word));
                    if widgets::named(ui.button(answer), &label).clicked() {
                        self.play(Some(state), word);
                    }
                }
                ui.end_row();
            }
        });
        rest_ui(ui, states.len(), MOST_SHOWN);
    }

    fn rounds_ui(&self, ui: &mut Ui, explanation: &Explanation) {
        let rounds = explanation.last_round() + 1;
        for round in 0..rounds.min(MOST_TABLE_COLUMNS) {
            let classes = explanation.classes_after(round);
            let class = |class: &Vec<StateId>| {
                let mut names =
                    class.iter().take(MOST_SHOWN).map(|&state| self.machine.state_name(state));
                format!(
                    "{{{}{}}}",
                    names.join(", "),
                    if class.len() > MOST_SHOWN { ", …" } else { "" }
                )
            };
            ui.horizontal_wrapped(|ui| {
                ui.label(widgets::strong(format!("Round {round}")));
                ui.label(classes.iter().take(MOST_SHOWN).map(class).join("  "));
                rest_ui(ui, classes.len(), MOST_SHOWN);
            });
        }
        rest_ui(ui, rounds, MOST_TABLE_COLUMNS);
    }

    fn roles_ui(&mut self, ui: &mut Ui, inputs: &[Symbol], roles: &[Role], method: Method) {
        ui.label(format!("As a test of {}:", method.title()));
        let run = self.machine.run(inputs);
        let steps = run.steps.iter().zip(roles).collect_vec();
        let parts = steps.chunk_by(|a, b| a.1 == b.1 && *a.1 != Role::Exercise).collect_vec();
        for part in parts.iter().take(MOST_SHOWN) {
            let ((first, role), (last, _)) = (part[0], part[part.len() - 1]);
            let name = |state: Option<StateId>| {
                state.map_or("the end", |state| self.machine.state_name(state))
            };
            let (from, to) = (name(Some(first.from)), name(last.step.target()));
            let (tone, title, purpose) = match role {
                Role::Reach => (Tone::Quiet, "Reach", format!("leads to {to}")),
                Role::Exercise => {
                    (Tone::Accent, "Exercise", format!("the transition from {from} to {to}"))
                }
                Role::Identify => {
                    (Tone::Good, "Identify", format!("shows that the state was {from}"))
                }
            };
            ui.horizontal(|ui| {
                let title = ui.label(widgets::strong(title).color(Palette::of(ui).tone(tone)));
                ui.add_space(62.0 - title.rect.width());
                self.word_ui(
                    ui,
                    Some(first.from),
                    &part.iter().map(|(taken, _)| taken.input).collect_vec(),
                );
                ui.weak(purpose);
            });
        }
        rest_ui(ui, parts.len(), MOST_SHOWN);
    }
}

/// What was found; otherwise says why there is nothing.
fn found_ui<'a, T>(ui: &mut Ui, search: &'a Search<T>) -> Option<&'a T> {
    match search {
        Search::Found(found) => return Some(found),
        Search::Impossible => ui.label(widgets::toned(ui, Tone::Warning, "None exists.")),
        Search::NotFound => ui.weak("None was found within the budget."),
    };
    None
}

fn rest_ui(ui: &mut Ui, count: usize, shown: usize) {
    if count > shown {
        ui.weak(format!("and {} more", grouped((count - shown) as u64)));
    }
}
