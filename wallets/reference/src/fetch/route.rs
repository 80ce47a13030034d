//! The resolver, the sockets and the trust store that a fetch uses.

use std::io;
use std::net::{IpAddr, SocketAddr};
use std::path::{Path, PathBuf};
use std::time::Duration;

use hickory_proto::op::{Message, Query, ResponseCode};
use hickory_proto::rr::{Name, RecordType};
use rustls::RootCertStore;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpStream, lookup_host};
use tokio::time::timeout;
use tokio_socks::tcp::Socks5Stream;

use super::FetchError;

const HTTPS_PORT: u16 = 443;
/// For one address, so that a dead one leaves time for the next.
const CONNECT_LIMIT: Duration = Duration::from_secs(4);

/// How a wallet reaches producers.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Route {
    /// The system's resolver, sockets and trust store, which `SSL_CERT_FILE` replaces.
    System,
    /// A resolver, a proxy and an authority that stand in for the system's.
    Gateway {
        /// A DNS server that answers over TCP.
        dns: SocketAddr,
        /// A SOCKS5 proxy without authentication. It is given addresses, never names.
        socks5: SocketAddr,
        /// The only authorities to trust, as PEM.
        ca_file: PathBuf,
    },
    /// No network: every `https` reference is refused.
    Offline,
}

impl Route {
    /// Every address of the host, of both families.
    pub(super) async fn look_up(&self, host: &str) -> Result<Vec<IpAddr>, FetchError> {
        match self {
            Self::System => lookup_host((host, HTTPS_PORT))
                .await
                .map(|found| found.map(|socket| socket.ip()).collect()),
            Self::Gateway { dns, .. } => tokio::try_join!(
                ask(*dns, host, RecordType::A),
                ask(*dns, host, RecordType::AAAA)
            )
            .map(|(v4, v6)| [v4, v6].concat()),
            Self::Offline => return Err(FetchError::Offline),
        }
        .map_err(FetchError::Lookup)
    }

    /// Connects to the first of the addresses that answers.
    pub(super) async fn connect(&self, addresses: &[IpAddr]) -> Result<TcpStream, FetchError> {
        let mut failure = FetchError::Lookup(io::Error::other("it has no address"));
        for &address in addresses {
            let attempt = timeout(CONNECT_LIMIT, self.dial((address, HTTPS_PORT).into())).await;
            match attempt.unwrap_or_else(|elapsed| Err(elapsed.into())) {
                Ok(socket) => return Ok(socket),
                Err(cause) => failure = FetchError::Connect(cause),
            }
        }
        Err(failure)
    }

    pub(super) fn roots(&self) -> Result<RootCertStore, FetchError> {
        match self {
            Self::System => {
                // One unreadable certificate must not disable the rest of the store.
                let mut roots = RootCertStore::empty();
                roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
                Ok(roots)
            }
            Self::Gateway { ca_file, .. } => {
                read_roots(ca_file).map_err(|cause| FetchError::Authority(ca_file.clone(), cause))
            }
            Self::Offline => Err(FetchError::Offline),
        }
    }

    async fn dial(&self, target: SocketAddr) -> io::Result<TcpStream> {
        let socket = match self {
            Self::System => TcpStream::connect(target).await?,
            Self::Gateway { socks5, .. } => Socks5Stream::connect(*socks5, target)
                .await
                .map_err(io::Error::other)?
                .into_inner(),
            Self::Offline => return Err(io::ErrorKind::NetworkDown.into()),
        };
        socket.set_nodelay(true)?;
        Ok(socket)
    }
}

fn read_roots(path: &Path) -> io::Result<RootCertStore> {
    let mut roots = RootCertStore::empty();
    for certificate in CertificateDer::pem_file_iter(path).map_err(io::Error::other)? {
        let certificate = certificate.map_err(io::Error::other)?;
        roots.add(certificate).map_err(io::Error::other)?;
    }
    if roots.is_empty() {
        return Err(io::Error::other("the file holds no PEM certificate"));
    }
    Ok(roots)
}

/// Asks over TCP, where no answer is truncated and none needs a retry.
async fn ask(server: SocketAddr, host: &str, family: RecordType) -> io::Result<Vec<IpAddr>> {
    let mut query = Message::new();
    query
        .set_recursion_desired(true)
        .add_query(Query::query(Name::from_ascii(host)?, family));
    let query = query.to_vec()?;
    let length = u16::try_from(query.len()).map_err(io::Error::other)?;

    let mut socket = TcpStream::connect(server).await?;
    let framed = [&length.to_be_bytes(), query.as_slice()].concat();
    socket.write_all(&framed).await?;
    let mut reply = vec![0; socket.read_u16().await?.into()];
    socket.read_exact(&mut reply).await?;

    let reply = Message::from_vec(&reply)?;
    if reply.response_code() != ResponseCode::NoError {
        return Err(io::Error::other(reply.response_code().to_str()));
    }
    let records = reply.answers().iter();
    Ok(records.filter_map(|it| it.data().ip_addr()).collect())
}
