//! Spells rules out into the patterns that the selector tries, puts the best first, and finds those that tie or can
//! never match.

use std::cmp::Reverse;

use super::{Build, Model, Rec, Rule, Sort, Tree, TypeSet, number};
use crate::source::Mistake;

/// As `Match` in the compiler. A `usize` is a binding.
#[derive(Clone, Copy, PartialEq)]
pub enum Match<'a> {
    Node(Rec<'a>, TypeSet),
    Value(usize, TypeSet),
    /// An immediate, a symbol or an address.
    Kind(usize, Rec<'a>),
    Constant(i64),
    Same(usize),
}

pub struct Pattern<'a> {
    pub source: Rec<'a>,
    /// The number of its root operation.
    pub root: usize,
    pub needs: u64,
    pub from: Vec<Match<'a>>,
    pub to: Vec<Build<'a>>,
}

/// Every choice of one element from each list.
fn product<T: Clone>(lists: impl Iterator<Item = Vec<T>>) -> Vec<Vec<T>> {
    lists.fold(vec![Vec::new()], |so_far, choices| {
        so_far
            .iter()
            .flat_map(|start| choices.iter().map(|choice| [start, std::slice::from_ref(choice)].concat()))
            .collect()
    })
}

impl<'a> Rule<'a> {
    fn is_constant(&self, tree: &Tree<'a>) -> bool {
        match tree {
            Tree::Constant(..) => true,
            Tree::Leaf(binding, _) => self.bindings[*binding].kind.and_then(Rec::sort) == Some(Sort::Immediate),
            Tree::Node { .. } => tree.operands_of("constant").is_some(),
        }
    }

