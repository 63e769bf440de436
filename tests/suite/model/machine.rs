//! Runs what the writer has written, by the manual's definitions and with none of the product's code.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::operations::mex;
use super::values::Value;

/// What a piece of code gives. A statement gives any value.
pub type Outcome = Result<Value, Stop>;

#[derive(Debug, PartialEq)]
pub enum Stop {
    /// The product must report an error.
    Error,
    /// The work is too much for the model, or the manual allows either an answer or an error.
    Unsure,
    Break,
    Continue,
    Return(Value),
}

/// A piece of a script, with what it does.
#[derive(Clone)]
pub struct Code {
    pub text: String,
    action: Rc<dyn Fn(&mut Machine) -> Outcome>,
}

#[derive(Clone)]
pub struct Routine {
    pub parameters: Vec<usize>,
    pub body: Code,
    pub is_game: bool,
}

#[derive(Clone, Default)]
pub struct Machine {
    /// By number. No two variables have the same.
    pub variables: BTreeMap<usize, Value>,
    pub routines: BTreeMap<usize, Routine>,
    /// The values of the options of the position whose rules are running.
    pub options: Vec<Value>,
    pub printed: String,
    /// The work that is left, which also bounds the depth of calls.
    pub fuel: usize,
    values: BTreeMap<(usize, Vec<Value>), Value>,
    depth: usize,
}

pub const NOTHING: Value = Value::Number(0);

impl Code {
    pub fn new(text: String, action: impl Fn(&mut Machine) -> Outcome + 'static) -> Code {
        Code { text, action: Rc::new(action) }
    }

    pub fn run(&self, machine: &mut Machine) -> Outcome {
        let value = (self.action)(machine)?;
        machine.fuel = machine.fuel.checked_sub(value.size()).ok_or(Stop::Unsure)?;
        Ok(value)
    }

    pub fn holds(&self, machine: &mut Machine) -> Result<bool, Stop> {
        Ok(self.run(machine)?.int() == 1)
    }

    pub fn run_all(codes: &[Code], machine: &mut Machine) -> Result<Vec<Value>, Stop> {
        codes.iter().map(|code| code.run(machine)).collect()
    }

    /// The same action, written another way.
    pub fn written(&self, text: String) -> Code {
        Code { text, action: Rc::clone(&self.action) }
    }
}

impl Machine {
    /// A function's result, or a position's Grundy value.
    pub fn call(&mut self, number: usize, arguments: Vec<Value>) -> Outcome {
        let (routine, key) = (self.routines[&number].clone(), (number, arguments));
        if let Some(value) = self.values.get(&key) {
            return Ok(value.clone());
        }
        if self.depth == 40 {
            return Err(Stop::Unsure);
        }
        let outer = (self.variables.clone(), std::mem::take(&mut self.options), self.depth);
        self.variables.extend(routine.parameters.into_iter().zip(key.1.clone()));
        self.depth += 1;
        let result = routine.body.run(self);
        let options = std::mem::take(&mut self.options);
        (self.variables, self.options, self.depth) = outer;
        match result {
            Ok(_) | Err(Stop::Return(_)) if routine.is_game => {
                Ok(self.values.entry(key).or_insert(mex(&options)).clone())
            }
            Ok(value) | Err(Stop::Return(value)) => Ok(value),
            // A search need not meet every position.
            Err(_) if routine.is_game => Err(Stop::Unsure),
            Err(stop) => Err(stop),
        }
    }
}
