//! Makes a statement of each store, and of each write to a scalar that some statement needs.
//!
//! A phi is a scalar that is written on its incoming edges. Each such write is followed at once by
//! the phi, so the scalar always holds the phi's current value, and any use can read it.

use std::collections::{HashMap, VecDeque};
use std::rc::Rc;

use super::assumptions::Obligations;
use super::coalescing::{Coalescer, Home, Placed};
use super::demotion::demote;
use super::domains::{Place, Places};
use super::evolution::{Evolution, Given};
use super::forward::Tree;
use super::interiors::Interiors;
use super::invariants::Hoisting;
use super::memory::Memory;
use super::subregions::common_value;
use super::{
    Access, AccessKind, Array, ArrayId, Enclosed, Extent, LiveOut, LoopId, ScalarKind, Statement,
    Storage, Task, common_depth, results, value_type, windows,
};
use crate::llvm::{Block, Instruction, Loop, Type, Value};
use crate::loops::detect::{Region, Subregion};
use crate::loops::expr::{Expr, Interval};
use crate::loops::limits;
use crate::loops::polyhedra::Polyhedra;
use crate::loops::rejection::{Reason, Result};

/// A phi, or one field of a phi of structs.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Phi {
    pub of: Instruction,
    pub field: Option<u32>,
}

/// What a scalar holds.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Scalar {
    Phi(Phi),
    /// An instruction's value, saved where it is computed.
    Saved(Instruction),
    /// The value that an instruction has when a loop ends.
    Last(Instruction, LoopId),
    /// A phi's next value, kept aside at a position while the phis before it are set.
    Next(Phi, usize),
    /// The value that an instruction has when the SCoP ends.
    Result(Instruction),
    /// The outputs of a subregion, by its index.
    Outputs(usize),
    ReadOnly(Value),
}

/// What a statement computes.
#[derive(Clone, Copy)]
pub enum Source {
    Value(Value),
    /// A phi's next value, from where it was kept aside.
    Aside(Phi, usize),
    /// All that a subregion does.
    Subregion(usize),
    /// The value that a subregion has chosen for a phi of its exit.
    Merged(usize, Instruction),
}

/// A statement that is yet to be built.
#[derive(Clone)]
pub struct Assignment<'c> {
    pub place: Place<'c>,
    pub position: usize,
    /// Orders the assignments at one position.
    rank: Option<(usize, Option<u32>)>,
    pub source: Source,
    /// The blocks in which, or at whose end, it runs.
    pub blocks: Vec<Block>,
    /// The exit of the loop that it comes just after.
    pub leaves_to: Option<Block>,
    pub origin: Instruction,
    /// `None` for the store `origin`.
    pub scalar: Option<Scalar>,
}

pub struct Built<'c> {
    /// A loop that the source does not have is listed as the one around it.
    pub loops: Vec<Loop>,
    pub arrays: Vec<Array>,
    pub statements: Vec<Statement<'c>>,
    pub results: Vec<LiveOut>,
    pub padded: Vec<(ArrayId, Interval)>,
}

pub struct Builder<'a, 'c> {
    pub task: Task<'a>,
    pub polyhedra: &'a Polyhedra<'c>,
    pub evolution: &'a Evolution<'a>,
    pub places: &'a Places<'c>,
    pub memory: &'a Memory,
    pub obligations: &'a mut Obligations<'c>,
    pub enclosed: Vec<Rc<Enclosed>>,
    region: &'a Region,
    arrays: Vec<Array>,
    scalars: HashMap<Scalar, ArrayId>,
    pending: VecDeque<Assignment<'c>>,
}

impl Phi {
    pub fn whole(of: Instruction) -> Self {
        Self { of, field: None }
    }

    /// Orders the writes on one edge.
    fn rank(self) -> (usize, Option<u32>) {
        (self.of.block().phis().take_while(|&other| other != self.of).count(), self.field)
    }
}

impl<'c> Assignment<'c> {
    /// The one field of its source that it writes, if not all.
    pub fn field(&self) -> Option<u32> {
        match self.scalar? {
            Scalar::Phi(phi) | Scalar::Next(phi, _) => phi.field,
            _ => None,
        }
    }

    fn at(
        places: &Places<'c>,
        origin: Instruction,
        source: Source,
        scalar: Option<Scalar>,
    ) -> Self {
        let (place, position) = (places.of(origin).clone(), places.positions[&origin]);
        Self {
            blocks: vec![place.block],
            leaves_to: None,
            place,
            position,
            rank: None,
            source,
            origin,
            scalar,
        }
    }

