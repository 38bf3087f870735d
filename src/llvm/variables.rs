//! The source's names for values.

use std::ffi::c_void;

use super::{Instruction, Opcode, Text, Value};

unsafe extern "C" {
    fn ferrite_variable_of(value: Value, out: &mut RawVariable);
    fn ferrite_member_at(record: *const c_void, offset: u64, out: &mut RawVariable);
}

/// Loads and offsets between a value and the variable that it is named after.
const PATH: usize = 6;

#[repr(C)]
struct RawVariable {
    name: Text<'static>,
    /// A `DIType`, or null.
    ty: *const c_void,
}

struct Variable {
    name: String,
    ty: *const c_void,
}

impl Variable {
    fn read(fill: impl FnOnce(&mut RawVariable)) -> Option<Self> {
        let mut raw = RawVariable { name: Text::new(""), ty: std::ptr::null() };
        fill(&mut raw);
        Some(Self { name: raw.name.to_owned(), ty: raw.ty }).filter(|found| !found.name.is_empty())
    }

    fn member(&self, offset: i64) -> Option<Self> {
        let offset = u32::try_from(offset).ok()?;
        // SAFETY: the type is null or comes from the shim.
        Self::read(|out| unsafe { ferrite_member_at(self.ty, offset.into(), out) })
    }
}

/// Whether a name is the compiler's or a library's, such as `__begin2` or `_M_start`.
fn is_reserved(name: &str) -> bool {
    name.strip_prefix('_')
        .is_some_and(|rest| rest.starts_with(|own: char| own == '_' || own.is_uppercase()))
}

impl Value {
    fn variable(self) -> Option<Variable> {
        // SAFETY: the handle is valid.
        Variable::read(|out| unsafe { ferrite_variable_of(self, out) })
            .filter(|found| !is_reserved(&found.name))
    }

    /// What the source calls this value, if the IR or its debug information says so.
    pub fn source_name(self) -> Option<String> {
        let name = self.variable().map_or_else(|| self.name(), |variable| variable.name);
        Some(name).filter(|name| !name.is_empty())
    }

    /// `arg1` for a function's first argument.
    pub fn argument_name(self, user: Instruction) -> Option<String> {
        let position =
            user.block().function().parameters().iter().position(|&each| each == self)?;
        Some(format!("arg{}", position + 1))
    }

    /// How the source reaches a value that `user` uses: `a`, `m->rows`, `rows[..]` or `size(a, 2)`.
    /// Without debug information, a member is `m->(byte 8)`.
    pub fn source_path(self, user: Instruction) -> Option<String> {
        self.path(user, PATH).map(|found| found.name)
    }

    fn path(self, user: Instruction, steps: usize) -> Option<Variable> {
        let untyped = |name| Variable { name, ty: std::ptr::null() };
        let module = user.block().function().module();
        let mut own = self.name();
        if self.is_constant() {
            own = module.demangle(&own).rsplit("::").next().unwrap_or_default().into();
        }
        // Names that start with a dot are made up by SROA.
        let own =
            Some(own).filter(|own| !own.is_empty() && !own.starts_with('.') && !is_reserved(own));
        let named = self
            .variable()
            .or_else(|| self.argument_name(user).map(|name| untyped(own.clone().unwrap_or(name))));
        let load = self.as_instruction().filter(|load| load.opcode() == Opcode::Load && steps > 0);
        let (None, Some(load)) = (&named, load) else { return named.or(own.map(untyped)) };

        let (mut pointer, mut offset) = (load.operand(0), Some(0));
        for _ in 0..PATH {
            let Some(step) = pointer.as_offset(module) else { break };
            offset = offset
                .and_then(|sum: i64| sum.checked_add(step.constant))
                .filter(|_| step.indices.is_empty());
            pointer = step.pointer;
        }
        let Some(holder) = pointer.path(user, steps - 1) else { return own.map(untyped) };
        let (name, access) = (&holder.name, if pointer.is_constant() { "." } else { "->" });
        Some(match (offset, offset.and_then(|offset| holder.member(offset))) {
            (Some(offset), _) if load.type_name() == "descriptor member" => {
                untyped(super::descriptor::member(name, offset))
            }
            (_, Some(member)) if is_reserved(&member.name) => {
                Variable { name: holder.name, ..member }
            }
            (_, Some(member)) => {
                Variable { name: format!("{name}{access}{}", member.name), ..member }
            }
            (None, _) => Variable { name: format!("{name}[..]"), ..holder },
            (Some(0), _) if pointer.is_constant() => holder,
            (Some(0), _) => untyped(own.unwrap_or(format!("*{name}"))),
            (Some(offset), _) => untyped(own.unwrap_or(format!("{name}{access}(byte {offset})"))),
        })
    }
}
