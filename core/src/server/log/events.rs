//! The hub's events as lines of the log.

use tracing::info;

use super::redact::unless_secret;
use crate::hub::LogEvent;
use crate::model::GameHeading;
use crate::tournament::TournamentSummary;

const TARGET: &str = "noughts::game";

/// Whether the log filter lets any of these events through.
pub fn are_wanted() -> bool {
    tracing::level_filters::LevelFilter::current() >= tracing::Level::INFO
}

pub fn log(event: &LogEvent) {
    match event {
        LogEvent::Started(GameHeading { id: game, names: [x, o], setup }) => {
            let [x, o] = [x, o].map(unless_secret);
            let (size, k, rules) = (setup.size(), setup.k(), setup.ruleset());
            info!(target: TARGET, %game, %x, %o, %size, k, %rules, "start");
        }
        LogEvent::Moved { game, player, mark, cell, ply } => {
            let player = unless_secret(player);
            info!(target: TARGET, %game, %player, %mark, row = cell.row, col = cell.col, ply, "move");
        }
        LogEvent::Ended { game, ending, plies } => {
            info!(target: TARGET, %game, winner = %ending.verdict, reason = %ending.reason, plies, "result");
        }
        LogEvent::Tournament(summary) => {
            let TournamentSummary { id, name, state, entrants, is_paused, .. } = &**summary;
            let name = unless_secret(name);
            let pause = if *is_paused { " is paused until an entrant logs in" } else { "" };
            info!(target: "noughts::tournament", %name, %state, entrants, %id, "tournament{pause}");
        }
        LogEvent::ShuttingDown { running, grace } => {
            let grace_seconds = grace.as_secs_f64();
            let advice =
                if *running > 0 { " (a second Ctrl-C ends the running games at once)" } else { "" };
            info!(target: "noughts::server", running, grace_seconds, "shutting down{advice}");
        }
    }
}
