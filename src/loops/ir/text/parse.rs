//! Reads what `print` writes, for tests. Bad text panics.
//!
//! All numbers are of 8 bytes. They are integers in the arrays and scalars whose names start with
//! `n`.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use crate::exceptions::Raises;
use crate::isl::{Context, Set};
use crate::loops::ir::access::{Access, AccessKind, ArrayId, Extent, Location};
use crate::loops::ir::body::{Body, Node, NodeId, Store};
use crate::loops::ir::expr::{Atom, Condition, Expr, ParameterId};
use crate::loops::ir::operations::{
    Class, Handle, Input, Operation, OperationKind, Operator, Type,
};
use crate::loops::ir::polyhedra::Polyhedra;
use crate::loops::ir::schedule::{Band, Index, LoopKind, Mapping, Schedule, Slice};
use crate::loops::ir::scop::{Array, LoopId, Rows, Scop, Shape, Statement, StatementId};

const PARAMETERS: usize = 4;

fn type_of(class: Class) -> Type {
    Type { class, bytes: if class == Class::Bool { 1 } else { 8 }, handle: Handle(class as usize) }
}

fn element_type(name: &str) -> Type {
    type_of(if name.starts_with('n') { Class::Integer } else { Class::Float })
}

/// The rest of one line.
struct Cursor<'t>(&'t str);

impl<'t> Cursor<'t> {
    fn eat(&mut self, text: &str) -> bool {
        self.0.trim_start().strip_prefix(text).map(|rest| self.0 = rest).is_some()
    }

    fn expect(&mut self, text: &str) {
        assert!(self.eat(text), "expected `{text}` at `{}`", self.0);
    }

    fn word(&mut self) -> &'t str {
        let text = self.0.trim_start();
        let (word, rest) = text
            .split_at(text.find(|c: char| !c.is_alphanumeric() && c != '.').unwrap_or(text.len()));
        self.0 = rest;
        word
    }

    fn number(&mut self) -> usize {
        self.word().parse().expect("a number")
    }

    fn after(&mut self, text: &str) -> usize {
        self.expect(text);
        self.number()
    }

    fn numbers(&mut self) -> Vec<usize> {
        let is_next = |own: &Self| own.0.trim_start().starts_with(|c: char| c.is_ascii_digit());
        std::iter::from_fn(|| is_next(self).then(|| self.number())).collect()
    }

    fn list<T>(&mut self, separator: &str, mut item: impl FnMut(&mut Self) -> T) -> Vec<T> {
        let mut items = vec![item(self)];
        while self.eat(separator) {
            items.push(item(self));
        }
        items
    }

    fn enclosed<T>(&mut self, [open, close]: [&str; 2], inside: impl FnOnce(&mut Self) -> T) -> T {
        self.expect(open);
        let value = inside(self);
        self.expect(close);
        value
    }

    fn subscripts(&mut self) -> Vec<Expr> {
        std::iter::from_fn(|| {
            self.0.starts_with('[').then(|| self.enclosed(["[", "]"], Self::expr))
        })
        .collect()
    }

    fn expr(&mut self) -> Expr {
        let (mut sum, mut sign) = (Expr::default(), if self.eat("-") { -1 } else { 1 });
        loop {
            sum =
                sum + self.list("*", Self::factor).into_iter().fold(Expr::from(sign), |a, b| a * b);
            sign = match [("+", 1), ("-", -1)].into_iter().find(|(symbol, _)| self.eat(symbol)) {
                Some((_, sign)) => sign,
                None => return sum,
            };
        }
    }

    fn factor(&mut self) -> Expr {
        let word = self.word();
        match word.split_at(1) {
            ("i", depth) => Expr::counter(depth.parse().expect("a counter")),
            ("p", index) => {
                Atom::Parameter(ParameterId(index.parse().expect("a parameter"))).into()
            }
            ("f", "loor") => {
                self.enclosed(["(", ")"], |own| own.expr().floor(own.after(",") as i64))
            }
            _ => word.parse::<i128>().expect("a number").into(),
        }
    }

    fn condition(&mut self) -> Condition {
        Condition::all(self.list("&&", |own| {
            if own.0.trim_start().starts_with('(') {
                return Condition::any(
                    own.enclosed(["(", ")"], |own| own.list("||", Self::condition)),
                );
            }
            let left = own.expr();
            if own.eat("==") {
                return left.equals(own.expr());
            }
            own.expect(">=");
            left.at_least(own.expr())
        }))
    }

    fn access(&mut self, name: &str, arrays: &[Array], kind: AccessKind) -> Access {
        let array = array_named(arrays, name);
        let subscripts = self.subscripts();
        let location = arrays[array.0]
            .strides()
            .map_or(Location::Scalar, |_| Location::Memory { alignment: 8 });
        Access {
            array,
            kind,
            subscripts,
            extent: Extent::one(),
            only_if: Vec::new(),
            ty: element_type(name),
            location,
        }
    }
}

