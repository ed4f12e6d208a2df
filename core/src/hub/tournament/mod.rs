//! Hosted tournaments, and their commands: `HOST`, `ENTER`, `BEGIN`, `END`, `WITHDRAW` and `REMOVE`.

mod admission;
mod entrant;
mod ladder;
mod listing;
mod live_schedule;
mod live_tournament;
mod saving;

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};

use self::entrant::is_entered;
pub use self::listing::show_standings;
pub use self::live_tournament::Host;
use self::live_tournament::LiveTournament;
use super::context::{Context, Handled, Notice, refuse};
use super::game::Games;
use super::ids::PlayerId;
use super::player::{Choice, Players, State, Transition};
use crate::model::{Ending, EntrantStatus, Name, Reason, TournamentKind, TournamentPlan};
use crate::output::{Note, Outlook, Reply};
use crate::protocol::{ErrorCode, Event, Refusal, Verb};
use crate::store::api::RunningGame;
use crate::tournament::{EndCause, Stage, TournamentId, TournamentRecord};

const MAX_UNFINISHED: usize = 100;
const MAX_UNFINISHED_PER_ADDRESS: usize = 20;
/// How many finished tournaments are remembered without the store.
const RECENT: usize = 50;

#[derive(Default)]
pub struct Tournaments {
    unfinished: BTreeMap<TournamentId, LiveTournament>,
    recent: VecDeque<TournamentRecord>,
}

fn no_such_tournament() -> Refusal {
    let text = "No open or running tournament has that name. TOURNAMENTS lists them, and PLAY finds a game.";
    Refusal::new(ErrorCode::NotFound, text)
}

/// Questions.
impl Tournaments {
    /// The unfinished tournaments and then the latest finished ones, newest first.
    pub fn records(&self) -> impl Iterator<Item = &TournamentRecord> {
        self.unfinished.values().rev().map(LiveTournament::record).chain(&self.recent)
    }

    /// The tournament of this name and id, or with no id the newest.
    pub fn find(&self, name: &Name, id: Option<TournamentId>) -> Option<&TournamentRecord> {
        self.records().filter(|record| record.is_named(name, id)).max_by_key(|record| record.id)
    }

    /// Whether a tournament is waiting for this player to begin it.
    pub fn awaits_host(&self, context: &Context, player: PlayerId) -> bool {
        let host = Host::of(context, player);
        self.unfinished
            .values()
            .any(|tournament| tournament.is_open() && tournament.is_hosted_by(&host))
    }

    /// Whether this guest hosts a tournament, which would have no host if the guest were forgotten.
    pub fn has_guest_host(&self, player: PlayerId) -> bool {
        self.unfinished.values().any(|tournament| tournament.is_hosted_by(&Host::Guest(player)))
    }

    /// What each entrant of an unfinished tournament is doing.
    pub fn statuses(&self, players: &Players, id: TournamentId) -> HashMap<Name, EntrantStatus> {
        self.unfinished.get(&id).map(|tournament| tournament.statuses(players)).unwrap_or_default()
    }

    /// Whether this player is in a tournament that will want something of them.
    pub fn awaits_entrant(&self, context: &Context, player: PlayerId) -> bool {
        let entrant = &context.players[player];
        let Some(tournament) = self.entered_by(context, player) else { return false };
        match tournament.record().plan.kind {
            TournamentKind::Scheduled(_) => true,
            TournamentKind::Ladder(_) => {
                entrant.is_connected() && matches!(entrant.state(), State::Ready(_))
            }
        }
    }

    /// Whether an answer or a `FINISHED` waits for the store.
    pub fn is_syncing(&self) -> bool {
        self.unfinished.values().any(LiveTournament::is_syncing)
    }

    /// Refuses to let a guest become another player, who could not begin what they have opened.
    pub fn ensure_not_hosting(&self, context: &Context, player: PlayerId) -> Handled {
        if context.players[player].account().is_none() && self.awaits_host(context, player) {
            return refuse(
                ErrorCode::Denied,
                "You host a tournament. BEGIN or END it first, or use another connection.",
            );
        }
        Ok(())
    }

