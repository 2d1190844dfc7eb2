"""The page in real Chromium, found on PATH."""

import json
import logging
import re
import shutil
import threading
from datetime import date

import pytest
from werkzeug.serving import make_server

from blog_topics.llm import model
from blog_topics.reporter import Reporter
from blog_topics.sources import site
from blog_topics.web.app import create_app
from blog_topics.workspace import IDEAS, LATELY, MEMORY, POSTS, PUBLISHED
from conftest import KEY, ROOT, post
from loopback import serving
from scripted_server import NEW_TITLES, Says, good_run, refuses, repeats, topics

playwright = pytest.importorskip("playwright.sync_api", reason="the browser tests need the `dev` extra")
expect = playwright.expect
expect.set_options(timeout=20_000)

pytestmark = pytest.mark.slow

QUESTIONS = ["番茄长得怎么样了？", "最近在读什么？"]
ARTICLE = '<div id="js_article"><h1 id="activity-name">{0}</h1><div id="js_content">{0}的正文。</div></div>'
FOLDER = {
    "a.md": post("面包的冬天", "BREAD 天一冷，酵种就不肯醒。", "2026-01-02"),
    "b.md": post("我的缝纫机", "SEWING 它比我还大十岁。", "2026-02-03"),
}


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or pytest.skip("chromium is not on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(blog, browser):
    """Opens the page in a new tab. No tab may raise an error, or load anything from elsewhere."""
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    app = create_app(blog.root, "zh", Reporter())
    served = make_server("127.0.0.1", 0, app, threaded=True)
    threading.Thread(target=served.serve_forever, args=(0.01,), daemon=True).start()
    origin, errors, requests = f"http://127.0.0.1:{served.port}/", [], []
    context = browser.new_context(locale="zh-CN", permissions=["clipboard-read", "clipboard-write"])
    context.set_default_timeout(20_000)
    context.on("weberror", lambda error: errors.append(error.error))
    context.on("request", lambda request: requests.append(request.url))
    context.on("dialog", lambda dialog: dialog.accept())

    def visit(rest=""):
        page = context.new_page()
        page.goto(f"{origin}?token={app.config['TOKEN']}{rest}")
        page.wait_for_selector("#result > *", state="attached")
        return page

    yield visit
    context.close()
    served.shutdown()
    served.server_close()
    assert errors == []
    assert all(request.removeprefix("blob:").startswith(origin) for request in requests)


@pytest.fixture
def page(blog, visit):
    """As after a fresh start."""
    blog.use_sample()
    return visit()


def press(place, name):
    place.get_by_role("button", name=name).first.click()


def go(page, view):
    page.click(f"nav a[href='#{view}']")


def paste(page, selector, text):
    page.evaluate("text => navigator.clipboard.writeText(text)", text)
    page.focus(selector)
    page.keyboard.press("ControlOrMeta+V")


def copied(page):
    expect(page.locator("#copied.good")).to_be_visible()
    return page.evaluate("navigator.clipboard.readText()")


def reply(titles=NEW_TITLES, questions=(), **fields):
    return json.dumps({"topics": [{"title": title, **fields} for title in titles], "questions": questions})


def plan(claim):
    return json.dumps(
        {"titles": ["甲", "乙", "丙"], "claim": claim, "outline": ["开头"], "to_find_out": ["查"]}
    )


def row(page, title):
    return page.locator("main li:visible", has_text=title)


def held_back(server, answer, *then):
    """The model answers when the returned event is set."""
    release = threading.Event()
    server.was_asked.clear()
    server.script = [lambda _: release.wait(60) and answer, *then]
    return release


def with_adopted_topics(blog):
    blog.publish("面包的冬天")
    assistant = blog.assistant
    assistant.answer(reply())
    assistant.mark("adopted", [1, 2])


# From a fresh start to five topics


def test_a_folder_of_word_files_in_nine_actions(blog, page):
    with page.expect_file_chooser() as chooser:
        press(page, "选择文件夹")  # 1
    chooser.value.set_files(ROOT / "tests" / "samples" / "word")  # 2
    press(page, "添加这 2 篇")  # 3
    expect(page.locator("#direction")).to_be_focused()
    press(page, "生成选题")  # 4
    expect(page.locator("#consent")).to_contain_text(re.compile("聊天网页。已发表的标题总会发送"))
    press(page, "发送这些")  # 5
    assert "三个箱子" in copied(page)  # 6 and 7 paste and send it, and 8 copies the reply
    expect(page.locator("#window")).to_contain_text(
        "变成了附件，就在旁边输入这句再发送： 请按附件里的要求回答"
    )
    paste(page, "#reply", reply())  # 9
    expect(page.locator(".card")).to_have_count(5)
    expect(page.locator(".read")).to_contain_text("《家里的玩具是怎么减半的》")
    assert "会议录音" not in blog.read(PUBLISHED)
    press(page, "还有 3 个备选")
    expect(page.locator(".card")).to_have_count(3)


def test_a_wechat_table_with_its_articles_and_reads(blog, page, monkeypatch):
    monkeypatch.setattr(site, "PAUSE_SECONDS", 0)
    reads = {"早饭的十五分钟": 3860, "早饭吃什么": 412, "玩具减半": 377, "睡前故事": 298, "幼儿园第一周": 301}
    with serving() as wechat:
        wechat.pages |= {f"/s/{n}": ARTICLE.format(title) for n, title in enumerate(reads)}
        rows = [f"{t},2026-03-0{n + 1},{reads[t]},{wechat.url}/s/{n}" for n, t in enumerate(reads)]
        table = blog.write("../table.csv", "\n".join(["内容标题,发表日期,阅读人数,内容url", *rows]))
        page.click("#wechat summary")
        expect(page.locator("#wechat")).to_contain_text("数据分析 → 内容分析 → 已通知内容 → 下载数据明细")
        page.set_input_files("#files", table)
        expect(page.locator("#fetch")).to_contain_text(wechat.url.removeprefix("http://"))
        assert wechat.asked == []
        page.click("#fetch")
        expect(page.locator(".found li", has_text="有正文")).to_have_count(5)
    press(page, "添加这 5 篇")
    expect(page.locator("#direction")).to_be_focused()
    press(page, "生成选题")
    press(page, "我的文章都可以")
    assert "玩具减半的正文" in copied(page)
    paste(page, "#reply", reply(source="早饭的十五分钟"))
    expect(page.locator(".card").last).to_contain_text("3,860")
    go(page, "posts")
    expect(row(page, "睡前故事")).to_contain_text("阅读 298")
    go(page, "blog")
    expect(page.locator("button.subject", has_text="早饭")).to_contain_text("2,136")


def test_a_fetch_shows_progress_and_can_be_cancelled(page, monkeypatch):
    monkeypatch.setattr(site, "PAUSE_SECONDS", 60)
    with serving() as wechat:
        wechat.pages |= {f"/s/{n}": ARTICLE.format(f"第{n}篇") for n in (1, 2)}
        paste(page, "#pasted", f"{wechat.url}/s/1\n{wechat.url}/s/2")
        page.click("#fetch")
        expect(page.locator("#step")).to_contain_text("2 / 2")
        page.reload()
        page.click("#cancel")
        expect(page.locator("#progress")).to_be_hidden()
        expect(page.locator("#fetch")).to_be_visible()
        assert "/s/2" not in wechat.asked
        expect(page.locator("#fetch")).to_contain_text("1 篇")


def test_dropped_files_are_corrected_and_unticked_in_the_preview(blog, page):
    page.evaluate("""() => {
      const dataTransfer = new DataTransfer();
      for (const name of ["春天", "夏天"]) {
        dataTransfer.items.add(new File([`${name}到了，该翻地了。`], `${name}.txt`));
      }
      dispatchEvent(new DragEvent("drop", { dataTransfer }));
    }""")
    first = page.locator(".found li").first
    first.get_by_label("标题").fill("翻地记")
    first.get_by_label("日期").fill("前几天")
    page.get_by_role("checkbox", name="夏天").uncheck()
    press(page, "添加这 1 篇")
    expect(page.locator("#brought")).to_contain_text("“前几天”不是日期")
    first.get_by_label("日期").fill("2026年3月5日")
    press(page, "添加这 1 篇")
    expect(page.locator("#toast")).to_contain_text("已添加 1 篇")
    assert [(p.title, p.date) for p in blog.assistant.published()] == [("翻地记", "2026-03-05")]


def test_pasted_posts_are_switched_corrected_and_removed(blog, page):
    paste(page, "#pasted", "春天的菜园\n\n夏天的菜园\n\n秋天的菜园")
    press(page, "这不是文章，是一些标题")
    press(page, "添加这 3 篇")
    expect(page.locator("#pasted")).to_be_focused()
    paste(page, "#pasted", "周记\n\n这一周都在下雨，哪里也没去。")
    press(page, "添加这 1 篇")
    expect(page.locator("#toast")).to_contain_text("1 篇正文")
    go(page, "posts")
    press(page, "修改: 周记")
    page.fill("#new-title", "下雨的一周")
    press(page.locator("#correct"), "保存")
    expect(row(page, "下雨的一周")).to_be_visible()
    page.fill("#search", "哪里也没去")
    expect(page.locator(".posts li")).to_have_count(1)
    press(page, "修改: 下雨的一周")
    press(page, "删除这篇")
    expect(page.locator("#post-list")).to_contain_text("没有找到")
    assert (len(blog.assistant.published()), list(blog.root.glob(f"{POSTS}/*.md"))) == (3, [])


def test_someone_with_no_blog_is_asked_questions(blog, page):
    press(page, "我还没写过")
    expect(page.locator("#opening input")).to_have_count(3)
    press(page, "生成选题")
    page.click("#close-window")
    page.locator("#opening input").first.fill("写给新手妈妈")
    page.reload()
    expect(page.locator("#opening input")).to_have_count(3)
    press(page, "生成选题")
    assert "写给新手妈妈" in copied(page)


def test_the_sample_in_english_on_a_phone(blog, visit):
    blog.use_sample()
    page = visit("&lang=en")
    page.set_viewport_size({"width": 340, "height": 700})
    page.get_by_role("button", name="Get topics").dblclick(delay=50)
    expect(page.locator(".card")).to_have_count(5)
    assert not re.search("[一-鿿]", page.inner_text("#result"))
    with page.expect_download() as download:
        press(page, "Download these topics")
    assert [download.value.path().read_bytes()] == [output.read_bytes() for output in blog.outputs]
    for view, sign in {"writing": "#leads li", "posts": ".posts", "blog": ".subject", "runs": ".run"}.items():
        go(page, view)
        page.wait_for_selector(sign)
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), view


