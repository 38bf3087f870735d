//! The user's options, as one value that is passed down.

use std::sync::LazyLock;

use crate::llvm;

/// What `-ferrite-disable` can turn off.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Feature {
    Loops,
    Scops,
    Fission,
    Fusion,
    Interchange,
    Tiling,
    Expansion,
    Kernels,
    Packing,
    Descriptors,
    Vectorizer,
    Gathers,
    Versions,
    Dispatch,
    Divisions,
    Presumptions,
    Transfers,
    Residency,
    Constants,
}

const FEATURES: [(Feature, &str); 19] = [
    (Feature::Loops, "loops"),
    (Feature::Scops, "scops"),
    (Feature::Fission, "fission"),
    (Feature::Fusion, "fusion"),
    (Feature::Interchange, "interchange"),
    (Feature::Tiling, "tiling"),
    (Feature::Expansion, "expansion"),
    (Feature::Kernels, "kernels"),
    (Feature::Packing, "packing"),
    (Feature::Descriptors, "descriptors"),
    (Feature::Vectorizer, "vectorizer"),
    (Feature::Gathers, "gathers"),
    (Feature::Versions, "versions"),
    (Feature::Dispatch, "dispatch"),
    (Feature::Divisions, "divisions"),
    (Feature::Presumptions, "presumptions"),
    (Feature::Transfers, "transfers"),
    (Feature::Residency, "residency"),
    (Feature::Constants, "constants"),
];

/// The names of all features, separated by ", ".
pub static FEATURE_NAMES: LazyLock<String> =
    LazyLock::new(|| FEATURES.map(|(_, name)| name).join(", "));

#[derive(Clone, Default)]
pub struct Options {
    pub force: bool,
    pub trace: bool,
    pub profile: bool,
    /// Whether each attempt on a loop has a remark, and not only the last word.
    pub all_remarks: bool,
    pub threads: bool,
    pub stats: bool,
    pub dump: bool,
    /// Whether lowered code is checked on symbolic values.
    pub check: bool,
    pub read_only_scalars: bool,
    pub unprofitable_scalars: bool,
    /// Constraints on parameters, or nothing.
    pub context: String,
    pub constants_limit: u64,
    pub disabled: Vec<Feature>,
}

impl Options {
    pub fn from_command_line() -> Self {
        let listed = FEATURES.iter().filter(|(_, name)| llvm::options::disables(name));
        Self {
            force: llvm::options::force(),
            trace: llvm::options::trace(),
            profile: llvm::options::profile(),
            all_remarks: std::env::var_os("FERRITE_REMARKS").is_some_and(|value| value == "all"),
            threads: llvm::options::threads(),
            dump: llvm::options::dump(),
            check: std::env::var_os("FERRITE_CHECK").is_some_and(|value| value == "1"),
            stats: llvm::options::stats(),
            read_only_scalars: llvm::options::read_only_scalars(),
            unprofitable_scalars: llvm::options::unprofitable_scalars(),
            context: llvm::options::context(),
            constants_limit: llvm::options::constants_limit(),
            disabled: listed.map(|&(feature, _)| feature).collect(),
        }
    }

    pub fn allows(&self, feature: Feature) -> bool {
        !self.disabled.contains(&feature)
    }

    pub fn without(&self, feature: Feature) -> Self {
        Self { disabled: [&self.disabled[..], &[feature]].concat(), ..self.clone() }
    }
}
