//! Dominators in one iteration of a loop, whose parts are in topological order.

use crate::llvm::Block;

/// Parts are numbered from the header. One more number stands for the end of the iteration.
pub struct Graph {
    pub successors: Vec<Vec<usize>>,
    pub dominator: Vec<usize>,
    pub post_dominator: Vec<usize>,
}

impl Graph {
    /// From each part's entry and successors.
    pub fn of(parts: &[(Block, Vec<Block>)]) -> Self {
        let end = parts.len();
        let index_of = |to: &Block| {
            parts.iter().position(|(entry, _)| entry == to).filter(|&at| at != 0).unwrap_or(end)
        };
        let successors: Vec<Vec<usize>> =
            parts.iter().map(|(_, targets)| targets.iter().map(index_of).collect()).collect();

        let mut dominator = vec![0; end];
        for part in 1..end {
            let predecessors = (0..part).filter(|&from| successors[from].contains(&part));
            dominator[part] =
                predecessors.reduce(|a, b| meet(&dominator, a, b, usize::gt)).unwrap_or(0);
        }
        let mut post_dominator = vec![end; end + 1];
        for part in (0..end).rev() {
            let next = successors[part].iter().copied();
            post_dominator[part] =
                next.reduce(|a, b| meet(&post_dominator, a, b, usize::lt)).unwrap_or(end);
        }
        Self { successors, dominator, post_dominator }
    }

    /// An earlier part that runs exactly when this one does.
    pub fn equivalent(&self, part: usize) -> Option<usize> {
        Some(self.dominator[part]).filter(|&earlier| self.post_dominator[earlier] == part)
    }

    /// The parts from `entry` up to its post-dominator, unless an edge leads into their middle.
    pub fn diamond(&self, entry: usize) -> Option<Vec<usize>> {
        let mut members = vec![entry];
        for part in entry + 1..self.post_dominator[entry] {
            let mut sources = (0..part).filter(|&from| self.successors[from].contains(&part));
            if sources.clone().any(|from| members.contains(&from)) {
                sources.all(|from| members.contains(&from)).then(|| members.push(part))?;
            }
        }
        Some(members)
    }
}

/// The nearest common ancestor, found by moving the node that is behind.
fn meet(
    tree: &[usize],
    mut a: usize,
    mut b: usize,
    is_behind: fn(&usize, &usize) -> bool,
) -> usize {
    while a != b {
        if is_behind(&a, &b) { a = tree[a] } else { b = tree[b] }
    }
    a
}
