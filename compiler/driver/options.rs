//! What a user can choose about a compilation.

use std::num::NonZeroUsize;

use rustc_hash::FxHashMap;

use crate::ir::{GlobalId, Module};
use crate::output::{OutputOptions, StackMapFormat};
use crate::target::Target;

/// The options of a compilation. The defaults give an optimised, position-independent object.
///
/// Later versions will add fields, so always end a literal with `..Options::default()`.
#[derive(Clone, Debug)]
pub struct Options {
    /// A target from [`target!`](crate::target!), in place of the built-in one that the triple names.
    pub target: Option<&'static Target>,
    /// Overrides the module's triple. With neither, the target is the host.
    pub triple: Option<String>,
    /// Overrides the first part of the triple.
    pub architecture: Option<String>,
    /// The processor for functions that have no `"target-cpu"`.
    pub cpu: Option<String>,
    /// Such as `+popcnt,-fma`; applied after each function's `"target-features"`.
    pub features: String,
    /// Without it, optional passes are left out.
    pub optimise: bool,
    pub file_type: FileType,
    pub relocation_model: RelocationModel,
    /// For functions that have no `"frame-pointer"`.
    pub frame_pointer: Option<FramePointer>,
    /// Gives each function a section of its own.
    pub function_sections: bool,
    /// Gives each variable a section of its own.
    pub data_sections: bool,
    /// Registers that no function allocates, such as one for a thread or heap pointer. C must preserve them.
    pub pinned_registers: Vec<String>,
    pub gc_roots: GcRoots,
    pub stack_map_format: StackMapFormat,
    /// Checks each function after every pass.
    pub verify: bool,
    /// Fills the counts of the [`Report`](super::Report).
    pub stats: bool,
    /// Fills the times of the [`Report`](super::Report).
    pub time_passes: bool,
    /// The JIT shows its code to gdb, with any debug information. It implies `private_code`.
    pub gdb: bool,
    /// The JIT keeps its code in private pages, which a child of `fork` doesn't share, and replaces a page to change it.
    /// That costs each compilation and patch three system calls.
    pub private_code: bool,
    /// The JIT lists its functions in `/tmp/perf-PID.map`.
    pub perf_map: bool,
    /// Prints each function to standard error after these passes, or after every pass if one is `all`.
    pub print_after: Vec<String>,
    /// By default, one for a small module and otherwise one for each core.
    pub threads: Option<NonZeroUsize>,
}

/// What a compilation produces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileType {
    Assembly,
    Object,
    /// Nothing; only errors matter.
    Null,
}

/// Where the linked code may be loaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RelocationModel {
    /// At a fixed address.
    Static,
    /// Anywhere.
    Pic,
}

/// Which functions keep a frame pointer even if they don't need one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FramePointer {
    All,
    NonLeaf,
    None,
}

/// Where references and deopt values may be at a safepoint.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GcRoots {
    /// In stack slots only, as runtimes written for llc expect.
    Stack,
    /// In callee-saved registers too.
    Registers,
}

impl Default for Options {
    fn default() -> Self {
        Options {
            target: None,
            triple: None,
            architecture: None,
            cpu: None,
            features: String::new(),
            optimise: true,
            file_type: FileType::Object,
            relocation_model: RelocationModel::Pic,
            frame_pointer: None,
            function_sections: false,
            data_sections: false,
            pinned_registers: Vec::new(),
            gc_roots: GcRoots::Stack,
            stack_map_format: StackMapFormat::Llvm,
            verify: false,
            stats: false,
            time_passes: false,
            gdb: false,
            private_code: false,
            perf_map: false,
            print_after: Vec::new(),
            threads: None,
        }
    }
}

impl Options {
    /// Dumps are printed as they are made, so that a crash doesn't lose them, and they must not interleave.
    pub(super) fn usable_threads(&self) -> Option<NonZeroUsize> {
        if self.print_after.is_empty() { self.threads } else { Some(NonZeroUsize::MIN) }
    }

    pub(super) fn is_position_independent(&self) -> bool {
        self.relocation_model == RelocationModel::Pic
    }

    pub(super) fn for_output(&self) -> OutputOptions {
        OutputOptions {
            position_independent: self.is_position_independent(),
            function_sections: self.function_sections,
            data_sections: self.data_sections,
            stack_map_format: self.stack_map_format,
            assembly: self.file_type == FileType::Assembly,
            is_for_linker: true,
        }
    }

    /// Writes the frame pointer option into the attributes of the functions that lack it, where passes look.
    pub(super) fn apply_to_functions(&self, module: &mut Module) {
        const KEY: &str = "frame-pointer";
        let value = match self.frame_pointer {
            Some(FramePointer::All) => "all",
            Some(FramePointer::NonLeaf) => "non-leaf",
            Some(FramePointer::None) | None => return,
        };
        let lacks_it = |id| module.function_attrs(id).string(KEY).is_none();
        let functions: Vec<GlobalId> =
            module.globals().filter(|&(id, global)| global.has_body && lacks_it(id)).map(|(id, _)| id).collect();
        let mut extended = FxHashMap::default();
        for id in functions {
            module.global_mut(id).attrs = *extended.entry(module.global(id).attrs).or_insert_with_key(|&old| {
                let mut attrs = module.attrs(old).clone();
                attrs.set_string(KEY, value);
                module.intern_attrs(&attrs)
            });
        }
    }
}
