//! Arrays that the host allocates only so that it can map them. Their first upload carries nothing.

use super::constructs::{Construct, Section};
use crate::analysis::allocators::{is_malloc, is_operator_new};
use crate::analysis::pointer_uses::UseKind;
use crate::llvm::{Instruction, Opcode};
use crate::transfers::host::Host;
use crate::transfers::map_type as flag;

/// The allocation of a section that is uploaded, although the kernel only writes it, and the host
/// never touches it.
pub fn allocation(host: &Host, launch: &Construct, section: &Section) -> Option<Instruction> {
    let &[root] = &section.objects.roots[..] else { return None };
    (section.is_private && launch.is_unread(section) && launch.entry(section).ty.has(flag::TO))
        .then_some(())?;
    let is_blank =
        |&it: &Instruction| it.opcode() == Opcode::Alloca || is_malloc(it) || is_operator_new(it);
    let is_harmless = |kind| {
        matches!(
            kind,
            UseKind::StoredValue | UseKind::Free | UseKind::Compare | UseKind::LifetimeMarker
        )
    };
    let uses = &host.reach(root)?.uses;
    // In a loop, the section may be in an earlier run's block.
    let runs_once = |it: &Instruction| host.analyses.innermost_loop(it.block()).is_none();
    root.as_instruction()
        .filter(is_blank)
        .filter(runs_once)
        .filter(|_| uses.iter().all(|each| is_harmless(each.kind)))
}
