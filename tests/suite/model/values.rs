//! Types and values, held in the simplest way that the manual allows.

use std::rc::Rc;

use fastrand::Rng;

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    Int,
    Bool,
    Char,
    Set,
    Grid,
    List(Rc<Type>),
    Pair(Rc<Type>, Rc<Type>),
    Map(Rc<Type>, Rc<Type>),
    /// In a signature: an Int that is best kept small, as an index or an exponent is.
    Small,
    /// In a signature: `T` or `U`.
    Variable(usize),
}

/// A Set, a Grid or a map is the ascending list of its items, so the derived order is the language's.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Value {
    Number(i64),
    Items(Rc<[Value]>),
}

/// Where representations change: key bytes, small Sets, table cells, lengths and Ints themselves.
const EDGES: [i64; 12] =
    [63, 64, 128, 250, 256, 1 << 15, 1 << 23, 1 << 31, 1 << 32, 3_037_000_500, 1 << 62, i64::MAX];
const LETTERS: [char; 10] = ['a', 'a', 'b', '#', '.', '1', '-', 'ú', 'û', '石'];

impl Type {
    pub fn list(item: Type) -> Type {
        Type::List(item.into())
    }

    pub fn random(rng: &mut Rng, depth: u32) -> Type {
        match rng.u8(..if depth == 0 { 9 } else { 18 }) {
            0..5 => Type::Int,
            5 => Type::Bool,
            6 => Type::Char,
            7 => Type::Set,
            8 => Type::Grid,
            9..12 => Type::list(Type::Int),
            12..15 => Type::list(Type::random(rng, depth - 1)),
            15..17 => Type::Pair(Type::random(rng, depth - 1).into(), Type::random(rng, depth - 1).into()),
            _ => Type::Map(Type::random(rng, depth - 1).into(), Type::random(rng, depth - 1).into()),
        }
    }

    /// The types in a signature, such as `[T], Small -> (T, Int)`.
    pub fn signature(text: &str) -> Vec<Type> {
        let spaced = ["[", "]", "("]
            .iter()
            .fold(text.to_owned(), |text, mark| text.replace(mark, &format!(" {mark} ")));
        let mut words = spaced.split([' ', ',', ')', ':', '-', '>']).filter(|word| !word.is_empty());
        std::iter::from_fn(|| Type::read(&mut words)).collect()
    }

    fn read<'a>(words: &mut impl Iterator<Item = &'a str>) -> Option<Type> {
        Some(match words.next()? {
            "]" => return None,
            "(" => Type::Pair(Type::read(words)?.into(), Type::read(words)?.into()),
            "[" => match (Type::read(words)?, Type::read(words)) {
                (item, None) => Type::list(item),
                (key, Some(value)) => words.next().map(|_| Type::Map(key.into(), value.into()))?,
            },
            "Int" => Type::Int,
            "Bool" => Type::Bool,
            "Char" => Type::Char,
            "Set" => Type::Set,
            "Grid" => Type::Grid,
            "Str" => Type::list(Type::Char),
            "Small" => Type::Small,
            variable => Type::Variable(["T", "U"].iter().position(|&name| name == variable).unwrap()),
        })
    }

    /// Whether this type of a signature can be `actual`, given what its variables stand for so far.
    pub fn matches(&self, actual: &Type, variables: &mut [Option<Type>; 2]) -> bool {
        match (self, actual) {
            (&Type::Variable(index), _) => variables[index].get_or_insert(actual.clone()) == actual,
            (Type::List(a), Type::List(b)) => a.matches(b, variables),
            (Type::Pair(a, b), Type::Pair(c, d)) | (Type::Map(a, b), Type::Map(c, d)) => {
                a.matches(c, variables) && b.matches(d, variables)
            }
            _ => self == actual,
        }
    }

    pub fn with(&self, variables: &[Type; 2]) -> Type {
        match self {
            &Type::Variable(index) => variables[index].clone(),
            Type::List(item) => Type::list(item.with(variables)),
            Type::Pair(a, b) => Type::Pair(a.with(variables).into(), b.with(variables).into()),
            Type::Map(a, b) => Type::Map(a.with(variables).into(), b.with(variables).into()),
            _ => self.clone(),
        }
    }

    /// What a loop over it gives.
    pub fn item(&self) -> Option<Type> {
        match self {
            Type::List(item) => Some(Type::clone(item)),
            Type::Set => Some(Type::Int),
            Type::Grid => Some(Type::Pair(Type::Int.into(), Type::Int.into())),
            Type::Map(key, value) => Some(Type::Pair(key.clone(), value.clone())),
            _ => None,
        }
    }

    pub fn name(&self) -> String {
        match self {
            Type::List(item) => format!("[{}]", item.name()),
            Type::Pair(a, b) => format!("({}, {})", a.name(), b.name()),
            Type::Map(key, value) => format!("[{}: {}]", key.name(), value.name()),
            _ => format!("{self:?}"),
        }
    }
}

impl Value {
    pub fn of(items: impl IntoIterator<Item: Into<Value>>) -> Value {
        Value::Items(items.into_iter().map(Into::into).collect())
    }

    /// The items, ascending and without repeats.
    pub fn set(items: impl IntoIterator<Item: Into<Value>>) -> Value {
        Value::of(items.into_iter().map(Into::into).collect::<std::collections::BTreeSet<Value>>())
    }

    pub fn int(&self) -> i64 {
        let &Value::Number(number) = self else { panic!("{self:?} is not a number") };
        number
    }

