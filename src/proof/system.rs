//! All the positions that play reaches, and the moves between them.
//!
//! Options can lie outside the Ints, as when a knight on the last rank steps up. So the positions are those of a finite
//! domain that holds every position with Int arguments, and that no move leaves.

use crate::ir::{Game, Parameter};
use std::rc::Rc;

use super::halt::{Flow, Halt};
use super::reader::{Item, Offer, Part, Reader, Value};
use super::sets::{Bdd, Big, Column, Columns, Int, Space, Track};
use super::{Obstacle, Positions, Shape, can_vary};
use crate::base::source::Span;

/// The open numbers of a position lie in the even columns below this, and those of an option beside them.
const FIRST_SCRATCH: Column = 40;
/// These columns hold Grundy values.
pub const SCRATCH: [Column; 6] = [40, 41, 42, 43, 44, 45];
pub const FIRST_LOCAL: Column = 46;
pub const OPTION: Columns = 0xaa_aaaa_aaaa;
pub const LOCALS: Columns = Columns::MAX << FIRST_LOCAL;
const MOST_MEMBERS: usize = 64;
/// A number that leaves the domain gets this many more bits, one at a time, before the domain becomes a ball.
const MOST_WIDENED: u32 = 2;

pub struct System {
    pub members: Vec<Member>,
}

/// The positions of one game and one shape.
pub struct Member {
    pub positions: Positions,
    pub game: Rc<Game>,
    /// Its moves are not read, since its values are known.
    pub is_nim: bool,
    /// One for each open number.
    pub tracks: Vec<Track>,
    pub arguments: Vec<Value>,
    pub domain: Bdd,
    /// The part of the domain whose arguments are Ints.
    pub ints: Bdd,
    /// Each number's own bounds in the domain.
    bounds: Vec<Bdd>,
    /// The positions that can move to the empty sum.
    pub ends: Bdd,
    pub steps: Vec<Step>,
    pub sums: Vec<Sum>,
}

/// Pairs of a position and an option that is one component, or a part of one that is several.
#[derive(Clone)]
pub struct Step {
    pub span: Span,
    pub target: usize,
    pub pairs: Bdd,
}

/// A move to several components, for each point of the path.
pub struct Sum {
    pub span: Span,
    pub path: Bdd,
    pub summands: Vec<Summand>,
}

pub struct Summand {
    pub target: usize,
    /// Ties the tracks of an option to the arguments, where the sum has it.
    pub link: Bdd,
    /// Where it has an odd number of copies.
    pub is_odd: Bdd,
    pub loops: Columns,
    pub derived: Columns,
}

/// One part of a move.
#[derive(Clone, Copy)]
struct Link {
    target: usize,
    /// Together they tie an option to the arguments. It is cheaper to drop the loops' tracks while they are joined.
    halves: [Bdd; 2],
    /// The second has none of those tracks.
    is_last_free: bool,
    /// Where the move has at least one copy of it, an odd number, and surely only one.
    is_there: Bdd,
    is_odd: Bdd,
    is_one: Bdd,
}

/// How far the domain reaches.
struct Extent {
    /// For each number, the bits of its magnitude.
    bits: Vec<u32>,
    /// The absolute values add up to no more than they can in Ints.
    is_ball: bool,
    width: u32,
}

impl System {
    pub fn read(reader: &mut Reader, root: &Positions, width: u32) -> Flow<System> {
        let mut extent = Extent { bits: vec![width - 1; FIRST_SCRATCH / 2], is_ball: false, width };
        loop {
            let mut system = System { members: Vec::new() };
            system.member(reader, root.clone(), &extent)?;
            let mut next = 0;
            while next < system.members.len() {
                system
                    .read_moves(reader, next, &extent)
                    .map_err(|halt| system.members[next].placed(&mut reader.space, halt))?;
                next += 1;
            }
            let leaves = |step: &Step| step.pairs.meets(!as_option(system.members[step.target].domain));
            let steps = system.members.iter().flat_map(Member::edges);
            let Some(step) = steps.into_iter().find(leaves) else { return Ok(system) };
            if extent.is_ball {
                return Err(
                    Halt::blocked("this move can lead ever further beyond the Ints", None).at(step.span)
                );
            }
            for (bits, bound) in extent.bits.iter_mut().zip(&system.members[step.target].bounds) {
                *bits += u32::from(step.pairs.meets(!as_option(*bound)));
                extent.is_ball |= *bits >= width + MOST_WIDENED;
            }
        }
    }

