//! Checks that machine IR keeps the rules that its passes count on, before and after register allocation.

use cranelift_entity::{EntitySet, SecondaryMap};

use super::{Function, Inst, Traits};
use crate::analysis::{Dominators, Graph};
use crate::error::{Error, Result};
use crate::target::{Body, Constraint, MBlock, Opcode, Operand, OperandKind, RegSet, Role, VReg};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    Ssa,
    Allocated,
}

/// What is wrong, if anything.
type Verdict = Result<(), String>;

fn require(holds: bool, rule: &str) -> Verdict {
    if holds { Ok(()) } else { Err(rule.to_owned()) }
}

pub fn verify(func: &Function, stage: Stage) -> Result<()> {
    let mut verifier = Verifier {
        func,
        stage,
        reserved: func.frame.reserved | RegSet::of(func.target.facts.reserved),
        graph: Graph::default(),
        dominators: Dominators::default(),
        definitions: SecondaryMap::new(),
    };
    func.fill_graph(&mut verifier.graph);
    verifier.dominators.compute(&verifier.graph);
    let located = |block| move |rule| Error::new(format!("invalid machine IR in {block}: {rule}"));
    func.order.iter().try_for_each(|&block| verifier.note_definitions(block).map_err(located(block)))?;
    func.order.iter().try_for_each(|&block| verifier.block(block).map_err(located(block)))
}

struct Verifier<'a> {
    func: &'a Function,
    stage: Stage,
    reserved: RegSet,
    graph: Graph,
    dominators: Dominators,
    /// The block of each virtual register's definition, and the first position there that may use it.
    definitions: SecondaryMap<VReg, Option<(MBlock, usize)>>,
}

