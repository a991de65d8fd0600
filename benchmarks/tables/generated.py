"""Tables made from known rules, each with a difficulty that real tables have."""

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn import datasets


def _frame(X, y):
    return pd.DataFrame(X).add_prefix("x"), pd.Series(y)


def _levels(rng, n_levels, n_rows):
    """Codes of which a few are common and most are rare."""
    shares = 1 / np.arange(2, n_levels + 2)
    return rng.choice(n_levels, n_rows, p=shares / shares.sum())


def _text(codes):
    return pd.Series(codes).map("level {}".format)


def rules(n_rows=4000):
    """Sharp thresholds on 6 of 20 skewed columns."""
    rng = np.random.default_rng(1)
    z = rng.normal(size=(n_rows, 20))
    odds = 3.0 * ((z[:, 0] > 0.3) & (z[:, 1] < 0.5)) - 2.5 * (z[:, 2] > 1) - 1.5
    odds += 2.5 * ((np.abs(z[:, 3]) < 0.4) & (z[:, 4] > -0.5)) + 0.5 * z[:, 5]
    return _frame(np.exp(z), rng.random(n_rows) < expit(odds))


def shops(n_rows=8000):
    """Sales by shop (2,000 levels) and product (300), with gaps in the price."""
    rng = np.random.default_rng(2)
    shop, product = _levels(rng, 2000, n_rows), _levels(rng, 300, n_rows)
    price, week = rng.lognormal(size=n_rows), rng.integers(52, size=n_rows)
    sales = rng.normal(size=2000)[shop] + rng.normal(size=300)[product] + np.sin(week / 8)
    sales += -rng.uniform(size=300)[product] * np.log(price) + 0.7 * rng.normal(size=n_rows)
    price[rng.random(n_rows) < 0.1] = np.nan
    columns = {"shop": _text(shop), "product": _text(product), "price": price, "week": week}
    return pd.DataFrame(columns), pd.Series(sales)


def survey(n_rows=1500):
    """Weak additive effects among 40 mostly useless answers, and a rare class."""
    rng = np.random.default_rng(3)
    scores, answers = rng.integers(1, 8, (n_rows, 20)), rng.integers(5, size=(n_rows, 20))
    odds = (scores[:, :5] - 4) @ rng.normal(0, 0.25, 5) - 2.2
    odds += sum(rng.normal(0, 0.6, 5)[answers[:, column]] for column in range(5))
    X, y = _frame(scores, rng.random(n_rows) < expit(odds))
    return X.assign(**{f"q{i}": _text(column) for i, column in enumerate(answers.T)}), y


def claims(n_rows=6000):
    """A heavy-tailed amount that is often zero, from effects that multiply."""
    rng = np.random.default_rng(4)
    age, power = rng.integers(18, 85, n_rows), rng.gamma(6, 15, n_rows)
    region, use = _levels(rng, 80, n_rows), rng.integers(4, size=n_rows)
    rate = np.exp(0.9 * (age < 25) + 0.006 * power + rng.normal(0, 0.5, 80)[region] + 0.3 * use)
    amount = rng.gamma(2 * rng.poisson(0.4 * rate) + 1e-9, 400).round()
    X, y = _frame(rng.normal(size=(n_rows, 6)), amount)
    return X.assign(age=age, power=power, region=_text(region), use=_text(use)), y


def tariffs(n_rows=5000):
    """Four classes from a random decision tree on 8 of 14 columns, a tenth of them at random."""
    rng = np.random.default_rng(5)
    X, node = rng.uniform(size=(n_rows, 14)), np.ones(n_rows, int)
    columns, cuts = rng.integers(8, size=32), rng.uniform(0.25, 0.75, 32)
    for _ in range(5):
        node = 2 * node + (X[np.arange(n_rows), columns[node]] > cuts[node])
    y = rng.integers(4, size=64)[node]
    return _frame(X**2, np.where(rng.random(n_rows) < 0.1, rng.integers(4, size=n_rows), y))


def friedman(n_rows=3000):
    """A smooth function of 5 of 20 columns."""
    return _frame(*datasets.make_friedman1(n_rows, 20, noise=1.0, random_state=6))


def clusters(n_rows=3000):
    """Three classes of three clusters each, in 8 of 30 columns."""
    shape = {"n_informative": 8, "n_classes": 3, "n_clusters_per_class": 3}
    return _frame(*datasets.make_classification(n_rows, 30, **shape, flip_y=0.05, random_state=7))
