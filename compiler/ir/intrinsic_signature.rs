//! Matches a signature against the notation in the table of intrinsics.

use super::{Intrinsic, Type, Types};

impl Intrinsic {
    /// Whether the intrinsic can have this function type.
    pub fn accepts(self, types: &Types, signature: Type) -> bool {
        let (pattern, signature) = (self.signature(), types.signature(signature));
        let words = pattern.split(['(', ',', ' ', ')', '#']).filter(|word| !word.is_empty() && *word != "...");
        let (fixed, given) = (words.clone().count(), 1 + signature.params.len());
        let count_fits = if pattern.contains("...") { given >= fixed } else { given == fixed && !signature.variadic };
        let mut pairs = words.zip(std::iter::once(signature.result).chain(signature.params.iter().copied()));
        let bound = pairs.clone().find(|(word, _)| word.starts_with("T:")).map_or(Type::VOID, |(_, ty)| ty);
        count_fits && pairs.all(|(word, ty)| fits(types, word, ty, bound))
    }
}

/// Whether `ty` is what `word` asks for, where `T` stands for `bound`.
fn fits(types: &Types, word: &str, ty: Type, bound: Type) -> bool {
    let mask = bound.with_scalar(Type::I1);
    let fields = types.as_struct(ty).map(|structure| &*structure.fields);
    match word.split_once(':') {
        Some(("T", "vector")) => ty.is_vector(),
        Some((_, class)) => ty.with_scalar(Type::I1) == mask && fits(types, class, ty.scalar(), bound),
        None => match word {
            "any" => true,
            "int" => ty.is_int(),
            "float" => ty.is_float(),
            "ptr" => ty.is_ptr(),
            "ptr0" => ty == Type::PTR,
            "T" => ty == bound,
            "element" => bound.is_vector() && ty == bound.scalar(),
            "mask" => ty == mask,
            "overflow" => fields == Some(&[bound, mask]),
            "pair" => matches!(fields, Some(&[first, _]) if first == bound),
            _ => format!("{ty:?}") == word,
        },
    }
}
