import pytest

from crawlproject.extraction.values import typed_value

DATE = {"type": "string", "format": "date"}


@pytest.mark.parametrize(
    ("text", "language", "number"),
    [
        ("$1,299.50", "en", 1299.5),
        ("1.299,50 €", "de", 1299.5),
        ("1\u202f299,50 €", "fr", 1299.5),
        ("CHF 1'299.50", "de-CH", 1299.5),
        ("₹1,23,456", "en-IN", 123456),
        ("Rs. 499", "en", 499),
        ("1.299 €", "en", 1299),
        ("49,- €", "de", 49),
        ("19€99", "fr", 19.99),
        ("￥１，２８０", "ja", 1280),
        ("١٢٦ ر.س", "ar", 126),
        ("KWD 1.250", "en", 1.25),
        ("1.250", "en", 1.25),
        ("1.250", "de", 1250),
        ("0,125", "en", 0.125),
        ("2 for $5", "en", 5),
        ("$1.2M", "en", 1200000),
        ("3.5万円", "ja", 35000),
        ("1.2 M followers", "en", 1200000),
        ("1,2 M de vues", "fr", 1200000),
        ("18 K gold", "en", 18),
        ("2700 K bulbs", "en", 2700),
        ("5 M across", "en", 5),
        ("1億2000万円", "ja", 120000000),
        ("₹1.2 Cr", "en-IN", 12000000),
        ("$2.5B", "en", 2500000000),
        ("−4.5 °C", "en", -4.5),
        ("PT1H30M", None, 90),
        ("1.2.3", "en", None),
        ("Call us", "en", None),
        ("No one knows", "en", None),
    ],
)
def test_numbers_are_read_in_their_locale(text, language, number):
    assert typed_value(text, {"type": "number"}, language) == number


@pytest.mark.parametrize(
    ("text", "language", "day"),
    [
        ("March 3rd, 2024", "en", "2024-03-03"),
        ("Montag, 4. März 2024", "de", "2024-03-04"),
        ("1er février 2024", "fr", "2024-02-01"),
        ("5 de enero de 2024", None, "2024-01-05"),
        ("5 марта 2024 г.", "ru", "2024-03-05"),
        ("5 marraskuuta 2024", "fi", "2024-11-05"),
        ("2024. március 5.", "hu", "2024-03-05"),
        ("5th of March 2024", "en", "2024-03-05"),
        ("Issue 3 - 7 March 2024", "en", "2024-03-07"),
        ("2024年3月5日", "ja", "2024-03-05"),
        ("03/04/2024", "en-US", "2024-03-04"),
        ("03/04/2024", "en-GB", "2024-04-03"),
        ("03/04/2024", "en", None),
        ("31.02.2024", "de", None),
        ("2 days ago", "en", None),
        ("March 2024", "en", None),
    ],
)
def test_dates_are_read_unless_they_would_be_a_guess(text, language, day):
    assert typed_value(text, DATE, language) == day


@pytest.mark.parametrize(
    ("raw", "schema", "value"),
    [
        ("4.5", {"type": "integer"}, None),
        ("7", {"type": "number", "maximum": 5}, None),
        (float("nan"), {"type": "number"}, None),
        (True, {"type": "number"}, None),
        ("abc", {"type": "string", "pattern": "^[0-9]+$"}, None),
        ("Nicht auf Lager", {"type": "boolean"}, False),
        ("Currently unavailable", {"type": "boolean"}, False),
        ("Oui", {"type": "boolean"}, True),
        ("Perhaps", {"type": "boolean"}, None),
        ("FULL_TIME", {"enum": ["part-time", "full-time"]}, "full-time"),
        ("Sold out", {"enum": ["in_stock", "out_of_stock"]}, "out_of_stock"),
        ("red or blue", {"enum": ["red", "blue"]}, None),
        ("£4", {"enum": ["USD", "GBP"]}, "GBP"),
        ("../a b", {"type": "string", "format": "uri"}, "https://site.example/a%20b"),
        ("javascript:go()", {"type": "string", "format": "uri"}, None),
        ("May 2, 2025 7:30 PM", {"type": "string", "format": "date-time"}, "2025-05-02T19:30:00+00:00"),
        (["1", "x", "2", "3"], {"type": "array", "items": {"type": "integer"}, "maxItems": 2}, [1, 2]),
        ("free", {"anyOf": [{"type": "number"}, {"type": "string"}]}, "free"),
    ],
)
def test_a_value_is_valid_or_null(raw, schema, value):
    assert typed_value(raw, schema, "en", "https://site.example/shop/") == value


