//! The session's tests made concrete: a row of values each, and the calls of the selected one.

use std::sync::Arc;

use egui::{Align2, ComboBox, FontId, Margin, Panel, Rangef, ScrollArea, Ui};
use itertools::Itertools;

use super::{Subject, Suite};
use crate::app::action::Shell;
use crate::app::command::Command;
use crate::app::jobs::{Derived, Same};
use crate::app::list::{List, cell_text, header_ui};
use crate::app::theme::{Palette, Tone};
use crate::app::widgets::{self, icons};
use crate::core::combine::Request;
use crate::core::data::{Concrete, ConcreteError, ConcreteTest, Data};
use crate::core::diagram::Diagram;
use crate::core::edit::Edit;
use crate::core::words::counted;

const ORDERS: [&str; Data::HIGHEST_ORDER as usize] =
    ["Each value", "Pairs", "Triples", "Quadruples"];
const MOST_LINES: usize = 200;
const NUMBER_WIDTH: f32 = 74.0;

type Made = Result<Arc<Concrete>, ConcreteError>;

pub struct ConcretePane {
    made: Derived<(Same<Data>, Same<Diagram>, Suite), Made>,
    list: List,
    selected: usize,
}

impl Default for ConcretePane {
    fn default() -> Self {
        Self { made: Derived::cancellable("Combining values"), list: List::default(), selected: 0 }
    }
}

impl ConcretePane {
    pub fn ui(&mut self, ui: &mut Ui, suite: &Suite, subject: &Subject, shell: &mut Shell) {
        let key = (Same::of(subject.data), Same::of(&subject.model.diagram), suite.clone());
        self.made.request(shell.jobs, key.clone(), |(data, diagram, suite), monitor| {
            let request = Request { order: data.order.into(), ..Request::default() };
            let made =
                Concrete::new(data, (diagram, &suite.machine), &suite.tests, &request, monitor);
            monitor.check().ok().map(|()| made.map(Arc::new))
        });
        let made = self.made.current(&key).cloned();
        let concrete = made.as_deref().and_then(|made| made.as_ref().ok());
        let frame = widgets::sheet_frame(ui).inner_margin(Margin::symmetric(14, 10));
        Panel::top("concrete").frame(frame).show(ui, |ui| head_ui(ui, concrete, subject, shell));
        match made.as_deref() {
            None if self.made.is_running() => widgets::waiting(ui, "Combining values"),
            None => {
                widgets::placeholder(ui, icons::STOP_CIRCLE, "Combining was cancelled", "", |ui| {
                    if ui.button("Try Again").clicked() {
                        self.made.insist();
                    }
                })
            }
            Some(Err(error)) => {
                let (title, cause) =
                    ("The tests cannot be made concrete", widgets::sentence(error));
                widgets::placeholder(ui, icons::WARNING, title, &cause, |ui| {
                    shell.button(ui, Command::ToggleActions);
                });
            }
            Some(Ok(concrete)) if concrete.tests.is_empty() => {
                let advice = "Load or type some tests. Each gets rows of values for its variables.";
                widgets::placeholder(ui, icons::TABLE, "No active tests", advice, |_| {});
            }
            Some(Ok(concrete)) => {
                self.selected = self.selected.min(concrete.tests.len() - 1);
                let panel = Panel::bottom("steps").resizable(true).default_size(190.0);
                panel.frame(widgets::panel_frame(ui, Margin::symmetric(14, 8))).show(ui, |ui| {
                    steps_ui(ui, concrete, &concrete.tests[self.selected], subject, shell);
                });
                self.rows_ui(ui, concrete, shell);
            }
        }
    }

