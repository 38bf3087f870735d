//! Makes a statement of each store, and of each write to a scalar that some statement needs.
//!
//! A phi is a scalar that is written on its incoming edges. Each such write is followed at once by
//! the phi, so the scalar always holds the phi's current value, and any use can read it.

use std::collections::{HashMap, VecDeque};

use super::assumptions::Obligations;
use super::demotion::demote;
use super::domains::{Place, Places};
use super::evolution::{Evolution, agreed};
use super::forward::Tree;
use super::memory::Memory;
use super::{
    Access, AccessKind, Array, ArrayId, LiveOut, LoopId, ScalarKind, Statement, Storage,
    common_depth,
};
use crate::llvm::{Block, Instruction, Opcode, Value};
use crate::loops::detect::Region;
use crate::loops::expr::Expr;
use crate::loops::limits;
use crate::loops::polyhedra::Polyhedra;
use crate::loops::rejection::{Reason, Result};

/// What a scalar holds.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Scalar {
    Phi(Instruction),
    /// An instruction's value, saved where it is computed.
    Saved(Instruction),
    /// The value that an instruction has when a loop ends.
    Last(Instruction, LoopId),
    /// A phi's next value, kept aside at a position while the phis before it are set.
    Next(Instruction, usize),
    /// The value that an instruction has when the SCoP ends.
    Result(Instruction),
}

/// A statement that is yet to be built.
#[derive(Clone)]
pub struct Assignment<'c> {
    pub place: Place<'c>,
    pub position: usize,
    /// Orders the assignments at one position.
    rank: usize,
    pub value: Value,
    pub origin: Instruction,
    /// `None` for the store `origin`.
    pub scalar: Option<Scalar>,
}

pub struct Built<'c> {
    pub arrays: Vec<Array>,
    pub statements: Vec<Statement<'c>>,
    pub results: Vec<LiveOut>,
}

pub struct Builder<'a, 'c> {
    pub polyhedra: &'a Polyhedra<'c>,
    pub evolution: &'a Evolution<'a>,
    pub places: &'a Places<'c>,
    pub memory: &'a Memory,
    pub obligations: &'a mut Obligations<'c>,
    region: &'a Region,
    arrays: Vec<Array>,
    scalars: HashMap<Scalar, ArrayId>,
    pending: VecDeque<Assignment<'c>>,
}

pub fn build<'c>(
    polyhedra: &Polyhedra<'c>,
    evolution: &Evolution,
    places: &Places<'c>,
    memory: &Memory,
    region: &Region,
    obligations: &mut Obligations<'c>,
) -> Result<Built<'c>> {
    let (arrays, scalars, pending) = (memory.arrays.clone(), HashMap::new(), VecDeque::new());
    let mut builder = Builder {
        polyhedra,
        evolution,
        places,
        memory,
        obligations,
        region,
        arrays,
        scalars,
        pending,
    };
    for &store in &memory.stores {
        builder.pending.push_back(Assignment::at(places, store, store.operand(0), None));
    }
    let results = builder.results()?;

    let mut statements = Vec::new();
    while let Some(assignment) = builder.pending.pop_front() {
        if statements.len() == limits::STATEMENTS {
            return Err(Reason::TooLarge("statements").into());
        }
        if !assignment.place.domain.is_empty()? {
            statements
                .push(((assignment.position, assignment.rank), builder.statement(assignment)?));
        }
    }
    statements.sort_by_key(|(order, _)| *order);
    let mut statements = statements.into_iter().map(|(_, statement)| statement).collect();
    for (index, array) in builder.arrays.iter().enumerate() {
        if matches!(array.storage, Storage::Scalar { kind: ScalarKind::Phi, .. }) {
            demote(ArrayId(index), &mut statements);
        }
    }
    let mut built = Built { arrays: builder.arrays, statements, results };
    built.privatize_scalars();
    Ok(built)
}

impl<'c> Assignment<'c> {
    fn at(places: &Places<'c>, origin: Instruction, value: Value, scalar: Option<Scalar>) -> Self {
        let (place, position) = (places.of(origin).clone(), places.positions[&origin]);
        Self { place, position, rank: 0, value, origin, scalar }
    }

    fn on(place: &Place<'c>, origin: Instruction, value: Value, scalar: Scalar) -> Self {
        let rank = match scalar {
            Scalar::Phi(phi) => 1 + phi.block().phis().take_while(|&other| other != phi).count(),
            _ => 0,
        };
        Self {
            place: place.clone(),
            position: place.position,
            rank,
            value,
            origin,
            scalar: Some(scalar),
        }
    }
}

