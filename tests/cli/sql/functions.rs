//! What each function and operator of `query` gives.

use serde_json::{Value, json};
use testfirst::table::Query;

use super::{answer, tables};

const NOON: &str = "TIMESTAMP '2026-03-01 12:30:02.5'";

fn assert_rows(cases: &[(&str, Value)]) {
    for (columns, wanted) in cases {
        let sql = format!("SELECT {}", columns.replace("NOON", NOON));
        let found = answer(&sql, 0).unwrap_or_else(|error| panic!("{sql}: {error:#}"));
        assert_eq!(found[0], *wanted, "{sql}");
    }
}

#[test]
fn numbers() {
    assert_rows(&[
        ("7 // 2, -7 // 2, 7 // -2, 7.5 // 2, 7 // 0, div(7, 2)", json!([3, -4, -4, 3, null, 3])),
        (
            "ceil(1.5), floor(-1.5), ceil(3), trunc(1.57, 1), trunc(-1.5), sign(-2.5)",
            json!([2, -2, 3, 1.5, -1, -1]),
        ),
        (
            "sqrt(4), sqrt(-1), ln(0), log10(1000), log2(8), exp(0), round(pi(), 2)",
            json!([2, null, null, 3, 3, 1, 314.0 / 100.0]),
        ),
        ("5 & 3, 5 | 3, bit_xor(5, 3), true XOR false, bit_not(5)", json!([1, 7, 6, true, -6])),
        (
            "greatest(1, NULL, 2.5), least('b', 'a'), nullif(1, 1), NULL <=> NULL, 1 <=> NULL",
            json!([2.5, "a", null, true, false]),
        ),
    ]);
}

#[test]
fn text() {
    assert_rows(&[
        (
            "upper('é'), lower('É'), length('éa'), octet_length('éa'), reverse('éa')",
            json!(["É", "é", 2, 3, "aé"]),
        ),
        ("concat('a', NULL, 1), concat_ws('-', 'a', NULL, 'b'), 'a' || NULL", json!(["a1", "a-b", null])),
        (
            "lpad('abc', 2), rpad('a', 4, 'xy'), lpad(7, 3, '0'), replace('a.b.', '.', '')",
            json!(["ab", "axyx", "007", "ab"]),
        ),
        (
            "split_part('a/b', '/', 1), split_part('a/b', '/', -1), split_part('a/b', '/', 3)",
            json!(["a", "b", ""]),
        ),
        (
            "trim('  a '), trim(LEADING 'x' FROM 'xax'), rtrim('axy', 'yx'), trim('xax', 'x')",
            json!(["a", "ax", "a", "a"]),
        ),
        (
            "'a.c' LIKE 'a._', 'abc' LIKE 'a.%', 'A' LIKE 'a', 'A' ILIKE 'a', NULL LIKE 'a'",
            json!([true, false, false, true, null]),
        ),
        (
            "'a_' LIKE 'a!_' ESCAPE '!', 'ab' LIKE 'a!_' ESCAPE '!', 'a' NOT LIKE 'b%'",
            json!([true, false, true]),
        ),
        (
            "'ab' ~ '^a', 'AB' ~* 'b$', 'ab' REGEXP 'c', regexp_like('A', 'a', 'i')",
            json!([true, true, false, true]),
        ),
        ("starts_with('ab', 'a'), ends_with('ab', 'a'), position('b' IN 'ab')", json!([true, false, 2])),
    ]);
}

#[test]
fn casts() {
    assert_rows(&[
        (
            "CAST(-1.9 AS INT), '12'::bigint, true::int, '1.5'::float, TRY_CAST('x' AS INT)",
            json!([-1, 12, 1, 1.5, null]),
        ),
        (
            "2.0::text, true::varchar, CAST(2 AS BOOLEAN), CAST(NULL AS DATE)",
            json!(["2.0", "true", true, null]),
        ),
        (
            "NOON::text, NOON::date, NOON::time",
            json!(["2026-03-01 12:30:02.500000", "2026-03-01", "12:30:02.500"]),
        ),
        ("CAST(DATE '1970-01-03' AS INT), CAST(1000000 AS TIMESTAMP)", json!([2, "1970-01-01T00:00:01Z"])),
    ]);
}

