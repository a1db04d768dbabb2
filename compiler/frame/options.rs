//! What a function's attributes and its module's flags ask of its frame.

use crate::error::{Error, Result};
use crate::ir::{FlagValue, FnAttrs, FnFlags, GlobalId, Module};
use crate::target::{BranchMarks, ReturnSigning, Target};

/// The distance between two probes.
pub(super) const PAGE_BYTES: i64 = 4096;

/// Attributes that ask for code in prologues, at returns or at branches that cairn doesn't write.
const REFUSED_FLAGS: [(FnFlags, &str); 3] = [
    (FnFlags::SHADOW_CALL_STACK, "shadowcallstack"),
    (FnFlags::FN_RET_THUNK_EXTERN, "fn_ret_thunk_extern"),
    (FnFlags::SPECULATIVE_LOAD_HARDENING, "speculative_load_hardening"),
];
const REFUSED_STRINGS: [&str; 7] = [
    "branch-protection-pauth-lr",
    "fentry-call",
    "patchable-function-entry",
    "patchable-function-prefix",
    "split-stack",
    "xray-instruction-threshold",
    "zero-call-used-regs",
];

/// The starts of features that change the convention or harden the code, where others only add instructions.
const REFUSED_FEATURES: [&str; 7] =
    ["+call-saved-", "+harden-sls", "+lvi-", "+reserve-", "+retpoline", "+soft-float", "+strict-align"];

#[derive(Clone, Copy, Default)]
pub struct FrameOptions {
    pub is_naked: bool,
    pub no_red_zone: bool,
    pub probes: bool,
    pub marks: Option<&'static BranchMarks>,
    pub signing: Option<&'static ReturnSigning>,
    /// Sign even a return address that never leaves its register.
    pub signs_in_leaf: bool,
}

impl FrameOptions {
    pub fn of(module: &Module, target: &'static Target, function: GlobalId) -> Result<FrameOptions> {
        let (attrs, hardening) = (module.function_attrs(function), &target.facts.stack.hardened);
        let is_asked = |name| attrs.string(name).map_or_else(|| flag(module, name) > 0, |value| value != "false");
        refuse_unsupported(attrs)?;
        let scope = signing_scope(module, attrs)?;
        Ok(FrameOptions {
            is_naked: attrs.has(FnFlags::NAKED),
            no_red_zone: attrs.has(FnFlags::NO_RED_ZONE),
            probes: wants_probes(attrs)?,
            marks: hardening.marks.as_ref().filter(|marks| is_asked(marks.asked_by)),
            signing: hardening.signing.as_ref().filter(|_| scope != "none"),
            signs_in_leaf: scope == "all",
        })
    }
}

fn refuse_unsupported(attrs: &FnAttrs) -> Result<()> {
    let mut features = attrs.string("target-features").unwrap_or_default().split(',');
    if let Some(name) = features.find(|name| REFUSED_FEATURES.iter().any(|start| name.starts_with(start))) {
        return Err(Error::new(format!("the feature `{name}` is not supported")));
    }
    let is_refused =
        |(key, value): &(&str, &str)| REFUSED_STRINGS.contains(key) && !["0", "false", "skip"].contains(value);
    let flag = REFUSED_FLAGS.into_iter().find(|&(flag, _)| attrs.has(flag)).map(|(_, name)| name);
    match flag.or_else(|| attrs.strings().find(is_refused).map(|(key, _)| key)) {
        Some(name) => Err(Error::new(format!("the attribute `{name}` is not supported"))),
        None => Ok(()),
    }
}

fn flag(module: &Module, name: &str) -> i64 {
    if let Some(&FlagValue::Int(value)) = module.flag(name) { value } else { 0 }
}

/// The attribute may name a routine that probes, but doing so in line has the same effect.
fn wants_probes(attrs: &FnAttrs) -> Result<bool> {
    let probes = attrs.string("probe-stack").is_some();
    match attrs.string("stack-probe-size").and_then(|size| size.parse::<i64>().ok()) {
        Some(size) if probes && size < PAGE_BYTES => {
            Err(Error::new(format!("a \"stack-probe-size\" of less than {PAGE_BYTES} is not supported")))
        }
        _ => Ok(probes),
    }
}

fn signing_scope<'a>(module: &Module, attrs: &'a FnAttrs) -> Result<&'a str> {
    // Only a flag of 1 stands in for the attributes. With 2, each function has its own.
    let is_implied = |name| flag(module, name) == 1;
    let implied = match (is_implied("sign-return-address"), is_implied("sign-return-address-all")) {
        (false, _) => "none",
        (true, false) => "non-leaf",
        (true, true) => "all",
    };
    let scope = attrs.string("sign-return-address").unwrap_or(implied);
    let key = attrs.string("sign-return-address-key");
    if scope != "none" && key.map_or_else(|| is_implied("sign-return-address-with-bkey"), |key| key != "a_key") {
        return Err(Error::new("\"sign-return-address-key\" is only supported with `a_key`"));
    }
    Ok(scope)
}
