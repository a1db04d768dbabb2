//! Debug metadata as both of LLVM's formats give it. A node is decoded each time it is asked for, on any thread.
//!
//! Metadata never changes code, so a node that is malformed or of an unknown kind reads as absent.

use std::borrow::Cow;

use smallvec::SmallVec;

use super::Module;
use super::keywords::keyword_enum;

/// A node or a string of the input, by what its reader needs to find it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MetadataId {
    pub place: u32,
    /// Bitcode numbers what only one function uses apart. This is that function's number plus one, or else zero.
    pub owner: u32,
}

keyword_enum! {
    /// The kinds of node that cairn reads.
    NodeKind {
        Tuple = b"tuple",
        /// An integer, in [`Field::Value`].
        Constant = b"constant",
        Location = b"DILocation",
        Expression = b"DIExpression",
        File = b"DIFile",
        Unit = b"DICompileUnit",
        Namespace = b"DINamespace",
        Subprogram = b"DISubprogram",
        Block = b"DILexicalBlock",
        BlockFile = b"DILexicalBlockFile",
        BasicType = b"DIBasicType",
        DerivedType = b"DIDerivedType",
        CompositeType = b"DICompositeType",
        SubroutineType = b"DISubroutineType",
        Subrange = b"DISubrange",
        Enumerator = b"DIEnumerator",
        TemplateType = b"DITemplateTypeParameter",
        TemplateValue = b"DITemplateValueParameter",
        Import = b"DIImportedEntity",
        LocalVariable = b"DILocalVariable",
        GlobalVariable = b"DIGlobalVariable",
        GlobalExpression = b"DIGlobalVariableExpression",
    }
}

keyword_enum! {
    /// The fields that cairn reads.
    Field {
        /// Each operand of a tuple or an expression.
        Item = b"item",
        Arg = b"arg",
        BaseType = b"baseType",
        Column = b"column",
        ContainingType = b"containingType",
        Count = b"count",
        Declaration = b"declaration",
        Directory = b"directory",
        Discriminator = b"discriminator",
        Elements = b"elements",
        EmissionKind = b"emissionKind",
        Encoding = b"encoding",
        Entity = b"entity",
        Enums = b"enums",
        ExportSymbols = b"exportSymbols",
        Expression = b"expr",
        ExtraData = b"extraData",
        File = b"file",
        Filename = b"filename",
        Flags = b"flags",
        Globals = b"globals",
        Imports = b"imports",
        InlinedAt = b"inlinedAt",
        IsLocal = b"isLocal",
        IsUnsigned = b"isUnsigned",
        Language = b"language",
        Line = b"line",
        LinkageName = b"linkageName",
        LowerBound = b"lowerBound",
        Name = b"name",
        Offset = b"offset",
        Producer = b"producer",
        RetainedNodes = b"retainedNodes",
        RetainedTypes = b"retainedTypes",
        Scope = b"scope",
        ScopeLine = b"scopeLine",
        Size = b"size",
        SubprogramFlags = b"spFlags",
        Tag = b"tag",
        TemplateParams = b"templateParams",
        Type = b"type",
        Types = b"types",
        Unit = b"unit",
        Value = b"value",
        Variable = b"var",
        VirtualIndex = b"virtualIndex",
        VtableHolder = b"vtableHolder",
    }
}

