//! Formulas written as `known` lines.

use super::formula::{Expr, Formula, Line, Lookup};
use super::operation::{Binding, Op};
use super::survey::Quantity;

/// A list that is wider than this is spread over lines of about this width.
const LIST_WIDTH: usize = 88;

/// How the game's declaration spells a member of the family.
pub struct Names {
    pub game: String,
    /// In the order of the declaration.
    pub parameters: Vec<Parameter>,
}

pub struct Parameter {
    pub name: String,
    pub free: bool,
    /// A condition on it that every line gets.
    pub condition: Option<String>,
}

impl Names {
    pub fn free(&self) -> impl Iterator<Item = &str> {
        self.parameters.iter().filter(|parameter| parameter.free).map(|free| free.name.as_str())
    }
}

pub(super) struct Writer<'a> {
    pub names: &'a Names,
    pub quantity: Quantity,
}

impl Writer<'_> {
    /// The lines of `formula`, each also under the family's conditions and the `guards`.
    pub fn claims(&self, formula: &Formula, guards: &[Expr]) -> String {
        let comments = formula.sequences().into_iter().flat_map(|numbers| &numbers.rule);
        let lines = match self.quantity {
            Quantity::Value => formula.lines.clone(),
            Quantity::Losing => joined(formula),
        };
        let claims = lines.iter().map(|line| self.claim(line, guards));
        comments.map(|rule| format!("# {rule}")).chain(claims).collect::<Vec<_>>().join("\n")
    }

    fn claim(&self, line: &Line, guards: &[Expr]) -> String {
        let claim = match self.quantity {
            Quantity::Value => format!("known value = {}", self.number(&line.result, Binding::Or)),
            Quantity::Losing => format!("known losing = {}", self.condition(&line.result, Binding::Or)),
        };
        self.conditional(claim, guards.iter().chain(&line.condition))
    }

    /// A `known` line under the family's conditions and these.
    pub fn conditional<'e>(&self, claim: String, conditions: impl Iterator<Item = &'e Expr>) -> String {
        let fixed = self.names.parameters.iter().filter_map(|parameter| parameter.condition.clone());
        let own = conditions.map(|condition| self.condition(condition, Binding::And));
        let conditions: Vec<String> = fixed.chain(own).collect();
        if conditions.is_empty() { claim } else { format!("{claim} if {}", conditions.join(" and ")) }
    }

    fn is_bool(&self, expr: &Expr) -> bool {
        expr.is_condition() || matches!(expr, Expr::Recall(_)) && self.quantity == Quantity::Losing
    }

    /// An expression as an Int, in parentheses if it binds less tightly than `loosest`.
    fn number(&self, expr: &Expr, loosest: Binding) -> String {
        let (text, binding) = self.text(expr);
        if self.is_bool(expr) { format!("int({text})") } else { enclosed(text, binding, loosest) }
    }

    /// An expression that is 0 or 1, as a Bool.
    fn condition(&self, expr: &Expr, loosest: Binding) -> String {
        let (text, binding) = match expr {
            Expr::Int(truth) => ((*truth == 1).to_string(), Binding::Atom),
            _ if self.is_bool(expr) => self.text(expr),
            _ => self.text(&as_condition(expr)),
        };
        enclosed(text, binding, loosest)
    }

    fn text(&self, expr: &Expr) -> (String, Binding) {
        let any = |expr| self.number(expr, Binding::Or);
        match expr {
            Expr::Int(n) => (n.to_string(), if *n < 0 { Binding::Product } else { Binding::Atom }),
            Expr::Parameter(index) => {
                (self.names.free().nth(*index).expect("a formula uses free parameters").into(), Binding::Atom)
            }
            Expr::Apply(Op::Not, operands)
                if let Expr::Look(Lookup::Contains, numbers, key) = &operands[0] =>
            {
                (
                    format!("{} not in {}", self.number(key, Binding::Sum), list(&numbers.items)),
                    Binding::Comparison,
                )
            }
            Expr::Apply(op, operands) => self.operation(*op, operands),
            Expr::Recall(arguments) => (self.recall(arguments), Binding::Atom),
            Expr::If(parts) => {
                let condition = self.condition(&parts[0], Binding::Or);
                (
                    format!("if {condition} {{ {} }} else {{ {} }}", any(&parts[1]), any(&parts[2])),
                    Binding::Or,
                )
            }
            Expr::Look(lookup, numbers, key) => {
                let (list, operand) = (list(&numbers.items), self.number(key, Binding::Sum));
                match lookup {
                    Lookup::Item => (format!("{list}[{}]", any(key)), Binding::Atom),
                    Lookup::Contains => (format!("{operand} in {list}"), Binding::Comparison),
                    Lookup::Rank => {
                        let taken = |name: &String| self.names.free().any(|free| free == name);
                        let names =
                            std::iter::successors(Some("step".to_owned()), |name| Some(format!("{name}_")));
                        let step =
                            names.into_iter().find(|name| !taken(name)).expect("there are endless names");
                        (format!("sum(1 for {step} in {list} if {step} <= {operand})"), Binding::Atom)
                    }
                }
            }
        }
    }

    fn operation(&self, op: Op, operands: &[Expr; 2]) -> (String, Binding) {
        let spelling = op.spelling();
        let template = spelling.template;
        let piece = |(at, letter): (usize, char)| {
            let Some(index) = "XY".find(letter) else { return letter.to_string() };
            let is_argument = template[..at].ends_with('(') && template[at + 1..].starts_with(')');
            let loosest = if is_argument { Binding::Or } else { spelling.operands[index] };
            match op {
                Op::Not | Op::And | Op::Or => self.condition(&operands[index], loosest),
                _ => self.number(&operands[index], loosest),
            }
        };
        (template.char_indices().map(piece).collect(), spelling.binding)
    }

    fn recall(&self, arguments: &[Expr; 2]) -> String {
        let mut free = arguments.iter().map(|argument| self.number(argument, Binding::Or));
        let argument =
            |parameter: &Parameter| if parameter.free { free.next() } else { Some(parameter.name.clone()) };
        let arguments: Vec<String> = self.names.parameters.iter().filter_map(argument).collect();
        let question = if self.quantity == Quantity::Value { "value" } else { "loses" };
        format!("{question}({}({}))", self.names.game, arguments.join(", "))
    }
}

