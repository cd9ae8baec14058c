"""Logs as people save and type them all give the same records."""

import csv
import datetime
import zipfile

import numpy as np
import pytest
import xlsxwriter

from rankedcucb import InputError
from rankedcucb.files import sheets
from rankedcucb.files.dates import date_of
from rankedcucb.files.dialect import Dialect
from rankedcucb.files.formats import delimited, workbook
from rankedcucb.files.log import LogColumns, read_efforts, read_log
from rankedcucb.files.table import Table
from rankedcucb.files.zones import read_zone

IDS = ["007", "7", "NA", "Rivière"]
CLEAN = """date,location,effort,finds
2025-06-02,007,1.5,0
2025-06-19,7,1200,2
2025-07-01,Rivière,3,1
"""
RIGHT = [
    ("007", "2025-06-02", 1.5, 0),
    ("7", "2025-06-19", 1200, 2),
    ("Rivière", "2025-07-01", 3, 1),
]


def read(path, zone=None, **dialect):
    log = read_log(path, IDS, LogColumns(), id_name="id", zone=zone, dialect=Dialect(**dialect))
    return [(IDS[i], str(date_of(day)), e, f) for i, day, _, e, f in log.rows.tolist()]


def column(write, name, cells, separator=",", **options):
    """What is read when one column of a log holds `cells`."""
    usual = {"location": "7", "date": "2025-01-01", "effort": "1", "finds": "0"}
    rows = [usual, *[(usual | {name: f'"{cell}"'}).values() for cell in cells]]
    text = "\n".join(separator.join(row) for row in rows)
    return [row[list(usual).index(name)] for row in read(write("log.csv", text), **options)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ";").replace(".", ",").replace("1200", "1.200"),
        CLEAN.replace(",", ", "),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("1200", '"1,200"').replace(",7,", ",7.0,").replace("Rivière", "RIVIÈRE"),
        CLEAN.replace("date,location,effort", " Date ,LOCATION,Effort (km)"),
        "sep=,\n" + CLEAN,
        'Patrols, June\n"Date of issue:",2025-07-04\n,,,\n' + CLEAN.replace("0\n", "0\n,,,\n\n"),
        CLEAN + "Total,,1204.5,3\n",
        CLEAN.replace("finds\n", "finds\n,,(km),(count)\n"),
    ],
)
def test_saved_forms(write, text, encoding):
    assert read(write("log.csv", text, encoding)) == RIGHT


def test_workbook_with_typed_cells_on_a_later_sheet(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "log.xlsx", {"default_date_format": "dd/mm/yy"}) as book:
        book.add_worksheet("Notes").write_row(0, 0, ["About", "this", "file", "and", "more"])
        sheet = book.add_worksheet("Log")
        sheet.write_row(2, 1, ["date", "location", "effort", "finds"])
        sheet.write_row(3, 1, [datetime.date(2025, 6, 2), "007", "1,5", False])
        sheet.write_row(4, 1, ["19 June 2025", 7, 1.234, 2])
    assert read(tmp_path / "log.xlsx") == [RIGHT[0], ("7", "2025-06-19", 1.234, 2)]


@pytest.mark.parametrize("in_may", ["finds", "No. found"])
def test_a_log_on_two_sheets_needs_a_choice(tmp_path, in_may):
    with xlsxwriter.Workbook(path := tmp_path / "log.xlsx") as book:
        for name, effort, finds in (("May", 1, in_may), ("June", 2, "finds")):
            sheet = book.add_worksheet(name)
            sheet.write_row(0, 0, ["date", "location", "effort", finds])
            sheet.write_row(1, 0, ["2025-06-02", "NA", effort, 0])
    with pytest.raises(InputError, match=r'"May", "June".*--sheet'):
        read(path)
    assert read(path, sheet="june") == [("NA", "2025-06-02", 2, 0)]


