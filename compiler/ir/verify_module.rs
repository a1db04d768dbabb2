//! Checks a module's globals: their linkage, their initialisers and the signatures of intrinsics.

use super::{Global, GlobalKind, Linkage, Module, Name, Opcode, ParamFlags, Type, Types};
use crate::error::{Error, Result};

/// The most bytes of one variable that an object file spells out.
const MAX_IMAGE_SIZE: u64 = 1 << 31;
/// The most bytes of one variable that is all zero: more than any target can address.
const MAX_VARIABLE_SIZE: u64 = 1 << 47;
/// How many aliases may lead to each other in a row.
const MAX_ALIAS_CHAIN: usize = 1000;

/// Checks everything in a module but the bodies of its functions.
pub fn verify_globals(module: &Module) -> Result<()> {
    module.globals().try_for_each(|(_, global)| verify_global(module, global))
}

/// Checks one global.
pub(crate) fn verify_global(module: &Module, global: &Global) -> Result<()> {
    let checked = check_linkage(module, global).and_then(|()| match global.kind {
        GlobalKind::Variable => check_variable(module, global),
        GlobalKind::Function => check_function(module, global),
        GlobalKind::Alias | GlobalKind::IFunc => check_alias(module, global),
    });
    checked.map_err(|cause| Error::at(global.span, format!("@{} {cause}", Name(&global.name))))
}

fn require(holds: bool, cause: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(cause.to_owned()) }
}

fn check_linkage(module: &Module, global: &Global) -> Result<(), String> {
    let fits = match global.linkage {
        Linkage::External => true,
        Linkage::ExternWeak => global.is_declaration(),
        Linkage::Appending => global.initializer.is_some() && module.types.as_array(global.ty).is_some(),
        Linkage::Common => global.initializer.is_some_and(|value| module.constants_of(global).is_zero(value)),
        _ => !global.is_declaration(),
    };
    require(!global.symbol_name().is_empty() && !global.name.contains('\0'), "is not a possible name for a symbol")?;
    if fits { Ok(()) } else { Err(format!("can't have {} linkage", global.linkage)) }
}

fn check_variable(module: &Module, global: &Global) -> Result<(), String> {
    let (types, values) = (&module.types, module.constants_of(global));
    require(global.ty.is_aggregate() || types.is_sized(global.ty), "has a type that no variable can have")?;
    let Some(initializer) = global.initializer else { return Ok(()) };
    require(types.is_sized(global.ty), "is defined with a type that has no size")?;
    require(values.ty(initializer) == global.ty, "has an initialiser of another type")?;
    let is_blank = values.is_zero(initializer) || values.is_undefined(initializer);
    let is_written = !is_blank || global.is_constant || global.section.is_some();
    let limit = if is_written { MAX_IMAGE_SIZE } else { MAX_VARIABLE_SIZE };
    let size = types.size(global.ty);
    if size < limit { Ok(()) } else { Err(format!("is too large: its size is {size} bytes")) }
}

fn check_alias<'a>(module: &'a Module, mut alias: &'a Global) -> Result<(), String> {
    for _ in 0..MAX_ALIAS_CHAIN {
        let values = module.constants_of(alias);
        let mut target = alias.initializer.ok_or("has no target")?;
        while values.opcode(target) == Opcode::AddrSpaceCast {
            target = values.operand(target);
        }
        alias = module.global(values.as_global(target).ok_or("must point into a global")?.0);
        if alias.kind != GlobalKind::Alias {
            return require(!alias.is_declaration(), "must point to a definition");
        }
    }
    Err("is part of a cycle of aliases".to_owned())
}

fn check_function(module: &Module, global: &Global) -> Result<(), String> {
    let types = &module.types;
    let signature = types.signature(global.ty);
    if let Some(intrinsic) = global.intrinsic {
        require(!global.has_body, "is an intrinsic, and can't have a body")?;
        let expected = intrinsic.signature();
        let cause = || format!("has the wrong signature for that intrinsic: {}", types.display(global.ty));
        return if fits_pattern(types, global.ty, expected) { Ok(()) } else { Err(cause()) };
    }
    require(signature.result.is_void() || types.is_sized(signature.result), "has an invalid result type")?;
    require(signature.params.iter().all(|&ty| types.is_sized(ty)), "has a parameter of an invalid type")?;
    let mut params = signature.params.iter().zip(&global.params);
    let typed_fits = params.all(|(ty, attrs)| !attrs.has(ParamFlags::TYPED) || ty.is_ptr() && types.is_sized(attrs.ty));
    require(typed_fits, "has a `byval` or `sret` parameter that is no pointer to a sized type")
}

/// The words of a signature in the table of intrinsics: the result's, then each parameter's.
fn pattern_words(pattern: &str) -> impl Iterator<Item = &str> + Clone {
    pattern.split(['(', ',', ' ', ')']).filter(|word| !word.is_empty() && *word != "...")
}

fn fits_pattern(types: &Types, signature: Type, pattern: &str) -> bool {
    let signature = types.signature(signature);
    let actual = std::iter::once(signature.result).chain(signature.params.iter().copied());
    let mut pairs = pattern_words(pattern).zip(actual);
    let bound = pairs.clone().find(|(word, _)| word.starts_with("T:")).map_or(Type::VOID, |(_, ty)| ty);
    let (fixed, given) = (pattern_words(pattern).count(), 1 + signature.params.len());
    let count_fits = if pattern.contains("...") { given >= fixed } else { given == fixed && !signature.variadic };
    count_fits && pairs.all(|(word, ty)| fits_word(types, word.trim_start_matches('#'), ty, bound))
}

fn fits_word(types: &Types, word: &str, ty: Type, bound: Type) -> bool {
    let mask = bound.with_scalar(Type::I1);
    let fields = types.as_struct(ty).map(|structure| &*structure.fields);
    match word.split_once(':') {
        Some(("T", "vector")) => ty.is_vector(),
        Some((_, class)) => ty.with_scalar(Type::I1) == mask && fits_word(types, class, ty.scalar(), bound),
        None => match word {
            "any" => true,
            "int" => ty.is_int(),
            "float" => ty.is_float(),
            "ptr" => ty.is_ptr(),
            "T" => ty == bound,
            "element" => bound.is_vector() && ty == bound.scalar(),
            "mask" => ty == mask,
            "overflow" => fields == Some(&[bound, mask]),
            "pair" => matches!(fields, Some(&[first, _]) if first == bound),
            _ => format!("{ty:?}") == word,
        },
    }
}
