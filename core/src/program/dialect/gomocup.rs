//! Piskvork's brain protocol. Its `x,y` is our column, then our row.
//!
//! Lines end in LF alone, since engines that were written on Linux take a CR for part of the line.

use std::time::Duration;

use super::{Exchange, Said, Translator, explain_silence};
use crate::failure::{Failure, FailureKind};
use crate::model::GameOptions;
use crate::model::notation::parse_whole;
use crate::program::Program;
use crate::program::process::Process;
use crate::program::time_limit::within;
use crate::protocol::{Event, Target, Turn};
use crate::rules::{Game, Setup};

/// What the protocol says for a game with no clock.
const UNLIMITED_MILLIS: u128 = i32::MAX as u128;
/// How long an engine has to answer `RESTART`, which some engines ignore.
const RESTART_TIME: Duration = Duration::from_secs(1);
/// How soon an `ABOUT` that may have been dropped is sent again.
const PING_INTERVAL: Duration = Duration::from_millis(5);
/// How long an engine has to answer its first `ABOUT`, while no clock runs.
const FIRST_PING_TIME: Duration = Duration::from_millis(250);
/// An engine that has answered no `ABOUT` after this many moves is sent no more.
const MAX_UNANSWERED_PINGS: u8 = 3;

/// What has been learnt of an engine, which holds for its next process too.
///
/// An engine that searches on a second thread may drop what comes just after its move, so it is sent
/// `ABOUT` until it answers. A ten-line bot may fail on `ABOUT`, and so is not sent it.
#[derive(Default)]
pub struct Gomocup {
    /// The engine prints more than its moves, or has left a turn unanswered.
    may_drop_input: bool,
    answers_pings: bool,
    unanswered_pings: u8,
    /// Whether the engine answers `PLAY`, as the protocol says. `None` until it has been sent a `PLAY`.
    answers_play: Option<bool>,
    setting: Setting,
    game: GameState,
}

/// What the current process has been told.
#[derive(Default)]
struct Setting {
    setup: Option<Setup>,
    has_been_pinged: bool,
    /// The last line of no meaning that came while an `OK` was awaited.
    banner: Option<String>,
}

/// What the engine knows of the current game.
#[derive(Default)]
struct GameState {
    known_moves: usize,
    /// A move that the engine must be told to `PLAY`.
    suggestion: Option<Target>,
    /// The move of a `PLAY` that the engine has not answered yet.
    unanswered_play: Option<Target>,
    /// The engine's time for the move that it owes.
    owed_in: Option<Duration>,
    /// The time that the engine had for a move which it has just made.
    has_just_moved_in: Option<Duration>,
}

#[derive(Debug, PartialEq)]
enum EngineLine<'a> {
    Remark(&'a str),
    Ok,
    Unknown,
    Error,
    /// The complaint of an engine that has missed the start of a line, and plays on.
    DroppedInput,
    /// A banner, the answer to `ABOUT`, or garbage.
    Other,
    Move(Target),
    /// A move that the engine makes only once it is told to `PLAY` it.
    Suggestion(Target),
}

/// Why such an engine cannot play this game, if it cannot.
pub fn objection(GameOptions { setup, .. }: &GameOptions) -> Option<&'static str> {
    let is_gomoku = setup.k() == 5 && setup.line_wins() && !setup.restricts_moves();
    let why =
        "gomocup engines play only five in a row, with standard or exact rules. Try --size 15";
    if is_gomoku { None } else { Some(why) }
}

impl Translator for Gomocup {
    fn get_ready<'a>(&'a mut self, process: &'a mut Process, setup: Option<Setup>) -> Exchange<'a> {
        Box::pin(async move {
            let setup = setup.or(self.setting.setup);
            if process.is_started() {
                self.clear_board(process, setup).await;
            }
            let limit = process.program.start_time;
            if let Some(started) = within(limit, self.start(process, setup)).await {
                return started;
            }
            if let Some(line) = &self.setting.banner {
                return Err(Failure::garbage(line, "OK, the answer to START"));
            }
            let failure = explain_silence(self, process, "").await;
            Err(match failure.kind {
                FailureKind::Hung | FailureKind::Late => Failure::slow_start("answer START", limit),
                _ => failure,
            })
        })
    }

