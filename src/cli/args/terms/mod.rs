//! The flags that make up the [`Terms`], and what the terms file adds to them.

mod file;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, ensure};

pub use self::file::TERMS_FILE;
use super::origins::Origins;
use super::{GameArgs, values};
use crate::check::Grading;
use crate::cli::output;
use crate::model::GameOptions;
use crate::model::notation::parse_time_limit;
use crate::program::{Dialect, USUAL_START_TIME};
use crate::sys;
use crate::terms::{OpeningSource, Purpose, Terms};

const USUAL_MEMORY_MB: u64 = 512;
const USUAL_SEED: u64 = 1;

/// The keys of a terms file that choose the board.
pub const BOARD_KEYS: &[&str] = &["size", "k", "rules", "tiebreak", "opening"];
/// The keys that set a game's times.
pub const TIME_KEYS: &[&str] = &["turn", "clock", "warmup", "strict", "preset"];
/// The keys that matter only where many games are played against the house or other bots.
pub const SERIES_KEYS: &[&str] =
    &["openings", "force-openings", "even-openings", "no-openings", "seed"];

#[derive(Clone, Default, clap::Args)]
pub struct TermsArgs {
    /// Read the rules and limits from this file [default: noughts.toml]
    ///
    /// Flags override the file. The default file is read only if it is in the current directory.
    /// `--terms none` reads no file.
    #[arg(long, value_name = "FILE")]
    terms: Option<PathBuf>,
    /// How long a bot may take to start [default: 10]
    ///
    /// This time does not count towards any move.
    #[arg(long, value_name = "SECONDS", value_parser = parse_time_limit)]
    start_time: Option<Duration>,
    /// The memory limit for a bot, in megabytes
    ///
    /// The limit covers the resident memory of the bot and all of its child processes. The default is 512 in grade, in a sandbox,
    /// for a bot that noughts builds, and in a check with a terms file. Otherwise there is no limit.
    #[arg(long, value_name = "MB", value_parser = values::megabytes)]
    memory: Option<u64>,
    /// Ignore lines of a bot's output that are not commands
    #[arg(long)]
    lenient: bool,
    #[command(flatten)]
    game: GameArgs,
}

#[derive(Clone, Default, clap::Args)]
pub struct OpeningArgs {
    /// Read the openings from this file
    ///
    /// Write one opening on each line, as rows and columns (1,1;0,2) or as cell numbers (5;3).
    #[arg(long, value_name = "FILE")]
    pub(super) openings: Option<PathBuf>,
    /// Give the generated openings to CodinGame bots too
    ///
    /// CodinGame's protocol has no openings, so each move of an opening is sent as a turn with one legal move.
    #[arg(long)]
    force_openings: bool,
    /// Use only openings that favour neither side
    ///
    /// The house bot hard judges the generated openings. Use this for strong bots, whose games an uneven opening would decide.
    #[arg(long, conflicts_with_all = ["openings", "opening"])]
    even_openings: bool,
    /// Start every game from the empty board
    #[arg(long, conflicts_with_all = ["openings", "force_openings", "even_openings"])]
    no_openings: bool,
}

/// The terms that a command line or a terms file asks for.
#[derive(Default, clap::Parser)]
#[command(no_binary_name = true, disable_help_flag = true)]
pub struct TermsRequest {
    #[arg(long, value_enum, ignore_case = true)]
    pub dialect: Option<Dialect>,
    #[arg(long)]
    pub seed: Option<u64>,
    #[command(flatten)]
    pub openings: OpeningArgs,
    #[command(flatten)]
    pub terms: TermsArgs,
}

/// What the flags and the terms file ask for together.
pub struct ChosenTerms {
    request: TermsRequest,
    origins: Origins,
    /// The terms file, if one has been read.
    pub file: Option<PathBuf>,
    pub grading: Option<Grading>,
    /// Whether no file has been read, and `--terms none` has not asked for that.
    is_unchosen: bool,
}

