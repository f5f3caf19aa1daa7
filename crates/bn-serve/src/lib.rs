//! A live page for one model: click a state, and every bar follows.
//!
//! It listens on loopback only, and serves nothing but its own page and this network's answers.
//! With [`Server::follow`], the page follows edits to the model's file.
//!
//! ```
//! use bn_serve::{Evidence, Network, Options, Server};
//!
//! let mut net = Network::builder();
//! net.node("Coin", &["heads", "tails"], &[], [0.5, 0.5])?;
//! let server = Server::bind(&net.build()?, &Evidence::new(), &Options::default(), 0)?;
//! assert!(server.url().starts_with("http://127.0.0.1:"));
//! let is_done = || true;
//! server.run(is_done)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod edition;
mod file;
mod findings;
mod http;
mod site;
mod tables;

pub use bn_toolkit::pearl::{Evidence, MarkovNetwork, Model, Network, Options};
pub use file::ModelFile;
pub use http::Server;

/// Why a network cannot be served.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The port is taken or forbidden.
    #[error("cannot listen on 127.0.0.1:{0}: {1}")]
    Listen(u16, std::io::Error),
    /// The findings to start with have no answer.
    #[error(transparent)]
    Inference(#[from] bn_toolkit::pearl::Error),
    /// The network is too large to draw.
    #[error(transparent)]
    Picture(#[from] bn_toolkit::draw::Error),
}
