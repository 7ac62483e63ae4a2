//! Qualitative analysis, which finds what follows from the graph of a process whatever its probabilities are.

use super::lists::Lists;
use super::model::Mdp;
use super::scc;
use crate::base::budget::Budget;
use crate::base::outcome::Limit;

/// The distance of a state from which no target can be reached.
pub(super) const UNREACHABLE: u32 = u32::MAX;

pub(super) struct Structure<'a> {
    pub mdp: &'a Mdp,
    pub budget: &'a Budget<'a>,
    /// The state of each choice.
    owners: Vec<u32>,
    /// The choices that may lead to each state.
    incoming: Lists<u32>,
}

/// Each state's distance from a set of targets, as the fewest choices that could lead to one.
pub(super) struct TargetDistances {
    pub of_state: Vec<u32>,
    /// The states that are not [`UNREACHABLE`], the nearest first.
    pub order: Vec<u32>,
}

/// The maximal end components among some choices.
pub(super) struct EndComponents {
    /// Whether each choice belongs to an end component, and so can be repeated for ever.
    pub is_inside: Vec<bool>,
    /// The representative of each state's end component. A state that is in none represents itself.
    pub representatives: Vec<u32>,
}

/// A shrinking set of choices. When a state loses its last choice, every choice that may lead to it is removed too.
struct Pruned<'s> {
    structure: &'s Structure<'s>,
    is_kept: Vec<bool>,
    /// How many choices each state has left.
    left: Vec<u32>,
}

impl<'s> Pruned<'s> {
    /// Starts from the choices in `is_kept`, without those that only stay in their state, since they help to reach no
    /// other. A state that starts with no choice causes removals unless `is_spared` holds for it.
    fn new(structure: &'s Structure<'s>, mut is_kept: Vec<bool>, is_spared: impl Fn(usize) -> bool) -> Self {
        let mut left = vec![0; structure.mdp.len()];
        for (choice, is_kept) in is_kept.iter_mut().enumerate() {
            *is_kept = *is_kept && !structure.only_stays(choice);
            left[structure.owner(choice)] += u32::from(*is_kept);
        }
        let emptied: Vec<_> = (0..left.len()).filter(|&state| left[state] == 0 && !is_spared(state)).collect();
        let mut pruned = Self { structure, is_kept, left };
        pruned.remove(emptied.into_iter().flat_map(|state| structure.incoming.indexes(state)).collect());
        pruned
    }

    fn remove(&mut self, mut choices: Vec<usize>) {
        while let Some(choice) = choices.pop() {
            if std::mem::take(&mut self.is_kept[choice]) {
                let state = self.structure.owner(choice);
                self.left[state] -= 1;
                if self.left[state] == 0 {
                    choices.extend(self.structure.incoming.indexes(state));
                }
            }
        }
    }

    /// Removes the choices that meet a condition, and says whether there were any.
    fn remove_where(&mut self, condition: impl Fn(usize) -> bool) -> bool {
        let choices: Vec<_> =
            (0..self.is_kept.len()).filter(|&choice| self.is_kept[choice] && condition(choice)).collect();
        let is_any = !choices.is_empty();
        self.remove(choices);
        is_any
    }
}

impl<'a> Structure<'a> {
    pub fn new(mdp: &'a Mdp, budget: &'a Budget<'a>) -> Self {
        let mut owners = Vec::with_capacity(mdp.edges.len());
        for state in 0..mdp.len() {
            owners.resize(mdp.choices(state).end, state as u32);
        }
        let targets = |choice| mdp.edges(choice).iter().map(move |edge| (edge.to(), choice));
        Self { mdp, budget, incoming: Lists::grouped(mdp.len(), (0..owners.len()).flat_map(targets)), owners }
    }

    #[inline]
    pub fn owner(&self, choice: usize) -> usize {
        self.owners[choice] as usize
    }

    pub fn choice_count(&self) -> usize {
        self.owners.len()
    }

    fn only_stays(&self, choice: usize) -> bool {
        self.mdp.edges(choice).iter().all(|edge| edge.to() == self.owner(choice))
    }

    /// Counts one pass over the graph towards the next check of the time limit.
    fn tick(&self) -> Result<(), Limit> {
        self.budget.tick(self.mdp.edge_count() as u64)
    }

