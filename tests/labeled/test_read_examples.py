"""`read_examples` returns the same values for every supported CSV dialect."""

import io
import itertools

import numpy as np
import pandas as pd
import pytest

from kdlesson.datasets import MEASUREMENTS, PENGUINS_CSV, penguins
from kdlesson.labeled import read_examples, records

X = [[6.09, 3750.0], [-0.5, 950.0], [1200.5, 4.0], [3.0, 1393.0]]
Y = ["cat", "dög", "cat", "dög"]
TABLE = pd.DataFrame(X, columns=["x", "y"]).assign(kind=Y)
CLEAN_CSV = "x,y,kind\n6.09,3750,cat\n-0.5,950,dög\n1200.5,4,cat\n3,1393,dög\n"
BODY = CLEAN_CSV.partition("\n")[2]


@pytest.fixture
def read_csv_text(tmp_path):
    def read_csv_text(content, label="kind", features=None, **options):
        path = tmp_path / "mine.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        actual_features, labels = read_examples(path, label, features, **options)
        return actual_features.to_numpy().tolist(), labels.tolist()

    return read_csv_text


@pytest.mark.parametrize("delimiter", ",;\t| ")
@pytest.mark.parametrize("decimal", ".,")
def test_reads_every_dialect(read_csv_text, delimiter, decimal):
    titles = ["", "Pets by kind, May 2020\n\n", f"Kind{delimiter * 2}\n", f"sep={delimiter}\n"]
    for title, newline, header in itertools.product(titles, ["\n", "\r\n", "\r"], [True, False]):
        text = title + TABLE.to_csv(sep=delimiter, decimal=decimal, index=False, header=header)
        if header or (delimiter, decimal) != (" ", ","):  # "6,09 3750,0" is ambiguous
            assert read_csv_text(text.replace("\n", newline), "kind" if header else 2) == (X, Y), (
                text
            )


CSV_VARIANTS = {
    "byte order mark": "\ufeff" + CLEAN_CSV,
    "NUL padding": CLEAN_CSV.replace("3750,cat", "3750\0,cat\0"),
    "uppercase header": CLEAN_CSV.replace("x,y,kind", "X,Y,KIND"),
    "uppercase label": CLEAN_CSV.replace("4,cat", "4,CAT"),
    "spaces around the commas": CLEAN_CSV.replace(",", " , "),
    "space-aligned columns": "  " + CLEAN_CSV.replace(",", "    "),
    "quotes": TABLE.to_csv(index=False, quoting=1),
    "dates": TABLE.assign(day="01.03.2024").to_csv(index=False),
    "index column": TABLE.to_csv(),
    "from R": '"x" "y" "kind"\n' + TABLE.set_axis(range(1, 5)).to_csv(sep=" ", header=False),
    "empty rows": "\n,,\n" + CLEAN_CSV.replace("cat\n", "cat\n\n,,\n"),
    "empty columns": "".join(f",{line},,\n" for line in CLEAN_CSV.splitlines()),
    "trailing delimiters": "x,y,kind\n" + BODY.replace("\n", ",\n"),
    "units under the header": "x,y,kind\ncm,g,\n" + BODY,
    "repeated header": CLEAN_CSV.replace("1200.5", "x,y,kind\n1200.5"),
    "comments and a source": CLEAN_CSV.replace("1200.5", "# day two\n1200.5")
    + "Source: a survey\n",
    "a footer that starts with a number": CLEAN_CSV + "2024 survey\n",
    "a footer wider than the header": CLEAN_CSV + "Source: Rome, Oslo, Bern, Graz, 2024\n",
    "a total": CLEAN_CSV + "1209.09,6097,Total\n",
    "missing cells": CLEAN_CSV + "?,1,cat\n2,,dög\nNA,3,cat\n4,4,\n5,5,?\n6,6,NA\n",
    "thousands commas": CLEAN_CSV.replace("3750", '"3,750"').replace("1200.5", '"1,200.5"'),
    "thousands points": "x;y;kind\n6,09;3.750;cat\n-0,5;950;dög\n1.200,5;4;cat\n3;1.393;dög\n",
    "thousands spaces": "x;y;kind\n6,09;3 750;cat\n-0,5;950;dög\n1\xa0200,5;4;cat\n3;1393;dög\n",
    "a currency and a unit": "x,y,kind\n$6.09,3750 g,cat\n($0.5),950 g,dög\n$1200.5,4 g,cat\n"
    "$3,1393 g,dög\n",
    "Unicode digits and minus": CLEAN_CSV.replace("6.09", "６．０９").replace("-0.5", "−5e-1"),
    "names with commas": "name;x;y;kind\nA, North;6.09;3750;cat\nB, East;-0.5;950;dög\n"
    "C, North;1200.5;4;cat\nD, West;3;1393;dög\n",
}


