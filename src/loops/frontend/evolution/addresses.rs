//! Pointers as a base and an offset, and the distances between them.

use std::rc::Rc;

use super::{Evolution, Given, agreed, is_manageable, sole_incoming};
use crate::llvm::{Block, Instruction, Opcode, Value};
use crate::loops::frontend::{Obligation, Parameter, Part, Risk};
use crate::loops::ir::expr::{Atom, Expr, gcd};
use crate::loops::limits;

/// An invariant pointer, or a row that is loaded through it, and a distance from that in bytes.
#[derive(Clone)]
pub struct Address {
    pub base: Value,
    pub row: Option<Row>,
    /// Its obligations cover the row's too.
    pub offset: Given<Expr>,
    /// Whether each step from the base promises to stay in one object.
    pub is_in_bounds: bool,
}

/// A pointer from a table, as in `double **` and in a vector of vectors.
#[derive(Clone)]
pub struct Row {
    /// The load, or else a phi that a loop swaps with others.
    pub load: Instruction,
    /// Where it is in the table, or its number among those that are swapped.
    pub entry: Expr,
    /// The table, if that is itself swapped.
    pub table: Option<Rc<Row>>,
}

/// Two pointers from one entry of a table, such as a vector's ends. Their distance is assumed to be
/// the same in all entries, which makes it a parameter. If both are one load, it is of that number itself.
#[derive(Clone)]
pub struct Uniform {
    pub table: Value,
    pub from: Row,
    pub to: Row,
    /// In bytes.
    pub distance: Expr,
}

#[derive(Clone, Copy)]
pub enum BadAddress {
    Base,
    Offset,
}

impl Row {
    /// The number of outer loops whose counters choose it.
    pub fn depth(&self) -> usize {
        self.entry.depth().max(self.table.as_ref().map_or(0, |table| table.depth()))
    }
}

impl Address {
    /// The pointer that the offset counts from.
    pub fn origin(&self) -> Value {
        self.row.as_ref().map_or(self.base, |row| row.load.value())
    }
}

