"""A clean file is parsed directly, and a fault below the sample is still found."""

import os

import pytest

from kdlesson.labeled import read_examples, reader

PAIR_COUNT = 150  # so that the last lines are not in the sample


@pytest.fixture
def read_lines(tmp_path):
    def read(header, pair, *last_lines, newline="\n", encoding="utf-8"):
        path = tmp_path / "a.csv"
        lines = [header, *pair * PAIR_COUNT, *last_lines]
        path.write_text("\n".join(lines) + "\n", encoding, newline=newline)
        X, y = read_examples(path, "kind", ["x"])
        return list(zip(X["x"], y))

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("header", "pair", "labels"),
    [
        ("x,kind", ["1,猫", "2,狗"], ["猫", "狗"]),
        ("Title, May\n\nx;kind", ["1,0;010", "2,0;10"], ["010", "10"]),
        ("x kind", ["1   TRUE", "2\tFALSE"], ["TRUE", "FALSE"]),
        ("x,kind,name,port", ['1,"a,b","Doe, ""J""",', "2,c,Roe,S"], ["a,b", "c"]),
        ("x,kind,y", ["1,a,NA", "2,b,", ",b,", "1,a,3", "2,b,4"], ["a", "b", "a", "b"]),
    ],
)
def test_clean_file_is_not_scanned_line_by_line(
    read_lines, monkeypatch, header, pair, labels, newline, encoding
):
    monkeypatch.delattr(reader, "Records")
    rows = read_lines(header, pair, "", newline=newline, encoding=encoding)
    assert rows == list(zip([1, 2, 1, 2], labels)) * PAIR_COUNT


@pytest.mark.parametrize(
    ("header", "pair", "damaged"),
    [
        ("x,kind,y", ["1,a,5", "2,b,6"], "a,5"),
        ("x,kind,y", ["1,a,", "2,b,6"], "5,a"),
        ("x,y,kind", ["1,5,a", "2,6,b"], "1,a"),
        ("x,kind,note", ["1,a,", "2,b,ok"], "1,a"),
        ("x,kind,note", ["1,a,", "2,b,ok"], "1,200,a,"),
        ("x,kind,note", ["1,a,", "2,b,ok"], '1,"a,ok"'),
        ("x,note,kind,y", ["1,,a,", "2,ok,b,"], '1,"ok,a",b'),
        ("x,kind,note", ["1,a,", '2,b,"c, d"'], '1,"a,"c, d"'),
        ("x,kind,note", ["1,a,", "2,b,ok"], '1,a,"big\n2,b,12"'),
        ("x,kind", ["1,a,", "2,b,"], "1,a,5"),
        ("x kind y", ["1 a 5", "2 b 6"], "1  a"),
    ],
)
def test_damaged_line_is_named(read_lines, header, pair, damaged):
    with pytest.raises(ValueError, match=f"Line {2 * PAIR_COUNT + 2} "):
        read_lines(header, pair, damaged, *pair)


@pytest.mark.parametrize("line", ["# a comment,,", "2021,x,kind", "", "\ufeff2021,x,kind"])
def test_text_line_is_skipped(read_lines, line):
    pair = ["5,1,a", "6,2,b"]
    assert read_lines("2021,x,kind", pair, line, *pair) == [(1, "a"), (2, "b")] * (PAIR_COUNT + 1)


@pytest.mark.parametrize("line", ["\r,3,b,", ",3,b\0,", ",3\0.0,b,", ",3,\ufeffb,"])
def test_bytes_that_pandas_misreads(read_lines, line):
    rows = read_lines("note,x,kind,y", [",1,a,", ",2,b,"], line, ",4,a,")
    assert rows[-3:] == [(2, "b"), (3, "b"), (4, "a")]


def test_file_name_does_not_select_a_compression(tmp_path):
    (path := tmp_path / "a.zip").write_text("x,kind\n1,a\n2,b\n")
    assert read_examples(path, "kind")[1].tolist() == ["a", "b"]


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="requires POSIX")
def test_pipe_is_rejected(tmp_path):
    os.mkfifo(path := tmp_path / "a.csv")
    with pytest.raises(ValueError, match="regular file"):
        read_examples(path, "kind")


def test_long_label_below_short_numbers_is_not_truncated(read_lines):
    rows = read_lines("x,kind", ["1,0", "2,1"], "3,123456781", "4,123456782")
    assert rows[-2:] == [(3, 123456781), (4, 123456782)]


@pytest.mark.parametrize("first_row", range(196, 201))
def test_sample_that_ends_inside_a_quoted_cell(read_lines, first_row):
    header = "\n".join(["x,kind,note", *["1,a,"] * first_row, '3,b,"three\nshort\nlines"'])
    rows = read_lines(header, ["1,a,", "2,b,"])
    assert rows == [(1, "a")] * first_row + [(3, "b")] + [(1, "a"), (2, "b")] * PAIR_COUNT
