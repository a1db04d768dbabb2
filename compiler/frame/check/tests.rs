//! The checker accepts what the allocator makes, and rejects it once it is damaged.

use super::check_allocation;
use crate::analysis::ControlFlow;
use crate::mir::{Function, SlotInfo};
use crate::regalloc::{self, Allocator};
use crate::select::{self, Selector};
use crate::target::{Operand, Target};
use crate::transform::Transformer;
use crate::{ir, llvm};

const SOURCE: &str = r#"
declare void @collect()
define i64 @keep(ptr addrspace(1) %first, ptr addrspace(1) %second, i64 %number) gc "statepoint-example" {
  call void @collect()
  %a = load i64, ptr addrspace(1) %first
  %b = load i64, ptr addrspace(1) %second
  %difference = sub i64 %a, %b
  %result = xor i64 %difference, %number
  ret i64 %result
}
"#;

struct Allocated {
    before: Function,
    after: Function,
    sources: Vec<Option<u32>>,
}

impl Allocated {
    fn new(target: &'static Target, roots_in_registers: bool) -> Allocated {
        let module = llvm::read_module(SOURCE).unwrap();
        let (mut body, mut before) = (ir::Function::default(), Function::new(target));
        module.read_body(module.find_global("keep").unwrap(), &mut body).unwrap();
        Transformer::default().run(&module, &mut body, true).unwrap();
        let options = select::Options { optimise: true, position_independent: true, ..Default::default() };
        Selector::default().select(&module, &body, &options, &mut before).unwrap();
        let (mut allocator, mut after) = (Allocator::default(), before.clone());
        let mut flow = ControlFlow::default();
        after.find_loops(&mut flow);
        allocator.allocate(&mut after, &mut flow, regalloc::Options { optimise: true, roots_in_registers }).unwrap();
        Allocated { before, after, sources: allocator.sources().to_vec() }
    }

    fn check(&self) -> crate::Result<()> {
        check_allocation(&self.before, &self.after, &self.sources)
    }
}

fn assert_caught(damage: impl Fn(&mut Allocated), expected: &str) {
    for (&target, roots_in_registers) in crate::targets().iter().flat_map(|target| [(target, false), (target, true)]) {
        let mut allocated = Allocated::new(target, roots_in_registers);
        assert_eq!((allocated.check(), allocated.after.roots.len()), (Ok(()), 2));
        damage(&mut allocated);
        let error = allocated.check().expect_err(target.facts.triple);
        assert!(error.message().contains(expected), "{}: {}", target.facts.triple, error.message());
    }
}

#[test]
fn catches_a_stale_copy_of_a_reference() {
    assert_caught(|allocated| _ = allocated.after.roots.pop(), "doesn't hold");
}

#[test]
fn catches_a_wrong_location_in_a_map() {
    let damage = |allocated: &mut Allocated| {
        let other = allocated.after.slots.push(SlotInfo { size: 8, align: 8, place: crate::mir::SlotPlace::Spill });
        allocated.after.roots[0].location = Operand::InSlot(other, 0);
    };
    assert_caught(damage, "which holds no reference");
}

#[test]
fn catches_a_root_that_is_named_twice() {
    assert_caught(|allocated| allocated.after.roots.push(allocated.after.roots[0].clone()), "twice");
}

#[test]
fn catches_a_value_in_a_clobbered_register() {
    let damage = |allocated: &mut Allocated| {
        allocated.after.sites.values_mut().for_each(|site| site.clobbers.0 = u128::MAX);
        allocated.after.roots.retain(|root| matches!(root.location, Operand::InSlot(..)));
    };
    assert_caught(damage, "doesn't hold");
}

#[test]
fn catches_a_missing_instruction() {
    let damage = |allocated: &mut Allocated| {
        let block = allocated.after.order[0];
        allocated.after.blocks[block].insts.end -= 1;
    };
    assert_caught(damage, "is missing");
}
