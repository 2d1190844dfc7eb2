from datetime import date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from blog_topics.text.dates import means_no_date, parse_date, settle_dates

NOON = int(datetime(2024, 3, 1, 12).timestamp())


@pytest.mark.parametrize(
    "written",
    ["0001-01-01", "0001-01-01T00:00:00Z", "0000-00-00 00:00:00", "Mon, 01 Jan 0001 00:00:00 +0000"],
)
def test_the_year_one_is_no_date_and_no_mistake(written):
    assert (parse_date(written), means_no_date(written), settle_dates([written])) == (None, True, [""])


@pytest.mark.parametrize(
    "written",
    [
        "2024-3-1",
        "2024/03/01 9:30 PM",
        "2024.3.1",
        "20240301",
        "２０２４／３／１",
        "2024 年 3 月 1 号",
        "2024年3月1日 星期五 09:30",
        "2024-03-01T23:30:00-08:00",
        "2024-03-01 8:00:00 +0800",
        "Fri, 01 Mar 2024 23:30:00 CST",
        "March 1st, 2024",
        "1-Mar-24",
    ],
)
def test_spellings_of_one_day(written):
    assert parse_date(written) == "2024-03-01"


@pytest.mark.parametrize("written", ["2024-03", "2024.3", "2024/3", "2024年3月", "March 2024"])
def test_a_month_gets_no_day(written):
    assert parse_date(written) == "2024-03"


@pytest.mark.parametrize(
    "written",
    [
        "",
        "May",
        "May 32",
        "Aug 20",
        "8月20日",
        "2024",
        "2024年",
        "202412",
        "20:24",
        "26年8月20日",
        "2024 notes",
    ],
)
def test_no_part_of_a_date_is_made_up(written):
    assert parse_date(written) is None


@pytest.mark.parametrize(
    "written", ["01/02/2024", "1.2.2024", "01-02-24", "2024-02-30", "2024/13/01", "2024-13-01"]
)
def test_an_ambiguous_or_impossible_date_is_not_guessed(written):
    assert parse_date(written) is None


@given(
    st.dates(date(1900, 1, 1), date(2099, 1, 1)),
    st.sampled_from(["{0}/{1}/{2}", "{0}.{1}.{2}", "{0}年{1}月{2}日", "{3}T08:00:00+08:00", "{3:%d %b %Y}"]),
)
def test_any_day_reads_back(day, spelling):
    assert parse_date(spelling.format(day.year, day.month, day.day, day)) == day.isoformat()


@pytest.mark.parametrize(
    ("column", "settled"),
    [
        (["08/03/2025", "21/10/2025"], ["2025-03-08", "2025-10-21"]),
        (["08/03/2025 9:30 PM", "10/21/2025"], ["2025-08-03", "2025-10-21"]),
        (["08.03.25", "21.10.25", ""], ["2025-03-08", "2025-10-21", ""]),
        (["08/03/2025", "2025-10-21"], ["08/03/2025", "2025-10-21"]),
        (["08/03/2025", "21/10/2025", "10/21/2025"], ["08/03/2025", "2025-10-21", "2025-10-21"]),
        (["08/03/2025", "31/02/2025"], ["08/03/2025", "31/02/2025"]),
        (["45352", "45352.75", "45352,5", "2024"], ["2024-03-01"] * 3 + ["2024"]),
        ([str(NOON), f"{NOON}000", "0"], ["2024-03-01", "2024-03-01", ""]),
        (["March 3, 2024 3:30 PM (GMT+8) → March 5, 2024", "2024年3月3日 下午3:30"], ["2024-03-03"] * 2),
    ],
)
def test_a_column_is_settled_once(column, settled):
    assert settle_dates(column) == settled


@given(
    st.lists(st.dates(date(2000, 1, 1), date(2068, 1, 1))),
    st.sampled_from(["%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y"]),
)
def test_one_clear_date_settles_every_other(days, form):
    days.append(date(2025, 10, 21))
    assert settle_dates([day.strftime(form) for day in days]) == [day.isoformat() for day in days]