/// The lines of a formula for the outcome. Where one of the last two says just `true` or `false`, they
/// are joined, as long as that stays short.
fn joined(formula: &Formula) -> Vec<Line> {
    const LONGEST_JOINED: usize = 40;
    let mut lines = formula.lines.clone();
    while let [.., Line { result, condition: Some(condition) }, last] = &lines[..] {
        let (when, truth, otherwise) = match (result, &last.result) {
            (Expr::Int(truth), otherwise) => (condition.clone(), *truth, otherwise),
            (otherwise, Expr::Int(truth)) => (condition.negated(), *truth, otherwise),
            _ => break,
        };
        let result = match (truth, otherwise) {
            (1, Expr::Int(0)) => when,
            (0, Expr::Int(1)) => when.negated(),
            _ if when.size() + otherwise.size() > LONGEST_JOINED => break,
            (1, _) => when.with(Op::Or, otherwise.clone()),
            _ => when.negated().with(Op::And, otherwise.clone()),
        };
        lines.truncate(lines.len() - 2);
        lines.push(Line { result, condition: None });
    }
    lines
}

/// The condition that a number, which is 0 or 1, is 1.
fn as_condition(number: &Expr) -> Expr {
    match number {
        Expr::Look(Lookup::Item, numbers, index) => {
            let ones = (0..).zip(&numbers.items).filter(|pair| *pair.1 == 1).map(|pair| pair.0);
            Expr::clone(index).look(Lookup::Contains, ones.collect())
        }
        Expr::Apply(Op::Sub, operands) if operands[0] == Expr::Int(1) => match &operands[1] {
            recall @ Expr::Recall(_) => recall.negated(),
            other => other.clone().with(Op::Equal, 0),
        },
        _ => number.clone().with(Op::Equal, 1),
    }
}

fn enclosed(text: String, binding: Binding, loosest: Binding) -> String {
    if binding > loosest { format!("({text})") } else { text }
}

fn list(items: &[i64]) -> String {
    let mut rows: Vec<String> = Vec::new();
    for item in items.iter().map(i64::to_string) {
        match rows.last_mut() {
            Some(row) if row.len() + item.len() < LIST_WIDTH => *row += &format!(", {item}"),
            _ => rows.push(item),
        }
    }
    if rows.len() > 1 { format!("[\n  {},\n]", rows.join(",\n  ")) } else { format!("[{}]", rows.concat()) }
}
