"""Text comes out as it was written, or the receipt shows how it was read."""

import pytest
import xlsxwriter

import rankedcucb as rc
from rankedcucb.cli.show import command

WESTERN = [
    "Piège", "Forêt-Est", "Río Negro", "Año", "São João", "Köln", "Müller", "Camión", "Caça",
    "Rivière", "Éléphant", "Sjö", "Ørn", "Città", "Café", "Armadilha de laço", "Straße", "12°",
    "Pâturage", "l’est", "Zone – nord", "Conceição", "Peña", "Mbé", "Côte",
]  # fmt: skip


@pytest.fixture
def create(tmp_path, write):
    def create(names, encoding):
        rows = [*names, *(f"cell {k}" for k in range(30))]
        path = write("l.csv", "id,tiger\n" + "".join(f"{name},1\n" for name in rows), encoding)
        return rc.Campaign.create(tmp_path / "c", path, rank="tiger", budget=1)

    return create


@pytest.mark.parametrize(
    ("names", "encoding"),
    [
        *(([word], "cp1252") for word in WESTERN),
        (["Заповедник", "Река"], "cp1251"),
        (["哀牢山自然保护区", "老虎"], "gbk"),
    ],
)
def test_a_few_letters_are_enough_and_the_receipt_shows_one(create, names, encoding):
    made = create(names, encoding)
    assert set(names) < set(made.state().park.ids)
    assert f'which gives "{names[0]}". If that is wrong' in made.notes[0]


def test_any_encoding_can_be_named(write, tmp_path):
    path = write("l.csv", "id,tiger\nŁąka,1", "cp1250")
    for encoding, message in (("utf-8", "not all in the encoding"), ("rot13", "such as utf-8")):
        with pytest.raises(rc.InputError, match=message):
            rc.Campaign.create(tmp_path / "c", path, rank="tiger", budget=1, encoding=encoding)
    made = rc.Campaign.create(tmp_path / "c", path, rank="tiger", budget=1, encoding="Windows-1250")
    assert made.state().park.ids == ["Łąka"] and not made.notes


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda sheet: None, None),
        (lambda sheet: sheet.merge_range(1, 2, 2, 2, 6), r'row 3, column "km": "6" is merged'),
        (
            lambda sheet: sheet.write_formula(2, 2, "=1/0", value="#DIV/0!"),
            '"#DIV/0!" is not a number',
        ),
    ],
)
def test_merged_cells_count_for_each_row_unless_they_are_amounts(empty, tmp_path, change, message):
    with xlsxwriter.Workbook(tmp_path / "log.xlsx") as book:
        sheet = book.add_worksheet()
        for k, row in enumerate([["date", "id", "km", "found"], ["", "A", 1, 0], ["", "B", 2, 1]]):
            sheet.write_row(k, 0, row)
        sheet.merge_range(1, 0, 2, 0, "2025-03-04")
        change(sheet)
    if message:
        with pytest.raises(rc.InputError, match=message):
            empty.record(tmp_path / "log.xlsx")
    else:
        empty.record(tmp_path / "log.xlsx")
        assert empty.status()["total_effort"] == 3


def test_commands_are_quoted_for_the_users_shell():
    words = ["init", r"C:\My Park\a.campaign", "--rank", "tiger,pig"]
    assert command(words, windows=True) == r'init "C:\My Park\a.campaign" --rank "tiger,pig"'
    assert command(words, windows=False) == r"init 'C:\My Park\a.campaign' --rank tiger,pig"
