//! The flags that say how far programs are trusted.

use std::path::Path;
use std::sync::Arc;

use anyhow::{anyhow, ensure};

use super::values;
use crate::arena::{Conduct, Sandbox};

const USUAL_MEMORY_MB: u64 = 512;

#[derive(clap::Args)]
pub struct ConductArgs {
    /// Run programs through bubblewrap, with no network and no files but their own
    #[arg(long)]
    sandbox: bool,
    /// The most resident memory of a program with all its children [default: 512 in a sandbox and for submissions]
    #[arg(long, value_name = "MB", value_parser = values::megabytes)]
    memory: Option<u64>,
    /// Pass over printed lines that are no command
    #[arg(long)]
    lenient: bool,
}

/// What programs get that no flag has asked for.
#[derive(Clone, Copy, PartialEq)]
pub enum Precaution {
    None,
    Limits,
    Sandbox,
}

impl ConductArgs {
    /// No program in a sandbox sees the `private` paths.
    pub fn conduct(&self, precaution: Precaution, private: &[&Path]) -> anyhow::Result<Conduct> {
        let is_linux = cfg!(target_os = "linux");
        ensure!(is_linux || self.memory.is_none(), "--memory works only on Linux");
        let mut conduct =
            Conduct { sandbox: None, max_memory_mb: self.memory, is_lenient: self.lenient };
        if self.sandbox || precaution == Precaution::Sandbox {
            let choice = if self.sandbox { "leave out --sandbox" } else { "add --no-sandbox" };
            let refusal =
                |error| anyhow!("{error}; or {choice} to let the programs run with your rights");
            conduct.sandbox = Some(Arc::new(Sandbox::new(private).map_err(refusal)?));
        }
        if is_linux && (self.sandbox || precaution != Precaution::None) {
            conduct.max_memory_mb.get_or_insert(USUAL_MEMORY_MB);
        }
        Ok(conduct)
    }
}
