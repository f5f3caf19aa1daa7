//! `bn learn` and `bn score`.

use crate::folder::Folder;

fn table(header: &str, rows: usize, row: impl Fn(usize) -> String) -> String {
    (0..rows).fold(format!("{header}\n"), |text, i| text + &row(i) + "\n")
}

/// A lawn is wet after rain or the sprinkler, which are independent.
fn lawn(i: usize) -> [&'static str; 3] {
    let (rain, sprinkler) = (i % 4 < 1, i % 5 < 2);
    [rain, sprinkler, rain || sprinkler].map(|is| if is { "yes" } else { "no" })
}

/// Uncorrelated values for each `k`.
fn wave(k: usize, i: usize) -> f64 {
    (std::f64::consts::TAU * (k * i) as f64 / 200.0).sin()
}

fn folder() -> Folder {
    let untidy = |i| {
        let [rain, sprinkler, wet] = lawn(i);
        let (rain, sprinkler) =
            (if i == 0 { "YES" } else { rain }, if i > 196 { "?" } else { sprinkler });
        format!("{i},{rain},{sprinkler},{wet},{},2.5,", u8::from(wet == "no"))
    };
    let numbers =
        |i| format!("{},{},{}", wave(1, i), wave(2, i), wave(1, i) + wave(2, i) + wave(3, i));
    let files = [
        ("lawn.csv", table("rain,sprinkler,wet", 200, |i| lawn(i).join(","))),
        ("untidy.csv", table(",rain,sprinkler,wet,dry,area,remark", 200, untidy)),
        (
            "mixed.csv",
            table("id,rain,mm", 200, |i| {
                format!("p{i},{},{}", lawn(i)[0], i % 4 * 200 + i / 8 * 8)
            }),
        ),
        ("numbers.csv", table("a,b,c", 200, numbers)),
        ("collinear.csv", table("a,b", 200, |i| format!("{},{}", wave(1, i), 2.0 * wave(1, i)))),
        ("header.csv", "a,b\n".into()),
        ("one.csv", "a,b\nx,y\n".into()),
        ("gaps.csv", "a,b\nx,\n,y\nz,\n".into()),
        ("genes.csv", "a,b\nAA,y\nAa,n\n".into()),
        ("tiers.txt", "/knowledge\naddtemporal\n1 wet snow\n2 rain\n3 sprinkler\n".into()),
        ("clash.txt", "/knowledge\naddtemporal\n1 rain\n2 wet\nrequiredirect\nwet rain\n".into()),
        ("rain.txt", "rain\n".into()),
        ("both.txt", "a -> b\n".into()),
        ("typo.txt", "rian -> wet\n".into()),
        ("cycle.txt", "rain -> wet -> sprinkler -> rain\n".into()),
    ];
    Folder::with(&files)
}

#[test]
fn graphs_and_scores() {
    insta::assert_snapshot!(folder().transcript(&[
        "learn lawn.csv",
        "learn lawn.csv --method pc -o lawn.dot",
        "score lawn.dot lawn.csv",
        "score lawn.dot lawn.csv --score bdeu --prior-rows 10",
        "learn lawn.csv --method ges --knowledge tiers.txt",
        "learn lawn.csv --method pc --knowledge tiers.txt",
        "learn lawn.csv --bootstrap 20",
        "learn lawn.csv --method tabu --time-limit 0",
        "learn numbers.csv --method order",
        "learn untidy.csv --method ges",
        "learn mixed.csv --ignore id --bin mm=4",
        "learn mixed.csv",
        "learn collinear.csv",
        "learn gaps.csv",
    ]));
}

#[test]
fn refusals() {
    insta::assert_snapshot!(folder().transcript(&[
        "learn mixed.csv --ignore idd",
        "learn mixed.csv --ignore id --continuous rain",
        "learn mixed.csv --ignore id --bin mm=1",
        "score both.txt collinear.csv",
        "learn header.csv",
        "learn one.csv",
        "learn genes.csv",
        "learn lawn.csv --knowledge clash.txt",
        "learn lawn.csv --prior-rows 2",
        "learn numbers.csv --score bdeu",
        "score cycle.txt lawn.csv",
        "score typo.txt lawn.csv",
    ]));
}

#[test]
fn json_has_the_score_and_is_the_same_on_any_threads() {
    let folder = folder();
    let json = |line| folder.json(line);
    let expected = 50.0 * 0.25_f64.ln() + 150.0 * 0.75_f64.ln() - 1.5 * 200_f64.ln();
    let score = json("score rain.txt lawn.csv --penalty 3")["score"].as_f64().unwrap();
    assert!((score - expected).abs() < 1e-6);

    let one = json("learn lawn.csv --bootstrap 9 --threads 1");
    assert_eq!(one, json("learn lawn.csv --bootstrap 9 --threads 3"));
    assert_eq!(one["directed"], serde_json::json!([["rain", "wet"], ["sprinkler", "wet"]]));
    assert_eq!(one["bootstrap"]["edges"][0]["frequency"], 1.0);
}
