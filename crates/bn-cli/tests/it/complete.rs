//! `bn complete`, and `bn info` for a graph.

use crate::folder::Folder;

const FILES: [(&str, &str); 8] = [
    ("open.dot", "graph { a -- b -- c; \"left alone\" }"),
    ("tiers.txt", "/knowledge\naddtemporal\n1 a z\n2 b\nforbiddirect\nc a\nb c\n"),
    ("known.txt", "a -> c\nb -- c\nd -- a\nd -- b\nd -- c\n\"left alone\"\n"),
    ("clash.txt", "a -> b\nb -- c\nc -- d\ne -> d\nb -- f\n"),
    ("cycles.txt", "a -- b -- c -- d -- a\np -> r -- q -> s -- p\nx -> y -> z -> x\n"),
    ("signed.csv", "0,-1,0\n0,0,1\n0,1,0\n"),
    ("twice.txt", "a -> b\nb -> a\n"),
    (
        "pair.bif",
        "variable A { type discrete [ 1 ] { on }; } variable B { type discrete [ 1 ] { on }; }
         probability ( A ) { table 1; } probability ( B | A ) { (on) 1; }",
    ),
];

fn transcript(commands: &[&str]) -> String {
    Folder::with(&FILES).transcript(commands)
}

#[test]
fn reasons() {
    insta::assert_snapshot!(transcript(&[
        "complete known.txt --explain",
        "complete known.txt --explain --json",
        "complete known.txt --explain -o done.txt.gz",
        "complete done.txt.gz --explain",
        "complete pair.bif",
        "info known.txt",
    ]));
}

#[test]
fn conflicts() {
    insta::assert_snapshot!(transcript(&[
        "complete clash.txt",
        "complete clash.txt --best-effort --json",
        "complete cycles.txt --best-effort",
        "complete twice.txt",
    ]));
}

#[test]
fn knowledge() {
    insta::assert_snapshot!(transcript(&[
        "complete known.txt --knowledge tiers.txt --explain",
        "complete open.dot --knowledge tiers.txt",
    ]));
}

#[test]
fn graph_formats() {
    insta::assert_snapshot!(transcript(&[
        "complete open.dot --to tetrad",
        "complete open.dot -o done.dagitty",
        "complete done.dagitty --to dot",
        "complete open.dot -o done.dot --to tetrad",
        "complete open.dot -o done.png",
    ]));
}

#[test]
fn matrices() {
    insta::assert_snapshot!(transcript(&[
        "complete signed.csv",
        "complete signed.csv --matrix bnt -o done.csv",
        "info done.csv --matrix bnt --json",
        "complete known.txt --to bnt",
        "complete known.txt -o done.csv",
    ]));
}
