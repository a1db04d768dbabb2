//! Switches: cases are gathered into ranges, jump tables and bit tests, which a search balanced by probability finds.

use std::ops::{Range, RangeInclusive};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Legaliser;
use super::blocks::Destination;
use crate::ir::{Edge, IntPredicate, Opcode, Value};
use crate::select::graph::{Id, SymbolRef};
use crate::target::{Condition, Op, Symbol, SymbolKind, Ty};

const MIN_TABLE_CASES: usize = 4;
/// A table has at most this many entries for each of its ranges.
const MAX_SPARSENESS: i128 = 10;
const MAX_BIT_TEST_TARGETS: usize = 3;
/// This few clusters are tested one after another.
const MAX_CHAIN: usize = 3;

/// Neighbouring values that lead to one target.
#[derive(Clone, Copy)]
struct Case {
    low: i64,
    high: i64,
    target: usize,
    weight: f32,
}

#[derive(Clone, Copy, PartialEq)]
enum Method {
    Compare,
    Table,
    Bits,
}

struct Cluster {
    method: Method,
    cases: Range<usize>,
    values: RangeInclusive<i64>,
    weight: f32,
}

struct Switch {
    selector: Id,
    cases: Vec<Case>,
    /// None takes arguments.
    targets: Vec<Destination>,
    /// Absent if it is unreachable.
    default: Option<usize>,
}

fn span(cases: &[Case]) -> i128 {
    i128::from(cases[cases.len() - 1].high) - i128::from(cases[0].low) + 1
}

fn weight_of(cases: &[Case]) -> f32 {
    cases.iter().map(|case| case.weight).sum()
}

fn share(part: f32, whole: f32) -> f32 {
    if whole > 0.0 { (part / whole).clamp(0.0001, 0.9999) } else { 0.5 }
}

/// How many of the first cases one word of bits can test.
fn bit_test_length(cases: &[Case]) -> usize {
    let mut targets = SmallVec::<usize, { MAX_BIT_TEST_TARGETS + 1 }>::new();
    let (mut length, mut compares, mut best) = (0, 0, 0);
    while length < cases.len() && span(&cases[..=length]) <= 64 {
        let case = cases[length];
        targets.extend((!targets.contains(&case.target)).then_some(case.target));
        if targets.len() > MAX_BIT_TEST_TARGETS {
            break;
        }
        length += 1;
        compares += if case.low == case.high { 1 } else { 2 };
        if length > 1 && compares >= [3, 5, 6][targets.len() - 1] {
            best = length;
        }
    }
    best
}

fn clusters(cases: &[Case], allows_tables: bool) -> Vec<Cluster> {
    let is_dense = |cases: &[Case]| allows_tables && span(cases) <= cases.len() as i128 * MAX_SPARSENESS;
    let mut clusters = Vec::new();
    let mut start = 0;
    while start < cases.len() {
        let rest = &cases[start..];
        let dense =
            if is_dense(rest) { rest.len() } else { (1..rest.len()).take_while(|&end| is_dense(&rest[..end])).count() };
        let bits = bit_test_length(rest);
        let (method, length) = match () {
            _ if bits > 0 && bits >= dense => (Method::Bits, bits),
            _ if dense >= MIN_TABLE_CASES => (Method::Table, dense),
            _ => (Method::Compare, 1),
        };
        let values = rest[0].low..=rest[length - 1].high;
        clusters.push(Cluster { method, cases: start..start + length, values, weight: weight_of(&rest[..length]) });
        start += length;
    }
    clusters
}

