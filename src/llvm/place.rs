//! Locations in the source.

use llvm_sys::debuginfo::{
    LLVMDILocationGetColumn, LLVMDILocationGetInlinedAt, LLVMDILocationGetLine,
    LLVMInstructionGetDebugLoc,
};
use llvm_sys::prelude::LLVMMetadataRef;

use super::twins::TWIN_SUFFIX;
use super::{Block, Function, Instruction, Module, Text};

unsafe extern "C" {
    fn ferrite_source_of(at: LLVMMetadataRef, file: &mut Text, function: &mut Text);
}

/// In the paths of the headers of the system, of the compiler, and of Rust's library.
const LIBRARIES: [&str; 4] = ["/usr/include/", "/include/c++/", "/lib/clang/", "/rustc/"];

/// A file, a line and a column.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Position(String, u32, u32);

/// A point in the source, with a block whose hotness stands for it.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Place {
    pub(super) block: Block,
    /// Null without debug information.
    pub(super) location: LLVMMetadataRef,
}

impl Place {
    /// `multiply`, or `multiply:12` if the line is known.
    pub fn label(self) -> String {
        let function = self.block.function().name().replace(TWIN_SUFFIX, "");
        self.line().map_or(function.clone(), |line| format!("{function}:{line}"))
    }

    /// ` (line 12)`, ` (line 12 of grid.h)`, or nothing.
    pub fn suffix(self) -> String {
        let header = self.of_header();
        self.users_line().map(|line| format!(" (line {line}{header})")).unwrap_or_default()
    }

    /// ` of grid.h` if the user's line was inlined from another file, and else nothing.
    pub fn of_header(self) -> String {
        let home = self.with_callers().last().and_then(Self::file);
        let other = self.outside_libraries().file().filter(|own| Some(own) != home.as_ref());
        let name = other.as_ref().and_then(|path| path.rsplit('/').next());
        name.map(|name| format!(" of {name}")).unwrap_or_default()
    }

    /// Never one of a library's header.
    pub fn users_line(self) -> Option<u32> {
        self.with_callers().find(|own| !own.is_in_library())?.line()
    }

    pub fn function(self) -> Function {
        self.block.function()
    }

    pub fn module(self) -> Module {
        self.function().module()
    }

    /// The same point, after its block is gone.
    pub fn moved_to(self, function: Function) -> Self {
        Self { block: function.entry(), ..self }
    }

    fn source(self) -> Option<[String; 2]> {
        let (mut file, mut function) = (Text::new(""), Text::new(""));
        if self.location.is_null() {
            return None;
        }
        // SAFETY: the metadata is a location, whose strings live as long as its context.
        unsafe { ferrite_source_of(self.location, &mut file, &mut function) };
        Some([file, function].map(Text::to_owned))
    }

    pub fn file(self) -> Option<String> {
        self.source().map(|[file, _]| file)
    }

    pub fn position(self) -> Option<Position> {
        // SAFETY: a place with a file has a location.
        Some(Position(self.file()?, self.line()?, unsafe {
            LLVMDILocationGetColumn(self.location)
        }))
    }

    /// The name of the function that the source has it in, without what compilers append.
    pub fn function_in_source(self) -> String {
        let symbol = self.source().map_or_else(|| self.function().name(), |[_, function]| function);
        self.module().demangle(symbol.split('.').find(|part| !part.is_empty()).unwrap_or_default())
    }

    pub fn is_in_library(self) -> bool {
        self.file().is_some_and(|path| LIBRARIES.iter().any(|part| path.contains(part)))
    }

    /// For code that was inlined from a library's header, the user's call, if there is one.
    pub fn outside_libraries(self) -> Self {
        self.with_callers().find(|own| !own.is_in_library()).unwrap_or(self)
    }

    /// Itself, and then the calls that it was inlined at.
    fn with_callers(self) -> impl Iterator<Item = Self> {
        let present = |own: Self| (!own.location.is_null()).then_some(own);
        std::iter::successors(present(self), move |own| {
            // SAFETY: it is a location, which lives as long as its context.
            present(Self { location: unsafe { LLVMDILocationGetInlinedAt(own.location) }, ..self })
        })
    }

    /// For code that was inlined from a header, the call in the file of another place, if there is
    /// one.
    pub fn in_file_of(self, other: Self) -> Self {
        self.with_callers().find(|call| call.file() == other.file()).unwrap_or(self)
    }

    pub fn line(self) -> Option<u32> {
        // SAFETY: the metadata is a location, which lives as long as its context.
        let line =
            (!self.location.is_null()).then(|| unsafe { LLVMDILocationGetLine(self.location) });
        line.filter(|&line| line != 0)
    }
}

impl Instruction {
    pub fn place(self) -> Place {
        // SAFETY: the handle is an instruction.
        Place { block: self.block(), location: unsafe { LLVMInstructionGetDebugLoc(self.0) } }
    }
}
