//! Chooses values for the parameters: small enough to run, with all statements running, and with
//! distinct subscripts at distinct addresses. Some runs make one loop long enough to leave its
//! first cache tile.

use fastrand::Rng;

use crate::isl::Result;
use crate::loops::ir::expr::{Atom, Condition, Expr, ParameterId};
use crate::loops::ir::{Ranges, Scop};

/// For each run, the stores that it aims at, and the value of its one large parameter.
const RUNS: [(f64, Option<i128>); 3] = [(3000.0, None), (300.0, None), (6000.0, Some(611))];

/// No run has more stores than this.
const MOST: f64 = 40_000.0;

const TRIES: usize = 150;

struct Estimate {
    /// All must hold.
    conditions: Vec<Condition>,
    /// For each statement: whether it runs, its stores, and the length of each of its loops.
    statements: Vec<(Condition, usize, Vec<Expr>)>,
    /// The parameters in those lengths.
    bounds: Vec<ParameterId>,
}

pub fn choose(scop: &Scop, parameters: usize) -> Result<Vec<Vec<i128>>> {
    let estimate = Estimate::of(scop)?;
    let bounds = &estimate.bounds;
    let nodes: usize = scop.statements.iter().map(|each| each.body.nodes.len()).sum();
    let (mut random, mut chosen) = (Rng::with_seed(nodes as u64), Vec::new());
    for (aim, large) in RUNS {
        let fixed = large.zip(random.choice(bounds).copied());
        let draw = |random: &mut Rng, index: usize| match fixed {
            Some((value, id)) if id.0 == index => value,
            _ if bounds.contains(&ParameterId(index)) || random.bool() => {
                (random.f64() * 4.0).exp() as i128 - 1
            }
            // A stride, perhaps of a stride.
            _ => 8 * 1009_i128.pow(random.u32(0..4)),
        };
        let mut sizes: Vec<i128> = (0..parameters).map(|index| draw(&mut random, index)).collect();
        let mut best = estimate.flaws(&sizes, aim);
        for _ in 0..TRIES * parameters {
            if best == (0, 0, 0) {
                break;
            }
            let (mut other, index) = (sizes.clone(), random.usize(..parameters));
            other[index] = draw(&mut random, index);
            // Sizes are often equal.
            if random.u8(..4) == 0 && fixed.is_none_or(|(_, id)| id.0 != index) {
                other[index] = sizes[random.usize(..parameters)];
            }
            let flaws = estimate.flaws(&other, aim);
            if flaws <= best {
                (sizes, best) = (other, flaws);
            }
        }
        if best.0 == 0 && !chosen.contains(&sizes) {
            chosen.push(sizes);
        }
    }
    Ok(chosen)
}

impl Estimate {
    fn of(scop: &Scop) -> Result<Self> {
        let (polyhedra, mut ranges) = (&scop.polyhedra, Ranges::new(scop));
        let facts = scop.facts.iter().map(|facts| polyhedra.is_inhabited(facts));
        let written = scop.array_ids().filter(|&array| scop.is_written(array));
        let conditions = facts
            .chain(written.map(|array| ranges.has_distinct_elements(array)))
            .collect::<Result<_>>()?;
        let mut statements = Vec::<(Condition, usize, Vec<Expr>)>::new();
        for (id, statement) in scop.statement_ids().zip(&scop.statements) {
            let length = |counter: &Expr| {
                polyhedra.range(counter, &statement.domain).map(|all| all.last - all.first + 1)
            };
            let (runs, lengths) = match statements.get(scop.first_alike(id).0) {
                Some((runs, _, lengths)) => (runs.clone(), lengths.clone()),
                None => {
                    let lengths = Expr::counters(statement.depth())
                        .iter()
                        .map(length)
                        .collect::<Result<_>>()?;
                    (polyhedra.is_inhabited(&statement.domain)?, lengths)
                }
            };
            statements.push((
                runs,
                statement.body.stores.len() + statement.body.nodes.len() / 20,
                lengths,
            ));
        }
        let lengths = statements.iter().flat_map(|(.., lengths)| lengths);
        let bounds = lengths.flat_map(Expr::parameters).collect();
        Ok(Self { conditions, statements, bounds })
    }

    /// What rules the sizes out, the statements that they leave idle, and the doublings from the aim.
    fn flaws(&self, sizes: &[i128], aim: f64) -> (usize, usize, usize) {
        let value_of = |atom: &Atom| if let Atom::Parameter(id) = atom { sizes[id.0] } else { 0 };
        let running = || self.statements.iter().filter(|(runs, ..)| runs.holds(&value_of));
        let stores = running().map(|(_, stores, lengths)| {
            lengths.iter().map(|length| length.evaluate(&value_of) as f64).product::<f64>()
                * *stores as f64
        });
        let stores = stores.sum::<f64>().max(1.0);
        // A loop takes time even around one that is empty.
        let longest = self.bounds.iter().map(|id| sizes[id.0] as f64).fold(0.0, f64::max);
        let excess = (stores.max(longest) / MOST).log2().ceil().max(0.0) as usize;
        let broken = self.conditions.iter().flat_map(|each| match each {
            Condition::All(parts) => &parts[..],
            _ => std::slice::from_ref(each),
        });
        let broken = broken.filter(|each| !each.holds(&value_of)).count();
        (
            broken + excess,
            self.statements.len() - running().count(),
            (stores / aim).log2().abs() as usize,
        )
    }
}
