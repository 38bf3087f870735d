//! Which of the sections that stay on a device an access of the host may overlap.

use std::collections::HashSet;

use super::kernels::Kernel;
use crate::llvm::Value;
use crate::transfers::host::{Host, Objects};
use crate::transfers::map_type as flag;

/// The sections that may be on a device, by what they point into.
#[derive(Default)]
pub struct ResidentSections(Vec<Group>);

struct Group {
    objects: Objects,
    sections: u64,
    /// The sections whose download may be pending.
    downloads: u64,
}

impl ResidentSections {
    pub fn of<'k>(kernels: impl Iterator<Item = &'k Kernel>) -> Self {
        let mut groups: Vec<Group> = Vec::new();
        for (kernel, section) in
            kernels.flat_map(|kernel| kernel.sections.iter().map(move |each| (kernel, each)))
        {
            let objects = section.objects.clone();
            let known =
                groups.iter().position(|group| group.objects == objects).unwrap_or_else(|| {
                    groups.push(Group { objects, sections: 0, downloads: 0 });
                    groups.len() - 1
                });
            groups[known].sections |= 1 << section.bit;
            groups[known].downloads |=
                u64::from(kernel.entry(section).ty.has(flag::FROM)) << section.bit;
        }
        Self(groups)
    }

    /// The sections that an access may conflict with.
    pub fn mask(&self, host: &Host, objects: &Objects, writes: bool) -> u64 {
        let near = self.0.iter().filter(|group| !host.never_alias(objects, &group.objects));
        near.fold(0, |mask, group| mask | if writes { group.sections } else { group.downloads })
    }

    pub fn downloads(&self) -> u64 {
        self.0.iter().fold(0, |mask, group| mask | group.downloads)
    }

    pub fn roots(&self) -> Vec<Value> {
        let mut seen = HashSet::new();
        self.0
            .iter()
            .flat_map(|group| &group.objects.roots)
            .copied()
            .filter(|&root| seen.insert(root))
            .collect()
    }
}