    fn on(place: &Place<'c>, origin: Instruction, source: Source, scalar: Scalar) -> Self {
        let rank = match scalar {
            Scalar::Phi(phi) => Some(phi.rank()),
            _ => None,
        };
        Self {
            blocks: vec![place.block],
            leaves_to: None,
            place: place.clone(),
            position: place.position,
            rank,
            source,
            origin,
            scalar: Some(scalar),
        }
    }
}

impl<'a, 'c> Builder<'a, 'c> {
    pub fn new(
        task: Task<'a>,
        polyhedra: &'a Polyhedra<'c>,
        evolution: &'a Evolution<'a>,
        places: &'a Places<'c>,
        memory: &'a Memory,
        region: &'a Region,
        obligations: &'a mut Obligations<'c>,
    ) -> Self {
        let enclose = |(subregion, _): &(Rc<Subregion>, _)| {
            Rc::new(Enclosed::of(task.analyses, evolution.invariants, subregion.clone()))
        };
        Self {
            task,
            polyhedra,
            evolution,
            places,
            memory,
            obligations,
            region,
            enclosed: places.subregions.iter().map(enclose).collect(),
            arrays: memory.arrays.clone(),
            scalars: HashMap::new(),
            pending: VecDeque::new(),
        }
    }

    pub fn build(mut self) -> Result<Built<'c>> {
        for &writer in &self.memory.writers {
            match (self.places.subregion_of(writer), self.memory.element(writer)) {
                (Some(index), _) => drop(self.scalar(Scalar::Outputs(index))?),
                (None, None) => drop(self.scalar(Scalar::Saved(writer))?),
                (None, Some(_)) => self.pending.push_back(Assignment::at(
                    self.places,
                    writer,
                    Source::Value(writer.operand(0)),
                    None,
                )),
            }
        }
        let results = self.results()?;

