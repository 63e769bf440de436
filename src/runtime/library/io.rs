//! Reading the input and writing the output.

use super::{Builtin, Group, at_least};
use crate::base::error::Result;
use crate::ir::types::Type;
use crate::runtime::{Call, List, Value, ValueRef, display, native};

pub const GROUP: Group = Group {
    title: "Input and output",
    functions: &[
        Builtin::native("print(items...)", native!(print(@call, items)))
            .doc("Writes the values on one line, with spaces between. A Str or a Char has no quotes.")
            .example("print(\"heaps:\", [3, 4], 'x')", "heaps: [3, 4] x")
            .io(),
        Builtin::native("read_int() -> Int", native!(read_int(@call)))
            .doc("The next word of the input, as an Int. It may have a sign and leading zeros.")
            .io(),
        Builtin::native("read_ints(n) -> [Int]", native!(read_ints(@call, n)))
            .doc("The next n Ints of the input, on any number of lines: `let [n, k] = read_ints(2)`.")
            .io(),
        Builtin::native("read_word() -> Str", native!(read_word(@call)))
            .doc("The next word of the input. The space after it is left unread.")
            .io(),
        Builtin::native("read_line() -> Str", native!(read_line(@call)))
            .doc("The rest of the current line of the input, without its ending.")
            .io(),
        Builtin::native("at_end() -> Bool", native!(at_end(@call)))
            .doc("Whether only white space is left in the input, as in `while not at_end()`. It reads nothing.")
            .io(),
        Builtin::native("arguments() -> [Str]", native!(arguments(@call)))
            .doc("The words after the script's name on the command line. `int` reads a number from one.")
            .io(),
    ],
};

fn print(call: Call, items: ValueRef) -> Result<()> {
    for (index, item) in items.fields().enumerate() {
        if index > 0 {
            call.host.write(" ")?;
        }
        display::stream(item, |piece| call.host.write(piece))?;
    }
    call.host.write("\n")
}

fn read_int(call: Call) -> Result<i64> {
    call.host.read_int(None)
}

fn read_ints(call: Call, n: i64) -> Result<List> {
    let count = at_least(0, n, "the count in `read_ints`")?;
    call.host.read(|input| input.ints(count as usize))
}

fn read_word(call: Call) -> Result<String> {
    call.host.read(|input| input.word())
}

fn read_line(call: Call) -> Result<String> {
    call.host.read(|input| input.line())
}

fn at_end(call: Call) -> Result<bool> {
    call.host.read(|input| input.at_end())
}

fn arguments(call: Call) -> Result<List> {
    let text = |argument: &String| Ok(Value::new(List::of_text(argument)?, Type::STR));
    List::of_values(Type::STR, call.host.arguments.borrow().iter().map(text))
}
