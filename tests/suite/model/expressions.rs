//! Writes a random expression of any type.

use std::rc::Rc;

use super::machine::{Code, Machine, NOTHING, Outcome, Stop};
use super::operations::{BIT_TESTS, HALF_OPEN, OPERATIONS, Operands, Operation};
use super::values::{Type, Value};
use super::{Callee, Writer};

/// `for`s and `if`s.
#[derive(Clone)]
pub struct Clauses {
    pub text: String,
    each: Rc<[(Option<Pattern>, Code)]>,
}

#[derive(Clone)]
pub enum Pattern {
    Name(usize),
    Parts(Vec<Pattern>),
}

impl Writer<'_> {
    pub fn expression(&mut self, ty: &Type, depth: u32) -> Code {
        if *ty == Type::Small {
            return self.small(depth);
        }
        if let Some(place) = self.scope.bit.filter(|_| *ty == Type::Bool && self.rng.bool()) {
            return self.bit_test(place);
        }
        let Some(depth) = depth.checked_sub(1) else { return self.atom(ty) };
        match (self.rng.u8(..20), ty) {
            (0..3, _) if *ty != Type::Bool => self.atom(ty),
            (3, _) => self.choice(ty, depth),
            (4..7, _) if let Some(call) = self.call(ty, depth) => call,
            (7..11, Type::List(item)) => {
                let list = self.generator(item, depth, None);
                list.written(format!("[{}]", list.text))
            }
            (7..10, Type::Bool) => self.logic(depth),
            _ => self.operation(ty, depth),
        }
    }

    fn small(&mut self, depth: u32) -> Code {
        match self.rng.u8(..8) {
            0 => self.expression(&Type::Int, depth),
            1..4 => {
                let any = self.expression(&Type::Int, depth);
                Code::new(format!("({} & 3)", any.text), move |machine| {
                    Ok((any.run(machine)?.int() & 3).into())
                })
            }
            _ => self.literal(&Type::Small),
        }
    }

    /// Mostly a variable, and one of the newest.
    fn atom(&mut self, ty: &Type) -> Code {
        let fitting: Vec<usize> = self
            .scope
            .variables
            .iter()
            .rev()
            .filter(|known| known.ty == *ty)
            .map(|known| known.number)
            .collect();
        let reach = if self.rng.bool() { 2 } else { fitting.len() };
        match self.rng.choice(&fitting[..reach.min(fitting.len())]) {
            Some(&number) if self.rng.u8(..5) > 0 => variable(number),
            _ => self.literal(ty),
        }
    }

    pub fn literal(&mut self, ty: &Type) -> Code {
        let value = Value::random(self.rng, ty);
        let text = value.written(ty).replace(&i64::MIN.to_string(), "~0x7fff_ffff_ffff_ffff");
        let text = if text.starts_with(['-', '~']) { format!("({text})") } else { text };
        Code::new(text, move |_| Ok(value.clone()))
    }

    /// Its branches may hold statements, which may change what the rest of the expression reads.
    pub fn choice(&mut self, ty: &Type, depth: u32) -> Code {
        let condition = self.expression(&Type::Bool, depth);
        let branches = [(); 2].map(|()| self.block(Some(ty), depth));
        let choice = branch(condition, branches);
        choice.written(format!("({})", choice.text))
    }

    /// The compiler looks for these in loops over a range.
    fn bit_test(&mut self, place: usize) -> Code {
        let operands = vec![self.atom(&Type::Int), variable(place)];
        apply(BIT_TESTS[self.rng.usize(..BIT_TESTS.len())], operands, Vec::new())
    }

    fn logic(&mut self, depth: u32) -> Code {
        if self.rng.u8(..4) == 0 {
            let ty = self.any_type();
            let [a, b, c] = [(); 3].map(|()| self.expression(&ty, depth));
            return Code::new(format!("({} <= {} < {})", a.text, b.text, c.text), move |machine| {
                let (a, b) = (a.run(machine)?, b.run(machine)?);
                Ok((a <= b && b < c.run(machine)?).into())
            });
        }
        let ([a, b], is_or) = ([(); 2].map(|()| self.expression(&Type::Bool, depth)), self.rng.bool());
        Code::new(format!("({} {} {})", a.text, if is_or { "or" } else { "and" }, b.text), move |machine| {
            if a.holds(machine)? == is_or { Ok(is_or.into()) } else { b.run(machine) }
        })
    }

    /// A call of a function, or a question about a game.
    pub fn call(&mut self, ty: &Type, depth: u32) -> Option<Code> {
        let fits = |callee: &&Callee| {
            callee.result.as_ref().map_or([Type::Int, Type::Bool].contains(ty), |result| result == ty)
        };
        let fitting: Vec<_> = self.scope.callees.iter().filter(fits).cloned().collect();
        let callee = self.rng.choice(fitting)?;
        let call = self.applied(&callee, depth);
        Some(match (callee.result, ty) {
            (Some(_), _) => call,
            (None, Type::Int) => call.written(format!("value({})", call.text)),
            (None, _) => Code::new(format!("wins({})", call.text), move |machine| {
                Ok((call.run(machine)?.int() != 0).into())
            }),
        })
    }

    /// The first argument falls in each call that a routine makes of itself, so that recursion ends.
    pub fn applied(&mut self, callee: &Callee, depth: u32) -> Code {
        let is_own =
            |writer: &Self, number| writer.scope.variables.iter().any(|known| known.number == number);
        let (number, countdown) = (callee.number, callee.parameters[0].number);
        let mut arguments = vec![match is_own(self, countdown) {
            true => Code::new(format!("v{countdown} - 1"), move |machine| {
                Ok((machine.variables[&countdown].int() - 1).into())
            }),
            false => self.small(depth),
        }];
        for parameter in &callee.parameters[1..] {
            let is_passed_on = is_own(self, parameter.number) && parameter.number % 3 == 0;
            arguments.push(if is_passed_on {
                variable(parameter.number)
            } else {
                self.expression(&parameter.ty, depth)
            });
        }
        let listed = arguments.iter().map(|argument| argument.text.as_str()).collect::<Vec<_>>().join(", ");
        Code::new(format!("{}({listed})", callee.name()), move |machine| {
            let arguments = Code::run_all(&arguments, machine)?;
            machine.call(number, arguments)
        })
    }

    fn operation(&mut self, ty: &Type, depth: u32) -> Code {
        let (index, parameters) = loop {
            let (index, mut variables) = (self.rng.usize(..OPERATIONS.len()), [None, None]);
            let (result, parameters) = self.signatures[index].split_last().unwrap();
            // The operations that can give any type would crowd out the others.
            let is_drawn = !matches!(result, Type::Variable(_)) || self.rng.u8(..4) == 0;
            let is_favoured = self.favourites[index] || self.rng.u8(..8) == 0;
            if is_drawn && is_favoured && result.matches(ty, &mut variables) {
                let variables = variables.map(|ty| ty.unwrap_or_else(|| self.any_type()));
                break (
                    index,
                    parameters.iter().map(|parameter| parameter.with(&variables)).collect::<Vec<_>>(),
                );
            }
        };
        let (form, ..) = OPERATIONS[index];
        let name = form.split_once("($").map_or("", |(name, _)| name);
        let signature = &self.signatures[index];
        let operand = |(parameter, declared): (&Type, &Type)| match (parameter, declared) {
            (Type::List(item), Type::List(_)) if !name.is_empty() => match self.rng.u8(..3) {
                0 if parameters.len() == 1 => self.generator(item, depth, Some(name)),
                _ => self.collection(item, depth),
            },
            _ => self.expression(parameter, depth),
        };
        let operands = parameters.iter().zip(signature).map(operand).collect();
        apply(OPERATIONS[index], operands, parameters)
    }

    /// Anything that a loop can take such items from.
    fn collection(&mut self, item: &Type, depth: u32) -> Code {
        let mut kinds = vec![Type::list(item.clone()); 3];
        kinds.extend([Type::Set, Type::Grid].into_iter().filter(|kind| kind.item().as_ref() == Some(item)));
        if let Type::Pair(key, value) = item {
            kinds.push(Type::Map(key.clone(), value.clone()));
        }
        let kind = self.rng.choice(kinds).unwrap();
        self.expression(&kind, depth)
    }

    /// The items, as far as the function that `reads` them goes.
    fn generator(&mut self, item: &Type, depth: u32, reader: Option<&'static str>) -> Code {
        self.sealed(|writer| {
            let (clauses, item) = (writer.clauses(depth), writer.expression(item, depth));
            Code::new(format!("{} {}", item.text, clauses.text), move |machine| {
                let mut items = Vec::new();
                clauses.run(machine, &mut |machine| {
                    items.push(item.run(machine)?);
                    match (reader, items.last()) {
                        (Some("first"), _)
                        | (Some("any"), Some(Value::Number(1)))
                        | (Some("all"), Some(Value::Number(0))) => Err(Stop::Break),
                        _ => Ok(NOTHING),
                    }
                })?;
                Ok(items.into())
            })
        })
    }

    /// The names that they bind stay in scope.
    pub fn clauses(&mut self, depth: u32) -> Clauses {
        let (mut texts, mut each) = (Vec::new(), Vec::new());
        for index in 0..self.rng.u8(1..4) {
            if index > 0 && self.rng.u8(..3) > 0 {
                let condition = self.expression(&Type::Bool, depth);
                texts.push(format!("if {}", condition.text));
                each.push((None, condition));
            } else if self.rng.u8(..5) == 0 {
                let ends = vec![self.small(0), self.atom(&Type::Int)];
                let (source, place) =
                    (apply(HALF_OPEN, ends, Vec::new()), self.declare(&Type::Int, false).number);
                texts.push(format!("for v{place} in {}", source.text));
                each.push((Some(Pattern::Name(place)), source));
                self.scope.bit = Some(place);
            } else {
                let whole = self.any_type();
                let item = whole.item().unwrap_or(whole);
                let source = self.collection(&item, depth);
                let (text, pattern) = self.pattern(&item, false);
                texts.push(format!("for {text} in {}", source.text));
                each.push((Some(pattern), source));
            }
        }
        Clauses { text: texts.join(" "), each: each.into() }
    }

    pub fn pattern(&mut self, ty: &Type, mutable: bool) -> (String, Pattern) {
        let (parts, [open, close]) = match ty {
            Type::Pair(a, b) if self.rng.bool() => ([a, b], ['(', ')']),
            Type::List(item) if self.rng.u8(..12) == 0 => ([item, item], ['[', ']']),
            _ => {
                let number = self.declare(ty, mutable).number;
                return (format!("v{number}"), Pattern::Name(number));
            }
        };
        let [a, b] = parts.map(|part| self.pattern(part, mutable));
        (format!("{open}{}, {}{close}", a.0, b.0), Pattern::Parts(vec![a.1, b.1]))
    }
}

