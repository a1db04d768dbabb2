//! The IR verifier. What it accepts, the rest of the compiler may rely on without checking.
//!
//! It runs on every function of every input, so it is one walk over the instructions and one dominator tree. The
//! readers have applied the typing rules already as they worked out result types, and skip that part.

use cranelift_entity::EntityRef;

use super::{ControlFlow, refill};
use crate::error::{Error, Result};
use crate::ir::{Alloca, Block, Function, Module, Opcode, Value, verify_call};

/// Checks a function's body.
pub fn verify(module: &Module, func: &Function) -> Result<()> {
    let checked = verify_types(module, func).and_then(|()| Verifier::default().verify_structure(module, func));
    checked.map_err(|error| error.in_function(&module.global(func.id).name))
}

fn verify_types(module: &Module, func: &Function) -> Result<()> {
    let types = &module.types;
    for inst in func.blocks().flat_map(|block| func.insts(block)) {
        let ty = func.operation(inst).result_type(types, func).map_err(|error| error.or_at(func.span(inst)))?;
        if ty != func.ty(inst) {
            let (opcode, stated, ty) = (func.opcode(inst), types.display(func.ty(inst)), types.display(ty));
            return Err(Error::at(func.span(inst), format!("`{opcode}` gives the type {ty}, not {stated}")));
        }
    }
    Ok(())
}

/// The verifier's buffers.
#[derive(Default)]
pub struct Verifier {
    /// The graph of the function that was last verified, and its dominators if it has several blocks.
    pub flow: ControlFlow,
    /// The values that the walk has passed.
    defined: Vec<bool>,
    /// For each block, how many edges enter it from blocks that it doesn't dominate. Filled if there is an invoke.
    entries: Vec<u32>,
    cases: Vec<Value>,
}

fn require(holds: bool, cause: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::new(cause)) }
}

impl Verifier {
    /// Checks all but the typing rules of single operations.
    pub fn verify_structure(&mut self, module: &Module, func: &Function) -> Result<()> {
        self.build_graph(func)?;
        refill(&mut self.defined, func.value_count(), false);
        for block in func.blocks() {
            for &param in func.params(block) {
                let fits = func.block_of(param) == Some(block) && module.types.is_sized(func.ty(param));
                require(fits, "invalid type for a phi").map_err(|error| error.or_at(func.span(param)))?;
                self.defined[param.index()] = true;
            }
            for inst in func.insts(block) {
                self.check_inst(module, func, block, inst).map_err(|error| error.or_at(func.span(inst)))?;
            }
        }
        Ok(())
    }

    fn build_graph(&mut self, func: &Function) -> Result<()> {
        require(func.block_count() > 0, "a function's body needs at least one block")?;
        let mut has_invoke = false;
        self.flow.graph.clear();
        for block in func.blocks() {
            let last = func.last_inst(block).filter(|&last| func.opcode(last).is_terminator());
            let last = last.ok_or_else(|| Error::new(format!("block {block} has no terminator")))?;
            has_invoke |= func.opcode(last) == Opcode::Invoke;
            for target in func.successors(block) {
                if target == Block::ENTRY || target.index() >= func.block_count() {
                    return Err(Error::at(func.span(last), "a branch can't go to the entry block, or to no block"));
                }
                self.flow.graph.add_edge(target.as_u32(), 1.0);
            }
            self.flow.graph.end_node();
        }
        require(func.params(Block::ENTRY).is_empty(), "the entry block can't have a phi")?;
        require(func.labels.iter().all(|label| label.1 != Block::ENTRY), "the entry block has no address to take")?;
        self.flow.graph.finish(Block::ENTRY.as_u32());
        if func.block_count() > 1 {
            self.flow.dominators.compute(&self.flow.graph);
        }
        if has_invoke {
            let (graph, dominators) = (&self.flow.graph, &self.flow.dominators);
            let enters = |from: u32, to| graph.is_reachable(from) && !dominators.dominates(to, from);
            let count = |to| graph.predecessors(to).iter().filter(|&&from| enters(from, to)).count() as u32;
            self.entries.clear();
            self.entries.extend((0..func.block_count() as u32).map(count));
        }
        Ok(())
    }

    #[inline]
    fn check_inst(&mut self, module: &Module, func: &Function, block: Block, inst: Value) -> Result<()> {
        let opcode = func.opcode(inst);
        let operands = func.operands(inst);
        let calls_asm = opcode.is_call() && func.opcode(operands[0]) == Opcode::InlineAsm;
        for &operand in &operands[usize::from(calls_asm)..] {
            self.check_use(func, operand, block)?;
        }
        self.defined[inst.index()] = true;
        if opcode.is_call() {
            verify_call(module, func, inst, |block| match self.flow.graph.predecessors(block.as_u32()) {
                &[sole] => Some(Block::from_u32(sole)),
                _ => None,
            })?;
        }
        match opcode {
            Opcode::Alloca => {
                let size = func.alloca_size(&module.types, inst).unwrap_or(0);
                require(size < Alloca::MAX_SIZE, "the stack object is too large")
            }
            Opcode::LandingPad => {
                require(func.first_inst(block) == Some(inst), "a landing pad must be first in its block")?;
                require(block != Block::ENTRY, "the entry block can't be a landing pad")?;
                require(
                    module.global(func.id).personality.is_some()
                        || module.personality(module.global(func.id)).is_some(),
                    "a landing pad needs a function with a personality",
                )
            }
            _ if opcode.is_terminator() => {
                self.check_terminator(module, func, block, inst)?;
                self.check_edges(func, block, inst)
            }
            _ => Ok(()),
        }
    }