impl<'c> Builder<'_, 'c> {
    fn results(&mut self) -> Result<Vec<LiveOut>> {
        let (invariants, last) = (self.evolution.invariants, self.region.last());
        let merged = |phi: &Instruction| {
            agreed(last.exiting.iter().filter_map(|&from| phi.incoming_from(from)))
        };
        let exit_phis: Vec<Instruction> =
            last.exit.phis().filter(|phi| merged(phi).is_none()).collect();
        let mut results = Vec::new();
        for &phi in &exit_phis {
            results.push(LiveOut::Phi(phi, self.scalar(Scalar::Phi(phi))?.array));
        }
        // A phi uses its value in the block that the value comes from. Exit phis have their scalars.
        let is_outside = |user: Instruction, value: Value| {
            let is_after = !invariants.contains(user.block()) && !exit_phis.contains(&user);
            let comes_from_outside = |&(incoming, from): &(Value, Block)| {
                incoming == value && !invariants.contains(from)
            };
            is_after
                || user.opcode() == Opcode::Phi && user.incoming().iter().any(comes_from_outside)
        };
        for instruction in self.region.blocks().into_iter().flat_map(Block::instructions) {
            let value = instruction.value();
            if !value.users().into_iter().any(|user| is_outside(user, value)) {
                continue;
            }
            results.push(match invariants.is_invariant(value) {
                true => LiveOut::Hoisted(instruction),
                false => {
                    LiveOut::Value(instruction, self.scalar(Scalar::Result(instruction))?.array)
                }
            });
        }
        Ok(results)
    }

    fn statement(&mut self, assignment: Assignment<'c>) -> Result<Statement<'c>> {
        let mut tree = Tree::build(self, &assignment)?;
        if let Some(Scalar::Phi(phi)) = assignment.scalar
            && self.reads_earlier_phi(&tree, phi)
        {
            let aside = Scalar::Next(phi, assignment.position);
            self.pending.push_back(Assignment {
                rank: 0,
                scalar: Some(aside),
                ..assignment.clone()
            });
            tree = Tree::of_scalar(self, &assignment, aside)?;
        }
        let Assignment { place, origin, scalar, .. } = assignment;
        let mut write = match scalar {
            Some(scalar) => self.scalar(scalar)?,
            None => self
                .obligations
                .rely_on(self.memory.access(origin)?.expect("the store runs"), &place),
        };
        write.kind =
            if tree.guard.is_some() { AccessKind::MayWrite } else { AccessKind::MustWrite };
        let Tree { nodes, reads, guard, value } = tree;
        Ok(Statement {
            loops: place.loops,
            domain: place.domain,
            nodes,
            reads,
            guard,
            value,
            write,
        })
    }

    /// The phis of a block change all at once, but their statements run one after another.
    fn reads_earlier_phi(&self, tree: &Tree, phi: Instruction) -> bool {
        let earlier = phi.block().phis().take_while(|&other| other != phi);
        let mut arrays = earlier.filter_map(|other| self.scalars.get(&Scalar::Phi(other)));
        arrays.any(|&array| tree.reads.iter().any(|read| read.array == array))
    }

    /// A read of a scalar. The first one queues the statements that write it.
    pub fn scalar(&mut self, scalar: Scalar) -> Result<Access> {
        let (Scalar::Phi(of)
        | Scalar::Saved(of)
        | Scalar::Last(of, _)
        | Scalar::Next(of, _)
        | Scalar::Result(of)) = scalar;
        if !self.scalars.contains_key(&scalar) {
            let kind = match scalar {
                Scalar::Phi(_) if !self.evolution.invariants.contains(of.block()) => {
                    ScalarKind::ExitPhi
                }
                Scalar::Phi(_) => ScalarKind::Phi,
                _ => ScalarKind::Value,
            };
            let name =
                of.value().source_name().unwrap_or_else(|| format!("scalar{}", self.scalars.len()));
            self.scalars.insert(scalar, ArrayId(self.arrays.len()));
            self.arrays
                .push(Array { name, storage: Storage::Scalar { kind, ty: of.ty(), private: 0 } });
            let writes = self.writes_of(scalar)?;
            self.pending.extend(writes);
        }
        let array = self.scalars[&scalar];
        Ok(Access {
            array,
            kind: AccessKind::Read,
            subscripts: Vec::new(),
            ty: of.ty(),
            alignment: None,
        })
    }

    fn writes_of(&self, scalar: Scalar) -> Result<Vec<Assignment<'c>>> {
        let places = self.places;
        Ok(match scalar {
            Scalar::Phi(phi) => self.phi_writes(phi)?,
            Scalar::Saved(of) => vec![Assignment::at(places, of, of.value(), Some(scalar))],
            Scalar::Last(of, ended) => {
                let end = &places.ends[ended.0];
                let edges = end.exiting.iter().map(|&from| &places.edges[&(from, end.exit)]);
                edges.map(|edge| Assignment::on(edge, of, of.value(), scalar)).collect()
            }
            Scalar::Next(..) => Vec::new(),
            Scalar::Result(of) => {
                let end = Place { position: usize::MAX, ..places.before.clone() };
                vec![Assignment::on(&end, of, of.value(), scalar)]
            }
        })
    }

    fn phi_writes(&self, phi: Instruction) -> Result<Vec<Assignment<'c>>> {
        let (block, places) = (phi.block(), self.places);
        let write = |place, value| Assignment::on(place, phi, value, Scalar::Phi(phi));
        let common =
            |sources: &[Block]| agreed(sources.iter().filter_map(|&from| phi.incoming_from(from)));
        let mut writes = Vec::new();
        let mut edges = block.predecessors();
        if block == self.region.entry() {
            let start = common(&self.region.entering());
            let several =
                || Reason::UnsupportedInstruction("a phi with several start values".into()).at(phi);
            writes.push(write(&places.before, start.ok_or_else(several)?));
        }
        // A write that is the same on all exits of a loop does not belong inside that loop.
        for end in places.ends.iter().filter(|end| end.exit == block) {
            if let Some(value) = common(&end.exiting) {
                writes.push(write(&end.after, value));
                edges.retain(|from| !end.exiting.contains(from));
            }
        }
        for from in edges {
            let (edge, value) = (places.edges.get(&(from, block)), phi.incoming_from(from));
            writes.extend(edge.zip(value).map(|(edge, value)| write(edge, value)));
        }
        Ok(writes)
    }
}

impl Built<'_> {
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
            *private =
                if *kind == ScalarKind::ExitPhi { 0 } else { shared.map_or(0, <[LoopId]>::len) };
            for statement in &mut self.statements {
                let accesses = statement.reads.iter_mut().chain([&mut statement.write]);
                for access in accesses.filter(|access| access.array == id) {
                    access.subscripts = (0..*private).map(Expr::counter).collect();
                }
            }
        }
    }
}
