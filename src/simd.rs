//! Choosing instructions when the program runs, so that a plain build is fast.

/// Runs `work`, which should be inlined, with the processor's vectors and its instructions for counting bits.
#[inline(always)]
pub fn with_bit_instructions<T>(work: impl FnOnce() -> T) -> T {
    fearless_simd::dispatch!(fearless_simd::Level::new(), _simd => work())
}
