//! Writes Rust: tables in the shapes of the compiler's `target` module, and functions for encodings and macros.

mod base;
mod bodies;
mod facts;
mod patterns;
mod tables;

pub use base::base_definitions;
use heck::ToUpperCamelCase;
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{ToTokens, format_ident, quote};

use crate::language::{Map, Value};
use crate::model::{Model, Rec, Table, TypeSet, number};

/// The items of a target's module, one to a line. `shapes` is the path of the compiler's `target` module.
pub fn target_items(model: &Model, shapes: &TokenStream) -> String {
    let mut generator = Generator { model, items: Vec::new(), shared: Map::default() };
    generator.add(quote!(use #shapes::{Match as M, Build as B, *};));
    generator.instruction_enum();
    generator.parts();
    generator.target();
    generator.items.join("\n")
}

struct Generator<'m, 'a> {
    model: &'m Model<'a>,
    items: Vec<String>,
    /// The names of the slices and functions written so far, by their text. Sharing them keeps the Rust build short.
    shared: Map<String, Ident>,
}

impl<'a> Generator<'_, 'a> {
    fn add(&mut self, item: TokenStream) {
        self.items.push(item.to_string());
    }

    /// The name of the item `keyword NAME rest`, which is written if it is new.
    fn share(&mut self, keyword: TokenStream, stem: &str, rest: TokenStream) -> Ident {
        let name = format_ident!("{stem}_{}", self.shared.len());
        let items = &mut self.items;
        let write = |rest: &String| {
            items.push(format!("{keyword} {name}{rest}"));
            name
        };
        self.shared.entry(rest.to_string()).or_insert_with_key(write).clone()
    }

    fn slice(&mut self, element_type: TokenStream, elements: &[TokenStream]) -> TokenStream {
        if elements.is_empty() {
            return quote!(&[]);
        }
        let length = literal(elements.len());
        let name = self.share(quote!(static), "LIST", quote!(: [#element_type; #length] = [#(#elements),*];));
        quote!(&#name)
    }

    /// The id of a record, such as `PReg(3)`, if records of `class` have ids.
    fn id(&self, class: &str, record: Rec<'a>) -> Option<TokenStream> {
        let model = self.model;
        let (id, table): (_, &Table) = match class {
            "Reg" => (quote!(PReg), &model.registers),
            "RegClass" => (quote!(ClassId), &model.classes),
            "Imm" => (quote!(ImmediateId), &model.immediates),
            "Fixup" => (quote!(FixupId), &model.fixups),
            "Mode" => (quote!(ModeId), &model.modes),
            "OneOf" => (quote!(ModeSetId), &model.mode_sets),
            "Inst" => (quote!(Opcode), &model.instructions),
            _ => return None,
        };
        let number = literal(number(table, record));
        Some(quote!(#id(#number)))
    }

    fn type_set(&self, types: TypeSet) -> TokenStream {
        let bits = Literal::u32_unsuffixed(types);
        if types == TypeSet::MAX { quote!(TypeSet::ANY) } else { quote!(TypeSet(#bits)) }
    }
}

/// The enum variant for a record of `base/`.
fn variant(name: &str) -> Ident {
    format_ident!("{}", name.to_upper_camel_case())
}

fn literal(number: usize) -> Literal {
    Literal::usize_unsuffixed(number)
}

fn optional(value: Option<impl ToTokens>) -> TokenStream {
    value.map_or(quote!(None), |value| quote!(Some(#value)))
}

/// A bit, a number or a string as a literal.
fn scalar(value: &Value) -> TokenStream {
    match value {
        Value::Bit(bit) => bit.to_token_stream(),
        Value::String(text) => text.to_token_stream(),
        _ => value.as_int().map(Literal::i64_unsuffixed).to_token_stream(),
    }
}
