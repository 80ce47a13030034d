//! Reads one HTTP request as it was sent, which a server library would tidy or refuse.

use std::io;

use httparse::Status;
use tokio::io::{AsyncRead, AsyncReadExt};

use crate::Request;

const MAX_BYTES: usize = 256 << 10;

pub(crate) async fn read(stream: &mut (impl AsyncRead + Unpin)) -> io::Result<Request> {
    let mut bytes = Vec::with_capacity(4096);
    while bytes.len() < MAX_BYTES && stream.read_buf(&mut bytes).await? > 0 {
        if let Some(request) = parse(&bytes)? {
            return Ok(request);
        }
    }
    Err(io::ErrorKind::UnexpectedEof.into())
}

/// `None` while more must come.
fn parse(bytes: &[u8]) -> io::Result<Option<Request>> {
    let mut headers = [httparse::EMPTY_HEADER; 128];
    let mut head = httparse::Request::new(&mut headers);
    let Status::Complete(end) = head.parse(bytes).map_err(io::Error::other)? else {
        return Ok(None);
    };
    let header = |it: &httparse::Header<'_>| {
        (
            it.name.to_ascii_lowercase(),
            String::from_utf8_lossy(it.value).into(),
        )
    };
    let request = Request {
        method: head.method.unwrap_or_default().into(),
        target: head.path.unwrap_or_default().into(),
        headers: head.headers.iter().map(header).collect(),
        body: Vec::new(),
    };
    let length = request
        .header("content-length")
        .and_then(|it| it.parse().ok());
    let body = match request.header("transfer-encoding") {
        _ if request.method != "POST" => Some(Vec::new()),
        Some(_) => join_chunks(&bytes[end..]),
        None => bytes[end..].get(..length.unwrap_or(0)).map(Vec::from),
    };
    Ok(body.map(|body| Request { body, ..request }))
}

fn join_chunks(mut rest: &[u8]) -> Option<Vec<u8>> {
    let mut body = Vec::new();
    while let Status::Complete((start, size)) = httparse::parse_chunk_size(rest).ok()? {
        if size == 0 {
            return Some(body);
        }
        let (chunk, after) = rest[start..].split_at_checked(size.try_into().ok()?)?;
        body.extend_from_slice(chunk);
        rest = after.strip_prefix(b"\r\n")?;
    }
    None
}

#[cfg(test)]
mod tests {
    #[test]
    fn post_is_read_to_its_end_in_either_framing() {
        for rest in [
            "Content-Length: 5\r\n\r\nhello",
            "Transfer-Encoding: chunked\r\n\r\n2\r\nhe\r\n3\r\nllo\r\n0\r\n",
        ] {
            let bytes = format!("POST / HTTP/1.1\r\n{rest}").into_bytes();
            assert_eq!(super::parse(&bytes).unwrap().unwrap().body, b"hello");
            assert!(super::parse(&bytes[..bytes.len() - 1]).unwrap().is_none());
        }
    }
}
