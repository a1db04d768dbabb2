//! Operands for every instruction, made from the kinds that its record declares.

use cairn::emit::{CompiledFunction, Naming, assemble_instruction};
use cairn::ir::GlobalId;
use cairn::target::{
    Body, Constraint, Expansion, FixupInfo, FixupOrigin, FixupTarget, ImmediateId, ImmediateInfo, Opcode, Operand,
    OperandKind, RegSet, Step, Symbol, Target,
};

const IMMEDIATES_PER_KIND: usize = 13;
const ALTERNATING: i64 = 0x5555_5555_5555_5555;

pub struct Sample {
    pub opcode: Opcode,
    operands: Vec<Operand>,
    /// How far the symbol is from the first byte, or `None` if it is left to the linker.
    pub distance: Option<i64>,
}

impl Sample {
    /// A macro has to work for every value of the kinds that it declares.
    pub fn misfit(&self, target: &Target) -> Option<String> {
        misfit(target, self.opcode, &self.operands).map(|cause| format!("{:?}\n    {cause}", self.operands))
    }

    /// `number` keeps its labels apart from those of other samples.
    pub fn assemble(&self, target: &'static Target, number: u32, symbol: &str) -> CompiledFunction {
        let naming = Naming { function: number, global: &|_, text| text.push_str(symbol) };
        assemble_instruction(target, self.opcode, &self.operands, Some(naming))
            .unwrap_or_else(|error| panic!("{} {:?}: {error}", target[self.opcode].name, self.operands))
    }
}

/// Describes the first immediate that is outside its kind, in an instruction or in what it expands to.
fn misfit(target: &Target, opcode: Opcode, operands: &[Operand]) -> Option<String> {
    let info = &target[opcode];
    if let Some(cause) = misfit_among(target, info.operands, operands) {
        return Some(format!("{} gets {cause}", info.name));
    }
    let Body::Macro(expand) = info.body else { return None };
    let mut expansion = Expansion::default();
    expand(operands, &mut expansion);
    expansion.steps.iter().find_map(|step| match step {
        Step::Inst(step, range) => misfit(target, *step, &expansion.operands[range.start as usize..range.end as usize]),
        Step::Label(_) | Step::ReturnAddress => None,
    })
}

fn misfit_among(target: &Target, kinds: &[OperandKind], operands: &[Operand]) -> Option<String> {
    kinds.iter().enumerate().find_map(|(index, kind)| match (*kind, &operands[target.width_of(&kinds[..index])..]) {
        (OperandKind::Immediate(id), [Operand::Imm(value), ..]) if !(target[id].fits)(value.get()) => {
            Some(format!("{}, which is not a `{}`", value.get(), target[id].name))
        }
        (_, [Operand::Mode(mode), rest @ ..]) => misfit_among(target, target[*mode].operands, rest),
        _ => None,
    })
}

/// Small numbers, and those at which the width of a field matters.
fn interesting_numbers() -> Vec<i64> {
    let shifted = |pattern: i64| (0..64).flat_map(move |shift| [pattern << shift, pattern >> shift]);
    let patterns = [1, 3, 0xFF, 0xFFF, 0xFFFF, 0x1234, i64::MAX, ALTERNATING].into_iter().flat_map(shifted);
    let aligned = |number: i64| [number, number & !1, number & !3, number & !7, number & !15];
    let mut numbers: Vec<_> =
        patterns.chain(0..=256).flat_map(|n| [n, !n, n.wrapping_neg()]).flat_map(aligned).collect();
    numbers.sort_unstable();
    numbers.dedup();
    numbers
}

/// Values of a kind, spread evenly from its least to its greatest, and those around zero and a byte's limits.
fn values_of(kind: &ImmediateInfo, numbers: &[i64]) -> Vec<i64> {
    if !kind.choices.is_empty() {
        return kind.choices.iter().map(|choice| choice.0).collect();
    }
    let fitting: Vec<_> = numbers.iter().copied().filter(|&number| (kind.fits)(number)).collect();
    let spread = (0..IMMEDIATES_PER_KIND)
        .filter_map(|n| fitting.get(n * fitting.len().saturating_sub(1) / (IMMEDIATES_PER_KIND - 1)));
    let mut values: Vec<_> =
        spread.chain(&[0, 1, -1, 127, 128, -128, -129]).copied().filter(|&v| (kind.fits)(v)).collect();
    values.sort_unstable_by_key(|&value| (value == 0, value.unsigned_abs(), value));
    values.dedup();
    values
}

fn is_plain_distance(fixup: &FixupInfo) -> bool {
    matches!(fixup.origin, FixupOrigin::InstStart | FixupOrigin::InstEnd)
        && fixup.refers_to == FixupTarget::TheSymbol
        && fixup.asm == "$sym"
}

/// The farthest distance with alternating bits that a fixup reaches, so that no assembler picks a shorter form.
fn far_distance(fixup: &FixupInfo, is_backward: bool) -> Option<i64> {
    let distances = (34..60).map(|shift| ALTERNATING >> shift & !3).map(|far| if is_backward { -far } else { far });
    distances.into_iter().find(|&distance| (fixup.fits)(distance))
}

