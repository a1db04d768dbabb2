//! The function builder's state, and its blocks, variables and memory.

use std::cell::RefCell;

use smallvec::SmallVec;

use super::{Function, Module, Owner, Signature, Type};
use crate::analysis::Verifier;
use crate::error::{Error, Result, Span};
use crate::ir::{self, Align, Alloca, Flags, GlobalId, MemoryAccess, Opcode, Operation};
use crate::transform::Transformer;

/// How many times a likely branch is taken for each time that it isn't.
const LIKELY_ODDS: u32 = 1 << 20;
/// What a function with references asks for.
const GC_STRATEGY: &str = "statepoint-example";

thread_local! {
    /// Buffers that serve function after function.
    static FINISHING: RefCell<(Verifier, Transformer)> = RefCell::default();
}

/// The result of an instruction, a parameter or a constant. It can be used wherever its definition is sure to have run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Value(Option<ir::Value>, Owner);

/// A run of instructions that ends in a jump, a branch, a switch, a return or a trap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Block(ir::Block, Owner);

/// A local variable. It lives in registers, like any value: the builder works out which assignment reaches each use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Variable(Value);

pub(super) type Operands = SmallVec<[ir::Value; 8]>;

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
    owner: Owner,
    block: ir::Block,
    /// Each is an alloca until the end, at the place where it was made, so that the verifier checks its uses too.
    variables: Vec<ir::Value>,
    has_references: bool,
    error: Option<Error>,
}

impl<'m> FunctionBuilder<'m> {
    pub(super) fn new(module: &'m mut Module, id: GlobalId) -> Self {
        let mut func = Box::<ir::Function>::default();
        let params = &module.ir.types.signature(module.ir.global(id).ty).params;
        func.reset(id, params);
        let (block, has_references) = (func.add_block(), params.contains(&ir::Type::REFERENCE));
        FunctionBuilder { module, func, owner: Owner::new(), block, variables: Vec::new(), has_references, error: None }
    }

