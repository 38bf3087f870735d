//! Lists the points of a set.

use std::ffi::{c_int, c_void};

use super::binding::{Argument, InContext, Output, bind, object};
use super::{Dim, Raw, Result, Set, Val};

object!(Point, isl_point_free);

type Visitor = extern "C" fn(Raw, *mut c_void) -> c_int;

unsafe extern "C" {
    fn isl_set_foreach_point(set: Raw, visit: Visitor, state: *mut c_void) -> c_int;
}

impl<'c> Point<'c> {
    bind! { fn coordinate(&self, kind: Dim, position: usize) -> Val<'c> = isl_point_get_coordinate_val; }
}

impl Set<'_> {
    /// The set must be bounded, and have no parameters.
    pub fn points(&self) -> Result<Vec<Vec<i128>>> {
        extern "C" fn keep(point: Raw, points: *mut c_void) -> c_int {
            // SAFETY: it is the vector below.
            unsafe { &mut *points.cast::<Vec<Raw>>() }.push(point);
            0
        }
        let mut given = Vec::<Raw>::new();
        // SAFETY: isl keeps the set, and gives each point away.
        let points: Vec<Point> = unsafe {
            isl_set_foreach_point(self.pass(), keep, (&raw mut given).cast());
            given.into_iter().map(|raw| Point::receive(self.context(), raw)).collect()
        };
        let dims = self.count(Dim::Out)?;
        let coordinate =
            |point: &Point, dim| point.coordinate(Dim::Out, dim).to_integer().map(i128::from);
        points.iter().map(|point| (0..dims).map(|dim| coordinate(point, dim)).collect()).collect()
    }
}
