//! Code as pseudo-C, for `-ferrite-dump` and the log. Addresses count bytes.

use std::fmt::{self, Display, Formatter};

use crate::loops::ir::access::ArrayId;
use crate::loops::ir::body::{Node, NodeId, Store};
use crate::loops::ir::code::{
    Address, Code, Coverage, Instance, Loop, Pack, Phase, Points, Program, RegisterTile, Span, Team,
};
use crate::loops::ir::expr::{Expr, Interval};
use crate::loops::ir::operations::OperationKind;
use crate::loops::ir::scop::Scop;

/// The operations that one expression shows. Shared ones are repeated, and could be millions.
const OPERATIONS: usize = 100;

pub struct Listing<'l> {
    pub scop: &'l Scop<'l>,
    pub program: &'l Program,
}

/// Writes lines at one depth.
struct Writer<'w> {
    scop: &'w Scop<'w>,
    text: String,
    depth: usize,
}

/// One instance of a statement. Some of its nodes may come from buffers.
struct InstanceText<'t> {
    scop: &'t Scop<'t>,
    instance: &'t Instance,
    packed: &'t [(NodeId, Address)],
}

impl Display for Listing<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Self { scop, program: Program { code, scratch } } = *self;
        let mut writer = Writer { scop, text: String::new(), depth: 0 };
        scratch.definitions().for_each(|size| writer.code(&size));
        let buffers =
            Some(("buffer".into(), scratch.buffers())).filter(|(_, bytes)| !bytes.is_zero());
        let named = |(array, bytes): &(ArrayId, Expr)| (buffer_name(scop, *array), bytes.clone());
        for (name, bytes) in buffers.into_iter().chain(scratch.temporaries.iter().map(named)) {
            writer.line(format!("if (!({name} = scratch({bytes}))) goto original;"));
        }
        writer.code(code);
        f.write_str(&writer.text)
    }
}

fn buffer_name(scop: &Scop, array: ArrayId) -> String {
    format!("{}'", scop.array(array).name)
}

fn address_text(scop: &Scop, address: &Address) -> String {
    let name = |array: &ArrayId| &scop.array(*array).name;
    match address {
        Address::Array(array, offset) => format!("{}[{offset}]", name(array)),
        Address::Row { array, entry, offset } => format!("{}[{entry}][{offset}]", name(array)),
        Address::Scratch(offset) => format!("buffer[{offset}]"),
        Address::Temporary(array, offset) => format!("{}[{offset}]", buffer_name(scop, *array)),
        Address::Slot(array) => name(array).clone(),
    }
}

