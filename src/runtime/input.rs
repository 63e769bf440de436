//! A script's input, buffered. Nothing is asked of the source before it is needed, so a script can
//! talk with a person or a judge.

use std::io::{self, Read};
use std::num::IntErrorKind;

use super::output::Output;
use super::{List, Value, display};
use crate::error::{Error, Result};
use crate::limits;
use crate::types::Type;

const CHUNK_BYTES: usize = 1 << 16;
const BYTE_ORDER_MARK: char = '\u{feff}';
/// This many digits always fit in an Int.
const SAFE_DIGITS: usize = 18;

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
    begun: bool,
    ended: bool,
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
            begun: false,
            ended: false,
        }
    }

    /// The usual case of [`Reader::int`]: a short number, with ASCII space around it, all received.
    #[inline]
    fn plain_int(&mut self) -> Option<i64> {
        let bytes = &self.buffer[..self.end];
        let (mut at, mut line) = (self.start, self.line);
        while bytes.get(at)?.is_ascii_whitespace() {
            line += u64::from(bytes[at] == b'\n');
            at += 1;
        }
        let negative = bytes[at] == b'-';
        at += usize::from(negative);
        let (first_digit, mut magnitude) = (at, 0i64);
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

/// The input, with the output that must be shown before waiting for it.
pub struct Reader<'a> {
    pub(super) input: &'a mut Input,
    pub(super) output: &'a mut Output,
}

impl Reader<'_> {
    #[inline]
    pub fn int(&mut self) -> Result<i64> {
        self.input.plain_int().map_or_else(|| self.any_int(&|| "an Int".into()), Ok)
    }

    pub fn ints(&mut self, count: usize) -> Result<List> {
        // The count may itself be bad input, so room is made only as numbers arrive.
        let mut list = List::with_capacity(Type::INT, count.min(CHUNK_BYTES))?;
        for index in 1..=count {
            let expected = || format!("an Int (number {index} of {count})");
            list.push(Value::int(self.input.plain_int().map_or_else(|| self.any_int(&expected), Ok)?))?;
        }
        Ok(list)
    }

    pub fn word(&mut self) -> Result<String> {
        self.next_word()?.ok_or_else(|| self.ended_before("a word"))
    }

    /// The rest of the line, without its ending.
    pub fn line(&mut self) -> Result<String> {
        let mut text = self.take_while(|letter| letter != '\n')?;
        if self.peek(0)?.is_some() {
            self.consume('\n');
        } else if !std::mem::take(&mut self.input.in_line) {
            return Err(self.ended_before("a line"));
        }
        if text.ends_with('\r') {
            text.pop();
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
    fn any_int(&mut self, expected: &dyn Fn() -> String) -> Result<i64> {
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
                input.end += count;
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
