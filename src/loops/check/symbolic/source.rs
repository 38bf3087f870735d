//! Runs the SCoP itself: each point of each domain in the source's order, and each store by itself.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::memory::{Cell, Contents};
use super::terms::{Evaluation, Inputs, Term};
use crate::isl::Result;
use crate::loops::ir::expr::{Atom, Expr};
use crate::loops::ir::{
    Access, ArrayId, Body, Leaf, Mapping, NodeId, Schedule, Scop, Statement, StatementId,
};

struct SourceRun<'r> {
    scop: &'r Scop<'r>,
    bodies: &'r [Body],
    sizes: &'r [i128],
    memory: Contents,
    /// For each scalar, the copy that was written last.
    scalars: FxHashMap<ArrayId, (Vec<i128>, Term)>,
    /// A scalar that is not set yet may hold anything. These are taken to hold what an element does.
    elements: IndexMap<ArrayId, &'r Access>,
    /// For each statement, the row and the offset of each access to memory.
    places: Vec<Vec<Option<[Expr; 2]>>>,
    statement: StatementId,
    point: &'r [i128],
}

pub fn run(scop: &Scop, schedule: &Schedule, sizes: &[i128]) -> Result<Contents> {
    let mut instances = Vec::new();
    for (id, statement) in scop.statement_ids().zip(&scop.statements) {
        let rank = |each| {
            scop.statements.iter().position(|other| other.loops.contains(each)).unwrap_or(id.0)
        };
        let ranks: Vec<i128> = statement.loops.iter().map(|each| rank(each) as i128).collect();
        for point in scop.polyhedra.points(&statement.domain, sizes)? {
            let time = ranks.iter().zip(&point).flat_map(|(&rank, &counter)| [rank, counter]);
            instances.push((Vec::from_iter(time.chain([id.0 as i128])), id, point));
        }
    }
    instances.sort();
    let leaves = schedule.leaves();
    let elements = leaves.iter().flat_map(Leaf::mappings).filter_map(|mapping| match mapping {
        Mapping::Element { scalar, element } => Some((*scalar, element)),
        _ => None,
    });
    let elements: IndexMap<ArrayId, &Access> = elements.collect();
    // A store that is a reduction with its scalar in an element must give the same term here.
    let with_reductions = |statement: &Statement| {
        let (mut body, mut mapped) = (Body::clone(&statement.body), Body::clone(&statement.body));
        elements.iter().for_each(|(&scalar, element)| mapped.redirect(scalar, element));
        body.stores
            .iter_mut()
            .zip(mapped.stores)
            .for_each(|(own, store)| own.reduction = store.reduction);
        body
    };
    let bodies: Vec<Body> = scop.statements.iter().map(with_reductions).collect();
    let places = scop
        .statements
        .iter()
        .map(|each| each.body.accesses().map(|access| place(scop, access)).collect());
    let mut run = SourceRun {
        scop,
        sizes,
        memory: Contents::default(),
        scalars: FxHashMap::default(),
        bodies: &bodies,
        elements,
        places: places.collect(),
        statement: StatementId(0),
        point: &[],
    };
    for (_, statement, point) in &instances {
        (run.statement, run.point) = (*statement, point);
        run.instance();
    }
    for (&array, (_, value)) in
        run.scalars.iter().filter(|(array, _)| scop.array(**array).is_live_out)
    {
        run.memory.store(scop, Cell::scalar(array), 1, *value);
    }
    Ok(run.memory)
}

fn place(scop: &Scop, access: &Access) -> Option<[Expr; 2]> {
    Some([scop.entry(access).unwrap_or_default(), scop.offset(access)?])
}

impl<'r> SourceRun<'r> {
    fn body(&self) -> &'r Body {
        &self.bodies[self.statement.0]
    }

    fn instance(&mut self) {
        let body = self.body();
        for (index, store) in body.stores.iter().enumerate().filter(|(_, store)| !store.is_spill) {
            let Some(value) = Evaluation::new(body).stored(index, self) else { continue };
            if store.opaque.iter().any(Access::writes) {
                self.memory.effects = self.memory.effects.with(value);
            }
            match self.cell(&store.write, body.reads.len() + index) {
                Some(cell) => self.memory.store(self.scop, cell, store.write.ty.bytes, value),
                None => drop(
                    self.scalars.insert(store.write.array, (self.subscripts(&store.write), value)),
                ),
            }
        }
    }

    fn number(&self, expr: &Expr) -> i128 {
        expr.evaluate(&|atom| match atom {
            Atom::Parameter(id) => self.sizes[id.0],
            Atom::Counter(dim) => self.point[*dim],
            _ => unreachable!("a SCoP has no variables"),
        })
    }

    fn subscripts(&self, access: &Access) -> Vec<i128> {
        access.subscripts.iter().map(|each| self.number(each)).collect()
    }

    fn cell_at(&self, array: ArrayId, [row, offset]: &[Expr; 2]) -> Cell {
        Cell { array, row: self.number(row), offset: self.number(offset) }
    }

    fn cell(&self, access: &Access, index: usize) -> Option<Cell> {
        self.places[self.statement.0][index].as_ref().map(|place| self.cell_at(access.array, place))
    }

    fn scalar(&self, access: &Access) -> Term {
        let own =
            self.scalars.get(&access.array).filter(|(copy, _)| *copy == self.subscripts(access));
        own.map(|(_, value)| *value).unwrap_or_else(|| {
            let element = self
                .elements
                .get(&access.array)
                .and_then(|each| Some((each.array, place(self.scop, each)?)));
            let cell = element
                .map_or(Cell::scalar(access.array), |(array, place)| self.cell_at(array, &place));
            self.memory.peek(self.scop, cell, access.ty.bytes)
        })
    }
}

impl Inputs for SourceRun<'_> {
    fn index(&mut self, _: NodeId, expr: &Expr) -> i128 {
        self.number(expr)
    }

    fn read(&mut self, read: usize) -> Term {
        let access = &self.body().reads[read];
        match self.cell(access, read) {
            Some(cell) => self.memory.load(self.scop, cell, access.ty.bytes),
            None => self.scalar(access),
        }
    }

    fn old(&mut self, store: usize) -> Term {
        let (body, write) = (self.body(), &self.body().stores[store].write);
        let cell = self.cell(write, body.reads.len() + store);
        cell.map_or_else(
            || self.scalar(write),
            |cell| self.memory.peek(self.scop, cell, write.ty.bytes),
        )
    }
}
