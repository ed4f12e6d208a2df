//! `noughts new`

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use crate::cli::args::GameArgs;
use crate::project::starter::{self, Starter, StarterFile};

/// The arguments of `noughts new`.
#[derive(clap::Args)]
#[command(after_help = "A move has 1 second unless --turn or --clock says otherwise.

Examples:
  noughts new python mybot
  noughts new java mybot --rules ultimate
  noughts new cpp . --size 15 --rules exact --turn 0.5")]
pub struct Args {
    /// The bot's language
    #[arg(value_enum, ignore_case = true)]
    language: Starter,
    /// The directory to write it in, which may exist. No file is ever overwritten
    #[arg(value_name = "DIR")]
    directory: PathBuf,
    #[command(flatten)]
    game: GameArgs,
}

/// Writes the bot, and prints its files and the next commands.
pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let game = args.game.options()?;
    let files = args.language.files(&game);
    starter::write(&files, &args.directory)?;

    let mut text = format!("Created a bot for {}.\n\n", game.setup);
    text += &tree(&args.directory, &files);
    text += "\nNext:\n";
    if args.directory != Path::new(".") {
        text += &format!("  cd {}\n", shell_words::quote(&args.directory.to_string_lossy()));
    }
    text += "  noughts check             # test the bot, and see how strong it is\n";
    text += "  cp -r . ../old            # keep a copy, then change the bot\n";
    text += "  noughts match . ../old    # see whether the change helped\n";
    io::stdout().write_all(text.as_bytes())?;
    Ok(ExitCode::SUCCESS)
}

fn tree(directory: &Path, files: &[StarterFile]) -> String {
    let width = files.iter().map(|file| file.name.len()).max().unwrap_or_default();
    let mut text = format!("{}\n", directory.display());
    for (index, file) in files.iter().enumerate() {
        let branch = if index + 1 == files.len() { "└──" } else { "├──" };
        text += &format!("{branch} {:width$}  {}\n", file.name, file.purpose);
    }
    text
}
