//! The description language, a strict subset of TableGen: from files to records.
//!
//! Classes are kept as syntax and interpreted for each record. Fields and template arguments are evaluated on demand,
//! once the record's last `let` is known, which gives TableGen's late binding without any symbolic value.

mod expression;
mod instantiate;
mod json;
mod limits;
mod operators;
mod parse;
mod records;
mod scope;
mod statement;
mod syntax;

pub use json::to_json;
pub use records::{Dag, DagItem, Field, Record, RecordId, Records, Value};
pub use statement::evaluate;
pub use syntax::Type;

/// An identifier, or the contents of a string.
pub type Text = std::rc::Rc<str>;

/// A map that keeps its order, so that what is generated is the same on every run.
pub type Map<K, V> = indexmap::IndexMap<K, V, rustc_hash::FxBuildHasher>;
