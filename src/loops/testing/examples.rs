//! Some SCoPs, as `FERRITE_LOG=debug` prints them.

pub const PRODUCT: &str = "
    array a[8*p0][8]
    array b[8*p0][8]
    array c[8*p0][8]
    S0 in L0 L1 L2 [p0] -> { [i0, i1, i2] : 0 <= i0 < p0 and 0 <= i1 < p0 and 0 <= i2 < p0 }
      c[i0][i1] = fmuladd(a[i0][i2], b[i2][i1], c[i0][i1])";

/// Down the columns, through a scalar.
pub const COLUMN_SUMS: &str = "
    array a[8*p0][8]
    array y[8]
    scalar sum private 1
    S0 in L0 [p0] -> { [i0] : 0 <= i0 < p0 }
      sum[i0] = 0
    S1 in L0 L1 [p0] -> { [i0, i1] : 0 <= i0 < p0 and 0 <= i1 < p0 }
      sum[i0] = fadd(sum[i0], a[i1][i0])
    S2 in L0 [p0] -> { [i0] : 0 <= i0 < p0 }
      y[i0] = sum[i0]";

/// Each point needs its left neighbour, and the one above its right neighbour.
pub const SWEEP: &str = "
    array u[8*p0][8]
    S0 in L0 L1 [p0] -> { [i0, i1] : 0 < i0 < p0 and 0 < i1 <= -2 + p0 }
      u[i0][i1] = fadd(u[i0][i1 - 1], u[i0 - 1][i1 + 1])";

/// Two passes through a temporary.
pub const PIPELINE: &str = "
    array a[8*p0][8]
    array t[8*p0][8] dead
    array b[8*p0][8]
    S0 in L0 L1 [p0] -> { [i0, i1] : 0 <= i0 < p0 and 0 <= i1 < p0 }
      t[i0][i1] = fmul(a[i0][i1], 2)
    S1 in L2 L3 [p0] -> { [i0, i1] : 0 < i0 <= -2 + p0 and 0 <= i1 < p0 }
      b[i0][i1] = fadd(t[i0 - 1][i1], t[i0 + 1][i1])";

/// Two stores with a costly value in common.
pub const SHARED_ROOT: &str = "
    array a[8*p0][8]
    array b[8*p0][8]
    array c[8*p0][8]
    scalar root private 2
    S0 in L0 L1 [p0] -> { [i0, i1] : 0 <= i0 < p0 and 0 <= i1 < p0 }
      let v1 = sqrt(a[i0][i1])
      spill root[i0][i1] = v1
      b[i0][i1] = fmul(v1, 2)
      c[i0][i1] = fadd(v1, 1)";

pub const JACOBI: &str = "
    array a[8*p0][8]
    array b[8*p0][8]
    S0 in L0 L1 L2 [p0, p1] -> { [i0, i1, i2] : 0 <= i0 < p1 and 0 < i1 <= -2 + p0 and 0 < i2 <= -2 + p0 }
      b[i1][i2] = fadd(fadd(a[i1 - 1][i2], a[i1 + 1][i2]), fadd(a[i1][i2 - 1], a[i1][i2 + 1]))
    S1 in L0 L3 L4 [p0, p1] -> { [i0, i1, i2] : 0 <= i0 < p1 and 0 < i1 <= -2 + p0 and 0 < i2 <= -2 + p0 }
      a[i1][i2] = b[i1][i2]";

/// Right-looking LU.
pub const ELIMINATION: &str = "
    array a[8*p0][8]
    S0 in L0 L1 [p0] -> { [i0, i1] : i0 >= 0 and i0 < i1 < p0 }
      a[i1][i0] = fdiv(a[i1][i0], a[i0][i0])
    S1 in L0 L1 L2 [p0] -> { [i0, i1, i2] : i0 >= 0 and i0 < i1 < p0 and i0 < i2 < p0 }
      a[i1][i2] = fmuladd(a[i1][i0], a[i0][i2], a[i1][i2])";

/// Through a scratch row.
pub const SCRATCH_ROW: &str = "
    array a[8*p0][8]
    array t[8]
    S0 in L0 L1 [p0] -> { [i0, i1] : 0 <= i0 < p0 and 0 <= i1 < p0 }
      t[i1] = fmul(a[i0][i1], 2)
    S1 in L0 L2 [p0] -> { [i0, i1] : 0 <= i0 < p0 and 0 < i1 < p0 }
      a[i0][i1] = fadd(t[i1], t[i1 - 1])";

pub const ALL: [&str; 8] =
    [PRODUCT, COLUMN_SUMS, SWEEP, PIPELINE, SHARED_ROOT, JACOBI, ELIMINATION, SCRATCH_ROW];
