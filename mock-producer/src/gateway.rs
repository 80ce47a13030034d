//! The gateway of routed mode, and the proxy of the cases that set proxy variables. It speaks
//! SOCKS5 (RFC 1928) and HTTP's `CONNECT`. It never dials out: it records the address asked for,
//! and hands the connection to the front.

use std::io;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::sync::Arc;

use hickory_proto::rr::RecordType;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use url::Host;

use crate::hosts::Registry;
use crate::{dns, front, request};

const VERSION: u8 = 5;
const NO_AUTHENTICATION: u8 = 0;
const CONNECT: u8 = 1;
const IPV4: u8 = 1;
const NAME: u8 = 3;
const IPV6: u8 = 4;
const SUCCEEDED: u8 = 0;
const HOST_UNREACHABLE: u8 = 4;

pub(crate) async fn start(registry: Arc<Registry>, address: Ipv4Addr) -> io::Result<SocketAddr> {
    let listener = TcpListener::bind((address, 0)).await?;
    let address = listener.local_addr()?;
    tokio::spawn(async move {
        loop {
            if let Ok((stream, _)) = listener.accept().await {
                tokio::spawn(serve_client(Arc::clone(&registry), stream));
            }
        }
    });
    Ok(address)
}

async fn serve_client(registry: Arc<Registry>, mut stream: TcpStream) -> io::Result<()> {
    let mut first = [0];
    stream.peek(&mut first).await?;
    let is_socks = first == [VERSION];
    let destination = match is_socks {
        true => read_socks_request(&registry, &mut stream).await?,
        false => read_connect_request(&registry, &mut stream).await?,
    };
    let connection = destination.map(|it| registry.connect(it));
    let answer: &[u8] = match (is_socks, connection.is_some()) {
        (true, true) => &[VERSION, SUCCEEDED, 0, IPV4, 0, 0, 0, 0, 0, 0],
        (true, false) => &[VERSION, HOST_UNREACHABLE, 0, IPV4, 0, 0, 0, 0, 0, 0],
        (false, true) => b"HTTP/1.1 200 OK\r\n\r\n",
        (false, false) => b"HTTP/1.1 502 Bad Gateway\r\n\r\n",
    };
    stream.write_all(answer).await?;
    if let Some(connection) = connection {
        front::spawn_connection(connection, stream);
    }
    Ok(())
}

async fn read_connect_request(
    registry: &Registry,
    stream: &mut TcpStream,
) -> io::Result<Option<SocketAddr>> {
    let request = request::read(stream).await?;
    let (host, port) = request.target.rsplit_once(':').unwrap_or_default();
    let port = port.parse().ok().filter(|_| request.method == "CONNECT");
    Ok(port.and_then(|port| Some(SocketAddr::new(look_up(registry, host)?, port))))
}

async fn read_socks_request(
    registry: &Registry,
    stream: &mut TcpStream,
) -> io::Result<Option<SocketAddr>> {
    let unsupported = || io::Error::from(io::ErrorKind::Unsupported);
    stream.read_u8().await?;
    read_counted(stream).await?;
    stream.write_all(&[VERSION, NO_AUTHENTICATION]).await?;

    let [VERSION, CONNECT, _, kind] = stream.read_u32().await?.to_be_bytes() else {
        return Err(unsupported());
    };
    let address = match kind {
        IPV4 => Some(stream.read_u32().await?.to_be_bytes().into()),
        IPV6 => Some(stream.read_u128().await?.to_be_bytes().into()),
        NAME => look_up(
            registry,
            &String::from_utf8_lossy(&read_counted(stream).await?),
        ),
        _ => return Err(unsupported()),
    };
    let port = stream.read_u16().await?;
    Ok(address.map(|it: IpAddr| SocketAddr::new(it, port)))
}

async fn read_counted(stream: &mut TcpStream) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; stream.read_u8().await?.into()];
    stream.read_exact(&mut bytes).await?;
    Ok(bytes)
}

/// Clients also send literals as names, IPv6 ones with or without their brackets.
fn look_up(registry: &Registry, name: &str) -> Option<IpAddr> {
    match Host::parse(name) {
        Ok(Host::Ipv4(address)) => Some(address.into()),
        Ok(Host::Ipv6(address)) => Some(address.into()),
        Ok(Host::Domain(name)) => {
            let both =
                [RecordType::A, RecordType::AAAA].map(|it| dns::resolve(registry, &name, it));
            both.into_iter()
                .flatten()
                .flat_map(|it| it.addresses)
                .next()
        }
        Err(_) => name.parse().ok(),
    }
}
