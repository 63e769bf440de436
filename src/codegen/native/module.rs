//! One piece of executable memory, with everything that its code points to.

use std::any::Any;
use std::mem::ManuallyDrop;

use cranelift_codegen::ir::{AbiParam, Signature, types};
use cranelift_codegen::isa::{CallConv, OwnedTargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{FuncId, Module as _};
use hashbrown::HashMap;

use super::Compiler;
use super::emitter::Emitter;
use super::globals::Slot;
use crate::base::error::{Error, Result};
use crate::codegen::lower::Routine;
use crate::ir::FunctionId;

pub struct Module {
    jit: ManuallyDrop<JITModule>,
    /// Constants, call sites and kept values.
    data: Vec<Box<dyn Any>>,
    /// If this is set, the instructions of each routine are added to it.
    pub listing: Option<String>,
}

/// How a routine takes its arguments, after the context.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Passing {
    InRegisters,
    /// As the address of an array, so that Rust can call it whatever their number.
    InMemory,
}

/// How hard Cranelift works on a routine and the functions that it calls.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Effort {
    Full,
    /// For code that runs too seldom to repay being optimised.
    Least,
}

impl Effort {
    pub fn of(jit: &JITModule) -> Effort {
        if jit.isa().flags().opt_level() == settings::OptLevel::None { Effort::Least } else { Effort::Full }
    }
}

pub fn host_isa(effort: Effort) -> Result<OwnedTargetIsa> {
    let mut flags = settings::builder();
    let verify = if cfg!(debug_assertions) { "true" } else { "false" };
    let (level, allocator) =
        if effort == Effort::Full { ("speed", "backtracking") } else { ("none", "single_pass") };
    for (name, value) in [
        ("opt_level", level),
        ("regalloc_algorithm", allocator),
        ("is_pic", "false"),
        ("enable_verifier", verify),
        ("unwind_info", "false"),
    ] {
        flags.set(name, value).map_err(failure)?;
    }
    cranelift_native::builder().map_err(failure)?.finish(settings::Flags::new(flags)).map_err(failure)
}

/// Takes the context and this many words, and returns a word.
pub fn signature(words: usize, convention: CallConv) -> Signature {
    let word = AbiParam::new(types::I64);
    Signature { params: vec![word; words + 1], returns: vec![word], call_conv: convention }
}

fn failure(cause: impl std::fmt::Debug) -> Error {
    Error::limit(format!("this could not be compiled to machine code: {cause:?}"))
}

impl Module {
    /// Makes each kept value be worked out again.
    pub fn forget_kept_values(&self) {
        self.data
            .iter()
            .filter_map(|thing| thing.downcast_ref::<Vec<Slot>>())
            .flatten()
            .for_each(|slot| slot.empty(u64::MAX));
    }

    pub fn new(isa: &OwnedTargetIsa) -> Module {
        let jit =
            JITModule::new(JITBuilder::with_isa(isa.clone(), cranelift_module::default_libcall_names()));
        Module { jit: ManuallyDrop::new(jit), data: Vec::new(), listing: None }
    }

    fn signature_of(&self, routine: &Routine, passing: Passing) -> Signature {
        let words = if passing == Passing::InMemory { 1 } else { routine.parameters.len() };
        signature(words, self.jit.isa().default_call_conv())
    }

    pub fn declare(&mut self, routine: &Routine, passing: Passing) -> Result<FuncId> {
        let signature = self.signature_of(routine, passing);
        self.jit.declare_anonymous_function(&signature).map_err(failure)
    }

    /// `siblings` are the functions that share this module.
    pub fn define(
        &mut self,
        compiler: &Compiler,
        id: FuncId,
        routine: &Routine,
        passing: Passing,
        siblings: &HashMap<FunctionId, FuncId>,
    ) -> Result<()> {
        let (mut context, mut scratch) = (self.jit.make_context(), FunctionBuilderContext::new());
        context.func.signature = self.signature_of(routine, passing);
        let builder = FunctionBuilder::new(&mut context.func, &mut scratch);
        Emitter::new(builder, compiler, &mut self.jit, &mut self.data, (id, siblings), &routine.scope)
            .routine(routine, passing);
        context.set_disasm(self.listing.is_some());
        self.jit.define_function(id, &mut context).map_err(failure)?;
        self.listing
            .iter_mut()
            .for_each(|listing| listing.extend(context.compiled_code().and_then(|code| code.vcode.clone())));
        Ok(())
    }

    /// Defines a function that `write` builds by hand.
    pub fn define_by_hand(
        &mut self,
        signature: Signature,
        write: impl FnOnce(&mut FunctionBuilder),
    ) -> Result<FuncId> {
        let id = self.jit.declare_anonymous_function(&signature).map_err(failure)?;
        let (mut context, mut scratch) = (self.jit.make_context(), FunctionBuilderContext::new());
        context.func.signature = signature;
        let mut builder = FunctionBuilder::new(&mut context.func, &mut scratch);
        write(&mut builder);
        builder.seal_all_blocks();
        builder.finalize(self.jit.target_config());
        self.jit.define_function(id, &mut context).map(|()| id).map_err(failure)
    }

    pub fn finish(&mut self) -> Result<()> {
        self.jit.finalize_definitions().map_err(failure)
    }

    pub fn address(&self, id: FuncId) -> *const u8 {
        self.jit.get_finalized_function(id)
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        // SAFETY: a module is dropped only after its statements have returned, or with its compiler, which
        // whoever runs a game's code keeps alive.
        unsafe { ManuallyDrop::take(&mut self.jit).free_memory() }
    }
}
