//! Checks isl's merging of the pieces of a set.
//!
//! With divisions, it may add points: it takes `0 < i < n and (i <= 2 or i mod 2 = 1)` for `0 < i < n`. isl's
//! code generator merges pieces too, so the linker routes all calls through here. To isl, a set is a map.

use std::ffi::c_int;

use super::Raw;

unsafe extern "C" {
    fn __real_isl_map_coalesce(map: Raw) -> Raw;
    fn isl_map_n_basic_map(map: Raw) -> c_int;
    fn isl_set_involves_locals(set: Raw) -> c_int;
    fn isl_map_is_subset(map: Raw, other: Raw) -> c_int;
    fn isl_map_copy(map: Raw) -> Raw;
    fn isl_map_free(map: Raw) -> Raw;
}

#[unsafe(no_mangle)]
unsafe extern "C" fn __wrap_isl_map_coalesce(map: Raw) -> Raw {
    // SAFETY: the caller hands over a map or null, which all of these take. Of two, one is freed.
    unsafe {
        let pieces = isl_map_n_basic_map(map);
        if pieces < 2 || isl_set_involves_locals(map) != 1 {
            return __real_isl_map_coalesce(map);
        }
        let merged = __real_isl_map_coalesce(isl_map_copy(map));
        let is_exact = isl_map_n_basic_map(merged) == pieces || isl_map_is_subset(merged, map) == 1;
        let [kept, other] = if is_exact { [merged, map] } else { [map, merged] };
        isl_map_free(other);
        kept
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn __wrap_isl_set_coalesce(set: Raw) -> Raw {
    // SAFETY: as above.
    unsafe { __wrap_isl_map_coalesce(set) }
}

#[cfg(test)]
mod tests {
    use crate::isl::{Context, Set};

    #[test]
    fn merging_adds_no_point() {
        let context = Context::with_quota(100_000);
        let merged = |test| {
            let set = Set::parse(&context, &format!("[n] -> {{ [i] : 0 < i < n and ({test}) }}"));
            let merged = set.clone().coalesce();
            assert_eq!(merged.is_equal(&set), Ok(true));
            merged.pieces()
        };
        assert_eq!(merged("i <= 2 or i mod 2 = 1"), Ok(2));
        assert_eq!(merged("i mod 2 = 0 or i mod 2 = 1"), Ok(1));
    }
}
