//! Decides from its text whether a URL may be fetched.

use std::cell::Cell;
use std::fmt;

use url::{Host, SyntaxViolation, Url};

use super::admit_address;
use crate::violation::Brief;
use crate::{Rule, Violation, Violations};

const MAX_URL_BYTES: usize = 64 << 10;
const PRIVATE_SUFFIXES: [&str; 5] = [".local", ".internal", ".localhost", ".onion", ".home.arpa"];

/// A URL that passed [`admit_url`], in its normal form.
///
/// If its host is a name, each address of that name must still pass
/// [`admit_address`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AdmittedUrl(Url);

impl AdmittedUrl {
    /// The URL as it was judged. Fetch this, not the envelope's text.
    pub fn as_url(&self) -> &Url {
        &self.0
    }
}

impl fmt::Display for AdmittedUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Admits an `https` URL on port 443 with no credentials, no fragment and a host
/// that is not private by its spelling.
///
/// The URL is read as the WHATWG standard says, so `0x7f.1` is loopback.
///
/// ```
/// use plan_conformance_contract::{Rule, admit_url};
///
/// assert!(admit_url("https://plans.example.com/1").is_ok());
/// assert_eq!(admit_url("https://0x7f.1/").unwrap_err().rules(), [Rule::UrlAddressPublic]);
/// ```
pub fn admit_url(text: &str) -> Result<AdmittedUrl, Violations> {
    if text.len() > MAX_URL_BYTES {
        let message = format!(
            "the URL is {} bytes; at most {MAX_URL_BYTES} are read",
            text.len()
        );
        return Err(Violations::whole(Rule::EnvelopeUrl, message));
    }
    // The parsed URL keeps no trace of a bare `@`.
    let has_credentials = Cell::new(false);
    let notice = |violation| {
        if violation == SyntaxViolation::EmbeddedCredentials {
            has_credentials.set(true);
        }
    };
    let url = Url::options()
        .syntax_violation_callback(Some(&notice))
        .parse(text)
        .map_err(|error| {
            Violations::whole(Rule::EnvelopeUrl, format!("the text is not a URL: {error}"))
        })?;
    if url.scheme() != "https" {
        let message = format!(
            "the scheme is `{}`; a body is fetched only over `https`",
            Brief(url.scheme())
        );
        return Err(Violations::whole(Rule::UrlScheme, message));
    }

    let mut list = Vec::new();
    if has_credentials.get() {
        let message = "the URL has credentials; remove the `@` and what is before it";
        list.push(Violation::whole(Rule::UrlCredentials, message));
    }
    if let Err(violations) = admit_host(&url) {
        list.extend(violations.list);
    }
    if let Some(port) = url.port() {
        let message = format!("the port is {port}; only 443 is allowed");
        list.push(Violation::whole(Rule::UrlPort, message));
    }
    if url.fragment().is_some() {
        let message = "the URL has a fragment; remove the `#` and what follows it";
        list.push(Violation::whole(Rule::UrlFragment, message));
    }
    if list.is_empty() {
        return Ok(AdmittedUrl(url));
    }
    Err(Violations {
        list,
        truncated: false,
    })
}

fn admit_host(url: &Url) -> Result<(), Violations> {
    // Parsing has lower-cased the name and mapped its Unicode look-alikes.
    let name = match url.host() {
        Some(Host::Ipv4(address)) => return admit_address(address.into()),
        Some(Host::Ipv6(address)) => return admit_address(address.into()),
        Some(Host::Domain(name)) => name.trim_end_matches('.'),
        None => "",
    };
    if name.is_empty() {
        return Err(Violations::whole(Rule::EnvelopeUrl, "the URL has no host"));
    }
    match PRIVATE_SUFFIXES
        .iter()
        .find(|suffix| name.ends_with(*suffix))
    {
        Some(suffix) => {
            let message = format!(
                "the host `{}` ends in `{suffix}`, which is not public",
                Brief(name)
            );
            Err(Violations::whole(Rule::UrlHostSuffix, message))
        }
        None => Ok(()),
    }
}