@pytest.mark.parametrize(
    "text",
    [
        "2024-03-18", "2024/3/18", "20240318", "18/03/2024", "3/18/24", "18.3.2024", "18-Mar-24",
        "Mar 18, 2024", "Monday, 18th March 2024", "18 de marzo de 2024", "2024年3月18日", "45369",
        "2024-03-18T23:10:05.2+03:00", "3/18/2024 8:05\u202fPM", "1710763200", "２０２４-03-18",
    ],
)  # fmt: skip
def test_spellings_of_a_date(write, text):
    assert column(write, "date", [text]) == ["2024-03-18"]


@pytest.mark.parametrize("text", ["2011-09", "9/2011", "Sep 2011", "Sep-11", "201109"])
def test_spellings_of_a_month(write, text):
    path = write("log.csv", f"month,id,km,found\n{text},7,1,no")
    (record,) = read_log(path, IDS, LogColumns(), id_name="id", dialect=Dialect()).rows
    assert [str(date_of(record[end])) for end in ("first", "last")] == ["2011-09-01", "2011-09-30"]


def test_a_date_spread_over_columns(write):
    assert read(write("a.csv", "year,month,day,id,km,found\n2025,6,2,007,1.5,0")) == RIGHT[:1]
    assert read(write("b.csv", "Year,Month,id,km,found\n2025,July,Rivière,3,1")) == RIGHT[2:]


def test_date_order_is_settled_for_the_whole_column(write):
    assert column(write, "date", ["03/04/2026", "13/04/2026"]) == ["2026-04-03", "2026-04-13"]
    assert column(write, "date", ["03/04/2026", "03/14/2026"]) == ["2026-03-04", "2026-03-14"]
    assert column(write, "date", ["03/04/2026"], date_order="month-first") == ["2026-03-04"]


def test_a_stated_offset_is_moved_to_the_parks_zone(write):
    stamps = ["2024-03-31T22:00:00Z", "2024-03-31 22:00"]
    assert column(write, "date", stamps, zone=read_zone("africa/nairobi")) == [
        "2024-04-01",
        "2024-03-31",
    ]


@pytest.mark.parametrize(
    ("cells", "options", "values"),
    [
        (["1 234,5", "1.234,5", "1,234.5", "1'234.5", "1.2345e3"], {}, [1234.5] * 5),
        (["1,234", "2,5"], {}, [1.234, 2.5]),
        (["1,234", "2.5"], {}, [1234, 2.5]),
        (["1.234"], {}, [1.234]),
        (["1,234"], {"separator": ";"}, [1.234]),
        (["1,234"], {"decimal": "point"}, [1234]),
        (["2 km", "0", "3.5km"], {}, [2, 0, 3.5]),
    ],
)
def test_spellings_of_numbers(write, cells, options, values):
    assert column(write, "effort", cells, **options) == values


@pytest.mark.parametrize(
    ("name", "cells", "message"),
    [
        ("effort", ["1", "-2"], r'log.csv, row 3, column "effort": "-2" is negative. Enter'),
        ("effort", [""], "row 2.*is empty"),
        ("effort", ["inf"], "not a number"),
        ("effort", ["2 km", "500 m"], "not a number"),
        ("effort", ["1,234"], "could be 1234.*--decimal"),
        ("finds", ["NA"], "not a number"),
        ("finds", ["1.5"], "not a whole number"),
        ("location", ["7", "070", "07"], r'row 3.*"070".*2 rows at 2 unknown.*--skip-unknown'),
        ("location", ["7", ""], "row 3.*is empty"),
        ("date", ["03/04/2026"], "--date-order"),
        ("date", ["13/04/2026", "04/13/2026"], "row 2.*row 3"),
        ("date", ["2026-01-03", "2026-11-03", "13/03/2026"], "row 2.*swapped by a spreadsheet"),
        ("date", ["26-03-14", "26-03-15"], "may have its year first"),
        ("date", ["14-Mar"], "with a year"),
        ("date", ["March 14"], "with a year"),
        ("date", ["2026-02-30"], "not a date"),
        ("date", ["2026-02-03 25:00"], "time"),
    ],
)
def test_bad_cells_are_named(write, name, cells, message):
    with pytest.raises(InputError, match=message):
        column(write, name, cells)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("date,location,effort,finds\n", "no rows"),
        (CLEAN.replace("1.5", "1,5"), "row 2 has 5 cells"),
        (CLEAN.replace("007", '"007'), "quotation mark"),
        (CLEAN.replace("effort", "time spent"), "--effort"),
        (
            'Title\n\ndate,location,effort,finds,note\n2025-01-01,7,1,0,"a\nb"\n2025-01-01,7,x,0,',
            "row 6",
        ),
        (np.random.default_rng(0).bytes(3000), "not a text table"),
    ],
    ids=range(7),
)
def test_bad_files_are_named(write, content, message):
    with pytest.raises(InputError, match=message):
        read(write("log.csv", content))


