//! What the claims say of each position, as sets.

use super::halt::{Flow, Halt};
use super::reader::{Reader, Value};
use super::sets::{Bdd, Big, Column, Int, SMALL_BITS, Space, Track};
use super::system::{FIRST_LOCAL, LOCALS, Member, SCRATCH};
use crate::ir::{Claim, ClaimKind};

const WIDEST_SPREAD: i128 = 15;

/// A `known` line on the positions that no earlier line of its kind has taken.
pub struct Line {
    pub index: usize,
    pub kind: ClaimKind,
    /// Those positions, with the tracks that the result needs.
    path: Bdd,
    result: Value,
    free: Column,
}

/// What is claimed, or follows from what is, of the positions of one member.
#[derive(Clone, Copy, PartialEq)]
pub struct Facts {
    pub domain: Bdd,
    /// Pairs of a position and its value.
    pub values: Bdd,
    pub normal: Outcomes,
    pub misere: Outcomes,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Outcomes {
    pub lost: Bdd,
    pub won: Bdd,
}

impl Outcomes {
    pub const UNKNOWN: Outcomes = Outcomes { lost: Bdd::NONE, won: Bdd::NONE };

    pub fn known(self) -> Bdd {
        self.lost | self.won
    }

    /// With what `other` says of the positions of which it says nothing.
    pub fn or(self, other: Outcomes) -> Outcomes {
        Outcomes { lost: self.lost | other.lost & !self.won, won: self.won | other.won & !self.lost }
    }
}

/// Reads the claims on a domain.
pub fn lines(reader: &mut Reader, claims: &[Claim], arguments: &[Value], domain: Bdd) -> Flow<Vec<Line>> {
    let (mut lines, mut unclaimed) = (Vec::new(), [domain; 3]);
    for (index, claim) in claims.iter().enumerate() {
        let left = &mut unclaimed[claim.kind as usize];
        (reader.space.path, reader.space.free) = (*left, FIRST_LOCAL);
        let applies = match &claim.condition {
            Some(condition) if !left.is_empty() => reader.run(&reader.counted(condition), arguments)?.truth(),
            _ => Bdd::ALL,
        };
        reader.space.path = *left & applies;
        *left &= !applies;
        if reader.space.path.is_empty() {
            continue;
        }
        let result = reader.run(&reader.counted(&claim.result), arguments)?;
        if claim.kind == ClaimKind::Value {
            let is_natural = reader.space.at_most(&Int::of(0), &result.int())?;
            reader.require(is_natural, "this value is negative").map_err(|halt| halt.at(claim.span))?;
        }
        lines.push(Line {
            index,
            kind: claim.kind,
            path: reader.space.path,
            result,
            free: reader.space.free,
        });
    }
    Ok(lines)
}

impl Line {
    pub fn positions(&self) -> Bdd {
        self.path.exists(LOCALS)
    }

    fn is_small(&self, space: &mut Space) -> Flow<bool> {
        if self.kind != ClaimKind::Value {
            return Ok(true);
        }
        // A value that follows many binary digits is best kept beside them.
        let value = self.result.int();
        let is_spread = value
            .cases()
            .iter()
            .map(|case| case.1.bounds())
            .any(|(least, most)| most - least > WIDEST_SPREAD);
        let stays_beside = is_spread && space.layout.numeration == super::Numeration::BINARY;
        Ok(!stays_beside && !self.path.meets(!is_small(space, &value)?))
    }
}

pub fn is_small(space: &mut Space, n: &Int) -> Flow<Bdd> {
    space.between(n, Big::ZERO, (Big::ONE << SMALL_BITS) - 1)
}

/// The track for a position's value.
pub fn value_track<'a>(space: &mut Space, lines: impl IntoIterator<Item = &'a Line>) -> Flow<Track> {
    for line in lines {
        if !line.is_small(space)? {
            return Ok(Track::Natural(SCRATCH[0]));
        }
    }
    Ok(Track::Small(SCRATCH[0]))
}

impl Facts {
    /// Only what the lines say in so many words.
    pub fn claimed(space: &mut Space, lines: &[Line], domain: Bdd, value: Track) -> Flow<Facts> {
        let mut facts =
            Facts { domain, values: Bdd::NONE, normal: Outcomes::UNKNOWN, misere: Outcomes::UNKNOWN };
        for line in lines {
            (space.path, space.free) = (line.path, line.free);
            if line.kind == ClaimKind::Value {
                let spelling = space.spelling(value, &line.result.int())?;
                facts.values |= space.path.and_exists(spelling, LOCALS);
            } else {
                let outcomes =
                    if line.kind == ClaimKind::Losing { &mut facts.normal } else { &mut facts.misere };
                outcomes.lost |= line.path.and_exists(line.result.truth(), LOCALS);
                outcomes.won |= line.path.and_exists(!line.result.truth(), LOCALS);
            }
        }
        Ok(facts)
    }

    /// A heap of n has the value n, and under misère play only a heap of 1 is lost.
    pub fn of_nim(space: &mut Space, nim: &Member, value: Track) -> Flow<Facts> {
        space.path = nim.domain;
        let size = nim.arguments.first().ok_or_else(|| Halt::unreadable("this game"))?.int();
        let values = nim.domain & space.layout.valid(value) & space.equal(&size, &space.int(value))?;
        let mut losing = |heap: i64| {
            let is_it = space.equal(&size, &Int::of(heap))?;
            Flow::Ok(Outcomes { lost: nim.domain & is_it, won: nim.domain & !is_it })
        };
        Ok(Facts { domain: nim.domain, values, normal: losing(0)?, misere: losing(1)? })
    }

    pub fn outcomes(&self, kind: ClaimKind) -> Outcomes {
        if kind == ClaimKind::MisereLosing { self.misere } else { self.normal }
    }
}