    fn check_terminator(&mut self, module: &Module, func: &Function, block: Block, inst: Value) -> Result<()> {
        require(func.last_inst(block) == Some(inst), "a terminator must be last in its block")?;
        let count = func.edges(block).len();
        let edges_fit = match func.opcode(inst) {
            Opcode::Jump => count == 1,
            Opcode::Branch | Opcode::Invoke => count == 2,
            Opcode::CallBr => count >= 1,
            Opcode::IndirectBr => true,
            Opcode::Switch => {
                self.cases.clear();
                self.cases.extend(func.switch_cases(inst));
                self.cases.sort_unstable();
                require(self.cases.is_sorted_by(|a, b| a < b), "the switch has two cases with the same value")?;
                count == 1 + self.cases.len()
            }
            Opcode::Ret => {
                let expected = module.types.signature(module.global(func.id).ty).result;
                if !func.operands(inst).first().map_or(expected.is_void(), |&value| func.ty(value) == expected) {
                    let expected = module.types.display(expected);
                    return Err(Error::new(format!("`ret` doesn't match the function's result type, {expected}")));
                }
                count == 0
            }
            _ => count == 0,
        };
        require(edges_fit, "the terminator has the wrong number of targets")
    }

    fn check_edges(&self, func: &Function, block: Block, terminator: Value) -> Result<()> {
        for (index, &edge) in func.edges(block).iter().enumerate() {
            let unwinds = index == 1 && func.opcode(terminator) == Opcode::Invoke;
            let is_pad = func.first_inst(edge.target).is_some_and(|first| func.opcode(first) == Opcode::LandingPad);
            require(unwinds == is_pad, "an invoke must unwind to a landing pad, and no other edge may lead to one")?;
            let (args, params) = (func.edge_args(edge), func.params(edge.target));
            require(args.len() == params.len(), "an edge needs one argument for each parameter of its target")?;
            for (&arg, &param) in args.iter().zip(params) {
                require(func.ty(arg) == func.ty(param), "an edge's argument and its parameter differ in type")?;
                if arg != terminator || unwinds {
                    self.check_use(func, arg, block).map_err(|error| error.or_at(func.span(param)))?;
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn check_use(&self, func: &Function, value: Value, user: Block) -> Result<()> {
        let opcode = func.opcode(value);
        let is_plainly_fine = match func.block_of(value) {
            None => opcode < Opcode::Aggregate && opcode != Opcode::Param,
            Some(_) if opcode == Opcode::Invoke => false,
            Some(home) if home == user => self.defined[value.index()],
            Some(home) => self.flow.dominators.dominates(home.as_u32(), user.as_u32()),
        };
        if is_plainly_fine { Ok(()) } else { self.check_rare_use(func, value, user) }
    }

    #[inline(never)]
    fn check_rare_use(&self, func: &Function, value: Value, user: Block) -> Result<()> {
        let Some(home) = func.block_of(value) else { return check_constant(func, value) };
        // The result of an invoke exists only along its normal edge.
        let normal = func.edges(home).first().filter(|_| func.opcode(value) == Opcode::Invoke);
        let dominates = normal
            .is_some_and(|edge| self.entries[edge.target.index()] == 1 && self.dominates(home, edge.target, user));
        let holds = dominates || !self.flow.graph.is_reachable(user.as_u32());
        require(holds, "the definition of an operand does not dominate this use")
    }

    /// Whether each of three blocks dominates the next, and the first two differ.
    fn dominates(&self, first: Block, second: Block, third: Block) -> bool {
        let [first, second, third] = [first, second, third].map(Block::as_u32);
        first != second
            && self.flow.dominators.dominates(first, second)
            && self.flow.dominators.dominates(second, third)
    }
}

/// An operand that is in no block must be a constant all the way down.
fn check_constant(func: &Function, value: Value) -> Result<()> {
    let opcode = func.opcode(value);
    let is_literal = Opcode::Int <= opcode && opcode <= Opcode::Aggregate || opcode == Opcode::Metadata;
    let is_expression = opcode.is_cast() || opcode.is_binary() || opcode == Opcode::GetElementPtr;
    if !(is_literal || is_expression) || !func.operands(value).iter().all(|&operand| func.is_constant(operand)) {
        return Err(Error::new(format!("the operand {value} (`{opcode}`) is neither in a block nor a constant")));
    }
    func.operands(value).iter().try_for_each(|&operand| check_constant(func, operand))
}