# Consent and the list of posts


def test_an_unticked_post_is_not_sent_and_not_asked_about_again(blog, server, visit):
    blog.link(FOLDER)
    server.script, page = good_run(), visit()
    page.fill("#opening input", "买了新烤箱")
    press(page, "生成选题")
    expect(page.locator("#whom")).to_contain_text(server.origin.removeprefix("http://"))
    page.keyboard.press("Enter")  # as when the key that started the run is held down
    press(page.locator("#consent"), "取消")
    expect(page.locator("#toast")).to_contain_text("已取消")
    assert (server.requests, "买了新烤箱" in blog.read(LATELY)) == ([], True)
    press(page, "生成选题")
    page.locator("#consent").get_by_label("我的缝纫机").uncheck()
    press(page, "发送这些")
    expect(page.locator(".read")).to_have_text("这次读了 1 篇正文：《面包的冬天》")
    server.script = [topics("冰箱里的第三层"), repeats()]
    press(page, "生成选题")
    expect(page.locator(".card").first).to_contain_text("冰箱里的第三层")
    assert "BREAD" in server.prompt(0) and "SEWING" not in str(server.requests)


def test_a_post_that_its_site_may_hide_is_not_ticked(blog, server, visit):
    blog.link({"posts/posts.11tydata.js": "export default {draft: true}", "posts/a.md": post("Leeks", "Hm.")})
    page = visit()
    press(page, "生成选题")
    expect(page.locator("#consent").get_by_label("网站可能没有公开这篇")).not_to_be_checked()


