//! The flags of one map entry, as libomptarget reads them.

use std::fmt;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct MapType(pub i64);

pub const TO: i64 = 0x1;
pub const FROM: i64 = 0x2;
pub const ALWAYS: i64 = 0x4;
pub const PTR_AND_OBJ: i64 = 0x10;
pub const TARGET_PARAM: i64 = 0x20;
pub const RETURN_PARAM: i64 = 0x40;
pub const PRIVATE: i64 = 0x80;
pub const LITERAL: i64 = 0x100;
pub const CLOSE: i64 = 0x400;
pub const PRESENT: i64 = 0x1000;
pub const ATTACH: i64 = 0x4000;
pub const NON_CONTIG: i64 = 0x1000_0000_0000;

const MEMBER_SHIFT: u32 = 48;

const NAMES: [(i64, &str); 15] = [
    (TO, "to"),
    (FROM, "from"),
    (ALWAYS, "always"),
    (0x8, "delete"),
    (PTR_AND_OBJ, "ptr-and-obj"),
    (TARGET_PARAM, "target-param"),
    (RETURN_PARAM, "return-param"),
    (PRIVATE, "private"),
    (LITERAL, "literal"),
    (0x200, "implicit"),
    (CLOSE, "close"),
    (PRESENT, "present"),
    (0x2000, "hold"),
    (ATTACH, "attach"),
    (NON_CONTIG, "non-contiguous"),
];

impl MapType {
    /// An entry that every data call skips.
    pub const IGNORED: Self = Self(LITERAL);

    /// Whether any of the flags is set.
    pub fn has(self, flags: i64) -> bool {
        self.0 & flags != 0
    }

    pub fn without(self, flags: i64) -> Self {
        Self(self.0 & !flags)
    }

    pub fn is_ignored(self) -> bool {
        self.has(LITERAL | PRIVATE)
    }

    /// Whether it is a pointer that a lambda has captured, which the runtime translates in place.
    pub fn is_capture(self) -> bool {
        self.has(LITERAL) && self.has(PTR_AND_OBJ)
    }

    /// The entry of the struct that this is a member of.
    pub fn parent(self) -> Option<usize> {
        ((self.0 as u64 >> MEMBER_SHIFT) as usize).checked_sub(1)
    }

    pub fn unknown_flags(self) -> i64 {
        NAMES.iter().fold(self.0 & ((1 << MEMBER_SHIFT) - 1), |left, (flag, _)| left & !flag)
    }
}

impl fmt::Display for MapType {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let named = NAMES.iter().filter(|(flag, _)| self.has(*flag));
        let mut words: Vec<String> = named.map(|(_, name)| (*name).into()).collect();
        words.extend(self.parent().map(|parent| format!("member of {parent}")));
        words.extend(
            Some(self.unknown_flags()).filter(|&rest| rest != 0).map(|rest| format!("{rest:#x}")),
        );
        f.write_str(&if words.is_empty() { "alloc".into() } else { words.join(", ") })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_member_field_is_no_flag() {
        let member = MapType((0xffff << MEMBER_SHIFT) | TO | PTR_AND_OBJ);
        assert_eq!((member.parent(), member.unknown_flags()), (Some(0xfffe), 0));
        assert_eq!(MapType(FROM).parent(), None);
    }

    #[test]
    fn an_unknown_flag_is_shown() {
        assert_eq!(MapType(TO | 0x800).to_string(), "to, 0x800");
        assert_eq!(MapType(0).to_string(), "alloc");
    }
}
