import base64
import re
from xml.etree import ElementTree

import strate
from strate.reports import Page, Table

MARKUP = '"><script>alert(1)</script>{{ 7 * 7 }}'


def full_page(text):
    page = Page(text, text)
    for add in (page.heading, page.text, page.code, page.notice):
        add(text)
    page.link(text, text, text)
    page.facts({text: text})
    page.table(Table([text], [[text]], text))
    labels = [text, "日本語", "\x00"]
    strate.plots.confusion_matrix(labels, labels, ax=page.plot(text))
    return page


def test_text_stays_text():
    html = full_page(MARKUP).html()
    assert "<script" not in html
    assert html.count("&lt;script&gt;alert(1)&lt;/script&gt;{{ 7 * 7 }}") == 16


def test_a_page_holds_its_pictures_and_is_the_same_every_time(tmp_path):
    full_page("é\udcff").save(tmp_path / "page.html")
    html = (tmp_path / "page.html").read_text(encoding="utf-8")
    (source,) = re.findall(r'src="([^"]*)"', html)
    picture = base64.b64decode(source.removeprefix("data:image/svg+xml;base64,"))
    assert "日本語" in "".join(ElementTree.fromstring(picture).itertext())
    assert html == full_page("é\udcff").html()
