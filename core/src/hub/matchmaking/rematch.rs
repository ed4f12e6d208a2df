//! After a game, tells each player whether the other wants one more, or has left.

use crate::hub::context::{Context, Notice};
use crate::hub::game::announce;
use crate::hub::ids::PlayerId;
use crate::hub::player::{Activity, Against, Player, Players};
use crate::model::Name;
use crate::output::{Intent, Note};

pub fn take_notices(context: &mut Context, notices: &[Notice]) {
    for notice in notices {
        if let Notice::OpponentChanged(player) = notice {
            tell_news(context, *player);
        }
    }
}

/// Tells a player who has come back between games how things stand with their last opponent.
pub fn remind(context: &mut Context, player: PlayerId) {
    if context.players[player].running_game().is_some() {
        return;
    }
    announce::score(context, player);
    if let Some(told) = context.players[player].series_mut().and_then(|series| series.told.as_mut())
    {
        *told = Intent::Undecided;
    }
    tell_news(context, player);
}

/// The last opponent of a queued player, if that one has only to type `AGAIN`.
pub fn awaited_opponent(players: &Players, player: PlayerId) -> Option<&Name> {
    let opponent = players[player].series()?.opponent?;
    let is_undecided = opponents_intent(players, player)? == Intent::Undecided;
    let is_asked = opponents_intent(players, opponent)? == Intent::Again;
    (is_undecided && is_asked).then(|| players[opponent].name())
}

fn tell_news(context: &mut Context, player: PlayerId) {
    let Some(intent) = opponents_intent(&context.players, player) else { return };
    let listener = &mut context.players[player];
    let is_listening = listener.tournament().is_none()
        && matches!(listener.activity(), Activity::Idle | Activity::Queued);
    if let Some(series) = listener.series_mut()
        && is_listening
        && !series.has_left
        && series.told.is_some_and(|told| told != intent)
    {
        series.told = Some(intent);
        let name = series.opponent_name.clone();
        context.note(player, || Note::Opponent(name, intent));
    }
}

/// What the last opponent of `player` has done since their game, if that was another player.
fn opponents_intent(players: &Players, player: PlayerId) -> Option<Intent> {
    let own = players.get(player)?;
    let last = own.last_game.as_ref()?;
    let has_stayed = |other: &&Player| {
        other.is_connected()
            && other.tournament().is_none()
            && other.last_game.as_ref().is_some_and(|theirs| theirs.id == last.id)
    };
    let Some(other) = players.get(last.opponent()?).filter(has_stayed) else {
        return Some(Intent::Left);
    };
    Some(match other.activity() {
        Activity::Queued if would_meet(own, other) => Intent::Again,
        Activity::Idle if !other.series()?.has_left => Intent::Undecided,
        _ => Intent::Left,
    })
}

/// Whether `AGAIN` puts both in one queue.
fn would_meet(one: &Player, other: &Player) -> bool {
    let [one, other] = [one, other].map(|player| {
        let choice = player.last_choice.clone().unwrap_or_default();
        (choice.opponent, choice.options.room, choice.options.game.unwrap_or_default())
    });
    one.0 == Against::Anyone && one == other
}
