//! Serves HTTP connections, so that no number of idle or slow clients can starve the others.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use axum::Router;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Notify;
use tokio::task::JoinHandle;

/// Fewer than the 256 open files that macOS allows by default.
const MAX_CONNECTIONS: usize = 200;
const IDLE_LIMIT: Duration = Duration::from_secs(30);
/// Added to the rank of a connection that waits for an answer.
const BUSY: u64 = 1 << 63;

/// What a request's handler may do to its connection.
#[derive(Default)]
pub(crate) struct Connection {
    /// When there are too many, the one with the lowest rank is closed.
    rank: AtomicU64,
    closing: Notify,
}

impl Connection {
    pub(crate) fn close(&self) {
        self.closing.notify_one();
    }

    fn note_activity(&self, busy: u64) {
        static CLOCK: AtomicU64 = AtomicU64::new(0);
        let now = CLOCK.fetch_add(1, Ordering::Relaxed);
        self.rank.store(now + busy, Ordering::Relaxed);
    }
}

/// Runs until the process ends.
pub(crate) async fn serve(listener: TcpListener, router: Router) -> ! {
    let mut open: Vec<(Arc<Connection>, JoinHandle<()>)> = Vec::new();
    loop {
        let accepted = listener.accept().await;
        open.retain(|it| !it.1.is_finished());
        // An error most likely says that the process has no file left to open.
        if accepted.is_err() || open.len() >= MAX_CONNECTIONS {
            let rank = |&index: &usize| open[index].0.rank.load(Ordering::Relaxed);
            match (0..open.len()).min_by_key(rank) {
                Some(index) => {
                    let (connection, task) = open.swap_remove(index);
                    connection.close();
                    _ = task.await;
                }
                None => tokio::time::sleep(Duration::from_millis(100)).await,
            }
        }
        if let Ok((socket, _)) = accepted {
            let connection = Arc::new(Connection::default());
            connection.note_activity(0);
            let task = tokio::spawn(serve_one(socket, router.clone(), connection.clone()));
            open.push((connection, task));
        }
    }
}

async fn serve_one(socket: TcpStream, router: Router, connection: Arc<Connection>) {
    let (router, own) = (TowerToHyperService::new(router), connection.clone());
    let service = service_fn(move |mut request: hyper::Request<Incoming>| {
        let connection = own.clone();
        connection.note_activity(BUSY);
        request.extensions_mut().insert(connection.clone());
        let answer = router.call(request);
        async move {
            let answer = answer.await;
            connection.note_activity(0);
            answer
        }
    });
    let serving = (http1::Builder::new().timer(TokioTimer::new()))
        .header_read_timeout(IDLE_LIMIT)
        .serve_connection(TokioIo::new(socket), service);
    tokio::select! {
        _ = serving => {}
        () = connection.closing.notified() => {}
    }
}
