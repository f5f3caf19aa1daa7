//! Line charts.

use bn_draw::{Chart, Panel, Trace};

fn svg(name: &str, values: &[f64]) -> String {
    let mut trace = Trace::default();
    for &value in values {
        trace.push(value, 0.0);
    }
    let panel = Panel { title: name.into(), range: None, lines: vec![trace.line(name, 0.0)] };
    Chart { title: name.into(), panels: vec![panel], ..Chart::default() }.svg()
}

#[test]
fn a_long_series_is_thinned_and_keeps_its_spike() {
    let mut trace = Trace::default();
    for step in 0..100_000 {
        trace.push(if step == 77_777 { 257.0 } else { 1.0 }, 0.5);
    }
    let samples = trace.line("", 0.0).samples;
    assert_eq!((trace.steps_per_point(), samples.len()), (256, 391));
    let spike = samples[77_777 / 256];
    assert_eq!((spike.x, spike.y, spike.band), (77_695.5, 2.0, Some([0.5, 257.5])));
    assert_eq!(samples[390].y, 1.0);
}

#[test]
fn a_missing_value_leaves_a_gap() {
    let svg = svg("x", &[1.0, 2.0, f64::NAN, 3.0, 4.0, f64::NAN, 5.0]);
    assert_eq!((svg.matches("<polyline").count(), svg.matches("<circle").count()), (2, 5));
}

#[test]
fn any_numbers_and_names_give_a_sound_image() {
    let series: [&[f64]; 6] =
        [&[], &[f64::NAN], &[3.0; 4], &[0.0, 5e-324], &[f64::MAX, f64::MIN], &[1e15, 1e15 + 1.0]];
    for values in series {
        let svg = svg("<script>", values);
        assert!(!svg.contains("NaN") && !svg.contains("inf") && !svg.contains("<script>"), "{svg}");
        assert!(svg.len() < 10_000);
    }
}

#[test]
fn a_stacked_share_stands_on_those_before_it() {
    let line = |share: f64| {
        let mut trace = Trace::default();
        trace.push(share, 0.0);
        trace.line("state", 0.0)
    };
    let lines = vec![line(0.25), line(0.75)];
    let panel = Panel { range: Some([0.0, 1.0]), lines, ..Panel::default() };
    let svg = Chart { panels: vec![panel], stacked: vec![0], ..Chart::default() }.svg();
    assert!(
        svg.contains("M70.0 80.0V68.0H750.0") && svg.contains("M70.0 68.0V32.0H750.0"),
        "{svg}"
    );
}
