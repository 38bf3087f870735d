//! `__attribute__((annotate("...")))` on functions, and `!annotation` on instructions.

use super::{Function, Instruction, Text, TextSink};

unsafe extern "C" {
    fn ferrite_function_annotations(function: Function, sink: TextSink);
    fn ferrite_has_annotation(instruction: Instruction, name: Text) -> bool;
    fn ferrite_annotate(instruction: Instruction, name: Text);
}

impl Function {
    pub fn annotations(self) -> Vec<String> {
        // SAFETY: the handle is a function.
        TextSink::collect(|sink| unsafe { ferrite_function_annotations(self, sink) })
    }
}

impl Instruction {
    pub fn has_annotation(self, name: &str) -> bool {
        // SAFETY: the handle is an instruction.
        unsafe { ferrite_has_annotation(self, Text::new(name)) }
    }

    pub fn annotate(self, name: &str) {
        // SAFETY: the handle is an instruction, and LLVM copies the name.
        unsafe { ferrite_annotate(self, Text::new(name)) }
    }
}
