//! JSON values, which the settings and the frame export's metadata are made of.

mod parse;
mod syntax;
mod value;

pub use parse::parse_json;
pub use syntax::{line_at, syntax_error};
pub(crate) use value::new_line;
pub use value::{Table, Value, quoted};
