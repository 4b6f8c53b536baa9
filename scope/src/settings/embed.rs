//! Lets the settings be part of an application's own configuration, in any self-describing format.

use std::collections::BTreeMap;
use std::fmt;

use serde::de::{Deserialize, Deserializer, Error, MapAccess, SeqAccess, Visitor};

use scope_trace::json::{Table, Value};

use super::{Config, FrameOptions};

/// Takes the keys of a settings file, with the same leniency and the same messages.
impl<'de> Deserialize<'de> for Config {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        read_section("", deserializer)
    }
}

/// Takes the keys under `profiling`.
impl<'de> Deserialize<'de> for FrameOptions {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        read_section("profiling.", deserializer).map(|config| config.profiling)
    }
}

fn read_section<'de, D: Deserializer<'de>>(section: &str, source: D) -> Result<Config, D::Error> {
    let entries = BTreeMap::<String, Any>::deserialize(source)?.into_iter();
    let table = Table::from_iter(entries.map(|(key, Any(value))| (key, value)));
    let mut config = Config::new(super::config::DEFAULT_PREFIX);
    (config.apply_table(section, &table, "the configuration")).map_err(D::Error::custom)?;
    Ok(config)
}

/// A value of whatever type the format says it has.
struct Any(Value);

impl<'de> Deserialize<'de> for Any {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyValue).map(Self)
    }
}

struct AnyValue;

macro_rules! visit_plain {
    ($($method:ident($source:ty)),+) => {$(
        fn $method<E: Error>(self, value: $source) -> Result<Value, E> {
            Ok(value.into())
        }
    )+};
}

impl<'de> Visitor<'de> for AnyValue {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value that JSON can hold")
    }

    visit_plain!(
        visit_bool(bool),
        visit_i64(i64),
        visit_u64(u64),
        visit_f64(f64),
        visit_str(&str)
    );

    fn visit_unit<E: Error>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_none<E: Error>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_some<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        deserializer.deserialize_any(self)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        let items = std::iter::from_fn(|| items.next_element().transpose());
        items.map(|item| item.map(|Any(value)| value)).collect()
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Value, A::Error> {
        let entries = std::iter::from_fn(|| entries.next_entry().transpose());
        let entries = entries.map(|entry| entry.map(|(key, Any(value))| (key, value)));
        let mut table: Table = entries.collect::<Result<_, _>>()?;
        // The `toml` crate passes a date as a table with this one key.
        let date = table.remove("$__toml_private_datetime");
        Ok(date.unwrap_or(Value::Table(table)))
    }
}
