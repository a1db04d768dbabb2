//! The checked model of one target: its records sorted into numbered tables, and their dags read into typed trees.
//!
//! TableGen gives a dag no type, so widths, operand counts and the types of patterns are all checked here. A mistake
//! drops the definition that has it, and whatever uses that definition is passed over in silence.

mod code;
mod coverage;
mod encoding;
mod folds;
mod macros;
mod pattern;
mod ranking;
mod record;
mod replacement;
mod rules;
mod signature;
mod types;

pub use code::parse_code;
pub use coverage::{Means, Provision};
pub use encoding::{Expr, Part, Width};
pub use folds::{Commute, Fold};
pub use macros::{Argument, Step};
pub use pattern::{Rule, Tree};
pub use ranking::{Match, Pattern};
pub use record::{Rec, Sort};
pub use replacement::Build;
pub use signature::{Operand, Role, Signature};
pub use types::TypeSet;

use crate::language::{Map, Records};
use crate::source::{Mistake, Result, Span, Stop};

/// Records of one sort. A record's index is its number in the generated code.
pub type Table<'a> = indexmap::IndexSet<Rec<'a>, rustc_hash::FxBuildHasher>;

pub enum Body<'a> {
    Pseudo,
    Encoding(Expr<'a>),
    Macro(Step<'a>),
}

pub struct Model<'a> {
    pub records: &'a Records,
    pub target: Option<Rec<'a>>,
    pub types: Table<'a>,
    pub operations: Table<'a>,
    pub features: Table<'a>,
    pub registers: Table<'a>,
    pub classes: Table<'a>,
    pub immediates: Table<'a>,
    pub calcs: Table<'a>,
    pub fixups: Table<'a>,
    pub modes: Table<'a>,
    pub mode_sets: Table<'a>,
    pub symbols: Table<'a>,
    pub instructions: Table<'a>,
    pub storages: Table<'a>,
    /// Of instructions and modes.
    pub signatures: Map<Rec<'a>, Signature<'a>>,
    pub bodies: Map<Rec<'a>, Body<'a>>,
    /// By mode set and `Part`.
    pub parts: Map<(Rec<'a>, Rec<'a>), Part<'a>>,
    /// The patterns that instructions have themselves.
    pub own_rules: Map<Rec<'a>, Rule<'a>>,
    pub selection: Vec<Pattern<'a>>,
    pub rewrites: Vec<Pattern<'a>>,
    pub expansions: Vec<Pattern<'a>>,
    pub folds: Map<Rec<'a>, Vec<Fold<'a>>>,
    pub mistakes: Vec<Mistake>,
}

impl<'a> Model<'a> {
    /// `is_base` tells whether a place is in the base descriptions.
    pub fn new(records: &'a Records, is_base: &dyn Fn(Span) -> bool) -> Model<'a> {
        let table = |classes: &[&str]| records.deriving(classes).collect::<Table>();
        let mut model = Model {
            records,
            target: records.deriving(&["Target"]).next(),
            types: table(&["Type"]),
            operations: table(&["Op"]),
            features: table(&["Feature"]),
            registers: table(&["Reg"]),
            classes: table(&["RegClass"]),
            immediates: table(&["Imm", "Choices"]),
            calcs: table(&["Calc"]),
            fixups: table(&["Fixup"]),
            modes: table(&["Mode"]),
            mode_sets: table(&["Mode", "OneOf"]),
            symbols: table(&["Sym"]),
            instructions: table(&["Inst"]),
            storages: table(&["Storage"]),
            signatures: Map::default(),
            bodies: Map::default(),
            parts: Map::default(),
            own_rules: Map::default(),
            selection: Vec::new(),
            rewrites: Vec::new(),
            expansions: Vec::new(),
            folds: Map::default(),
            mistakes: Vec::new(),
        };
        if model.check_limits(is_base) {
            model.read_instructions();
            model.read_patterns();
            model.derive_folds();
            model.check_code_blocks();
            model.check_fields(is_base);
            model.check_rules();
        }
        model
    }

    fn read_instructions(&mut self) {
        for record in self.records.deriving(&["Mode", "Inst"]) {
            if let Some(signature) = self.attempt(record, |model| model.read_signature(record)) {
                self.signatures.insert(record, signature);
            }
        }
        for instruction in self.instructions.clone() {
            let read = |model: &mut Self| match instruction {
                _ if instruction.is_a("Pseudo") => Ok(Body::Pseudo),
                _ if instruction.is_a("Macro") => model.read_macro(instruction).map(Body::Macro),
                _ => model.read_encoding(instruction).map(Body::Encoding),
            };
            if let Some(body) = self.attempt(instruction, read) {
                self.bodies.insert(instruction, body);
            }
        }
    }

    /// Does some work on `record`, and notes the mistake if there is one.
    fn attempt<T>(&mut self, record: Rec<'a>, work: impl FnOnce(&mut Self) -> Result<T>) -> Option<T> {
        work(self).map_err(|stop| self.mistakes.extend(stop.0.map(|mistake| record.blame(*mistake)))).ok()
    }

    pub fn signature(&self, record: Rec<'a>) -> Result<&Signature<'a>> {
        self.signatures.get(&record).ok_or(Stop(None))
    }

    /// The set of `features` and all that they imply.
    pub fn feature_set(&self, features: &[Rec<'a>]) -> u64 {
        let own = |feature: &Rec<'a>| 1 << number(&self.features, *feature);
        let implied = |feature: &Rec<'a>| Vec::from_iter(feature.list("Implies").into_iter().filter(|f| f != feature));
        features.iter().fold(0, |set, feature| set | own(feature) | self.feature_set(&implied(feature)))
    }

    pub fn register_set(&self, registers: &[Rec<'a>]) -> u128 {
        registers.iter().fold(0, |set, &register| set | 1 << number(&self.registers, register))
    }

    /// The registers of a class.
    pub fn members(&self, class: Rec<'a>) -> u128 {
        self.register_set(&class.list("Regs"))
    }
}

/// The number of a record in the table for its class.
pub fn number<'a>(table: &Table<'a>, record: Rec<'a>) -> usize {
    table.get_index_of(&record).expect("a table has every record of its class")
}
