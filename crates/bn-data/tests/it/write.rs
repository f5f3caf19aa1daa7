//! Tables that are written and read back.

use std::io::Cursor;

use bn_data::write::{Cells, Encoded, Encoder, Field, FieldKind, Format};
use bn_data::{Block, Chunk, MISSING, ReadOptions, Reader, Texts, Want};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

fn csv(kinds: Vec<FieldKind>, rows: usize, columns: &[Cells]) -> std::io::Result<Vec<u8>> {
    let fields = kinds.into_iter().zip(0..).map(|(kind, i)| Field { name: format!("c{i}"), kind });
    let mut encoder = Encoder::new(Format::Csv, fields.collect())?;
    let (mut encoded, mut file) = (Encoded::default(), Vec::new());
    encoder.encode(rows, columns, &mut encoded)?;
    encoded.write_to(&mut file)?;
    encoder.finish(&mut file)?;
    Ok(file)
}

#[test]
fn csv_reads_back_exactly() {
    const ROWS: usize = 5000;
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let alphabet = Vec::from_iter("a1é'=-@+,;\" \t\r\n".chars());
    let names = ["=no", "a, b", &"long".repeat(20)].map(String::from).to_vec();
    let (mut texts, mut codes, mut floats) = (Texts::default(), Vec::new(), Vec::new());
    for row in 0..ROWS {
        let letters = (0..row % 5).map(|_| alphabet[rng.random_range(0..alphabet.len())]);
        texts.push(&letters.collect::<String>());
        codes.push([0, 1, 2, MISSING][rng.random_range(0..4)]);
        let any = f64::from_bits(rng.random());
        floats.push(*[0.0, -0.0, 1.0, f64::NAN].get(row).unwrap_or(&any));
    }
    let kinds = vec![FieldKind::Text, FieldKind::Codes(names.clone()), FieldKind::Floats];
    let columns = [Cells::Text(&texts), Cells::Codes(&codes), Cells::Floats(&floats)];
    let file = Cursor::new(csv(kinds, ROWS, &columns).unwrap());

    let mut reader = Reader::new(file, &ReadOptions::default()).unwrap();
    let decoder = reader.decoder(vec![Want::Text, Want::Codes(names), Want::Number]);
    let (mut chunk, mut block) = (Chunk::default(), Block::default());
    reader.read_chunk(&mut chunk, 2 * ROWS).unwrap();
    decoder.decode(&chunk, &mut block).unwrap();
    assert_eq!(block.codes(1), codes);
    for (row, written) in floats.iter().enumerate() {
        let read = block.numbers(2)[row];
        assert!(read.to_bits() == written.to_bits() || read.is_nan() && written.is_nan());
        assert_eq!(block.texts(0).get(row), texts.get(row));
    }
}

#[test]
fn a_lone_blank_is_still_a_row() {
    let file = csv(vec![FieldKind::Floats], 2, &[Cells::Floats(&[f64::NAN, f64::NEG_INFINITY])]);
    assert_eq!(file.unwrap(), b"c0\n\"\"\n-inf\n");
}

#[test]
fn columns_must_fit_the_fields() {
    assert!(csv(vec![FieldKind::Floats], 2, &[Cells::Floats(&[0.5])]).is_err());
    assert!(csv(vec![FieldKind::Floats], 1, &[Cells::Codes(&[0])]).is_err());
}