    /// The record of what this player would open, if they may.
    pub fn check_hosting(
        &self,
        context: &mut Context,
        player: PlayerId,
        name: Name,
        plan: TournamentPlan,
    ) -> Result<TournamentRecord, Refusal> {
        context.ensure_open()?;
        match plan.kind {
            TournamentKind::Scheduled(scheduled) => {
                if let Err(error) = scheduled.check_openings_are_played(plan.openings.len()) {
                    return refuse(ErrorCode::BadArgument, format!("{error}."));
                }
                if plan.game.rated {
                    context.ensure_store()?;
                }
                // A guest would no longer be the host after a restart.
                if scheduled.needs_accounts {
                    admission::ensure_account(context, player)?;
                }
            }
            TournamentKind::Ladder(_) => context.ensure_may_be_rated(player)?,
        }
        if self.named(&name).is_ok_and(|namesake| !namesake.is_ending()) {
            return refuse(
                ErrorCode::NameTaken,
                format!(
                    "The tournament {name} is already open or running. ENTER it, or pick another name."
                ),
            );
        }
        let host_address =
            context.players[player].connection().map(|connection| connection.rate_limit_key);
        let from_there = self
            .unfinished
            .values()
            .filter(|other| other.record().host_address == host_address && !other.is_ending());
        if self.unfinished.len() >= MAX_UNFINISHED
            || from_there.count() >= MAX_UNFINISHED_PER_ADDRESS
        {
            let text = format!(
                "Up to {MAX_UNFINISHED} tournaments may be unfinished, {MAX_UNFINISHED_PER_ADDRESS} from one address. END one, or try later."
            );
            return refuse(ErrorCode::Limit, text);
        }
        let record = TournamentRecord::new(context.draw_id(), name, plan, context.date_millis());
        Ok(TournamentRecord { host_address, ..record })
    }

    /// The tournament of this name, if the player is in it or may enter it.
    pub fn check_entry(
        &self,
        context: &Context,
        player: PlayerId,
        name: &Name,
    ) -> Result<TournamentId, Refusal> {
        let tournament = self.named(name)?;
        let id = tournament.record().id;
        if context.players[player].tournament() != Some(id) {
            if tournament.is_ending() {
                return Err(no_such_tournament());
            }
            if self.entered_by(context, player).is_some_and(LiveTournament::holds_entrants) {
                context.ensure_not_entrant(player)?;
            }
            tournament.ensure_admits(context, player)?;
        }
        Ok(id)
    }

    fn named(&self, name: &Name) -> Result<&LiveTournament, Refusal> {
        let mut unfinished = self.unfinished.values().rev();
        unfinished
            .find(|tournament| tournament.record().name == *name)
            .ok_or_else(no_such_tournament)
    }

    fn named_mut(&mut self, name: &Name) -> Result<&mut LiveTournament, Refusal> {
        let id = self.named(name)?.record().id;
        self.unfinished.get_mut(&id).ok_or_else(no_such_tournament)
    }

    fn entered_by(&self, context: &Context, player: PlayerId) -> Option<&LiveTournament> {
        self.unfinished.get(&context.players[player].tournament()?)
    }
}

/// Commands.
impl Tournaments {
    pub fn host(&mut self, context: &mut Context, player: PlayerId, record: TournamentRecord) {
        let (id, host) = (record.id, Host::of(context, player));
        let reply = Reply::Hosted(Box::new(record.summary()));
        let mut tournament = LiveTournament::open(context, record, host);
        tournament.accept(context, player, reply);
        if !context.players[player].can_come_back() {
            context.note(player, || Note::HostWithoutToken);
        }
        self.unfinished.insert(id, tournament);
    }

    /// Asks for an idle player's next game in a tournament, entering them if need be.
    pub fn enter(
        &mut self,
        context: &mut Context,
        games: &mut Games,
        player: PlayerId,
        id: TournamentId,
    ) {
        let Some(tournament) = self.unfinished.get_mut(&id) else { return };
        let name = tournament.record().name.clone();
        context.players[player].last_choice = Some(Choice::of_tournament(name.clone()));
        context.transition(player, Transition::AskForGame(id));
        tournament.enter(context, player);

        self.advance(context, games, id);
        if context.players[player].state() == State::Ready(id) {
            context.tell(player, Event::Waiting);
            let tournament = self.unfinished.get(&id);
            let outlook = || tournament.map_or(Outlook::Game, |it| it.outlook_of(player));
            context.note(player, || Note::Entered { tournament: name, outlook: outlook() });
        }
    }

