//! The target's registers, arranged in banks so that a set of candidates is one word.

use crate::mir::Function;
use crate::target::{ClassId, Convention, PReg, RegSet, Storage, Target, Ty};

/// Registers of one bank. Lower bits are preferred.
pub type Mask = u64;

/// The bits that are set, from the lowest.
#[inline]
pub fn bits(mut mask: u64) -> impl Iterator<Item = u8> {
    std::iter::from_fn(move || {
        let lowest = (mask != 0).then(|| mask.trailing_zeros() as u8)?;
        mask &= mask - 1;
        Some(lowest)
    })
}

/// Registers that can hold the same values.
#[derive(Default)]
pub struct Bank {
    pub members: Vec<PReg>,
    /// The row of its first member in the [`Matrix`](super::matrix::Matrix).
    pub first_row: usize,
    /// Not reserved in this function.
    pub available: Mask,
    /// This function has to save them before it uses them.
    pub callee_saved: Mask,
    /// A runtime that walks the stack can find them.
    pub walkable: Mask,
}

/// Where a register is among the banks.
#[derive(Clone, Copy)]
pub struct Seat {
    pub bank: u8,
    pub bit: u8,
}

/// How values of a type are kept.
#[derive(Clone, Copy)]
pub struct Keeping {
    pub bank: u8,
    pub storage: &'static Storage,
}

#[derive(Default)]
pub struct Registers {
    target: Option<&'static Target>,
    pub banks: Vec<Bank>,
    seats: Vec<Option<Seat>>,
    classes: Vec<Mask>,
    types: Vec<Option<Keeping>>,
    /// What the masks of the banks were last derived from.
    settings: Option<(RegSet, &'static Convention)>,
    pub callee_saved: RegSet,
}

impl Registers {
    pub fn prepare(&mut self, func: &Function) {
        if !self.target.is_some_and(|target| std::ptr::eq(target, func.target)) {
            self.describe(func.target);
        }
        let same = |(reserved, convention): (RegSet, &Convention)| {
            reserved == func.frame.reserved && std::ptr::eq(convention, func.convention)
        };
        if self.settings.is_some_and(same) {
            return;
        }
        self.settings = Some((func.frame.reserved, func.convention));
        self.callee_saved = preserved_by(func.convention);
        let reserved = func.frame.reserved | RegSet::of(func.target.facts.reserved);
        let walkable = preserved_by(&func.target.facts.c);
        for bank in &mut self.banks {
            bank.available = bank.mask_of(RegSet(!reserved.0));
            bank.callee_saved = bank.mask_of(self.callee_saved);
            bank.walkable = bank.mask_of(walkable);
        }
    }

    fn describe(&mut self, target: &'static Target) {
        *self = Registers { target: Some(target), seats: vec![None; target.registers.len()], ..Registers::default() };
        // The largest class of a bank comes first, and gives the order of preference.
        let mut classes: Vec<_> = target.storages.iter().map(|storage| &target[storage.class]).collect();
        classes.sort_by_key(|class| std::cmp::Reverse(class.order.len()));
        for class in classes {
            let bank = self.bank_of(class.order).unwrap_or_else(|| {
                self.banks.push(Bank::default());
                self.banks.len() as u8 - 1
            });
            let members = &mut self.banks[usize::from(bank)].members;
            for &register in class.order {
                if self.seats[usize::from(register.0)].is_none() && members.len() < Mask::BITS as usize {
                    self.seats[usize::from(register.0)] = Some(Seat { bank, bit: members.len() as u8 });
                    members.push(register);
                }
            }
        }
        let mut rows = 0;
        for bank in &mut self.banks {
            bank.first_row = rows;
            rows += bank.members.len();
        }
        let mask = |order, members| self.bank_of(order).map_or(0, |bank| self.bank(bank).mask_of(members));
        self.classes = target.classes.iter().map(|class| mask(class.order, class.members)).collect();
        let keeping = |&ty| {
            let storage = target.storage(ty)?;
            Some(Keeping { bank: self.bank_of(target[storage.class].order)?, storage })
        };
        self.types = Ty::ALL.iter().map(keeping).collect();
    }

    fn bank_of(&self, registers: &[PReg]) -> Option<u8> {
        registers.iter().find_map(|&register| self.seat(register)).map(|seat| seat.bank)
    }

    pub fn rows(&self) -> usize {
        self.banks.last().map_or(0, |bank| bank.first_row + bank.members.len())
    }

    #[inline]
    pub fn bank(&self, bank: u8) -> &Bank {
        &self.banks[usize::from(bank)]
    }

    #[inline]
    pub fn seat(&self, register: PReg) -> Option<Seat> {
        self.seats[usize::from(register.0)]
    }

    #[inline]
    pub fn row(&self, register: PReg) -> Option<usize> {
        self.seat(register).map(|seat| self.bank(seat.bank).first_row + usize::from(seat.bit))
    }

    #[inline]
    pub fn class(&self, class: ClassId) -> Mask {
        self.classes[usize::from(class.0)]
    }

    #[inline]
    pub fn keeping(&self, ty: Ty) -> Keeping {
        self.types[ty as usize].expect("a virtual register has a legal type")
    }

    /// The registers that may be given to a value of the type.
    #[inline]
    pub fn candidates(&self, ty: Ty) -> Mask {
        let keeping = self.keeping(ty);
        self.class(keeping.storage.class) & self.bank(keeping.bank).available
    }

    /// A register for the type, and the widest type that it can hold.
    pub fn any_register(&self, ty: Ty) -> (PReg, Ty) {
        let (bank, bit) = (self.keeping(ty).bank, self.candidates(ty).trailing_zeros());
        let holds = |&other: &Ty| {
            self.types[other as usize].is_some_and(|keeping| keeping.bank == bank)
                && self.candidates(other) >> bit & 1 != 0
        };
        let widest = Ty::ALL.iter().copied().filter(holds).max_by_key(|other| other.bytes());
        (self.bank(bank).members[bit as usize], widest.unwrap_or(ty))
    }
}

impl Bank {
    pub fn mask_of(&self, registers: RegSet) -> Mask {
        let bit = |(bit, &register)| Mask::from(registers.contains(register)) << bit;
        self.members.iter().enumerate().map(bit).sum()
    }
}

fn preserved_by(convention: &Convention) -> RegSet {
    convention.preserved.iter().flat_map(|kept| kept.regs).copied().collect()
}
