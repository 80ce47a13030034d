//! Look-ups and sockets, by the system or through a gateway, under a deadline.

use std::io::{self, Read, Write};
use std::net::{IpAddr, SocketAddr, TcpStream, ToSocketAddrs};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use hickory_proto::op::{Message, Query};
use hickory_proto::rr::{Name, RecordType};

use super::Result;
use super::http::Response;

#[derive(Clone, Copy)]
pub(super) enum Network {
    System,
    Gateway {
        dns: SocketAddr,
        socks5: SocketAddr,
        has_ipv6: bool,
    },
}

/// What a look-up of both families found.
#[derive(Default)]
pub(super) struct Answer {
    pub(super) addresses: Vec<IpAddr>,
    pub(super) is_alias: bool,
}

/// How long a fetch waits.
#[derive(Clone, Copy)]
pub(super) enum Timeout {
    Until(Instant),
    EachRead(Duration),
}

/// A connection whose reads give up at the timeout.
pub(super) struct Socket(TcpStream, Timeout);

impl Network {
    /// Fails if the host has no address.
    pub(super) fn look_up(self, host: &str, timeout: Timeout) -> Result<Answer> {
        let (sender, receiver) = mpsc::channel();
        let host = host.to_owned();
        std::thread::spawn(move || sender.send(self.ask(&host)));
        let answer = receiver.recv_timeout(timeout.left()?)??;
        if answer.addresses.is_empty() {
            return Err("the host has no address".into());
        }
        Ok(answer)
    }

    pub(super) fn connect(self, target: SocketAddr, timeout: Timeout) -> Result<Socket> {
        let stream = match self {
            Self::System => TcpStream::connect(target)?,
            Self::Gateway { socks5, .. } => {
                let address = match target.ip() {
                    IpAddr::V4(it) => [&[1], &it.octets()[..]].concat(),
                    IpAddr::V6(it) => [&[4], &it.octets()[..]].concat(),
                };
                tunnel(socks5, &address, target.port())?
            }
        };
        stream.set_nodelay(true)?;
        Ok(Socket(stream, timeout))
    }

    fn ask(self, host: &str) -> Result<Answer> {
        let mut answer = Answer::default();
        let Self::Gateway { dns, has_ipv6, .. } = self else {
            answer.addresses = (host, 0).to_socket_addrs()?.map(|it| it.ip()).collect();
            return Ok(answer);
        };
        for family in [RecordType::A]
            .into_iter()
            .chain(has_ipv6.then_some(RecordType::AAAA))
        {
            let mut query = Message::new();
            query.add_query(Query::query(Name::from_ascii(host)?, family));
            for record in exchange(dns, &query)?.answers() {
                answer.addresses.extend(record.data().ip_addr());
                answer.is_alias |= record.record_type() == RecordType::CNAME;
            }
        }
        Ok(answer)
    }
}

/// The proxy that the environment names.
pub(super) fn proxy() -> Option<String> {
    std::env::var("HTTPS_PROXY")
        .or(std::env::var("ALL_PROXY"))
        .ok()
}

/// Connects to port 443 of `name`, which the proxy looks up.
pub(super) fn connect_by_proxy(proxy: &str, name: &str, timeout: Timeout) -> Result<Socket> {
    let (scheme, proxy) = proxy.split_once("://").ok_or("the proxy has no scheme")?;
    if scheme != "http" {
        let address = [&[3, name.len().try_into()?], name.as_bytes()].concat();
        return Ok(Socket(tunnel(proxy.parse()?, &address, 443)?, timeout));
    }
    let stream = TcpStream::connect(proxy)?;
    let request = format!("CONNECT {name}:443 HTTP/1.1\r\nHost: {name}:443\r\n\r\n");
    match Response::to(&request, stream.try_clone()?)?.status {
        200 => Ok(Socket(stream, timeout)),
        _ => Err("the proxy refused the connection".into()),
    }
}

impl Timeout {
    fn left(self) -> io::Result<Duration> {
        match self {
            Self::Until(deadline) => (deadline.checked_duration_since(Instant::now()))
                .ok_or_else(|| io::ErrorKind::TimedOut.into()),
            Self::EachRead(limit) => Ok(limit),
        }
    }
}

impl Read for Socket {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.set_read_timeout(Some(self.1.left()?))?;
        self.0.read(buffer)
    }
}

impl Write for Socket {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

fn exchange(server: SocketAddr, query: &Message) -> Result<Message> {
    let query = query.to_vec()?;
    let mut stream = TcpStream::connect(server)?;
    let mut length = u16::try_from(query.len())?.to_be_bytes();
    stream.write_all(&[&length, query.as_slice()].concat())?;
    stream.read_exact(&mut length)?;
    let mut reply = vec![0; u16::from_be_bytes(length).into()];
    stream.read_exact(&mut reply)?;
    Ok(Message::from_vec(&reply)?)
}

/// SOCKS5 without authentication (RFC 1928).
fn tunnel(proxy: SocketAddr, address: &[u8], port: u16) -> Result<TcpStream> {
    let mut stream = TcpStream::connect(proxy)?;
    stream.write_all(&[5, 1, 0])?;
    stream.read_exact(&mut [0; 2])?;
    stream.write_all(&[&[5, 1, 0], address, &port.to_be_bytes()].concat())?;
    let mut reply = [0; 10];
    stream.read_exact(&mut reply)?;
    match reply {
        [5, 0, 0, 1, ..] => Ok(stream),
        _ => Err("the gateway refused the connection".into()),
    }
}
