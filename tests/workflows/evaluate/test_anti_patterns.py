from textwrap import dedent

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agenteval.workflows.evaluate.anti_patterns import unfinished
from tests.support.growth import assert_ends, assert_linear


def found(text, file=None):
    return [(fault.kind, fault.line) for fault in unfinished(dedent(text), file)]


PLACEHOLDERS = [
    ("Ships on [TODO].", 1),
    ("Hello\n\nName: [placeholder]", 3),
    ("**[TODO: add the figures]**", 1),
    ("Dear [Your Name],", 1),
    ("See [insert link here] for more.", 1),
    ("Built by <insert name>.", 1),
    ("[Summary goes here]", 1),
    ("The price is TBD.", 1),
    ("| Owner | TODO |", 1),
    ("Needs v[TODO] or later.", 1),
    ("Dear [PLACEHOLDER_NAME],", 1),
    ("- [ ] TODO", 1),
    ("## Risks\n\nTODO", 3),
    ("- TODO: write this", 1),
    ("Text.\n<!-- TODO check this -->", 2),
    ("Lorem ipsum dolor sit amet.", 1),
    ("Use `x` or `y`, then [TBD].", 1),
    ("A stray ` here.\n\nThen [TODO].\n\nAnother ` there.", 3),
    ('{"owner": "TODO", "note": "[placeholder]"}', 1),
    ("x = 1\ny = 2  # TODO handle zero", 2),
    ("x = 1\n# todo: handle zero\ny = 2", 2),
    ("int x = 1; // FIXME", 1),
    ("/*\n * TODO(ana) split this\n */\nint x;", 2),
    ("function f() {\n  // ... rest of the code\n}", 2),
    ("function f() {\n  // your code here\n}", 2),
    ('def f():\n    return "[TODO]"', 2),
    ("def f():\n    return 0  # placeholder", 2),
    ('def f():\n    """TODO"""\n    return 1', 2),
    ("const a = 1;\nconst b = <p>[placeholder]</p>;", 2),
    ("Run this:\n\n```python\nx = 1  # TODO\n```", 4),
    ("1. Run this:\n\n   ```\n   [TODO]\n   ```", 4),
    ("```sql\nSELECT 1; -- TODO filter\n```", 2),
    ("```yaml\nport: 80 # TODO change\n```", 2),
]

STUBS = [
    ("def total(items):\n    pass", 1),
    ("async def total(items) -> int: ...", 1),
    ('def total(\n    items: list[int],\n) -> int:\n    """Sum them.\n\n    All: yes.\n    """\n    ...', 1),
    ('def total(items):\n    """Sum them."""\n\n\nx = 1', 1),
    ('import os\n\ndef total(items):\n    raise NotImplementedError("later (soon)")', 3),
    ("class Cart:\n    def total(self):\n        raise NotImplementedError", 2),
    ("class A(Protocol):\n    def a(self): ...\n\nclass B(A):\n    def a(self):\n        pass", 5),
    ("@abstractmethod\ndef a(): ...\n\ndef b():\n    pass", 4),
    ("Here it is, and it's done:\n\n```python\ndef total(items):\n    pass\n```\nEnjoy.", 4),
    ("Here is the function that you asked for.\nIt is short.\nI hope so.\n\ndef total(items):\n    pass", 5),
    ('def find(key):\n    """Return the row, or nothing if absent."""\n    pass', 1),
    ('def override_price(item):\n    """Apply the override."""\n    pass', 1),
    ("class BaseballGame:\n    def score(self):\n        pass", 2),
    ('class Cart:\n    """The user interface of the cart."""\n    def draw(self):\n        pass', 3),
    ("def total(items)\nend", 1),
    ("def total(items)\n  raise NotImplementedError\nend", 1),
    ("export function total(items: Item[]): number {}", 1),
    ("const total = async (items) => {\n};", 1),
    ("class Cart {\n  total() {}\n}", 2),
    ("function total() {\n  throw new Error('Not implemented');\n}", 2),
    ("public void save(Order order) throws IOException {\n}", 1),
    ("public int Total() => throw new NotImplementedException();", 1),
    ('int total() {\n  throw new UnsupportedOperationException("Not yet implemented");\n}', 2),
    ('func Total() int {\n\tpanic("not implemented")\n}', 2),
    ("func (c *Cart) Save() {}", 1),
    ("pub fn total() -> u32 {\n    todo!()\n}", 2),
    ("fun total(): Int = TODO()", 1),
]