@pytest.mark.parametrize("features", [None, ["x", "y"]])
@pytest.mark.parametrize("text", CSV_VARIANTS.values(), ids=CSV_VARIANTS)
def test_reads_csv_variants(read_csv_text, text, features):
    assert read_csv_text(text, features=features) == (X, Y)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("6,09;3,5;a\n1,5;2,5;b\n", [[6.09, 3.5], [1.5, 2.5]]),
        ("6,09\t3\ta\n1\t2,5\tb\n", [[6.09, 3], [1, 2.5]]),
        ('6,"x; y",a\n1,"z; w",b\n', [[6], [1]]),
        ("6;A, North;a\n1;B, East;b\n", [[6], [1]]),
        ("6, 3, a\n1, 2, b\n", [[6, 3], [1, 2]]),
    ],
)
def test_detects_delimiter_without_header(read_csv_text, text, expected):
    assert read_csv_text(text, label=-1) == (expected, ["a", "b"])


@pytest.mark.parametrize("last_row", ["6,a", "7,c"])
def test_total_row_requires_sum_and_unique_label(read_csv_text, last_row):
    assert len(read_csv_text(f"x,kind\n1,a\n2,b\n3,b\n{last_row}\n")[1]) == 4


@pytest.mark.parametrize(
    ("options", "pattern"),
    [
        ({"decimal": "comma"}, "decimal .*'comma'"),
        ({"features": ["x", "KIND"]}, "features .*'kind'"),
        ({"features": []}, "features .*'kind'"),
        ({"features": ["z"]}, "'z'"),
        ({"label": 3}, "index 3.* 3 columns"),
    ],
)
def test_rejects_invalid_options(read_csv_text, options, pattern):
    with pytest.raises(ValueError, match=pattern):
        read_csv_text(CLEAN_CSV, **options)


def test_reads_penguins():
    actual_features, labels = read_examples(PENGUINS_CSV, "SPECIES", MEASUREMENTS)
    assert actual_features.reset_index(drop=True).equals(penguins()[MEASUREMENTS])
    assert labels.tolist() == penguins()["species"].tolist()


