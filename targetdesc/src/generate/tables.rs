//! The `Target` itself, and its tables of registers, operand kinds and instructions.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{ToTokens, format_ident, quote};

use super::{Generator, literal, optional, scalar};
use crate::language::Value;
use crate::model::{Commute, Fold, Operand, Rec, Role, Sort, Table, parse_code};

impl<'a> Generator<'_, 'a> {
    pub(super) fn instruction_enum(&mut self) {
        let variants = self.model.instructions.iter().map(|instruction| {
            syn::parse_str(instruction.name()).unwrap_or_else(|_| {
                format_ident!("_{}", instruction.name().replace(|c: char| !c.is_ascii_alphanumeric(), "_"))
            })
        });
        let variants: Vec<Ident> = variants.collect();
        self.add(quote! {
            /// The target's pseudos, instructions and macros, under the names of their records.
            #[derive(Clone, Copy)]
            #[repr(u16)]
            pub enum Instruction { #(#variants),* }

            impl From<Instruction> for Opcode {
                fn from(instruction: Instruction) -> Opcode {
                    Opcode(instruction as u16)
                }
            }
        });
    }

    /// A static of its own, with an entry to a line.
    pub(super) fn table(&mut self, name: &str, entry_type: TokenStream, entries: Vec<TokenStream>) -> TokenStream {
        let lines: String = entries.iter().map(|entry| format!("{entry},\n")).collect();
        self.items.push(format!("static {name}: [{entry_type}; {}] = [\n{lines}];", entries.len()));
        let name = format_ident!("{name}");
        quote!(&#name)
    }

    fn table_of(
        &mut self,
        name: &str,
        entry_type: TokenStream,
        records: &Table<'a>,
        entry: fn(&mut Self, Rec<'a>) -> TokenStream,
    ) -> TokenStream {
        let entries = records.iter().map(|&record| entry(self, record)).collect();
        self.table(name, entry_type, entries)
    }

    pub(super) fn target(&mut self) {
        let model = self.model;
        let facts = model.target.map(|target| self.mirror(target, "Target"));
        self.table_of("ENCODINGS", quote!(u8), &model.registers, |_, register| scalar(register.value("Encoding")));
        let registers = self.table_of("REGISTERS", quote!(RegisterInfo), &model.registers, Self::register);
        let classes = self.table_of("CLASSES", quote!(ClassInfo), &model.classes, Self::class);
        let immediates = self.table_of("IMMEDIATES", quote!(ImmediateInfo), &model.immediates, Self::immediate);
        let calcs = self.table_of("CALCS", quote!(fn(i64, i64) -> i64), &model.calcs, |this, calc| {
            this.calc(calc).into_token_stream()
        });
        let fixups = self.table_of("FIXUPS", quote!(FixupInfo), &model.fixups, Self::fixup);
        let modes = self.table_of("MODES", quote!(ModeInfo), &model.modes, Self::mode);
        let mode_sets = self.table_of("MODE_SETS", quote!(ModeSet), &model.mode_sets, Self::mode_set);
        let instructions = self.table_of("INSTRUCTIONS", quote!(InstInfo), &model.instructions, Self::instruction);
        let selection = self.pattern_table("SELECTION", &model.selection);
        let rewrites = self.pattern_table("REWRITES", &model.rewrites);
        let expansions = self.pattern_table("EXPANSIONS", &model.expansions);
        let [lib_calls, storages, conventions, cpus, linking] =
            ["LibCall", "Storage", "Convention", "Cpu", "Linking"].map(|class| self.mirror_all(class));
        let symbols = model.symbols.iter().map(|symbol| {
            let (name, offset) = (symbol.text("Name"), scalar(symbol.value("Offset")));
            quote!((#name, #offset))
        });
        let features = model.features.iter().map(|&feature| {
            let (name, set) = (feature.text("Name"), self.features(&[feature]));
            quote!((#name, #set))
        });
        self.add(quote! {
            pub static TARGET: Target = Target {
                facts: #facts, registers: #registers, classes: #classes, immediates: #immediates, calcs: #calcs,
                fixups: #fixups, modes: #modes, mode_sets: #mode_sets, symbols: &[#(#symbols),*],
                instructions: #instructions, selection: #selection, rewrites: #rewrites, expansions: #expansions,
                lib_calls: #lib_calls, storages: #storages, conventions: #conventions, features: &[#(#features),*],
                cpus: #cpus, linking: #linking,
            };
        });
    }

    /// The function for a code block. Its name leads from an error of rustc back to the record.
    fn code(&mut self, record: Rec<'a>, field: &str, signature: TokenStream) -> Ident {
        let block = parse_code(record.text(field)).expect("the model has checked every code block");
        let stem = format!("{field}_of_{}", record.name().replace(|c: char| !c.is_ascii_alphanumeric(), "_"));
        self.share(quote!(#[inline] fn), &stem, quote!(#signature #block))
    }

    pub(super) fn calc(&mut self, calc: Rec<'a>) -> Ident {
        self.code(calc, "Value", quote!((v: i64, w: i64) -> i64))
    }

    /// The function that says whether a value is in an `Imm`, a `Choices` or a `Fixup`.
    pub(super) fn fits(&mut self, kind: Rec<'a>) -> Ident {
        if !kind.is_a("Choices") {
            return self.code(kind, "Fits", quote!((v: i64) -> bool));
        }
        let values = kind.choices().into_iter().map(|(value, _)| value);
        self.share(
            quote!(#[inline] fn),
            "is_choice",
            quote!((v: i64) -> bool { match v { #(#values => true,)* _ => false } }),
        )
    }

    /// The function that gives what an encoding sees of an immediate.
    pub(super) fn field(&mut self, kind: Rec<'a>) -> Ident {
        if !kind.is_a("Choices") {
            return self.code(kind, "Field", quote!((v: i64) -> i64));
        }
        let (values, fields): (Vec<_>, Vec<_>) =
            kind.choices().into_iter().map(|(value, choice)| (value, choice.int("Field"))).unzip();
        let body = quote!(match v { #(#values => #fields,)* _ => unreachable!("no such choice") });
        self.share(quote!(#[inline] fn), "choose", quote!((v: i64) -> i64 { #body }))
    }

    fn register(&mut self, register: Rec<'a>) -> TokenStream {
        let (name, dwarf) = (register.name(), optional(u16::try_from(register.int("Dwarf")).ok()));
        let rest = self.mirror_fields(register, "Reg", |field, _| field != "Dwarf");
        quote!(RegisterInfo { name: #name, dwarf: #dwarf, #rest })
    }

    fn class(&mut self, class: Rec<'a>) -> TokenStream {
        let (types, registers) = (class.list("Types"), class.list("Regs"));
        let name = class.only_register().filter(|_| class.record().is_anonymous).unwrap_or(class).to_string();
        let (ty, types) = (self.reference(types[0], "Type"), self.type_set(self.model.type_set(&types)));
        let order = registers.iter().map(|&register| self.id("Reg", register));
        let members = Literal::u128_unsuffixed(self.model.members(class));
        let rest = self.mirror_fields(class, "RegClass", |field, _| !["Parts", "Types", "Regs"].contains(&field));
        quote!(ClassInfo {
            name: #name, types: #types, ty: #ty, order: &[#(#order),*], members: RegSet(#members), #rest
        })
    }

    fn immediate(&mut self, kind: Rec<'a>) -> TokenStream {
        let (name, fits, is_condition) = (kind.to_string(), self.fits(kind), kind.is_condition());
        let (values, spellings): (Vec<_>, Vec<_>) =
            kind.choices().into_iter().map(|(value, choice)| (value, choice.text("Asm"))).unzip();
        quote!(ImmediateInfo {
            name: #name, fits: #fits, choices: &[#((#values, #spellings)),*], is_condition: #is_condition
        })
    }

    fn fixup(&mut self, fixup: Rec<'a>) -> TokenStream {
        let (name, fits, patch) =
            (fixup.to_string(), self.fits(fixup), self.code(fixup, "Patch", quote!((v: i64) -> i64)));
        let rest = self.mirror_fields(fixup, "Fixup", |field, _| !["Parts", "Fits", "Patch"].contains(&field));
        quote!(FixupInfo { name: #name, fits: #fits, patch: #patch, #rest })
    }

    fn mode(&mut self, mode: Rec<'a>) -> TokenStream {
        let signature = &self.model.signatures[&mode];
        let (name, asm, operands) = (mode.to_string(), &signature.asm, self.operands(&signature.operands));
        let places = ["base", "index", "scale", "disp", "sym"].map(|name| {
            let (field, index) = (format_ident!("{name}"), optional(signature.index_of(name).map(literal)));
            quote!(#field: #index)
        });
        let rest = self.mirror_fields(mode, "Mode", |field, _| !["Parts", "Ins", "Asm"].contains(&field));
        quote!(ModeInfo { name: #name, operands: #operands, asm: #asm, #(#places,)* #rest })
    }

    fn mode_set(&mut self, set: Rec<'a>) -> TokenStream {
        let (modes, width) = (set.modes().into_iter().map(|mode| self.id("Mode", mode)), literal(set.width()));
        quote!(ModeSet { modes: &[#(#modes),*], width: #width })
    }

    fn operands(&mut self, operands: &[Operand<'a>]) -> TokenStream {
        let kinds: Vec<_> = operands.iter().map(|operand| self.operand(operand)).collect();
        self.slice(quote!(OperandKind), &kinds)
    }

    fn operand(&self, operand: &Operand<'a>) -> TokenStream {
        let (variant, id) = self.kind(operand.kind);
        if operand.sort != Sort::Register {
            return quote!(OperandKind::#variant(#id));
        }
        let role = match operand.role {
            Role::Use => quote!(Use),
            Role::Def => quote!(Def),
            Role::EarlyDef => quote!(EarlyDef),
        };
        let constraint =
            match (operand.tied.map(literal), operand.kind.only_register().map(|register| self.id("Reg", register))) {
                (Some(output), _) => quote!(Tied(#output)),
                (None, Some(register)) => quote!(Fixed(#register)),
                (None, None) => quote!(Class(#id)),
            };
        quote!(OperandKind::Register(#id, Role::#role, Constraint::#constraint))
    }

    /// The variant of `OperandKind` and `Match` for a kind, and the kind's id.
    pub(super) fn kind(&self, kind: Rec<'a>) -> (TokenStream, Option<TokenStream>) {
        match kind.sort() {
            Some(Sort::Immediate) => (quote!(Immediate), self.id("Imm", kind)),
            Some(Sort::Symbol) => (quote!(Symbol), self.id("Fixup", kind)),
            Some(Sort::Address) => (quote!(Address), self.id("OneOf", kind)),
            Some(Sort::Register) | None => (quote!(Register), self.id("RegClass", kind)),
        }
    }

    /// Only what differs from `InstInfo::PLAIN` is written out.
    fn instruction(&mut self, instruction: Rec<'a>) -> TokenStream {
        let model = self.model;
        let signature = &model.signatures[&instruction];
        let (name, asm, outputs) = (instruction.name(), &signature.asm, literal(signature.outputs));
        let (operands, body) = (self.operands(&signature.operands), self.body(instruction));
        let mut rest = self.mirror_fields(instruction, "Inst", |field, value| {
            let is_plain = matches!(value, Value::Unset | Value::Bit(false) | Value::Dag(_))
                || value.as_list().is_some_and(|list| list.is_empty());
            !is_plain && !["Asm", "Clobbers", "Cost"].contains(&field)
        });
        if let clobbers @ 1.. = model.register_set(&instruction.list("Clobbers")) {
            rest.extend(quote!(clobbers: RegSet(#clobbers),));
        }
        let extended = model.own_rules.get(&instruction).and_then(|rule| rule.from.operands_of("zext"));
        if extended.is_some_and(|operands| operands[0].as_leaf().is_some()) {
            rest.extend(quote!(is_zero_extension: true,));
        }
        if let Some(Commute { first, second, condition }) = model.commute(instruction) {
            let (first, second, condition) = (literal(first), literal(second), optional(condition.map(literal)));
            rest.extend(quote!(commute: Some(Commute { first: #first, second: #second, condition: #condition }),));
        }
        if let Some(folds) = model.folds.get(&instruction) {
            let folds = Vec::from_iter(folds.iter().map(|fold| self.fold(fold)));
            let folds = self.slice(quote!(Fold), &folds);
            rest.extend(quote!(folds: #folds,));
        }
        quote!(InstInfo {
            name: #name, operands: #operands, outputs: #outputs, asm: #asm, body: #body, #rest ..InstInfo::PLAIN
        })
    }

    fn fold(&self, fold: &Fold<'a>) -> TokenStream {
        let (operand, updates, bytes) = (literal(fold.operand), fold.updates, Literal::i64_unsuffixed(fold.bytes));
        let (opcode, sources) =
            (self.id("Inst", fold.into), fold.sources.iter().map(|source| optional(source.map(literal))));
        quote!(Fold { operand: #operand, updates: #updates, bytes: #bytes, opcode: #opcode, sources: &[#(#sources),*] })
    }
}
