//! Reading the codes of a run's options from the tables: for whole chunks in vectors, or for one lane.

use std::marker::PhantomData;

use fearless_simd::prelude::*;
use fearless_simd::{mask32x16, u32x16};

use super::plan::MOST_PARTS;
use super::system::MOST_MEMBERS;
use super::tally::{CHUNK, Tally};
use super::trace::{Run, Source, Tracer};
use crate::base::simd::with_vectors;

pub trait Cell: Copy + Into<u32> + Send + 'static {
    /// The code of an empty sum's value, for a run that has no second part.
    const NOTHING: &'static Self;

    fn of(code: u32) -> Self;
}

macro_rules! cells {
    ($($cell:ty),*) => {$(
        impl Cell for $cell {
            const NOTHING: &'static $cell = &1;

            #[inline(always)]
            fn of(code: u32) -> $cell {
                code as $cell
            }
        }
    )*};
}
cells!(u8, u16, u32);

/// The address of each member's first cell.
pub type Starts = [usize; MOST_MEMBERS];

/// The tables of a system. The plan has guarded each run with its options lying inside them, and they are padded for
/// the other lanes of any chunk that a run's range meets.
#[derive(Clone, Copy)]
pub struct Codes<'a, C> {
    starts: &'a Starts,
    lanes: usize,
    /// The code of an option that has no parts.
    terminal: u32,
    cell: PhantomData<C>,
}

/// A run of at most two parts that lie in rows, as it is read for the lanes of one chunk.
#[derive(Clone, Copy)]
pub struct Near {
    /// For each part, the address of the first lane's code, and what each further lane adds to it.
    parts: [(usize, usize); 2],
    pub taken: u32,
}

impl Near {
    /// One that no lane takes.
    #[inline(always)]
    pub fn untaken<C: Cell>() -> Near {
        Near { parts: [(C::NOTHING as *const C as usize, 0); 2], taken: 0 }
    }
    #[inline(always)]
    pub fn code<C: Cell>(&self, index: usize, has_sums: bool) -> u32 {
        let read = |(start, step): (usize, usize)| {
            // SAFETY: `Codes::near` made these for the lanes of a chunk that the run's range meets.
            unsafe { ((start + step * (index % CHUNK)) as *const C).read() }.into()
        };
        if has_sums { code_of_sum(read(self.parts[0]), read(self.parts[1])) } else { read(self.parts[0]) }
    }
}

#[inline(always)]
fn code_of_sum(a: u32, b: u32) -> u32 {
    std::hint::select_unpredictable(a.min(b) == 0, 0, (a.wrapping_sub(1) ^ b.wrapping_sub(1)).wrapping_add(1))
}

#[inline(always)]
fn codes_of_sums<S: Simd>(a: u32x16<S>, b: u32x16<S>) -> u32x16<S> {
    let least = a.min(b);
    least.simd_eq(0).select(least, ((a - 1) ^ (b - 1)) + 1)
}

impl<'a, C: Cell> Codes<'a, C> {
    /// # Safety
    /// `starts` must be those of tables of `C`, with the layout that the runs were planned for, which has these lanes.
    pub unsafe fn new(starts: &'a Starts, lanes: usize, terminal: u32) -> Self {
        Codes { starts, lanes, terminal, cell: PhantomData }
    }

    #[inline(always)]
    fn number(self, row: i32, lane: i32) -> isize {
        row as isize * self.lanes as isize + lane as isize
    }

    #[inline(always)]
    pub fn address(self, member: u8, cell: isize) -> *const C {
        (self.starts[usize::from(member) % MOST_MEMBERS] as *const C).wrapping_offset(cell)
    }

    /// The least and greatest cells that a part of a run may read.
    #[inline(always)]
    pub fn reads(self, tracer: &Tracer, run: &Run, source: Source) -> [isize; 2] {
        match source {
            Source::Along { row, lane, .. } => {
                [self.number(row, lane) + run.first as isize, self.number(row, lane) + run.end as isize - 1]
            }
            Source::At { row, lane, .. } => [self.number(row, lane); 2],
            Source::Scattered { place, .. } => tracer.ends(place, run.lanes()).map(|cell| cell as isize),
            Source::Codes { .. } => [-1; 2],
        }
    }

