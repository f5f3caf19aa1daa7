use bn_io::{MatrixConvention, Pdag, ReadOptions, Source, parse_graph, write_graph, write_matrix};

const BNT: Option<MatrixConvention> = Some(MatrixConvention::Bnt);

fn parse(text: &str, matrix: Option<MatrixConvention>) -> Result<Pdag, String> {
    let options = ReadOptions { matrix, ..Default::default() };
    parse_graph(&Source::new("g", text), &options).map_err(|error| error.to_string())
}

#[test]
fn text_reads_the_same_however_it_is_typed() {
    let expected = Pdag::from_names(&[("a", "b")], &[("b", "HLA-B")]).unwrap();
    for text in [
        "a -> b\nb -- HLA-B\n",
        "# title\r\n\r\n a->b # why\r\nHLA-B--b",
        "a\t-->\u{a0}b\rb --- HLA-B\ra -> b",
        "'a' -> \"b\" -- HLA-B",
        "a\nb <- a\nb -- HLA-B",
    ] {
        assert_eq!(parse(text, None).as_ref(), Ok(&expected), "{text}");
    }
}

#[test]
fn a_matrix_reads_the_same_however_it_is_saved() {
    let named = |[a, b, c]: [&str; 3]| Pdag::from_names(&[(a, b)], &[(b, c)]).unwrap();
    for text in [
        "0,-1,0\n0,0,1\n0,1,0\n",
        "% Octave\n 0.0e+00  -1.0e+00 0\n 0 0 1.0\n 0 1 0",
        "0;-1;0;\r\n;;;\r\n0;0;1;\r\n0;1;0;",
        "\"0\",\"-1\",\"0\"\n\"0\",\"0\",\"1\"\n\"0\",\"1\",\"0\"",
        "1,2,3\n0,-1,0\n0,0,1\n0,1,0",
        ",1,2,3\n1,0,-1,0\n2,0,0,1\n3,0,1,0",
    ] {
        assert_eq!(parse(text, BNT), Ok(named(["1", "2", "3"])), "{text}");
    }
    for text in [
        "My graph,,\n\na,b,c\n0,-1,0\n0,0,1\n0,1,0",
        "a\t0\t-1\t0\nb\t0\t0\t1\nc\t0\t1\t0",
        "\"a\" \"b\" \"c\"\n\"a\" 0 -1 0\n\"b\" 0 0 1\n\"c\" 0 1 0",
        "\"\",a,b,c\na,0,-1,0\nb,0,0,1\nc,0,1,0",
        ",a,b,c\n0,0,-1,0\n1,0,0,1\n2,0,1,0",
    ] {
        assert_eq!(parse(text, BNT), Ok(named(["a", "b", "c"])), "{text}");
    }
}

#[test]
fn awkward_names_survive_both_writers() {
    let names = [
        "(1,20]",
        "a b",
        "<5",
        "say \"hi\"",
        "雨",
        "a->b",
        "x-",
        "-1",
        "#",
        "'q'",
        "c:\\",
        "=1+1",
        "0",
        "",
        " ",
        "a;b",
    ];
    let pairs: Vec<_> = names.windows(2).map(|pair| (pair[0], pair[1])).collect();
    let graph = Pdag::from_names(&pairs[..8], &pairs[8..]).unwrap();
    let (mut text, mut matrix) = (Vec::new(), Vec::new());
    write_graph(&graph, &mut text).unwrap();
    write_matrix(&graph, MatrixConvention::Bnt, &mut matrix).unwrap();
    let [text, matrix] = [text, matrix].map(|bytes| String::from_utf8(bytes).unwrap());
    assert_eq!(parse(&text, None).as_ref(), Ok(&graph));
    assert_eq!(parse(&matrix, BNT).as_ref(), Ok(&graph));
    assert!(matrix.contains("\"'=1+1\""));
}

#[test]
fn faults_have_a_place_and_a_cause() {
    let texts = [
        "",
        "a ->",
        "-> b",
        "a - b",
        "a,b",
        "a→b",
        "wet grass -> b",
        "a <-> b",
        "a o-> b",
        "a -> \"b",
        "a -> a",
        "a -> b\nc\nb -- a",
    ];
    let matrices = [
        "",
        "0,1\n0,0",
        "1,0\n0,0",
        "0,2\n0,0",
        "0,0,0\n0,0,0",
        "0,1\n0,0\n0,0",
        "0,0,0\n0,0\n0,0,0",
        "a,a\n0,0\n0,0",
        ",a,b\nb,0,0\na,0,0",
    ];
    let cases =
        texts.iter().map(|text| (text, None)).chain(matrices.iter().map(|text| (text, BNT)));
    let lines =
        cases.map(|(text, matrix)| format!("{text:?}\n    {}\n", parse(text, matrix).unwrap_err()));
    insta::assert_snapshot!(lines.collect::<String>());
}

#[test]
fn no_short_text_panics() {
    let pieces = ["a", "雨", "0", "-1", " ", ",", "\n", "\"", "\\", "->", "#"];
    let mut read = 0;
    for code in 0..pieces.len().pow(5) {
        let text: String =
            (0..5).map(|i| pieces[code / pieces.len().pow(i) % pieces.len()]).collect();
        read += [None, BNT].iter().filter(|&&matrix| parse(&text, matrix).is_ok()).count();
    }
    assert!(read > 0);
}
