//! The underlying objects of a pointer, across calls, and alias queries on them.

use std::collections::HashSet;

use super::Host;
use super::contexts::{ContextValue, body_of};
use super::library_calls::all_origins;
use crate::llvm::{Instruction, Opcode, Value};
use crate::transfers::limits;

/// What a called function allocates for itself is left out, since no transfer can be using it.
#[derive(Clone, Default, PartialEq)]
pub struct Objects {
    /// Pointers of the function with the transfer, for alias analysis to judge.
    pub roots: Vec<Value>,
    /// Whether there is also a pointer that a called function got from elsewhere.
    has_foreign: bool,
    /// Whether the search gave up.
    is_anything: bool,
    /// Whether the pointer may come from a root's value in an earlier loop iteration.
    pub may_be_stale: bool,
}

impl Objects {
    pub fn anything() -> Self {
        Self { is_anything: true, ..Self::default() }
    }

    /// All that has escaped.
    pub fn of_unknown_code() -> Self {
        Self { has_foreign: true, ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.roots.is_empty() && self.is_listed()
    }

    /// Whether `roots` lists all the objects.
    pub fn is_listed(&self) -> bool {
        !self.has_foreign && !self.is_anything
    }
}

impl Host {
    /// Whether a call has a `noalias` result, but may return recycled memory, as a pool allocator
    /// does. Alias analysis would wrongly separate an array that went back to the pool from the
    /// next one at its address.
    pub(super) fn takes_from_pool(&self, call: Instruction) -> bool {
        let is_new = |origin: Value| {
            let Some(definition) = origin.as_instruction() else {
                return origin.is_null().then(Vec::new);
            };
            if definition.opcode() == Opcode::GetElementPtr {
                return Some(vec![definition.operand(0)]);
            }
            match definition.is_call().then(|| body_of(definition)).flatten() {
                Some(body) => Some(body.results().collect()),
                None => self.around(definition).allocates(definition).then(Vec::new),
            }
        };
        call.returns_unaliased() && !all_origins(call.value(), is_new)
    }

    pub fn objects(&self, pointers: impl IntoIterator<Item = ContextValue>) -> Objects {
        let (mut objects, mut seen) = (Objects::default(), HashSet::new());
        let mut pending: Vec<ContextValue> = pointers.into_iter().collect();
        while let Some(pointer) = pending.pop() {
            if pointer.value.is_undefined() || !seen.insert(pointer.clone()) {
                continue;
            }
            if seen.len() > limits::ORIGINS || pointer.value.ty().address_space() != Some(0) {
                return Objects::anything();
            }
            let definition = pointer.value.as_instruction();
            match (self.sources(&pointer), definition) {
                (Some(sources), _) => {
                    objects.may_be_stale |= definition
                        .is_some_and(|it| matches!(it.opcode(), Opcode::Phi | Opcode::Load));
                    pending.extend(sources);
                }
                _ if pointer.calls.is_empty() => objects.roots.push(pointer.value),
                _ if self.is_callees_own(&pointer) => {}
                // A call may return an argument without capturing it.
                (_, Some(definition))
                    if definition.is_call() || definition.opcode() == Opcode::Load =>
                {
                    objects.has_foreign = true;
                    let arguments = definition
                        .operands()
                        .into_iter()
                        .filter(|it| definition.is_call() && it.ty().address_space().is_some());
                    pending.extend(arguments.map(|argument| pointer.sibling(argument)));
                }
                _ => return Objects::anything(),
            }
        }
        objects
    }

    /// The pointers that one is made from.
    fn sources(&self, pointer: &ContextValue) -> Option<Vec<ContextValue>> {
        if let Some(gep) = pointer.value.as_offset(self.module()) {
            return Some(vec![pointer.sibling(gep.pointer)]);
        }
        let Some(instruction) = pointer.value.as_instruction() else {
            return pointer.argument().map(|argument| vec![argument]);
        };
        let siblings =
            |values: &[Value]| values.iter().map(|&value| pointer.sibling(value)).collect();
        match instruction.opcode() {
            Opcode::Phi | Opcode::Freeze => Some(siblings(&instruction.operands())),
            Opcode::Select => Some(siblings(&instruction.operands()[1..])),
            Opcode::Load if pointer.calls.is_empty() => self.ever_stored(pointer).or_else(|| {
                let cell = self.descriptor_cell(instruction.operand(0))?;
                Some(siblings(&cell.stored)).filter(|_| !cell.stored.is_empty())
            }),
            _ => self.ever_stored(pointer),
        }
    }

    fn is_callees_own(&self, pointer: &ContextValue) -> bool {
        match pointer.value.as_instruction() {
            Some(definition) => {
                definition.opcode() == Opcode::Alloca
                    || self.around(definition).allocates(definition)
            }
            None => pointer.is_private_parameter(),
        }
    }

    /// Alias analysis, without trusting `restrict` or pools. A section may span bytes that the
    /// program accesses only through another `restrict` pointer, as a block of columns does.
    /// Another pointer may also free it, or clear the pool that it is from.
    fn are_disjoint(&self, x: Value, y: Value) -> bool {
        let is_restricted = |root| self.analyses.function.is_restrict_parameter(root);
        let needs_promise = |root: Value, other: Value| {
            let is_local =
                |it: Instruction| it.opcode() == Opcode::Alloca || it.returns_unaliased();
            root.as_instruction().is_some_and(|call| self.takes_from_pool(call))
                || is_restricted(root) && !other.as_instruction().is_some_and(is_local)
        };
        !needs_promise(x, y) && !needs_promise(y, x) && self.analyses.objects_always_disjoint(x, y)
    }

    /// Whether no write to one set of objects can affect the other, in any iteration of any loop.
    pub fn never_alias(&self, a: &Objects, b: &Objects) -> bool {
        if a.is_empty() || b.is_empty() {
            return true;
        }
        let is_unreachable_by_others =
            |root: &Value| root.is_constant_memory() || root.is_null() || self.is_unaliased(*root);
        let reach = |root: &Value| self.keeps_arrays.then(|| self.reach(*root)).flatten();
        let is_never_foreign = |root: &Value| {
            is_unreachable_by_others(root)
                || reach(root).is_some_and(|reach| !reach.is_loaded_elsewhere)
        };
        let excludes = |x: &Value, y: &Value| reach(x).is_some_and(|reach| !reach.includes(*y));
        let avoids = |own: &Objects, other: &Objects| {
            !own.is_anything
                && (!own.has_foreign
                    || !other.has_foreign && other.roots.iter().all(is_never_foreign))
        };
        let differ = |x: &Value, y: &Value| {
            x.is_constant_memory()
                || x != y
                    && (is_unreachable_by_others(x)
                        || is_unreachable_by_others(y)
                        || self.are_disjoint(*x, *y)
                        || excludes(x, y)
                        || excludes(y, x))
        };
        self.afford(a.roots.len() * b.roots.len())
            && avoids(a, b)
            && avoids(b, a)
            && a.roots.iter().all(|x| b.roots.iter().all(|y| differ(x, y)))
    }
}
