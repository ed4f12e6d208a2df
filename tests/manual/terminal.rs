//! Runs a page's commands as its reader would.

use std::io::{self, BufRead, BufReader, Write};
use std::ops::RangeInclusive;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;
use std::{env, fs, thread};

use libtest_mimic::Failed;
use rustix::process::{Pid, Signal, kill_process_group};
use tempfile::TempDir;

use crate::installed::is_installed;
use crate::output::{Console, Expected, PORTS, StandIns, up_to_last_gap, words};
use crate::page::{Block, Page, ROOT};

/// How long a command may be silent. No test waits this long to pass.
const PATIENCE: Duration = Duration::from_secs(120);
/// A word in a block, and the program that it shows the page to need.
const NEEDS: [(&str, &str); 5] = [
    ("python", "python3"),
    ("python3", "python3"),
    ("py", "python3"),
    ("nc", "nc"),
    ("curl", "curl"),
];

pub fn replay(page: &Page) -> Result<(), Failed> {
    if !is_installed("bash") || !page.blocks.iter().flat_map(programs_needed).all(is_installed) {
        return Ok(());
    }
    let mut terminal = Terminal::new()?;
    for block in &page.blocks {
        if let Some(name) = block.value_of("file") {
            let path = terminal.directory.join(name);
            fs::create_dir_all(path.parent().unwrap())?;
            fs::write(path, terminal.stand_ins.fill(&block.text))?;
        } else if let Some(name) = block.value_of("replaces") {
            replace_function(&terminal.directory.join(name), &block.text)?;
        } else if block.has("console") {
            let place = format!("{}:{}", page.path.display(), block.line);
            terminal.run_block(block).map_err(|fault| format!("{place}: {fault}"))?;
        }
    }
    Ok(())
}

fn replace_function(path: &Path, function: &str) -> Result<(), Failed> {
    let mut code = fs::read_to_string(path)?;
    let first_line = function.lines().next().unwrap_or_default();
    let start = code.find(first_line).ok_or(format!("{path:?} has no {first_line:?}"))?;
    let length = code[start..].find("\n\n\n").unwrap_or(code.len() - start);
    code.replace_range(start..start + length, function.trim_end());
    Ok(fs::write(path, code)?)
}

fn programs_needed(block: &Block) -> Vec<&str> {
    let words = if block.has("console") { words(&block.text) } else { Vec::new() };
    let implied = NEEDS.iter().filter(|(word, _)| words.contains(word)).map(|(_, name)| *name);
    implied.chain(block.value_of("needs").into_iter().flat_map(|list| list.split(','))).collect()
}

struct Terminal {
    background: Vec<Job>,
    stand_ins: StandIns,
    directory: PathBuf,
    root: TempDir,
}

impl Terminal {
    fn new() -> io::Result<Terminal> {
        let root = TempDir::new()?;
        let directory = root.path().join("work");
        fs::create_dir_all(directory.join("examples"))?;
        for entry in Path::new(ROOT).join("examples").read_dir()? {
            let entry = entry?;
            if entry.path().is_file() {
                fs::copy(entry.path(), directory.join("examples").join(entry.file_name()))?;
            }
        }
        Ok(Terminal { background: Vec::new(), stand_ins: StandIns::default(), directory, root })
    }

    fn run_block(&mut self, block: &Block) -> Result<(), String> {
        let commands = block.commands();
        let typed =
            Vec::from_iter(block.value_of("typed").into_iter().flat_map(|it| it.split('|')));
        for (index, (command, lines)) in commands.iter().enumerate() {
            let last_has = |word| index + 1 == commands.len() && block.has(word);
            let expected = Expected {
                lines: if last_has("timed") || last_has("end-varies") {
                    up_to_last_gap(lines)
                } else {
                    lines
                },
                typed: if index + 1 == commands.len() { &typed } else { &[] },
                numbers_vary: block.has("varies"),
                may_print_more: last_has("daemon") || last_has("background"),
            };
            let mut job = self.start(command, last_has("daemon"), expected.may_print_more)?;
            if !expected.may_print_more {
                job.close_input_after(expected.typed.len());
            }

            let mut outcome = self.stand_ins.follow(&expected, &mut job);
            if outcome.is_ok() && expected.may_print_more {
                self.background.push(job);
                continue;
            }
            if !expected.may_print_more {
                job.child.stdin.take();
                job.line(usize::MAX);
            }
            if outcome.is_ok() {
                outcome = job.ends_with(match (last_has("fails"), last_has("timed")) {
                    (true, _) => 1..=255,
                    (_, true) => 0..=1,
                    _ => 0..=0,
                });
            }
            let printed = job.lines.join("\n");
            outcome.map_err(|fault| format!("{command}\n{fault}\nIt printed:\n{printed}"))?;
            if let Ok(directory) = fs::read_to_string(self.root.path().join("directory")) {
                self.directory = directory.trim_end().into();
            }
        }
        Ok(())
    }