impl TermsRequest {
    /// The request for the terms of this file.
    pub fn of_file(path: &Path) -> TermsRequest {
        let terms = TermsArgs { terms: Some(path.into()), ..TermsArgs::default() };
        TermsRequest { terms, ..TermsRequest::default() }
    }

    /// Fills in from the terms file what the flags leave open. The file's `ignored` keys are not used.
    pub fn with_file(self, ignored: &[&str]) -> anyhow::Result<ChosenTerms> {
        ensure!(
            sys::CAN_MEASURE_PROCESSES || self.terms.memory.is_none(),
            "--memory works only on Linux and Windows. Leave it out"
        );
        let path = match &self.terms.terms {
            Some(path) if path.as_os_str().eq_ignore_ascii_case("none") => None,
            Some(path) if path.is_dir() => Some(path.join(TERMS_FILE)),
            Some(path) => Some(path.clone()),
            None => Some(PathBuf::from(TERMS_FILE)).filter(|path| path.exists()),
        };
        let read = path.as_deref().map(|path| file::read(path, ignored));
        let (file, grading) = read.transpose()?.unwrap_or_default();

        let is_unchosen = path.is_none() && self.terms.terms.is_none();
        let mut origins = Origins::default();
        Ok(ChosenTerms {
            request: self.over(file, &mut origins),
            origins,
            file: path,
            grading,
            is_unchosen,
        })
    }

    fn over(mut self, mut file: TermsRequest, origins: &mut Origins) -> TermsRequest {
        // The choices of openings exclude each other, so any such flag replaces the file's choice.
        let OpeningArgs { openings, even_openings, no_openings, .. } = &self.openings;
        if openings.is_some()
            || *even_openings
            || *no_openings
            || self.terms.game.opening_mut().is_some()
        {
            let force_openings = file.openings.force_openings && !no_openings;
            file.openings = OpeningArgs { force_openings, ..OpeningArgs::default() };
            *file.terms.game.opening_mut() = None;
        }
        let (flags, own) = (self.openings, file.openings);
        TermsRequest {
            terms: TermsArgs {
                terms: None,
                game: self.terms.game.over(file.terms.game, origins),
                start_time: origins.pick(
                    "start-time",
                    self.terms.start_time,
                    file.terms.start_time,
                ),
                memory: origins.pick("memory", self.terms.memory, file.terms.memory),
                lenient: origins.either("lenient", self.terms.lenient, file.terms.lenient),
            },
            dialect: origins.pick("dialect", self.dialect, file.dialect),
            openings: OpeningArgs {
                openings: origins.pick("openings", flags.openings, own.openings),
                force_openings: origins.either(
                    "force-openings",
                    flags.force_openings,
                    own.force_openings,
                ),
                even_openings: origins.either(
                    "even-openings",
                    flags.even_openings,
                    own.even_openings,
                ),
                no_openings: origins.either("no-openings", flags.no_openings, own.no_openings),
            },
            seed: origins.pick("seed", self.seed, file.seed),
        }
    }
}

impl ChosenTerms {
    /// The dialect of a program that is given no dialect of its own.
    pub fn dialect(&self) -> Dialect {
        self.request.dialect.unwrap_or_default()
    }

    /// The section `[grading]`, for a command that gives marks.
    pub fn required_grading(&self) -> anyhow::Result<Grading> {
        let example = "\n  [grading]\n  marks = { \"easy>=70%\" = 60, \"medium>=50%\" = 40 }";
        self.grading.clone().with_context(|| match &self.file {
            Some(file) => format!("{} has no marks. Add a section such as:{example}", file.display()),
            None => format!("there are no marks. Put a {TERMS_FILE} in this directory, or name a file with --terms. The file needs a section such as:{example}"),
        })
    }

    /// The seed of the openings and the house bots.
    pub fn seed(&self) -> u64 {
        self.request.seed.unwrap_or(USUAL_SEED)
    }

