//! Functions with `OVER`.

use std::ops::Range;

use anyhow::{Context, Result, bail, ensure};
use sqlparser::ast::{WindowFrame, WindowFrameBound as Bound, WindowFrameUnits as Units};

use super::aggregates::{self, SqlCall};
use super::budget::CellBudget;
use super::cast::{self, integers};
use super::groups::{Groups, SortKey, sorted};
use super::series::{Series, SqlType, decimals, of, rows};
use super::{operators, syntax};

pub const WINDOW_FUNCTIONS: [&str; 10] = [
    "row_number",
    "rank",
    "dense_rank",
    "percent_rank",
    "cume_dist",
    "ntile",
    "lag",
    "lead",
    "first_value",
    "last_value",
];

/// Where a row stands once the rows are sorted by partition and order.
#[derive(Clone, Default)]
struct RowPlace {
    at: usize,
    partition: Range<usize>,
    /// The rows that tie with it.
    peers: Range<usize>,
    dense_rank: usize,
}

pub struct SqlWindow<'a> {
    partitions: Groups,
    /// The row at each place.
    order: Vec<u32>,
    /// The place of each row.
    places: Vec<RowPlace>,
    frame: Option<&'a WindowFrame>,
}

impl<'a> SqlWindow<'a> {
    pub fn new(partitions: Groups, keys: &[SortKey], frame: Option<&'a WindowFrame>) -> Result<Self> {
        let height = partitions.of_row.len();
        let keys = [&[SortKey::rising(partitions.column())], keys].concat();
        let order = sorted(&keys, height)?;
        let ties = Groups::new(&keys.into_iter().map(|key| key.values).collect::<Vec<_>>(), height)?;
        let same =
            |groups: &Groups, a: &u32, b: &u32| groups.of_row[*a as usize] == groups.of_row[*b as usize];
        let (mut places, mut at) = (vec![RowPlace::default(); height], 0);
        for members in order.chunk_by(|a, b| same(&partitions, a, b)) {
            let partition = at..at + members.len();
            for (dense_rank, tied) in (1..).zip(members.chunk_by(|a, b| same(&ties, a, b))) {
                let peers = at..at + tied.len();
                for row in tied {
                    places[*row as usize] =
                        RowPlace { at, partition: partition.clone(), peers: peers.clone(), dense_rank };
                    at += 1;
                }
            }
        }
        Ok(Self { partitions, order, places, frame })
    }

    pub fn call(&self, call: &SqlCall, budget: &CellBudget) -> Result<Series> {
        let counts =
            |count: &dyn Fn(&RowPlace) -> usize| of(self.places.iter().map(|it| count(it) as i64).collect());
        let shares = |share: &dyn Fn(&RowPlace) -> (usize, usize)| {
            of(self.places.iter().map(share).map(|(part, all)| part as f64 / all.max(1) as f64).collect())
        };
        let name = call.name.as_str();
        if aggregates::is_aggregate(name) {
            return self.aggregate(call, budget);
        }
        ensure!(call.filter.is_none() && !call.distinct, "`{name}` takes neither FILTER nor DISTINCT");
        Ok(match (name, &call.arguments[..]) {
            ("row_number", []) => counts(&|it| it.at - it.partition.start + 1),
            ("rank", []) => counts(&|it| it.peers.start - it.partition.start + 1),
            ("dense_rank", []) => counts(&|it| it.dense_rank),
            ("percent_rank", []) => {
                shares(&|it| (it.peers.start - it.partition.start, it.partition.len() - 1))
            }
            ("cume_dist", []) => shares(&|it| (it.peers.end - it.partition.start, it.partition.len())),
            ("ntile", [tiles]) => {
                let tiles =
                    integers(tiles)?.first().map_or(Some(1), |tiles| tiles.filter(|tiles| *tiles > 0));
                let tiles = tiles.context("`ntile` takes a number above 0")? as usize;
                counts(&|it| tile(it.at - it.partition.start, it.partition.len(), tiles))
            }
            ("lag" | "lead", [values, rest @ ..]) if rest.len() <= 2 => {
                self.shifted(values, rest, if name == "lag" { -1 } else { 1 })?
            }
            ("first_value", [values]) => {
                self.gather(values, self.frames()?.into_iter().map(|mut it| it.next()))?
            }
            ("last_value", [values]) => {
                self.gather(values, self.frames()?.into_iter().map(|mut it| it.next_back()))?
            }
            (_, arguments) => bail!("there is no window function `{name}` of {} arguments", arguments.len()),
        })
    }

    fn gather(&self, values: &Series, places: impl Iterator<Item = Option<usize>>) -> Result<Series> {
        values.take(&rows(places.map(|at| Some(self.order[at?]))))
    }

    /// `rest` may hold how far to look, and what to give beyond the partition.
    fn shifted(&self, values: &Series, rest: &[Series], direction: i64) -> Result<Series> {
        let steps = rest.first().map(integers).transpose()?.unwrap_or_else(|| vec![Some(1); values.height()]);
        let target = |(it, steps): (&RowPlace, Option<i64>)| {
            let at = it.at.checked_add_signed(steps?.checked_mul(direction)?.try_into().ok()?)?;
            it.partition.contains(&at).then_some(at)
        };
        let targets: Vec<Option<usize>> = self.places.iter().zip(steps).map(target).collect();
        let found = self.gather(values, targets.iter().copied())?;
        let Some(default) = rest.get(1) else { return Ok(found) };
        operators::choose(&of(targets.iter().map(Option::is_some).collect()), found, default.clone())
    }

