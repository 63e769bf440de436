//! A script's input, buffered. Nothing is asked of the source before it is needed, so a script can
//! talk with a person or a judge.

use std::io::{self, Read};
use std::num::IntErrorKind;

use super::numbers_ahead::NumbersAhead;
use super::output::Output;
use super::{List, Value, display};
use crate::base::error::{Error, Result};
use crate::base::limits;
use crate::ir::types::Type;

const CHUNK_BYTES: usize = 1 << 16;
const BYTE_ORDER_MARK: char = '\u{feff}';
/// This many digits always fit in an Int.
const SAFE_DIGITS: usize = 18;
/// A count may itself be bad input, so room for more numbers than this is made only as they arrive.
const TRUSTED_COUNT: usize = 1 << 24;

pub struct Input {
    source: Box<dyn Read>,
    /// `buffer[start..end]` has been received and not yet read.
    buffer: Vec<u8>,
    start: usize,
    end: usize,
    /// The line that `start` is on, from 1.
    line: u64,
    /// Whether some of this line has been read.
    in_line: bool,
    /// Whether the last byte received was a carriage return.
    after_return: bool,
    begun: bool,
    ended: bool,
    /// Numbers from `start` on. Those taken count as read once the input is settled.
    pub(super) ahead: NumbersAhead,
}

impl Input {
    pub fn new(source: Box<dyn Read>) -> Input {
        Input {
            source,
            buffer: Vec::new(),
            start: 0,
            end: 0,
            line: 1,
            in_line: false,
            after_return: false,
            begun: false,
            ended: false,
            ahead: NumbersAhead::default(),
        }
    }

    #[inline]
    pub(super) fn settle(&mut self) {
        let taken = match self.ahead.settle() {
            0 => return,
            bytes => &self.buffer[self.start..][..bytes],
        };
        // A count in bytes takes a whole vector at a time.
        let feeds = |chunk: &[u8]| u64::from(chunk.iter().map(|&byte| u8::from(byte == b'\n')).sum::<u8>());
        self.line += taken.chunks(128).map(feeds).sum::<u64>();
        self.start += taken.len();
    }

    /// Forgets that the input has ended, and any white space that is all that is left of it.
    pub fn resume(&mut self) {
        self.settle();
        if self.buffer[self.start..self.end].trim_ascii().is_empty() {
            (self.start, self.line, self.in_line) = (self.end, 1, false);
        }
        self.ended = false;
    }

    /// Takes in the bytes that have just been received, with each CR or CRLF as a line feed.
    fn admit(&mut self, count: usize) {
        let received = self.end..self.end + count;
        if !self.after_return && !self.buffer[received.clone()].contains(&b'\r') {
            self.end = received.end;
            return;
        }
        for at in received {
            let byte = self.buffer[at];
            self.buffer[self.end] = if byte == b'\r' { b'\n' } else { byte };
            self.end += usize::from(!(self.after_return && byte == b'\n'));
            self.after_return = byte == b'\r';
        }
    }

    /// The usual case of [`Reader::int`]: a short number, with ASCII space around it, all received.
    #[inline(always)]
    fn plain_int(&mut self) -> Option<i64> {
        let bytes = &self.buffer[..self.end];
        let (mut at, mut line) = (self.start, self.line);
        while bytes.get(at)?.is_ascii_whitespace() {
            line += u64::from(bytes[at] == b'\n');
            at += 1;
        }
        let negative = bytes[at] == b'-';
        if negative {
            // A jump, so that the digits are read without waiting for the sign.
            std::hint::cold_path();
            at += 1;
        }
        let (first_digit, mut magnitude) = (at, 0i64);
        if let Some(&word) = bytes[at..].first_chunk() {
            let (digits, number) = leading_digits(u64::from_le_bytes(word));
            (at, magnitude) = (at + digits, number);
        }
        while let digit @ 0..10 = bytes.get(at)?.wrapping_sub(b'0') {
            magnitude = magnitude.wrapping_mul(10).wrapping_add(digit.into());
            at += 1;
        }
        if !(1..=SAFE_DIGITS).contains(&(at - first_digit)) || !bytes[at].is_ascii_whitespace() {
            return None;
        }
        (self.start, self.line, self.in_line) = (at, line, true);
        Some(if negative { -magnitude } else { magnitude })
    }
}

