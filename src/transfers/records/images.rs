//! Finds the records in the device images that a host's module embeds.

use std::collections::HashMap;

use super::{MARK, Record};
use crate::llvm::{Instruction, Module};

/// How an image starts, in the version that has one image after each header. Its size follows.
const HEADER: [u8; 4] = [0x10, 0xff, 0x10, 0xad];
const HEADER_VERSION: u32 = 1;

/// For each kernel that all images have a record of, what it writes on any device.
#[derive(Default)]
pub struct Records(HashMap<String, Record>);

impl Records {
    pub fn of(module: Module) -> Self {
        let mut all = Self::default();
        // There is one for each source file, and so several at a link step.
        for embedded in module.constants_in(c".llvm.offloading") {
            let images = embedded.read_bytes(|bytes| {
                images(bytes)?.into_iter().map(Self::in_image).reduce(Self::shared)
            });
            for (kernel, record) in images.flatten().unwrap_or_default().0 {
                all.0.entry(kernel).or_insert(record.clone()).merge(record);
            }
        }
        all
    }

    pub fn for_launch(&self, launch: Instruction) -> Option<&Record> {
        self.0.get(launch.operand(4).name().strip_prefix('.')?.strip_suffix(".region_id")?)
    }

    fn in_image(image: &[u8]) -> Self {
        let starts =
            image.windows(MARK.len()).enumerate().filter(|(_, text)| *text == MARK.as_bytes());
        let records = starts.filter_map(|(start, _)| Record::parse(&image[start + MARK.len()..]));
        Self(records.map(|record| (record.kernel.clone(), record)).collect())
    }

    fn shared(mut self, mut other: Self) -> Self {
        self.0.retain(|kernel, record| {
            let twin = other.0.remove(kernel).filter(|twin| twin.parameters == record.parameters);
            twin.map(|twin| record.merge(twin)).is_some()
        });
        self
    }
}

fn images(mut rest: &[u8]) -> Option<Vec<&[u8]>> {
    let mut images = Vec::new();
    while !rest.is_empty() {
        let (version, fields) = rest.strip_prefix(&HEADER)?.split_first_chunk()?;
        let size = usize::try_from(u64::from_ne_bytes(*fields.first_chunk()?)).ok()?;
        (u32::from_ne_bytes(*version) == HEADER_VERSION && size > 0).then_some(())?;
        let (image, after) = rest.split_at_checked(size)?;
        images.push(image);
        rest = after;
    }
    Some(images)
}
