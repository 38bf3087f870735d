//! What a kernel's record says of the entries of its launch.

use std::collections::{HashMap, HashSet};

use crate::llvm::Value;
use crate::transfers::host::{ContextValue, Host};
use crate::transfers::map_type as flag;
use crate::transfers::offload::{Entry, Offload};
use crate::transfers::records::{Elements, KernelPointer, Record};

#[derive(Default)]
pub struct Usage {
    /// The entries that the kernel may write through.
    pub written: HashSet<usize>,
    /// Those of them that it reads nothing through.
    pub unread: HashSet<usize>,
    /// Those of them of which each iteration writes one element.
    pub overwritten: HashMap<usize, Elements>,
    /// The number of those iterations, as a sum of products. It holds if each value is under 2³¹.
    pub iterations: Vec<(i64, Vec<Value>)>,
}

impl Usage {
    pub fn of(host: &Host, offload: &Offload, record: &Record) -> Option<Self> {
        let entries = &offload.entries;
        let passed: Vec<usize> =
            (0..entries.len()).filter(|&index| entries[index].ty.has(flag::TARGET_PARAM)).collect();
        // The runtime adds a first parameter of its own.
        (passed.len() + 1 == record.parameters).then_some(())?;
        let entry_of = |parameter: usize| passed.get(parameter.checked_sub(1)?).copied();
        let base = |entry: &Entry| {
            Some(ContextValue::top(entry.base.exactly()?).base_and_offset(host.module()))
        };
        let entries_of = |given: &KernelPointer| match *given {
            KernelPointer::Parameter(parameter) => Some(vec![entry_of(parameter)?]),
            KernelPointer::Field(parameter, offset) => {
                let (anchor, start) = base(&entries[entry_of(parameter)?])?;
                let field = Some((anchor, start.checked_add(offset.into())?));
                let attaches = |&index: &usize| {
                    entries[index].ty.has(flag::ATTACH | flag::PTR_AND_OBJ)
                        && base(&entries[index]) == field
                };
                Some(Vec::from_iter((0..entries.len()).filter(attaches)))
                    .filter(|all| !all.is_empty())
            }
        };
        let mut usage = Self::default();
        for given in &record.written {
            usage.written.extend(entries_of(given)?);
        }
        usage.unread.extend(record.unread.iter().filter_map(entries_of).flatten());
        let number = |&parameter: &usize| {
            let entry = &entries[entry_of(parameter)?];
            entry
                .base
                .exactly()
                .filter(|value| entry.is_number() && value.ty().integer_bits() == Some(64))
        };
        let terms = record.iterations.terms().map(|(factors, times)| {
            Some((times, factors.iter().map(number).collect::<Option<_>>()?))
        });
        if let Some(iterations) = terms.collect() {
            usage.iterations = iterations;
            let overwritten = record.overwritten.iter();
            usage.overwritten.extend(
                overwritten
                    .filter_map(|(&parameter, &elements)| Some((entry_of(parameter)?, elements))),
            );
        }
        Some(usage)
    }
}
