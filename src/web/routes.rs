//! Which address gives what.

use std::sync::Arc;

use axum::Router;
use axum::extract::{Path, State};
use axum::http::{HeaderValue, StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;

use super::api::{Api, ApiError};

const PAGE: &str = include_str!("page/index.html");
const SCRIPT: &str = "text/javascript; charset=utf-8";
const ASSETS: &[(&str, &str, &str)] = &[
    ("/assets/style.css", "text/css; charset=utf-8", include_str!("page/style.css")),
    ("/assets/icon.svg", "image/svg+xml", include_str!("page/icon.svg")),
    ("/assets/app.js", SCRIPT, include_str!("page/app.js")),
    ("/assets/board.js", SCRIPT, include_str!("page/board.js")),
    ("/assets/dom.js", SCRIPT, include_str!("page/dom.js")),
    ("/assets/games.js", SCRIPT, include_str!("page/games.js")),
    ("/assets/tables.js", SCRIPT, include_str!("page/tables.js")),
];
/// The page picks its view by its address.
const VIEWS: &[&str] =
    &["/", "/game/{id}", "/tournaments", "/tournament/{name}", "/ratings", "/ratings/{pool}"];

type Shared = State<Arc<Api>>;

pub fn router(api: Arc<Api>) -> Router {
    let page = ("text/html; charset=utf-8", PAGE);
    let files = VIEWS.iter().map(|&path| (path, page.0, page.1)).chain(ASSETS.iter().copied());
    files
        .fold(Router::new(), |router, (path, kind, text)| {
            router.route(path, get(async move || ([(header::CONTENT_TYPE, kind)], text)))
        })
        .route("/healthz", get(async || "ok\n"))
        .route(
            "/metrics",
            get(async |api: Shared| {
                ([(header::CONTENT_TYPE, prometheus::TEXT_FORMAT)], api.metrics())
            }),
        )
        .route(
            "/api/overview",
            get(async |api: Shared, uri: Uri| json(&api, &uri, || api.overview())),
        )
        .route(
            "/api/games/{id}",
            get(async |api: Shared, uri: Uri, id: Path<String>| json(&api, &uri, || api.game(&id))),
        )
        .route(
            "/api/tournaments/{name}",
            get(async |api: Shared, uri: Uri, name: Path<String>| {
                json(&api, &uri, || api.tournament(&name))
            }),
        )
        .route(
            "/api/ratings",
            get(async |api: Shared, uri: Uri| json(&api, &uri, || api.ratings(None))),
        )
        .route(
            "/api/ratings/{pool}",
            get(async |api: Shared, uri: Uri, pool: Path<String>| {
                json(&api, &uri, || api.ratings(Some(&pool)))
            }),
        )
        .fallback(async || (StatusCode::NOT_FOUND, "Nothing is here. The page is at /\n"))
        .layer(axum::middleware::map_response(with_common_headers))
        .with_state(api)
}

fn json(
    api: &Api,
    uri: &Uri,
    make: impl FnOnce() -> Result<serde_json::Value, ApiError>,
) -> Response {
    let (status, body) = match api.cache.get_or_make(uri.path(), make) {
        Ok(body) => (StatusCode::OK, body),
        Err(error) => {
            let status = if let ApiError::NotFound(_) = error {
                StatusCode::NOT_FOUND
            } else {
                StatusCode::SERVICE_UNAVAILABLE
            };
            (status, serde_json::json!({ "error": error.to_string() }).to_string().into())
        }
    };
    (status, [(header::CONTENT_TYPE, "application/json")], body).into_response()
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
