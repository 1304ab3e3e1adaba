//! Finds the items of a Rust file that exist only for its tests.

use std::ops::Range;

use tree_sitter::{Node, Parser};

/// The bytes of each top-level item under `#[cfg(test)]` or `#[test]`, with its attributes.
pub fn inline_tests(path: &str, source: &str) -> Vec<Range<usize>> {
    if !path.ends_with(".rs") || !source.contains("test") || source.len() > super::MAX_BYTES {
        return Vec::new();
    }
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_rust::LANGUAGE.into()).expect("a test loads every grammar");
    let Some(tree) = parser.parse(source, None) else { return Vec::new() };
    let nodes: Vec<Node> = tree.root_node().named_children(&mut tree.walk()).collect();
    let leads_item = |node: &Node| {
        let is_inner_doc = node.child_by_field_name("inner").is_some();
        node.kind() == "attribute_item" || (node.kind().ends_with("comment") && !is_inner_doc)
    };
    let is_for_tests =
        |node: &Node| node.kind() == "attribute_item" && marks_test(&source[node.byte_range()]);
    let items = nodes.split_inclusive(|node| !leads_item(node)).filter(|item| item.iter().any(is_for_tests));
    items.map(|item| item[0].start_byte()..item[item.len() - 1].end_byte()).collect()
}

fn marks_test(attribute: &str) -> bool {
    let text: String = attribute.split_whitespace().collect();
    let name = text.split(['(', ']']).next().unwrap_or_default();
    ["#[cfg(test)", "#[cfg(all(test,"].iter().any(|start| text.starts_with(start))
        || ["[test", "::test", "[rstest"].iter().any(|end| name.ends_with(end))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_items_for_tests_are_found() {
        let tests =
            ["/// Docs\n#[cfg(test)]\nmod tests { fn f() { \"}\"; } }", "#[tokio::test]\nasync fn g() {}"];
        let source = format!("//! Top\n{}\n#[cfg(not(test))]\nfn real() {{}}\n{}\n", tests[0], tests[1]);
        let found: Vec<&str> =
            inline_tests("a.rs", &source).into_iter().map(|range| &source[range]).collect();
        assert_eq!(found, tests);
    }
}
