//! Numbers the rows that have equal keys, and sorts rows by several keys.

use anyhow::Result;

use super::series::{Series, of};

/// Rows with equal keys share a number. The numbers rise with each group's first row. NULL equals NULL.
#[derive(Clone)]
pub struct Groups {
    pub of_row: Vec<u32>,
    pub count: usize,
}

impl Groups {
    /// Without keys there is one group, even of no rows.
    pub fn new(keys: &[Series], height: usize) -> Result<Self> {
        let mut of_row = vec![0; height];
        if keys.is_empty() || height == 0 {
            return Ok(Self { of_row, count: usize::from(keys.is_empty()) });
        }
        let mut firsts = keys[0].first_equal_rows()?;
        for key in &keys[1..] {
            let both = |(a, b): (u32, u32)| i64::from(a) << 32 | i64::from(b);
            firsts =
                of(firsts.into_iter().zip(key.first_equal_rows()?).map(both).collect()).first_equal_rows()?;
        }
        let mut count = 0;
        for (row, first) in firsts.into_iter().enumerate() {
            let is_first = first as usize == row;
            of_row[row] = if is_first { count } else { of_row[first as usize] };
            count += u32::from(is_first);
        }
        Ok(Self { of_row, count: count as usize })
    }

    pub fn first_rows(&self) -> Vec<Option<u32>> {
        self.first_among(0..self.of_row.len() as u32)
    }

    /// For each group, the first of these rows that is in it.
    pub fn first_among(&self, rows: impl IntoIterator<Item = u32>) -> Vec<Option<u32>> {
        let mut firsts = vec![None; self.count];
        for row in rows {
            firsts[self.of_row[row as usize] as usize].get_or_insert(row);
        }
        firsts
    }

    pub fn sizes(&self) -> Vec<usize> {
        let mut sizes = vec![0; self.count];
        self.of_row.iter().for_each(|group| sizes[*group as usize] += 1);
        sizes
    }

    /// The rows, group after group.
    pub fn rows_by_group(&self) -> Vec<u32> {
        let mut rows: Vec<u32> = (0..self.of_row.len() as u32).collect();
        rows.sort_by_key(|row| self.of_row[*row as usize]);
        rows
    }

    pub fn column(&self) -> Series {
        of(self.of_row.iter().map(|group| i64::from(*group)).collect())
    }
}

#[derive(Clone)]
pub struct SortKey {
    pub values: Series,
    pub descending: bool,
    pub nulls_first: bool,
}

impl SortKey {
    pub fn rising(values: Series) -> Self {
        Self { values, descending: false, nulls_first: false }
    }
}

/// The rows in order. Ties keep the order that they had, so the keys can be taken one by one from the last.
pub fn sorted(keys: &[SortKey], height: usize) -> Result<Vec<u32>> {
    let mut order: Vec<u32> = (0..height as u32).collect();
    for key in keys.iter().rev() {
        let moves = key.values.take_rows(&order)?.order(key.descending, key.nulls_first)?;
        order = moves.into_iter().map(|at| order[at as usize]).collect();
    }
    Ok(order)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ties_keep_their_order_in_either_direction_and_among_nulls() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let values: Vec<Option<i64>> =
                (0..random.usize(..60)).map(|_| Some(random.i64(..) % 3).filter(|it| *it != 2)).collect();
            let (descending, nulls_first) = (random.bool(), random.bool());
            let mut wanted: Vec<u32> = (0..values.len() as u32).collect();
            wanted.sort_by_key(|row| {
                let value = values[*row as usize];
                (value.is_none() != nulls_first, value.map(|it| if descending { -it } else { it }))
            });
            let as_text = of(values.iter().map(|it| Some((5 + (*it)?).to_string())).collect());
            for column in [of(values.clone()), as_text] {
                let key = SortKey { values: column, descending, nulls_first };
                assert_eq!(sorted(&[key], values.len()).unwrap(), wanted);
            }
        }
    }
}
