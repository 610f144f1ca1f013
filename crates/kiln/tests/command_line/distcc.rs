//! Compiling through a real distccd.

use crate::{Folder, HELLO, messages_of, succeeds};
use kiln_toolchain::{Cxx, Family, find_program};
use std::fs;
use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::process::{Child, Command, Stdio};

/// A distccd on loopback that runs only one compiler.
struct Server {
    process: Child,
    port: u16,
}

impl Server {
    fn start(folder: &Folder, cxx: &Cxx) -> Self {
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        fs::set_permissions(folder.path(""), fs::Permissions::from_mode(0o755)).unwrap();
        folder.write("compilers", format!("{}\n", cxx.program.display()));
        let mut distccd = Command::new(find_program("distccd").expect("`cargo xtask distcc` installs distcc"));
        distccd.args(["--daemon", "--no-detach", "--no-fork", "--log-stderr", "--log-level", "info"]);
        distccd.args(["--listen", "127.0.0.1", "--allow", "127.0.0.1", "--port", &port.to_string()]);
        let process = distccd.env("DISTCC_CMDLIST", folder.path("compilers")).stderr(Stdio::piped()).spawn().unwrap();
        let mut server = Self { process, port };
        let mut log = BufReader::new(server.process.stderr.as_mut().unwrap()).lines().map(Result::unwrap);
        assert!(log.any(|line| line.contains("listening on")));
        server
    }

    fn stop_and_count_jobs(mut self) -> usize {
        let log = self.process.stderr.take().unwrap();
        drop(self);
        std::io::read_to_string(log).unwrap().matches("COMPILE_OK").count()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}

/// Started by root, distccd becomes an ordinary user.
fn server_can_run(cxx: &Cxx) -> bool {
    // SAFETY: geteuid has no preconditions.
    let is_root = unsafe { libc::geteuid() } == 0;
    !is_root || cxx.program.ancestors().all(|path| path.metadata().unwrap().permissions().mode() & 1 != 0)
}

#[test]
#[ignore = "cargo xtask distcc"]
fn every_unit_is_compiled_by_the_server_to_the_same_bytes() {
    let folder = Folder::with(&[("app.cs", HELLO), ("distcc/hosts", "")]);
    let compilers = [Family::Clang, Family::Gcc].into_iter().filter_map(Cxx::newest);
    let compilers: Vec<_> = compilers.filter(server_can_run).collect();
    assert!(!compilers.is_empty(), "distccd does not stay root, so it needs a compiler that every user can run");
    for cxx in compilers {
        println!("{cxx}");
        let build = |name: &str| {
            let mut kiln = folder.kiln(&["build", "app.cs", "--timings", "-o", name]);
            kiln.env("CXX", &cxx.program).env("KILN_CACHE", folder.path(&format!("{name}-cache")));
            kiln
        };
        let server = Server::start(&folder, &cxx);
        let mut remote = build("remote");
        remote
            .args(["--launcher", "distcc", "--jobs", "3"])
            .env("DISTCC_HOSTS", format!("127.0.0.1:{}/3", server.port));
        let timings = messages_of(remote.env("DISTCC_FALLBACK", "0").env("DISTCC_DIR", folder.path("distcc")));
        let jobs = server.stop_and_count_jobs();
        assert!(timings.contains(&format!("units: {jobs}, compiled: {jobs}\n")), "{cxx} had {jobs} jobs:\n{timings}");
        assert_eq!(succeeds(&mut Command::new(folder.path("remote"))), "héllo\n");

        succeeds(&mut build("local"));
        assert!(fs::read(folder.path("remote")).unwrap() == fs::read(folder.path("local")).unwrap(), "{cxx}");
    }
}