impl Verifier<'_> {
    fn note_definitions(&mut self, block: MBlock) -> Verdict {
        let func = self.func;
        let outputs = func.insts_of(block).iter().zip(1..).flat_map(|(inst, position)| {
            func.operands_of(inst).iter().filter_map(move |operand| match *operand {
                Operand::Virtual(value, Role::Def | Role::EarlyDef, _) => Some((value, position)),
                _ => None,
            })
        });
        for (value, position) in func.params_of(block).iter().map(|&param| (param, 0)).chain(outputs) {
            require(self.stage == Stage::Ssa, "a virtual register is left")?;
            let ty = func.vregs[value].ty;
            if self.definitions[value].replace((block, position)).is_some() {
                return Err(format!("{value} is defined twice"));
            } else if func.target.storage(ty).is_none() {
                return Err(format!("{value} has the type {ty:?}, which no register holds"));
            }
        }
        Ok(())
    }

    fn available(&self, value: VReg, block: MBlock, position: usize) -> Verdict {
        match self.definitions[value] {
            Some((home, first)) if home == block && first <= position => Ok(()),
            Some((home, _)) if home != block && self.dominators.dominates(home.as_u32(), block.as_u32()) => Ok(()),
            _ => Err(format!("no definition of {value} dominates its use")),
        }
    }

    fn block(&self, block: MBlock) -> Verdict {
        let (func, info) = (self.func, &self.func.blocks[block]);
        let insts = func.insts_of(block);
        let predecessors = self.graph.predecessors(block.as_u32()).len();
        require(self.graph.is_reachable(block.as_u32()), "it is unreachable")?;
        require(!insts.is_empty(), "it is empty")?;
        let is_entered = block == func.order[0] || info.is_landing_pad;
        require(is_entered == (insts[0].opcode == Opcode::INCOMING), "INCOMING starts the entry and landing pads")?;
        require(block != func.order[0] || predecessors == 0, "the entry has a predecessor")?;
        require(info.address_of.is_none() || predecessors <= 1, "a block whose address is taken has two ways in")?;
        let mut has_flags = false;
        for (position, inst) in insts.iter().enumerate() {
            let verdict = self.instruction(inst, block, position, &mut has_flags);
            verdict.map_err(|rule| format!("{rule}, at `{}`", func.describe(inst)))?;
        }
        self.ending(block)?;
        self.edges(block)
    }

    fn instruction(&self, inst: &Inst, block: MBlock, position: usize, has_flags: &mut bool) -> Verdict {
        let (info, operands) = (&self.func.target[inst.opcode], self.func.operands_of(inst));
        let is_last = position + 1 == self.func.insts_of(block).len();
        let ends = [Opcode::JUMP, Opcode::RETURN, Opcode::UNREACHABLE].contains(&inst.opcode);
        require(is_last || !ends && !inst.traits.has(Traits::TAIL_CALL), "the block goes on after its end")?;
        require(position == 0 || inst.opcode != Opcode::INCOMING, "INCOMING is not first")?;
        require(self.func.features.includes(info.needs), "the processor lacks a feature")?;
        require(*has_flags || !info.reads_flags, "the flags that it reads are not meant for it")?;
        if info.writes_flags || inst.site.is_some() {
            *has_flags = inst.traits.has(Traits::FLAGS_ARE_READ);
        }
        for operand in operands {
            if let Operand::Virtual(value, Role::Use | Role::LateUse, _) = *operand {
                self.available(value, block, position)?;
            }
        }
        if matches!(info.body, Body::Pseudo) {
            let is_abstract = [Opcode::COPY, Opcode::UNDEFINED].contains(&inst.opcode);
            return require(self.stage == Stage::Ssa || !is_abstract, "allocation has left it behind");
        }
        let rest = self.operands(info.operands, operands)?;
        require(
            rest.is_empty() || inst.site.is_some() || inst.traits.has(Traits::TAIL_CALL),
            "it has too many operands",
        )
    }

    /// Checks the operands that some kinds describe, and returns the others.
    fn operands<'o>(&self, kinds: &[OperandKind], all: &'o [Operand]) -> Result<&'o [Operand], String> {
        let target = self.func.target;
        let mut rest = all;
        for kind in kinds {
            let (own, after) = rest.split_at_checked(target.width_of(&[*kind])).ok_or("it has too few operands")?;
            rest = after;
            let is_right = match (*kind, own[0]) {
                (OperandKind::Address(set), Operand::Mode(mode)) => {
                    self.operands(target[mode].operands, &own[1..])?;
                    target[set].modes.contains(&mode)
                }
                (OperandKind::Register(_, _, Constraint::Tied(output)), operand) if self.stage == Stage::Allocated => {
                    all[usize::from(output)] == operand
                }
                (OperandKind::Register(class, ..), Operand::Reg(register)) => {
                    target[class].members.contains(register)
                        && (self.stage == Stage::Allocated || self.reserved.contains(register))
                }
                (OperandKind::Register(class, role, _), Operand::Virtual(value, given, _)) => {
                    let storage = target.storage(self.func.vregs[value].ty);
                    role == given
                        && storage
                            .is_some_and(|storage| !(target[storage.class].members & target[class].members).is_empty())
                }
                (OperandKind::Immediate(kind), Operand::Imm(value)) => (target[kind].fits)(value.get()),
                (OperandKind::Register(..), Operand::Slot(..)) => true,
                (OperandKind::Immediate(_) | OperandKind::Symbol(_), Operand::Symbol(..)) => true,
                _ => false,
            };
            if !is_right {
                return Err(format!("operand {} doesn't suit it", all.len() - rest.len() - own.len()));
            }
        }
        Ok(rest)
    }

    fn ending(&self, block: MBlock) -> Verdict {
        let func = self.func;
        let (insts, edges) = (func.insts_of(block), func.edges_of(block));
        let last = &insts[insts.len() - 1];
        if last.opcode == Opcode::JUMP {
            let is_invoke = |inst: &Inst| inst.site.expand().is_some_and(|site| func.sites[site].handler.is_some());
            let jump = match (edges, insts) {
                ([jump], _) => jump,
                ([jump, pad], [.., call, _]) if is_invoke(call) && func.blocks[pad.to].is_landing_pad => jump,
                ([_, jump], _) if func.conditional_branch(block).is_some() => jump,
                _ => return Err("its edges don't match its branches".to_owned()),
            };
            return require(func.label_of(last) == Some(jump.to), "its jump doesn't follow its edge");
        }
        if let Some(table) = func.blocks[block].jump_table {
            let mut targets = EntitySet::new();
            edges.iter().for_each(|edge| _ = targets.insert(edge.to));
            let is_covered = func.jump_tables[table as usize].iter().all(|&entry| targets.contains(entry));
            return require(is_covered, "an entry of its jump table has no edge");
        }
        // An `indirectbr` may list a block whose address nobody takes.
        let leaves = matches!(last.opcode, Opcode::RETURN | Opcode::UNREACHABLE) || last.traits.has(Traits::TAIL_CALL);
        require(edges.is_empty() || !leaves, "it has an edge, but no jump")
    }

    fn edges(&self, block: MBlock) -> Verdict {
        let func = self.func;
        let mut targets: Vec<MBlock> = func.edges_of(block).iter().map(|edge| edge.to).collect();
        targets.sort_unstable();
        require(targets.windows(2).all(|pair| pair[0] != pair[1]), "two edges lead to one block")?;
        for edge in func.edges_of(block) {
            let (args, params) = (func.args_of(edge), func.params_of(edge.to));
            require(args.len() == params.len(), "an edge has the wrong number of arguments")?;
            for (&arg, &param) in args.iter().zip(params) {
                self.available(arg, block, usize::MAX)?;
                if func.vregs[arg].ty.bytes() < func.vregs[param].ty.bytes() {
                    return Err(format!("{arg} is narrower than {param}"));
                }
            }
        }
        Ok(())
    }
}
