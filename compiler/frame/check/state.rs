//! What is known at one point: which places hold which values.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use crate::mir::{Function, PointerKind, Traits};
use crate::target::{Constraint, Opcode, Operand, PReg, Role, Slot, VReg};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Location {
    /// What is here is as good as anywhere.
    Undefined,
    Register(PReg),
    Slot(Slot),
    /// The result of this original instruction, which can be had at any time.
    Constant(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Holding {
    pub value: VReg,
    pub location: Location,
    /// How many of the value's low bytes are there.
    pub bytes: u8,
}

/// The values that are in some place throughout the function.
pub struct Constants {
    pub places: SecondaryMap<VReg, Option<Location>>,
    contents: FxHashMap<Location, Vec<Holding>>,
    /// By original instruction.
    made: Vec<bool>,
    /// A copy to a wider type leaves the bytes above these undefined.
    defined_bytes: SecondaryMap<VReg, u8>,
}

pub fn bytes_of(func: &Function, value: VReg) -> u8 {
    func.vregs[value].ty.bytes() as u8
}

impl Constants {
    pub fn new(func: &Function) -> Constants {
        let mut constants = Constants {
            places: SecondaryMap::new(),
            contents: FxHashMap::default(),
            made: vec![false; func.insts.len()],
            defined_bytes: SecondaryMap::new(),
        };
        func.vregs.keys().for_each(|value| constants.defined_bytes[value] = bytes_of(func, value));
        for (inst, index) in func.insts.iter().zip(0..) {
            let operands = func.operands_of(inst);
            if let (Opcode::COPY, &[Operand::Virtual(to, ..), Operand::Virtual(from, ..)]) = (inst.opcode, operands) {
                constants.defined_bytes[to] = constants.defined_bytes[to].min(constants.defined_bytes[from]);
            }
            let mut registers = operands.iter().filter(|operand| matches!(operand, Operand::Virtual(..)));
            let (Some(&Operand::Virtual(value, Role::Def, constraint)), None) = (registers.next(), registers.next())
            else {
                continue;
            };
            // The collector doesn't update memory that never changes.
            let is_loaded_pointer = func.vregs[value].pointer != PointerKind::Untracked
                && operands.iter().any(|operand| matches!(operand, Operand::Mode(_)));
            let info = &func.target[inst.opcode];
            let stands_alone = !inst.traits.has(Traits::FLAGS_ARE_READ) && !info.reads_flags && inst.site.is_none();
            let is_invariant = inst.traits.has(Traits::PURE) || func.vregs[value].home.is_some();
            let is_pure = is_invariant && stands_alone && !matches!(constraint, Constraint::Fixed(_));
            let location = match func.vregs[value].home {
                _ if inst.opcode == Opcode::UNDEFINED => Location::Undefined,
                _ if !is_pure || is_loaded_pointer || inst.opcode == Opcode::COPY => continue,
                Some(home) => Location::Slot(home),
                None => Location::Constant(index),
            };
            constants.places[value] = Some(location);
            constants.made[index as usize] = true;
            let holding = Holding { value, location, bytes: bytes_of(func, value) };
            constants.contents.entry(location).or_default().push(holding);
        }
        constants
    }

    pub fn is_made_by(&self, inst: u32) -> bool {
        self.made[inst as usize]
    }
}

#[derive(Clone, Default, PartialEq, Eq)]
pub struct State {
    pub holdings: Vec<Holding>,
}

impl State {
    pub fn contents<'a>(&'a self, location: Location, constants: &'a Constants) -> impl Iterator<Item = &'a Holding> {
        let always = constants.contents.get(&location).into_iter().flatten();
        self.holdings.iter().filter(move |holding| holding.location == location).chain(always)
    }

    pub fn holds(&self, location: Location, value: VReg, bytes: u8, constants: &Constants) -> bool {
        let bytes = bytes.min(constants.defined_bytes[value]);
        let suffices = |place| place == location || place == Location::Undefined;
        constants.places[value].is_some_and(suffices)
            || self
                .holdings
                .iter()
                .any(|holding| holding.value == value && suffices(holding.location) && holding.bytes >= bytes)
    }

    pub fn clear(&mut self, location: Location) {
        self.holdings.retain(|holding| holding.location != location);
    }

    pub fn copy(&mut self, to: Location, from: Location, bytes: u8, constants: &Constants) {
        let moved = |holding: &Holding| Holding { location: to, bytes: holding.bytes.min(bytes), ..*holding };
        let copies: Vec<_> = self.contents(from, constants).map(moved).collect();
        self.clear(to);
        self.holdings.extend(copies);
    }

    /// Gives each first value of a pair the second as another name, which loses its old meaning.
    pub fn rename(&mut self, pairs: &[(VReg, VReg)], func: &Function, constants: &Constants) {
        if pairs.is_empty() {
            return;
        }
        self.normalise();
        let mut added = Vec::new();
        for &(old, new) in pairs {
            let always =
                constants.places[old].map(|location| Holding { value: old, location, bytes: bytes_of(func, old) });
            for holding in self.of(old).iter().chain(&always) {
                let kept = if holding.bytes >= constants.defined_bytes[old] { u8::MAX } else { holding.bytes };
                added.push(Holding { value: new, bytes: kept.min(bytes_of(func, new)), ..*holding });
            }
        }
        let mut names: Vec<VReg> = pairs.iter().map(|pair| pair.1).collect();
        names.sort_unstable();
        self.holdings.retain(|holding| names.binary_search(&holding.value).is_err());
        self.holdings.extend(added);
    }

    pub fn normalise(&mut self) {
        self.holdings.sort();
        self.holdings.dedup_by_key(|holding| (holding.value, holding.location));
    }

    /// A value's holdings in a normalised state.
    fn of(&self, value: VReg) -> &[Holding] {
        let rest = &self.holdings[self.holdings.partition_point(|holding| holding.value < value)..];
        &rest[..rest.partition_point(|holding| holding.value == value)]
    }

    /// What holds in both of two normalised states.
    pub fn meet(&self, other: &State) -> State {
        let mut holdings = Vec::new();
        for ours in self.holdings.chunk_by(|a, b| a.value == b.value) {
            let theirs = other.of(ours[0].value);
            let is_undefined =
                |holdings: &[Holding]| holdings.first().is_some_and(|first| first.location == Location::Undefined);
            if is_undefined(theirs) {
                holdings.extend(ours);
            } else if is_undefined(ours) {
                holdings.extend(theirs);
            } else {
                holdings.extend(ours.iter().filter_map(|holding| {
                    let same = theirs.iter().find(|same| same.location == holding.location)?;
                    Some(Holding { bytes: holding.bytes.min(same.bytes), ..*holding })
                }));
            }
        }
        State { holdings }
    }
}
