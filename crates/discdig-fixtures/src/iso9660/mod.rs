//! Writes ISO 9660 volumes.

use std::collections::{BTreeMap, BTreeSet};

use crate::Fixture;

/// Bytes in a sector.
pub const SECTOR: usize = 2048;
/// The sectors before a volume's first descriptor.
pub const SYSTEM_AREA: usize = 16;
/// The sector of the root directory, after two descriptors and two path tables.
pub const ROOT: usize = SYSTEM_AREA + 4;

/// A sound instance of each format that this module writes.
pub fn fixtures() -> Vec<Fixture> {
    let files = [("README.TXT", b"A volume.\r\n".to_vec()), ("DATA/LEVEL1.DAT", vec![7; 3000])];
    vec![Fixture::new("plain.iso", image("PLAIN", &files))]
}

/// A volume that holds `files`, whose paths use `/`.
pub fn image(label: &str, files: &[(&str, Vec<u8>)]) -> Vec<u8> {
    let sizes: Vec<_> = files.iter().map(|(path, bytes)| (*path, bytes.len())).collect();
    let Volume { head: mut image, file_sectors, sectors } = Volume::new(label, &sizes, 0);
    image.resize(sectors * SECTOR, 0);
    for (sector, (_, bytes)) in file_sectors.iter().zip(files) {
        image[sector * SECTOR..][..bytes.len()].copy_from_slice(bytes);
    }
    image
}

/// A volume without the contents of its files, which follow one another in the order given.
pub struct Volume {
    /// Everything before the first file.
    pub head: Vec<u8>,
    /// Where each file begins.
    pub file_sectors: Vec<usize>,
    /// The size that it declares.
    pub sectors: usize,
}

impl Volume {
    /// Lays out files of these paths and sizes, with `spare` sectors after them. A directory has one sector.
    pub fn new(label: &str, files: &[(&str, usize)], spare: usize) -> Self {
        let folders_of =
            |path: &&str| path.match_indices('/').map(|(at, _)| path[..at].to_owned()).collect::<Vec<_>>();
        let mut folders =
            Vec::from_iter(files.iter().flat_map(|(path, _)| folders_of(path)).collect::<BTreeSet<_>>());
        folders.sort_by_key(|folder| folder.matches('/').count());
        folders.insert(0, String::new());
        let number_of =
            |path: &str| folders.iter().position(|folder| folder == path).expect("every folder is listed");

        let mut records = vec![BTreeMap::new(); folders.len()];
        for (number, path) in folders.iter().enumerate() {
            let (parent, name) = split(path);
            records[number].insert(vec![0], (ROOT + number, SECTOR, true));
            records[number].insert(vec![1], (ROOT + number_of(parent), SECTOR, true));
            if number > 0 {
                records[number_of(parent)].insert(name.into(), (ROOT + number, SECTOR, true));
            }
        }
        let mut sectors = ROOT + folders.len();
        let mut file_sectors = Vec::new();
        for &(path, size) in files {
            let (parent, name) = split(path);
            records[number_of(parent)].insert(format!("{name};1").into(), (sectors, size, false));
            file_sectors.push(sectors);
            sectors += size.div_ceil(SECTOR);
        }
        sectors += spare;

        let path_table = |is_big_endian: bool| {
            let order = |bytes: &[u8]| {
                if is_big_endian { bytes.iter().rev().copied().collect() } else { bytes.to_vec() }
            };
            let row = |(number, path): (usize, &String)| {
                let (parent, name) = if number == 0 { ("", "\0") } else { split(path) };
                let sector = order(&((ROOT + number) as u32).to_le_bytes());
                let parent = order(&(number_of(parent) as u16 + 1).to_le_bytes());
                [&[name.len() as u8, 0], &sector[..], &parent, name.as_bytes(), &[0][..name.len() % 2]]
                    .concat()
            };
            folders.iter().enumerate().flat_map(row).collect::<Vec<u8>>()
        };
        let tables = [path_table(false), path_table(true)];
        let descriptors = [primary_descriptor(label, sectors, tables[0].len()), b"\xFFCD001\x01".to_vec()];
        let directories = records.iter().map(|records| {
            records
                .iter()
                .flat_map(|(name, &(sector, size, is_folder))| record(name, sector, size, is_folder))
                .collect()
        });
        let mut head = vec![0; SYSTEM_AREA * SECTOR];
        for mut sector in descriptors.into_iter().chain(tables).chain(directories) {
            assert!(sector.len() <= SECTOR, "this writer gives a directory one sector");
            sector.resize(SECTOR, 0);
            head.extend(sector);
        }
        Self { head, file_sectors, sectors }
    }
}

fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

fn both_orders(value: usize) -> Vec<u8> {
    [(value as u32).to_le_bytes(), (value as u32).to_be_bytes()].concat()
}

fn record(name: &[u8], sector: usize, size: usize, is_folder: bool) -> Vec<u8> {
    let date = [102, 2, 28, 0, 0, 0, 0];
    let rest = [u8::from(is_folder) * 2, 0, 0, 1, 0, 0, 1, name.len() as u8];
    let mut record = [&[0, 0], &both_orders(sector)[..], &both_orders(size), &date, &rest, name].concat();
    record.resize(record.len().next_multiple_of(2), 0);
    record[0] = record.len() as u8;
    record
}

fn primary_descriptor(label: &str, sectors: usize, path_table_len: usize) -> Vec<u8> {
    let mut descriptor = vec![0; SECTOR];
    let mut put = |offset: usize, bytes: &[u8]| descriptor[offset..][..bytes.len()].copy_from_slice(bytes);
    put(0, b"\x01CD001\x01");
    put(8, format!("{:32}{label:32}", "").as_bytes());
    put(80, &both_orders(sectors));
    put(120, &[1, 0, 0, 1, 1, 0, 0, 1, 0, 8, 8, 0]);
    put(132, &both_orders(path_table_len));
    put(140, &(SYSTEM_AREA as u32 + 2).to_le_bytes());
    put(148, &(SYSTEM_AREA as u32 + 3).to_be_bytes());
    put(156, &record(&[0], ROOT, SECTOR, true));
    put(190, &[b' '; 623]);
    put(813, b"2002022800000000");
    put(881, &[1]);
    descriptor
}