    /// Takes a player out of their tournament, unless it holds its entrants.
    pub fn leave_if_free(&self, context: &mut Context, player: PlayerId) {
        if self.entered_by(context, player).is_some_and(|tournament| !tournament.holds_entrants()) {
            context.transition(player, Transition::LeaveTournament);
        }
    }

    pub fn withdraw(
        &mut self,
        context: &mut Context,
        games: &mut Games,
        player: PlayerId,
        name: &Name,
    ) -> Handled {
        let tournament = self.named_mut(name)?;
        if context.players[player].tournament() != Some(tournament.record().id) {
            return refuse(
                ErrorCode::Denied,
                "You are not in that tournament. If you entered on another connection, LOGIN or RESUME first.",
            );
        }
        tournament.let_go(context, player, Reason::Resign);
        tournament.accept(context, player, Reply::Done(Verb::Withdraw));
        if games.game_of(context, player).is_some_and(|game| game.fixture().is_some()) {
            games.forfeit(context, player, Reason::Resign);
        }
        Ok(())
    }

    pub fn begin(&mut self, context: &mut Context, player: PlayerId, name: &Name) -> Handled {
        context.ensure_open()?;
        let tournament = self.named_mut(name)?;
        if !tournament.is_hosted_by(&Host::of(context, player)) {
            return refuse(
                ErrorCode::Denied,
                "Only the host can begin a tournament. ENTER it, and wait.",
            );
        }
        if tournament.is_ending() {
            return Err(no_such_tournament());
        }
        if !tournament.is_open() {
            return refuse(
                ErrorCode::Denied,
                "The tournament has already begun. STANDINGS shows the table.",
            );
        }
        if tournament.record().results.entrants().len() < 2 {
            return refuse(
                ErrorCode::Denied,
                "A tournament needs two entrants. Wait for them to ENTER.",
            );
        }
        tournament.begin(context);
        tournament.accept(context, player, Reply::Done(Verb::Begin));
        Ok(())
    }

    pub fn end(&mut self, context: &mut Context, player: PlayerId, name: &Name) -> Handled {
        let tournament = self.named_mut(name)?;
        if !tournament.is_hosted_by(&Host::of(context, player)) {
            return refuse(
                ErrorCode::Denied,
                "Only the host can end a tournament. On the server's machine, noughts hosted end can too. An entrant may WITHDRAW.",
            );
        }
        tournament.end(context, EndCause::Ended);
        tournament.accept(context, player, Reply::Done(Verb::End));
        Ok(())
    }

    /// Withdraws an entrant, for the host.
    pub fn remove(
        &mut self,
        context: &mut Context,
        games: &mut Games,
        player: PlayerId,
        [name, entrant]: [Name; 2],
    ) -> Handled {
        let tournament = self.named_mut(&name)?;
        if !tournament.is_hosted_by(&Host::of(context, player)) {
            return refuse(
                ErrorCode::Denied,
                "Only the host can remove an entrant. An entrant may WITHDRAW.",
            );
        }
        if tournament.is_ending() {
            return Err(no_such_tournament());
        }
        let Some(removed) = tournament.entrant_named(&entrant) else {
            return refuse(
                ErrorCode::NotFound,
                format!(
                    "{entrant} is not in that tournament. STANDINGS {name} lists the entrants."
                ),
            );
        };

        let is_known = is_entered(context, removed, tournament.record().id);
        tournament.let_go(context, removed, Reason::Resign);
        tournament.accept(context, player, Reply::Done(Verb::Remove));
        if is_known {
            if games.game_of(context, removed).is_some_and(|game| game.fixture().is_some()) {
                games.forfeit(context, removed, Reason::Resign);
            }
            context.tell_for_sure(
                removed,
                Event::Finished { name, place: 0, missed: false, removed: true },
            );
        }
        Ok(())
    }
}

