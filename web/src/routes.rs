//! Which address gives what. A handler that reads the hub or the store, or computes, goes to `Workers`.

use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::rejection::{PathRejection, QueryRejection};
use axum::extract::{Path, Query, State};
use axum::http::{HeaderMap, HeaderValue, StatusCode, Uri, header};
use axum::response::{ErrorResponse, Html, IntoResponse, Redirect, Response};
use axum::routing::{MethodRouter, get};
use axum::{Extension, Router};
use serde_json::{Value, json};

use super::api::Api;
use super::cache::Answer;
use super::game_lists::{self, Parameters};
use super::join::Addresses;
use super::origin::WebOrigin;
use super::peer::Peer;
use super::reviews::{ReviewProgress, Reviews};
use super::source::ApiError;
use super::workers::Share;
use super::{assets, play, players, tournaments};
use crate::model::Level;
use crate::server::Acceptor;

#[rustfmt::skip]
const VIEWS: &[&str] = &[
    "/", "/live", "/games", "/game/{id}", "/tournaments", "/tournament/{name}",
    "/tournament/{name}/{id}", "/player/{name}", "/ratings", "/ratings/{pool}",
];
/// An invitation's query is far shorter.
const MAX_QR_QUERY_BYTES: usize = 200;

type Shared = State<Arc<Api>>;

/// What a site has that does more than read.
pub struct Services {
    pub acceptor: Acceptor,
    pub reviews: Arc<Reviews>,
    pub allows_registration: bool,
}

pub fn router(api: Arc<Api>, addresses: Addresses, services: Option<Services>) -> Router {
    let page = Html(Bytes::from(assets::page(services.is_some())));
    let mut router = json_routes(services.is_some())
        .merge(join_routes(addresses.clone(), services.as_ref()))
        .route("/assets/{*name}", get(asset))
        .route("/healthz", get(health))
        .route("/metrics", get(metrics));
    for path in VIEWS {
        router = router.route(path, get(page.clone()));
    }
    if let Some(Services { acceptor, reviews, .. }) = services {
        // Another site could otherwise lay its own page over it, and have it clicked.
        let unframed = ([(header::X_FRAME_OPTIONS, "SAMEORIGIN")], page.clone());
        router = router
            .route("/api/games/{id}/review", get(review).with_state((api.clone(), reviews)))
            .route("/play", get(unframed))
            .route("/ws", get(play::open).with_state((acceptor, addresses)));
    }
    router
        .fallback(async move |uri: Uri| not_found(&uri, page))
        .layer(axum::middleware::map_response(with_common_headers))
        .with_state(api)
}

fn json_routes(shows_rooms: bool) -> Router<Arc<Api>> {
    let json = |make| json(make, shows_rooms);
    let tournament = json(|api, path, _| tournaments::one(&api.source, path));
    let games_of_tournament = json(|api, path, query| tournaments::games(&api.source, path, query));
    Router::new()
        .route("/api/overview", json(|api, _, _| api.overview()))
        .route("/api/running", json(|api, _, query| game_lists::running(&api.source, query)))
        .route("/api/games", json(|api, _, query| game_lists::finished(&api.source, query)))
        .route("/api/games/{id}", json(|api, path, query| api.game(&path[0], query.room.as_ref())))
        .route("/api/tournaments", json(|api, _, query| tournaments::list(&api.source, query)))
        .route("/api/tournaments/{name}", tournament.clone())
        .route("/api/tournaments/{name}/{id}", tournament)
        .route("/api/tournaments/{name}/games", games_of_tournament.clone())
        .route("/api/tournaments/{name}/{id}/games", games_of_tournament)
        .route(
            "/api/tournaments/{name}/{id}/strengths",
            json(|api, path, _| tournaments::strengths(&api.source, path)),
        )
        .route("/api/tournaments/{name}/{id}/standings.csv", get(standings_csv))
        .route("/api/players/{name}", json(|api, path, _| players::one(&api.source, &path[0])))
        .route(
            "/api/players/{name}/games",
            json(|api, path, query| players::games(&api.source, &path[0], query)),
        )
        .route("/api/ratings", json(|api, _, _| api.ratings(None)))
        .route("/api/ratings/{pool}", json(|api, path, _| api.ratings(Some(&path[0]))))
}