fn array_named(arrays: &[Array], name: &str) -> ArrayId {
    ArrayId(arrays.iter().position(|array| array.name == name).expect("a declared array"))
}

fn operation(name: &str, operands: usize, handle: Handle) -> Operation {
    let (kind, class, operator) = match name {
        "fadd" | "fsub" => (OperationKind::Sum, Class::Float, None),
        "fmul" => (OperationKind::Product, Class::Float, None),
        "fmuladd" => (OperationKind::MultiplyAdd, Class::Float, None),
        "fdiv" => (OperationKind::Division, Class::Float, None),
        "sqrt" => (OperationKind::Root, Class::Float, None),
        "olt" => (OperationKind::Comparison, Class::Bool, None),
        "add" => (OperationKind::Simple, Class::Integer, Some(Operator::Add)),
        "mul" => (OperationKind::IntegerProduct, Class::Integer, Some(Operator::Multiply)),
        _ => panic!("unknown operation `{name}`"),
    };
    Operation {
        name: name.into(),
        symbol: None,
        kind,
        ty: type_of(class),
        raises: match class {
            Class::Float => Raises::UnlessNan,
            Class::Bool => Raises::UnlessOne,
            _ => Raises::Never,
        },
        propagates_nan: class == Class::Float,
        is_speculatable: true,
        has_vector_form: true,
        is_bound_to_thread: false,
        reduces: vec![operator; operands],
        handle,
    }
}

#[derive(Default)]
struct BodyParser<'t> {
    nodes: Vec<Node>,
    reads: Vec<Access>,
    stores: Vec<Store>,
    names: HashMap<&'t str, NodeId>,
    handles: usize,
}

impl<'t> BodyParser<'t> {
    fn line(&mut self, line: &mut Cursor<'t>, arrays: &[Array]) {
        if line.eat("let ") {
            let name = line.word();
            line.expect("=");
            let value = self.value(line, arrays);
            self.names.insert(name, value);
            return;
        }
        let is_spill = line.eat("spill ");
        let guard = line.eat("if ").then(|| (self.value(line, arrays), line.expect(":")).0);
        let kind = if guard.is_some() { AccessKind::MayWrite } else { AccessKind::MustWrite };
        let name = line.word();
        let write = line.access(name, arrays, kind);
        line.expect("=");
        let value = self.value(line, arrays);
        self.stores.push(Store { is_spill, ..Store::new(guard, value, write) });
    }

    fn value(&mut self, line: &mut Cursor<'t>, arrays: &[Array]) -> NodeId {
        let word = line.word();
        self.handles += 1;
        let handle = Handle(self.handles);
        let node = match word {
            _ if let Some(&known) = self.names.get(word) => return known,
            "index" => {
                Node::Index(line.enclosed(["(", ")"], Cursor::expr), type_of(Class::Integer))
            }
            _ if line.0.starts_with('(') => {
                let operands =
                    line.enclosed(["(", ")"], |own| own.list(",", |own| self.value(own, arrays)));
                Node::Operation(Rc::new(operation(word, operands.len(), handle)), operands)
            }
            _ if arrays.iter().any(|array| array.name == word) => {
                self.reads.push(line.access(word, arrays, AccessKind::Read));
                Node::Read(self.reads.len() - 1)
            }
            _ => Node::Invariant(Rc::new(Input {
                name: word.into(),
                ty: element_type(word),
                handle,
            })),
        };
        self.nodes.push(node);
        NodeId(self.nodes.len() - 1)
    }
}

