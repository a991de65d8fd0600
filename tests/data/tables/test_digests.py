import numpy as np
import pytest

from strate.data.tables.digests import count_seen, remember, row_digests
from strate.data.tables.schema import Columns


def test_the_share_of_rows_seen_is_estimated_from_a_sample():
    rows = np.arange(100_000)
    digests = row_digests(Columns((rows // 300)[:, None] / 1, (rows % 300)[:, None]), rows % 2)
    assert len(np.unique(digests)) == len(rows)
    remembered = remember(digests[:60_000])
    assert np.divide(*count_seen(digests[50_000:], remembered)) == pytest.approx(0.2, abs=0.03)
    assert count_seen(digests[60_000:], remembered)[0] == 0
    assert (remember(digests[9_000:60_000], remember(digests[:9_000])) == remembered).all()