/// LLVM's numbers for what DWARF has no name for.
pub mod codes {
    // Bits of `flags`.
    pub const PRIVATE: u64 = 1;
    pub const PROTECTED: u64 = 2;
    pub const PUBLIC: u64 = 3;
    pub const DECLARATION: u64 = 1 << 2;
    pub const VIRTUAL: u64 = 1 << 5;
    pub const ARTIFICIAL: u64 = 1 << 6;
    pub const PROTOTYPED: u64 = 1 << 8;
    pub const VECTOR: u64 = 1 << 11;
    pub const STATIC_MEMBER: u64 = 1 << 12;
    pub const BIT_FIELD: u64 = 1 << 19;
    pub const PASSED_BY_REFERENCE: u64 = 1 << 23;
    pub const ENUM_CLASS: u64 = 1 << 24;
    pub const CALLS_DESCRIBED: u64 = 1 << 29;
    // Bits of `spFlags`.
    pub const VIRTUAL_METHOD: u64 = 1;
    pub const PURE_VIRTUAL_METHOD: u64 = 2;
    pub const LOCAL_TO_UNIT: u64 = 1 << 2;
    pub const DEFINITION: u64 = 1 << 3;
    pub const MAIN: u64 = 1 << 8;
    // Values of `emissionKind`. Zero asks for nothing.
    pub const FULL_DEBUG: u64 = 1;
    pub const LINE_TABLES_ONLY: u64 = 2;
    // Operations of expressions.
    pub const FRAGMENT: u64 = 0x1000;
    pub const CONVERT: u64 = 0x1001;
    pub const ARGUMENT: u64 = 0x1005;
}

/// What a field holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    Null,
    /// In two's complement.
    Number(u64),
    Reference(MetadataId),
}

/// A decoded node.
#[derive(Clone, Debug)]
pub struct MetadataNode {
    pub kind: NodeKind,
    pub fields: SmallVec<(Field, Content), 14>,
}

impl MetadataNode {
    pub fn get(&self, field: Field) -> Content {
        self.fields.iter().find(|entry| entry.0 == field).map_or(Content::Null, |entry| entry.1)
    }

    /// Zero if the field is absent.
    pub fn number(&self, field: Field) -> u64 {
        if let Content::Number(number) = self.get(field) { number } else { 0 }
    }

    pub fn reference(&self, field: Field) -> Option<MetadataId> {
        self.get(field).reference()
    }

    pub fn has_flag(&self, flag: u64) -> bool {
        self.number(Field::Flags) & flag != 0
    }
}

impl Content {
    pub fn reference(self) -> Option<MetadataId> {
        if let Content::Reference(id) = self { Some(id) } else { None }
    }
}

impl Module {
    pub fn node(&self, id: MetadataId) -> Option<MetadataNode> {
        self.source.as_ref()?.node(self, id)
    }

    /// The node that a field refers to.
    pub fn child(&self, node: &MetadataNode, field: Field) -> Option<MetadataNode> {
        self.node(node.reference(field)?)
    }

    /// The string in a field, unless it is empty. DWARF's strings end at a zero byte, so this does too.
    pub fn text(&self, node: &MetadataNode, field: Field) -> Option<Vec<u8>> {
        let mut text = Cow::into_owned(self.source.as_ref()?.string(node.reference(field)?)?);
        text.truncate(memchr::memchr(0, &text).unwrap_or(text.len()));
        Some(text).filter(|text| !text.is_empty())
    }

    /// A number that may stand in a node of its own.
    pub fn constant(&self, node: &MetadataNode, field: Field) -> Option<u64> {
        self.number_in(node.get(field))
    }

    /// The numbers among the operands of a tuple.
    pub fn numbers(&self, tuple: MetadataId) -> impl Iterator<Item = u64> {
        self.node(tuple).into_iter().flat_map(|tuple| tuple.fields).filter_map(|entry| self.number_in(entry.1))
    }

    fn number_in(&self, content: Content) -> Option<u64> {
        match content {
            Content::Null => None,
            Content::Number(number) => Some(number),
            Content::Reference(id) => {
                self.node(id).filter(|node| node.kind == NodeKind::Constant).map(|node| node.number(Field::Value))
            }
        }
    }

    /// The operands of the tuple that a field refers to.
    pub fn items(&self, node: &MetadataNode, field: Field) -> impl Iterator<Item = Option<MetadataId>> + use<> {
        let tuple = self.child(node, field).filter(|tuple| tuple.kind == NodeKind::Tuple);
        tuple.into_iter().flat_map(|tuple| tuple.fields).map(|entry| entry.1.reference())
    }
}
