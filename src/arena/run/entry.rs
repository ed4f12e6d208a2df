//! A bot that is ready to be started.

use crate::arena::program::EngineSpec;
use crate::model::Name;

pub struct Entry {
    pub name: Name,
    pub engine: EngineSpec,
    pub(super) is_house: bool,
}

impl Entry {
    pub(super) fn spec_of_copy(&self, copy: usize) -> EngineSpec {
        let mut spec = self.engine.clone();
        if self.is_house {
            spec.command.push(format!("--copy={copy}"));
        }
        spec
    }

    /// Its command, less the path of a house bot, which changes nothing.
    pub(super) fn describe(&self) -> String {
        shell_words::join(&self.engine.command[usize::from(self.is_house)..])
    }
}
