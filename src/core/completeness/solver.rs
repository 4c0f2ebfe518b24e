//! A SAT solver that works to a budget.

use batsat::{Callbacks, ClauseKind, Lit, SolverInterface, SolverOpts, lbool};

use super::Exhausted;
use super::meter::Meter;
use crate::core::monitor::Monitor;

/// The solver tells its propagations only between calls, so it is called for this many conflicts.
const CONFLICTS_PER_CALL: u32 = 1000;
/// The price of a clause in steps of the budget. It also bounds the memory used.
const CLAUSE_STEPS: u64 = 30;
const PROPAGATION_STEPS: u64 = 4;

struct Pause {
    conflicts: u32,
    monitor: Monitor,
}

impl Callbacks for Pause {
    fn on_new_clause(&mut self, _: &[Lit], kind: ClauseKind) {
        self.conflicts += u32::from(matches!(kind, ClauseKind::Learnt));
    }

    fn stop(&self) -> bool {
        self.conflicts >= CONFLICTS_PER_CALL || self.monitor.is_cancelled()
    }
}

pub(super) struct Solver<'m> {
    sat: batsat::Solver<Pause>,
    meter: &'m Meter<'m>,
    /// Steps not yet counted on the meter.
    steps: u64,
    /// The propagations that are counted.
    propagations: u64,
    clause: Vec<Lit>,
    /// Always true.
    pub truth: Lit,
}

impl<'m> Solver<'m> {
    pub fn new(meter: &'m Meter<'m>) -> Self {
        let pause = Pause { conflicts: 0, monitor: meter.monitor.clone() };
        let mut sat = batsat::Solver::new(SolverOpts::default(), pause);
        let truth = Lit::new(sat.new_var_default(), true);
        sat.add_clause_reuse(&mut vec![truth]);
        Self { sat, meter, steps: 0, propagations: 0, clause: Vec::new(), truth }
    }

    /// A new variable, which the solver tries first as `guess` if there is one.
    pub fn variable(&mut self, guess: Option<bool>) -> Lit {
        Lit::new(self.sat.new_var(guess.map_or(lbool::UNDEF, lbool::new), true), true)
    }

    pub fn require(&mut self, any_of: impl IntoIterator<Item = Lit>) {
        self.clause.clear();
        self.clause.extend(any_of);
        self.steps += CLAUSE_STEPS + self.clause.len() as u64;
        self.sat.add_clause_reuse(&mut self.clause);
    }

    /// Sinz's sequential encoding, which is linear.
    pub fn require_at_most_one(&mut self, literals: impl IntoIterator<Item = Lit>) {
        let mut literals = literals.into_iter().peekable();
        let Some(mut earlier) = literals.next() else { return };
        while let Some(literal) = literals.next() {
            self.require([!earlier, !literal]);
            if literals.peek().is_some() {
                let either = self.variable(None);
                self.require([!earlier, either]);
                self.require([!literal, either]);
                earlier = either;
            }
        }
    }

    /// Counts `steps` of other work against the budget.
    pub fn spend(&mut self, steps: u64) -> Result<(), Exhausted> {
        let counted = std::mem::replace(&mut self.propagations, self.sat.num_propagations());
        let own =
            std::mem::take(&mut self.steps) + (self.propagations - counted) * PROPAGATION_STEPS;
        self.meter.spend(steps + own)
    }

    /// Whether the clauses have a solution.
    pub fn solve(&mut self) -> Result<bool, Exhausted> {
        loop {
            self.spend(u64::from(self.sat.num_vars()))?;
            self.sat.cb_mut().conflicts = 0;
            let result = self.sat.solve_limited(&[]);
            if result != lbool::UNDEF {
                return Ok(result == lbool::TRUE);
            }
        }
    }

    /// The literal's value in the last solution.
    pub fn holds(&self, literal: Lit) -> bool {
        self.sat.value_lit(literal) == lbool::TRUE
    }
}
