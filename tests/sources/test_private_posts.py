"""Text that must stay at home after all posts are approved. The word UNSENT stands in it."""

import shutil

import pytest

from conftest import post
from folders import SAMPLES, open_folder, read_site, sendable, titles

OPEN = {"open.md": post("Glazing a mug", "The first batch took three weekends.", "2026-03-01")}
SECRET = "UNSENT is about my family. I'll cover UNSENT glazes in a later post."
LOCKED_TAG = "encrypt:\n  tags:\n    - {name: Diary, password: example}\n"


def assert_only_open_text(folder):
    text = sendable(folder)
    assert ("three weekends" in text, "unsent" in text.lower()) == (True, False)


def marked(folder):
    return {entry.path: entry.mark for entry in folder.posts + folder.drafts if entry.mark}


@pytest.mark.parametrize(
    ("site", "published"),
    [
        ("hexo-tag", ["Glazing a mug", "A hard March"]),
        ("hexo-tag/source/_posts", ["Glazing a mug", "A hard March"]),
        ("hugo-params", ["Glazing a mug", "A hard March"]),
        ("quarto-drafts", ["Glazing a mug"]),
        ("quarto-drafts/posts", ["Glazing a mug"]),
        ("astro-underscore", ["Glazing a mug"]),
        ("notion", ["Glazing a mug"]),
        ("rmd-twin", ["Glazing a mug"]),
    ],
)
def test_each_generators_way_to_hide_a_post(blog, site, published):
    folder = open_folder(blog, SAMPLES / "private" / site)
    assert (titles(folder.posts), bool(marked(folder))) == (sorted(published), True)
    assert_only_open_text(folder)


PRIVATE_HEADS = [
    "---\ntags: [clay, private]\n---",
    "---\ncategories: 私密\n---",
    "---\npublic: false\n---",
    "+++\n[extra]\npassword = 'x'\n+++",
    "---\nparams:\n  access:\n    - isPrivate: yes\n---",
    '{"params": {"password": 0}}',
    "public:: false",
    "---\nvisibility: subscribers\n---",
    "---\n可见性: 仅自己可见\n---",
    "---\nconfidential: true\n---",
    "# A note\n\n#clay #private/diary",
]
DRAFT_HEADS = [
    "<!-- a remark -->\n---\ndraft: true\n---",
    "---\n# a remark\ndraft: true\n---",
    "title: A\ndraft: true\n---",
    "---\nstatus: on hold\n---",
    "---\n状态: 待修改\n---",
    "---\nheadless: true\n---",
    '{"draft": true,}',
    '{"a":' * 20_000,
    "---\nisDraft: true\n---",
    "---\nbuild: {render: never}\n---",
    "---\n_build: {render: false}\n---",
    "---\npermalink: false\n---",
    "---\ntitle: '[Draft] UNSENT'\n---",
    "---\ntitle: UNSENT（草稿）\n---",
    "---\ntitle:A\ndraft:true\n---",
    "---\ndraft: true\n...",
    "---js\n{draft: true}\n---",
    "Title: A\nDate: 2024-01-05\nStatus: draft",
    "---\ntitle: A\n\tdraft: true\n---",
    "---\ntitle: A\n  draft: true\n---",
    "---\n\tdraft: true\ntitle: A\n---",
    "---\ndraft: false\ndraft: true\n---",
    "---\ndraft: true\nDraft: false\n---",
    "+++\ndraft = false\ndraft = true\n+++",
    '{"draft": true, "draft": false}',
    "---\ntags: [a\ndraft: maybe\n---",
    "---\ntitle: Never closed",
    "---\nunpublished: true\n---",
    "---\na: &x true\ndraft: *x\n---",
]


@pytest.mark.parametrize(("heads", "posts"), [(PRIVATE_HEADS, len(PRIVATE_HEADS)), (DRAFT_HEADS, 0)])
def test_in_doubt_the_text_is_withheld_with_a_reason(blog, heads, posts):
    files = {f"{number}.md": f"{head}\n\n{SECRET}" for number, head in enumerate(heads)}
    folder = read_site(blog, OPEN | files)
    assert (marked(folder).keys(), len(folder.posts)) == (files.keys(), 1 + posts)
    assert_only_open_text(folder)


