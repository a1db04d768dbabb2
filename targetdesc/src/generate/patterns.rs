//! Pattern tables.

use proc_macro2::{Literal, TokenStream};
use quote::quote;

use super::{Generator, literal, optional};
use crate::model::{Build, Match, Pattern, number};

impl<'a> Generator<'_, 'a> {
    pub(super) fn pattern_table(&mut self, name: &str, patterns: &[Pattern<'a>]) -> TokenStream {
        let entries = patterns.iter().map(|pattern| self.pattern(pattern)).collect();
        let table = self.table(name, quote!(Pattern), entries);
        let starts = (0..=self.model.operations.len()).map(|root| literal(patterns.partition_point(|p| p.root < root)));
        quote!(PatternTable { patterns: #table, starts: &[#(#starts),*] })
    }

    fn pattern(&mut self, pattern: &Pattern<'a>) -> TokenStream {
        let from = Vec::from_iter(pattern.from.iter().map(|&step| self.match_step(step)));
        let to = Vec::from_iter(pattern.to.iter().map(|&step| self.build_step(step)));
        let (from, to) = (self.slice(quote!(M), &from), self.slice(quote!(B), &to));
        let needs = Literal::u64_unsuffixed(pattern.needs);
        quote!(Pattern { needs: Features(#needs), from: #from, to: #to })
    }

    fn match_step(&self, step: Match<'a>) -> TokenStream {
        match step {
            Match::Node(operation, types) => {
                let (operation, types) = (self.reference(operation, "Op"), self.type_set(types));
                quote!(M::Node(#operation, #types))
            }
            Match::Value(binding, types) => {
                let (binding, types) = (literal(binding), self.type_set(types));
                quote!(M::Value(#binding, #types))
            }
            Match::Kind(binding, kind) => {
                let (binding, (variant, id)) = (literal(binding), self.kind(kind));
                quote!(M::#variant(#binding, #id))
            }
            Match::Constant(value) => quote!(M::Constant(#value)),
            Match::Same(binding) => {
                let binding = literal(binding);
                quote!(M::Same(#binding))
            }
        }
    }

    fn build_step(&self, step: Build<'a>) -> TokenStream {
        let model = self.model;
        let index = |number: usize| {
            let number = literal(number);
            quote!(#number)
        };
        let (variant, operands) = match step {
            Build::ScratchSlot => return quote!(B::ScratchSlot),
            Build::Width => return quote!(B::Width),
            Build::Opposite => return quote!(B::Opposite),
            Build::Cut(high, low) => {
                let (high, low) = (high as u8, low as u8);
                return quote!(B::Cut { high: #high, low: #low });
            }
            Build::Binding(binding) => (quote!(Binding), vec![index(binding)]),
            Build::Name(binding) => (quote!(Name), vec![index(binding)]),
            Build::Constant(value) => (quote!(Constant), vec![quote!(#value)]),
            Build::Register(register) => (quote!(Register), vec![self.reference(register, "Reg")]),
            Build::Described(symbol) => (quote!(Described), vec![index(number(&model.symbols, symbol))]),
            Build::Calc(calc, count) => (quote!(Calc), vec![index(number(&model.calcs, calc)), index(count)]),
            Build::Fixup(fixup) => (quote!(Fixup), vec![self.reference(fixup, "Fixup")]),
            Build::Mode(mode) => (quote!(Mode), vec![self.reference(mode, "Mode")]),
            Build::Inst(instruction, output) => {
                (quote!(Inst), vec![self.reference(instruction, "Inst"), index(output)])
            }
            Build::Node(operation, ty) => {
                (quote!(Node), vec![self.reference(operation, "Op"), optional(ty.map(|ty| self.reference(ty, "Type")))])
            }
        };
        quote!(B::#variant(#(#operands),*))
    }
}
