"""The benches run, and what they measure on real blogs does not fall back."""

import json

import backtest
import leads
import pytest

from conftest import needs, post
from scripted_server import NEW_TITLES, topics


@pytest.fixture
def case(blog, tmp_path):
    posts = {
        "a.md": post("Leeks", "They bolted.", "2020-01-01"),
        "b.md": post("LATER", "LATER", "2020-08-01"),
        "c.md": post("DRAFT", "DRAFT", "2019-01-01", draft="true"),
    }
    backtest.main(["cut", str(blog.link(posts)), "2020-06-30", str(tmp_path / "case")])
    return tmp_path / "case"


def asked(case, name):
    return (case / f"{name}.prompt.txt").read_text(encoding="utf-8")


def test_the_backtest_leaks_nothing_hides_the_method_and_counts(blog, case, capsys):
    backtest.main(["ask", str(case)])
    assert ("LATER" in asked(case, "author"), (case / "ours-news.prompt.txt").exists()) == (True, False)
    blog.write(case / "author.reply.txt", "I dug them up.")
    backtest.main(["ask", str(case)])
    numbered = "".join(f"{number}. {title}\n" for number, title in enumerate(NEW_TITLES, 1))
    for method in ("ours", "titles", "ours-news", "titles-news"):
        question, is_ours = asked(case, method), method.startswith("ours")
        assert not any(word in question for word in ("LATER", "DRAFT"))
        assert ("dug them up" in question, "bolted" in question) == (method.endswith("news"), is_ours)
        blog.write(case / f"{method}.reply.txt", topics(*NEW_TITLES).content if is_ours else numbered)

    backtest.main(["ask", str(case)])
    methods = [method for method, _ in json.loads((case / "key.json").read_text("utf-8"))]
    assert methods != sorted(methods)
    assert not any(word in asked(case, "editor") for word in ("ours", "LATER"))
    assert ("ours" in asked(case, "hindsight"), "LATER" in asked(case, "hindsight")) == (False, True)
    for judge, mark, favoured in (("editor", "glad", "ours"), ("hindsight", "wanted", "titles")):
        verdicts = [{"number": number, mark: method == favoured} for number, method in enumerate(methods, 1)]
        blog.write(case / f"{judge}.reply.txt", json.dumps(verdicts))
    backtest.main(["count", str(case)])
    assert "| ours | 5 | 5 | 0 | 0 | 0 |\n| titles | 5 | 0 | 0 | 5 | 0 |" in capsys.readouterr().out

    blog.write(case / "editor.reply.txt", json.dumps(verdicts[1:]))
    with pytest.raises(SystemExit, match="one verdict for each"):
        backtest.main(["count", str(case)])


@pytest.mark.slow
def test_floors_for_passages_and_leads_on_real_blogs():
    shares = {name: sum(cases) / len(cases) for name, cases in leads.measure(needs("TEST_BLOGS")).items()}
    assert shares["Covering post among the three passages"] >= 0.9
    assert shares["Unrelated topics shown a passage"] <= 0.1
    assert shares["Open promises listed"] >= 0.6
    assert shares["Look-alikes listed"] <= 0.2
    assert shares["Kept promises listed"] < 0.5
