//! Pairs the rows of two tables. The pairs are counted before any is made.

use anyhow::{Result, ensure};
use sqlparser::ast::{BinaryOperator, Expr, Ident, JoinConstraint, JoinOperator};

use super::cast::{self, Mixing};
use super::evaluate::{Evaluator, QueryContext};
use super::groups::Groups;
use super::relation::{Field, Relation};
use super::series::{Series, rows};
use super::syntax::{self, unsupported};
use super::{budget, operators};

pub struct Join<'a> {
    pub context: QueryContext<'a>,
    pub left: Relation,
    pub right: Relation,
}

impl Join<'_> {
    pub fn by(&self, operator: &JoinOperator) -> Result<Relation> {
        use JoinOperator::{CrossJoin, FullOuter, Inner, Join, Left, LeftOuter, Right, RightOuter};
        let (constraint, keep_left, keep_right) = match operator {
            Join(constraint) | Inner(constraint) | CrossJoin(constraint) => (constraint, false, false),
            Left(constraint) | LeftOuter(constraint) => (constraint, true, false),
            Right(constraint) | RightOuter(constraint) => (constraint, false, true),
            FullOuter(constraint) => (constraint, true, true),
            _ => {
                return Err(unsupported("this kind of JOIN")
                    .context("write an inner, LEFT, RIGHT, FULL or CROSS JOIN"));
            }
        };
        let twins = self.twins(constraint)?;
        let (mut keys, rest) = match constraint {
            JoinConstraint::On(condition) => self.keys(condition)?,
            _ => Default::default(),
        };
        for (left, right) in &twins {
            keys.push([self.left.fields[*left].read()?, self.right.fields[*right].read()?]);
        }
        let mut pairs = self.pairs(&keys)?;
        for condition in rest {
            let passes = Evaluator::rows(self.context, &self.gather(&pairs)?).value(condition)?;
            pairs = cast::true_rows(&passes)?.into_iter().map(|at| pairs[at as usize]).collect();
        }
        for (side, height, keep) in [(0, self.left.height, keep_left), (1, self.right.height, keep_right)] {
            let mut alone = vec![keep; height];
            pairs.iter().filter_map(|pair| pair[side]).for_each(|row| alone[row as usize] = false);
            let lonely = (0..).zip(alone).filter(|(_, alone)| *alone);
            pairs
                .extend(lonely.map(|(row, _)| if side == 0 { [Some(row), None] } else { [None, Some(row)] }));
        }
        self.merged(self.keep(&pairs)?, &twins)
    }

    /// `FROM a, b`. `filter` is applied later; its equalities only spare us the pairs that it would drop.
    pub fn by_comma(&self, filter: Option<&Expr>) -> Result<Relation> {
        let keys = filter.map(|filter| self.keys(filter)).transpose()?.unwrap_or_default().0;
        self.keep(&self.pairs(&keys)?)
    }

    /// The columns that `USING` or `NATURAL` matches by name.
    fn twins(&self, constraint: &JoinConstraint) -> Result<Vec<(usize, usize)>> {
        let names: Vec<Ident> = match constraint {
            JoinConstraint::Using(names) => {
                names.iter().map(|name| Ident::new(syntax::last_name(name))).collect()
            }
            JoinConstraint::Natural => {
                let names = self.left.fields.iter().filter(|it| !it.merged).map(|it| Ident::new(&it.name));
                names.filter(|name| !self.right.matches(std::slice::from_ref(name)).is_empty()).collect()
            }
            _ => return Ok(Vec::new()),
        };
        ensure!(!names.is_empty(), "the tables of this NATURAL JOIN share no column; use ON");
        names.chunks(1).map(|name| Ok((self.left.find(name)?, self.right.find(name)?))).collect()
    }

    /// Splits a condition into the values that must be equal on both sides, and the rest.
    fn keys<'e>(&self, condition: &'e Expr) -> Result<(Vec<[Series; 2]>, Vec<&'e Expr>)> {
        let is_about = |expression: &Expr, own: &Relation, other: &Relation| {
            let is_foreign = |name| own.matches(name).len() != 1 || !other.matches(name).is_empty();
            let mut names = Vec::new();
            syntax::holds(expression, |part| {
                names.extend(syntax::column(part).map(<[Ident]>::to_vec));
                false
            });
            !names.is_empty() && !names.iter().map(Vec::as_slice).any(is_foreign)
        };
        let (mut keys, mut rest) = (Vec::new(), Vec::new());
        for condition in syntax::conditions(condition) {
            let sides = match condition {
                Expr::BinaryOp { left, op: BinaryOperator::Eq, right } => {
                    [(left, right), (right, left)].into_iter().find(|(a, b)| {
                        is_about(a, &self.left, &self.right) && is_about(b, &self.right, &self.left)
                    })
                }
                _ => None,
            };
            match sides {
                Some((left, right)) => keys.push([
                    Evaluator::rows(self.context, &self.left).value(left)?,
                    Evaluator::rows(self.context, &self.right).value(right)?,
                ]),
                None => rest.push(condition),
            }
        }
        Ok((keys, rest))
    }

    /// The rows whose keys are equal and not NULL; without keys, all pairs.
    fn pairs(&self, keys: &[[Series; 2]]) -> Result<Vec<[Option<u32>; 2]>> {
        let keys: Vec<Series> =
            keys.iter().map(|key| cast::stacked(key, Mixing::Refused)).collect::<Result<_>>()?;
        let groups = Groups::new(&keys, self.left.height + self.right.height)?;
        let (left, right) = groups.of_row.split_at(self.left.height);
        let mut partners = vec![Vec::new(); groups.count];
        (0..).zip(right).for_each(|(row, group)| partners[*group as usize].push(row));
        for key in &keys {
            for (group, _) in groups.of_row.iter().zip(key.is_null()).filter(|(_, null)| *null) {
                partners[*group as usize].clear();
            }
        }
        budget::check_rows(left.iter().map(|group| partners[*group as usize].len()).sum())?;
        let with_partners = |(row, group): (u32, &u32)| {
            partners[*group as usize].iter().map(move |partner| [Some(row), Some(*partner)])
        };
        Ok((0..).zip(left).flat_map(with_partners).collect())
    }

    fn index_bytes(&self, pairs: usize) -> usize {
        pairs * size_of::<u32>() * (self.left.sources() + self.right.sources())
    }

    fn gather(&self, pairs: &[[Option<u32>; 2]]) -> Result<Relation> {
        self.context.budget.check(self.index_bytes(pairs.len()))?;
        let side = |side: usize| rows(pairs.iter().map(|pair| pair[side]));
        Ok(self.left.take(side(0))?.beside(self.right.take(side(1))?))
    }

    fn keep(&self, pairs: &[[Option<u32>; 2]]) -> Result<Relation> {
        let joined = self.gather(pairs)?;
        self.context.budget.spend(self.index_bytes(pairs.len()))?;
        Ok(joined)
    }

    /// Each pair of twins becomes one column, at the front.
    fn merged(&self, mut joined: Relation, twins: &[(usize, usize)]) -> Result<Relation> {
        let mut fields = Vec::new();
        for (left, right) in twins.iter().map(|(left, right)| (*left, self.left.fields.len() + right)) {
            let values = operators::coalesce(joined.fields[left].read()?, joined.fields[right].read()?)?;
            self.context.budget.keep(&values)?;
            fields.push(Field::new(joined.fields[left].name.clone(), values));
            (joined.fields[left].merged, joined.fields[right].merged) = (true, true);
        }
        // An earlier merger has no table, so nothing can reach it any more.
        fields.extend(joined.fields.into_iter().filter(|field| !(field.merged && field.table.is_empty())));
        Ok(Relation { fields, height: joined.height })
    }
}
