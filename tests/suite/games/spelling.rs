//! The ways in which a script may write the same games.

use fastrand::Rng;

use super::model::{COUNTER, Move, NIM, Number};

const NAMES: [&str; COUNTER + 2] = ["a", "b", "c", "d", "k", "j"];

pub struct Spelling {
    axes: usize,
    /// For each axis, its parameter is `sign * number + shift`, or else the number as a count.
    signed: Vec<Option<(i64, i64)>>,
    is_tuple: bool,
    /// The one number is the mask of a Set of this many possible members.
    set: Option<i64>,
    /// Some guard has no normal form.
    is_opaque: bool,
}

fn show(number: &Number) -> String {
    match number {
        Number::Literal(number) => format!("({number})"),
        Number::Variable(variable) => NAMES[*variable].into(),
        Number::Apply("data", operands) => format!("data[{}]", show(&operands[0])),
        Number::Apply(name, operands) => {
            let operands: Vec<String> = operands.iter().map(show).collect();
            match name.starts_with(char::is_alphabetic) && *name != "or" {
                true => format!("{name}({})", operands.join(", ")),
                false => format!("({})", operands.join(&format!(" {name} "))),
            }
        }
    }
}

impl Spelling {
    pub fn new(axes: usize, bits: Option<i64>, is_opaque: bool, rng: &mut Rng) -> Spelling {
        let (is_signed, set) = (rng.u8(..3) == 0, bits.filter(|_| rng.u8(..4) == 0));
        let signed = (0..axes)
            .map(|_| (is_signed && set.is_none()).then(|| ([1, -1][rng.usize(..2)], rng.i64(-99..99))))
            .collect();
        Spelling { axes, signed, is_tuple: axes > 1 && rng.u8(..4) == 0, set, is_opaque }
    }

    /// A position, from the text of its numbers.
    pub fn position(&self, game: usize, numbers: &[String]) -> String {
        let argument = |(number, signed): (&String, &Option<(i64, i64)>)| match (signed, self.set) {
            (_, Some(bits)) => format!("set(i for i in 0..<{bits} if ({number}) >> i & 1 == 1)"),
            (Some((sign, shift)), _) => format!("({sign}) * {number} + ({shift})"),
            (None, _) => number.clone(),
        };
        let arguments = numbers.iter().zip(&self.signed).map(argument).collect::<Vec<_>>().join(", ");
        match game {
            NIM => format!("*({})", numbers[0]),
            _ if self.is_tuple => format!("G{game}(({arguments}))"),
            _ => format!("G{game}({arguments})"),
        }
    }

    pub fn script(&self, games: &[Vec<Move>], rng: &mut Rng) -> String {
        let mut script = "let data = [(i * i * 7 + i * 31) % 101 for i in 0..<64]\n".to_owned();
        script += "fn always(n: Int) -> Bool = n > -5 or always(-n)\n";
        let names = &NAMES[..self.axes];
        for (game, moves) in games.iter().enumerate() {
            let given = |(name, signed): (&&str, &Option<_>)| format!("{name}{}", signed.map_or("", |_| "0"));
            let given: Vec<String> = names.iter().zip(&self.signed).map(given).collect();
            let (mut parameters, mut body) = (given.join(", ").replace('0', "0: Int"), String::new());
            if self.is_tuple {
                parameters = format!("at: ({})", vec!["Int"; self.axes].join(", "));
                body += &format!("  let ({}) = at\n", given.join(", "));
            }
            for (name, signed) in names.iter().zip(&self.signed) {
                body.extend(
                    signed.map(|(sign, shift)| format!("  let {name} = ({name}0 - ({shift})) * ({sign})\n")),
                );
            }
            if let Some(bits) = self.set {
                (parameters, body) =
                    ("s: Set".into(), format!("  let a = sum(1 << i for i in 0..<{bits} if i in s)\n"));
            }
            for (index, written) in moves.iter().enumerate() {
                body += &format!(
                    "  {}\n",
                    self.statement(written, &format!("allows{game}_{index}"), &mut script, rng)
                );
            }
            script += &format!("game G{game}({parameters}) {{\n{body}}}\n");
        }
        script
    }

    fn statement(&self, written: &Move, helper: &str, script: &mut String, rng: &mut Rng) -> String {
        let part = |(game, numbers): &(usize, Vec<Number>)| {
            self.position(*game, &numbers.iter().map(show).collect::<Vec<_>>())
        };
        let parts: Vec<String> = written.parts.iter().map(part).collect();
        let sum = match &parts[..] {
            _ if written.wins_at_once => "Win()".into(),
            [] => ["*0", "*(a - a)", "sum(Nim(h) for h in 1..0)"]
                [rng.usize(..2 + usize::from(self.is_opaque))]
            .into(),
            _ => parts.join(" + "),
        };
        let mut guards: Vec<String> =
            written.guards.iter().map(show).chain(self.is_opaque.then(|| "always(a)".into())).collect();
        if guards.is_empty() {
            guards.push("true".into());
        }
        let mut guard = guards.join(" and ");
        if rng.u8(..4) == 0 {
            let call = format!(
                "{helper}({})",
                [&NAMES[..self.axes], &NAMES[COUNTER..][..written.loops.len()]].concat().join(", ")
            );
            *script += &format!("fn {call} = {guard}\n");
            guard = call;
        }
        let loops = || {
            written
                .loops
                .iter()
                .zip(&NAMES[COUNTER..])
                .map(|((first, last), name)| (name, show(first), show(last)))
        };
        let clauses =
            loops().map(|(name, first, last)| format!("for {name} in {first}..{last} ")).collect::<String>()
                + &format!("if {guard}");
        let offer = match rng.u8(..4) {
            0 if !parts.is_empty() => format!("var g = {}; move g", parts.join("; g += ")),
            _ => format!("move {sum}"),
        };
        match rng.u8(..8) {
            0 if !written.wins_at_once => format!("let gs = [{sum} {}{clauses}]; move g for g in gs", if written.loops.is_empty() { "for _ in 1..1 " } else { "" }),
            0..=3 => format!("move {sum} {clauses}"),
            style => loops().rev().fold(format!("if {guard} {{ {offer} }}"), |body, (name, first, last)| match style {
                4 => format!("var {name} = {first}; while {name} <= {last} {{ {body}; {name} += 1 }}"),
                5 => format!("var {name} = {last}; while {name} > {first} - 1 {{ {body}; {name} = {name} - 1 }}"),
                6 => format!("let end = {last}; for {name} in {first}..end + 3 {{ if {name} > end {{ break }}; {body} }}"),
                _ => format!("for {name} in {last}..{first} by -1 {{ if a < 0 {{ continue }}; {body} }}"),
            }),
        }
    }
}
