use std::io::{Cursor, Read, Write};

use bn_data::{
    Block, Chunk, Dictionary, Encoding, MAX_ROW_BYTES, MISSING, ReadError, ReadOptions, Reader,
    Want,
};
use rand::{RngExt, SeedableRng, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;

fn open(bytes: impl AsRef<[u8]>) -> Result<Reader, ReadError> {
    Reader::new(Cursor::new(bytes.as_ref().to_vec()), &ReadOptions::default())
}

/// The header, then every row.
pub(crate) fn table(mut reader: Reader, max_rows: usize) -> Result<Vec<Vec<String>>, ReadError> {
    let width = reader.header().len();
    let mut rows = vec![reader.header().to_vec()];
    let decoder = reader.decoder(vec![Want::Text; width]);
    let (mut chunk, mut block) = (Chunk::default(), Block::default());
    while reader.read_chunk(&mut chunk, max_rows)? {
        decoder.decode(&chunk, &mut block)?;
        rows.extend(
            (0..block.rows()).map(|row| {
                (0..width).map(|column| block.texts(column).get(row).to_owned()).collect()
            }),
        );
    }
    Ok(rows)
}

pub(crate) fn first_block(bytes: impl AsRef<[u8]>, wants: Vec<Want>) -> Result<Block, ReadError> {
    let mut reader = open(bytes)?;
    let decoder = reader.decoder(wants);
    let (mut chunk, mut block) = (Chunk::default(), Block::default());
    reader.read_chunk(&mut chunk, usize::MAX)?;
    decoder.decode(&chunk, &mut block).map(|()| block)
}

pub(crate) fn states(names: &[&str]) -> Want {
    Want::Codes(names.iter().map(|&name| name.to_owned()).collect())
}

#[test]
fn files_as_people_save_them_equal_the_clean_one() {
    let clean = "a,b,c\nx,,1\ny,z,2\n";
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(clean.as_bytes()).unwrap();
    let mut forms = vec![
        gzip.finish().unwrap(),
        format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    forms.extend(
        [
            clean.replace(',', ";"),
            clean.replace(',', "\t"),
            clean.replace(',', " , "),
            clean.replace('\n', "\r\n"),
            clean.replace('\n', "\r"),
            clean.replace('\n', "\n\n  \n"),
            clean.replace('x', " \"x\" "),
            clean.replace('1', "1,"),
            clean.trim_end().to_owned(),
            format!("\u{feff}{clean}"),
            format!("sep=,\n{clean}"),
            format!("Survey\n\n{clean}"),
            format!("Survey, spring\n\n{clean}"),
            format!("Survey,,\n,,\n{clean}"),
            format!("# one, two\n{clean}"),
        ]
        .map(String::into_bytes),
    );
    for form in forms {
        let found = table(open(&form).unwrap(), 1).unwrap();
        assert_eq!(
            found,
            [["a", "b", "c"], ["x", "", "1"], ["y", "z", "2"]],
            "{:?}",
            String::from_utf8_lossy(&form)
        );
    }
}

#[test]
fn another_encoding_is_named_not_guessed() {
    let bytes: &[u8] = b"a\ntea\ncaf\xe9\n";
    assert!(matches!(table(open(bytes).unwrap(), 9), Err(ReadError::NotUtf8 { line: 3 })));
    let options = ReadOptions { encoding: Encoding::for_label(b"latin1"), ..Default::default() };
    assert_eq!(table(Reader::new(bytes, &options).unwrap(), 9).unwrap()[2], ["café"]);
}

#[test]
fn states_match_in_other_spellings_only_when_one_does() {
    let file =
        ",s\n0,YES\n1,1.0\n2,NA\n3,?\n\n4,'-x\n5,AB\n6,None\n7,\"a state with a long name\"\n8,\n";
    let names = states(&["yes", "1", "NA", "-x", "ab", "Ab", "None", "a state with a long name"]);
    let block = first_block(file, vec![Want::Skip, names]).unwrap();
    assert_eq!(block.codes(1), [0, 1, 2, MISSING, 3, MISSING, 6, 7, MISSING]);
    assert_eq!(block.unknown().len(), 1);
    assert_eq!(
        block.refuse_unknown().unwrap_err().to_string(),
        "line 8, column `s`: unknown state `AB`"
    );
}

#[test]
fn a_dictionary_numbers_states_as_they_occur() {
    let block = first_block("s\nb\nNA\nNone\nb\n", vec![Want::Text]).unwrap();
    let (mut dictionary, mut codes) = (Dictionary::default(), Vec::new());
    dictionary.encode(block.texts(0), &mut codes);
    assert_eq!(codes, [0, MISSING, 1, 0]);
    assert_eq!(dictionary.names(), ["b", "None"]);
}

#[test]
fn decimal_commas_are_read_unless_ambiguous() {
    let numbers =
        |file| first_block(file, vec![Want::Number]).map(|block| block.numbers(0).to_vec());
    assert_eq!(numbers("a;b\n1,234;2,5\n-3;4,5\n").unwrap(), [1.234, -3.0]);
    assert!(matches!(
        numbers("a,b\n\"1,234\",2\n"),
        Err(ReadError::AmbiguousNumber { line: 2, .. })
    ));
    assert!(matches!(numbers("a\n1\ninf\n"), Err(ReadError::NotNumber { line: 3, .. })));
}

#[test]
fn faults_come_with_their_place() {
    let fault = |file: &str| open(file).and_then(|reader| table(reader, 9)).unwrap_err();
    assert!(matches!(fault(" \n"), ReadError::Empty));
    assert!(matches!(fault("a,b,a\n"), ReadError::RepeatedColumn { first: 1, second: 3, .. }));
    assert!(matches!(
        fault("a,b\n\"x\r\ny\",1\n2\n"),
        ReadError::Ragged { line: 4, expected: 2, found: 1 }
    ));
    assert!(matches!(fault("a,b\nx,y,z\nx,y,z\n"), ReadError::Ragged { line: 2, .. }));
    assert!(matches!(fault("a,b\n1,2\n\"x,1\n\"y\",2\n"), ReadError::OpenQuote { line: 3 }));
    let endless = b"a,b\n1,2\n".chain(std::io::repeat(b'x').take(4 * MAX_ROW_BYTES as u64));
    let result = Reader::new(endless, &ReadOptions::default()).and_then(|reader| table(reader, 9));
    assert!(matches!(result, Err(ReadError::RowTooLong { line: 3 })));
}

#[test]
fn random_tables_read_back_for_any_chunk_size() {
    let pieces = [
        "a",
        "é",
        "long piece",
        ",",
        ";",
        "\"",
        "\n",
        "\r\n",
        "=",
        "'",
        " ",
        "",
        "",
        "b",
        "c",
        "d",
    ];
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    for round in 0..60 {
        let width = rng.random_range(2..30);
        let mut rows = vec![(0..width).map(|column| format!("v{column}")).collect::<Vec<_>>()];
        // The first table is long enough that rows straddle reads.
        for _ in 0..if round == 0 { 30_000 } else { 40 } {
            let most = rng.random_range(1..4);
            rows.push(
                (0..width)
                    .map(|_| (0..most).map(|_| *pieces.choose(&mut rng).unwrap()).collect())
                    .collect(),
            );
        }
        let mut write = |text: &String| {
            let text = format!("{}{text}", if bn_data::needs_apostrophe(text) { "'" } else { "" });
            let quoted = text.contains([',', '"', '\n', ' ']) || rng.random_bool(0.3);
            if quoted { format!("\"{}\"", text.replace('"', "\"\"")) } else { text }
        };
        let file: String = rows
            .iter()
            .map(|row| row.iter().map(&mut write).collect::<Vec<_>>().join(",") + "\r\n")
            .collect();
        assert_eq!(table(open(&file).unwrap(), rng.random_range(1..200)).unwrap(), rows);
    }
}

#[test]
fn noise_gives_a_rectangle_or_an_error() {
    let mut rng = ChaCha8Rng::seed_from_u64(2);
    let mut read = 0;
    for _ in 0..5000 {
        let noise: Vec<u8> = (0..rng.random_range(0..24))
            .map(|_| *b"ab1,,;\t\"\n\n\r '#\xc3\xa9".choose(&mut rng).unwrap())
            .collect();
        if let Ok(rows) = open(&noise).and_then(|reader| table(reader, 2)) {
            assert_eq!(
                first_block(&noise, vec![states(&["a"])]).unwrap().codes(0).len(),
                rows.len() - 1
            );
            read += 1;
        }
    }
    assert!(read > 100);
}
