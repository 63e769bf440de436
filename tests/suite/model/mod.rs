//! Random well-typed scripts, against a model of the language that shares no code with the compiler.
//!
//! Each piece of a script is written together with a closure that does what the manual says of it.

mod expressions;
mod machine;
mod operations;
mod statements;
mod values;

use fastrand::Rng;
use grundy::engine::Settings;

use crate::support::{Script, rounds};
use machine::{Code, Machine, Stop};
use values::Type;

/// The model's work for one statement at the top level.
const FUEL: usize = 100_000;

struct Writer<'a> {
    rng: &'a mut Rng,
    /// Of each operation: the types of its operands, then that of its result.
    signatures: &'a [Vec<Type>],
    /// A script keeps to a few types and favours a few operations, so that they meet each other often.
    types: Vec<Type>,
    favourites: Vec<bool>,
    scope: Scope,
    names: usize,
    /// How many scopes are open.
    nesting: usize,
}

/// What the code being written may use.
#[derive(Clone, Default)]
struct Scope {
    variables: Vec<Known>,
    callees: Vec<Callee>,
    may_print: bool,
    in_loop: bool,
    /// The variable of the innermost loop over a range.
    bit: Option<usize>,
    /// What `return` gives.
    result: Option<Type>,
    /// What a `move` moves to.
    game: Option<Callee>,
}

#[derive(Clone)]
struct Known {
    number: usize,
    ty: Type,
    mutable: bool,
    is_global: bool,
}

#[derive(Clone)]
struct Callee {
    number: usize,
    parameters: Vec<Known>,
    /// `None` for a game.
    result: Option<Type>,
}

impl Callee {
    fn name(&self) -> String {
        format!("{}{}", if self.result.is_some() { 'f' } else { 'G' }, self.number)
    }
}

impl<'a> Writer<'a> {
    fn new(rng: &'a mut Rng, signatures: &'a [Vec<Type>]) -> Writer<'a> {
        let mut types = vec![Type::Int];
        for _ in 0..rng.u8(1..4) {
            types.extend(std::iter::successors(Some(Type::random(rng, 2)), Type::item));
        }
        let favourites = signatures.iter().map(|_| rng.u8(..4) == 0).collect();
        let scope = Scope { may_print: true, ..Scope::default() };
        Writer { rng, signatures, types, favourites, scope, names: 0, nesting: 0 }
    }

    fn any_type(&mut self) -> Type {
        self.rng.choice(&self.types).unwrap().clone()
    }

    fn fresh(&mut self) -> usize {
        self.names += 1;
        self.names
    }

    fn declare(&mut self, ty: &Type, mutable: bool) -> Known {
        let known = Known { number: self.fresh(), ty: ty.clone(), mutable, is_global: self.nesting == 0 };
        self.scope.variables.push(known.clone());
        known
    }

    fn scoped<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.clone();
        self.nesting += 1;
        let written = write(self);
        self.nesting -= 1;
        self.scope = outer;
        written
    }

    /// For a comprehension or a `move`, which can neither be left nor change an outer variable.
    fn sealed<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        self.scoped(|writer| {
            writer.scope.variables.iter_mut().for_each(|known| known.mutable = false);
            (writer.scope.in_loop, writer.scope.result, writer.scope.game) = (false, None, None);
            write(writer)
        })
    }

    /// The inputs of a session, with what each prints, or `None` if it fails and so changes nothing.
    fn session(&mut self) -> Vec<(String, Option<String>)> {
        let (mut machine, mut text, mut inputs) = (Machine::default(), String::new(), Vec::new());
        for written in 0..60 {
            let (scope, mut trial) = (self.scope.clone(), machine.clone());
            let depth = self.rng.u32(1..4);
            let code = match self.rng.u8(..10) {
                _ if written < 8 => self.definition(1),
                0 => self.declaration(),
                1..5 => self.print(depth),
                _ => self.statement(depth),
            };
            trial.fuel = FUEL;
            match code.run(&mut trial) {
                Ok(_) => {
                    (machine, text) = (trial, text + &code.text + "\n");
                    continue;
                }
                Err(Stop::Error) if self.rng.u8(..6) == 0 => {
                    inputs.push((std::mem::take(&mut text), Some(std::mem::take(&mut machine.printed))));
                    inputs.push((code.text + "\n", None));
                }
                Err(_) => {}
            }
            self.scope = scope;
        }
        machine.fuel = usize::MAX;
        for known in &self.scope.variables {
            let print: Code = statements::printing(expressions::variable(known.number), known.ty.clone());
            print.run(&mut machine).unwrap();
            text += &(print.text + "\n");
        }
        inputs.push((text, Some(machine.printed)));
        inputs
    }
}

#[test]
fn scripts_do_what_the_manual_says() {
    let signatures: Vec<_> =
        operations::OPERATIONS.iter().map(|operation| Type::signature(operation.1)).collect();
    for mut round in rounds(40) {
        let inputs = Writer::new(&mut round.rng, &signatures).session();
        let texts: Vec<&str> = inputs.iter().map(|input| input.0.as_str()).collect();
        let saved = round.save(&texts.join("# The next input\n"));
        let mut script = Script::new(Settings { plain: round.rng.u8(..4) == 0, threads: 1 }, "");
        for (text, expected) in &inputs {
            if expected.is_none() {
                assert_eq!(script.type_error(text), None, "{saved}");
            }
            match (script.run(text), expected) {
                (Ok(printed), Some(expected)) => {
                    let differing = printed.split('\n').zip(expected.split('\n')).find(|(a, b)| a != b);
                    assert!(printed == *expected, "{saved}\nprinted and expected: {differing:#?}");
                }
                (Err(_), None) => {}
                (Ok(_), None) => panic!("{saved}\nthis should have failed:\n{text}"),
                (Err(error), Some(_)) => panic!("{saved}\n{error}"),
            }
        }
    }
}
