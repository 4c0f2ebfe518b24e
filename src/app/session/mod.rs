//! A test session's tab: the diagram, the table of tests, and what has been learnt about them.

mod compare;
mod concrete;
mod controls;
mod coverage;
mod execution;
mod explain;
mod method_box;
mod table;
mod test_tree;
mod verdict;

use std::sync::Arc;

use egui::{CentralPanel, Margin, Panel, Ui};

use self::compare::ComparePane;
use self::concrete::ConcretePane;
pub use self::concrete::{ConcreteTrial, Sources};
pub use self::controls::score_ui;
use self::coverage::CoveragePane;
use self::execution::ExecutionPane;
use self::explain::ExplainPane;
use self::method_box::MethodBox;
pub use self::method_box::Source;
use self::table::TestTable;
use self::test_tree::TreePane;
use self::verdict::VerdictPane;
use super::action::Shell;
use super::apply::Origin;
use super::canvas::{Camera, Mark, Marks, Scene, viewer_ui};
use super::command::Command;
use super::jobs::{Derived, Same};
use super::model::Model;
use super::mutants::MutantsView;
use super::player::Player;
use super::theme::Tone;
use super::widgets::{self, icons};
use crate::core::data::Data;
use crate::core::diagram::Kind;
use crate::core::document::{Session, Test};
use crate::core::edit::{Edit, SessionEdit};
use crate::core::generate::Options;
use crate::core::ids::VertexId;
use crate::core::machine::Machine;
use crate::core::monitor::Monitor;
use crate::core::mutation::{Analysis, Counts, MutationError, Operators, analyse};
use crate::core::rows::Tally;
use crate::core::test_tree::TestTree;
use crate::execute::ExternalMethod;

/// What the left side of the tab shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Pane {
    #[default]
    Diagram,
    Coverage,
    Completeness,
    Execute,
    Explain,
    TestTree,
    Compare,
    Concrete,
}

impl Pane {
    pub const OFFERED: [Self; 8] = [
        Self::Diagram,
        Self::Coverage,
        Self::Completeness,
        Self::Concrete,
        Self::Execute,
        Self::Explain,
        Self::TestTree,
        Self::Compare,
    ];

    pub fn title(self) -> &'static str {
        match self {
            Self::Diagram => "Diagram",
            Self::Coverage => "Coverage",
            Self::Completeness => "Completeness",
            Self::Execute => "Implementation",
            Self::Explain => "Explain",
            Self::TestTree => "Test Tree",
            Self::Compare => "Compare Methods",
            Self::Concrete => "Concrete Tests",
        }
    }

    pub fn summary(self) -> &'static str {
        match self {
            Self::Diagram => "The model, with the path of the selected test",
            Self::Coverage => {
                "The states, transitions and transition pairs that the active tests take"
            }
            Self::Completeness => "The verdict of n-Complete",
            Self::Execute => "Runs the tests on a real system, and says where it is wrong",
            Self::Explain => "The covers, identifiers and sequences that methods are built from",
            Self::TestTree => "The active tests as a tree of their prefixes",
            Self::Compare => "What each method costs and guarantees on this model",
            Self::Concrete => "The active tests with values for the variables of their calls",
        }
    }
}

/// The session that a view shows, and its model.
pub struct Subject<'a> {
    pub index: usize,
    pub session: &'a Session,
    pub data: &'a Arc<Data>,
    pub model: &'a Arc<Model>,
    pub scene: &'a Scene,
}

/// All that the results of a session depend on.
#[derive(Clone, PartialEq)]
pub struct Suite {
    pub machine: Same<Machine>,
    pub tests: Same<Vec<Test>>,
}

/// Up to this many states times cells, about the number of mutants, results follow each edit.
const FEW_MUTANTS: usize = 1_000_000;
const FEW_TESTS: usize = 100_000;

impl Suite {
    /// Whether its results are quick enough to be recomputed unasked.
    pub fn is_small(&self) -> bool {
        self.machine.state_count().pow(2) * self.machine.column_count() <= FEW_MUTANTS
            && self.tests.len() <= FEW_TESTS
    }

