//! A producer that speaks on stdio.

use std::collections::VecDeque;
use std::ffi::{OsStr, OsString};
use std::io::{self, Read};
use std::process::{ChildStdin, ChildStdout, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use plan_conformance_harness::driver::ProcessGroup;

const LOG_TAIL_BYTES: usize = 2048;

pub(crate) struct Process {
    group: ProcessGroup,
    log: Receiver<Vec<u8>>,
}

impl Process {
    pub(crate) fn start(program: &OsStr, arguments: &[OsString]) -> io::Result<Self> {
        let mut command = Command::new(program);
        command.args(arguments).env_remove(crate::RPC_VARIABLE);
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut group = ProcessGroup::spawn(&mut command)?;
        let mut stderr = group.process.stderr.take().expect("it is piped");
        let (sender, log) = mpsc::channel();
        thread::spawn(move || {
            let (mut tail, mut block) = (VecDeque::new(), [0; 8192]);
            while let Ok(length @ 1..) = stderr.read(&mut block) {
                tail.extend(&block[..length]);
                tail.drain(..tail.len().saturating_sub(LOG_TAIL_BYTES));
            }
            sender.send(tail.into())
        });
        Ok(Self { group, log })
    }

    pub(crate) fn take_pipes(&mut self) -> (ChildStdout, ChildStdin) {
        let process = &mut self.group.process;
        (process.stdout.take().zip(process.stdin.take())).expect("both are piped, and taken once")
    }

    /// Ends it and its descendants, and gives the end of what it wrote to stderr.
    pub(crate) fn end(self) -> String {
        drop(self.group);
        // A descendant that left the group may hold the pipe open.
        let tail = self.log.recv_timeout(Duration::from_secs(1));
        String::from_utf8_lossy(&tail.unwrap_or_default())
            .trim()
            .into()
    }
}
