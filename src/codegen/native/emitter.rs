//! The state of compiling one routine, and the small steps that every kind of expression is made of.

use std::any::Any;
use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{
    Block, BlockArg, InstBuilder, MemFlagsData, SigRef, StackSlotData, StackSlotKind, Value, types,
};
use cranelift_frontend::{FunctionBuilder, Variable};
use cranelift_jit::JITModule;
use cranelift_module::{FuncId, Module as _};
use hashbrown::{HashMap, HashSet};

use super::ints::Bounds;
use super::module::{Passing, signature};
use super::ownership::Owned;
use super::{Compiler, detour};
use crate::base::error::Error;
use crate::base::limits::Meter;
use crate::base::source::Span;
use crate::codegen::lower::Routine;
use crate::ir::library::Native;
use crate::ir::types::Type;
use crate::ir::{FunctionId, LabelId, LocalId, Scope};
use crate::runtime::{Context, Site, faults};

pub struct Emitter<'a> {
    pub b: FunctionBuilder<'a>,
    pub compiler: &'a Compiler,
    pub scope: &'a Scope,
    pub locals: HashMap<LocalId, Place>,
    pub labels: Vec<Label>,
    /// The list that each comprehension being built adds to, innermost last.
    pub comprehensions: Vec<Memory>,
    /// What has to be released on the way out, innermost last.
    pub owned: Vec<Owned>,
    /// Blocks for an error's way out that are still to be written: each releases one thing and goes on.
    pub pads: Vec<(Block, Owned, Block)>,
    /// Returns after an error.
    pub way_out: Block,
    pub bounds: HashMap<Value, Bounds>,
    /// The lists that are known to be built and never to change, with their lengths.
    pub lengths: HashMap<Value, Value>,
    /// Loops over such lists are not counted as work.
    pub brief: bool,
    jit: &'a mut JITModule,
    data: &'a mut Vec<Box<dyn Any>>,
    own: FuncId,
    siblings: &'a HashMap<FunctionId, FuncId>,
    signatures: HashMap<usize, SigRef>,
    /// The blocks that take a word.
    joins: HashSet<Block>,
    detour_frame: Option<Memory>,
    context: Value,
    /// The code being written is seldom run, and then goes back to the usual path.
    pub cold: bool,
    hides_errors: bool,
}

/// Where a variable is.
#[derive(Clone, Copy)]
pub enum Place {
    Fixed(Value),
    Register(Variable),
    Memory(Memory),
}

/// A word in memory.
#[derive(Clone, Copy)]
pub enum Memory {
    Stack(cranelift_codegen::ir::StackSlot),
    At(Value),
}

pub struct Label {
    pub id: LabelId,
    pub end: Block,
    /// How many things were owned at its start.
    pub owned: usize,
}

/// A value with its type, as a call's argument.
pub type Typed = (Value, Type);

impl<'a> Emitter<'a> {
    pub fn new(
        mut b: FunctionBuilder<'a>,
        compiler: &'a Compiler,
        jit: &'a mut JITModule,
        data: &'a mut Vec<Box<dyn Any>>,
        (own, siblings): (FuncId, &'a HashMap<FunctionId, FuncId>),
        scope: &'a Scope,
    ) -> Emitter<'a> {
        let (entry, way_out) = (b.create_block(), b.create_block());
        b.append_block_params_for_function_params(entry);
        b.set_cold_block(way_out);
        b.switch_to_block(entry);
        let context = b.block_params(entry)[0];
        Emitter {
            b,
            compiler,
            scope,
            locals: HashMap::new(),
            labels: Vec::new(),
            comprehensions: Vec::new(),
            owned: Vec::new(),
            pads: Vec::new(),
            way_out,
            bounds: HashMap::new(),
            lengths: HashMap::new(),
            brief: false,
            jit,
            data,
            own,
            siblings,
            signatures: HashMap::new(),
            joins: HashSet::new(),
            detour_frame: None,
            context,
            cold: false,
            hides_errors: false,
        }
    }

    pub fn routine(mut self, routine: &Routine, passing: Passing) {
        let entry = self.b.current_block().expect("`new` opened the entry block");
        let (given, span) = (self.b.block_params(entry)[1..].to_vec(), routine.expr.span);
        let meter = self.meter();
        let (stack, limit) =
            (self.b.ins().get_stack_pointer(types::I64), self.load(meter, offset_of!(Meter, stack_limit)));
        let deep = self.b.ins().icmp(IntCC::UnsignedLessThan, stack, limit);
        self.fail_if(deep, |this| _ = this.call_unchecked(faults::TOO_DEEP, &[], Type::UNIT, span));
        self.spend_constant(4, span);
        self.hides_errors = routine.hides_errors;
        let result = self.scoped(|this| {
            for (index, &parameter) in routine.parameters.iter().enumerate() {
                let word =
                    if passing == Passing::InMemory { this.load(given[0], 8 * index) } else { given[index] };
                this.bind_borrowed(parameter, word);
            }
            this.owned(&routine.expr)
        });
        self.b.ins().return_(&[result]);
        self.write_pads();
        self.b.switch_to_block(self.way_out);
        let nothing = self.int(0);
        self.b.ins().return_(&[nothing]);
        self.b.seal_all_blocks();
        self.b.finalize(self.jit.target_config());
    }