    /// The lane before which a run can be tallied, once the cells of the strip that begins at `first` are done before
    /// the lane `done`. It may be `done` itself.
    #[inline(always)]
    pub fn ready(self, tracer: &Tracer, run: &Run, first: usize, done: usize) -> usize {
        let (first, mut ready) = (first as isize, run.end as usize);
        for &source in run.sources() {
            ready = ready.min(match source {
                Source::Along { row, lane, .. } => {
                    done.saturating_add((first - self.number(row, lane)) as usize)
                }
                Source::At { row, lane, .. }
                    if (done..ready).contains(&((self.number(row, lane) - first) as usize)) =>
                {
                    done
                }
                Source::Scattered { place, .. } => {
                    let is_open = |(lane, &cell): (usize, &i32)| {
                        (done..=lane).contains(&((cell as isize - first) as usize))
                    };
                    tracer
                        .numbers(place)
                        .iter()
                        .enumerate()
                        .take(ready)
                        .skip(done)
                        .position(is_open)
                        .map_or(ready, |later| done + later)
                }
                Source::At { .. } | Source::Codes { .. } => ready,
            });
        }
        ready
    }

    /// `None` if the run is of another form, or its range does not meet the chunk.
    #[inline(always)]
    pub fn near(self, run: &Run, chunk: usize, taken: u32) -> Option<Near> {
        let mut parts = [(C::NOTHING as *const C as usize, 0); 2];
        if taken == 0 || !(1..=2).contains(&run.sources().len()) {
            return None;
        }
        for (part, &source) in parts.iter_mut().zip(run.sources()) {
            *part = match source {
                Source::Along { member, row, lane } => (
                    self.address(member, self.number(row, lane) + (chunk * CHUNK) as isize) as usize,
                    size_of::<C>(),
                ),
                Source::At { member, row, lane } => {
                    (self.address(member, self.number(row, lane)) as usize, 0)
                }
                Source::Scattered { .. } | Source::Codes { .. } => return None,
            };
        }
        Some(Near { parts, taken })
    }

    /// # Safety
    /// The lane must take the run.
    #[inline(always)]
    pub unsafe fn of_lane(self, tracer: &Tracer, run: &Run, index: usize) -> u32 {
        let mut total = if run.sources().is_empty() { self.terminal } else { 1 };
        for &source in run.sources() {
            // SAFETY: the lane's options are inside the region.
            let read = |member, cell| unsafe { self.address(member, cell).read() }.into();
            total = code_of_sum(
                total,
                match source {
                    Source::Along { member, row, lane } => {
                        read(member, self.number(row, lane) + index as isize)
                    }
                    Source::At { member, row, lane } => read(member, self.number(row, lane)),
                    Source::Scattered { member, place } => {
                        read(member, tracer.numbers(place)[index] as isize)
                    }
                    Source::Codes { place } => tracer.numbers(place)[index] as u32,
                },
            );
        }
        total
    }

    /// # Safety
    /// The run's range must meet the chunk, and `taken` be the lanes of it that take the run.
    #[inline(always)]
    unsafe fn of_chunk<S: Simd>(
        self,
        simd: S,
        tracer: &Tracer,
        source: Source,
        chunk: usize,
        taken: u32,
    ) -> u32x16<S> {
        let numbers = |place| &tracer.numbers(place)[chunk * CHUNK..][..CHUNK];
        // SAFETY: as above.
        unsafe {
            match source {
                Source::Along { member, row, lane } => {
                    along(simd, self.address(member, self.number(row, lane)), chunk)
                }
                Source::At { member, row, lane } => {
                    u32x16::splat(simd, self.address(member, self.number(row, lane)).read().into())
                }
                Source::Scattered { member, place } => {
                    let (cells, start) = (numbers(place), self.address(member, 0));
                    u32x16::from_fn(simd, |lane| {
                        start
                            .offset((cells[lane] & (taken >> lane & 1).wrapping_neg() as i32) as isize)
                            .read()
                            .into()
                    })
                }
                Source::Codes { place } => u32x16::from_fn(simd, |lane| numbers(place)[lane] as u32),
            }
        }
    }

