from datetime import date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from blog_topics.sources.entries import Entry, FoundPosts
from blog_topics.text.dates import parse_date, settle_dates

NOON = int(datetime(2024, 3, 1, 12).timestamp())


@pytest.mark.parametrize(
    "written",
    ["0001-01-01", "0001-01-01T00:00:00Z", "0000-00-00 00:00:00", "Mon, 01 Jan 0001 00:00:00 +0000"],
)
def test_the_year_one_is_no_date_and_no_mistake(written):
    found = FoundPosts([Entry("a.md", "Title", written)])
    assert (parse_date(written), found.posts[0].as_post().date, found.warnings) == (None, None, [])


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
    st.lists(st.dates(date(1970, 1, 1), date(2068, 1, 1))),
    st.sampled_from(["%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y"]),
)
def test_one_clear_date_settles_every_other(days, form):
    days.append(date(2025, 10, 21))
    assert settle_dates([day.strftime(form) for day in days]) == [day.isoformat() for day in days]
