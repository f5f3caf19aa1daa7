//! XMLBIF and XDSL.

use bn_io::{Encoding, Error, ErrorKind, Network, ParentOrder, ReadOptions, Source, parse_network};
use bn_net::{Absent, Cpd, Deterministic, NoisyMax};

const XMLBIF: &str = include_str!("fixtures/kiln.xml");
const OLD_XMLBIF: &str = include_str!("fixtures/kiln-0.2.xml");
const XDSL: &str = include_str!("fixtures/kiln.xdsl");

/// The table of `Glaze` given `Fuel` and `Draft`.
const GLAZE: [f64; 12] = [0.1, 0.9, 0.2, 0.8, 0.3, 0.7, 0.4, 0.6, 0.75, 0.25, 1.0, 0.0];

fn read(bytes: impl Into<Vec<u8>>, options: &ReadOptions) -> Result<Network, Error> {
    parse_network(&Source::from_bytes("kiln.xml", bytes.into(), options)?, options)
}

fn parse(bytes: impl Into<Vec<u8>>) -> Result<Network, Error> {
    read(bytes, &ReadOptions::default())
}

#[test]
fn each_format_has_its_own_table_order() {
    for text in [XMLBIF, OLD_XMLBIF, XDSL] {
        let net = parse(text).unwrap();
        assert_eq!(net.parents(2), [0, 1]);
        assert_eq!(net.cpd(2).to_table().unwrap().values(), GLAZE);
        assert_eq!(Vec::from_iter(net.states(1).iter()), ["<5", "R&D", "高"]);
        assert_eq!((net.title(), net.label(0)), (Some("A kiln"), Some("Fuel & air")));
        assert_eq!((net.position(0), net.position(1)), (Some([30.0, 45.5]), None));
    }
    let net = parse(OLD_XMLBIF).unwrap();
    assert_eq!(net.cpd(3).to_table().unwrap().values(), [0.5, 0.5, 0.125, 0.875]);
}

#[test]
fn functions_and_gates_keep_their_kind() {
    let net = parse(XDSL).unwrap();
    assert_eq!(*net.cpd(3), Cpd::from(Deterministic::new(2, &[2, 3], [0, 1, 1, 0, 0, 1]).unwrap()));
    // The strengths `1 2 0` put the first row at state 1, and the inactive one at state 0.
    let (none, leak) = ([0.0, 0.0, 1.0], [0.0, 0.125, 0.875]);
    let effects = [none, [0.5, 0.25, 0.25], [0.25, 0.25, 0.5], [0.75, 0.0, 0.25], none, leak];
    let gate = NoisyMax::new(3, &[3, 2], Absent::Last, effects.concat()).unwrap();
    assert_eq!(*net.cpd(4), Cpd::from(gate));
    assert_eq!(net.cpd(5).to_table().unwrap().values(), [0.25, 0.75]);
}

#[test]
fn the_form_of_the_xml_changes_nothing() {
    let forms = [
        ("\n", "\r\n"),
        ("\n", "\r"),
        ("\n", ""),
        ("&lt;5", "&#x3c;5"),
        (">R&amp;D<", "> <![CDATA[R&D]]><!-- & -->\n<"),
        ("&amp;", "&"),
        ("0.9 ", "0.9&#13;\n<!-- <a> 7 --><?note 1?>"),
        ("0.9 ", "<![CDATA[9e-1]]> <!- 7 ->"),
        ("\n  <", "<!- malformed ->\n<"),
        ("<?xml", "\u{feff}\n<?xml"),
        ("0.9 ", "0.9\u{a0}"),
        ("yes no", "yes\u{a0}no"),
        ("TABLE", "table"),
        ("\"", "'"),
    ];
    for text in [XMLBIF, OLD_XMLBIF, XDSL] {
        for (old, new) in forms {
            assert_eq!(parse(text.replace(old, new)), parse(text), "{new}");
        }
    }
}

#[test]
fn the_encoding_is_the_marked_then_the_given_then_the_declared_one() {
    let text = XDSL.replace('高', "é");
    let declared = text.replace("UTF-8", "ISO-8859-1");
    let latin = |text: &str| Vec::from_iter(text.chars().map(|c| c as u8));
    let wide =
        Vec::from_iter(format!("\u{feff}{declared}").encode_utf16().flat_map(u16::to_le_bytes));
    let given = ReadOptions { encoding: Encoding::for_label(b"utf-8"), ..Default::default() };
    let misnamed = text.replace("UTF-8", "UTF-16");
    for net in [parse(latin(&declared)), parse(wide), read(declared, &given), parse(misnamed)] {
        assert_eq!(&net.unwrap().states(1)[2], "é");
    }
    assert_eq!(parse(latin(&text)).unwrap_err().kind(), ErrorKind::Encoding);
}

