//! Operations on sixteen bytes at once, for lists that are held as a byte for each item.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{InstBuilder, MemFlagsData, Value, types};

use super::emitter::Emitter;
use crate::ir::OnBytes;

impl Emitter<'_> {
    /// An x86-64 without SSSE3 has no instruction for that, and Cranelift no substitute.
    pub fn can_shuffle(&self) -> bool {
        self.compiler
            .isa
            .isa_flags()
            .iter()
            .all(|flag| flag.name != "has_ssse3" || flag.as_bool() == Some(true))
    }

    pub fn on_bytes(&mut self, operation: OnBytes, operands: &[Value]) {
        let flags = MemFlagsData::new().with_notrap();
        let source =
            if matches!(operation, OnBytes::Sort | OnBytes::Patch) { operands[0] } else { operands[1] };
        let bytes = self.b.ins().load(types::I8X16, flags, source, 0);
        let last = self.in_every_lane(operands[operands.len() - 1]);
        let result = match operation {
            OnBytes::Copy => bytes,
            OnBytes::LowerTo => self.b.ins().umin(bytes, last),
            OnBytes::RaiseTo => self.b.ins().umax(bytes, last),
            OnBytes::Patch => {
                let (lanes, index) = (self.lanes(|lane| lane), self.in_every_lane(operands[1]));
                let chosen = self.b.ins().icmp(IntCC::Equal, lanes, index);
                self.b.ins().bitselect(chosen, last, bytes)
            }
            OnBytes::Sort => {
                let lanes = self.lanes(|lane| lane + 1);
                let beyond = self.b.ins().icmp(IntCC::SignedGreaterThan, lanes, last);
                let padded = self.b.ins().bor(bytes, beyond);
                self.sorted(padded, operands[1])
            }
        };
        self.b.ins().store(flags, result, operands[0], 0);
    }

    pub fn matches(&mut self, address: Value, byte: Value) -> Value {
        let bytes = self.b.ins().load(types::I8X16, MemFlagsData::new().with_notrap(), address, 0);
        let wanted = self.in_every_lane(byte);
        let equal = self.b.ins().icmp(IntCC::Equal, bytes, wanted);
        let bits = self.b.ins().vhigh_bits(types::I32, equal);
        self.b.ins().uextend(types::I64, bits)
    }

    /// Batcher's bitonic network. The last merge is needed only for more than eight bytes.
    fn sorted(&mut self, mut bytes: Value, len: Value) -> Value {
        for partner in [1, 3, 1, 7, 2, 1] {
            bytes = self.exchanged(bytes, partner);
        }
        let (merge, done) = (self.b.create_block(), self.b.create_block());
        let sorted = self.b.append_block_param(done, types::I8X16);
        let long = self.b.ins().icmp_imm_s(IntCC::SignedGreaterThan, len, 8);
        self.b.ins().brif(long, merge, &[], done, &[bytes.into()]);
        self.b.switch_to_block(merge);
        for partner in [15, 4, 2, 1] {
            bytes = self.exchanged(bytes, partner);
        }
        self.b.ins().jump(done, &[bytes.into()]);
        self.b.switch_to_block(done);
        sorted
    }

    /// Of each two lanes whose numbers have this xor, the lower gets the lesser byte.
    fn exchanged(&mut self, bytes: Value, partner: u8) -> Value {
        let order: [u8; 16] = std::array::from_fn(|lane| lane as u8 ^ partner);
        let order = self.b.func.dfg.immediates.push(order.as_slice().into());
        let others = self.b.ins().shuffle(bytes, bytes, order);
        let (least, greatest) = (self.b.ins().umin(bytes, others), self.b.ins().umax(bytes, others));
        let is_lower = self.lanes(|lane| if lane < lane ^ partner { u8::MAX } else { 0 });
        self.b.ins().bitselect(is_lower, least, greatest)
    }

    fn lanes(&mut self, byte: impl Fn(u8) -> u8) -> Value {
        let bytes: [u8; 16] = std::array::from_fn(|lane| byte(lane as u8));
        let constant = self.b.func.dfg.constants.insert(bytes.as_slice().into());
        self.b.ins().vconst(types::I8X16, constant)
    }

    fn in_every_lane(&mut self, word: Value) -> Value {
        let byte = self.b.ins().ireduce(types::I8, word);
        self.b.ins().splat(types::I8X16, byte)
    }
}
