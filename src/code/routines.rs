//! Where a file's functions and constants lie, to the byte, so that each can be rewritten on its own.

use std::ops::Range;
use std::path::Path;

use tree_sitter::{Node, Parser};

use super::{grammar, syntax};

const FUNCTIONS: [&str; 11] = [
    "function_definition",
    "function_item",
    "function_declaration",
    "generator_function_declaration",
    "method_declaration",
    "method_definition",
    "constructor_declaration",
    "property_declaration",
    "method",
    "singleton_method",
    "secondary_constructor",
];
const LAMBDAS: [&str; 5] =
    ["arrow_function", "function_expression", "generator_function", "func_literal", "lambda"];
const BINDINGS: [&str; 12] = [
    "assignment",
    "assignment_expression",
    "variable_declarator",
    "const_item",
    "static_item",
    "const_spec",
    "var_spec",
    "const_element",
    "val_definition",
    "field_definition",
    "public_field_definition",
    "pair",
];
/// Containers that nest deeper than this are not searched.
const MAX_DEPTH: usize = 40;

/// A function or a named value that lies in no function.
#[derive(Debug)]
pub struct Routine {
    pub name: String,
    /// The classes and modules round it, and a Go method's receiver.
    pub owner: String,
    /// The line of its name, from 1.
    pub line: usize,
    /// With its decorators.
    pub bytes: Range<usize>,
    /// With its braces. A value has none.
    pub body: Option<Range<usize>>,
    /// The declared types of what it returns.
    pub returns: Vec<String>,
}

/// In the file's order. `None` if it has no grammar or is too large to parse.
pub fn find(path: &str, source: &str) -> Option<Vec<Routine>> {
    let language = grammar::for_ending(Path::new(path).extension()?.to_str()?)?;
    let mut parser = Parser::new();
    parser.set_language(&language).ok().filter(|()| source.len() <= syntax::MAX_BYTES)?;
    let tree = parser.parse(source, None)?;
    let mut reader = RoutineReader { source, owners: Vec::new(), found: Vec::new() };
    reader.visit(tree.root_node(), 0);
    Some(reader.found)
}

struct RoutineReader<'s> {
    source: &'s str,
    owners: Vec<&'s str>,
    found: Vec<Routine>,
}

impl<'s> RoutineReader<'s> {
    fn visit(&mut self, node: Node, depth: usize) {
        if let Some(routine) =
            self.function(node).or_else(|| self.clause(node)).or_else(|| self.binding(node))
        {
            return self.found.push(routine);
        }
        let name =
            field(node, &["name", "type", "left", "key"]).filter(|_| !node.kind().ends_with("argument"));
        let owner = name.map(|name| self.text(name));
        self.owners.extend(owner);
        for child in children(node).into_iter().filter(|_| depth < MAX_DEPTH) {
            self.visit(child, depth + 1);
        }
        self.owners.truncate(self.owners.len() - usize::from(owner.is_some()));
    }

    fn function(&self, node: Node) -> Option<Routine> {
        let body = body(node).filter(|_| FUNCTIONS.contains(&node.kind()))?;
        // In C and Dart the name lies at the bottom of a declarator or a signature.
        let mut named = node;
        while let Some(inner) = field(named, &["declarator", "signature"]) {
            named = inner;
        }
        let name = field(named, &["name"]).or(Some(named).filter(|named| *named != node))?;
        let whole = node.parent().filter(|parent| parent.kind() == "decorated_definition").unwrap_or(node);
        let mut routine = self.routine(whole, name, Some(body), node);
        if let Some(receiver) = field(node, &["receiver"]).and_then(|it| field(it.named_child(0)?, &["type"]))
        {
            routine.owner = self.text(receiver).trim_start_matches('*').into();
        }
        Some(routine)
    }

    /// Elixir's `def`, which its grammar reads as a call.
    fn clause(&self, node: Node) -> Option<Routine> {
        field(node, &["target"]).filter(|target| ["def", "defp"].contains(&self.text(*target)))?;
        let (parts, arguments) = (children(node), node.named_child(1)?);
        let head = arguments.named_child(0)?;
        let call = field(head, &["left"]).unwrap_or(head);
        let short = || field(children(arguments).last()?.named_child(0)?, &["value"]);
        let body = parts.iter().copied().find(|part| part.kind() == "do_block").or_else(short)?;
        Some(self.routine(node, field(call, &["target"]).unwrap_or(call), Some(body), node))
    }

