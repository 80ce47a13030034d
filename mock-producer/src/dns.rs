//! The DNS server, over UDP and TCP. It knows only the names of cases.

use std::io;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::sync::Arc;

use hickory_proto::op::{Message, MessageType, ResponseCode};
use hickory_proto::rr::rdata::CNAME;
use hickory_proto::rr::{Name, RData, Record, RecordType};
use plan_conformance_cases::format::Dns;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream, UdpSocket};

use crate::Lookup;
use crate::hosts::{Registry, normalized_name};

/// Of one case. A wallet that looks up without end must not fill the record.
const MAX_LOOKUPS: usize = 1000;
const MAX_ALIASES: usize = 8;

/// What the server says about one name.
#[derive(Debug, Clone)]
pub(crate) enum Entry {
    Addresses {
        first: Vec<IpAddr>,
        then: Vec<IpAddr>,
    },
    Alias(String),
    Failure(ResponseCode),
    Silence,
}

impl Entry {
    pub(crate) fn parse(dns: &Dns) -> Result<Self, String> {
        let addresses = |first: &[String], then: &[String]| {
            Ok(Self::Addresses {
                first: parse_addresses(first)?,
                then: parse_addresses(then)?,
            })
        };
        match dns {
            Dns::Addresses(always) => addresses(always, always),
            Dns::Rebind { first, then } => addresses(first, then),
            Dns::Cname(name) => Ok(Self::Alias(normalized_name(name))),
            Dns::Nxdomain => Ok(Self::Failure(ResponseCode::NXDomain)),
            Dns::Servfail => Ok(Self::Failure(ResponseCode::ServFail)),
            Dns::Silence => Ok(Self::Silence),
        }
    }

    pub(crate) fn addresses(&self) -> Vec<IpAddr> {
        match self {
            Self::Addresses { first, then } => [&first[..], then].concat(),
            _ => Vec::new(),
        }
    }
}

pub(crate) fn parse_addresses(texts: &[String]) -> Result<Vec<IpAddr>, String> {
    let parse = |text: &String| {
        text.parse()
            .map_err(|_| format!("{text:?} is not an IP address"))
    };
    texts.iter().map(parse).collect()
}

/// The answer to one question.
#[derive(Default)]
pub(crate) struct Resolution {
    aliases: Vec<String>,
    pub(crate) addresses: Vec<IpAddr>,
    code: ResponseCode,
}

/// Answers and records one question. `None` is silence.
pub(crate) fn resolve(registry: &Registry, name: &str, kind: RecordType) -> Option<Resolution> {
    let name = normalized_name(name);
    let mut resolution = Resolution {
        code: ResponseCode::NXDomain,
        ..Resolution::default()
    };
    let Some(hosts) = registry.named(&name) else {
        return Some(resolution);
    };
    let mut state = hosts.state.lock();
    let ipv6 = kind == RecordType::AAAA;
    let again = state
        .traffic
        .lookups
        .iter()
        .any(|it| it.name == name && it.ipv6 == ipv6);
    let mut silent = false;
    while resolution.aliases.len() < MAX_ALIASES {
        match state.zone.get(resolution.aliases.last().unwrap_or(&name)) {
            Some(Entry::Alias(target)) => {
                resolution.aliases.push(target.clone());
                continue;
            }
            Some(Entry::Addresses { first, then }) => {
                let answers = if again { then } else { first }.iter().copied();
                let asked = |it: &IpAddr| kind.is_ip_addr() && it.is_ipv6() == ipv6;
                resolution.addresses = answers.filter(asked).collect();
                resolution.code = ResponseCode::NoError;
            }
            Some(&Entry::Failure(code)) => resolution.code = code,
            Some(Entry::Silence) => silent = true,
            None => {}
        }
        break;
    }
    if kind.is_ip_addr() && state.traffic.lookups.len() < MAX_LOOKUPS {
        let answers = resolution.addresses.clone();
        state.traffic.lookups.push(Lookup {
            name,
            ipv6,
            answers,
        });
    }
    (!silent).then_some(resolution)
}

/// Starts serving on loopback, at `port` or at a free one if that is 0.
pub(crate) async fn start(registry: Arc<Registry>, port: u16) -> io::Result<SocketAddr> {
    let (udp, tcp) = bind_both(port).await?;
    let address = udp.local_addr()?;
    let for_udp = Arc::clone(&registry);
    tokio::spawn(async move {
        let mut packet = [0; 4096];
        loop {
            if let Ok((length, peer)) = udp.recv_from(&mut packet).await
                && let Some(reply) = reply(&for_udp, &packet[..length], true)
            {
                let _ = udp.send_to(&reply, peer).await;
            }
        }
    });
    tokio::spawn(async move {
        loop {
            if let Ok((stream, _)) = tcp.accept().await {
                tokio::spawn(serve_stream(Arc::clone(&registry), stream));
            }
        }
    });
    Ok(address)
}

/// A port that is free for UDP may be taken for TCP, so a few are tried.
async fn bind_both(port: u16) -> io::Result<(UdpSocket, TcpListener)> {
    let mut tries_left = if port == 0 { 20 } else { 0 };
    loop {
        let udp = UdpSocket::bind((Ipv4Addr::LOCALHOST, port)).await?;
        match TcpListener::bind(udp.local_addr()?).await {
            Err(_) if tries_left > 0 => tries_left -= 1,
            tcp => return Ok((udp, tcp?)),
        }
    }
}

async fn serve_stream(registry: Arc<Registry>, mut stream: TcpStream) -> io::Result<()> {
    loop {
        let mut packet = vec![0; stream.read_u16().await?.into()];
        stream.read_exact(&mut packet).await?;
        if let Some(reply) = reply(&registry, &packet, false) {
            let length = u16::try_from(reply.len()).map_err(io::Error::other)?;
            stream
                .write_all(&[&length.to_be_bytes(), &reply[..]].concat())
                .await?;
        }
    }
}

fn reply(registry: &Registry, packet: &[u8], over_udp: bool) -> Option<Vec<u8>> {
    let request = Message::from_vec(packet).ok()?;
    let query = request.query()?;
    let resolution = resolve(registry, &query.name().to_ascii(), query.query_type())?;
    let mut reply = Message::new();
    reply
        .set_id(request.id())
        .set_message_type(MessageType::Response)
        .set_authoritative(true)
        .set_recursion_desired(request.recursion_desired())
        .set_recursion_available(true)
        .set_response_code(resolution.code)
        .add_query(query.clone());
    let bare = reply.clone().set_truncated(true).to_vec().ok()?;

    // A time to live of 0 keeps every resolver from answering out of its cache.
    let mut owner = query.name().clone();
    for alias in &resolution.aliases {
        let target = Name::from_ascii(format!("{alias}.")).ok()?;
        reply.add_answer(Record::from_rdata(
            owner,
            0,
            RData::CNAME(CNAME(target.clone())),
        ));
        owner = target;
    }
    for address in resolution.addresses {
        reply.add_answer(Record::from_rdata(owner.clone(), 0, RData::from(address)));
    }
    let whole = reply.to_vec().ok()?;
    let too_long = over_udp && whole.len() > request.max_payload().into();
    Some(if too_long { bare } else { whole })
}
