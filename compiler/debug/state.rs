//! What the tracker knows at one point of the code, and what has changed since it last looked.

use crate::mir::Place;
use crate::target::{RegSet, VReg};

/// No more bindings or holdings than this are kept, so that time and memory stay linear in the size of the function.
const MOST_FACTS: usize = 256;
/// The first bindings, which are those of the parameters, are spared.
const SPARED_BINDINGS: usize = 16;

/// Both lists are sorted.
#[derive(Clone, Default)]
pub struct Facts {
    /// The bindings that are in force, each after its variable.
    pub bindings: Vec<(u32, u32)>,
    holdings: Vec<(VReg, Place)>,
}

impl Facts {
    pub fn size(&self) -> usize {
        self.bindings.len() + self.holdings.len()
    }

    /// Keeps what `other` has too, and tells whether anything was lost.
    pub fn meet(&mut self, other: &Facts) -> bool {
        let size = self.size();
        intersect(&mut self.bindings, &other.bindings);
        intersect(&mut self.holdings, &other.holdings);
        self.size() < size
    }

    pub fn places_of(&self, value: VReg) -> impl Iterator<Item = Place> + Clone {
        let first = self.holdings.partition_point(|held| held.0 < value);
        self.holdings[first..].iter().take_while(move |held| held.0 == value).map(|held| held.1)
    }
}

fn intersect<T: Ord>(own: &mut Vec<T>, mut other: &[T]) {
    own.retain(|item| {
        other = &other[other.iter().take_while(|it| *it < item).count()..];
        other.first() == Some(item)
    });
}

/// One bit of 64, by which most values that haven't moved are told from those that have.
pub fn signature(value: VReg) -> u64 {
    1 << (value.as_u32() % 64)
}

#[derive(Default)]
pub struct State {
    pub facts: Facts,
    /// At least the registers that hold something.
    occupied: RegSet,
    /// The signatures of the values that have gained or lost a place.
    pub moved: u64,
    /// The bindings that have started or ended, as in [`Facts::bindings`].
    pub switched: Vec<(u32, u32)>,
}

impl State {
    /// Goes on from other facts, where any value may be elsewhere.
    pub fn jump_to(&mut self, facts: &Facts) {
        let (mut old, mut new) = (&self.facts.bindings[..], &facts.bindings[..]);
        while let (Some(left), Some(right)) = (old.first(), new.first()) {
            self.switched.extend((left != right).then_some(*left.min(right)));
            (old, new) = (&old[usize::from(left <= right)..], &new[usize::from(right <= left)..]);
        }
        self.switched.extend(old.iter().chain(new));
        self.facts.bindings.clone_from(&facts.bindings);
        self.facts.holdings.clone_from(&facts.holdings);
        let register = |held: &(VReg, Place)| if let Place::Register(it) = held.1 { Some(it) } else { None };
        (self.occupied, self.moved) = (facts.holdings.iter().filter_map(register).collect(), u64::MAX);
    }

    pub fn hold(&mut self, value: VReg, place: Place) {
        if let Err(position) = self.facts.holdings.binary_search(&(value, place)) {
            self.facts.holdings.insert(position, (value, place));
            self.moved |= signature(value);
        }
        if let Place::Register(register) = place {
            self.occupied.insert(register);
        }
    }

    pub fn values_in(&self, place: Place) -> impl Iterator<Item = VReg> {
        self.facts.holdings.iter().filter(move |held| held.1 == place).map(|held| held.0)
    }

    pub fn lose(&mut self, is_lost: impl Fn(VReg, Place) -> bool) {
        self.facts.holdings.retain(|&(value, place)| {
            let is_lost = is_lost(value, place);
            self.moved |= if is_lost { signature(value) } else { 0 };
            !is_lost
        });
    }

    #[inline]
    pub fn clobber(&mut self, registers: RegSet) {
        if !(registers & self.occupied).is_empty() {
            self.lose(|_, place| matches!(place, Place::Register(register) if registers.contains(register)));
            self.occupied = self.occupied - registers;
        }
    }

    pub fn overwrite(&mut self, place: Place) {
        match place {
            Place::Register(register) => self.clobber(RegSet::of(&[register])),
            Place::Slot(_) => self.lose(|_, other| other == place),
        }
    }

    /// The bindings that are in force for a variable.
    pub fn bindings_of(&self, variable: u32) -> &[(u32, u32)] {
        let rest = &self.facts.bindings[self.facts.bindings.partition_point(|it| it.0 < variable)..];
        &rest[..rest.iter().take_while(|it| it.0 == variable).count()]
    }

    /// Starts a binding that is not in force, or ends one that is.
    pub fn switch(&mut self, entry: (u32, u32)) {
        match self.facts.bindings.binary_search(&entry) {
            Ok(position) => _ = self.facts.bindings.remove(position),
            Err(position) => self.facts.bindings.insert(position, entry),
        }
        self.switched.push(entry);
    }

    /// Forgets the oldest variables and some values, if there are too many.
    pub fn trim(&mut self) {
        let Facts { bindings, holdings } = &mut self.facts;
        if bindings.len() > MOST_FACTS {
            self.switched.extend(bindings.drain(SPARED_BINDINGS..SPARED_BINDINGS + bindings.len() - MOST_FACTS));
        }
        if holdings.len() > MOST_FACTS {
            holdings.truncate(MOST_FACTS);
            self.moved = u64::MAX;
        }
    }

    /// Ends the bindings that `ends` picks, by variable and binding.
    pub fn unbind(&mut self, ends: impl Fn(u32, u32) -> bool) {
        self.switched.extend(self.facts.bindings.extract_if(.., |entry| ends(entry.0, entry.1)));
    }
}
