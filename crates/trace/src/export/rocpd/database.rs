//! The life of the database file: its schema, its identity, and numbers that fit into it.

use std::fs::File;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::Path;

use rusqlite::types::Value;
use rusqlite::{Connection, Params, Result};

use crate::export::extras::Info;

/// No journal, since a file that was not finished is of no use anyway.
const BEGIN: &str = "
    PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA foreign_keys = OFF; BEGIN;";
const OWNER: &str = "nid INTEGER NOT NULL DEFAULT {nid} REFERENCES rocpd_info_node, \
    pid INTEGER NOT NULL DEFAULT {pid} REFERENCES rocpd_info_process";
const TIMED: &str = r#""end" >= start AND json_extract(extdata, '$.open') IS NULL"#;

pub(super) struct Database {
    connection: Connection,
    /// Tells its rows from those of other databases, when AMD's tools read several at once.
    guid: String,
    /// The id of its one node.
    pub(super) node: u32,
}

impl Database {
    /// Makes empty tables, in place of whatever the file held.
    pub(super) fn create(path: &Path, info: &Info) -> io::Result<Self> {
        File::create(path)?;
        // SQLite would take a relative path that starts with `file:` for a URI.
        let connection = Connection::open(std::path::absolute(path)?).map_err(failure)?;
        connection.set_prepared_statement_cache_capacity(32);
        let half = |which: u8| hash((which, &info.hostname, info.pid, info.start, path));
        let mut guid = format!("{:016x}{:016x}", half(0), half(1));
        [20, 16, 12, 8].into_iter().for_each(|place| guid.insert(place, '-'));
        let node = hash(&info.hostname) as u32 >> 2;

        let key = format!("id INTEGER NOT NULL PRIMARY KEY, guid TEXT NOT NULL DEFAULT '{guid}'");
        let tables = sql(include_str!("tables.sql"))
            .replace("{key}", &key)
            .replace("{owner}", OWNER)
            .replace("{nid}", &node.to_string())
            .replace("{pid}", &info.pid.to_string())
            .replace("{extdata}", "extdata JSONB NOT NULL DEFAULT '{}'");
        connection.execute_batch(&format!("{BEGIN}{tables}")).map_err(failure)?;
        Ok(Self { connection, guid, node })
    }

    /// Runs one statement, and returns the id of the row that it made.
    pub(super) fn insert(&self, statement: &str, values: impl Params) -> Result<i64> {
        self.connection.prepare_cached(statement)?.insert(values)
    }

    pub(super) fn connection(&self) -> &Connection {
        &self.connection
    }

    /// Gives the tables their final names, and adds the views.
    pub(super) fn finish(self) -> Result<()> {
        let uuid = format!("_{}", self.guid.replace('-', "_"));
        for entry in [("schema_version", "3"), ("uuid", &uuid), ("guid", &self.guid)] {
            self.insert("INSERT INTO rocpd_metadata (tag, value) VALUES (?, ?)", entry)?;
        }
        let tables = self
            .connection
            .prepare("SELECT name FROM sqlite_master WHERE type = 'table'")?
            .query_map([], |row| row.get(0))?
            .collect::<Result<Vec<String>>>()?;
        let mut script = String::new();
        script.extend(
            tables.iter().map(|name| format!("ALTER TABLE {name} RENAME TO {name}{uuid};")),
        );
        script.extend(
            tables.iter().map(|name| format!("CREATE VIEW {name} AS SELECT * FROM {name}{uuid};")),
        );
        script += &sql(include_str!("views.sql")).replace("{timed}", TIMED);
        self.connection.execute_batch(&(script + "COMMIT;"))?;
        self.connection.close().map_err(|(_, error)| error)
    }
}

fn sql(file: &str) -> String {
    file.split_inclusive('\n').filter(|line| !line.starts_with("--")).collect()
}

pub(super) fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// SQLite's integers are signed, so a quantity that would read as negative becomes a real.
pub(super) fn quantity(number: u64) -> Value {
    i64::try_from(number).map_or(Value::Real(number as f64), Value::Integer)
}

/// Only the message, as the library's error repeats it as its own cause.
pub(super) fn failure(error: rusqlite::Error) -> io::Error {
    io::Error::other(error.to_string())
}
