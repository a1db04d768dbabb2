//! Everything that the functions of one input share. Workers read it, and add to it, through `&Module`.

use std::borrow::Cow;

use cranelift_entity::PrimaryMap;

use super::interner::Interner;
use super::{
    Comdat, ComdatId, DataLayout, FnAttrs, FnAttrsId, FnFlags, Function, Global, GlobalId, MetadataId, MetadataNode,
    ParamAttrs, Type, Types, Value, Values,
};
use crate::error::{Error, Result};

/// Where the bodies of a module's functions wait, unread, until a worker wants one.
pub trait BodySource: Send + Sync {
    /// Fills `func`, which has its arguments and no block yet, with the verified body of `func.id`.
    fn read_body(&self, module: &Module, func: &mut Function) -> Result<()>;

    /// The input, for [`Error::render`].
    fn input(&self) -> &[u8];

    /// Decodes a node of debug metadata.
    fn node(&self, module: &Module, id: MetadataId) -> Option<MetadataNode>;

    /// The bytes of a string of metadata.
    fn string(&self, id: MetadataId) -> Option<Cow<'_, [u8]>>;
}

/// The value of a module flag.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FlagValue {
    Int(i64),
    String(Box<str>),
}

/// An entry of `!llvm.module.flags` whose value is a number or a string.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ModuleFlag {
    /// How LLVM merges it when it links modules.
    pub behavior: u32,
    pub name: Box<str>,
    pub value: FlagValue,
}

/// A unit of compilation.
pub struct Module {
    pub types: Types,
    pub source_filename: Option<String>,
    pub triple: Option<String>,
    /// Module-level assembly, each line ended by a newline.
    pub asm: String,
    pub flags: Vec<ModuleFlag>,
    /// The nodes of `!llvm.dbg.cu`.
    pub debug_units: Vec<MetadataId>,
    pub comdats: PrimaryMap<ComdatId, Comdat>,
    /// The constants of the input's globals.
    pub constants: Values,
    pub source: Option<Box<dyn BodySource>>,
    /// How many globals the input has. Later ones were added by workers, in no fixed order.
    pub input_global_count: usize,
    globals: Interner<Box<str>, Global>,
    attrs: Interner<FnAttrs, FnAttrs>,
}

impl Default for Module {
    fn default() -> Self {
        Module::new(DataLayout::default())
    }
}

impl Module {
    pub fn new(layout: DataLayout) -> Self {
        let module = Module {
            types: Types::new(layout),
            source_filename: None,
            triple: None,
            asm: String::new(),
            flags: Vec::new(),
            debug_units: Vec::new(),
            comdats: PrimaryMap::new(),
            constants: Values::default(),
            source: None,
            input_global_count: 0,
            globals: Interner::default(),
            attrs: Interner::default(),
        };
        module.intern_attrs(&FnAttrs::default());
        module
    }

    pub fn global_count(&self) -> usize {
        self.globals.count() as usize
    }

    /// Keeps the room that they took.
    pub fn clear_globals(&mut self) {
        self.globals.clear();
    }

    /// The globals that exist now.
    pub fn globals(&self) -> impl DoubleEndedIterator<Item = (GlobalId, &Global)> + ExactSizeIterator + Clone {
        (0..self.globals.count()).map(|index| (GlobalId::from_u32(index), self.globals.get(index)))
    }

    #[inline]
    pub fn global(&self, id: GlobalId) -> &Global {
        self.globals.get(id.as_u32())
    }

    /// Gives access to everything about a global but its name, which must stay as it is.
    pub fn global_mut(&mut self, id: GlobalId) -> &mut Global {
        self.globals.get_mut(id.as_u32())
    }

    /// Looks a name up, under a lock: don't do it for each instruction.
    pub fn find_global(&self, name: &str) -> Option<GlobalId> {
        self.globals.find(name).map(GlobalId::from_u32)
    }

    /// The global called `name`. If there is none, `make` gives it, and must not add globals itself.
    pub fn find_or_add_global(&self, name: &str, make: impl FnOnce() -> Global) -> GlobalId {
        GlobalId::from_u32(self.globals.intern(name, || (name.into(), Global { name: name.into(), ..make() })))
    }

    /// Adds a global, unless there is one of its name.
    pub fn add_global(&self, global: Global) -> GlobalId {
        let name = global.name.clone();
        GlobalId::from_u32(self.globals.intern(&*name, || (name.clone(), global)))
    }

