//! Counts and times, which each thread gathers for itself.

use std::fmt;
use std::time::{Duration, Instant};

use super::Options;

/// The serial steps, which are timed like passes.
pub(super) const PLACE: &str = "place";
pub(super) const WRITE: &str = "write";

/// What [`Options::stats`] and [`Options::time_passes`] ask for. It displays as a table.
#[derive(Clone, Debug, Default)]
pub struct Report {
    /// What was counted, and how often.
    pub counts: Vec<(&'static str, u64)>,
    /// The time in each step, summed over threads.
    pub times: Vec<(&'static str, Duration)>,
    is_timing: bool,
}

impl Report {
    pub(super) fn new(options: &Options) -> Self {
        Report { is_timing: options.time_passes, ..Report::default() }
    }

    pub(super) fn count(&mut self, what: &'static str, count: usize) {
        *entry(&mut self.counts, what) += count as u64;
    }

    pub(super) fn start(&self) -> Option<Instant> {
        self.is_timing.then(Instant::now)
    }

    pub(super) fn stop(&mut self, step: &'static str, start: Option<Instant>) {
        if let Some(start) = start {
            *entry(&mut self.times, step) += start.elapsed();
        }
    }

    pub(super) fn time<T>(&mut self, step: &'static str, run: impl FnOnce() -> T) -> T {
        let start = self.start();
        let result = run();
        self.stop(step, start);
        result
    }

    /// Adds another thread's figures.
    pub(super) fn add(&mut self, other: &Report) {
        other.counts.iter().for_each(|&(what, count)| *entry(&mut self.counts, what) += count);
        other.times.iter().for_each(|&(step, time)| *entry(&mut self.times, step) += time);
    }
}

fn entry<'a, T: Default>(table: &'a mut Vec<(&'static str, T)>, name: &'static str) -> &'a mut T {
    let index = table.iter().position(|row| row.0 == name).unwrap_or_else(|| {
        table.push((name, T::default()));
        table.len() - 1
    });
    &mut table[index].1
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.counts.iter().try_for_each(|(what, count)| writeln!(f, "{count:>12}  {what}"))?;
        let total: Duration = self.times.iter().map(|row| row.1).sum();
        let mut rows = self.times.clone();
        rows.sort_by_key(|row| std::cmp::Reverse(row.1));
        rows.extend((!rows.is_empty()).then_some(("total", total)));
        for (step, time) in rows {
            let (milliseconds, percent) = (time.as_secs_f64() * 1e3, time.div_duration_f64(total) * 100.0);
            writeln!(f, "{milliseconds:>9.2} ms {percent:>5.1}%  {step}")?;
        }
        Ok(())
    }
}