/// What happens to them from outside.
impl Tournaments {
    /// Remembers a tournament that is played elsewhere, in place of what was known of it.
    pub fn remember(&mut self, record: TournamentRecord) {
        self.recent.retain(|known| known.id != record.id);
        self.recent.truncate(RECENT - 1);
        self.recent.push_front(record);
    }

    pub fn end_for_operator(&mut self, context: &mut Context, id: TournamentId) {
        if let Some(tournament) = self.unfinished.get_mut(&id) {
            tournament.end(context, EndCause::Ended);
        }
    }

    /// Gives a host's tournaments to the account that they have become, or to nobody.
    pub fn replace_host(&mut self, context: &mut Context, old: &Host, new: Option<Host>) {
        for tournament in
            self.unfinished.values_mut().filter(|tournament| tournament.is_hosted_by(old))
        {
            tournament.set_host(context, new.clone());
        }
    }

    /// Sends what waited for a tournament to be on the disk.
    pub fn take_sync(&mut self, context: &mut Context, id: TournamentId) {
        if let Some(tournament) = self.unfinished.get_mut(&id) {
            tournament.take_sync(context);
        }
    }

    /// Takes the next stage of a tournament, which may have ended since it asked.
    pub fn take_stage(&mut self, context: &mut Context, id: TournamentId, stage: Stage) {
        if let Some(tournament) = self.unfinished.get_mut(&id) {
            tournament.take_stage(context, stage);
        }
    }

    /// Takes an account out of every tournament, so that nothing there goes to its name's next owner.
    /// `player` is the account, if the hub knows it.
    pub fn remove_account(&mut self, context: &mut Context, name: &Name, player: Option<PlayerId>) {
        self.replace_host(context, &Host::Account(name.clone()), None);
        for (&id, tournament) in &mut self.unfinished {
            tournament.remove_row(name);
            if let Some(player) = player.filter(|&player| is_entered(context, player, id)) {
                tournament.let_go(context, player, Reason::Disconnect);
            }
        }
        for record in &mut self.recent {
            record.ladder.rows.remove(name);
        }
    }

    /// Counts every result, and then moves on each tournament that has had news.
    pub fn take_notices(&mut self, context: &mut Context, games: &mut Games, notices: &[Notice]) {
        let mut changed = BTreeSet::new();
        for notice in notices {
            match notice {
                Notice::EntrantChanged(id) => {
                    changed.insert(*id);
                }
                Notice::OpponentChanged(_) => {}
                Notice::FixtureEnded { game, is_rated } => {
                    if let Some(fixture) = game.fixture
                        && let Some(tournament) = self.unfinished.get_mut(&fixture.tournament)
                    {
                        tournament.count(context, game, *is_rated);
                        changed.insert(fixture.tournament);
                    }
                }
            }
        }
        for id in changed {
            self.advance(context, games, id);
        }
    }

    pub fn check_timer(&mut self, context: &mut Context, id: TournamentId) {
        match self.unfinished.get_mut(&id) {
            Some(tournament) if tournament.is_open() => tournament.end(context, EndCause::Expired),
            _ => context.notify(Notice::EntrantChanged(id)),
        }
    }

    pub fn suspend_all(&mut self, context: &mut Context) {
        for tournament in std::mem::take(&mut self.unfinished).into_values() {
            tournament.suspend(context);
        }
    }

    /// Takes up a tournament from before a restart. `running` are all the games that go on.
    pub fn restore(
        &mut self,
        context: &mut Context,
        record: TournamentRecord,
        endings: Vec<(usize, Ending)>,
        running: &[RunningGame],
    ) {
        let id = record.id;
        let is_own =
            |game: &&RunningGame| game.fixture.is_some_and(|fixture| fixture.tournament == id);
        let running: Vec<_> = running.iter().filter(is_own).collect();
        if let Some(tournament) = LiveTournament::restored(context, record, &endings, &running) {
            self.unfinished.insert(id, tournament);
        }
    }

    fn advance(&mut self, context: &mut Context, games: &mut Games, id: TournamentId) {
        let Some(tournament) = self.unfinished.get_mut(&id) else { return };
        tournament.advance(context, games);
        if tournament.record().is_over()
            && !tournament.is_syncing()
            && let Some(tournament) = self.unfinished.remove(&id)
        {
            self.remember(tournament.close(context));
        }
    }
}
