//! `query` beside SQLite, on generated queries.

mod functions;
mod generator;

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use testfirst::render::sheet::Sheet;
use testfirst::table::{Builder, Query, Table};

use self::generator::Generator;
use crate::support::Project;

/// Three small tables with the columns `id`, `n`, `x`, `t` and `b`, full of ties and NULLs. The last is empty.
fn tables(seed: u64) -> Vec<(&'static str, Table)> {
    let random = std::cell::RefCell::new(fastrand::Rng::with_seed(seed));
    let draw = |below: i64| Some(random.borrow_mut().i64(-1..below)).filter(|drawn| *drawn >= 0);
    let table = |height: i64| {
        Builder::new(0..height)
            .column("id", "", |row| row)
            .optional("n", "", |_| Some(draw(6)? - 2))
            .optional("x", "", |_| Some(draw(8)? as f64 * 0.75 - 1.5))
            .optional("t", "", |_| Some(["a", "ab", "b.c", "", "é's"][draw(5)? as usize]))
            .optional("b", "", |_| Some(draw(2)? == 1))
            .build()
    };
    vec![("p", table(9)), ("q", table(6)), ("r", table(0))]
}

fn answer(sql: &str, seed: u64) -> anyhow::Result<Vec<Value>> {
    Ok(rows(Query::parse(sql)?.run(tables(seed))?))
}

fn rows(table: Table) -> Vec<Value> {
    Sheet::from(table).objects().map(|row| row.as_object().unwrap().values().cloned().collect()).collect()
}

/// SQLite has no booleans, and may call 2.0 what we call 2.
fn comparable(rows: &[Value], is_ordered: bool) -> Vec<String> {
    let cell =
        |value: &Value| match value.as_f64().or(value.as_bool().map(|truth| f64::from(u8::from(truth)))) {
            Some(number) => format!("{:.6}", (number * 1e6).round() / 1e6 + 0.0),
            None => value.to_string(),
        };
    let row = |row: &Value| row.as_array().unwrap().iter().map(cell).collect::<Vec<_>>().join(" | ");
    let mut rows: Vec<String> = rows.iter().map(row).collect();
    if !is_ordered {
        rows.sort();
    }
    rows
}

