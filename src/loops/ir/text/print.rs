//! Prints a SCoP and a schedule.
//!
//! ```text
//! array a[8*p0][8]                           for i0 / 32
//! scalar sum private 1                         for i1
//! S0 in L0 L1 { [i0, i1] : ... }                 for i0: parallel
//!   let v1 = fmul(a[i0][i1], 2)                    S0 stores 0 if i0 - i1 >= 0
//!   sum[i0] = fadd(sum[i0], v1)
//! ```

use std::ffi::CString;
use std::fmt::{self, Display, Formatter};

use itertools::Itertools;

use crate::isl::Dim;
use crate::loops::ir::access::{Access, Extent};
use crate::loops::ir::body::{Body, Node, NodeId};
use crate::loops::ir::schedule::{Band, LoopKind, Mapping, Schedule, Slice};
use crate::loops::ir::scop::{Rows, Scop, Shape, Statement, StatementId};

impl Display for StatementId {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "S{}", self.0)
    }
}

impl Statement<'_> {
    pub fn domain_text(&self) -> String {
        let named = (0..self.depth()).fold(self.domain.clone(), |domain, depth| {
            domain.name_dim(Dim::Out, depth, &CString::new(format!("i{depth}")).expect("no NUL"))
        });
        named.text().unwrap_or_else(|_| "(too complex)".into())
    }
}

impl Scop<'_> {
    /// An access's element, or its elements.
    pub fn element_text(&self, access: &Access) -> String {
        let mut subscripts: Vec<String> =
            access.subscripts.iter().map(|at| format!("[{at}]")).collect();
        match (&access.extent, access.subscripts.last()) {
            _ if access.is_one_element() => {}
            (Extent::Elements(count), Some(first)) => {
                subscripts.pop();
                subscripts.push(format!("[{first} .. {}]", first.clone() + count.clone() - 1));
            }
            _ => subscripts.fill("[*]".into()),
        }
        format!("{}{}", self.array(access.array).name, subscripts.concat())
    }

    fn write_body(&self, f: &mut Formatter, body: &Body) -> fmt::Result {
        let roots = body.stores.iter().flat_map(|store| store.roots());
        let uses =
            body.nodes.iter().flat_map(|node| node.operands().to_vec()).chain(roots).counts();
        let mut texts = Vec::<String>::new();
        for (index, node) in body.nodes.iter().enumerate() {
            let operands = node.operands().iter().map(|operand| &texts[operand.0]).join(", ");
            let mut text = match node {
                Node::Invariant(input) => input.name.clone(),
                Node::Index(expr, _) => format!("index({expr})"),
                Node::Read(read) => self.element_text(&body.reads[*read]),
                Node::Operation(each, _) | Node::Subregion(each, _) => {
                    format!("{}({operands})", each.name)
                }
                Node::Offset(_) => format!("offset({operands})"),
                Node::Field(_, field, _) => format!("field{field}({operands})"),
                Node::Not(_) => format!("not({operands})"),
                Node::Choice { .. } => format!("choice({operands})"),
                Node::ShortCircuit { is_and, .. } => {
                    format!("{}({operands})", if *is_and { "both" } else { "either" })
                }
            };
            if uses.get(&NodeId(index)) > Some(&1) && !matches!(node, Node::Invariant(_)) {
                writeln!(
                    f,
                    "  let v{index} = {}",
                    std::mem::replace(&mut text, format!("v{index}"))
                )?;
            }
            texts.push(text);
        }
        for store in &body.stores {
            let guard =
                store.guard.map(|guard| format!("if {}: ", texts[guard.0])).unwrap_or_default();
            let spill = if store.is_spill { "spill " } else { "" };
            writeln!(
                f,
                "  {spill}{guard}{} = {}",
                self.element_text(&store.write),
                texts[store.value.0]
            )?;
            for access in &store.opaque {
                let verb = if access.writes() { "writes" } else { "reads" };
                writeln!(f, "    also {verb} {}", self.element_text(access))?;
            }
        }
        Ok(())
    }
}

