//! What a suite observes, with the nodes that are known to behave alike folded into one.

use std::cell::{Cell, RefCell};

use rustc_hash::FxHashSet;

use crate::core::diagram::{Kind, Undefined};
use crate::core::ids::{InputId, OutputId, StateId};
use crate::core::machine::{Machine, Step};

/// Where some sequences of the suite lead. It stays valid when it is folded into another place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place(u32);

impl Place {
    /// After a reset.
    pub const ROOT: Self = Self(0);
    /// After a refusal or a probe. Nothing follows, and it may be passed to no method.
    pub const END: Self = Self(u32::MAX - 1);
    const NONE: Self = Self(u32::MAX);

    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }

    #[inline]
    fn get(self) -> Option<Self> {
        (self != Self::NONE).then_some(self)
    }
}

/// A node is also the edge that leads to it. One that is in a list of children is folded into
/// nothing but a basis place, so the other places form trees that hang from the basis.
#[derive(Clone, Copy, Debug)]
struct Node {
    state: StateId,
    input: InputId,
    first_child: Place,
    next_sibling: Place,
    /// The node itself, the one that it was folded into, or [`Place::END`].
    class: Place,
    /// The basis places of all states below this one are known to be apart from here.
    rival: u32,
    shown: Shown,
}

/// What is known of a Moore state's own output. An empty answer may mean an ignored input or a
/// state without output, so it leaves both open.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Shown {
    output: OutputId,
    may_be_empty: bool,
}

impl Shown {
    fn exactly(output: OutputId) -> Self {
        Self { output, may_be_empty: output == OutputId::EMPTY }
    }

    #[inline]
    fn excludes(self, other: Self) -> bool {
        self.output != other.output && !(self.may_be_empty && other.may_be_empty)
    }
}

#[derive(Clone, Copy, Debug)]
enum Undo {
    Node(Place, Node),
    Cell(usize, Place),
    Basis(StateId),
}

/// A moment to which a prover can return.
#[derive(Clone, Copy, Debug)]
pub struct Checkpoint {
    nodes: usize,
    folded: usize,
    trail: usize,
    saw_reset: bool,
}

#[derive(Clone, Debug, Default)]
struct Walk {
    open: Vec<(Place, Place)>,
    seen: FxHashSet<(Place, Place)>,
}

const OUTLOOK: usize = 12;

/// The first few steps observed after one place, laid out flat: most rivals answer one of them
/// differently, and this finds it several times faster than a walk.
struct Outlook {
    /// Each with the step that it follows, counting from 1, or 0 at the place itself.
    steps: [(u32, InputId, Step); OUTLOOK],
    len: usize,
}

impl Outlook {
    #[inline]
    fn separates(&self, prover: &Prover, rival: Place) -> bool {
        let mut places = [Place::NONE; OUTLOOK + 1];
        places[0] = rival;
        prover.work.set(prover.work.get() + 1);
        for (index, &(from, input, step)) in self.steps[..self.len].iter().enumerate() {
            let Some(place) = places[from as usize].get() else { continue };
            let other = prover.machine.step(prover.state(place), input);
            if other != step
                && let Some(edge) = prover.edge(place, input)
            {
                if other.output != step.output {
                    return true;
                }
                places[index + 1] = prover.nodes[edge.index()].class;
            }
        }
        false
    }
}

/// Gathers what tests observe, and deduces which of their prefixes must behave alike in every
/// passing implementation that has at most some extra states. See [the module](super).
#[derive(Clone, Debug)]
pub struct Prover<'a> {
    pub(super) machine: &'a Machine,
    pub(super) extra_states: usize,
    saw_reset: bool,
    nodes: Vec<Node>,
    basis: Vec<Place>,
    basis_len: usize,
    /// The children of the basis places again, as a table.
    cells: Vec<Place>,
    /// The places that were folded into others, in order.
    folded: Vec<Place>,
    /// For each state, the place that was last identified by trying every rival.
    examples: Vec<Place>,
    trail: Vec<Undo>,
    /// Nodes from here on are younger than every checkpoint, so their changes need no record.
    recorded: usize,
    walk: RefCell<Walk>,
    work: Cell<u64>,
}