    fn start(
        &mut self,
        command: &str,
        is_daemon: bool,
        is_background: bool,
    ) -> Result<Job, String> {
        if is_daemon {
            self.background.clear();
            self.stand_ins.0.extend(PORTS.map(|port| (port.into(), "0".into())));
        }
        let line = self.stand_ins.fill(command);
        if is_daemon {
            self.stand_ins.0.retain(|shown, _| !PORTS.contains(&shown.as_str()));
        }
        // The default address, or an address that other machines reach, may be somebody's real daemon.
        let uses_default = line.contains("noughts bot ") && !line.contains("--connect");
        if uses_default
            || line.contains("0.0.0.0")
            || words(&line).iter().any(|it| PORTS.contains(it))
        {
            return Err(format!("{command}\nmay only use a daemon that the page has started"));
        }

        let binaries = Path::new(env!("CARGO_BIN_EXE_noughts")).parent().unwrap();
        // A command in the foreground reports its directory, so that a `cd` lasts.
        let script = match is_background {
            true => format!("exec {line}"),
            false => format!("{line}\nstatus=$?; pwd >\"$0\"; exit $status"),
        };
        let mut shell = Command::new("bash");
        shell.arg("-c").arg(script).arg(self.root.path().join("directory"));
        for (name, _) in env::vars().filter(|(name, _)| name.starts_with("NOUGHTS_")) {
            shell.env_remove(name);
        }
        shell.env("PATH", format!("{}:{}", binaries.display(), env::var("PATH").unwrap()));
        shell.env("NOUGHTS_LISTEN", "0").env("LC_COLLATE", "C").env("no_proxy", "*");
        shell.env_remove("PYTHONUNBUFFERED").env_remove("COLUMNS").current_dir(&self.directory);
        Job::start(shell).map_err(|error| error.to_string())
    }
}

/// A command in a process group of its own, which ends with the test.
struct Job {
    child: Child,
    output: Receiver<String>,
    lines: Vec<String>,
    /// How many lines are typed before the input ends. `None` if the input stays open.
    lines_to_type: Option<usize>,
}

impl Job {
    fn start(mut shell: Command) -> io::Result<Job> {
        let (reader, writer) = io::pipe()?;
        shell.stdin(Stdio::piped()).stdout(writer.try_clone()?).stderr(writer).process_group(0);
        let (sender, output) = mpsc::channel();
        thread::spawn(move || {
            BufReader::new(reader).lines().map_while(Result::ok).try_for_each(|it| sender.send(it))
        });
        Ok(Job { child: shell.spawn()?, output, lines: Vec::new(), lines_to_type: None })
    }

    fn close_input_after(&mut self, lines: usize) {
        self.lines_to_type = Some(lines);
        if lines == 0 {
            self.child.stdin.take();
        }
    }

    fn ends_with(&mut self, codes: RangeInclusive<i32>) -> Result<(), String> {
        let status = self.child.wait().map_err(|error| error.to_string())?;
        let is_expected = status.code().is_some_and(|code| codes.contains(&code));
        if is_expected { Ok(()) } else { Err(format!("it ended with {status}")) }
    }

    fn signal(&self, signal: Signal) {
        let _ = kill_process_group(Pid::from_child(&self.child), signal);
    }
}

impl Console for Job {
    fn line(&mut self, number: usize) -> Option<String> {
        while self.lines.len() <= number {
            match self.output.recv_timeout(PATIENCE) {
                Ok(line) => self.lines.push(line),
                Err(RecvTimeoutError::Timeout) => self.signal(Signal::KILL),
                Err(RecvTimeoutError::Disconnected) => return None,
            }
        }
        Some(self.lines[number].clone())
    }

    fn type_line(&mut self, line: &str) {
        let _ = writeln!(self.child.stdin.as_ref().unwrap(), "{line}");
        if let Some(lines) = self.lines_to_type {
            self.close_input_after(lines - 1);
        }
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        if matches!(self.child.try_wait(), Ok(None)) {
            self.signal(Signal::TERM);
            self.line(usize::MAX);
            let _ = self.child.wait();
        }
    }
}
