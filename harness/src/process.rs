//! Child processes that never outlive the harness.

use std::io;
use std::process::{Child, Command, Stdio};

/// The variable that tells a copy of this program that it runs inside the namespace.
pub(crate) const INSIDE: &str = "PLAN_CONFORMANCE_INSIDE";

/// A process that ends with all its descendants when this is dropped, or when the program dies.
pub struct ProcessGroup {
    /// The process.
    pub process: Child,
    _kill_on_exit: KillOnExit,
}

impl ProcessGroup {
    /// Starts `command`.
    ///
    /// # Errors
    /// Fails if it does not start.
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        let mut process = in_own_group(command).spawn()?;
        let _kill_on_exit = KillOnExit::watch(process.id()).inspect_err(|_| end(&mut process))?;
        Ok(Self {
            process,
            _kill_on_exit,
        })
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        end(&mut self.process);
    }
}

fn end(process: &mut Child) {
    kill_group(process.id());
    let _ = process.kill();
    let _ = process.wait();
}

#[cfg_attr(not(unix), expect(unused_variables, reason = "only Unix has groups"))]
fn kill_group(leader: u32) {
    #[cfg(unix)]
    if let Some(leader) = rustix::process::Pid::from_raw(leader as i32) {
        let _ = rustix::process::kill_process_group(leader, rustix::process::Signal::KILL);
    }
}

#[cfg_attr(
    not(unix),
    expect(unused_variables, reason = "only Linux lists descendants")
)]
pub(crate) fn kill(id: u32) {
    #[cfg(unix)]
    if let Some(id) = rustix::process::Pid::from_raw(id as i32) {
        let _ = rustix::process::kill_process(id, rustix::process::Signal::KILL);
    }
}

/// Kills a process and its group if the harness dies first.
///
/// No handler runs on SIGKILL, but the kernel does close the harness's end of a pipe.
struct KillOnExit(Option<Child>);

impl KillOnExit {
    /// Watches `pid` until this is dropped. Drop it right after ending the process yourself.
    fn watch(pid: u32) -> io::Result<Self> {
        // The end of a PID namespace's first process ends all the others.
        if cfg!(not(unix)) || std::process::id() == 1 {
            return Ok(Self(None));
        }
        let mut command = Command::new("/bin/sh");
        command.args([
            "-c",
            r#"read -r _; kill -s KILL -- "-$0" "$0""#,
            &pid.to_string(),
        ]);
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        Ok(Self(Some(in_own_group(&mut command).spawn()?)))
    }
}

impl Drop for KillOnExit {
    fn drop(&mut self) {
        if let Some(shell) = &mut self.0 {
            let _ = shell.kill();
            let _ = shell.wait();
        }
    }
}

/// Keeps a terminal's Ctrl-C from the process, and lets all its descendants be ended together.
pub(crate) fn in_own_group(command: &mut Command) -> &mut Command {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    command
}