    /// The index of the member with these positions, which is added if it is new.
    fn member(&mut self, reader: &mut Reader, positions: Positions, extent: &Extent) -> Flow<usize> {
        if let Some(index) = self.members.iter().position(|member| member.positions == positions) {
            return Ok(index);
        }
        if self.members.len() == MOST_MEMBERS {
            return Err(Halt::unreadable("play through so many rulesets or lengths of lists"));
        }
        let outer = (reader.space.path, reader.space.free);
        let member = Member::new(reader, positions, extent)?;
        (reader.space.path, reader.space.free) = outer;
        self.members.push(member);
        Ok(self.members.len() - 1)
    }

    fn read_moves(&mut self, reader: &mut Reader, index: usize, extent: &Extent) -> Flow<()> {
        let member = &self.members[index];
        if member.is_nim || member.domain.is_empty() {
            return Ok(());
        }
        (reader.space.path, reader.space.free) = (member.domain, FIRST_LOCAL);
        reader.run(&reader.counted(member.game.written_rules()), &member.arguments)?;
        for offer in std::mem::take(&mut reader.offers) {
            self.add_move(reader, index, &offer, extent).map_err(|halt| halt.at(offer.span))?;
        }
        Ok(())
    }

    /// Splits a move into where it leaves no component, one, or more.
    fn add_move(&mut self, reader: &mut Reader, index: usize, offer: &Offer, extent: &Extent) -> Flow<()> {
        let mut links = Vec::new();
        let (mut has_some, mut has_several) = (Bdd::NONE, Bdd::NONE);
        for item in offer.parts.iter() {
            (reader.space.path, reader.space.free) = (offer.path & item.guard, offer.free);
            let Some(link) = self.link(reader, item, extent)? else { continue };
            has_several |= link.is_there & (has_some | !link.is_one);
            has_some |= link.is_there;
            links.push((link, item));
        }
        let member = &mut self.members[index];
        member.ends |= offer.path.and_exists(!has_some, LOCALS);
        for &(Link { target, halves: [most, last], is_last_free, .. }, _) in &links {
            let most = most.and_exists(!has_several, if is_last_free { LOCALS } else { 0 });
            let pairs = most.and_exists(last, LOCALS);
            match member.steps.iter_mut().find(|step| (step.span, step.target) == (offer.span, target)) {
                Some(step) => step.pairs |= pairs,
                None => member.steps.extend((!pairs.is_empty()).then_some(Step {
                    span: offer.span,
                    target,
                    pairs,
                })),
            }
        }
        if !has_several.is_empty() {
            let summand = |(Link { target, halves: [most, last], is_odd, .. }, item): (Link, &Item)| {
                let link = most.and_exists(last, Space::columns_from(offer.free));
                Summand { target, link, is_odd, loops: item.loops, derived: item.derived }
            };
            member.sums.push(Sum {
                span: offer.span,
                path: has_several,
                summands: links.into_iter().map(summand).collect(),
            });
        }
        Ok(())
    }