def test_prints_dropped_rows_and_columns(read_csv_text, capsys):
    read_csv_text("town,x,kind\n,cm,\nRome,1,a\nOslo,2,b\nBern,3,\nGraz,,a\n")
    assert capsys.readouterr().out.splitlines() == [
        "Left out lines of text: 2.",
        "Left out columns of text: town.",
        "Left out lines with no label, or a total: 5.",
        "2 rows. Features: x.",
        "Labels: a (1), b (1).",
        "Left out 1 of 3 rows for blank cells in x (1).",
    ]


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("mass;width;kind\n433;2,5;a\n1.393;13;b\n", {}, [[433, 2.5], [1393, 13]]),
        ("mass,kind\n4.335,a\n1.393,b\n", {}, [[4.335], [1.393]]),
        ("mass;kind\n3,750;a\n0,250;b\n", {}, [[3.75], [0.25]]),
        ("mass;kind\n3,750;a\n4,250;b\n", {"decimal": ","}, [[3.75], [4.25]]),
        ("mass;kind\n3,750;a\n4,250;b\n", {"decimal": "."}, [[3750], [4250]]),
        ("share,ill,kind\n50%,TRUE,a\n25%,FALSE,b\n", {}, [[0.5, 1], [0.25, 0]]),
        ("x;kind\n- 0,5;a\n1'200,5;b\n", {}, [[-0.5], [1200.5]]),
        ("x,kind\n-$5,a\n$-6,b\n", {}, [[-5], [-6]]),
        ("2019,2020,kind\n1,2,a\n3,4,b\n", {}, [[1, 2], [3, 4]]),
        ("a,1,2\nb,3,4\n", {"label": 0, "features": [-1]}, [[2], [4]]),
    ],
)
def test_parses_numbers(read_csv_text, text, options, expected):
    assert read_csv_text(text, **options) == (expected, ["a", "b"])


@pytest.mark.parametrize(
    ("label_cells", "labels"),
    [
        ("0 1.0", [0, 1]),
        ("None NA", ["None", "NA"]),
        ("a A", ["a", "A"]),
        ("kind b", ["kind", "b"]),
    ],
)
def test_parses_labels(read_csv_text, label_cells, labels):
    assert read_csv_text("x,kind\n1,{}\n2,{}\n".format(*label_cells.split()))[1] == labels


@pytest.mark.parametrize(
    ("text", "pattern"),
    [
        ("x;kind\n3,750;a\n4,250;b\n", "Line 2.*'x'.*'3,750'.*decimal=.* 3750 .* 3.75"),
        ("\nPets\n" + CLEAN_CSV.replace("1200.5", "14.6 9"), "Line 6.*'x'.*'14.6 9'"),
        (CLEAN_CSV.replace("6.09", "six"), "Line 2.*'x'.*'six'"),
        (CLEAN_CSV.replace("950", "#DIV/0!"), "Line 3.*'y'.*'#DIV/0!'"),
        (CLEAN_CSV.replace("950", "1e999"), "Line 3.*'y'.*'1e999'"),
        (CLEAN_CSV.replace("950", "17" + "0" * 16 + "1"), "Line 3.*'y'.*'170{16}1'"),
        (CLEAN_CSV.replace("950", "950 kg"), "Line 3.*'y'.*'950 kg'"),
        (CLEAN_CSV.replace("6.09", '"6,09"'), "Line 2.*'x'.*'6,09'.*decimal.*'[.]'"),
        (CLEAN_CSV.replace("6.09", "6,09"), "Line 2 .* 3 columns"),
        (CLEAN_CSV.replace("950,", ""), "Line 3 .* 3 columns"),
        (CLEAN_CSV.replace("3,1393,dög", "3;1393;dög"), "Line 5 .* 3 columns"),
        (CLEAN_CSV.replace("4,cat", '4,"cat'), "Line 4 .* quote"),
        (CLEAN_CSV.replace("1393,dög", '1393,"dög'), "Line 5 .* quote"),
        (CLEAN_CSV.replace("950", '"950,"'), "Line 3.*'y'.*'950,'"),
        ('x,note,kind\n1,"two\nlines",a\nsix,,b\n3,,b\n', "Line 4.*'x'.*'six'"),
        (CLEAN_CSV.replace("kind", "type"), "'kind'.* header .*'type'"),
        (CLEAN_CSV.replace("y", "Kind").replace("kind", "KIND"), "'kind'.*'Kind'.*'KIND'"),
        ("5.1,3.5,kind\n4.9,3,b\n", "Line 1, .* label=2"),
        ("5,3,kind\n4,3,b\n4,1,kind\n", "Line 1, .* label=2"),
        (CLEAN_CSV.replace("dög", "cat"), "'kind'.*'cat'"),
        ("x,kind\n1,AA\n2,Aa\n3,AA\n", "'AA'.*'Aa'"),
        ("x,kind\n1,\n2,\n", "'kind'.* missing"),
        ("x,y,kind\n", r"\['x', 'y', 'kind'\]"),
        ("\n", "empty"),
    ],
)
def test_rejects_ambiguous_or_malformed_file(read_csv_text, text, pattern):
    with pytest.raises(ValueError, match=pattern):
        read_csv_text(text)