    fn tell<'a>(
        &'a mut self,
        process: &'a mut Process,
        _: &'a str,
        event: &'a Event,
        game: Option<&'a Game>,
    ) -> Exchange<'a> {
        Box::pin(async move {
            match (event, game) {
                (Event::Turn(turn), Some(game)) => {
                    let lines =
                        turn_lines(game, turn, self.game.known_moves, process.program.think);
                    self.game.known_moves = game.moves().len() + 1;
                    self.game.owed_in = Some(turn.time);
                    process.write(&(self.play_suggestion().unwrap_or_default() + &lines)).await
                }
                (Event::Moved(..), _) => self.confirm_move(process).await,
                _ => Ok(()),
            }
        })
    }

    fn hear<'a>(&'a mut self, process: &'a mut Process) -> Exchange<'a, Said> {
        Box::pin(async {
            let line = process.read().await?;
            Ok(self.move_in(&line, process)?.map_or(Said::Nothing, Said::from))
        })
    }

    fn input(&self, program: &Program, events: &[Event], game: &Game) -> String {
        let mut text = start_line(game.setup()) + &memory_line(program);
        if let Some(Event::Turn(turn)) = events.last() {
            text += &turn_lines(game, turn, 0, program.think);
        }
        text
    }

    fn note_silence(&mut self) {
        self.may_drop_input = true;
    }

    fn dismiss<'a>(&'a mut self, process: &'a mut Process) -> Exchange<'a> {
        Box::pin(async {
            process.write("END\n").await?;
            process.child()?.wait_for_exit().await;
            Ok(())
        })
    }
}

impl Gomocup {
    /// Clears the board of an engine that has played. An engine that cannot clear it is ended.
    async fn clear_board(&mut self, process: &mut Process, setup: Option<Setup>) {
        let has_played = std::mem::take(&mut self.game).known_moves > 0;
        let mut is_clear = self.setting.setup.is_none() || self.setting.setup == setup;
        if is_clear && has_played {
            let answer = within(RESTART_TIME, self.handshake(process, "RESTART\n")).await;
            is_clear = answer == Some(Ok(true));
        }
        if !is_clear {
            let _ = self.dismiss(process).await;
            process.kill();
        }
    }

    async fn start(&mut self, process: &mut Process, setup: Option<Setup>) -> Result<(), Failure> {
        if !process.is_started() {
            (self.setting, self.game) = Default::default();
            process.start()?;
        }
        let (None, Some(setup)) = (self.setting.setup, setup) else { return Ok(()) };
        if !self.handshake(process, &start_line(setup)).await? {
            return Err(declined(&format!("UNKNOWN, to a board of {}", setup.size())));
        }
        self.setting.setup = Some(setup);

        // An engine may resize its tables on hearing its limit, so that is sent before any clock runs.
        process.write(&memory_line(&process.program)).await?;
        self.wait_until_listening(process, FIRST_PING_TIME).await
    }

    /// Tells whether the engine knows this command. A banner may come before the answer.
    async fn handshake(&mut self, process: &mut Process, command: &str) -> Result<bool, Failure> {
        process.write(command).await?;
        loop {
            let line = process.read().await?;
            match read(&line) {
                EngineLine::Ok => return Ok(true),
                EngineLine::Unknown => return Ok(false),
                EngineLine::Error | EngineLine::DroppedInput => return Err(declined(&line)),
                EngineLine::Remark(_) => self.may_drop_input = true,
                EngineLine::Other => self.setting.banner = Some(line),
                _ => {}
            }
        }
    }

    /// The `PLAY` that the engine is waiting for, if it has suggested a move.
    fn play_suggestion(&mut self) -> Option<String> {
        let target @ Target::RowCol(row, col) = self.game.suggestion.take()? else { return None };
        self.game.unanswered_play = Some(target);
        Some(format!("PLAY {col},{row}\n"))
    }

