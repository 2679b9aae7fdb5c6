//! The database in memory that a query runs on.

use std::collections::HashMap;
use std::sync::mpsc;

use rusqlite::Connection;
use rusqlite::config::DbConfig;
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::types::{ToSqlOutput, ValueRef};

use super::{Error, Read};
use crate::rows::{Field, Kind, Rows, Unit, Value, kinds};

pub(super) struct Database {
    pub(super) connection: Connection,
}

impl Database {
    /// An empty table for every kind.
    pub(super) fn new() -> rusqlite::Result<Self> {
        let connection = Connection::open_in_memory()?;
        // Otherwise a misspelt "column" would be taken for a text.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DQS_DML, false)?;
        for kind in kinds::ALL {
            let columns: Vec<_> = kind.fields().map(declaration).collect();
            let create = format!("CREATE TABLE \"{}\" ({})", kind.name, columns.join(", "));
            connection.execute_batch(&create)?;
        }
        Ok(Self { connection })
    }

    /// What a query reads. From now on, the database refuses whatever does more than read.
    pub(super) fn reads_of(&self, query: &str) -> Result<Vec<Read>, Error> {
        let (sender, named) = mpsc::channel();
        self.connection.authorizer(Some(move |context: AuthContext<'_>| match context.action {
            AuthAction::Read { table_name, column_name } => {
                let kind = kinds::by_name(&table_name.to_lowercase());
                _ = sender.send(kind.map(|kind| (kind, kind.field(column_name).map(|at| at.0))));
                Authorization::Allow
            }
            AuthAction::Select | AuthAction::Function { .. } | AuthAction::Recursive => {
                Authorization::Allow
            }
            _ => Authorization::Deny,
        }));
        let statement = self.connection.prepare(query)?;
        if statement.column_count() == 0 || !statement.readonly() || statement.is_explain() != 0 {
            return Err(Error::NotSelect);
        }
        let mut used: Vec<_> = named.try_iter().flatten().collect();
        used.extend(self.fetched_by(query)?);
        let read = |&kind: &&'static Kind| {
            let fields = kind.fields().enumerate();
            let fields = fields.filter(|&(column, _)| used.contains(&(kind, Some(column))));
            let fields = fields.map(|(_, field)| field).collect();
            used.iter().any(|(other, _)| *other == kind).then_some(Read { kind, fields })
        };
        Ok(kinds::ALL.iter().filter_map(read).collect())
    }

    /// The tables that the compiled query opens, and the columns that it fetches. The authorizer
    /// is not told of those that only `USING` or `NATURAL JOIN` reads.
    fn fetched_by(&self, query: &str) -> rusqlite::Result<Vec<(&'static Kind, Option<usize>)>> {
        let mut tables = self.connection.prepare("SELECT rootpage, name FROM sqlite_schema")?;
        let tables = tables.query_map([], |row| Ok((row.get(0)?, row.get(1)?)))?;
        let tables: HashMap<i64, String> = tables.collect::<Result<_, _>>()?;
        let mut program = self.connection.prepare(&format!("EXPLAIN {query}"))?;
        let steps = program.raw_query().mapped(|row| {
            Ok((row.get::<_, String>("opcode")?, row.get::<_, i64>("p1")?, row.get("p2")?))
        });
        let (mut cursors, mut fetched) = (HashMap::new(), Vec::new());
        for step in steps {
            let (operation, cursor, operand) = step?;
            if operation == "OpenRead"
                && let Some(kind) = tables.get(&operand).and_then(|name| kinds::by_name(name))
            {
                cursors.insert(cursor, kind);
                fetched.push((kind, None));
            } else if operation == "Column" {
                fetched.extend(cursors.get(&cursor).map(|&kind| (kind, operand.try_into().ok())));
            }
        }
        Ok(fetched)
    }

    /// Fills a table, leaving empty the columns that are not read.
    pub(super) fn load(&self, Read { kind, fields }: &Read, rows: &Rows) -> rusqlite::Result<()> {
        let Some(table) = rows.table(kind) else { return Ok(()) };
        let wanted = kind.fields().enumerate();
        let wanted = wanted.filter(|(_, field)| field.name == "id" || fields.contains(field));
        let (columns, names): (Vec<_>, Vec<_>) = wanted
            .map(|(column, field)| ((column, field.unit), format!("\"{}\"", field.name)))
            .unzip();
        let transaction = self.connection.unchecked_transaction()?;
        let (names, slots) = (names.join(", "), vec!["?"; columns.len()].join(", "));
        let insert = format!("INSERT INTO \"{}\" ({names}) VALUES ({slots})", kind.name);
        let mut insert = self.connection.prepare(&insert)?;
        for row in 0..table.len() {
            let values = columns.iter().map(|&(column, unit)| {
                let scale = if unit == Unit::Microseconds { 1e3 } else { 1.0 };
                ToSqlOutput::Borrowed(match table.get(row, column) {
                    Value::Int(number) => ValueRef::Integer(number),
                    Value::Bool(truth) => ValueRef::Integer(truth.into()),
                    Value::Text(symbol) => rows.texts.get(symbol).into(),
                    other => other.number().map_or(ValueRef::Null, |it| ValueRef::Real(it / scale)),
                })
            });
            insert.execute(rusqlite::params_from_iter(values))?;
        }
        transaction.commit()
    }
}

fn declaration(field: &Field) -> String {
    let affinity = match field.unit {
        Unit::Text => "TEXT",
        Unit::Real | Unit::Microseconds | Unit::FromTimes => "REAL",
        _ => "INTEGER",
    };
    format!("\"{}\" {affinity}", field.name)
}