impl Writer<'_> {
    fn line(&mut self, line: String) {
        self.text += &format!("{}{line}\n", "  ".repeat(self.depth));
    }

    fn indented(&mut self, body: &Code) {
        self.depth += 1;
        self.code(body);
        self.depth -= 1;
    }

    fn block(&mut self, head: String, body: &Code) {
        self.line(head + " {");
        self.indented(body);
        self.line("}".into());
    }

    fn choice(&mut self, test: impl Display, [yes, no]: &[Code; 2]) {
        self.line(format!("if ({test}) {{"));
        self.indented(yes);
        if !matches!(no, Code::Block(parts) if parts.is_empty()) {
            self.line("} else {".into());
            self.indented(no);
        }
        self.line("}".into());
    }

    fn code(&mut self, code: &Code) {
        match code {
            Code::Block(parts) => parts.iter().for_each(|part| self.code(part)),
            Code::For(Loop { variable: c, first, last, step, .. }, body) => {
                self.block(format!("for ({c} = {first}; {c} <= {last}; {c} += {step})"), body)
            }
            Code::If(condition, arms) => self.choice(condition, arms),
            Code::IfNan(_, arms) => self.choice("any_nan(tile)", arms),
            Code::Let(variable, value) => self.line(format!("{variable} = {value};")),
            Code::Run(instance) => self.statement(instance, String::new()),
            Code::Copy { to, from, .. } => self.line(format!(
                "{} = {};",
                address_text(self.scop, to),
                address_text(self.scop, from)
            )),
            Code::Lanes(Span { variable, width }, instances) => {
                let note = format!(" in {width} lanes of {variable}");
                instances.iter().for_each(|each| self.statement(each, note.clone()))
            }
            Code::Steps { variable, count, body, .. } => {
                self.block(format!("for ({count} steps of {variable}, transposed)"), body)
            }
            Code::Held(_, held, body) => {
                let names: Vec<_> =
                    held.iter().map(|each| each.instance.statement.to_string()).collect();
                let head = format!("/* with the elements of {} in registers */", names.join(", "));
                self.block(head, body)
            }
            Code::Threads(Team { range: Interval { first, last }, .. }, body) => {
                let (from, to) = (Team::FIRST, Team::LAST);
                self.block(format!("threads ({from}..{to} of {first}..{last})"), body)
            }
            Code::Prefetch(_) => {}
            Code::Pack(pack, extent) => self.pack(pack, *extent),
            Code::Tile(tile, phase, coverage) => self.tile(tile, *phase, *coverage),
        }
    }

    fn statement(&mut self, instance: &Instance, note: String) {
        let tree = InstanceText { scop: self.scop, instance, packed: &[] };
        for (store, address) in instance.stores() {
            let text = tree.assignment(store, &tree.address(address));
            self.line(format!("{text} // {}{note}", instance.statement));
        }
    }

    fn pack(&mut self, pack: &Pack, extent: Points) {
        let tree = InstanceText { scop: self.scop, instance: &pack.instance, packed: &[] };
        let (to, value) = (tree.address(&pack.to), tree.whole(pack.operand));
        let Span { variable, width } = pack.span;
        self.line(match extent {
            Points::Whole => format!("{to} = {value}; // pack {width} lanes of {variable}"),
            Points::One => format!("{to} = {value}; // pack"),
            Points::Padding => format!("{to} = filler; // pad"),
        });
    }

    fn tile(&mut self, tile: &RegisterTile, phase: Phase, coverage: Coverage) {
        let RegisterTile { instance, packed, rows, columns, .. } = tile;
        let tree = InstanceText { scop: self.scop, instance, packed };
        let (home, register) = (
            tree.address(&instance.writes[0]),
            format!("tile[{}][{}]", rows.variable, columns.variable),
        );
        let text = match phase {
            Phase::Load => format!("{register} = {home};"),
            Phase::Step => tree.assignment(tile.store(), &home).replace(&home, &register),
            Phase::Clear => format!("{register} = {register};"),
            Phase::Store => format!("{home} = {register};"),
        };
        let masked = if coverage == Coverage::Masked { ", masked" } else { "" };
        let (id, height, width) = (instance.statement, rows.width, columns.width);
        self.line(format!("{text} // {id} in {height}x{width} registers{masked}"));
    }
}

impl InstanceText<'_> {
    fn assignment(&self, store: &Store, target: &str) -> String {
        let guard = store.guard.map(|guard| format!("if ({}) ", self.whole(guard)));
        format!("{}{target} = {};", guard.unwrap_or_default(), self.whole(store.value))
    }

    fn address(&self, address: &Address) -> String {
        address_text(self.scop, address)
    }

    fn whole(&self, id: NodeId) -> String {
        self.node(id, true, &mut { OPERATIONS })
    }

    /// Any node but the root is in parentheses if it has an operator.
    fn node(&self, id: NodeId, is_root: bool, operations_left: &mut usize) -> String {
        if let Some((_, buffer)) = self.packed.iter().find(|(node, _)| *node == id) {
            return self.address(buffer);
        }
        let node = self.instance.body.node(id);
        if !node.operands().is_empty() {
            let Some(fewer) = operations_left.checked_sub(1) else { return "...".into() };
            *operations_left = fewer;
        }
        let parts: Vec<String> =
            node.operands().iter().map(|&each| self.node(each, false, operations_left)).collect();
        let grouped = |text: String| if is_root { text } else { format!("({text})") };
        let infix = |operator: &str| grouped(parts.join(&format!(" {operator} ")));
        let chosen = || grouped(format!("{} ? {} : {}", parts[0], parts[1], parts[2]));
        match node {
            Node::Invariant(input) => input.name.clone(),
            Node::Index(..) => match self.instance.indices[&id].to_string() {
                word if word.chars().all(char::is_alphanumeric) => word,
                sum => grouped(sum),
            },
            Node::Read(read) => self.address(&self.instance.reads[*read]),
            Node::Operation(select, _) if matches!(select.kind, OperationKind::Select) => chosen(),
            Node::Operation(operation, _) => match operation.symbol {
                Some(operator) => infix(operator),
                None => format!("{}({})", operation.name, parts.join(", ")),
            },
            Node::Offset(_) => infix("+"),
            Node::Subregion(..) => format!("region({})", parts.join(", ")),
            Node::Field(_, index, _) => format!("{}._{index}", parts[0]),
            Node::Not(_) => format!("!{}", parts[0]),
            Node::Choice { .. } => chosen(),
            Node::ShortCircuit { is_and, .. } => infix(if *is_and { "&&" } else { "||" }),
        }
    }
}
