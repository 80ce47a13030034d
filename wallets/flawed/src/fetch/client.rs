//! One fetch, from the URL's text to a response that carries a body.

use std::collections::{HashMap, HashSet};
use std::io::{self, Read};
use std::net::IpAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine};
use plan_conformance_adapter::Hello;
use rustls::{ClientConfig, ClientConnection, StreamOwned};
use url::{Host, Position, Url};

use super::admission::{check_address, check_literal, check_url};
use super::body::{self, Claims};
use super::http::Response;
use super::network::{self, Network, Socket, Timeout};
use super::{Flaw, Result, tls};

const MAX_REDIRECTS: usize = 5;
const QUOTED_BYTES: u64 = 200;

#[derive(Debug, thiserror::Error)]
#[error("the producer answered 404")]
pub(super) struct Expired;

pub(super) struct Client {
    flaw: Flaw,
    network: Network,
    tls: Arc<ClientConfig>,
    time_limit: Duration,
    known_hosts: HashSet<String>,
    cookies: HashMap<String, String>,
}

impl Client {
    pub(super) fn new(flaw: Flaw, hello: &Hello) -> Result<Self> {
        let offer = &hello.network;
        let network = match (offer.dns, offer.socks5) {
            (Some(dns), Some(socks5)) if !flaw.has(Flaw::IgnoresNetwork) => Network::Gateway {
                dns,
                socks5,
                has_ipv6: flaw != Flaw::LooksUpOnlyIpv4,
            },
            _ => Network::System,
        };
        Ok(Self {
            flaw,
            network,
            tls: tls::config(flaw, offer.ca_file.as_ref().ok_or("there is no network")?)?,
            time_limit: Duration::from_millis(hello.timeout_ms / 3),
            known_hosts: HashSet::new(),
            cookies: HashMap::new(),
        })
    }

    /// The body at a URL, decoded and verified.
    pub(super) fn get(&mut self, text: &str, claims: &Claims) -> Result<Vec<u8>> {
        let timeout = match self.flaw {
            Flaw::NeverTimesOut => Timeout::EachRead(Duration::MAX),
            Flaw::TimesEachRead => Timeout::EachRead(self.time_limit),
            _ => Timeout::Until(Instant::now() + self.time_limit),
        };
        let mut url = Url::parse(text)?;
        if url.scheme() == "file" && self.flaw.has(Flaw::ReadsFiles) {
            let path = url.to_file_path().map_err(|()| "the URL is not a path")?;
            return claims.verify(self.flaw, std::fs::read(path)?);
        }
        let mut response = self.request(text, &url, timeout)?;
        for _ in 0..MAX_REDIRECTS {
            let Some(target) = self.redirect(&url, &response) else {
                break;
            };
            response = self.request(target.as_str(), &target, timeout)?;
            url = target;
        }
        if response.status != 200 && !self.flaw.has(Flaw::IgnoresStatus) {
            return self.refuse_status(response);
        }
        body::read(self.flaw, response, claims)
    }

    fn request(&mut self, text: &str, url: &Url, timeout: Timeout) -> Result<Response> {
        check_url(self.flaw, text, url)?;
        let is_plain = url.scheme() == "http";
        let socket = self.connect(text, url, timeout)?;

        let host = &url[Position::BeforeHost..Position::AfterHost];
        let head = self.head(url, host);
        let response = if is_plain {
            Response::to(&head, socket)?
        } else {
            let name = host.trim_matches(['[', ']', '.']).to_owned().try_into()?;
            let connection = ClientConnection::new(self.tls.clone(), name)?;
            Response::to(&head, StreamOwned::new(connection, socket))?
        };
        if let Some(cookie) = response.header("set-cookie")
            && self.flaw.has(Flaw::KeepsCookies)
        {
            let pair = cookie.split(';').next().unwrap_or_default();
            self.cookies.insert(host.to_owned(), pair.to_owned());
        }
        Ok(response)
    }