/// What these give depends on how the site was reached, so they are not cached.
fn join_routes(addresses: Addresses, services: Option<&Services>) -> Router<Arc<Api>> {
    let (can_play, is_open) =
        (services.is_some(), services.is_some_and(|it| it.allows_registration));
    let own_addresses = addresses.clone();
    let describe = async move |api: Shared, share: Share, headers: HeaderMap| {
        let has_store = api.source.server.has_store();
        let describe = move || {
            let mut join = own_addresses.describe(WebOrigin::of_request(&headers));
            join["can_log_in"] = has_store.into();
            join["can_register"] = (has_store && is_open).into();
            join["perfect_cells"] = Level::MAX_PERFECT_CELLS.into();
            join.to_string()
        };
        api.workers.run(share, describe).await.map(|json| json_response(StatusCode::OK, json))
    };
    let qr_code = async move |api: Shared, share: Share, headers: HeaderMap, uri: Uri| {
        let path = match uri.query() {
            _ if !can_play => "/".into(),
            Some(query) if query.len() <= MAX_QR_QUERY_BYTES => format!("/play?{query}"),
            _ => "/play".into(),
        };
        let draw = move || addresses.qr_code(WebOrigin::of_request(&headers), &path);
        let svg = api.workers.run(share, draw).await?.ok_or(StatusCode::NOT_FOUND)?;
        Ok::<_, ErrorResponse>(([(header::CONTENT_TYPE, "image/svg+xml")], svg))
    };
    Router::new().route("/api/join", get(describe)).route("/qr.svg", get(qr_code))
}

/// A route whose answer `make` gives from the parameters in its path and its query.
fn json(
    make: fn(&Api, &[String], &Parameters) -> Result<Value, ApiError>,
    shows_rooms: bool,
) -> MethodRouter<Arc<Api>> {
    get(
        async move |api: Shared,
                    share: Share,
                    headers: HeaderMap,
                    subject: Result<Path<Vec<String>>, PathRejection>,
                    query: Result<Query<Parameters>, QueryRejection>| {
            api.audience.note_request();
            // A bad escape names nothing.
            let subject = subject.map(|Path(subject)| subject).unwrap_or_else(|_| vec!["%".into()]);
            let query = query.ok().filter(|query| shows_rooms || query.room.is_none());
            let Query(query) = query.ok_or(ApiError::NotFound("page"))?;
            // Letter case, escapes and unknown parameters change no answer, so they make no new one.
            let key = format!("{} {subject:?} {query:?}", share.route).to_ascii_lowercase();
            let (source, turn) = (api.0.clone(), api.workers.turn(share));
            let make = move || make(&source, &subject, &query);
            let answer = api.cache.get_or_make(key, turn, make).await;
            answer.map(|answer| unless_known(answer, &headers))
        },
    )
}

/// A browser that has this answer already is not sent it again.
fn unless_known(Answer { body, tag, .. }: Answer, request: &HeaderMap) -> Response {
    // A proxy may have marked the tag as weak, or listed others beside it.
    let known = request.get(header::IF_NONE_MATCH).and_then(|tags| tags.to_str().ok());
    let response = match known {
        Some(tags) if tags.contains(&tag) => StatusCode::NOT_MODIFIED.into_response(),
        _ => json_response(StatusCode::OK, body),
    };
    ([(header::ETAG, tag), (header::CACHE_CONTROL, "private, no-cache".into())], response)
        .into_response()
}

