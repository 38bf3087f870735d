//! Makes the program say what became of a nest: at once under `-ferrite-trace`, or at its end under
//! `-ferrite-profile`.

use super::runtime;
use crate::llvm::{Builder, Function, Place, Value};
use crate::options::Options;
use crate::profile::{self, Probe, Row};

/// On a function that holds new code: the name of its row.
pub const ROW: &str = "ferrite-row";

/// Those that a check has looked at, with their names.
pub type Values = Vec<(String, Value)>;

#[derive(Clone, Default)]
pub struct Witness {
    /// What a trace calls the nest.
    label: Option<String>,
    row: Option<Row>,
}

impl Witness {
    pub fn new(options: &Options, start: Place, verdict: &str) -> Self {
        let row = profile::is_on(start.module(), options).then(|| Row::new(start, verdict));
        Self { label: options.trace.then(|| start.label()), row }
    }

    pub fn traces(&self) -> bool {
        self.label.is_some()
    }

    pub fn row(&self) -> Option<&Row> {
        self.row.as_ref()
    }

    pub fn is_present(&self) -> bool {
        self.traces() || self.row.is_some()
    }

    /// The calls of that function are timed.
    pub fn watch(&self, function: Function) {
        self.row.as_ref().inspect(|row| function.set_setting(ROW, &row.0));
    }

    /// `version` is its name, if there are several.
    pub fn ran(&self, builder: &Builder, version: Option<&str>) {
        self.trace(
            builder,
            &version.map_or("optimized version ran".into(), |name| {
                format!("optimized version ran; {name}")
            }),
        );
        let what = format!("ran {}", version.unwrap_or("the new version"));
        self.row.as_ref().inspect(|row| row.note(builder, Probe::Ran, &what, &[]));
    }

    /// A check has failed, and the original runs.
    pub fn failed(&self, builder: &Builder, check: &str, values: impl FnOnce() -> Values) {
        self.trace(builder, &format!("original ran; failed check: {check}"));
        if let Some(row) = &self.row {
            row.note(
                builder,
                Probe::Failed,
                &format!("ran the original; failed check: {check}"),
                &values(),
            );
        }
    }

    /// A check has failed in the new version, and the original does the rest.
    pub fn stopped(&self, builder: &Builder, check: &str) {
        self.trace(builder, &format!("original ran; failed check: {check}"));
        let what = format!("left the rest to the original; failed check: {check}");
        self.row.as_ref().inspect(|row| row.note(builder, Probe::Stopped, &what, &[]));
    }

    fn trace(&self, builder: &Builder, outcome: &str) {
        self.label
            .as_ref()
            .inspect(|label| runtime::trace(builder, &format!("{label}: {outcome}")));
    }
}