def test_an_archive_is_judged_by_what_it_unpacks_to(tmp_path, monkeypatch):
    with zipfile.ZipFile(path := tmp_path / "log.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("sheet.xml", bytes(200_000))
    monkeypatch.setattr(sheets, "MAX_BYTES", 100_000)
    with pytest.raises(InputError, match="the limit is"):
        read(path)


@pytest.mark.parametrize("name", ["plan.csv", "plan.xlsx"])
def test_written_ids_stay_text_and_read_back(tmp_path, name):
    ids = ["=1+1", "'a", "@x", "-5", "+a", "007", "7", 'a,"b"', "老虎", "{=A1}"]
    writer = delimited.write if name.endswith("csv") else workbook.write
    writer(path := tmp_path / name, {"location": ids, "effort": list(range(len(ids)))})
    assert read_efforts(path, ids, id_name="id", dialect=Dialect()).tolist() == list(
        range(len(ids))
    )
    if writer is delimited.write:
        cells = [row[0] for row in csv.reader(path.read_text("utf-8-sig").splitlines())]
        assert [cell for cell in cells if cell[0] in "=+-@"] == ["-5"]
    else:
        assert b"<f" not in zipfile.ZipFile(path).read("xl/worksheets/sheet1.xml")


def test_the_quick_reader_and_the_careful_one_agree(tmp_path, monkeypatch):
    rng, path = np.random.default_rng(0), tmp_path / "t.csv"
    usual, odd = (
        ["a", "7", "", " b ", '"c"', ' " d"', "虎", '""'],
        ['"e,f"', '"g\nh"', 'i"j', '"k""l"'],
    )

    def read():
        table = Table.read(path, ["x", "y", "z"], Dialect())
        columns = table.load(table.names, checksum=True).values()
        return [(list(c.cells), c.rows.tolist()) for c in columns], table.checksum

    for _ in range(60):
        choices = usual * 9 + odd * int(rng.integers(2))
        widths = rng.choice([3, 0, 2], 30, p=[0.92, 0.06, 0.02])
        lines = ["A title", "x,y,z", *(",".join(rng.choice(choices, w)) for w in widths), "1,2,3"]
        path.write_bytes(rng.choice(["\n", "\r\n", "\r"]).join(lines).encode())
        with monkeypatch.context() as patch:
            patch.setattr(delimited, "BLOCK", 40)
            quick = read()
            patch.setattr(delimited, "_columns", lambda *_: None)
            assert quick == read()


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (
            '2025-01-02,A,5,1,"\n2025-01-03,A,9,2,"',
            "row 3: a quotation mark there and one in row 4",
        ),
        ('2025-01-02,A,5,1,"open\n2025-01-03,A,9,2,', "row 3: a quotation mark is not closed"),
        ("2025-01-02,A,2,5,0,\n2025-01-03,A,9,2,", "row 3 has 6 cells"),
    ],
)
def test_a_slip_that_would_swallow_or_shift_cells_is_refused(write, rows, cause):
    with pytest.raises(InputError, match=cause):
        read(write("log.csv", f"date,id,km,finds,note\n2025-01-01,A,1,0,\n{rows}"))


