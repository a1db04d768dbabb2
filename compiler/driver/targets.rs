//! The generated targets, and the choice of a target and of its features.

use super::Options;
use crate::error::{Error, Result};
use crate::ir::{FlagValue, FnAttrs, Module};
use crate::target::{Features, RegSet, Target, Ty};

mod generated {
    include!(concat!(env!("OUT_DIR"), "/targets.rs"));
}

/// Every target that was described when cairn was built.
pub fn targets() -> &'static [&'static Target] {
    generated::TARGETS
}

fn list<'a>(names: impl Iterator<Item = &'a str>) -> String {
    names.collect::<Vec<_>>().join(", ")
}

fn find(architecture: &str) -> Option<&'static Target> {
    targets().iter().copied().find(|target| target.facts.names.contains(&architecture))
}

/// Rust's name for an architecture leaves the byte order out.
fn host() -> Option<&'static Target> {
    let name = std::env::consts::ARCH;
    find(name).or_else(|| find(&format!("{name}le")).filter(|_| cfg!(target_endian = "little")))
}

/// The target whose code can run in this process.
pub(crate) fn host_or_given(options: &Options) -> Result<&'static Target> {
    let missing = || Error::new(format!("cairn was built without a target for {}", std::env::consts::ARCH));
    options.target.or_else(host).ok_or_else(missing)
}

/// Only a register that C preserves keeps its value across the calls that leave compiled code.
pub(super) fn pinned_registers(target: &Target, options: &Options) -> Result<RegSet> {
    let (facts, frame) = (&target.facts, &target.facts.stack);
    let preserved = facts.c.preserved.iter().filter(|kept| kept.ty == Ty::I64).flat_map(|kept| kept.regs);
    let taken = RegSet::of(&[frame.frame_pointer, frame.base_pointer, frame.return_address]);
    let allowed = preserved.copied().collect::<RegSet>() - taken;
    let find = |name: &String| {
        target.register_named(name).filter(|&register| allowed.contains(register)).ok_or_else(|| {
            let known = list(allowed.iter().map(|register| target[register].name)).to_lowercase();
            Error::new(format!("the register `{name}` can't be pinned on {}", facts.triple))
                .help(format!("choose from {known}"))
        })
    };
    options.pinned_registers.iter().map(find).collect()
}

/// The target that the options name, else the module's, else the host.
pub(super) fn choose(module: &Module, options: &Options) -> Result<&'static Target> {
    let triple = options.triple.as_deref().or(module.triple.as_deref()).filter(|triple| !triple.is_empty());
    let mut parts = triple.into_iter().flat_map(|triple| triple.split('-'));
    let name = options.architecture.as_deref().or(parts.next());
    let target = options.target.or_else(|| name.map_or_else(host, find)).ok_or_else(|| {
        let known = list(targets().iter().map(|target| target.facts.triple));
        let name = name.unwrap_or(std::env::consts::ARCH);
        Error::new(format!("unknown target architecture `{name}`")).help(format!("the targets are {known}"))
    })?;
    if !is_linux_or_bare(&parts.collect::<Vec<_>>()) {
        let triple = triple.unwrap_or_default();
        return Err(Error::new(format!("the target `{triple}` is not supported"))
            .help("cairn writes ELF objects for Linux, with 64-bit pointers"));
    }
    check_abi(target, module)?;
    check_processor(target, options).map(|()| target)
}

fn check_abi(target: &Target, module: &Module) -> Result<()> {
    match (module.flag("target-abi"), target.facts.abi) {
        (Some(FlagValue::String(wanted)), Some(abi)) if **wanted != *abi => {
            Err(Error::new(format!("the ABI `{wanted}` is not supported"))
                .help(format!("{} has only `{abi}`", target.facts.triple)))
        }
        _ => Ok(()),
    }
}

pub(super) fn check_features(target: &Target, features: Features) -> Result<()> {
    match target.facts.required_features.0 & !features.0 {
        0 => Ok(()),
        missing => {
            let name = target.features[missing.trailing_zeros() as usize].0;
            Err(Error::new(format!("the feature `{name}` is turned off, but {} needs it", target.facts.triple)))
        }
    }
}

/// Whether a triple's vendor, system and environment mean the ELF conventions that the descriptions follow.
fn is_linux_or_bare(parts: &[&str]) -> bool {
    let is_bare = parts.iter().all(|part| matches!(*part, "" | "unknown" | "pc" | "none" | "elf"));
    let has_narrow_pointers = parts.last().is_some_and(|environment| environment.ends_with("32"));
    is_bare || parts.contains(&"linux") && !has_narrow_pointers
}

/// Options must name what is described. Attributes needn't: front ends list many features that cairn never uses.
fn check_processor(target: &Target, options: &Options) -> Result<()> {
    let triple = target.facts.triple;
    if let Some(cpu) = options.cpu.as_deref().filter(|&cpu| cpu != "generic" && cpu_features(target, cpu).is_none()) {
        let known = list(["generic"].into_iter().chain(target.cpus.iter().map(|cpu| cpu.name)));
        return Err(Error::new(format!("unknown processor `{cpu}` for {triple}")).help(format!("choose from {known}")));
    }
    match feature_changes(&options.features).find(|(name, _)| feature_index(target, name).is_none()) {
        Some((name, _)) => {
            let known = list(target.features.iter().map(|feature| feature.0));
            Err(Error::new(format!("unknown feature `{name}` for {triple}")).help(format!("choose from {known}")))
        }
        None => Ok(()),
    }
}

fn cpu_features(target: &Target, name: &str) -> Option<Features> {
    target.cpus.iter().find(|cpu| cpu.name == name).map(|cpu| cpu.features)
}

fn feature_index(target: &Target, name: &str) -> Option<usize> {
    target.features.iter().position(|feature| feature.0 == name)
}

/// Each name in a list such as `+a,-b`, and whether it is turned on.
fn feature_changes(list: &str) -> impl Iterator<Item = (&str, bool)> {
    let changes = list.split(',').filter(|change| !change.is_empty());
    changes.map(|change| change.strip_prefix('-').map_or((change.trim_start_matches('+'), true), |name| (name, false)))
}

/// The features that a function with these attributes may use.
pub(super) fn features_of(target: &Target, attrs: &FnAttrs, options: &Options) -> Features {
    let cpu = attrs.string("target-cpu").or(options.cpu.as_deref()).and_then(|cpu| cpu_features(target, cpu));
    let mut bits = target.facts.default_features.0 | cpu.unwrap_or_default().0;
    let lists = [attrs.string("target-features").unwrap_or_default(), &options.features];
    for (name, is_on) in lists.into_iter().flat_map(feature_changes) {
        let Some(index) = feature_index(target, name) else { continue };
        if is_on {
            bits |= target.features[index].1.0;
        } else {
            let dependants = target.features.iter().enumerate().filter(|(_, feature)| feature.1.0 >> index & 1 != 0);
            dependants.for_each(|(dependant, _)| bits &= !(1 << dependant));
        }
    }
    Features(bits)
}