impl<'a> Prover<'a> {
    /// For implementations with the states of `machine`, which should be minimal, and
    /// `extra_states` more.
    pub fn new(machine: &'a Machine, extra_states: usize) -> Self {
        let shown = machine.shown(machine.initial());
        let root = Node {
            state: machine.initial(),
            input: InputId(0),
            first_child: Place::NONE,
            next_sibling: Place::NONE,
            class: Place::ROOT,
            rival: 0,
            shown: Shown::exactly(shown.unwrap_or(OutputId::EMPTY)),
        };
        Self {
            machine,
            extra_states,
            saw_reset: false,
            nodes: vec![root],
            basis: vec![Place::NONE; machine.state_count()],
            basis_len: 0,
            cells: vec![Place::NONE; machine.state_count() * machine.column_count()],
            folded: Vec::new(),
            examples: vec![Place::NONE; machine.state_count()],
            trail: Vec::new(),
            recorded: 0,
            walk: RefCell::default(),
            work: Cell::new(0),
        }
    }

    pub fn machine(&self) -> &'a Machine {
        self.machine
    }

    /// Whether any test was added, even an empty one of a Moore machine.
    pub fn saw_reset(&self) -> bool {
        self.saw_reset
    }

    /// One more than the largest [`Place::index`].
    pub fn place_count(&self) -> usize {
        self.nodes.len()
    }

    /// The steps taken so far to tell places apart, for budgets.
    pub fn work(&self) -> u64 {
        self.work.get()
    }

    /// The place that `place` has been folded into, or else itself.
    #[inline]
    pub fn resolve(&self, mut place: Place) -> Place {
        while self.nodes[place.index()].class != place {
            place = self.nodes[place.index()].class;
        }
        place
    }

    /// The model's state there.
    #[inline]
    pub fn state(&self, place: Place) -> StateId {
        self.nodes[place.index()].state
    }

    /// The place that stands for `state`, once one is set.
    #[inline]
    pub fn basis(&self, state: StateId) -> Option<Place> {
        self.basis[state.index()].get()
    }

    /// Whether every state has its place in the basis. Until then nothing is folded.
    pub fn has_basis(&self) -> bool {
        self.basis_len == self.basis.len()
    }

    /// Whether `place` is in the basis, or is known to behave as a place that is.
    #[inline]
    pub fn is_anchored(&self, place: Place) -> bool {
        self.in_basis(self.resolve(place))
    }

    #[inline]
    fn in_basis(&self, place: Place) -> bool {
        self.basis[self.state(place).index()] == place
    }

    #[inline]
    fn edges(&self, place: Place) -> impl Iterator<Item = Place> + Clone {
        let first = self.nodes[place.index()].first_child.get();
        std::iter::successors(first, |edge| self.nodes[edge.index()].next_sibling.get())
    }

    #[inline]
    fn edge(&self, place: Place, input: InputId) -> Option<Place> {
        match self.in_basis(place) {
            true => self.cells[self.machine.cell(self.state(place), input)].get(),
            false => self.edges(place).find(|edge| self.nodes[edge.index()].input == input),
        }
    }

    /// The columns observed at `place`, in no order, and where they lead.
    #[inline]
    pub fn children(&self, place: Place) -> impl Iterator<Item = (InputId, Place)> + Clone {
        let nodes = self.edges(self.resolve(place)).map(|edge| &self.nodes[edge.index()]);
        nodes.map(|node| (node.input, node.class))
    }

    /// Where `input` leads from `place`, if its answer there is known.
    #[inline]
    pub fn child(&self, place: Place, input: InputId) -> Option<Place> {
        self.edge(self.resolve(place), input).map(|edge| self.nodes[edge.index()].class)
    }

    /// Notes that a test takes `input` at `place`, and returns where it then is. A step that is
    /// unspecified, or a Moore machine's probe, adds nothing.
    pub fn add(&mut self, place: Place, input: InputId) -> Place {
        let (machine, place) = (self.machine, self.resolve(place));
        self.saw_reset = true;
        if let Some(child) = self.child(place, input) {
            return child;
        }
        let step = machine.step(self.state(place), input);
        let is_moore = machine.kind() == Kind::Moore;
        if !step.is_specified() || is_moore && Some(input) == machine.probe() {
            return Place::END;
        }
        let before = self.nodes[place.index()].shown;
        let shown = match (is_moore, machine.undefined(), step.output) {
            (false, ..) => before,
            (_, Undefined::Ignored, OutputId::EMPTY) => Shown { may_be_empty: true, ..before },
            (.., output) => Shown::exactly(output),
        };
        let edge = Place(self.nodes.len() as u32);
        let class = step.target().map_or(Place::END, |_| edge);
        let state = step.target().unwrap_or(self.state(place));
        let (first_child, next_sibling) = (Place::NONE, Place::NONE);
        self.nodes.push(Node { state, input, first_child, next_sibling, class, rival: 0, shown });
        self.attach(place, edge);
        class
    }

    /// [`Self::add`] for each of `inputs`, as far as the test goes.
    #[cfg(test)]
    pub fn extend(&mut self, place: Place, inputs: impl IntoIterator<Item = InputId>) -> Place {
        let step = |place, input| Some(self.add(place, input)).filter(|&to| to != Place::END);
        inputs.into_iter().try_fold(place, step).unwrap_or(Place::END)
    }

    fn attach(&mut self, place: Place, edge: Place) {
        let first = std::mem::replace(&mut self.node_mut(place).first_child, edge);
        self.node_mut(edge).next_sibling = first;
        if self.in_basis(place) {
            self.set_cell(self.state(place), edge);
        }
    }

    fn set_cell(&mut self, state: StateId, edge: Place) {
        let cell = self.machine.cell(state, self.nodes[edge.index()].input);
        let old = std::mem::replace(&mut self.cells[cell], edge);
        if self.recorded > 0 {
            self.trail.push(Undo::Cell(cell, old));
        }
    }

    #[inline]
    fn node_mut(&mut self, place: Place) -> &mut Node {
        if place.index() < self.recorded {
            self.trail.push(Undo::Node(place, self.nodes[place.index()]));
        }
        &mut self.nodes[place.index()]
    }

    /// Makes `place` stand for its state, if none does yet and it is apart from all the others of
    /// the basis. Returns whether it did.
    pub fn set_basis(&mut self, place: Place) -> bool {
        let fits = self.fits_basis(place);
        if fits {
            self.enter_basis(place);
        }
        fits
    }

    /// [`Self::set_basis`] for a generator that has seen to it that the place fits.
    pub fn assume_basis(&mut self, place: Place) {
        debug_assert!(self.fits_basis(place));
        self.enter_basis(place);
    }

    /// Takes `place` to be its state, with no proof; what follows is then no proof either.
    pub fn suppose_right(&mut self, place: Place) {
        match self.basis(self.state(place)) {
            Some(twin) if self.resolve(place) == twin => {}
            Some(twin) => self.fold(place, twin),
            None => self.enter_basis(self.resolve(place)),
        }
    }

    fn fits_basis(&self, place: Place) -> bool {
        let mut others = self.basis.iter().filter_map(|other| other.get());
        self.basis(self.state(place)).is_none() && others.all(|other| self.are_apart(place, other))
    }

    fn enter_basis(&mut self, place: Place) {
        let state = self.state(place);
        self.basis[state.index()] = place;
        self.basis_len += 1;
        self.trail.push(Undo::Basis(state));
        for edge in self.edges(place).collect::<Vec<_>>() {
            self.set_cell(state, edge);
        }
    }

    /// Whether `a` and `b` are different states in every passing implementation, because some
    /// sequence is known to get different answers from them.
    pub fn are_apart(&self, a: Place, b: Place) -> bool {
        let (a, b) = (self.resolve(a), self.resolve(b));
        let shows_otherwise =
            |a: Place, b: Place| self.nodes[a.index()].shown.excludes(self.nodes[b.index()].shown);
        if self.state(a) == self.state(b) || shows_otherwise(a, b) {
            return self.state(a) != self.state(b);
        }
        let Walk { open, seen } = &mut *self.walk.borrow_mut();
        open.clear();
        if !seen.is_empty() {
            seen.clear();
        }
        let mut next = Some((a, b));
        while let Some((a, b)) = next {
            let (a, b) = if self.in_basis(a) { (b, a) } else { (a, b) };
            // With extra states, folding keeps answers but not a Moore state's own output.
            if self.in_basis(a) && (self.extra_states == 0 || !shows_otherwise(a, b)) {
                return true;
            }
            let rows = [self.machine.row(self.state(a)), self.machine.row(self.state(b))];
            for edge in self.edges(a) {
                self.work.set(self.work.get() + 1);
                let Node { input, class: after_a, .. } = self.nodes[edge.index()];
                let steps = [rows[0][input.index()], rows[1][input.index()]];
                if steps[0] != steps[1]
                    && let Some(edge) = self.edge(b, input)
                {
                    if steps[0].output != steps[1].output {
                        return true;
                    }
                    // Only the basis has cycles.
                    let pair = (after_a, self.nodes[edge.index()].class);
                    if !self.in_basis(after_a) || seen.insert(pair) {
                        open.push(pair);
                    }
                }
            }
            next = open.pop();
        }
        false
    }

    /// The other states whose basis places are not apart from `place`, in order.
    pub fn rivals(&self, place: Place) -> impl Iterator<Item = StateId> {
        let place = self.resolve(place);
        let Node { state: own, rival, .. } = self.nodes[place.index()];
        let first = if self.in_basis(place) { u32::MAX } else { rival };
        let mut outlook = None;
        (first..self.basis.len() as u32).map(StateId).filter(move |&state| {
            let Some(other) = self.basis(state).filter(|_| state != own) else {
                return state != own;
            };
            // The first rival looked at is often still one, and then no outlook is needed.
            let is_plain = state.0 != first
                && outlook.get_or_insert_with(|| self.outlook(place)).separates(self, other);
            !is_plain && !self.are_apart(place, other)
        })
    }

    fn outlook(&self, place: Place) -> Outlook {
        let mut outlook =
            Outlook { steps: [(0, InputId(0), Step::last(OutputId::EMPTY)); OUTLOOK], len: 0 };
        let mut places = [place; OUTLOOK + 1];
        let mut from = 0;
        while from <= outlook.len && outlook.len < OUTLOOK {
            let place = places[from];
            if place != Place::END && !self.in_basis(place) {
                for edge in self.edges(place).take(OUTLOOK - outlook.len) {
                    let Node { input, class, .. } = self.nodes[edge.index()];
                    outlook.steps[outlook.len] =
                        (from as u32, input, self.machine.step(self.state(place), input));
                    outlook.len += 1;
                    places[outlook.len] = class;
                }
            }
            from += 1;
        }
        outlook
    }

    /// The first of [`Self::rivals`]. What is apart stays so, and is not looked at again.
    pub fn first_rival(&mut self, place: Place) -> Option<StateId> {
        let place = self.resolve(place);
        let Node { state, rival: passed, .. } = self.nodes[place.index()];
        let is_fresh = passed == 0 && !self.in_basis(place);
        let rival = match is_fresh && self.follows_example(place) {
            true => None,
            false => {
                let rival = self.rivals(place).next();
                if is_fresh && rival.is_none() {
                    self.examples[state.index()] = place;
                }
                rival
            }
        };
        let passed = rival.map_or(u32::MAX, |state| state.0);
        if self.nodes[place.index()].rival != passed {
            self.node_mut(place).rival = passed;
        }
        rival
    }

    /// Whether `place` is already known to have no rivals.
    #[inline]
    pub fn is_identified(&self, place: Place) -> bool {
        let place = self.resolve(place);
        self.in_basis(place) || self.nodes[place.index()].rival == u32::MAX
    }

    /// Spares the search for rivals, for a generator that has seen to it that there are none.
    pub fn assume_identified(&mut self, place: Place) {
        let place = self.resolve(place);
        self.node_mut(place).rival = u32::MAX;
    }

    /// The places that have been folded into others, in order.
    pub fn folded(&self) -> &[Place] {
        &self.folded
    }

    /// Whether all that is observed at an identified place of the same state is observed here too.
    /// Most methods reuse their identifiers, so this one walk saves one for each rival.
    fn follows_example(&self, place: Place) -> bool {
        let own = self.nodes[place.index()];
        let example = self.examples[own.state.index()];
        // After a rollback, the example may be gone or another place.
        let is_valid = self.nodes.get(example.index()).is_some_and(|node| {
            (node.class, node.state, node.rival, node.shown)
                == (example, own.state, u32::MAX, own.shown)
        });
        let open = &mut self.walk.borrow_mut().open;
        open.clear();
        open.extend(is_valid.then_some((example, place)));
        while let Some((example, place)) = open.pop() {
            if self.in_basis(example) {
                return false;
            }
            for (input, after) in self.children(example) {
                self.work.set(self.work.get() + 1);
                match self.child(place, input) {
                    None => return false,
                    Some(child) => open.extend((child != after).then_some((after, child))),
                }
            }
        }
        is_valid
    }

    /// Pools the futures of two places that behave alike.
    pub(super) fn fold(&mut self, a: Place, b: Place) {
        let mut open = vec![(a, b)];
        while let Some((a, b)) = open.pop() {
            let (a, b) = (self.resolve(a), self.resolve(b));
            let (gone, kept) = if self.in_basis(a) { (b, a) } else { (a, b) };
            if gone == kept {
                continue;
            }
            self.node_mut(gone).class = kept;
            self.folded.push(gone);
            let mut next = self.nodes[gone.index()].first_child;
            while let Some(edge) = next.get() {
                let Node { input, class, next_sibling, .. } = self.nodes[edge.index()];
                next = next_sibling;
                match self.edge(kept, input) {
                    None => self.attach(kept, edge),
                    Some(other) if class != Place::END => open.push((edge, other)),
                    Some(_) => {}
                }
            }
        }
    }

    /// Checkpoints nest: rolling back to one spoils those taken after it, but not itself.
    pub fn checkpoint(&mut self) -> Checkpoint {
        self.recorded = self.nodes.len();
        Checkpoint {
            nodes: self.nodes.len(),
            folded: self.folded.len(),
            trail: self.trail.len(),
            saw_reset: self.saw_reset,
        }
    }

    /// Forgets all that was added and deduced since `checkpoint`, in time proportional to it.
    pub fn roll_back(&mut self, checkpoint: Checkpoint) {
        for undo in self.trail.drain(checkpoint.trail..).rev() {
            match undo {
                Undo::Node(place, node) => self.nodes[place.index()] = node,
                Undo::Cell(cell, edge) => self.cells[cell] = edge,
                Undo::Basis(state) => {
                    self.basis[state.index()] = Place::NONE;
                    self.basis_len -= 1;
                }
            }
        }
        self.nodes.truncate(checkpoint.nodes);
        self.folded.truncate(checkpoint.folded);
        (self.recorded, self.saw_reset) = (checkpoint.nodes, checkpoint.saw_reset);
    }
}
