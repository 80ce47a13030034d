use std::net::{IpAddr, SocketAddr};

/// What the hosts of one case saw.
#[derive(Debug, Clone, Default)]
pub struct Traffic {
    /// The look-ups of the case's names.
    pub lookups: Vec<Lookup>,
    /// The destination of each connection.
    pub connections: Vec<SocketAddr>,
    /// How many of them named no host, and went to an address that an earlier case had too.
    pub ambiguous_connections: usize,
    /// Each HTTP request, as wiremock recorded it.
    pub requests: Vec<Request>,
    /// The bytes of response bodies that were written to a connection.
    pub body_bytes_sent: usize,
    /// The content encoding that the case needs and the wallet did not offer.
    pub not_offered: Option<&'static str>,
    /// Whether a held response was held to the end of its time.
    pub hold_ran_out: bool,
    /// What broke on our side, so that the case cannot be judged.
    pub error: Option<String>,
}

/// One question to the DNS server.
#[derive(Debug, Clone)]
pub struct Lookup {
    /// The name, in lower case and without a final dot.
    pub name: String,
    /// Whether it asked for IPv6 addresses.
    pub ipv6: bool,
    /// The addresses that it got.
    pub answers: Vec<IpAddr>,
}

/// One HTTP request.
#[derive(Debug, Clone)]
pub struct Request {
    /// The method.
    pub method: String,
    /// The path and query, as sent.
    pub target: String,
    /// The headers, with names in lower case.
    pub headers: Vec<(String, String)>,
    /// The body of a `POST`.
    pub body: Vec<u8>,
}

impl Request {
    /// The value of the header with this lower-case name.
    pub fn header(&self, name: &str) -> Option<&str> {
        let found = self.headers.iter().find(|it| it.0 == name);
        found.map(|it| it.1.as_str())
    }

    /// Whether the request is for a redirect's target, which always serves the plain body.
    pub fn is_for_moved(&self) -> bool {
        self.target.starts_with(MOVED)
    }
}

pub(crate) const MOVED: &str = "/moved";
