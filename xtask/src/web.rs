//! Comparing the requests per second that `bench/web` serves on kiln and on CoreCLR.

use crate::commands::{built, release_kiln, root, run};
use crate::measure::{measure, median};
use crate::setup;
use anyhow::{Context, Result, ensure};
use kiln_toolchain::{Cache, Dotnet, ProjectBuild};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

const PATHS: [&str; 2] = ["/products/42", "/products?aisle=fruit&page=2"];
const WARM_UP_SECONDS: u32 = 15;
const SECONDS: u32 = 1;
const RUNS: usize = 15;

#[derive(clap::Args)]
pub struct Options {
    /// Compare the server that an earlier run built
    #[arg(long)]
    reuse: bool,
}

pub fn compare(dotnet: &Dotnet, options: &Options) -> Result<()> {
    setup::asp_net_core(dotnet)?;
    setup::wrk()?;
    let (project, executable) = (root().join("bench/web/Api.csproj"), built("web/api")?);
    let assembly = ProjectBuild::new(&project, false, false, dotnet, &Cache::open()?)?.run()?.path;
    if !options.reuse {
        run(Command::new(release_kiln()?).arg("build").arg(&assembly).arg("-o").arg(&executable))?;
    }
    let servers = [Server::start(dotnet.command().arg(assembly))?, Server::start(&mut Command::new(executable))?];
    for path in PATHS {
        ensure!(servers[0].answer(path)? == servers[1].answer(path)?, "the two servers answer {path} differently");
        servers[0].rate(path, WARM_UP_SECONDS)?;
        let mut rates = [Vec::new(), Vec::new()];
        for _ in 0..RUNS {
            for (server, rates) in servers.iter().zip(&mut rates) {
                rates.push(server.rate(path, SECONDS)?);
            }
        }
        let [coreclr, kiln] = rates.map(median);
        println!("{path:32} CoreCLR {coreclr:.0}/s, kiln {kiln:.0}/s: {:.2}x", kiln / coreclr);
    }
    Ok(())
}

struct Server {
    process: Child,
    address: String,
}

impl Server {
    fn start(program: &mut Command) -> Result<Self> {
        let mut process = program.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let mut line = String::new();
        BufReader::new(process.stdout.as_mut().context("its output is piped")?).read_line(&mut line)?;
        let address = line.trim_end().strip_prefix("http://").context("the server printed no address")?.to_owned();
        Ok(Self { process, address })
    }

    fn answer(&self, path: &str) -> Result<String> {
        let (mut connection, mut response) = (TcpStream::connect(&self.address)?, String::new());
        write!(connection, "GET {path} HTTP/1.0\r\n\r\n")?;
        connection.read_to_string(&mut response)?;
        Ok(response.lines().filter(|line| !line.starts_with("Date:")).collect())
    }

    fn rate(&self, path: &str, seconds: u32) -> Result<f64> {
        let mut wrk = Command::new("wrk");
        wrk.args(["--threads=1", "--connections=64", &format!("--duration={seconds}")]);
        let report = measure(wrk.arg(format!("http://{}{path}", self.address)))?.stdout;
        ensure!(!report.contains("Non-2xx") && !report.contains("Socket errors"), "requests failed:\n{report}");
        let rate = report.lines().find_map(|line| line.strip_prefix("Requests/sec:")?.trim().parse().ok());
        rate.context("wrk printed no rate")
    }
}

impl Drop for Server {
    /// Waiting closes its input, which ends it.
    fn drop(&mut self) {
        _ = self.process.wait();
    }
}
