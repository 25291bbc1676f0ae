//! A collection of discs in one SQLite file: what they share, and which claims hold on how many.
//!
//! docs/catalog.md describes the schema.

mod claims;
mod index;
mod lists;
mod reading;
mod series;
mod shared;
mod shelf;
mod store;

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

pub use claims::{Claim, Mark, Value};
use discdig_core::media::{Cell, Table};
use discdig_core::{Error, Result};
pub use index::{Indexed, Outcome};
pub use lists::HashList;
pub use reading::{Content, Reading};
use rusqlite::{Connection, OpenFlags, Params, Row, TransactionBehavior};
use serde::{Deserialize, Serialize};
pub use series::Release;
pub use shared::{Filter, Place, Shared};

/// `DDIG`, which tells a catalogue from any other database.
const APPLICATION_ID: i32 = 0x4444_4947;
/// The version of the schema.
pub const VERSION: i32 = 1;
/// How long to wait for another run's transaction.
const PATIENCE: Duration = Duration::from_secs(600);

/// What a hash is of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    /// One copy of a file.
    File,
    /// Something inside a file.
    Member,
    /// Film or sound data without its framing.
    Payload,
}

impl Level {
    /// All of them.
    pub const ALL: [Self; 3] = [Self::File, Self::Member, Self::Payload];

    /// Its name in the catalogue and on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::File => "file",
            Self::Member => "member",
            Self::Payload => "payload",
        }
    }
}

/// One disc of a catalogue.
#[derive(Clone, Debug, Serialize)]
pub struct Disc {
    #[serde(skip)]
    id: i64,
    /// Its name, which no other disc of the catalogue has.
    pub name: String,
    /// Its innermost format.
    pub format: String,
    /// The length of its user area.
    pub bytes: u64,
    /// When it was probably mastered.
    pub date: Option<String>,
    /// The published disc that it appears to be.
    pub published_as: Option<String>,
    /// The paths of its images.
    pub images: Vec<String>,
    /// Whether all of them are damaged.
    pub is_damaged: bool,
}

/// An open catalogue.
pub struct Catalog {
    connection: Connection,
    path: PathBuf,
}

impl Catalog {
    /// Opens a catalogue to add to it, and makes it if it is not there.
    pub fn create(path: &Path) -> Result<Self> {
        let mut catalog = Self::connect(path, OpenFlags::SQLITE_OPEN_CREATE)?;
        if catalog.is_blank()? {
            catalog.write(|connection| {
                // Another run may have made it since the look above.
                if connection.query_row("PRAGMA application_id", [], |row| row.get::<_, i32>(0))? == 0 {
                    connection.execute_batch(include_str!("schema.sql"))?;
                    connection.pragma_update(None, "application_id", APPLICATION_ID)?;
                    connection.pragma_update(None, "user_version", VERSION)?;
                }
                Ok(())
            })?;
        }
        catalog.accept()
    }

    /// Opens a catalogue that is there.
    pub fn open(path: &Path) -> Result<Self> {
        if !path.exists() {
            return Err(Error::usage(format!(
                "there is no catalogue {}; `discdig index` makes one",
                path.display()
            )));
        }
        Self::connect(path, OpenFlags::empty())?.accept()
    }

    /// An empty catalogue in memory, for work on hash lists or published values alone.
    pub fn empty() -> Result<Self> {
        Self::create(Path::new(":memory:"))
    }

    /// Its discs, by name.
    pub fn discs(&self) -> Result<Vec<Disc>> {
        let sql = "SELECT disc.id, name, format, bytes, date, published_as, min(damaged),
                   json_group_array(rtrim(path || '/' || member, '/'))
                   FROM disc JOIN image ON image.disc = disc.id GROUP BY disc.id ORDER BY name";
        self.rows(sql, [], |row| {
            Ok(Disc {
                id: row.get(0)?,
                name: row.get(1)?,
                format: row.get(2)?,
                bytes: unsigned(row, 3)?,
                date: row.get(4)?,
                published_as: row.get(5)?,
                is_damaged: row.get(6)?,
                images: serde_json::from_str(&row.get::<_, String>(7)?).unwrap_or_default(),
            })
        })
    }