def test_a_head_that_cannot_be_read_is_reported_with_its_line(blog):
    folder = read_site(blog, OPEN | {"a.md": post("Notes: part 2", SECRET)})
    assert "title: Notes: part 2" in folder.unreadable["a.md"]
    assert_only_open_text(folder)


def test_names_of_folders_and_files_are_marks(blog):
    folders = [
        "Private Notes",
        "notes/私密日记",
        "01-Drafts",
        "01 草稿",
        "my-drafts",
        "wip",
        "trash",
        "未完成",
    ]
    names = ["draft-landlord.md", "x.draft.md", "landlord-private.md", "草稿-房东.md", "wip-x/index.md"]
    files = dict.fromkeys([*(f"{folder}/a.md" for folder in folders), *names], post("Landlord", SECRET))
    folder = read_site(blog, OPEN | files)
    assert (marked(folder).keys(), titles(folder.posts)) == (files.keys(), ["Glazing a mug"])
    assert "my-drafts" in marked(folder)["my-drafts/a.md"]
    assert_only_open_text(folder)


def test_ordinary_titles_tags_and_names_are_no_marks(blog):
    files = {
        "private-methods-in-go.md": post("Private methods in Go", tags="[private cloud, 加密, password]"),
        "hidden-costs/index.md": post("看不见的成本"),
        "private-cloud/a.md": post("Editors (paid)"),
        "nfl-draft.md": post("My NFL draft picks"),
        "2019-07-10-trash.md": post("垃圾"),
        "deleted-files.md": post("找回文件"),
        "密码学/私人飞机.md": "# 如何写草稿\n\n正文。",
        "b.md": post('"Secret: a review"'),
    }
    folder = read_site(blog, files)
    assert (marked(folder), len(folder.posts)) == ({}, len(files))


@pytest.mark.parametrize("linked", ["", "Blog"])
def test_where_a_vault_marks_what_is_published_the_other_notes_are_drafts(blog, linked):
    public = post("Glazing a mug", "The first batch took three weekends.", publish="true")
    files = {".obsidian/app.json": "{}", "Blog/a.md": public, "Blog/UNSENT.md": SECRET}
    folder = read_site(blog, files, linked)
    assert titles(folder.drafts) == ["UNSENT"]
    assert_only_open_text(folder)


def test_ordinary_front_matter_holds_nothing_back(blog):
    heads = [
        "cover:\n  hidden: true",
        "hiddenFromHomePage: true\nhideToc: true",
        "password:\nprivate: false\ndraft: false\ndraft: false",
        "tags: [privacy, private keys]",
        "status: evergreen",
        "hide: [toc]\nmembers: [Ann, Bo]",
        "book: {status: reading}\nstate: Oregon",
        "audience: beginners\nvisibility: public\nshare: false\ntags: [加密]",
        "image: &i a.png\nresources:\n  - src: *i",
    ]
    files = {f"{number}.md": f"---\n{head}\n---\nText." for number, head in enumerate(heads)}
    files["book.md"] = "# A review\n\nStatus: in progress\nPublished: 1954\nand more"
    assert marked(read_site(blog, files)) == {}


