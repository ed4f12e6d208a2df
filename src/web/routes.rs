//! Which address gives what.

use std::sync::Arc;

use axum::Router;
use axum::body::Bytes;
use axum::extract::rejection::{PathRejection, QueryRejection};
use axum::extract::{Path, Query, State};
use axum::http::{HeaderMap, HeaderValue, StatusCode, Uri, header};
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::{MethodRouter, get};
use serde_json::Value;

use super::api::Api;
use super::game_lists::{self, ListQuery};
use super::join::Addresses;
use super::origin::Origin;
use super::source::ApiError;
use super::{assets, play};
use crate::server::Acceptor;

#[rustfmt::skip]
const VIEWS: &[&str] = &[
    "/", "/live", "/games", "/game/{id}", "/tournaments", "/tournament/{name}", "/ratings",
    "/ratings/{pool}",
];
/// An invitation's query is far shorter.
const MAX_QR_QUERY_BYTES: usize = 200;

type Shared = State<Arc<Api>>;

/// With an `acceptor`, people can play.
pub fn router(api: Arc<Api>, addresses: Addresses, acceptor: Option<Acceptor>) -> Router {
    let page = Html(Bytes::from(assets::page(acceptor.is_some())));
    let mut router = json_routes()
        .merge(join_routes(addresses.clone(), acceptor.is_some()))
        .route("/assets/{*name}", get(asset))
        .route("/healthz", get(async || "ok\n"))
        .route("/metrics", get(metrics));
    for path in VIEWS {
        router = router.route(path, get(page.clone()));
    }
    if let Some(acceptor) = acceptor {
        let endpoint = Arc::new(play::Endpoint { acceptor, addresses });
        // Another site could otherwise lay its own page over it, and have it clicked.
        let unframed = ([(header::X_FRAME_OPTIONS, "SAMEORIGIN")], page.clone());
        router =
            router.route("/play", get(unframed)).route("/ws", get(play::open).with_state(endpoint));
    }
    router
        .fallback(async move |uri: Uri| not_found(&uri, page))
        .layer(axum::middleware::map_response(with_common_headers))
        .with_state(api)
}

fn json_routes() -> Router<Arc<Api>> {
    Router::new()
        .route("/api/overview", json(|api, _, _| api.overview()))
        .route("/api/running", json(|api, _, query| game_lists::running(&api.source, query)))
        .route("/api/games", json(|api, _, query| game_lists::finished(&api.source, query, None)))
        .route("/api/games/{id}", json(|api, id, _| api.game(id)))
        .route("/api/tournaments/{name}", json(|api, name, _| api.tournament(name)))
        .route("/api/tournaments/{name}/games", json(Api::tournament_games))
        .route("/api/ratings", json(|api, _, _| api.ratings(None)))
        .route("/api/ratings/{pool}", json(|api, pool, _| api.ratings(Some(pool))))
}

/// What these give depends on how the site was reached, so they are not cached.
fn join_routes(addresses: Addresses, can_play: bool) -> Router<Arc<Api>> {
    let describe = async |addresses: State<Addresses>, headers: HeaderMap| {
        json_response(StatusCode::OK, addresses.describe(Origin::of_request(&headers)).to_string())
    };
    let qr_code = async move |addresses: State<Addresses>, headers: HeaderMap, uri: Uri| {
        let path = match uri.query() {
            _ if !can_play => "/".into(),
            Some(query) if query.len() <= MAX_QR_QUERY_BYTES => format!("/play?{query}"),
            _ => "/play".into(),
        };
        let picture = addresses.qr_code(Origin::of_request(&headers), &path);
        picture
            .map(|svg| ([(header::CONTENT_TYPE, "image/svg+xml")], svg))
            .ok_or(StatusCode::NOT_FOUND)
    };
    Router::new()
        .route("/api/join", get(describe))
        .route("/qr.svg", get(qr_code))
        .with_state(addresses)
}

/// A route whose answer `make` gives from the parameter in its path, if it has one, and its query.
fn json(make: fn(&Api, &str, &ListQuery) -> Result<Value, ApiError>) -> MethodRouter<Arc<Api>> {
    get(
        async move |api: Shared,
                    uri: Uri,
                    subject: Result<Path<String>, PathRejection>,
                    query: Result<Query<ListQuery>, QueryRejection>| {
            // A bad escape names nothing.
            let subject = subject.map(|Path(subject)| subject).unwrap_or_else(|_| "%".into());
            let answer = api.cache.get_or_make(&uri.to_string(), || {
                make(&api, &subject, &query.map_err(|_| ApiError::NotFound("page"))?.0)
            });
            answer.map_or_else(error_response, |body| json_response(StatusCode::OK, body))
        },
    )
}

fn error_response(error: ApiError) -> Response {
    let status = match error {
        ApiError::NotFound(_) => StatusCode::NOT_FOUND,
        ApiError::Store(_) => StatusCode::SERVICE_UNAVAILABLE,
    };
    json_response(status, serde_json::json!({ "error": error.to_string() }).to_string())
}

fn json_response(status: StatusCode, body: impl Into<Bytes>) -> Response {
    (status, [(header::CONTENT_TYPE, "application/json")], body.into()).into_response()
}

async fn metrics(api: Shared) -> impl IntoResponse {
    ([(header::CONTENT_TYPE, prometheus::TEXT_FORMAT)], api.metrics())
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
        error_response(ApiError::NotFound("address"))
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
    response
        .headers_mut()
        .extend(headers.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}
