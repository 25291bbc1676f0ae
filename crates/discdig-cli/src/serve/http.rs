//! The socket, the guards, and replies on the wire. Nothing else here knows of axum or tokio.

use std::io::{self, Write};
use std::net::{Ipv4Addr, TcpListener};
use std::ops::Range;
use std::sync::Arc;

use axum::body::{Body, Bytes};
use axum::extract::{Query as Parsed, State};
use axum::http::{HeaderMap, HeaderValue, StatusCode, Uri, header, uri::Authority};
use axum::response::{IntoResponse, Response};
use discdig::{Error, Result};
use percent_encoding::percent_decode_str;
use tokio::sync::mpsc;

use super::{Query, Site};

pub const SVG: &str = "image/svg+xml";
pub const BYTES: &str = "application/octet-stream";

const USUAL_PORT: u16 = 8360;
/// How many pieces of a stream may wait for the browser.
const PIECES_AHEAD: usize = 4;
const PIECE: usize = 64 << 10;

const ON_EVERY_REPLY: [(&str, &str); 5] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; media-src 'self'; \
         connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    ),
    ("x-content-type-options", "nosniff"),
    ("cross-origin-resource-policy", "same-origin"),
    ("referrer-policy", "no-referrer"),
    ("cache-control", "no-cache"),
];

/// Writes the bytes in a range of a file.
type Fill = Box<dyn FnOnce(Range<u64>, &mut dyn Write) -> io::Result<()> + Send>;

pub enum Reply {
    Page(StatusCode, String),
    Redirect(String),
    /// A file that is made as the browser takes it. One with a `name` is saved and never shown.
    File {
        kind: &'static str,
        name: Option<String>,
        len: u64,
        fill: Fill,
    },
}

impl Reply {
    pub fn bytes(kind: &'static str, bytes: impl AsRef<[u8]> + Send + 'static) -> Self {
        Self::stream(kind, bytes.as_ref().len() as u64, move |range, out| {
            out.write_all(&bytes.as_ref()[range.start as usize..range.end as usize])
        })
    }

    pub fn stream(
        kind: &'static str,
        len: u64,
        fill: impl FnOnce(Range<u64>, &mut dyn Write) -> io::Result<()> + Send + 'static,
    ) -> Self {
        Self::File { kind, name: None, len, fill: Box::new(fill) }
    }
}

pub struct Server {
    listener: TcpListener,
    pub url: String,
}

impl Server {
    /// Listens on loopback: on `port`, or else on the usual one or any that is free.
    pub fn bind(port: Option<u16>) -> Result<Self> {
        let bind = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
        let listening = port
            .map_or_else(|| bind(USUAL_PORT).or_else(|_| bind(0)), bind)
            .and_then(|listener| Ok(Self { url: format!("http://{}/", listener.local_addr()?), listener }));
        listening.map_err(|error| Error::usage(format!("cannot listen: {error}; try another --port")))
    }

    /// Answers until the program is ended.
    pub fn run(self, site: Site) -> Result<()> {
        let router =
            axum::Router::new().fallback_service(axum::routing::get(handle).with_state(Arc::new(site)));
        let serve = async {
            self.listener.set_nonblocking(true)?;
            let listener = tokio::net::TcpListener::from_std(self.listener)?;
            // Else a body waits for the acknowledgement of its headers.
            let listener =
                axum::serve::ListenerExt::tap_io(listener, |stream| drop(stream.set_nodelay(true)));
            axum::serve(listener, router).await
        };
        let mut builder = tokio::runtime::Builder::new_current_thread();
        let runtime = builder.enable_all().thread_stack_size(discdig::walk::STACK_SIZE).build();
        let served = runtime.and_then(|runtime| runtime.block_on(serve));
        served.map_err(|error| Error::usage(format!("cannot serve: {error}")))
    }
}