        let mut placed = Placed::new();
        while let Some(assignment) = self.pending.pop_front() {
            if placed.len() == limits::STATEMENTS {
                return Err(Reason::TooLarge("statements").into());
            }
            if !assignment.place.domain.is_empty()? {
                placed.push((assignment.clone(), self.statement(assignment)?));
            }
        }
        placed.sort_by_key(|(assignment, _)| (assignment.position, assignment.rank));
        let (mut statements, coalesced) =
            Coalescer { invariants: self.evolution.invariants, homes: self.homes(), placed }
                .run()?;
        for (index, array) in self.arrays.iter().enumerate() {
            if matches!(array.storage, Storage::Scalar { kind: ScalarKind::Phi, .. })
                && !coalesced.contains(&ArrayId(index))
            {
                demote(ArrayId(index), &mut statements);
            }
        }
        self.order_around_stalls(&mut statements);
        let mut built = Built {
            loops: self.places.loops.clone(),
            arrays: self.arrays,
            statements,
            results,
            padded: Vec::new(),
        };
        built.expand_blocks(self.polyhedra, self.evolution, self.places, self.obligations);
        let Self { polyhedra, evolution, places, memory, .. } = self;
        built.split_borders(&Interiors { polyhedra, evolution, places, memory })?;
        windows::centre(self.polyhedra, &mut built.statements)?;
        built.split_swapped_tables(self.polyhedra, &self.memory.swapped_tables)?;
        built.separate_swaps(&self.memory.cells);
        built.privatize_scalars();
        Ok(built)
    }

    fn homes(&self) -> HashMap<ArrayId, Home> {
        let home = |(scalar, &array): (&Scalar, _)| {
            let (block, exiting) = match *scalar {
                Scalar::Phi(phi) if self.evolution.invariants.contains(phi.of.block()) => {
                    (phi.of.block(), Vec::new())
                }
                Scalar::Last(_, LoopId(ended)) => {
                    (self.places.ends[ended].exit, self.places.ends[ended].exiting.clone())
                }
                _ => return None,
            };
            Some((array, Home { block, exiting }))
        };
        self.scalars.iter().filter_map(home).collect()
    }

    /// A stall writes other memory. If every statement reads that, none can overtake it.
    fn order_around_stalls(&mut self, statements: &mut [Statement]) {
        for &stall in &self.evolution.invariants.stalls {
            let place =
                Place { position: self.places.positions[&stall], ..self.places.of(stall).clone() };
            self.obligations.stall(place, stall);
            let mut accesses = self.memory.accesses(stall).unwrap_or_default().iter();
            let is_elsewhere = |access: &&Given<Access>| {
                matches!(self.arrays[access.value.array.0].storage, Storage::Elsewhere)
            };
            let Some(write) = accesses.find(is_elsewhere) else { continue };
            let read = Access { kind: AccessKind::Read, ..write.value.clone() };
            for statement in statements.iter_mut().filter(|each| !each.touches.contains(&read)) {
                statement.touches.push(read.clone());
            }
        }
    }

    fn results(&mut self) -> Result<Vec<LiveOut>> {
        let (invariants, mut results) = (self.evolution.invariants, Vec::new());
        for phi in results::exit_phis(self.region) {
            results.push(LiveOut::Phi(phi, self.scalar(Scalar::Phi(Phi::whole(phi)))?.array));
        }
        for instruction in results::escaping(self.task.analyses, invariants, self.region) {
            results.push(match invariants.hoisting(instruction.value()) {
                Some(Hoisting::Settled) => LiveOut::Hoisted(instruction),
                _ => LiveOut::Value(instruction, self.scalar(Scalar::Result(instruction))?.array),
            });
        }
        Ok(results)
    }

    fn statement(&mut self, assignment: Assignment<'c>) -> Result<Statement<'c>> {
        let mut tree = Tree::build(self, &assignment)?;
        if let Some(Scalar::Phi(phi)) = assignment.scalar
            && self.reads_earlier_phi(&tree, phi)
        {
            let (scalar, source) = (
                Some(Scalar::Next(phi, assignment.position)),
                Source::Aside(phi, assignment.position),
            );
            self.pending.push_back(Assignment { rank: None, scalar, ..assignment.clone() });
            tree = Tree::build(self, &Assignment { source, ..assignment.clone() })?;
        }
        let Assignment { place, origin, scalar, .. } = assignment;
        let mut write = match scalar {
            Some(scalar) => self.scalar(scalar)?,
            None => self.obligations.rely_on(
                self.memory.element(origin).expect("the store runs"),
                &place,
                origin,
            ),
        };
        // Whichever way the tests go, one of a phi's writes runs.
        let is_sure = tree.guard.is_none() || matches!(scalar, Some(Scalar::Phi(_)));
        write.kind = if is_sure { AccessKind::MustWrite } else { AccessKind::MayWrite };
        let Tree { nodes, reads, guard, value, touches, uses, forwarded } = tree;
        let Place { loops, domain, .. } = place;
        Ok(Statement {
            loops,
            domain,
            nodes,
            reads,
            guard,
            value,
            write,
            touches,
            uses,
            forwarded,
            border: None,
            source: Some(origin),
            origin: None,
        })
    }

    /// The phis of a block change all at once, but their statements run one after another.
    fn reads_earlier_phi(&self, tree: &Tree, phi: Phi) -> bool {
        let is_earlier =
            |other: &Phi| other.of.block() == phi.of.block() && other.rank() < phi.rank();
        self.scalars.iter().any(|(scalar, &array)| {
            tree.reads.iter().any(|read| read.array == array)
                && matches!(scalar, Scalar::Phi(other) if is_earlier(other))
        })
    }

    /// A read of a scalar. The first one queues the statements that write it.
    pub fn scalar(&mut self, scalar: Scalar) -> Result<Access> {
        let (name, kind, ty) = self.describe(scalar);
        if !self.scalars.contains_key(&scalar) {
            let mut name = name.unwrap_or_else(|| format!("scalar{}", self.scalars.len()));
            while self.arrays.iter().any(|array| array.name == name) {
                name.push('\'');
            }
            self.scalars.insert(scalar, ArrayId(self.arrays.len()));
            self.arrays.push(Array { name, storage: Storage::Scalar { kind, ty, private: 0 } });
            let writes = self.writes_of(scalar)?;
            self.pending.extend(writes);
        }
        let (array, kind) = (self.scalars[&scalar], AccessKind::Read);
        Ok(Access {
            array,
            kind,
            subscripts: Vec::new(),
            extent: Extent::one(),
            only_if: Vec::new(),
            ty,
            alignment: None,
        })
    }

    fn describe(&self, scalar: Scalar) -> (Option<String>, ScalarKind, Type) {
        let (of, kind) = match scalar {
            Scalar::ReadOnly(value) => {
                return (value.source_name(), ScalarKind::ReadOnly(value), value.ty());
            }
            Scalar::Outputs(index) => {
                let Enclosed { outputs, ty, .. } = &*self.enclosed[index];
                let kind = if outputs.is_empty() { ScalarKind::Dummy } else { ScalarKind::Value };
                return (Some(format!("region{index}")), kind, *ty);
            }
            Scalar::Phi(phi) | Scalar::Next(phi, _) => {
                let kind = match scalar {
                    Scalar::Next(..) => ScalarKind::Value,
                    _ if self.evolution.invariants.contains(phi.of.block()) => ScalarKind::Phi,
                    _ => ScalarKind::ExitPhi,
                };
                let ty = phi.field.map_or(phi.of.ty(), |field| phi.of.ty().field(field));
                return (phi.of.value().source_name(), kind, ty);
            }
            Scalar::Saved(of) if of.ty().is_void() => (of, ScalarKind::Dummy),
            Scalar::Saved(of) | Scalar::Last(of, _) | Scalar::Result(of) => (of, ScalarKind::Value),
        };
        (of.value().source_name(), kind, value_type(of))
    }

    fn writes_of(&self, scalar: Scalar) -> Result<Vec<Assignment<'c>>> {
        let (places, own) = (self.places, |of: Instruction| Source::Value(of.value()));
        Ok(match scalar {
            Scalar::Phi(phi) => self.phi_writes(phi)?,
            Scalar::Saved(of) => vec![Assignment::at(places, of, own(of), Some(scalar))],
            Scalar::Last(of, ended) => {
                let end = &places.ends[ended.0];
                let edges = end.exiting.iter().map(|&from| &places.edges[&(from, end.exit)]);
                edges.map(|edge| Assignment::on(edge, of, own(of), scalar)).collect()
            }
            Scalar::Next(..) | Scalar::ReadOnly(_) => Vec::new(),
            Scalar::Result(of) => {
                let end = Place {
                    position: usize::MAX,
                    block: self.region.exit(),
                    ..places.before.clone()
                };
                vec![Assignment::on(&end, of, own(of), scalar)]
            }
            Scalar::Outputs(index) => {
                let origin = self.enclosed[index].subregion.blocks[0].terminator();
                vec![Assignment::at(places, origin, Source::Subregion(index), Some(scalar))]
            }
        })
    }

    fn phi_writes(&self, part: Phi) -> Result<Vec<Assignment<'c>>> {
        let (phi, block, places) = (part.of, part.of.block(), self.places);
        let write = |place, source| Assignment::on(place, phi, source, Scalar::Phi(part));
        let common = |sources: &[_]| common_value(phi, sources).map(Source::Value);
        let mut writes = Vec::new();
        let mut edges = block.predecessors();
        if block == self.region.entry() {
            let several =
                || Reason::UnsupportedInstruction("a phi with several start values".into()).at(phi);
            writes
                .push(write(&places.before, common(&self.region.entering()).ok_or_else(several)?));
        }
        // A write that is the same on all exits of a loop does not belong inside that loop.
        for end in places.ends.iter().filter(|end| end.exit == block) {
            if let Some(source) = common(&end.exiting) {
                writes.push(Assignment {
                    blocks: end.exiting.clone(),
                    leaves_to: Some(block),
                    ..write(&end.after, source)
                });
                edges.retain(|from| !end.exiting.contains(from));
            }
        }
        for (index, (subregion, after)) in places.subregions.iter().enumerate() {
            if subregion.exit == block {
                writes.push(write(
                    after,
                    common(&subregion.exiting).unwrap_or(Source::Merged(index, phi)),
                ));
            }
        }
        for from in edges {
            let (edge, value) = (places.edges.get(&(from, block)), phi.incoming_from(from));
            writes.extend(edge.zip(value).map(|(edge, value)| write(edge, Source::Value(value))));
        }
        Ok(writes)
    }
}