    /// Follows up the engine's move, now that it has been played and the other clock runs.
    async fn confirm_move(&mut self, process: &mut Process) -> Result<(), Failure> {
        let Some(time) = self.game.has_just_moved_in.take() else { return Ok(()) };
        let share = if self.answers_pings { 2 } else { 10 };
        let limit = (time / share).min(RESTART_TIME);
        let Some(play) = self.play_suggestion() else {
            return self.wait_until_listening(process, limit).await;
        };

        self.wait_until_listening(process, limit / 2).await?;
        process.write(&play).await?;
        // The engine's own clock may be running again, so a silent engine is waited for only once.
        // An answer that comes later is still recognised by `move_in`.
        if self.answers_play != Some(false) {
            within((time / 20).min(RESTART_TIME), self.answer_to_play(process))
                .await
                .transpose()?;
            self.answers_play.get_or_insert(false);
        }
        Ok(())
    }

    async fn answer_to_play(&mut self, process: &mut Process) -> Result<(), Failure> {
        while self.game.unanswered_play.is_some() {
            if let Said::Command(..) = self.hear(process).await? {
                return Err(FailureKind::OutOfTurn.into());
            }
        }
        Ok(())
    }

    async fn wait_until_listening(
        &mut self,
        process: &mut Process,
        limit: Duration,
    ) -> Result<(), Failure> {
        let ignores_pings = !self.answers_pings && self.unanswered_pings >= MAX_UNANSWERED_PINGS;
        if !self.may_drop_input || ignores_pings {
            return Ok(());
        }
        self.setting.has_been_pinged = true;
        match within(limit, ping(process)).await.transpose()? {
            Some(true) => self.answers_pings = true,
            // A late `UNKNOWN` could be taken for the answer to `RESTART`.
            Some(false) => self.unanswered_pings = MAX_UNANSWERED_PINGS,
            None => self.unanswered_pings = self.unanswered_pings.saturating_add(1),
        }
        Ok(())
    }

    /// The move in a line, if the line has one.
    fn move_in(&mut self, line: &str, process: &mut Process) -> Result<Option<Target>, Failure> {
        let target = match read(line) {
            EngineLine::Move(target) if self.is_answer_to_play(target) => {
                self.answers_play = Some(true);
                // The suggested move is on the board already, and cannot be taken back.
                if self.game.unanswered_play.take() != Some(target) {
                    process.reject(line, "the move that it suggested and was told to PLAY")?;
                }
                return Ok(None);
            }
            EngineLine::Move(target) => target,
            EngineLine::Suggestion(target) => *self.game.suggestion.insert(target),
            EngineLine::Remark(text) => {
                process.notes.remark(text);
                self.may_drop_input = true;
                return Ok(None);
            }
            EngineLine::DroppedInput => {
                self.may_drop_input = true;
                return Ok(None);
            }
            EngineLine::Error => return Err(declined(line)),
            EngineLine::Other if !self.setting.has_been_pinged => {
                return process.reject(line, "a move such as 7,7").map(|()| None);
            }
            EngineLine::Ok | EngineLine::Unknown | EngineLine::Other => return Ok(None),
        };
        self.game.has_just_moved_in = self.game.owed_in.take();
        // An engine answers in order, so an answer to the last `PLAY` can no longer come.
        self.game.unanswered_play = None;
        Ok(Some(target))
    }

    /// Tells the answer to `PLAY` from the next move of an engine that leaves `PLAY` unanswered.
    fn is_answer_to_play(&self, target: Target) -> bool {
        self.game.unanswered_play.is_some_and(|played| {
            // The cell of `PLAY` is taken, so it cannot be the next move.
            played == target || self.game.owed_in.is_none() || self.answers_play == Some(true)
        })
    }
}

/// Sends `ABOUT` until the engine answers, and tells whether the engine knows that command.
async fn ping(process: &mut Process) -> Result<bool, Failure> {
    loop {
        process.write("ABOUT\n").await?;
        let answer = async {
            loop {
                match read(&process.read().await?) {
                    EngineLine::Other => return Ok(true),
                    EngineLine::Unknown | EngineLine::Error => return Ok(false),
                    _ => {}
                }
            }
        };
        if let Some(answer) = within(PING_INTERVAL, answer).await {
            return answer;
        }
    }
}

fn declined(line: &str) -> Failure {
    FailureKind::Declined.with(format!("{:?}", line.chars().take(200).collect::<String>()))
}

