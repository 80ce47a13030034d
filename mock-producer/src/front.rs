//! The server that wallets connect to. It does only what wiremock cannot: it speaks TLS, notes
//! connections, and delivers wiremock's response in the way that the case asks for.

use std::future::pending;
use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;

use plan_conformance_cases::format::{Delivery, Serve};
use socket2::{Domain, SockRef, Socket, Type};
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio_rustls::TlsAcceptor;

use crate::hosts::{Hosts, Registry, arrival};
use crate::{delivery, request};

/// A connection to this address belongs to no case, and is closed as soon as it is accepted.
pub(crate) const SENTINEL: Ipv4Addr = Ipv4Addr::new(127, 80, 67, 1);

const TLS_HANDSHAKE: u8 = 0x16;

/// Takes connections to `port` of every address of the sealed namespace.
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
                && let Some(hosts) = registry.connect(destination)
            {
                spawn_connection(&hosts, stream, destination.ip());
            }
        }
    });
    Ok(())
}

/// Serves a connection until it ends, or its case does.
pub(crate) fn spawn_connection(hosts: &Arc<Hosts>, stream: TcpStream, to: IpAddr) {
    let own_hosts = Arc::clone(hosts);
    hosts.state.lock().connections.spawn(async move {
        // A client may hang up at any point, and the record already shows how far it got.
        let _ = serve(&own_hosts, stream, to).await;
    });
}

async fn serve(hosts: &Hosts, stream: TcpStream, to: IpAddr) -> io::Result<()> {
    stream.set_nodelay(true)?;
    // A small buffer keeps the count of bytes sent close to what the wallet has read.
    SockRef::from(&stream).set_send_buffer_size(256 << 10)?;
    if hosts.state.lock().serve.delivery == Delivery::StallHandshake {
        return pending().await;
    }
    let mut first = [0];
    stream.peek(&mut first).await?;
    if first == [TLS_HANDSHAKE] {
        let stream = TlsAcceptor::from(Arc::clone(&hosts.tls))
            .accept(stream)
            .await?;
        exchange(hosts, stream, to).await
    } else {
        exchange(hosts, stream, to).await
    }
}

async fn exchange(
    hosts: &Hosts,
    mut stream: impl AsyncRead + AsyncWrite + Unpin,
    to: IpAddr,
) -> io::Result<()> {
    let request = request::read(&mut stream).await?;
    let head_only = request.method == "HEAD";
    let answer = match &*hosts.mocks.read().await {
        Some(mocks) => mocks.answer(arrival(to), request).await,
        None => return Ok(()),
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
