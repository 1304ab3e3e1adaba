//! A set of hashed names, words or lines.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Enough for any edit that a person reads; the rest of a larger one adds nothing.
const MAX_ITEMS: usize = 600;
const SEEN_SLOTS: usize = 256;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Bag(Box<[u32]>);

impl From<Vec<u32>> for Bag {
    fn from(mut items: Vec<u32>) -> Self {
        if items.len() > SEEN_SLOTS / 4 {
            // Code repeats its names so often that dropping most repeats first beats sorting them.
            let mut seen = [None; SEEN_SLOTS];
            items.retain(|&item| seen[(item >> 8) as usize % SEEN_SLOTS].replace(item) != Some(item));
        }
        items.sort_unstable();
        items.dedup();
        items.truncate(MAX_ITEMS);
        Self(items.as_slice().into())
    }
}

impl FromIterator<u32> for Bag {
    fn from_iter<I: IntoIterator<Item = u32>>(items: I) -> Self {
        Vec::from_iter(items).into()
    }
}

impl Bag {
    /// With every item, however many there are.
    pub fn whole(mut items: Vec<u32>) -> Self {
        items.sort_unstable();
        items.dedup();
        Self(items.into())
    }

    pub fn iter(&self) -> impl Iterator<Item = u32> + '_ {
        self.0.iter().copied()
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn has(&self, item: u32) -> bool {
        self.0.binary_search(&item).is_ok()
    }

    pub fn shared<'a>(&'a self, other: &'a Bag) -> impl Iterator<Item = u32> + 'a {
        let (few, many) = if self.len() <= other.len() { (self, other) } else { (other, self) };
        few.iter().filter(|&item| many.has(item))
    }

    pub fn meets(&self, other: &Bag) -> bool {
        self.shared(other).next().is_some()
    }

    /// Whether `part` has something, and nothing that this lacks.
    pub fn covers(&self, part: &Bag) -> bool {
        !part.is_empty() && part.iter().all(|item| self.has(item))
    }

    /// From 0 to 1: how much of this `other` has too.
    pub fn share_in(&self, other: &Bag) -> f32 {
        self.shared(other).count() as f32 / self.len().max(1) as f32
    }

    pub fn without(&self, other: &Bag) -> Bag {
        Self(self.iter().filter(|&item| !other.has(item)).collect())
    }
}

// As raw bytes, because the cache holds millions of these and hashes do not shrink.
impl Serialize for Bag {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_bytes(self.iter().map(u32::to_le_bytes).collect::<Vec<_>>().as_flattened())
    }
}

impl<'de> Deserialize<'de> for Bag {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        Ok(Self(<&[u8]>::deserialize(input)?.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()))
    }
}
