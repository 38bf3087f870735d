//! Which of the sections that stay on a device an access of the host may overlap.

use std::collections::HashSet;

use super::constructs::{Construct, REACHABLE, Section};
use super::guests::Scope;
use crate::llvm::Value;
use crate::transfers::host::{Host, Objects};
use crate::transfers::map_type as flag;

/// The sections that may be on a device, by what they point into.
pub struct ResidentSections<'s> {
    groups: Vec<Group>,
    /// Set if other functions may have arrays on a device too.
    shared: Option<&'s Scope>,
}

struct Group {
    objects: Objects,
    sections: u64,
    /// The sections whose download may be pending.
    downloads: u64,
}

impl<'s> ResidentSections<'s> {
    pub fn of<'k>(
        sections: impl Iterator<Item = (&'k Construct, &'k Section)>,
        shared: Option<&'s Scope>,
    ) -> Self {
        let mut groups: Vec<Group> = Vec::new();
        for (construct, section) in sections {
            let objects = section.objects.clone();
            let known =
                groups.iter().position(|group| group.objects == objects).unwrap_or_else(|| {
                    groups.push(Group { objects, sections: 0, downloads: 0 });
                    groups.len() - 1
                });
            groups[known].sections |= 1 << section.bit;
            groups[known].downloads |=
                u64::from(construct.entry(section).ty.has(flag::FROM)) << section.bit;
        }
        Self { groups, shared }
    }

    /// The sections that an access may conflict with.
    pub fn mask(&self, host: &Host, objects: &Objects, writes: bool) -> u64 {
        let near = self.groups.iter().filter(|group| !host.never_alias(objects, &group.objects));
        let is_reachable = |scope: &Scope| {
            !objects.is_listed()
                || !objects
                    .roots
                    .iter()
                    .all(|&root| scope.hides(host, root) || root.is_constant_memory())
        };
        near.fold(
            if self.shared.is_some_and(is_reachable) { REACHABLE } else { 0 },
            |mask, group| mask | if writes { group.sections } else { group.downloads },
        )
    }

    pub fn downloads(&self) -> u64 {
        self.groups.iter().fold(if self.shared.is_some() { REACHABLE } else { 0 }, |mask, group| {
            mask | group.downloads
        })
    }

    pub fn roots(&self) -> Vec<Value> {
        let mut seen = HashSet::new();
        self.groups
            .iter()
            .flat_map(|group| &group.objects.roots)
            .copied()
            .filter(|&root| seen.insert(root))
            .collect()
    }
}
