mod downloads;
mod gradebooks;

use std::fs;

use tempfile::TempDir;

use super::*;

const C_MAIN: &[u8] = b"int main (void) {}";

type Files<'a> = &'a [(&'a str, &'a [u8])];

fn directory_of(files: Files) -> TempDir {
    let directory = TempDir::new().unwrap();
    for (name, bytes) in files {
        let path = directory.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    directory
}
