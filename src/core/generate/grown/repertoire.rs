//! The identifiers that a grower has to hand before it searches for any.

use fastrand::Rng;
use itertools::Itertools;

use super::plan::{Knowledge, Plan, Side};
use super::search::{Rival, Searcher, Terms};
use crate::core::compatibility::Separations;
use crate::core::generate::GenerateError;
use crate::core::generate::error::too_many_pairs;
use crate::core::generate::problem::{Problem, Separators};
use crate::core::identifiers::{Identifiers, Prices, Word, rivals, separates_after};
use crate::core::ids::StateId;
use crate::core::limits::PAIRED_STATES;
use crate::core::machine::Machine;
use crate::core::monitor::Cancelled;

/// Tries at one state's identifier, at most.
const MOST_ROUNDS: usize = 60;

pub struct Repertoire {
    pub harmonised: Identifiers,
    /// For some states, a cheaper identifier that is theirs alone.
    pub tailored: Vec<Option<Vec<Word>>>,
    pub prices: Prices,
    /// For each state, whether its identifier leaves a test where nothing else can be reached.
    pub is_fatal: Vec<bool>,
    /// Without these, no pair is looked at: every place gets its harmonised identifier.
    pub separations: Option<Separations>,
}

impl Repertoire {
    pub fn harmonised(problem: &Problem) -> Result<Self, GenerateError> {
        Self::new(problem, &problem.separators()?)
    }

    fn new(problem: &Problem, separators: &Separators) -> Result<Self, GenerateError> {
        let harmonised = problem.harmonised(separators)?;
        problem.check_size(|state, _| &harmonised[state.index()])?;
        let tailored = vec![None; harmonised.len()];
        let machine = &problem.machine;
        let is_trap = |state| machine.successors(state).all(|(_, target)| target == state);
        let is_fatal = machine.states().zip(&harmonised).map(|(state, words)| {
            is_trap(state)
                || words.iter().any(|word| machine.state_after(state, word).is_none_or(is_trap))
        });
        Ok(Self {
            is_fatal: is_fatal.collect(),
            harmonised,
            tailored,
            prices: problem.prices(),
            separations: None,
        })
    }

    /// `budget` gives the work to spend, from the rough size of an HSI suite.
    pub fn tailored(problem: &Problem, budget: impl Fn(f32) -> f32) -> Result<Self, GenerateError> {
        let separators = problem.separators()?;
        PAIRED_STATES.check(problem.machine.state_count() as u64).map_err(too_many_pairs)?;
        let mut repertoire = Self::new(problem, &separators)?;
        let separations = match separators {
            Separators::Pairs(separations) => separations,
            Separators::Tree(_) => Separations::new(&problem.machine, problem.monitor)?,
        };
        let size = repertoire.size(problem);
        repertoire.tailor(problem, &separations, budget(size))?;
        Ok(Self { separations: Some(separations), ..repertoire })
    }

    /// The rough cost of an HSI suite.
    pub fn size(&self, problem: &Problem) -> f32 {
        self.prices.of_identifiers(&self.harmonised) * problem.fan_out()
    }

    /// Shares out the work by what each state's identifier costs the suite, the dearest first.
    fn tailor(
        &mut self,
        problem: &Problem,
        separations: &Separations,
        budget: f32,
    ) -> Result<(), Cancelled> {
        let machine = &problem.machine;
        let stake = |state: StateId| {
            // The way there and one input are needed whatever the identifier.
            let price = self.prices.of_words(state, &self.harmonised[state.index()]);
            self.prices.uses[state.index()] * (price - self.prices.restarts[state.index()] - 1.0)
        };
        let stakes = machine.states().map(|state| (stake(state), state)).filter(|s| s.0 > 0.0);
        let stakes = stakes.sorted_by(|a, b| b.0.total_cmp(&a.0)).collect_vec();
        let mut left: f32 = stakes.iter().map(|stake| stake.0).sum();
        let mut searcher = Searcher::new(machine, separations);
        let mut rng = Rng::with_seed(problem.options.seed);
        for (stake, state) in stakes {
            let share = (budget - searcher.work as f32) * stake / left.max(stake);
            if share <= 0.0 {
                break;
            }
            left -= stake;
            let until = searcher.work + share as u64;
            let mut tailor = Tailor::new(machine, state, self);
            for round in 0..MOST_ROUNDS {
                problem.monitor.check()?;
                tailor.try_again(&mut searcher, round, &mut rng);
                if searcher.work > until {
                    break;
                }
            }
            let harmonised = self.prices.of_words(state, &self.harmonised[state.index()]);
            if tailor.best.own_cost < harmonised - 0.5 {
                self.tailored[state.index()] = Some(tailor.best.words);
            }
        }
        Ok(())
    }
}

