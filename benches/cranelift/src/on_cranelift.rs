use std::mem::ManuallyDrop;

use cranelift_codegen::Context;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{AbiParam, FuncRef, InstBuilder, MemFlagsData, Signature, Value};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext, Variable};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{FuncId, Linkage, Module, default_libcall_names};

use crate::shapes::{Operand, Operator, Statement, VARIABLES};
use crate::{Backend, Compiled, helper};

const HELPER: &str = "helper";

/// Its contexts serve function after function, as Cranelift's manual advises.
pub struct Cranelift {
    module: ManuallyDrop<JITModule>,
    context: Context,
    builder_context: FunctionBuilderContext,
    /// That of the helper too.
    signature: Signature,
    helper: FuncId,
}

impl Default for Cranelift {
    fn default() -> Self {
        let flags = [("opt_level", "speed"), ("enable_verifier", "false")];
        let mut builder = JITBuilder::with_flags(&flags, default_libcall_names()).expect("the flags exist");
        builder.symbol(HELPER, helper as *const u8);
        let mut module = ManuallyDrop::new(JITModule::new(builder));
        let mut signature = module.make_signature();
        (signature.params, signature.returns) = (vec![AbiParam::new(I64); 2], vec![AbiParam::new(I64)]);
        let helper = module.declare_function(HELPER, Linkage::Import, &signature).expect("the name is new");
        Cranelift { context: module.make_context(), module, builder_context: Default::default(), signature, helper }
    }
}

impl Drop for Cranelift {
    fn drop(&mut self) {
        // SAFETY: the field isn't used again, and callers of `compile` have promised not to call its results any more.
        unsafe { ManuallyDrop::take(&mut self.module).free_memory() }
    }
}

impl Cranelift {
    fn build(&mut self, body: &[Statement]) {
        self.module.clear_context(&mut self.context);
        self.context.func.signature.clone_from(&self.signature);
        let helper = self.module.declare_func_in_func(self.helper, &mut self.context.func);
        let mut f = FunctionBuilder::new(&mut self.context.func, &mut self.builder_context);
        let entry = f.create_block();
        f.append_block_params_for_function_params(entry);
        f.switch_to_block(entry);
        f.seal_block(entry);
        let (argument, memory) = (f.block_params(entry)[0], f.block_params(entry)[1]);
        let variables = [I64; VARIABLES].map(|ty| f.declare_var(ty));
        variables.iter().for_each(|&variable| f.def_var(variable, argument));
        let mut translator = Translator { f, memory, variables, helper };
        translator.statements(body);
        let result = translator.f.use_var(variables[0]);
        translator.f.ins().return_(&[result]);
        translator.f.finalize(self.module.target_config());
    }
}

impl Backend for Cranelift {
    const NAME: &str = "cranelift";

    unsafe fn compile(&mut self, body: &[Statement]) -> Compiled {
        self.build(body);
        let id = self.module.declare_anonymous_function(&self.signature).expect("there is no name to clash");
        self.module.define_function(id, &mut self.context).expect("the function is valid");
        self.module.finalize_definitions().expect("there is memory");
        // SAFETY: the function has this signature, and the caller vouches for its lifetime.
        unsafe { std::mem::transmute::<*const u8, Compiled>(self.module.get_finalized_function(id)) }
    }
}

struct Translator<'a> {
    f: FunctionBuilder<'a>,
    memory: Value,
    variables: [Variable; VARIABLES],
    helper: FuncRef,
}

impl Translator<'_> {
    fn operand(&mut self, operand: Operand) -> Value {
        match operand {
            Operand::Variable(variable) => self.f.use_var(self.variables[variable]),
            Operand::Constant(number) => self.f.ins().iconst(I64, number),
            Operand::Memory(offset) => self.f.ins().load(I64, MemFlagsData::trusted(), self.memory, offset),
        }
    }

    fn statements(&mut self, body: &[Statement]) {
        body.iter().for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, statement: &Statement) {
        match *statement {
            Statement::Update(variable, operator, operand) => {
                let (left, right) = (self.f.use_var(self.variables[variable]), self.operand(operand));
                let result = match operator {
                    Operator::Add => self.f.ins().iadd(left, right),
                    Operator::Subtract => self.f.ins().isub(left, right),
                    Operator::Multiply => self.f.ins().imul(left, right),
                    Operator::Xor => self.f.ins().bxor(left, right),
                };
                self.f.def_var(self.variables[variable], result);
            }
            Statement::Store(variable, offset) => {
                let value = self.f.use_var(self.variables[variable]);
                self.f.ins().store(MemFlagsData::trusted(), value, self.memory, offset);
            }
            Statement::Call(variable, other) => {
                let arguments = [variable, other].map(|index| self.f.use_var(self.variables[index]));
                let call = self.f.ins().call(self.helper, &arguments);
                self.f.def_var(self.variables[variable], self.f.inst_results(call)[0]);
            }
            Statement::IfLess(variable, operand, ref yes, ref no) => {
                let (left, right) = (self.f.use_var(self.variables[variable]), self.operand(operand));
                let (arms, after) = ([self.f.create_block(), self.f.create_block()], self.f.create_block());
                let is_less = self.f.ins().icmp(IntCC::UnsignedLessThan, left, right);
                self.f.ins().brif(is_less, arms[0], &[], arms[1], &[]);
                for (block, body) in arms.into_iter().zip([yes, no]) {
                    self.f.seal_block(block);
                    self.f.switch_to_block(block);
                    self.statements(body);
                    self.f.ins().jump(after, &[]);
                }
                self.f.seal_block(after);
                self.f.switch_to_block(after);
            }
            Statement::Repeat(times, ref body) => {
                let (again, after) = (self.f.create_block(), self.f.create_block());
                let (counter, times) = (self.f.declare_var(I64), self.f.ins().iconst(I64, times));
                self.f.def_var(counter, times);
                self.f.ins().jump(again, &[]);
                self.f.switch_to_block(again);
                self.statements(body);
                let (count, one) = (self.f.use_var(counter), self.f.ins().iconst(I64, 1));
                let left = self.f.ins().isub(count, one);
                self.f.def_var(counter, left);
                self.f.ins().brif(left, again, &[], after, &[]);
                [again, after].into_iter().for_each(|block| self.f.seal_block(block));
                self.f.switch_to_block(after);
            }
        }
    }
}
