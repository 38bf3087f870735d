//! Offers a function's regions to a visitor, from the largest to the smallest that it can use.

use super::detect::{Nest, Region};
use super::rejection::{Reason, Rejection, Result};
use crate::llvm::{Loop, LoopForest};

pub trait Visitor {
    /// Whether a loop is worth a look. If not, neither are the loops inside it.
    fn wants(&mut self, source: Loop) -> bool;

    /// A rejected sequence is offered again nest by nest, and a rejected nest by its inner loops.
    fn visit(&mut self, region: &Region) -> Result<()>;

    fn rejected(&mut self, source: Loop, why: &Rejection);
}

pub fn walk(forest: &LoopForest, parent: Option<Loop>, visitor: &mut impl Visitor) {
    let wanted: Vec<Loop> =
        forest.children(parent).iter().copied().filter(|&source| visitor.wants(source)).collect();
    let mut rest = &wanted[..];
    while !rest.is_empty() {
        let longest = longest_region(forest, rest).ok().filter(|region| region.nests().count() > 1);
        let (taken, later) =
            rest.split_at(longest.as_ref().map_or(1, |region| region.nests().count()));
        if longest.is_none_or(|region| visitor.visit(&region).is_err()) {
            taken.iter().for_each(|&source| alone(forest, source, visitor));
        }
        rest = later;
    }
}

fn alone(forest: &LoopForest, source: Loop, visitor: &mut impl Visitor) {
    if let Err(why) = longest_region(forest, &[source]).and_then(|region| visitor.visit(&region)) {
        visitor.rejected(source, &why);
        // Each inner loop would get a quota of its own, and would be likely to use it up.
        if why.reason != Reason::QuotaExhausted {
            walk(forest, Some(source), visitor);
        }
    }
}

/// The region of the first loop, and of as many of the next as follow it directly. A capture changes
/// the edges around a region, so none is kept across one.
pub fn longest_region(forest: &LoopForest, loops: &[Loop]) -> Result<Region> {
    let mut region = Region::of(Nest::find(forest, loops[0])?);
    region.check_entry()?;
    for &next in &loops[1..] {
        if !Nest::find(forest, next).is_ok_and(|nest| region.extend(forest, &nest)) {
            break;
        }
    }
    Ok(region)
}
