//! Writes a proof as commands for Walnut (Mousavi, 2016), which decides them with automata, for all natural numbers.
//! Mignoty, Renard, Rigo and Whiteland (2025) check games in this way.

mod logic;
mod operations;
mod translation;

use std::fmt::Write;

use super::{Automaton, Measure, Numeration, Proof, Shape, World};
use crate::base::error::Result;
use crate::ir::{BinaryOp, ClaimKind, Game};
use logic::{Context, FALSE, Linear, Number, TRUE, all, any, compare, not, number, unsupported};
use translation::{Term, Translation};

/// A position's numbers are `p0`, `p1` and so on, since Walnut takes arguments in alphabetical order.
const MOST_NUMBERS: usize = 10;

pub struct Files {
    pub commands: String,
    /// The name and the text of each automaton, which Walnut reads only from a file of its own.
    pub automata: Vec<(String, String)>,
}

struct Export<'a> {
    translation: Translation<'a>,
    proof: &'a Proof,
    /// The variables of a position, and its arguments.
    names: Vec<String>,
    arguments: Vec<Term>,
    /// Each is `def` or `eval` with a name, and a formula.
    commands: Vec<(String, String)>,
}

pub fn files(world: &mut dyn World, proof: &Proof) -> Result<Files> {
    let root = &proof.covered[0];
    let game = world.game(root.game);
    if proof.derives || proof.covered[1..].iter().any(|other| !world.is_nim(other.game)) {
        return Err(unsupported("options that have no claim of this game").at(game.span));
    }
    let (mut names, mut arguments) = (Vec::new(), Vec::new());
    for (shape, parameter) in root.arguments.iter().zip(&game.parameters) {
        arguments.push(Term::of(shape, &mut || {
            names.push(format!("p{}", names.len()));
            let fits = parameter.is_count && names.len() <= MOST_NUMBERS;
            fits.then(|| Term::Int(variable(&names[names.len() - 1])))
                .ok_or_else(|| unsupported("a parameter that is not a count"))
        })?);
    }
    if names.is_empty() {
        return Err(unsupported("a game with only one position"));
    }
    let mut export =
        Export { translation: Translation::new(world), proof, names, arguments, commands: Vec::new() };
    export.game(&game)?;
    Ok(export.files())
}

