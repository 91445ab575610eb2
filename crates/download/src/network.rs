//! One download over HTTP.

use std::fs::File;
use std::io::{Read, Write};
use std::sync::Arc;
use std::time::Duration;

use ureq::http::Uri;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Proxy};

use crate::Failure;

pub(crate) const MOST_BYTES: u64 = 2 << 30;

/// Writes what is at `address` to `file`. A server may be silent for `patience` at a time, so a slow
/// download goes on and a stalled one ends.
pub(crate) fn download(
    address: &str,
    file: &mut File,
    patience: Duration,
    progress: &dyn Fn(u64, Option<u64>),
) -> Result<(), Failure> {
    let response = agent(address, patience).and_then(|agent| agent.get(address).call());
    let body = response
        .map_err(|error| Failure::Request(error.to_string()))?
        .into_body();
    let length = body.content_length();
    let mut reader = body.into_with_config().limit(MOST_BYTES).reader();
    let mut buffer = vec![0; 1 << 16];
    let mut done = 0;
    loop {
        let count = reader.read(&mut buffer).map_err(Failure::CutOff)?;
        if count == 0 {
            return Ok(());
        }
        file.write_all(&buffer[..count])?;
        done += count as u64;
        progress(done, length);
    }
}

fn agent(address: &str, patience: Duration) -> Result<Agent, ureq::Error> {
    #[allow(
        deprecated,
        reason = "ring lacks post-quantum key exchange, but these files are public and pinned"
    )]
    let provider = rustls::crypto::ring::default_provider();
    // The system's roots include those of an institution that inspects its traffic.
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(Arc::new(provider));
    let config = Agent::config_builder()
        .timeout_resolve(Some(patience))
        .timeout_connect(Some(patience))
        .timeout_per_read(Some(patience))
        .timeout_per_write(Some(patience))
        .tls_config(tls.build())
        .proxy(proxy_for(address)?);
    Ok(config.build().into())
}

/// As curl chooses: the variable of the address's scheme comes before `ALL_PROXY`, which ureq would prefer.
fn proxy_for(address: &str) -> Result<Option<Proxy>, ureq::Error> {
    let uri: Uri = address
        .parse()
        .map_err(|_| ureq::Error::BadUri(address.into()))?;
    if Proxy::try_from_env().is_some_and(|proxy| proxy.is_no_proxy(&uri)) {
        return Ok(None);
    }
    let names =
        [uri.scheme_str().unwrap_or_default(), "all"].map(|scheme| format!("{scheme}_proxy"));
    let spellings = names
        .iter()
        .flat_map(|name| [name.to_lowercase(), name.to_uppercase()]);
    let mut values = spellings.filter_map(|name| std::env::var(name).ok());
    values
        .find(|value| !value.is_empty())
        .map(|value| Proxy::new(&value))
        .transpose()
}