    /// `None` if no point of the path has the part.
    fn link(&mut self, reader: &mut Reader, item: &Item, extent: &Extent) -> Flow<Option<Link>> {
        let (Part { game, arguments, copies }, free) = (item.part(), reader.space.free);
        let is_there = reader.space.less(&Int::of(0), copies)?;
        reader.space.path &= is_there;
        if reader.space.path.is_empty() {
            return Ok(None);
        }
        let (declared, constants, mut numbers) =
            (reader.world.game(*game), reader.world.constants(*game), Vec::new());
        let shape = |((argument, is_constant), parameter): ((&Value, bool), &Parameter)| match argument
            .as_fixed()
            .filter(|_| is_constant)
        {
            Some(fixed) => Ok(fixed),
            None if can_vary(parameter.ty) => argument.opened(&mut numbers),
            None => Err(Halt::unreadable(&format!("a {} that changes in play", parameter.ty))),
        };
        let shapes =
            arguments.iter().zip(constants).zip(&declared.parameters).map(shape).collect::<Flow<_>>()?;
        let target = self.member(reader, Positions { game: *game, arguments: shapes }, extent)?;
        let space = &mut reader.space;
        let parity = space.remainder(copies, Big::new(2))?;
        let [is_odd, is_one] = [&parity, copies].map(|n| space.equal(n, &Int::of(1)));
        let derived = Space::columns_from(free);
        let [is_odd, is_one] =
            [is_odd?, is_one? & Bdd::of(item.loops == 0)].map(|set| match set.as_constant() {
                Some(_) => set,
                None => space.path.and_exists(set, derived),
            });
        let (is_there, mut spellings) = (space.path.exists(derived | item.bound()), Vec::new());
        let tracks: Vec<Track> =
            self.members[target].tracks.iter().map(|track| track.moved_to(track.column() + 1)).collect();
        let mut is_last_free = false;
        for (at, (&track, n)) in tracks.iter().zip(&numbers).enumerate() {
            space.require_room(track, n)?;
            let tied = relative(space, n, numbers[..at].iter().zip(&tracks))?;
            is_last_free = tied.is_some() && space.free == free;
            spellings.push(
                space.equal(&space.int(track), tied.as_ref().unwrap_or(n))? & space.layout.valid(track),
            );
        }
        let last = spellings.pop().unwrap_or(Bdd::ALL);
        let halves = [spellings.into_iter().fold(space.path, |most, spelling| most & spelling), last];
        Ok(Some(Link { target, halves, is_last_free, is_there, is_odd, is_one }))
    }
}

impl Member {
    fn new(reader: &mut Reader, positions: Positions, extent: &Extent) -> Flow<Member> {
        let game = reader.world.game(positions.game);
        if game.outright.is_some() {
            return Err(Halt::unreadable("a move that wins at once").at(game.span));
        }
        let space = &mut reader.space;
        (space.path, space.free) = (Bdd::ALL, FIRST_LOCAL);
        let (mut tracks, mut bounds, mut ints, mut arguments) =
            (Vec::new(), Vec::new(), Bdd::ALL, Vec::new());
        for (shape, parameter) in positions.arguments.iter().zip(&game.parameters) {
            arguments.push(Value::of(shape, &mut |open| {
                let Some(&bits) = extent.bits.get(tracks.len()).filter(|_| *open != Shape::AnyList) else {
                    return Err(Halt::unreadable("a position with so many numbers"));
                };
                let is_bool = *open == Shape::AnyBool;
                let track = if parameter.is_count || is_bool { Track::Natural } else { Track::Signed }(
                    2 * tracks.len(),
                );
                let (n, valid) = (space.int(track), space.layout.valid(track));
                let mut within = |bits: u32| {
                    let end = Big::ONE << if is_bool { 1 } else { bits };
                    Flow::Ok(valid & space.between(&n, -end, end - 1)?)
                };
                bounds.push(within(if extent.is_ball { extent.width + 4 } else { bits })?);
                ints &= within(extent.width - 1)?;
                tracks.push(track);
                Ok(if is_bool { Value::Bool(space.equal(&n, &Int::of(1))?) } else { Value::Int(n) })
            })?);
        }
        space.path = Bdd::all(bounds.iter().copied());
        if extent.is_ball {
            let radius = Big::from(tracks.len() as u64) << (extent.width - 1);
            let distance = distance(space, &tracks)?;
            let is_near = space.between(&distance, Big::ZERO, radius)?;
            space.path &= is_near;
        }
        let (is_nim, domain) = (reader.world.is_nim(positions.game) && game.claims.is_empty(), Bdd::NONE);
        let mut member = Member {
            positions,
            game,
            is_nim,
            tracks,
            arguments,
            domain,
            ints,
            bounds,
            ends: Bdd::NONE,
            steps: Vec::new(),
            sums: Vec::new(),
        };
        let exists = reader
            .existence(&member.game, &member.arguments)
            .map_err(|halt| member.placed(&mut reader.space, halt))?;
        member.domain = reader.space.path.and_exists(exists, LOCALS);
        Ok(member)
    }

