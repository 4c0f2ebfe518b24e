//! The single faults that explain every answer, and further tests to tell them apart.

mod candidates;
mod fit;
mod separate;

use std::sync::Arc;

use rayon::prelude::*;

use self::fit::{Fit, Observed};
use super::evidence::{Evidence, Subject, Until};
use super::script::{Answer, Place};
use super::suspects::{self, Suspect};
use crate::core::diagram::Diagram;
use crate::core::difference::Difference;
use crate::core::ids::InputId;
use crate::core::machine::Machine;
use crate::core::monitor::Monitor;
use crate::core::mutation::Mutant;
use crate::core::words::{counted, grouped};

const MOST_FURTHER_TESTS: usize = 500;

#[derive(Clone, Debug)]
pub struct Diagnosis {
    machine: Arc<Machine>,
    /// Simplest first; empty where no single fault fits.
    pub candidates: Vec<Candidate>,
    /// Most suspect first.
    pub suspects: Vec<Suspect>,
    pub further_tests: usize,
    /// Whether it is known that no test of the model can tell the candidates apart.
    pub is_settled: bool,
    /// Whether one sequence got different answers, which no deterministic machine explains.
    pub is_erratic: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Candidate {
    /// A mutant of [`Diagnosis::machine`].
    pub mutant: Mutant,
    pub place: Place,
    /// "in paid, cancel goes to busy, not idle"
    pub description: String,
}

impl Diagnosis {
    /// `None` on a cancel.
    pub(super) fn new(
        evidence: &mut Evidence,
        subject: Option<&mut dyn Subject>,
        monitor: &Monitor,
    ) -> Option<Self> {
        let &(_, shortest) = evidence.wrong.first()?;
        // A single fault brings at most one new output, and then every failure shows it.
        let machine = match &evidence.answers[shortest.index()] {
            Answer::Output(symbol) => evidence.machine.with_output(symbol),
            _ => evidence.machine.clone(),
        };
        let mut search = Search { machine: &machine, fitting: Vec::new(), further_tests: 0 };
        if !evidence.is_erratic {
            search.keep(candidates::fitting(&Observed::new(&machine, evidence), monitor));
        }
        let is_settled = subject.is_some_and(|it| search.tell_apart(evidence, it, monitor));
        monitor.check().ok()?;
        let candidates =
            search.best().iter().filter(|_| !evidence.is_erratic).map(|&(mutant, _)| Candidate {
                mutant,
                place: Place::new(&machine, mutant.state(), mutant.columns(&machine).next()),
                description: mutant.describe(&machine),
            });
        Some(Self {
            candidates: candidates.collect(),
            suspects: suspects::rank(evidence),
            further_tests: search.further_tests,
            is_settled,
            is_erratic: evidence.is_erratic,
            machine: Arc::new(machine),
        })
    }

    /// The model's machine, knowing also an output that only the implementation gave.
    pub fn machine(&self) -> &Machine {
        &self.machine
    }

    /// `candidate` drawn into the model.
    pub fn difference(&self, candidate: &Candidate, model: &Diagram) -> Difference {
        candidate.mutant.difference(&self.machine, model)
    }

    /// The candidates in words, or where there are none, the suspects.
    pub fn lines(&self) -> Vec<String> {
        if !self.candidates.is_empty() {
            return self.candidates.iter().map(|it| it.description.clone()).collect();
        }
        let line = |&Suspect { place, failed, passed, .. }: &Suspect| {
            let place = place.describe(&self.machine);
            format!(
                "suspect {place}: {failed} of {} with it failed",
                counted(failed + passed, "sequence")
            )
        };
        self.suspects.iter().map(line).collect()
    }

    /// The finding in a sentence, to stand above the candidates or else the suspects.
    pub fn headline(&self) -> String {
        let after = match self.further_tests {
            0 => String::new(),
            count => format!(", after {}", counted(count, "further test")),
        };
        let count = grouped(self.candidates.len() as u64);
        match self.candidates.len() {
            0 if self.is_erratic => "The same inputs got different answers, so the implementation \
                                     is not deterministic or its reset is not reliable."
                .to_owned(),
            0 => format!("No single fault explains every answer{after}."),
            1 => format!("One single fault explains every answer{after}."),
            _ if self.is_settled => format!(
                "{count} single faults explain every answer{after}. No test tells them apart."
            ),
            _ => format!("{count} single faults explain every answer{after}."),
        }
    }
}

struct Search<'a> {
    machine: &'a Machine,
    /// Those that fit exactly come first.
    fitting: Vec<(Mutant, Fit)>,
    further_tests: usize,
}

impl Search<'_> {
    /// Those that fit exactly, or else all.
    fn best(&self) -> &[(Mutant, Fit)] {
        match self.fitting.partition_point(|&(_, fit)| fit == Fit::Exact) {
            0 => &self.fitting,
            exact => &self.fitting[..exact],
        }
    }

    fn ranked(&self, rank: usize) -> Option<Mutant> {
        self.best().get(rank).map(|&(mutant, _)| mutant)
    }

    fn keep(&mut self, mut fitting: Vec<(Mutant, Fit)>) {
        fitting.sort_by_key(|&(_, fit)| fit);
        self.fitting = fitting;
    }

    /// Sets the leader against each rival in turn. Returns whether all that are left are alike.
    fn tell_apart(
        &mut self,
        evidence: &mut Evidence,
        subject: &mut dyn Subject,
        monitor: &Monitor,
    ) -> bool {
        let (mut compared, mut is_settled) = (1, true);
        loop {
            let (leader, rival) = (self.ranked(0), self.ranked(compared));
            let Some((leader, rival)) = leader.zip(rival) else { return is_settled };
            if self.further_tests == MOST_FURTHER_TESTS || monitor.is_cancelled() {
                return false;
            }
            let Some(columns) = separate::test(self.machine, [leader, rival]) else {
                compared += 1;
                continue;
            };
            let mut answers = evidence.recall(&columns);
            if answers.len() <= columns.len() && answers.last() != Some(&Answer::Refused) {
                let Some(fresh) = subject.ask(&columns, Until::End) else { return false };
                evidence.add(&columns, &fresh);
                self.further_tests += 1;
                answers = fresh;
            }
            self.narrow(&columns, &answers);
            if self.ranked(0) != Some(leader) {
                (compared, is_settled) = (1, true);
            } else if self.ranked(compared) == Some(rival) {
                // Both got by on what the model leaves unspecified.
                (compared, is_settled) = (compared + 1, false);
            }
        }
    }

    fn narrow(&mut self, columns: &[InputId], answers: &[Answer]) {
        let (machine, outputs) = (self.machine, fit::output_ids(self.machine, answers));
        let refit = |&(mutant, fit): &(Mutant, Fit)| {
            Some((mutant, fit.max(fit::of_run(machine, mutant, columns, &outputs)?)))
        };
        self.keep(self.fitting.par_iter().filter_map(refit).collect());
    }
}
