//! Whether memory still holds a value when a statement wants it.

use super::Forwarder;
use crate::isl::Dim;
use crate::llvm::{Instruction, Opcode};
use crate::loops::frontend::obligation::Given;
use crate::loops::frontend::scalars::AssignmentBuilder;
use crate::loops::frontend::{Access, Extent, Location, common_depth};
use crate::loops::rejection::Result;

impl Forwarder<'_, '_, '_> {
    /// An element that is sure to hold the instruction's value, since the program stored it there.
    pub(super) fn stored_copy(&self, instruction: Instruction) -> Result<Option<Given<Access>>> {
        let (AssignmentBuilder { domains, memory, .. }, user) = (&*self.builder, &self.user.place);
        let mut stores = instruction.value().users();
        stores.retain(|store| {
            store.opcode() == Opcode::Store
                && store.operand(0) == instruction.value()
                && domains.positions.contains_key(store)
        });
        stores.sort_by_key(|store| domains.positions[store]);
        for store in stores {
            let (place, Some(access)) = (domains.of(store), memory.element(store)) else {
                continue;
            };
            if place.guard.is_some()
                || domains.subregion_of(store).is_some()
                || !user.loops.starts_with(&place.loops)
                || domains.positions[&store] >= self.user.position
            {
                continue;
            }
            let stored =
                place.domain.clone().add_dims(Dim::Out, user.loops.len() - place.loops.len());
            if user.domain.is_subset(&stored)? && self.is_intact(store, &access.value)? {
                return Ok(Some(access));
            }
        }
        Ok(None)
    }

    /// The element that an instruction takes out of a loaded vector, if memory still has it.
    pub(super) fn loaded_lane(&self, extract: Instruction) -> Result<Option<Given<Access>>> {
        let AssignmentBuilder { domains, memory, .. } = &*self.builder;
        let describe = || {
            let load = (extract.opcode() == Opcode::ExtractElement)
                .then(|| extract.operand(0).as_instruction())??;
            let (mut access, lanes) = (memory.element(load)?, i64::from(load.ty().lanes()?));
            let lane = extract.operand(1).as_integer().filter(|lane| (0..lanes).contains(lane))?;
            let Access { subscripts, extent, ty, location, .. } = &mut access.value;
            let is_simple = *extent == Extent::Elements(i128::from(lanes).into())
                && lanes.count_ones() == 1
                && extract.ty().is_float_or_double();
            let is_near = domains.subregion_of(load).is_none()
                && domains.of(load).loops == domains.of(extract).loops;
            let last = subscripts.last_mut()?;
            *last = last.clone() + i128::from(lane);
            (*extent, *ty, *location) =
                (Extent::one(), extract.ty(), (*location).min(Location::Memory { alignment: 4 }));
            (is_simple && is_near).then_some((load, access))
        };
        match describe() {
            Some((load, access)) if self.is_intact(load, &access.value)? => Ok(Some(access)),
            _ => Ok(None),
        }
    }

    /// Whether a load of an unknown element may be repeated in the same iteration.
    pub(super) fn is_lookup(&self, load: Instruction) -> Result<bool> {
        let AssignmentBuilder { domains, memory, .. } = &*self.builder;
        let mut is_lookup =
            memory.element(load).is_none() && domains.of(load).loops == self.user.place.loops;
        for access in memory.accesses(load)? {
            is_lookup = is_lookup && self.is_intact(load, &access.value)?;
        }
        Ok(is_lookup)
    }

    /// Whether nothing writes the element between `source` and the user, whose loops include those
    /// of `source`.
    pub(super) fn is_intact(&self, source: Instruction, access: &Access) -> Result<bool> {
        let AssignmentBuilder { domains, polyhedra, memory, .. } = &*self.builder;
        let (from, user) = (domains.of(source), &self.user.place);
        let shared = from.loops.len();
        for (writer, write) in memory.writes_to(access.array) {
            let (place, position) = (domains.of(*writer), domains.positions[writer]);
            let around_both = common_depth(&place.loops, &user.loops);
            let comes_first = position < self.user.position;
            if position <= domains.positions[&source] || !(comes_first || around_both > shared) {
                continue;
            }
            if place.loops.len() == shared
                && place.loops == from.loops
                && access.is_always_apart_from(write)
            {
                continue;
            }
            let elements = access.relation(polyhedra, &from.domain, shared);
            let writes = write.relation(polyhedra, &place.domain, place.loops.len());
            let harmful = elements.then(writes.reverse()).with_equal_prefix(shared).range();
            let pairs = harmful.pair_with(user.domain.clone());
            for before in pairs.in_order(shared, around_both, comes_first) {
                if !before.is_empty()? {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }
}
