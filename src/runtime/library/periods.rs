//! The search for a period, and the fields of its result.

use super::{Builtin, Group, at_least};
use crate::base::error::Result;
use crate::engine::theory::heap::Period;
use crate::runtime::games::Family;
use crate::runtime::{Boxed, Call, Opaque, native};

pub const GROUP: Group = Group {
    title: "Periods",
    functions: &[
        Builtin::native("period(family: Family) -> Period", native!(period(@call, family)))
            .asks()
            .doc("Looks for a period in a family's values for about a second, and stops once it has a proof.")
            .example(
                "period(Nim)",
                "proved: period 1 with saltus 1 from n = 0, by the recurrence of an all-but game on 7 heaps",
            ),
        Builtin::native(
            "period(family: Family, limit) -> Period",
            native!(period_within(@call, family, limit)),
        )
        .asks()
        .doc("The same, in the first `limit` heaps.")
        .example("period(Nim, 4)", "observed, not proved: period 1 with saltus 1 from n = 0, in 4 heaps"),
        Builtin::native(".found(period: Period) -> Bool", native!(found(period)))
            .doc("Whether a period was proved, or else seen three times over the last half of the heaps.")
            .example("period(Nim, 4).found", "true"),
        Builtin::native(".proved(period: Period) -> Bool", native!(proved(period)))
            .doc("Whether a theorem shows that the period holds for ever.")
            .example("period(Nim, 4).proved", "false"),
        Builtin::native(".start(period: Period) -> Int", native!(start(period)))
            .doc("The least heap from which the period holds; 0 if none was found.")
            .example("period(Nim).start", "0"),
        Builtin::native(".length(period: Period) -> Int", native!(length(period)))
            .doc("The least number of heaps after which the values repeat; 0 if none was found.")
            .example("period(Nim).length", "1"),
        Builtin::native(".saltus(period: Period) -> Int", native!(saltus(period)))
            .doc("What each repeat adds to the values.")
            .example("period(Nim).saltus", "1"),
    ],
};

impl Opaque for Period {}

fn period(call: Call, family: &Boxed<Family>) -> Result<Boxed<Period>> {
    Boxed::new(call.engine.period(&**family, None)?)
}

fn period_within(call: Call, family: &Boxed<Family>, limit: i64) -> Result<Boxed<Period>> {
    Boxed::new(call.engine.period(&**family, Some(at_least(0, limit, "the number of heaps")?))?)
}

fn found(period: &Boxed<Period>) -> bool {
    period.pattern().is_some()
}

fn proved(period: &Boxed<Period>) -> bool {
    matches!(**period, Period::Proved(..))
}

fn start(period: &Boxed<Period>) -> i64 {
    period.pattern().map_or(0, |pattern| pattern.start as i64)
}

fn length(period: &Boxed<Period>) -> i64 {
    period.pattern().map_or(0, |pattern| pattern.length as i64)
}

fn saltus(period: &Boxed<Period>) -> i64 {
    period.pattern().map_or(0, |pattern| pattern.saltus as i64)
}
