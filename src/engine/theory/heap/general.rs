//! The kernel for any shape: one heap at a time, with a running mex where the amount varies.

use super::sums::{Sums, ValueSet};
use super::{Cell, Family, Shape, Sizes};
use crate::base::error::Result;
use crate::base::limits;

/// What it remembers is a function of the table, and catches up when another kernel has extended that.
pub(super) struct General {
    /// For each kind, for each family.
    sources: Vec<Vec<Source>>,
    marks: Marks,
    samples: Vec<ValueSet>,
}

/// Where the options of one family come from.
struct Source {
    sums: Sums,
    /// An earlier family has the same options, with its parts in another order.
    is_repeat: bool,
    /// With a discard: one for each residue of the total modulo its step.
    windows: Vec<Window>,
}

/// The values that remain after each permitted discard, counted so that old ones can leave.
#[derive(Clone, Default)]
struct Window {
    counts: Vec<u64>,
    /// Every smaller value is present.
    floor: u32,
    /// How many totals of this residue have entered, and how many have left again.
    entered: u64,
    left: u64,
}

/// The values seen at the current heap: those that carry its stamp.
#[derive(Default)]
struct Marks {
    /// There is room for the xor of any values so far.
    stamps: Vec<u8>,
    stamp: u8,
    /// How many heaps of each kind have been looked at for that.
    heaps: usize,
}

impl General {
    pub fn new(shape: &Shape) -> General {
        let sources = shape.kinds().iter().map(|kind| {
            let mut seen = std::collections::BTreeSet::new();
            let source = |family: &Family| {
                let mut sorted = family.clone();
                if !family.unequal {
                    sorted.parts.sort_unstable();
                }
                Source {
                    sums: Sums::new(&family.parts, family.unequal),
                    is_repeat: !seen.insert(sorted),
                    windows: vec![],
                }
            };
            kind.families.iter().map(source).collect()
        });
        let sources = sources.collect();
        General { sources, marks: Marks::default(), samples: Vec::new() }
    }

    /// Extends every column to `end` heaps. Stops early, with `false`, at a value too large for a cell.
    pub fn extend<C: Cell>(&mut self, shape: &Shape, columns: &mut [Vec<C>], end: usize) -> Result<bool> {
        let start = columns.iter().map(Vec::len).min().unwrap_or(end);
        let unseen = columns.iter().flat_map(|column| &column[self.marks.heaps.min(start)..]);
        let nimbers = shape.families().map(|family| family.nimber);
        self.marks.make_room_for(unseen.map(|&value| value.into()).chain(nimbers).max().unwrap_or(0));
        for size in start..end {
            self.marks.heaps = size;
            for &kind in shape.order() {
                if columns[kind].len() == size {
                    let exists = size as u64 >= shape.kinds()[kind].first;
                    let value = if exists { self.value(shape, columns, kind, size as u64)? } else { 0 };
                    let Ok(cell) = C::try_from(value) else { return Ok(false) };
                    self.marks.make_room_for(value);
                    columns[kind].push(cell);
                }
            }
        }
        Ok(true)
    }

    fn value<C: Cell>(&mut self, shape: &Shape, columns: &[Vec<C>], kind: usize, size: u64) -> Result<u32> {
        let General { sources, marks, samples } = self;
        let mut windows = smallvec::SmallVec::<[&Window; 4]>::new();
        let mut many = smallvec::SmallVec::<[(&Sums, u64, u32); 4]>::new();
        marks.clear();
        for (family, Source { sums, is_repeat, windows: own }) in
            shape.kinds()[kind].families.iter().zip(&mut sources[kind])
        {
            if *is_repeat || !family.heaps.contains(size) || size < family.least() {
                continue;
            }
            let total = size - family.removed;
            let fixed = family
                .fixed
                .iter()
                .fold(family.nimber, |sum, heap| sum ^ columns[heap.kind][heap.size as usize].into());
            if let Some(discard) = family.discard {
                windows.push(slide(own, sums, columns, discard, total, fixed)?);
            } else if sums.is_many() {
                samples.resize_with(samples.len().max(many.len() + 1), ValueSet::default);
                samples[many.len()].clear();
                sums.sample(columns, total, &mut samples[many.len()])?;
                many.push((sums, total, fixed));
            } else {
                let (stamps, stamp) = (&mut marks.stamps[..], marks.stamp);
                sums.each(columns, total, move |value| stamps[(value ^ fixed) as usize] = stamp)?;
            }
        }
        let floor = windows.iter().map(|window| window.floor).max().unwrap_or(0);
        let mut value = floor;
        'next: loop {
            let is_sampled =
                || many.iter().zip(&*samples).any(|((.., fixed), set)| set.contains(value ^ fixed));
            if marks.contains(value) || windows.iter().any(|window| window.contains(value)) || is_sampled() {
                value += 1;
                continue;
            }
            for &(sums, total, fixed) in &many {
                if sums.contains(columns, total, value ^ fixed)? {
                    value += 1;
                    continue 'next;
                }
            }
            limits::spend(10 + u64::from(value - floor))?;
            return Ok(value);
        }
    }
}

/// Brings the window that serves `total` up to date. An error leaves it fit to be used again.
fn slide<'w, C: Cell>(
    windows: &'w mut Vec<Window>,
    sums: &mut Sums,
    columns: &[Vec<C>],
    discard: Sizes,
    total: u64,
    fixed: u32,
) -> Result<&'w Window> {
    let newest = total - discard.first;
    let (count, residue) = (newest / discard.step + 1, newest % discard.step);
    windows.resize_with(windows.len().max(residue as usize + 1), Window::default);
    let mut window = std::mem::take(&mut windows[residue as usize]);
    let width = discard.last.map_or(count, |last| (last - discard.first) / discard.step + 1);
    while window.entered < count {
        if window.entered - window.left == width {
            sums.each(columns, residue + window.left * discard.step, |value| window.remove(value ^ fixed))?;
            window.left += 1;
        }
        sums.each(columns, residue + window.entered * discard.step, |value| window.insert(value ^ fixed))?;
        window.entered += 1;
    }
    let floor = window.floor;
    while window.contains(window.floor) {
        window.floor += 1;
    }
    limits::spend(u64::from(window.floor - floor))?;
    windows[residue as usize] = window;
    Ok(&windows[residue as usize])
}

impl Window {
    fn contains(&self, value: u32) -> bool {
        self.counts.get(value as usize).is_some_and(|&count| count > 0)
    }

    fn insert(&mut self, value: u32) {
        if value as usize >= self.counts.len() {
            self.counts.resize(value as usize + 1, 0);
        }
        self.counts[value as usize] += 1;
    }

    fn remove(&mut self, value: u32) {
        self.counts[value as usize] -= 1;
        if self.counts[value as usize] == 0 {
            self.floor = self.floor.min(value);
        }
    }
}

impl Marks {
    fn clear(&mut self) {
        if self.stamp == u8::MAX {
            self.stamps.fill(0);
        }
        self.stamp = self.stamp % u8::MAX + 1;
    }

    #[inline]
    fn contains(&self, value: u32) -> bool {
        self.stamps.get(value as usize) == Some(&self.stamp)
    }

    #[inline]
    fn make_room_for(&mut self, value: u32) {
        if value as usize >= self.stamps.len() {
            self.stamps.resize((value as usize + 1).next_power_of_two(), 0);
        }
    }
}
