//! Files that users write by hand.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, anyhow, ensure};

const MAX_BYTES: u64 = 1024 * 1024;

/// Reads a UTF-8 file, or standard input for `-`.
pub fn read(path: &Path) -> anyhow::Result<String> {
    let (name, mut bytes) = (path.display(), Vec::new());
    let open = || -> io::Result<Box<dyn Read>> {
        Ok(if path == Path::new("-") { Box::new(io::stdin()) } else { Box::new(File::open(path)?) })
    };
    open()
        .and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes))
        .with_context(|| format!("cannot read {name}"))?;
    ensure!(bytes.len() as u64 <= MAX_BYTES, "{name} is larger than the limit of 1 MiB");
    String::from_utf8(bytes).map_err(|error| {
        let before = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let line = 1 + before.iter().filter(|&&byte| byte == b'\n').count();
        anyhow!("{name}: line {line}: not UTF-8 text; save the file as UTF-8")
    })
}