def test_an_answer_can_be_saved_without_a_run(blog, visit):
    blog.link(FOLDER)
    blog.run("lately", "add", "换了烤箱")
    blog.assistant.answer(json.dumps({"topics": [{"title": NEW_TITLES[0]}], "questions": QUESTIONS}))
    page = visit()
    page.get_by_label(QUESTIONS[0]).fill("结了三个")
    press(page.locator("#questions"), "记下")
    expect(page.get_by_label(QUESTIONS[0])).to_be_hidden()
    assert ("结了三个" in blog.read(LATELY), len(blog.memory["history"])) == (True, 1)


def test_titles_only_and_the_way_back(blog, visit):
    blog.link(FOLDER)
    page = visit()
    press(page, "生成选题")
    press(page, "只发标题")
    assert "BREAD" not in copied(page)
    go(page, "posts")
    press(page, "全部允许")
    expect(page.get_by_role("switch", checked=True)).to_have_count(2)
    go(page, "topics")
    press(page, "再复制一次")
    assert "BREAD" in copied(page)


def test_leaving_a_post_out_clears_an_open_request(blog, visit):
    blog.link(FOLDER, "--share", "text")
    page = visit()
    press(page, "生成选题")
    assert "SEWING" in copied(page)
    go(page, "posts")
    row(page, "我的缝纫机").get_by_role("switch").uncheck()
    expect(page.locator("#prompt")).to_have_value("")
    go(page, "topics")
    expect(page.locator("#copied")).to_contain_text("请点「再复制一次」")
    press(page, "再复制一次")
    assert "SEWING" not in copied(page) and "BREAD" in copied(page)


