//! Parses JSON one level at a time, leaving the values inside as text.

use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use crate::io::dataset::containers::Tree;
use crate::io::dataset::record::{MAX_FIELDS, too_many_fields};

impl Tree for &RawValue {
    fn entries(self) -> Option<Vec<(String, Self)>> {
        self.get().starts_with('{').then(|| serde_json::from_str::<Members>(self.get()).ok()).flatten().map(|all| all.0)
    }

    fn items(self) -> Option<Vec<Self>> {
        self.get().starts_with('[').then(|| serde_json::from_str(self.get()).ok()).flatten()
    }

    fn text(self) -> Option<String> {
        self.get().starts_with('"').then(|| serde_json::from_str(self.get()).ok()).flatten()
    }
}

/// An object's members in order, repeats included.
pub(super) struct Members<'a>(pub Vec<(String, &'a RawValue)>);

impl<'de> Deserialize<'de> for Members<'de> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_map(Members(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Members<'de> {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a room, which is an object with a `grid`")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(member) = map.next_entry()? {
            self.0.push(member);
            if self.0.len() > MAX_FIELDS {
                return Err(serde::de::Error::custom(too_many_fields()));
            }
        }
        Ok(self)
    }
}