    /// The places that each row's function sees. Unless the query says otherwise, they end with its last tie.
    fn frames(&self) -> Result<Vec<Range<usize>>> {
        let Some(frame) = self.frame else {
            return Ok(self.places.iter().map(|it| it.partition.start..it.peers.end).collect());
        };
        let by_rows = frame.units == Units::Rows;
        let edge = |bound: &Bound, it: &RowPlace, is_end: bool| -> Result<usize> {
            let own = it.at + usize::from(is_end);
            let distance = |steps| {
                let steps = syntax::whole_number(steps).filter(|_| by_rows);
                steps.context(
                    "a window can only reach a whole number of rows; write ROWS BETWEEN 2 PRECEDING AND ...",
                )
            };
            let edge = match bound {
                Bound::CurrentRow if by_rows => own,
                Bound::CurrentRow if is_end => it.peers.end,
                Bound::CurrentRow => it.peers.start,
                Bound::Preceding(None) => 0,
                Bound::Following(None) => usize::MAX,
                Bound::Preceding(Some(steps)) => own.saturating_sub(distance(steps)?),
                Bound::Following(Some(steps)) => own.saturating_add(distance(steps)?),
            };
            Ok(edge.clamp(it.partition.start, it.partition.end))
        };
        let end = frame.end_bound.as_ref().unwrap_or(&Bound::CurrentRow);
        self.places.iter().map(|it| Ok(edge(&frame.start_bound, it, false)?..edge(end, it, true)?)).collect()
    }

    fn aggregate(&self, call: &SqlCall, budget: &CellBudget) -> Result<Series> {
        let (name, frames) = (call.name.as_str(), self.frames()?);
        if frames.iter().zip(&self.places).all(|(frame, it)| *frame == it.partition) {
            return aggregates::aggregate(call, &self.partitions, budget)?.take_rows(&self.partitions.of_row);
        }
        let counted = call.counted(frames.len())?;
        let sliding = Sliding { order: &self.order, counted: &counted, frames: &frames };
        let counts =
            || sliding.fold(|_| Some(1_i64), |a, b| a + b).into_iter().map(|count| count.unwrap_or(0));
        let sums = |values| cast::floats(values).map(|values| sliding.fold(|row| values[row], |a, b| a + b));
        match (name, &call.arguments[..]) {
            _ if call.distinct => bail!("DISTINCT needs a window without ORDER BY"),
            ("count", [_]) => Ok(of(counts().collect())),
            ("sum", [values]) if values.sql_type() != SqlType::Decimal => {
                let values = integers(values)?;
                operators::narrowed(sliding.fold(|row| values[row].map(i128::from), |a, b| a + b).into_iter())
            }
            ("sum", [values]) => Ok(decimals(sums(values)?.into_iter())),
            ("total", [values]) => Ok(decimals(sums(values)?.into_iter().map(|sum| sum.or(Some(0.0))))),
            ("avg", [values]) => {
                Ok(decimals(sums(values)?.into_iter().zip(counts()).map(|(sum, n)| Some(sum? / n as f64))))
            }
            ("min" | "max", [values]) => {
                let rising = sorted(&[SortKey::rising(values.clone())], values.height())?;
                let mut ranks = vec![0; rising.len()];
                rising.iter().enumerate().for_each(|(rank, row)| ranks[*row as usize] = rank);
                let best =
                    sliding.fold(|row| Some(ranks[row]), if name == "min" { usize::min } else { usize::max });
                values.take(&rows(best.into_iter().map(|rank| Some(rising[rank?]))))
            }
            _ => bail!(
                "`{name}` needs a window without ORDER BY; count, sum, avg, min and max can run along one"
            ),
        }
    }
}

/// The first tiles take the rows that are left over.
fn tile(at: usize, rows: usize, tiles: usize) -> usize {
    let (size, larger) = (rows / tiles, rows % tiles);
    1 + if at < larger * (size + 1) { at / (size + 1) } else { (at - larger) / size }
}

struct Sliding<'a> {
    order: &'a [u32],
    counted: &'a [bool],
    frames: &'a [Range<usize>],
}

impl Sliding<'_> {
    /// Combines the counted rows of each frame, through a segment tree, so that wide frames cost no more.
    fn fold<T: Copy>(
        &self,
        value: impl Fn(usize) -> Option<T>,
        combine: impl Fn(T, T) -> T,
    ) -> Vec<Option<T>> {
        let both = |a: Option<T>, b: Option<T>| a.zip(b).map(|(a, b)| combine(a, b)).or(a).or(b);
        let leaves = self.order.len();
        let mut tree = vec![None; leaves];
        tree.extend(
            self.order.iter().map(|row| value(*row as usize).filter(|_| self.counted[*row as usize])),
        );
        for node in (1..leaves).rev() {
            tree[node] = both(tree[2 * node], tree[2 * node + 1]);
        }
        let fold = |frame: &Range<usize>| {
            let (mut from, mut to, mut total) = (frame.start + leaves, frame.end + leaves, None);
            while from < to {
                total = both(total, tree[from].filter(|_| from % 2 == 1));
                total = both(total, tree[to - 1].filter(|_| to % 2 == 1));
                (from, to) = (from.div_ceil(2), to / 2);
            }
            total
        };
        self.frames.iter().map(fold).collect()
    }
}
