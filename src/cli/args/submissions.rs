//! The flags that say how a class's download is read and built.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, ensure};

use crate::cli::output;
use crate::grading::{Download, DownloadLayout};
use crate::model::notation::parse_time_limit;
use crate::project::Recipe;

#[derive(clap::Args)]
pub struct SubmissionArgs {
    /// The course system that the download comes from
    ///
    /// [default: detected from the file names in the download]
    #[arg(long, value_enum, ignore_case = true, requires = "submissions")]
    layout: Option<DownloadLayout>,
    /// The shell command that builds each submission
    ///
    /// Requires --run. Without --run, each submission is built according to its language.
    #[arg(long, value_name = "COMMAND", requires = "run_command")]
    build: Option<String>,
    /// The shell command that runs each submission
    ///
    /// [default: the submission's run.sh, or else the usual command for its language]
    #[arg(long = "run", value_name = "COMMAND", requires = "submissions")]
    run_command: Option<String>,
    /// The time limit for each build
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = parse_time_limit)]
    pub build_time: Duration,
    /// Build and run the programs without the sandbox
    ///
    /// The programs then have full access to your files and the network. Use this only for code that you trust.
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
        let cannot_find = |path: &Path| format!("cannot find the full path of {}", path.display());
        let path = dunce::canonicalize(path).with_context(|| cannot_find(path))?;
        let absolute = |out| std::path::absolute(out).with_context(|| cannot_find(out));
        let out = out.map(absolute).transpose()?;
        let existing =
            out.iter().flat_map(|out| out.ancestors()).find_map(|it| dunce::canonicalize(it).ok());
        ensure!(
            !existing.is_some_and(|out| out.starts_with(&path)),
            "--out is inside the directory of submissions, which is never written to. Name a directory outside {}",
            path.display()
        );
        output::warn(&download.to_string());
        Ok(download)
    }
}
