import pytest

from tests.extraction.pages import json_ld


@pytest.mark.parametrize(
    ("html", "start", "end"),
    [
        ("<p>June 10–12, 2025", "2025-06-10", "2025-06-12"),
        ("<p>Berlin 10-12 June 2025", "2025-06-10", "2025-06-12"),
        ("<p>Dec 30 – Jan 2, 2026", "2025-12-30", "2026-01-02"),
        ("<p>Date: 3rd & 4th October 2025", "2025-10-03", "2025-10-04"),
        ("<p>Du 28 juin au 2 juillet 2025", "2025-06-28", "2025-07-02"),
        ("<p>05.03. – 07.03.2025", "2025-03-05", "2025-03-07"),
        ("<p>2025年3月5日～7日", "2025-03-05", "2025-03-07"),
        ("<p>5 March 2025", "2025-03-05", None),
        ("<p>Closing date: 5 March 2025", None, None),
        ("<p>5–7 March 2025, 9am–5pm", "2025-03-05T09:00:00", "2025-03-07T17:00:00"),
        ("<p>5 March 2025, 10 pm – 2 am", "2025-03-05T22:00:00", "2025-03-06T02:00:00"),
        ("<p>5 July 2025<p>7 – 9 pm ET", "2025-07-05T19:00:00-04:00", "2025-07-05T21:00:00-04:00"),
        ("<p>Date: 5 July 2025<p>Start: 8 pm<p>End: 11 pm", "8 pm", "11 pm"),
        ("<p>Date: 5 July 2025<p>Time: 9:00-5:00", "2025-07-05T09:00:00", "2025-07-05T17:00:00"),
        (
            "<time datetime=2025-05-01T18:00>6pm</time> – <time datetime=2025-05-01T20:00>8pm</time>",
            "2025-05-01T18:00:00",
            "2025-05-01T20:00:00",
        ),
    ],
)
def test_an_event_has_the_ends_of_its_range(extract, html, start, end):
    assert extract(f"<h1>Fair</h1>{html}", {"start": "string", "end": "string"}).data == {"start": start, "end": end}


def test_hours_are_joined_to_a_day_only_where_a_time_is_wanted(extract):
    html = "<h1>Fair</h1><p>Datum: 12.04.2025<p>Beginn: 20:00 Uhr<p>Ende: 22 Uhr<p>Venue: Hall"
    data = extract(html, {"start_date": "string", "start": "date-time", "end": "date-time"}).data
    assert list(data.values()) == ["2025-04-12", "2025-04-12T20:00:00+00:00", "2025-04-12T22:00:00+00:00"]
    assert extract(html).data["type"] == "event"


@pytest.mark.parametrize(
    ("html", "low", "high"),
    [
        ("Salary: Up to £45,000", None, 45000),
        ("Salary: From £30,000", 30000, None),
        ("Salary: £30,000 and 25 days holiday", 30000, 30000),
        ("Salary: Competitive + 25 days holiday", None, None),
        ("Salary: Grade 7: £38,205 to £44,263", 38205, 44263),
        ("Salaire: 45-55 k€", 45000, 55000),
        ("Salary: 50 000 až 70 000 Kč", 50000, 70000),
        ("Salary: Grade 7 ab 15 €", 15, None),
        ("Salary: $900 - $1.2k", 900, 1200),
        ("Salary: $50,000 TO $70,000", 50000, 70000),
        ("$18 - $22 an hour", 18, 22),
        ("$49 per year", None, None),
        (json_ld({"@type": "JobPosting", "title": "Cook", "baseSalary": {"value": {"minValue": 12}}}), 12, None),
    ],
)
def test_pay_has_only_the_ends_that_are_stated(extract, html, low, high):
    data = extract(f"<h1>Cook</h1><p>{html}", {"salary_min": "number", "salary_max": "number"}).data
    assert data == {"salary_min": low, "salary_max": high}
