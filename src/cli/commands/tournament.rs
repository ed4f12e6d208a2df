//! `noughts tournament`

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, ensure};

use crate::arena::run::roster::{self, Listing, Roster};
use crate::arena::run::{Entry, Report, RunConfig};
use crate::arena::{Dialect, EngineSpec, Stderr};
use crate::cli::args::{GameArgs, values};
use crate::cli::{make_room_for_connections, output, runtime, signals};
use crate::lists::NameMapper;
use crate::model::{Level, Name, TournamentPlan};
use crate::store::StoredGame;
use crate::store::export::{GameRow, as_text, csv_writer, io_error};
use crate::tournament::openings;

const TURN_TIME: Duration = Duration::from_secs(1);
/// Long enough to find out why a program is silent, and to start it again a few times.
const WAIT: Duration = Duration::from_secs(60);
const MAX_STDERR_BYTES: usize = 1024 * 1024;
const INTERRUPTED: u8 = 130;

#[derive(clap::Args)]
#[command(
    after_help = "Games are strict, and a move has 1 second unless --turn or --clock says otherwise.
The programs run with your rights, unsandboxed.

Examples:
  noughts tournament --bot \"ann=python3 ann.py\" --bot ben=./ben --house perfect
  noughts tournament --roster class.csv --rules ultimate --out results
  noughts tournament --roster class.csv --rules ultimate --out results --resume"
)]
pub struct Args {
    /// A program; may be repeated. The command is split as a shell would, and run without one
    #[arg(long, value_name = "NAME=COMMAND")]
    bot: Vec<String>,
    /// A file with a name, a command and perhaps a dialect on each line
    #[arg(long, value_name = "FILE")]
    roster: Option<PathBuf>,
    /// A house bot; may be repeated
    #[arg(long, value_name = "LEVEL", value_parser = values::level)]
    house: Vec<Level>,
    /// What one bot speaks, or with no name all: noughts, gomocup or codingame; may be repeated
    #[arg(long, value_name = "[NAME=]DIALECT")]
    dialect: Vec<String>,
    /// Games that each pair plays
    #[arg(long, value_name = "N", default_value = "10", value_parser = values::count)]
    games: usize,
    /// The most games at once [default: the number of cores]
    #[arg(long, value_name = "N", value_parser = values::count)]
    concurrency: Option<usize>,
    /// Seeds the openings and the house bots
    #[arg(long, value_name = "N", default_value = "1")]
    seed: u64,
    /// Start every game from the empty board
    #[arg(long)]
    no_openings: bool,
    /// Keep the standings, every game and each bot's standard error here
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Finish the run that was stopped in --out
    #[arg(long, requires = "out")]
    resume: bool,
    /// Print the report as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    game: GameArgs,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    make_room_for_connections();
    let listings = args.listings()?;
    let (as_json, out, resume) = (args.json, args.out.clone(), args.resume);
    let plan = args.plan(&listings)?;
    let scratch = tempfile::TempDir::new().context("cannot make a temporary folder")?;
    let db = out.as_deref().unwrap_or(scratch.path()).join("tournament.db");
    match (resume, db.exists()) {
        (false, true) => anyhow::bail!(
            "{} holds an earlier run; add --resume, or name another folder",
            db.display()
        ),
        (true, false) => {
            anyhow::bail!("{} is not there, so there is nothing to resume", db.display())
        }
        _ => {}
    }
    let entry =
        |listing| entry(listing, out.as_deref()).context("cannot write in the folder of --out");
    let entries = listings.into_iter().map(entry).collect::<anyhow::Result<Vec<_>>>()?;

    let total = plan.total_games(entries.len());
    let bar = output::progress_bar(total as u64);
    let show = move |decided| {
        bar.set_position(decided as u64);
        bar.set_message(format!("{decided} of {total} games"));
    };
    let playing = async {
        anyhow::Ok(
            crate::arena::run::run(RunConfig { entries, plan, db }, signals::stop_token()?, show)
                .await?,
        )
    };
    let (report, games) = runtime()?.block_on(playing)?;
    if let Some(folder) = &out {
        keep(folder, &report, &games)
            .with_context(|| format!("cannot write in {}", folder.display()))?;
    }
    output::report(&report, as_json, true)?;
    if !report.finished {
        let advice = if out.is_some() {
            "add --resume to the same command to finish"
        } else {
            "a run with --out can be resumed"
        };
        let _ = writeln!(io::stderr(), "noughts: stopped early; {advice}");
    }
    Ok(ExitCode::from(if report.finished { 0 } else { INTERRUPTED }))
}

