//! Draws scripts from `games.txt`, which says how it is read.

use std::collections::HashMap;

use fastrand::Rng;

pub struct Grammar(HashMap<&'static str, Vec<String>>);

struct Draw<'a> {
    grammar: &'a Grammar,
    rng: &'a mut Rng,
    fixed: HashMap<String, String>,
}

/// Each mark of the grammar, as a game spells it and as the function that gives its values does.
const SPELLINGS: [[&str; 3]; 13] = [
    ["⟦", "move ", "seen += ["],
    ["⟧", "", "]"],
    ["⊕", "+", "^"],
    ["⊗", "*", "% 2 *"],
    ["Σ", "sum", "xor"],
    ["★", "*", ""],
    ["G(", "G(", "g("],
    ["H(", "H(", "h("],
    ["Nim(", "Nim(", "("],
    ["value(", "value(", "("],
    ["wins(", "wins(", "is_won("],
    ["loses(", "loses(", "not is_won("],
    ["return", "return", "return mex(seen)"],
];

pub struct Input {
    pub code: String,
    /// Prints the same without asking the engine.
    pub by_functions: Option<String>,
}

impl Grammar {
    pub fn read() -> Grammar {
        let (mut rules, mut name) = (HashMap::<_, Vec<String>>::new(), "");
        for line in
            include_str!("games.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#'))
        {
            if let Some(more) = line.strip_prefix("    ") {
                *rules.get_mut(name).unwrap().last_mut().unwrap() += &format!("\n{more}");
            } else if let Some(alternative) = line.strip_prefix("  ") {
                rules.entry(name).or_default().push(alternative.to_owned());
            } else {
                name = line.trim_end_matches(':');
            }
        }
        Grammar(rules)
    }

    /// The text, with one choice made for each pair of marks in it.
    pub fn expand(&self, text: &str, rng: &mut Rng) -> String {
        Draw { grammar: self, rng, fixed: HashMap::new() }.expand(text)
    }

    /// The declarations, and then each other input.
    pub fn script(&self, name: &str, rng: &mut Rng) -> Vec<Input> {
        let text = self.expand(&format!("‹{name}›"), rng);
        let (mut declarations, mut inputs) = ("fn is_won(v) = v != 0\n".to_owned(), Vec::new());
        for line in text.lines().filter(|line| !line.is_empty()) {
            if let Some(asked) = line.strip_prefix("verify ") {
                let [code, by_functions] = spellings(&format!("print({asked})"));
                inputs.push(Input { code, by_functions: Some(by_functions) });
            } else if let [head, condition, rules, claims] =
                line.split('│').map(str::trim).collect::<Vec<_>>()[..]
            {
                declarations += &declare(&head["game ".len()..], condition, rules, claims);
            } else if let Some(statement) = line.strip_prefix("ask ") {
                inputs.push(Input { code: statement.to_owned(), by_functions: None });
            } else {
                declarations += &format!("{line}\n");
            }
        }
        inputs.insert(0, Input { code: declarations, by_functions: None });
        inputs
    }
}

impl Draw<'_> {
    fn expand(&mut self, text: &str) -> String {
        let Some((before, rest)) = text.split_once('‹') else { return text.to_owned() };
        let (inner, after) = split_outside(rest, '›').unwrap();
        before.to_owned() + &self.choice(inner) + &self.expand(after)
    }

    /// What stands between one pair of marks.
    fn choice(&mut self, inner: &str) -> String {
        if let Some(alternatives) = self.grammar.0.get(inner) {
            let alternative = self.rng.choice(alternatives).unwrap();
            return self.expand(alternative);
        }
        if let Some((name, text)) = inner.strip_prefix("set ").and_then(|setting| setting.split_once('=')) {
            let text = self.expand(text);
            self.fixed.insert(name.to_owned(), text);
            return String::new();
        }
        if let Some(name) = inner.strip_prefix('=').filter(|name| !name.contains('¦')) {
            if !self.fixed.contains_key(name) {
                assert!(self.grammar.0.contains_key(name), "`{name}` has not been set");
                self.choice(&format!("set {name}=‹{name}›"));
            }
            return self.fixed[name].clone();
        }
        if let Some((Ok(low), Ok(high))) =
            inner.split_once(':').map(|(low, high)| (low.parse::<i64>(), high.parse()))
        {
            return self.rng.i64(low..=high).to_string();
        }
        let (mut alternatives, mut rest) = (Vec::new(), inner);
        while let Some((first, later)) = split_outside(rest, '¦') {
            alternatives.push(first);
            rest = later;
        }
        assert!(!alternatives.is_empty(), "the grammar has no `{inner}`");
        alternatives.push(rest);
        let alternative = self.rng.choice(alternatives).unwrap();
        self.expand(alternative)
    }
}

/// Splits at the first `mark` that is not between ‹ and ›.
fn split_outside(text: &str, mark: char) -> Option<(&str, &str)> {
    let mut depth = 0;
    text.split_once(|letter| {
        let found = depth == 0 && letter == mark;
        depth += i32::from(letter == '‹') - i32::from(letter == '›');
        found
    })
}

fn spellings(text: &str) -> [String; 2] {
    [1, 2]
        .map(|which| SPELLINGS.iter().fold(text.to_owned(), |text, mark| text.replace(mark[0], mark[which])))
}

/// The game, and the function that gives its values.
fn declare(head: &str, condition: &str, rules: &str, claims: &str) -> String {
    let ([_, function], [moves, values]) = (spellings(head), spellings(rules));
    let is_count = |parameter: &&str| parameter.chars().all(char::is_lowercase);
    let counts = head[2..head.len() - 1].split(", ").filter(is_count).map(|count| format!("{count} >= 0"));
    let conditions = counts.chain((!condition.is_empty()).then(|| condition.to_owned()));
    let checks: String = conditions.map(|condition| format!("assert {condition}; ")).collect();
    let keyword = if condition.is_empty() { "" } else { "where" };
    format!(
        "game {head} {keyword} {condition} {{\n  {moves}\n  {claims}\n}}\n\
         memo fn {function} -> Int {{\n  {checks}var seen: [Int] = []\n  {values}\n  mex(seen)\n}}\n"
    )
}
