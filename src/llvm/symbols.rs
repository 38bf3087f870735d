//! The source's names for symbols.

use std::ffi::c_char;

use itertools::Itertools;

use super::{Instruction, Module, Text};

unsafe extern "C" {
    fn ferrite_demangle(symbol: Text) -> *mut c_char;
}

/// A longer name loses its template arguments and its parameters.
const LONGEST: usize = 60;

impl Module {
    pub fn is_from_flang(self) -> bool {
        self.source_name() == "FIRModule"
    }

    /// A symbol as the source spells it.
    pub(super) fn demangle(self, symbol: &str) -> String {
        // flang puts a capital letter before each scope's name, and spells the names in small letters.
        let scopes = symbol.strip_prefix("_Q").filter(|rest| rest.starts_with(['M', 'F', 'P']));
        if let Some(scopes) = scopes {
            return scopes.split(char::is_uppercase).filter(|name| !name.is_empty()).join("::");
        }
        if symbol == "_QQmain" {
            return "the main program".into();
        }
        if self.is_from_flang() {
            return symbol.strip_suffix('_').unwrap_or(symbol).into();
        }
        // SAFETY: the shim hands over the string.
        let name = unsafe { super::take_message(ferrite_demangle(Text::new(symbol))) };
        if name.len() > LONGEST { abridged(&name).unwrap_or(name) } else { name }
    }
}

/// `None` if the brackets do not match, as with `operator<`.
fn abridged(name: &str) -> Option<String> {
    let (mut short, mut depth) = (String::new(), 0usize);
    for (letter, next) in name.chars().chain([' ']).tuple_windows() {
        depth = depth.checked_sub(matches!(letter, '>' | ')').into())?;
        if depth == 0 {
            short.push(letter);
        }
        if matches!(letter, '<' | '(') {
            short += if depth == 0 && next != ')' { "..." } else { "" };
            depth += 1;
        }
    }
    (depth == 0).then_some(short)
}

impl Instruction {
    /// What a call calls, in the words of a remark.
    pub fn callee_description(self) -> String {
        let Some(callee) = self.callee() else {
            return "an unknown function or inline assembly".into();
        };
        let name = callee.name();
        let runtimes = [("_FortranA", "Fortran"), ("__kmpc_", "OpenMP"), ("__tgt_", "OpenMP")];
        let entry = |(prefix, language)| Some((name.strip_prefix(prefix)?, language));
        match runtimes.into_iter().find_map(entry) {
            Some((entry, "Fortran")) if entry.starts_with("io") => {
                "Fortran's input or output".into()
            }
            Some((entry, language)) => format!("'{entry}' of {language}'s runtime"),
            None if name.starts_with("llvm.mem") => {
                format!("'{}'", name.split('.').nth(1).unwrap_or(&name))
            }
            None => format!("'{}'", callee.module().demangle(&name)),
        }
    }
}