def test_marks_drafts_and_nested_folders(blog, page):
    files = FOLDER | {"c.md": post("加密的日记", password="x"), "d.md": post("半截草稿", draft="true")}
    files |= {"notes/mine.md": post("我的笔记"), "notes/web clips/e.md": post("别人的文章")}
    for name, text in files.items():
        blog.write(f"../site/{name}", text)
    page.fill("#where", str(blog.root.parent / "site"))
    page.keyboard.press("Enter")
    expect(page.locator("#toast")).to_contain_text("已关联")
    go(page, "posts")
    expect(row(page, "加密的日记").locator(".mark")).to_contain_text("password")
    expect(row(page, "加密的日记").get_by_role("switch")).to_have_count(0)
    with page.expect_response("**/api/approve?*"):
        page.get_by_role("switch", name="发送标题: 半截草稿").check()
    assert blog.assistant.drafts()[0].approved
    page.click("text=排除某个子文件夹")
    press(page, "排除: notes/web clips")
    expect(row(page, "别人的文章")).to_have_count(0)
    expect(row(page, "我的笔记")).to_be_visible()
    press(page, "恢复: notes/web clips")
    expect(row(page, "别人的文章")).to_be_visible()
    press(page, "排除: a.md")
    expect(row(page, "面包的冬天")).to_have_count(0)
    press(page, "取消关联")
    expect(page.locator("#post-list")).to_contain_text("还没有文章")


# Runs


@pytest.mark.parametrize("start", ["button", "enter"])
def test_nothing_typed_is_lost_to_the_button(blog, server, visit, start):
    blog.publish("面包的冬天")
    server.script, page = [Says(reply(questions=QUESTIONS)), repeats()], visit()
    press(page, "生成选题")
    press(page, f"拒绝: {NEW_TITLES[1]}")
    press(page, f"再来些类似的: {NEW_TITLES[0]}")
    page.fill("#wish", "换个角度，写给新手")
    page.get_by_label(QUESTIONS[0]).fill("结了三个果")
    page.get_by_placeholder("为什么不想写").fill("不会织毛衣")
    page.get_by_label(QUESTIONS[1]).fill("在读汪曾祺")
    asked = len(server.requests)
    release = held_back(server, Says(reply(["冰箱里的第三层"], ["新问题？"])), repeats())
    press(page, "生成选题") if start == "button" else page.keyboard.press("Enter")
    expect(page.locator("#progress")).to_be_visible()
    release.set()
    expect(page.locator(".card").first).to_contain_text("冰箱里的第三层")
    expect(page.locator("#like")).to_be_hidden()
    for typed in ("换个角度，写给新手", "结了三个果", "不会织毛衣", "在读汪曾祺"):
        assert typed in server.prompt(asked)


def test_a_reload_during_a_run_and_a_models_markup(blog, server, page):
    markup = "<img src=x onerror=alert(1)><b>粗</b>"
    release = held_back(server, Says(reply(angle=markup)), repeats())
    page.fill("#direction", "生活")
    press(page, "生成选题")
    expect(page.locator("#step")).to_contain_text("正在构思")
    page.reload()
    expect(page.locator("#step")).to_contain_text("正在构思")
    release.set()
    expect(page.locator(".card").first).to_contain_text(markup)
    expect(page.locator("#direction")).to_have_value("生活")
    assert "tokens" not in page.inner_text("main")


def test_a_rate_limit_is_waited_out_in_sight_and_can_be_cancelled(blog, server, page, monkeypatch):
    monkeypatch.setattr(model, "RETRY_PAUSES", (50, 50, 50))
    server.script = [refuses(429, "Rate limit reached")]
    press(page, "生成选题")
    expect(page.locator("#step")).to_contain_text("自动再试")
    page.click("#cancel")
    expect(page.locator("#toast")).to_contain_text("已取消")
    assert blog.outputs == []