    /// `tree` with its commutative operands in every order. With `split`, each operation of an `AnyOf` comes alone.
    pub(super) fn forms(&self, tree: &Tree<'a>, split: bool) -> Vec<Tree<'a>> {
        let Tree::Node { operations, types, operands, span } = tree else { return vec![tree.clone()] };
        let mut forms = Vec::new();
        for operations in operations.chunks(if split { 1 } else { operations.len() }) {
            let commutes = operations.iter().all(|operation| operation.bit("Commutes"));
            for mut operands in product(operands.iter().map(|operand| self.forms(operand, split))) {
                for _ in 0..=usize::from(commutes) {
                    // A constant is always the second operand.
                    if !(commutes && self.is_constant(&operands[0]) && !self.is_constant(&operands[1])) {
                        forms.push(Tree::Node {
                            operations: operations.to_vec(),
                            types: *types,
                            operands: operands.clone(),
                            span: *span,
                        });
                    }
                    if commutes {
                        operands.swap(0, 1);
                    }
                }
            }
        }
        forms
    }

    fn flatten(&self, tree: &Tree<'a>, into: &mut Vec<Match<'a>>) {
        match *tree {
            Tree::Node { ref operations, types, ref operands, .. } => {
                into.push(Match::Node(operations[0], types));
                operands.iter().for_each(|operand| self.flatten(operand, into));
            }
            Tree::Constant(value, _) => into.push(Match::Constant(value)),
            Tree::Leaf(index, _) if first_binding(into, index).is_some() => into.push(Match::Same(index)),
            Tree::Leaf(index, _) => into.push(match (&self.bindings[index], self.bindings[index].kind) {
                (binding, Some(kind)) if !binding.is_value() => Match::Kind(index, kind),
                (binding, _) => Match::Value(index, binding.types),
            }),
        }
    }
}

fn first_binding(matches: &[Match], binding: usize) -> Option<usize> {
    matches.iter().position(|step| matches!(*step, Match::Value(own, _) | Match::Kind(own, _) if own == binding))
}

/// Whether two left sides have one shape, whatever their names, with sets of types and kinds related as given.
fn alike<'a>(
    a: &[Match<'a>],
    b: &[Match<'a>],
    types: fn(TypeSet, TypeSet) -> bool,
    kinds: fn(Rec<'a>, Rec<'a>) -> bool,
) -> bool {
    a.len() == b.len()
        && a.iter().zip(b).all(|pair| match (*pair.0, *pair.1) {
            (Match::Node(x, these), Match::Node(y, those)) => x == y && types(these, those),
            (Match::Value(_, these), Match::Value(_, those)) => types(these, those),
            (Match::Kind(_, x), Match::Kind(_, y)) => kinds(x, y),
            (Match::Same(x), Match::Same(y)) => first_binding(a, x) == first_binding(b, y),
            (x, y) => x == y,
        })
}

impl Pattern<'_> {
    /// Lower is better.
    fn rank(&self) -> impl Ord + use<> {
        let count = |test: fn(&Match) -> bool| self.from.iter().filter(|step| test(step)).count();
        (
            Reverse(count(|step| matches!(step, Match::Node(operation, _) if operation.name() != "constant"))),
            count(|step| matches!(step, Match::Value(..))),
            Reverse(self.needs.count_ones()),
            self.source.int("Cost"),
            Reverse(count(|step| matches!(step, Match::Constant(_)))),
        )
    }

    fn ties_with(&self, other: &Self) -> bool {
        alike(&self.from, &other.from, |a, b| a & b != 0, |a, b| a == b)
            && self.needs == other.needs
            && self.rank() == other.rank()
    }

    /// Whether it matches all that `later` does.
    fn hides(&self, later: &Self) -> bool {
        let includes = |a: Rec, b: Rec| {
            a.name() == b.name() || (a.is_a("Imm") && a.text("Fits").trim() == "true" && b.sort() == a.sort())
        };
        self.needs & !later.needs == 0 && alike(&self.from, &later.from, |a, b| b & !a == 0, includes)
    }
}

impl<'a> Model<'a> {
    /// The patterns of `rules` by root operation, and then best first if `by_rank`.
    pub(super) fn spell_out(&self, rules: &[Rule<'a>], by_rank: bool) -> Vec<Pattern<'a>> {
        let mut patterns: Vec<Pattern> = Vec::new();
        for rule in rules {
            let used =
                rule.to.iter().filter_map(|build| if let Build::Inst(used, _) = build { Some(*used) } else { None });
            let needs = used.chain([rule.source]).fold(0, |set, record| set | self.feature_set(&record.list("Needs")));
            let start = patterns.len();
            for form in rule.forms(&rule.from, true) {
                let mut from = Vec::new();
                rule.flatten(&form, &mut from);
                if let Match::Node(root, _) = from[0]
                    && !patterns[start..].iter().any(|other| alike(&other.from, &from, |a, b| a == b, |a, b| a == b))
                {
                    let root = number(&self.operations, root);
                    patterns.push(Pattern { source: rule.source, root, needs, from, to: rule.to.clone() });
                }
            }
        }
        patterns.sort_by_cached_key(|pattern| (pattern.root, by_rank.then(|| pattern.rank())));
        patterns
    }

    pub(super) fn check_overlaps(&mut self) {
        // For each source, what hides it, for as long as every one of its patterns is hidden.
        let mut hidden = crate::language::Map::<Rec, Option<Rec>>::default();
        let mut tied = super::Table::default();
        let place = |source: Rec| source.span_of(if source.is_a("Pat") { "From" } else { "Pattern" });
        for group in self.selection.chunk_by(|a, b| a.root == b.root) {
            for (index, pattern) in group.iter().enumerate() {
                let mut earlier = group[..index].iter().filter(|earlier| earlier.source != pattern.source);
                if let Some(rival) = earlier.clone().find(|earlier| earlier.ties_with(pattern))
                    && tied.insert(pattern.source)
                {
                    let mistake = Mistake::at(
                        place(pattern.source),
                        format!("this pattern ties with that of `{}`", rival.source),
                    )
                    .note(rival.source.span(), "the other one")
                    .help("give one of them a type, another `Cost`, or no pattern");
                    self.mistakes.push(pattern.source.blame(mistake));
                }
                let hider = earlier.find(|earlier| earlier.hides(pattern)).map(|earlier| earlier.source);
                hidden.entry(pattern.source).and_modify(|so_far| *so_far = so_far.and(hider)).or_insert(hider);
            }
        }
        for (source, hider) in hidden {
            // An instruction's pattern also says what it folds with, and how it commutes.
            if let Some(hider) = hider.filter(|_| !tied.contains(&source) && source.is_a("Pat")) {
                let mistake = Mistake::at(place(source), "this pattern can never match");
                self.mistakes.push(
                    source.blame(mistake.note(hider.span(), format!("`{hider}` always matches first"))).warning(),
                );
            }
        }
    }
}
