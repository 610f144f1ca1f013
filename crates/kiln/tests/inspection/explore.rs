//! The explorer's server, as a client on the same machine sees it. `cargo xtask browser` tests the page.

use crate::*;
use serde_json::json;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};

struct Explorer {
    process: Child,
    host: String,
    token: String,
}

impl Explorer {
    fn start(arguments: &[&str]) -> Self {
        let mut process =
            kiln(&[&["explore"], arguments].concat()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let address = BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let ["http:", "", host, token, ""] = address.split('/').collect::<Vec<_>>()[..] else { panic!("{address}") };
        Self { process, host: host.into(), token: token.into() }
    }

    /// The status and the body. With HTTP/1.0 the body is not cut into chunks.
    fn send(&self, start: &str, headers: &[String], body: &str) -> (u16, String) {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        let headers: String = headers.iter().map(|header| format!("{header}\r\n")).collect();
        stream.write_all(format!("{start} HTTP/1.0\r\n{headers}\r\n{body}").as_bytes()).unwrap();
        let mut response = String::new();
        stream.read_to_string(&mut response).unwrap();
        (response[9..12].parse().unwrap(), response.split_once("\r\n\r\n").unwrap().1.into())
    }

    fn get(&self, path: &str) -> (u16, String) {
        self.send(&format!("GET /{}/{path}", self.token), &[format!("Host: {}", self.host)], "")
    }

    fn post(&self, length: usize, body: &str) -> (u16, String) {
        let headers = [
            format!("Host: {}", self.host),
            format!("Origin: http://{}", self.host),
            format!("Content-Length: {length}"),
        ];
        self.send(&format!("POST /{}/work", self.token), &headers, body)
    }

    fn work(&self, goal: &str, files: Value) -> Vec<Value> {
        let request = json!({"goal": goal, "files": files}).to_string();
        let (status, events) = self.post(request.len(), &request);
        assert_eq!(status, 200, "{events}");
        events.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

impl Drop for Explorer {
    fn drop(&mut self) {
        // SAFETY: kill has no preconditions, and the child has not been waited for, so the id is still its own.
        unsafe { libc::kill(self.process.id() as i32, libc::SIGTERM) };
        self.process.wait().unwrap();
    }
}

fn program(text: &str) -> Value {
    json!([{"name": "program.cs", "text": text}])
}

#[test]
fn only_its_own_page_with_the_token_is_answered() {
    let (explorer, other) = (Explorer::start(&[]), Explorer::start(&[]));
    let Explorer { host, token, .. } = &explorer;
    assert!(host.starts_with("127.0.0.1:") && token.len() == 32 && *token != other.token);
    let status = |start: &str, headers: &[String]| explorer.send(start, headers, "").0;
    let (page, work, own) = (format!("GET /{token}/"), format!("POST /{token}/work"), format!("Host: {host}"));
    let port = host.rsplit(':').next().unwrap();

    assert_has(&explorer.get("").1, &["<title>kiln explorer</title>"]);
    assert_eq!(status(&page, &[format!("Host: localhost:{port}")]), 200);
    assert_eq!(explorer.get("../Cargo.toml").0, 404);
    for start in ["GET /", "GET /main.js", "GET //setup", &format!("GET /{}/", other.token)] {
        assert_eq!(status(start, std::slice::from_ref(&own)), 403, "{start}");
    }
    assert_eq!(status(&page, &[]), 403);
    assert_eq!(status(&page, &[format!("Host: site.invalid:{port}")]), 403);
    assert_eq!(status(&work, std::slice::from_ref(&own)), 403);
    for origin in ["null", "http://site.invalid", &format!("http://{}", other.host)] {
        assert_eq!(status(&work, &[own.clone(), format!("Origin: {origin}")]), 403, "{origin}");
    }
}

#[test]
fn bad_requests_and_inputs_are_refused() {
    let explorer = Explorer::start(&[]);
    let post = |body: &str| explorer.post(body.len(), body);
    assert_eq!(post("{").0, 400);
    assert_eq!(post(r#"{"goal": "run", "files": []}"#), (400, "there is no C# file to compile".into()));
    assert_eq!(post(r#"{"goal": "run", "files": [{"name": "../a.cs", "text": ""}]}"#).0, 400);
    assert_eq!(explorer.post(5 << 20, "").0, 413);

    assert_has(&complaint(&["explore", "missing.cs"]), &["cannot read missing.cs"]);
    assert_has(
        &complaint(&["explore", "--port", explorer.host.rsplit(':').next().unwrap()]),
        &["cannot listen on port"],
    );
}

#[test]
fn a_compile_error_names_its_file_and_line() {
    let files = json!([{"name": "a.cs", "text": "A.F();"}, {"name": "a.cs", "text": "class A {\n  public static int F() => x;\n}"}]);
    let events = Explorer::start(&[]).work("analyse", files);
    let message = "CS0103: The name 'x' does not exist in the current context";
    assert_eq!(events[0]["diagnostics"], json!([{"file": 1, "line": 2, "column": 28, "message": message}]));
}

#[test]
fn a_run_is_stopped_at_its_limits() {
    let ending = |limit: &str, text: &str| {
        let output = Explorer::start(&["--time-limit", limit]).work("trace", program(text)).remove(0);
        (output["ending"].as_str().unwrap().to_owned(), output["text"].as_str().unwrap().len())
    };
    assert_eq!(ending("1", "Thread.Sleep(-1);"), ("stopped after 1 s".into(), 0));
    assert_eq!(
        ending("600", "while (true) Console.WriteLine(\"again\");"),
        ("stopped after 256 KB of output".into(), 256 << 10)
    );
}

#[test]
fn a_trace_lists_each_call_with_its_states_and_thread() {
    let explorer = Explorer::start(&[ASYNC]);
    let setup: Value = serde_json::from_str(&explorer.get("setup").1).unwrap();
    let events = explorer.work("trace", setup["input"].clone());
    assert_eq!(events[0]["text"], "heating\ncup 1\ncup 2\n500 ml\n");
    let steps = items(&events[1]["steps"]);
    let brew: Vec<_> = steps.iter().filter(|step| step["machine"] == steps[1]["machine"]).collect();
    let states: Vec<_> = brew.iter().map(|step| [&step["from"], &step["to"]].map(|it| it.as_i64().unwrap())).collect();
    // The delay may be over before it is awaited.
    assert!(states == [[-1, 1], [1, 2], [2, 2], [2, -2]] || states == [[-1, 2], [2, 2], [2, -2]], "{states:?}");
    assert_ne!(brew[0]["thread"], brew[1]["thread"]);
}
