//! Files that users write by hand.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, anyhow, bail, ensure};

const MIB: u64 = 1024 * 1024;
/// How a zip file (`.xlsx`, `.ods`, `.numbers`) and an `.xls` file begin.
const WORKBOOK_SIGNATURES: [&[u8]; 2] = [b"PK\x03\x04", b"\xd0\xcf\x11\xe0"];

/// Reads a text file of up to 1 MiB, or standard input for `-`. The text has no byte-order mark,
/// and its lines end in `\n`.
pub fn read(path: &Path) -> anyhow::Result<String> {
    read_up_to(path, 1)
}

/// As [`read`], with another limit.
pub fn read_up_to(path: &Path, max_mib: u64) -> anyhow::Result<String> {
    let (name, mut bytes) = (path.display(), Vec::new());
    let open = || -> io::Result<Box<dyn Read>> {
        Ok(if path == Path::new("-") { Box::new(io::stdin()) } else { Box::new(File::open(path)?) })
    };
    open()
        .and_then(|file| file.take(max_mib * MIB + 1).read_to_end(&mut bytes))
        .map_err(|error| cannot_read(path, &error))?;
    refuse_workbook(&bytes, path)?;
    ensure!(
        bytes.len() as u64 <= max_mib * MIB,
        "{name} is larger than the limit of {max_mib} MiB. Check that this is the right file"
    );
    decode(&bytes).with_context(|| name.to_string())
}

/// Explains why the file at `path` could not be read, and what to do about it.
pub fn cannot_read(path: &Path, error: &io::Error) -> anyhow::Error {
    let name = path.display();
    if path.is_dir() {
        anyhow!("cannot read {name}: it is a directory. Name a file instead")
    } else if error.kind() == io::ErrorKind::NotFound {
        anyhow!("cannot read {name}: the file does not exist. Check the path")
    } else {
        anyhow!("cannot read {name}: {error}. Check the path and the file's permissions")
    }
}

/// Fails if the file at `path`, which has these bytes, is a workbook such as an `.xlsx` file.
pub fn refuse_workbook(bytes: &[u8], path: &Path) -> anyhow::Result<()> {
    ensure!(
        !WORKBOOK_SIGNATURES.iter().any(|signature| bytes.starts_with(signature)),
        "{} is a workbook or another Office file, not text. Save it as CSV",
        path.display()
    );
    Ok(())
}

/// Reads UTF-8, or the encoding that a byte-order mark names.
fn decode(bytes: &[u8]) -> anyhow::Result<String> {
    let (text, encoding, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    // Files that were joined with `cat` have a byte-order mark in the middle.
    let text = text.replace('\u{feff}', "").replace("\r\n", "\n").replace('\r', "\n");

    let is_bad = |letter| letter == '\0' || (is_malformed && letter == char::REPLACEMENT_CHARACTER);
    if let Some(index) = text.find(is_bad) {
        let line = 1 + text[..index].matches('\n').count();
        bail!(
            "line {line}: not {} text. Save the file as UTF-8. For a spreadsheet in Excel, choose the format \"CSV UTF-8\"",
            encoding.name()
        );
    }
    Ok(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "\u{feff}Name\r\nJosé\r\u{feff}Zoë\n";

    #[test]
    fn a_byte_order_mark_names_the_encoding() {
        let little: Vec<u8> = TEXT.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = TEXT.encode_utf16().flat_map(u16::to_be_bytes).collect();
        for bytes in [TEXT.as_bytes(), &TEXT.as_bytes()[3..], &little, &big] {
            assert_eq!(decode(bytes).unwrap(), "Name\nJosé\nZoë\n");
        }
    }

    #[test]
    fn text_that_cannot_be_decoded_is_refused_with_its_line() {
        for (bytes, cause) in [
            (&b"Name\r\nJos\xe9\r\n"[..], "line 2: not UTF-8"),
            (b"A\0n\0n\0", "line 1: not UTF-8"),
            (b"\xff\xfeA\0\n\0B", "line 2: not UTF-16LE"),
            (b"\xff\xfe\0\0A\0\0\0", "line 1: not UTF-16LE"),
        ] {
            let error = decode(bytes).unwrap_err().to_string();
            assert!(error.starts_with(cause), "{error}");
        }
    }
}