    pub fn int(&mut self, n: i64) -> Value {
        let value = self.b.ins().iconst(types::I64, n);
        self.bounded(value, Bounds::exactly(n))
    }

    /// The address of `thing`, which will live as long as the code.
    pub fn keep<T: Any>(&mut self, thing: Box<T>) -> Value {
        let address = &raw const *thing as i64;
        self.data.push(thing);
        self.int(address)
    }

    pub fn load(&mut self, address: Value, offset: usize) -> Value {
        self.b.ins().load(types::I64, MemFlagsData::trusted(), address, offset as i32)
    }

    pub fn store(&mut self, address: Value, offset: usize, value: Value) {
        self.b.ins().store(MemFlagsData::trusted(), value, address, offset as i32);
    }

    pub fn stack_words(&mut self, words: usize) -> Memory {
        Memory::Stack(self.b.create_sized_stack_slot(StackSlotData::new(
            StackSlotKind::ExplicitSlot,
            8 * words as u32,
            3,
        )))
    }

    pub fn address(&mut self, memory: Memory) -> Value {
        match memory {
            Memory::Stack(slot) => self.b.ins().stack_addr(types::I64, slot, 0),
            Memory::At(address) => address,
        }
    }

    pub fn read(&mut self, place: Place) -> Value {
        match place {
            Place::Fixed(value) => value,
            Place::Register(variable) => self.b.use_var(variable),
            Place::Memory(memory) => {
                let address = self.address(memory);
                self.load(address, 0)
            }
        }
    }

    pub fn write(&mut self, place: Place, value: Value) {
        match place {
            Place::Fixed(_) => unreachable!("the checker lets only a `var` be assigned"),
            Place::Register(variable) => self.b.def_var(variable, value),
            Place::Memory(memory) => {
                let address = self.address(memory);
                self.store(address, 0, value);
            }
        }
    }

    pub fn register(&mut self, initial: Value) -> Variable {
        let variable = self.b.declare_var(types::I64);
        self.b.def_var(variable, initial);
        variable
    }

    /// A block that takes one word.
    pub fn join(&mut self) -> Block {
        let block = self.b.create_block();
        self.b.append_block_param(block, types::I64);
        self.joins.insert(block);
        block
    }

    /// A block that takes a value of this type, which for `()` is nothing.
    pub fn join_for(&mut self, ty: Type) -> Block {
        if ty == Type::UNIT { self.b.create_block() } else { self.join() }
    }

    pub fn jump_with(&mut self, join: Block, value: Value) {
        let taken = usize::from(self.joins.contains(&join));
        self.b.ins().jump(join, &[BlockArg::Value(value)][..taken]);
    }

    /// Goes on in a block made by `join`, and gives its word.
    pub fn joined(&mut self, join: Block) -> Value {
        self.b.switch_to_block(join);
        if self.joins.contains(&join) { self.b.block_params(join)[0] } else { self.int(0) }
    }

    pub fn jump(&mut self, block: Block) {
        self.b.ins().jump(block, &[]);
    }

    /// Goes to `block` if the condition holds, and otherwise on.
    pub fn branch_off(&mut self, condition: Value, block: Block) {
        let next = self.b.create_block();
        self.b.ins().brif(condition, block, &[], next, &[]);
        self.b.switch_to_block(next);
    }

    /// `if condition { seldom } else { usually }`
    pub fn either(
        &mut self,
        condition: Value,
        seldom: impl FnOnce(&mut Self) -> Value,
        usually: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        let (cold, join) = (self.b.create_block(), self.join());
        self.b.set_cold_block(cold);
        self.branch_off(condition, cold);
        let value = usually(self);
        self.jump_with(join, value);
        self.b.switch_to_block(cold);
        let value = self.with_cold(true, seldom);
        self.jump_with(join, value);
        self.joined(join)
    }

    /// `if condition { work }`, out of the way of the usual path.
    pub fn seldom(&mut self, condition: Value, work: impl FnOnce(&mut Self)) {
        let next = self.with_cold(true, |this| this.out_of_line(condition, work));
        self.jump(next);
        self.b.switch_to_block(next);
    }

    /// If the condition holds, runs `raise`, which must store an error, and leaves.
    pub fn fail_if(&mut self, condition: Value, raise: impl FnOnce(&mut Self)) {
        let raise = |this: &mut Self| match this.hides_errors {
            // A message would keep its operands alive, which costs a hot loop registers.
            true => _ = this.call_unchecked(faults::RAISE_ANY, &[], Type::UNIT, Span::default()),
            false => raise(this),
        };
        let next = self.with_cold(false, |this| this.out_of_line(condition, raise));
        let pad = self.landing_pad();
        self.jump(pad);
        self.b.switch_to_block(next);
    }

    fn out_of_line(&mut self, condition: Value, work: impl FnOnce(&mut Self)) -> Block {
        let (cold, next) = (self.b.create_block(), self.b.create_block());
        self.b.set_cold_block(cold);
        self.b.ins().brif(condition, cold, &[], next, &[]);
        self.b.switch_to_block(cold);
        work(self);
        next
    }

