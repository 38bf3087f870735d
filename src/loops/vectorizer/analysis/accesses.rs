//! The loads and stores of an iteration, and the objects that they may reach.

use indexmap::IndexSet;
use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

use super::forms::{Address, Forms, is_invariant};
use crate::llvm::{Instruction, Opcode, Place, Type, Value};
use crate::loops::ir::expr::Expr;
use crate::loops::limits;
use crate::loops::rejection::Reason;
use crate::loops::vectorizer::obstacle::{Obstacle, Result};
use crate::loops::vectorizer::source::Source;

pub struct Access {
    pub instruction: Instruction,
    /// The position of its block.
    pub at: usize,
    pub is_write: bool,
    pub ty: Type,
    pub bytes: i64,
    pub address: Address,
    /// The address as a number.
    pub whole: Expr,
    /// The same for accesses whose addresses differ by a constant, and that constant.
    pub family: usize,
    pub offset: i128,
    /// Whether its address is invariant.
    pub is_fixed: bool,
    /// The number of its `Root`.
    pub root: usize,
    /// The number of its private array.
    pub private: Option<usize>,
    /// Whether the new code notes that it has written the element, or tests that.
    pub is_tracked: bool,
}

/// Objects, of which one pointer may reach any.
#[derive(Default)]
pub struct Root {
    pub objects: Vec<Value>,
    /// In their order.
    pub accesses: Vec<usize>,
}

pub struct Accesses {
    pub all: Vec<Access>,
    pub roots: Vec<Root>,
    pub numbers: FxHashMap<Instruction, usize>,
}

impl Accesses {
    pub fn of(forms: &mut Forms) -> Result<Self> {
        let (iteration, flow) = (forms.iteration, forms.flow);
        let (mut all, mut reached, mut families) = (Vec::new(), Vec::new(), IndexSet::new());
        for instruction in flow.instructions() {
            let Some(pointer) = iteration.pointer_of(instruction) else { continue };
            let ty = instruction.accessed().expect("it has an address").1;
            let module = iteration.analyses.function.module();
            let bytes = module.size_of(ty);
            let is_whole = module.fills_its_bytes(ty) && module.store_size_of(ty) == bytes;
            if !ty.is_element() || !is_whole || bytes > 8 {
                return Err(Obstacle::unsupported(instruction));
            } else if all.len() == limits::LANE_ACCESSES {
                return Err(Reason::TooLarge("loads and stores").into());
            }
            let address = forms.address(pointer);
            reached.push(iteration.objects(forms.outputs, address.base));
            let whole = forms.whole(&address);
            let offset = whole.constant_term();
            all.push(Access {
                instruction,
                at: flow.position(instruction.block()),
                is_write: instruction.opcode() == Opcode::Store,
                ty,
                bytes,
                family: families.insert_full(whole.clone() - offset).0,
                offset,
                is_fixed: is_invariant(&whole),
                whole,
                address,
                root: 0,
                private: None,
                is_tracked: false,
            });
        }
        let key = |object: &Value| iteration.identity(*object);
        let keys: IndexSet<Value> = reached.iter().flatten().map(key).collect();
        let number = |object: &Value| keys.get_index_of(&key(object)).expect("it was listed");
        let mut classes = UnionFind::new(keys.len());
        for objects in &reached {
            for object in objects {
                classes.union(number(&objects[0]), number(object));
            }
        }
        let (mut known, mut roots) = (IndexSet::new(), Vec::<Root>::new());
        for (index, (access, objects)) in all.iter_mut().zip(reached).enumerate() {
            access.root = known.insert_full(classes.find(number(&objects[0]))).0;
            roots.resize_with(known.len(), Root::default);
            let root = &mut roots[access.root];
            root.accesses.push(index);
            let new =
                Vec::from_iter(objects.into_iter().filter(|each| !root.objects.contains(each)));
            root.objects.extend(new);
        }
        let numbers = all.iter().map(|access| access.instruction).zip(0..).collect();
        Ok(Self { all, roots, numbers })
    }

    /// Names an access's variable, and the lines of two that conflict.
    pub fn dependence(&self, forms: &Forms, a: usize, b: usize) -> Obstacle {
        let [write, other] =
            if self.all[a].is_write { [a, b] } else { [b, a] }.map(|at| &self.all[at]);
        let (iteration, object) = (forms.iteration, self.roots[write.root].objects[0]);
        let user = iteration.source.latch.terminator();
        Obstacle::Dependence {
            variable: iteration
                .in_source(object)
                .and_then(|own| own.underlying_object().source_path(user))
                .or_else(|| stored_variable(iteration.source, write.instruction.place())),
            write: write.instruction.place(),
            other: other.instruction.place(),
        }
    }
}

/// The name of what the user's own store on some line writes.
fn stored_variable(source: &Source, place: Place) -> Option<String> {
    let target = |each: Instruction| match each.opcode() {
        _ if each.place().line() != place.line() => None,
        Opcode::Store => Some((each, each.operand(1))),
        _ => each.block_length().map(|_| (each, each.operand(0))),
    };
    let (store, pointer) =
        source.instructions().filter(|_| place.line().is_some()).find_map(target)?;
    let earlier = |object: &Value| {
        let phi = object.as_instruction().filter(|own| own.opcode() == Opcode::Phi)?;
        Some(phi.operand(0).underlying_object())
    };
    std::iter::successors(Some(pointer.underlying_object()), earlier)
        .take(4)
        .find_map(|own| own.source_path(store))
}

pub fn is_slot(object: Value) -> bool {
    object.as_instruction().is_some_and(|each| each.opcode() == Opcode::Alloca)
}
