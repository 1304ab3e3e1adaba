//! Draws queries that mean the same to us and to SQLite, from a small grammar.

/// Each `<name>` is replaced by one of that rule's choices. The first two choices of a rule end soonest.
/// `@` is one of the query's tables. Divisions use decimals and sorts place their NULLs, since the dialects differ there.
#[rustfmt::skip]
const GRAMMAR: &[(&str, &[&str])] = &[
    ("int", &["@.n", "@.id", "@.n", "1", "-3", "nullif(2, 2)", "(<int> + <int>)", "(<int> - <int>)", "(<int> * <int>)",
        "(<int> % <int>)", "abs(<int>)", "(- <int>)", "length(<text>)", "coalesce(<int>, <int>)", "nullif(<int>, <int>)",
        "CASE WHEN <bool> THEN <int> END", "CASE <int> WHEN 1 THEN <int> WHEN <int> THEN 7 ELSE <int> END",
        "CAST(<real> AS INTEGER)", "instr(<text>, <text>)", "(SELECT max(n) FROM q)", "(SELECT n FROM r)"]),
    ("real", &["@.x", "@.x", "2.5", "(<int> * 1.0)", "(<real> / 4)", "(<real> / <int>)", "(<real> - <int>)", "round(@.x)",
        "round(@.x, 1)", "coalesce(<real>, 0.5)", "(SELECT avg(x) FROM p)"]),
    ("text", &["@.t", "@.t", "'ab'", "'é''s'", "(<text> || <text>)", "(<text> || <int>)", "substr(<text>, <int>)",
        "substr(<text>, <int>, <int>)", "replace(<text>, 'a', '.')", "ifnull(<text>, 'none')", "trim(<text>)", "lower(<text>)",
        "CASE WHEN <bool> THEN <text> ELSE NULL END"]),
    ("bool", &["@.b", "@.n > 0", "<int> <op> <int>", "<real> <op> <int>", "<text> <op> <text>", "(NOT <bool>)",
        "(<bool> AND <bool>)", "(<bool> OR <bool>)", "<value> IS NULL", "<value> IS NOT NULL", "((<bool>) IS <not> TRUE)",
        "((<bool>) IS <not> FALSE)", "<int> <not> IN (1, -2, <int>)", "<int> <not> IN (0, NULL)", "<text> <not> IN ('a', '')",
        "<int> <not> IN (SELECT n FROM <table>)", "<text> <not> IN (SELECT t FROM <table> WHERE t IS NOT NULL)",
        "(<int> <not> BETWEEN <int> AND <int>)", "<text> <not> LIKE 'a%'", "<text> LIKE '_''_'", "<int> = NULL", "1 = 1.0",
        "(<int> IS <not> DISTINCT FROM <int>)", "<not> EXISTS (SELECT 1 FROM <table> WHERE n > 2)"]),
    ("op", &["=", "<>", "< ", "<=", "> ", ">="]),
    ("not", &["", "NOT"]),
    ("value", &["<int>", "<text>", "<real>", "(<bool>)"]),
    ("key", &["@.t", "@.n", "@.b", "@.x", "@.id % 2", "coalesce(@.t, 'a')", "(@.n > 0)"]),
    ("table", &["p", "q", "p", "q", "r", "(SELECT * FROM p WHERE n > 0)", "(SELECT * FROM p UNION ALL SELECT * FROM q)"]),
    ("join", &["JOIN", "LEFT JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN"]),
    ("on", &["a.n = b.n", "b.t = a.t", "a.id = b.n AND <bool>", "<bool> AND b.n = a.n + 1", "a.n < b.n", "a.t = b.t OR a.n = b.n",
        "a.x = b.n", "a.n = b.n AND a.t = b.t", "a.n = a.id", "a.b = b.b AND b.n = 1", "<bool>"]),
    ("where", &["", "WHERE <bool>"]),
    ("sum", &["count(*)", "sum(1)", "sum(<int>)", "sum(<bool>)", "avg(<int>)", "sum(<real>)", "total(<int>)", "count(<value>)",
        "min(<int>)", "max(<real>)", "count(*) FILTER (WHERE <bool>)", "sum(<int>) FILTER (WHERE <bool>)"]),
    ("aggregate", &["<sum>", "<sum>", "<sum>", "count(DISTINCT <value>)", "sum(DISTINCT <int>)", "min(<text>)", "max(<bool>)",
        "<sum> - 5", "<sum> * 1.0 / <sum>", "coalesce(<sum>, -1)", "length(group_concat(<text>, '; '))"]),
    ("having", &["", "", "HAVING <sum> > 1", "HAVING count(*) < 3 OR <sum> IS NULL"]),
    ("way", &["ASC NULLS FIRST", "ASC NULLS LAST", "DESC NULLS FIRST", "DESC NULLS LAST"]),
    ("partition", &["", "PARTITION BY <key>", "PARTITION BY <key>, <key>"]),
    ("tied", &["<partition> ORDER BY <key> <way>", "<partition> ORDER BY <key> <way>, <key> <way>"]),
    ("untied", &["<tied>, a.id", "<partition> ORDER BY a.id DESC"]),
    ("frame", &["", "ROWS UNBOUNDED PRECEDING", "ROWS BETWEEN 2 PRECEDING AND CURRENT ROW", "ROWS BETWEEN 1 FOLLOWING AND 3 FOLLOWING",
        "ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING", "ROWS BETWEEN 3 PRECEDING AND 2 PRECEDING"]),
    ("window", &["<sum> OVER (<partition>)", "<sum> OVER (<tied>)", "<sum> OVER (<untied> <frame>)", "row_number() OVER (<untied>)",
        "<sum> OVER (<tied> RANGE BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING)", "rank() OVER (<tied>)", "dense_rank() OVER (<tied>)",
        "percent_rank() OVER (<tied>)", "cume_dist() OVER (<tied>)", "ntile(4) OVER (<untied>)", "lag(<value>) OVER (<untied>)",
        "lead(<int>, 2, -1) OVER (<untied>)", "first_value(<value>) OVER (<untied> <frame>)",
        "last_value(<value>) OVER (<untied> <frame>)", "max(<text>) OVER (<tied>)"]),
    ("set", &["UNION", "UNION ALL", "INTERSECT", "EXCEPT"]),
];

