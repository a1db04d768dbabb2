//! The function builder's state, and its blocks.

use std::cell::RefCell;
use std::fmt;

use smallvec::SmallVec;

use super::positions::Place;
use super::variables::Variables;
use super::{Function, Module, Owner, Signature, Symbol, Type};
use crate::analysis::Verifier;
use crate::error::{Error, Result, Span};
use crate::ir::{self, DebugLocation, Flags, GlobalId, Opcode, Operation};
use crate::transform;

/// How many times a likely branch is taken for each time that it isn't.
const LIKELY_ODDS: u32 = 1 << 20;
/// What a function with references asks for.
const GC_STRATEGY: &str = "statepoint-example";

thread_local! {
    /// Buffers that serve function after function.
    static BUFFERS: RefCell<(Verifier, Variables)> = RefCell::default();
}

/// The result of an instruction, a parameter or a constant. It can be used wherever its definition is sure to have run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Value(Option<ir::Value>, Owner);

/// A run of instructions that ends in a jump, a branch, a switch, a return, a tail call or a trap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Block(ir::Block, Owner);

pub(super) type Operands = SmallVec<ir::Value, 8>;

/// Builds the body of one function, starting in its entry block.
///
/// Its methods don't fail. After a mistake, such as operands of the wrong type, they do nothing, and
/// [`finish`](Self::finish) returns the first one.
///
/// ```
/// use cairn::{Binary, IntPredicate, Jit, Module, Signature, Type};
///
/// let mut module = Module::new();
/// let mut f = module.define("factorial", &Signature::new(&[Type::I64], Some(Type::I64)))?;
/// let (n, one) = (f.param(0), f.int(Type::I64, 1));
/// let (counter, product) = (f.variable(n), f.variable(one));
/// let (test, body, done) = (f.block(), f.block(), f.block());
/// f.jump(test);
///
/// f.switch_to(test);
/// let (i, so_far) = (f.get(counter), f.get(product));
/// let goes_on = f.compare(IntPredicate::Sgt, i, one);
/// f.branch(goes_on, body, done);
///
/// f.switch_to(body);
/// let (next, more) = (f.binary(Binary::Sub, i, one), f.binary(Binary::Mul, so_far, i));
/// f.set(counter, next);
/// f.set(product, more);
/// f.jump(test);
///
/// f.switch_to(done);
/// f.ret(Some(so_far));
/// f.finish()?;
///
/// let code = Jit::new()?.compile(module)?;
/// let factorial: extern "C" fn(i64) -> i64 = unsafe { code.function("factorial")? };
/// assert_eq!(factorial(10), 3_628_800);
/// # Ok::<(), cairn::Error>(())
/// ```
#[must_use = "the function is defined only by `finish`"]
pub struct FunctionBuilder<'m> {
    pub(super) module: &'m mut Module,
    pub(super) func: Box<ir::Function>,
    pub(super) owner: Owner,
    pub(super) block: ir::Block,
    pub(super) variables: Variables,
    pub(super) place: Option<Place>,
    has_references: bool,
    error: Option<Error>,
}

impl<'m> FunctionBuilder<'m> {
    pub(super) fn new(module: &'m mut Module, id: GlobalId) -> Self {
        let mut func = module.spare_body.take().unwrap_or_default();
        let params = &module.ir.types.signature(module.ir.global(id).ty).params;
        func.reset(id, params);
        let (block, has_references) = (func.add_block(), params.contains(&ir::Type::REFERENCE));
        let (mut variables, place, error) = (BUFFERS.with_borrow_mut(|spare| std::mem::take(&mut spare.1)), None, None);
        variables.clear();
        FunctionBuilder { module, func, owner: Owner::new(), block, variables, place, has_references, error }
    }