impl Evolution<'_> {
    /// The first invariant load of the region that reads the same place, or else the value itself.
    pub fn representative(&self, value: Value) -> Value {
        let is_invariant = self.invariants.is_invariant(value);
        let load = self.invariants.definition(value).filter(|i| i.opcode() == Opcode::Load);
        load.filter(|_| is_invariant).map_or(value, |load| {
            let (base, offset) = self.place_of(load);
            *self.loads.borrow_mut().entry((base, offset, value.ty())).or_insert(value)
        })
    }

    /// The exact address of an invariant load: a pointer, and the bytes to add to it.
    pub fn place_of(&self, load: Instruction) -> (Value, Expr) {
        match self.address(load.operand(0), load.block()) {
            Ok(Address { base, offset, .. }) if offset.obligations.is_empty() => {
                (base, offset.value)
            }
            _ => (load.operand(0), 0.into()),
        }
    }

    /// The one base or row that a pointer is made from, whatever the distance between them.
    pub fn base(&self, pointer: Value) -> Option<Address> {
        let (mut reached, mut next, mut roots) = (vec![pointer], 0, Vec::new());
        while let Some(&value) = reached.get(next) {
            next += 1;
            let variant = value.as_instruction().filter(|_| !self.invariants.is_invariant(value));
            let sources =
                match variant.map(|instruction| (instruction.opcode(), instruction.operands())) {
                    _ if next > limits::EXPRESSION_DEPTH => return None,
                    Some((Opcode::GetElementPtr, operands)) => operands[..1].to_vec(),
                    Some((Opcode::Select, operands)) => operands[1..].to_vec(),
                    Some((Opcode::Phi, operands)) => operands,
                    _ => {
                        roots.push(self.address(value, self.block_of(value)).ok()?);
                        continue;
                    }
                };
            for source in sources {
                if !reached.contains(&source) {
                    reached.push(source);
                }
            }
        }
        agreed(roots.iter().map(Address::origin)).and(roots.pop())
    }

    /// Describes a pointer that `user` uses.
    pub fn address(&self, pointer: Value, user: Block) -> Result<Address, BadAddress> {
        match self.deeper(|| self.describe_address(pointer)).unwrap_or(Err(BadAddress::Offset)) {
            Ok(address) => {
                let has_left = |row: &Row| row.depth() > self.common_depth(row.load.block(), user);
                if address.row.as_ref().is_some_and(has_left) {
                    return Err(BadAddress::Base);
                }
                let offset = self.seen_from(pointer, address.offset, user);
                Ok(Address { offset: offset.ok_or(BadAddress::Offset)?, ..address })
            }
            Err(_)
                if self.invariants.is_invariant(pointer)
                    && pointer.ty().address_space() == Some(0) =>
            {
                let (base, offset) = (self.representative(pointer), Given::plainly(0.into()));
                Ok(Address { base, row: None, offset, is_in_bounds: true })
            }
            Err(problem) => Err(problem),
        }
    }

    fn describe_address(&self, pointer: Value) -> Result<Address, BadAddress> {
        let variant =
            self.invariants.definition(pointer).filter(|_| !self.invariants.is_invariant(pointer));
        match variant.map(|instruction| (instruction, instruction.opcode())) {
            Some((phi, Opcode::Phi)) => match sole_incoming(phi) {
                Some(only) => self.address(only, phi.block()),
                None if self.forest.headed_by(phi.block()).is_none() => {
                    self.pointer_join(phi).ok_or(BadAddress::Base)
                }
                None if let Some(address) = self.swapped(phi) => Ok(address),
                None => self.pointer_induction(phi),
            },
            Some((load, Opcode::Load)) => {
                self.swapped(load).or_else(|| self.row(load)).ok_or(BadAddress::Base)
            }
            _ => {
                let (inner, step, is_in_bounds) = self.pointer_step(pointer)?;
                let mut address = self.address(inner, self.block_of(pointer))?;
                address.offset = address.offset.zip(step, |a, b| a + b);
                address.is_in_bounds &= is_in_bounds;
                is_manageable(&address.offset.value).then_some(address).ok_or(BadAddress::Offset)
            }
        }
    }

    /// The phis of a header that pass some invariant pointers around, and those pointers. In each
    /// iteration, a phi gets the value of the next. For a pointer in memory, its first load is both.
    pub fn cycle(&self, phi: Instruction) -> Option<(Vec<Instruction>, Rc<[Value]>)> {
        if let Some(rotation) = self.rotation(phi) {
            let reads = rotation.first_reads.iter().map(|reads| reads[0]);
            return Some((reads.collect(), rotation.starts.clone()));
        }
        let of = self.forest.headed_by(phi.block()).filter(|_| phi.opcode() == Opcode::Phi)?;
        let next = |member: &Instruction| {
            let next = self.incoming(*member, of, true)?.as_instruction()?;
            (next.opcode() == Opcode::Phi && next.block() == phi.block()).then_some(next)
        };
        let mut members: Vec<Instruction> =
            std::iter::successors(Some(phi), next).take(limits::SWAPPED + 1).collect();
        members.truncate(members.iter().skip(1).position(|&member| member == phi)? + 1);
        let first = phi
            .block()
            .phis()
            .find_map(|first| members.iter().position(|&member| member == first))?;
        members.rotate_left(first);
        let start = |&member: &Instruction| {
            self.incoming(member, of, false).filter(|&start| {
                self.invariants.is_invariant(start) && start.ty().address_space() == Some(0)
            })
        };
        let pointers = members.iter().map(start).collect::<Option<_>>()?;
        (members.len() > 1).then_some((members, pointers))
    }

    fn swapped(&self, pointer: Instruction) -> Option<Address> {
        let (members, pointers) = self.cycle(pointer)?;
        let (header, number) = match self.rotation(pointer) {
            Some(rotation) => (rotation.header, rotation.reads[&pointer]),
            None => (pointer.block(), members.iter().position(|&member| member == pointer)?),
        };
        let first = self.first_counter(self.forest.headed_by(header)?);
        let iterations = Expr::counter(self.common_depth(header, header) - 1) - first;
        let entry = (iterations + number as i128).modulo(members.len() as i64);
        let (row, offset) =
            (Some(Row { load: pointer, entry, table: None }), Given::plainly(0.into()));
        Some(Address { base: pointers[0], row, offset, is_in_bounds: true })
    }

    /// A phi of invariant pointers that are all the same.
    fn pointer_join(&self, phi: Instruction) -> Option<Address> {
        let invariant = |(value, _)| {
            self.invariants.is_invariant(value).then(|| self.address(value, phi.block()).ok())?
        };
        let mut arms = phi.incoming().into_iter().map(invariant);
        let first = arms.next()??;
        arms.try_fold(first, |a, b| {
            let b = b.filter(|b| (b.base, &b.offset.value) == (a.base, &a.offset.value))?;
            Some(Address {
                is_in_bounds: a.is_in_bounds && b.is_in_bounds,
                offset: a.offset.zip(b.offset, |same, _| same),
                ..a
            })
        })
    }

    fn row(&self, load: Instruction) -> Option<Address> {
        let Address { base, row: table, offset, .. } =
            self.address(load.operand(0), load.block()).ok()?;
        if table.as_ref().is_some_and(|table| self.cycle(table.load).is_none()) {
            return None;
        }
        let row = Row { load, entry: offset.value.clone(), table: table.map(Rc::new) };
        let is_row =
            row.entry.is_affine() && row.depth() > 0 && load.ty().address_space() == Some(0);
        is_row.then(|| Address {
            base,
            row: Some(row),
            offset: offset.map(|_| 0.into()),
            is_in_bounds: true,
        })
    }

    /// Splits a `getelementptr` into its pointer, the bytes that it adds, and whether it is `inbounds`.
    pub(super) fn pointer_step(
        &self,
        pointer: Value,
    ) -> Result<(Value, Given<Expr>, bool), BadAddress> {
        let gep = pointer
            .as_offset(self.invariants.module())
            .filter(|gep| gep.bits == 64)
            .ok_or(BadAddress::Base)?;
        let mut step = Given::plainly(Expr::from(i128::from(gep.constant)));
        for (index, scale) in gep.indices {
            let index = self.integer(index, self.block_of(pointer)).ok_or(BadAddress::Offset)?;
            let index = if index.bits == 64 { index.expr } else { index.signed() };
            step = step.zip(index, |sum, index| sum + index * i128::from(scale));
        }
        Ok((gep.pointer, step, gep.is_in_bounds))
    }

    /// An expression that is congruent to `to - from`. If their bases differ, the distance of those
    /// is assumed to be a multiple of `unit`.
    pub(super) fn distance(&self, to: Address, from: Address, unit: i64) -> Option<Given<Expr>> {
        let between = match (&to.row, &from.row) {
            _ if to.origin() == from.origin() => Given::plainly(0.into()),
            (None, None) => self.distance_parameter(to.base, from.base, unit),
            (Some(end), Some(start))
                if to.base == from.base
                    && [end, start]
                        .iter()
                        .all(|row| row.table.is_none() && self.cycle(row.load).is_none()) =>
            {
                self.row_length(to.base, end, start, unit)?
            }
            _ => return None,
        };
        Some(to.offset.zip(from.offset, |to, from| to - from).zip(between, |a, b| a + b))
    }

    /// The bytes that two pointers move by or, if neither does, that a loop from one of them does.
    pub(super) fn unit_of(&self, pointers: [&Address; 2]) -> i64 {
        let step = |offset: &Expr| {
            let moving =
                offset.terms().filter(|(monomial, _)| !monomial.iter().all(Atom::is_invariant));
            moving.map(|(_, bytes)| bytes).fold(0, gcd)
        };
        let own = pointers.iter().map(|pointer| step(&pointer.offset.value)).fold(0, gcd);
        let rows =
            pointers.into_iter().filter(|_| own == 0).filter_map(|pointer| pointer.row.as_ref());
        let walks = rows
            .flat_map(|row| row.load.value().users())
            .filter(|user| user.opcode() == Opcode::Phi);
        let inside = walks
            .filter(|phi| self.invariants.contains(phi.block()))
            .filter_map(|phi| self.pointer_induction(phi).ok());
        inside.map(|walk| step(&walk.offset.value)).fold(own, gcd).max(1) as i64
    }

    fn distance_parameter(&self, to: Value, from: Value, unit: i64) -> Given<Expr> {
        let part = |to, from, part| Parameter::Distance { to, from, unit, part };
        let is_reversed = self.parameters.borrow().contains(&part(from, to, Part::Quotient));
        let (to, from, sign) = if is_reversed { (from, to, -1) } else { (to, from, 1) };
        let quotient = self.register(part(to, from, Part::Quotient));
        let remainder = (unit > 1).then(|| self.register(part(to, from, Part::Remainder)));
        let is_zero = |expr| Obligation { expr, min: Some(0), max: Some(0), risk: Risk::Wraps };
        Given {
            value: quotient * i128::from(unit * sign),
            obligations: remainder.map(is_zero).into_iter().collect(),
        }
    }

    fn row_length(&self, table: Value, to: &Row, from: &Row, unit: i64) -> Option<Given<Expr>> {
        let gap = (to.entry.clone() - from.entry.clone()).as_constant()?;
        if gap < 0 {
            return Some(self.row_length(table, from, to, unit)?.map(|length| -length));
        }
        if ![to, from].iter().all(|row| self.invariants.is_never_overwritten(row.load)) {
            return None;
        }
        if gap == 0 {
            return Some(Given::plainly(0.into()));
        }
        // A wrong guess that two such pairs belong together only makes the check fail.
        let is_alike = |known: &&Uniform| {
            known.table == table && known.to.entry.clone() - known.from.entry.clone() == gap.into()
        };
        let first = self
            .uniforms
            .borrow()
            .iter()
            .find(is_alike)
            .map(|known| [known.to.load, known.from.load]);
        let [end, start] = first.unwrap_or([to.load, from.load]);
        let length = self.distance_parameter(end.value(), start.value(), unit);
        let mut uniforms = self.uniforms.borrow_mut();
        if !uniforms.iter().any(|known| {
            [known.to.load, known.from.load] == [to.load, from.load]
                && known.distance == length.value
        }) {
            uniforms.push(Uniform {
                table,
                from: from.clone(),
                to: to.clone(),
                distance: length.value.clone(),
            });
        }
        Some(length)
    }

    /// A number beside a row's pointer in its table, such as the length of a `Vec`.
    pub(super) fn stored_length(&self, value: Value) -> Option<Given<Expr>> {
        let load = self.invariants.definition(value).filter(|own| own.opcode() == Opcode::Load)?;
        if value.ty().integer_bits() != Some(64) || !self.is_beside_pointer(load) {
            return None;
        }
        let Address { base: table, row: None, offset, .. } =
            self.address(load.operand(0), load.block()).ok()?
        else {
            return None;
        };
        let row = Row { load, entry: offset.value.clone(), table: None };
        if !row.entry.is_affine() || row.depth() == 0 || !self.invariants.is_never_overwritten(load)
        {
            return None;
        }
        let distance = self.register(Parameter::Value(value));
        let uniform = Uniform { table, from: row.clone(), to: row, distance: distance.clone() };
        self.uniforms.borrow_mut().push(uniform);
        Some(offset.map(|_| distance))
    }

    fn is_beside_pointer(&self, load: Instruction) -> bool {
        let record_of = |field: Value| {
            let step = field.as_offset(self.invariants.module());
            step.filter(|own| own.indices.is_empty()).map_or(field, |own| own.pointer)
        };
        let record = record_of(load.operand(0));
        let fields = record.users().into_iter().map(Instruction::value);
        let mut loads =
            fields.filter(|&own| record_of(own) == record).chain([record]).flat_map(Value::users);
        loads.any(|own| own.opcode() == Opcode::Load && own.ty().address_space().is_some())
    }

    /// `(char *)to - (char *)from`, where an instruction of the region computes that.
    pub(super) fn pointer_difference(&self, value: Value, unit: i64) -> Option<Given<Expr>> {
        let difference =
            self.invariants.definition(value).filter(|each| each.opcode() == Opcode::Sub)?;
        let pointer = |index| {
            let cast = difference.operand(index).as_instruction()?;
            let is_exact =
                cast.opcode() == Opcode::PtrToInt && cast.ty().integer_bits() == Some(64);
            is_exact.then(|| self.address(cast.operand(0), difference.block()).ok())?
        };
        self.distance(pointer(0)?, pointer(1)?, unit)
    }

    /// Where a value's operands are used. A constant's are visible everywhere.
    fn block_of(&self, value: Value) -> Block {
        value.as_instruction().map_or(self.invariants.entry, Instruction::block)
    }
}