/// A page of another site can reach loopback under its own name, but cannot send ours.
fn is_our_host(headers: &HeaderMap) -> bool {
    let host = headers.get(header::HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
    host.is_some_and(|host| {
        ["127.0.0.1", "localhost"].iter().any(|ours| host.host().eq_ignore_ascii_case(ours))
    })
}

async fn handle(State(site): State<Arc<Site>>, uri: Uri, headers: HeaderMap) -> Response {
    let mut response = match Parsed::<Query>::try_from_uri(&uri) {
        _ if !is_our_host(&headers) => {
            (StatusCode::FORBIDDEN, "discdig answers only as 127.0.0.1 or localhost\n").into_response()
        }
        Err(rejection) => rejection.into_response(),
        Ok(Parsed(query)) => {
            let path =
                percent_decode_str(uri.path().trim_start_matches('/')).decode_utf8_lossy().into_owned();
            match tokio::task::spawn_blocking(move || super::answer(&site, &path, &query)).await {
                Ok(reply) => respond(reply, &headers),
                Err(fault) => (StatusCode::INTERNAL_SERVER_ERROR, format!("a fault in discdig: {fault}\n"))
                    .into_response(),
            }
        }
    };
    for (name, value) in ON_EVERY_REPLY {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

fn respond(reply: Reply, request: &HeaderMap) -> Response {
    let (kind, name, len, fill) = match reply {
        Reply::Page(status, page) => return (status, axum::response::Html(page)).into_response(),
        Reply::Redirect(url) => return axum::response::Redirect::to(&url).into_response(),
        Reply::File { kind, name, len, fill } => (kind, name, len, fill),
    };
    let asked = request.get(header::RANGE).and_then(|range| range_of(range.to_str().ok()?, len));
    let range = asked.clone().unwrap_or(0..len);
    let mut response = Response::builder()
        .header(header::CONTENT_TYPE, kind)
        .header(header::ACCEPT_RANGES, "bytes")
        .header(header::CONTENT_LENGTH, range.end - range.start);
    if asked.is_some() {
        let value = format!("bytes {}-{}/{len}", range.start, range.end - 1);
        response = response.status(StatusCode::PARTIAL_CONTENT).header(header::CONTENT_RANGE, value);
    }
    if let Some(name) = name {
        let value = format!(
            "attachment; filename*=UTF-8''{}",
            crate::pages::encoded(&discdig::output::portable(&name))
        );
        response = response.header(header::CONTENT_DISPOSITION, value);
    }

    let (sender, mut receiver) = mpsc::channel(PIECES_AHEAD);
    tokio::task::spawn_blocking(move || {
        let mut out = io::BufWriter::with_capacity(PIECE, Pieces(sender.clone()));
        // An error breaks the connection, so that the browser takes no part of a file for the whole.
        if let Err(error) = fill(range, &mut out).and_then(|()| out.flush()) {
            let _ = sender.blocking_send(Err(error));
        }
    });
    let body = Body::from_stream(futures_util::stream::poll_fn(move |context| receiver.poll_recv(context)));
    response.body(body).unwrap_or_else(|_| StatusCode::INTERNAL_SERVER_ERROR.into_response())
}

/// The one range from an offset that players ask for. Any other request gets the whole file, as HTTP allows.
fn range_of(header: &str, len: u64) -> Option<Range<u64>> {
    let (first, last) = header.strip_prefix("bytes=")?.split_once('-')?;
    let end = if last.is_empty() { len } else { last.parse::<u64>().ok()?.saturating_add(1).min(len) };
    Some(first.parse().ok()?..end).filter(|range| !range.is_empty())
}

struct Pieces(mpsc::Sender<io::Result<Bytes>>);

impl Write for Pieces {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let piece = &bytes[..bytes.len().min(16 * PIECE)];
        self.0.blocking_send(Ok(Bytes::copy_from_slice(piece))).map_err(|_| io::ErrorKind::BrokenPipe)?;
        Ok(piece.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
