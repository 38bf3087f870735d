//! The text of a remark, in parts. An optimization record keeps each part under its own key.

use std::fmt::Display;

use super::Place;

/// The key of plain words, as in LLVM's own remarks.
const WORDS: &str = "String";

#[derive(Default)]
pub struct Message(pub(super) Vec<Part>);

pub(super) struct Part {
    pub key: &'static str,
    pub text: String,
    /// What a viewer links the part to.
    pub place: Option<Place>,
}

impl Display for Message {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.0.iter().try_for_each(|part| f.write_str(&part.text))
    }
}

impl Message {
    pub fn new(words: &str) -> Self {
        Self::default().words(words)
    }

    pub fn words(self, words: &str) -> Self {
        self.value(WORDS, words)
    }

    /// Keys are part of the public interface.
    pub fn value(self, key: &'static str, value: impl Display) -> Self {
        self.then(Self(vec![Part { key, text: value.to_string(), place: None }]))
    }

    pub fn value_at(self, key: &'static str, value: impl Display, place: Place) -> Self {
        self.then(Self(vec![Part { key, text: value.to_string(), place: Some(place) }]))
    }

    /// `1 load`, or `2 loads`.
    pub fn count(self, key: &'static str, count: usize, noun: &str) -> Self {
        self.value(key, count).words(&format!(" {noun}{}", if count == 1 { "" } else { "s" }))
    }

    /// The same as [`Place::suffix`].
    pub fn line(self, place: Place) -> Self {
        let Some(line) = place.users_line() else { return self };
        self.words(" (line ")
            .value_at("Line", line, place.outside_libraries())
            .words(&(place.of_header() + ")"))
    }

    pub fn then(mut self, next: Self) -> Self {
        for part in next.0 {
            match self.0.last_mut() {
                Some(last) if last.key == WORDS && part.key == WORDS => last.text += &part.text,
                _ => self.0.push(part),
            }
        }
        self
    }

    pub fn list(self, items: impl IntoIterator<Item = Self>, separator: &str) -> Self {
        self.then(items.into_iter().reduce(|a, b| a.words(separator).then(b)).unwrap_or_default())
    }
}
