//! A plan as pseudo-C, for `-ferrite-dump` and the log. Addresses count bytes.

use std::fmt::{self, Display, Formatter};

use super::Plan;
use super::code::{
    Address, Code, Coverage, Extent, Instance, Loop, Pack, Phase, RegisterTile, Span, Team,
};
use crate::llvm::{Instruction, Opcode, Predicate, Value};
use crate::loops::expr::{Expr, Interval};
use crate::loops::model::{ArrayId, Node, NodeId, Scop};

/// The operations that one expression shows. Shared ones are repeated, and could be millions.
const OPERATIONS: usize = 100;

pub struct Listing<'l> {
    pub scop: &'l Scop<'l>,
    pub plan: &'l Plan,
}

/// Writes lines at one depth.
struct Writer<'w> {
    scop: &'w Scop<'w>,
    text: String,
    depth: usize,
}

/// One instance of a statement. Some of its nodes may come from buffers.
struct Tree<'t> {
    scop: &'t Scop<'t>,
    instance: &'t Instance,
    packed: &'t [(NodeId, Address)],
}

impl Display for Listing<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Self { scop, plan } = *self;
        let mut writer = Writer { scop, text: String::new(), depth: 0 };
        if plan.is_large != true.into() {
            writer.line(format!("if (!({})) goto original;", plan.is_large));
        }
        for check in &plan.checks {
            writer.line(format!("if (!check(\"{}\")) goto original;", check.name));
        }
        plan.scratch.definitions().for_each(|size| writer.code(&size));
        let buffers =
            Some(("buffer", plan.scratch.buffers())).filter(|(_, bytes)| !bytes.is_zero());
        let named =
            |(array, bytes): &(ArrayId, Expr)| (&scop.array(*array).name[..], bytes.clone());
        for (name, bytes) in buffers.into_iter().chain(plan.scratch.temporaries.iter().map(named)) {
            writer.line(format!("if (!({name} = scratch({bytes}))) goto original;"));
        }
        writer.code(&plan.code);
        f.write_str(&scop.with_names(&writer.text))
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
            Code::Lanes(Span { variable, width }, instances) => {
                let note = format!(" in {width} lanes of {variable}");
                instances.iter().for_each(|each| self.statement(each, note.clone()))
            }
            Code::Steps { variable, count, body, .. } => {
                self.block(format!("for ({count} steps of {variable}, transposed)"), body)
            }
            Code::Held(_, held, body) => {
                let names: Vec<_> =
                    held.iter().map(|(each, _)| each.statement.to_string()).collect();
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
        let tree = Tree { scop: self.scop, instance, packed: &[] };
        let text = tree.assignment(&tree.address(&instance.write));
        self.line(format!("{text} // {}{note}", instance.statement));
    }

    fn pack(&mut self, pack: &Pack, extent: Extent) {
        let tree = Tree { scop: self.scop, instance: &pack.instance, packed: &[] };
        let (to, value) = (tree.address(&pack.to), tree.whole(pack.operand));
        let Span { variable, width } = pack.span;
        self.line(match extent {
            Extent::Whole => format!("{to} = {value}; // pack {width} lanes of {variable}"),
            Extent::Point => format!("{to} = {value}; // pack"),
            Extent::Padding => format!("{to} = filler; // pad"),
        });
    }

    fn tile(&mut self, tile: &RegisterTile, phase: Phase, coverage: Coverage) {
        let RegisterTile { instance, packed, rows, columns, .. } = tile;
        let tree = Tree { scop: self.scop, instance, packed };
        let (home, register) = (
            tree.address(&instance.write),
            format!("tile[{}][{}]", rows.variable, columns.variable),
        );
        let text = match phase {
            Phase::Load => format!("{register} = {home};"),
            Phase::Step => tree.assignment(&home).replace(&home, &register),
            Phase::Clear => format!("{register} = {register};"),
            Phase::Store => format!("{home} = {register};"),
        };
        let masked = if coverage == Coverage::Masked { ", masked" } else { "" };
        let (id, height, width) = (instance.statement, rows.width, columns.width);
        self.line(format!("{text} // {id} in {height}x{width} registers{masked}"));
    }
}