impl Display for Scop<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        for array in self.array_ids().map(|id| self.array(id)) {
            match &array.shape {
                Shape::Memory { strides, rows } => {
                    let kind = if *rows == Rows::None { "array" } else { "rows" };
                    write!(f, "{kind} {}[{}]", array.name, strides.iter().join("]["))?;
                }
                Shape::Scalar { private, .. } => {
                    write!(f, "scalar {} private {private}", array.name)?
                }
                Shape::Errno { .. } | Shape::Elsewhere => continue,
            }
            writeln!(
                f,
                "{}",
                if array.is_live_out || array.private() > Some(0) { "" } else { " dead" }
            )?;
        }
        for (id, statement) in self.statement_ids().zip(&self.statements) {
            let loops = statement.loops.iter().map(|each| format!("L{} ", each.0)).join("");
            writeln!(f, "{id} in {loops}{}", statement.domain_text())?;
            self.write_body(f, &statement.body)?;
        }
        Ok(())
    }
}

pub struct ScheduleText<'t, 'c>(pub &'t Scop<'c>, pub &'t Schedule);

impl Display for ScheduleText<'_, '_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        self.write(f, self.1, 0)
    }
}

impl ScheduleText<'_, '_> {
    fn write(&self, f: &mut Formatter, schedule: &Schedule, depth: usize) -> fmt::Result {
        let (line, body) = match schedule {
            Schedule::Sequence(all) => {
                return all.iter().try_for_each(|each| self.write(f, each, depth));
            }
            Schedule::Band(band, body) => (format!("for {}", band_text(band, body)), Some(body)),
            Schedule::Storage(mapping, body) => (self.mapping(mapping, body), Some(body)),
            Schedule::Leaf(slice) => (self.slice(slice), None),
        };
        writeln!(f, "{}{line}", "  ".repeat(depth))?;
        body.map_or(Ok(()), |body| self.write(f, body, depth + 1))
    }

    fn slice(&self, slice: &Slice) -> String {
        let is_whole = slice.stores == Slice::whole(self.0, slice.statement).stores;
        let parts = [
            Some(slice.statement.to_string()),
            (!is_whole).then(|| format!("stores {}", slice.stores.iter().join(" "))),
            (!slice.reloads.is_empty())
                .then(|| format!("reloads {}", slice.reloads.iter().join(" "))),
            (slice.filter != true.into()).then(|| format!("if {}", slice.filter)),
        ];
        parts.into_iter().flatten().join(" ")
    }

    fn mapping(&self, mapping: &Mapping, body: &Schedule) -> String {
        let name = |array| &self.0.array(array).name;
        match mapping {
            Mapping::Expanded { array, depth, tiles } => {
                let tiles = tiles.iter().map(|tile| band_text(tile, body)).join(", ");
                format!("expand {} private {depth} over {tiles}", name(*array))
            }
            Mapping::Contracted { array, depth, dim, rows } => {
                format!("contract {} private {depth} subscript {dim} to {rows}", name(*array))
            }
            Mapping::Element { scalar, element } => {
                format!("map {} to {}", name(*scalar), self.0.element_text(element))
            }
            Mapping::Packed(nodes) => format!("pack {}", nodes.iter().map(|node| node.0).join(" ")),
            Mapping::Promoted => "promote".into(),
        }
    }
}

/// The index is that of the statements in `body`.
fn band_text(band: &Band, body: &Schedule) -> String {
    let inside: Vec<StatementId> = body.slices().iter().map(|slice| slice.statement).collect();
    let functions: Vec<_> = band.index.functions().filter(|(id, _)| inside.contains(id)).collect();
    let index = match functions.iter().map(|(_, function)| function).all_equal_value() {
        Ok(function) => function.to_string(),
        Err(_) => {
            format!("{{{}}}", functions.iter().map(|(id, each)| format!("{id}: {each}")).join(", "))
        }
    };
    let tile = if band.tile == 1 { String::new() } else { format!(" / {}", band.tile) };
    let kind = match band.kind {
        LoopKind::Serial => String::new(),
        LoopKind::Parallel => ": parallel".into(),
        LoopKind::Threads => ": threads".into(),
        LoopKind::Unrolled => ": unrolled".into(),
        LoopKind::Vector(lanes) => format!(": vector {lanes}"),
    };
    format!("{index}{tile}{kind}")
}
