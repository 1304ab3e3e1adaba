//! Each framework's tests are found, with their groups, skips and assertions.

use testfirst::code::syntax::{Strength, TestSyntax, parse};

fn read(path: &str, source: &str) -> TestSyntax {
    let file = parse(path, source).unwrap();
    assert_eq!(file.errors, [0; 0], "{path}");
    file
}

/// Each test's full name, with `!` if it never runs and `?` if it sometimes does not.
fn names(path: &str, source: &str) -> Vec<String> {
    let mark = |skipped, skips: usize| ["", "?", "!"][usize::from(skipped) + skips.min(1)];
    let cases = read(path, source).cases;
    cases.iter().map(|case| case.full_name() + mark(case.is_skipped(), case.skips.len())).collect()
}

#[test]
fn python_tests_need_their_name_and_class() {
    let source = "\
import pytest
def helper(): pass
@pytest.fixture
def test_data(): return 1
def test_plain(): assert helper()
@pytest.mark.skipif(WIN, reason='paths')
async def test_paths(): assert helper()
class TestCart:
    @pytest.mark.xfail(strict=True)
    def test_later(self): assert 0
    def test_twice(self): assert helper()
    def test_twice(self): assert helper()
class Cart:
    def test_connection(self): pass
";
    let wanted = [
        "test_plain",
        "test_paths?",
        "TestCart > test_later!",
        "TestCart > test_twice!",
        "TestCart > test_twice",
    ];
    assert_eq!(names("test_cart.py", source), wanted);
}

#[test]
fn javascript_tests_are_calls_with_a_title() {
    let source = "\
describe('cart', () => {
  it('adds', async () => { expect(/a/.test('a')).toBe(true) })
  it.each([[1], [2]])(`holds %i`, (n) => { expect(n).toBeDefined() })
  test('later', { skip: true }, () => {})
  it.todo('someday')
  describe.skip('tax', function () { it('rounds', () => {}) })
})";
    let wanted =
        ["cart > adds", "cart > holds %i", "cart > later!", "cart > someday!", "cart > tax > rounds!"];
    for path in ["cart.test.js", "cart.test.ts", "cart.test.tsx"] {
        assert_eq!(names(path, source), wanted);
    }
}

