//! The enums that all targets share, from the records of `base/`.

use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};

use super::variant;
use crate::language::{Record, Records};

pub fn base_definitions(records: &Records) -> TokenStream {
    let of = |class| Vec::from_iter(records.iter().map(|(_, record)| record).filter(|record| record.is_a(class)));
    let types = enumeration("Ty", "A type that fits one register.", &of("Type"), &[("bytes", "Bytes", quote!(u32))]);
    let operations = enumeration(
        "Op",
        "An operation that patterns match.",
        &of("Op"),
        &[
            ("arity", "Arity", quote!(usize)),
            ("commutes", "Commutes", quote!(bool)),
            ("reads_memory", "ReadsMemory", quote!(bool)),
            ("has_effect", "HasEffect", quote!(bool)),
        ],
    );
    let conditions = enumeration("Condition", "What to ask of flags.", &of("Condition"), &[]);
    let orders = enumeration("Order", "A memory order.", &of("Order"), &[]);
    let pseudos = of("Pseudo").into_iter().zip(0u16..).map(|(record, number)| {
        let name = format_ident!("{}", &*record.name);
        quote!(pub const #name: Opcode = Opcode(#number);)
    });
    quote!(#types #operations #conditions #orders impl Opcode { #(#pseudos)* })
}

/// An enum with a variant for each record, and a method for each `(method, field, type)`.
fn enumeration(name: &str, doc: &str, records: &[&Record], methods: &[(&str, &str, TokenStream)]) -> TokenStream {
    let name = format_ident!("{name}");
    let variants: Vec<_> = records.iter().map(|record| variant(&record.name)).collect();
    let discriminants = records.iter().map(|record| {
        let value = record.fields.get("Value").and_then(|field| field.value.as_int()).map(Literal::i64_unsuffixed);
        value.map(|value| quote!(= #value))
    });
    let names = records.iter().map(|record| &*record.name);
    let methods = methods.iter().map(|(method, field, ty)| {
        let method = format_ident!("{method}");
        let values = records.iter().map(|record| super::scalar(&record.fields[*field].value));
        quote! {
            #[inline]
            pub const fn #method(self) -> #ty {
                const TABLE: &[#ty] = &[#(#values),*];
                TABLE[self as usize]
            }
        }
    });
    let count = records.len();
    quote! {
        #[doc = #doc]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(u8)]
        pub enum #name { #(#variants #discriminants),* }

        impl #name {
            pub const COUNT: usize = #count;
            pub const ALL: [#name; #count] = [#(#name::#variants),*];

            /// Its name in descriptions.
            pub const fn name(self) -> &'static str {
                [#(#names),*][self as usize]
            }

            #(#methods)*
        }
    }
}
