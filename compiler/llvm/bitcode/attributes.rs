//! Decodes attribute groups, and the lists of them that functions and calls refer to.

use rustc_hash::FxHashMap;

use super::fields::{Fields, entry};
use super::{Outline, Tables, block, malformed};
use crate::error::Result;
use crate::ir::{Align, FnAttrs, FnAttrsId, FnFlags, MemoryEffects, Module, ParamAttrs, ParamFlags, Type};
use crate::llvm::attributes::{apply_legacy_memory, refuse_if_unsupported};
use crate::llvm::unsupported;

/// The keyword of each attribute, in the order of their numbers from 1.
const KEYWORDS: &str = "\
    align alwaysinline byval inlinehint inreg minsize naked nest noalias nobuiltin \
    nocapture noduplicate noimplicitfloat noinline nonlazybind noredzone noreturn nounwind optsize readnone \
    readonly returned returns_twice signext alignstack ssp sspreq sspstrong sret sanitize_address \
    sanitize_thread sanitize_memory uwtable zeroext builtin cold optnone inalloca nonnull jumptable \
    dereferenceable dereferenceable_or_null convergent safestack argmemonly swiftself swifterror norecurse \
    inaccessiblememonly inaccessiblemem_or_argmemonly \
    allocsize writeonly speculatable strictfp sanitize_hwaddress nocf_check optforfuzzing shadowcallstack \
    speculative_load_hardening immarg \
    willreturn nofree nosync sanitize_memtag preallocated nomerge null_pointer_is_valid noundef byref mustprogress \
    nocallback hot noprofile vscale_range swiftasync nosanitize_coverage elementtype \
    disable_sanitizer_instrumentation nosanitize_bounds allocalign \
    allocptr allockind presplitcoroutine fn_ret_thunk_extern skipprofile memory nofpclass optdebug writable \
    coro_only_destroy_when_complete \
    dead_on_unwind range sanitize_numerical_stability initializes hybrid_patchable sanitize_realtime \
    sanitize_realtime_blocking coro_elide_safe noext nodivergencesource \
    sanitize_type captures dead_on_return sanitize_alloc_token nocreateundeforpoison denormal_fpenv nooutline \
    flatten noipa";

/// The attributes of a function or call.
#[derive(Default)]
pub struct AttributeList {
    pub function: FnAttrsId,
    pub result: ParamAttrs,
    params: Vec<(usize, ParamAttrs)>,
}

impl AttributeList {
    /// Makes `all` the attributes of `count` parameters.
    #[inline]
    pub fn fill_params(&self, count: usize, all: &mut Vec<ParamAttrs>) {
        all.resize(count, ParamAttrs::default());
        for &(index, attrs) in &self.params {
            if let Some(slot) = all.get_mut(index) {
                *slot = attrs;
            }
        }
    }
}

#[derive(Clone, Copy)]
enum Group {
    Function(FnAttrsId),
    Result(ParamAttrs),
    Param(usize, ParamAttrs),
}

/// The lists, after an empty one for the number 0.
pub fn read(outline: &Outline, tables: &Tables, module: &Module) -> Result<Vec<AttributeList>> {
    let decoder = Decoder { keywords: KEYWORDS.split(' ').collect(), types: &tables.types };
    let mut groups = FxHashMap::default();
    outline.each_record(&tables.info, block::ATTRIBUTE_GROUPS, |_, mut fields| {
        groups.insert(fields.required()?, decoder.group(module, fields)?);
        Ok(())
    })?;
    let mut lists = vec![AttributeList::default()];
    outline.each_record(&tables.info, block::ATTRIBUTE_LISTS, |_, fields| {
        let mut list = AttributeList::default();
        for number in fields.0 {
            match *groups.get(number).ok_or_else(|| malformed("unknown attribute group"))? {
                Group::Function(attrs) => list.function = attrs,
                Group::Result(attrs) => list.result = attrs,
                Group::Param(index, attrs) => list.params.push((index, attrs)),
            }
        }
        lists.push(list);
        Ok(())
    })?;
    Ok(lists)
}

struct Decoder<'a> {
    keywords: Vec<&'static str>,
    types: &'a [Type],
}

/// How an attribute is encoded.
mod form {
    pub const PLAIN: u64 = 0;
    pub const NUMBER: u64 = 1;
    pub const KEY: u64 = 3;
    pub const KEY_AND_VALUE: u64 = 4;
    pub const TYPE: u64 = 6;
    pub const RANGE: u64 = 7;
    pub const RANGES: u64 = 8;
}

impl Decoder<'_> {
    fn group(&self, module: &Module, mut fields: Fields) -> Result<Group> {
        let subject = fields.required()? as u32;
        let (mut function, mut param) = (FnAttrs::default(), ParamAttrs::default());
        while !fields.is_empty() {
            let form = fields.required()?;
            if let form::KEY | form::KEY_AND_VALUE = form {
                let key = fields.terminated_text()?;
                function.set_string(&key, &if form == form::KEY { String::new() } else { fields.terminated_text()? });
                continue;
            }
            let number = fields.required()?;
            let keyword = entry(&self.keywords, number.wrapping_sub(1));
            let keyword = keyword.map_err(|_| unsupported(format_args!("attribute number {number} of bitcode")))?;
            refuse_if_unsupported(keyword.as_bytes())?;
            let argument = self.argument(form, &mut fields, &mut param.ty)?;
            apply(keyword.as_bytes(), argument, &mut function, &mut param);
        }
        Ok(match subject {
            u32::MAX => Group::Function(module.intern_attrs(&function)),
            0 => Group::Result(param),
            _ => Group::Param(subject as usize - 1, param),
        })
    }

    /// Takes what follows an attribute's number, and gives it if it is a number.
    fn argument(&self, form: u64, fields: &mut Fields, ty: &mut Type) -> Result<u64> {
        match form {
            form::PLAIN => {}
            form::NUMBER => return fields.required(),
            form::TYPE => *ty = fields.entry(self.types)?,
            form::RANGE | form::RANGES => {
                let count = if form == form::RANGE { 1 } else { fields.required()? };
                let bits = fields.required()?;
                (0..count).try_for_each(|_| fields.skip_range(bits))?;
            }
            _ => return Err(malformed("unknown form of attribute")),
        }
        Ok(0)
    }
}

/// Applies an attribute as that of a function and as that of a parameter; the group's subject picks one.
fn apply(keyword: &[u8], argument: u64, function: &mut FnAttrs, param: &mut ParamAttrs) {
    // Each kind of memory has two bits, to read and to write. The top byte is a version.
    const READS: u64 = 0x0055_5555_5555_5555;
    match keyword {
        b"align" => param.align = Align::new(argument),
        b"alignstack" => (function.stack_align, param.stack_align) = (Align::new(argument), Align::new(argument)),
        b"captures" if argument == 0 => param.flags |= ParamFlags::NO_CAPTURE,
        b"memory" => {
            function.memory = MemoryEffects { reads: argument & READS != 0, writes: argument & READS << 1 != 0 }
        }
        _ => {
            apply_legacy_memory(&mut function.memory, keyword);
            function.flags |= FnFlags::from_keyword(keyword).unwrap_or_default();
            param.flags |= ParamFlags::from_keyword(keyword).unwrap_or_default();
        }
    }
}