fn ask_sqlite(seed: u64, queries: &[String]) -> Vec<Vec<Value>> {
    let data: serde_json::Map<String, Value> =
        tables(seed).into_iter().map(|(name, table)| (name.into(), rows(table).into())).collect();
    let mut python = Command::new("python3");
    python.args(["-c", include_str!("reference.py")]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut python = python.spawn().unwrap();
    let request = json!({"tables": data, "queries": queries}).to_string();
    python.stdin.take().unwrap().write_all(request.as_bytes()).unwrap();
    serde_json::from_slice(&python.wait_with_output().unwrap().stdout).unwrap()
}

#[test]
#[ignore = "needs python3, with SQLite 3.39 or later"]
fn generated_queries_agree_with_sqlite() {
    let seeds = std::env::var("SQL_SEEDS").map_or(6, |count| count.parse().unwrap());
    let mut failures = Vec::new();
    for seed in 0..seeds {
        let mut generator = Generator::new(seed);
        let (queries, ordered): (Vec<String>, Vec<bool>) = (0..100).map(|_| generator.query()).unzip();
        for ((sql, is_ordered), wanted) in queries.iter().zip(ordered).zip(ask_sqlite(seed, &queries)) {
            let found = answer(sql, seed).map(|rows| comparable(&rows, is_ordered));
            let wanted = comparable(&wanted, is_ordered);
            if !found.as_ref().is_ok_and(|found| *found == wanted) {
                let found = found.map_err(|error| format!("{error:#}"));
                failures.push(format!("seed {seed}: {sql}\n  wanted {wanted:?}\n  found {found:?}"));
            }
        }
    }
    failures.sort_by_key(String::len);
    assert!(
        failures.is_empty(),
        "{} differ:\n{}",
        failures.len(),
        failures[..failures.len().min(8)].join("\n")
    );
}

#[test]
fn what_polars_gets_wrong_is_right() {
    for (sql, wanted) in [
        ("SELECT sum(1), count(1), avg(2), count(*) - 10 FROM p", json!([[9, 9, 2, -1]])),
        ("SELECT count(*) FROM p LEFT JOIN q ON p.id = q.id AND q.id > 3", json!([[9]])),
        (
            "SELECT -7 % 3, 7 / 2, 1 / 0, round(2.5), round(1.005, 2), 2000000000 * 2",
            json!([[-1, 3.5, null, 3, 1.01, 4_000_000_000_i64]]),
        ),
        (
            "SELECT right('abc', 5), left('abc', -1), strpos('éa.c', '.'), substr('abc', -2)",
            json!([["abc", "ab", 3, "bc"]]),
        ),
        ("SELECT sum(id) OVER (ORDER BY id > 0) FROM q ORDER BY id LIMIT 2", json!([[0], [15]])),
        ("SELECT 1 WHERE NULL = NULL OR 1 != 1.0", json!([])),
        ("WITH p AS (SELECT 1 AS id) SELECT count(*) FROM p", json!([[1]])),
        (
            "SELECT CAST(16777217 AS REAL), CAST('2026-03-01' AS TIMESTAMP) < '2026-03-01 00:01'",
            json!([[16777217, true]]),
        ),
    ] {
        assert_eq!(json!(answer(sql, 0).unwrap()), wanted, "{sql}");
    }
}

#[test]
fn the_conveniences_of_polars_sql_still_work() {
    for (sql, wanted) in [
        (
            "SELECT * EXCLUDE (n, x, t, b) FROM q QUALIFY row_number() OVER (ORDER BY id DESC) = 1",
            json!([[5]]),
        ),
        ("SELECT DISTINCT ON (id % 2) id FROM q ORDER BY id DESC", json!([[5], [4]])),
        (
            "SELECT id % 2 AS odd, median(id), quantile_cont(id, 0.25) FROM q GROUP BY ALL ORDER BY ALL",
            json!([[0, 2, 1], [1, 3, 2]]),
        ),
        (
            "SELECT string_agg(id, '-' ORDER BY id DESC), array_agg(id) FILTER (WHERE id < 2) FROM q",
            json!([["5-4-3-2-1-0", "0, 1"]]),
        ),
        (
            "SELECT id, unnest(string_to_array('a b', ' ')) AS word FROM q WHERE id = 1",
            json!([[1, "a"], [1, "b"]]),
        ),
        (
            "SELECT strftime(TIMESTAMP '2026-03-01 10:00:00' + INTERVAL '1 day', '%d'), extract(year FROM DATE '2026-03-01')",
            json!([["02", 2026]]),
        ),
        (
            "SELECT b FROM (VALUES (1, 'it''s'), (2, 'b')) AS v (a, b) WHERE b ILIKE 'IT''%'",
            json!([["it's"]]),
        ),
    ] {
        assert_eq!(json!(answer(sql, 0).unwrap()), wanted, "{sql}");
    }
}

#[test]
fn what_cannot_be_answered_is_refused_with_a_way_round() {
    for (sql, remedy) in [
        ("SELECT id FROM p WHERE EXISTS (SELECT 1 FROM q WHERE q.id = p.id)", "IN (SELECT"),
        ("SELECT id, count(*) FROM p", "GROUP BY"),
        ("SELECT id FROM p, q", "p.id"),
        ("SELECT id FROM p WHERE count(*) > 1", "HAVING"),
        ("SELECT id FROM p WHERE row_number() OVER () = 1", "QUALIFY"),
        ("SELECT id FROM p WHERE t > 1", "CAST"),
        ("SELECT sum(t) FROM p", "CAST"),
        ("SELECT 9223372036854775807 + 1", "1.0"),
        ("SELECT sum(9223372036854775807) FROM p", "1.0"),
        ("SELECT (SELECT id FROM p)", "LIMIT 1"),
        ("SELECT log(10, 100)", "ln("),
        ("SELECT sum(n) OVER (ORDER BY n RANGE 1 PRECEDING) FROM p", "ROWS"),
        ("SELECT id FROM p WHERE n IS DISTINCT FROM 1 AND b", "brackets"),
        ("SELECT lpad(t, 2000000000) FROM p", "memory"),
        ("DELETE FROM p", "SELECT"),
    ] {
        let error = format!("{:#}", answer(sql, 0).expect_err(sql));
        assert!(error.contains(remedy), "{sql}: {error}");
    }
}

#[test]
fn a_join_that_would_exhaust_memory_is_refused() {
    let shop = Project::sample("shop");
    let triples = "WITH t AS (SELECT a.* FROM features a, features b, features c)";
    shop.run(&["query", "--all", &format!("{triples} SELECT count(*) FROM t a CROSS JOIN t b")])
        .refuses(&["64000000 rows", "equal columns"]);
    shop.run(&["query", "--all", &format!("{triples} SELECT * FROM t, features a, features b")])
        .refuses(&["LIMIT"]);
    let equal = format!("{triples} SELECT count(*) AS n FROM t, features f WHERE t.id = f.id");
    assert_eq!(shop.json(&["query", "--all", &equal]), json!([{"n": 8000}]));
}