impl Args {
    fn listings(&self) -> anyhow::Result<Vec<Listing>> {
        let mut roster = Roster::default();
        self.roster.iter().try_for_each(|path| roster.add_file(path))?;
        (1..).zip(&self.bot).try_for_each(|(number, text)| {
            roster.add_pair(text, format!("--bot number {number}"))
        })?;
        let mut listings = roster.listings;
        for (name, dialect) in self.dialect.iter().filter_map(|text| text.split_once('=')) {
            let name = NameMapper::default().map(name, "--dialect".into())?;
            let listing = listings.iter_mut().find(|listing| listing.name == name);
            listing.with_context(|| format!("--dialect: no bot is named {name}"))?.dialect =
                Some(roster::dialect(dialect)?);
        }
        let for_all = self
            .dialect
            .iter()
            .rfind(|text| !text.contains('='))
            .map(|text| roster::dialect(text))
            .transpose()?;
        listings.iter_mut().for_each(|listing| listing.dialect = listing.dialect.or(for_all));
        for &level in &self.house {
            let name = Name::house(level);
            ensure!(
                listings.iter().all(|listing| listing.name != name),
                "--house {level} is named twice"
            );
            let program = std::env::current_exe()?.to_string_lossy().into_owned();
            let command =
                vec![program, "house".into(), level.to_string(), format!("--seed={}", self.seed)];
            listings.push(Listing { name, command, dialect: None });
        }
        ensure!(
            listings.len() >= 2,
            "a tournament needs two entrants; name them with --bot, --roster or --house"
        );
        Ok(listings)
    }

    fn plan(self, listings: &[Listing]) -> anyhow::Result<TournamentPlan> {
        let dialects = || listings.iter().filter_map(|listing| listing.dialect);
        let mut game =
            self.game.with_default_size(dialects().find_map(Dialect::usual_size)).options()?;
        dialects().try_for_each(|dialect| dialect.check(&game))?;
        self.house.iter().try_for_each(|level| level.check(game.setup))?;
        game.strict = true;
        game.turn = game.turn.or(game.clock.is_none().then_some(TURN_TIME));
        game.warmup = game.warmup.or(dialects().find_map(Dialect::warmup));
        let has_openings = !self.no_openings
            && game.opening.is_empty()
            && dialects().all(|dialect| dialect != Dialect::Codingame);
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let plan = TournamentPlan {
            openings: if has_openings {
                openings::choose(game.setup, self.games.div_ceil(2), self.seed)
            } else {
                Vec::new()
            },
            game,
            games: self.games,
            players: Some(listings.len()),
            concurrency: Some(self.concurrency.unwrap_or(cores).min(TournamentPlan::MAX_ENTRANTS)),
            wait: Some(WAIT),
            room: None,
        };
        // What the daemon would refuse is refused before any program starts.
        Ok(plan.to_string().parse()?)
    }
}

fn entry(Listing { name, command, dialect }: Listing, out: Option<&Path>) -> io::Result<Entry> {
    let stderr = match out.map(|folder| folder.join("stderr")) {
        Some(folder) => {
            fs::create_dir_all(&folder)?;
            let file = File::options()
                .create(true)
                .append(true)
                .open(folder.join(format!("{name}.txt")))?;
            let room = MAX_STDERR_BYTES.saturating_sub(file.metadata()?.len() as usize);
            Stderr::bounded(Some(file), room)
        }
        None => Stderr::bounded(None, 0),
    };
    let engine = EngineSpec {
        command,
        dialect: dialect.unwrap_or_default(),
        think: Duration::MAX,
        stderr,
        is_traced: false,
    };
    Ok(Entry { name, engine })
}

fn keep(folder: &Path, report: &Report, games: &[StoredGame]) -> io::Result<()> {
    fs::write(folder.join("standings.json"), serde_json::to_string_pretty(report)? + "\n")?;
    let columns = "place,name,points,games,wins,draws,losses,elo,elo_margin,forfeits";
    let mut csv = csv_writer(File::create(folder.join("standings.csv"))?, columns)?;
    for row in &report.standings {
        let (standing, score) = (&row.standing, row.standing.score);
        let (name, forfeits) = (as_text(standing.name.as_str()), standing.forfeits_in_words());
        let cells = (
            standing.place,
            name,
            row.points,
            row.games,
            score.wins,
            score.draws,
            score.losses,
            row.elo,
            row.elo_margin,
            forfeits,
        );
        csv.serialize(cells).map_err(io_error)?;
    }
    csv.flush()?;
    let mut lines = BufWriter::new(File::create(folder.join("games.jsonl"))?);
    games.iter().try_for_each(|game| GameRow::from(game).write_json(&mut lines))?;
    lines.flush()
}
