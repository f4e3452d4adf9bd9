//! Who may ask, and what every answer carries.

use std::net::IpAddr;

use axum::extract::{MatchedPath, Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderValue, Method, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use sparkwhy_live::Listening;

use super::{Answer, Refusal};
use crate::state::Server;

pub(super) async fn guard(
    State((server, listening)): State<(&'static Server, Listening)>,
    request: Request,
    next: Next,
) -> Response {
    let route =
        request.extensions().get::<MatchedPath>().map_or("other", MatchedPath::as_str).to_owned();
    let mut response = match check(&listening, &request) {
        Err(refusal) if route != "/healthz" => refusal.into_response(),
        _ => next.run(request).await,
    };
    let status = response.status();
    server.counters.requests.with_label_values(&[&route, status.as_str()]).inc();
    let mut set =
        |name, value| response.headers_mut().insert(name, HeaderValue::from_static(value));
    set(header::X_CONTENT_TYPE_OPTIONS, "nosniff");
    set(header::CACHE_CONTROL, "no-store");
    if status == StatusCode::UNAUTHORIZED {
        set(
            header::WWW_AUTHENTICATE,
            "Basic realm=\"sparkwhy: any user, and the token as password\"",
        );
    }
    response
}

fn check(listening: &Listening, request: &Request) -> Answer<()> {
    let headers = request.headers();
    if !listening.admits(headers) {
        return Err(Refusal::new(
            StatusCode::UNAUTHORIZED,
            "it needs the token, as `Authorization: Bearer TOKEN`",
        ));
    }
    // No page of ours posts, and a browser lends its user's access to any page that does.
    if request.method() == Method::POST && headers.contains_key(header::ORIGIN) {
        return Err(Refusal::new(StatusCode::FORBIDDEN, "a web page may not post here"));
    }
    // Any site can point a name of its own at loopback.
    let named =
        headers.get(header::HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
    let is_loopback = named.as_ref().or(request.uri().authority()).is_none_or(|named| {
        let host = named.host().trim_matches(['[', ']']);
        host.eq_ignore_ascii_case("localhost")
            || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
    });
    if listening.token.is_none() && !is_loopback {
        return Err(Refusal::new(
            StatusCode::FORBIDDEN,
            "without SPARKWHY_TOKEN it answers only as localhost or 127.0.0.1",
        ));
    }
    Ok(())
}
