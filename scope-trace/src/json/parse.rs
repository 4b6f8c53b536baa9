//! Parses JSON into [`Value`]s.

use json_event_parser::{JsonEvent, SliceJsonParser};

use super::syntax::syntax_error;
use super::value::{Table, Value};

/// Keeps a file of nothing but brackets from overflowing the stack.
const MAX_DEPTH: usize = 128;

/// Parses a JSON object, or says what is wrong with it.
pub fn parse_json(text: &str) -> Result<Table, String> {
    let events = SliceJsonParser::new(text.as_bytes());
    let mut parser = Parser { text, events };
    match (parser.value(0)?, parser.event()?) {
        (Some(Value::Table(table)), JsonEvent::Eof) => Ok(table),
        _ => Err("must hold one JSON object, in braces".into()),
    }
}

struct Parser<'a> {
    text: &'a str,
    events: SliceJsonParser<'a>,
}

impl<'a> Parser<'a> {
    fn event(&mut self) -> Result<JsonEvent<'a>, String> {
        self.events.parse_next().map_err(|error| {
            let place = error.location().start;
            let hint = match self.text.as_bytes().get(place.offset as usize) {
                Some(b'/' | b'#') => " (JSON has no comments; TOML has)",
                Some(b'T' | b'F') => " (write true and false in lower case)",
                _ => "",
            };
            let cause = format!("{}{hint}", error.message());
            syntax_error("JSON", self.text, place.offset as usize, &cause)
        })
    }

    /// The next value, or nothing at the end of an array.
    fn value(&mut self, depth: usize) -> Result<Option<Value>, String> {
        if depth > MAX_DEPTH {
            return Err(format!("is nested more than {MAX_DEPTH} levels deep"));
        }
        Ok(Some(match self.event()? {
            JsonEvent::Null => Value::Null,
            JsonEvent::Boolean(flag) => Value::Bool(flag),
            JsonEvent::String(text) => Value::Text(text.into()),
            JsonEvent::Number(digits) => match digits.parse() {
                Ok(integer) => Value::Integer(integer),
                Err(_) => Value::Float(digits.parse().unwrap_or(f64::NAN)),
            },
            JsonEvent::StartArray => {
                let items = std::iter::from_fn(|| self.value(depth + 1).transpose());
                items.collect::<Result<_, _>>()?
            }
            JsonEvent::StartObject => {
                let mut table = Table::new();
                while let JsonEvent::ObjectKey(key) = self.event()? {
                    table.insert(key.into(), self.value(depth + 1)?.unwrap_or(Value::Null));
                }
                Value::Table(table)
            }
            _ => return Ok(None),
        }))
    }
}