impl Legaliser<'_> {
    pub(super) fn lower_switch(&mut self, inst: Value) {
        let func = self.func;
        let (selector, edges) = (func.operand(inst), func.edges(self.source));
        let bits = func.ty(selector).bits();
        if bits > 64 {
            return self.lower_wide_switch(inst);
        }
        let value = self.one(selector);
        let selector = self.zero_extend(value, bits);
        let mut switch =
            Switch { selector, cases: Vec::with_capacity(edges.len()), targets: Vec::new(), default: None };
        // A target with parameters is reached through a block that passes the arguments, once for all of its cases.
        let (mut known, mut forwarded) = (FxHashMap::default(), Vec::<(Destination, Edge)>::new());
        let mut target_of = |this: &mut Self, switch: &mut Switch, edge: Edge| {
            *known.entry(edge.target).or_insert_with(|| {
                let is_direct = func.params(edge.target).is_empty();
                let target = if is_direct { this.destination(edge) } else { this.extra_block() };
                forwarded.extend((!is_direct).then(|| (target.clone(), edge)));
                switch.targets.push(target);
                switch.targets.len() - 1
            })
        };
        let probabilities = self.flow.graph.probabilities(self.source.as_u32());
        for ((&constant, &edge), &weight) in func.switch_cases(inst).iter().zip(&edges[1..]).zip(&probabilities[1..]) {
            if edge.target != edges[0].target {
                let value =
                    if bits == 32 { func.as_int(constant) } else { func.as_uint(constant).map(|value| value as i64) };
                let (value, target) = (value.unwrap_or(0), target_of(self, &mut switch, edge));
                switch.cases.push(Case { low: value, high: value, target, weight });
            }
        }
        let is_unreachable =
            func.first_inst(edges[0].target).is_some_and(|first| func.opcode(first) == Opcode::Unreachable);
        if !is_unreachable || switch.cases.is_empty() {
            switch.default = Some(target_of(self, &mut switch, edges[0]));
        }
        switch.cases.sort_unstable_by_key(|case| case.low);
        switch.cases.dedup_by(|next, case| {
            let joins = next.target == case.target && case.high.checked_add(1) == Some(next.low);
            if joins {
                (case.high, case.weight) = (next.high, case.weight + next.weight);
            }
            joins
        });
        self.search(&switch);
        for (block, edge) in forwarded {
            self.start_block(block.block);
            let to = self.destination(edge);
            self.jump(&to);
        }
    }

    fn lower_wide_switch(&mut self, inst: Value) {
        let func = self.func;
        let (selector, edges) = (func.operand(inst), func.edges(self.source));
        let value = self.parts(selector);
        for (index, (&case, &edge)) in func.switch_cases(inst).iter().zip(&edges[1..]).enumerate() {
            let case = self.parts(case);
            let is_equal = self.compare_integers(IntPredicate::Eq, func.ty(selector), &value, &case);
            let (test, to) = (self.test(is_equal), self.destination(edge));
            self.branch_away(test, &to, 1.0 / (edges.len() - index) as f32);
        }
        let default = self.destination(edges[0]);
        self.jump(&default);
    }

    fn search(&mut self, switch: &Switch) {
        let no_tables = self.module.function_attrs(self.func.id).string("no-jump-tables") == Some("true");
        let clusters = clusters(&switch.cases, !no_tables);
        let missing = if switch.default.is_some() { (1.0 - weight_of(&switch.cases)).max(0.0) } else { 0.0 };
        let mut pending = vec![(None, &clusters[..], missing)];
        while let Some((block, clusters, missing)) = pending.pop() {
            block.into_iter().for_each(|block| self.start_block(block));
            if clusters.len() <= MAX_CHAIN {
                self.test_in_turn(switch, clusters, missing);
                continue;
            }
            let total: f32 = clusters.iter().map(|cluster| cluster.weight).sum();
            let mut sum = 0.0;
            let lighter = clusters.iter().take_while(|cluster| {
                sum += cluster.weight;
                sum - cluster.weight / 2.0 < total / 2.0
            });
            // Keeping an eighth on each side bounds the depth, whatever the weights.
            let least = clusters.len().div_ceil(8);
            let (below, above) = clusters.split_at(lighter.count().clamp(least, clusters.len() - least));
            let (low_block, high_block) = (self.extra_block(), self.extra_block());
            let test = self.compare_imm(Condition::Slt, switch.selector, *above[0].values.start());
            let weight: f32 = below.iter().map(|cluster| cluster.weight).sum();
            self.branch(test, &low_block, &high_block, share(weight + missing / 2.0, total + missing));
            pending.extend([
                (Some(high_block.block), above, missing / 2.0),
                (Some(low_block.block), below, missing / 2.0),
            ]);
        }
    }

    fn test_in_turn(&mut self, switch: &Switch, clusters: &[Cluster], missing: f32) {
        let mut order: SmallVec<&Cluster, MAX_CHAIN> = clusters.iter().collect();
        order.sort_by(|one, other| other.weight.total_cmp(&one.weight));
        let mut remaining = missing + clusters.iter().map(|cluster| cluster.weight).sum::<f32>();
        let default = switch.default.map(|default| switch.targets[default].clone());
        if let (Some(default), []) = (&default, clusters) {
            return self.jump(default);
        }
        for (position, cluster) in order.iter().enumerate() {
            let is_last = position + 1 == order.len();
            let otherwise = if is_last { default.clone() } else { Some(self.extra_block()) };
            self.test_cluster(switch, cluster, otherwise.as_ref(), share(cluster.weight, remaining));
            remaining -= cluster.weight;
            otherwise.filter(|_| !is_last).into_iter().for_each(|next| self.start_block(next.block));
        }
    }

    /// Without `otherwise`, the selector is known to lie in the cluster.
    fn test_cluster(&mut self, switch: &Switch, cluster: &Cluster, otherwise: Option<&Destination>, probability: f32) {
        let cases = &switch.cases[cluster.cases.clone()];
        let (mut low, high) = (*cluster.values.start(), *cluster.values.end());
        // Starting from zero saves a subtraction.
        let starts_near_zero = if cluster.method == Method::Bits { high < 64 } else { low < 3 };
        if cluster.method != Method::Compare && low > 0 && starts_near_zero && cluster.cases.len() == switch.cases.len()
        {
            low = 0;
        }
        let index = self.binary_imm(Op::Sub, switch.selector, low);
        let last = high.wrapping_sub(low);
        let target = &switch.targets[cases[0].target];
        match otherwise {
            None if cluster.method == Method::Compare => return self.jump(target),
            Some(otherwise) if cluster.method == Method::Compare => {
                let test = if last == 0 {
                    self.compare_imm(Condition::Eq, switch.selector, low)
                } else {
                    self.compare_imm(Condition::Ule, index, last)
                };
                return self.branch(test, target, otherwise, probability);
            }
            Some(otherwise) => {
                let outside = self.compare_imm(Condition::Ugt, index, last);
                self.branch_away(outside, otherwise, (1.0 - probability) / 2.0);
            }
            None => {}
        }
        let index = self.resize(index, Ty::I64, false);
        let probability = 2.0 * probability / (1.0 + probability);
        if cluster.method == Method::Table {
            self.jump_through_table(switch, cases, index, low, probability);
        } else {
            self.test_bits(switch, cases, index, low, probability);
        }
    }

    fn jump_through_table(&mut self, switch: &Switch, cases: &[Case], index: Id, low: i64, probability: f32) {
        let gap = switch.default.unwrap_or(cases[0].target);
        let (mut entries, mut weights) =
            (Vec::new(), indexmap::IndexMap::<usize, f32, rustc_hash::FxBuildHasher>::default());
        let total = weight_of(cases);
        for case in cases {
            let start = case.low.wrapping_sub(low) as usize;
            if start > entries.len() {
                weights.entry(gap).or_insert(1.0 - probability);
            }
            entries.resize(start, switch.targets[gap].block);
            entries.resize(case.high.wrapping_sub(low) as usize + 1, switch.targets[case.target].block);
            *weights.entry(case.target).or_default() += share(case.weight, total) * probability;
        }
        let symbol = Symbol { kind: SymbolKind::JumpTable, index: self.mir.jump_tables.len() as u32 };
        self.mir.jump_tables.push(entries);
        self.builder.mir.blocks[self.builder.block].jump_table = Some(symbol.index);
        let table = self.graph.add_symbol(SymbolRef::new(symbol, 4));
        self.required(Op::BrTable, Ty::Void, &[index, table]);
        let sum: f32 = weights.values().sum();
        weights.iter().for_each(|(&target, &weight)| self.add_edge(&switch.targets[target], weight / sum));
        self.end_block();
    }

    fn test_bits(&mut self, switch: &Switch, cases: &[Case], index: Id, low: i64, probability: f32) {
        let mut masks = SmallVec::<(usize, u64, f32), MAX_BIT_TEST_TARGETS>::new();
        for case in cases {
            let bits = (case.low..=case.high).fold(0, |bits, value| bits | 1 << value.wrapping_sub(low));
            match masks.iter_mut().find(|mask| mask.0 == case.target) {
                Some(mask) => (mask.1, mask.2) = (mask.1 | bits, mask.2 + case.weight),
                None => masks.push((case.target, bits, case.weight)),
            }
        }
        masks.sort_by(|one, other| other.2.total_cmp(&one.2));
        let last = switch.default.or_else(|| masks.pop().map(|mask| mask.0)).expect("a cluster has a case");
        let mut remaining = weight_of(cases) / probability;
        for (target, mask, weight) in masks {
            let test = if mask.is_power_of_two() {
                self.compare_imm(Condition::Eq, index, mask.trailing_zeros().into())
            } else {
                let mask = self.int(Ty::I64, mask as i64);
                let shifted = self.binary(Op::Lshr, mask, index);
                let bit = self.binary_imm(Op::And, shifted, 1);
                self.test(bit)
            };
            self.branch_away(test, &switch.targets[target], share(weight, remaining));
            remaining -= weight;
        }
        self.jump(&switch.targets[last]);
    }
}
