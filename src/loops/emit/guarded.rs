//! Stores those lanes of a dense vector that pass a test on data, at once or after a loop.

use super::frame::{Element, Frame, Held, Position};
use crate::llvm::{Arithmetic, Type, Value};

impl Frame<'_> {
    fn mask_type(&self, wide: Type) -> Type {
        self.builder().module.integer_type(1).vector(wide.lanes().expect("a vector"))
    }

    pub fn hold(&mut self, element: &Element, at: &Position, is_read: bool) {
        let builder = self.indices.builder;
        let wide = element.ty.vector(at.lanes.expect("the position has lanes").1);
        let [values, written] = [wide, self.mask_type(wide)].map(|ty| builder.slot(ty));
        builder.store(if is_read { self.load(element, at) } else { wide.zero() }, values, None);
        builder.store(self.mask_type(wide).zero(), written, None);
        self.held.push(Held { address: element.address.clone(), wide, values, written });
    }

    /// Stores the elements that were held last.
    pub fn release(&mut self, element: &Element, at: &Position) {
        let Held { wide, values, written, .. } = self.held.pop().expect("they are held");
        let [values, written] = [(wide, values), (self.mask_type(wide), written)]
            .map(|(ty, slot)| self.builder().load(ty, slot, None));
        self.store_where(values, written, element, at);
    }

    fn find_held(&self, element: &Element) -> Option<&Held> {
        self.held.iter().find(|held| held.address == *element.address)
    }

    pub fn load_held(&self, element: &Element) -> Option<Value> {
        self.find_held(element).map(|held| self.builder().load(held.wide, held.values, None))
    }

    pub fn store_where(&self, value: Value, mask: Value, element: &Element, at: &Position) {
        let builder = self.builder();
        let blend = |pointer, alignment| {
            let old = builder.load(value.ty(), pointer, alignment);
            builder.store(builder.select(mask, value, old), pointer, alignment);
        };
        if let Some(held) = self.find_held(element) {
            blend(held.values, None);
            let so_far = builder.load(mask.ty(), held.written, None);
            builder.store(builder.arithmetic(Arithmetic::Or, so_far, mask), held.written, None);
        } else if element.alignment.is_none() {
            blend(self.pointer(element, at, 0), self.lane_alignment(element));
        } else {
            let arguments = [value, self.pointer(element, at, 0), mask];
            builder.intrinsic("llvm.masked.store", builder.module.void_type(), &arguments);
        }
    }
}
