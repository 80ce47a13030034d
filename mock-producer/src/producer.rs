use std::collections::BTreeSet;
use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpStream};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tempfile::NamedTempFile;
use tokio::runtime::Handle;

use crate::authority::Authority;
use crate::hosts::Registry;
use crate::mocks::Mocks;
use crate::{dns, front, gateway};

/// Where the proxy is in sealed mode. A wallet's guard would rightly refuse one on loopback.
const PUBLIC_PROXY: Ipv4Addr = Ipv4Addr::new(93, 184, 214, 1);

/// How wallets reach the test hosts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// Every address is ours. Only for a process that has sealed its namespace.
    Sealed,
    /// Through a DNS server and a gateway on loopback.
    Routed,
}

/// The servers of one run. They live as long as the runtime that they were started on.
pub struct Producer {
    pub(crate) mode: Mode,
    pub(crate) registry: Arc<Registry>,
    pub(crate) authority: Authority,
    /// The wiremock servers that no case is using.
    pub(crate) idle_mocks: Mutex<Vec<Mocks>>,
    pub(crate) runtime: Handle,
    ca_file: NamedTempFile,
    dns: SocketAddr,
    gateway: SocketAddr,
    /// Whether this is a namespace of our own, where any port may be taken.
    is_isolated: bool,
    ports: Mutex<BTreeSet<u16>>,
}

impl Producer {
    /// Starts the servers on `runtime`.
    ///
    /// # Errors
    /// Fails if a socket cannot be bound, or the authority's file cannot be written.
    pub fn start(mode: Mode, is_isolated: bool, runtime: &Handle) -> io::Result<Self> {
        let authority = Authority::new().map_err(io::Error::other)?;
        let mut ca_file = tempfile::Builder::new()
            .prefix("plan-conformance-ca-")
            .suffix(".pem")
            .tempfile()?;
        ca_file.write_all(authority.pem().as_bytes())?;
        let registry = Arc::new(Registry::default());
        runtime.block_on(async {
            let (dns_port, gateway_address) = match mode {
                Mode::Sealed => (53, PUBLIC_PROXY),
                Mode::Routed => (0, Ipv4Addr::LOCALHOST),
            };
            Ok(Self {
                mode,
                dns: dns::start(Arc::clone(&registry), dns_port).await?,
                gateway: gateway::start(Arc::clone(&registry), gateway_address).await?,
                is_isolated,
                registry,
                authority,
                idle_mocks: Mutex::default(),
                runtime: runtime.clone(),
                ca_file,
                ports: Mutex::default(),
            })
        })
    }

    /// How wallets reach this producer.
    pub fn mode(&self) -> Mode {
        self.mode
    }

    /// The PEM certificate of the authority.
    pub fn ca_file(&self) -> &Path {
        self.ca_file.path()
    }

    /// The DNS server.
    pub fn dns(&self) -> SocketAddr {
        self.dns
    }

    /// The gateway, which is also a proxy for HTTPS.
    pub fn gateway(&self) -> SocketAddr {
        self.gateway
    }

    /// Whether a connection to loopback is seen even if it goes around the gateway.
    pub fn listens_on_loopback(&self) -> bool {
        self.is_isolated
    }

    /// The connections so far that cannot be traced to a case.
    ///
    /// # Errors
    /// Fails if the servers do not answer.
    pub fn untraced(&self) -> io::Result<Vec<SocketAddr>> {
        self.wait_for_connections()?;
        Ok(self.registry.untraced.lock().clone())
    }

    /// Makes sure that connections to `port` are served. The gateway serves every port.
    pub(crate) fn open_port(&self, port: u16) -> io::Result<()> {
        let mut ports = self.ports.lock();
        if self.is_isolated && !ports.contains(&port) {
            let _context = self.runtime.enter();
            front::listen(Arc::clone(&self.registry), port)?;
            ports.insert(port);
        }
        Ok(())
    }

    /// Waits until every connection that the kernel has completed so far is on record.
    pub(crate) fn wait_for_connections(&self) -> io::Result<()> {
        let ports = self.ports.lock().clone();
        for port in ports {
            let mut sentinel = TcpStream::connect((front::SENTINEL, port))?;
            sentinel.set_read_timeout(Some(Duration::from_secs(60)))?;
            sentinel.read_to_end(&mut Vec::new())?;
        }
        Ok(())
    }
}
