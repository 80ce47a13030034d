//! Sets up the new namespaces that the process was started in.

use std::error::Error;
use std::fs;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::path::Path;

use rtnetlink::packet_route::route::{RouteScope, RouteType};
use rtnetlink::{LinkUnspec, RouteMessageBuilder};
use rustix::mount::{MountFlags, mount, mount_bind};

use crate::Mode;

const LOOPBACK: u32 = 1;
const LOCAL_TABLE: u32 = 255;

/// The C library would ask these daemons, which live outside the namespace, over Unix sockets.
const RESOLVER_DAEMONS: [&str; 2] = ["/run/nscd", "/run/systemd/resolve"];

const RESOLVER_FILES: [(&str, &str); 3] = [
    // With a long time-out, only the wallet's own limit ends a look-up that gets no answer.
    (
        "/etc/resolv.conf",
        "nameserver 127.0.0.1\noptions timeout:30 attempts:2\n",
    ),
    ("/etc/hosts", "127.0.0.1 localhost\n::1 localhost\n"),
    (
        "/etc/nsswitch.conf",
        "passwd: files\ngroup: files\nhosts: files dns\n",
    ),
];

/// Brings loopback up and replaces the resolver's settings. In sealed mode, also makes every
/// unicast address local, so that one listener sees every connection.
///
/// # Errors
/// Fails if the system denies a step, or the process is not the first of a new PID namespace.
pub fn set_up(mode: Mode) -> Result<(), String> {
    // The mounts below would otherwise hide the real machine's own files.
    if std::process::id() != 1 {
        return Err("this process is not in a namespace of its own".into());
    }
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_io()
        .build();
    (runtime.map_err(Into::into))
        .and_then(|runtime| runtime.block_on(set_routes(mode)))
        .map_err(|cause| format!("cannot set up the network: {cause}"))?;
    replace_resolver().map_err(|cause| format!("cannot replace the resolver's files: {cause}"))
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

fn replace_resolver() -> Result<(), Box<dyn Error>> {
    // Before the masks go on: resolv.conf is often a link into one of those folders.
    let files = RESOLVER_FILES.map(|(path, contents)| (fs::canonicalize(path).ok(), contents));
    for folder in RESOLVER_DAEMONS
        .into_iter()
        .filter(|it| Path::new(it).is_dir())
    {
        mount("tmpfs", folder, "tmpfs", MountFlags::empty(), None)?;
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
            let source = tempfile::NamedTempFile::new()?;
            fs::write(&source, contents)?;
            mount_bind(source.path(), path)?;
        }
    }
    Ok(())
}