#[test]
fn rust_tests_are_found_in_modules_and_macros() {
    let source = "\
fn total() -> u8 { 1 }
#[cfg(test)]
mod tests {
    #[test] fn sums() { assert_eq!(total(), 1); }
    #[tokio::test(start_paused = true)] #[ignore] async fn waits() {}
    #[cfg(unix)] #[test] fn links() {}
    proptest! { #[test] fn any(n in 0..9) { prop_assert!(n < 9); } }
}";
    assert_eq!(names("lib.rs", source), ["tests > sums", "tests > waits!", "tests > links?", "tests > any"]);
}

#[test]
fn go_subtests_with_a_title_are_cases() {
    let source = "\
package cart
func TestMain(m *testing.M) { m.Run() }
func needsNetwork(t *testing.T) { if offline { t.Skip() } }
func TestTotal(t *testing.T) {
\tt.Run(\"empty\", func(t *testing.T) { t.Skip(\"later\") })
\tfor _, c := range cases { t.Run(c.name, func(t *testing.T) {}) }
}
func TestFetch(t *testing.T) { needsNetwork(t) }
";
    assert_eq!(names("cart_test.go", source), ["TestTotal", "TestTotal > empty!", "TestFetch?"]);
}

#[test]
fn java_csharp_and_php_tests_carry_attributes() {
    let java = "class CartTest { @Test void adds() {} @Disabled @Test void later() {} void testLost() {} }";
    assert_eq!(names("CartTest.java", java), ["CartTest > adds", "CartTest > later!"]);
    let csharp =
        "class T { [Fact] public void Adds() {} [Fact(Skip = \"x\")] void Later() {} void Help() {} }";
    assert_eq!(names("T.cs", csharp), ["T > Adds", "T > Later!"]);
    let php = "<?php class T extends TestCase {\n /** @test */\n function adds() {}\n #[Test]\n function sums() {}\n \
               function testLater() { $this->markTestSkipped('x'); } private function testHidden() {} }";
    assert_eq!(names("T.php", php), ["T > adds", "T > sums", "T > testLater!"]);
}

#[test]
fn ruby_tests_are_blocks_or_methods() {
    let source = "\
RSpec.describe Cart do
  it 'adds' do
    skip 'old ruby' if OLD
  end
  xit('rounds') { }
  it 'is pending'
  it 'is marked', skip: true do
  end
end
class CartTest < Minitest::Test
  def test_total
    skip
  end
end";
    let wanted = [
        "Cart > adds?",
        "Cart > rounds!",
        "Cart > is pending!",
        "Cart > is marked!",
        "CartTest > test_total!",
    ];
    assert_eq!(names("cart_spec.rb", source), wanted);
}

#[test]
fn a_case_knows_its_extent_attributes_and_comment() {
    let source = "use x;\n\n// Covers R7.\n#[test]\nfn sums() {\n    assert!(ok());\n}\n";
    let case = &read("a.rs", source).cases[0];
    assert_eq!((case.line, case.lines.clone(), case.comment.as_str()), (5, 4..=7, "// Covers R7."));
    assert_eq!(&source[case.bytes.clone()], "#[test]\nfn sums() {\n    assert!(ok());\n}");
    assert_eq!(case.attributes, ["#[test]"]);
}

#[test]
fn every_library_spells_the_same_claim() {
    let spellings = [
        ("a.py", "def test_a():\n    assert fee == 5, 'why'"),
        ("a.py", "def test_a():\n    self.assertEqual(5, fee)"),
        ("a.js", "it('a', () => { expect(fee).toBe(5) })"),
        ("a.js", "it('a', () => { expect(fee).to.deep.equal(5) })"),
        ("a.js", "it('a', () => { assert.strictEqual(fee, 5) })"),
        ("a.rs", "#[test] fn a() { assert_eq!(fee, 5_u8, \"why\"); }"),
        ("a.rs", "#[test] fn a() { assert!(fee == 5); }"),
        ("a.go", "package a\nfunc TestA(t *testing.T) { if fee != 5 { t.Fatal(fee) } }"),
        ("a.go", "package a\nfunc TestA(t *testing.T) { require.Equal(t, 5, fee) }"),
        ("A.java", "class A { @Test void a() { assertEquals(\"why\", 5L, fee); } }"),
        ("A.java", "class A { @Test void a() { assertThat(fee).isEqualTo(5); } }"),
        ("A.java", "class A { @Test void a() { assertThat(fee, is(equalTo(5))); } }"),
        ("A.cs", "class A { [Fact] void B() { fee.Should().Be(5m); } }"),
        ("A.cs", "class A { [Test] void B() { Assert.That(fee, Is.EqualTo(5)); } }"),
        ("a.rb", "it('a') { expect(fee).to eq 5 }"),
        ("a.rb", "def test_a\n  assert_equal 5, fee\nend"),
        ("a.php", "<?php class A { function testA() { $this->assertSame(5, $fee); } }"),
    ];
    for (path, source) in spellings {
        let file = read(path, source);
        let [assertion] = &file.cases[0].assertions[..] else {
            panic!("{source}: {:#?}", file.cases[0].assertions)
        };
        let claim = &assertion.claim;
        let found = (claim.strength, claim.subject[0].text.as_str(), claim.expected[0].text.as_str());
        assert_eq!(found, (Strength::Exact, "fee", "5"), "{source}");
    }
}

#[test]
fn bad_syntax_is_noted_and_endless_nesting_is_refused() {
    assert_eq!(parse("test_a.py", "def test_a():\n    assert 1\n)))\n").unwrap().errors, [3]);
    assert!(parse("a.js", &"(".repeat(5000)).is_none());
    assert!(parse("a.cbl", "").is_none());
}