/// How many of eight bytes are digits before the first that is not, and the number that they spell.
#[inline]
fn leading_digits(bytes: u64) -> (usize, i64) {
    const ONES: u64 = u64::MAX / 0xff;
    let values = bytes ^ (u64::from(b'0') * ONES);
    let digits = ((values | values.wrapping_add(0x76 * ONES)) & (0x80 * ONES)).trailing_zeros() / 8;
    (digits as usize, spelt(values.unbounded_shl(64 - 8 * digits)))
}

/// The number whose eight digits are these bytes, the first lowest.
#[inline(always)]
pub(super) fn spelt(ones: u64) -> i64 {
    // Each step joins neighbouring groups of digits.
    let twos = (ones * 10 + (ones >> 8)) & 0x00ff_00ff_00ff_00ff;
    let fours = (twos * 100 + (twos >> 16)) & 0x0000_ffff_0000_ffff;
    (fours.wrapping_mul(10_000).wrapping_add(fours >> 32) & 0xffff_ffff) as i64
}

/// Which of several Ints is being read, for an error to say.
#[derive(Clone, Copy)]
pub struct Place {
    pub index: usize,
    pub count: usize,
}

/// The input, with the output that must be shown before waiting for it.
pub struct Reader<'a> {
    pub(super) input: &'a mut Input,
    pub(super) output: &'a mut Output,
}