    /// Stores an error whose message has `{}` for each operand.
    pub fn raise_about(&mut self, error: Error, a: Value, b: Value, span: Span) {
        let error = self.keep(Box::new(error));
        self.call_unchecked(
            faults::RAISE_ABOUT,
            &[(error, Type::INT), (a, Type::INT), (b, Type::INT)],
            Type::UNIT,
            span,
        );
    }

    /// Starts a block that nothing leads to, for the code after a jump, and gives a value for it to use.
    pub fn unreachable(&mut self) -> Value {
        let block = self.b.create_block();
        self.b.switch_to_block(block);
        self.int(1)
    }

    pub fn call(&mut self, function: Native, arguments: &[Typed], result: Type, span: Span) -> Value {
        let returned = self.call_unchecked(function, arguments, result, span);
        self.leave_on_error();
        returned
    }

    pub fn call_unchecked(
        &mut self,
        function: Native,
        arguments: &[Typed],
        result: Type,
        span: Span,
    ) -> Value {
        let site = self.keep(Box::new(Site {
            span,
            arguments: arguments.iter().map(|argument| argument.1).collect(),
            result,
        }));
        let words: Vec<Value> =
            [self.context, site].into_iter().chain(arguments.iter().map(|argument| argument.0)).collect();
        self.call_address(function.0 as i64, &words)
    }

    pub fn call_function(&mut self, id: FunctionId, arguments: &[Typed]) -> Value {
        let words: Vec<Value> =
            [self.context].into_iter().chain(arguments.iter().map(|argument| argument.0)).collect();
        let returned = match self.siblings.get(&id) {
            Some(&sibling) => {
                let callee = self.jit.declare_func_in_func(sibling, self.b.func);
                // The module's pages may lie further apart than a relative call reaches.
                self.b.func.dfg.ext_funcs[callee].colocated = false;
                let call = self.b.ins().call(callee, &words);
                self.b.inst_results(call)[0]
            }
            None => {
                let address = self.compiler.functions.borrow()[&(id, super::module::Effort::of(self.jit))];
                self.call_address(address as i64, &words)
            }
        };
        self.leave_on_error();
        returned
    }

    /// For an entry, whose arguments are at this address.
    pub fn call_itself(&mut self, arguments: Value) -> Value {
        let callee = self.jit.declare_func_in_func(self.own, self.b.func);
        let call = self.b.ins().call(callee, &[self.context, arguments]);
        let returned = self.b.inst_results(call)[0];
        self.leave_on_error();
        returned
    }

    pub fn call_address(&mut self, address: i64, words: &[Value]) -> Value {
        if self.cold && words.len() <= detour::MOST_WORDS {
            return self.call_by_detour(address, words);
        }
        let convention = self.b.func.signature.call_conv;
        let imported = self.signatures.entry(words.len());
        let signature =
            *imported.or_insert_with(|| self.b.import_signature(signature(words.len() - 1, convention)));
        let callee = self.int(address);
        let call = self.b.ins().call_indirect(signature, callee, words);
        self.b.inst_results(call)[0]
    }

    fn call_by_detour(&mut self, address: i64, words: &[Value]) -> Value {
        let frame = self.detour_frame.unwrap_or_else(|| self.stack_words(1 + detour::MOST_WORDS));
        self.detour_frame = Some(frame);
        let (frame, callee) = (self.address(frame), self.int(address));
        [callee]
            .iter()
            .chain(words)
            .enumerate()
            .for_each(|(index, &word)| self.store(frame, 8 * index, word));
        let (signature, detour) =
            (self.b.import_signature(detour::signature()), self.int(self.compiler.detour.address as i64));
        self.b.ins().call_indirect(signature, detour, &[frame]);
        self.load(frame, 0)
    }

    fn leave_on_error(&mut self) {
        let (error, pad) = (self.load(self.context, offset_of!(Context, error)), self.landing_pad());
        self.branch_off(error, pad);
    }

    /// Code runs on the thread that compiles it.
    fn meter(&mut self) -> Value {
        self.int(crate::base::limits::meter() as i64)
    }

    /// Runs `work` as code that is cold or not.
    pub fn with_cold<T>(&mut self, cold: bool, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.cold, cold);
        let result = work(self);
        self.cold = outer;
        result
    }

    /// Counts work, as [`crate::base::limits::spend`] does.
    pub fn spend(&mut self, units: Value, span: Span) {
        let meter = self.meter();
        let fuel = self.load(meter, offset_of!(Meter, fuel));
        let left = self.b.ins().isub(fuel, units);
        self.store(meter, offset_of!(Meter, fuel), left);
        let empty = self.b.ins().icmp_imm_s(IntCC::SignedLessThan, left, 0);
        self.seldom(empty, |this| _ = this.call(faults::POLL, &[], Type::UNIT, span));
    }

    pub fn spend_constant(&mut self, units: i64, span: Span) {
        let units = self.int(units);
        self.spend(units, span);
    }
}