    pub fn tree(&self) -> TestTree {
        TestTree::of_tests(&self.machine, &self.tests)
    }
}

impl Subject<'_> {
    /// `None` while the model does not compile.
    pub fn suite(&self) -> Option<Suite> {
        Some(Suite {
            machine: Same::of(self.model.machine.as_ref().ok()?),
            tests: Same::of(&self.session.tests),
        })
    }

    pub fn edit(&self, shell: &mut Shell, edit: SessionEdit) {
        shell.edit(Edit::Session(self.index, edit));
    }

    /// The suite, or else a view that says why the model cannot be tested.
    pub fn suite_or_explain(&self, ui: &mut Ui, shell: &mut Shell) -> Option<Suite> {
        if let Err(error) = &self.model.machine {
            widgets::placeholder(
                ui,
                icons::WARNING,
                "The model cannot be tested yet",
                &widgets::sentence(error),
                |ui| {
                    shell.button(ui, Command::HighlightProblems);
                },
            );
        }
        self.suite()
    }
}

/// What Run Inputs finds.
pub struct Outcome {
    pub suite: Suite,
    pub analysis: Result<Analysis, MutationError>,
    /// The active tests that stop before their end.
    pub flagged: usize,
}

impl Outcome {
    fn of(suite: &Suite, operators: Operators, monitor: &Monitor) -> Option<Self> {
        let analysis = analyse(&suite.machine, &suite.tree(), operators, monitor);
        monitor.check().ok()?;
        let stops = |test: &&Test| test.active && suite.machine.run(&test.inputs).stop.is_some();
        Some(Self {
            suite: suite.clone(),
            analysis,
            flagged: suite.tests.iter().filter(stops).count(),
        })
    }
}

pub struct SessionView {
    pub pane: Pane,
    pub camera: Camera,
    pub table: TestTable,
    pub mutants: MutantsView,
    pub execution: ExecutionPane,
    /// Follows the selected test, or a sequence that was clicked.
    pub player: Option<Player>,
    /// The states that stood in the way of the last command, while the model stays as it was.
    blamed: Option<(Same<Model>, Vec<VertexId>)>,
    /// Results show once the user has run the tests, so that a class can predict them first.
    has_run: bool,
    logs_next_outcome: bool,
    loaded: Option<(Same<Vec<Test>>, Origin)>,
    tally: Derived<(Same<Vec<Test>>, Kind), Tally>,
    outcome: Derived<(Suite, Operators), Outcome>,
    method_box: MethodBox,
    coverage: CoveragePane,
    verdict: VerdictPane,
    explain: ExplainPane,
    tree: TreePane,
    compare: ComparePane,
    pub concrete: ConcretePane,
}

impl SessionView {
    pub fn new(has_run: bool) -> Self {
        Self {
            pane: Pane::default(),
            camera: Camera::default(),
            table: TestTable::default(),
            mutants: MutantsView::default(),
            execution: ExecutionPane::default(),
            player: None,
            blamed: None,
            has_run,
            logs_next_outcome: false,
            loaded: None,
            tally: Derived::new("Counting the tests"),
            outcome: Derived::cancellable("Running the tests on the mutants"),
            method_box: MethodBox::default(),
            coverage: CoveragePane::default(),
            verdict: VerdictPane::default(),
            explain: ExplainPane::default(),
            tree: TreePane::default(),
            compare: ComparePane::default(),
            concrete: ConcretePane::default(),
        }
    }

    pub fn tally(&self) -> Option<Tally> {
        self.tally.latest().map(|tally| **tally)
    }

    pub fn counts(&self) -> Option<Counts> {
        self.outcome.latest()?.analysis.as_ref().ok().map(Analysis::counts)
    }

    pub fn options(&self, session: &Session) -> Options {
        Options { bound: session.bound, ..self.method_box.options }
    }

    pub fn external_method(&self, name: &str) -> Option<&ExternalMethod> {
        self.method_box.external.iter().find(|method| method.name() == name)
    }

