//! A way to call Rust from a cold path without losing any register.
//!
//! An ordinary call clobbers most registers, however seldom it is made, and the register allocator then
//! keeps a hot loop's variables on the stack.

use cranelift_codegen::ir::{AbiParam, InstBuilder, MemFlagsData, Signature, types};
use cranelift_codegen::isa::{CallConv, OwnedTargetIsa};

use super::module::{self, Module};
use crate::base::error::Result;

/// The most words that a call can pass this way.
pub const MOST_WORDS: usize = 6;

/// Takes the address of a callee and its arguments, and leaves the result in place of the callee.
pub struct Detour {
    pub address: *const u8,
    _code: Module,
}

pub fn signature() -> Signature {
    Signature {
        params: vec![AbiParam::new(types::I64)],
        returns: Vec::new(),
        call_conv: CallConv::PreserveAll,
    }
}

impl Detour {
    pub fn new(isa: &OwnedTargetIsa) -> Result<Detour> {
        let mut code = Module::new(isa);
        let id = code.define_by_hand(signature(), |b| {
            let entry = b.create_block();
            b.append_block_params_for_function_params(entry);
            b.switch_to_block(entry);
            let (frame, flags) = (b.block_params(entry)[0], MemFlagsData::trusted());
            let words: Vec<_> = (0..=MOST_WORDS as i32)
                .map(|index| b.ins().load(types::I64, flags, frame, 8 * index))
                .collect();
            // In the C conventions, a callee that takes fewer arguments ignores the rest.
            let callee = b.import_signature(module::signature(MOST_WORDS - 1, isa.default_call_conv()));
            let call = b.ins().call_indirect(callee, words[0], &words[1..]);
            let result = b.inst_results(call)[0];
            b.ins().store(flags, result, frame, 0);
            b.ins().return_(&[]);
        })?;
        code.finish()?;
        Ok(Detour { address: code.address(id), _code: code })
    }
}
