//! Sets up the new namespaces that the process was started in.

use std::error::Error;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::path::Path;
use std::process::Command;
use std::{fs, io};

use rtnetlink::packet_route::route::{RouteScope, RouteType};
use rtnetlink::{LinkUnspec, RouteMessageBuilder};
use rustix::process::{getegid, geteuid};
use rustix::system::uname;
use rustix::thread::{CapabilitySet, capabilities, set_capabilities};

use crate::overlay::Overlay;
use crate::{Mode, Producer, trust_store};

const LOOPBACK: u32 = 1;
const LOCAL_TABLE: u32 = 255;

/// The C library would ask these daemons, which live outside the namespace, over Unix sockets.
const RESOLVER_DAEMONS: [&str; 2] = ["/run/nscd", "/run/systemd/resolve"];

/// With a long time-out, only the wallet's own limit ends a look-up that gets no answer.
const RESOLV_CONF: &str = "nameserver 127.0.0.1\noptions timeout:30 attempts:2\n";
const NSSWITCH_CONF: &str = "passwd: files\ngroup: files\nhosts: files dns\n";

/// The address of the machine's own name. No built-in case uses it, so a wallet that connects to
/// its own machine is not taken for one that follows a reference to loopback.
const OWN_ADDRESS: Ipv4Addr = Ipv4Addr::new(127, 0, 1, 1);

/// Brings loopback up and replaces the resolver's settings. In sealed mode, also makes every
/// unicast address local, so that one listener sees every connection.
///
/// Capabilities belong to a thread. Start children only from this thread, or from threads that it
/// starts later: those of an ordinary user then get no capability.
///
/// # Errors
/// Fails if the system denies a step, or the process is not the first of a new PID namespace.
pub fn set_up(mode: Mode) -> Result<(), String> {
    let overlay = Overlay::new()?;
    if !geteuid().is_root() {
        keep_capabilities_from_children()
            .map_err(|cause| format!("cannot limit the capabilities: {cause}"))?;
        keep_account(overlay).map_err(|cause| format!("cannot keep the user's name: {cause}"))?;
    }
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_io()
        .build();
    (runtime.map_err(Into::into))
        .and_then(|runtime| runtime.block_on(set_routes(mode)))
        .map_err(|cause| format!("cannot set up the network: {cause}"))?;
    replace_resolver(overlay)
        .map_err(|cause| format!("cannot replace the resolver's files: {cause}"))
}

/// Adds the authority of `producer` to the system's trust stores. Call it once, after [`set_up`].
///
/// # Errors
/// Names the stores that could not be changed. The others have the authority.
pub fn trust(producer: &Producer) -> Result<(), String> {
    let failures = trust_store::add(&producer.authority, Overlay::new()?);
    match failures.is_empty() {
        true => Ok(()),
        false => Err(failures.join("; ")),
    }
}

/// This process keeps its own, since it binds low ports and mounts files later.
fn keep_capabilities_from_children() -> io::Result<()> {
    let mut sets = capabilities(None)?;
    // The kernel then empties the ambient set too, which is the one that `unshare` filled.
    sets.inheritable = CapabilitySet::empty();
    Ok(set_capabilities(None, sets)?)
}

/// Our `nsswitch.conf` names only files. So a user or group that comes from a service, such as
/// LDAP or systemd-homed, is added to them while that service can still be asked.
fn keep_account(overlay: Overlay) -> io::Result<()> {
    for (database, id) in [
        ("passwd", geteuid().as_raw().to_string()),
        ("group", getegid().as_raw().to_string()),
    ] {
        let path = Path::new("/etc").join(database);
        let Ok(listed) = fs::read_to_string(&path) else {
            continue;
        };
        if !listed.lines().any(|it| it.split(':').nth(2) == Some(&id))
            && let Ok(found) = Command::new("getent").args([database, &id]).output()
            && found.status.success()
        {
            overlay.replace_file(&path, &[&found.stdout, listed.as_bytes()].concat())?;
        }
    }
    Ok(())
}

async fn set_routes(mode: Mode) -> Result<(), Box<dyn Error>> {
    let (connection, handle, _) = rtnetlink::new_connection()?;
    tokio::spawn(connection);
    handle
        .link()
        .set(LinkUnspec::new_with_index(LOOPBACK).up().build())
        .execute()
        .await?;
    if mode == Mode::Routed {
        return Ok(());
    }
    // With AI_ADDRCONFIG, glibc looks up only the families that have an address besides loopback.
    let own: [(IpAddr, u8); 2] = [
        (Ipv4Addr::new(93, 184, 214, 1).into(), 32),
        (
            Ipv6Addr::new(0x2606, 0x2800, 0x220, 0, 0, 0, 0, 1).into(),
            128,
        ),
    ];
    for (address, prefix) in own {
        handle
            .address()
            .add(LOOPBACK, address, prefix)
            .execute()
            .await?;
    }
    let everything = [
        local(RouteMessageBuilder::<Ipv4Addr>::new()).build(),
        local(RouteMessageBuilder::<Ipv6Addr>::new()).build(),
    ];
    for route in everything {
        handle.route().add(route).execute().await?;
    }
    Ok(())
}

fn local<T>(route: RouteMessageBuilder<T>) -> RouteMessageBuilder<T> {
    route
        .output_interface(LOOPBACK)
        .table_id(LOCAL_TABLE)
        .kind(RouteType::Local)
        .scope(RouteScope::Host)
}

fn replace_resolver(overlay: Overlay) -> io::Result<()> {
    let hosts = hosts(&uname().nodename().to_string_lossy());
    let files = [
        ("/etc/resolv.conf", RESOLV_CONF),
        ("/etc/hosts", &hosts),
        ("/etc/nsswitch.conf", NSSWITCH_CONF),
    ];
    // Before the masks go on: resolv.conf is often a link into one of those folders.
    let files = files.map(|(path, contents)| (fs::canonicalize(path).ok(), contents));
    for folder in RESOLVER_DAEMONS.map(Path::new) {
        if folder.is_dir() {
            overlay.hide_folder(folder)?;
        }
    }
    for (path, contents) in files {
        // Without one of these files, the C library's defaults already lead to our DNS server.
        let Some(path) = path else { continue };
        if RESOLVER_DAEMONS
            .iter()
            .any(|folder| path.starts_with(folder))
        {
            fs::write(path, contents)?;
        } else {
            overlay.replace_file(&path, contents.as_bytes())?;
        }
    }
    Ok(())
}

fn hosts(own_name: &str) -> String {
    let localhost = "127.0.0.1 localhost\n::1 localhost\n";
    let is_plain = |it: char| it.is_ascii_alphanumeric() || "-._".contains(it);
    if ["", "localhost"].contains(&own_name) || !own_name.chars().all(is_plain) {
        return localhost.into();
    }
    // A line for each family, since a look-up of a missing one would go on to the DNS server.
    let as_ipv6 = OWN_ADDRESS.to_ipv6_mapped();
    format!("{localhost}{OWN_ADDRESS} {own_name}\n{as_ipv6} {own_name}\n")
}
