//! Machine IR as text, for dumps and error messages.

use std::fmt::{self, Display, Formatter};

use super::{Function, Inst, PointerKind, Traits};
use crate::ir::GlobalId;
use crate::target::{Constraint, MBlock, Operand, Role, Symbol, SymbolKind, VReg};

/// Prints a function, with the names that a caller gives to globals.
#[derive(Clone, Copy)]
pub struct Printer<'a> {
    pub func: &'a Function,
    pub name_of: &'a dyn Fn(GlobalId) -> String,
}

fn list(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}

impl Function {
    /// One instruction, with numbers for globals.
    pub fn describe(&self, inst: &Inst) -> String {
        Printer { func: self, name_of: &|global| global.as_u32().to_string() }.inst(inst)
    }
}

impl Printer<'_> {
    fn definition(self, value: VReg) -> String {
        let info = self.func.vregs[value];
        let pointer = match info.pointer {
            PointerKind::Untracked => "",
            PointerKind::Reference => " ref",
            PointerKind::Derived => " derived",
        };
        format!("{value}:{:?}{pointer}", info.ty).to_lowercase()
    }

    fn symbol(self, symbol: Symbol) -> String {
        let index = symbol.index;
        match symbol.kind {
            SymbolKind::Global => format!("@{}", (self.name_of)(GlobalId::from_u32(index))),
            SymbolKind::Block => MBlock::from_u32(index).to_string(),
            SymbolKind::Constant => format!("constant{index}"),
            SymbolKind::JumpTable => format!("table{index}"),
            SymbolKind::Described => format!("@{}", self.func.target.symbols[index as usize].0),
            SymbolKind::Local => format!("label{index}"),
        }
    }

    fn operand(self, operand: Operand) -> Option<String> {
        let target = self.func.target;
        let plus = |offset: i32| if offset == 0 { String::new() } else { format!("{offset:+}") };
        Some(match operand {
            Operand::None => return None,
            Operand::Virtual(value, role, constraint) => {
                let name = match role {
                    Role::Use => value.to_string(),
                    Role::LateUse => format!("late {value}"),
                    Role::Def => self.definition(value),
                    Role::EarlyDef => format!("early {}", self.definition(value)),
                };
                match constraint {
                    Constraint::Class(_) => name,
                    Constraint::Fixed(register) => format!("{name} in {}", target[register].name),
                    Constraint::Tied(output) => format!("{name} tied {output}"),
                    Constraint::Anywhere => format!("{name} anywhere"),
                }
            }
            Operand::Reg(register) => target[register].name.to_owned(),
            Operand::Imm(value) => value.get().to_string(),
            Operand::Symbol(_, symbol, offset) => self.symbol(symbol) + &plus(offset),
            Operand::Mode(mode) => format!("<{}>", target[mode].name),
            Operand::Slot(slot, offset) => format!("{slot}{}", plus(offset)),
            Operand::InSlot(slot, offset) => format!("[{slot}{}]", plus(offset)),
        })
    }

    pub fn inst(self, inst: &Inst) -> String {
        let operands = list(self.func.operands_of(inst).iter().filter_map(|&operand| self.operand(operand)));
        let mut text = format!("{} {operands}", self.func.target[inst.opcode].name).trim_end().to_owned();
        let traits = [(Traits::PURE, "pure"), (Traits::FLAGS_ARE_READ, "flags"), (Traits::TAIL_CALL, "tail")];
        for (_, name) in traits.into_iter().filter(|&(wanted, _)| inst.traits.has(wanted)) {
            text += &format!(" !{name}");
        }
        if let Some(site) = inst.site.expand().map(|site| &self.func.sites[site]).filter(|site| site.is_safepoint()) {
            text += &format!(" !safepoint{}", site.safepoint_number);
        }
        text
    }

    fn block(self, block: MBlock, out: &mut Formatter<'_>) -> fmt::Result {
        let (func, info) = (self.func, &self.func.blocks[block]);
        let params = list(func.params_of(block).iter().map(|&param| self.definition(param)));
        let pad = if info.is_landing_pad { ", landing pad" } else { "" };
        writeln!(out, "{block}({params}):  ; frequency {:.3}, depth {}{pad}", info.frequency, info.loop_depth)?;
        for inst in func.insts_of(block) {
            writeln!(out, "    {}", self.inst(inst))?;
        }
        for edge in func.edges_of(block) {
            let args = list(func.args_of(edge).iter().map(VReg::to_string));
            writeln!(out, "    -> {}({args})  ; {:.2}", edge.to, edge.probability)?;
        }
        Ok(())
    }
}

impl Display for Printer<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        for (slot, info) in self.func.slots.iter() {
            writeln!(out, "{slot}: {:?}, size {}, align {}", info.place, info.size, info.align)?;
        }
        for root in &self.func.roots {
            writeln!(
                out,
                "root {} at safepoints {:?}",
                self.operand(root.location).unwrap_or_default(),
                root.safepoints
            )?;
        }
        self.func.order.iter().try_for_each(|&block| self.block(block, out))
    }
}
