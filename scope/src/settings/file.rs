//! Reads a TOML or JSON file, however it was saved.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use toml::de::{DeTable, DeValue};

use scope_trace::json::{Table, Value, line_at, parse_json, syntax_error};

/// Far above any settings file, and low enough that naming a trace by mistake fails at once.
const MAX_BYTES: u64 = 16 << 20;

/// The file's top-level keys, or what is wrong with it.
pub(super) fn read(path: &Path) -> Result<Table, String> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes))
        .map_err(|error| format!("cannot be read: {error}"))?;
    if bytes.len() as u64 > MAX_BYTES {
        return Err(format!("is larger than {} MiB", MAX_BYTES >> 20));
    }
    let text = decode(&bytes)?.replace("\r\n", "\n").replace('\r', "\n");
    // The DOS end-of-file mark is still what `copy /a` leaves.
    let text = text.trim_start_matches('\u{feff}').trim_end_matches('\x1a');

    // No TOML document starts with a brace, so the content decides before the name does.
    let is_named_json = path
        .extension()
        .is_some_and(|ending| ending.eq_ignore_ascii_case("json"));
    if text.trim_start().starts_with('{') {
        parse_json(text)
    } else if is_named_json {
        parse_toml(text).or_else(|_| parse_json(text))
    } else {
        parse_toml(text)
    }
}

/// UTF-8, or the UTF-16 that Notepad and PowerShell write, with or without its byte order mark.
fn decode(bytes: &[u8]) -> Result<String, String> {
    let unit: fn([u8; 2]) -> u16 = match bytes {
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => {
            return Err("is in UTF-32; save it as UTF-8".into());
        }
        [0xff, 0xfe, ..] | [1..=0x7f, 0, ..] => u16::from_le_bytes,
        [0xfe, 0xff, ..] | [0, 1..=0x7f, ..] => u16::from_be_bytes,
        _ => {
            return str::from_utf8(bytes).map(str::to_owned).map_err(|error| {
                let line = line_at(bytes, error.valid_up_to());
                format!("line {line} is not UTF-8; save the file as UTF-8")
            });
        }
    };
    let (pairs, rest) = bytes.as_chunks();
    char::decode_utf16(pairs.iter().copied().map(unit))
        .collect::<Result<_, _>>()
        .ok()
        .filter(|_| rest.is_empty())
        .ok_or_else(|| "is neither UTF-8 nor whole UTF-16; save it as UTF-8".into())
}

fn parse_toml(text: &str) -> Result<Table, String> {
    match DeTable::parse(text) {
        Ok(table) => Ok(from_toml_table(table.get_ref())),
        Err(error) => {
            let offset = error.span().map_or(0, |span| span.start);
            Err(syntax_error("TOML", text, offset, error.message()))
        }
    }
}

fn from_toml_table(table: &DeTable) -> Table {
    table
        .iter()
        .map(|(key, value)| (key.get_ref().to_string(), from_toml(value.get_ref())))
        .collect()
}

fn from_toml(toml: &DeValue) -> Value {
    match toml {
        DeValue::Boolean(flag) => Value::Bool(*flag),
        DeValue::String(text) => text.as_ref().into(),
        DeValue::Integer(number) => i128::from_str_radix(number.as_str(), number.radix())
            .map_or_else(|_| number.to_string().into(), Value::Integer),
        DeValue::Float(number) => Value::Float(number.as_str().parse().unwrap_or(f64::NAN)),
        DeValue::Datetime(moment) => moment.to_string().into(),
        DeValue::Array(items) => items.iter().map(|item| from_toml(item.get_ref())).collect(),
        DeValue::Table(table) => Value::Table(from_toml_table(table)),
    }
}
