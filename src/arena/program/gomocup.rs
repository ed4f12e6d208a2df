//! The conversation with a Gomocup engine: setting it up, and making sure that it listens.

use std::time::Duration;

use super::Engine;
use super::time_limit::within;
use crate::arena::dialect::ProgramOutput;
use crate::arena::dialect::gomocup::{self, Reply};
use crate::arena::error::ProgramError;
use crate::protocol::{Target, Turn};
use crate::rules::{Game, Setup};

/// How long an engine has to answer `RESTART`, which some pass over in silence.
const RESTART_TIME: Duration = Duration::from_secs(1);
/// How soon an `ABOUT` that may have been dropped is sent again.
const PING_INTERVAL: Duration = Duration::from_millis(5);
/// How long the first answer to one is waited for while no clock runs.
const FIRST_PING_TIME: Duration = Duration::from_millis(250);
/// An engine that has let so many rounds of them pass, and answered none, is spared the rest.
const MAX_UNANSWERED_PINGS: u8 = 3;

/// What one process knows.
#[derive(Default)]
pub struct Conversation {
    pub set_up_for: Option<Setup>,
    /// How many of this game's moves it knows.
    known_moves: usize,
    /// A move that it must be told to play.
    suggestion: Option<Target>,
    /// The move of a `PLAY` that it has not answered yet.
    unanswered_play: Option<Target>,
    owes_move: bool,
    /// The time that it had for a move which it has just made.
    has_just_moved_in: Option<Duration>,
    turn_time: Duration,
    has_been_pinged: bool,
}

/// What has been learnt of an engine, which holds for its next process too.
///
/// One that searches on a second thread may drop what comes just after its move, so it is sent
/// `ABOUT` until it answers. A ten-line bot may not bear that, and so is sent none.
#[derive(Clone, Copy, Default)]
pub struct Habits {
    /// It prints more than its moves, or has left a turn unanswered.
    pub may_drop_input: bool,
    answers_pings: bool,
    unanswered_pings: u8,
    /// Whether it answers `PLAY`, as the protocol says. `None` until it has been sent one.
    answers_play: Option<bool>,
}

impl Engine {
    /// Clears the board of an engine that has one, or else ends the engine.
    pub(super) async fn restart_gomocup(&mut self, setup: Option<Setup>) {
        // A move that the last game left unfinished must not reach the next game.
        let Conversation { set_up_for, has_been_pinged, .. } = self.gomocup;
        self.gomocup = Conversation { set_up_for, has_been_pinged, ..Conversation::default() };
        let can_restart = self.gomocup.set_up_for == setup
            && matches!(
                within(RESTART_TIME, self.handshake(gomocup::RESTART)).await,
                Some(Ok(true))
            );
        if !can_restart {
            self.retire().await;
        }
    }

    pub(super) async fn start_gomocup(&mut self, setup: Setup) -> Result<(), ProgramError> {
        if !self.handshake(&gomocup::start(setup.size())).await? {
            return Err(ProgramError::Declined(format!("UNKNOWN, to a board of {}", setup.size())));
        }
        self.gomocup.set_up_for = Some(setup);
        // An engine may resize its tables on hearing this, so it is sent before any clock runs.
        if let Some(megabytes) = self.spec.conduct.max_memory_mb {
            self.write(&gomocup::max_memory(megabytes)).await?;
        }
        self.wait_until_listening(FIRST_PING_TIME).await
    }

    /// Tells whether the engine knows this command. A banner may come before its answer.
    async fn handshake(&mut self, command: &str) -> Result<bool, ProgramError> {
        self.write(command).await?;
        loop {
            let line = self.read().await?;
            match gomocup::read(&line) {
                Reply::Ok => return Ok(true),
                Reply::Unknown => return Ok(false),
                Reply::Error | Reply::DroppedInput => return Err(declined(&line)),
                Reply::Remark(_) => self.habits.may_drop_input = true,
                Reply::Other => self.banner = Some(line),
                _ => {}
            }
        }
    }

    pub(super) fn ask_gomocup(&mut self, game: &Game, turn: &Turn) -> String {
        let known = std::mem::replace(&mut self.gomocup.known_moves, game.moves().len() + 1);
        self.gomocup.turn_time = turn.time;
        self.gomocup.owes_move = true;
        self.play_suggestion().unwrap_or_default()
            + &gomocup::ask(game, turn, known, self.spec.think)
    }

    /// The `PLAY` that the engine is waiting for, if it has suggested a move.
    fn play_suggestion(&mut self) -> Option<String> {
        let target = self.gomocup.suggestion.take()?;
        self.gomocup.unanswered_play = Some(target);
        Some(gomocup::play(target))
    }

