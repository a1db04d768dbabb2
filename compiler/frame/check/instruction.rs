//! What one allocated instruction needs and does.

use super::state::{Holding, Location, State, bytes_of};
use super::{Checker, Verdict};
use crate::mir::{Inst, PointerKind, Site};
use crate::target::{Condition, Constraint, Opcode, Operand, RegSet, Role, VReg};

/// Callee-saved registers that a call keeps only half of keep this much.
const HALF_BYTES: u8 = 8;

/// A virtual operand with the place that it was given.
#[derive(Clone, Copy)]
struct Placed {
    value: VReg,
    role: Role,
    location: Location,
    /// How much of the value an input needs.
    bytes: u8,
    is_tied: bool,
}

fn location_of(operand: Operand) -> Option<Location> {
    match operand {
        Operand::Reg(register) => Some(Location::Register(register)),
        Operand::InSlot(slot, 0) => Some(Location::Slot(slot)),
        _ => None,
    }
}

/// The slot that an address at the start of `operands` names.
fn slot_at(operands: &[Operand]) -> Option<Operand> {
    let mut parts = operands.iter().filter(|&&part| part != Operand::imm(0) && part != Operand::None);
    match (parts.next()?, parts.next()?, parts.next()) {
        (Operand::Mode(_), &Operand::Slot(slot, 0), None) => Some(Operand::InSlot(slot, 0)),
        _ => None,
    }
}

