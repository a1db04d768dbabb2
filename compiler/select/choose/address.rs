//! Takes an address apart, and finds the addressing mode that absorbs most of it.

use super::Chooser;
use crate::select::graph::Id;
use crate::select::matcher::Matcher;
use crate::target::{Constraint, IndexExtension, Match, ModeId, ModeInfo, ModeSetId, Op, Operand, OperandKind, Role};

/// The greatest shift of an index that some mode might absorb.
const MAX_INDEX_SHIFT: i64 = 4;

/// `base + index * scale + disp`.
#[derive(Clone, Copy)]
struct Form {
    base: Id,
    index: Option<Index>,
    disp: i64,
}

#[derive(Clone, Copy)]
struct Index {
    value: Id,
    scale: i64,
    extension: IndexExtension,
}

impl Chooser<'_> {
    /// Pushes the operands of an address.
    pub(super) fn push_address(&mut self, set: ModeSetId, address: Id) {
        let start = self.scratch.operands.len();
        if !self.push_symbolic(set, address) {
            let (mode, form) = self.best_form(set, address);
            self.push_form(mode, form);
        }
        self.scratch.operands.resize(start + usize::from(self.target[set].width), Operand::None);
    }

    fn push_symbolic(&mut self, set: ModeSetId, address: Id) -> bool {
        let Some(symbol) = self.graph.operand_of(address, Op::LocalSymbol).and_then(|symbol| self.graph.symbol(symbol))
        else {
            return false;
        };
        for &mode in self.target[set].modes {
            if let [OperandKind::Symbol(fixup)] = *self.target[mode].operands
                && symbol.suits(&self.target[fixup])
            {
                self.scratch
                    .operands
                    .extend([Operand::Mode(mode), Operand::Symbol(fixup, symbol.symbol, symbol.offset)]);
                return true;
            }
        }
        false
    }

    /// Splits constants off a sum, as far as that doesn't keep two registers alive in place of one.
    fn peel(&self, mut value: Id) -> (Id, i64) {
        let mut total = 0i64;
        for _ in 0..4 {
            let Some((inner, constant)) = self.graph.with_constant(value, Op::Add) else { break };
            let uses = self.scratch.uses.of(value);
            if uses.on_edge || (uses.as_value && self.scratch.uses.of(inner).count == 1) {
                break;
            }
            (value, total) = (inner, total.wrapping_add(constant));
        }
        (value, total)
    }

    /// Whether an address may repeat the work of a node, in place of taking its register.
    fn may_repeat(&self, id: Id) -> bool {
        let (node, uses) = (&self.graph[id], self.scratch.uses.of(id));
        let is_near = node.block == self.root.block && (!self.graph.has_safepoints || node.epoch == self.root.epoch);
        if uses.count == 1 {
            self.may_absorb(id)
        } else if node.op == Op::Add {
            !uses.as_value && (is_near || self.has_lasting_term(id))
        } else {
            is_near && !uses.on_edge
        }
    }

    /// Whether a sum in a loop has a term from outside it. Keeping the other term then costs no more than the sum.
    fn has_lasting_term(&self, sum: Id) -> bool {
        let (node, blocks) = (&self.graph[sum], &self.mir.blocks);
        let depth = blocks[node.block].loop_depth;
        !self.graph.has_safepoints
            && blocks[self.root.block].loop_depth == depth
            && node
                .operands()
                .iter()
                .any(|&term| !self.graph[term].floats && blocks[self.graph[term].block].loop_depth < depth)
    }

    /// Whether another user will want a sum in a register anyway, as no mode has both an index and a displacement.
    fn is_needed_as_base(&self, set: ModeSetId, sum: Id) -> bool {
        let has_both = |&mode: &ModeId| self.target[mode].index.is_some() && self.target[mode].disp.is_some();
        self.scratch.uses.of(sum).is_displaced && !self.target[set].modes.iter().any(has_both)
    }

    fn as_scaled(&self, id: Id) -> Option<Index> {
        let (value, shift) = self.graph.with_constant(id, Op::Shl)?;
        (shift <= MAX_INDEX_SHIFT && self.may_repeat(id)).then(|| Index {
            value,
            scale: 1 << shift,
            extension: IndexExtension::WholeIndex,
        })
    }

    fn as_extended(&self, index: Index) -> Option<Index> {
        let extension = match self.graph[index.value].op {
            Op::Sext => IndexExtension::SignedIndex,
            Op::Zext => IndexExtension::UnsignedIndex,
            _ => return None,
        };
        self.may_absorb(index.value).then(|| Index { value: self.graph[index.value].args[0], extension, ..index })
    }

    fn best_form(&self, set: ModeSetId, address: Id) -> (ModeId, Form) {
        let modes = self.target[set].modes;
        let try_form =
            |form: Form| modes.iter().find(|&&mode| self.takes(&self.target[mode], form)).map(|&mode| (mode, form));
        let (sum, disp) = self.peel(address);
        let indexed = if self.is_needed_as_base(set, sum) { None } else { self.indexed_form(sum, disp, try_form) };
        indexed
            .or_else(|| try_form(Form { base: sum, index: None, disp }))
            .or_else(|| self.with_last_offset(address, sum).and_then(try_form))
            .or_else(|| self.with_constant_index(address).and_then(try_form))
            .or_else(|| try_form(Form { base: address, index: None, disp: 0 }))
            .expect("every set has a mode for a plain base")
    }

    /// The last of several constants may fit where their total doesn't.
    fn with_last_offset(&self, address: Id, peeled: Id) -> Option<Form> {
        let (base, disp) = self.graph.with_constant(address, Op::Add).filter(|_| address != peeled)?;
        Some(Form { base, index: None, disp })
    }

    /// A displacement that no instruction could add either is as well off in the index register.
    fn with_constant_index(&self, address: Id) -> Option<Form> {
        let (base, _) = self.graph.with_constant(address, Op::Add).filter(|_| self.may_repeat(address))?;
        let value = self.graph[address].args[1];
        let mut matcher = Matcher::new(self.target, self.graph, |_| false);
        let is_immediate =
            matcher.best(self.can, address)?.from.iter().any(|step| matches!(step, Match::Immediate(..)));
        let index = Index { value, scale: 1, extension: IndexExtension::WholeIndex };
        (!is_immediate).then_some(Form { base, index: Some(index), disp: 0 })
    }

    fn indexed_form(
        &self,
        sum: Id,
        disp: i64,
        try_form: impl Fn(Form) -> Option<(ModeId, Form)>,
    ) -> Option<(ModeId, Form)> {
        let node = &self.graph[sum];
        let [mut base, mut other, ..] = node.args;
        if node.op != Op::Add || self.graph.constant(other).is_some() || !self.may_repeat(sum) {
            return None;
        }
        if self.graph[other].floats || (self.as_scaled(base).is_some() && self.as_scaled(other).is_none()) {
            (base, other) = (other, base);
        }
        let plain = Index { value: other, scale: 1, extension: IndexExtension::WholeIndex };
        let scaled = self.as_scaled(other);
        let index = scaled.unwrap_or(plain);
        let ((inner_base, base_offset), (inner_index, index_offset)) = (self.peel(base), self.peel(index.value));
        let with = |index: Index| try_form(Form { base, index: Some(index), disp });
        let total = disp.wrapping_add(base_offset).wrapping_add(index_offset.wrapping_mul(index.scale));
        let peeled = Form { base: inner_base, index: Some(Index { value: inner_index, ..index }), disp: total };
        self.as_extended(index)
            .and_then(with)
            .or_else(|| try_form(peeled))
            .or_else(|| scaled.and_then(with))
            .or_else(|| with(plain))
    }

    fn takes(&self, mode: &ModeInfo, form: Form) -> bool {
        let fits = |operand: Option<u8>, value: i64, absent: i64| match operand
            .map(|index| mode.operands[usize::from(index)])
        {
            Some(OperandKind::Immediate(kind)) => (self.target[kind].fits)(value),
            _ => value == absent,
        };
        mode.base.is_some()
            && mode.sym.is_none()
            && match form.index {
                None => mode.index.is_none(),
                Some(index) => {
                    mode.index.is_some() && mode.extension == index.extension && fits(mode.scale, index.scale, 1)
                }
            }
            && fits(mode.disp, form.disp, 0)
    }

    fn push_form(&mut self, mode: ModeId, form: Form) {
        let info = &self.target[mode];
        self.scratch.operands.push(Operand::Mode(mode));
        for (position, &kind) in (0..).zip(info.operands) {
            let position = Some(position);
            let operand = match (kind, form.index) {
                (OperandKind::Register(_, _, constraint), _) if position == info.base => {
                    self.base_operand(info, form.base, constraint)
                }
                (OperandKind::Register(_, _, constraint), Some(index)) => {
                    Operand::Virtual(self.register(index.value), Role::Use, constraint)
                }
                (_, Some(index)) if position == info.scale => Operand::imm(index.scale),
                _ => Operand::imm(form.disp),
            };
            self.scratch.operands.push(operand);
        }
    }

    /// A slot stands for the base only where its offset has somewhere to go.
    pub(super) fn base_operand(&mut self, mode: &ModeInfo, base: Id, constraint: Constraint) -> Operand {
        match self.graph.stack_address(base) {
            Some((slot, offset)) if mode.disp.is_some() || mode.index.is_none() => Operand::Slot(slot, offset),
            _ => Operand::Virtual(self.register(base), Role::Use, constraint),
        }
    }
}