def test_a_template_with_only_units_and_totals_has_no_rows(write):
    with pytest.raises(InputError, match="no rows"):
        read(write("log.csv", "date,id,km,finds\n,,km,count\nTotal,,0,0"))


@pytest.mark.parametrize(
    ("cells", "days"),
    [
        (["2026-03-04", "18/03/2026"], ["2026-03-04", "2026-03-18"]),
        (["15-11-25", "15-12-25", "15-01-26"], ["2025-11-15", "2025-12-15", "2026-01-15"]),
    ],
)
def test_dates_that_only_resemble_a_slip_are_read(write, cells, days):
    assert column(write, "date", cells) == days


def notes(path):
    return " ".join(read_log(path, IDS, LogColumns(), id_name="id", dialect=Dialect()).table.notes)


def test_what_is_not_read_is_named(write, tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "log.xlsx") as book:
        book.add_worksheet("Sums").write_row(0, 0, ["location", "effort", "finds"])
        sheet = book.add_worksheet("Log")
        sheet.write_row(0, 0, ["date", "location", "effort", "snares", "camps", "year", "team"])
        sheet.write_row(1, 0, ["2025-06-02", "NA", 1, 0, 4, 2025, "B"])
    assert 'read the sheet "Log", and not "Sums"' in notes(path)
    assert 'Not read: "camps". ' in notes(path) and '"snares,camps" to --finds' in notes(path)
    assert notes(write("log.csv", CLEAN)) == ""


def test_a_total_is_checked_against_its_rows(write):
    assert "add up" not in notes(write("log.csv", CLEAN + "Total,,1205,3"))
    said = notes(write("log.csv", CLEAN + "Total,,1204.5,7"))
    assert '"finds" is 7, but its rows add up to 3' in said and '"effort"' not in said


def test_a_period_moves_no_date_that_can_be_read(write):
    def days(text, period):
        given = LogColumns(period=period)
        log = read_log(write("log.csv", text), IDS, given, id_name="id", dialect=Dialect())
        return {str(date_of(day)) for day in log.rows["first"]}

    with pytest.raises(InputError, match=r'row 4.*"2025-07-01" is not in 2025-06'):
        days(CLEAN, "2025-06")
    assert days(CLEAN.replace("07-01", "06-30"), "2025-06") == {"2025-06-01"}
    assert days(CLEAN.replace("2025-", ""), "2025-06") == {"2025-06-01"}


def test_the_checksum_tells_where_cells_end(write):
    tables = [
        Table.read(write(name, f"km\n{cells}"), ["km"], Dialect())
        for name, cells in (("a.csv", "1\n12"), ("b.csv", "11\n2"))
    ]
    for table in tables:
        table.load(["km"], checksum=True)
    assert tables[0].checksum != tables[1].checksum


def test_a_list_in_another_column_makes_no_thousands_of_decimals(write):
    text = 'location,date,effort,finds,with\n7,2025-01-01,2.345,0,"3,7"\n'
    with pytest.raises(InputError, match="could be 2345 or 2 and a fraction"):
        read(write("log.csv", text))
    with pytest.raises(InputError, match="could be 2345 or 2 and a fraction"):
        read(write("log.csv", "location;date;effort;finds;rangers\n7;2025-01-01;2.345;0;3,7"))