pub fn parse_scop<'c>(context: &'c Context, text: &str) -> Scop<'c> {
    let polyhedra = Polyhedra::new(context);
    let parameters: Vec<Expr> =
        (0..PARAMETERS).map(|index| Atom::Parameter(ParameterId(index)).into()).collect();
    let mut declared = Vec::new();
    for parameter in parameters.iter().filter(|each| text.contains(&each.to_string())) {
        polyhedra.function(parameter, 0);
        declared.push(parameter.to_string());
    }
    let (mut arrays, mut statements) = (Vec::new(), Vec::<(Vec<LoopId>, Set, BodyParser)>::new());
    for mut line in text.lines().filter(|line| !line.trim().is_empty()).map(Cursor) {
        let is_scalar = line.eat("scalar ");
        if is_scalar || line.eat("array ") {
            let name = line.word();
            let shape = match is_scalar {
                true => Shape::Scalar { ty: element_type(name), private: line.after("private") },
                false => Shape::Memory { strides: line.subscripts(), rows: Rows::None },
            };
            let is_live_out =
                !line.eat("dead") && !matches!(shape, Shape::Scalar { private: 1.., .. });
            arrays.push(Array { name: name.into(), shape, is_live_out });
        } else if line.eat(&format!("S{} in", statements.len())) {
            let loops =
                std::iter::from_fn(|| line.eat("L").then(|| LoopId(line.number()))).collect();
            let points = &line.0[line.0.find('{').expect("a domain")..];
            let domain = Set::parse(context, &format!("[{}] -> {points}", declared.join(", ")));
            statements.push((
                loops,
                domain,
                BodyParser { handles: 1000 * statements.len(), ..Default::default() },
            ));
        } else {
            statements.last_mut().expect("a statement").2.line(&mut line, &arrays);
        }
    }
    let statement = |(loops, domain, body): (_, _, BodyParser)| Statement {
        loops,
        domain,
        body: Rc::new(Body::new(body.nodes, body.reads, body.stores)),
    };
    let statements = statements.into_iter().map(statement).collect();
    Scop::new(polyhedra, arrays, statements, None).expect("the quota suffices")
}

pub fn parse_schedule(scop: &Scop, text: &str) -> Schedule {
    let lines: Vec<&str> = text.lines().filter(|line| !line.trim().is_empty()).collect();
    ScheduleParser { scop, indices: Vec::new() }.sequence(&lines)
}

struct ScheduleParser<'s, 'c> {
    scop: &'s Scop<'c>,
    /// Those that were read. A band gets the earliest that agrees with it, so that it shares that
    /// with its tiles.
    indices: Vec<Index>,
}

impl ScheduleParser<'_, '_> {
    fn sequence(&mut self, lines: &[&str]) -> Schedule {
        let indent = |line: &str| line.len() - line.trim_start().len();
        let children = lines.chunk_by(|_, next| indent(next) > indent(lines[0]));
        Schedule::sequence(
            children.map(|child| self.node(&mut Cursor(child[0]), &child[1..])).collect::<Vec<_>>(),
        )
    }

    fn node(&mut self, line: &mut Cursor, inside: &[&str]) -> Schedule {
        let arrays = &self.scop.arrays;
        let array = |line: &mut Cursor| array_named(arrays, line.word());
        let mapping = match line.word() {
            "for" => {
                let band = self.band(line);
                return self.sequence(inside).inside([band]);
            }
            "expand" => {
                let (array, depth) = (array(line), line.after("private"));
                line.expect("over");
                Mapping::Expanded { array, depth, tiles: line.list(",", |line| self.band(line)) }
            }
            "contract" => {
                let (array, depth, dim) =
                    (array(line), line.after("private"), line.after("subscript"));
                Mapping::Contracted { array, depth, dim, rows: line.after("to") as i64 }
            }
            "map" => {
                let (scalar, (), name) = (array(line), line.expect("to"), line.word());
                Mapping::Element {
                    scalar,
                    element: line.access(name, arrays, AccessKind::MustWrite),
                }
            }
            "pack" => Mapping::Packed(line.numbers().into_iter().map(NodeId).collect()),
            "promote" => Mapping::Promoted,
            name => {
                let whole =
                    Slice::whole(self.scop, StatementId(name[1..].parse().expect("a statement")));
                return Schedule::leaf(Slice {
                    stores: if line.eat("stores") { line.numbers() } else { whole.stores },
                    reloads: if line.eat("reloads") { line.numbers() } else { whole.reloads },
                    filter: if line.eat("if") { line.condition() } else { whole.filter },
                    statement: whole.statement,
                });
            }
        };
        self.sequence(inside).under([mapping])
    }

    fn band(&mut self, line: &mut Cursor) -> Band {
        let functions: BTreeMap<StatementId, Expr> = if line.0.trim_start().starts_with('{') {
            let entry = |line: &mut Cursor| {
                (StatementId(line.after("S")), (line.expect(":"), line.expr()).1)
            };
            line.enclosed(["{", "}"], |line| line.list(",", entry)).into_iter().collect()
        } else {
            let function = line.expr();
            self.scop.statement_ids().map(|id| (id, function.clone())).collect()
        };
        self.indices.push(Index::new(functions));
        let read = &self.indices[self.indices.len() - 1];
        let index =
            self.indices.iter().find(|known| *known == read).expect("itself at least").clone();
        let tile = if line.eat("/") { line.number() as i64 } else { 1 };
        let kind = match line.eat(":").then(|| line.word()) {
            None => LoopKind::Serial,
            Some("parallel") => LoopKind::Parallel,
            Some("threads") => LoopKind::Threads,
            Some("unrolled") => LoopKind::Unrolled,
            Some(_) => LoopKind::Vector(line.number() as i64),
        };
        Band { index, tile, kind }
    }
}