pub struct Sampler {
    target: &'static Target,
    immediates: Vec<Vec<i64>>,
}

/// The choices made so far for one sample.
struct Draft {
    number: usize,
    operands: Vec<Operand>,
    /// Some instructions forbid using a register twice.
    taken: RegSet,
    fixups: Vec<&'static FixupInfo>,
}

impl Sampler {
    pub fn new(target: &'static Target) -> Sampler {
        let numbers = interesting_numbers();
        Sampler { target, immediates: target.immediates.iter().map(|kind| values_of(kind, &numbers)).collect() }
    }

    pub fn values(&self, kind: ImmediateId) -> &[i64] {
        &self.immediates[usize::from(kind.0)]
    }

    /// Every instruction and macro.
    pub fn opcodes(&self) -> impl Iterator<Item = Opcode> {
        let all = (0..).map(Opcode).zip(self.target.instructions);
        all.filter(|(_, info)| !matches!(info.body, Body::Pseudo)).map(|(opcode, _)| opcode)
    }

    /// Enough samples for each operand to take each of its values.
    pub fn samples(&self, opcode: Opcode) -> Vec<Sample> {
        (0..self.variety(self.target[opcode].operands)).map(|number| self.sample(opcode, number)).collect()
    }

    fn variety(&self, kinds: &[OperandKind]) -> usize {
        let target = self.target;
        let variety = |kind: &OperandKind| match *kind {
            OperandKind::Register(class, ..) => target[class].order.len(),
            OperandKind::Immediate(id) => self.values(id).len(),
            OperandKind::Symbol(_) => 3,
            OperandKind::Address(set) => {
                let modes = target[set].modes;
                modes.len() * modes.iter().map(|&mode| self.variety(target[mode].operands)).max().unwrap_or(1)
            }
        };
        kinds.iter().map(variety).max().unwrap_or(1).max(1)
    }

    fn sample(&self, opcode: Opcode, number: usize) -> Sample {
        let info = &self.target[opcode];
        let fixed = info.operands.iter().filter_map(|kind| match *kind {
            OperandKind::Register(_, _, Constraint::Fixed(register)) => Some(register),
            _ => None,
        });
        let mut draft = Draft {
            number,
            operands: Vec::new(),
            taken: fixed.collect::<RegSet>() | info.clobbers,
            fixups: Vec::new(),
        };
        if let Body::Macro(_) = info.body {
            // A macro may use reserved registers itself.
            draft.taken |= RegSet::of(self.target.facts.reserved);
        }
        info.operands.iter().for_each(|&kind| self.choose(kind, &mut draft));
        let is_plain = draft.fixups.iter().all(|fixup| is_plain_distance(fixup));
        // An assembler takes the longest form of a branch whose distance it doesn't know.
        let is_relaxed = self.target.instructions.iter().any(|other| other.relaxed.is_some() && other.asm == info.asm);
        let is_short = is_relaxed || draft.fixups.iter().any(|fixup| fixup.bytes < 4);
        let defined = draft.fixups.first().filter(|_| is_plain && (is_short || !number.is_multiple_of(3)));
        Sample { opcode, operands: draft.operands, distance: defined.and_then(|f| far_distance(f, number % 2 == 1)) }
    }

    fn choose(&self, kind: OperandKind, draft: &mut Draft) {
        let target = self.target;
        // Operands move through their values out of step.
        let turn = draft.number + 7 * draft.operands.len();
        let operand = match kind {
            OperandKind::Register(_, _, Constraint::Tied(output)) => draft.operands[usize::from(output)],
            OperandKind::Register(class, ..) => {
                let order = target[class].order;
                let mut from_turn = order.iter().cycle().skip(turn % order.len()).take(order.len());
                let register = *from_turn.find(|&&register| !draft.taken.contains(register)).unwrap_or(&order[0]);
                draft.taken.insert(register);
                Operand::Reg(register)
            }
            OperandKind::Immediate(id) => {
                let values = self.values(id);
                assert!(!values.is_empty(), "none of the sample numbers is a `{}`", target[id].name);
                Operand::imm(values[turn % values.len()])
            }
            OperandKind::Symbol(fixup) => {
                draft.fixups.push(&target[fixup]);
                Operand::Symbol(fixup, Symbol::global(GlobalId::from_u32(0)), 0)
            }
            OperandKind::Address(set) => {
                let (modes, number, start) = (target[set].modes, draft.number, draft.operands.len());
                let mode = modes[number % modes.len()];
                draft.operands.push(Operand::Mode(mode));
                draft.number /= modes.len();
                target[mode].operands.iter().for_each(|&kind| self.choose(kind, draft));
                draft.number = number;
                return draft.operands.resize(start + usize::from(target[set].width), Operand::None);
            }
        };
        draft.operands.push(operand);
    }
}
