//! How the compile for a device tells the one for the host what each kernel writes.
//!
//! The host's version of a kernel does not tell: variants, macros and `omp_is_initial_device` make
//! the two differ. But clang compiles for the devices first, and embeds their images in the host's
//! module. A record is the name of a local symbol, so it stands as plain text in an image of any
//! format. A link step may also read it, from an object that another release has built.

mod entry_points;
mod images;
mod writes;

pub use images::Records;

use std::collections::BTreeSet;
use std::fmt;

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

/// A kernel writes mapped data through these pointers, and no others.
#[derive(Clone, PartialEq, Debug)]
pub struct Record {
    pub kernel: String,
    pub parameters: usize,
    pub written: BTreeSet<KernelPointer>,
}

/// In a module for a device, adds a record for each kernel that allows one. Returns whether any did.
pub fn write(functions: &[Analyses]) -> bool {
    let is_kernel = |analyses: &&Analyses| {
        let function = analyses.function;
        !function.is_declaration()
            && !function.is_internal()
            && function.name().starts_with(KERNEL_PREFIX)
    };
    let record = |&analyses: &Analyses| {
        let (kernel, written) = (analyses.function, writes::of(analyses)?);
        Some(Record { kernel: kernel.name(), parameters: kernel.parameters().len(), written })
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
        for given in &self.written {
            match given {
                KernelPointer::Parameter(index) => write!(f, "p{index}_")?,
                KernelPointer::Field(index, offset) => write!(f, "p{index}o{offset}_")?,
            }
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
        let (parameters, mut written) = (word()?.parse().ok()?, BTreeSet::new());
        let length: usize = loop {
            match word()?.split_at_checked(1)? {
                ("k", length) => break length.parse().ok()?,
                ("p", given) => written.insert(match given.split_once('o') {
                    Some((index, offset)) => {
                        KernelPointer::Field(index.parse().ok()?, offset.parse().ok()?)
                    }
                    None => KernelPointer::Parameter(given.parse().ok()?),
                }),
                _ => return None,
            };
        };
        let kernel = std::str::from_utf8(rest.get(..length)?).ok()?.into();
        Some(Self { kernel, parameters, written })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn example() -> Record {
        let written = [KernelPointer::Parameter(2), KernelPointer::Field(1, 16)].into();
        Record { kernel: "__omp_offloading_1_2_k3_p4_l5".into(), parameters: 4, written }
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