    /// The method whose promise still holds: neither the tests nor the machine have changed since.
    pub fn origin(&self, session: &Session, model: &Model) -> Option<&Origin> {
        let (tests, origin) = self.loaded.as_ref()?;
        let machine = model.machine.as_ref().ok()?;
        (*tests == Same::of(&session.tests) && Arc::ptr_eq(machine, &origin.machine))
            .then_some(origin)
    }

    pub fn note_loaded(&mut self, origin: Origin, tests: &Arc<Vec<Test>>, first_row: usize) {
        self.loaded = Some((Same::of(tests), origin));
        self.table.list.reveal(first_row);
    }

    pub fn blame(&mut self, model: &Arc<Model>, vertices: Vec<VertexId>) {
        self.blamed = (!vertices.is_empty()).then(|| (Same::of(model), vertices));
        if self.blamed.is_some() {
            self.pane = Pane::Diagram;
            self.forget_rows();
        }
    }

    /// Drops all that refers to rows, after a change that renumbers them.
    pub fn forget_rows(&mut self) {
        self.table.forget_rows();
        self.player = None;
    }

    pub fn run(&mut self) {
        (self.has_run, self.logs_next_outcome) = (true, true);
        self.outcome.insist();
    }

    pub fn check_completeness(&mut self) {
        self.pane = Pane::Completeness;
        self.verdict.ask();
    }

    /// Recomputes what is stale and cheap.
    pub fn refresh(&mut self, subject: &Subject, shell: &Shell) {
        let key = (Same::of(&subject.session.tests), subject.model.diagram.kind);
        self.tally.request(shell.jobs, key, |(tests, kind), _| Some(Tally::of(tests, *kind)));
        self.blamed.take_if(|(model, _)| *model != Same::of(subject.model));
        let Some(suite) = subject.suite().filter(|_| self.has_run) else { return };
        let key = (suite, subject.session.operators);
        let is_cheap = key.0.is_small();
        self.outcome.refresh(shell.jobs, key.clone(), is_cheap, |(suite, operators), monitor| {
            Outcome::of(suite, *operators, monitor)
        });
        if let Some(counts) = self.counts().filter(|_| self.outcome.is_current(&key))
            && std::mem::take(&mut self.logs_next_outcome)
        {
            tracing::info!(
                "Ran {}: {}, score {}",
                subject.session.name,
                controls::dead_text(counts),
                counts.score_text()
            );
        }
    }

    /// Whether the outcome on show is of an earlier model or other tests.
    fn is_stale(&self, subject: &Subject) -> bool {
        subject
            .suite()
            .is_none_or(|suite| !self.outcome.is_current(&(suite, subject.session.operators)))
    }

    pub fn mutants_ui(&mut self, ui: &mut Ui, subject: &Subject, shell: &mut Shell) {
        if !self.has_run {
            self.run();
            ui.request_repaint();
        }
        if subject.suite_or_explain(ui, shell).is_none() {
            return;
        }
        match self.outcome.latest() {
            Some(outcome) => self.mutants.ui(ui, outcome, self.is_stale(subject), subject, shell),
            None if self.outcome.is_running() => {
                widgets::waiting(ui, "Running the tests on the mutants")
            }
            None => widgets::placeholder(ui, icons::BUG, "The tests have not been run", "", |ui| {
                shell.primary_button(ui, Command::RunInputs);
            }),
        }
    }