#[test]
fn times() {
    assert_rows(&[
        (
            "date_part('isodow', NOON), date_part('DOW', NOON), extract(week FROM NOON), extract(hour FROM NOON)",
            json!([7, 0, 9, 12]),
        ),
        (
            "date_part('epoch', NOON), date_part('ms', NOON), strftime(NOON, '%b %Y')",
            json!([1772368202.5, 2500, "Mar 2026"]),
        ),
        (
            "date('01/03/2026', '%d/%m/%Y'), date(NOON) = '2026-03-01', time(NOON) > '12:00'",
            json!(["2026-03-01", true, true]),
        ),
        (
            "DATE '2026-01-31' + INTERVAL '1 month', DATE '2026-01-31' + INTERVAL 2 HOUR",
            json!(["2026-02-28", "2026-01-31T02:00:00Z"]),
        ),
        (
            "date(NOON - INTERVAL '1 year, 2 days 13h'), NOON - DATE '2026-02-28'",
            json!(["2025-02-26", "1d 12h 30m 2s 500ms"]),
        ),
        (
            "NOON - DATE '2026-02-28' > INTERVAL '1 day', extract(epoch FROM INTERVAL '1 hour')",
            json!([true, 3600]),
        ),
    ]);
}

#[test]
fn lists() {
    assert_rows(&[
        (
            "ARRAY[1, 2, 3][1], array_get(ARRAY[1, 2], -1), array_get(ARRAY[1], 2), array_length(ARRAY[1, NULL])",
            json!([1, 2, null, 2]),
        ),
        (
            "array_sum(ARRAY[1, 2]), array_mean(ARRAY[1, 2]), array_upper(ARRAY['a', 'b'])",
            json!([3, 1.5, "b"]),
        ),
        (
            "array_to_string(array_unique(array_reverse(string_to_array('a b a c', ' '))), '-')",
            json!(["c-a-b"]),
        ),
        (
            "array_contains(ARRAY[1, 2], 2), array_contains(ARRAY[1], 2), array_length(NULL)",
            json!([true, false, null]),
        ),
        (
            "ARRAY[1, 2] = ARRAY[1.0, 2], ARRAY[-2] < ARRAY[-1, 0], coalesce(NULL, ARRAY['a'])",
            json!([true, true, "a"]),
        ),
    ]);
}

#[test]
fn statistics() {
    assert_rows(&[
        (
            "variance(id), round(stddev(id), 3), corr(id, 2 * id), covar(id, id) FROM q",
            json!([3.5, 1.871, 1, 3.5]),
        ),
        ("quantile_disc(id, 0.5), first(id), last(id), max(id % 2 = 0) FROM q", json!([2, 0, 5, true])),
        (
            "stddev(id), median(id), corr(id, id), total(id), array_agg(id) FROM r",
            json!([null, null, null, 0, null]),
        ),
        (
            "avg(at), sum(at - DATE '2026-01-01') FROM (VALUES (DATE '2026-01-01'), (DATE '2026-01-04')) AS v (at)",
            json!(["2026-01-02T12:00:00Z", "3d"]),
        ),
    ]);
}

#[test]
fn a_column_without_a_name_is_headed_by_its_expression() {
    let table =
        Query::parse("SELECT count(*), 100 * avg(n), b FROM p GROUP BY b").unwrap().run(tables(0)).unwrap();
    let names: Vec<&str> = table.columns.iter().map(|column| column.name.as_str()).collect();
    assert_eq!(names, ["count(*)", "100 * avg(n)", "b"]);
}

#[test]
fn a_call_that_cannot_work_says_why() {
    for (columns, words) in [
        ("lowercase(t) FROM p", "Text: lower upper"),
        ("lower() FROM p", "does not take 0 arguments"),
        ("CAST('x' AS INT)", "TRY_CAST"),
        ("CAST(1 AS BLOB)", "use INTEGER"),
        ("date_part('fortnight', NOON)", "use year"),
        ("strftime(NOON, '%Q')", "not a format"),
        ("NOON + INTERVAL 'soon'", "'2 days'"),
        ("NOON + INTERVAL '9999999 years'", "too far"),
        ("CAST(9223372036854775807 AS DATE)", "too far"),
        ("max(l) FROM (SELECT string_to_array(lpad('', 30000), '') AS l), p a, p b, p c", "items"),
        ("'a' ~ '('", "not a regular expression"),
        ("replace(lpad('', 100000), ' ', lpad('', 100000))", "memory"),
    ] {
        let error = answer(&format!("SELECT {}", columns.replace("NOON", NOON)), 0).expect_err(columns);
        assert!(format!("{error:#}").contains(words), "{columns}: {error:#}");
    }
}

#[test]
fn the_manual_lists_every_function() {
    let manual = include_str!("../../../docs/queries.md");
    let error = answer("SELECT nothing()", 0).unwrap_err().to_string();
    for name in error.lines().skip(1).flat_map(|line| line.split_once(": ").unwrap().1.split(' ')) {
        assert!(manual.contains(&format!("`{name}`")), "docs/queries.md lacks `{name}`");
    }
}
