use std::io;
use std::process::{Child, Command, Stdio};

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
