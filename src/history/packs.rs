//! Reads packed trees and blobs, keeping every link of a delta chain.
//!
//! gix keeps only the object asked for, so walking a file's history against the direction of its
//! deltas inflates the whole chain again for each version. Whatever this cannot read is left to gix.

use std::cmp::Ordering;
use std::fs::File;
use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use clru::{CLruCache, CLruCacheConfig, WeightScale};
use gix::objs::Kind;
use gix::odb::pack::data::entry::Header;
use gix::odb::pack::{data, index};
use libdeflater::Decompressor;
use rustc_hash::FxBuildHasher;

use super::Id;

/// A larger file is not read, and is taken to be generated.
pub const MAX_FILE_BYTES: usize = 16 << 20;
/// The bytes that a thread keeps. Git's own default for the same purpose is 96 MiB.
const KEPT_BYTES: NonZeroUsize = NonZeroUsize::new(16 << 20).unwrap();
/// A short job gains little from keeping more than this.
const KEPT_BYTES_AT_FIRST: NonZeroUsize = NonZeroUsize::new(4 << 20).unwrap();
/// A job that inflates this many objects is a long one.
const LONG_JOB: usize = 12_000;
/// macOS lets a process open 256 files. Git itself repacks at 50 packs.
const MAX_OPEN: usize = 64;
/// The deltas of one object. This also ends a chain that runs in a circle.
const MAX_CHAIN_BYTES: usize = 32 << 20;
/// What holding one object costs, beside its bytes.
const OVERHEAD: usize = 128;
/// An entry's size, and then the id of its base.
const MAX_HEADER: usize = 48;
const LEAST_READ: usize = 2048;
const LOCATED_SLOTS: usize = 1024;
/// After this many guesses the ids are not evenly spread, and the search halves instead.
const GUESSES: usize = 6;

pub type Bytes = Arc<Vec<u8>>;
type Object = (Kind, Bytes);
/// A pack's number, and an offset in it.
type Location = (usize, u64);

struct BySize;

impl WeightScale<Location, Object> for BySize {
    fn weight(&self, _: &Location, object: &Object) -> usize {
        object.1.len() + OVERHEAD
    }
}

type KeptObjects = CLruCache<Location, Object, FxBuildHasher, BySize>;

fn keeping(bytes: NonZeroUsize) -> KeptObjects {
    CLruCache::with_config(CLruCacheConfig::new(bytes).with_hasher(FxBuildHasher).with_scale(BySize))
}

/// The pack is read and not mapped: objects lie far apart, and each would map the pages round it too.
struct Pack {
    index: index::File,
    file: File,
}

impl Pack {
    /// Where the object starts. Ids are spread evenly, so a guess from its value beats halving.
    fn offset_of(&self, id: &gix::oid) -> Option<u64> {
        let value = |id: &gix::oid| {
            id.as_bytes().first_chunk().map_or(0.0, |start| u64::from_be_bytes(*start) as f64)
        };
        let (mut places, mut values) = (0..self.index.num_objects(), 0.0..u64::MAX as f64);
        for round in 0.. {
            let last = places.end.checked_sub(1).filter(|last| *last >= places.start)?;
            let share =
                if round < GUESSES { (value(id) - values.start) / (values.end - values.start) } else { 0.5 };
            let place = last.min(places.start + (share * places.len() as f64) as u32);
            let found = self.index.oid_at_index(place);
            match found.cmp(id) {
                Ordering::Equal => return Some(self.index.pack_offset_at_index(place)),
                Ordering::Less => (places.start, values.start) = (place + 1, value(found)),
                Ordering::Greater => (places.end, values.end) = (place, value(found)),
            }
        }
        None
    }
}

/// The stretch of a pack that was read last. Commits, and the versions of a file, mostly lie side by side.
#[derive(Default)]
struct PackWindow {
    start: Location,
    bytes: Vec<u8>,
}

impl PackWindow {
    /// At least `length` bytes from `location` on, unless the file ends first.
    fn at(&mut self, file: &File, location @ (number, offset): Location, length: usize) -> Option<&[u8]> {
        let skipped = offset.checked_sub(self.start.1).filter(|_| number == self.start.0);
        if skipped.is_none_or(|skipped| skipped + length as u64 > self.bytes.len() as u64) {
            self.start = location;
            self.bytes.resize(length.max(LEAST_READ), 0);
            #[cfg(unix)]
            let read = std::os::unix::fs::FileExt::read_at(file, &mut self.bytes, offset);
            #[cfg(windows)]
            let read = std::os::windows::fs::FileExt::seek_read(file, &mut self.bytes, offset);
            self.bytes.truncate(read.unwrap_or(0));
        }
        self.bytes.get((offset - self.start.1) as usize..)
    }
}

