//! Choosing instructions when the program runs, so that a plain build is fast.

/// Runs `work`, which should be inlined, with the processor's vectors and its instructions for counting bits.
#[inline(always)]
pub fn with_bit_instructions<T>(work: impl FnOnce() -> T) -> T {
    fearless_simd::dispatch!(fearless_simd::Level::new(), _simd => work())
}

/// Runs an expression, whose calls should be inlined, with a token for the processor's vectors.
macro_rules! with_vectors {
    ($simd:pat => $work:expr) => {
        fearless_simd::dispatch!(fearless_simd::Level::new(), $simd => $work)
    };
}
pub(crate) use with_vectors;
