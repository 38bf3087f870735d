//! Spaces, sets and maps. Parameters are matched by name; tuples are anonymous unless named.

use std::ffi::CStr;

use super::binding::{Given, Kept, bind, object};
use super::{Aff, Constraint, Context, Id, PwAff, Result, Val};

/// A kind of dimension.
#[derive(Clone, Copy)]
pub enum Dim {
    Parameter = 1,
    /// Of a map's domain, or of the domain of an affine function.
    In = 2,
    /// Of a set, or of a map's range.
    Out = 3,
    Division = 4,
}

object!(Space, isl_space_free, isl_space_copy);
object!(Set, isl_set_free, isl_set_copy);
object!(Map, isl_map_free, isl_map_copy);
object!(BasicSet, isl_basic_set_free);
object!(BasicSetList, isl_basic_set_list_free);
object!(ConstraintList, isl_constraint_list_free);

impl<'c> Space<'c> {
    bind! {
        fn allocate(context: &'c Context, parameters: usize, dims: usize) -> Space<'c> = isl_space_set_alloc;
        pub fn with_parameter(self, id: Id<'c>) -> Space<'c> = isl_space_add_param_id;
        pub fn universe(self) -> Set<'c> = isl_set_universe;
        pub fn empty(self) -> Set<'c> = isl_set_empty;
    }

    /// The space of sets with this many dimensions, and no parameters so far.
    pub fn of(context: &'c Context, dims: usize) -> Self {
        Self::allocate(context, 0, dims)
    }
}

impl<'c> Set<'c> {
    bind! {
        pub fn space(&self) -> Space<'c> = isl_set_get_space;
        pub fn count(&self, kind: Dim) -> Result<usize> = isl_set_dim;
        pub fn is_empty(&self) -> Result<bool> = isl_set_is_empty;
        pub fn is_subset(&self, other: &Set<'c>) -> Result<bool> = isl_set_is_subset;
        pub fn is_equal(&self, other: &Set<'c>) -> Result<bool> = isl_set_is_equal;
        /// The number of convex pieces.
        pub fn pieces(&self) -> Result<usize> = isl_set_n_basic_set;
        pub fn involves(&self, kind: Dim, first: usize, count: usize) -> Result<bool> = isl_set_involves_dims;
        pub fn intersect(self, other: Set<'c>) -> Set<'c> = isl_set_intersect;
        pub fn intersect_parameters(self, parameters: Set<'c>) -> Set<'c> = isl_set_intersect_params;
        pub fn union(self, other: Set<'c>) -> Set<'c> = isl_set_union;
        pub fn subtract(self, other: Set<'c>) -> Set<'c> = isl_set_subtract;
        pub fn flatten(self) -> Set<'c> = isl_set_flatten;
        pub fn coalesce(self) -> Set<'c> = isl_set_coalesce;
        /// A convex superset, from the set's own constraints.
        fn simple_hull(self) -> BasicSet<'c> = isl_set_simple_hull;
        /// A simpler set that is the same within `known`.
        pub fn gist(self, known: Set<'c>) -> Set<'c> = isl_set_gist;
        /// The parameter values for which the set has a point.
        pub fn parameters(self) -> Set<'c> = isl_set_params;
        pub fn project_out(self, kind: Dim, first: usize, count: usize) -> Set<'c> = isl_set_project_out;
        /// Frees dimensions of all constraints, but keeps them in the space.
        pub fn eliminate(self, kind: Dim, first: usize, count: usize) -> Set<'c> = isl_set_eliminate;
        pub fn add_dims(self, kind: Dim, count: usize) -> Set<'c> = isl_set_add_dims;
        pub fn insert_dims(self, kind: Dim, first: usize, count: usize) -> Set<'c> = isl_set_insert_dims;
        /// A superset without existential variables.
        pub fn remove_divisions(self) -> Set<'c> = isl_set_remove_divs;
        pub fn fix(self, kind: Dim, position: usize, value: Val<'c>) -> Set<'c> = isl_set_fix_val;
        pub fn at_least(self, kind: Dim, position: usize, value: Val<'c>) -> Set<'c> = isl_set_lower_bound_val;
        pub fn at_most(self, kind: Dim, position: usize, value: Val<'c>) -> Set<'c> = isl_set_upper_bound_val;
        pub fn apply(self, map: Map<'c>) -> Set<'c> = isl_set_apply;
        /// The least value of a dimension, as a function of the parameters.
        pub fn minimum(self, position: usize) -> PwAff<'c> = isl_set_dim_min;
        pub fn maximum(self, position: usize) -> PwAff<'c> = isl_set_dim_max;
        pub fn lexmin(self) -> Set<'c> = isl_set_lexmin;
        /// The least value of a dimension for any parameters, which may be infinite.
        pub fn least(self, position: usize) -> Val<'c> = isl_set_dim_min_val;
        pub fn greatest(self, position: usize) -> Val<'c> = isl_set_dim_max_val;
        pub fn named(self, name: Id<'c>) -> Set<'c> = isl_set_set_tuple_id;
        pub fn name_dim(self, kind: Dim, position: usize, name: &CStr) -> Set<'c> = isl_set_set_dim_name;
        /// The function that is 1 in the set and 0 elsewhere.
        pub fn indicator(self) -> PwAff<'c> = isl_set_indicator_function;
        /// The map from each point to the empty tuple.
        pub fn into_map(self) -> Map<'c> = isl_map_from_domain;
        /// Every point of this set paired with every point of the other.
        pub fn pair_with(self, other: Set<'c>) -> Map<'c> = isl_map_from_domain_and_range;
        fn basic_sets(&self) -> BasicSetList<'c> = isl_set_get_basic_set_list;
        fn print(&self) -> Result<Given> = isl_set_to_str;
        fn dim_name(&self, kind: Dim, position: usize) -> Result<Kept> = isl_set_get_dim_name;
        fn read(context: &'c Context, text: &CStr) -> Set<'c> = isl_set_read_from_str;
    }

    #[cfg(test)]
    pub fn parse(context: &'c Context, text: &str) -> Self {
        Self::read(context, &std::ffi::CString::new(text).unwrap())
    }

    /// Reads a set of parameter values in isl's notation. A failure leaves the context unusable.
    pub fn parse_parameters(context: &'c Context, text: &str) -> Option<Self> {
        let set = Self::read(context, &std::ffi::CString::new(text).ok()?);
        (!set.raw.is_null() && set.count(Dim::Out) == Ok(0)).then(|| set.parameters())
    }

    pub fn parameter_name(&self, position: usize) -> Result<String> {
        self.dim_name(Dim::Parameter, position).map(|Kept(name)| name)
    }

    /// The same set in few pieces. Coalescing alone misses some unions that are convex.
    pub fn simplify(self) -> Result<Self> {
        let set = self.coalesce();
        if set.pieces()? < 2 {
            return Ok(set);
        }
        let hull = set.clone().simple_hull().into_set();
        Ok(if hull.is_subset(&set)? { hull } else { set })
    }

    pub fn text(&self) -> Result<String> {
        self.print().map(|Given(text)| text)
    }

    /// The functions that are non-negative exactly in the set, if it is convex and has no stride.
    pub fn inequalities(&self) -> Result<Option<Vec<Aff<'c>>>> {
        if self.pieces()? != 1 {
            return Ok(None);
        }
        let piece = self.basic_sets().get(0);
        if piece.count(Dim::Division)? != 0 {
            return Ok(None);
        }
        let constraints = piece.constraints();
        let mut inequalities = Vec::new();
        for index in 0..constraints.len()? {
            let constraint = constraints.get(index);
            inequalities.push(constraint.function());
            if constraint.is_equality()? {
                inequalities.push(constraint.function().negate());
            }
        }
        Ok(Some(inequalities))
    }
}

impl<'c> BasicSet<'c> {
    bind! {
        fn count(&self, kind: Dim) -> Result<usize> = isl_basic_set_dim;
        fn into_set(self) -> Set<'c> = isl_set_from_basic_set;
        fn constraints(&self) -> ConstraintList<'c> = isl_basic_set_get_constraint_list;
    }
}

impl<'c> BasicSetList<'c> {
    bind! { fn get(&self, index: usize) -> BasicSet<'c> = isl_basic_set_list_get_at; }
}

impl<'c> ConstraintList<'c> {
    bind! {
        fn len(&self) -> Result<usize> = isl_constraint_list_size;
        fn get(&self, index: usize) -> Constraint<'c> = isl_constraint_list_get_at;
    }
}

impl<'c> Map<'c> {
    bind! {
        pub fn is_empty(&self) -> Result<bool> = isl_map_is_empty;
        /// The set of its pairs.
        pub fn wrap(self) -> Set<'c> = isl_map_wrap;
        pub fn intersect_domain(self, set: Set<'c>) -> Map<'c> = isl_map_intersect_domain;
        pub fn reverse(self) -> Map<'c> = isl_map_reverse;
        /// Applies this map, and the other to the result.
        pub fn then(self, other: Map<'c>) -> Map<'c> = isl_map_apply_range;
        /// Appends the other map's outputs to this one's.
        pub fn append(self, other: Map<'c>) -> Map<'c> = isl_map_flat_range_product;
        pub fn range(self) -> Set<'c> = isl_map_range;
        pub fn add_dims(self, kind: Dim, count: usize) -> Map<'c> = isl_map_add_dims;
        /// The differences `output - input`.
        pub fn deltas(self) -> Set<'c> = isl_map_deltas;
        pub fn project_out(self, kind: Dim, first: usize, count: usize) -> Map<'c> = isl_map_project_out;
        pub fn equate(self, a: Dim, i: usize, b: Dim, j: usize) -> Map<'c> = isl_map_equate;
        pub fn order_less(self, a: Dim, i: usize, b: Dim, j: usize) -> Map<'c> = isl_map_order_lt;
    }

    /// Splits off the pairs in which the input comes first: in one of their `shared` loops, or in the
    /// same iteration of those if `comes_first`. They agree in their first `equal` dimensions.
    pub fn in_order(
        &self,
        equal: usize,
        shared: usize,
        comes_first: bool,
    ) -> impl Iterator<Item = Self> {
        (equal..shared + usize::from(comes_first)).map(move |level| {
            let pairs = self.clone().with_equal_prefix(level);
            if level < shared { pairs.order_less(Dim::In, level, Dim::Out, level) } else { pairs }
        })
    }

    /// Keeps the pairs that agree in their first `count` dimensions.
    pub fn with_equal_prefix(self, count: usize) -> Self {
        (0..count).fold(self, |map, dim| map.equate(Dim::In, dim, Dim::Out, dim))
    }
}
