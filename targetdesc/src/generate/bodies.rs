//! Functions for encodings and macros. In all of them `o` is the operands and `out` is where they write.
//!
//! An encoder takes its constants from a table `k`, so that instructions whose encodings have one shape share it.

use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};

use super::{Generator, literal};
use crate::model::{Argument, Body, Expr, Rec, Sort, Step, Width, number};

/// The constants that have moved out of an encoder, or `None` where they stay in the code.
type Constants = Option<Vec<u32>>;

fn constant(value: i64, constants: &mut Constants) -> TokenStream {
    let (Some(table), Ok(word)) = (constants, u32::try_from(value)) else { return quote!((#value)) };
    let index = literal(table.len());
    table.push(word);
    quote!((k[#index] as i64))
}

fn operand(position: usize) -> TokenStream {
    let position = literal(position);
    quote!(o[#position])
}

impl<'a> Generator<'_, 'a> {
    pub(super) fn body(&mut self, instruction: Rec<'a>) -> TokenStream {
        match &self.model.bodies[&instruction] {
            Body::Pseudo => quote!(Body::Pseudo),
            Body::Encoding(encoding) => {
                let mut constants = Some(Vec::new());
                let code = self.expr(encoding, &mut constants);
                let encoder =
                    self.share(quote!(fn), "encode", quote!((o: &[Operand], k: &[u32], out: &mut Encoded) { #code }));
                let constants = constants.into_iter().flatten().map(Literal::u32_unsuffixed);
                quote!(Body::Encoding(#encoder, &[#(#constants),*]))
            }
            Body::Macro(step) => {
                let code = self.step(step);
                let expander = self.share(quote!(fn), "expand", quote!((o: &[Operand], out: &mut Expansion) { #code }));
                quote!(Body::Macro(#expander))
            }
        }
    }

    /// A function for each part of each set of modes. Its operands start with the address.
    pub(super) fn parts(&mut self) {
        for (index, part) in self.model.parts.values().enumerate() {
            let name = format_ident!("part_{index}");
            let arms = part.arms.iter().map(|(mode, arm)| {
                let (mode, code) = (self.id("Mode", *mode), self.expr(arm, &mut None));
                quote!(Operand::Mode(#mode) => { #code })
            });
            let arms: Vec<_> = arms.collect();
            let signature = match part.width {
                Width::Sequence => quote!((o: &[Operand], out: &mut Encoded)),
                Width::Number | Width::Bits(_) => quote!((o: &[Operand]) -> i64),
            };
            self.add(quote!(fn #name #signature { match o[0] { #(#arms)* _ => unreachable!("no such mode here") } }));
        }
    }

    /// An `i64`, or for a sequence, statements.
    fn expr(&mut self, expr: &Expr<'a>, constants: &mut Constants) -> TokenStream {
        match *expr {
            Expr::Constant(value) => constant(value, constants),
            Expr::Register(position) => {
                let operand = operand(position);
                quote!((ENCODINGS[#operand.register_number()] as i64))
            }
            Expr::Value(position) => {
                let operand = operand(position);
                quote!(#operand.number_or_zero())
            }
            Expr::Field { position, kind, is_opposite } => {
                let (operand, field, flip) = (operand(position), self.field(kind), is_opposite.then(|| quote!(^ 1)));
                quote!((match #operand { Operand::Imm(v) => #field(v.get() #flip), _ => 0 }))
            }
            Expr::Opposite(ref condition) => {
                let condition = self.expr(condition, constants);
                quote!((#condition ^ 1))
            }
            Expr::Calc(calc, ref operands) => {
                let mut operands: Vec<_> = operands.iter().map(|operand| self.expr(operand, constants)).collect();
                operands.resize(2, quote!(0));
                let calc = self.calc(calc);
                quote!(#calc(#(#operands),*))
            }
            Expr::Cut { ref value, low, width } => {
                let (value, mask) = (self.expr(value, constants), u64::MAX.unbounded_shr(64 - width).cast_signed());
                let shift = (low > 0).then(|| quote!(>> #low));
                quote!((#value #shift & #mask))
            }
            Expr::Cat(bits, ref fields) => {
                let bits = constant(bits, constants);
                let (fields, shifts): (Vec<_>, Vec<_>) =
                    fields.iter().map(|(field, shift)| (self.expr(field, constants), *shift)).unzip();
                quote!((#bits #(| #fields << #shifts)*))
            }
            Expr::Is(position, kind) => {
                let test = self.test(operand(position), kind);
                quote!((#test as i64))
            }
            Expr::When(ref arms) => {
                let [test, then, otherwise] = arms.each_ref().map(|arm| self.expr(arm, constants));
                let choice = quote!(if #test != 0 { #then } else { #otherwise });
                if self.model.is_sequence(expr) { choice } else { quote!((#choice)) }
            }
            Expr::Part(position, index) => {
                let (name, position) = (format_ident!("part_{index}"), literal(position));
                if self.model.is_sequence(expr) {
                    quote!(#name(&o[#position..], out);)
                } else {
                    quote!(#name(&o[#position..]))
                }
            }
            Expr::Put(ref field, bytes) => {
                let (field, bytes) = (self.expr(field, constants), bytes as usize);
                quote!(out.put(#field as u64, #bytes);)
            }
            Expr::Seq(ref steps) => steps.iter().map(|step| self.expr(step, constants)).collect(),
            Expr::Fixup => quote!(out.fixup_at = out.bytes.len();),
        }
    }

    fn test(&mut self, operand: TokenStream, kind: Rec<'a>) -> TokenStream {
        match kind.sort() {
            Some(Sort::Register) => {
                let members = self.model.members(kind);
                quote!((#members >> #operand.register_number() & 1))
            }
            Some(Sort::Immediate) => {
                let fits = self.fits(kind);
                quote!(matches!(#operand, Operand::Imm(v) if #fits(v.get())))
            }
            Some(Sort::Symbol) => {
                let fixup = self.id("Fixup", kind);
                quote!(matches!(#operand, Operand::Symbol(#fixup, ..)))
            }
            Some(Sort::Address) => {
                let modes = kind.modes().into_iter().map(|mode| self.id("Mode", mode));
                quote!(matches!(#operand, Operand::Mode(#(#modes)|*)))
            }
            None if kind.is_a("Reg") => {
                let register = self.id("Reg", kind);
                quote!(matches!(#operand, Operand::Reg(#register)))
            }
            None => {
                let value = kind.int("Value");
                quote!((#operand == Operand::imm(#value)))
            }
        }
    }

    fn step(&mut self, step: &Step<'a>) -> TokenStream {
        match step {
            Step::Inst(instruction, arguments, _) => {
                let arguments: Vec<_> = arguments.iter().map(|argument| self.argument(argument)).collect();
                let opcode = self.id("Inst", *instruction);
                quote!(out.push(#opcode, &[#(#arguments),*]);)
            }
            Step::Label(label) => {
                let label = literal(*label);
                quote!(out.steps.push(Step::Label(#label));)
            }
            Step::ReturnAddress => quote!(out.steps.push(Step::ReturnAddress);),
            Step::Seq(steps) => steps.iter().map(|step| self.step(step)).collect(),
            Step::When(test, arms) => {
                let (test, [then, otherwise]) = (self.expr(test, &mut None), arms.each_ref().map(|arm| self.step(arm)));
                quote!(if #test != 0 { #then } else { #otherwise })
            }
        }
    }

    fn argument(&mut self, argument: &Argument<'a>) -> TokenStream {
        let symbol = |fixup, kind: TokenStream, index: usize| {
            let (fixup, index) = (self.id("Fixup", fixup), literal(index));
            quote!(Operand::Symbol(#fixup, Symbol { kind: SymbolKind::#kind, index: #index }, 0))
        };
        match *argument {
            Argument::Own(position) => operand(position),
            Argument::Described(fixup, described) => {
                symbol(fixup, quote!(Described), number(&self.model.symbols, described))
            }
            Argument::Label(fixup, label) => symbol(fixup, quote!(Local), label),
            Argument::Padding => quote!(Operand::None),
            Argument::Register(register) => {
                let register = self.id("Reg", register);
                quote!(Operand::Reg(#register))
            }
            Argument::Mode(mode) => {
                let mode = self.id("Mode", mode);
                quote!(Operand::Mode(#mode))
            }
            Argument::Refixed(fixup, position) => {
                let (operand, fixup) = (operand(position), self.id("Fixup", fixup));
                quote!(#operand.under_fixup(#fixup))
            }
            Argument::Number(ref value) => {
                let value = self.expr(value, &mut None);
                quote!(Operand::imm(#value))
            }
        }
    }
}
