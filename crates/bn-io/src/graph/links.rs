//! Edges in three characters, as Tetrad and dagitty spell them.

use bn_structure::Mark;

/// The ends of a link such as `-->`, `<-`, `o-o` or `@->`.
pub(super) fn marks_of(link: &str) -> Option<[Mark; 2]> {
    let mark = |byte, arrow| match byte {
        b'-' => Some(Mark::Tail),
        b'o' | b'@' => Some(Mark::Circle),
        _ => (byte == arrow).then_some(Mark::Arrow),
    };
    match *link.as_bytes() {
        [a, b'-', b] | [a @ b'-', b @ (b'-' | b'>')] | [a @ b'<', b @ b'-'] => {
            Some([mark(a, b'<')?, mark(b, b'>')?])
        }
        _ => None,
    }
}

/// A link such as `-->` or `o-o`.
pub(super) fn spelled(marks: [Mark; 2]) -> String {
    let end = |mark, arrow| match mark {
        Mark::Tail => '-',
        Mark::Circle => 'o',
        Mark::Arrow => arrow,
    };
    format!("{}-{}", end(marks[0], '<'), end(marks[1], '>'))
}