    /// Checks the function and adds it to its module, or returns the first mistake that was made in it.
    pub fn finish(mut self) -> Result<Function> {
        let (module, func) = (&mut self.module.ir, &mut self.func);
        let checked = BUFFERS.with_borrow_mut(|(verifier, spare)| {
            self.error.map_or(Ok(()), Err)?;
            verifier.verify_structure(module, func)?;
            transform::build_ssa(module, func, &mut verifier.flow, &self.variables.allocas);
            *spare = self.variables;
            Ok(())
        });
        let global = module.global_mut(func.id);
        checked.map_err(|error: Error| error.in_function(&global.name))?;
        (global.has_body, global.dso_local) = (true, true);
        global.gc = self.has_references.then(|| GC_STRATEGY.into());
        let id = func.id;
        global.built_body = self.func.into();
        Ok(Function(self.module.symbol(id)))
    }

    /// Runs a step unless there has been a mistake, and notes the step's own.
    #[inline]
    pub(super) fn attempt<T>(&mut self, step: impl FnOnce(&mut Self) -> Result<T>) -> Option<T> {
        if self.error.is_some() {
            return None;
        }
        step(self).map_err(|error| self.error = Some(error)).ok()
    }

    #[inline]
    pub(super) fn make(&mut self, step: impl FnOnce(&mut Self) -> Result<ir::Value>) -> Value {
        let value = self.attempt(step);
        self.has_references |= value.is_some_and(|value| self.func.ty(value) == ir::Type::REFERENCE);
        Value(value, self.owner)
    }

    #[inline]
    pub(super) fn operand(&self, value: Value) -> Result<ir::Value> {
        match value.0.filter(|_| value.1 == self.owner) {
            None => Err(Error::new("a value of another function is used")),
            Some(value) if self.func.ty(value).is_void() => {
                Err(Error::new("a call without a result is used as a value"))
            }
            Some(value) => Ok(value),
        }
    }

    pub(super) fn operands(&self, values: &[Value]) -> Result<Operands> {
        values.iter().map(|&value| self.operand(value)).collect()
    }

    #[inline]
    pub(super) fn operand_array<const N: usize>(&self, values: [Value; N]) -> Result<[ir::Value; N]> {
        let mut operands = [ir::Value::from_u32(0); N];
        for (operand, value) in operands.iter_mut().zip(values) {
            *operand = self.operand(value)?;
        }
        Ok(operands)
    }

    #[inline]
    pub(super) fn check_open(&self, opcode: Opcode) -> Result<()> {
        if self.is_block_ended() {
            let message = format!("`{opcode}` comes after the end of block {}", self.block);
            return Err(Error::new(message).help("go on in another block, with `switch_to`"));
        }
        Ok(())
    }

    /// Appends an instruction. `ty` matters only where the operands don't decide the result's type.
    #[inline]
    pub(super) fn append(
        &mut self,
        opcode: Opcode,
        ty: ir::Type,
        operands: &[ir::Value],
        bits: u64,
    ) -> Result<ir::Value> {
        self.check_open(opcode)?;
        let mut operation = Operation { opcode, ty, operands, immediate: bits };
        operation.ty = operation.result_type(&self.module.ir.types, &self.func)?;
        let inst = self.func.append_new(self.block, operation, Flags::NONE, Span::NONE);
        if let Some(place) = &self.place {
            self.func.set_debug_location(inst, DebugLocation::Fields(place.position));
        }
        Ok(inst)
    }

    #[inline]
    pub(super) fn apply<const N: usize>(
        &mut self,
        opcode: Opcode,
        ty: ir::Type,
        operands: [Value; N],
        bits: u64,
    ) -> Value {
        self.make(|f| f.append(opcode, ty, &f.operand_array(operands)?, bits))
    }

    /// Puts an instruction at the start of a block.
    pub(super) fn prepend(&mut self, block: ir::Block, inst: ir::Value) {
        match self.func.first_inst(block) {
            Some(first) => self.func.insert_before(first, inst),
            None => self.func.append(block, inst),
        }
    }

    /// `None` for a call without a result, and for what is made after a mistake.
    pub fn type_of(&self, value: Value) -> Option<Type> {
        Type::of(self.func.ty(self.operand(value).ok()?))
    }