    /// The baseline table: a row for each disc that has one and, if asked, for each published disc.
    pub fn baseline(&self, with_published: bool) -> Result<Table> {
        let sql = "SELECT disc.name, baseline.name, value FROM baseline JOIN disc ON disc.id = disc ORDER BY disc.name, position";
        let mut cells: Vec<(String, &str, String, String)> =
            self.rows(sql, [], |row| Ok((row.get(0)?, "measured", row.get(1)?, row.get(2)?)))?;
        for disc in crate::published::discs().filter(|_| with_published) {
            cells.extend(
                disc.baseline
                    .iter()
                    .map(|(column, value)| (disc.name.clone(), "published", column.clone(), value.clone())),
            );
        }
        let mut columns = vec!["disc".to_owned(), "source".to_owned()];
        for (.., column, _) in &cells {
            if !columns.contains(column) {
                columns.push(column.clone());
            }
        }
        let rows = cells.chunk_by(|a, b| (&a.0, a.1) == (&b.0, b.1)).map(|own| {
            let value =
                |column: &String| Cell::from(own.iter().find(|cell| cell.2 == *column).map(|cell| &cell.3));
            [own[0].0.as_str().into(), own[0].1.into()]
                .into_iter()
                .chain(columns[2..].iter().map(value))
                .collect()
        });
        Ok(Table { rows: rows.collect(), columns: columns.into_iter().map(Into::into).collect() })
    }

    fn connect(path: &Path, flags: OpenFlags) -> Result<Self> {
        // Writable even for a query, so that the journal of a run that was killed can be rolled back.
        let connection = Connection::open_with_flags(
            path,
            flags | OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX,
        );
        let catalog =
            Self { connection: connection.map_err(|error| unreadable(path, &error))?, path: path.to_owned() };
        catalog.read(|connection| {
            connection.busy_timeout(PATIENCE)?;
            connection.execute_batch("PRAGMA foreign_keys = ON; PRAGMA cache_size = -65536")
        })?;
        Ok(catalog)
    }

    fn is_blank(&self) -> Result<bool> {
        let sql =
            "SELECT NOT EXISTS (SELECT 1 FROM sqlite_schema) AND application_id = 0 AND user_version = 0
                   FROM pragma_application_id, pragma_user_version";
        self.read(|connection| connection.query_row(sql, [], |row| row.get(0)))
    }

    fn accept(self) -> Result<Self> {
        let sql = "SELECT application_id, user_version FROM pragma_application_id, pragma_user_version";
        let refusal = match self
            .read(|connection| connection.query_row(sql, [], |row| Ok((row.get(0)?, row.get(1)?))))?
        {
            (APPLICATION_ID, VERSION) => return Ok(self),
            (APPLICATION_ID, version) => {
                format!("its schema is version {version}, and this discdig reads version {VERSION}")
            }
            _ => "it is not a discdig catalogue".to_owned(),
        };
        Err(Error::usage(format!("{}: {refusal}; it was left as it is", self.path.display())))
    }

    fn read<T>(&self, read: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        read(&self.connection).map_err(|error| unreadable(&self.path, &error))
    }

    fn rows<T>(
        &self,
        sql: &str,
        parameters: impl Params,
        each: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        self.read(|connection| connection.prepare_cached(sql)?.query_map(parameters, each)?.collect())
    }

    /// One transaction: all of it is kept, or none.
    fn write<T>(&mut self, write: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        let transact = || {
            let transaction = self.connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let result = write(&transaction)?;
            transaction.commit().map(|()| result)
        };
        transact().map_err(|error| Error::output(&self.path, io::Error::other(error)))
    }
}

fn unreadable(path: &Path, error: &rusqlite::Error) -> Error {
    Error::usage(format!("{}: cannot be opened as a catalogue: {error}", path.display()))
}

/// SQLite's integers are signed, and no size or count here comes near the difference.
fn unsigned(row: &Row<'_>, column: usize) -> rusqlite::Result<u64> {
    row.get(column).map(i64::cast_unsigned)
}