@pytest.mark.parametrize(
    "files",
    [
        {"_wip/a.md": SECRET},
        {".trash/a.md": SECRET},
        {".gitignore": "\ufeff[z-a]\r\n!\r\n/Mine\r\n", "mine/a.md": SECRET},
        {"a/.gitignore": "*.md\n!b.md", "a/a.md": SECRET},
        {"a/_index.md": "---\ncascade:\n  params: {password: x}\n---", "a/a.md": SECRET},
        {"a/_metadata.yml": "draft: [true", "a/a.qmd": SECRET},
        {"a/_config.yml": "encrypt:\n  tags:\n    - {name: diary", "a/a.md": SECRET},
        {"a/a.Rmd": post("A", SECRET, draft="true"), "a/a.md": SECRET, "a/a.knit.md": SECRET},
        {"a.rst": f"A\n=\n\n:status: hidden\n\n{SECRET}", "b.rst": f".. status: private\n\n{SECRET}"},
        {"a.rst": "Text.\n\n.. UNSENT\n\n::\n\n  UNSENT\n\n.. include:: ../site/a.inc", "a.inc": SECRET},
        {"a.dj": "Text. {% UNSENT %}\n\n``` =html\nUNSENT\n```"},
        {"a.org": "Text.\n* Mine :noexport:\nUNSENT\n** More\nUNSENT"},
        {"a.txt": SECRET},
        {"a.md": 'Text.\n\n{{% hugo-encryptor "x" %}}\n\nUNSENT\n\n{{% /hugo-encryptor %}}'},
        {f"A {'0' * 32}.md": f"# A\n\nStatus: With the editor\n\n{SECRET}"},
        {"a.md": "<details><summary>Code</summary>\n```\nUNSENT\n\nUNSENT\n```\n</details>"},
        {"a.md": "<div>\nText.\n~~~sh\nUNSENT\n~~~\n</div>\n\n> <div>\n> ```\n> UNSENT\n> ```"},
        {".obsidian/app.json": "{}", "a.md": "Text.\n\n%% never closed\n\nUNSENT"},
    ],
    ids=lambda files: next(iter(files)),
)
def test_other_places_that_stay_at_home(blog, files):
    assert_only_open_text(read_site(blog, OPEN | files))


@pytest.mark.parametrize("is_whole_site", [True, False])
@pytest.mark.parametrize(
    ("file", "settings", "posts", "override"),
    [
        (
            "_config.yml",
            "defaults: [{scope: {type: posts}, values: {published: no}}]",
            "_posts",
            "published: yes",
        ),
        (
            "_config.yml",
            "defaults: [{scope: {path: _posts/a}, values: {draft: true}}]",
            "_posts/a",
            "draft: no",
        ),
        ("pelicanconf.py", "DEFAULT_METADATA = {'status': 'draft'}", "content", "status: published"),
        (
            "pelicanconf.py",
            "EXTRA_PATH_METADATA = {'a': {'status': 'draft'}}",
            "content/a",
            "status: published",
        ),
        ("docs/.meta.yml", "draft: true", "docs/blog/posts", "draft: false"),
        ("hugo.toml", "[cascade]\ndraft = true", "content/posts", "draft: false"),
        ("hugo.yaml", "cascade: [{target: {path: /posts/**}, draft: true}]", "content/posts", "draft: false"),
        ("config/_default/hugo.toml", "[cascade]\ndraft = true", "content/posts", "draft: false"),
        (
            "content/_index.md",
            "---\ncascade: {build: {render: never}}\n---",
            "content/a",
            "build: {render: always}",
        ),
        ("posts/posts.json", '{"draft": true}', "posts/2026", "draft: false"),
        ("posts/posts.11tydata.json", '{"permalink": false}', "posts", "permalink: /a/"),
        ("posts/_metadata.yml", "draft: true", "posts/2026", "draft: false"),
    ],
)
def test_a_post_inherits_defaults_unless_it_overrides_them(
    blog, file, settings, posts, override, is_whole_site
):
    files = {
        file: settings,
        f"{posts}/a.md": post("UNSENT", SECRET, "2024-01-05"),
        f"{posts}/b.md": f"---\ndate: 2024-01-05\n{override}\n---\nIt took three weekends.",
    }
    folder = read_site(blog, files, "" if is_whole_site else posts)
    assert file.rpartition("/")[2] in folder.drafts[0].mark
    assert_only_open_text(folder)