/// `<from>` is drawn first, and decides what `@` can be.
const FROM: &[(&str, &[&str])] = &[
    ("<table> a", &["a"]),
    ("<table> a <join> <table> b ON <on>", &["a", "b"]),
    ("<table> a <join> <table> b ON <on>", &["a", "b"]),
    ("<table> a <join> <table> b USING (n)", &["a", "b"]),
    ("<table> a CROSS JOIN <table> b", &["a", "b"]),
    ("p a <join> q b ON a.n = b.n <join> <table> c ON c.t = b.t AND <bool>", &["a", "b", "c"]),
];

#[rustfmt::skip]
const UNORDERED: &[&str] = &[
    "SELECT <value>, <value> FROM <from> <where>",
    "SELECT DISTINCT <value>, <key> FROM <from> <where>",
    "SELECT <aggregate>, <aggregate>, 1 FROM <from> <where>",
    "SELECT <key> AS k, <aggregate>, <aggregate> FROM <from> <where> GROUP BY k <having>",
    "SELECT <key>, <key>, <aggregate> FROM <from> GROUP BY 1, 2 <having>",
    "SELECT <key> AS k, sum(count(*)) OVER (), rank() OVER (ORDER BY count(*)) FROM <from> GROUP BY k <having>",
    "SELECT <int>, <text> FROM <from> <set> SELECT n, t FROM q",
    "WITH w AS (SELECT <key> AS k, <sum> AS s FROM <from> GROUP BY 1) SELECT count(*), sum(s), count(k) FROM w WHERE s > 0",
];

pub struct Generator {
    random: fastrand::Rng,
    tables: &'static [&'static str],
}

impl Generator {
    pub fn new(seed: u64) -> Self {
        Self { random: fastrand::Rng::with_seed(seed), tables: &[] }
    }

    /// A query, and whether it fixes the order of its rows.
    pub fn query(&mut self) -> (String, bool) {
        let ((from, tables), kind) = (self.pick(FROM), self.random.usize(..10));
        let (tables, query) = match kind {
            0 | 1 => (&["a"][..], "SELECT a.id, <window>, <window> FROM p a <where>"),
            2 => (&["a", "b"][..], "SELECT <aggregate> FROM <table> a, <table> b WHERE <on>"),
            3 => {
                (tables, "SELECT <value> AS v, <key> FROM <from> ORDER BY v <way>, 2 <way> LIMIT 5 OFFSET 1")
            }
            _ => (tables, self.pick(UNORDERED)),
        };
        self.tables = tables;
        (self.expand(&query.replace("<from>", from), 0), kind == 3)
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    fn expand(&mut self, mut text: &str, depth: usize) -> String {
        let mut done = String::new();
        while let Some(next) = text.chars().next() {
            let rule = GRAMMAR.iter().find(|(name, _)| text.starts_with(&format!("<{name}>")));
            match rule {
                Some((_, choices)) => {
                    let choice = self.pick(if depth > 3 { &choices[..2] } else { choices });
                    done += &self.expand(choice, depth + 1);
                }
                None if next == '@' => done += self.pick(self.tables),
                None => done.push(next),
            }
            text = &text[rule.map_or(next.len_utf8(), |(name, _)| name.len() + 2)..];
        }
        done
    }
}
