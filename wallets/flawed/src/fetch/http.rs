//! Just enough HTTP/1.1 for one request, with the body left as a stream.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read, Write};

use super::Result;

pub(super) struct Response {
    pub(super) status: u16,
    /// By name in lower case.
    headers: HashMap<String, String>,
    pub(super) body: Box<dyn Read>,
}

impl Response {
    /// Sends `request`, and reads the head of the final response.
    pub(super) fn to(request: &str, mut stream: impl Read + Write + 'static) -> Result<Self> {
        stream.write_all(request.as_bytes())?;
        let mut input = BufReader::new(stream);
        let (status, headers) = loop {
            let (status, headers) = read_head(&mut input)?;
            if status >= 200 {
                break (status, headers);
            }
        };
        let chunked = headers.contains_key("transfer-encoding");
        let length = headers.get("content-length").map(|it| it.parse());
        let body: Box<dyn Read> = match (chunked, length.transpose()?) {
            (false, None) => Box::new(input),
            (_, length) => Box::new(Framed {
                input,
                left: length.unwrap_or(0),
                more_chunks: chunked,
            }),
        };
        Ok(Self {
            status,
            headers,
            body,
        })
    }

    pub(super) fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(String::as_str)
    }
}

/// A body of one known length, or of many chunks.
struct Framed<R> {
    input: R,
    left: u64,
    more_chunks: bool,
}

impl<R: BufRead> Read for Framed<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.left == 0 && self.more_chunks {
            // An empty line is the end of the chunk before.
            let line = read_line(&mut self.input)?;
            if let Some(size) = line.split(';').next().filter(|it| !it.is_empty()) {
                self.left = u64::from_str_radix(size, 16).map_err(io::Error::other)?;
                self.more_chunks = self.left > 0;
            }
        }
        let amount = self.input.by_ref().take(self.left).read(buffer)?;
        if amount == 0 && self.left > 0 && !buffer.is_empty() {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        self.left -= amount as u64;
        Ok(amount)
    }
}

fn read_head(input: &mut impl BufRead) -> Result<(u16, HashMap<String, String>)> {
    let line = read_line(input)?;
    let status = line.split(' ').nth(1).ok_or("there is no status")?;
    let mut headers = HashMap::new();
    while let Some((name, value)) = read_line(input)?.split_once(':') {
        headers.insert(name.to_ascii_lowercase(), value.trim().to_owned());
    }
    Ok((status.parse()?, headers))
}

fn read_line(input: &mut impl BufRead) -> io::Result<String> {
    let line = input.lines().next();
    line.unwrap_or_else(|| Err(io::ErrorKind::UnexpectedEof.into()))
}