impl Built<'_> {
    /// A new loop, which is known to the user as another.
    pub(super) fn copy_loop(&mut self, of: LoopId) -> LoopId {
        self.loops.push(self.loops[of.0]);
        LoopId(self.loops.len() - 1)
    }

    /// A definition dominates its uses. So in each iteration of a loop that contains all accesses
    /// to a scalar, the scalar is written before it is read.
    fn privatize_scalars(&mut self) {
        for (index, array) in self.arrays.iter_mut().enumerate() {
            let (id, Storage::Scalar { private, kind, .. }) = (ArrayId(index), &mut array.storage)
            else {
                continue;
            };
            let users =
                self.statements.iter().filter(|s| s.accesses().any(|access| access.array == id));
            let shared = users.map(|s| &s.loops[..]).reduce(|a, b| &a[..common_depth(a, b)]);
            *private = if matches!(kind, ScalarKind::ExitPhi | ScalarKind::ReadOnly(_)) {
                0
            } else {
                shared.map_or(0, <[LoopId]>::len)
            };
            for statement in &mut self.statements {
                let accesses = statement.reads.iter_mut().chain([&mut statement.write]);
                for access in accesses.filter(|access| access.array == id) {
                    access.subscripts = (0..*private).map(Expr::counter).collect();
                }
            }
        }
    }
}