@pytest.mark.parametrize(
    ("file", "settings"),
    [
        ("_config.yml", "defaults: [{scope: {path: '', type: pages}, values: {published: false}}]"),
        ("_config.yml", "defaults: [{scope: {path: _posts/old}, values: {published: false}}]"),
        (
            "_config.yml",
            "defaults: [{values: {draft: true}}, {scope: {type: posts}, values: {draft: false}}]",
        ),
        ("_config.yml", "title: A\ntitle: B\nexclude: [README.md]\ngitalk: {secret: x}\nrender_drafts: true"),
        ("_posts/_index.md", "---\ncascade: {target: {kind: section}, draft: true}\n---"),
        ("_posts/_posts.json", '{"posts": [{"slug": "old", "draft": true}]}'),
        ("_posts/config.yaml", "kind: A\n---\nsecret: x"),
        ("_posts/_posts.11tydata.js", "export default {tags: ['posts'], layout: 'post.njk'}"),
        ("pelicanconf.py", "import os\nDEFAULT_METADATA = {'year': os.environ['YEAR']}\nPASSWORD = 'x'"),
    ],
)
def test_defaults_for_other_things_hold_nothing_back(blog, file, settings):
    assert_only_open_text(read_site(blog, {file: settings, "_posts/a.md": OPEN["open.md"]}))


@pytest.mark.parametrize(
    ("file", "settings"),
    [
        ("posts/posts.11tydata.js", "export default {draft: true}"),
        ("hugo.toml", "[[cascade]]\ndraft = true\n[cascade.target]\nenvironment = 'production'"),
        ("pelicanconf.py", "DEFAULT_METADATA = dict(status='draft')"),
        ("pelicanconf.py", "DEFAULT_METADATA['status'] = 'draft'"),
        ("hugo.toml", r"ignoreFiles = ['\p{Han}']"),
        ("posts/_metadata.yml", "draft: [true"),
        ("_config.yml", "defaults: [{values: {published: false}"),
    ],
)
def test_a_default_of_unknown_scope_needs_approval_by_name(blog, file, settings):
    (found,) = read_site(blog, {file: settings, "posts/a.md": post("A")}, "posts").posts
    assert (found.may_be_hidden, found.mark) == (True, "")


@pytest.mark.parametrize(
    ("file", "settings", "posts"),
    [
        ("_config.yml", "exclude: [_posts/mine/]", "_posts"),
        ("_config.yml", "skip_render: _posts/mine/**", "source/_posts"),
        ("hugo.toml", "ignoreFiles = ['content/mine/.*']", "content"),
        ("hugo.yaml", "ignoreFiles: [/mine$]", "content"),
        (".eleventyignore", "README.md\r\n./posts/mine/  # not yet\r\n", "posts"),
        (".eleventyignore", "**/a.md", "posts"),
        ("mkdocs.yml", "draft_docs: |\n  mine/  # not yet\nx: !!python/name:os.getcwd", "docs"),
    ],
)
def test_what_a_site_leaves_out_is_a_draft(blog, file, settings, posts):
    files = {file: settings, f"{posts}/mine/a.md": post("UNSENT"), f"{posts}/b.md": OPEN["open.md"]}
    assert_only_open_text(read_site(blog, files, posts))


def test_the_sources_that_blogdown_hides_from_hugo_are_posts(blog):
    files = {"config.yaml": r"ignoreFiles: [\.Rmd$, _files$]", "content/a.Rmd": OPEN["open.md"]}
    assert_only_open_text(
        read_site(blog, {f"my_files/{name}": text for name, text in files.items()}, "my_files/content")
    )


@pytest.mark.parametrize("name", ["_wip", ".mine", "ignored"])
def test_linking_a_subfolder_itself_lifts_that(blog, name):
    assert titles(read_site(blog, {".gitignore": "ignored/", f"{name}/a.md": post("A")}, name).posts) == ["A"]


def test_a_lock_added_to_the_settings_holds_at_once_and_while_the_folder_is_gone(blog):
    assert "UNSENT" in sendable(read_site(blog, OPEN | {"a.md": post("A hard March", SECRET, tags="diary")}))
    folder = read_site(blog, {"_config.yml": LOCKED_TAG})
    assert "_config.yml" in marked(folder)["a.md"]
    shutil.rmtree(folder.root)
    assert_only_open_text(read_site(blog, {}))


def test_ignored_files_are_not_read(blog):
    assert_only_open_text(read_site(blog, OPEN | {"Clippings/a.md": SECRET}, ignore=("clippings/",)))