    /// A parameter of the function, counted from zero.
    pub fn param(&mut self, index: usize) -> Value {
        self.make(|f| f.func.args().nth(index).ok_or_else(|| Error::new(format!("there is no parameter {index}"))))
    }

    /// The same as [`Module::declare`].
    pub fn declare(&mut self, name: &str, signature: &Signature) -> Result<Function> {
        self.module.declare(name, signature)
    }

    /// The same as [`Module::declare_data`].
    pub fn declare_data(&mut self, name: &str) -> Result<Symbol> {
        self.module.declare_data(name)
    }

    /// A new, empty block. Every block has to be ended before the function is finished.
    pub fn block(&mut self) -> Block {
        Block(self.func.add_block(), self.owner)
    }

    /// Makes instructions go to the end of `block`. Blocks can be filled in any order.
    pub fn switch_to(&mut self, block: Block) {
        self.store_variables(true);
        self.block = self.attempt(|f| f.target(block)).unwrap_or(self.block);
    }

    /// The block that instructions go to.
    pub fn current_block(&self) -> Block {
        Block(self.block, self.owner)
    }

    /// Whether the current block has its last instruction, as after a `return` in the middle of a front end's input.
    pub fn is_block_ended(&self) -> bool {
        self.func.last_inst(self.block).is_some_and(|last| self.func.opcode(last).is_terminator())
    }

    fn target(&self, block: Block) -> Result<ir::Block> {
        if block.1 == self.owner { Ok(block.0) } else { Err(Error::new("a block of another function is used")) }
    }

    fn terminate(&mut self, opcode: Opcode, operands: &[ir::Value], targets: &[Block]) -> Result<()> {
        self.store_variables(!targets.is_empty());
        self.append(opcode, ir::Type::VOID, operands, 0)?;
        targets.iter().try_for_each(|&block| self.target(block).map(|to| self.func.add_edge(self.block, to, &[])))
    }

    /// Ends the block by going to another.
    pub fn jump(&mut self, target: Block) {
        self.attempt(|f| f.terminate(Opcode::Jump, &[], &[target]));
    }

    /// Ends the block by going to one of two others, as a `Bool` says.
    pub fn branch(&mut self, condition: Value, if_true: Block, if_false: Block) {
        self.attempt(|f| f.terminate(Opcode::Branch, &[f.operand(condition)?], &[if_true, if_false]));
    }

    /// The same as [`Self::branch`], for a condition that nearly always holds. The other way is kept out of its path.
    pub fn branch_likely(&mut self, condition: Value, if_true: Block, if_false: Block) {
        self.branch(condition, if_true, if_false);
        let edges = self.func.edges_mut(self.block).iter_mut();
        edges.zip([LIKELY_ODDS, 1]).for_each(|(edge, weight)| edge.weight = weight);
    }

    /// Ends the block by going to the case that equals an integer.
    pub fn switch(&mut self, selector: Value, cases: &[(i64, Block)], otherwise: Block) {
        self.attempt(|f| {
            let mut operands = f.operands(&[selector])?;
            for &(number, _) in cases {
                operands.push(f.integer(f.func.ty(operands[0]), number)?);
            }
            let targets: Vec<Block> = [otherwise].into_iter().chain(cases.iter().map(|case| case.1)).collect();
            f.terminate(Opcode::Switch, &operands, &targets)
        });
    }

    /// Ends the block by returning.
    pub fn ret(&mut self, result: Option<Value>) {
        self.attempt(|f| f.terminate(Opcode::Ret, &f.operands(result.as_slice())?, &[]));
    }

    /// Ends the block with an instruction that stops the program with a signal.
    pub fn trap(&mut self) {
        self.attempt(|f| {
            f.call_intrinsic(ir::Intrinsic::Trap, &[], ir::Type::VOID, &[])?;
            f.terminate(Opcode::Unreachable, &[], &[])
        });
    }
}

impl fmt::Debug for FunctionBuilder<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let name = &self.module.ir.global(self.func.id).name;
        f.debug_struct("FunctionBuilder").field("name", name).field("error", &self.error).finish_non_exhaustive()
    }
}
