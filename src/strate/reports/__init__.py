"""Plots, and the HTML pages that hold them."""

from strate.display import Table
from strate.reports.page import Page

__all__ = ["Page", "Table"]
