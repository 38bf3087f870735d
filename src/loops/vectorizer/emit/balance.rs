//! What the groups have gained or lost in earlier runs of a loop. One short run cannot stop before it has
//! lost, so the original takes the next ones, until that loss is a small share of their time.
//!
//! A loop has a static table of such balances, each in a line of the cache. A thread picks one by the
//! address of its stack, which needs no thread-local storage. Two threads may pick the same: a balance
//! decides only which of two equal versions runs.
//!
//! Under fast-math they are not equal, and a result must not depend on other threads or on addresses. The
//! balance is then in the function's frame, as it is on other targets than x86-64 Linux.

use super::Job;
use super::function::when;
use super::meters::time;
use crate::llvm::{Arithmetic, Builder, Instruction, Value};
use crate::loops::vectorizer::tuning::{ADVANCE, LINE, LONGEST_PAUSE, MOST_CREDIT, TOLERATED_LOSS};

/// Two threads that sit out short runs in one line take twice as long. Only the pages in use take memory.
const BALANCES: i64 = 256;

/// Even small stacks differ from this bit of their addresses on.
const STACK_BITS: i64 = 16;

/// 2⁶⁴ over the golden ratio, for Fibonacci hashing.
const SPREAD: i64 = 0x9e37_79b9_7f4a_7c15_u64 as i64;

/// The address of the time that the groups have gained. The iterations that they must sit out follow it.
#[derive(Clone, Copy)]
pub struct Balance(pub Value);

impl Balance {
    pub fn open(job: &Job, builder: &Builder) -> Self {
        let is_static = job.machine.has_scratch
            && job.target.architecture() == "x86_64"
            && !job.plan.flow.instructions().any(Instruction::is_inexact);
        if is_static { Self::in_table(builder) } else { Self::in_frame(builder) }
    }

    fn in_frame(builder: &Builder) -> Self {
        let pair = builder.index(0).ty().array(2);
        let slot = builder.slot(pair);
        Builder::before(builder.block().function().entry().terminator()).store(
            pair.zero(),
            slot,
            None,
        );
        Self(slot)
    }

    /// Adds a table to the module, and finds this thread's balance in it.
    fn in_table(builder: &Builder) -> Self {
        let table = builder.module.add_zeros("ferrite.balances", BALANCES * LINE, LINE as u32);
        let top = builder.intrinsic("llvm.stacksave", table.ty(), &[]);
        let by =
            |operation, value, number| builder.arithmetic(operation, value, builder.index(number));
        let stack = by(Arithmetic::ShiftRight, builder.address_of(top), STACK_BITS);
        let hash = by(Arithmetic::Mul, stack, SPREAD);
        let number = by(Arithmetic::ShiftRight, hash, 64 - i64::from(BALANCES.ilog2()));
        Self(builder.offset(table, by(Arithmetic::Mul, number, LINE)))
    }

    fn pause(self, builder: &Builder) -> Value {
        builder.offset(self.0, builder.index(8))
    }

    /// Whether the groups may take a run of `count` iterations. If not, they have as many less to sit out.
    pub fn admits(self, builder: &Builder, count: Value) -> Value {
        let pause = builder.load_relaxed(count.ty(), self.pause(builder));
        let may_run = builder.at_most(pause, count);
        when(builder, builder.not(may_run), || {
            let left = builder.arithmetic(Arithmetic::Sub, pause, count);
            builder.store_relaxed(left, self.pause(builder));
        });
        may_run
    }

    /// Adds a run, in which the groups did `done` of `count` iterations. `least` is the original's time
    /// for one that skips all inner loops.
    pub fn settle(
        self,
        builder: &Builder,
        [original, own]: [Value; 2],
        [done, count]: [Value; 2],
        least: i64,
    ) {
        let [zero, one] = [0, 1].map(|each| builder.index(each));
        let of = |operation, a, b| builder.arithmetic(operation, a, b);
        let pick = |name, a, b| builder.intrinsic(name, zero.ty(), &[a, b]);
        // Threads that share a line do not write it while they win.
        let update = |address, before, value| {
            when(builder, builder.not(builder.equal(before, value)), || {
                builder.store_relaxed(value, address)
            })
        };
        let addresses = [self.0, self.pause(builder)];
        let [gained, pause] = addresses.map(|address| builder.load_relaxed(zero.ty(), address));
        let sum = of(Arithmetic::Add, gained, of(Arithmetic::Sub, original, own));
        update(addresses[0], gained, pick("llvm.smin", sum, time(builder, MOST_CREDIT)));
        update(addresses[1], pause, zero);
        when(builder, builder.at_most(sum, time(builder, -ADVANCE)), || {
            let each = of(Arithmetic::SignedDiv, original, pick("llvm.smax", done, one));
            let each = pick("llvm.smax", each, builder.index(least.max(1)));
            let owed = of(Arithmetic::Mul, sum, builder.index(-TOLERATED_LOSS));
            let longest = of(Arithmetic::Mul, count, builder.index(LONGEST_PAUSE));
            builder.store_relaxed(zero, addresses[0]);
            builder.store_relaxed(
                pick("llvm.smin", of(Arithmetic::SignedDiv, owed, each), longest),
                addresses[1],
            );
        });
    }
}
