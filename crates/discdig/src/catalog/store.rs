//! Writes what was read of one host file, in one transaction.

use std::collections::HashMap;
use std::fs;
use std::path::Path;
use std::time::UNIX_EPOCH;

use discdig_core::{Result, Severity};
use rusqlite::{Connection, OptionalExtension, params};

use super::{Catalog, Reading};

/// A host file as it was when it was read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Stamp {
    pub path: String,
    size: i64,
    modified: i64,
}

impl Stamp {
    /// A file that is not there has a stamp too, which changes when it appears.
    pub fn of(path: &Path) -> Self {
        let metadata = fs::metadata(path).ok();
        let modified =
            metadata.as_ref().and_then(|metadata| metadata.modified().ok()?.duration_since(UNIX_EPOCH).ok());
        Self {
            path: path.to_string_lossy().into_owned(),
            size: metadata.map_or(-1, |metadata| metadata.len().cast_signed()),
            modified: modified.map_or(-1, |time| time.as_nanos() as i64),
        }
    }
}

/// One image of a host file: its path inside, if that is an archive, its sources and what was read.
pub(super) struct Image {
    pub member: String,
    pub sources: Vec<Stamp>,
    pub reading: Reading,
}

impl Catalog {
    /// Adds `reading` as the image at `path`, in place of any that is there, and gives the name of its disc.
    pub fn add(&mut self, path: &str, reading: Reading) -> Result<Option<String>> {
        let image = Image { member: String::new(), sources: Vec::new(), reading };
        Ok(self.replace(path, "", &[image])?.pop().flatten())
    }

    /// The sources of each path that `reader` has read.
    pub(super) fn stamps(&self, reader: &str) -> Result<HashMap<String, Vec<Stamp>>> {
        let sql = "SELECT image.path, source.path, size, modified FROM image JOIN source ON source.image = image.id WHERE reader = ?";
        let mut stamps: HashMap<String, Vec<Stamp>> = HashMap::new();
        for (path, stamp) in self.rows(sql, [reader], |row| {
            Ok((row.get(0)?, Stamp { path: row.get(1)?, size: row.get(2)?, modified: row.get(3)? }))
        })? {
            stamps.entry(path).or_default().push(stamp);
        }
        Ok(stamps)
    }

    /// Replaces all the images at `path`, and gives the names of their discs.
    pub(super) fn replace(
        &mut self,
        path: &str,
        reader: &str,
        images: &[Image],
    ) -> Result<Vec<Option<String>>> {
        self.write(|connection| {
            let mut deletion =
                connection.prepare_cached("DELETE FROM image WHERE path = ? RETURNING disc")?;
            let old_discs = deletion
                .query_map([path], |row| row.get(0))?
                .collect::<rusqlite::Result<Vec<Option<i64>>>>()?;
            for disc in old_discs {
                connection.execute(
                    "DELETE FROM disc WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM image WHERE disc = ?1)",
                    [disc],
                )?;
            }
            images.iter().map(|image| insert_image(connection, path, reader, image)).collect()
        })
    }
}

fn insert_image(
    connection: &Connection,
    path: &str,
    reader: &str,
    image: &Image,
) -> rusqlite::Result<Option<String>> {
    let reading = &image.reading;
    let disc = reading
        .identity()
        .map(|identity| insert_disc(connection, &identity.to_string(), reading))
        .transpose()?;
    let damaged = reading.findings.iter().any(|finding| finding.severity == Severity::Damage);
    let facts = serde_json::to_string(&reading.facts).unwrap_or_default();
    let id = connection.prepare_cached("INSERT INTO image VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)")?.insert(
        params![
            path,
            image.member,
            disc.as_ref().map(|disc| disc.0),
            reading.layers.join(" "),
            damaged,
            reader,
            facts
        ],
    )?;
    for Stamp { path, size, modified } in &image.sources {
        connection
            .prepare_cached("INSERT OR REPLACE INTO source VALUES (?, ?, ?, ?)")?
            .execute(params![id, path, size, modified])?;
    }
    for tally in &reading.checks {
        let claim = "INSERT INTO claim VALUES (?1, ?2) ON CONFLICT DO UPDATE SET statement = ?2 WHERE statement <> ?2";
        connection.prepare_cached(claim)?.execute([tally.id, tally.statement])?;
        if tally.total > 0 {
            let counts = params![id, tally.id, tally.passed.cast_signed(), tally.total.cast_signed()];
            connection.prepare_cached("INSERT INTO tally VALUES (?, ?, ?, ?)")?.execute(counts)?;
        }
    }
    for finding in &reading.findings {
        let offset = finding.offset.map(u64::cast_signed);
        let row =
            params![id, finding.severity.to_string(), finding.id, finding.path, offset, finding.message];
        connection.prepare_cached("INSERT INTO finding VALUES (?, ?, ?, ?, ?, ?)")?.execute(row)?;
    }
    Ok(disc.map(|disc| disc.1))
}

/// The id and name of the disc. One that is there keeps them, and takes this reading's hashes.
fn insert_disc(
    connection: &Connection,
    identity: &str,
    reading: &Reading,
) -> rusqlite::Result<(i64, String)> {
    let known = connection
        .query_row("SELECT name FROM disc WHERE identity = ?", [identity], |row| row.get(0))
        .optional()?;
    let mut name = known.filter(|_| !reading.is_name_certain).unwrap_or_else(|| reading.name.clone());
    let mut is_taken = connection.prepare_cached("SELECT 1 FROM disc WHERE name = ? AND identity <> ?")?;
    if is_taken.exists([&name, identity])? {
        name = format!("{name} [{}]", &identity[..8]);
    }
    let upsert = "INSERT INTO disc VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT (identity) DO UPDATE SET name = ?2 RETURNING id";
    let format = reading.layers.last().copied().unwrap_or(crate::jobs::Entry::FOLDER);
    let row =
        params![identity, name, format, reading.bytes.cast_signed(), reading.date(), reading.published_as];
    let id: i64 = connection.query_row(upsert, row, |row| row.get(0))?;

    connection.execute("DELETE FROM content WHERE disc = ?", [id])?;
    let mut insertion = connection.prepare_cached("INSERT INTO content VALUES (?, ?, ?, ?, ?, ?, ?)")?;
    for content in &reading.contents {
        let hashed = &content.hashed;
        insertion.execute(params![
            id,
            content.level.name(),
            hashed.sha1.to_string(),
            hashed.size.cast_signed(),
            hashed.path,
            content.copy,
            content.format
        ])?;
    }
    for (position, (column, value)) in (0..).zip(&reading.baseline) {
        connection
            .prepare_cached("INSERT OR REPLACE INTO baseline VALUES (?, ?, ?, ?)")?
            .execute(params![id, position, column, value])?;
    }
    Ok((id, name))
}
