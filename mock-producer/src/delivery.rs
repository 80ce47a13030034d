//! Puts a response on the wire in the ways that wiremock cannot: cut, stalled or endless.

use std::future::pending;
use std::io;
use std::time::Duration;

use bytes::Bytes;
use plan_conformance_cases::format::{Delivery, Framing, Serve};
use tokio::io::{AsyncWrite, AsyncWriteExt};
use tokio::time::sleep;

use crate::FLOOD_BYTES;
use crate::hosts::Hosts;

const BLOCK: usize = 64 << 10;
const HOLD: Duration = Duration::from_secs(8);

pub(crate) async fn deliver(
    hosts: &Hosts,
    stream: &mut (impl AsyncWrite + Unpin),
    serve: &Serve,
    response: &hyper::Response<Bytes>,
    head_only: bool,
) -> io::Result<()> {
    match serve.delivery {
        Delivery::Nothing => return Ok(()),
        Delivery::StallHead => return pending().await,
        Delivery::AfterEarlyHints => {
            stream
                .write_all(b"HTTP/1.1 103 Early Hints\r\n\r\n")
                .await?
        }
        _ => {}
    }
    stream.write_all(&head(serve, response)).await?;
    stream.flush().await?;
    if head_only {
        return Ok(());
    }

    let body = &response.body()[..];
    let half = &body[..body.len() / 2];
    let mut out = Body {
        hosts,
        stream,
        framing: serve.framing,
    };
    match serve.delivery {
        Delivery::Pieces => out.write(body, 7).await?,
        Delivery::Cut => return out.write(half, BLOCK).await,
        Delivery::Unfinished => return out.write(body, BLOCK).await,
        Delivery::StallBody => {
            out.write(half, BLOCK).await?;
            return pending().await;
        }
        Delivery::Drip => {
            for byte in body.chunks(1) {
                out.write(byte, 1).await?;
                sleep(Duration::from_secs(1)).await;
            }
        }
        Delivery::Flood => {
            out.write(body, BLOCK).await?;
            let spaces = vec![b' '; BLOCK];
            for sent in (body.len()..FLOOD_BYTES).step_by(BLOCK) {
                out.write(&spaces[..BLOCK.min(FLOOD_BYTES - sent)], BLOCK)
                    .await?;
            }
        }
        Delivery::HeldBomb => {
            out.write(half, BLOCK).await?;
            sleep(HOLD).await;
            hosts.state.lock().traffic.hold_ran_out = true;
            return Ok(());
        }
        _ => out.write(body, BLOCK).await?,
    }
    out.finish().await
}

fn head(serve: &Serve, response: &hyper::Response<Bytes>) -> Vec<u8> {
    let status = response.status();
    let reason = status.canonical_reason().unwrap_or("Unknown");
    let mut head = format!("HTTP/1.1 {} {reason}\r\n", status.as_str()).into_bytes();
    for (name, value) in response.headers() {
        head.extend([name.as_ref(), &b": "[..], value.as_bytes(), b"\r\n"].concat());
    }
    let length = match serve.delivery {
        Delivery::Flood => FLOOD_BYTES,
        _ => response.body().len(),
    };
    let declared = (length as u64).saturating_add_signed(serve.length_off_by);
    match serve.framing {
        Framing::Length => head.extend(format!("content-length: {declared}\r\n").bytes()),
        Framing::Chunked | Framing::ChunkedWithExtras => {
            head.extend(b"transfer-encoding: chunked\r\n");
        }
        Framing::Close => {}
    }
    head.extend(b"connection: close\r\n\r\n");
    head
}

struct Body<'a, S> {
    hosts: &'a Hosts,
    stream: &'a mut S,
    framing: Framing,
}

impl<S: AsyncWrite + Unpin> Body<'_, S> {
    async fn write(&mut self, bytes: &[u8], piece_size: usize) -> io::Result<()> {
        for piece in bytes.chunks(piece_size) {
            let chunk = |extension: &str| {
                let size = format!("{:x}{extension}\r\n", piece.len());
                [size.as_bytes(), piece, b"\r\n"].concat()
            };
            match self.framing {
                Framing::Chunked => self.stream.write_all(&chunk("")).await?,
                Framing::ChunkedWithExtras => self.stream.write_all(&chunk(";note=1")).await?,
                Framing::Length | Framing::Close => self.stream.write_all(piece).await?,
            }
            self.stream.flush().await?;
            self.hosts.state.lock().traffic.body_bytes_sent += piece.len();
        }
        Ok(())
    }

    async fn finish(self) -> io::Result<()> {
        let end: &[u8] = match self.framing {
            Framing::Chunked => b"0\r\n\r\n",
            Framing::ChunkedWithExtras => b"0\r\nserver-timing: total;dur=1\r\n\r\n",
            Framing::Length | Framing::Close => b"",
        };
        self.stream.write_all(end).await
    }
}