impl Export<'_> {
    fn add(&mut self, command: &str, formula: String) {
        self.commands.push((command.to_owned(), formula));
    }

    /// A predicate of positions. Each variable has to be mentioned.
    fn define(&mut self, name: &str, more: &[String], formula: String) {
        let mentions = self.names.iter().chain(more).map(|name| format!("{name}>=0"));
        let formula = if formula == FALSE { format!("{}<0", self.names[0]) } else { formula };
        self.add(&format!("def {name}"), all(mentions.chain([formula])));
    }

    fn game(&mut self, game: &Game) -> Result<()> {
        let (own, options) =
            (self.names.join(","), self.names.iter().map(|name| name.replace('p', "q")).collect::<Vec<_>>());
        let exists =
            game.condition.as_ref().map(|condition| self.translation.value_of(condition, &self.arguments));
        self.define("g_position", &[], exists.transpose()?.map_or(TRUE.to_owned(), |exists| exists.truth()));
        let moves = self.translation.moves_of(game.written_rules(), &self.arguments)?;
        let (mut steps, mut escapes) = (Vec::new(), Vec::new());
        for (path, part) in
            moves.iter().flat_map(|(path, sum)| sum.items().iter().map(move |part| (path, &part.1)))
        {
            if let Some(numbers) = self.numbers(part)? {
                let ties = options.iter().zip(&numbers).map(|(name, n)| compare(&variable(name), "=", n));
                steps.push(path.close(all(ties.collect::<Result<Vec<_>>>()?)));
                escapes.push(path.close(not(&self.applied("g_position", &numbers, None)?)));
            }
        }
        self.define("g_step", &options, any(steps));
        self.define("g_escapes", &[], any(escapes));
        let (each, theirs) = (format!("A{own} $g_position({own}) =>"), options.join(","));
        self.add("eval options_exist", format!("{each} ~$g_escapes({own})"));
        let falls = self.falls(&options)?;
        self.add("eval play_ends", format!("{each} (A{theirs} $g_step({own},{theirs}) => {falls})"));
        for kind in [ClaimKind::Value, ClaimKind::Losing, ClaimKind::MisereLosing] {
            if self.proof.lines[0].iter().any(|&line| game.claims[line].kind == kind) {
                self.claims(game, kind, &moves, &each)?;
            }
        }
        Ok(())
    }

    /// Each predicate pairs a position with a number v: its value, or 0 if it is lost and 1 if not.
    fn claims(&mut self, game: &Game, kind: ClaimKind, moves: &[(Context, Term)], each: &str) -> Result<()> {
        let name = ["value", "outcome", "misere"][kind as usize];
        let (claimed, own, v) = (format!("g_{name}"), self.names.join(","), variable("v"));
        let (mut left, mut lines) = (TRUE.to_owned(), Vec::new());
        for claim in
            self.proof.lines[0].iter().map(|&line| &game.claims[line]).filter(|claim| claim.kind == kind)
        {
            let applies = claim
                .condition
                .as_ref()
                .map(|condition| self.translation.value_of(condition, &self.arguments));
            let applies = applies.transpose()?.map_or(TRUE.to_owned(), |applies| applies.truth());
            let result = match self.translation.value_of(&claim.result, &self.arguments)? {
                Term::Bool(loses) => Term::Bool(not(&loses)),
                value => value,
            };
            lines.push(all([left.clone(), applies.clone(), compare(&v, "=", &result.int()?)?]));
            left = all([left, not(&applies)]);
        }
        self.define(&claimed, &["v".into()], any(lines));
        let mut options = Vec::new();
        for (path, sum) in moves {
            let (mut path, mut total, parts) = (path.clone(), None, sum.fixed_items()?);
            for part in &parts {
                let value = match (self.numbers(part)?, part) {
                    _ if kind != ClaimKind::Value && parts.len() > 1 => {
                        return Err(unsupported("the outcome of a sum"));
                    }
                    (Some(numbers), _) => {
                        let result = self.translation.variable();
                        path = path.with(&[&result], [self.applied(&claimed, &numbers, Some(&result))?]);
                        variable(&result)
                    }
                    (None, Term::Position(_, heap)) if kind == ClaimKind::Value => heap[0].int()?,
                    _ => return Err(unsupported("the outcome of another game")),
                };
                total = Some(total.map_or(Ok(value.clone()), |total| {
                    self.translation.binary(BinaryOp::Xor, &total, &value)
                })?);
            }
            options.push(path.close(compare(&v, "=", &total.unwrap_or_else(|| number(Linear::default())))?));
        }
        self.define(&format!("{claimed}_option"), &["v".into()], any(options));
        let (has, reaches) =
            (format!("${claimed}({own},v)"), |v: &str| format!("${claimed}_option({own},{v})"));
        let wins = match kind {
            ClaimKind::MisereLosing => format!("({} | ~(Eu {}))", reaches("0"), reaches("u")),
            _ => reaches("0"),
        };
        let step = match kind {
            ClaimKind::Value => format!("(Ev {has} & ~{} & (Au u<v => {}))", reaches("v"), reaches("u")),
            _ => format!("(Ev {has} & (v=1 <=> {wins}))"),
        };
        self.add(&format!("eval {name}_step"), format!("{each} {step}"));
        Ok(())
    }

    /// The open numbers of a part. `None` if it is a heap of Nim.
    fn numbers(&self, part: &Term) -> Result<Option<Vec<Number>>> {
        let (root, Term::Position(game, arguments)) = (&self.proof.covered[0], part) else {
            return Err(unsupported("this move"));
        };
        let open = arguments.iter().zip(&root.arguments).filter(|pair| *pair.1 == Shape::AnyInt);
        (*game == root.game).then(|| open.map(|pair| pair.0.int()).collect()).transpose()
    }

    fn applied(&mut self, predicate: &str, numbers: &[Number], last: Option<&str>) -> Result<String> {
        let variables: Vec<String> = numbers.iter().map(|_| self.translation.variable()).collect();
        let conditions = variables
            .iter()
            .zip(numbers)
            .map(|(name, n)| compare(&variable(name), "=", n))
            .collect::<Result<_>>()?;
        let call = format!(
            "${predicate}({})",
            variables.iter().map(String::as_str).chain(last).collect::<Vec<_>>().join(",")
        );
        Ok(Context { variables, conditions }.close(call))
    }

    /// That the rank of an option is lower. Among all natural numbers, that ends play only if it cannot be negative.
    fn falls(&self, options: &[String]) -> Result<String> {
        let mut falls = format!("{}<0", self.names[0]);
        for measure in self.proof.rank.iter().rev() {
            let weights = match measure {
                Measure::Stage(_) => continue,
                Measure::Weighted(weights) if weights.iter().all(|&weight| weight >= 0) => weights,
                _ => return Err(unsupported("play that ends only because Ints are bounded")),
            };
            let of = |names: &[String]| {
                names.iter().zip(weights).fold(Linear::default(), |sum, (name, &weight)| {
                    sum.plus(&Linear::variable(name), weight.into())
                })
            };
            let (before, after) = (of(&self.names), of(options));
            falls = any([after.compared("<", &before)?, all([after.compared("=", &before)?, falls])]);
        }
        Ok(falls)
    }

    /// They have no comments, which Walnut 6 lacks.
    fn files(self) -> Files {
        let Translation { numeration, definitions, automata, .. } = self.translation;
        let digits = match numeration.unwrap_or(Numeration::BINARY) {
            Numeration::ZECKENDORF => "msd_fib".to_owned(),
            Numeration::PELL => "msd_pell".to_owned(),
            base => format!("msd_{}", base.radix()),
        };
        let mut commands = String::new();
        let automata: Vec<(String, String)> = automata
            .iter()
            .enumerate()
            .map(|(index, automaton)| {
                (format!("{}.txt", automaton_name(index)), word_automaton(automaton, &digits))
            })
            .collect();
        definitions.iter().for_each(|definition| _ = writeln!(commands, "{definition}"));
        self.commands
            .iter()
            .for_each(|(command, formula)| _ = writeln!(commands, "{command} \"?{digits} {formula}\";"));
        Files { commands, automata }
    }
}

fn variable(name: &str) -> Number {
    number(Linear::variable(name))
}

fn automaton_name(index: usize) -> String {
    format!("GRUNDY{index}")
}

fn word_automaton(automaton: &Automaton, digits: &str) -> String {
    let mut text = vec![digits; automaton.inputs].join(" ") + "\n";
    for (index, state) in automaton.states.iter().enumerate() {
        _ = writeln!(text, "\n{index} {}", state.result);
        for (tuple, next) in state.next.iter().enumerate() {
            _ = writeln!(
                text,
                "{} -> {next}",
                automaton.digits(tuple).iter().map(usize::to_string).collect::<Vec<_>>().join(" ")
            );
        }
    }
    text
}
