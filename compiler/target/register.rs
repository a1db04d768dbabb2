//! Machine registers and sets of them.

use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, Sub};

use super::{PReg, Ty, TypeSet};

pub struct RegisterInfo {
    /// The name of its record.
    pub name: &'static str,
    pub encoding: u8,
    pub dwarf: Option<u16>,
    pub views: &'static [&'static str],
}

pub struct ClassInfo {
    pub name: &'static str,
    pub types: TypeSet,
    /// The first of its types, which a temporary gets.
    pub ty: Ty,
    pub view: u8,
    /// In the order of preference.
    pub order: &'static [PReg],
    pub members: RegSet,
    pub clears_upper_bits: bool,
    pub sign_extended: bool,
    pub passes_extension: bool,
}

/// A set of registers, a bit for each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct RegSet(pub u128);

impl RegSet {
    pub const EMPTY: RegSet = RegSet(0);

    pub fn of(registers: &[PReg]) -> RegSet {
        registers.iter().copied().collect()
    }

    #[inline]
    pub fn contains(self, register: PReg) -> bool {
        self.0 >> register.0 & 1 != 0
    }

    #[inline]
    pub fn insert(&mut self, register: PReg) {
        self.0 |= 1 << register.0;
    }

    #[inline]
    pub fn remove(&mut self, register: PReg) {
        self.0 &= !(1 << register.0);
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn iter(mut self) -> impl Iterator<Item = PReg> {
        std::iter::from_fn(move || {
            let lowest = (self.0 != 0).then(|| PReg(self.0.trailing_zeros() as u8))?;
            self.0 &= self.0 - 1;
            Some(lowest)
        })
    }
}

impl FromIterator<PReg> for RegSet {
    fn from_iter<I: IntoIterator<Item = PReg>>(registers: I) -> RegSet {
        RegSet(registers.into_iter().fold(0, |bits, register| bits | 1 << register.0))
    }
}

impl BitOr for RegSet {
    type Output = RegSet;

    fn bitor(self, other: RegSet) -> RegSet {
        RegSet(self.0 | other.0)
    }
}

impl BitAnd for RegSet {
    type Output = RegSet;

    fn bitand(self, other: RegSet) -> RegSet {
        RegSet(self.0 & other.0)
    }
}

impl Sub for RegSet {
    type Output = RegSet;

    fn sub(self, other: RegSet) -> RegSet {
        RegSet(self.0 & !other.0)
    }
}

impl BitOrAssign for RegSet {
    fn bitor_assign(&mut self, other: RegSet) {
        self.0 |= other.0;
    }
}

impl BitAndAssign for RegSet {
    fn bitand_assign(&mut self, other: RegSet) {
        self.0 &= other.0;
    }
}