FINISHED = [
    "Never leave `[TODO]` or ``[placeholder]`` in a page, nor a `# TODO: x` comment.",
    "Write `def f(): pass` or `todo!()` to sketch a function.",
    "A todo list app keeps each TODO item, with a placeholder in its input box.",
    "See [TODO](docs/TODO.md), [the list][todo] and TODO.md.\n\n[todo]: https://example.com",
    "- [ ] Buy milk\n- [x] Sales fell [INFERENCE] and may recover [UNCONFIRMED] [1].",
    '<input placeholder="Name" [placeholder]="hint">',
    "The method will throw new NotImplementedException(...) when it is called.",
    "const [todo, setTodo] = useState();\nuseEffect(run, [todo]);\nconst hints = [placeholder];",
    'class Status(Enum):\n    TODO = "TODO"\n\nx = labels[TODO]\n# Todo items are sorted by date\ny = 1',
    'pattern = "# TODO"\nurl = "https://x.test/a//TODO"',
    "x = 1  # strips `[TODO]` markers",
    "x = 1\n# Placeholder text is grey\n# The logic here is simple\ny = 2",
    "class Shape:\n    def area(self):\n        raise NotImplementedError\n\nclass Dot(Shape):\n    x = 0",
    'class Shape:\n    """The base class of shapes."""\n\n    def area(self):\n        pass',
    "class Store(Protocol):\n    def get(self, key): ...\n\n    def put(self, key):\n        pass",
    "class Store(\n    Generic[T],\n    Protocol,\n):\n    def get(self, key): ...",
    "class Shape(abc.ABC):\n    def area(self):\n        raise NotImplementedError",
    'class Shape:\n    @property\n    @abc.abstractmethod\n    def area(self):\n        """The area."""',
    "class BaseShape:\n    def area(self):\n        raise NotImplementedError",
    'class Shape:\n    def area(self):\n        raise NotImplementedError("Subclasses do this")',
    "@overload\ndef f(x: int) -> int: ...\n@typing.overload\ndef f(x: str) -> str: ...\ndef f(x):\n    return x",
    "@click.group()\ndef cli():\n    pass",
    "if TYPE_CHECKING:\n    def f(x: int) -> int: ...",
    "--- a/x.py\n+++ b/x.py\n@@ -40,1 +40,2 @@\n     def get(self): ...\n+    def put(self): ...",
    'def close():\n    """Does nothing."""\n\n\ndef hook():\n    pass  # override this',
    "class Oops(Exception):\n    pass",
    "class Quiet:\n    def __exit__(self, *_):\n        pass\n\n    def log(self):\n        pass  # a no-op",
    "def f():\n    try:\n        g()\n    except OSError:\n        pass",
    "def f(kind):\n    if kind:\n        return 1\n    raise NotImplementedError(kind)",
    'def f():\n    return """\ndef g():\n    pass\n"""',
    "def total(items)\n  items.sum\nend",
    "interface Store {\n  get(key: string): string;\n}\nabstract class A {\n  abstract f(): void;\n}",
    "const noop = () => {};\nrun(() => {});\nif (x) {}\nwhile (next()) {}\ntry { f(); } catch (e) {}",
    "class A {\n  constructor(private x: X) {}\n  private A() {}\n  close() { /* holds no resource */ }\n}",
    "func (n *Node) isExpr() {}\nfunc f() interface{} {\n\treturn context.TODO()\n}",
    "func f() map[string]struct{} {\n\treturn nil\n}",
    "",
]


@pytest.mark.parametrize(("text", "line"), PLACEHOLDERS)
def test_a_placeholder_is_found(text, line):
    assert found(text) == [("placeholder", line)]


@pytest.mark.parametrize(("text", "line"), STUBS)
def test_a_stub_is_found(text, line):
    assert found(text) == [("stub", line)]


@pytest.mark.parametrize("text", FINISHED)
def test_finished_work_is_left_alone(text):
    assert found(text) == []


def test_a_file_suffix_says_what_the_text_is():
    assert found("def f(x: int) -> int: ...", "api.pyi") == []
    assert found("`[TODO]`", "page.md") == []
    assert found("`[TODO]`", "page.js") == [("placeholder", 1)]


