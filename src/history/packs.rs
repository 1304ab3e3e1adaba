//! Reads packed trees and blobs, keeping every link of a delta chain.
//!
//! gix keeps only the object asked for, so walking a file's history against the direction of its
//! deltas inflates the whole chain again for each version. Whatever this cannot read is left to gix.

use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use clru::{CLruCache, CLruCacheConfig, WeightScale};
use gix::objs::Kind;
use gix::odb::pack::Bundle;
use gix::odb::pack::data::entry::Header;
use rustc_hash::FxBuildHasher;

use super::{Id, MAX_FILE_BYTES};

/// Shared among the threads. Git's own default for the same purpose is 96 MiB.
const KEPT_BYTES: usize = 32 << 20;
const MIN_KEPT_BYTES_PER_THREAD: usize = 8 << 20;
const MAX_CHAIN: usize = 10_000;

pub type Bytes = Arc<Vec<u8>>;
type Object = (Kind, Bytes);
/// A pack's number, and an offset in it.
type Location = (usize, u64);

struct BySize;

impl WeightScale<Location, Object> for BySize {
    fn weight(&self, _: &Location, object: &Object) -> usize {
        object.1.len() + 128
    }
}

pub(super) struct Packs {
    bundles: Arc<OnceLock<Vec<Bundle>>>,
    kept: CLruCache<Location, Object, FxBuildHasher, BySize>,
    inflate: gix::zlib::Inflate,
}

impl Default for Packs {
    fn default() -> Self {
        Self::sharing(Arc::default())
    }
}

impl Clone for Packs {
    fn clone(&self) -> Self {
        Self::sharing(self.bundles.clone())
    }
}

impl Packs {
    fn sharing(bundles: Arc<OnceLock<Vec<Bundle>>>) -> Self {
        static BUDGET: OnceLock<usize> = OnceLock::new();
        let budget =
            *BUDGET.get_or_init(|| KEPT_BYTES / std::thread::available_parallelism().map_or(1, usize::from));
        let budget =
            NonZeroUsize::new(budget.max(MIN_KEPT_BYTES_PER_THREAD)).expect("the least budget is not zero");
        let config = CLruCacheConfig::new(budget).with_hasher(FxBuildHasher).with_scale(BySize);
        Self { bundles, kept: CLruCache::with_config(config), inflate: Default::default() }
    }

    pub fn read(&mut self, objects: &Path, id: Id) -> Option<Object> {
        let bundles = self.bundles.clone();
        let bundles = bundles.get_or_init(|| open_all(objects, id.0.kind()));
        let (number, Bundle { pack, index }, found) = bundles
            .iter()
            .enumerate()
            .find_map(|(number, bundle)| Some((number, bundle, bundle.index.lookup(id.0)?)))?;
        let mut inflated = |entry: &gix::odb::pack::data::Entry| {
            let mut bytes =
                vec![
                    0;
                    usize::try_from(entry.decompressed_size).ok().filter(|size| *size <= MAX_FILE_BYTES)?
                ];
            pack.decompress_entry(entry, &mut self.inflate, &mut bytes).ok().map(|_| bytes)
        };
        let (mut offset, mut deltas) = (index.pack_offset_at_index(found), Vec::new());
        let mut object = loop {
            if let Some(object) = self.kept.get(&(number, offset)) {
                break object.clone();
            }
            let entry = pack.entry(offset).ok().filter(|_| deltas.len() < MAX_CHAIN)?;
            let base = match entry.header {
                Header::OfsDelta { base_distance } => entry.checked_base_pack_offset(base_distance)?,
                Header::RefDelta { base_id } => index.pack_offset_at_index(index.lookup(base_id)?),
                whole => {
                    let object = (whole.as_kind()?, Arc::new(inflated(&entry)?));
                    let _ = self.kept.put_with_weight((number, offset), object.clone());
                    break object;
                }
            };
            deltas.push((offset, entry));
            offset = base;
        };
        for (offset, entry) in deltas.into_iter().rev() {
            object.1 = Arc::new(apply(&object.1, &inflated(&entry)?)?);
            let _ = self.kept.put_with_weight((number, offset), object.clone());
        }
        Some(object)
    }
}

/// Largest first, since that is where most objects are.
fn open_all(objects: &Path, hash: gix::hash::Kind) -> Vec<Bundle> {
    let files =
        std::fs::read_dir(objects.join("pack")).into_iter().flatten().flatten().map(|entry| entry.path());
    let indexes = files.filter(|path| path.extension().is_some_and(|ending| ending == "idx"));
    let mut bundles: Vec<Bundle> = indexes.filter_map(|path| Bundle::at(path, hash).ok()).collect();
    bundles.sort_by_key(|bundle| std::cmp::Reverse(bundle.index.num_objects()));
    bundles
}

/// Applies a delta as gitformat-pack(5) defines it: two sizes, then copy and insert instructions.
fn apply(base: &[u8], mut delta: &[u8]) -> Option<Vec<u8>> {
    let (base_size, size) = (read_size(&mut delta)?, read_size(&mut delta)?);
    let mut result =
        Vec::with_capacity(Some(size).filter(|&size| size <= MAX_FILE_BYTES && base_size == base.len())?);
    while let Some(&instruction) = delta.split_off_first() {
        let piece = if instruction & 0x80 == 0 {
            delta.split_off(..usize::from(instruction))?
        } else {
            // The low seven bits say which bytes of the offset (four) and length (three) follow.
            let mut fields = 0_u64;
            for byte in (0..7).filter(|byte| instruction >> byte & 1 == 1) {
                fields |= u64::from(*delta.split_off_first()?) << (8 * byte);
            }
            let (offset, length) = (fields as u32 as usize, (fields >> 32) as usize);
            base.get(offset..)?.get(..if length == 0 { 0x10000 } else { length })?
        };
        result.extend_from_slice(Some(piece).filter(|piece| result.len() + piece.len() <= size)?);
    }
    Some(result).filter(|result| result.len() == size)
}

fn read_size(delta: &mut &[u8]) -> Option<usize> {
    let length = delta.iter().take(5).position(|byte| byte & 0x80 == 0)? + 1;
    Some(delta.split_off(..length)?.iter().rev().fold(0, |size, byte| size << 7 | usize::from(byte & 0x7f)))
}
