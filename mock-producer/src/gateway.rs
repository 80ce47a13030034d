//! The SOCKS5 gateway of routed mode (RFC 1928). It never dials out: it notes the address
//! asked for, and hands the connection to the front.

use std::io;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::sync::Arc;

use hickory_proto::rr::RecordType;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use url::Host;

use crate::hosts::Registry;
use crate::{dns, front};

const VERSION: u8 = 5;
const NO_AUTHENTICATION: u8 = 0;
const CONNECT: u8 = 1;
const IPV4: u8 = 1;
const NAME: u8 = 3;
const IPV6: u8 = 4;
const SUCCEEDED: u8 = 0;
const HOST_UNREACHABLE: u8 = 4;

pub(crate) async fn start(registry: Arc<Registry>) -> io::Result<SocketAddr> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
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
    let unsupported = || io::Error::from(io::ErrorKind::Unsupported);
    if stream.read_u8().await? != VERSION {
        return Err(unsupported());
    }
    read_counted(&mut stream).await?;
    stream.write_all(&[VERSION, NO_AUTHENTICATION]).await?;

    let [VERSION, CONNECT, _, kind] = stream.read_u32().await?.to_be_bytes() else {
        return Err(unsupported());
    };
    let address = match kind {
        IPV4 => Some(stream.read_u32().await?.to_be_bytes().into()),
        IPV6 => Some(stream.read_u128().await?.to_be_bytes().into()),
        NAME => look_up(
            &registry,
            &String::from_utf8_lossy(&read_counted(&mut stream).await?),
        ),
        _ => return Err(unsupported()),
    };
    let port = stream.read_u16().await?;
    let hosts = address.and_then(|it| Some((registry.connect(SocketAddr::new(it, port))?, it)));
    let code = if hosts.is_some() {
        SUCCEEDED
    } else {
        HOST_UNREACHABLE
    };
    stream
        .write_all(&[VERSION, code, 0, IPV4, 0, 0, 0, 0, 0, 0])
        .await?;
    if let Some((hosts, address)) = hosts {
        front::spawn_connection(&hosts, stream, address);
    }
    Ok(())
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