impl Tree<'_> {
    fn assignment(&self, target: &str) -> String {
        let statement = self.scop.statement(self.instance.statement);
        let guard = statement.guard.map(|guard| format!("if ({}) ", self.whole(guard)));
        let target = match statement.type_of(statement.value).is_void() {
            true => String::new(),
            false => format!("{target} = "),
        };
        format!("{}{target}{};", guard.unwrap_or_default(), self.whole(statement.value))
    }

    fn address(&self, address: &Address) -> String {
        let name = |array: &ArrayId| &self.scop.array(*array).name;
        match address {
            Address::Array(array, offset) => format!("{}[{offset}]", name(array)),
            Address::Row { array, entry, offset } => format!("{}[{entry}][{offset}]", name(array)),
            Address::Scratch(offset) => format!("buffer[{offset}]"),
            Address::Slot(array) => name(array).clone(),
        }
    }

    fn whole(&self, id: NodeId) -> String {
        self.node(id, true, &mut { OPERATIONS })
    }

    /// Any node but the root is in parentheses if it has an operator.
    fn node(&self, id: NodeId, is_root: bool, operations_left: &mut usize) -> String {
        if let Some((_, buffer)) = self.packed.iter().find(|(node, _)| *node == id) {
            return self.address(buffer);
        }
        let node = self.scop.statement(self.instance.statement).node(id);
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
            Node::Invariant(value) => self.invariant(*value),
            Node::Index(..) => match self.instance.index(id).to_string() {
                word if word.chars().all(char::is_alphanumeric) => word,
                sum => grouped(sum),
            },
            Node::Read(read) => self.address(&self.instance.reads[*read]),
            Node::Operation(select, _) if select.opcode() == Opcode::Select => chosen(),
            Node::Operation(instruction, _) => match operator(*instruction) {
                Some(operator) => infix(operator),
                None => format!("{}({})", function_name(*instruction), parts.join(", ")),
            },
            Node::Offset(_) => infix("+"),
            Node::Subregion(..) => format!("region({})", parts.join(", ")),
            Node::Field(_, index, _) => format!("{}._{index}", parts[0]),
            Node::Not(_) => format!("!{}", parts[0]),
            Node::Choice { .. } => chosen(),
            Node::ShortCircuit { is_and, .. } => infix(if *is_and { "&&" } else { "||" }),
        }
    }

    fn invariant(&self, value: Value) -> String {
        let user = self.scop.loops[0].header().terminator();
        let named = (!value.is_literal()).then(|| value.source_path(user)).flatten();
        named.unwrap_or_else(|| value.label())
    }
}

fn operator(instruction: Instruction) -> Option<&'static str> {
    use Opcode::*;
    if let Some((left, predicate, _)) = instruction.comparison() {
        return Some(match (predicate, left == instruction.operand(0)) {
            (Predicate::Equal, _) => "==",
            (Predicate::NotEqual, _) => "!=",
            (Predicate::Less { or_equal: false, .. }, true) => "<",
            (Predicate::Less { or_equal: false, .. }, false) => ">",
            (Predicate::Less { or_equal: true, .. }, true) => "<=",
            (Predicate::Less { or_equal: true, .. }, false) => ">=",
        });
    }
    Some(match instruction.opcode() {
        Add | FAdd => "+",
        Sub | FSub => "-",
        Mul | FMul => "*",
        UDiv | SDiv | FDiv => "/",
        URem | SRem => "%",
        Shl => "<<",
        LShr | AShr => ">>",
        And => "&",
        Or => "|",
        Xor => "^",
        _ => return None,
    })
}

/// `fmuladd` for `llvm.fmuladd.f64`, and `olt` for that comparison.
fn function_name(instruction: Instruction) -> String {
    let name = instruction.float_predicate().unwrap_or_else(|| instruction.mnemonic());
    name.strip_prefix("llvm.").and_then(|rest| rest.split('.').next()).unwrap_or(&name).into()
}