pub(super) struct Packs {
    packs: Arc<OnceLock<Vec<Pack>>>,
    kept: KeptObjects,
    /// The latest finds in the indexes. One commit's old files and folders are the next one's new.
    located: Vec<Option<(Id, Location)>>,
    window: PackWindow,
    zlib: Decompressor,
    /// How many objects it has inflated.
    inflated: usize,
}

impl Default for Packs {
    fn default() -> Self {
        Self::sharing(Arc::default())
    }
}

impl Clone for Packs {
    fn clone(&self) -> Self {
        Self::sharing(self.packs.clone())
    }
}

impl Packs {
    fn sharing(packs: Arc<OnceLock<Vec<Pack>>>) -> Self {
        Self {
            packs,
            kept: keeping(KEPT_BYTES_AT_FIRST),
            located: Vec::new(),
            window: PackWindow::default(),
            zlib: Decompressor::new(),
            inflated: 0,
        }
    }

    pub fn read(&mut self, objects: &Path, id: Id) -> Option<Object> {
        let packs = self.packs.clone();
        let packs = packs.get_or_init(|| open_all(objects, id.0.kind()));
        let (number, mut offset) = self.locate(packs, id)?;
        let pack = &packs[number];
        let (mut deltas, mut held) = (Vec::new(), 0);
        let mut object = loop {
            if let Some(object) = self.kept.get(&(number, offset)) {
                break object.clone();
            }
            let (entry, bytes) = self.inflate(pack, (number, offset)).filter(|_| held < MAX_CHAIN_BYTES)?;
            let base = match entry.header {
                Header::OfsDelta { base_distance } => entry.checked_base_pack_offset(base_distance)?,
                Header::RefDelta { base_id } => pack.offset_of(&base_id)?,
                whole => {
                    let object = (whole.as_kind()?, Arc::new(bytes));
                    self.keep((number, offset), &object);
                    break object;
                }
            };
            held += bytes.len() + OVERHEAD;
            deltas.push((offset, bytes));
            offset = base;
        };
        for (offset, delta) in deltas.into_iter().rev() {
            object.1 = Arc::new(apply(&object.1, &delta)?);
            self.keep((number, offset), &object);
        }
        Some(object)
    }

    fn locate(&mut self, packs: &[Pack], id: Id) -> Option<Location> {
        self.located.resize(LOCATED_SLOTS, None);
        let slot =
            &mut self.located[usize::from(u16::from_be_bytes(*id.bytes().first_chunk()?)) % LOCATED_SLOTS];
        if slot.is_none_or(|(known, _)| known != id) {
            let mut places = packs.iter().enumerate();
            *slot = Some((id, places.find_map(|(number, pack)| Some((number, pack.offset_of(&id.0)?)))?));
        }
        slot.map(|(_, location)| location)
    }

    fn inflate(
        &mut self,
        pack: &Pack,
        location @ (number, offset): Location,
    ) -> Option<(data::Entry, Vec<u8>)> {
        let header = self.window.at(&pack.file, location, MAX_HEADER)?;
        let entry = data::Entry::from_bytes(header, offset, pack.index.object_hash()).ok()?;
        let size = usize::try_from(entry.decompressed_size).ok().filter(|size| *size <= MAX_FILE_BYTES)?;
        // The most that zlib makes of so many bytes, by its `deflateBound`.
        let packed = self.window.at(&pack.file, (number, entry.data_offset), size + size / 7 + 32)?;
        let mut bytes = vec![0; size];
        (self.zlib.zlib_decompress(packed, &mut bytes).ok()? == size).then_some((entry, bytes))
    }

    fn keep(&mut self, location: Location, object: &Object) {
        self.inflated += 1;
        if self.inflated == LONG_JOB {
            self.kept = keeping(KEPT_BYTES);
        }
        let _ = self.kept.put_with_weight(location, object.clone());
    }
}

/// Largest first, since that is where most objects are.
fn open_all(objects: &Path, hash: gix::hash::Kind) -> Vec<Pack> {
    let files =
        std::fs::read_dir(objects.join("pack")).into_iter().flatten().flatten().map(|entry| entry.path());
    let indexes = files.filter(|path| path.extension().is_some_and(|ending| ending == "idx"));
    let mut indexes: Vec<_> = indexes.filter_map(|path| index::File::at(path, hash).ok()).collect();
    indexes.sort_by_key(|index| std::cmp::Reverse(index.num_objects()));
    let open = |index: index::File| {
        Some(Pack { file: File::open(index.path().with_extension("pack")).ok()?, index })
    };
    indexes.into_iter().take(MAX_OPEN).filter_map(open).collect()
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