    /// Searches breadth-first and backwards from the targets, using only the allowed choices.
    pub fn distances(&self, is_target: &[bool], is_allowed: impl Fn(usize) -> bool) -> Result<TargetDistances, Limit> {
        let mut of_state: Vec<_> = is_target.iter().map(|&is_target| if is_target { 0 } else { UNREACHABLE }).collect();
        let mut order = Vec::with_capacity(is_target.len());
        order.extend((0..is_target.len() as u32).filter(|&state| is_target[state as usize]));
        let mut done = 0;
        while let Some(&state) = order.get(done) {
            done += 1;
            for choice in self.incoming.indexes(state as usize) {
                let before = self.owner(choice);
                if of_state[before] == UNREACHABLE && is_allowed(choice) {
                    of_state[before] = of_state[state as usize] + 1;
                    order.push(before as u32);
                }
            }
        }
        self.tick()?;
        Ok(TargetDistances { of_state, order })
    }

    /// Returns the choices after which some policy is still certain to reach a target. A state that is not a target has
    /// such a choice exactly if a target can be reached from it with probability 1.
    pub fn safe_choices(&self, is_target: &[bool]) -> Result<Vec<bool>, Limit> {
        let mut safe = Pruned::new(self, vec![true; self.choice_count()], |state| is_target[state]);
        loop {
            let distances = self.distances(is_target, |choice| safe.is_kept[choice])?.of_state;
            if !safe.remove_where(|choice| distances[self.owner(choice)] == UNREACHABLE) {
                return Ok(safe.is_kept);
            }
        }
    }

    /// Returns the states that each state's allowed choices may lead to.
    pub fn successors(&self, is_allowed: &[bool]) -> Result<Lists<u32>, Limit> {
        let mut successors = Lists::default();
        for state in 0..self.mdp.len() {
            for choice in self.mdp.choices(state).filter(|&choice| is_allowed[choice]) {
                successors.items.extend(self.mdp.edges(choice).iter().map(|edge| edge.to() as u32));
            }
            successors.end_list();
        }
        self.tick()?;
        Ok(successors)
    }

    /// Finds the maximal end components among the allowed choices. A choice that may leave its strongly connected
    /// component cannot be repeated for ever. Removing it may split that component, so this repeats until none is left.
    pub fn end_components(&self, is_allowed: &[bool]) -> Result<EndComponents, Limit> {
        let states = self.mdp.len();
        let mut representatives: Vec<_> = (0..states as u32).collect();
        if !is_allowed.contains(&true) {
            return Ok(EndComponents { is_inside: is_allowed.to_vec(), representatives });
        }
        let mut inside = Pruned::new(self, is_allowed.to_vec(), |_| false);
        let (component, count) = loop {
            let roots = (0..states).filter(|&state| inside.left[state] > 0);
            let (component, count) = scc::components(&self.successors(&inside.is_kept)?, roots);
            let may_leave = |choice| {
                let own = component[self.owner(choice)];
                self.mdp.edges(choice).iter().any(|edge| component[edge.to()] != own)
            };
            if !inside.remove_where(may_leave) {
                break (component, count);
            }
        };
        let mut first_members = vec![None; count];
        for state in (0..states).filter(|&state| inside.left[state] > 0) {
            representatives[state] = *first_members[component[state] as usize].get_or_insert(state as u32);
        }
        let is_inside = |choice: usize| inside.is_kept[choice] || is_allowed[choice] && self.only_stays(choice);
        Ok(EndComponents { is_inside: (0..self.choice_count()).map(is_inside).collect(), representatives })
    }

    /// Returns the allowed choices that may lead nearer to a target, where distance is counted in allowed choices.
    pub fn advancing(&self, is_target: &[bool], is_allowed: &[bool]) -> Result<Vec<bool>, Limit> {
        let distances = self.distances(is_target, |choice| is_allowed[choice])?.of_state;
        let advances = |choice: usize| {
            let own = distances[self.owner(choice)];
            is_allowed[choice] && self.mdp.edges(choice).iter().any(|edge| distances[edge.to()] < own)
        };
        Ok((0..self.choice_count()).map(advances).collect())
    }
}
