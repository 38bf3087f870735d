//! Gives the verifier legal and illegal trees. For plain loops, running them is the oracle.

use super::verify;
use crate::isl::Context;
use crate::llvm::Module;
use crate::loops::dependences::{self, Sign};
use crate::loops::expr::{Atom, Condition, Expr};
use crate::loops::model::*;
use crate::loops::polyhedra::Polyhedra;
use crate::loops::rejection::Reason;
use crate::loops::schedule::{Axis, Expansion, Kernel, Level, Share, Tree};

/// Every loop runs from zero to below this.
const TRIPS: i128 = 4;

const A: ArrayId = ArrayId(0);
const B: ArrayId = ArrayId(1);
/// A scalar that is private to the outermost loop.
const SUM: ArrayId = ArrayId(2);

type Element = (ArrayId, Vec<Expr>);

/// One nest of `depth` loops, around statements given as their write and their one read.
fn nest<'c>(context: &'c Context, depth: usize, body: &[(Element, Element)]) -> Scop<'c> {
    let (polyhedra, ty) = (Polyhedra::new(context), Module::for_tests().integer_type(64));
    let bounds =
        (0..depth).map(Expr::counter).flat_map(|i| [i.clone().at_least(0), i.below(TRIPS)]);
    let domain = polyhedra.set(&Condition::all(bounds), depth);
    let access = |(array, subscripts), kind| Access {
        array,
        kind,
        subscripts,
        extent: Extent::one(),
        only_if: Vec::new(),
        ty,
        alignment: None,
    };
    let statement = |(write, read)| Statement {
        loops: (0..depth).map(LoopId).collect(),
        domain: domain.clone(),
        nodes: vec![Node::Read(0)],
        reads: vec![access(read, AccessKind::Read)],
        guard: None,
        value: NodeId(0),
        write: access(write, AccessKind::MustWrite),
        touches: Vec::new(),
        border: None,
        source: None,
        origin: None,
        uses: Vec::new(),
        forwarded: Forwarded::default(),
    };
    let memory = Storage::Memory { base: ty.zero(), strides: Vec::new(), rows: Rows::None };
    let scalar = Storage::Scalar { kind: ScalarKind::Value, ty, private: 1 };
    let arrays = [("a", memory.clone()), ("b", memory), ("sum", scalar)];
    let anything = polyhedra.space(0).universe();
    Scop {
        statements: body.iter().cloned().map(statement).collect(),
        arrays: arrays.map(|(name, storage)| Array { name: name.into(), storage }).into(),
        assumptions: Assumptions {
            known: anything,
            facts: None,
            context: true.into(),

            invalid: vec![],
            polynomial: vec![],
        },
        polyhedra,
        parameters: Vec::new(),
        loops: Vec::new(),
        may_overlap: Vec::new(),
        padded: Vec::new(),
        preloads: Vec::new(),
        may_stall: false,
        uniforms: Vec::new(),
        imprecision: None,
        results: Vec::new(),
    }
}

fn objection(scop: &Scop, tree: &Tree) -> Option<String> {
    verify(scop, tree).err().map(|why| match why.reason {
        Reason::IllegalSchedule(problem) => problem,
        other => panic!("{other}"),
    })
}

fn statement(index: usize) -> Tree {
    Tree::Statement(StatementId(index))
}

struct Random(u64);

impl Random {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % limit
    }

    fn element(&mut self) -> Element {
        let (array, mirrors) = (ArrayId(self.below(2)), usize::from(self.below(6) == 0));
        let subscript = |dim| Expr::counter(dim ^ mirrors) + (self.below(3) as i128 - 1);
        (array, [0, 1].map(subscript).into())
    }

    /// Both loops in either order, perhaps tiled.
    fn levels(&mut self) -> Vec<Level> {
        let first = self.below(2);
        let tiles = (0..2).filter(|_| self.below(3) == 0).map(|dim| Level { dim, step: 2 });
        tiles.chain([first, 1 - first].map(Level::point)).collect()
    }
}

/// Runs two statements in two loops, of which they share `shared` levels. Returns, for each instance
/// in the source's order, its place in this order.
fn times(levels: &[Level], shared: usize, first: usize) -> Vec<Vec<i128>> {
    let time = |(point, statement): ([i128; 2], usize)| {
        let mut time: Vec<i128> =
            levels.iter().map(|l| point[l.dim] / i128::from(l.step)).collect();
        time.insert(shared, i128::from(statement != first));
        time
    };
    instances().map(time).collect()
}

fn instances() -> impl Iterator<Item = ([i128; 2], usize)> {
    (0..TRIPS).flat_map(|i| (0..TRIPS).flat_map(move |j| [([i, j], 0), ([i, j], 1)]))
}

fn keeps_conflicts_in_order(body: &[(Element, Element)], times: &[Vec<i128>]) -> bool {
    let cells = |(point, statement): ([i128; 2], usize)| {
        let value =
            |atom: &Atom| (0..2).find(|&d| *atom == Atom::Counter(d)).map(|d| point[d].into());
        let cell = |(array, subscripts): &Element| -> Element {
            (*array, subscripts.iter().map(|subscript| subscript.replace(&value)).collect())
        };
        (cell(&body[statement].0), cell(&body[statement].1))
    };
    let cells: Vec<_> = instances().map(cells).collect();
    let conflict =
        |a: &(Element, Element), b: &(Element, Element)| a.0 == b.0 || a.0 == b.1 || a.1 == b.0;
    (0..cells.len()).all(|b| (0..b).all(|a| !conflict(&cells[a], &cells[b]) || times[a] < times[b]))
}

