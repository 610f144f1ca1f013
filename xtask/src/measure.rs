//! Running a program to see what it prints and what it costs.

use anyhow::{Context, Result, ensure};
use std::io::{self, Read, Seek};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

pub struct Measurement {
    pub stdout: String,
    pub stderr: String,
    pub elapsed: Duration,
    /// In user mode, with that of the children that it waited for.
    pub processor_time: Duration,
    /// Linux starts a child's count at its parent's size, so this is never below xtask's own few megabytes.
    pub peak_kilobytes: i64,
}

impl Measurement {
    /// What the program wrote to standard error as `name=N`.
    pub fn figure(&self, name: &str) -> Result<f64> {
        let values = self.stderr.split_whitespace().filter_map(|word| word.strip_prefix(name)?.strip_prefix('='));
        values.filter_map(|value| value.parse().ok()).next().with_context(|| format!("the workload printed no {name}"))
    }
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[(values.len() - 1) / 2].midpoint(values[values.len() / 2])
}

/// Fails, with what the program wrote, unless it succeeds.
pub fn measure(command: &mut Command) -> Result<Measurement> {
    let (stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
    command.stdin(Stdio::null()).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
    let start = Instant::now();
    let child = command.spawn().with_context(|| format!("cannot run {}", command.get_program().display()))?;
    let mut status = 0;
    // SAFETY: rusage holds only integers, for which zero is a value.
    let mut usage: libc::rusage = unsafe { std::mem::zeroed() };
    // SAFETY: both pointers are to live locals, and nothing else waits for this child.
    if unsafe { libc::wait4(child.id() as libc::pid_t, &mut status, 0, &mut usage) } < 0 {
        return Err(io::Error::last_os_error().into());
    }
    let elapsed = start.elapsed();

    let (stdout, stderr) = (read_back(stdout)?, read_back(stderr)?);
    let status = ExitStatus::from_raw(status);
    ensure!(status.success(), "{}\n({status})", (stdout + &stderr).trim_end());
    let processor_time = Duration::new(usage.ru_utime.tv_sec as u64, usage.ru_utime.tv_usec as u32 * 1000);
    Ok(Measurement { stdout, stderr, elapsed, processor_time, peak_kilobytes: usage.ru_maxrss })
}

fn read_back(mut file: impl Read + Seek) -> io::Result<String> {
    file.rewind()?;
    io::read_to_string(file)
}

/// The size of an executable without its symbols.
pub fn stripped_kilobytes(executable: &std::path::Path) -> Result<u64> {
    let stripped = executable.with_added_extension("stripped");
    measure(Command::new("strip").arg(executable).arg("-o").arg(&stripped))?;
    Ok(stripped.metadata()?.len().div_ceil(1000))
}
