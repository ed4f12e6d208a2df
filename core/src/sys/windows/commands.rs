//! What a typed command means: its words, its program and its shell.

use std::env;
use std::ffi::OsStr;
use std::os::windows::process::CommandExt;
use std::process::Command;

use windows_sys::Win32::Foundation::LocalFree;
use windows_sys::Win32::UI::Shell::CommandLineToArgvW;

use super::files::find_executable;

/// Whether the system has `sh`.
pub const HAS_SH: bool = false;
/// The shell's line that copies the current directory to `old` beside it.
pub const COPY_TO_OLD: &str = r"xcopy /e /i . ..\old";
/// What a user types to run Python.
pub const PYTHON: &str = "python";
/// The variables without which programs cannot start, or find no temporary directory.
#[rustfmt::skip]
pub const SYSTEM_VARIABLES: &[&str] = &[
    "PATH", "PATHEXT", "SystemRoot", "SystemDrive", "windir", "ComSpec", "TEMP", "TMP", "USERPROFILE",
    "APPDATA", "LOCALAPPDATA", "ProgramData", "ProgramFiles", "ProgramFiles(x86)", "INCLUDE", "LIB",
];

const SHELL: [&str; 4] = ["cmd", "/d", "/s", "/c"];
/// The names to try for a tool. Windows has a `python3` that only opens its store.
const TOOLS: [(&str, &[&str]); 3] = [
    ("python3", &["py", "python"]),
    ("cc", &["cc", "gcc", "clang"]),
    ("c++", &["c++", "g++", "clang++"]),
];

/// The words of a command, as a Windows program would take them. Only double quotes join words.
pub fn split_command(line: &str) -> Result<Vec<String>, String> {
    // The first word has rules of its own, so it is given a dummy.
    let text: Vec<u16> = format!("x {line}\0").encode_utf16().collect();
    let mut count = 0;
    // SAFETY: `text` ends in a zero. The call gives `count` such strings, in one block that we must free.
    unsafe {
        let list = CommandLineToArgvW(text.as_ptr(), &mut count);
        if list.is_null() {
            return Err(std::io::Error::last_os_error().to_string());
        }
        let words = std::slice::from_raw_parts(list, count as usize).iter().skip(1);
        let words = words.map(|&word| super::text_at(word)).collect();
        LocalFree(list.cast());
        Ok(words)
    }
}

/// A word as the user would type it in a command.
pub fn quote_word(word: &str) -> String {
    let is_plain = !word.is_empty() && !word.contains([' ', '\t', '"', '&', '|', '<', '>', '^']);
    if is_plain { word.into() } else { format!("\"{}\"", word.replace('"', "\\\"")) }
}

/// The command that runs `program` with these arguments.
pub fn command(program: &OsStr, arguments: &[String]) -> Command {
    let path = env::var_os("PATH").unwrap_or_default();
    let find = |name: &OsStr| {
        env::split_paths(&path).find_map(|folder| find_executable(&folder.join(name)))
    };
    let found = match TOOLS.iter().find(|(usual, _)| program == *usual) {
        Some((_, names)) => names.iter().find_map(|name| find(name.as_ref())),
        None if program.to_string_lossy().contains(['/', '\\']) => {
            find_executable(program.as_ref())
        }
        None => find(program),
    };
    let mut command = Command::new(found.as_deref().map_or(program, |path| path.as_os_str()));
    // Python would otherwise write to a pipe in the old code page, and fail on most letters.
    command.env("PYTHONUTF8", "1");
    match arguments.split_last() {
        // The shell has its own rules for quotes, and takes the line as it is.
        Some((line, flags)) if program == SHELL[0] && flags == &SHELL[1..] => {
            command.args(flags).raw_arg(format!("\"{line}\""))
        }
        _ => command.args(arguments),
    };
    command
}

/// The words that run `line` in the system's shell.
pub fn shell_command(line: &str) -> Vec<String> {
    SHELL.into_iter().chain([line]).map(String::from).collect()
}

/// `command` as it is. Only a shell could join its two outputs, and this shell would garble its words.
pub fn with_stdout_on_stderr(command: &[String]) -> Vec<String> {
    command.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn backslashes_and_apostrophes_are_letters_and_double_quotes_join() {
        let words = split_command(r#" "C:\Program Files\bot.exe"  .\ann's\x.py a"b c"d "#).unwrap();
        assert_eq!(words, [r"C:\Program Files\bot.exe", r".\ann's\x.py", "ab cd"]);
        assert!(split_command(" ").unwrap().is_empty());
    }

    #[test]
    fn the_shell_gets_its_line_as_it_is() {
        let words = shell_command(r#"echo "a b"&& echo c"#);
        let output = command(words[0].as_ref(), &words[1..]).output().unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stdout), "\"a b\"\r\nc\r\n");
    }
}
