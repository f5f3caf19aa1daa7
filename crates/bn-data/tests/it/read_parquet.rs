use std::io::Cursor;
use std::sync::Arc;

use bn_data::{MISSING, ReadError, ReadOptions, Reader};
use parquet::data_type::{ByteArrayType, Int32Type, Int64Type};
use parquet::file::{properties::WriterProperties, writer::SerializedFileWriter};
use parquet::schema::parser::parse_message_type;

use crate::read_csv::{first_block, states, table};

/// Two row groups of the same three rows.
fn file(dictionary: bool) -> Vec<u8> {
    let schema = "message t { optional binary s (STRING); required int32 day (DATE); required int64 cost (DECIMAL(9, 2)); }";
    let schema = Arc::new(parse_message_type(schema).unwrap());
    let properties = WriterProperties::builder().set_dictionary_enabled(dictionary).build();
    let mut writer = SerializedFileWriter::new(Vec::new(), schema, Arc::new(properties)).unwrap();
    for _ in 0..2 {
        let mut group = writer.next_row_group().unwrap();
        let mut column = group.next_column().unwrap().unwrap();
        column
            .typed::<ByteArrayType>()
            .write_batch(&["yes".into(), "no".into()], Some(&[1, 0, 1]), None)
            .unwrap();
        column.close().unwrap();
        let mut column = group.next_column().unwrap().unwrap();
        column.typed::<Int32Type>().write_batch(&[0, -1, 365], None, None).unwrap();
        column.close().unwrap();
        let mut column = group.next_column().unwrap().unwrap();
        column.typed::<Int64Type>().write_batch(&[-5, 1250, 0], None, None).unwrap();
        column.close().unwrap();
        group.close().unwrap();
    }
    writer.into_inner().unwrap()
}

#[test]
fn values_read_as_in_csv_with_or_without_a_dictionary() {
    let rows =
        [["yes", "1970-01-01", "-0.05"], ["", "1969-12-31", "12.50"], ["no", "1971-01-01", "0.00"]];
    for bytes in [file(true), file(false)] {
        let reader = Reader::new(Cursor::new(bytes.clone()), &ReadOptions::default()).unwrap();
        assert_eq!(reader.estimated_rows(), Some(6));
        assert_eq!(table(reader, 2).unwrap(), [&[["s", "day", "cost"]][..], &rows, &rows].concat());
        assert_eq!(
            first_block(&bytes, vec![states(&["no", "yes"])]).unwrap().codes(0),
            [1, MISSING, 0]
        );
        let refusal =
            first_block(&bytes, vec![states(&["yes"])]).unwrap().refuse_unknown().unwrap_err();
        assert_eq!(refusal.to_string(), "line 3, column `s`: unknown state `no`");
    }
}

#[test]
fn a_cut_file_is_refused() {
    assert!(matches!(first_block(&file(true)[..100], Vec::new()), Err(ReadError::Parquet(_))));
}
