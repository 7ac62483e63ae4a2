//! Opens the members of a zip archive, each with its own reader, so that all can be read side by side.

use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use flate2::CrcReader;
use flate2::read::DeflateDecoder;
use zip::{CompressionMethod, ZipArchive};

use crate::io::dataset::storage::FileStorage;

/// The limit on an archive's members, each of which needs its own file handle.
const MAX_MEMBERS: usize = 200;

pub(super) type Bytes = Box<dyn Read + Send>;

/// Returns a reader for each array, with the array's name less `.npy`.
pub(super) fn members(path: &Path, storage: &FileStorage) -> io::Result<Vec<(String, Bytes)>> {
    let (mut archive, mut members) = (ZipArchive::new(BufReader::new(storage.open(path)?))?, Vec::new());
    if archive.len() > MAX_MEMBERS {
        return Err(io::Error::other(format!("it has more than {MAX_MEMBERS} arrays; stack the rooms into one")));
    }
    for place in 0..archive.len() {
        let member = archive.by_index_raw(place)?;
        let Some(name) = member.name()?.strip_suffix(".npy").map(str::to_owned) else { continue };
        let mut file = storage.open(path)?;
        file.seek(SeekFrom::Start(member.data_start().unwrap_or(0)))?;
        let packed = file.take(member.compressed_size());
        let bytes: Bytes = match member.compression() {
            method if method == CompressionMethod::STORE => Box::new(packed),
            method if method == CompressionMethod::DEFLATE => Box::new(DeflateDecoder::new(packed)),
            _ => return Err(io::Error::other("it is not packed as NumPy packs an archive")),
        };
        let verified = CrcVerifier { bytes: CrcReader::new(bytes), left: member.size(), sum: member.crc32() };
        members.push((name, Box::new(verified) as Bytes));
    }
    Ok(members)
}

/// A reader that verifies the checksum as soon as the last byte is read, because its caller never reads on to the end
/// of file.
struct CrcVerifier {
    bytes: CrcReader<Bytes>,
    left: u64,
    sum: u32,
}

impl Read for CrcVerifier {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.bytes.read(buffer)?;
        self.left = self.left.saturating_sub(count as u64);
        let is_damaged = self.left == 0 && self.bytes.crc().sum() != self.sum;
        if is_damaged { Err(io::Error::other("the archive is damaged")) } else { Ok(count) }
    }
}