@pytest.mark.parametrize("encoding", ["gb18030", "cp1252", "utf-16"])
def test_requires_explicit_non_utf8_encoding(read_csv_text, encoding):
    with pytest.raises(ValueError, match=f'mine.csv.*encoding=.*"{encoding}"') as error:
        read_csv_text(CLEAN_CSV.encode(encoding))
    assert error.value.__suppress_context__
    assert read_csv_text(CLEAN_CSV.encode(encoding), encoding=encoding) == (X, Y)


def test_header_without_rows_is_not_reported_as_a_wrong_name(read_csv_text):
    with pytest.raises(ValueError, match="rows .* missing"):
        read_csv_text("x,y,kind\n", features=["x"])


def test_rejects_file_over_size_limit(read_csv_text, monkeypatch):
    monkeypatch.setattr(records, "MAX_FILE_BYTES", 10)
    with pytest.raises(ValueError, match="mine.csv.* MB"):
        read_csv_text(CLEAN_CSV)


@pytest.mark.parametrize(
    ("text", "features", "pattern"),
    [
        (
            'note\tx\tkind\nok\t1\ta\n"big\t2\ta\nok\t3\tb\n12"\t5\tb\nok\t6\ta\n',
            "x",
            "Line 3 .*quote",
        ),
        ("kind,x,y,note\na,950,2.5,\na,1,200,2.6,\nb,800,4,\nb,700,5,ok\n", ["x", "y"], "Line 3 "),
        ("kind,x,y,note\na,950,2.5,\na,2.6,\nb,800,4,\nb,700,5,ok\n", ["x", "y"], "Line 3 "),
        ("x\tsites\tkind\n1.521\t1,2\ta\n2.250\t3\ta\n3\t2,4\tb\n4.125\t1\tb\n", "x", "decimal="),
        ("x,kind\n6,09,a\n5,1,b\n", None, "Line 2 "),
        ("x,kind\n1,CM7\n2,Cm7\n3,CM7\n", None, "'CM7'.*'Cm7'|'Cm7'.*'CM7'"),
        ("x,kind\n1,0.5\n2,0.7\n3,0.5\n", None, "'kind'.*regression"),
    ],
)
def test_never_drops_shifts_or_merges_silently(read_csv_text, text, features, pattern):
    with pytest.raises(ValueError, match=pattern):
        read_csv_text(text, features=features)


@pytest.mark.parametrize("folds", [1, 5])
def test_measurement_as_label_points_to_regression(folds):
    with pytest.raises(ValueError, match="'body_mass_g'.*regression"):
        read_examples(PENGUINS_CSV, "body_mass_g", folds=folds)


