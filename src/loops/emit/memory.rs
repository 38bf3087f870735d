//! Emits loads and stores, of one element or of one for each lane, whole or masked.

use super::frame::{Element, Frame, Position};
use crate::llvm::{Arithmetic, Builder, Type, Value};
use crate::loops::ir::code::{Address, Filler, Span};
use crate::loops::ir::expr::{Atom, Condition, Expr, VariableId};
use crate::loops::search::SHUFFLED;

pub fn filler_of(filler: Filler, ty: Type) -> Value {
    if filler == Filler::Nan && ty.is_floating_point() { ty.float(f64::NAN) } else { ty.zero() }
}

impl Position {
    /// All points of a span, in one vector.
    pub fn across(Span { variable, width }: Span) -> Self {
        Self { offsets: vec![(variable, 0)], lanes: Some((variable, width as u32)) }
    }

    fn offset(&self, atom: &Atom, lane: i64) -> Option<Expr> {
        let &(variable, offset) =
            self.offsets.iter().find(|(variable, _)| *atom == Atom::Variable(*variable))?;
        let is_lane = self.lanes.is_some_and(|(along, _)| along == variable);
        Some(i128::from(if is_lane { offset + lane } else { offset }).into())
    }

    pub fn in_lane(&self, expr: &Expr, lane: i64) -> Expr {
        expr.replace(&|atom| self.offset(atom, lane))
    }

    /// The number of lanes, if the expression differs between them.
    fn lanes_of(&self, expr: &Expr) -> Option<u32> {
        self.lanes
            .filter(|(along, _)| expr.mentions(&Atom::Variable(*along)))
            .map(|(_, count)| count)
    }

    fn slope(&self, expr: &Expr) -> Option<i128> {
        expr.slope(&Atom::Variable(self.lanes?.0))?.as_constant()
    }
}

