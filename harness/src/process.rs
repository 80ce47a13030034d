use std::io;
use std::process::{Child, Command, Stdio};

/// A process that ends with all its descendants when this is dropped, or when the program dies.
pub struct Contained {
    /// The process.
    pub process: Child,
    _janitor: Janitor,
}

impl Contained {
    /// Starts `command`.
    ///
    /// # Errors
    /// Fails if it does not start.
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        let mut process = in_own_group(command).spawn()?;
        let _janitor = Janitor::watch(process.id()).inspect_err(|_| end(&mut process))?;
        Ok(Self { process, _janitor })
    }
}

impl Drop for Contained {
    fn drop(&mut self) {
        end(&mut self.process);
    }
}

fn end(process: &mut Child) {
    #[cfg(unix)]
    {
        use rustix::process::{Pid, Signal, kill_process_group};
        let _ = kill_process_group(Pid::from_child(process), Signal::KILL);
    }
    let _ = process.kill();
    let _ = process.wait();
}

/// Kills a process, and its group if it leads one, should the harness die without doing so.
///
/// No handler runs on SIGKILL, but the kernel does close the harness's end of a pipe.
pub(crate) struct Janitor(Option<Child>);

impl Janitor {
    /// Watches `pid` until this is dropped. Drop it right after ending the process yourself.
    pub(crate) fn watch(pid: u32) -> io::Result<Self> {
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

impl Drop for Janitor {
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