@pytest.mark.parametrize(
    ("text", "label", "features", "expected"),
    [
        ("age,x,sex\nNA,1,F\n20,2,M\n21,3,NA\n", "sex", "x", ([[1], [2]], ["F", "M"])),
        ("x,kind\n1,0\n2,NaN\n3,1\n", "kind", None, ([[1], [3]], [0, 1])),
        ("x,note,kind\n1,None,None\n2,ok,mild\n", "kind", "x", ([[1], [2]], ["None", "mild"])),
        ("kind x\na 1\nb 2\n\xa0 3\n", "kind", None, ([[1], [2]], ["a", "b"])),
        ("x,kind\n1,010\n2,10\n", "kind", None, ([[1], [2]], ["010", "10"])),
        ("id,x,kind\n1,7,a\n2,9,b\n", "kind", None, ([[7], [9]], ["a", "b"])),
        ("0,1,2\n3,2,1\n5,4,2\n", "2", None, ([[3, 2], [5, 4]], [1, 2])),
        (
            "age,school,kind\n20,college,a\n30,9th,a\n40,college,b\n50,none,b\n",
            "kind",
            None,
            ([[20], [30], [40], [50]], list("aabb")),
        ),
        ('"x" "kind"\n"17" 7 "a"\n"4" 9 "b"\n', "kind", None, ([[7], [9]], ["a", "b"])),
        ("1.5\t2\t1\n3\t\t4.5\t1\n5\t6\t2\n", -1, None, ([[1.5, 2], [3, 4.5], [5, 6]], [1, 1, 2])),
        ('18.0   8  1\t"a b"\n9.5   6  2\t"c d e"\n', 2, None, ([[18, 8], [9.5, 6]], [1, 2])),
        (
            "x,spam,note\n1,spam,\n2,ham,\n3,spam,\n",
            "spam",
            "x",
            ([[1], [2], [3]], ["spam", "ham", "spam"]),
        ),
        (
            "Art;Pinguin;Jahr;2024\nx;y;z;Art\n1;2;3;a\n4;5;6;b\n",
            "Art",
            "x",
            ([[1], [4]], ["a", "b"]),
        ),
        (
            '"x\n(g)",note,kind\n1,pipe 5",a\n2,"say ""hi"", ok",b\n',
            "kind",
            None,
            ([[1], [2]], ["a", "b"]),
        ),
    ],
)
def test_reads_layouts_and_labels_of_public_tables(read_csv_text, text, label, features, expected):
    assert read_csv_text(text, label, features) == expected


def test_row_numbers_are_not_a_default_feature(read_csv_text, capsys):
    text = "n,x,kind\n" + "".join(f"{n},{n * n},{'ab'[n % 2]}\n" for n in range(1, 13))
    assert read_csv_text(text)[0] == [[n * n] for n in range(1, 13)]
    assert "row numbers: n." in capsys.readouterr().out
    assert read_csv_text(text, features="n")[0] == [[n] for n in range(1, 13)]


def test_irregular_cells_after_the_sample_are_converted(read_csv_text):
    text = "x;kind\n" + "1;a\n2;b\n" * 150 + "# day two\n;\n2,5;a\nnull;b\n1.393;b\n"
    assert read_csv_text(text)[0][300:] == [[2.5], [1393]]


@pytest.mark.parametrize("marker", ["NA", "None", "-"])
def test_label_marker_is_missing_only_if_a_numeric_column_uses_it(read_csv_text, marker):
    text = f"age,x,kind\n20,1,a\n21,2,b\n22,3,{marker}\n{{}},4,a\n"
    assert read_csv_text(text.format(marker), features="x")[1] == ["a", "b", "a"]
    assert read_csv_text(text.format(""), features="x")[1] == ["a", "b", marker, "a"]


def test_data_row_equal_to_a_numbered_header_is_kept(read_csv_text):
    expected = [[3, 2], [0, 1], [5, 4]], [1, 2, 2]
    assert read_csv_text("0,1,2\n3,2,1\n0,1,2\n5,4,2\n", "2") == expected


@pytest.mark.parametrize("last_row", ["3,a,", "3,4,a,5", "3,4,5,a,"])
def test_trailing_delimiters_do_not_hide_a_shifted_row(read_csv_text, last_row):
    with pytest.raises(ValueError, match="Line 4 "):
        read_csv_text(f"x,y,kind\n1,2,a,\n2,3,b,\n{last_row}\n")


@pytest.mark.parametrize("extra_cell_count", [1, 256, 65_536])
def test_cell_count_does_not_overflow(read_csv_text, extra_cell_count):
    with pytest.raises(ValueError, match="Line 3 "):
        read_csv_text(CLEAN_CSV.replace("950,dög", "950,dög" + "," * extra_cell_count))