@pytest.mark.parametrize(
    ("text", "time"),
    [
        ("19:30 GMT+01", "19:30:00+01:00"),
        ("19:30 (UTC+5:30)", "19:30:00+05:30"),
        ("7:30 PM -05:00", "19:30:00-05:00"),
        ("10:00:00-05:00", "10:00:00-05:00"),
        ("10:00:00 -0500 (EST)", "10:00:00-05:00"),
        ("10:00-12:00", "10:00:00+00:00"),
        ("7:00-9:00 pm", "19:00:00+00:00"),
        ("11:00 – 1 pm", "11:00:00+00:00"),
        ("10:00 to 2 am", "22:00:00+00:00"),
        ("7 – 9 pm", "19:00:00+00:00"),
        ("- 7 pm", "19:00:00+00:00"),
        ("7.30pm", "19:30:00+00:00"),
        ("19.30 Uhr", "19:30:00+00:00"),
        ("à 20h", "20:00:00+00:00"),
        ("7:30 p. m.", "19:30:00+00:00"),
        ("下午3:00", "15:00:00+00:00"),
        ("at noon", "12:00:00+00:00"),
        ("(2 hrs)", "00:00:00+00:00"),
        ("2 hrs ago", "00:00:00+00:00"),
        ("7 pm EST", "19:00:00-05:00"),
        ("10–12 Uhr MEZ", "10:00:00+01:00"),
        ("10:00 AM PT / 1:00 PM ET", "10:00:00-08:00"),
        ("1 p.m. Eastern Time", "13:00:00-05:00"),
        ("18:00 (Europe/Berlin)", "18:00:00+01:00"),
        ("18:00 (Stage/Left)", "18:00:00+00:00"),
        ("7pm, Central Park", "19:00:00+00:00"),
        ("7pm WEST HALL", "19:00:00+00:00"),
    ],
)
def test_a_time_is_read_with_its_zone(text, time):
    assert typed_value(f"5 March 2024 {text}", {"type": "string", "format": "date-time"}, "en") == f"2024-03-05T{time}"


@pytest.mark.parametrize(
    ("name", "line", "value"),
    [
        ("height_cm", "Height: 12 in", 30.48),
        ("height_cm", 'Height: 1 1/2"', 3.81),
        ("height_cm", "Height: 5 ft 11 in", 180.34),
        ("height_cm", "Height: 5'11\"", 180.34),
        ("height_cm", "Height: 12 in total", 12),
        ("height_in", "Height: 12 in tall", 12),
        ("height_cm", "Height: H120 cm", 120),
        ("height_cm", "Height: 120 cms", 120),
        ("box_w", "Box W: 30 cm", 30),
        ("change_percent", "Change: ▼ -3.5%", -3.5),
        ("sales_last_12_months", "Sales last 12 months: $500", 500),
        ("total_time", "Total time: 10 min (plus 2 hours chilling)", 130),
        ("height_m", "Height: 180 centimeters", 1.8),
        ("height_m", "Height: 1'200 m", 1200),
        ("weight_kg", "Weight: 2 lb 4 oz", 1.0206),
        ("weight_kg", "Weight: 1 kg (1000 g)", 1),
        ("weight_kg", "Weight: 450 г", 0.45),
        ("weight_kg", "Weight: 2 tons", None),
        ("weight_kg", "Weight: 11 st 4 lb", 71.6676),
        ("weight_kg", "Weight (lbs): 10", 4.5359),
        ("weight_g", "Weight: 2 x 250 g", None),
        ("weight_oz", "Weight: 171 g (6.03 oz)", 6.03),
        ("width_cm", "Width: 10 x 20 in", 25.4),
        ("height_in", "Height: 254 mm", 10),
        ("mileage_km", "Mileage: 45k miles", 72420.48),
        ("volume_ml", "Volume: 1.5 L", 1500),
        ("ram_gb", "RAM: DDR4 8 GB", 8),
        ("battery_wh", "Battery: 3-cell, 56 Wh", 56),
        ("warranty_months", "Warranty: 2 years", 24),
        ("discount_percent", "Discount: 20%", 20),
        ("discount_percent", "Discount: $20", None),
        ("model_year", "Model year: 2019", 2019),
        ("age_min", "Age min: 18 years", 18),
        ("calories", "Calories: 1046 kJ / 250 kcal", 250),
        ("duration_seconds", "Duration: 3:45", None),
        ("total_time", "Total time: 1 hr 10", 70),
        ("delivery_days", "Delivery: 2 weeks", 14),
        ("delivery_days", "Delivery: 3 business days", 3),
        ("delivery_minutes", "Delivery: 1 h 30 min", 90),
        ("hours_per_day", "Hours per day: 8 hours", 8),
        ("duration", "Duration: 1:30:00", 90),
        ("duration", "Duration: 2 min 30 sec", 2.5),
        ("duration", "Duration: 3 months", None),
        ("total_time", "Total time: 1 1/2 hours", 90),
        ("total_time", "Total time: 1½ hours", 90),
        ("total_time", "Total time: 1h 30 environ", 90),
        ("total_time", "Total time: 1 hour to 2 hours", 120),
        ("total_time", "Total time: 1 hr 15-20 mins", 80),
        ("total_time", "Total time: 45 min (15 min prep)", 45),
    ],
)
def test_a_quantity_is_converted_to_the_unit_of_its_field(extract, name, line, value):
    assert extract(f"<h1>Thing</h1><p>{line}", {name: "number"}).data == {name: value}
