//! What both tables need of a Parquet file.

use std::io;
use std::sync::Arc;

use parquet::basic::{Compression, Encoding};
use parquet::data_type::DataType;
use parquet::errors::ParquetError;
use parquet::file::metadata::KeyValue;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::{SerializedFileWriter, SerializedRowGroupWriter};
use parquet::schema::parser::parse_message_type;
use serde_json::{Value, json};

use crate::output::exports::format::Out;
use crate::run::Run;

pub(super) const ROWS_PER_GROUP: usize = 1 << 19;
const ROWS_PER_BATCH: usize = 4096;

/// Nearly every value of the `delta_columns` is new, but close to the one before.
pub(super) fn begin<'a>(
    out: Out<'a>,
    schema: &str,
    delta_columns: &[&str],
) -> Result<SerializedFileWriter<Out<'a>>, ParquetError> {
    let mut properties = WriterProperties::builder().set_compression(Compression::SNAPPY);
    for &column in delta_columns {
        properties = properties
            .set_column_dictionary_enabled(column.into(), false)
            .set_column_encoding(column.into(), Encoding::DELTA_BINARY_PACKED);
    }
    let schema = Arc::new(parse_message_type(schema)?);
    SerializedFileWriter::new(out, schema, Arc::new(properties.build()))
}

pub(super) fn end(mut writer: SerializedFileWriter<Out>, runs: &[Run]) -> Result<(), ParquetError> {
    let about = runs.iter().map(|run| {
        json!({
            "label": run.label(),
            "metadata": run.metadata(),
            "window": run.window(),
        "ended": run.ended().map(scope_trace::Ended::name),
            "origin_ns": run.span().start,
            "dropped": run.dropped(),
            "warnings": run.warnings(),
        })
    });
    let about = KeyValue::new("scope.runs".to_owned(), Value::from_iter(about).to_string());
    writer.append_key_value_metadata(about);
    writer.close().map(drop)
}

/// A failed write as what it is, so that a closed pipe is recognised.
pub(super) fn unwrapped(error: ParquetError) -> io::Error {
    match error {
        ParquetError::External(cause) => cause
            .downcast()
            .map_or_else(io::Error::other, |cause| *cause),
        other => io::Error::other(other),
    }
}

pub(super) struct Group<'a, 'b, R> {
    pub writer: SerializedRowGroupWriter<'a, Out<'b>>,
    pub rows: &'a [R],
}

impl<R> Group<'_, '_, R> {
    /// Writes the next column. Only an optional one may have a `value` of `None`.
    pub(super) fn column<T: DataType>(
        &mut self,
        value: impl Fn(&R) -> Option<T::T>,
    ) -> Result<(), ParquetError> {
        let mut column = self
            .writer
            .next_column()?
            .expect("the schema has this column");
        let (mut values, mut levels) = (Vec::new(), Vec::new());
        for batch in self.rows.chunks(ROWS_PER_BATCH) {
            values.clear();
            levels.clear();
            for value in batch.iter().map(&value) {
                levels.push(i16::from(value.is_some()));
                values.extend(value);
            }
            column
                .typed::<T>()
                .write_batch(&values, Some(&levels), None)?;
        }
        column.close()
    }

    pub(super) fn close(self) -> Result<(), ParquetError> {
        self.writer.close().map(drop)
    }
}
