//! Serves HTTP on a thread of its own, until the process ends.

use std::io;
use std::net::{SocketAddr, TcpListener};
use std::path::PathBuf;
use std::time::Duration;

use axum::Router;
use axum::http::HeaderMap;
use axum_server::tls_rustls::{RustlsAcceptor, RustlsConfig};
use base64::prelude::{BASE64_STANDARD, Engine};
use hyper_util::rt::TokioTimer;
use subtle::ConstantTimeEq;
use tokio::runtime::Builder;

use crate::Error;

const HEADERS: Duration = Duration::from_secs(30);

#[derive(Clone)]
pub struct Listening {
    pub address: SocketAddr,
    pub token: Option<String>,
    /// A certificate and its key.
    pub tls: Option<(PathBuf, PathBuf)>,
}

impl Listening {
    pub fn require_token_beyond_loopback(&self) -> Result<(), Error> {
        if self.token.is_none() && !self.address.ip().is_loopback() {
            let problem =
                "beyond loopback it needs a token, in SPARKWHY_TOKEN here and in the job".into();
            return Err(Error::Listen { address: self.address, problem });
        }
        Ok(())
    }

    /// The token comes as a bearer's or, from a browser, as the password of any user.
    pub fn admits(&self, headers: &HeaderMap) -> bool {
        let offered = || {
            let (scheme, value) = headers.get("Authorization")?.to_str().ok()?.split_once(' ')?;
            if scheme.eq_ignore_ascii_case("Basic") {
                let pair = BASE64_STANDARD.decode(value).ok()?;
                return Some(pair[memchr::memchr(b':', &pair)? + 1..].to_vec());
            }
            scheme.eq_ignore_ascii_case("Bearer").then(|| value.into())
        };
        self.token.as_ref().is_none_or(|token| {
            offered().is_some_and(|offered| offered.ct_eq(token.as_bytes()).into())
        })
    }

    /// Returns the URL that it got. Checking the token is up to the routes.
    pub fn serve(&self, routes: Router, runtime: &mut Builder) -> Result<String, Error> {
        let start = || {
            let runtime = runtime.enable_all().build()?;
            sparkwhy_remote::prepare_tls();
            let tls = self.tls.as_ref().map(|(certificate, key)| {
                runtime.block_on(RustlsConfig::from_pem_file(certificate, key))
            });
            let tls = tls.transpose().map_err(|error| {
                io::Error::other(format!("its certificate or key is unusable ({error})"))
            })?;
            let listener = TcpListener::bind(self.address)?;
            let url = format!(
                "{}://{}",
                if tls.is_some() { "https" } else { "http" },
                listener.local_addr()?
            );
            let service = routes.into_make_service_with_connect_info::<SocketAddr>();
            let serve = async move {
                let mut server = axum_server::from_tcp(listener)?;
                server.http_builder().http1().timer(TokioTimer::new()).header_read_timeout(HEADERS);
                match tls {
                    Some(tls) => server.acceptor(RustlsAcceptor::new(tls)).serve(service).await,
                    None => server.serve(service).await,
                }
            };
            std::thread::spawn(move || runtime.block_on(serve));
            Ok(url)
        };
        start().map_err(|error: io::Error| Error::Listen {
            address: self.address,
            problem: error.to_string(),
        })
    }
}
