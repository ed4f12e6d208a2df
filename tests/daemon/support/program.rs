//! Child processes that end with their test.

use std::io::{Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{Receiver, channel};

use rustix::process::{Pid, Signal, kill_process};

use super::{PATIENCE, eventually};

/// The binary with these arguments, split at spaces, and none of the caller's settings.
pub fn noughts(arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_noughts"));
    for (name, _) in
        std::env::vars_os().filter(|(name, _)| name.as_encoded_bytes().starts_with(b"NOUGHTS_"))
    {
        command.env_remove(name);
    }
    command.env_remove("PYTHONUNBUFFERED");
    command.args(arguments.split_whitespace()).current_dir(env!("CARGO_TARGET_TMPDIR"));
    command
}

pub fn project_file(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The command that runs a file of `programs/`, given with its arguments.
pub fn program_words(program: &str) -> Vec<String> {
    let mut words: Vec<String> = program.split(' ').map(String::from).collect();
    let interpreter = if words[0].ends_with(".py") { "python3" } else { "sh" };
    words[0] = project_file("tests/daemon/programs").join(&words[0]).display().to_string();
    [vec![interpreter.into()], words].concat()
}

pub fn with_program(arguments: &str, program: &str) -> Command {
    let mut command = noughts(arguments);
    command.arg("--").args(program_words(program));
    command
}

/// Whether a process is gone, or dead and not yet reaped.
#[cfg(target_os = "linux")]
pub fn has_ended(pid: i32) -> bool {
    let stat = std::fs::read_to_string(format!("/proc/{pid}/stat")).unwrap_or_default();
    let probe = rustix::process::test_kill_process(Pid::from_raw(pid).unwrap());
    stat.contains(") Z ") || probe == Err(rustix::io::Errno::SRCH)
}

#[derive(Debug)]
pub struct Finished {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Finished {
    /// Standard error after the two lines that tell the terms.
    #[track_caller]
    pub fn warnings(&self) -> &str {
        assert!(self.stderr.starts_with("noughts: terms: "), "{self:?}");
        self.stderr.splitn(3, '\n').nth(2).unwrap()
    }
}

pub fn run(command: &mut Command, input: impl AsRef<[u8]>) -> Finished {
    let mut running = Running::start(command);
    // The program may exit without reading.
    let _ = running.child.stdin.take().unwrap().write_all(input.as_ref());
    running.finish()
}

pub struct Running {
    pub child: Child,
    chunks: Receiver<Vec<u8>>,
    unread: String,
    stderr: tempfile::NamedTempFile,
}

impl Running {
    pub fn start(command: &mut Command) -> Running {
        Running::with_stderr(command, None)
    }

    pub fn with_stderr(command: &mut Command, elsewhere: Option<Stdio>) -> Running {
        let stderr = tempfile::NamedTempFile::new().unwrap();
        command.stderr(elsewhere.unwrap_or_else(|| stderr.reopen().unwrap().into()));
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (mut stdout, (sender, chunks)) = (child.stdout.take().unwrap(), channel());
        std::thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(length @ 1..) = stdout.read(&mut buffer) {
                let _ = sender.send(buffer[..length].to_vec());
            }
        });
        Running { child, chunks, unread: String::new(), stderr }
    }

    pub fn type_in(&mut self, text: &str) {
        self.child.stdin.as_mut().unwrap().write_all(text.as_bytes()).unwrap();
    }

    /// The output up to and including `text`.
    #[track_caller]
    pub fn until(&mut self, text: &str) -> String {
        loop {
            if let Some(start) = self.unread.find(text) {
                return self.unread.drain(..start + text.len()).collect();
            }
            match self.chunks.recv_timeout(PATIENCE) {
                Ok(chunk) => self.unread += &String::from_utf8_lossy(&chunk),
                Err(_) => panic!("wanted {text:?}, got {:?} and {:?}", self.unread, self.stderr()),
            }
        }
    }

    pub fn stderr(&self) -> String {
        let (mut file, mut bytes) = (self.stderr.reopen().unwrap(), Vec::new());
        file.rewind().and_then(|()| file.read_to_end(&mut bytes)).unwrap();
        String::from_utf8_lossy(&bytes).into()
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
    }

    pub fn finish(&mut self) -> Finished {
        eventually("the program exits", || self.child.try_wait().unwrap().is_some());
        let status: ExitStatus = self.child.wait().unwrap();
        let rest: Vec<u8> =
            std::iter::from_fn(|| self.chunks.recv_timeout(PATIENCE).ok()).flatten().collect();
        let stdout = std::mem::take(&mut self.unread) + &String::from_utf8_lossy(&rest);
        Finished { code: status.code(), stdout, stderr: self.stderr() }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
