//! Sorting a position's options into those whose values are known and those that may have to be searched.
//!
//! This goes on while the rule is still writing them, since one known option often settles the question.

use std::cmp::Reverse;

use crate::engine::memo::Knowledge;
use crate::engine::options::Parts;
use crate::engine::{Engine, Options};

/// A position of which something is known counts as this much smaller: much of its tree is in the memo.
pub const HEAD_START: u64 = 2;

/// An option whose value is not known. The order is the one to try them in.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Candidate {
    /// The size of its largest part that is not known.
    cost: u64,
    /// The start of that part's key. Any fixed order of ties makes more positions recur.
    tie: Reverse<u64>,
    /// The xor of the values of the parts that are known.
    pub rest: u64,
    /// Whether another part is not known either.
    pub several: bool,
    /// The offsets of that part and of the option.
    pub largest: usize,
    pub option: usize,
}

impl Candidate {
    /// One that is put in its place without being compared.
    #[inline]
    pub fn in_order(rest: u64, several: bool, largest: usize, option: usize) -> Candidate {
        Candidate { cost: 0, tie: Reverse(0), rest, several, largest, option }
    }
}

/// The state of one listing. It travels with the buffer.
#[derive(Default)]
pub struct Listing {
    /// For each position on the search's path, its candidates.
    pub candidates: Vec<Candidate>,
    /// The values that options are known to have, as values ruled out.
    pub seen: Knowledge,
    /// The value that settles the question, if one does.
    target: Option<u64>,
    /// The options before this have been looked up, and those before `fetched` asked of the memory.
    pub next: usize,
    fetched: usize,
    /// The index of this listing's first candidate.
    first: usize,
}

impl Listing {
    #[inline]
    pub fn is_settled(&self) -> bool {
        self.target.is_some_and(|target| self.seen.is(target).is_some())
    }
}

impl Options {
    /// Starts a listing at the end of the buffer.
    pub(super) fn watch(&mut self, target: Option<u64>) {
        let listing = &mut self.listing;
        (listing.seen, listing.target, listing.first) =
            (Knowledge::default(), target, listing.candidates.len());
        (listing.next, listing.fetched, self.watched) = (self.len, self.len, true);
    }

    /// Takes back the options of one position, which start here, so that they can be written again.
    pub fn retract(&mut self, start: usize) {
        self.truncate(start);
        if self.watched {
            (self.listing.next, self.listing.fetched) = (start, start);
            self.listing.candidates.truncate(self.listing.first);
        }
    }
}

impl Engine {
    /// For a rule whose buffer is [watched](Options::watched), at the end of each option. Returns whether it may stop.
    #[inline]
    pub fn look_at(&self, options: &mut Options) -> bool {
        // Each option is looked up one later, when its slots have arrived.
        let arrived = std::mem::replace(&mut options.listing.fetched, options.len);
        self.prefetch(options, arrived);
        self.sort_out(options, arrived)
    }

    /// Ends a listing.
    pub(super) fn look_at_rest(&self, options: &mut Options) {
        self.prefetch(options, options.listing.fetched);
        self.sort_out(options, options.len);
    }

    /// Looks up the options before `end`, unless one settles the question. Returns whether one has.
    #[inline(always)]
    fn sort_out(&self, options: &mut Options, end: usize) -> bool {
        let (mut parts, listing) = options.parts_and_listing();
        while parts.offset < end && !listing.is_settled() {
            let candidate = self.candidate(&mut parts);
            parts.offset += 1;
            match candidate {
                // A listing that was cut short may end in half an option.
                _ if parts.offset > end => {}
                Ok(candidate) => listing.candidates.push(candidate),
                Err(value) => listing.seen = listing.seen.excluding(value),
            }
        }
        listing.next = parts.offset;
        listing.is_settled()
    }

    /// Reads one option. If the memo gives its value, that is the error.
    #[inline(always)]
    fn candidate(&self, parts: &mut Parts<'_>) -> Result<Candidate, u64> {
        let (option, mut rest, mut open) = (parts.offset, 0, 0);
        let (mut size, mut largest, mut cost, mut tie) = (0, 0, 0, 0);
        while let (offset, Some(part)) = (parts.offset, parts.next()) {
            let known = self.known_part(part);
            if let Some(value) = known.value() {
                rest ^= value * (part.count & 1);
            } else if part.count % 2 == 1 {
                let measure = self.ruleset(part.ruleset).outline.measure.of(part.key);
                if measure >= size {
                    (size, largest, tie) = (measure, offset, part.key.first().copied().unwrap_or(0));
                    cost = measure.saturating_add(if known == Knowledge::default() { HEAD_START } else { 0 });
                }
                open += 1;
            }
        }
        if open == 0 {
            Err(rest)
        } else {
            Ok(Candidate { cost, tie: Reverse(tie), rest, several: open > 1, largest, option })
        }
    }
}
