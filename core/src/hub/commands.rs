//! Takes each command to the owner of its subject, and answers those that only ask or set something.

use super::Hub;
use super::context::{Handled, refuse};
use super::game::{announce, no_game};
use super::ids::PlayerId;
use super::player::{Against, Choice};
use super::tournament::show_standings;
use crate::model::{Name, Reason};
use crate::output::{Note, Reply};
use crate::protocol::{Command, ErrorCode, Event, Farewell, Refusal, Request, Verb};
use crate::store::api::{Query, RecordQuery};
use crate::tournament::TournamentId;

impl Hub {
    /// Returns the request that must follow this one, if any must.
    pub(super) fn route(
        &mut self,
        player: PlayerId,
        request: Request,
    ) -> Result<Option<Request>, Refusal> {
        let sender = &self.context.players[player];
        let is_after_game = sender.last_game.is_some() && sender.running_game().is_none();
        match request {
            Request::Yes | Request::No if !is_after_game => {
                let text = "There is no question to answer with yes or no.";
                return Err(self.advised(
                    player,
                    None,
                    Refusal::new(ErrorCode::UnknownCommand, text),
                ));
            }
            Request::Yes => return Ok(Some(Request::Command(Command::Again))),
            Request::No => return Ok(Some(Request::Command(Command::Quit))),
            Request::Command(command) => {
                let is_quit = command == Command::Quit;
                self.obey(player, command)?;
                // The goodbye may have to wait for the result of the game that was resigned.
                if is_quit {
                    return Ok(Some(Request::EndOfInput));
                }
            }
            Request::Malformed(Some(Verb::Move), refusal) => {
                self.games.refuse_move(&mut self.context, player, refusal);
            }
            Request::Malformed(verb, refusal) => return Err(self.advised(player, verb, refusal)),
            Request::Http => self.disconnect(player, Farewell::WrongProtocol),
            Request::EndOfInput => self.disconnect(player, Farewell::Quit),
        }
        Ok(None)
    }

    /// Adds what to type instead to the refusal of a line that was not understood.
    /// During a game, such a line was most likely meant as a move.
    fn advised(&self, player: PlayerId, verb: Option<Verb>, mut refusal: Refusal) -> Refusal {
        let game = self.games.game_of(&self.context, player);
        match game.and_then(|game| game.position().legal_moves().next()) {
            Some(cell) => {
                // "top left" is not a question about ratings.
                if verb == Some(Verb::Top) {
                    refusal.text = "That is not a move.".into();
                }
                refusal.text +=
                    &format!(" To move, type two numbers, a row and a column, such as {cell}.");
            }
            None if refusal.code != ErrorCode::UnknownCommand => {}
            None if self.context.players[player].last_game.is_some() => {
                refusal.text += " Type y to play again, n to leave, or HELP.";
            }
            None => refusal.text += " HELP lists the commands.",
        }
        refusal
    }

