//! The name of a git object.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub struct Id(pub(super) gix::ObjectId);

impl Id {
    pub fn short(&self) -> String {
        self.0.to_hex_with_len(8).to_string()
    }

    /// Whether it begins with these lower-case hexadecimal digits.
    pub fn starts_with(&self, digits: &str) -> bool {
        let own = self.bytes().iter().flat_map(|byte| [byte >> 4, byte & 15]);
        digits.len() <= 2 * self.bytes().len()
            && digits.chars().zip(own).all(|(digit, own)| digit.to_digit(16) == Some(own.into()))
    }

    pub fn bytes(&self) -> &[u8] {
        self.0.as_bytes()
    }
}

impl fmt::Display for Id {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(out)
    }
}

impl FromStr for Id {
    type Err = anyhow::Error;
    fn from_str(hex: &str) -> anyhow::Result<Self> {
        Ok(Self(gix::ObjectId::from_hex(hex.as_bytes())?))
    }
}

impl Serialize for Id {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        if out.is_human_readable() { out.collect_str(self) } else { out.serialize_bytes(self.bytes()) }
    }
}

impl<'de> Deserialize<'de> for Id {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        if input.is_human_readable() {
            return String::deserialize(input)?.parse().map_err(serde::de::Error::custom);
        }
        gix::ObjectId::try_from(<&[u8]>::deserialize(input)?).map(Self).map_err(serde::de::Error::custom)
    }
}
