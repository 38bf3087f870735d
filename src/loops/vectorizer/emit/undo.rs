//! A log of what a group has overwritten, for as long as it may yet give up.
//!
//! An entry is the old bytes, followed by three words: their address, a bit for each lane that was
//! written, and the bytes of all lanes and of one.

use super::function::{count_to, variable, when};
use super::group::Group;
use crate::llvm::{Arithmetic, Builder, Value};
use crate::loops::vectorizer::choice::LOG_TRAILER;

pub struct Log {
    start: Value,
    bytes: i64,
    /// A slot with the bytes that are in use.
    used: Value,
}

impl Log {
    pub fn new(builder: &Builder, start: Value, bytes: i64) -> Self {
        Self { start, bytes, used: variable(builder, builder.index(0)) }
    }

    pub fn clear(&self, builder: &Builder) {
        builder.store(builder.index(0), self.used, None);
    }

    pub fn undo(&self, builder: &Builder) {
        let (word, byte) = (builder.module.integer_type(64), builder.module.integer_type(8));
        let [test, entry, after] = ["log", "entry", "after"].map(|name| builder.new_block(name));
        builder.jump(test);
        builder.move_to(test);
        let used = builder.load(word, self.used, None);
        builder.branch(builder.is_null(used), after, entry);
        builder.move_to(entry);
        let end = builder.arithmetic(Arithmetic::Sub, used, builder.index(LOG_TRAILER));
        let field = |ty, at| {
            builder.load(
                ty,
                builder.offset(builder.offset(self.start, end), builder.index(at)),
                Some(1),
            )
        };
        let [total, size] =
            [16, 20].map(|at| builder.resize(field(builder.module.integer_type(32), at), word));
        let (address, lanes) = (field(builder.module.pointer_type(), 0), field(word, 8));
        let first = builder.arithmetic(Arithmetic::Sub, end, total);
        count_to(builder, total, |at| {
            let own = builder.arithmetic(
                Arithmetic::ShiftRight,
                lanes,
                builder.arithmetic(Arithmetic::SignedDiv, at, size),
            );
            when(builder, builder.resize(own, builder.module.integer_type(1)), || {
                let old =
                    builder.load(byte, builder.offset(builder.offset(self.start, first), at), None);
                builder.store(old, builder.offset(address, at), None);
            });
        });
        builder.store(first, self.used, None);
        builder.jump(test);
        builder.move_to(after);
    }
}

impl Group<'_> {
    /// Comes before a store. `old` loads what it overwrites, and gives the number of lanes in that, and
    /// their bits.
    pub fn log(&self, store: usize, address: Value, old: impl FnOnce() -> (Value, u32, Value)) {
        let is_logged = self.frame.job.choice.logged[usize::from(self.is_first)].contains(&store);
        let (builder, Some(log)) = (self.builder, self.frame.log.as_ref().filter(|_| is_logged))
        else {
            return;
        };
        let ((value, lanes, bits), used) = (old(), builder.load(self.frame.word(), log.used, None));
        let total = builder.module.store_size_of(value.ty());
        let next = builder.add_exact(used, builder.index(total + LOG_TRAILER));
        self.frame.require(builder.at_most(next, builder.index(log.bytes)), 2);
        let sizes = [total, total / i64::from(lanes)]
            .map(|bytes| builder.module.integer_type(32).constant(bytes));
        let fields =
            [(0, value), (total, address), (total + 8, bits), (total + 16, builder.vector(&sizes))];
        for (at, field) in fields {
            builder.store(
                field,
                builder.offset(builder.offset(log.start, used), builder.index(at)),
                Some(1),
            );
        }
        builder.store(next, log.used, None);
    }
}