    /// Checks the function and adds it to its module, or returns the first mistake that was made in it.
    pub fn finish(mut self) -> Result<()> {
        let (module, func) = (&mut self.module.ir, &mut self.func);
        let checked = FINISHING.with_borrow_mut(|(verifier, transformer)| {
            self.error.map_or(Ok(()), Err)?;
            verifier.verify_structure(module, func)?;
            transformer.build_ssa(module, func, &self.variables);
            Ok(())
        });
        let global = module.global_mut(func.id);
        checked.map_err(|error: Error| error.in_function(&global.name))?;
        (global.has_body, global.dso_local) = (true, true);
        global.gc = self.has_references.then(|| GC_STRATEGY.into());
        global.built_body = self.func.into();
        Ok(())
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
            None => Err(Error::new("a value or variable of another function is used")),
            Some(value) if self.func.ty(value).is_void() => {
                Err(Error::new("a call without a result is used as a value"))
            }
            Some(value) => Ok(value),
        }
    }

    pub(super) fn operands(&self, values: &[Value]) -> Result<Operands> {
        values.iter().map(|&value| self.operand(value)).collect()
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
        if self.func.last_inst(self.block).is_some_and(|last| self.func.opcode(last).is_terminator()) {
            let message = format!("`{opcode}` comes after the end of block {}", self.block);
            return Err(Error::new(message).help("go on in another block, with `switch_to`"));
        }
        let mut operation = Operation { opcode, ty, operands, immediate: bits };
        operation.ty = operation.result_type(&self.module.ir.types, &self.func)?;
        Ok(self.func.append_new(self.block, operation, Flags::NONE, Span::NONE))
    }

    #[inline]
    pub(super) fn apply(&mut self, opcode: Opcode, ty: ir::Type, operands: &[Value], bits: u64) -> Value {
        self.make(|f| f.append(opcode, ty, &f.operands(operands)?, bits))
    }

    /// A parameter of the function, counted from zero.
    pub fn param(&mut self, index: usize) -> Value {
        self.make(|f| f.func.args().nth(index).ok_or_else(|| Error::new(format!("there is no parameter {index}"))))
    }

    /// The same as [`Module::declare`].
    pub fn declare(&mut self, name: &str, signature: &Signature) -> Result<Function> {
        self.module.declare(name, signature)
    }

    /// A new variable with its first value, which gives it its type.
    pub fn variable(&mut self, first: Value) -> Variable {
        let variable = Variable(self.make(|f| {
            let (ty, one) = (f.func.ty(f.operand(first)?), f.func.int(ir::Type::I32, 1));
            let alloca = f.append(Opcode::Alloca, ty, &[one], Alloca::immediate(ty, Align::ONE))?;
            f.variables.push(alloca);
            Ok(alloca)
        }));
        self.set(variable, first);
        variable
    }

    /// The value that was last assigned to a variable.
    pub fn get(&mut self, variable: Variable) -> Value {
        self.make(|f| {
            let alloca = f.operand(variable.0)?;
            f.append(Opcode::Load, f.func.alloca(alloca).ty, &[alloca], 0)
        })
    }

    /// Assigns to a variable.
    pub fn set(&mut self, variable: Variable, value: Value) {
        self.attempt(|f| {
            let (alloca, value) = (f.operand(variable.0)?, f.operand(value)?);
            let (expected, given) = (f.func.alloca(alloca).ty, f.func.ty(value));
            if expected != given {
                return Err(Error::new(format!("a variable of type {expected:?} is set to a value of type {given:?}")));
            }
            f.append(Opcode::Store, ir::Type::VOID, &[alloca, value], 0)
        });
    }

    /// The address `bytes` after a `Ptr` or a `Ref`. One inside an object moves with it, but must not be stored.
    pub fn offset(&mut self, address: Value, bytes: Value) -> Value {
        self.apply(Opcode::GetElementPtr, ir::Type::VOID, &[address, bytes], ir::Type::I8.to_bits().into())
    }

    fn displaced(&mut self, address: Value, bytes: i32) -> Value {
        if bytes == 0 {
            return address;
        }
        let bytes = self.int(Type::I64, bytes.into());
        self.offset(address, bytes)
    }

    fn access(&self, ty: ir::Type) -> u64 {
        MemoryAccess::plain(self.module.ir.types.align(ty)).to_bits()
    }

    /// Reads memory at `offset` bytes from a `Ptr` or a `Ref`. The address must be a multiple of the type's size.
    pub fn load(&mut self, ty: Type, address: Value, offset: i32) -> Value {
        let address = self.displaced(address, offset);
        self.apply(Opcode::Load, ty.ir(), &[address], self.access(ty.ir()))
    }

    /// Writes memory, as [`Self::load`] reads it.
    pub fn store(&mut self, value: Value, address: Value, offset: i32) {
        let address = self.displaced(address, offset);
        self.attempt(|f| {
            let operands = f.operands(&[address, value])?;
            f.append(Opcode::Store, ir::Type::VOID, &operands, f.access(f.func.ty(operands[1])))
        });
    }

    /// The address of memory in the function's frame, aligned to 16 bytes. It must not hold references.
    pub fn stack_memory(&mut self, bytes: u32) -> Value {
        self.make(|f| {
            let count = f.func.int(ir::Type::I64, bytes.into());
            let shape = Alloca::immediate(ir::Type::I8, Align::covering(16));
            let alloca = f.func.create(Opcode::Alloca, ir::Type::PTR, &[count], shape);
            match f.func.first_inst(ir::Block::ENTRY) {
                Some(first) => f.func.insert_before(first, alloca),
                None => f.func.append(ir::Block::ENTRY, alloca),
            }
            Ok(alloca)
        })
    }

    /// A new, empty block. Every block has to be ended before the function is finished.
    pub fn block(&mut self) -> Block {
        Block(self.func.add_block(), self.owner)
    }

    /// Makes instructions go to the end of `block`. Blocks can be filled in any order.
    pub fn switch_to(&mut self, block: Block) {
        self.block = self.attempt(|f| f.target(block)).unwrap_or(self.block);
    }

    fn target(&self, block: Block) -> Result<ir::Block> {
        if block.1 == self.owner { Ok(block.0) } else { Err(Error::new("a block of another function is used")) }
    }

    fn terminate(&mut self, opcode: Opcode, operands: &[ir::Value], targets: &[Block]) -> Result<()> {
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
