//! How a target provides each operation at each type, and which of the required ones it lacks.

use super::{Match, Model, Pattern, Rec, Sort, TypeSet};
use crate::source::Mistake;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Means<'a> {
    /// A pattern, which needs these features.
    Legal(u64),
    Expanded,
    LibraryCall(&'a str),
}

/// One way in which an operation is provided.
pub struct Provision<'a> {
    pub operation: Rec<'a>,
    /// Those of its result, or of its operand if it gives no value.
    pub types: TypeSet,
    /// For a conversion, the types of its operand.
    pub from: Option<TypeSet>,
    pub means: Means<'a>,
}

/// The steps of the first tree, and those after it.
fn split_tree<'s, 'a>(steps: &'s [Match<'a>]) -> (&'s [Match<'a>], &'s [Match<'a>]) {
    let (mut open, mut length) = (1, 0);
    while open > 0 {
        open += if let Match::Node(operation, _) = steps[length] { operation.operand_count() } else { 0 };
        (open, length) = (open - 1, length + 1);
    }
    steps.split_at(length)
}

impl<'a> Model<'a> {
    /// What the tree that `steps` starts with provides, if it matches whatever its operands are.
    fn provision(&self, steps: &[Match<'a>], means: Means<'a>) -> Option<Provision<'a>> {
        let [Match::Node(operation, types), ref rest @ ..] = *steps else { return None };
        let (mut rest, mut other) = (rest, None);
        for sort in operation.list("Operands") {
            let operand;
            (operand, rest) = split_tree(rest);
            match (sort.name(), operand[0]) {
                ("other_type", Match::Value(_, types)) => other = Some(types),
                (_, Match::Value(..)) | ("flags" | "a_number", _) => {}
                (_, Match::Kind(_, kind)) if kind.sort() != Some(Sort::Immediate) => {}
                _ => return None,
            }
        }
        let (types, from) =
            if types & self.value_types() == 0 { (other.unwrap_or(types), None) } else { (types, other) };
        Some(Provision { operation, types, from, means })
    }

    pub fn provisions(&self) -> Vec<Provision<'a>> {
        // A target without flags matches a comparison only together with its user.
        let legal = |pattern: &Pattern<'a>| {
            let is_comparison =
                |step: Match| matches!(step, Match::Node(_, types) if types == self.type_named("flags"));
            let starts = (0..pattern.from.len()).filter(|&start| start == 0 || is_comparison(pattern.from[start]));
            Vec::from_iter(
                starts.filter_map(|start| self.provision(&pattern.from[start..], Means::Legal(pattern.needs))),
            )
        };
        let expanded = self.expansions.iter().filter_map(|pattern| self.provision(&pattern.from, Means::Expanded));
        let calls = self.records.deriving(&["LibCall"]).filter_map(|call| {
            let [types, from] = ["Result", "Operand"].map(|field| self.type_set(call.get(field).as_slice()));
            let means = Means::LibraryCall(call.text("Name"));
            Some(Provision { operation: call.get("Operation")?, types, from: (from != types).then_some(from), means })
        });
        self.selection.iter().flat_map(legal).chain(expanded).chain(calls).collect()
    }

    /// The types that have a `Storage`.
    pub fn stored_types(&self) -> TypeSet {
        self.storages.iter().fold(0, |set, storage| set | self.type_set(&storage.list("Types")))
    }

    /// A warning that lists the required operations which are missing with the default features.
    pub fn missing_operations(&self) -> Option<Mistake> {
        let features = self.feature_set(&self.target?.list("DefaultFeatures"));
        let mut provisions = self.provisions();
        provisions.retain(|provision| !matches!(provision.means, Means::Legal(needs) if needs & !features != 0));
        let mut missing = Vec::new();
        for required in self.records.deriving(&["Required"]) {
            for operation in required.list("Ops") {
                let provided = provisions.iter().filter(|p| p.operation == operation).fold(0, |set, p| set | p.types);
                match self.type_set(&required.list("Types")) {
                    0 if provided == 0 => missing.push(format!("`{operation}`")),
                    types => missing.extend(
                        self.types_in(types & self.stored_types() & !provided)
                            .map(|ty| format!("`{operation}` of {ty}")),
                    ),
                }
            }
        }
        let lines: Vec<_> = missing.chunks(5).map(|line| line.join(", ")).collect();
        let warning = Mistake::general("some operations that every target needs have no pattern").warning();
        (!missing.is_empty()).then(|| warning.help(format!("missing: {}", lines.join(",\n"))))
    }
}
