//! Searches again for short rows. There LLVM's vector loop spends its time on its start and its
//! remainder, and the operands that all rows share could stay in registers.

use super::samples::Sampler;
use crate::loops::rejection::Result;
use crate::loops::search::cost::profile::Profile;
use crate::loops::search::cost::shape::Shape;
use crate::loops::search::cost::tuning::{SHORT_ROW, USUAL_PROBE};
use crate::loops::search::cost::work::Work;
use crate::loops::search::nests::Nests;
use crate::loops::search::setting::Setting;
use crate::options::Feature;

/// Gives a second chance to a nest that gains nothing at large sizes.
pub fn reconsider(setting: &Setting, nests: &mut Nests) -> Result<()> {
    let is_open = setting.allows(Feature::Versions)
        && sharing(nests).is_some()
        && nests.all[0].best.changes.is_empty();
    if is_open {
        nests.measure(setting)?;
        probe(nests).inspect(|shape| nests.prefer(setting, shape));
    }
    Ok(())
}

/// The nests must have been measured.
pub fn probe(nests: &Nests) -> Option<Shape> {
    let (profile, work) = sharing(nests)?;
    let ends = work.lengths.last()?.parameters();
    let extent = |id| if ends.contains(&id) { SHORT_ROW } else { USUAL_PROBE };
    Sampler::new([profile].into_iter()).probe(extent)
}

/// The only statement, if its rows have such operands and may be short.
fn sharing(nests: &Nests) -> Option<(&Profile, &Work)> {
    let [nest] = &nests.all[..] else { return None };
    let [work] = nest.original.works() else { return None };
    let rows = work.depth().checked_sub(2)?;
    (work.unknown.has(rows + 1) && work.keeps_operands(rows + 1, rows))
        .then_some((&nest.original, work))
}