/// Looks for the cheapest identifier of one state. This is a set cover, done greedily again and
/// again with more weight on the rivals that came dear the time before.
struct Tailor<'a> {
    machine: &'a Machine,
    own: Side,
    sides: Vec<Side>,
    weights: Vec<f32>,
    best: Plan,
}

impl<'a> Tailor<'a> {
    fn new(machine: &'a Machine, state: StateId, repertoire: &Repertoire) -> Self {
        let own = Side::unobserved(state, repertoire.prices.restarts[state.index()]);
        // Endless fees tie, so that the rivals' side has no say in how words are cut.
        let sides = rivals(machine, state).map(|rival| Side::unobserved(rival, 1e30)).collect_vec();
        let words = &repertoire.harmonised[state.index()];
        let best = Plan::new(machine, &(), (own, own.fee), &sides, words);
        Self { machine, own, weights: vec![1.0; sides.len()], sides, best }
    }

    fn try_again(&mut self, searcher: &mut Searcher, round: usize, rng: &mut Rng) {
        let (machine, own) = (self.machine, self.own);
        let (noise, width) = if round == 0 { (0.0, 3) } else { (0.3, 3 + round / 6) };
        let terms = Terms {
            worth: self.best.own_cost,
            restart: own.fee,
            share: 0.0,
            bonus: 0.0,
            noise,
            width,
        };
        let rivals = self.sides.iter().zip(&self.weights);
        let rivals = rivals.map(|(&side, &weight)| Rival { side, weight }).collect();
        let mut words = greedy_words(searcher, &(), own, rivals, terms, rng);

        let parts = |side: &Side, word: &Word| {
            separates_after(machine, own.state, side.state, word).is_some()
        };
        let first = |side| words.iter().position(|word| parts(side, word)).unwrap_or(0);
        let firsts = self.sides.iter().map(first).collect_vec();
        let mut counts = vec![0.0; words.len()];
        firsts.iter().for_each(|&word| counts[word] += 1.0);
        for (weight, word) in self.weights.iter_mut().zip(firsts) {
            let fair = self.sides.len() as f32 / (words.len() as f32 * counts[word]);
            *weight = 0.75 * *weight + 0.25 * fair;
        }

        self.offer(&words);
        words.extend(self.best.words.iter().cloned());
        rng.shuffle(&mut words);
        self.offer(&words);
        searcher.work += (words.iter().map(Vec::len).sum::<usize>() * self.sides.len()) as u64;
    }

    fn offer(&mut self, words: &[Word]) {
        let plan = Plan::new(self.machine, &(), (self.own, self.own.fee), &self.sides, words);
        if plan.own_cost <= self.best.own_cost {
            self.best = plan;
        }
    }
}

/// Words that between them separate `own` from all `rivals`, each the best for those still left.
pub fn greedy_words(
    searcher: &mut Searcher,
    known: &impl Knowledge,
    mut own: Side,
    mut rivals: Vec<Rival>,
    mut terms: Terms,
    rng: &mut Rng,
) -> Vec<Word> {
    let mut words = Vec::new();
    while !rivals.is_empty() {
        let word = searcher.word(known, own, &rivals, terms, rng);
        let weight = |rivals: &[Rival]| rivals.iter().map(|rival| rival.weight).sum::<f32>();
        let before = weight(&rivals);
        let machine = searcher.machine;
        rivals
            .retain(|rival| separates_after(machine, own.state, rival.side.state, &word).is_none());
        let another = terms.restart + word.len() as f32;
        terms.worth =
            (terms.worth * weight(&rivals) / before).max(terms.worth - another).max(another);
        own.fee = terms.restart;
        words.push(word);
    }
    words
}
