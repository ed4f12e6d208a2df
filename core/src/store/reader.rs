//! Answers queries about records on a thread and a connection of its own, so that none delays a result.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, TryRecvError};

use super::api::{QueryAnswer, QueryId, RecordQuery, StoreResponse};
use super::database::Database;
use super::{Result, Visibility, failure};
use crate::model::{GameId, Name, TournamentKind};
use crate::tournament::{StandingsTable, TournamentId};

/// When a tournament ends, all its entrants ask for it.
const REMEMBERED_TABLES: usize = 32;

pub struct Reader {
    database: Database,
    first_game: GameId,
    /// The tables that can change no more.
    tables: VecDeque<Arc<StandingsTable>>,
}

impl Reader {
    pub fn new(database: Database, first_game: GameId) -> Reader {
        Reader { database, first_game, tables: VecDeque::new() }
    }

    /// Answers until the channel closes. A tournament may take a thousand times as long as anything
    /// else, so all else that waits goes before each.
    pub fn serve(
        mut self,
        queries: &Receiver<(QueryId, RecordQuery)>,
        deliver: impl Fn(StoreResponse),
    ) {
        crate::sys::lower_thread_priority(5);
        let mut slow = VecDeque::new();
        loop {
            let first = match queries.try_recv() {
                Ok(query) => Some(query),
                Err(TryRecvError::Empty) if slow.is_empty() => queries.recv().ok(),
                Err(TryRecvError::Empty) => None,
                Err(TryRecvError::Disconnected) => return,
            };
            let waiting = first.into_iter().chain(queries.try_iter());
            let (more, quick): (Vec<_>, Vec<_>) =
                waiting.partition(|(_, query)| matches!(query, RecordQuery::Tournament(..)));
            slow.extend(more);
            for (id, query) in quick.into_iter().chain(slow.pop_front()) {
                let answer = self.answer(&query).map_err(|error| failure(&error));
                deliver(StoreResponse::Answered(id, answer));
            }
        }
    }

    fn answer(&mut self, query: &RecordQuery) -> Result<QueryAnswer> {
        let database = &self.database;
        Ok(match query {
            RecordQuery::Ratings(name) if !database.has_account(name)? => {
                QueryAnswer::Ratings(None)
            }
            RecordQuery::Ratings(name) => QueryAnswer::Ratings(Some(database.ratings_of(name)?)),
            RecordQuery::Top(pool) => QueryAnswer::Top(database.top(*pool)?),
            RecordQuery::History(name) => {
                QueryAnswer::History(database.history(name, self.first_game)?)
            }
            RecordQuery::Tournament(name, id) => QueryAnswer::Tournament(self.table(name, *id)?),
        })
    }

    fn table(
        &mut self,
        name: &Name,
        id: Option<TournamentId>,
    ) -> Result<Option<Arc<StandingsTable>>> {
        let Some(id) = self.database.tournament_id(name, id, Visibility::All)? else {
            return Ok(None);
        };
        if let Some(table) = self.tables.iter().find(|table| table.summary.id == id) {
            return Ok(Some(table.clone()));
        }
        let Some(record) = self.database.tournament(name, Some(id), Visibility::All)? else {
            return Ok(None);
        };
        let table = Arc::new(record.table());
        let is_final = match record.plan.kind {
            TournamentKind::Scheduled(_) => record.is_over(),
            // Removing an account takes its row off a ladder, even after the end.
            TournamentKind::Ladder(_) => false,
        };
        if is_final {
            self.tables.truncate(REMEMBERED_TABLES - 1);
            self.tables.push_front(table.clone());
        }
        Ok(Some(table))
    }
}