DIFF = """\
diff --git a/cart.py b/cart.py
index 1..2 100644
--- a/cart.py
+++ b/cart.py
@@ -10,8 +10,9 @@ class Store(Protocol):
     def get(self): ...
+    def put(self): ...
 # TODO: an old one
 def total(items):
-    pass  # TODO: write this
+    return sum(items)
+def tax(items):
+    pass
+def documented(items):
+    '''The body is below the hunk.'''
diff --git a/README.md b/README.md
--- a/README.md
+++ b/README.md
@@ -1,4 +1,5 @@
 ```
--- TODO: a removed line that starts with two dashes
 ```
+We refuse `[TODO]`.
+Due [TODO].
\\ No newline at end of file
"""


@pytest.mark.parametrize("wrap", ["{}", "The change:\n\n````diff\n{}````\n"])
def test_in_a_diff_only_what_is_added_counts(wrap):
    faults = unfinished(wrap.format(DIFF))
    assert [(each.kind, each.file, each.file_line, each.quote) for each in faults] == [
        ("stub", "cart.py", 15, "def tax(items):"),
        ("placeholder", "README.md", 4, "Due [TODO]."),
    ]


def test_a_diff_without_headers_is_read_by_its_fence():
    assert found("```diff\n-x = 0  # TODO\n+x = 1\n+y = 0  # TODO\n```") == [("placeholder", 4)]


def test_prose_after_a_diff_is_read():
    assert found("--- a/x\n+++ b/x\n@@ -1 +1 @@\n-a\n+b\n\nNotes:\n- Due [TODO]") == [("placeholder", 8)]


PIECES = [
    "def f(",
    "):",
    "\n",
    "    ",
    "pass",
    "```",
    "`",
    '"""',
    "[TODO]",
    "@@ -1 +1 @@",
    "+",
    "-",
    "{",
    "}",
    "#",
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3)).map("".join))
def test_any_text_can_be_read_and_each_finding_is_on_one_of_its_lines(text):
    text = text.replace("\r", "")
    assert all(1 <= fault.line <= text.count("\n") + 1 for fault in unfinished(text))


WHOLE = " def f(x):\n-    pass\n+    if x:\n+        return 1\n+    raise ValueError"


@pytest.mark.parametrize("file", [None, "a.py", "a.diff"])
@pytest.mark.parametrize(
    "text",
    [
        WHOLE,
        f"diff --git a/a.py b/a.py\n{WHOLE}",
        f"--- a/a.py\n+++ b/a.py\n{WHOLE}",
        f"--- a/a.py\n+++ b/a.py\n@@ -1,2 +1,4 @@\n{WHOLE}",
        "```diff\n--- /dev/null\n+++ b/a.py\n@@ -0,0 +1,2 @@\n+def f(x):\n+    raise ValueError",
        "--- a/a.py\n+++ b/a.py\n@@ -9,0 +9,3 @@ def f(x):\n+# Next\n+def g():\n+    raise ValueError",
        '--- a/a.py\n+++ b/a.py\n@@ -1 +1,3 @@\n+def f(x):\n+    g(x)\n+    raise ValueError("todo list is empty")',
    ],
    ids=range(7),
)
def test_a_whole_function_that_ends_by_raising_is_no_stub(text, file):
    assert found(text, file) == []


def test_a_function_that_only_says_it_is_not_written_is_a_stub():
    assert found('def f(x):\n    """Doc."""\n    raise ValueError("not implemented")') == [("stub", 3)]


def test_looking_for_anti_patterns_is_linear():
    methods = "".join(f"    def m{number}(self):\n        pass\n" for number in range(16_000))
    assert len(assert_ends(lambda: unfinished(f"class A:\n{methods}"))) == 16_000
    more = [
        "class A:\n",
        "  def f(self): pass\n",
        "class A(",
        "f(",
        ")",
        "/*",
        "//",
        "'",
        '"',
        "\\",
        "[",
        "<",
        "<!--",
    ]
    more += [
        "TODO",
        "your ",
        ":",
        "|",
        "*",
        "function f",
        "throw ",
        "raise ",
        "static ",
        "--- a\n",
        "diff --git ",
        "@a\n",
    ]
    frames = ["{}", "```py\n{}\n```", "```js\n{}\n```", "--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n+{}"]
    assert_linear(unfinished, [*PIECES, *more], within=frames)


@pytest.mark.parametrize("quote", "'\"")
def test_an_unclosed_string_of_escaped_quotes_is_read_once(quote):
    text = f"x = {quote}" + f"\\{quote}" * 200_000 + "\n# TODO: close it\n"
    assert [fault.line for fault in assert_ends(lambda: unfinished(text, "a.py"))] == [2]
