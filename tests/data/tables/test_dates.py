import numpy as np
import pytest

from strate.data.tables.dates import moment_readings, parse_moment

TEXTS = [
    *("2024-02-29 13:45", "1969-12-31T23:59:59", "2024-01-02T03:04:05.25Z", "9999-12-31 23:59:59"),
    *("2024-01-02 03:04:05.123456+00:00", "2024-01-02 03:04:05+02:00", "2024-01-02"),
    *("01/02/2024 10:00", " 2024-01-02 03:04", "0000-01-01 00:00", "today", "NaT"),
]


@pytest.mark.parametrize("odd", [[], ["2023-02-30 10:00"], ["2024-01-02 24:00:00"]])
def test_many_moments_are_read_as_each_is_alone(odd):
    texts = TEXTS + odd
    np.testing.assert_allclose(
        moment_readings(texts), list(map(parse_moment, texts)), rtol=0, atol=1e-6
    )
    assert moment_readings(texts)[1].tolist() == [-1, -1]