    /// Tallies each run for the lanes in its range. Returns about the cycles that it took.
    #[inline(never)]
    pub fn tally(self, tracer: &Tracer, runs: &[Run], tally: &mut impl Tally) -> u64 {
        let mut chunks = 0;
        with_vectors!(simd => for run in runs {
            if run.first < run.end {
                chunks += 1 + u64::from(run.end - run.first) / CHUNK as u64;
                self.tally_run(simd, tracer, run, tally);
            }
        });
        8 * runs.len() as u64 + chunks * tally.cost()
    }

    #[inline(always)]
    fn tally_run<S: Simd>(self, simd: S, tracer: &Tracer, run: &Run, tally: &mut impl Tally) {
        let (start, last) = (run.first as usize / CHUNK, (run.end as usize - 1) / CHUNK);
        let edges =
            [u32::MAX << (run.first as usize % CHUNK), u32::MAX >> (31 - (run.end as usize - 1) % CHUNK)];
        let masks = tracer.masks(run);
        let masks =
            [masks[0][..=last / 4].as_ptr().cast::<u16>(), masks[1][..=last / 4].as_ptr().cast::<u16>()];
        let address = |member, row, lane| self.address(member, self.number(row, lane));
        macro_rules! add {
            (|$chunk:ident, $taken:ident| $codes:expr) => {
                tally.add_chunks(
                    simd,
                    start..last + 1,
                    #[inline(always)]
                    |$chunk| {
                        let edge = if $chunk == start { edges[0] } else { u32::MAX }
                            & if $chunk == last { edges[1] } else { u32::MAX };
                        let $taken =
                            u32::from(masks[0].add($chunk).read() & masks[1].add($chunk).read()) & edge;
                        ($codes, mask32x16::from_bitmask(simd, $taken.into()))
                    },
                )
            };
        }
        // SAFETY: only chunks that the run's range meets are read, and the masks have been seen to have those.
        unsafe {
            let (mut rows, mut count, mut fixed) = ([std::ptr::null(); MOST_PARTS], 0, None);
            for &source in run.sources() {
                match source {
                    Source::Along { member, row, lane } if count < MOST_PARTS => {
                        (rows[count], count) = (address(member, row, lane), count + 1)
                    }
                    Source::At { member, row, lane } => {
                        fixed =
                            Some(code_of_sum(fixed.unwrap_or(1), address(member, row, lane).read().into()));
                    }
                    _ => count = MOST_PARTS,
                }
            }
            match (count, fixed.map(|code| u32x16::splat(simd, code))) {
                (0, Some(fixed)) => add!(|chunk, taken| fixed),
                (1, None) => add!(|chunk, taken| along(simd, rows[0], chunk)),
                (1, Some(fixed)) => add!(|chunk, taken| codes_of_sums(along(simd, rows[0], chunk), fixed)),
                (2, None) => add!(|chunk, taken| codes_of_sums(
                    along(simd, rows[0], chunk),
                    along(simd, rows[1], chunk)
                )),
                _ => add!(|chunk, taken| {
                    let sources = run.sources();
                    let mut codes = u32x16::splat(simd, if sources.is_empty() { self.terminal } else { 1 });
                    for &source in sources {
                        codes = codes_of_sums(codes, self.of_chunk(simd, tracer, source, chunk, taken));
                    }
                    codes
                }),
            }
        }
    }
}

/// # Safety
/// The chunk's cells from `start` on must be readable.
#[inline(always)]
unsafe fn along<S: Simd, C: Cell>(simd: S, start: *const C, chunk: usize) -> u32x16<S> {
    // SAFETY: as above.
    let cells = unsafe { start.wrapping_add(chunk * CHUNK).cast::<[C; CHUNK]>().read_unaligned() };
    u32x16::from_fn(simd, |lane| cells[lane].into())
}
