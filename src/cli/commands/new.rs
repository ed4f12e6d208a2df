//! `noughts new`

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use crate::cli::args::GameArgs;
use crate::cli::args::terms::{TERMS_FILE, TermsRequest};
use crate::lists::text_file;
use crate::model::GameOptions;
use crate::project::starter::{self, Starter, StarterFile};

const EXAMPLES: &str = "Examples:
  noughts new python mybot
  noughts new java mybot --rules ultimate
  noughts new cpp . --size 15 --rules exact --turn 0.5";
const DETAILS: &str = "Without flags, the game comes from a noughts.toml in DIR or in the current directory, if there is one. \
Each move has 1 second, unless you set --turn or --clock.";

/// The arguments of `noughts new`.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, after_long_help = format!("{DETAILS}\n\n{EXAMPLES}"))]
pub struct Args {
    /// The bot's language
    #[arg(value_enum, ignore_case = true)]
    language: Starter,
    /// The directory for the new bot
    ///
    /// The directory may already exist. No file is ever overwritten.
    #[arg(value_name = "DIR")]
    directory: PathBuf,
    #[command(flatten)]
    game: GameArgs,
}

/// Writes the bot, and prints its files and the next commands.
pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let own = args.directory.join(TERMS_FILE);
    let named = args.game.named_options()?;
    let handout = handout_for(&own, named.as_ref())?;
    let game = handout.as_ref().map(|(_, game)| game.clone()).or(named).unwrap_or_default();
    let mut files = args.language.files(&game);
    let mut text = format!("Created a bot for {}", game.setup);
    if let Some((path, _)) = &handout {
        text += &format!(", the game of {}", path.display());
        files.retain(|file| file.name != TERMS_FILE || *path != own);
        for file in files.iter_mut().filter(|file| file.name == TERMS_FILE) {
            file.text = text_file::read(path)?;
        }
    }
    starter::write(&files, &args.directory)?;

    text += ".\n\n";
    text += &tree(&args.directory, &files);
    text += "\nNext:\n";
    if args.directory != Path::new(".") {
        text += &format!("  cd {}\n", crate::sys::quote_word(&args.directory.to_string_lossy()));
    }
    text += "  noughts check             # test the bot, and see how strong it is\n";
    text += &format!("  {:<26}# keep a copy, then change the bot\n", crate::sys::COPY_TO_OLD);
    text += "  noughts match . ../old    # see whether the change helped\n";
    crate::cli::output::print(&text)?;
    Ok(ExitCode::SUCCESS)
}

/// The terms file that the bot will keep to, with its game: the bot's `own`, or else the current
/// directory's. Flags that have `named` a game set it aside, unless it is the bot's own and has that board.
fn handout_for(
    own: &Path,
    named: Option<&GameOptions>,
) -> anyhow::Result<Option<(PathBuf, GameOptions)>> {
    let path = if own.is_file() || named.is_some() { own } else { Path::new(TERMS_FILE) };
    if !path.is_file() {
        return Ok(None);
    }
    let chosen = TermsRequest::of_file(path).with_file(&[])?;
    let game = chosen.game_for(&[chosen.dialect()])?.unwrap_or_default();
    Ok(named.is_none_or(|named| *named == game.setup.into()).then(|| (path.into(), game)))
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
