//! The server that wallets connect to. It speaks TLS or plain HTTP as the client chooses,
//! records each request, and has wiremock answer it.

use std::future::pending;
use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;

use plan_conformance_cases::format::{Delivery, Serve};
use socket2::{Domain, SockRef, Socket, Type};
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio_rustls::TlsAcceptor;

use crate::origin::Origin;
use crate::site::{Site, Sites};
use crate::{delivery, request};

/// A connection to this address belongs to no case, and is closed as soon as it is accepted.
pub(crate) const SENTINEL: Ipv4Addr = Ipv4Addr::new(127, 80, 67, 1);

const TLS_HANDSHAKE: u8 = 0x16;

/// Takes connections to `port` of every address of the sealed namespace.
pub(crate) fn listen(sites: Arc<Sites>, origin: Arc<Origin>, port: u16) -> io::Result<()> {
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
                && let Some(site) = sites.connect(destination)
            {
                adopt(&site, &origin, stream, destination.ip());
            }
        }
    });
    Ok(())
}

/// Serves a connection until it ends, or its case does.
pub(crate) fn adopt(site: &Arc<Site>, origin: &Arc<Origin>, stream: TcpStream, to: IpAddr) {
    let (own_site, origin) = (Arc::clone(site), Arc::clone(origin));
    site.state().connections.spawn(async move {
        // A client may hang up at any point, and the record already shows how far it got.
        let _ = serve(&own_site, &origin, stream, to).await;
    });
}

async fn serve(site: &Site, origin: &Origin, stream: TcpStream, to: IpAddr) -> io::Result<()> {
    stream.set_nodelay(true)?;
    // A small buffer keeps the count of bytes sent close to what the wallet has read.
    SockRef::from(&stream).set_send_buffer_size(256 << 10)?;
    if site.state().serve.delivery == Delivery::StallHandshake {
        return pending().await;
    }
    let mut first = [0];
    stream.peek(&mut first).await?;
    if first == [TLS_HANDSHAKE] {
        let stream = TlsAcceptor::from(Arc::clone(&site.tls))
            .accept(stream)
            .await?;
        exchange(site, origin, stream, to).await
    } else {
        exchange(site, origin, stream, to).await
    }
}

async fn exchange(
    site: &Site,
    origin: &Origin,
    mut stream: impl AsyncRead + AsyncWrite + Unpin,
    to: IpAddr,
) -> io::Result<()> {
    let request = request::read(&mut stream).await?;
    site.state().seen.requests.push(request.clone());
    let response = origin.answer(to, &request).await.map_err(|cause| {
        site.state().seen.fault = Some(format!("the mock producer broke: {cause}"));
        io::Error::other(cause)
    })?;
    let serve = {
        let state = site.state();
        let plain =
            request.is_for_moved() || request.method == "POST" || state.seen.not_offered.is_some();
        if plain {
            Serve::default()
        } else {
            state.serve.clone()
        }
    };
    delivery::deliver(
        site,
        &mut stream,
        &serve,
        &response,
        request.method == "HEAD",
    )
    .await?;
    stream.shutdown().await?;
    // Closing with unread input would reset the connection, and could destroy the response.
    tokio::io::copy(&mut stream, &mut tokio::io::sink()).await?;
    Ok(())
}
