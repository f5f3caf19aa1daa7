//! Who may ask, and how much.

use std::convert::Infallible;
use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;
use std::time::Duration;

use bn_toolkit::pearl::Interrupt;
use hyper::body::{Body, Incoming};
use hyper::header::{ALLOW, HOST, HeaderValue};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, Request, Response, StatusCode};
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::sync::Semaphore;
use tokio::time::timeout;

use crate::site::{Reply, Route, Site};
use crate::{Error, Evidence, Model, ModelFile, Options};

/// The bytes of a request's line and headers.
const MAX_HEAD: usize = 1 << 16;
const MAX_CONNECTIONS: usize = 64;
/// The time in which a request must arrive.
const PATIENCE: Duration = Duration::from_secs(10);
/// A client that does not read its answer is dropped after this.
const LIFETIME: Duration = Duration::from_secs(600);

const HEADERS: [(&str, &str); 5] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; connect-src 'self'; style-src 'unsafe-inline'; \
         img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ),
    ("cross-origin-resource-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
    ("referrer-policy", "no-referrer"),
    ("cache-control", "no-store"),
];

/// A page that is ready to be served.
pub struct Server {
    listener: TcpListener,
    port: u16,
    site: Arc<Site>,
}

impl Server {
    /// Draws the network and takes `port`, or any free one for 0. The page opens with the
    /// findings in `evidence`. Its likelihoods and interventions hold at any address, until they are
    /// withdrawn on the page.
    pub fn bind(
        model: impl Into<Model>,
        evidence: &Evidence,
        options: &Options,
        port: u16,
    ) -> Result<Self, Error> {
        let site = Arc::new(Site::new(model.into(), evidence, options)?);
        let listen = || {
            let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
            listener.set_nonblocking(true)?;
            Ok(Self { port: listener.local_addr()?.port(), listener, site })
        };
        listen().map_err(|error| Error::Listen(port, error))
    }

    /// Reads `file` again whenever it changes, and shows the new model on every open page.
    pub fn follow(&self, file: ModelFile) {
        self.site.follow(file);
    }

    /// The address to open.
    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}/{}", self.port, self.site.opening)
    }

    /// Serves until `is_done`, which is asked several times a second.
    pub fn run(self, mut is_done: impl FnMut() -> bool) -> io::Result<()> {
        const TICK: Duration = Duration::from_millis(100);
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let connections = Arc::new(Semaphore::new(MAX_CONNECTIONS));
        let turns = Turns { bars: Arc::new(Semaphore::new(1)), panel: Arc::new(Semaphore::new(1)) };
        let served = runtime.block_on(async {
            let listener = tokio::net::TcpListener::from_std(self.listener)?;
            while !is_done() {
                let Ok(Ok((stream, _))) = timeout(TICK, listener.accept()).await else { continue };
                let Ok(seat) = connections.clone().try_acquire_owned() else { continue };
                let _ = stream.set_nodelay(true);
                let site = self.site.clone();
                let turns = turns.clone();
                let service = service_fn(move |r| respond(r, site.clone(), turns.clone()));
                let mut http = http1::Builder::new();
                http.timer(TokioTimer::new()).header_read_timeout(PATIENCE).max_buf_size(MAX_HEAD);
                let connection = http.serve_connection(TokioIo::new(stream), service);
                tokio::spawn(async move {
                    let _seat = seat;
                    let _ = timeout(LIFETIME, connection).await;
                });
            }
            Ok(())
        });
        runtime.shutdown_background();
        served
    }
}

/// One inference runs for the bars and one for the panel, so a slow explanation holds up no bar.
#[derive(Clone)]
struct Turns {
    bars: Arc<Semaphore>,
    panel: Arc<Semaphore>,
}

/// Stops an inference whose request has been dropped, as when the page has a newer question.
struct Abandonment(Interrupt);

impl Drop for Abandonment {
    fn drop(&mut self) {
        self.0.set(true);
    }
}

async fn answer(route: Route, query: String, site: Arc<Site>, turns: Turns) -> Reply {
    let turn = match route {
        Route::Beliefs => turns.bars.acquire_owned().await.ok(),
        Route::Why(_) | Route::Next(_) => turns.panel.acquire_owned().await.ok(),
        _ => None,
    };
    let interrupt = Interrupt::lowered();
    let _abandonment = Abandonment(interrupt.clone());
    let reply = tokio::task::spawn_blocking(move || {
        // A question keeps its turn until it ends, even if its client has gone.
        let _turn = turn;
        site.reply(route, &query, interrupt)
    });
    reply.await.unwrap_or_else(|_| Reply::refusal(StatusCode::INTERNAL_SERVER_ERROR))
}

async fn respond(
    request: Request<Incoming>,
    site: Arc<Site>,
    turns: Turns,
) -> Result<Response<String>, Infallible> {
    let query = request.uri().query().unwrap_or_default().to_owned();
    let reply = match (refusal(&request), Route::of(request.uri().path())) {
        (Some(status), _) => Reply::refusal(status),
        (None, None) => Reply::refusal(StatusCode::NOT_FOUND),
        (None, Some(route)) => answer(route, query, site, turns).await,
    };
    let mut response = Response::new(reply.body);
    *response.status_mut() = reply.status;
    for (name, value) in HEADERS.into_iter().chain([("content-type", reply.kind)]) {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    if reply.status == StatusCode::METHOD_NOT_ALLOWED {
        response.headers_mut().insert(ALLOW, HeaderValue::from_static("GET, HEAD"));
    }
    Ok(response)
}

fn refusal(request: &Request<Incoming>) -> Option<StatusCode> {
    let headers = request.headers();
    // Another site can point its own name at 127.0.0.1. The port may differ, as through a tunnel.
    let is_local = |host: &HeaderValue| {
        let host = host.to_str().unwrap_or_default().to_ascii_lowercase();
        let name = host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok());
        matches!(name.map_or(&*host, |name| name.0), "127.0.0.1" | "localhost")
    };
    // Other sites may link to the page, but not make it compute.
    let is_foreign =
        headers.get("sec-fetch-site").is_some_and(|by| by != "same-origin" && by != "none");
    if !matches!(Vec::from_iter(headers.get_all(HOST))[..], [host] if is_local(host))
        || is_foreign && request.uri().path() != "/"
    {
        Some(StatusCode::FORBIDDEN)
    } else if ![Method::GET, Method::HEAD].contains(request.method()) {
        Some(StatusCode::METHOD_NOT_ALLOWED)
    } else {
        (!request.body().is_end_stream()).then_some(StatusCode::PAYLOAD_TOO_LARGE)
    }
}