    fn binding(&self, node: Node) -> Option<Routine> {
        let name = field(node, &["name", "left", "key", "property", "pattern"])
            .filter(|_| BINDINGS.contains(&node.kind()))?;
        let value = field(node, &["value", "right"])?;
        let name = field(name, &["property"]).unwrap_or(name);
        if LAMBDAS.contains(&value.kind()) {
            return Some(self.routine(node, name, Some(body(value)?), value));
        }
        (node.kind() != "pair" && !holds_functions(value, 0)).then(|| self.routine(node, name, None, value))
    }

    fn routine(&self, whole: Node, name: Node, body: Option<Node>, function: Node) -> Routine {
        let declared = field(function, &["result", "return_type", "returns", "type"]);
        let returns = match declared {
            Some(list) if list.kind() == "parameter_list" => {
                children(list).into_iter().flat_map(results).collect()
            }
            declared => Vec::from_iter(declared),
        };
        Routine {
            name: self.text(name).into(),
            owner: self.owners.join("."),
            line: name.start_position().row + 1,
            bytes: whole.byte_range(),
            body: body.map(|body| body.byte_range()),
            returns: returns.into_iter().map(|it| self.text(it).into()).collect(),
        }
    }

    fn text(&self, node: Node) -> &'s str {
        &self.source[node.byte_range()]
    }
}

fn field<'t>(node: Node<'t>, names: &[&str]) -> Option<Node<'t>> {
    names.iter().find_map(|name| node.child_by_field_name(name))
}

fn children(node: Node) -> Vec<Node> {
    node.named_children(&mut node.walk()).collect()
}

fn body(function: Node) -> Option<Node> {
    let is_body = |child: &Node| ["function_body", "arrow_expression_clause"].contains(&child.kind());
    field(function, &["body"]).or_else(|| children(function).into_iter().find(is_body))
}

/// Go's `a, b int` returns two values.
fn results(declaration: Node) -> impl Iterator<Item = Node> {
    let names = declaration.children_by_field_name("name", &mut declaration.walk()).count();
    std::iter::repeat_n(field(declaration, &["type"]), names.max(1)).flatten()
}

/// Whether a value is a class, or an object of methods, whose parts are routines of their own.
fn holds_functions(value: Node, depth: usize) -> bool {
    let is_named_lambda =
        || value.kind() == "pair" && field(value, &["value"]).is_some_and(|it| LAMBDAS.contains(&it.kind()));
    FUNCTIONS.contains(&value.kind())
        || is_named_lambda()
        || (depth < 4 && children(value).into_iter().any(|child| holds_functions(child, depth + 1)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn listed(path: &str, source: &str) -> Vec<String> {
        let describe = |it: &Routine| {
            let body = it.body.clone().map_or("-", |body| &source[body]);
            format!("{}/{} {body} {}", it.owner, it.name, it.returns.join(",")).trim().to_owned()
        };
        find(path, source).unwrap().iter().map(describe).collect()
    }

    #[test]
    fn each_language_gives_its_functions_with_their_bodies() {
        let cases: [(&str, &str, &[&str]); 11] = [
            ("a.py", "N = 1\nclass C:\n  @x\n  def f(s):\n    def g(): 1\n", &["/N -", "C/f def g(): 1"]),
            (
                "a.ts",
                "export const f = () => 1; exports.g = function () {2}; const o = { h() {3} }",
                &["/f 1", "/g {2}", "o/h {3}"],
            ),
            ("a.go", "package a\nfunc (c *C) F() (a, b int, e error) {}", &["C/F {} int,int,error"]),
            ("a.rs", "impl C { fn f() -> u8 { 1 } }\nconst N: u8 = 1;", &["C/f { 1 } u8", "/N -"]),
            ("A.java", "class C { int f() { g(); } abstract void h(); }", &["C/f { g(); } int"]),
            ("A.cs", "class C { int F() => 1; }", &["C/F => 1 int"]),
            ("a.rb", "module M\n def self.f\n 1\n end\nend", &["M/f 1"]),
            ("a.php", "<?php class C { function f(): int { g(); } }", &["C/f { g(); } int"]),
            (
                "a.ex",
                "defmodule M do\n def f(a) when a, do: 1\n def g do 2 end\nend",
                &["/f 1", "/g do 2 end"],
            ),
            ("a.kt", "class C {\n fun f() { g() }\n}\n", &["C/f { g() }"]),
            ("a.c", "int f(void) { g(); }", &["/f { g(); } int"]),
        ];
        for (path, source, wanted) in cases {
            assert_eq!(listed(path, source), wanted, "{path}");
        }
    }
}
