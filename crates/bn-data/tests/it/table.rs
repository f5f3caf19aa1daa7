use bn_data::table::{BLANK, Cells, Table, TableError, Type, Typing, Values};
use bn_data::{Note, ReadOptions, Reader};

fn read(text: &str, types: &[(&str, Type)]) -> Result<Table, TableError> {
    let reader = Reader::new(std::io::Cursor::new(text.to_owned()), &ReadOptions::default())?;
    let types = types.iter().map(|&(name, asked)| (name.into(), asked)).collect();
    Table::read(reader, &Typing { types, only: None })
}

fn column(rows: usize, cell: impl Fn(usize) -> String) -> String {
    (0..rows).fold("x,y\n".into(), |text, row| text + &cell(row) + ",k\n")
}

fn first(text: &str, types: &[(&str, Type)]) -> Values {
    read(text, types).unwrap().into_columns().remove(0).values
}

fn discrete(states: &[&str], codes: impl IntoIterator<Item = u8>) -> Values {
    let states = states.iter().map(|&state| state.into()).collect();
    Values::Discrete { states, codes: codes.into_iter().collect() }
}

#[test]
fn twelve_integers_are_states_and_other_numbers_are_not() {
    let kind = |cell: fn(usize) -> String| first(&column(300, cell), &[]).to_string();
    assert_eq!(kind(|row| (row % 12).to_string()), "discrete, 12 states");
    assert_eq!(kind(|row| (row % 13).to_string()), "continuous");
    assert_eq!(kind(|row| format!("{}.5", row % 2)), "continuous");
    assert_eq!(kind(|row| row.saturating_sub(200).to_string()), "continuous");
}

#[test]
fn spellings_of_a_state_are_merged_unless_case_may_matter() {
    assert_eq!(first("x\n10\n2.0\n\" 2\"\n", &[]), discrete(&["2", "10"], [1, 0, 0]));
    let words = read("x\nYES\nyes\nyes\nNone\n", &[]).unwrap();
    assert_eq!(words.columns()[0].values, discrete(&["None", "yes"], [1, 1, 1, 0]));
    assert_eq!(words.notes()[0].to_string(), "in the column `x`, `YES` is read as `yes`");

    let genes = column(300, |row| ["AA", "Aa"][row / 299].into());
    assert!(matches!(read(&genes, &[]), Err(TableError::AmbiguousCase { .. })));
    assert_eq!(first(&genes, &[("x", Type::Discrete)]).to_string(), "discrete, 2 states");
}

#[test]
fn states_that_first_occur_late_get_their_codes() {
    let code = |row: usize| if row % 7 == 3 { BLANK } else { 2 - (row / 50_000) as u8 };
    let text = column(140_000, |row| ["a", "b", "c", "NA"][code(row).min(3) as usize].into());
    assert_eq!(first(&text, &[]), discrete(&["a", "b", "c"], (0..140_000).map(code)));
}

#[test]
fn ids_and_slips_are_never_states_unasked() {
    let ids = column(40, |row| format!("p{row}"));
    let table = read(&ids, &[]).unwrap();
    assert_eq!(table.columns().len(), 1);
    assert!(matches!(table.notes(), [Note::Varied { distinct: 40, .. }]));
    let families = column(300, |row| if row < 2 { "7A".into() } else { (row / 2).to_string() });
    assert!(matches!(read(&families, &[]).unwrap().notes(), [Note::Varied { distinct: 150, .. }]));
    assert_eq!(first(&ids, &[("x", Type::Discrete)]).to_string(), "discrete, 40 states");
    assert_eq!(first(&ids, &[("x", Type::Ignored)]).to_string(), "discrete, 1 state");
    for slip in [5, 250] {
        let text = column(300, |row| if row == slip { "lost".into() } else { format!("{row}.5") });
        let message = format!("line {}, column `x`: `lost` is not a finite number", slip + 2);
        assert_eq!(read(&text, &[]).unwrap_err().to_string(), message);
    }
    let many = read(&column(300, |row| row.to_string()), &[("x", Type::Discrete)]);
    assert!(matches!(many, Err(TableError::TooManyStates { distinct: 300, .. })));
}

#[test]
fn an_index_and_blank_rows_are_dropped() {
    let mut table = read(",x,y\n0,a,1.5\n1,?,NA\n2,b,\n", &[]).unwrap();
    assert_eq!((table.columns().len(), table.rows()), (2, 2));
    table.drop_incomplete_rows();
    assert_eq!(table.columns()[1].values, Values::Continuous(vec![1.5]));
    assert_eq!(read("x,y\n", &[]).unwrap().rows(), 0);
}

#[test]
fn bins_hold_equal_shares_and_never_split_a_tie() {
    let binned = |text| first(text, &[("x", Type::Binned(3))]);
    assert_eq!(
        binned("x\n6\n1\n2\n3\n4\n5\n"),
        discrete(&["upto_2", "over_2_upto_4", "over_4"], [2, 0, 0, 1, 1, 2])
    );
    assert_eq!(
        binned("x\n0\n0\n0\n0\n1\n2\n"),
        discrete(&["upto_0", "over_0_upto_1", "over_1"], [0, 0, 0, 0, 1, 2])
    );
    assert_eq!(
        binned("x\n1\n9\n9\n9\n9\n9\n"),
        discrete(&["upto_5", "over_5"], [0, 1, 1, 1, 1, 1])
    );
}

#[test]
fn columns_in_memory_are_typed_as_a_file_is() {
    let texts = ["unused", "b", "a"].map(String::from).to_vec();
    let columns = [
        ("x".into(), Cells::Numbers(vec![3.0, f64::NAN, -0.0])),
        ("y".into(), Cells::Coded { texts, codes: vec![1, 2, u32::MAX] }),
    ];
    let table = Table::from_columns(columns, &Typing::default()).unwrap();
    assert_eq!(table, read("x,y\n3,b\n,a\n0,\n", &[]).unwrap());
}

#[test]
fn an_outline_has_the_late_states_of_a_long_table_but_not_its_rows() {
    let header = Vec::from_iter((0..100).map(|i| format!("c{i}"))).join(",");
    let row = |last| format!("{}{last}\n", "0,".repeat(99));
    let file = format!("{header}\n{}{}{}", row(1).repeat(50_000), row(7), row(1));
    let reader = Reader::new(std::io::Cursor::new(file), &ReadOptions::default()).unwrap();
    let (table, is_whole) = Table::outline(reader, &Typing::default()).unwrap();
    assert!(!is_whole && table.rows() < 45_000);
    let Values::Discrete { states, .. } = &table.columns()[99].values else { panic!() };
    assert_eq!(states, &["1", "7"]);
}