#[test]
fn the_verdict_on_random_trees_is_exact_and_the_dependences_are_safe() {
    let (mut random, mut verdicts) = (Random(1), [0; 2]);
    for case in 0..300 {
        let context = Context::with_quota(10_000_000);
        let body = [(); 2].map(|()| (random.element(), random.element()));
        let (scop, levels) = (nest(&context, 2, &body), random.levels());
        let (shared, first) = (random.below(levels.len() + 1), usize::from(random.below(4) == 0));
        let parts = [first, 1 - first].map(|index| statement(index).inside(&levels[shared..]));
        let tree = Tree::Sequence(parts.into()).inside(&levels[..shared]);

        let is_legal = keeps_conflicts_in_order(&body, &times(&levels, shared, first));
        assert_eq!(objection(&scop, &tree).is_none(), is_legal, "case {case}: {tree:?}");
        verdicts[usize::from(is_legal)] += 1;

        let dependences = dependences::of(&scop).unwrap();
        if dependences.iter().all(|dependence| dependence.through(&levels) != Sign::Negative) {
            let fused = times(&levels, levels.len(), 0);
            assert!(keeps_conflicts_in_order(&body, &fused), "case {case}: {levels:?}");
        }
    }
    assert!(verdicts.iter().all(|&count| count >= 30), "{verdicts:?}");
}

#[test]
fn a_lost_statement_or_loop_is_illegal() {
    let (context, i) = (Context::with_quota(1_000_000), || vec![Expr::counter(0)]);
    let scop = nest(&context, 1, &[((A, i()), (B, i())), ((B, i()), (A, i()))]);
    let both = Tree::Sequence(vec![statement(0), statement(1)]);
    let looped = |tree: Tree| objection(&scop, &tree.inside(&[Level::point(0)]));
    assert_eq!(looped(both.clone()), None);
    assert!(looped(statement(0)).unwrap().contains("missing"));
    assert!(objection(&scop, &both).unwrap().contains("one loop for each counter"));
}

#[test]
fn splitting_the_users_of_a_scalar_needs_its_expansion() {
    let (context, i) = (Context::with_quota(1_000_000), || vec![Expr::counter(0)]);
    let scop = nest(&context, 1, &[((SUM, i()), (A, i())), ((B, i()), (SUM, i()))]);
    let tile = Level { dim: 0, step: 2 };
    let split = Tree::Sequence([0, 1].map(|id| statement(id).inside(&[Level::point(0)])).into());
    let expansion = Expansion { scalar: SUM, tiles: vec![tile] };
    let expanded = Tree::Expand(vec![expansion], Box::new(split.clone()));
    assert_eq!(objection(&scop, &expanded.clone().inside(&[tile])), None);
    for illegal in [split.inside(&[tile]), expanded] {
        assert!(objection(&scop, &illegal).unwrap().contains("share its storage"));
    }
}

#[test]
fn a_kernel_hides_its_writes_and_needs_a_register_for_each_element() {
    let context = Context::with_quota(1_000_000);
    let kernel = |lane| {
        Tree::Kernel(Kernel {
            statement: StatementId(0),
            lane: Axis { dim: lane, width: 2, tile: None, packed: Vec::new() },
            jam: None,
            inner: vec![1 - lane],
            inner_tile: None,
            lanes: 2,
        })
    };
    let a = |offset: i128| (A, vec![Expr::counter(0) + offset]);
    let accumulates = nest(&context, 2, &[(a(0), a(0))]);
    assert_eq!(objection(&accumulates, &kernel(0)), None);
    assert!(objection(&accumulates, &kernel(1)).is_some());
    let reads_next_lane = nest(&context, 2, &[(a(0), a(-1))]);
    assert!(objection(&reads_next_lane, &kernel(0)).unwrap().contains("overtakes"));
}

#[test]
fn threads_share_no_loop_that_carries_a_dependence() {
    let context = Context::with_quota(1_000_000);
    let [i, j] = [0, 1].map(Expr::counter);
    let scop = nest(&context, 2, &[((A, vec![i.clone(), j.clone()]), (A, vec![i, j - 1]))]);
    let shared = |dim, body: Tree| {
        let share = Share { dim, heaviest: StatementId(0), lengths: Vec::new(), least: 0 };
        Tree::Threads(share, Box::new(body.inside(&[Level::point(dim)])))
    };
    assert_eq!(objection(&scop, &shared(0, statement(0).inside(&[Level::point(1)]))), None);
    assert!(objection(&scop, &shared(1, statement(0)).inside(&[Level::point(0)])).is_some());
}

#[test]
fn each_use_must_have_the_access_of_its_kind() {
    let (context, i) = (Context::with_quota(100_000), || vec![Expr::counter(0)]);
    let verdict = |read: ArrayId, kind: Option<UseKind>| {
        let mut scop = nest(&context, 1, &[((A, i()), (read, i()))]);
        let value = scop.statements[0].write.ty.zero();
        scop.statements[0].uses.extend(kind.map(|kind| Use { value, kind, node: Some(NodeId(0)) }));
        scop.verify_uses(false)
    };
    assert_eq!(verdict(SUM, Some(UseKind::Between)), Ok(()));
    assert_eq!(verdict(B, Some(UseKind::Within)), Ok(()));
    assert!(verdict(SUM, None).is_err());
    assert!(verdict(SUM, Some(UseKind::Within)).is_err());
    assert!(verdict(B, Some(UseKind::Between)).is_err());
    assert!(verdict(B, Some(UseKind::Hoisted)).is_err());
}