    /// The global called `name`, which is declared as an external function or intrinsic if there is none.
    pub fn declare_function(&self, name: &str, signature: Type) -> GlobalId {
        self.find_or_add_global(name, || Global::function(name, signature))
    }

    /// The arena that holds a global's initialiser, personality, prefix and prologue.
    pub fn constants_of<'a>(&'a self, global: &'a Global) -> &'a Values {
        global.own_constants.as_deref().unwrap_or(&self.constants)
    }

    /// The personality routine of a function.
    pub fn personality(&self, function: &Global) -> Option<GlobalId> {
        self.declared_personality(function).or(function.adopted_personality.get().copied())
    }

    /// The personality routine that goes with a function's body as it is read.
    pub fn declared_personality(&self, function: &Global) -> Option<GlobalId> {
        Some(self.constants_of(function).as_global(function.personality?)?.0)
    }

    #[inline]
    pub fn attrs(&self, id: FnAttrsId) -> &FnAttrs {
        self.attrs.get(id.0)
    }

    pub fn intern_attrs(&self, attrs: &FnAttrs) -> FnAttrsId {
        FnAttrsId(self.attrs.intern(attrs, || (attrs.clone(), attrs.clone())))
    }

    /// The attributes of a function.
    #[inline]
    pub fn function_attrs(&self, id: GlobalId) -> &FnAttrs {
        self.attrs(self.global(id).attrs)
    }

    /// The function that a call names, if the call agrees with it on the signature.
    #[inline]
    pub fn called_function(&self, func: &Function, call: Value) -> Option<&Global> {
        Some(self.global(func.direct_callee(call)?)).filter(|callee| callee.ty == func.call_info(call).signature)
    }

    /// The flags of a call together with those of the function that it names.
    #[inline]
    pub fn call_flags(&self, func: &Function, call: Value) -> FnFlags {
        let inherited = self.called_function(func, call).map_or(FnFlags::NONE, |callee| self.attrs(callee.attrs).flags);
        self.attrs(func.call_info(call).attrs).flags | inherited
    }

    /// A string attribute of a call, or else of the function that it names.
    pub fn call_string(&self, func: &Function, call: Value, key: &str) -> Option<&str> {
        let own = self.attrs(func.call_info(call).attrs).string(key);
        own.or_else(|| self.attrs(self.called_function(func, call)?.attrs).string(key))
    }

    /// The attributes of an argument together with those of the named function's parameter.
    #[inline]
    pub fn arg_attrs(&self, func: &Function, call: Value, index: usize) -> ParamAttrs {
        self.attrs_of_args(func, call)(index)
    }

    /// The same for any argument, by its index.
    #[inline]
    pub fn attrs_of_args<'a>(&'a self, func: &'a Function, call: Value) -> impl Fn(usize) -> ParamAttrs + 'a {
        let (all, callee) = (func.call_arg_attrs(call), self.called_function(func, call));
        move |index| {
            let own = all.get(index).copied().unwrap_or_default();
            let inherited = callee.map_or_else(ParamAttrs::default, |callee| callee.param_attrs(index));
            ParamAttrs {
                flags: own.flags | inherited.flags,
                ty: if own.ty.is_void() { inherited.ty } else { own.ty },
                align: own.align.or(inherited.align),
                stack_align: own.stack_align.or(inherited.stack_align),
            }
        }
    }

    pub fn flag(&self, name: &str) -> Option<&FlagValue> {
        self.flags.iter().find(|flag| *flag.name == *name).map(|flag| &flag.value)
    }

    /// The bytes that the module was read from, for [`Error::render`].
    pub fn input(&self) -> &[u8] {
        self.source.as_ref().map_or(&[], |source| source.input())
    }

    /// Replaces `func` by the body of the function `id`. Any thread may read any body, any number of times.
    ///
    /// A body from the input is verified, and only a block whose address is taken can be unreachable in it.
    pub fn read_body(&self, id: GlobalId, func: &mut Function) -> Result<()> {
        let global = self.global(id);
        let read = match (global.built_body.get(), &self.source) {
            (Some(body), _) => {
                func.clone_from(body);
                Ok(())
            }
            (None, Some(source)) if global.has_body => {
                func.reset(id, &self.types.signature(global.ty).params);
                source.read_body(self, func)
            }
            _ => Err(Error::new("the function has no body")),
        };
        read.map_err(|error| error.or_at(global.span).in_function(&global.name))
    }
}
