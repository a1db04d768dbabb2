//! Checks a module's globals: their linkage, their initialisers and their signatures.

use super::{Global, GlobalKind, Linkage, Module, Name, Opcode, ParamFlags};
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

fn verify_global(module: &Module, global: &Global) -> Result<()> {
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
    Err(format!("is part of a cycle of aliases, or of a chain of more than {MAX_ALIAS_CHAIN}"))
}

fn check_function(module: &Module, global: &Global) -> Result<(), String> {
    let types = &module.types;
    let signature = types.signature(global.ty);
    if global.intrinsic.is_some() {
        // Its signature is checked when it is called: LLVM's upgrades leave wrong declarations behind, unused.
        return require(!global.has_body, "is an intrinsic, and can't have a body");
    }
    require(signature.result.is_void() || types.is_sized(signature.result), "has an invalid result type")?;
    require(signature.params.iter().all(|&ty| types.is_sized(ty)), "has a parameter of an invalid type")?;
    let mut params = signature.params.iter().zip(&global.params);
    let typed_fits = params.all(|(ty, attrs)| !attrs.has(ParamFlags::TYPED) || ty.is_ptr() && types.is_sized(attrs.ty));
    require(typed_fits, "has a `byval` or `sret` parameter that is no pointer to a sized type")
}