    fn rows_ui(&mut self, ui: &mut Ui, concrete: &Concrete, shell: &Shell) {
        let model = &concrete.plan.model;
        let room = ui.available_rect_before_wrap().x_range().shrink(14.0);
        let number = Rangef::new(room.min, room.min + NUMBER_WIDTH);
        let width = ((room.max - number.max) / model.parameters.len() as f32).min(150.0);
        let span = |column: usize| {
            let left = number.max + column as f32 * width;
            Rangef::new(left, left + width - 6.0)
        };
        let names = model.parameters.iter().enumerate();
        let titles =
            names.map(|(column, it)| (span(column), Align2::LEFT_CENTER, it.name.as_str()));
        header_ui(
            ui,
            &[(number, Align2::LEFT_CENTER, "Test")].into_iter().chain(titles).collect_vec(),
        );

        let size = shell.preferences.table_text_size;
        let (font, palette) = (FontId::proportional(size), Palette::of(ui));
        self.list.ui(ui, concrete.tests.len(), size + 12.0, |ui, row| {
            let test = &concrete.tests[row.index];
            if row.response.clicked() {
                self.selected = row.index;
            }
            let name = format!("Test {}: {}", test.number(), model.describe(&test.values));
            row.begin(ui, &name, row.index == self.selected);
            let put = |columns, text: &str, colour| {
                cell_text(ui, row.cell(columns), Align2::LEFT_CENTER, text, font.clone(), colour)
            };
            let after = put(number, &test.number(), palette.quiet).right() + 4.0;
            if test.is_fixed {
                let (cell, font) = (
                    row.cell(Rangef::new(after, number.max)),
                    FontId::new(13.0, crate::app::fonts::icons()),
                );
                cell_text(ui, cell, Align2::LEFT_CENTER, icons::PUSH_PIN, font, palette.accent);
            }
            for &cell in &test.values {
                put(span(cell.0), model.names(cell).1, palette.text);
            }
        });
    }
}

fn head_ui(ui: &mut Ui, concrete: Option<&Arc<Concrete>>, subject: &Subject, shell: &mut Shell) {
    ui.horizontal(|ui| {
        let mut index = usize::from(subject.data.order - 1);
        let choice = ComboBox::from_id_salt("order").width(104.0);
        let choice = choice.show_index(ui, &mut index, ORDERS.len(), |index| ORDERS[index]);
        let choice = widgets::named(choice, "Combinations to cover");
        if choice
            .on_hover_text("Each test covers every allowed combination of so many values")
            .changed()
        {
            let data = Data { order: index as u8 + 1, ..Data::clone(subject.data) };
            shell.edit(Edit::SetData("Set Order", Arc::new(data)));
        }
        ui.label(widgets::strong(concrete.map(|it| it.summary()).unwrap_or_default()));
    });
    let Some(concrete) = concrete else { return };
    concrete.notes.iter().for_each(|note| widgets::remark(ui, Tone::Warning, note));
    if !concrete.impossible.is_empty() {
        let count = counted(concrete.impossible.len(), "combination");
        let header =
            egui::CollapsingHeader::new(format!("{count} impossible under the constraints"));
        header.id_salt("impossible").show(ui, |ui| {
            let (height, count) =
                (ui.text_style_height(&egui::TextStyle::Body), concrete.impossible.len());
            let area = ScrollArea::vertical().max_height(120.0).min_scrolled_height(120.0);
            area.auto_shrink([false, true]).show_rows(ui, height, count, |ui, rows| {
                for combination in &concrete.impossible[rows] {
                    ui.weak(concrete.plan.model.describe(combination));
                }
            });
        });
    }
}

fn steps_ui(
    ui: &mut Ui,
    concrete: &Concrete,
    test: &ConcreteTest,
    subject: &Subject,
    shell: &mut Shell,
) {
    ui.horizontal(|ui| {
        ui.label(widgets::strong(format!("Test {}", test.number())));
        widgets::right_aligned(ui, |ui| {
            let names = test.values.iter().map(|&cell| concrete.plan.model.names(cell));
            let row = names.map(|(name, value)| (name.clone(), value.clone())).collect_vec();
            let is_offered = !row.is_empty() && !subject.data.fixed_rows.contains(&row);
            let button = egui::Button::new((widgets::icon(icons::PUSH_PIN), "Fix This Row"));
            let button = widgets::named(ui.add_enabled(is_offered, button), "Fix This Row");
            if button.on_hover_text("Keeps these values, whatever else changes").clicked() {
                let mut data = Data::clone(subject.data);
                data.fixed_rows.push(row);
                shell.edit(Edit::SetData("Fix Row", Arc::new(data)));
            }
            let inputs =
                shell.preferences.separator.join(concrete.inputs(test).iter().take(MOST_LINES));
            ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| {
                ui.add(egui::Label::new(widgets::quiet(inputs)).truncate());
            });
        });
    });
    let steps = test.shown_steps();
    ui.spacing_mut().item_spacing.y = 2.0;
    let height = ui.text_style_height(&egui::TextStyle::Monospace);
    ScrollArea::vertical().auto_shrink(false).show_rows(ui, height, steps.len(), |ui, rows| {
        for step in &steps[rows] {
            ui.add(egui::Label::new(egui::RichText::new(step.to_string()).monospace()).truncate());
        }
    });
}