impl Checker<'_> {
    /// The operands of an instruction, one for each that its opcode declares, with `InSlot` for a slot's address.
    fn declared_operands(&self, inst: &Inst) -> Option<(Vec<Operand>, &[Operand])> {
        let (target, mut rest) = (self.after.target, self.after.operands_of(inst));
        let mut operands = Vec::new();
        for kind in target[inst.opcode].operands {
            let (own, after) = rest.split_at_checked(target.width_of(&[*kind]))?;
            operands.push(if let Operand::Mode(_) = own[0] { slot_at(own)? } else { own[0] });
            rest = after;
        }
        Some((operands, rest))
    }

    /// An instruction that the allocator has added.
    pub(super) fn added(&self, inst: &Inst, state: &mut State) -> Verdict {
        if inst.opcode == Opcode::JUMP || inst.opcode == Opcode::INCOMING {
            return Ok(());
        }
        let storages = self.after.target.storages.iter();
        let kinds = storages.filter(|storage| [storage.copy, storage.reload, storage.spill].contains(&inst.opcode));
        let bytes = kinds.flat_map(|storage| storage.types).map(|ty| ty.bytes() as u8).max().ok_or("it is no move")?;
        let operands = self.declared_operands(inst).map(|(operands, _)| operands).unwrap_or_default();
        let &[Some(to), Some(from)] = &operands.into_iter().map(location_of).collect::<Vec<_>>()[..] else {
            return Err("its operands are no places".to_owned());
        };
        if matches!(to, Location::Slot(slot) if self.after.slots[slot].size < u64::from(bytes)) {
            return Err("it writes past its slot".to_owned());
        }
        self.writable(to)?;
        state.copy(to, from, bytes, &self.constants);
        Ok(())
    }

    fn writable(&self, location: Location) -> Verdict {
        match location {
            Location::Register(register)
                if self.after.frame.reserved.contains(register)
                    || self.after.target.facts.reserved.contains(&register) =>
            {
                Err(format!("{} is reserved", self.name(location)))
            }
            Location::Slot(slot) if self.before.slots.is_valid(slot) => Err(format!("{slot} is no spill slot")),
            _ => Ok(()),
        }
    }

    /// An instruction that stands for an original one.
    pub(super) fn original(&self, source: u32, inst: &Inst, state: &mut State) -> Verdict {
        let original = &self.before.insts[source as usize];
        let mut operands = self.in_original_order(original, inst).ok_or("it is no form of the original")?;
        let placed = self.inputs(original, inst, &operands, state).or_else(|fault| {
            let commute = self.before.target[original.opcode].commute.ok_or(&fault)?;
            operands.swap(commute.first.into(), commute.second.into());
            if let Some(operand) = commute.condition.map(|index| &mut operands[usize::from(index)])
                && let Operand::Imm(code) = *operand
            {
                *operand = Operand::imm(Condition::ALL[code.get() as usize].opposite() as i64);
            }
            self.inputs(original, inst, &operands, state).map_err(|_| fault)
        })?;
        self.effects(inst, &operands, &placed, state)
    }

    /// Undoes a fold.
    fn in_original_order(&self, original: &Inst, inst: &Inst) -> Option<Vec<Operand>> {
        let info = &self.before.target[original.opcode];
        let is_copy = original.opcode == Opcode::COPY
            && self.after.target.storages.iter().any(|storage| storage.copy == inst.opcode);
        if is_copy || [Some(original.opcode), info.untied, info.keeping_flags].contains(&Some(inst.opcode)) {
            return Some(self.after.operands_of(inst).to_vec());
        }
        let fold = info.folds.iter().find(|fold| fold.opcode == inst.opcode)?;
        let (declared, extra) = self.declared_operands(inst)?;
        let mut operands = self.before.operands_of(original)[..self.before.target.width_of(info.operands)].to_vec();
        for (source, operand) in fold.sources.iter().zip(declared) {
            operands[usize::from(source.unwrap_or(fold.operand))] = operand;
            if let (None, Operand::InSlot(slot, _)) = (source, operand) {
                let size = self.after.slots[slot].size;
                if fold.updates && size == fold.bytes.into() {
                    operands[0] = operand;
                } else if fold.updates || size < fold.bytes.into() {
                    return None;
                }
            }
        }
        operands.extend(extra);
        Some(operands)
    }

    /// Pairs the original operands with their places, and checks that the inputs are there.
    fn inputs(&self, original: &Inst, inst: &Inst, operands: &[Operand], state: &State) -> Verdict<Vec<Placed>> {
        let (target, wanted) = (self.before.target, self.before.operands_of(original));
        if wanted.len() != operands.len() {
            return Err("it has other operands than the original".to_owned());
        }
        let mut placed = Vec::new();
        for (&old, &new) in wanted.iter().zip(operands) {
            let Operand::Virtual(value, role, constraint) = old else {
                let is_label = matches!(old, Operand::Symbol(_, symbol, _) if symbol.as_block().is_some());
                if old != new && !is_label {
                    return Err(format!("{old:?} has become {new:?}"));
                }
                continue;
            };
            let Some(location) =
                location_of(new).or(self.constants.places[value].filter(|_| inst.opcode == Opcode::BARRIER))
            else {
                if inst.opcode == Opcode::BARRIER {
                    continue;
                }
                return Err(format!("{value} has no place"));
            };
            let effective = match constraint {
                Constraint::Tied(output) => match wanted[usize::from(output)] {
                    Operand::Virtual(_, _, effective) => effective,
                    _ => Constraint::Anywhere,
                },
                _ => constraint,
            };
            let bytes = match effective {
                Constraint::Fixed(register) if location != Location::Register(register) => {
                    return Err(format!("{value} is not in {}", target[register].name));
                }
                Constraint::Class(class) => bytes_of(self.before, value).min(target[class].ty.bytes() as u8),
                _ => bytes_of(self.before, value),
            };
            if matches!(role, Role::Use | Role::LateUse) {
                self.expect(location, value, bytes, state)?;
            } else if !matches!(constraint, Constraint::Fixed(_)) {
                self.writable(location)?;
            }
            placed.push(Placed { value, role, location, bytes, is_tied: effective != constraint });
        }
        Ok(placed)
    }

    fn expect(&self, location: Location, value: VReg, bytes: u8, state: &State) -> Verdict {
        if state.holds(location, value, bytes, &self.constants) {
            Ok(())
        } else {
            Err(format!("{} doesn't hold {value}", self.name(location)))
        }
    }

    fn effects(&self, inst: &Inst, operands: &[Operand], placed: &[Placed], state: &mut State) -> Verdict {
        let site = inst.site.expand().map(|site| &self.after.sites[site]);
        let with_role = |role| placed.iter().filter(move |operand| operand.role == role);
        let outputs = || with_role(Role::Def).chain(with_role(Role::EarlyDef));
        if let Some(site) = site {
            clobber(site.scratch, state);
        }
        with_role(Role::EarlyDef).for_each(|output| state.clear(output.location));
        let is_shared = |input: &Placed| placed.iter().any(|tied| tied.is_tied && tied.location == input.location);
        for input in with_role(Role::Use).filter(|input| !is_shared(input)) {
            self.expect(input.location, input.value, input.bytes, state)?;
        }
        clobber(self.after.target[inst.opcode].clobbers | site.map_or(RegSet::EMPTY, |site| site.clobbers), state);
        if let Some(site) = site {
            for holding in &mut state.holdings {
                if matches!(holding.location, Location::Register(register) if site.half_clobbers.contains(register)) {
                    holding.bytes = holding.bytes.min(HALF_BYTES);
                }
            }
        }
        outputs().for_each(|output| state.clear(output.location));
        with_role(Role::LateUse).try_for_each(|input| self.expect(input.location, input.value, input.bytes, state))?;
        if let Some(site) = site.filter(|site| site.is_safepoint()) {
            self.collect(site, operands, state)?;
        }
        for &Placed { value, location, .. } in outputs() {
            let bytes = bytes_of(self.before, value);
            match self.constants.places[value] {
                Some(constant) => state.copy(location, constant, bytes, &self.constants),
                None => {
                    state.clear(location);
                    state.holdings.push(Holding { value, location, bytes });
                }
            }
        }
        if let Some(site) = site.filter(|_| inst.opcode == Opcode::PATCHPOINT) {
            clobber(RegSet(!site.live_outs.0), state);
        }
        Ok(())
    }

    /// Moves every object: what the map names is updated, and every other pointer into the heap goes stale.
    fn collect(&self, site: &Site, operands: &[Operand], state: &mut State) -> Verdict {
        let kind = |holding: &Holding| self.before.vregs[holding.value].pointer;
        let mut roots = Vec::new();
        for root in &self.roots[site.safepoint_number as usize] {
            let location = location_of(root.location).ok_or("a root has no place")?;
            let is_reference =
                |holding: &Holding| kind(holding) == PointerKind::Reference && u16::from(holding.bytes) == root.bytes;
            if !state.contents(location, &self.constants).any(is_reference) {
                return Err(format!("the map names {}, which holds no reference", self.name(location)));
            }
            roots.push(location);
        }
        roots.sort_unstable();
        if let Some(pair) = roots.windows(2).find(|pair| pair[0] == pair[1]) {
            return Err(format!("the map names {} twice", self.name(pair[0])));
        }
        let listed = site.record.as_ref().map_or(&[][..], |record| {
            let pairs = record.safepoint.map_or(0, |safepoint| safepoint.listed_pairs);
            &operands[(record.first_value + record.values) as usize..][..2 * pairs as usize]
        });
        roots.extend(listed.chunks(2).filter_map(|pair| location_of(pair[1])));
        roots.sort_unstable();
        state.holdings.retain(|holding| {
            self.constants.places[holding.value].is_some()
                || matches!(holding.location, Location::Constant(_) | Location::Undefined)
                || (kind(holding) != PointerKind::Untracked) == roots.binary_search(&holding.location).is_ok()
        });
        Ok(())
    }
}

fn clobber(registers: RegSet, state: &mut State) {
    if !registers.is_empty() {
        state.holdings.retain(
            |holding| !matches!(holding.location, Location::Register(register) if registers.contains(register)),
        );
    }
}
