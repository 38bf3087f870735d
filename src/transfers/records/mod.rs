//! How the compile for a device tells the one for the host what each kernel writes.
//!
//! The host's version of a kernel does not tell: variants, macros and `omp_is_initial_device` make
//! the two differ. But clang compiles for the devices first, and embeds their images in the host's
//! module. A record is the name of a local symbol, so it stands as plain text in an image of any
//! format. A link step may also read it, from an object that another release has built.

mod entry_points;
mod images;
mod overwrites;
mod polynomial;
mod writes;

pub use images::Records;
use polynomial::Polynomial;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use crate::generated;
use crate::llvm::Analyses;

const KERNEL_PREFIX: &str = "__omp_offloading_";

/// It has a version, which changes whenever older records cannot be trusted.
const MARK: &str = "__ferrite_writes2_";

/// A pointer that a kernel receives from its launch.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub enum KernelPointer {
    Parameter(usize),
    /// The pointer that is stored at this offset from a parameter.
    Field(usize, u32),
}

/// One element for each iteration, with no gaps, from some bytes past a pointer.
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Elements {
    pub bytes: u8,
    pub offset: u16,
}

#[derive(Clone, Default, PartialEq, Debug)]
pub struct Record {
    pub kernel: String,
    pub parameters: usize,
    /// The kernel writes mapped data through these pointers, and no others.
    pub written: BTreeSet<KernelPointer>,
    /// Those of them that it reads nothing through.
    pub unread: BTreeSet<KernelPointer>,
    /// What it is sure to write through some parameters among those.
    pub overwritten: BTreeMap<usize, Elements>,
    /// The number of those elements, in terms of its parameters.
    pub iterations: Polynomial,
}

/// In a module for a device, adds a record for each kernel that allows one. Returns whether any did.
pub fn write(functions: &[Analyses]) -> bool {
    let is_kernel = |analyses: &&Analyses| {
        let function = analyses.function;
        !function.is_declaration()
            && !function.is_internal()
            && !generated::is_generated(function)
            && function.name().starts_with(KERNEL_PREFIX)
    };
    let record = |&analyses: &Analyses| {
        let (kernel, (written, unread)) = (analyses.function, writes::of(analyses)?);
        let found = (!unread.is_empty()).then(|| overwrites::of(analyses)).flatten();
        let (iterations, mut overwritten) = found.unwrap_or_default();
        overwritten.retain(|parameter, _| unread.contains(&KernelPointer::Parameter(*parameter)));
        let iterations = if overwritten.is_empty() { Polynomial::default() } else { iterations };
        Some(Record {
            kernel: kernel.name(),
            parameters: kernel.parameters().len(),
            written,
            unread,
            overwritten,
            iterations,
        })
    };
    let records: Vec<Record> = functions.iter().filter(is_kernel).filter_map(record).collect();
    records
        .iter()
        .for_each(|record| functions[0].function.module().add_marker(&record.to_string()));
    !records.is_empty()
}

impl fmt::Display for Record {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{MARK}{}_", self.parameters)?;
        for (kind, all) in [('p', &self.written), ('u', &self.unread)] {
            all.iter().try_for_each(|given| match given {
                KernelPointer::Parameter(index) => write!(f, "{kind}{index}_"),
                KernelPointer::Field(index, offset) => write!(f, "{kind}{index}o{offset}_"),
            })?;
        }
        for (index, Elements { bytes, offset }) in &self.overwritten {
            write!(f, "e{index}x{bytes}x{offset}_")?;
        }
        for (factors, times) in self.iterations.terms() {
            write!(f, "t{}", times.cast_unsigned())?;
            factors.iter().try_for_each(|factor| write!(f, "x{factor}"))?;
            f.write_str("_")?;
        }
        write!(f, "k{}_{}", self.kernel.len(), self.kernel)
    }
}

impl Record {
    /// Reads what follows a `MARK`.
    fn parse(mut rest: &[u8]) -> Option<Self> {
        let mut word = || {
            let (word, after) = rest.split_at(rest.iter().position(|&byte| byte == b'_')?);
            rest = &after[1..];
            std::str::from_utf8(word).ok()
        };
        let mut record = Self { parameters: word()?.parse().ok()?, ..Self::default() };
        let length = loop {
            let (kind, numbers) = word()?.split_at_checked(1)?;
            let numbers: Vec<usize> =
                numbers.split(['o', 'x']).map(|each| each.parse().ok()).collect::<Option<_>>()?;
            match (kind, &numbers[..]) {
                ("k", &[length]) => break length,
                ("p" | "u", &[index, ref field @ ..]) => {
                    let all = if kind == "p" { &mut record.written } else { &mut record.unread };
                    all.insert(match field {
                        [] => KernelPointer::Parameter(index),
                        &[offset, ..] => KernelPointer::Field(index, offset.try_into().ok()?),
                    });
                }
                ("e", &[index, bytes, offset]) => {
                    record.overwritten.insert(
                        index,
                        Elements { bytes: bytes.try_into().ok()?, offset: offset.try_into().ok()? },
                    );
                }
                ("t", &[times, ref factors @ ..]) => {
                    record.iterations = record
                        .iterations
                        .plus(&Polynomial::of([(factors.to_vec(), times as i64)])?, 1)?
                }
                _ => return None,
            }
        };
        Some(Self { kernel: std::str::from_utf8(rest.get(..length)?).ok()?.into(), ..record })
    }

    /// Keeps what also holds for another build of the kernel.
    fn merge(&mut self, other: Self) {
        self.written.extend(other.written);
        self.unread.retain(|parameter| other.unread.contains(parameter));
        let is_alike = self.iterations == other.iterations;
        self.overwritten
            .retain(|parameter, own| is_alike && other.overwritten.get(parameter) == Some(own));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn example() -> Record {
        let written = [KernelPointer::Parameter(2), KernelPointer::Field(1, 16)].into();
        Record {
            kernel: "__omp_offloading_1_2_k3_p4_l5".into(),
            parameters: 4,
            written,
            unread: [KernelPointer::Parameter(2)].into(),
            overwritten: [(2, Elements { bytes: 8, offset: 16 })].into(),
            iterations: Polynomial::of([(vec![3], 1), (vec![], -2)]).unwrap(),
        }
    }

    #[test]
    fn a_record_is_read_from_among_other_names() {
        let text = format!("{}next_symbol", example());
        assert_eq!(Record::parse(&text.as_bytes()[MARK.len()..]), Some(example()));
    }

    #[test]
    fn a_part_of_a_record_is_none() {
        let text = example().to_string();
        assert!(
            (MARK.len()..text.len())
                .all(|end| Record::parse(&text.as_bytes()[MARK.len()..end]).is_none())
        );
    }
}