impl Frame<'_> {
    pub fn builder(&self) -> &Builder {
        self.indices.builder
    }

    /// An integer of some type, or a vector of them if it differs between the lanes.
    pub fn index(&self, expr: &Expr, ty: Type, at: &Position) -> Value {
        let builder = self.builder();
        let lane = |lane| builder.resize(self.indices.value(&at.in_lane(expr, lane)), ty);
        let Some(lanes) = at.lanes_of(expr) else { return lane(0) };
        if let Some(test) = expr.as_test().filter(|_| ty.integer_bits() == Some(1)) {
            return self.mask(test, Some(lanes), at);
        }
        let each = |value: &dyn Fn(i64) -> Value| {
            builder.vector(&(0..lanes.into()).map(value).collect::<Vec<_>>())
        };
        match at.slope(expr) {
            Some(slope) => {
                let steps = each(&|lane| ty.constant((slope * i128::from(lane)) as i64));
                builder.arithmetic(Arithmetic::Add, builder.splat(lane(0), lanes), steps)
            }
            None => each(&lane),
        }
    }

    /// A conjunction of inequalities, for each of `lanes` lanes or for one element.
    pub fn mask(&self, condition: &Condition, lanes: Option<u32>, at: &Position) -> Value {
        let builder = self.builder();
        let spread = |value: Value| match lanes {
            Some(lanes) if value.ty().lanes().is_none() => builder.splat(value, lanes),
            _ => value,
        };
        let test = |operand: &Expr| {
            let value = self.index(operand, builder.module.integer_type(64), at);
            spread(builder.at_most(value.ty().zero(), value))
        };
        let tests = condition.operands().into_iter().map(test);
        let all = tests.reduce(|a, b| builder.arithmetic(Arithmetic::And, a, b));
        all.unwrap_or_else(|| spread(builder.boolean(condition.as_constant() == Some(true))))
    }

    fn base(&self, element: &Element, at: &Position, lane: i64) -> Value {
        let builder = self.builder();
        match element.address {
            Address::Array(array, _) | Address::Slot(array) => self.pointers[array],
            Address::Scratch(_) => self.scratch.expect("the plan has scratch memory"),
            Address::Temporary(array, _) => self.temporaries[array],
            Address::Row { array, entry, .. } => {
                let mut entry = self.indices.value(&at.in_lane(entry, lane));
                if let Some(pointers) = self.cycles.get(array) {
                    let choose = |rest, (number, &pointer)| {
                        builder.select(builder.equal(entry, builder.index(number)), pointer, rest)
                    };
                    return (0..).zip(pointers).skip(1).fold(pointers[0], choose);
                }
                // A masked row may be beyond the table, and any other will do for it.
                if element.mask.is_some() {
                    for (name, end) in
                        ["llvm.smax", "llvm.smin"].into_iter().zip(self.tables[array])
                    {
                        entry = builder.intrinsic(name, entry.ty(), &[entry, end]);
                    }
                }
                let place = builder.offset(self.pointers[array], entry);
                let row = builder.load(builder.module.pointer_type(), place, Some(1));
                self.rows.borrow_mut().insert(row, *array);
                row
            }
        }
    }

    pub fn pointer(&self, element: &Element, at: &Position, lane: i64) -> Value {
        let base = self.base(element, at, lane);
        let bytes =
            element.address.offset().map(|offset| self.indices.offset(&at.in_lane(offset, lane)));
        bytes.map_or(base, |bytes| self.builder().offset(base, bytes))
    }

    /// A row that is masked off may be in a page that is not mapped. The processor then takes hundreds of
    /// cycles to suppress the fault, so a stack slot stands in for it.
    fn masked_pointer(&self, element: &Element, at: &Position) -> Value {
        let (builder, own) = (self.builder(), self.pointer(element, at, 0));
        let (along, lanes) = at.lanes.expect("the position has lanes");
        let is_far = |test: &&Condition| {
            let moves = |&(variable, offset): &(VariableId, i64)| {
                offset != 0
                    && test.mentions(&Atom::Variable(variable))
                    && element.address.moves_with(variable)
            };
            !test.mentions(&Atom::Variable(along)) && at.offsets.iter().any(moves)
        };
        let tests = element.mask.iter().flat_map(|mask| mask.touched.parts()).filter(is_far);
        match Condition::all(tests.cloned()) {
            all if all == true.into() => own,
            all => builder.select(
                self.mask(&all, None, at),
                own,
                builder.slot(element.ty.vector(lanes)),
            ),
        }
    }

    /// How a vector of elements lies in memory, or `None` for one element.
    fn layout(&self, element: &Element, at: &Position) -> Option<(u32, LaneLayout)> {
        let is_masked_by_lane =
            |along| element.mask.is_some_and(|mask| mask.touched.mentions(&Atom::Variable(along)));
        let (along, lanes) = at
            .lanes
            .filter(|&(along, _)| element.address.moves_with(along) || is_masked_by_lane(along))?;
        let is_dense =
            element.address.slope(along) == Some(self.builder().module.size_of(element.ty).into());
        Some((lanes, if is_dense { LaneLayout::Dense } else { LaneLayout::Scattered }))
    }

    /// The few elements from lane to lane, if those in between may be read as well.
    fn short_stride(&self, element: &Element, at: &Position) -> Option<i64> {
        let (bytes, size) =
            (element.address.slope(at.lanes?.0)? as i64, self.builder().module.size_of(element.ty));
        Some(bytes / size).filter(|apart| {
            self.may_read_gaps && bytes % size == 0 && (2..=SHUFFLED).contains(apart)
        })
    }

    /// Only the element's own alignment is sure to hold in the first lane, which may be masked.
    pub fn lane_alignment(&self, element: &Element) -> Option<u32> {
        let size = self.builder().module.size_of(element.ty) as u32;
        Some(element.alignment.map_or(size, |alignment| alignment.min(size)))
    }

    fn pointers(&self, element: &Element, at: &Position, lanes: u32) -> Value {
        let builder = self.builder();
        match element.address {
            Address::Array(_, offset)
            | Address::Scratch(offset)
            | Address::Temporary(_, offset) => builder.offset(
                self.base(element, at, 0),
                self.index(offset, builder.module.integer_type(64), at),
            ),
            _ => builder.vector(
                &(0..lanes.into()).map(|lane| self.pointer(element, at, lane)).collect::<Vec<_>>(),
            ),
        }
    }

    pub fn load(&self, element: &Element, at: &Position) -> Value {
        let (builder, ty) = (self.builder(), element.ty);
        if let Some(vector) = self.load_held(element) {
            return vector;
        }
        let Some((lanes, layout)) = self.layout(element, at) else {
            let mut pointer = self.pointer(element, at, 0);
            let Some(mask) = element.mask else {
                return builder.load(ty, pointer, element.alignment);
            };
            pointer = builder.select(
                self.mask(mask.touched, None, at),
                pointer,
                self.filled_slot(element),
            );
            return builder.load(ty, pointer, self.lane_alignment(element));
        };
        let (wide, alignment) = (ty.vector(lanes), self.lane_alignment(element));
        let mask = element.mask.map(|mask| self.mask(mask.touched, Some(lanes), at));
        match (layout, mask) {
            (LaneLayout::Dense, None) => {
                builder.load(wide, self.pointer(element, at, 0), alignment)
            }
            (LaneLayout::Dense, Some(mask)) => builder.masked_load(
                self.masked_pointer(element, at),
                mask,
                builder.splat(self.filler(element), lanes),
            ),
            (LaneLayout::Scattered, Some(mask))
                if at.lanes.is_some_and(|(along, _)| !element.address.moves_with(along)) =>
            {
                let own = self.pointer(element, at, 0);
                let pointer = builder.select(builder.any(mask), own, self.filled_slot(element));
                let [value, filler] = [builder.load(ty, pointer, alignment), self.filler(element)];
                builder.select(mask, builder.splat(value, lanes), builder.splat(filler, lanes))
            }
            (LaneLayout::Scattered, _) if let Some(vector) = self.load_clamped(element, at) => {
                vector
            }
            (LaneLayout::Scattered, None)
                if let Some(column) = self.load_transposed(element, at) =>
            {
                column
            }
            (LaneLayout::Scattered, None) if let Some(apart) = self.short_stride(element, at) => {
                // Whole vectors from the first lane's element to the last one's, and not beyond.
                let (count, first) = (i64::from(lanes), self.pointer(element, at, 0));
                (0..apart).fold(wide.poison(), |so_far, chunk| {
                    let start = (chunk * count).min((count - 1) * (apart - 1));
                    let from =
                        builder.offset(first, builder.index(start * builder.module.size_of(ty)));
                    let pick = |lane| {
                        Some(lane * apart - start)
                            .filter(|at| (0..count).contains(at))
                            .map_or(lane, |at| count + at)
                    };
                    builder.shuffle(
                        so_far,
                        builder.load(wide, from, alignment),
                        &(0..count).map(pick).collect::<Vec<_>>(),
                    )
                })
            }
            (LaneLayout::Scattered, None) => {
                let lane = |lane| builder.load(ty, self.pointer(element, at, lane), alignment);
                builder.vector(&(0..lanes.into()).map(lane).collect::<Vec<_>>())
            }
            // A masked gather would become a branch for each lane.
            (LaneLayout::Scattered, Some(mask)) => {
                let filled = self.filled_slot(element);
                let lane = |lane: u32| {
                    let pointer = builder.select(
                        builder.lane(mask, lane),
                        self.pointer(element, at, lane.into()),
                        filled,
                    );
                    builder.load(ty, pointer, alignment)
                };
                builder.vector(&(0..lanes).map(lane).collect::<Vec<_>>())
            }
        }
    }

    /// Has a line read into the second-level cache.
    pub fn prefetch(&self, address: &Address) {
        let (builder, number) = (self.builder(), self.builder().module.integer_type(32));
        let element = Element { address, ty: number, alignment: None, mask: None };
        let [is_write, locality, is_data] = [0, 2, 1].map(|value| number.constant(value));
        let arguments =
            [self.pointer(&element, &Position::default(), 0), is_write, locality, is_data];
        builder.intrinsic("llvm.prefetch", builder.module.void_type(), &arguments);
    }

    /// If LLVM saw a NaN, it would compute on the element first, and select afterwards.
    fn filler(&self, element: &Element) -> Value {
        let constant = filler_of(element.mask.expect("it is masked").filler, element.ty);
        match element.ty.is_floating_point() {
            true => self.speculation.opaque(self.builder(), constant),
            false => constant,
        }
    }

    fn filled_slot(&self, element: &Element) -> Value {
        let slot = self.builder().slot(element.ty);
        self.builder().store(self.filler(element), slot, None);
        slot
    }

    pub fn store(&self, value: Value, element: &Element, at: &Position) {
        let builder = self.builder();
        let Some((lanes, layout)) = self.layout(element, at) else {
            assert!(element.mask.is_none(), "only vectors are stored under a mask");
            return builder.store(value, self.pointer(element, at, 0), element.alignment);
        };
        let (void, alignment) = (builder.module.void_type(), self.lane_alignment(element));
        match (layout, element.mask.map(|mask| self.mask(mask.touched, Some(lanes), at))) {
            (LaneLayout::Dense, None) => {
                builder.store(value, self.pointer(element, at, 0), alignment)
            }
            (LaneLayout::Dense, Some(mask)) => {
                builder.intrinsic(
                    "llvm.masked.store",
                    void,
                    &[value, self.masked_pointer(element, at), mask],
                );
            }
            (LaneLayout::Scattered, None) if self.store_transposed(value, element, at) => {}
            (LaneLayout::Scattered, None) => {
                for lane in 0..lanes {
                    builder.store(
                        builder.lane(value, lane),
                        self.pointer(element, at, lane.into()),
                        alignment,
                    );
                }
            }
            (LaneLayout::Scattered, Some(mask)) => {
                builder.intrinsic(
                    "llvm.masked.scatter",
                    void,
                    &[value, self.pointers(element, at, lanes), mask],
                );
            }
        }
    }
}

enum LaneLayout {
    Dense,
    Scattered,
}
