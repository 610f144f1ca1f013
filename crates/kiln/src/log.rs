//! `KILN_LOG` and `--timings`, which both listen to the stages' spans.

use crate::tell;
use anyhow::{Context as _, Result};
use std::fmt::{Debug, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;
use std::{env, io};
use tracing::field::Field;
use tracing::span::{Attributes, Id, Record};
use tracing::{Level, Subscriber};
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::fmt::format::FmtSpan;
use tracing_subscriber::layer::Context;
use tracing_subscriber::prelude::*;
use tracing_subscriber::{Layer, fmt};

/// Prints the timings, if they were asked for, when it is dropped.
pub struct Log(Option<Timings>);

/// The stages, in the order of their starts.
#[derive(Clone, Default)]
struct Timings(Arc<Mutex<Vec<Stage>>>);

struct Stage {
    id: Id,
    label: String,
    start: Instant,
    end: Option<Instant>,
}

impl Log {
    pub fn start(with_timings: bool) -> Result<Self> {
        let filter = env::var("KILN_LOG").ok().filter(|filter| !filter.is_empty());
        let targets = filter.map(|filter| filter.parse::<Targets>()).transpose();
        let log = targets.context("KILN_LOG should be a level, such as info or debug")?.map(|targets| {
            let log = fmt::layer().with_writer(io::stderr).with_span_events(FmtSpan::CLOSE);
            log.with_timer(fmt::time::uptime()).with_target(false).with_filter(targets)
        });
        let timings = with_timings.then(Timings::default);
        if log.is_some() || with_timings {
            let stages = timings.clone().map(|timings| timings.with_filter(LevelFilter::from_level(Level::INFO)));
            tracing_subscriber::registry().with(log).with(stages).init();
        }
        Ok(Self(timings))
    }
}

impl Drop for Log {
    /// A stage is indented under those that it ran within, on whatever thread.
    fn drop(&mut self) {
        let Some(stages) = self.0.as_ref().map(Timings::stages).filter(|stages| !stages.is_empty()) else { return };
        let now = Instant::now();
        let end = |stage: &Stage| stage.end.unwrap_or(now);
        tell("Seconds  Stage");
        for (index, stage) in stages.iter().enumerate() {
            let depth = stages[..index].iter().filter(|outer| end(outer) >= end(stage)).count();
            tell(format_args!(
                "{:7.2}  {}{}",
                (end(stage) - stage.start).as_secs_f64(),
                "  ".repeat(depth),
                stage.label
            ));
        }
    }
}

impl Timings {
    fn stages(&self) -> MutexGuard<'_, Vec<Stage>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// An id is used again once its span has closed.
    fn change(&self, id: &Id, change: impl FnOnce(&mut Stage)) {
        self.stages().iter_mut().rfind(|stage| stage.id == *id).map(change);
    }
}

impl Stage {
    fn describe(&mut self) -> impl FnMut(&Field, &dyn Debug) {
        |field, value| _ = write!(self.label, ", {field}: {value:?}")
    }
}

impl<S: Subscriber> Layer<S> for Timings {
    fn on_new_span(&self, span: &Attributes, id: &Id, _: Context<S>) {
        let mut stage =
            Stage { id: id.clone(), label: span.metadata().name().into(), start: Instant::now(), end: None };
        span.record(&mut stage.describe());
        self.stages().push(stage);
    }

    fn on_record(&self, id: &Id, values: &Record, _: Context<S>) {
        self.change(id, |stage| values.record(&mut stage.describe()));
    }

    fn on_close(&self, id: Id, _: Context<S>) {
        self.change(&id, |stage| stage.end = Some(Instant::now()));
    }
}
