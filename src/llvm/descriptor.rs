//! The layout of flang's array descriptor, `CFI_cdesc_t`, in bytes.

pub const ELEMENT_BYTES: i64 = 8;
pub const RANK: i64 = 20;
pub const TYPE: i64 = 21;
pub const EXTRA: i64 = 23;
pub const FIRST_BOUND: i64 = 24;
pub const FIRST_EXTENT: i64 = 32;
pub const FIRST_STRIDE: i64 = 40;
pub const DIMENSION: i64 = 24;

/// What the source would call the member at an offset.
pub fn member(array: &str, offset: i64) -> String {
    if offset < FIRST_BOUND {
        return array.into();
    }
    let earlier = (offset - FIRST_BOUND) / DIMENSION;
    let inquiry = match offset - earlier * DIMENSION {
        FIRST_BOUND => "lbound",
        FIRST_EXTENT => "size",
        _ => "stride",
    };
    format!("{inquiry}({array}, {})", earlier + 1)
}