    /// Follows up the engine's move, now that it has been played and the other clock runs.
    pub(super) async fn confirm_gomocup_move(&mut self) -> Result<(), ProgramError> {
        let Some(time) = self.gomocup.has_just_moved_in.take() else { return Ok(()) };
        let share = if self.habits.answers_pings { 2 } else { 10 };
        let limit = (time / share).min(RESTART_TIME);
        let Some(play) = self.play_suggestion() else {
            return self.wait_until_listening(limit).await;
        };

        self.wait_until_listening(limit / 2).await?;
        self.write(&play).await?;
        // The engine's own clock may be running again, so a silent engine is waited for only once.
        // An answer that comes later is still recognised by `hear_gomocup`.
        if self.habits.answers_play != Some(false) {
            within((time / 20).min(RESTART_TIME), self.answer_to_play()).await.transpose()?;
            self.habits.answers_play.get_or_insert(false);
        }
        Ok(())
    }

    async fn answer_to_play(&mut self) -> Result<(), ProgramError> {
        while self.gomocup.unanswered_play.is_some() {
            if let ProgramOutput::Command(..) = self.hear().await? {
                return Err(ProgramError::OutOfTurn);
            }
        }
        Ok(())
    }

    async fn wait_until_listening(&mut self, limit: Duration) -> Result<(), ProgramError> {
        let Habits { may_drop_input, answers_pings, unanswered_pings, .. } = self.habits;
        if !may_drop_input || (!answers_pings && unanswered_pings >= MAX_UNANSWERED_PINGS) {
            return Ok(());
        }
        self.gomocup.has_been_pinged = true;
        let pinging = async {
            loop {
                self.write(gomocup::ABOUT).await?;
                if let Some(answer) = within(PING_INTERVAL, self.answer_to_ping()).await {
                    return answer;
                }
            }
        };
        match within(limit, pinging).await.transpose()? {
            Some(is_known) if is_known => self.habits.answers_pings = true,
            // A late `UNKNOWN` could be taken for the answer to `RESTART`.
            Some(_) => self.habits.unanswered_pings = MAX_UNANSWERED_PINGS,
            None => self.habits.unanswered_pings = unanswered_pings.saturating_add(1),
        }
        Ok(())
    }

    /// Tells whether the engine knows `ABOUT`.
    async fn answer_to_ping(&mut self) -> Result<bool, ProgramError> {
        loop {
            match gomocup::read(&self.read().await?) {
                Reply::Other => return Ok(true),
                Reply::Unknown | Reply::Error => return Ok(false),
                _ => {}
            }
        }
    }

    /// The move in a line, if it has one.
    pub(super) fn hear_gomocup(&mut self, line: &str) -> Result<Option<Target>, ProgramError> {
        let target = match gomocup::read(line) {
            Reply::Move(target) if self.is_answer_to_play(target) => {
                self.habits.answers_play = Some(true);
                if self.gomocup.unanswered_play.take() == Some(target) {
                    return Ok(None);
                }
                // The suggested move is on the board already, and cannot be taken back.
                return Err(ProgramError::garbage(
                    line,
                    "the move that it suggested and was told to PLAY",
                ));
            }
            Reply::Move(target) => target,
            Reply::Suggestion(target) => *self.gomocup.suggestion.insert(target),
            Reply::Remark(text) => {
                self.notes.remark(text);
                self.habits.may_drop_input = true;
                return Ok(None);
            }
            Reply::DroppedInput => {
                self.habits.may_drop_input = true;
                return Ok(None);
            }
            Reply::Error => return Err(declined(line)),
            Reply::Other if !self.gomocup.has_been_pinged => {
                return Err(ProgramError::garbage(line, "a move such as 7,7"));
            }
            Reply::Ok | Reply::Unknown | Reply::Other => return Ok(None),
        };
        self.gomocup.has_just_moved_in = Some(self.gomocup.turn_time);
        self.gomocup.owes_move = false;
        // An engine answers in order, so an answer to the last `PLAY` can no longer come.
        self.gomocup.unanswered_play = None;
        Ok(Some(target))
    }

    /// Tells the answer to `PLAY` from the next move of an engine that leaves `PLAY` unanswered.
    fn is_answer_to_play(&self, target: Target) -> bool {
        self.gomocup.unanswered_play.is_some_and(|played| {
            // The cell of `PLAY` is taken, so it cannot be the next move.
            played == target || !self.gomocup.owes_move || self.habits.answers_play == Some(true)
        })
    }
}

fn declined(line: &str) -> ProgramError {
    ProgramError::Declined(line.chars().take(200).collect())
}
