//! Who may use the server, which runs whatever code it is sent.
//!
//! Other users of the machine lack the token. Other sites in the same browser also fail the test of `Origin`, and those
//! that point their own name at this machine fail that of `Host`.

use anyhow::{Result, anyhow};
use hyper::header::{HOST, ORIGIN};
use hyper::{Method, Request};

pub struct Guard {
    token: String,
    hosts: [String; 2],
}

impl Guard {
    pub fn new(port: u16) -> Result<Self> {
        let mut secret = [0; 16];
        getrandom::fill(&mut secret).map_err(|error| anyhow!("cannot make a token: {error}"))?;
        // Browsers leave out the default port.
        let port = if port == 80 { String::new() } else { format!(":{port}") };
        let hosts = ["127.0.0.1", "localhost"].map(|name| format!("{name}{port}"));
        Ok(Self { token: format!("{:032x}", u128::from_le_bytes(secret)), hosts })
    }

    /// The token is the first part of every path, so the page's relative addresses carry it.
    pub fn address(&self) -> String {
        format!("http://{}/{}/", self.hosts[0], self.token)
    }

    /// The path after the token, or why the request is refused.
    pub fn admit<'a, B>(&self, request: &'a Request<B>) -> Result<&'a str, &'static str> {
        let host = request.headers().get(HOST).and_then(|sent| self.hosts.iter().find(|&host| sent == host));
        let host = host.ok_or("The explorer answers only as 127.0.0.1 or localhost, at its own port.")?;
        let is_own_page = match request.headers().get(ORIGIN) {
            Some(origin) => *origin == format!("http://{host}"),
            None => request.method() == Method::GET,
        };
        if !is_own_page {
            return Err("The explorer answers only its own page.");
        }
        match request.uri().path().strip_prefix('/').and_then(|path| path.split_once('/')) {
            // Hashes are compared in constant time.
            Some((token, path)) if blake3::hash(token.as_bytes()) == blake3::hash(self.token.as_bytes()) => Ok(path),
            _ => Err("Open the whole address that kiln explore printed. It is new at each start."),
        }
    }
}
