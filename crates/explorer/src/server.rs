//! HTTP on the loopback interface.

use crate::guard::Guard;
use crate::protocol::{File, Setup};
use crate::{Settings, assets, tasks};
use anyhow::{Context as _, Result, ensure};
use http_body_util::{BodyExt, Either, Full, Limited};
use hyper::body::{Body, Bytes, Frame, Incoming};
use hyper::header::{self, HeaderValue};
use hyper::server::conn::http1;
use hyper::{Method, Request, StatusCode};
use hyper_util::rt::{TokioIo, TokioTimer};
use std::convert::Infallible;
use std::net::Ipv4Addr;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use tokio::net::TcpListener;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::mpsc;

const LARGEST_REQUEST: usize = 4 << 20;

/// The editor writes its styles into the page, so those must be allowed inline.
const CONTENT_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src data:; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

type Response = hyper::Response<Either<Full<Bytes>, Events>>;

struct Server {
    settings: Settings,
    guard: Guard,
}

/// Gives the page's address to `announce`, and serves it until a signal asks kiln to end.
pub fn serve(settings: Settings, announce: impl FnOnce(&str)) -> Result<()> {
    setup(&settings)?;
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, settings.port)).await;
        let listener = listener.with_context(|| format!("cannot listen on port {}; choose another", settings.port))?;
        let server = Arc::new(Server { guard: Guard::new(listener.local_addr()?.port())?, settings });
        let (mut interrupt, mut terminate, mut hang_up) =
            (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?, signal(SignalKind::hangup())?);
        announce(&server.guard.address());
        // Returning drops every task, and so ends the processes that they started.
        tokio::select! {
            result = accept(listener, server) => result,
            _ = interrupt.recv() => Ok(()),
            _ = terminate.recv() => Ok(()),
            _ = hang_up.recv() => Ok(()),
        }
    })
}

async fn accept(listener: TcpListener, server: Arc<Server>) -> Result<()> {
    loop {
        let (stream, _) = listener.accept().await.context("cannot accept a connection")?;
        let server = server.clone();
        let service = hyper::service::service_fn(move |request| answer(server.clone(), request));
        tokio::spawn(http1::Builder::new().timer(TokioTimer::new()).serve_connection(TokioIo::new(stream), service));
    }
}

async fn answer(server: Arc<Server>, request: Request<Incoming>) -> Result<Response, Infallible> {
    let path = match server.guard.admit(&request) {
        Ok(path) => path,
        Err(reason) => return Ok(refusal(StatusCode::FORBIDDEN, reason)),
    };
    Ok(match (request.method(), path, assets::asset(path)) {
        (&Method::GET, _, Some((content_type, content))) => response(content_type, Either::Left(content.into())),
        (&Method::GET, "setup", _) => match setup(&server.settings).and_then(|it| Ok(serde_json::to_string(&it)?)) {
            Ok(json) => response("application/json", Either::Left(json.into())),
            Err(error) => refusal(StatusCode::INTERNAL_SERVER_ERROR, &format!("{error:#}")),
        },
        (&Method::POST, "work", _) => start_work(server, request.into_body()).await,
        _ => refusal(StatusCode::NOT_FOUND, "There is no such page."),
    })
}

async fn start_work(server: Arc<Server>, body: Incoming) -> Response {
    let too_large = || refusal(StatusCode::PAYLOAD_TOO_LARGE, "The explorer takes at most 4 MB of source.");
    if body.size_hint().lower() > LARGEST_REQUEST as u64 {
        return too_large();
    }
    let Ok(body) = Limited::new(body, LARGEST_REQUEST).collect().await else { return too_large() };
    let request = serde_json::from_slice(&body.to_bytes()).map_err(anyhow::Error::from);
    match request.and_then(|request| tasks::prepare(request, &server.settings)) {
        Ok(task) => {
            let (sender, receiver) = mpsc::channel(4);
            tokio::spawn(tasks::perform(task, server.settings.time_limit, sender));
            response("application/x-ndjson", Either::Right(Events(receiver)))
        }
        Err(error) => refusal(StatusCode::BAD_REQUEST, &format!("{error:#}")),
    }
}

/// Reads the user's files anew, so that reloading the page shows them as they are.
fn setup(settings: &Settings) -> Result<Setup> {
    let has_sources = !settings.inputs.is_empty() && kiln_driver::are_sources(&settings.inputs)?;
    let sources = settings.inputs.iter().filter(|_| has_sources);
    let files = sources.map(|path| File::read(path)).collect::<Result<Vec<_>>>()?;
    let size: usize = files.iter().map(|file| file.text.len()).sum();
    ensure!(
        size <= LARGEST_REQUEST,
        "the explorer takes at most 4 MB of source; give it the project, or use kiln show"
    );
    let input = (!settings.inputs.is_empty()).then_some(files);
    Ok(Setup { examples: assets::examples(), input, stages: kiln_inspect::stages().collect() })
}

fn refusal(status: StatusCode, reason: &str) -> Response {
    let mut response = response("text/plain; charset=utf-8", Either::Left(reason.to_owned().into()));
    *response.status_mut() = status;
    response
}

fn response(content_type: &'static str, body: Either<Full<Bytes>, Events>) -> Response {
    let mut response = Response::new(body);
    let headers = [
        (header::CONTENT_TYPE, content_type),
        (header::CONTENT_SECURITY_POLICY, CONTENT_POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "same-origin"),
        (header::CACHE_CONTROL, "no-store"),
    ];
    response.headers_mut().extend(headers.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}

/// A body that is sent line by line. When the page stops reading, it is dropped, which the sender notices.
struct Events(mpsc::Receiver<String>);

impl Body for Events {
    type Data = Bytes;
    type Error = Infallible;

    fn poll_frame(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<Option<Result<Frame<Bytes>, Infallible>>> {
        self.0.poll_recv(context).map(|line| line.map(|line| Ok(Frame::data(line.into()))))
    }
}
