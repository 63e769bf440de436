//! Stopping a comparison at a limit.
//!
//! A list may hold one long list a million times, so one comparison can outlast any time limit. `Ord` cannot
//! fail, and a made-up order would spoil a map. So a comparison unwinds instead, to the [`comparing`] around it:
//! the standard library's sorts and maps are left sound by that.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use crate::base::error::{Error, Result};

thread_local!(static MAY_UNWIND: Cell<bool> = const { Cell::new(false) });

/// Runs `work`, which any comparison of values may cut short. It must not call generated code or the engine.
#[inline]
pub fn comparing<T>(work: impl FnOnce() -> T) -> Result<T> {
    let outer = MAY_UNWIND.replace(cfg!(panic = "unwind"));
    let result = catch_unwind(AssertUnwindSafe(work));
    MAY_UNWIND.set(outer);
    result.map_err(|payload| *payload.downcast::<Error>().unwrap_or_else(|panic| resume_unwind(panic)))
}

/// Counts the work of a comparison. Outside [`comparing`], a limit that this passes stops what comes next.
#[inline]
pub fn compared(units: u64) {
    if super::burn(units) < 0 {
        stop_if_due();
    }
}

#[cold]
fn stop_if_due() {
    if MAY_UNWIND.get()
        && let Err(error) = super::poll()
    {
        resume_unwind(Box::new(error));
    }
}
