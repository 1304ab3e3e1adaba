//! Named columns of one height, and what a name in a query refers to.

use std::rc::Rc;

use anyhow::{Result, anyhow, bail};
use polars::prelude::{ChunkTake, IdxCa};
use sqlparser::ast::Ident;

use super::series::Series;

#[derive(Clone)]
pub struct Field {
    /// The table's name or alias; empty if it has none.
    pub table: String,
    pub name: String,
    /// `USING` has merged it with its twin, so only `table.name` reaches it.
    pub merged: bool,
    values: Series,
    /// Gathering waits until the column is read, so a join costs nothing for columns that go unused.
    rows: Option<Rc<IdxCa>>,
}

impl Field {
    pub fn new(name: String, values: Series) -> Self {
        Self { table: String::new(), name, merged: false, values, rows: None }
    }

    /// The same values, as a column of an answer.
    pub fn called(&self, name: &str) -> Self {
        Self { table: String::new(), name: name.to_owned(), merged: false, ..self.clone() }
    }

    pub fn read(&self) -> Result<Series> {
        Ok(match &self.rows {
            Some(rows) => self.values.take(rows)?,
            None => self.values.clone(),
        })
    }
}

#[derive(Clone)]
pub struct Relation {
    pub fields: Vec<Field>,
    pub height: usize,
}

impl Relation {
    /// What a `SELECT` without `FROM` reads.
    pub fn one_row() -> Self {
        Self { fields: Vec::new(), height: 1 }
    }

    pub fn take(&self, wanted: IdxCa) -> Result<Self> {
        let wanted = Rc::new(wanted);
        let mut gathered: Vec<(&Rc<IdxCa>, Rc<IdxCa>)> = Vec::new();
        let mut fields = Vec::new();
        for field in &self.fields {
            let known =
                |old| gathered.iter().find(|(rows, _)| Rc::ptr_eq(rows, old)).map(|(_, new)| new.clone());
            let rows = match field.rows.as_ref().map(|old| (old, known(old))) {
                None => wanted.clone(),
                Some((_, Some(new))) => new,
                Some((old, None)) => {
                    let new = Rc::new(IdxCa::take(old, &*wanted)?);
                    gathered.push((old, new.clone()));
                    new
                }
            };
            fields.push(Field { rows: Some(rows), ..field.clone() });
        }
        Ok(Self { fields, height: wanted.len() })
    }

    /// How many lists of row numbers `take` would make, at most.
    pub fn sources(&self) -> usize {
        let source = |field: &Field| field.rows.as_ref().map(Rc::as_ptr);
        self.fields.chunk_by(|one, other| source(one) == source(other)).count()
    }

    pub fn beside(mut self, other: Self) -> Self {
        self.fields.extend(other.fields);
        self
    }

    pub fn read(&self) -> Result<Vec<Series>> {
        self.fields.iter().map(Field::read).collect()
    }

    /// The places of the fields that `name` or `table.name` could mean.
    pub fn matches(&self, parts: &[Ident]) -> Vec<usize> {
        let is = |text: &str, part: &Ident| text.eq_ignore_ascii_case(&part.value);
        let fits = |field: &Field| match parts {
            [name] => !field.merged && is(&field.name, name),
            [table, name] => is(&field.table, table) && is(&field.name, name),
            _ => false,
        };
        (0..self.fields.len()).filter(|at| fits(&self.fields[*at])).collect()
    }

    pub fn find(&self, parts: &[Ident]) -> Result<usize> {
        let name = parts.iter().map(|part| part.value.as_str()).collect::<Vec<_>>().join(".");
        match self.matches(parts)[..] {
            [at] => Ok(at),
            [] => Err(self.unknown(parts, &name)),
            [at, ..] => {
                let Field { table, name: own, .. } = &self.fields[at];
                bail!(
                    "`{name}` is in more than one table; give each table its own name, and write {table}.{own}"
                )
            }
        }
    }

    fn unknown(&self, parts: &[Ident], name: &str) -> anyhow::Error {
        if let [table, _] = parts
            && !self.fields.iter().any(|field| field.table.eq_ignore_ascii_case(&table.value))
        {
            return anyhow!(
                "`{name}` names no table of its own FROM. A subquery cannot use the columns of the query around \
                 it; write IN (SELECT ...) or a join"
            );
        }
        let own = parts.last().map(|part| part.value.to_lowercase()).unwrap_or_default();
        let likeness = |field: &&Field| (strsim::jaro(&field.name, &own) * 100.0) as u32;
        match self.fields.iter().max_by_key(likeness).filter(|field| likeness(field) > 80) {
            Some(field) => anyhow!("there is no column `{name}`; did you mean `{}`?", field.name),
            None => anyhow!("there is no column `{name}` in this FROM; text goes in single quotes"),
        }
    }
}