    /// Every pair of a position and a component of one of its options.
    pub fn edges(&self) -> Vec<Step> {
        let parts = self.sums.iter().flat_map(|sum| {
            let step = |summand: &Summand| Step {
                span: sum.span,
                target: summand.target,
                pairs: summand.link.and_exists(sum.path, LOCALS),
            };
            sum.summands.iter().map(step).collect::<Vec<_>>()
        });
        self.steps.iter().cloned().chain(parts).filter(|step| !step.pairs.is_empty()).collect()
    }

    /// The positions that have a move.
    pub fn movers(&self) -> Bdd {
        let steps = self.steps.iter().map(|step| step.pairs.exists(OPTION));
        self.ends | Bdd::any(steps.chain(self.sums.iter().map(|sum| sum.path.exists(LOCALS))))
    }

    /// A small position of a set, and the set of it alone. `None` if it has none whose arguments are Ints.
    pub fn example(&self, space: &mut Space, set: Bdd) -> Flow<Option<(Positions, Bdd)>> {
        let mut set = set.and_exists(self.ints, OPTION | Space::columns_from(FIRST_SCRATCH));
        if set.is_empty() {
            return Ok(None);
        }
        let mut numbers = Vec::new();
        for &track in &self.tracks {
            space.path = set;
            let size = space.abs(&space.int(track))?;
            let nearest = space.minimise(&size, set)?.1;
            let least = space.minimise(&space.int(track), nearest)?;
            numbers.push(least.0.as_i64());
            set = least.1;
        }
        let mut numbers = numbers.into_iter();
        let arguments = self.positions.arguments.iter().map(|shape| shape.filled(&mut || numbers.next()));
        Ok(arguments
            .collect::<Option<_>>()
            .map(|arguments| (Positions { game: self.positions.game, arguments }, set)))
    }

    /// Names one of the positions that a blockage concerns.
    pub fn placed(&self, space: &mut Space, halt: Halt) -> Halt {
        let Halt::Blocked(blockage) = halt else { return halt };
        match self.example(space, blockage.positions.unwrap_or(Bdd::NONE)) {
            Ok(example) => {
                let position = example.map(|example| example.0);
                let is_beyond = blockage.positions.is_some() && position.is_none();
                let reason =
                    if is_beyond { format!("beyond the Ints, {}", blockage.reason) } else { blockage.reason };
                Halt::Open(Box::new(Obstacle { reason, span: blockage.span, position }))
            }
            Err(halt) => halt,
        }
    }
}

/// Where two arguments change by the same loop variable, the second in terms of the first one's track, without it.
fn relative<'a>(
    space: &mut Space,
    n: &Int,
    earlier: impl Iterator<Item = (&'a Int, &'a Track)>,
) -> Flow<Option<Int>> {
    let is_simple =
        |n: &Int| matches!(n.cases(), [(_, form)] if form.divisor == 1 && form.columns() & LOCALS != 0);
    for (other, &track) in earlier.filter(|pair| is_simple(n) && is_simple(pair.0)) {
        let gap = space.subtract(n, other)?;
        if gap.columns() & LOCALS == 0 {
            return space.add(&gap, &space.int(track)).map(Some);
        }
    }
    Ok(None)
}

/// The same set of positions, on the tracks of an option.
pub fn as_option(set: Bdd) -> Bdd {
    set.renamed((0..FIRST_SCRATCH).step_by(2).map(|column| (column, column + 1)))
}

/// The sum of the absolute values.
pub fn distance(space: &mut Space, tracks: &[Track]) -> Flow<Int> {
    tracks.iter().try_fold(Int::of(0), |sum, &track| {
        let size = space.abs(&space.int(track))?;
        space.add(&sum, &size)
    })
}