def test_a_refusal_from_a_chat_window_is_no_run(blog, visit):
    blog.link(FOLDER, "--share", "titles")
    page = visit()
    press(page, "生成选题")
    copied(page)
    paste(page, "#reply", "抱歉，你的输入太长了。你可以：1. 缩短内容后重新发送 2. 分段发送")
    expect(page.locator("#reply-problem")).to_contain_text("精简版")
    page.keyboard.insert_text(reply())  # which replaces the refusal
    press(page, "使用这段回复")
    expect(page.locator(".card")).to_have_count(5)


def test_a_run_outlasts_a_memory_that_breaks(blog, server, visit):
    with_adopted_topics(blog)
    page, sound = visit(), blog.read(MEMORY)
    release = held_back(server, topics("冰箱里的第三层"), repeats())
    page.select_option("#count", "1")
    press(page, "生成选题")
    expect(page.locator("#step")).to_contain_text("正在构思")
    blog.write(MEMORY, sound + ",")
    release.set()
    expect(page.locator(".card")).to_have_text(["冰箱里的第三层"])
    expect(page.locator("#alerts")).to_contain_text("无法读取")
    blog.write(MEMORY, sound)
    press(page, "我已经改好了")
    press(page, "采纳: 冰箱里的第三层")
    expect(page.locator(".card .standing")).to_have_text("已采纳")
    assert blog.memory["history"][-1]["adopted"] == ["冰箱里的第三层"]


def test_a_kept_topic_names_its_neighbour_and_a_dropped_one_is_taken_back(blog, visit):
    blog.publish("用 Docker 部署个人博客", "面包的冬天")
    blog.assistant.answer(reply(["Docker 部署数据库", "面包的冬天", *NEW_TITLES]))
    page = visit("#runs")
    page.click(".run summary")
    expect(page.locator(".run .card").first).to_contain_text("相近旧文用 Docker 部署个人博客")
    page.click(".run .dropped summary")
    press(page, "我要这个")
    expect(page.locator(".run .card").last).to_contain_text("面包的冬天")


def test_possibly_written_does_not_look_all_clear(blog, visit):
    blog.publish("用 Docker 部署个人博客", "面包的冬天")
    page, colours = visit("#blog"), set()
    for title, verdict in {
        "面包的冬天": "写过了",
        "Docker 部署数据库": "可能写过",
        "学游泳": "没有发现",
    }.items():
        page.fill("#title", title)
        page.keyboard.press("Enter")
        expect(page.locator("#verdict")).to_have_text(re.compile(f"^{verdict}"))
        colours.add(page.locator("#verdict > div").evaluate("node => getComputedStyle(node).backgroundColor"))
    assert len(colours) == 3


# Briefs and the to-write list


def test_a_brief_at_once_refused_and_across_a_reload(blog, server, visit):
    with_adopted_topics(blog)
    server.script, page = [refuses(402, "Insufficient Balance")], visit("#writing")
    press(page, f"让 AI 展开成提纲: {NEW_TITLES[0]}")
    expect(page.locator("#brief-warnings")).to_contain_text("余额")
    server.script = [Says(plan("盆要够深"))]
    press(page, "让 AI 重新展开")
    expect(page.locator("#brief-text")).to_contain_text("盆要够深")
    page.keyboard.press("Escape")
    release = held_back(server, Says(plan("先拆袖子")))
    press(page, f"让 AI 展开成提纲: {NEW_TITLES[1]}")
    expect(page.locator("#progress")).to_be_visible()
    page.reload()
    release.set()
    expect(page.locator("#brief[open]")).to_contain_text("先拆袖子")
    expect(page.locator("#brief-title")).to_have_text(NEW_TITLES[1])


def test_two_tabs_save_each_brief_under_its_own_topic(blog, visit):
    with_adopted_topics(blog)
    tabs = [visit("#writing"), visit()]
    for tab, title in zip(tabs, NEW_TITLES, strict=False):
        tab.bring_to_front()
        press(tab, f"让 AI 展开成提纲: {title}")
        assert title in copied(tab)
    for number, tab in enumerate(tabs, 1):
        tab.bring_to_front()
        paste(tab, "#reply", plan(f"观点{number}"))
        expect(tab.locator("#brief-text")).to_contain_text(f"观点{number}")
        assert f"观点{number}" in blog.assistant.read_brief(number)


