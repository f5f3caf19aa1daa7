//! The server, asked over a socket.

mod mutation;

use std::io::{Read, Write};
use std::net::TcpStream;
use std::sync::atomic::{AtomicBool, Ordering};

use bn_serve::{Network, Options, Server};

/// The responses to requests that are each a line and headers.
fn responses<const N: usize>(requests: [&str; N]) -> [String; N] {
    let mut net = Network::builder();
    let flu = net.node("<script>", &["no", "a&b"], &[], [0.9, 0.1]).unwrap();
    net.node("Fever", &["no", "yes"], &[flu], [1.0, 0.0, 0.25, 0.75]).unwrap();
    let net = net.build().unwrap();
    let evidence = net.evidence([("<script>", "a&b")]).unwrap();
    let server = Server::bind(&net, &evidence, &Options::default(), 0).unwrap();
    let (url, is_done) = (server.url(), AtomicBool::new(false));
    let address =
        url.strip_prefix("http://").unwrap().strip_suffix("/?%3Cscript%3E=a%26b").unwrap();
    std::thread::scope(|scope| {
        scope.spawn(|| server.run(|| is_done.load(Ordering::Relaxed)).unwrap());
        let responses = requests.map(|request| {
            let (mut stream, mut response) = (TcpStream::connect(address).unwrap(), Vec::new());
            // A refusal may close the socket before the request has ended.
            let _ = stream.write_all(format!("{request}\r\nConnection: close\r\n\r\n").as_bytes());
            let _ = stream.read_to_end(&mut response);
            String::from_utf8_lossy(&response).into_owned()
        });
        is_done.store(true, Ordering::Relaxed);
        responses
    })
}

#[test]
fn it_answers_for_the_findings_in_the_address() {
    let paths = [
        "/",
        "/beliefs?Fever=yes",
        "/why/0?Fever=yes",
        "/beliefs?Fever=yes&%3Cscript%3E=no",
        "/beliefs?Fevr=no",
    ];
    let requests = paths.map(|path| format!("GET {path} HTTP/1.1\r\nHost: localhost:1"));
    let [page, beliefs, explained, impossible, misspelt] =
        responses(requests.each_ref().map(|r| &**r));
    assert!(page.contains("&lt;script&gt;") && !page.contains("<script>"));
    assert!(page.contains("content-security-policy: default-src 'none'"));
    assert_eq!(beliefs.matches(">100%<").count(), 2);
    assert!(explained.contains(r#""without":{"Fever":{"#) && explained.contains(r#""no":0.9"#));
    assert!(impossible.contains(r#""culprits":[0,1]"#));
    assert!(misspelt.starts_with("HTTP/1.1 422") && misspelt.contains("did you mean `Fever`"));
}

#[test]
fn every_kind_of_finding_has_a_spelling_in_the_address() {
    let queries =
        ["do(Fever)=yes", "likelihood(Fever)=1,3", "Fever!=no", "Fever=yes&do(Fever)=yes"];
    let requests = queries.map(|query| format!("GET /beliefs?{query} HTTP/1.1\r\nHost: localhost"));
    let [forced, weighted, excluded, both] = responses(requests.each_ref().map(|r| &**r));
    assert!(forced.contains(">10.0%<") && both.contains(">10.0%<"));
    // 0.1 × (0.25 + 3 × 0.75) against 0.9.
    assert!(weighted.contains(">21.7%<"));
    assert_eq!(excluded.matches(">100%<").count(), 2);
}

#[test]
fn a_table_has_labelled_rows_and_a_refused_method_names_the_others() {
    let [table, missing, refused] = responses([
        "GET /table/1 HTTP/1.1\r\nHost: localhost",
        "GET /table/2 HTTP/1.1\r\nHost: localhost",
        "PUT / HTTP/1.1\r\nHost: localhost",
    ]);
    assert!(table.contains(r#"{"given":["a&b"],"values":["0.2500","0.7500"]}"#));
    assert!(missing.starts_with("HTTP/1.1 422"));
    assert!(refused.contains("allow: GET, HEAD\r\n"));
}

#[test]
fn it_refuses_everything_else() {
    let long = format!("GET / HTTP/1.1\r\nHost: localhost\r\nX: {}", "x".repeat(200_000));
    let cases = [
        ("GET / HTTP/1.1\r\nHost: rebound.example", "403"),
        ("GET / HTTP/1.1\r\nHost: localhost.example:80", "403"),
        ("GET / HTTP/1.0", "403"),
        ("GET /beliefs HTTP/1.1\r\nHost: localhost\r\nSec-Fetch-Site: cross-site", "403"),
        ("GET / HTTP/1.1\r\nHost: 127.0.0.1\r\nSec-Fetch-Site: cross-site", "200"),
        ("GET /../Cargo.toml HTTP/1.1\r\nHost: localhost", "404"),
        ("POST /beliefs HTTP/1.1\r\nHost: localhost", "405"),
        ("GET /beliefs HTTP/1.1\r\nHost: localhost\r\nContent-Length: 999999999999", "413"),
        (&long, "431"),
    ];
    let statuses = responses(cases.map(|case| case.0)).map(|response| response[9..12].to_owned());
    assert_eq!(statuses, cases.map(|case| case.1));
}
