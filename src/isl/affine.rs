//! Numbers, names, and affine functions.

use std::ffi::{CStr, CString};

use super::binding::{Kept, bind, object};
use super::{Context, Dim, Exhausted, Map, Result, Set, Space};

object!(Val, isl_val_free, isl_val_copy);
object!(Id, isl_id_free, isl_id_copy);
object!(LocalSpace, isl_local_space_free);
object!(Constraint, isl_constraint_free);
object!(Aff, isl_aff_free, isl_aff_copy);
object!(
    /// A piecewise quasi-affine function.
    PwAff, isl_pw_aff_free, isl_pw_aff_copy
);

impl<'c> Val<'c> {
    bind! {
        fn small(context: &'c Context, value: i64) -> Val<'c> = isl_val_int_from_si;
        fn add(self, other: Val<'c>) -> Val<'c> = isl_val_add;
        fn mul(self, other: Val<'c>) -> Val<'c> = isl_val_mul;
        fn is_integer(&self) -> Result<bool> = isl_val_is_int;
        fn is_at_most(&self, other: &Val<'c>) -> Result<bool> = isl_val_le;
        fn numerator(&self) -> Result<i64> = isl_val_get_num_si;
    }

    pub fn integer(context: &'c Context, value: i128) -> Self {
        const BASE: i64 = 1 << 62;
        match i64::try_from(value) {
            Ok(value) => Self::small(context, value),
            Err(_) => Self::integer(context, value / i128::from(BASE))
                .mul(Self::small(context, BASE))
                .add(Self::integer(context, value % i128::from(BASE))),
        }
    }

    pub(super) fn is_null(&self) -> bool {
        self.raw.is_null()
    }

    /// The value, unless it is infinite, undefined, or too large for 64 bits.
    pub fn finite(&self) -> Result<Option<i64>> {
        let fits = self.is_integer()?
            && self.is_at_most(&Self::small(self.context, i64::MAX))?
            && Self::small(self.context, -i64::MAX).is_at_most(self)?;
        fits.then(|| self.numerator()).transpose()
    }

    pub fn to_integer(&self) -> Result<i64> {
        self.finite()?.ok_or(Exhausted)
    }
}

impl<'c> Id<'c> {
    bind! {
        fn allocate(context: &'c Context, name: &CStr, user: Option<&()>) -> Id<'c> = isl_id_alloc;
        fn kept_name(&self) -> Result<Kept> = isl_id_get_name;
    }

    /// Equal names give the same identifier.
    pub fn new(context: &'c Context, name: &str) -> Self {
        Self::allocate(context, &CString::new(name).expect("a name has no NUL"), None)
    }

    pub fn name(&self) -> Result<String> {
        self.kept_name().map(|Kept(name)| name)
    }
}

impl<'c> LocalSpace<'c> {
    bind! { fn new(space: Space<'c>) -> LocalSpace<'c> = isl_local_space_from_space; }
}

impl<'c> Constraint<'c> {
    bind! {
        pub(super) fn is_equality(&self) -> Result<bool> = isl_constraint_is_equality;
        pub(super) fn function(&self) -> Aff<'c> = isl_constraint_get_aff;
    }
}

impl<'c> Aff<'c> {
    bind! {
        fn value_on(space: LocalSpace<'c>, value: Val<'c>) -> Aff<'c> = isl_aff_val_on_domain;
        fn variable_on(space: LocalSpace<'c>, kind: Dim, position: usize) -> Aff<'c> = isl_aff_var_on_domain;
        /// The space must have the parameter.
        pub fn parameter(space: Space<'c>, id: Id<'c>) -> Aff<'c> = isl_aff_param_on_domain_space_id;
        pub fn negate(self) -> Aff<'c> = isl_aff_neg;
        pub fn count(&self, kind: Dim) -> Result<usize> = isl_aff_dim;
        pub fn coefficient(&self, kind: Dim, position: usize) -> Val<'c> = isl_aff_get_coefficient_val;
        pub fn constant_term(&self) -> Val<'c> = isl_aff_get_constant_val;
        pub fn piecewise(self) -> PwAff<'c> = isl_pw_aff_from_aff;
        fn dim_name(&self, kind: Dim, position: usize) -> Result<Kept> = isl_aff_get_dim_name;
    }

    pub fn constant(space: Space<'c>, value: Val<'c>) -> Self {
        Self::value_on(LocalSpace::new(space), value)
    }

    pub fn dimension(space: Space<'c>, position: usize) -> Self {
        Self::variable_on(LocalSpace::new(space), Dim::Out, position)
    }

    pub fn parameter_name(&self, position: usize) -> Result<String> {
        self.dim_name(Dim::Parameter, position).map(|Kept(name)| name)
    }
}

impl<'c> PwAff<'c> {
    bind! {
        pub fn add(self, other: PwAff<'c>) -> PwAff<'c> = isl_pw_aff_add;
        pub fn scale(self, factor: Val<'c>) -> PwAff<'c> = isl_pw_aff_scale_val;
        pub fn scale_down(self, divisor: Val<'c>) -> PwAff<'c> = isl_pw_aff_scale_down_val;
        pub fn floor(self) -> PwAff<'c> = isl_pw_aff_floor;
        pub fn min(self, other: PwAff<'c>) -> PwAff<'c> = isl_pw_aff_min;
        pub fn max(self, other: PwAff<'c>) -> PwAff<'c> = isl_pw_aff_max;
        /// Where this function is not zero, the first; elsewhere the second.
        pub fn choose(self, yes: PwAff<'c>, no: PwAff<'c>) -> PwAff<'c> = isl_pw_aff_cond;
        pub fn where_non_negative(self) -> Set<'c> = isl_pw_aff_nonneg_set;

        pub fn where_zero(self) -> Set<'c> = isl_pw_aff_zero_set;
        pub fn coalesce(self) -> PwAff<'c> = isl_pw_aff_coalesce;
        pub fn into_map(self) -> Map<'c> = isl_map_from_pw_aff;
    }
}