impl Clauses {
    pub fn run(&self, machine: &mut Machine, body: &mut dyn FnMut(&mut Machine) -> Outcome) -> Outcome {
        match self.run_from(0, machine, body) {
            Err(Stop::Break) => Ok(NOTHING),
            outcome => outcome,
        }
    }

    fn run_from(
        &self,
        index: usize,
        machine: &mut Machine,
        body: &mut dyn FnMut(&mut Machine) -> Outcome,
    ) -> Outcome {
        match self.each.get(index) {
            None => body(machine),
            Some((None, condition)) if condition.holds(machine)? => self.run_from(index + 1, machine, body),
            Some((None, _)) => Ok(NOTHING),
            Some((Some(pattern), source)) => {
                source.run(machine)?.items().iter().try_fold(NOTHING, |_, item| {
                    pattern.bind(item, machine)?;
                    self.run_from(index + 1, machine, body)
                })
            }
        }
    }
}

impl Pattern {
    pub fn bind(&self, value: &Value, machine: &mut Machine) -> Outcome {
        match self {
            Pattern::Name(number) => {
                machine.variables.insert(*number, value.clone());
                Ok(NOTHING)
            }
            Pattern::Parts(parts) if parts.len() != value.items().len() => Err(Stop::Error),
            Pattern::Parts(parts) => {
                parts.iter().zip(value.items()).try_fold(NOTHING, |_, (part, item)| part.bind(item, machine))
            }
        }
    }
}

pub fn variable(number: usize) -> Code {
    Code::new(format!("v{number}"), move |machine| Ok(machine.variables[&number].clone()))
}

pub fn branch(condition: Code, [then, otherwise]: [Code; 2]) -> Code {
    Code::new(format!("if {} {} else {}", condition.text, then.text, otherwise.text), move |machine| {
        if condition.holds(machine)? { then.run(machine) } else { otherwise.run(machine) }
    })
}

fn apply((form, _, meaning): Operation, operands: Vec<Code>, types: Vec<Type>) -> Code {
    let texts = operands.iter().map(|operand| operand.text.as_str()).chain([""]);
    let text = form.split('$').zip(texts).flat_map(<[&str; 2]>::from).collect();
    Code::new(text, move |machine| meaning(Operands(&Code::run_all(&operands, machine)?, &types)))
}