@pytest.mark.parametrize(
    ("header", "unit"),
    [
        ("Hours (h:min)", "hours"),
        ("Hours patrolled", "hours"),
        ("Distance (metres walked)", "metres"),
        ("km per day", "km"),
        ("km/day", "km"),
        ("km on patrol days", "km"),
        ("km_day", "km"),
        ("Team 1 days", "days"),
        ("Effort per cell (hours)", "hours"),
        ("km (per day)", "km"),
        ("Time (mm:ss)", "minutes"),
        ("Km in last 30 days", "km"),
        ("Distance (m) walked", "metres"),
        ("Day patrols", None),
        ("Visits (30 days)", None),
        ("visits_per_day", None),
    ],
)
def test_a_unit_may_stand_anywhere_in_a_header(write, header, unit):
    path = write("log.csv", f"location,date,{header},finds\n7,2025-01-01,2,0\n")
    assert (
        read_log(path, IDS, LogColumns(effort=header), id_name="id", dialect=Dialect()).unit == unit
    )


@pytest.mark.parametrize(
    ("dates", "is_refused"),
    [
        (["2026-01-14", "?"], True),
        (["04/05/2026"], True),
        (["05/03/2026", "03/11/2026"], True),
        (["25/03/2026", "03/04/2026"], True),
        (["2026-03-02", "?", ""], False),
        (["03/04/2026"], False),
        (["2026-02-28T23:00Z"], False),
        (["2026-02-28"], True),
    ],
)
def test_an_unreadable_date_lets_no_other_be_moved(write, dates, is_refused):
    path = write(
        "log.csv", "\n".join(["location,date,effort,finds", *(f"7,{d},1,0" for d in dates)])
    )
    try:
        read_log(path, IDS, LogColumns(period="2026-03"), id_name="id", dialect=Dialect())
        refusal = ""
    except InputError as error:
        refusal = str(error)
    assert ("is not in 2026-03" in refusal) == is_refused == bool(refusal)


@pytest.mark.parametrize(
    ("header", "cells", "day"),
    [
        ("year,month,day", "26,3,24", "2026-03-24"),
        ("year,month,day", "26,3,26", "2026-03-26"),
        ("year,month,day", "98,3,24", "1998-03-24"),
        ("Week", "2026-09", "2026-02-23"),
        ("Week", "09/2026", "2026-02-23"),
        ("week", "2026-02-24", "2026-02-24"),
    ],
)
def test_a_dates_header_says_how_to_read_it(write, header, cells, day):
    assert read(write("log.csv", f"location,{header},effort,finds\n7,{cells},1,0"))[0][1] == day


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,date,Effort (foot),Effort (car),finds\n7,2025-03-02,2.5,9.5,0", "more than one"),
        ("id,Date (entered),Date (patrol),km,finds\n7,2025-04-02,2025-03-02,1,0", "more than one"),
        ("id,year,month,day,km,finds\n7,2025,3,2,1,0\n7,2025,,5,1,0", '"month": the cell is empty'),
        (
            "id,year,month,day,km,finds\n7,2025,Mar,2,1,0\n7,,Mar,23,1,0",
            '"year": the cell is empty',
        ),
    ],
)
def test_a_log_that_could_be_read_two_ways_is_refused(write, text, message):
    with pytest.raises(InputError, match=message):
        read(write("log.csv", text))


def test_a_plain_header_goes_before_a_qualified_one(write):
    text = "id,date,Effort (planned),Effort,finds\n007,2025-06-02,9,1.5,0"
    assert read(write("log.csv", text)) == RIGHT[:1]


@pytest.mark.parametrize(
    ("columns", "kinds"),
    [("Snares (active),Snares (old)", ["snares (active)", "snares (old)"]),
     ("Finds (snares),Finds (camps)", ["snares", "camps"])],
)  # fmt: skip
def test_brackets_may_tell_kinds_apart(write, columns, kinds):
    path = write("log.csv", f"id,date,km,{columns}\n7,2025-03-02,1,2,3")
    log = read_log(path, IDS, LogColumns(finds=columns), id_name="id", dialect=Dialect())
    assert [log.rows[f"finds:{kind}"][0] for kind in kinds] == [2, 3]