@pytest.mark.parametrize(("last_cell", "value"), [("7.5", 7.5), ('"1,200.5"', 1200.5)])
def test_file_that_pandas_parses_in_chunks(read_csv_text, last_cell, value):
    """At over 5 MB, pandas infers the types of several chunks separately."""
    row_count = 300_000
    rows = "1234567,2345678,010\n" * row_count + "1,2,10\n" * 2
    features, labels = read_csv_text(f"x,y,kind\n{rows}{last_cell},3,10\n")
    assert features == [[1234567, 2345678]] * row_count + [[1, 2], [1, 2], [value, 3]]
    assert labels == ["010"] * row_count + ["10"] * 3


@pytest.mark.parametrize("title_length", range(1, 9))
def test_concatenated_excel_files(read_csv_text, title_length):
    """The title shifts each CRLF and multi-byte character across any boundary of a buffer."""
    content = "\ufeffx,kind\r\n" + "1,猫\r\n2,狗\r\n" * 5000
    expected = [[1], [2]] * 10_000, ["猫", "狗"] * 10_000
    assert read_csv_text("#" * title_length + "\r\n" + content * 2) == expected


def test_comment_after_a_multiline_cell_is_skipped(read_csv_text):
    text = 'x,kind,note\n1,a,"one\n# two"\n# comment\nx,kind,note\n2,b,\n3,a,"one\ntwo"'
    assert read_csv_text(text) == ([[1], [2], [3]], ["a", "b", "a"])


@pytest.mark.parametrize("name_length", [1, 200])
def test_second_header_with_swapped_columns_is_rejected(read_csv_text, name_length):
    name = "w" * name_length
    with pytest.raises(ValueError, match="Line 4, "):
        read_csv_text(f"{name},x,y,kind\n0,1,2,a\n0,1,2,b\n{name},y,x,kind\n0,2,1,a\n0,2,1,b\n")


WIDE_X, CODES = [[*row, 7.5] for row in X], [0, 1, 0, 1]
ARRAY = np.column_stack([WIDE_X, CODES])


@pytest.mark.parametrize("delimiter", ", ")
@pytest.mark.parametrize("header", ["x y z kind", "kind x y z"])
def test_reads_a_file_of_savetxt(read_csv_text, delimiter, header):
    buffer, array = io.StringIO(), np.roll(ARRAY, header.startswith("kind"), axis=1)
    np.savetxt(buffer, array, delimiter=delimiter, header=header.replace(" ", delimiter))
    points, labels = read_csv_text(buffer.getvalue())
    assert labels == CODES and np.allclose(points, WIDE_X)


@pytest.mark.parametrize("has_index", [False, True])
def test_default_header_of_pandas_is_not_a_row(read_csv_text, has_index):
    assert read_csv_text(pd.DataFrame(ARRAY).to_csv(index=has_index), -1) == (WIDE_X, CODES)


@pytest.mark.parametrize("name", ["Unnamed: 0", "index"])
def test_saved_index_is_not_a_default_feature(read_csv_text, name):
    assert read_csv_text(TABLE.assign(**{name: [7, 2, 9, 4]}).to_csv(index=False)) == (X, Y)


def test_final_row_of_means_is_dropped(read_csv_text):
    assert read_csv_text(f"{CLEAN_CSV}302.27,1524.25,Average\n") == (X, Y)


def test_accounting_format_has_the_currency_before_the_parentheses(read_csv_text):
    assert read_csv_text("x,kind\n$1.50,a\n$(5.00),b\n") == ([[1.5], [-5.0]], ["a", "b"])


def test_measurements_in_exponent_notation_are_not_classes(read_csv_text):
    with pytest.raises(ValueError, match="measurements, such as 0.5"):
        read_csv_text("x,kind\n5,2\n7,2\n3,1e-05\n9,0.5\n")
