//! What a run of bytes is known to hold.

use crate::llvm::{Instruction, Module, Type, Value};

/// `origin` is the address that the constant's first byte has, or would have.
#[derive(Clone, Copy, PartialEq)]
pub enum Contents {
    /// Never written, so it may be taken for any constant.
    Undefined,
    /// With the may-write that made it unknown, if any, for remarks.
    Unknown(Option<Instruction>),
    Filled(u8),
    Stored {
        constant: Value,
        origin: i64,
    },
    /// From the memory at a constant pointer. It is known if that memory is constant too.
    Copied {
        pointer: Value,
        origin: i64,
    },
}

/// Some bytes with the same kind of contents.
#[derive(Clone, Copy)]
pub struct Piece {
    pub start: i64,
    pub end: i64,
    pub contents: Contents,
    /// A bit for each TBAA type whose stores may have written here since. Loads of other types
    /// still see `contents`.
    pub typed_clobbers: u64,
}

impl Contents {
    /// The same bytes, some distance away.
    pub fn moved(self, by: i64) -> Self {
        match self {
            Self::Stored { constant, origin } => Self::Stored { constant, origin: origin + by },
            Self::Copied { pointer, origin } => Self::Copied { pointer, origin: origin + by },
            other => other,
        }
    }

    /// The value of a load that lies wholly inside the run.
    pub fn load(self, module: Module, address: i64, ty: Type) -> Option<Value> {
        let value = match self {
            Self::Undefined | Self::Unknown(_) => None,
            Self::Filled(byte) => {
                reinterpreted(module, &vec![byte; module.store_size_of(ty) as usize], ty)
            }
            Self::Stored { constant, origin } => module.fold_part(constant, address - origin, ty),
            Self::Copied { pointer, origin } => module.fold_load(pointer, address - origin, ty),
        };
        // A merge treats an undefined byte as zero, so a load must not return one.
        value.filter(|value| !value.is_partly_undefined())
    }

    /// `None` for part of an address, which only the linker knows.
    pub fn byte(self, module: Module, address: i64) -> Option<u8> {
        let ty = module.integer_type(8);
        let value = match self {
            Self::Undefined => return Some(0),
            Self::Filled(byte) => return Some(byte),
            Self::Unknown(_) => return None,
            Self::Stored { constant, origin } => {
                module.fold_part(constant, address - origin, ty)?
            }
            Self::Copied { pointer, origin } => module.fold_load(pointer, address - origin, ty)?,
        };
        if value.is_undefined() { Some(0) } else { value.as_integer().map(|byte| byte as u8) }
    }
}

/// The value of a load that reads exactly these pieces.
pub fn load(module: Module, pieces: &[Piece], ty: Type) -> Option<Value> {
    let first = pieces.first()?;
    if pieces.iter().all(|piece| piece.contents == first.contents) {
        return first.contents.load(module, first.start, ty);
    }
    let addresses =
        pieces.iter().flat_map(|piece| (piece.start..piece.end).map(|at| (piece.contents, at)));
    let bytes: Vec<u8> =
        addresses.map(|(contents, at)| contents.byte(module, at)).collect::<Option<_>>()?;
    reinterpreted(module, &bytes, ty)
}

fn reinterpreted(module: Module, bytes: &[u8], ty: Type) -> Option<Value> {
    module.fold_part(module.constant_bytes(bytes), 0, ty)
}