#[test]
fn a_file_from_agrum_needs_its_order_stated() {
    let order = |order| ReadOptions { parent_order: Some(order), ..Default::default() };
    for (old, new) in [("<smile", "<!-- created by pyAgrum 2 --><smile"), ("by hand", "aGrUM 2")] {
        let signed = XDSL.replace(old, new);
        assert!(parse(&*signed).unwrap_err().message().contains("aGrUM"));
        assert_eq!(read(&*signed, &order(ParentOrder::Standard)), parse(XDSL));
        let reversed = signed
            .replace("0.2 0.8 0.3 0.7 0.4 0.6 0.75 0.25", "0.4 0.6 0.2 0.8 0.75 0.25 0.3 0.7")
            .replace("yes no no yes yes no", "yes yes no yes no no");
        assert_eq!(read(reversed, &order(ParentOrder::Reversed)), parse(XDSL));
    }
}

#[test]
fn a_vast_unknown_name_is_refused_without_a_hang() {
    let [known, unknown] = ["a", "b"].map(|letter| letter.repeat(2_000_000));
    let text = XMLBIF.replace("<NAME>Fuel", &format!("<NAME>{known}")).replace("Fuel", &unknown);
    assert!(parse(text).unwrap_err().message().starts_with("unknown variable"));
}

#[test]
fn faults_have_a_place_and_a_cause() {
    let deep = "<a>".repeat(100_000);
    let faults = [
        (XMLBIF, "\"0.3\"", "\"0.5\""),
        (XMLBIF, "\"0.3\"", "\"0.2\""),
        (XMLBIF, "\"nature\"", "\"gaussian\""),
        (XMLBIF, "\"nature\"", "nature"),
        (XMLBIF, "</OUTCOME>", "</NAME>"),
        (XMLBIF, "</BIF>", ""),
        (XMLBIF, "</BIF>", "</BIF><BIF/>"),
        (XMLBIF, "</BIF>", "<NETWORK/></BIF>"),
        (XMLBIF, "</BIF>", "<!-- "),
        (XMLBIF, "<FOR>", "0.5 <FOR>"),
        (XMLBIF, "<FOR>", "<NOISY/><FOR>"),
        (XMLBIF, "<FOR>", "<FOR>Draft</FOR><FOR>"),
        (XMLBIF, "<FOR>", "<PROPERTY>function max</PROPERTY><FOR>"),
        (XMLBIF, "<GIVEN>Fuel", "<GIVEN>Feul"),
        (XMLBIF, "wood", "&outside;"),
        (XMLBIF, "wood", "&#27;"),
        (XMLBIF, "wood", "&#103;as"),
        (XMLBIF, "0.9", "0,9"),
        (XMLBIF, "0.9", "0.5"),
        (XMLBIF, "0.9", ""),
        (OLD_XMLBIF, "discrete", "continuous"),
        (OLD_XMLBIF, "<ENTRY>", "<ENTRY><VALUE>matt</VALUE>"),
        (XDSL, "<smile", "<svg"),
        (XDSL, "<nodes>", "<nodes><equation id='Heat'/>"),
        (XDSL, "<cpt", "<cpt dynamic='daily'"),
        (XDSL, "<cpt", "<cpt id='Other'"),
        (XDSL, "<cases>", &format!("<cases>{deep}")),
        (XDSL, "<state id=\"gas\"", "<state"),
        (XDSL, "yes no no", "yes no"),
        (XDSL, "yes no no", "yes no on"),
        (XDSL, "1 2 0", "1 2 2"),
        (XDSL, "1 2 0", "1 2"),
        (XDSL, "0.75 0 0.25", "0.75 0 0.5"),
        (XDSL, "0.75 0 0.25", "0.75 0"),
        (XDSL, "0 0 1", "0 0.5 0.5"),
    ];
    let errors = faults.map(|(text, old, new)| parse(text.replacen(old, new, 1)).unwrap_err());
    insta::assert_snapshot!(String::from_iter(errors.map(|error| format!("{error}\n"))));
}