    fn obey(&mut self, player: PlayerId, command: Command) -> Handled {
        let Hub { context, games, tournaments, accounts, .. } = self;
        let verb = command.verb();
        let or_own =
            |name: Option<Name>| name.unwrap_or_else(|| context.players[player].name().clone());
        match command {
            Command::Move(target) => games.play(context, player, target),
            Command::Hint => games.ask_for_hint(context, player)?,
            Command::Resign(fault) => {
                games.resign(context, player, fault.unwrap_or(Reason::Resign))?
            }
            Command::Undo => games.undo(context, player)?,
            Command::Games => games.list(context, player),

            Command::Play(options) => {
                self.choose(player, verb, Choice::new(Against::Anyone, *options))?
            }
            Command::Bot(level, options) => {
                self.choose(player, verb, Choice::new(Against::House(level), *options))?
            }
            Command::Solo(options) => {
                self.choose(player, verb, Choice::new(Against::Yourself, *options))?
            }
            Command::Enter(name) => self.enter(player, name)?,
            Command::Again => {
                let choice = context.players[player].last_choice.clone().unwrap_or_default();
                self.choose(player, verb, choice)?;
            }
            Command::Watch(game, room) => self.watch(player, game, room.as_ref())?,
            Command::Host(name, plan) => self.host(player, name, *plan)?,
            Command::Leave => self.leave(player),
            Command::Quit => self.quit(player),

            Command::Begin(name) => tournaments.begin(context, player, &name)?,
            Command::End(name) => tournaments.end(context, player, &name)?,
            Command::Withdraw(name) => tournaments.withdraw(context, games, player, &name)?,
            Command::Remove(name, entrant) => {
                tournaments.remove(context, games, player, [name, entrant])?
            }
            Command::Tournaments => tournaments.list(context, player),
            Command::Standings(name, id) => self.standings(player, name, id)?,

            Command::Name(name) => accounts.rename(context, player, name)?,
            Command::Register(name) => accounts.register(context, player, name)?,
            Command::Login(name, key) => {
                if context.players.named(&name).is_some_and(|holder| holder != player) {
                    tournaments.ensure_not_hosting(context, player)?;
                }
                accounts.log_in(context, player, name, &key)?;
            }
            Command::Token => accounts.give_token(context, player)?,
            Command::Resume(token) => self.resume(player, &token)?,
            Command::Rating(name) => {
                let query = Query::Records(RecordQuery::Ratings(or_own(name)));
                accounts.ask(context, player, query)?;
            }
            Command::History(name) => {
                let query = Query::Records(RecordQuery::History(or_own(name)));
                accounts.ask(context, player, query)?;
            }
            Command::Top(pool) => {
                accounts.ask(context, player, Query::Records(RecordQuery::Top(pool)))?
            }
            Command::Record(game, room) => {
                let account = context.players[player].account().cloned();
                accounts.ask(context, player, Query::Record { game, room, account })?;
            }

            Command::Board => self.show_board(player)?,
            Command::Result => self.show_result(player)?,
            Command::Stats => {
                let counts = self.counts().fields();
                self.context.accept(player, Reply::Stats(counts));
            }
            Command::Mode(mode) => {
                if let Some(connection) = context.players[player].connection_mut() {
                    connection.mode = mode;
                }
                context.accept(player, Reply::Mode(mode));
            }
            Command::Style(style) => {
                context.accept(player, Reply::Style(style));
                if let Some(position) = games.position_of(context, player) {
                    context.tell(player, Note::Picture(position));
                }
            }
            Command::Ping(word) => context.accept(player, Reply::Pong(word.unwrap_or_default())),
            Command::Help(topic) => {
                context.tell(player, Note::Help(topic));
                context.accept(player, Reply::Done(verb));
            }
        }
        Ok(())
    }

    fn standings(&mut self, player: PlayerId, name: Name, id: Option<TournamentId>) -> Handled {
        let Hub { context, tournaments, accounts, .. } = self;
        match tournaments.find(&name, id) {
            None if context.settings.has_store => {
                accounts.ask(context, player, Query::Records(RecordQuery::Tournament(name, id)))
            }
            None => show_standings(context, player, None),
            Some(record) => tournaments.show(context, player, record),
        }
    }

    fn show_board(&mut self, player: PlayerId) -> Handled {
        let Hub { context, games, .. } = self;
        let last = || Some(context.players[player].last_game.as_ref()?.position.clone());
        let position = games.position_of(context, player).or_else(last).ok_or_else(no_game)?;
        context.tell(player, Event::Board(position.board().clone()));
        context.accept(player, Reply::Done(Verb::Board));
        context.tell(player, Note::Picture(position));
        Ok(())
    }

    fn show_result(&mut self, player: PlayerId) -> Handled {
        let asker = &self.context.players[player];
        if asker.running_game().is_some() {
            return refuse(ErrorCode::InGame, "This game is not over. BOARD shows the position.");
        }
        let result = announce::result_fields(asker.last_game.as_ref().ok_or_else(no_game)?);
        self.context.accept(player, Reply::Result(Box::new(result)));
        Ok(())
    }
}