fn start_line(setup: Setup) -> String {
    match (setup.size().cols(), setup.size().rows()) {
        (width, height) if width == height => format!("START {width}\n"),
        (width, height) => format!("RECTSTART {width},{height}\n"),
    }
}

/// The line with an engine's limit on memory, which is empty if it has no limit.
fn memory_line(program: &Program) -> String {
    let bytes = program.max_memory_mb.map(|megabytes| megabytes.saturating_mul(1 << 20));
    bytes.map(|bytes| format!("INFO max_memory {bytes}\n")).unwrap_or_default()
}

/// Asks for a move of an engine that knows `known` of the game's moves, and may `think` so long.
fn turn_lines(game: &Game, turn: &Turn, known: usize, think: Duration) -> String {
    // Engines run a little over, and the way to the server takes time too.
    let time = think.min(turn.time.mul_f64(0.8).saturating_sub(Duration::from_millis(10)));
    // Some engines read 0 as no limit.
    let mut lines = vec![format!("INFO timeout_turn {}", time.as_millis().max(1))];
    if known == 0 {
        lines.push(format!("INFO timeout_match {}", turn.left.unwrap_or_default().as_millis()));
        lines.push(format!("INFO rule {}", u8::from(!game.setup().counts_overlines())));
    }
    let left = turn.left.map_or(UNLIMITED_MILLIS, |left| left.as_millis().min(UNLIMITED_MILLIS));
    lines.push(format!("INFO time_left {left}"));
    match game.moves() {
        [] if known == 0 => lines.push("BEGIN".into()),
        [earlier @ .., last] if earlier.len() == known => {
            lines.push(format!("TURN {},{}", last.col, last.row))
        }
        moves => {
            let owner = |&cell| if game.board().get(cell) == Some(turn.mark) { 1 } else { 2 };
            lines.push("BOARD".into());
            lines.extend(
                moves.iter().map(|cell| format!("{},{},{}", cell.col, cell.row, owner(cell))),
            );
            lines.push("DONE".into());
        }
    }
    lines.join("\n") + "\n"
}

fn read(line: &str) -> EngineLine<'_> {
    let target = |text: &str| {
        let (x, y) = text.split_once(',')?;
        Some(Target::RowCol(parse_whole(y.trim())?, parse_whole(x.trim())?))
    };
    let (word, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
    match word.to_ascii_uppercase().as_str() {
        "MESSAGE" | "DEBUG" => EngineLine::Remark(rest),
        "OK" => EngineLine::Ok,
        "UNKNOWN" => EngineLine::Unknown,
        "ERROR" if rest.to_ascii_lowercase().contains("unknown command") => {
            EngineLine::DroppedInput
        }
        "ERROR" => EngineLine::Error,
        "SUGGEST" => target(rest).map_or(EngineLine::Other, EngineLine::Suggestion),
        _ => target(line).map_or(EngineLine::Other, EngineLine::Move),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn asked(options: &str, turn: &str, known: usize) -> String {
        let Ok(Event::Turn(turn)) = turn.parse() else { panic!() };
        let game = options.parse::<GameOptions>().unwrap().start().unwrap();
        turn_lines(&game, &turn, known, Duration::from_secs(5)).replace('\n', "|")
    }

    #[test]
    fn an_engine_is_told_what_it_has_not_seen_with_x_first() {
        let first = "INFO timeout_turn 790|INFO timeout_match 0|INFO rule 0|INFO time_left 2147483647|BEGIN|";
        assert_eq!(asked("size=15", "TURN X ms=1000", 0), first);
        let later = asked("size=15 opening=1,2;3,4;5,6", "TURN O ms=9000 left=9000", 2);
        assert_eq!(later, "INFO timeout_turn 5000|INFO time_left 9000|TURN 6,5|");
        let opening = asked("size=15 rules=exact opening=1,2;3,4;5,6", "TURN O ms=1000", 0);
        assert!(
            opening.contains("INFO rule 1|") && opening.ends_with("BOARD|2,1,2|4,3,1|6,5,2|DONE|")
        );
        assert_eq!(read("6, 5"), EngineLine::Move(Target::RowCol(5, 6)));
    }
}
