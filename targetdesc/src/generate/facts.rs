//! Mirrors records of plain facts as structs, field by field, so that a new fact needs no change to the generator.

use heck::ToSnakeCase;
use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{format_ident, quote};

use super::{Generator, optional, scalar, variant};
use crate::language::{Type, Value};
use crate::model::Rec;

/// The classes whose records are variants of an enum although they have fields, and the name of that enum.
const ENUMS: [(&str, &str); 4] = [("Type", "Ty"), ("Op", "Op"), ("Condition", "Condition"), ("Order", "Order")];

impl<'a> Generator<'_, 'a> {
    /// `name: value` for each field that `class` declares and `wanted` accepts.
    pub(super) fn mirror_fields(
        &self,
        record: Rec<'a>,
        class: &str,
        wanted: impl Fn(&str, &Value) -> bool,
    ) -> TokenStream {
        let fields = self.model.records.classes[class].fields.iter().map(|name| (name, &record.record().fields[name]));
        let fields = fields.filter(|(name, field)| wanted(name, &field.value)).map(|(name, field)| {
            let value = (field.value != Value::Unset).then(|| self.fact(&field.value, &field.ty));
            let value = if field.is_optional { optional(value) } else { quote!(#value) };
            let name = Ident::new_raw(&name.to_snake_case(), Span::call_site());
            quote!(#name: #value,)
        });
        fields.collect()
    }

    pub(super) fn mirror(&self, record: Rec<'a>, class: &str) -> TokenStream {
        let name = format_ident!("{}", if class == "Target" { "TargetFacts" } else { class });
        let fields = self.mirror_fields(record, class, |_, _| true);
        quote!(#name { #fields })
    }

    /// A slice of every record of a class.
    pub(super) fn mirror_all(&self, class: &str) -> TokenStream {
        let records = Vec::from_iter(self.model.records.deriving(&[class])).into_iter();
        let structs = records.map(|record| self.mirror(record, class));
        quote!(&[#(#structs),*])
    }

    pub(super) fn features(&self, features: &[Rec<'a>]) -> TokenStream {
        let set = Literal::u64_unsuffixed(self.model.feature_set(features));
        quote!(Features(#set))
    }

    pub(super) fn reference(&self, record: Rec<'a>, class: &str) -> TokenStream {
        let listed = ENUMS.iter().find(|(name, _)| *name == class).map(|(_, name)| *name);
        if let Some(name) = listed.or(self.model.records.classes[class].fields.is_empty().then_some(class)) {
            let (name, variant) = (format_ident!("{name}"), variant(record.name()));
            return quote!(#name::#variant);
        }
        self.id(class, record).unwrap_or_else(|| self.mirror(record, class))
    }

    fn fact(&self, value: &Value, ty: &Type) -> TokenStream {
        let records = self.model.records;
        match (ty, value, records.of(value)) {
            (Type::Class(class), _, Some(record)) => self.reference(record, class),
            (Type::List(element), Value::List(values), _) if **element == Type::Class("Feature".into()) => {
                self.features(&Vec::from_iter(values.iter().filter_map(|value| records.of(value))))
            }
            (Type::List(element), Value::List(values), _) => {
                let elements = values.iter().map(|value| self.fact(value, element));
                quote!(&[#(#elements),*])
            }
            _ => scalar(value),
        }
    }
}