    /// The game, on the usual board of these dialects. `None` if nothing names a game.
    pub fn game_for(&self, dialects: &[Dialect]) -> anyhow::Result<Option<GameOptions>> {
        let usual_size = dialects.iter().find_map(|dialect| dialect.usual_size());
        let game = self.request.terms.game.clone().with_default_size(usual_size).named_options();
        match self.file.as_deref().map(Path::display) {
            Some(file) => {
                game.with_context(|| format!("{file} and the flags do not describe a valid game"))
            }
            None => Ok(game?),
        }
    }

    /// The terms of `game`. Programs that `are_confined` have a limit on memory by default.
    pub fn terms(
        &self,
        purpose: Purpose,
        game: GameOptions,
        dialects: &[Dialect],
        are_confined: bool,
    ) -> anyhow::Result<Terms> {
        let TermsRequest { terms: limits, openings: choice, .. } = &self.request;
        let openings = match &choice.openings {
            Some(path) => {
                ensure!(
                    game.opening.is_empty(),
                    "--openings cannot be used with --opening. Leave out one of them"
                );
                OpeningSource::read(path, &game)?
            }
            None if choice.no_openings || !game.opening.is_empty() => {
                OpeningSource::Listed(vec![game.opening.clone()])
            }
            None if choice.even_openings => OpeningSource::Even(self.seed()),
            None => OpeningSource::Seeded(self.seed()),
        };
        let terms = Terms {
            game,
            start_time: limits.start_time.unwrap_or(USUAL_START_TIME),
            max_memory_mb: limits.memory.or(are_confined.then_some(USUAL_MEMORY_MB)),
            is_lenient: limits.lenient,
            forces_openings: choice.force_openings || matches!(openings, OpeningSource::Listed(_)),
            openings,
            seed: self.seed(),
        };
        Ok(terms.complete(purpose, dialects)?)
    }

    /// Tells the user the terms, and where they came from. `game` is the game in words. The openings
    /// and the seed are shown only for a command that `plays_a_series`.
    pub fn announce(&self, game: &str, terms: &Terms, plays_a_series: bool) {
        let mut text = game.to_owned();
        if let Some(megabytes) = terms.max_memory_mb {
            text += &format!(" memory={megabytes}");
        }
        text += &format!(" start-time={}", terms.start_time.as_secs_f64());
        text += &format!(" dialect={:?}", self.dialect()).to_lowercase();
        if terms.is_lenient {
            text += " lenient";
        }
        if plays_a_series {
            let openings = match (&self.request.openings.openings, &terms.openings) {
                (Some(path), _) => path.display().to_string(),
                (None, OpeningSource::Seeded(_)) => "seeded".into(),
                (None, OpeningSource::Even(_)) => "even".into(),
                (None, OpeningSource::Listed(_)) => "none".into(),
            };
            text += &format!(" openings={openings} seed={}", terms.seed);
        }
        self.announce_game(&text);
    }

    /// As [`ChosenTerms::announce`], for a command that runs no bot.
    pub fn announce_game(&self, game: &str) {
        output::warn(&format!("terms: {game}\n  {}", self.origins.in_words(self.file.as_deref())));
    }

    /// Points out a terms file that the user may have meant, if none has been read: in the directory
    /// of their `bot`, or under the name that Notepad gives it.
    pub fn mention_unread(&self, bot: &Path) {
        let meant = [bot.join(TERMS_FILE), format!("{TERMS_FILE}.txt").into()];
        if let Some(path) = meant.iter().find(|path| self.is_unchosen && path.is_file()) {
            output::warn(&format!("{0} is not read. To use it, add --terms {0}", path.display()));
        }
    }

    /// Notes that the rules are those of a stored game.
    pub fn note_stored_game(&mut self) {
        self.origins.has_stored_game = true;
    }
}