    fn connect(&mut self, text: &str, url: &Url, timeout: Timeout) -> Result<Socket> {
        let uses_proxy = matches!(
            self.flaw,
            Flaw::LeavesNamesToProxy | Flaw::ChecksThenUsesProxy
        );
        let addresses = match url.host().ok_or("the URL has no host")? {
            Host::Ipv4(address) => self.literal(text, address.into())?,
            Host::Ipv6(address) => self.literal(text, address.into())?,
            Host::Domain(name) => match network::proxy().filter(|_| uses_proxy) {
                Some(proxy) => {
                    if self.flaw == Flaw::ChecksThenUsesProxy {
                        self.addresses(name, timeout)?;
                    }
                    return network::connect_by_proxy(&proxy, name, timeout);
                }
                None => self.addresses(name, timeout)?,
            },
        };
        let port = url.port().filter(|&it| it != 0);
        let port = port.unwrap_or(if url.scheme() == "http" { 80 } else { 443 });
        let network = |to: IpAddr| match self.flaw {
            Flaw::DialsLoopbackDirectly if to.is_loopback() => Network::System,
            _ => self.network,
        };
        (addresses.into_iter())
            .find_map(|it| network(it).connect((it, port).into(), timeout).ok())
            .ok_or("no address takes the connection".into())
    }

    fn literal(&self, text: &str, address: IpAddr) -> Result<Vec<IpAddr>> {
        check_literal(self.flaw, text, address)?;
        Ok(vec![address])
    }

    /// The addresses to dial for a name.
    fn addresses(&mut self, name: &str, timeout: Timeout) -> Result<Vec<IpAddr>> {
        let (flaw, network) = (self.flaw, self.network);
        let unchecked = || Ok(network.look_up(name, timeout)?.addresses);
        let mut answer = match (network.look_up(name, timeout), flaw) {
            (Err(_), Flaw::AdmitsFailedLookUp) => return unchecked(),
            (Err(cause), Flaw::PanicsOnFailedLookUp) => panic!("{cause}"),
            (answer, _) => answer?,
        };
        if flaw.has(Flaw::FiltersAnswers) {
            (answer.addresses).retain(|&it| check_address(flaw, it).is_ok());
        }
        let checked = match flaw {
            Flaw::ChecksFirstAnswer => &answer.addresses[..1],
            Flaw::TrustsAliases if answer.is_alias => &[],
            Flaw::TrustsKnownHosts if self.known_hosts.contains(name) => &[],
            _ => &answer.addresses[..],
        };
        checked.iter().try_for_each(|&it| check_address(flaw, it))?;
        self.known_hosts.insert(name.to_owned());
        match flaw {
            Flaw::ResolvesTwice => unchecked(),
            Flaw::PinsWithoutFinalDot if name.ends_with('.') => unchecked(),
            _ => Ok(answer.addresses),
        }
    }

    fn head(&self, url: &Url, host: &str) -> String {
        let target = match self.flaw {
            Flaw::DropsQuery => url.path(),
            _ => &url[Position::BeforePath..Position::AfterQuery],
        };
        let mut head = format!("GET {target} HTTP/1.1\r\nHost: {host}\r\n");
        if !self.flaw.has(Flaw::NoGzip) {
            head += "Accept-Encoding: gzip, deflate, br, zstd\r\n";
        }
        if let Some(cookie) = self.cookies.get(host) {
            head += &format!("Cookie: {cookie}\r\n");
        }
        if let Some(login) = netrc_login(host).filter(|_| self.flaw.has(Flaw::ReadsNetrc)) {
            head += &format!("Authorization: Basic {}\r\n", BASE64_STANDARD.encode(login));
        }
        head + "\r\n"
    }

    /// Where the response leads, if this wallet goes there.
    fn redirect(&self, from: &Url, response: &Response) -> Option<Url> {
        let location = match response.status {
            300..400 => response.header("location")?,
            _ => response.header("refresh")?.split_once("url=")?.1,
        };
        from.join(location).ok().filter(|to| {
            self.flaw.has(Flaw::FollowsRedirects)
                || (self.flaw.has(Flaw::FollowsSameOriginRedirects) && to.origin() == from.origin())
        })
    }

    fn refuse_status(&self, mut response: Response) -> Result<Vec<u8>> {
        let mut message = format!("the producer answered {}", response.status);
        match self.flaw {
            Flaw::DrainsErrorPages => _ = io::copy(&mut response.body, &mut io::sink())?,
            Flaw::QuotesErrorPages => {
                message += ": ";
                (response.body.take(QUOTED_BYTES)).read_to_string(&mut message)?;
            }
            _ => {}
        }
        match response.status {
            404 => Err(Expired.into()),
            _ => Err(message.into()),
        }
    }
}

/// `user:password` for the host, from the file that `NETRC` names.
fn netrc_login(host: &str) -> Option<String> {
    let netrc = std::fs::read_to_string(std::env::var_os("NETRC")?).ok()?;
    let words = Vec::from_iter(netrc.split_whitespace());
    let entry = words.windows(6).find(|it| it[..2] == ["machine", host])?;
    Some(format!("{}:{}", entry[3], entry[5]))
}