def test_a_brief_opens_as_a_document_with_no_markup_of_its_own(blog, visit):
    with_adopted_topics(blog)
    output = blog.assistant.brief(1)
    blog.write(
        output, "## 提纲\n\n- **一**\n\n<script>alert(1)</script> ![图](/x.png) [链](javascript:alert(1))"
    )
    page, downloads = visit(), []
    page.on("download", downloads.append)
    expect(page.locator(".card .standing")).to_have_text(["已有提纲", "已采纳"])
    for view in ("topics", "writing"):
        go(page, view)
        press(page, "查看提纲")
        expect(page.locator("#brief[open] li strong")).to_have_text("一")
        expect(page.locator("#brief-text")).to_contain_text("<script>")
        assert page.locator("#brief-text :is(script, img, a[href^=javascript])").count() == 0
        page.keyboard.press("Escape")
    assert (downloads, len(blog.outputs)) == ([], 2)


def test_published_and_dismissed_are_undone_from_the_to_write_list(blog, visit):
    with_adopted_topics(blog)
    blog.write(IDEAS, "- 写写菜市场\n")
    page = visit("#writing")
    page.locator("text=写完了？").first.click()
    page.get_by_label("正文", exact=True).first.fill("盆越大，番茄越甜。")
    page.get_by_label("发布时用的标题").first.fill("番茄与盆")
    page.keyboard.press("Enter")
    press(page, "不再显示: 写写菜市场")
    expect(page.locator("#leads")).to_contain_text("不再显示的（1）")
    assert f"番茄与盆 | {date.today()}" in blog.read(PUBLISHED)
    assert blog.assistant.published("番茄与盆")[0].text == "盆越大，番茄越甜。"
    page = visit()
    expect(page.locator(".card .standing").first).to_have_text("已发布")
    go(page, "writing")
    page.click("text=已发布的选题")
    press(page, "其实还没发布")
    expect(page.locator(".queued")).to_have_count(2)
    page.click("text=不再显示的")
    press(page, "恢复: 写写菜市场")
    expect(page.get_by_role("button", name="不再显示: 写写菜市场")).to_be_visible()
    assert "番茄与盆" not in blog.read(PUBLISHED)


# Settings


def test_a_refused_key_is_mended_at_the_saved_provider_and_disconnected(blog, server, page):
    server.script, server.models = [refuses(401, "Bad key")], refuses(401, "Bad key")
    press(page, "生成选题")
    expect(page.locator("#problem")).to_contain_text("不接受这个密钥")
    press(page, "去看模型设置")
    expect(page.locator("#url")).to_have_value(server.url)
    page.fill("#model-name", "")
    press(page, "测试并保存")
    expect(page.locator("#trial")).to_contain_text("不接受这个密钥")
    page.fill("#model-name", "other")
    press(page, "测试并保存")
    press(page, "仍然保存")
    expect(page.locator("#trial .warning")).to_contain_text("没有通过测试")
    expect(page.locator("#connected")).to_contain_text("other")
    server.script = [Says("你好")]
    page.fill("#key", f"{KEY}2")
    press(page, "测试并保存")
    press(page, "去出选题")
    expect(page.locator("#problem")).to_be_empty()
    assert server.headers[-1]["Authorization"] == f"Bearer {KEY}2"
    go(page, "settings")
    press(page, "断开连接")
    expect(page.locator("#connected")).to_contain_text("不连接也能用")
    assert KEY not in blog.read(".env")


def test_broken_settings_are_told_in_a_beginners_words(blog, visit):
    blog.write(".env", f"OPENAI_API_KEY={KEY}\n")
    page = visit()
    press(page, "去看模型设置")
    assert not re.search(r"\.env|OPENAI", page.inner_text("body"))
    press(page, "断开连接")
    expect(page.locator("#alerts")).to_be_empty()


def test_a_wrong_preference_is_named_and_kept(blog, visit):
    page = visit("#settings")
    page.get_by_label("语气").fill("口语化")
    page.get_by_label("兴趣").fill(KEY)
    press(page.locator("#preferences"), "保存")
    expect(page.locator("#wrong-field")).to_contain_text("兴趣：这看起来是密钥")
    expect(page.get_by_label("兴趣")).to_have_value(KEY)
    assert blog.assistant.memory.preferences() == {"tone": "口语化"}
