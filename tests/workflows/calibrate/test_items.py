import csv
import io
import json
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agenteval.core.errors import InputError
from agenteval.files.paths import bundled
from agenteval.files.text import decode
from agenteval.workflows.calibrate.items import likely_slips, read_items
from tests.support.growth import assert_linear

ROWS = [['Café, "au lait"; hot\nand more', "Is a drink", "met"], ["Tea", "Is food", "unmet"]]
OBJECTS = [dict(zip(("text", "criterion", "label"), row, strict=True)) for row in ROWS]
LINES = "\n".join(map(json.dumps, OBJECTS))


def table(header=("text", "criterion", "label"), rows=ROWS, delimiter=","):
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter).writerows([header, *rows])
    return out.getvalue()


def read(data):
    return read_items(decode(data if isinstance(data, bytes) else data.encode(), "f"), "f")


FORMS = {
    "lines": LINES,
    "blank lines and a comment": f"\n# mine\n{LINES}\n\n",
    "array": json.dumps(OBJECTS, indent=2),
    "fenced": f"```jsonl\n{LINES}\n```\n",
    "booleans": LINES.replace('"met"', "true").replace('"unmet"', "false"),
    "commas": table(),
    "semicolons": table(delimiter=";"),
    "tabs in UTF-16": table(delimiter="\t").encode("utf-16"),
    "BOM": table().encode("utf-8-sig"),
    "Windows-1252": table().encode("cp1252"),
    "header case": table([" Text", "CRITERION ", "Label"]),
    "label case": table().replace(",met", ", Met ").replace("unmet", "NOT MET"),
    "title and sep": "sep=;\nMy labels;;\n;;\n" + table(delimiter=";"),
    "blank rows": table(rows=[[], ROWS[0], ["", "", ""], ROWS[1], []]),
    "repeated header": table(rows=ROWS[:1]) + table(rows=ROWS[1:]),
    "other columns": table(["", "text", "criterion", "label", "", "notes"], [["1", *row] for row in ROWS]),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_alike(form):
    assert [[item.text, item.criterion, item.label] for item in read(FORMS[form])] == ROWS


@given(st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0\r")), st.sampled_from(",;\t"))
def test_any_text_survives_either_format(text, delimiter):
    as_json = json.dumps({"text": text, "criterion": "c", "label": "met"}, ensure_ascii=False)
    for saved in as_json, table(rows=[[text, "c", "met"]], delimiter=delimiter):
        assert [item.text for item in read_items(saved.replace("\r", ""), "f")] == [text.strip()]


def test_a_cell_may_be_longer_than_the_csv_modules_limit():
    assert len(read(table(rows=[["x" * 200_000, "c", "met"]]))[0].text) == 200_000


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "f: it holds no items"),
        ("text,criterion,label\n", "f: it holds no items"),
        ("some prose", "f:1: this is neither JSON Lines nor a table"),
        ("text,criterion,verdict\na,b,met", "f:1: the header has no column 'label'"),
        (table() + "a,b,mostly", "f:5: the label is 'mostly'"),
        (table() + "a,b,", "f:5: this item has no 'label'"),
        (table() + "a,,met", "f:5: this item has no 'criterion'"),
        (table() + "a,b,vague", "f:5: the label 'vague' is for a spec"),
        (table() + "a, and b,c,met", "f:5: this row has 4 cells, and the header has 3"),
        (table() + '"a,b,met\nc,d,met', "f:5: a quoted cell in this row is not closed"),
        (table() + "a,`regex:(`,met", "f:5: `regex:(` is not a valid pattern"),
        ("id,text,criterion,label\nx,a,b,met\nx,c,d,met", "f:3: the id 'x' is also on line 2"),
        (LINES + '\n{"text": "a", "label"', "f:3: this item is not valid JSON"),
        (LINES + "\n7", "f:3: this is not a JSON object"),
        (LINES + '\n{"text": ' + "[" * 100_000, "f:3: this item is not valid JSON"),
        ('{"criterion": "b", "label": "met"}', "f:1: this item has no 'text'"),
        ('{"text": ["a"], "criterion": "b", "label": "met"}', "f:1: 'text' is a list or an object"),
        ('{"text": "a", "criterion": "b", "label": "met", "Label": "unmet"}', "f:1: 'label' is given twice"),
    ],
    ids=lambda value: value[-30:],
)
def test_bad_input_names_its_line_and_cause(text, said):
    with pytest.raises(InputError) as raised:
        read(text)
    assert str(raised.value).startswith(said)


def test_items_on_one_text_are_a_group_unless_told_otherwise():
    items = read("text,criterion,label,group\na,1,met,\na,2,met,\nb,1,met,\nc,1,met,G\nd,1,met,g")
    assert list(Counter(item.group for item in items).values()) == [2, 1, 2]


def test_repeats_contradictions_and_empty_texts_are_pointed_out():
    assert list(likely_slips(read("text,criterion,label\na,c,met\na,c,met\na,c,unmet\n,c,unmet"), "f")) == [
        "f:3: this repeats the item on line 2, and counts twice.",
        "f:4: this repeats the item on line 2, with another label.",
        "f:5: the text is empty, so code scores it without the judge.",
    ]


def test_the_bundled_set_holds_what_it_promises():
    items = read(bundled("scenarios", "calibration", "labels.jsonl").read_bytes())
    assert Counter((item.category, item.label) for item in items) == {
        ("hit", "met"): 29,
        ("near miss", "unmet"): 26,
        ("miss", "unmet"): 7,
        ("control", "unmet"): 13,
        **{(f"{label} spec", label): 8 for label in ("vague", "weak", "measurable")},
    }
    near = " ".join(item.text for item in items if item.category == "near miss")
    assert all(phrase in near for phrase in ("check authz", "validate inputs", "could use a smaller model"))
    controls = [item for item in items if item.category == "control"]
    assert {":", "Thought process:"} < {item.text for item in controls}
    assert any(item.text == item.criterion for item in controls)


def test_reading_items_is_linear():
    pieces = [*'{}[],;|"#:', "//", '{"text": "a", "label": "vague"}\n', "a,vague\n", "```"]
    assert_linear(
        lambda text: read_items(text, "f"), pieces, within=["{}", "text,label\n{}", '{"text": {}'], shapes=60
    )
