//! A value, and how it is written.

use std::collections::BTreeMap;
use std::fmt::{self, Write};

use json_event_parser::{JsonEvent, WriterJsonSerializer};

/// What JSON can hold.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// JSON's `null`.
    Null,
    /// True or false.
    Bool(bool),
    /// A number written without a point. Wide enough for both `i64` and `u64`.
    Integer(i128),
    /// Any other number.
    Float(f64),
    /// A string.
    Text(String),
    /// An array.
    List(Vec<Value>),
    /// An object or table.
    Table(Table),
}

/// Keys in byte order, which is the order that the frame export wants.
pub type Table = BTreeMap<String, Value>;

macro_rules! value_from {
    ($($variant:ident: $($source:ty),+;)+) => {$($(
        impl From<$source> for Value {
            fn from(value: $source) -> Self {
                Self::$variant(value.into())
            }
        }
    )+)+};
}
value_from! {
    Bool: bool;
    Integer: i32, u32, i64, u64;
    Float: f32, f64;
    Text: &str, &String, String;
}

impl From<usize> for Value {
    fn from(value: usize) -> Self {
        Self::Integer(value as i128)
    }
}

impl<T: Into<Value>> FromIterator<T> for Value {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}

impl Value {
    /// As JSON with a line for each item, to stand `depth` levels inside a document.
    pub(crate) fn indented(&self, depth: usize) -> String {
        let mut json = String::new();
        self.write(&mut json, Some(depth));
        json
    }

    fn write(&self, json: &mut String, depth: Option<usize>) {
        match self {
            Self::Bool(flag) => _ = write!(json, "{flag}"),
            Self::Integer(number) => _ = write!(json, "{number}"),
            Self::Float(number) if number.is_finite() => _ = write!(json, "{number:?}"),
            Self::Null | Self::Float(_) => json.push_str("null"),
            Self::Text(text) => json.push_str(&quoted(text)),
            Self::List(items) => {
                write_items(json, depth, ['[', ']'], items.iter().map(|v| (None, v)));
            }
            Self::Table(table) => {
                let items = table.iter().map(|(key, value)| (Some(&**key), value));
                write_items(json, depth, ['{', '}'], items);
            }
        }
    }
}

fn write_items<'a>(
    json: &mut String,
    depth: Option<usize>,
    [open, close]: [char; 2],
    items: impl Iterator<Item = (Option<&'a str>, &'a Value)>,
) {
    let inner = depth.map(|depth| depth + 1);
    let mut is_empty = true;
    json.push(open);
    for (key, value) in items {
        json.extend((!is_empty).then_some(','));
        json.extend(inner.map(new_line));
        if let Some(key) = key {
            json.push_str(&quoted(key));
            json.push_str(if depth.is_some() { ": " } else { ":" });
        }
        value.write(json, inner);
        is_empty = false;
    }
    json.extend(depth.filter(|_| !is_empty).map(new_line));
    json.push(close);
}

/// A line break and the indentation of `depth` levels.
pub(crate) fn new_line(depth: usize) -> String {
    format!("\n{}", "  ".repeat(depth))
}

/// A JSON string.
pub fn quoted(text: &str) -> String {
    let mut json = WriterJsonSerializer::new(Vec::new());
    // Neither step can fail: the bytes go to memory, and are UTF-8.
    let _ = json.serialize_event(JsonEvent::String(text.into()));
    String::from_utf8(json.finish().unwrap_or_default()).unwrap_or_default()
}

/// Prints compact JSON.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut json = String::new();
        self.write(&mut json, None);
        f.write_str(&json)
    }
}