impl Reader<'_> {
    #[inline]
    pub fn int(&mut self) -> Result<i64> {
        self.input.plain_int().map_or_else(|| self.any_int(None), Ok)
    }

    /// As `int`, but it may parse further numbers, so nothing but Ints may be read until the input is settled.
    #[inline(always)]
    pub(super) fn next_int(&mut self, place: Option<Place>) -> Result<i64> {
        if let Some(number) = self.input.ahead.take() {
            return Ok(number);
        }
        self.input.settle();
        let Some(number) = self.input.plain_int() else { return self.any_int(place) };
        self.input.ahead.parse(&self.input.buffer[..self.input.end], self.input.start);
        Ok(number)
    }

    pub fn ints(&mut self, count: usize) -> Result<List> {
        let mut list = List::with_capacity(Type::INT, count.min(TRUSTED_COUNT))?;
        for index in 1..=count {
            list.push(Value::int(self.next_int(Some(Place { index, count }))?))?;
        }
        Ok(list)
    }

    pub fn word(&mut self) -> Result<String> {
        self.next_word()?.ok_or_else(|| self.ended_before("a word"))
    }

    /// The rest of the line, without its ending.
    pub fn line(&mut self) -> Result<String> {
        let text = self.take_while(|letter| letter != '\n')?;
        if self.peek(0)?.is_some() {
            self.consume('\n');
        } else if !std::mem::take(&mut self.input.in_line) {
            return Err(self.ended_before("a line"));
        }
        Ok(text)
    }

    /// Whether only white space is left. None of it is consumed.
    pub fn at_end(&mut self) -> Result<bool> {
        let mut offset = 0;
        while let Some(letter) = self.peek(offset)? {
            if !letter.is_whitespace() {
                return Ok(false);
            }
            offset += letter.len_utf8();
        }
        Ok(true)
    }

    #[cold]
    fn any_int(&mut self, place: Option<Place>) -> Result<i64> {
        let expected = || match place {
            Some(Place { index, count }) => format!("an Int (number {index} of {count})"),
            None => "an Int".to_owned(),
        };
        let word = self.next_word()?.ok_or_else(|| self.ended_before(&expected()))?;
        word.parse().map_err(|error: std::num::ParseIntError| {
            let (line, found) = (self.input.line, display::abridged(format_args!("{word:?}")));
            Error::new(format!("line {line} of the input: expected {}, found {found}", expected())).hint(
                match error.kind() {
                    IntErrorKind::PosOverflow | IntErrorKind::NegOverflow => {
                        "it does not fit in 64 bits; `read_word()` reads it as text"
                    }
                    _ => "`read_word()` reads text",
                },
            )
        })
    }

    fn next_word(&mut self) -> Result<Option<String>> {
        while let Some(space) = self.peek(0)?.filter(|letter| letter.is_whitespace()) {
            self.consume(space);
        }
        Ok(Some(self.take_while(|letter| !letter.is_whitespace())?).filter(|word| !word.is_empty()))
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> Result<String> {
        let mut text = String::new();
        while let Some(letter) = self.peek(0)?.filter(|&letter| wanted(letter)) {
            text.push(letter);
            self.consume(letter);
        }
        Ok(text)
    }

    #[inline]
    fn consume(&mut self, letter: char) {
        self.input.start += letter.len_utf8();
        self.input.line += u64::from(letter == '\n');
        self.input.in_line = letter != '\n';
    }

    /// The character that starts `offset` bytes ahead.
    #[inline]
    fn peek(&mut self, offset: usize) -> Result<Option<char>> {
        match self.input.buffer[..self.input.end].get(self.input.start + offset) {
            Some(&byte) if byte.is_ascii() => Ok(Some(byte.into())),
            _ => self.decode(offset),
        }
    }

    fn decode(&mut self, offset: usize) -> Result<Option<char>> {
        loop {
            let input = &mut *self.input;
            let ahead = &input.buffer[input.start + offset..input.end.min(input.start + offset + 4)];
            if let Some(letter) = ahead.utf8_chunks().next().and_then(|chunk| chunk.valid().chars().next()) {
                if std::mem::replace(&mut input.begun, true) || letter != BYTE_ORDER_MARK {
                    return Ok(Some(letter));
                }
                input.start += letter.len_utf8();
            } else if ahead.is_empty() && input.ended {
                return Ok(None);
            } else if input.ended || str::from_utf8(ahead).is_err_and(|error| error.error_len().is_some()) {
                let passed =
                    input.buffer[input.start..][..offset].iter().filter(|&&byte| byte == b'\n').count();
                let message = format!("line {} of the input is not UTF-8 text", input.line + passed as u64);
                return Err(Error::new(message).hint("save the input as UTF-8"));
            } else {
                self.receive()?;
            }
        }
    }

    /// Waits for more bytes, or for the end.
    fn receive(&mut self) -> Result<()> {
        self.output.flush()?;
        let input = &mut *self.input;
        if input.start > 0 {
            input.buffer.copy_within(input.start..input.end, 0);
            (input.start, input.end) = (0, input.end - input.start);
        }
        input.buffer.resize(input.end + CHUNK_BYTES, 0);
        match input.source.read(&mut input.buffer[input.end..]) {
            Ok(count) => {
                input.admit(count);
                input.ended = count == 0;
                // The wait may have been long, whatever little it brought.
                limits::spend(count as u64).and_then(|()| limits::poll())
            }
            Err(error) if error.kind() == io::ErrorKind::Interrupted => limits::poll(),
            Err(error) => Err(Error::new(format!("cannot read the input: {error}"))),
        }
    }

    #[cold]
    fn ended_before(&self, expected: &str) -> Error {
        let line = self.input.line;
        let error =
            Error::new(format!("line {line} of the input: expected {expected}, but the input has ended"));
        if self.input.begun {
            error.hint("`at_end()` tells whether anything is left to read")
        } else {
            error.hint("the input is empty; give the script one, as in `grundy script.game < input.txt`")
        }
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;
    use crate::base::error::ErrorKind;
    use crate::runtime::Host;

    /// Gives at most `step` bytes at a time.
    struct Trickle {
        bytes: io::Cursor<Vec<u8>>,
        step: u64,
    }

    impl Read for Trickle {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            (&mut self.bytes).take(self.step).read(buffer)
        }
    }

    fn host(bytes: impl Into<Vec<u8>>, step: u64) -> Host {
        Host::new(Box::new(Trickle { bytes: io::Cursor::new(bytes.into()), step }), Box::new(io::sink()))
    }

    #[test]
    fn numbers_are_read_wherever_the_input_breaks() {
        let mut rng = fastrand::Rng::with_seed(17);
        let numbers: Vec<i64> = (0..20_000).map(|_| rng.i64(..) >> rng.u32(..64)).chain([i64::MIN]).collect();
        let spaces = [" ", " ", " ", "\n", "\r\n", " \t", "\u{a0}", "\u{3000}"];
        let mut spell =
            |n| format!("{}{n:0width$}", spaces[rng.usize(..8)], width = rng.usize(..40) / 30 * 25);
        let text: String = numbers.iter().map(&mut spell).collect();
        for step in [7, 1000, u64::MAX] {
            let host = host(format!("\u{feff}{text}"), step);
            let list = host.read(|input| input.ints(numbers.len())).unwrap();
            assert!(list.iter().map(|n| n.scalar()).eq(numbers.iter().copied()));
            let error = host.read(|input| input.int()).unwrap_err();
            assert!(error.message.starts_with(&format!("line {} of", text.lines().count())));
        }
    }

    #[test]
    fn numbers_that_are_parsed_ahead_leave_the_rest_alone() {
        let mut rng = fastrand::Rng::with_seed(3);
        let (mut text, mut items) = (String::new(), Vec::new());
        for _ in 0..200_000 {
            let number =
                if rng.u32(..900) == 0 { rng.i64(..) >> 36 } else { rng.i64(0..9_999_999) >> rng.u32(..24) };
            let space =
                if rng.u32(..2000) == 0 { "\t" } else { [" ", " ", "\n", " \r\n", "   "][rng.usize(..5)] };
            text += &format!("{space}{number}");
            items.push((number, rng.u32(..700) == 0));
        }
        for step in [777, u64::MAX] {
            let host = host(format!("{text} 12x{}", " 1".repeat(99)), step);
            let (first, rest) = items.split_at(items.len() / 2);
            for run in first.chunk_by(|_, next| !next.1) {
                let list = host.read(|input| input.ints(run.len())).unwrap();
                assert!(list.iter().map(|item| item.scalar()).eq(run.iter().map(|item| item.0)));
            }
            for &(number, as_word) in rest {
                match as_word {
                    true => assert_eq!(host.read(|input| input.word()).unwrap(), number.to_string()),
                    false => assert_eq!(host.read_int(None).unwrap(), number),
                }
            }
            let place = format!("line {} of", text.lines().count());
            assert!(host.read_int(None).unwrap_err().message.starts_with(&place));
        }
    }

    #[test]
    fn words_and_lines_leave_the_rest_alone() {
        for step in [1, 100] {
            let read = host("\u{feff}+5 石子 and more\r\n\n last", step).read(|input| {
                assert!(!input.at_end()?);
                assert_eq!((input.int()?, input.word()?.as_str()), (5, "石子"));
                assert_eq!([input.line()?, input.line()?], [" and more", ""]);
                assert!(!input.at_end()?);
                assert_eq!((input.line()?.as_str(), input.at_end()?), (" last", true));
                input.line()
            });
            assert_eq!(
                read.unwrap_err().message,
                "line 3 of the input: expected a line, but the input has ended"
            );
        }
    }

    #[test]
    fn a_line_may_end_in_any_of_three_ways() {
        for step in [1, 2, 100] {
            let lines = host("a\rb\r\n\rc\n\r\nx", step).read(|input| {
                let lines: Vec<String> = (0..5).map(|_| input.line()).collect::<Result<_>>()?;
                Ok((lines.join("|"), input.int().unwrap_err().message.starts_with("line 6 ")))
            });
            assert_eq!(lines.unwrap(), ("a|b||c|".to_owned(), true));
        }
    }

    #[test]
    fn bad_input_is_reported_with_its_line() {
        let message = |bytes: &[u8]| {
            host(bytes, 100).read(|input| input.ints(usize::MAX).map(drop)).unwrap_err().to_string()
        };
        assert!(message(b"1\n2x\n").starts_with("line 2 of the input: expected an Int (number 2 of "));
        assert!(message(b"- 1").ends_with("found \"-\""));
        assert!(message(b"9223372036854775808 ").ends_with("found \"9223372036854775808\""));
        assert_eq!(message(b"1\n\n\xff 2"), "line 3 of the input is not UTF-8 text");
        assert_eq!(message(b"\xe7\x9f"), "line 1 of the input is not UTF-8 text");
    }

    #[test]
    fn a_dialogue_shows_its_question_and_waits_for_one_line_only() {
        let ((input, mut answers), (mut questions, output)) = (io::pipe().unwrap(), io::pipe().unwrap());
        let judge = std::thread::spawn(move || {
            questions.read_exact(&mut [0; 1]).unwrap();
            answers.write_all(b"42\n").unwrap();
            answers
        });
        let host = Host::new(Box::new(input), Box::new(output));
        host.write("?").unwrap();
        assert_eq!(host.read(|input| input.int()).unwrap(), 42);
        judge.join().unwrap();
        assert_eq!(host.write("!").and_then(|()| host.flush()).unwrap_err().kind, ErrorKind::OutputClosed);
    }
}
