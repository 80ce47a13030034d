//! The server that wallets connect to. It does only what wiremock cannot: it speaks TLS, notes
//! connections, and delivers wiremock's response in the way that the case asks for.

use std::future::pending;
use std::io;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use plan_conformance_cases::format::{Delivery, Serve};
use rustls::server::Acceptor;
use socket2::{Domain, SockRef, Socket, Type};
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio_rustls::LazyConfigAcceptor;

use crate::hosts::{Connection, Hosts, Registry};
use crate::{delivery, request};

/// A connection to this address belongs to no case, and is closed as soon as it is accepted.
pub(crate) const SENTINEL: Ipv4Addr = Ipv4Addr::new(127, 80, 67, 1);

/// How long a connection that no running case holds gets to say which host it wants.
const LATE_TIMEOUT: Duration = Duration::from_secs(5);
const MAX_LATE_REQUESTS: usize = 16;

const TLS_HANDSHAKE: u8 = 0x16;

/// Takes connections to `port` of every address of the namespace.
pub(crate) fn listen(registry: Arc<Registry>, port: u16) -> io::Result<()> {
    let socket = Socket::new(Domain::IPV6, Type::STREAM, None)?;
    socket.set_only_v6(false)?;
    socket.set_nonblocking(true)?;
    socket.bind(&SocketAddr::from((Ipv6Addr::UNSPECIFIED, port)).into())?;
    socket.listen(1024)?;
    let listener = TcpListener::from_std(socket.into())?;
    tokio::spawn(async move {
        loop {
            // Recorded here and not in the connection's task, so that the record is complete
            // once a later sentinel connection has been closed.
            if let Ok((stream, _)) = listener.accept().await
                && let Ok(destination) = stream.local_addr()
                && destination.ip().to_canonical() != SENTINEL
            {
                spawn_connection(registry.connect(destination), stream);
            }
        }
    });
    Ok(())
}

/// Serves a connection until it ends, or its case does.
pub(crate) fn spawn_connection(connection: Connection, stream: TcpStream) {
    let running = connection
        .hosts
        .clone()
        .filter(|_| connection.is_during_case);
    // A client may hang up at any point, and the record already shows how far it got.
    let served = async move { _ = serve(connection, stream).await };
    match running {
        Some(hosts) => _ = hosts.state.lock().connections.spawn(served),
        None => _ = tokio::spawn(tokio::time::timeout(LATE_TIMEOUT, served)),
    }
}

async fn serve(mut connection: Connection, stream: TcpStream) -> io::Result<()> {
    stream.set_nodelay(true)?;
    // A small buffer keeps the count of bytes sent close to what the wallet has read.
    SockRef::from(&stream).set_send_buffer_size(256 << 10)?;
    let stalls = |it: &Arc<Hosts>| it.state.lock().serve.delivery == Delivery::StallHandshake;
    if connection.hosts.as_ref().is_some_and(stalls) {
        return pending().await;
    }
    let mut first = [0];
    stream.peek(&mut first).await?;
    if first != [TLS_HANDSHAKE] {
        return exchange(connection, stream).await;
    }
    let handshake = LazyConfigAcceptor::new(Acceptor::default(), stream).await?;
    connection.identify(handshake.client_hello().server_name().unwrap_or_default());
    let Some(tls) = connection.hosts.as_ref().map(|it| Arc::clone(&it.tls)) else {
        return Ok(());
    };
    exchange(connection, handshake.into_stream(tls).await?).await
}

async fn exchange(
    mut connection: Connection,
    mut stream: impl AsyncRead + AsyncWrite + Unpin,
) -> io::Result<()> {
    let request = request::read(&mut stream).await?;
    let host = request.header("host").unwrap_or_default();
    connection.identify(host.split(':').next().unwrap_or_default());
    let Some(hosts) = &connection.hosts else {
        return Ok(());
    };
    let head_only = request.method == "HEAD";
    let answer = match &*hosts.mocks.read().await {
        Some(mocks) => mocks.answer(connection.to.ip(), request).await,
        None => {
            // The case has ended, and its wiremock serves another.
            let requests = &mut hosts.state.lock().traffic.requests;
            requests.extend((requests.len() < MAX_LATE_REQUESTS).then_some(request));
            return Ok(());
        }
    };
    let (response, is_main) = answer.map_err(|cause| {
        hosts.state.lock().traffic.error = Some(format!("the mock producer broke: {cause}"));
        io::Error::other(cause)
    })?;
    let serve = match is_main {
        true => hosts.state.lock().serve.clone(),
        false => Serve::default(),
    };
    delivery::deliver(hosts, &mut stream, &serve, &response, head_only).await?;
    stream.shutdown().await?;
    // Closing with unread input would reset the connection, and could destroy the response.
    tokio::io::copy(&mut stream, &mut tokio::io::sink()).await?;
    Ok(())
}