async fn review(
    State((api, reviews)): State<(Arc<Api>, Arc<Reviews>)>,
    share: Share,
    Extension(peer): Extension<Peer>,
    Path(id): Path<String>,
    Query(query): Query<Parameters>,
) -> Result<Response, ApiError> {
    let source = api.clone();
    let find = move || source.subject(&id, query.room.as_ref());
    let (id, subject) = api.workers.run(share, find).await??;
    match reviews.ask(id, subject, peer).ok_or(ApiError::TooBusy)? {
        ReviewProgress::Finished(json) => Ok(json_response(StatusCode::OK, json)),
        ReviewProgress::Waiting(ahead) => {
            Ok(json_response(StatusCode::ACCEPTED, json!({ "ahead": ahead }).to_string()))
        }
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let status = match self {
            ApiError::NotFound(_) => StatusCode::NOT_FOUND,
            ApiError::Running => StatusCode::CONFLICT,
            ApiError::TooManyRequests => StatusCode::TOO_MANY_REQUESTS,
            ApiError::Failed => StatusCode::INTERNAL_SERVER_ERROR,
            ApiError::Store | ApiError::TooBusy => StatusCode::SERVICE_UNAVAILABLE,
        };
        let retry =
            (status == StatusCode::TOO_MANY_REQUESTS).then_some([(header::RETRY_AFTER, "1")]);
        (retry, json_response(status, json!({ "error": self.to_string() }).to_string()))
            .into_response()
    }
}

fn json_response(status: StatusCode, body: impl Into<Bytes>) -> Response {
    (status, [(header::CONTENT_TYPE, "application/json")], body.into()).into_response()
}

async fn standings_csv(
    api: Shared,
    share: Share,
    Path(path): Path<Vec<String>>,
) -> Result<impl IntoResponse, ApiError> {
    let shared = api.0.clone();
    let make = move || tournaments::standings_csv(&shared.source, &path);
    let (name, text) = api.workers.run(share, make).await??;
    // A name has no character that could end the quotes.
    let file = format!("attachment; filename=\"{name}.csv\"");
    Ok((
        [
            (header::CONTENT_TYPE, "text/csv; charset=utf-8".into()),
            (header::CONTENT_DISPOSITION, file),
        ],
        text,
    ))
}

async fn health(api: Shared) -> (StatusCode, &'static str) {
    if api.source.server.is_store_failing() {
        (StatusCode::SERVICE_UNAVAILABLE, "the store cannot write; the log says why\n")
    } else {
        (StatusCode::OK, "ok\n")
    }
}

async fn metrics(api: Shared, share: Share) -> Result<impl IntoResponse, ApiError> {
    let shared = api.0.clone();
    let render = move || shared.metrics.render(&shared.source.server.counts());
    let text = api.workers.run(share, render).await?;
    Ok(([(header::CONTENT_TYPE, prometheus::TEXT_FORMAT)], text))
}

async fn asset(Path(name): Path<String>) -> Result<impl IntoResponse, StatusCode> {
    let (media_type, text) = assets::file(&name).ok_or(StatusCode::NOT_FOUND)?;
    Ok(([(header::CONTENT_TYPE, media_type)], text))
}

fn not_found(uri: &Uri, page: Html<Bytes>) -> Response {
    // A browser would take an address that starts with either of these for another site's.
    let trimmed = uri.path().trim_end_matches('/').trim_start_matches(['/', '\\']);
    if uri.path().ends_with('/') {
        let query = uri.query().map(|query| format!("?{query}")).unwrap_or_default();
        Redirect::permanent(&format!("/{trimmed}{query}")).into_response()
    } else if trimmed.starts_with("api/") {
        ApiError::NotFound("address").into_response()
    } else {
        (StatusCode::NOT_FOUND, page).into_response()
    }
}

async fn with_common_headers(mut response: Response) -> Response {
    let headers = [
        (header::CONTENT_SECURITY_POLICY, "default-src 'self'"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CACHE_CONTROL, "no-store"),
    ];
    for (name, value) in headers {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}