def test_a_logs_header_may_name_its_clock(write):
    path = write("log.csv", "id,Timestamp (UTC),km,finds\n7,2025-03-31 22:30,1,0")
    assert read(path, read_zone("UTC+3"))[0][1] == "2025-04-01"


def test_dates_that_a_program_has_put_at_midnight_stay_on_their_days(write):
    stamps = ["2025-03-01T00:00:00Z", "2025-03-02T00:00:00Z"]
    assert column(write, "date", stamps, zone=read_zone("UTC-5")) == ["2025-03-01", "2025-03-02"]


@pytest.mark.parametrize("header", ["hours", "Effort (ft)", "Effort (seconds)", "DistanceM"])
def test_a_plan_in_another_unit_is_refused(write, header):
    path = write("plan.csv", f"id,{header}\n7,2")
    with pytest.raises(InputError, match="this campaign's effort is in km"):
        read_efforts(path, IDS, id_name="id", effort=header, unit="km", dialect=Dialect())


def test_a_file_that_says_it_is_utf8_is_read_so_beside_others(tmp_path):
    (path := tmp_path / "log.csv").write_text(CLEAN, "utf-8-sig")
    assert read(path, encoding="cp1250") == RIGHT


def test_rows_above_a_second_header_are_not_taken_for_titles(write):
    text = f"{CLEAN}date,location,effort,finds,notes\n2025-08-01,7,1,0,wet"
    with pytest.raises(InputError, match="a header in row 1, and another in row 5"):
        read(write("log.csv", text))


@pytest.mark.parametrize("label", ["Total général", "Total Geral", "Gesamtergebnis", "Total (all)"])
def test_a_row_of_totals_may_have_a_spreadsheets_own_label(write, label):
    assert read(write("log.csv", f"{CLEAN}{label},,1204.5,3")) == RIGHT


def test_a_list_does_not_make_thousands_of_a_decimal(write):
    text = "id;date;km;finds;who;lon\n7;2025-03-04;2.345;1;3,7;36.0045"
    with pytest.raises(InputError, match="could be 2345"):
        read(write("log.csv", text))


def test_a_unit_is_seen_however_late_it_comes(write):
    path = write(
        "log.csv", "id,date,effort,finds\n" + "7,2025-03-04,0,0\n" * 150 + "7,2025-03-05,800 m,0"
    )
    with pytest.raises(InputError, match="is in metres"):
        read_log(path, IDS, LogColumns(), id_name="id", unit="km", dialect=Dialect())


def test_a_spreadsheets_month_is_the_whole_month(write):
    path = write("log.csv", "id,month,km,finds\n7,2024-03-01,1,0")
    (row,) = read_log(path, IDS, LogColumns(), id_name="id", dialect=Dialect()).rows
    assert str(date_of(row["last"])) == "2024-03-31"


def test_a_whole_date_goes_before_its_parts(write):
    text = "id,Year,Month,Patrol Date,km,finds\n007,2025,6,2025-06-02,1.5,0"
    assert read(write("log.csv", text)) == RIGHT[:1]


def test_a_row_of_totals_may_come_first(write):
    assert read(write("log.csv", CLEAN.replace("\n", "\nTotal,,1204.5,3\n", 1))) == RIGHT


def test_a_second_header_is_no_unknown_location(write):
    path = write("log.csv", f"{CLEAN}date,location,finds,effort\n2025-08-01,7,1,7")
    with pytest.raises(InputError, match="is a second header"):
        read_log(path, IDS, LogColumns(skip_unknown=True), id_name="id", dialect=Dialect())


def test_an_early_hour_may_have_a_western_offset(write):
    assert column(write, "date", ["2026-03-14T04:30-05:00"], zone=read_zone("UTC-5")) == [
        "2026-03-14"
    ]


def test_a_stretch_of_time_beside_a_date_is_no_offset(write):
    with pytest.raises(InputError, match="cannot be read"):
        column(write, "date", ["2026-03-31 08:00-10:00"])
