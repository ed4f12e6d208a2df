//! The flags that say how a class's download is read and built.

use std::path::Path;
use std::time::Duration;

use anyhow::ensure;

use crate::cli::output;
use crate::grading::{Download, DownloadLayout};
use crate::model::notation::parse_time_limit;
use crate::project::Recipe;

#[derive(clap::Args)]
pub struct SubmissionArgs {
    /// How the download names its students [default: by the names in it]
    #[arg(long, value_enum, ignore_case = true, requires = "submissions")]
    layout: Option<DownloadLayout>,
    /// The shell command that builds each submission [default: by its language]
    #[arg(long, value_name = "COMMAND", requires = "run_command")]
    build: Option<String>,
    /// The shell command that runs each submission [default: its run.sh, or by its language]
    #[arg(long = "run", value_name = "COMMAND", requires = "submissions")]
    run_command: Option<String>,
    /// How long each build may take
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = parse_time_limit)]
    pub build_time: Duration,
    /// Build and run students' programs with your own rights
    #[arg(long, conflicts_with = "sandbox")]
    pub no_sandbox: bool,
}

impl SubmissionArgs {
    /// The commands for the whole class, if the flags give any.
    pub fn recipe(&self) -> Option<Recipe> {
        self.run_command.as_ref().map(|run| Recipe::of_shell(self.build.as_deref(), run))
    }

    /// Reads a download, whose results go to `out`, and says what was found.
    pub fn download(&self, path: &Path, out: Option<&Path>) -> anyhow::Result<Download> {
        let download = Download::open(path, self.layout)?;
        let (path, out) = (dunce::canonicalize(path)?, out.map(std::path::absolute).transpose()?);
        let existing =
            out.iter().flat_map(|out| out.ancestors()).find_map(|it| dunce::canonicalize(it).ok());
        ensure!(
            !existing.is_some_and(|out| out.starts_with(&path)),
            "--out is within the submissions, which are never written to. Name a directory beside them"
        );
        output::warn(&download.to_string());
        Ok(download)
    }
}