    pub fn ui(&mut self, ui: &mut Ui, subject: &Subject, shell: &mut Shell) {
        let padded = widgets::panel_frame(ui, Margin::symmetric(10, 8));
        let width = ui.available_width();
        // A class needs to see the diagram more than the buttons.
        let panel = match shell.is_presenting {
            true => {
                Panel::right("tests in class").default_size(380.0).size_range(370.0..=width - 240.0)
            }
            false => Panel::right("tests")
                .default_size((0.42 * width).clamp(510.0, 640.0))
                .size_range(505.0..=width - 240.0),
        };
        panel.frame(widgets::sheet_frame(ui)).show(ui, |ui| {
            Panel::bottom("controls")
                .resizable(false)
                .frame(padded)
                .show(ui, |ui| self.controls_ui(ui, subject, shell));
            self.table_ui(ui, subject, shell);
        });
        let frame = padded.inner_margin(Margin::symmetric(10, 4));
        Panel::top("panes").frame(frame).show(ui, |ui| {
            ui.horizontal_wrapped(|ui| {
                ui.spacing_mut().item_spacing.x = 1.0;
                ui.spacing_mut().button_padding.x = 6.0;
                let has_calls = self.pane == Pane::Concrete || subject.model.diagram.has_calls();
                Pane::OFFERED
                    .into_iter()
                    .filter(|&pane| pane != Pane::Concrete || has_calls)
                    .for_each(|pane| drop(shell.toggle(ui, Command::ShowPane(pane))));
            });
        });
        CentralPanel::no_frame()
            .frame(widgets::sheet_frame(ui))
            .show(ui, |ui| self.pane_ui(ui, subject, shell));
    }

    fn table_ui(&mut self, ui: &mut Ui, subject: &Subject, shell: &mut Shell) {
        self.table.trial = self.execution.trial_of(subject).cloned();
        self.table.ui(ui, subject, self.has_run, shell);
        let test = self.table.cursor().and_then(|row| subject.session.tests.get(row));
        if self.table.take_cursor_change(test) {
            self.blamed = None;
            self.player = test.map(|test| {
                let mut player = Player::default();
                player.show_path(Arc::clone(&test.inputs));
                player
            });
        }
    }

    fn pane_ui(&mut self, ui: &mut Ui, subject: &Subject, shell: &mut Shell) {
        if self.pane == Pane::Diagram {
            return self.diagram_ui(ui, subject, shell);
        }
        let Some(suite) = subject.suite_or_explain(ui, shell) else { return };
        let options = self.options(subject.session);
        match self.pane {
            Pane::Diagram => {}
            Pane::Coverage => self.coverage.ui(ui, &suite, &mut self.camera, subject, shell),
            Pane::Completeness => self.verdict.ui(ui, &suite, subject, shell),
            Pane::Execute => {
                self.execution.ui(ui, self.table.cursor(), &mut self.camera, subject, shell)
            }
            Pane::TestTree => self.tree.ui(ui, &suite, self.table.cursor(), shell),
            Pane::Compare => self.compare.ui(ui, &suite, options, subject, shell),
            Pane::Concrete => self.concrete.ui(ui, &suite, subject, shell),
            Pane::Explain => {
                let height = ui.available_height();
                let panel = Panel::bottom("explanation")
                    .resizable(true)
                    .default_size(0.42 * height)
                    .size_range(120.0..=0.85 * height);
                panel.frame(widgets::panel_frame(ui, Margin::symmetric(10, 6))).show(ui, |ui| {
                    if let Some(cue) =
                        self.explain.ui(ui, &suite, self.table.cursor(), options, subject, shell)
                    {
                        self.player
                            .insert(Player::default())
                            .play(cue, ui.input(|input| input.time));
                    }
                });
                self.diagram_ui(ui, subject, shell);
            }
        }
    }

    fn diagram_ui(&mut self, ui: &mut Ui, subject: &Subject, shell: &mut Shell) {
        let mut blame = Marks::default();
        if let Some(player) = &mut self.player {
            player.update(ui, shell.jobs, subject.model);
            let frame = widgets::panel_frame(ui, Margin::symmetric(10, 0));
            Panel::bottom("player")
                .resizable(false)
                .frame(frame)
                .show(ui, |ui| player.ui(ui, subject.model));
        }
        if let Some((_, vertices)) = &self.blamed {
            blame.add_vertices(vertices, &Mark::badged(Tone::Bad, "at fault"));
        }
        let marks = self.player.as_mut().map_or(&blame, Player::marks);
        viewer_ui(ui, "Diagram", &mut self.camera, subject.scene, marks);
    }
}