    pub fn items(&self) -> &[Value] {
        let Value::Items(items) = self else { panic!("{self:?} has no items") };
        items
    }

    pub fn size(&self) -> usize {
        if let Value::Items(items) = self { 1 + items.iter().map(Value::size).sum::<usize>() } else { 1 }
    }

    /// No list in it is empty, so its literal says what its type is.
    pub fn random(rng: &mut Rng, ty: &Type) -> Value {
        let len = if rng.u8(..12) == 0 { rng.usize(7..40) } else { rng.usize(1..6) };
        let nested_len = if ty.item().is_some_and(|item| item.item().is_some()) { len.min(4) } else { len };
        match ty {
            Type::Int => match rng.u8(..10) {
                0 => (EDGES[rng.usize(..EDGES.len())] ^ -rng.i64(0..=1)).saturating_add(rng.i64(-2..=2)),
                1 => rng.i64(-9..0),
                2 => rng.i64(0..300),
                _ => rng.i64(0..10),
            }
            .into(),
            Type::Small => rng.i64(0..4).into(),
            Type::Bool => rng.bool().into(),
            Type::Char => (LETTERS[rng.usize(..LETTERS.len())] as i64).into(),
            Type::Set => {
                let members = [0..6, 0..6, 58..66, 0..200][rng.usize(..4)].clone();
                Value::set((0..len).map(|_| rng.i64(members.clone())))
            }
            Type::Grid => {
                let (height, width) = [(2, 3), (3, 3), (4, 4), (7, 9), (2, 70), (12, 12)][rng.usize(..6)];
                Value::set((0..2 * len).map(|_| (rng.i64(0..height), rng.i64(0..width))))
            }
            Type::List(item) => Value::of((0..nested_len).map(|_| Value::random(rng, item))),
            Type::Pair(a, b) => (Value::random(rng, a), Value::random(rng, b)).into(),
            Type::Map(key, value) => {
                let entries = (0..len.min(5)).map(|_| (Value::random(rng, key), Value::random(rng, value)));
                Value::of(entries.collect::<std::collections::BTreeMap<_, _>>())
            }
            Type::Variable(_) => unreachable!(),
        }
    }

    /// As it would be typed.
    pub fn written(&self, ty: &Type) -> String {
        let each =
            |write: &dyn Fn(&Value) -> String| self.items().iter().map(write).collect::<Vec<_>>().join(", ");
        let fields = |pair: &Value, a, between, b| {
            format!("{}{between}{}", pair.items()[0].written(a), pair.items()[1].written(b))
        };
        match ty {
            Type::Bool => (self.int() == 1).to_string(),
            Type::Char if self.letter() == '\'' => "'\\''".to_owned(),
            Type::Char => format!("'{}'", self.letter().to_string().replace('\\', "\\\\")),
            Type::List(item) if **item == Type::Char => {
                format!("\"{}\"", self.printed(ty).replace('\\', "\\\\").replace('"', "\\\""))
            }
            Type::List(item) => format!("[{}]", each(&|value| value.written(item))),
            Type::Pair(a, b) => format!("({})", fields(self, a, ", ", b)),
            Type::Map(..) if self.items().is_empty() => "[:]".to_owned(),
            Type::Map(key, value) => format!("[{}]", each(&|entry| fields(entry, key, ": ", value))),
            Type::Set => format!("set([{}])", each(&|member| member.int().to_string())),
            Type::Grid => {
                let mark = |cell: (i64, i64)| {
                    if self.items().binary_search(&cell.into()).is_ok() { '#' } else { '.' }
                };
                let width = self.extent(1);
                let rows =
                    (0..self.extent(0)).map(|row| (0..width).map(|column| mark((row, column))).collect());
                format!("grid({:?})", rows.collect::<Vec<String>>())
            }
            _ => self.int().to_string(),
        }
    }

    /// As `print` shows it.
    pub fn printed(&self, ty: &Type) -> String {
        match ty {
            Type::Char => self.letter().into(),
            Type::List(item) if **item == Type::Char => self.items().iter().map(Value::letter).collect(),
            _ => self.written(ty),
        }
    }

    /// A Grid's height, or its width.
    pub fn extent(&self, axis: usize) -> i64 {
        self.items().iter().map(|cell| cell.items()[axis].int() + 1).max().unwrap_or(0)
    }

    fn letter(&self) -> char {
        char::from_u32(self.int() as u32).unwrap()
    }
}

impl From<i64> for Value {
    fn from(number: i64) -> Value {
        Value::Number(number)
    }
}

impl From<usize> for Value {
    fn from(number: usize) -> Value {
        Value::Number(number as i64)
    }
}

impl From<bool> for Value {
    fn from(truth: bool) -> Value {
        Value::Number(truth.into())
    }
}

impl From<String> for Value {
    fn from(text: String) -> Value {
        Value::of(text.chars().map(|letter| letter as i64))
    }
}

impl From<&Value> for Value {
    fn from(value: &Value) -> Value {
        value.clone()
    }
}

impl From<&[Value]> for Value {
    fn from(items: &[Value]) -> Value {
        Value::of(items)
    }
}

impl<T: Into<Value>> From<Vec<T>> for Value {
    fn from(items: Vec<T>) -> Value {
        Value::of(items)
    }
}

impl<A: Into<Value>, B: Into<Value>> From<(A, B)> for Value {
    fn from((a, b): (A, B)) -> Value {
        Value::of([a.into(), b.into()])
    }
}
